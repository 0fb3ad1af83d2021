// Rows in each of the formats that other programs read.
import { LineWriter, readArrow } from "@firn/core/columns";
import type { Rows } from "./cells.ts";
import { type CsvOptions, csvHeader, csvLines, jsonLines } from "./line-formats.ts";

export const FILE_FORMATS = ["csv", "jsonl", "arrow", "parquet"] as const;
export type FileFormat = (typeof FILE_FORMATS)[number];

export async function* fileOf(
  format: FileFormat,
  rows: Rows,
  options: CsvOptions,
): AsyncGenerator<string | Uint8Array> {
  if (format === "arrow") return yield* (await import("./binary.ts")).arrowBytes(rows);
  if (format === "parquet") return yield* (await import("./binary.ts")).parquetBytes(rows);
  const names = rows.schema.fields.map(({ name }) => name);
  if (format === "csv") yield csvHeader(names, options);
  const writer = new LineWriter(format === "csv" ? csvLines(names, options) : jsonLines(names));
  for await (const recordBatch of rows.batches)
    for (const batch of readArrow(recordBatch)!.batches) yield* writer.chunksOf(batch);
}
