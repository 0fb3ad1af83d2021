// Some rows of one column, in order, and the kernels that take them.
import { DataType } from "apache-arrow";
import { STRIPE_ROWS } from "../../base/kernels/kernels.ts";
import { firstWhere } from "../../base/lists.ts";
import type { Allocate } from "../../base/memory.ts";
import { bitmapBytes, sliceBits } from "./bits.ts";
import { type Column, makeColumn, sliceColumn, viewAs } from "./column.ts";
import { gather, Overflow } from "./gather.ts";
import { dataViewOf } from "./numbers.ts";
import { Selection } from "./selection.ts";
import { layoutOf, widthOf } from "./types.ts";

/** The rows [start, end) or, with `picks`, those among them whose numbers ascend there. */
export interface Rows {
  readonly start: number;
  readonly end: number;
  readonly picks?: Int32Array | undefined;
}

/** `at` counts the rows of the stripes before it. */
export interface Stripe extends Rows {
  readonly at: number;
}

/** Below this many bytes, a loop is quicker than making a view to copy from. */
const SHORT_CELL = 48;

export function countOf({ start, end, picks }: Rows): number {
  return picks?.length ?? end - start;
}

/** How many of the rows have a lower number than `row`. */
export function countBefore({ start, picks }: Rows, row: number): number {
  return picks ? firstWhere(picks.length, (at) => picks[at]! >= row) : row - start;
}

/** Cuts the rows at each multiple of `size`. No stripe is empty. */
export function stripesOf(rows: Rows, size = STRIPE_ROWS): Stripe[] {
  const stripes: Stripe[] = [];
  for (let start = rows.start, at = 0; start < rows.end; ) {
    const end = Math.min(start - (start % size) + size, rows.end);
    const next = countBefore(rows, end);
    if (next > at) stripes.push({ start, end, picks: rows.picks?.subarray(at, next), at });
    start = end;
    at = next;
  }
  return stripes;
}

/** `first` is the number of the column's first row. Without picks, the result shares the column's memory. */
export function takeRows(column: Column, { start, end, picks }: Rows, allocate: Allocate, first = 0): Column {
  return picks ? takeAt(column, picks, allocate, first) : sliceColumn(column, start - first, end - first);
}

/** The rows at `positions` less `first`. */
export function takeAt(column: Column, positions: Int32Array, allocate: Allocate, first = 0): Column {
  const { type, values, children } = column;
  const layout = layoutOf(type);
  if (layout !== "fixed" && layout !== "bytes" && !DataType.isDictionary(type)) {
    const selection = new Selection();
    for (const position of positions) selection.add(0, position - first);
    return gather([column], selection);
  }
  const validity = column.validity && pickBits(column.validity, positions, first);
  const parts =
    layout === "bytes"
      ? pickCells(column, positions, first, allocate)
      : { values: pickFixed(values, widthOf(type), positions, first, allocate), children };
  return makeColumn(type, positions.length, { ...parts, validity });
}

/** `first` is the number of the bitmap's first row. */
export function takeBits(bitmap: Uint8Array, { start, end, picks }: Rows, first: number): Uint8Array {
  return picks ? pickBits(bitmap, picks, first) : sliceBits(bitmap, start - first, end - start);
}

/** The rows whose bit is set or, with `wanted` 0, clear. */
export function rowsWithBit(bitmap: Uint8Array, length: number, wanted: 0 | 1, allocate: Allocate): Int32Array {
  const rows = viewAs(Int32Array, allocate(4 * length));
  let count = 0;
  for (let row = 0; row < length; row++) {
    rows[count] = row;
    count += ((bitmap[row >> 3]! >> (row & 7)) & 1) ^ wanted ^ 1;
  }
  return rows.subarray(0, count);
}

function pickBits(bitmap: Uint8Array, positions: Int32Array, first: number): Uint8Array {
  const picked = new Uint8Array(bitmapBytes(positions.length));
  for (let at = 0; at < positions.length; at++) {
    const row = positions[at]! - first;
    picked[at >> 3]! |= ((bitmap[row >> 3]! >> (row & 7)) & 1) << (at & 7);
  }
  return picked;
}

function pickFixed(
  values: Uint8Array,
  width: number,
  positions: Int32Array,
  first: number,
  allocate: Allocate,
): Uint8Array {
  const picked = allocate(positions.length * width);
  if (width % 4 !== 0) {
    for (let at = 0, to = 0; at < positions.length; at++)
      for (let from = (positions[at]! - first) * width, end = from + width; from < end; )
        picked[to++] = values[from++]!;
    return picked;
  }
  const source = viewAs(Int32Array, values);
  const target = viewAs(Int32Array, picked);
  const words = width >> 2;
  for (let word = 0; word < words; word++)
    for (let at = 0; at < positions.length; at++)
      target[at * words + word] = source[(positions[at]! - first) * words + word]!;
  return picked;
}

function pickCells(
  column: Column,
  positions: Int32Array,
  first: number,
  allocate: Allocate,
): { offsets: Int32Array; values: Uint8Array } {
  const { offsets: starts, values: source } = column;
  const offsets = viewAs(Int32Array, allocate(4 * (positions.length + 1)));
  offsets[0] = 0;
  let size = 0;
  for (let at = 0; at < positions.length; at++) {
    const row = positions[at]! - first;
    size += starts[row + 1]! - starts[row]!;
    offsets[at + 1] = size;
  }
  if (size !== offsets[positions.length]) throw new Overflow();
  const values = allocate(size);
  const [words, target] = [dataViewOf(source), dataViewOf(values)];
  for (let at = 0; at < positions.length; at++) {
    let from = starts[positions[at]! - first]!;
    let to = offsets[at]!;
    const end = offsets[at + 1]!;
    if (end - to > SHORT_CELL) values.set(source.subarray(from, from + end - to), to);
    else {
      for (; to + 4 <= end; to += 4, from += 4) target.setInt32(to, words.getInt32(from, true), true);
      while (to < end) values[to++] = source[from++]!;
    }
  }
  return { offsets, values };
}

/** The numbers from 0 on. */
export function countingUp(length: number): Int32Array {
  const numbers = new Int32Array(length);
  for (let at = 0; at < length; at++) numbers[at] = at;
  return numbers;
}

/** What `table` has at each of the positions. */
export function lookUp(
  table: Int32Array,
  positions: ArrayLike<number>,
  found: Int32Array = new Int32Array(positions.length),
): Int32Array {
  for (let at = 0; at < found.length; at++) found[at] = table[positions[at]!]!;
  return found;
}
