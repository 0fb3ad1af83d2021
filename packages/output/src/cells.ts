// Cells as text, exactly: 64-bit integers, decimals and nanoseconds keep every digit.
import { printable } from "@firn/core/base";
import { asBuffer, type Value, valueType } from "@firn/core/columns";
import { DataType, type RecordBatch, type Schema } from "apache-arrow";

export interface Rows {
  readonly schema: Schema;
  readonly batches: AsyncIterable<RecordBatch> | Iterable<RecordBatch>;
}

export function isNumeric(type: DataType): boolean {
  return [DataType.isInt, DataType.isFloat, DataType.isDecimal, DataType.isDuration].some((is) => is(valueType(type)));
}

export function cellText(value: Value): string {
  if (value === null) return "";
  if (value instanceof Uint8Array) return asBuffer(value).toString("hex");
  return typeof value === "object" ? cellJson(value) : Object.is(value, -0) ? "-0" : String(value);
}

/** JSON has no NaN or infinity, so those are strings. */
export function cellJson(value: Value): string {
  if (value === null || typeof value === "boolean" || typeof value === "bigint" || Number.isFinite(value))
    return Object.is(value, -0) ? "-0" : String(value);
  if (typeof value !== "object" || value instanceof Uint8Array) return jsonText(cellText(value));
  if (Array.isArray(value) || value instanceof Map)
    return `[${[...(value as Iterable<Value>)].map(cellJson).join(",")}]`;
  return `{${Object.entries(value)
    .map(([name, item]) => `${jsonText(name)}:${cellJson(item)}`)
    .join(",")}}`;
}

/** JSON's own escapes leave some control characters raw. */
export function jsonText(value: unknown, indent?: number): string {
  const text = JSON.stringify(value, (_, item: unknown) => (typeof item === "bigint" ? String(item) : item), indent);
  return text.split("\n").map(printable).join("\n");
}
