// The decoder has 4 GiB of memory, and holds each value about four times. So a column with values of hundreds of
// megabytes is read by hyparquet, as JavaScript values.
import { brotliDecompressSync, gunzipSync } from "node:zlib";
import { LIMITS, sum } from "@firn/core/base";
import {
  buildColumn,
  type Column,
  cellReader,
  childTypes,
  isText,
  layoutOf,
  leavesOf,
  type TableSchema,
  toTable,
} from "@firn/core/columns";
import { DataType, tableToIPC } from "apache-arrow";
import { parquetMetadata, parquetReadObjects } from "hyparquet";
import type { RandomAccess } from "../random-access.ts";
import type { Chunk } from "./footer.ts";

/** None, Snappy, gzip and Brotli, by their numbers in `parquet.thrift`. */
const CODECS: readonly unknown[] = [0, 1, 2, 4];

export function bytesEachRow(chunks: readonly Chunk[], rows: number): number {
  return rows > 0 ? Math.ceil(sum(chunks, ({ rawBytes }) => rawBytes) / rows) : 0;
}

export function isHuge(chunks: readonly Chunk[], rows: number): boolean {
  return bytesEachRow(chunks, rows) > LIMITS.parquetValueBytes;
}

/** hyparquet would round times and decimals, and would take too long over a huge list of numbers. */
export function canReadHuge(type: DataType, chunks: readonly Chunk[]): boolean {
  const isExact = (leaf: DataType): boolean => DataType.isInt(leaf) || DataType.isFloat(leaf) || DataType.isBool(leaf);
  const others = leavesOf(type).filter((leaf) => !isExact(leaf));
  return (
    others.length > 0 &&
    others.every((leaf) => layoutOf(leaf) === "bytes") &&
    hasOnlyTextKeys(type) &&
    chunks.every(({ meta }) => CODECS.includes(meta.field_4))
  );
}

/** hyparquet gives a map as an object. */
function hasOnlyTextKeys(type: DataType): boolean {
  const children = childTypes(type);
  return (!DataType.isMap(type) || isText(childTypes(children[0]!)[0]!)) && children.every(hasOnlyTextKeys);
}

/** Gives an Arrow IPC stream for each row. `footer` and `schema` have the one column. */
export async function* hugeRows(file: RandomAccess, footer: Buffer, schema: TableSchema): AsyncGenerator<Uint8Array> {
  // No string can be so long, so a mark stands for each text until its column has been built.
  const texts = new Map<string, Uint8Array>();
  const mark = (bytes: Uint8Array | undefined): string | undefined => {
    if (bytes) texts.set(`#${texts.size + 1}`, bytes);
    return bytes && `#${texts.size}`;
  };
  const slice = async (start: number, end = file.size): Promise<ArrayBuffer> =>
    new Uint8Array(await file.read(start, end - start)).buffer;
  const rows = await parquetReadObjects({
    file: { byteLength: file.size, slice },
    metadata: parquetMetadata(new Uint8Array(footer).buffer),
    utf8: false,
    parsers: { stringFromBytes: mark, jsonFromBytes: mark },
    compressors: {
      BROTLI: (page, maxOutputLength) => brotliDecompressSync(page, { maxOutputLength }),
      GZIP: (page, maxOutputLength) => gunzipSync(page, { maxOutputLength }),
    },
  });
  for (const row of rows) {
    const column = withTexts(buildColumn(schema.types[0]!, Object.values(row)), texts);
    yield tableToIPC(toTable(schema.toArrow(), [{ rows: 1, columns: [column] }]), "stream");
  }
}

function withTexts(column: Column, texts: ReadonlyMap<string, Uint8Array>): Column {
  if (!isText(column.type)) return { ...column, children: column.children.map((child) => withTexts(child, texts)) };
  const markAt = cellReader(column);
  const cells = Array.from({ length: column.length }, (_, row) => texts.get(markAt(row) as string) ?? Buffer.alloc(0));
  const offsets = new Int32Array(cells.length + 1);
  for (const [row, { length }] of cells.entries()) offsets[row + 1] = offsets[row]! + length;
  return { ...column, offsets, values: Buffer.concat(cells) };
}
