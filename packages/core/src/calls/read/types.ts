// The options and results of the calls that read.

import type { Schema, Table } from "apache-arrow";
import type { Grouping } from "../../rows/compute/aggregation.ts";
import type { Expression } from "../../rows/compute/expression.ts";
import type { Filter } from "../../rows/compute/filter.ts";
import type { Query } from "../../rows/compute/query.ts";
import type { RowWindow } from "../../rows/compute/row-window.ts";
import type { Rules } from "../../rows/rules/rules.ts";
import type { Range } from "../../rows/table/range.ts";
import type { CallOptions, Json, LongCallOptions } from "../../storage/call.ts";

/** A string is an ISO 8601 time, in UTC if it has no offset. A day, a month or a year stands for its end. */
export type Time = Date | string;

/**
 * A past state: what a plain read returned at a time, what was known at a time, or what a snapshot pins.
 * Where one symbol is meant, a version number may stand in its place, and -1 is then the last one issued.
 */
export type Moment = Time | { readonly knownAt: Time } | { readonly snapshot: string };

/** Some symbols: those that are named, or those whose names start with a prefix. Give at most one of the two. */
export interface SymbolChoice {
  readonly symbols?: readonly string[] | undefined;
  /** `""` takes every symbol. */
  readonly prefix?: string | undefined;
}

export interface VersionOptions extends LongCallOptions {
  readonly asOf?: Moment | number | undefined;
}

export interface ReadOptions extends VersionOptions {
  readonly range?: Range | undefined;
  /** Further columns, such as `{ notional: col("price").mul(col("size")) }`. The other options may name them. */
  readonly compute?: Readonly<Record<string, Expression>> | undefined;
  /** Such as `col("price").gt(100)`, or its text, `"price > 100"`. */
  readonly where?: Filter | string | undefined;
  /** As `Array.slice`, among the rows that the other options select. */
  readonly rows?: RowWindow | undefined;
  /** The index comes first whether it is named or not. */
  readonly columns?: readonly string[] | undefined;
  /** Adds the rows of chunks that are staged and not yet finalized. */
  readonly includeStaged?: boolean | undefined;
  /** @internal Only the rows at these positions of the version, before any filter, if it still has `of` rows. A task of a cluster reads its part so. */
  readonly stored?: Query["stored"];
  /** @internal Lets `read` give text that repeats as a dictionary: see `withCodedTexts`. */
  readonly keepsCodes?: boolean | undefined;
}

export interface ScanOptions extends ReadOptions {
  /** Says that you are done with each batch once you ask for the next. Its arrays may then become empty. */
  readonly reuse?: boolean | undefined;
}

export interface PlanOptions extends VersionOptions {
  /** Says that the files' reader can unpack columns. Without it, a version that has a packed one is refused. */
  readonly packed?: boolean | undefined;
  /** Says that the reader follows each segment's `columns`. Without it, a version with files from before an `alter` is refused. */
  readonly mapped?: boolean | undefined;
}

export interface MetadataResult {
  readonly symbol: string;
  readonly version: number;
  readonly committedAt: Date;
  readonly metadata: Json;
}

export interface ReadResult extends MetadataResult {
  /** The name of the table's index column, if it has one. */
  readonly index: string | null;
  readonly table: Table;
  /** Says that you are done with the table, so that later reads can use its memory. Its arrays may then become empty. */
  release(): void;
}

/** With `includeStaged`, a symbol may have rows and no version. */
export interface StagedReadResult extends Omit<ReadResult, "version" | "committedAt"> {
  readonly version: number | null;
  readonly committedAt: Date | null;
}

export interface VersionInfo {
  readonly version: number;
  readonly committedAt: Date;
  readonly knownAt: Date;
  /** The call that made it, such as `"append"`. */
  readonly operation: string;
  readonly message: string | null;
  readonly rows: number;
  /** Present if its writer's store was opened with one. */
  readonly author?: string;
  /** Present if a merge has folded versions into this one that had an author or a message. */
  readonly merged?: { readonly author: string | null; readonly message: string | null }[];
}

export interface Description extends VersionInfo {
  readonly symbol: string;
  readonly schema: Schema;
  readonly index: string | null;
  /** Null if it has none. */
  readonly rules: Rules | null;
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
    /** With `mapped`: for each of the table's columns, its name in the file, or null if it is null in all these rows. */
    readonly columns?: Readonly<Record<string, string | null>>;
  }[];
}

export interface ListSymbolsOptions extends CallOptions {
  /** Short for `asOf: { snapshot }`. */
  readonly snapshot?: string | undefined;
  readonly prefix?: string | undefined;
  /** Those that existed then. If a sweep has left the log unable to say, it fails with `E_NO_SUCH_VERSION`. */
  readonly asOf?: Moment | undefined;
  /** Adds the symbols that have been deleted. */
  readonly deleted?: boolean | undefined;
}

export type ReadRequest = string | ({ readonly symbol: string } & ReadOptions);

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

/** The symbols of a panel, and the version of each. Give `symbols` or `prefix`. */
export interface PanelChoice extends SymbolChoice {
  /** The name of the column that says which symbol a row is from. By default `"symbol"`. */
  readonly symbolColumn?: string | undefined;
  /**
   * What to do about a symbol that did not exist at `asOf`: by default `"fail"` with `symbols`, and `"skip"` with `prefix`.
   * One whose version of that time has been deleted is always an error.
   */
  readonly missing?: "fail" | "skip" | undefined;
  readonly asOf?: Moment | number | undefined;
}

/** `rows` applies to each symbol. */
export interface ReadManyOptions extends PanelChoice, Omit<ReadOptions, "includeStaged"> {}
export interface ScanManyOptions extends PanelChoice, Omit<ScanOptions, "includeStaged"> {}
export interface AggregateManyOptions extends PanelChoice, Omit<AggregateOptions, "includeStaged"> {}

export interface PanelResult {
  readonly table: Table;
  /** The version of each symbol that was read. */
  readonly versions: Record<string, number>;
}

export interface ReadManyResult extends PanelResult, Pick<ReadResult, "index" | "release"> {}

interface ChangeOptions extends LongCallOptions {
  /** Changes in other columns do not count. The index and the key are there whether they are named or not. */
  readonly columns?: readonly string[] | undefined;
}

export interface RevisionsOptions extends ChangeOptions, Pick<ReadOptions, "where"> {
  /** Also gives each row that a version took away, and a column `change`, which is `"added"` or `"removed"`. */
  readonly removed?: boolean | undefined;
}

export interface BlameOptions extends ChangeOptions, Pick<ReadOptions, "asOf" | "range" | "where"> {}

export interface DiffOptions extends ChangeOptions {
  readonly range?: Range | undefined;
}

export interface Diff {
  readonly symbol: string;
  readonly from: number;
  readonly to: number;
  /** A changed row is in both. Each table has the schema of its own version. */
  readonly added: Table;
  readonly removed: Table;
  /** If the later version has a key, its columns, with the index. A removed and an added row that agree in them are one changed row. */
  readonly key: string[] | null;
  /** The columns that were added, dropped, renamed or given another type. */
  readonly columns: ColumnDifference[];
}

/** One column in the two versions of a diff. It is null in the one that lacks it. */
export interface ColumnDifference {
  readonly from: { readonly name: string; readonly type: string } | null;
  readonly to: { readonly name: string; readonly type: string } | null;
}

export interface WatchOptions extends CallOptions {
  /** A version, where -1 is before the first; or the last event that was handled. By default, now. */
  readonly after?:
    | number
    | (Pick<WatchEvent, "sequence" | "part"> & { readonly symbol?: string; readonly committedAt?: Time })
    | undefined;
  /** By default 1,000. */
  readonly intervalMs?: number | undefined;
}

/** Give `symbols` or `prefix`. With `prefix`, symbols that are made later count too. */
export interface WatchManyOptions extends Omit<WatchOptions, "after">, SymbolChoice {
  /** Where to go on in each symbol. One that it does not name is followed from its first commit. By default, all from now. */
  readonly after?: Readonly<Record<string, NonNullable<WatchOptions["after"]>>> | undefined;
}

export type WatchEvent = {
  readonly symbol: string;
  readonly sequence: number;
  /** Present if further events of the same commit follow, as after a merge or in a copy. It counts them from 0. */
  readonly part?: number;
  /** Present if the commit was part of a transaction. */
  readonly transaction?: string;
} & (
  | ({
      readonly kind: "version";
      /** Present if the same transaction also named versions in `deleteVersions`. */
      readonly deleted?: number[];
    } & VersionInfo)
  | {
      readonly kind: "delete";
      readonly committedAt: Date;
      /** Those that `deleteVersions` named. */
      readonly versions: number[];
      /** For a prune or a deleted symbol, every version up to this one. */
      readonly through: number | null;
      /** The latest version afterwards. */
      readonly latest: number | null;
      /** Present for `erase`, which deletes no version, but takes rows out of any of them. */
      readonly rowsErased?: number;
      readonly author?: string;
      readonly message?: string;
    }
);

export interface LogOptions extends CallOptions {
  /** Both ends are included. */
  readonly since?: Time | undefined;
  readonly until?: Time | undefined;
  /** Only the changes to symbols whose names start with it. */
  readonly prefix?: string | undefined;
  readonly author?: string | undefined;
  /** The most entries, counted from the newest. */
  readonly limit?: number | undefined;
}

/** One commit, or one whole transaction. */
export interface LogEntry {
  readonly committedAt: Date;
  readonly author: string | null;
  readonly message: string | null;
  readonly transaction: string | null;
  /** Sorted by symbol. */
  readonly changes: LogChange[];
}

export interface LogChange {
  readonly symbol: string;
  /** The call that made the change, such as `"append"` or `"deleteSymbol"`. */
  readonly operation: string;
  /** The version that it made. Null for a delete, and for `erase`. */
  readonly version: number | null;
  /** Present for `erase`. */
  readonly rowsErased?: number;
  /** Present where a load that a merge has brought has other ones than the merge. */
  readonly author?: string;
  readonly message?: string;
}
