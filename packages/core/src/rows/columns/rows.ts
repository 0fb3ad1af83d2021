// Some rows of one column, in order, and the kernels that take them.

import { DataType } from "apache-arrow";
import { STRIPE_ROWS } from "../../base/kernels/kernels.ts";
import { firstWhere } from "../../base/lists.ts";
import type { Allocate } from "../../base/memory.ts";
import { bitmapBytes, sliceBits } from "./bits.ts";
import type { Batch } from "./column.ts";
import { type Column, makeColumn, sliceColumn, viewAs } from "./column.ts";
import { gather } from "./gather.ts";
import { pickCells } from "./pick-cells.ts";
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
  if (width === 8) pickPairs(source, positions, first, target);
  else if (width === 4) for (let at = 0; at < positions.length; at++) target[at] = source[positions[at]! - first]!;
  else
    for (let at = 0, words = width >> 2; at < positions.length; at++)
      for (let word = 0; word < words; word++)
        target[at * words + word] = source[(positions[at]! - first) * words + word]!;
  return picked;
}

function pickPairs(source: Int32Array, positions: Int32Array, first: number, target: Int32Array): void {
  for (let at = 0; at < positions.length; at++) {
    const from = (positions[at]! - first) << 1;
    target[at << 1] = source[from]!;
    target[(at << 1) + 1] = source[from + 1]!;
  }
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

/** For rows that are numbered through all of some batches: each batch's first number, and the batch that has a number. */
export function numbered(batches: readonly Batch[]): { starts: number[]; batchOf(number: number): number } {
  const starts = [0];
  for (const { rows } of batches.slice(0, -1)) starts.push(starts.at(-1)! + rows);
  return { starts, batchOf: (number) => firstWhere(starts.length, (at) => starts[at]! > number) - 1 };
}
