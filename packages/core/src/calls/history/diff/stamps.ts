// The columns that say which commit a row is from.
import { DataType, Field, Int32, TimestampMillisecond, Utf8 } from "apache-arrow";
import { fresh } from "../../../base/memory.ts";
import type { TableSchema } from "../../../rows/codec/table-schema.ts";
import { buildColumn } from "../../../rows/columns/build.ts";
import { castColumn } from "../../../rows/columns/cast.ts";
import type { Batch, Column } from "../../../rows/columns/column.ts";
import { takeAt } from "../../../rows/columns/rows.ts";
import { LABEL_TYPE } from "../../../rows/compute/terms.ts";
import type { Version } from "../../../versions/version-map/log.ts";

/** Each column has a row for each of some versions, or for whatever else the rows are from. */
export type Stamps = ReadonlyMap<string, Column>;

const TIME = new TimestampMillisecond("UTC");

export function stampsOf(versions: readonly Version[]): Map<string, Column> {
  const columnOf = (type: DataType, cell: (each: Version) => unknown): Column => buildColumn(type, versions.map(cell));
  return new Map([
    ["version", columnOf(new Int32(), ({ version }) => version)],
    ["committedAt", columnOf(TIME, ({ committedAtMs }) => new Date(committedAtMs))],
    ["knownAt", columnOf(TIME, ({ knownAtMs }) => new Date(knownAtMs))],
    ["author", labelsOf(versions.map(({ author }) => author))],
    ["message", labelsOf(versions.map(({ message }) => message))],
  ]);
}

/** A dictionary column, since each text stands beside many rows. */
export function labelsOf(texts: readonly (string | null)[]): Column {
  return castColumn(buildColumn(new Utf8(), texts), LABEL_TYPE);
}

export function stampedSchema(schema: TableSchema, stamps: Stamps): TableSchema {
  const added = [...stamps].map(
    ([name, { type }]) => new Field(schema.freeName(name), type, DataType.isDictionary(type)),
  );
  return schema.withFields([...schema.fields, ...added]);
}

/** `from` has a row of the stamps for each of the batch's. */
export function stamped({ rows, columns }: Batch, stamps: Stamps, from: Int32Array): Batch {
  return { rows, columns: [...columns, ...[...stamps.values()].map((column) => takeAt(column, from, fresh))] };
}
