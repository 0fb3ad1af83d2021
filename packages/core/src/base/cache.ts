// All that core knows of a cache. The package `cache` has one in memory and one on disk.

import type { Logger } from "./runtime.ts";
import type { Observation } from "./telemetry.ts";

export interface CacheOptions {
  /** A directory that processes of one user can share. Without it, the cache is in this store's memory. */
  readonly dir?: string | undefined;
  /** By default 256 MiB in memory, and 4 GiB on disk. */
  readonly maxBytes?: number | undefined;
}

export interface CacheKey {
  /** A summary is an index page or a partial aggregate. It stands for many rows, so rows do not push it out. */
  readonly kind: "rows" | "summary";
  /** One name must always stand for the same bytes. */
  readonly name: string;
}

/** It never fails: trouble is a miss. It shares no memory with its callers. */
export interface Cache {
  /** A copy of the entry. With `into`, only an entry of that length counts, and a miss may leave anything there. */
  get(key: CacheKey, into?: Uint8Array): Promise<Uint8Array | undefined>;
  /** `bytes` must not change until it resolves. The entry is then stored, if there is room for it. */
  put(key: CacheKey, bytes: Uint8Array): Promise<void>;
  close(): Promise<void>;
}

/** One call's view of a cache. */
export class CountedCache implements Pick<Cache, "get" | "put"> {
  readonly #cache: Cache;
  readonly #observation: Observation;

  constructor(cache: Cache, observation: Observation) {
    this.#cache = cache;
    this.#observation = observation;
  }

  async get(key: CacheKey, into?: Uint8Array): Promise<Uint8Array | undefined> {
    const bytes = await this.#cache.get(key, into);
    this.#observation.count(bytes ? "cacheHits" : "cacheMisses");
    return bytes;
  }

  put(key: CacheKey, bytes: Uint8Array): Promise<void> {
    return this.#cache.put(key, bytes);
  }

  /** `action` is what the call did, such as `read "AAPL"`. */
  report(logger: Logger, action: string): void {
    const { cacheHits, cacheMisses } = this.#observation.counts;
    if (cacheHits + cacheMisses > 0) logger.debug(`Cache, to ${action}: hits ${cacheHits}, misses ${cacheMisses}.`);
  }
}
