// The options and results of the calls that change a symbol.

import type { DataType, RecordBatch, Schema, Table } from "apache-arrow";
import type { Rules } from "../../rows/rules/rules.ts";
import type { Range } from "../../rows/table/range.ts";
import type { CallOptions, LongCallOptions, Metadata } from "../../storage/call.ts";
import type { Time } from "../read/types.ts";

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

export interface CommitOptions extends LongCallOptions {
  readonly message?: string | undefined;
  readonly metadata?: Metadata | undefined;
  /** Deletes all earlier versions, in the same commit. */
  readonly prunePrevious?: boolean | undefined;
  /** When the data became known: by default the commit's time. It is never before that of the latest version, nor in the future. */
  readonly knownAt?: Time | undefined;
  /** Fails with `E_CONFLICT` unless this is the latest version; with `null`, unless the symbol does not exist. */
  readonly ifVersion?: number | null | undefined;
  /** Skips the call if this writer has committed this sequence to the symbol. One that was passed over or undone is `E_CONFLICT`. */
  readonly once?: { readonly writer: string; readonly sequence: number } | undefined;
}

export interface JobOptions {
  /** A name for the chunks of one job, so that `deleteStaged` can remove them and leave other writers' alone. */
  readonly job?: string | undefined;
}

/** By default, all of a symbol's staged chunks. */
export interface StagedChoice extends JobOptions {
  readonly ids?: readonly string[] | undefined;
}

export interface InputOptions extends LongCallOptions {
  /** A sorted timestamp, date or integer column. By default the symbol's; `null` for none. */
  readonly index?: string | null | undefined;
  /** The data is converted to it, without loss or not at all. */
  readonly schema?: Schema | undefined;
  /** Sorts the data by its index, in memory, instead of refusing it. */
  readonly sort?: boolean | undefined;
}

export interface DataOptions extends CommitOptions, InputOptions {
  /** By default the symbol's. Those given to `write` replace them, and any other call adds to them. */
  readonly rules?: Rules | null | undefined;
}

export interface UpdateOptions extends DataOptions {
  /** The rows to replace: by default, from the data's first index value to its last. */
  readonly range?: Range | undefined;
  /** Makes a missing symbol. */
  readonly create?: boolean | undefined;
}

export interface UpsertOptions extends DataOptions {
  /** The columns that identify a row, together with the index if there is one. By default those of the table's key. */
  readonly on?: readonly string[] | undefined;
  /** Also deletes the stored rows that the data lacks, so that the table becomes the data. */
  readonly deleteMissing?: boolean | undefined;
  /** Lets the data lack columns. A stored row keeps its values in those, and a new row has nulls. */
  readonly partial?: boolean | undefined;
  /** Makes a missing symbol. */
  readonly create?: boolean | undefined;
}

/** `rename`, `drop` and `widen` name the columns as they are before the call. */
export interface ColumnChanges {
  /** New columns at the end, which are null in all stored rows. */
  readonly add?: Readonly<Record<string, DataType>> | undefined;
  /** The new name for each old one. */
  readonly rename?: Readonly<Record<string, string>> | undefined;
  readonly drop?: readonly string[] | undefined;
  /** For each column, a type that holds all the values of its own. */
  readonly widen?: Readonly<Record<string, DataType>> | undefined;
}

export interface WriterOptions extends CallOptions, Pick<InputOptions, "index" | "schema"> {
  /** How long a row waits for others. By default 1,000. */
  readonly flushMs?: number | undefined;
  /** Roughly the most memory that buffered rows take. By default 64 MiB. */
  readonly maxBytes?: number | undefined;
  /** What becomes of an append with a row before the last one. By default it fails with `E_UNSORTED`. */
  readonly late?: "fail" | "merge" | undefined;
  /** That of each commit. */
  readonly message?: string | undefined;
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
  /** False if `once` skipped the call, or an upsert or a `deleteWhere` changed nothing. */
  readonly applied: boolean;
  readonly rows: number;
  /** A replaced row counts as one removed and one added. */
  readonly rowsAdded: number;
  readonly rowsRemoved: number;
}

export type WriteRequest<Options = DataOptions> = { readonly symbol: string; readonly data: Data } & Options;

export interface DeleteOptions extends CallOptions {
  /** Why, for the library's log. */
  readonly message?: string | undefined;
}

export interface TransactionOptions extends LongCallOptions, Pick<CommitOptions, "message" | "knownAt"> {
  /** Skips the whole transaction if this writer has committed this sequence to the symbols that it changes. */
  readonly once?: CommitOptions["once"];
  /** How often the callback may run again, after a symbol that it read has changed. By default 100. Then it is `E_CONFLICT`. */
  readonly retries?: number | undefined;
}

export interface TransactionResult<Value> {
  /** What the callback's last run returned. It is `undefined` if that threw in a transaction which `once` skips. */
  readonly value: Value;
  /** One for each symbol that got a version, sorted by symbol. */
  readonly commits: Commit[];
  /** Null if it was not applied. */
  readonly committedAt: Date | null;
  /** False if `once` skipped it, or if it changed nothing. */
  readonly applied: boolean;
}

/** The others go only with `atomic`. */
export interface BatchOptions extends Omit<TransactionOptions, "retries"> {
  /** Makes the batch one transaction: all of it happens, or it rejects as a whole. */
  readonly atomic?: boolean | undefined;
}
