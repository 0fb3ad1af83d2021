// What the page and the server say to each other. This file imports nothing, so both can have it.

export interface Identity {
  readonly name: string;
  readonly id: string;
}

/** Where a call is made. Only the server knows the store. */
export interface Place {
  readonly application: string;
  readonly library?: Identity;
  readonly branch?: Identity;
}

export type Moment = string | { readonly knownAt: string } | { readonly snapshot: string };

/** Every call of one view gives the same, so that they all meet one version. */
export type Pin = number | { readonly snapshot: string };

/** A value as text, with every digit. */
export type Cell = string | null;

export interface ColumnInfo {
  readonly name: string;
  readonly type: string;
  readonly isNumeric: boolean;
}

export interface VersionInfo {
  readonly version: number;
  readonly committedAt: Date;
  readonly knownAt: Date;
  readonly operation: string;
  readonly author?: string | null;
  readonly message: string | null;
  readonly rows: number;
}

export interface Span {
  readonly from: string;
  readonly to: string;
}

export interface Summary extends VersionInfo {
  readonly range: Span | null;
  readonly bytes: number;
}

export interface TableInfo extends Summary {
  readonly columns: readonly ColumnInfo[];
  readonly index: string | null;
  readonly hasTimes: boolean;
  /** With the index. */
  readonly key: readonly string[] | null;
  readonly notNull: readonly string[];
  readonly checks: readonly (readonly [name: string, condition: string])[];
  readonly segments: number;
}

export interface Rows {
  readonly symbol: string;
  readonly asOf: Pin;
  readonly where?: string | undefined;
}

/** The rows that pass a filter, counted in stretches of stored rows. So a read need not count them again from the top. */
export interface Counts {
  readonly stretch: number;
  readonly passing: readonly number[];
}

export interface Window {
  readonly start: number;
  readonly end: number;
}

export interface Selection extends Rows {
  readonly range?: Span | undefined;
  readonly rows?: Window | undefined;
  readonly columns?: readonly string[] | undefined;
}

export interface Query {
  readonly query: string;
  readonly asOf?: Moment | undefined;
}

export const FORMATS = ["csv", "jsonl", "parquet"] as const;
export type Download = (Selection | Query) & { readonly format: (typeof FORMATS)[number] };

/** A version on the line of the call, or on the main line. */
export interface Side {
  readonly asOf?: Pin | undefined;
  readonly isMain?: boolean;
}

export interface Tick {
  /** From 0 to 1. */
  readonly at: number;
  readonly label: string;
}

export interface Chart {
  /** Whole numbers: nanoseconds, index values or positions. */
  readonly whole: Span;
  readonly shown: Span;
  /** The shown rows, as a read would choose them. */
  readonly selection: Pick<Selection, "range" | "rows">;
  readonly lines: readonly {
    readonly column: string;
    readonly isOverlay: boolean;
    /** Places from 0 to 1, and then the index value and the value. */
    readonly points: readonly (readonly [x: number, y: number, at: string, value: string])[];
  }[];
  readonly xTicks: readonly Tick[];
  readonly yTicks: readonly Tick[];
}

export interface Change {
  readonly before: readonly Cell[] | null;
  readonly after: readonly Cell[] | null;
  readonly isConflict?: boolean;
}

export interface Changes {
  readonly columns: readonly ColumnInfo[];
  /** The columns that tell the rows apart. */
  readonly key: readonly string[];
  /** What has become of the columns, in words. */
  readonly notes: readonly string[];
  readonly changes: readonly Change[];
  /** Where the next page starts, if there is one. */
  readonly next: string | null;
}

export interface History {
  readonly names: readonly string[];
  /** How the row was told from the others. */
  readonly by: "key" | "index" | "likeness" | "values";
  /** The newest first. */
  readonly entries: readonly (Change & Pick<VersionInfo, "version" | "committedAt" | "author" | "message">)[];
  /** How many older ones are left out. */
  readonly omitted: number;
}

export interface LogEntry {
  readonly committedAt: Date;
  readonly author: string | null;
  readonly message: string | null;
  readonly transaction: string | null;
  readonly changes: readonly {
    readonly symbol: string;
    readonly operation: string;
    readonly version: number | null;
    readonly rowsErased?: number;
  }[];
}

export interface Start {
  /** It never has credentials. */
  readonly store: string;
  readonly application: string;
  readonly library: string;
  readonly branch: string | null;
}

/** The calls that the explorer adds to the library's. Each takes one argument. */
export interface OwnCalls {
  summaries(ask: { symbols: readonly string[]; asOf?: Moment | undefined }): (Summary | { readonly problem: string })[];
  table(ask: { symbol: string; asOf?: Moment | number | undefined }): TableInfo;
  /** As indented JSON. */
  metadata(ask: Rows): string;
  count(ask: Rows): Counts;
  /** Long values are cut short, unless `isWhole`. `skipped` stored rows go before those that `rows` counts. */
  rows(ask: Rows & { skipped?: number; rows: Window; columns: Window; isWhole?: boolean }): Cell[][];
  /** The position of the first row at or after an index value. */
  seek(ask: Rows & { to: string; counts?: Counts | undefined }): number;
  chart(
    ask: Rows & {
      columns: readonly string[];
      overlay?: Side | undefined;
      shown?: Span | undefined;
      width: number;
      height: number;
    },
  ): Chart | null;
  changes(ask: { symbol: string; from: Side | null; to: Side | null; after?: string | undefined }): Changes;
  history(ask: Omit<Rows, "where"> & { names: readonly string[]; cells: readonly Cell[] }): History;
  /** On a branch. */
  preview(ask: object): { readonly symbol: string; readonly obstacle: string | null }[];
  query(ask: Query): { columns: ColumnInfo[]; rows: Cell[][]; isCut: boolean };
  /** Gives the path from which the file can be fetched, once. */
  download(ask: Download): string;
  start(ask: object): Start;
}

/** Those of the store and the library, as the service has them. */
export interface LibraryCalls {
  listApplications(): string[];
  listLibraries(): string[];
  library(name: string): Pick<Place, "library">;
  branch(name: string): Pick<Place, "library" | "branch">;
  listBranches(): { name: string; createdAt: Date }[];
  listSnapshots(): { name: string; createdAt: Date }[];
  listSymbols(): string[];
  listVersions(symbol: string): VersionInfo[];
  log(): LogEntry[];
  compare(
    from: Moment | { branch: string },
    to: Moment | { branch: string },
  ): { symbol: string; change: "added" | "changed" | "removed" }[];
}

export interface Request {
  readonly call: string;
  readonly on: Place | null;
  readonly args: readonly unknown[];
  readonly options: object;
}

export type Reply =
  | { readonly value: unknown }
  | {
      readonly failure: {
        readonly code: string;
        readonly parts: readonly { readonly text: string; readonly hint?: { readonly kind: string } }[];
      };
    };

/** A cell of a grid has at most this many characters, and then an ellipsis. */
export const CELL_CHARACTERS = 500;

export function shortened(cell: Cell, most = CELL_CHARACTERS): Cell {
  return cell === null || cell.length <= most ? cell : `${cell.slice(0, most).toWellFormed()}…`;
}
