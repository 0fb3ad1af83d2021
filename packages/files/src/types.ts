import type { LongCallOptions } from "@firn/core";
import type { Batch, TableSchema } from "@firn/core/columns";
import type { RecordBatch, Schema } from "apache-arrow";

export const MODES = ["write", "append", "update", "upsert"] as const;
export const FILE_FORMATS = ["csv", "json", "jsonl", "parquet", "arrow", "xlsx"] as const;
/** Times that are written as a count. */
export const COUNT_WORDS = ["epoch-s", "epoch-ms", "epoch-us", "epoch-ns", "excel-date"] as const;
export const TYPE_WORDS = ["text", "int", "float", "decimal", "bool", "date", "timestamp", ...COUNT_WORDS] as const;
export const DATE_ORDERS = ["dmy", "mdy", "ymd"] as const;
export const REPEATED_HOURS = ["earlier", "later", "in-order"] as const;
export const DECIMAL_MARKS = [".", ","] as const;

export type FileFormat = (typeof FILE_FORMATS)[number];
export type TypeWord = (typeof TYPE_WORDS)[number];
export type CountWord = (typeof COUNT_WORDS)[number];
export type DateOrder = (typeof DATE_ORDERS)[number];
export type DecimalMark = (typeof DECIMAL_MARKS)[number];

/** A path, a `file:` URL, the content, or a stream of it. */
export type FileSource = string | URL | Uint8Array | AsyncIterable<Uint8Array | string>;

/** Each overrides what would be worked out from the content. */
export interface FileOptions extends LongCallOptions {
  /** `csv` covers every delimiter, and `json` covers JSON Lines. With `jsonl`, a lone object is always one row. */
  readonly format?: FileFormat | undefined;
  /** A label that `TextDecoder` knows, such as `"shift_jis"`. */
  readonly encoding?: string | undefined;
  readonly delimiter?: string | undefined;
  /** The number of lines above the header. */
  readonly skip?: number | undefined;
  /** The number of rows to drop at the end, such as totals. */
  readonly skipLast?: number | undefined;
  /** Rows that start with this are dropped, wherever they are. */
  readonly comment?: string | undefined;
  /** The columns' names, for a file that has no header. With `skip`, they replace one. */
  readonly names?: readonly string[] | undefined;
  /** By column. */
  readonly types?: Readonly<Record<string, TypeWord>> | undefined;
  /** What stands for null in any column, in place of the usual spellings. */
  readonly nulls?: readonly string[] | undefined;
  /** In CSV, keeps a `'` before text that a spreadsheet would run as a formula. */
  readonly exactText?: boolean | undefined;
  readonly decimal?: DecimalMark | undefined;
  readonly dateOrder?: DateOrder | undefined;
  /** A year of two digits lies in the hundred years that start with this one. */
  readonly firstYear?: number | undefined;
  /** The zone of times that have no offset. */
  readonly timeZone?: string | undefined;
  /**
   * Which is meant by a time that the zone's clocks show twice. With `in-order`, the second pass through that hour starts
   * where the rows step back.
   */
  readonly repeatedHour?: (typeof REPEATED_HOURS)[number] | undefined;
  /** Time columns that are made of others and take their place, such as `{ ts: ["date", "time"] }`. */
  readonly time?: Readonly<Record<string, readonly string[]>> | undefined;
  /** How `index`, or else a column of `time`, is spelled, in strftime's codes. Its parts are joined by spaces. */
  readonly timeFormat?: string | undefined;
  /** The column that is to be the index. */
  readonly index?: string | null | undefined;
  /** Gives the last row first. */
  readonly reverse?: boolean | undefined;
  /** The name of a workbook's sheet. */
  readonly sheet?: string | undefined;
  /** The name of a file in a zip archive. */
  readonly member?: string | undefined;
  /** The keys that lead to the rows in a JSON document, joined by dots. `"."` is the document itself. */
  readonly path?: string | undefined;
  /** Columns with these names are converted to these types, without loss or not at all. */
  readonly schema?: Schema | undefined;
}

/** Something that was worked out from the content. */
export interface Guess {
  /** The option that overrides it. */
  readonly option: keyof FileOptions;
  readonly text: string;
  /** A value to give that option, as the command takes it. */
  readonly value?: string;
  /** Whether the user should hear of it without asking. */
  readonly doubtful: boolean;
}

/** A file whose schema is known. Pass it as data to `write` or any other call that takes rows, or iterate it, and then close it. */
export interface DataFile extends AsyncIterable<RecordBatch> {
  readonly format: FileFormat;
  readonly schema: Schema;
  readonly guesses: readonly Guess[];
  /** Null for Arrow, whose rows are not counted beforehand. */
  readonly rows: number | null;
  /** In a text file, the line on which a row starts. Rows count from 0, and lines from 1. */
  lineOf(row: number): number | null;
  close(): Promise<void>;
}

/** What each format's reader gives. */
export interface Content {
  readonly schema: TableSchema;
  readonly rows: number | null;
  batches(): AsyncIterable<Batch>;
  /** The same batches, the last one first. */
  backwards?(): AsyncIterable<Batch>;
  lineOf?(row: number): number;
}
