import type { ByteBudget } from "./async/byte-budget.ts";
import type { KeyedQueue } from "./async/keyed-queue.ts";
import type { SchemaCache } from "./codec/schema-cache.ts";
import type { Courtesy } from "./commit/courtesy.ts";
import type { Config } from "./library/config.ts";
import type { BufferPool } from "./memory.ts";
import type { Runtime } from "./runtime.ts";
import type { PinCache } from "./snapshots/pin-cache.ts";
import type { Objects } from "./storage/objects.ts";
import type { Node } from "./table/nodes.ts";

/** Totals so far of one call. */
export interface Progress {
  readonly rows: number;
  readonly bytes: number;
  /** Each is present where it is known beforehand. */
  readonly totalRows?: number | undefined;
  readonly totalBytes?: number | undefined;
  /** Present in a batch and in upkeep, which go symbol by symbol. */
  readonly symbols?: number | undefined;
  readonly totalSymbols?: number | undefined;
}

/** What one public call works with. */
export interface Call extends Runtime {
  readonly objects: Objects;
  readonly signal: AbortSignal | undefined;
}

/** A call on a library. Its `objects` are those under the library's id. */
export interface LibraryCall extends Call {
  readonly config: Config;
  readonly schemas: SchemaCache;
  /** For uploads, and for the segments that are being fetched and decoded. */
  readonly byteBudget: ByteBudget;
  readonly readBudget: ByteBudget;
  readonly commitQueue: KeyedQueue;
  readonly courtesy: Courtesy;
  readonly pool: BufferPool;
  readonly pins: PinCache;
  /** Set by a call that meets the same index pages again and again. */
  readonly pages?: Map<string, Promise<readonly Node[]>>;
  /** Reads the config again, and fails unless this library still exists. */
  confirmExists(): Promise<void>;
  /** The same, and fails unless this release may write to it and storage honours conditions. */
  confirmWritable(): Promise<void>;
  /** Adds to the call's totals, and tells the caller. */
  advance(step: Partial<Progress>): void;
}

/** A call on one symbol. */
export interface SymbolCall extends LibraryCall {
  readonly symbol: string;
}
