// What the index knows about a segment's values, so that a filter can pass it over.
//
// The bounds are of each value's *order key*: a Float64 that never falls as the value rises. A number is its nearest
// double, a time or a decimal that of its stored integer, and text or bytes their first six bytes. Other types have
// infinite bounds. Nulls and NaN are counted instead.
import { DataType, Type } from "apache-arrow";
import { getBit } from "../columns/bits.ts";
import { decodeDictionary } from "../columns/cast.ts";
import { type Column, viewAs } from "../columns/column.ts";
import { dataViewOf, holdsIntegers, integersOf, isBig, isUnsigned, readWide } from "../columns/numbers.ts";
import { cellReader, floatsOf } from "../columns/read-values.ts";
import { layoutOf, widthOf } from "../columns/types.ts";

/** One item for each column. */
export interface Statistics {
  readonly nulls: Uint32Array;
  readonly nans: Uint32Array;
  readonly min: Float64Array;
  readonly max: Float64Array;
}

type Summary = [min: number, max: number, nans: number];

const PREFIX_BYTES = 6;

export function statisticsOf(columns: readonly Column[]): Statistics {
  const [nulls, nans] = [new Uint32Array(columns.length), new Uint32Array(columns.length)];
  const [min, max] = [new Float64Array(columns.length), new Float64Array(columns.length)];
  for (const [at, column] of columns.entries()) {
    const values = DataType.isDictionary(column.type) ? valuesOf(column) : column;
    nulls[at] = countNulls(values.nullCount > 0 || values.type.typeId === Type.Union ? plain(column) : column);
    [min[at], max[at], nans[at]] = summarise(values);
  }
  return { nulls, nans, min, max };
}

export function bytesOrderKey(bytes: Uint8Array, start = 0, end = bytes.length): number {
  let key = 0;
  for (let at = start; at < start + PREFIX_BYTES; at++) key = key * 256 + (at < end ? bytes[at]! : 0);
  return key;
}

function plain(column: Column): Column {
  return DataType.isDictionary(column.type) ? decodeDictionary(column) : column;
}

/** A dictionary of text bounds the rows that use it. NaN must be counted row by row. */
function valuesOf(column: Column): Column {
  return DataType.isFloat(column.children[0]!.type) ? decodeDictionary(column) : column.children[0]!;
}

function countNulls(column: Column): number {
  if (column.type.typeId !== Type.Union) return column.nullCount;
  const read = cellReader(column, (child) => (child.type.typeId === Type.Union ? undefined : () => true));
  let count = 0;
  for (let row = 0; row < column.length; row++) if (read(row) === null) count++;
  return count;
}

function summarise(column: Column): Summary {
  const { type, length, validity, values } = column;
  if (DataType.isFloat(type)) {
    const floats = floatsOf(column);
    return ofDoubles(floats instanceof Float64Array ? floats : new Float64Array(floats), validity);
  }
  if (holdsIntegers(type)) {
    const integers = integersOf(column);
    return isBig(integers)
      ? ofWords(viewAs(Int32Array, values), isUnsigned(type), validity)
      : ofDoubles(new Float64Array(integers), validity);
  }
  if (layoutOf(type) === "bytes") return ofBytes(column);
  if (!DataType.isDecimal(type)) return [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY, 0];
  const [view, width] = [dataViewOf(values), widthOf(type)];
  return ofDoubles(
    new Float64Array(length).map((_, row) => Number(readWide(view, row * width, width))),
    validity,
  );
}

function ofDoubles(values: Float64Array, validity: Uint8Array | undefined): Summary {
  let min = Number.POSITIVE_INFINITY;
  let max = Number.NEGATIVE_INFINITY;
  let nans = 0;
  for (let row = 0; row < values.length; row++) {
    const value = values[row]!;
    if ((value >= min && value <= max) || (validity && !getBit(validity, row))) continue;
    if (value < min) min = value;
    if (value > max) max = value;
    if (Number.isNaN(value)) nans++;
  }
  return [min, max, nans];
}

function ofWords(words: Int32Array, unsigned: boolean, validity: Uint8Array | undefined): Summary {
  let min = Number.POSITIVE_INFINITY;
  let max = Number.NEGATIVE_INFINITY;
  for (let at = 0; at < words.length; at += 2) {
    if (validity && !getBit(validity, at >> 1)) continue;
    const value = (unsigned ? words[at + 1]! >>> 0 : words[at + 1]!) * 2 ** 32 + (words[at]! >>> 0);
    if (value < min) min = value;
    if (value > max) max = value;
  }
  return [min, max, 0];
}

function ofBytes({ length, offsets, values, validity }: Column): Summary {
  const view = dataViewOf(values);
  let min = Number.POSITIVE_INFINITY;
  let max = Number.NEGATIVE_INFINITY;
  let minHead = 2 ** 32;
  let maxHead = -1;
  for (let row = 0; row < length; row++) {
    const start = offsets[row]!;
    const size = offsets[row + 1]! - start;
    if (size > 0 && start + 4 <= values.length) {
      // The first four bytes settle most rows, in one load.
      const head = size >= 4 ? view.getUint32(start) : (view.getInt32(start) & (-1 << (32 - 8 * size))) >>> 0;
      if (head > minHead && head < maxHead) continue;
    }
    if (validity && !getBit(validity, row)) continue;
    const key = bytesOrderKey(values, start, start + size);
    if (key < min) [min, minHead] = [key, Math.floor(key / 65536)];
    if (key > max) [max, maxHead] = [key, Math.floor(key / 65536)];
  }
  return [min, max, 0];
}
