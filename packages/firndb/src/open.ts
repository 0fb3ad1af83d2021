import type { ObjectStore, OpenOptions, Store } from "@firn/core";
import { createStore } from "@firn/core/calls";
import { backend } from "./backend.ts";

/**
 * Opens a folder, `"memory:"`, `"s3://bucket/prefix"`, `"az://container/prefix"` or an `ObjectStore`.
 * It sends no request and creates nothing: trouble with storage shows in the first call on the store.
 */
export async function open(target: string | ObjectStore, options?: OpenOptions): Promise<Store> {
  return typeof target === "string"
    ? createStore(backend(target), options, { ownsBackend: true })
    : createStore(target, options);
}
