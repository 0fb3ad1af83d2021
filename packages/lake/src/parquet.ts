// Rows as a Parquet file that both formats read: under their types, and with Iceberg's ids.
import { collect, FirnError, option, quote, say } from "@firn/core/base";
import {
  type Batch,
  bytesOf,
  type Column,
  castColumn,
  childFields,
  decodeDictionary,
  inColumn,
  integersOf,
  isValid,
  toRecordBatch,
  widthOf,
} from "@firn/core/columns";
import { formatIso, nsPerTick } from "@firn/core/time";
import { type ParquetHints, parquetBytes } from "@firn/output/binary";
import {
  Binary,
  Bool,
  DataType,
  DateDay,
  Decimal,
  Field,
  Float32,
  Float64,
  Int32,
  Int64,
  List,
  Map_,
  Schema,
  Struct,
  TimestampMicrosecond,
  Utf8,
} from "apache-arrow";
import type { LakeField, Nanoseconds } from "./fields.ts";

const NS_PER_US = 1000n;

function arrowField(field: LakeField, nullable = true): Field {
  return new Field(field.name, arrowType(field), nullable, new Map([["PARQUET:field_id", String(field.id)]]));
}

function arrowType({ kind, precision, scale, children }: LakeField): DataType {
  const members = children.map((child, at) => arrowField(child, kind !== "map" || at > 0));
  return {
    boolean: () => new Bool(),
    int: () => new Int32(),
    long: () => new Int64(),
    float: () => new Float32(),
    double: () => new Float64(),
    decimal: () => new Decimal(scale!, precision!, 128),
    date: () => new DateDay(),
    timestamp: () => new TimestampMicrosecond(),
    timestamptz: () => new TimestampMicrosecond("UTC"),
    string: () => new Utf8(),
    binary: () => new Binary(),
    list: () => new List(members[0]!),
    map: () => new Map_(new Field("key_value", new Struct(members), false) as never),
    struct: () => new Struct(members),
  }[kind]();
}

export function dataFileOf(
  batch: Batch,
  fields: readonly LakeField[],
  nanoseconds: Nanoseconds,
  hints: ParquetHints,
): Promise<Uint8Array> {
  const schema = new Schema(fields.map((field) => arrowField(field)));
  const columns = schema.fields.map(({ name, type }, at) =>
    inColumn(name, () => converted(batch.columns[at]!, type, { name, truncates: nanoseconds === "truncate" })),
  );
  return parquetOf(schema, { rows: batch.rows, columns }, hints);
}

export async function parquetOf(schema: Schema, batch: Batch, hints?: ParquetHints): Promise<Uint8Array> {
  return Buffer.concat(await collect(parquetBytes({ schema, batches: [toRecordBatch(schema, batch)] }, hints)));
}

interface Conversion {
  /** That of the table's column. */
  readonly name: string;
  readonly truncates: boolean;
}

function converted(given: Column, type: DataType, conversion: Conversion): Column {
  const column = decodeDictionary(given);
  const from = column.type;
  const offsetsEvery = (size: number): Int32Array => new Int32Array(column.length + 1).map((_, row) => row * size);
  if (DataType.isTimestamp(from))
    return { ...column, type, ...(DataType.isTimestamp(type) && { values: microsecondsOf(column, conversion) }) };
  if (DataType.isInt(from) && widthOf(from) < widthOf(type)) {
    const integers = integersOf(column) as Int32Array;
    return {
      ...column,
      type,
      values: bytesOf(widthOf(type) === 4 ? new Int32Array(integers) : BigInt64Array.from(integers, BigInt)),
    };
  }
  if (DataType.isFixedSizeBinary(from)) return { ...column, type, offsets: offsetsEvery(from.byteWidth) };
  if (column.children.length === 0) return castColumn(column, type);
  const children = childFields(type).map((child, at) => converted(column.children[at]!, child.type, conversion));
  return { ...column, type, children, ...(DataType.isFixedSizeList(from) && { offsets: offsetsEvery(from.listSize) }) };
}

function microsecondsOf(column: Column, { name, truncates }: Conversion): Uint8Array {
  const [ticks, tick] = [integersOf(column) as BigInt64Array, nsPerTick(column.type)];
  if (tick === NS_PER_US) return column.values;
  const [times, factor] = [new BigInt64Array(column.length), tick / NS_PER_US];
  const valueAt = (row: number): string =>
    `The column ${quote(name)} has the time ${formatIso(ticks[row]!, column.type)}`;
  for (let row = 0; row < times.length; row++) {
    if (!isValid(column, row)) continue;
    if (factor > 0n) {
      times[row] = ticks[row]! * factor;
      if (times[row]! / factor !== ticks[row])
        throw new FirnError("E_SCHEMA", `${valueAt(row)}, which microseconds cannot reach.`);
      continue;
    }
    const rest = ticks[row]! % NS_PER_US;
    if (rest !== 0n && !truncates)
      throw new FirnError(
        "E_SCHEMA",
        say`${valueAt(row)}, but Delta and Iceberg keep only microseconds. Set ${option("nanoseconds")} to truncate, which drops the last three digits, or to integer, which exports the count of nanoseconds.`,
      );
    times[row] = ticks[row]! / NS_PER_US - (rest < 0n ? 1n : 0n);
  }
  return bytesOf(times);
}
