// Copies chosen cells of text or bytes, in any order.
import { loadKernels, STRIPE_ROWS, WINDOW_BYTES } from "../../base/kernels/kernels.ts";
import type { Allocate } from "../../base/memory.ts";
import { type Column, viewAs } from "./column.ts";
import { Overflow } from "./gather.ts";
import { dataViewOf } from "./numbers.ts";

type Cells = Pick<Column, "offsets" | "values">;

/** The kernels have room for a column of this size. */
const [KERNEL_ROWS, KERNEL_BYTES] = [2 ** 20, 2 ** 24];
/** Below this many bytes, a loop is quicker than making a view to copy from. */
const SHORT_CELL = 96;
/** With fewer bytes, a column stays in the processor's cache. */
const CACHED_BYTES = 2 ** 18;
const AHEAD_ROWS = 256;
/** One more, so that what is read ahead is used. */
const cellStarts = new Int32Array(AHEAD_ROWS + 1);

/** The cells at `positions` less `first`. */
export function pickCells(column: Column, positions: Int32Array, first: number, allocate: Allocate): Cells {
  const { length, offsets: starts, values: source } = column;
  const offsets = viewAs(Int32Array, allocate(4 * (positions.length + 1)));
  offsets[0] = 0;
  let [size, longest] = [0, 0];
  for (let at = 0; at < positions.length; at++) {
    const row = positions[at]! - first;
    const bytes = starts[row + 1]! - starts[row]!;
    if (bytes > longest) longest = bytes;
    size += bytes;
    offsets[at + 1] = size;
  }
  if (size !== offsets[positions.length]) throw new Overflow();
  const values = allocate(size);
  // Handing the kernel the whole column pays if a fair share of it is picked.
  const fits = length <= KERNEL_ROWS && source.length <= KERNEL_BYTES && longest <= WINDOW_BYTES;
  if (fits && first === 0 && 64 * positions.length > source.length + 4096) {
    expandCodes(column, longest, positions, { offsets, values });
    return { offsets, values };
  }
  const [from, to] = [dataViewOf(source), dataViewOf(values)];
  for (let start = 0; start < positions.length; start += AHEAD_ROWS) {
    const count = Math.min(AHEAD_ROWS, positions.length - start);
    findCells(column, positions, start, count, first);
    copyCells(source, from, values, to, offsets, start, count);
  }
  return { offsets, values };
}

/**
 * Fills `into` with the entries that the codes name, and gives their bytes, or -1 if those are more than it has room for.
 * The code after the last stands for no bytes. No entry that is named is longer than `longest`.
 */
export function expandCodes(entries: Cells, longest: number, codes: Int32Array, into: Cells): number {
  const kernels = loadKernels();
  kernels.put(kernels.DICTIONARY_BYTES, entries.values);
  kernels.put(kernels.DICTIONARY_OFFSETS, entries.offsets);
  kernels.put(kernels.DICTIONARY_OFFSETS + entries.offsets.byteLength, entries.offsets.subarray(-1));
  const rowsAtOnce = Math.min(STRIPE_ROWS, Math.floor(WINDOW_BYTES / longest));
  let end = 0;
  into.offsets[0] = 0;
  for (let start = 0; start < codes.length; start += rowsAtOnce) {
    const part = codes.subarray(start, start + rowsAtOnce);
    kernels.put(kernels.CODES, part);
    const length = kernels.expandCodes(part.length, end);
    if (end + length > into.values.length) return -1;
    into.values.set(kernels.get(kernels.OUTPUT, length), end);
    into.offsets.set(viewAs(Int32Array, kernels.get(kernels.ROWS, part.byteLength)), start + 1);
    end += length;
  }
  return end;
}

/**
 * Fills `cellStarts`, and reads both ends of each cell. No branch here waits for memory, so the processor fetches for many
 * rows at once, and the copy then finds them in its cache.
 */
function findCells(
  { offsets, values }: Column,
  positions: Int32Array,
  start: number,
  count: number,
  first: number,
): void {
  for (let at = 0; at < count; at++) cellStarts[at] = offsets[positions[start + at]! - first]!;
  const last = values.length - 1;
  for (let at = 0; at < count && last > CACHED_BYTES; at++)
    cellStarts[AHEAD_ROWS]! ^= values[Math.min(cellStarts[at]!, last)]! ^ values[Math.min(cellStarts[at]! + 31, last)]!;
}

function copyCells(
  source: Uint8Array,
  words: DataView,
  values: Uint8Array,
  target: DataView,
  offsets: Int32Array,
  start: number,
  count: number,
): void {
  for (let at = 0; at < count; at++) {
    const from = cellStarts[at]!;
    const to = offsets[start + at]!;
    const length = offsets[start + at + 1]! - to;
    if (length > SHORT_CELL) values.set(source.subarray(from, from + length), to);
    else copyBytes(words, from, target, to, length);
  }
}

/** A word at a time. The last word may overlap the one before it. */
function copyBytes(from: DataView, start: number, to: DataView, target: number, length: number): void {
  if (length < 4) {
    for (let at = 0; at < length; at++) to.setUint8(target + at, from.getUint8(start + at));
    return;
  }
  for (let at = 0; at < length - 4; at += 4) to.setInt32(target + at, from.getInt32(start + at, true), true);
  to.setInt32(target + length - 4, from.getInt32(start + length - 4, true), true);
}
