import type { ObjectStore, OpenOptions, Store } from "@firn/core";
import { createStore, takeOpenOptions } from "@firn/core/calls";
import { backend } from "./backend.ts";

/**
 * Opens a folder, `"memory:"`, an `s3://`, `az://` or `gs://` URL, or an `ObjectStore`.
 * It sends no request, and creates nothing but a cache's directory: trouble with storage shows in the first call on the store.
 */
export async function open(target: string | ObjectStore, options?: OpenOptions): Promise<Store> {
  const ownsBackend = typeof target === "string";
  const objects = ownsBackend ? backend(target) : target;
  if (options?.cache === undefined) return createStore(objects, options, { ownsBackend });
  // The caller may change its options while the module loads.
  const taken = takeOpenOptions(options);
  return createStore(objects, taken, { ownsBackend, openCache: (await import("@firn/cache")).openCache });
}
