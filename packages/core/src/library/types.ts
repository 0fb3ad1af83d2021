// The types of the public calls' arguments and results.
import type { RecordBatch, Schema, Table } from "apache-arrow";
import type { Progress } from "../call.ts";
import type { Compression } from "../codec/compression.ts";
import type { Encoding } from "../codec/packed/layout.ts";
import type { Grouping } from "../query/aggregation.ts";
import type { Filter } from "../query/filter.ts";
import type { RowWindow } from "../query/row-window.ts";
import type { Logger } from "../runtime.ts";
import type { Range } from "../table/range.ts";

export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json | undefined };

/** What JSON holds exactly. The type takes any object, since an interface is never assignable to `Json`. */
export type Metadata = Json | object;

/** One property for each column. A missing or undefined one is null. */
export type Row = object;

type Piece = Table | RecordBatch | readonly Row[] | Columns;

/** One array, or typed array, for each column. */
type Columns = Readonly<Record<string, ArrayLike<unknown>>> | object;

/**
 * A table, Arrow IPC bytes, rows, plain columns, or a stream of record batches or of such pieces. Rows and plain arrays
 * are copied when the call is made. Arrow data and typed arrays are borrowed until it settles.
 */
export type Data = Piece | Uint8Array | AsyncIterable<Piece> | Iterable<RecordBatch>;

/**
 * A version number, where -1 is the last one issued; the version that a plain read returned at a time;
 * the version that held what was known at a time; or the one that a snapshot pins.
 */
export type AsOf = number | Date | { readonly knownAt: Date } | { readonly snapshot: string };

export interface CallOptions {
  /** Aborting gives `E_ABORTED`, or `E_COMMIT_UNKNOWN` if the last step of a change had been sent. */
  readonly signal?: AbortSignal | undefined;
}

export interface LongCallOptions extends CallOptions {
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}

export interface OpenOptions extends CallOptions {
  /** The application whose libraries the store holds. By default `"default"`. */
  readonly application?: string | undefined;
  /** Refuses every change with `E_PERMISSION`, and sends no write. */
  readonly readOnly?: boolean | undefined;
  /** The most requests in flight at once. By default 64. */
  readonly concurrency?: number | undefined;
  /** The most worker threads for large reads and writes. By default one for each core but the first, up to 7. */
  readonly threads?: number | undefined;
  /** Without one, nothing is printed. */
  readonly logger?: Logger | undefined;
}

/** Fixed when the library is created. */
export interface LibraryOptions {
  /** Lets later data add, omit and widen columns. */
  readonly dynamicSchema?: boolean | undefined;
  /** Lets a write share the previous version's segments where they hold the same rows. */
  readonly dedup?: boolean | undefined;
  /** By default 100,000, or 262,144 in a packed library. */
  readonly rowsPerSegment?: number | undefined;
  /** By default `"lz4"`. */
  readonly compression?: Compression | undefined;
  /** By default `"plain"`, whose files any Arrow reader takes. `"packed"` is smaller and quicker, and needs format 2. */
  readonly encoding?: Encoding | undefined;
  /** By default 2. Releases that know only format 1 can open a library that is created with 1. `upgrade` raises it. */
  readonly format?: 1 | 2 | undefined;
}

export interface CommitOptions extends LongCallOptions {
  readonly message?: string | undefined;
  readonly metadata?: Metadata | undefined;
  /** Deletes all earlier versions, in the same commit. */
  readonly prunePrevious?: boolean | undefined;
  /** When the data became known: by default the commit's time, and never before that of the latest version. */
  readonly knownAt?: Date | undefined;
  /** Fails with `E_CONFLICT` unless this is the latest version; with `null`, unless the symbol does not exist. */
  readonly ifVersion?: number | null | undefined;
  /** Skips the call if this writer has committed this sequence, or a later one, to the symbol. */
  readonly once?: { readonly writer: string; readonly sequence: number } | undefined;
}

export interface InputOptions extends LongCallOptions {
  /** A sorted timestamp, date or integer column. By default the symbol's; `null` for none. */
  readonly index?: string | null | undefined;
  /** The data is converted to it, without loss or not at all. */
  readonly schema?: Schema | undefined;
  /** Sorts the data by its index, in memory, instead of refusing it. */
  readonly sort?: boolean | undefined;
}

export interface DataOptions extends CommitOptions, InputOptions {}

export interface UpdateOptions extends DataOptions {
  /** The rows to replace: by default, from the data's first index value to its last. */
  readonly range?: Range | undefined;
  /** Makes a missing symbol. */
  readonly create?: boolean | undefined;
}

export interface UpsertOptions extends DataOptions {
  /** The columns that, with the index, identify a row. */
  readonly on?: readonly string[] | undefined;
}

export interface FinalizeOptions extends CommitOptions {
  /** By default `"append"`. */
  readonly mode?: "append" | "write" | undefined;
  /** Merges chunks that overlap, instead of refusing them. */
  readonly sort?: boolean | undefined;
  /** The chunks to take. The others stay staged. */
  readonly ids?: readonly string[] | undefined;
}

export interface Commit {
  readonly symbol: string;
  /** If the call was not applied, this and the next fields describe the symbol as it was found. */
  readonly version: number;
  readonly committedAt: Date;
  /** False if `once` skipped the call, or an upsert changed nothing. */
  readonly applied: boolean;
  readonly rows: number;
  /** A replaced row counts as one removed and one added. */
  readonly rowsAdded: number;
  readonly rowsRemoved: number;
}

export interface VersionOptions extends LongCallOptions {
  readonly asOf?: AsOf | undefined;
}

export interface ReadOptions extends VersionOptions {
  readonly range?: Range | undefined;
  /** Such as `col("price").gt(100)`. */
  readonly where?: Filter | undefined;
  /** As `Array.slice`, among the rows that the other options select. */
  readonly rows?: RowWindow | undefined;
  /** The index comes first whether it is named or not. */
  readonly columns?: readonly string[] | undefined;
  /** Adds the rows of chunks that are staged and not yet finalized. */
  readonly includeStaged?: boolean | undefined;
}

export interface ScanOptions extends ReadOptions {
  /** Says that you are done with each batch once you ask for the next. Its arrays may then become empty. */
  readonly reuse?: boolean | undefined;
}

export interface PlanOptions extends VersionOptions {
  /** Says that the files' reader can unpack columns. Without it, a version that has a packed one is refused. */
  readonly packed?: boolean | undefined;
}

export interface MetadataResult {
  readonly symbol: string;
  readonly version: number;
  readonly committedAt: Date;
  readonly metadata: Json;
}

export interface ReadResult extends MetadataResult {
  readonly table: Table;
  /** Says that you are done with the table, so that later reads can use its memory. Its arrays may then become empty. */
  release(): void;
}

/** With `includeStaged`, a symbol may have rows and no version. */
export interface StagedReadResult extends Omit<ReadResult, "version" | "committedAt"> {
  readonly version: number | null;
  readonly committedAt: Date | null;
}

export type Staged = boolean | undefined;

/** Lets the compiler infer this one option. Were it to infer them all, it would take a misspelt one too. */
export interface WithStaged<S extends Staged> {
  readonly includeStaged?: S;
}

export type StagedOf<Options> = Options extends { readonly includeStaged?: infer S extends Staged } ? S : undefined;

/** The result of a read with these options. */
export type ReadResultOf<Options> = Options extends { readonly includeStaged?: infer Staged }
  ? true extends Staged
    ? StagedReadResult
    : ReadResult
  : ReadResult;

export interface VersionInfo {
  readonly version: number;
  readonly committedAt: Date;
  readonly knownAt: Date;
  /** The call that made it, such as `"append"`. */
  readonly operation: string;
  readonly message: string | null;
  readonly rows: number;
}

export interface Description extends VersionInfo {
  readonly symbol: string;
  readonly schema: Schema;
  readonly index: string | null;
  /** The first and last index value, as `toRows` gives them. Null without an index or without rows. */
  readonly range: { readonly from: Date | bigint | number; readonly to: Date | bigint | number } | null;
  readonly segments: number;
  /** Of the segments as they are stored. */
  readonly bytes: number;
}

export interface ReadPlan {
  readonly symbol: string;
  readonly version: number;
  /** A file may lack some of these columns, which are then null, or hold them in a narrower type. */
  readonly schema: Schema;
  readonly index: string | null;
  /** Arrow IPC files, in the order of their rows. `url` is null where the backend has no addresses. */
  readonly segments: {
    readonly key: string;
    readonly url: string | null;
    readonly rows: number;
    readonly bytes: number;
  }[];
}

export interface ListSymbolsOptions extends CallOptions {
  readonly snapshot?: string | undefined;
  readonly prefix?: string | undefined;
}

export interface SnapshotOptions extends CallOptions {
  /** By default, all. */
  readonly symbols?: readonly string[] | undefined;
  readonly metadata?: Metadata | undefined;
}

export interface SnapshotInfo {
  readonly name: string;
  readonly createdAt: Date;
  readonly metadata: Json;
}

export type ReadRequest = string | ({ readonly symbol: string } & ReadOptions);
export type WriteRequest<Options = DataOptions> = { readonly symbol: string; readonly data: Data } & Options;

export interface AggregateOptions extends Grouping, ReadOptions {
  /** Keeps only those of `values` that have one of these names, or that are taken from one of these columns. */
  readonly columns?: readonly string[] | undefined;
}

export interface AggregateResult<Version = number> {
  readonly symbol: string;
  /** Null only with `includeStaged`, for a symbol that has no version. */
  readonly version: Version;
  /** The index if there are bars, then `by`, then `values`; sorted in that order. */
  readonly table: Table;
}

export interface RevisionsOptions extends LongCallOptions {
  /** Changes in other columns do not count. */
  readonly columns?: readonly string[] | undefined;
}

export interface DiffOptions extends RevisionsOptions {
  readonly range?: Range | undefined;
}

export interface Diff {
  readonly symbol: string;
  readonly from: number;
  readonly to: number;
  /** A changed row is in both. Each table has the schema of its own version. */
  readonly added: Table;
  readonly removed: Table;
}

export interface WatchOptions extends CallOptions {
  /** A version, where -1 is before the first; or the last event that was handled. By default, now. */
  readonly after?: number | { readonly symbol?: string; readonly sequence: number } | undefined;
  /** By default 1,000. */
  readonly intervalMs?: number | undefined;
}

export type WatchEvent = { readonly symbol: string; readonly sequence: number } & (
  | ({ readonly kind: "version" } & VersionInfo)
  | {
      readonly kind: "delete";
      readonly committedAt: Date;
      /** Those that `deleteVersions` named. */
      readonly versions: number[];
      /** For a prune or a deleted symbol, every version up to this one. */
      readonly through: number | null;
      /** The latest version afterwards. */
      readonly latest: number | null;
    }
);
