// The order of values: numbers by size with NaN last, text and bytes by their bytes, false before true.
import { DataType } from "apache-arrow";
import { convert, loadKernels } from "../../base/kernels/kernels.ts";
import { compare } from "../../base/lists.ts";
import type { Allocate } from "../../base/memory.ts";
import { getBit } from "./bits.ts";
import { starts } from "./cell-key.ts";
import type { Column } from "./column.ts";
import { viewAs } from "./column.ts";
import { dataViewOf, holdsIntegers, integersOf, isBig, readWide } from "./numbers.ts";
import { doublesOf, floatsOf } from "./read-values.ts";
import { layoutOf, widthOf } from "./types.ts";

export function hasOrder(type: DataType): boolean {
  const layout = layoutOf(type);
  return ["null", "bits", "bytes"].includes(layout) || (layout === "fixed" && !DataType.isInterval(type));
}

export function unscaledOf({ type, values }: Column): (row: number) => bigint {
  const view = dataViewOf(values);
  const width = widthOf(type);
  return (row) => readWide(view, row * width, width);
}

/** Each value's nearest double, which never falls as the value rises. The result may share the column's memory. */
export function nearestDoubles(column: Column, allocate: Allocate): Float64Array {
  const { type, length } = column;
  if (DataType.isFloat(type)) return doublesOf(column, allocate);
  const doubles = viewAs(Float64Array, allocate(8 * length));
  if (DataType.isDecimal(type)) {
    const unscaled = unscaledOf(column);
    for (let row = 0; row < length; row++) doubles[row] = Number(`${unscaled(row)}e${-type.scale}`);
    return doubles;
  }
  const integers = integersOf(column);
  if (integers instanceof BigInt64Array) convert(integers, doubles, loadKernels().toDoubles);
  else if (!isBig(integers)) doubles.set(integers);
  else {
    const words = viewAs(Uint32Array, column.values);
    for (let row = 0; row < length; row++) doubles[row] = words[2 * row + 1]! * 2 ** 32 + words[2 * row]!;
  }
  return doubles;
}

export function compareBytes(
  a: Uint8Array,
  startA: number,
  endA: number,
  b: Uint8Array,
  startB: number,
  endB: number,
): number {
  const shared = Math.min(endA - startA, endB - startB);
  for (let at = 0; at < shared; at++) if (a[startA + at] !== b[startB + at]) return a[startA + at]! - b[startB + at]!;
  return endA - startA - (endB - startB);
}

/** Compares two rows that are not null, of a column whose type has an order. */
export function comparatorOf(column: Column): (a: number, b: number) => number {
  const { type, values } = column;
  if (DataType.isFloat(type)) {
    const floats = floatsOf(column);
    return (a, b) => floats[a]! - floats[b]! || Number(Number.isNaN(floats[a])) - Number(Number.isNaN(floats[b]));
  }
  if (holdsIntegers(type)) {
    const integers = integersOf(column);
    return (a, b) => compare(integers[a]!, integers[b]!);
  }
  if (DataType.isDecimal(type)) {
    const unscaled = unscaledOf(column);
    return (a, b) => compare(unscaled(a), unscaled(b));
  }
  if (DataType.isBool(type)) return (a, b) => Number(getBit(values, a)) - Number(getBit(values, b));
  const start = starts(column);
  return (a, b) => compareBytes(values, start(a), start(a + 1), values, start(b), start(b + 1));
}
