import { FirnError } from "./errors.ts";
import { say, type Text } from "./hints.ts";

/** The most that a call accepts. Anything more is `E_LIMIT`. */
export const LIMITS = Object.freeze({
  /** A symbol's or snapshot's name, an author's, or a `once` writer's, in UTF-8. */
  nameBytes: 255,
  /** An application's or library's name, in UTF-8. */
  libraryNameBytes: 128,
  /** A version's or snapshot's metadata, as JSON. */
  metadataBytes: 16 * 2 ** 20,
  messageBytes: 64 * 2 ** 10,
  /** Fields in a schema, nested ones included. */
  columns: 50_000,
  /** Levels of lists and structs in a column, and of arrays and objects in metadata. */
  nestingDepth: 60,
  /** Columns, numbers and operators in one expression. */
  expressionTerms: 1000,
  /** Bars without rows that one aggregate keeps. */
  emptyBars: 10_000_000,
  /** Rows in one upsert into a table without an index. */
  keyedRows: 5_000_000,
  /** The checks, and the columns that may not be null, that one call gives. */
  rules: 50_000,
  /** The condition of one check, in UTF-8. */
  checkBytes: 64 * 2 ** 10,
  /** Rows whose keys one call must hold together: those of one index value or, without an index, all new ones. */
  heldKeys: 100_000_000,
  /** Chunks that one `finalize` or one read with `includeStaged` takes. */
  stagedChunks: 100_000,
  /** Distinct `once` writers of one symbol. */
  onceWriters: 10_000,
  /** Symbols that one transaction reads or changes. */
  transactionSymbols: 10_000,
  /** Arrow IPC bytes given to one call, once decompressed. */
  inputBytes: 8 * 2 ** 30,
  /** One column of one record batch. */
  columnBytes: 2 ** 31 - 1,
  /** One row of a text file. */
  rowCharacters: 8 * 2 ** 20,
  /** One file in a zip archive, once expanded. */
  zipMemberBytes: 8 * 2 ** 30,
  /** All of a workbook, once expanded. It is read in memory. */
  workbookBytes: 256 * 2 ** 20,
  /** The rows of a sheet times its columns. */
  sheetCells: 50_000_000,
  /** One column of one row group of a Parquet file, as it is stored. */
  parquetChunkBytes: 2 ** 30,
  /** The average value of such a column, once decompressed. */
  parquetValueBytes: 256 * 2 ** 20,
});

export type Limit = keyof typeof LIMITS;

/** `what` is a plural noun for the thing counted; `advice` says how to stay under the limit. */
export function checkLimit(limit: Limit, amount: number, what: string, advice?: Text): void {
  if (amount <= LIMITS[limit]) return;
  const [found, most] = [amount, LIMITS[limit]].map((number) => number.toLocaleString("en-US"));
  const problem = `There are ${found} ${what}, and the limit is ${most}.`;
  throw new FirnError("E_LIMIT", advice ? say`${problem} ${advice}` : problem);
}
