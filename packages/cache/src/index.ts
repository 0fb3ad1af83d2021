// The caches behind `open`'s option. This package is loaded only when one is asked for.
import type { Cache, CacheOptions, Runtime } from "@firn/core/base";
import { DiskCache } from "./disk/disk-cache.ts";
import { MemoryCache } from "./memory-cache.ts";

export { clearDirectory } from "./disk/clear.ts";

const MEMORY_BYTES = 256 * 2 ** 20;
const DISK_BYTES = 4 * 2 ** 30;

/** Throws for a directory that is not the user's alone. */
export function openCache({ dir, maxBytes }: CacheOptions, runtime: Pick<Runtime, "logger" | "pace">): Cache {
  return dir === undefined
    ? new MemoryCache(maxBytes ?? MEMORY_BYTES, runtime.pace)
    : new DiskCache(dir, maxBytes ?? DISK_BYTES, runtime);
}
