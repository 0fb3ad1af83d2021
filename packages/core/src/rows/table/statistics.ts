// What the index knows about a segment's values, so that a filter can pass it over.
//
// The bounds are of each value's *order key*: a Float64 that never falls as the value rises. A number is its nearest
// double, a time or a decimal that of its stored integer, and text or bytes their first six bytes. Other types have
// infinite bounds. Nulls and NaN are counted instead.
import { DataType, Type } from "apache-arrow";
import { MIN_KERNEL_ROWS } from "../../base/kernels/kernels.ts";
import { fresh } from "../../base/memory.ts";
import { COST, type Pace } from "../../base/pace.ts";
import type { Packed } from "../codec/packed/pack.ts";
import { getBit } from "../columns/bits.ts";
import { type Summary, summaryByKernel } from "../columns/bounds.ts";
import { decodeDictionary } from "../columns/cast.ts";
import { type Column, viewAs } from "../columns/column.ts";
import { holdsIntegers, integersOf, isUnsigned } from "../columns/numbers.ts";
import { nearestDoubles, unscaledOf } from "../columns/order.ts";
import { hiddenNullTest } from "../columns/read-values.ts";
import { containsType, layoutOf, sameType, valueType, widthOf } from "../columns/types.ts";

/** One item for each column. */
export interface Statistics {
  readonly nulls: Uint32Array;
  readonly nans: Uint32Array;
  readonly min: Float64Array;
  readonly max: Float64Array;
}

const PREFIX_BYTES = 6;

/** `sortedAt` is the position of the index, which has its bounds at its ends. */
export async function statisticsOf(
  columns: readonly Column[],
  sortedAt: number | undefined,
  packs: ReadonlyMap<number, Packed>,
  pace: Pace,
): Promise<Statistics> {
  const nulls = new Uint32Array(columns.length);
  const nans = new Uint32Array(columns.length);
  const min = new Float64Array(columns.length);
  const max = new Float64Array(columns.length);
  for (const [at, column] of columns.entries()) {
    await pace.before(column.length * COST.key);
    if (at === sortedAt) {
      const integers = integersOf(column);
      [min[at], max[at]] = [Number(integers[0]), Number(integers.at(-1))];
      continue;
    }
    const values = DataType.isDictionary(column.type) ? valuesOf(column) : column;
    nulls[at] = countNulls(column);
    [min[at], max[at], nans[at]] = packs.get(at)?.summary ?? summarise(packs.get(at)?.dictionary ?? values);
  }
  return { nulls, nans, min, max };
}

export function bytesOrderKey(bytes: Uint8Array, start = 0, end = bytes.length): number {
  let key = 0;
  for (let at = start; at < start + PREFIX_BYTES; at++) key = key * 256 + (at < end ? bytes[at]! : 0);
  return key;
}

/** Whether the bounds of a stored column still hold once it has been cast to another type. */
export function hasSameOrderKeys(stored: DataType, type: DataType): boolean {
  const [from, to] = [valueType(stored), valueType(type)];
  return sameType(from, to) || [from, to].every((each) => DataType.isInt(each) || DataType.isFloat(each));
}

/** Each row's order key, which means nothing for a null. `undefined` if the type has none. */
export function orderKeysOf(column: Column): Float64Array | undefined {
  const cells = decodeDictionary(column);
  const { type, length, offsets, values } = cells;
  if (DataType.isFloat(type) || holdsIntegers(type)) return nearestDoubles(cells, fresh);
  const each = (keyOf: (row: number) => number): Float64Array => new Float64Array(length).map((_, row) => keyOf(row));
  if (layoutOf(type) === "bytes") return each((row) => bytesOrderKey(values, offsets[row], offsets[row + 1]));
  if (!DataType.isDecimal(type)) return undefined;
  const unscaled = unscaledOf(cells);
  return each((row) => Number(unscaled(row)));
}

/** A dictionary of text bounds the rows that use it. NaN must be counted row by row. */
function valuesOf(column: Column): Column {
  return DataType.isFloat(column.children[0]!.type) ? decodeDictionary(column) : column.children[0]!;
}

export function countNulls(column: Column): number {
  const isNull = hiddenNullTest(column);
  if (!isNull) return column.nullCount;
  let count = 0;
  for (let row = 0; row < column.length; row++) if (isNull(row)) count++;
  return count;
}

/** Format 2 has segments whose counts leave out the nulls among a dictionary's values, if that is inside a union. */
export function hasExactNullCount(type: DataType): boolean {
  return !(containsType(type, Type.Union) && containsType(type, Type.Dictionary));
}

function summarise(column: Column): Summary {
  const { type, validity, values } = column;
  const quick = column.length >= MIN_KERNEL_ROWS && summaryByKernel(column);
  if (quick) return quick;
  if (holdsIntegers(type) && widthOf(type) === 8)
    return ofWords(viewAs(Int32Array, values), isUnsigned(type), validity);
  if (layoutOf(type) === "bytes") return ofBytes(column);
  const keys = orderKeysOf(column);
  return keys ? ofDoubles(keys, validity) : [-Infinity, Infinity, 0];
}

function ofDoubles(values: Float64Array, validity: Uint8Array | undefined): Summary {
  let min = Infinity;
  let max = -Infinity;
  let nans = 0;
  for (let row = 0, rows = values.length; row < rows; row++) {
    const value = values[row]!;
    if ((value >= min && value <= max) || (validity !== undefined && !getBit(validity, row))) continue;
    if (value < min) min = value;
    if (value > max) max = value;
    if (Number.isNaN(value)) nans++;
  }
  return [min, max, nans];
}

function ofWords(words: Int32Array, unsigned: boolean, validity: Uint8Array | undefined): Summary {
  const wrap = unsigned ? 4294967296 : 0;
  let min = Infinity;
  let max = -Infinity;
  for (let at = 0, end = words.length; at < end; at += 2) {
    if (validity !== undefined && !getBit(validity, at >> 1)) continue;
    const high = words[at + 1]!;
    const value = (high < 0 ? high + wrap : high) * 4294967296 + (words[at]! >>> 0);
    if (value < min) min = value;
    if (value > max) max = value;
  }
  return [min, max, 0];
}

function ofBytes({ length, offsets, values, validity }: Column): Summary {
  let min = Infinity;
  let max = -Infinity;
  let leastHead = 0x10000;
  let greatestHead = -1;
  for (let row = 0; row < length; row++) {
    const start = offsets[row]!;
    const end = offsets[row + 1]!;
    // The first two bytes settle most rows.
    const head = end - start >= 2 ? (values[start]! << 8) | values[start + 1]! : -1;
    if ((head > leastHead && head < greatestHead) || (validity !== undefined && !getBit(validity, row))) continue;
    const key = bytesOrderKey(values, start, end);
    min = Math.min(min, key);
    max = Math.max(max, key);
    leastHead = (min / 4294967296) | 0;
    greatestHead = (max / 4294967296) | 0;
  }
  return [min, max, 0];
}
