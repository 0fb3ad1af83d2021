// The options and results of all the public calls.
import type { CacheOptions } from "../base/cache.ts";
import type { Logger } from "../base/runtime.ts";
import type { CallOptions } from "../storage/call.ts";

export type { CacheOptions } from "../base/cache.ts";
export type * from "../calls/catalog/types.ts";
export type * from "../calls/history/types.ts";
export type * from "../calls/read/types.ts";
export type * from "../calls/write/types.ts";
export type { Rules } from "../rows/rules/rules.ts";
export type { CallOptions, Json, LongCallOptions, Metadata, Progress } from "../storage/call.ts";

export interface OpenOptions extends CallOptions {
  /** The application whose libraries the store holds. By default `"default"`. */
  readonly application?: string | undefined;
  /** Recorded with every version that the store makes or deletes. */
  readonly author?: string | undefined;
  /** Refuses every change with `E_PERMISSION`, and sends no write. */
  readonly readOnly?: boolean | undefined;
  /** The most requests in flight at once. By default 64. */
  readonly concurrency?: number | undefined;
  /** The most worker threads for large reads and writes. By default one for each core but the first, up to 7. */
  readonly threads?: number | undefined;
  /** Keeps what reads have fetched, and the partial results of aggregates. It never makes an answer old. Off by default. */
  readonly cache?: CacheOptions | undefined;
  /** Without one, nothing is printed. */
  readonly logger?: Logger | undefined;
}
