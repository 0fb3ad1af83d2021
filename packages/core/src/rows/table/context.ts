// All that the code for rows may use. It knows no symbol, library or commit, so a table's files can lie anywhere.
import type { ByteBudget } from "../../base/async/byte-budget.ts";
import type { Cache } from "../../base/cache.ts";
import type { BufferPool } from "../../base/memory.ts";
import type { Runtime } from "../../base/runtime.ts";
import type { Progress } from "../../storage/call.ts";
import type { ImmutableKey } from "../../storage/keys.ts";
import type { ByteRange } from "../../storage/object-store.ts";
import type { Compression } from "../codec/compression/compression.ts";
import type { Encoding } from "../codec/packed/layout.ts";
import type { Places } from "../codec/record/record.ts";
import type { SchemaCache } from "../codec/schema-cache.ts";
import type { Node } from "./nodes.ts";

/** How a table's segments are cut and encoded. */
export interface TableSettings {
  readonly dynamicSchema: boolean;
  readonly dedup: boolean;
  readonly rowsPerSegment: number;
  readonly compression: Compression;
  readonly encoding: Encoding;
}

/** A table's segments and index pages. */
export interface TableFiles {
  /** What the checksums of its pages tie them to. */
  readonly places: Places;
  /** Fetching this many bytes takes as long as one more request. */
  readonly requestBytes: number;
  /** Whether the bytes of an upload are free again once it is stored. */
  readonly keepsNoBytes: boolean;
  keyOf(kind: "data" | "index", name: string): ImmutableKey;
  /** Throws `MissingObject`. */
  read(key: string, range?: ByteRange, into?: Uint8Array): Promise<Uint8Array>;
}

/** The new files of one call, which go up in the background. */
export interface TableUploads {
  /** A copy of a segment passes that one's id. */
  newName(id?: string): string;
  put(key: ImmutableKey, bytes: Uint8Array): Promise<void>;
  /** Makes `durable` wait for work that ends in an upload. */
  track<T>(work: Promise<T>): Promise<T>;
  /** Whether a file is one of these, and is still safe from a sweep. */
  isSafe(name: string): boolean;
  throwIfFailed(): void;
  /** Resolves once every upload so far is stored. */
  durable(): Promise<void>;
}

/** What the tables of one library share during a call. */
export interface TableResources extends Pick<Runtime, "logger" | "pace" | "tuning"> {
  readonly signal: AbortSignal | undefined;
  readonly config: TableSettings;
  readonly schemas: SchemaCache;
  readonly pool: BufferPool;
  /** Bounds the bytes that the store holds for uploads. */
  readonly byteBudget: ByteBudget;
  /** Bounds the bytes of the segments that the store is fetching and decoding. */
  readonly readBudget: ByteBudget;
  /** Set only in a call that does nothing but read. A change or a check must find a file in storage itself. */
  readonly cache?: Pick<Cache, "get" | "put"> | undefined;
  /** Adds to the call's totals, and tells the caller. */
  advance(step: Partial<Progress>): void;
}

export interface TableContext extends TableResources {
  readonly files: TableFiles;
  /** Set by a call that meets the same index pages again and again. */
  readonly pages?: Map<string, Promise<readonly Node[]>>;
}

export type CachingContext = TableContext & { readonly cache: NonNullable<TableContext["cache"]> };

export function hasCache(call: TableContext): call is CachingContext {
  return call.cache !== undefined;
}
