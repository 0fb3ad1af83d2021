import type { CallOptions } from "@firn/core";
import { FirnError, inContext, messageOf, Pace } from "@firn/core/base";
import { aCacheDirectory, takeOptions } from "@firn/core/calls";

export interface ClearedCache {
  readonly entries: number;
  readonly bytes: number;
}

/** Deletes the entries of the cache in a directory, and nothing else that is there. Processes may be using it. */
export async function clearCache(dir: string, options?: CallOptions): Promise<ClearedCache> {
  try {
    aCacheDirectory(dir, "dir");
    const { signal } = takeOptions(options);
    const { clearDirectory } = await import("@firn/cache");
    return await clearDirectory(dir, new Pace(), signal);
  } catch (error) {
    const failure = error instanceof FirnError ? error : new FirnError("E_STORAGE", messageOf(error), { cause: error });
    throw inContext("clear the cache", failure);
  }
}
