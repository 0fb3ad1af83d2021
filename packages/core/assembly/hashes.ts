// Hashes and compares cells of bytes. Up to 48 bytes, a fixed number of words cover a cell, overlapping where it is
// shorter, so that no branch depends on its exact length.
import { CODES, INPUT, ROWS } from "./memory";

const MIX: u64 = (u64(0x9e3779b9) << 32) | 0x7f4a7c15;
/** For each length up to 8, the bits of a word that it covers. */
const MASKS = memory.data<i64>([
  0,
  0xff,
  0xffff,
  0xffffff,
  0xffffffff,
  0xffffffffff,
  0xffffffffffff,
  i64.MAX_VALUE >> 7,
  -1,
]);

/** Fills `CODES` with 32 bits of a hash for each cell in `INPUT`. The high bits are the best. */
export function hashCells(rows: i32, size: i32): void {
  const origin = placeCells(rows, size);
  for (let at: usize = 0, end: usize = rows << 2; at < end; at += 4) {
    const start = load<usize>(at, ROWS);
    const length = load<usize>(at, ROWS + 4) - start;
    const hash = inline.always(hashOf(origin + start, length));
    store<u32>(at, u32(((hash ^ (hash >> 32) ^ length) * MIX) >> 32), CODES);
  }
}

/** Cells have `size` bytes each or, if that is negative, their offsets in `ROWS`. Afterwards all do. It gives what those count from. */
export function placeCells(rows: i32, size: i32): usize {
  for (let row = 0; size >= 0 && row <= rows; row++) store<i32>(row << 2, row * size, ROWS);
  return INPUT - load<usize>(ROWS);
}

/** A cell's first 8 bytes, filled with zeros. */
export function headOf(cell: usize, length: usize): u64 {
  return load<u64>(cell) & load<u64>(min<usize>(length, 8) << 3, MASKS);
}

export function hashOfHead(head: u64): u64 {
  return (head ^ (head >> 29)) * MIX;
}

export function hashOf(cell: usize, length: usize): u64 {
  if (length <= 8) return inline.always(hashOfHead(inline.always(headOf(cell, length))));
  const last = length - 8;
  let hash = inline.always(hashOfThree(cell, cell + min<usize>(8, last), cell + last));
  for (let at: usize = 16; at < last; at += 24) {
    const three = inline.always(hashOfThree(cell + at, cell + min(at + 8, last), cell + min(at + 16, last)));
    hash = (hash ^ (hash >> 32)) * MIX + three;
  }
  return (hash ^ (hash >> 32)) * MIX;
}

function hashOfThree(a: usize, b: usize, c: usize): u64 {
  return (load<u64>(a) * MIX) ^ rotl<u64>(load<u64>(b) * MIX, 21) ^ rotl<u64>(load<u64>(c) * MIX, 42);
}

/** For cells of more than 8 bytes, whose first 8 are equal. */
export function haveSameRest(a: usize, b: usize, length: usize): bool {
  const last = length - 8;
  let differing = inline.always(differenceAt(a, b, min<usize>(8, last))) | inline.always(differenceAt(a, b, last));
  for (let at: usize = 16; at < last; at += 24)
    differing |=
      inline.always(differenceAt(a, b, at)) |
      inline.always(differenceAt(a, b, min(at + 8, last))) |
      inline.always(differenceAt(a, b, min(at + 16, last)));
  return differing === 0;
}

function differenceAt(a: usize, b: usize, at: usize): u64 {
  return load<u64>(a + at) ^ load<u64>(b + at);
}
