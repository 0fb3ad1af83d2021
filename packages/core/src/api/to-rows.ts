import type { RecordBatch, Table } from "apache-arrow";
import { invalid } from "../base/errors.ts";
import { show } from "../base/wording.ts";
import { cellReader, objectReader, type Value } from "../columns/read-values.ts";
import { readArrow } from "../input/arrow-objects.ts";

/**
 * A table's rows as plain objects, with nothing lost; any write takes them back.
 *
 * 64-bit integers are bigints, and decimals are strings with all their places. Dates, and timestamps in seconds or
 * milliseconds, are `Date`s. Finer timestamps, which a `Date` would round, are bigints in the column's unit.
 */
export function toRows<Row = Record<string, Value>>(table: Table | RecordBatch): Row[] {
  const frame = readArrow(table);
  if (!frame) throw invalid(`toRows takes an Arrow table or record batch, but got ${show(table)}.`);
  return frame.batches.flatMap(({ rows, columns }) => {
    const readers = columns.map((column) => cellReader(column));
    const read = objectReader(frame.schema.names, readers);
    return Array.from({ length: rows }, (_, row) => read(row) as Row);
  });
}
