import type { RecordBatch, Table } from "apache-arrow";
import { cellReader, objectReader, type Value } from "../columns/read-values.ts";
import { invalid } from "../errors.ts";
import { readArrow } from "../input/arrow-objects.ts";
import { show } from "../wording.ts";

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
    const read = objectReader(
      frame.schema.names,
      columns.map((column) => cellReader(column)),
    );
    return Array.from({ length: rows }, (_, row) => read(row) as Row);
  });
}
