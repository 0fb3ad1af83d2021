// Tells from a sample that a column has too few repeats for a dictionary, which is far cheaper than building one to see.
import type { Allocate } from "../../base/memory.ts";
import { encodeCells } from "./codes.ts";
import type { Column } from "./column.ts";
import { sliceColumn } from "./column.ts";
import { takeAt } from "./rows.ts";

/** For fewer rows, a sample saves little. */
const MIN_ROWS = 4096;
/**
 * The sample has this many rows times the root of the column's length. If there are at most half as many values as
 * rows, it is then expected to hold 12 equal pairs or more, however they lie, and holds none once in 100,000 times.
 */
const SAMPLE_FACTOR = 7;

/** Whether more than half of the cells are all but certain to be distinct. The same column gives the same answer. */
export function lacksRepeats(column: Column, allocate: Allocate): boolean {
  return hasFewRepeats(column, () => 0, allocate);
}

/** Whether the cells seem to be drawn from more than `values` different ones. The same column gives the same answer. */
export function hasMoreValuesThan(values: number, column: Column, allocate: Allocate): boolean {
  return hasFewRepeats(column, (rows) => rows ** 2 / 2 / values, allocate);
}

/** `most` gives the repeats that a sample of some size may have. */
function hasFewRepeats(column: Column, most: (rows: number) => number, allocate: Allocate): boolean {
  if (column.length < MIN_ROWS) return false;
  const hasFew = (sample: Column): boolean =>
    encodeCells(sample, sample.length - sample.nullCount - 1 - most(sample.length), allocate) === undefined;
  // The first rows lie together, so they are far quicker to look at, and they settle most columns of names.
  const first = sliceColumn(column, 0, MIN_ROWS);
  if (encodeCells(first, (first.length - first.nullCount) / 2, allocate)) return false;
  return hasFew(takeAt(column, scatteredRows(column.length), allocate));
}

/** Uneven steps, since even ones would miss the repeats of sorted values, and of values that come round in turn. */
function scatteredRows(length: number): Int32Array {
  const longestStep = (2 * Math.sqrt(length)) / SAMPLE_FACTOR;
  const rows: number[] = [];
  for (let row = 0, state = length; row < length; row += 1 + Math.floor((state / 2 ** 32) * longestStep)) {
    rows.push(row);
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
  }
  return Int32Array.from(rows);
}
