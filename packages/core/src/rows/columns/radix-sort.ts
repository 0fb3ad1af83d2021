// Sorts a column by the bytes of its values, four at a time, and compares no two values.
import { DataType } from "apache-arrow";
import { COST, type Pace } from "../../base/pace.ts";
import { type Cells, cellsOf } from "./cells.ts";
import { type Column, isValid } from "./column.ts";
import { dataViewOf, isUnsigned } from "./numbers.ts";

/** Fewer rows are sorted by insertion. */
const MIN_RADIX_ROWS = 48;
/** The rows of one step. */
const PART = 16_384;

/** Rows, each with the word of its value that is being sorted by. */
interface Items {
  readonly rows: Int32Array;
  readonly words: Uint32Array;
}

/**
 * The rows of a column whose type has an order, in that order, with nulls last. Equal values keep their order, and NaN must
 * be `canonical`. With `roughness`, it may leave stretches of that many rows unsorted within themselves.
 */
export async function orderOfValues(column: Column, pace: Pace, roughness = 1): Promise<Int32Array> {
  const { length } = column;
  const cells = await inByteOrder(column, pace);
  const view = dataViewOf(cells.values);
  const [items, spare] = [newItems(length), newItems(length)];
  let [valid, nulls] = [0, length - column.nullCount];
  await pace.inParts(length, COST.key, (start, end) => {
    for (let row = start; row < end; row++) items.rows[isValid(column, row) ? valid++ : nulls++] = row;
  });

  const counts = new Int32Array(4 * 256);
  let done = 0;
  const isDue = (from: number, end: number): boolean => {
    done += Math.min(end - from, PART);
    return done >= PART;
  };
  const pause = (): Promise<void> => {
    done = 0;
    return pace.before(PART * COST.row);
  };
  // Each is a stretch of rows whose first bytes are the same: its start, its end, and the number of those bytes.
  const open = [0, valid, 0];
  while (open.length > 0) {
    let depth = open.pop()!;
    const end = open.pop()!;
    const start = open.pop()!;
    if (end - start <= roughness) continue;

    let shared = lengthOf(cells, items.rows[start]!);
    for (let at = start; at < end && shared > depth; at += PART) {
      if (isDue(at, end)) await pause();
      shared = sharedBytes(cells, view, items.rows, start, at, Math.min(at + PART, end), depth, shared);
    }
    depth = Math.max(depth, shared);
    let longest = 0;
    for (let at = start; at < end; at += PART) {
      if (isDue(at, end)) await pause();
      longest = Math.max(longest, fillWords(cells, view, items, at, Math.min(at + PART, end), depth));
    }
    // Values that have all ended differ only in how many zeros they end with.
    for (let at = start; longest <= depth && at < end; at++) items.words[at] = lengthOf(cells, items.rows[at]!);

    if (end - start < MIN_RADIX_ROWS) insertionSort(items, start, end);
    else {
      counts.fill(0);
      for (let at = start; at < end; at += PART) {
        if (isDue(at, end)) await pause();
        countBytes(items.words, at, Math.min(at + PART, end), counts);
      }
      let [from, to] = [items, spare];
      for (let byte = 0; byte < 4; byte++) {
        if (!toPlaces(counts, byte, start, end - start)) continue;
        for (let at = start; at < end; at += PART) {
          if (isDue(at, end)) await pause();
          scatter(from, to, at, Math.min(at + PART, end), counts, byte);
        }
        [from, to] = [to, from];
      }
      if (from === spare) {
        items.rows.set(spare.rows.subarray(start, end), start);
        items.words.set(spare.words.subarray(start, end), start);
      }
    }
    if (longest > depth) pushTies(items.words, start, end, depth + 4, open, roughness);
  }
  return items.rows;
}

function newItems(length: number): Items {
  return { rows: new Int32Array(length), words: new Uint32Array(length) };
}

/** A number's bytes go high one first, with those bits flipped that would sort it wrongly. */
async function inByteOrder(column: Column, pace: Pace): Promise<Cells> {
  const { type } = column;
  const cells = cellsOf(column);
  const { width, values } = cells;
  if (width <= 0 || DataType.isFixedSizeBinary(type) || DataType.isBool(type)) return cells;
  const [isFloat, sign] = [DataType.isFloat(type), isUnsigned(type) ? 0 : 0x80];
  const ordered = new Uint8Array(values.length);
  await pace.inParts(cells.length, width * COST.key, (start, end) => {
    for (let first = start * width; first < end * width; first += width) {
      const last = first + width - 1;
      const flipped = isFloat && values[last]! >= 0x80 ? 0xff : 0;
      for (let at = 0; at < width; at++) ordered[first + at] = values[last - at]! ^ flipped;
      if (flipped === 0) ordered[first]! ^= sign;
    }
  });
  return { ...cells, values: ordered };
}

function startOf({ offsets, width }: Cells, row: number): number {
  return width < 0 ? offsets[row]! : row * width;
}

function lengthOf(cells: Cells, row: number): number {
  return startOf(cells, row + 1) - startOf(cells, row);
}

/** How many bytes, up to `most`, the rows at [start, end) share with that at `first`. They are known to share `depth`. */
function sharedBytes(
  cells: Cells,
  view: DataView,
  rows: Int32Array,
  first: number,
  start: number,
  end: number,
  depth: number,
  most: number,
): number {
  const own = startOf(cells, rows[first]!);
  let shared = most;
  for (let at = start; at < end && shared > depth; at++) {
    const other = startOf(cells, rows[at]!);
    const limit = Math.min(shared, lengthOf(cells, rows[at]!));
    shared = depth;
    while (shared + 4 <= limit && view.getInt32(own + shared, true) === view.getInt32(other + shared, true))
      shared += 4;
    while (shared < limit && view.getUint8(own + shared) === view.getUint8(other + shared)) shared++;
  }
  return shared;
}

/** Takes four bytes from `depth` on, with zeros past a value's end. It gives the length of the longest value. */
function fillWords(
  cells: Cells,
  view: DataView,
  { rows, words }: Items,
  start: number,
  end: number,
  depth: number,
): number {
  let longest = 0;
  for (let at = start; at < end; at++) {
    const from = startOf(cells, rows[at]!) + depth;
    const length = lengthOf(cells, rows[at]!);
    if (length > longest) longest = length;
    let word = 0;
    if (length >= depth + 4) word = view.getInt32(from);
    else for (let byte = 0; byte < length - depth; byte++) word |= view.getUint8(from + byte) << (24 - 8 * byte);
    words[at] = word;
  }
  return longest;
}

function insertionSort({ rows, words }: Items, start: number, end: number): void {
  for (let next = start + 1; next < end; next++) {
    const row = rows[next]!;
    const word = words[next]!;
    let at = next;
    for (; at > start && words[at - 1]! > word; at--) {
      rows[at] = rows[at - 1]!;
      words[at] = words[at - 1]!;
    }
    rows[at] = row;
    words[at] = word;
  }
}

/** `counts` has 256 numbers for each of a word's bytes. */
function countBytes(words: Uint32Array, start: number, end: number, counts: Int32Array): void {
  for (let at = start; at < end; at++) {
    const word = words[at]!;
    counts[word & 0xff]!++;
    counts[256 + ((word >>> 8) & 0xff)]!++;
    counts[512 + ((word >>> 16) & 0xff)]!++;
    counts[768 + (word >>> 24)]!++;
  }
}

/** Turns one byte's counts into the places where its values start. False if all the rows have the same. */
function toPlaces(counts: Int32Array, byte: number, start: number, rows: number): boolean {
  for (let at = 256 * byte, place = start; at < 256 * (byte + 1); at++) {
    const count = counts[at]!;
    if (count === rows) return false;
    counts[at] = place;
    place += count;
  }
  return true;
}

function scatter(from: Items, to: Items, start: number, end: number, places: Int32Array, byte: number): void {
  const { rows, words } = from;
  const { rows: toRows, words: toWords } = to;
  for (let at = start; at < end; at++) {
    const word = words[at]!;
    const place = places[(byte << 8) + ((word >>> (byte << 3)) & 0xff)]!++;
    toRows[place] = rows[at]!;
    toWords[place] = word;
  }
}

function pushTies(
  words: Uint32Array,
  start: number,
  end: number,
  depth: number,
  open: number[],
  roughness: number,
): void {
  for (let first = start, at = start + 1; at <= end; at++) {
    if (at < end && words[at] === words[first]) continue;
    if (at - first > roughness) open.push(first, at, depth);
    first = at;
  }
}
