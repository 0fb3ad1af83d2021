// Hashes cells of bytes.
import { CODES, INPUT, ROWS } from "./memory";

const MIX: u64 = (u64(0x9e3779b9) << 32) | 0x7f4a7c15;
/** Up to this length, a cell can be taken 16 bytes at a time, with zeros past its end. */
export const MAX_MASKED: usize = 64;
/** That many bytes with every bit set, and as many with none. */
const MASKS = memory.data<i64>([-1, -1, -1, -1, -1, -1, -1, -1, 0, 0, 0, 0, 0, 0, 0, 0]);
/** Odd numbers without a pattern, one for each two bytes. */
const FACTORS = memory.data<i16>([
  -18803, 13135, 21129, -29521, 9775, 10565, -25751, 11277, 20175, -27289, 10093, 24819, -15227, 9421, 11009, -22401,
  21895, 10481, -16079, 11165, 26249, -22103, 10129, 26721, -12249, 15507, 28857, -28751, 27295, 10219, -27103, 27379,
]);

/** Fills `CODES` with 32 bits of a hash for each cell in `INPUT`. The high bits are the best. */
export function hashCells(rows: i32, size: i32): void {
  const origin = placeCells(rows, size);
  for (let at: usize = 0, end: usize = rows << 2; at < end; at += 4) {
    const start = load<usize>(at, ROWS);
    const hash = inline.always(thoroughHash(origin + start, load<usize>(at, ROWS + 4) - start));
    store<u32>(at, u32(hash >> 32), CODES);
  }
}

/** Cells have `size` bytes each or, if that is negative, their offsets in `ROWS`. Afterwards all do. It gives what those count from. */
export function placeCells(rows: i32, size: i32): usize {
  for (let row = 0; size >= 0 && row <= rows; row++) store<i32>(row << 2, row * size, ROWS);
  return INPUT - load<usize>(ROWS);
}

/** Which of the 16 bytes from `at` on belong to a cell of up to `MAX_MASKED`. */
export function maskOf(length: usize, at: usize): v128 {
  return v128.load(MAX_MASKED - length + at, MASKS);
}

/** The first 8 bytes of a cell of up to `MAX_MASKED`, filled with zeros. */
export function headOf(cell: usize, length: usize): u64 {
  return load<u64>(cell) & load<u64>(MAX_MASKED - length, MASKS);
}

/**
 * Good enough for a small table. Zeros add nothing to it, so any `reach` from the cell's length up to `MAX_MASKED` gives
 * the same. With one reach for all of some cells, no branch depends on their lengths.
 */
export function quickHash(cell: usize, length: usize, reach: usize): u64 {
  let sums = i32x4.splat(0);
  for (let at: usize = 0; at < reach; at += 16) {
    const bytes = v128.and(v128.load(cell + at), inline.always(maskOf(length, at)));
    sums = i32x4.add(sums, i32x4.dot_i16x8_s(bytes, v128.load(at, FACTORS)));
  }
  const whole: u64 = i64x2.extract_lane(sums, 0) + rotl<u64>(i64x2.extract_lane(sums, 1) * MIX, 32);
  return inline.always(mixed(select<u64>(inline.always(headOf(cell, length)), whole, length <= 8)));
}

/** The same for a cell of up to 8 bytes. */
export function quickHashOfHead(head: u64): u64 {
  return inline.always(mixed(head));
}

/** For a cell of any length, and a table of any size. It takes four words at a time, which may overlap. */
export function thoroughHash(cell: usize, length: usize): u64 {
  if (length <= 8) return inline.always(mixed(inline.always(mixed(inline.always(headOf(cell, length)))) + length));
  const last = length - 8;
  let hash: u64 = length;
  for (let at: usize = 0; at < length; at += 32) {
    const first = load<u64>(cell + min(at, last)) * MIX;
    const second = rotl<u64>(load<u64>(cell + min(at + 8, last)) * MIX, 16);
    const third = rotl<u64>(load<u64>(cell + min(at + 16, last)) * MIX, 32);
    const fourth = rotl<u64>(load<u64>(cell + min(at + 24, last)) * MIX, 48);
    hash = inline.always(mixed(hash + ((first + second) ^ (third + fourth))));
  }
  return hash;
}

function mixed(word: u64): u64 {
  return (word ^ (word >> 29)) * MIX;
}
