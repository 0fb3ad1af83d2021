// Rows in each of the formats of `firn read`.
import { type CsvOptions, FILE_FORMATS, fileOf, type Rows } from "@firn/output";
import { type TableOptions, tableLines } from "./table.ts";

export const FORMATS = ["table", ...FILE_FORMATS] as const;
export type Format = (typeof FORMATS)[number];

export async function* render(
  format: Format,
  rows: Rows,
  options: TableOptions & CsvOptions,
): AsyncGenerator<string | Uint8Array> {
  yield* format === "table" ? tableLines(rows, options) : fileOf(format, rows, options);
}
