// Cells in forms that people and other programs read, with every digit kept.
import { DataType, TimestampNanosecond } from "apache-arrow";
import { formatIso, isInstant, nsPerTick } from "../../base/time/iso.ts";
import { asBuffer, type Column } from "./column.ts";
import { integersOf } from "./numbers.ts";
import { type CellReader, cellReader, floatsOf, type Value } from "./read-values.ts";
import { widthOf } from "./types.ts";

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
    const iso = (row: number): string => formatIso(BigInt(ticks[row]!) * nsPerTick(type), clock);
    // Parquet and SQL allow 24:00, the end of a day.
    return (row) => iso(row).replace("1970-01-01T", "").replace("1970-01-02T00", "24");
  });
}

/** As `readableCells`, but with text for what JSON has no form of, and a map as a list of pairs. */
export function jsonCells(column: Column): CellReader {
  const read = readableCells(column);
  return (row) => asJson(read(row));
}

function asJson(value: Value): Value {
  if (typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value))) return String(value);
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof Uint8Array) return asBuffer(value).toString("hex");
  if (Array.isArray(value) || value instanceof Map) return [...(value as Iterable<Value>)].map(asJson);
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, asJson(item)]));
}

/** The double with the fewest digits that rounds to this Float32. */
function shortestSingle(value: number): number {
  for (let digits = 1; digits <= 9 && Number.isFinite(value) && value !== 0; digits++) {
    if (Math.fround(Number(value.toPrecision(digits))) === value) return Number(value.toPrecision(digits));
  }
  return value;
}
