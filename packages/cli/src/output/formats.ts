// Rows in each of the formats of `firn read`.
import { LineWriter, readArrow } from "@firn/core/columns";
import type { Rows } from "./cells.ts";
import { type CsvOptions, csvHeader, csvLines, jsonLines } from "./line-formats.ts";
import { type TableOptions, tableLines } from "./table.ts";

export const FORMATS = ["table", "csv", "jsonl", "arrow", "parquet"] as const;
export type Format = (typeof FORMATS)[number];

export async function* render(
  format: Format,
  rows: Rows,
  options: TableOptions & CsvOptions,
): AsyncGenerator<string | Uint8Array> {
  if (format === "arrow") return yield* (await import("./binary.ts")).arrowBytes(rows);
  if (format === "parquet") return yield* (await import("./binary.ts")).parquetBytes(rows);
  if (format === "table") return yield* tableLines(rows, options);
  const names = rows.schema.fields.map(({ name }) => name);
  if (format === "csv") yield csvHeader(names, options);
  const writer = new LineWriter(format === "csv" ? csvLines(names, options) : jsonLines(names));
  for await (const recordBatch of rows.batches)
    for (const batch of readArrow(recordBatch)!.batches) yield* writer.chunksOf(batch);
}
