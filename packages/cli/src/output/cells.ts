// Cells as text, exactly: 64-bit integers, decimals and nanoseconds keep every digit.
import {
  asBuffer,
  type CellReader,
  type Column,
  cellReader,
  floatsOf,
  integersOf,
  type Value,
  valueType,
  widthOf,
} from "@firn/core/columns";
import { formatIso, isInstant, nsPerTick } from "@firn/core/time";
import { DataType, type RecordBatch, type Schema, TimestampNanosecond } from "apache-arrow";
import { jsonText } from "./print.ts";

export interface Rows {
  readonly schema: Schema;
  readonly batches: AsyncIterable<RecordBatch> | Iterable<RecordBatch>;
}

export function isNumeric(type: DataType): boolean {
  return [DataType.isInt, DataType.isFloat, DataType.isDecimal, DataType.isDuration].some((is) => is(valueType(type)));
}

/** As `toRows`, but with times as ISO 8601 text. */
export function readableCells(column: Column): CellReader {
  return cellReader(column, (part) => {
    const { type } = part;
    if (DataType.isFloat(type) && widthOf(type) === 4) {
      const floats = floatsOf(part);
      return (row) => shortestSingle(floats[row]!);
    }
    if (!isInstant(type) && !DataType.isTime(type)) return undefined;
    const ticks = integersOf(part);
    const clock = new TimestampNanosecond();
    if (isInstant(type)) return (row) => formatIso(BigInt(ticks[row]!), type);
    return (row) => formatIso(BigInt(ticks[row]!) * nsPerTick(type), clock).replace("1970-01-01T", "");
  });
}

export function cellText(value: Value): string {
  if (value === null) return "";
  if (value instanceof Uint8Array) return asBuffer(value).toString("hex");
  return typeof value === "object" ? cellJson(value) : Object.is(value, -0) ? "-0" : String(value);
}

/** JSON has no NaN or infinity, so those are strings. */
export function cellJson(value: Value): string {
  if (value === null || typeof value === "boolean" || typeof value === "bigint" || Number.isFinite(value))
    return String(value);
  if (typeof value !== "object" || value instanceof Uint8Array) return jsonText(cellText(value));
  if (Array.isArray(value) || value instanceof Map)
    return `[${[...(value as Iterable<Value>)].map(cellJson).join(",")}]`;
  return `{${Object.entries(value)
    .map(([name, item]) => `${jsonText(name)}:${cellJson(item)}`)
    .join(",")}}`;
}

/** The double with the fewest digits that rounds to this Float32. */
function shortestSingle(value: number): number {
  for (let digits = 1; digits < 9 && Number.isFinite(value) && value !== 0; digits++) {
    if (Math.fround(Number(value.toPrecision(digits))) === value) return Number(value.toPrecision(digits));
  }
  return value;
}
