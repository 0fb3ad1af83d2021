// A column with the values that DuckDB sees, in the type that it would give back.
import { fresh } from "@firn/core/base";
import {
  bytesOf,
  type Column,
  decodeDictionary,
  floatsOf,
  integersOf,
  isValid,
  layoutOf,
  makeColumn,
  nullColumn,
  viewAs,
  widthOf,
} from "@firn/core/columns";
import { floorDiv, nsPerTick } from "@firn/core/time";
import { DataType } from "apache-arrow";

/** The ends of int64 often stand for "never". To DuckDB, the ends of a time's range are the infinities. */
export const NEVER = 2n ** 63n - 1n;
const MOST_DAYS = 2n ** 31n - 1n;

/** Whether `plainForm` takes a column that DuckDB gives back in this type. */
export function isFlat(type: DataType): boolean {
  return ["bits", "bytes"].includes(layoutOf(type)) || (layoutOf(type) === "fixed" && !DataType.isInterval(type));
}

/** Throws `RangeError` for a value that DuckDB cannot hold. */
export function plainForm(stored: Column, type: DataType): Column {
  const column = decodeDictionary(stored);
  const { length, validity } = column;
  if (column.nullCount === length) return nullColumn(type, length);
  const withValues = (values: ArrayBufferView): Column => ({ ...column, type, values: bytesOf(values) });
  if (DataType.isFixedSizeBinary(column.type)) {
    const offsets = new Int32Array(length + 1).map((_, row) => row * widthOf(column.type));
    return makeColumn(type, length, { validity, offsets, values: column.values });
  }
  if (DataType.isFloat(type)) return withValues(floatsOf(column));
  if (DataType.isDecimal(type)) return withValues(resized(column, widthOf(type)));
  const isTime = [DataType.isDate, DataType.isTime, DataType.isTimestamp].some((is) => is(type));
  return withValues(isTime ? inUnitOf(type, column) : column.values);
}

/** A time in the unit of `type`, rounded down. */
export function ticksIn(type: DataType, from: DataType, own: bigint): bigint {
  const most = DataType.isDate(type) ? MOST_DAYS : NEVER;
  if (own >= NEVER || own <= -NEVER) return own < 0n ? -most : most;
  const count = floorDiv(own * nsPerTick(from), nsPerTick(type));
  if (count > most || count < -most) throw new RangeError(`the time ${own} lies outside DuckDB's range`);
  return count;
}

function inUnitOf(type: DataType, column: Column): ArrayBufferView {
  const ticks = integersOf(column);
  const factor = Number(nsPerTick(column.type)) / Number(nsPerTick(type));
  const isDate = DataType.isDate(type);
  if (factor === 1 && !(ticks as BigInt64Array).includes((isDate ? -(2 ** 31) : -(2n ** 63n)) as bigint)) return ticks;
  const result = isDate ? new Int32Array(column.length) : new BigInt64Array(column.length);
  const [words, target] = [viewAs(Int32Array, column.values), viewAs(Int32Array, bytesOf(result))];
  const isWide = widthOf(column.type) === 8;
  for (let row = 0; row < column.length; row++) {
    const own = isWide ? words[2 * row + 1]! * 2 ** 32 + (words[2 * row]! >>> 0) : words[row]!;
    // Most times are exact as doubles in either unit.
    const count = isDate && isWide ? Math.floor(own / 86_400_000) : own * factor;
    if (Math.abs(own) < 2 ** 53 && Math.abs(count) < (isDate ? 2 ** 31 : 2 ** 53)) {
      target[isDate ? row : 2 * row] = count;
      if (!isDate) target[2 * row + 1] = Math.floor(count / 2 ** 32);
    } else if (isValid(column, row)) {
      const exact = ticksIn(type, column.type, BigInt(ticks[row]!));
      result[row] = isDate ? Number(exact) : exact;
    }
  }
  return result;
}

/** Signed integers in another width. Both are multiples of 2 bytes. */
export function resized(
  column: Pick<Column, "length" | "values" | "validity" | "nullCount">,
  width: number,
): Uint8Array {
  const { length, values } = column;
  if (values.length === length * width) return values;
  const result = fresh(length * width);
  const [from, to] = [viewAs(Int16Array, values), viewAs(Int16Array, result)];
  const [given, wanted] = [from.length / length, width / 2];
  const kept = Math.min(given, wanted);
  for (let row = 0; row < length; row++) {
    for (let at = 0; at < kept; at++) to[row * wanted + at] = from[row * given + at]!;
    const sign = from[row * given + kept - 1]! >> 15;
    for (let at = kept; at < wanted; at++) to[row * wanted + at] = sign;
    for (let at = kept; at < given; at++)
      if (from[row * given + at] !== sign && isValid(column as Column, row))
        throw new RangeError("a decimal has more digits than its type allows");
  }
  return result;
}
