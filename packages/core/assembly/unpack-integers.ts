// Turns the codes of one block into its integers, each kind of block in the quickest way.
import { BASE, BLOCK_ROWS, FIRST, HIGH, IS_DELTA, LOW, planeBytes, STEP, WIDTH } from "./block";
import { unpackPlane } from "./planes";

/** A block's deltas add up within 31 bits if their codes and their base each have no more than this. */
const NARROW_DELTA_BITS: i32 = 19;
/** Four codes of this width add up within 32 bits. */
const SUMMED_BITS: i32 = 30;

/** Whether each integer lies within 2^31 of an origin, so that four can be worked on at once. */
export function isNarrow(block: usize): bool {
  const width = i32(load<u8>(block, WIDTH));
  if (load<u64>(block, STEP) !== 1) return false;
  if (!load<u8>(block, IS_DELTA)) return width <= 31;
  return width <= NARROW_DELTA_BITS && u64(load<i64>(block, BASE) + (1 << NARROW_DELTA_BITS)) < 2 << NARROW_DELTA_BITS;
}

/** For a narrow block: fills `LOW` with each integer's signed distance from the origin, which it gives. */
export function unpackNarrow(block: usize, codes: usize, count: i32): i64 {
  const isDelta = load<u8>(block, IS_DELTA) !== 0;
  unpackPlane(LOW, codes, count, load<u8>(block, WIDTH), isDelta ? load<i32>(block, BASE) : 0);
  if (!isDelta) return load<i64>(block, BASE);
  store<i32>(LOW, 0);
  let carry = i32x4.splat(0);
  for (let at: usize = 0, end: usize = count << 2; at < end; at += 16) {
    const sums = inline.always(prefixSums(v128.load(at, LOW)));
    v128.store(at, i32x4.add(sums, carry), LOW);
    carry = i32x4.add(carry, v128.shuffle<i32>(sums, sums, 3, 3, 3, 3));
  }
  return load<i64>(block, FIRST);
}

function prefixSums(four: v128): v128 {
  const pairs = i32x4.add(four, i64x2.shl(four, 32));
  return i32x4.add(pairs, v128.and(v128.shuffle<i32>(pairs, pairs, 0, 0, 1, 1), i32x4(0, 0, -1, -1)));
}

/** For any block: its integers in 8 bytes each. It may write three more. */
export function unpackWide(block: usize, codes: usize, count: i32, to: usize): void {
  const width = i32(load<u8>(block, WIDTH));
  const step = load<i64>(block, STEP);
  const base = load<i64>(block, BASE);
  const isDelta = load<u8>(block, IS_DELTA) !== 0;
  const end: usize = count << 2;
  unpackPlane(LOW, codes, count, min(width, 32), 0);
  if (width > 32) {
    unpackPlane(HIGH, codes + planeBytes(count, 32), count, width - 32, 0);
    for (let at: usize = 0; at < end; at += 4)
      store<i64>(to + (at << 1), (i64(load<u32>(at, LOW)) | (i64(load<u32>(at, HIGH)) << 32)) * step + base);
    if (isDelta) addUp(to, count, load<i64>(block, FIRST));
    return;
  }
  if (!isDelta) {
    for (let at: usize = 0; at < end; at += 8) {
      store<i64>(to + (at << 1), i64(load<u32>(at, LOW)) * step + base);
      store<i64>(to + (at << 1), i64(load<u32>(at, LOW + 4)) * step + base, 8);
    }
    return;
  }
  // What the first row's delta has to be added to.
  let value = load<i64>(block, FIRST) - base - i64(load<u32>(LOW)) * step;
  if (step === 1 && width <= SUMMED_BITS) {
    addUpFours(to, count, value, base);
    return;
  }
  for (let at: usize = 0; at < end; at += 8) {
    const next = value + (i64(load<u32>(at, LOW)) * step + base);
    value = next + (i64(load<u32>(at, LOW + 4)) * step + base);
    store<i64>(to + (at << 1), next);
    store<i64>(to + (at << 1), value, 8);
  }
}

function addUp(deltas: usize, count: i32, first: i64): void {
  let value = first - load<i64>(deltas);
  for (let at = deltas; at < deltas + (count << 3); at += 8) {
    value += load<i64>(at);
    store<i64>(at, value);
  }
}

function addUpFours(to: usize, count: i32, start: i64, base: i64): void {
  const near = i64x2(base, 2 * base);
  const far = i64x2(3 * base, 4 * base);
  let carry = i64x2.splat(start);
  for (let at: usize = 0, end: usize = count << 2; at < end; at += 16) {
    const sums = inline.always(prefixSums(v128.load(at, LOW)));
    const later = i64x2.add(i64x2.extend_high_i32x4_u(sums), far);
    v128.store(to + (at << 1), i64x2.add(i64x2.add(i64x2.extend_low_i32x4_u(sums), near), carry));
    v128.store(to + (at << 1), i64x2.add(later, carry), 16);
    carry = i64x2.add(carry, v128.shuffle<i64>(later, later, 1, 1));
  }
}

/** Whether `pickIntegers` takes the block. */
export function canPick(block: usize): bool {
  return i32(load<u8>(block, WIDTH)) <= (load<u8>(block, IS_DELTA) ? SUMMED_BITS : 32);
}

/** The integers of a few rows, whose numbers ascend from `picked` on, in 8 bytes each. */
export function pickIntegers(block: usize, codes: usize, count: i32, picked: usize, wanted: i32, to: usize): void {
  if (load<u8>(block, IS_DELTA)) {
    pickDeltas(block, codes, count, picked, wanted, to);
    return;
  }
  const width = i32(load<u8>(block, WIDTH));
  const mask = (u64(1) << width) - 1;
  for (let at = 0; at < wanted; at++) {
    const row = inline.always(rowInBlock(picked, at));
    const bit = (row >> 2) * width;
    const word = codes + ((bit >> 5) << 4) + ((row & 3) << 2);
    const code = ((u64(load<u32>(word)) | (u64(load<u32>(word, 16)) << 32)) >> (bit & 31)) & mask;
    store<u64>(to + (at << 3), code * load<u64>(block, STEP) + load<u64>(block, BASE));
  }
}

/** Adds up the codes between the picks, and stores nothing for the rows there. */
function pickDeltas(block: usize, codes: usize, count: i32, picked: usize, wanted: i32, to: usize): void {
  unpackPlane(LOW, codes, count, load<u8>(block, WIDTH), 0);
  store<i32>(LOW, 0);
  let sums = i64x2.splat(0);
  let done = 0;
  for (let at = 0; at < wanted; at++) {
    const row = inline.always(rowInBlock(picked, at));
    for (; done + 8 <= row; done += 8) {
      const eight = i32x4.add(v128.load(done << 2, LOW), v128.load(done << 2, LOW + 16));
      sums = i64x2.add(sums, i64x2.add(i64x2.extend_low_i32x4_u(eight), i64x2.extend_high_i32x4_u(eight)));
    }
    let sum = i64x2.extract_lane(sums, 0) + i64x2.extract_lane(sums, 1);
    for (let rest = done; rest <= row; rest++) sum += i64(load<u32>(rest << 2, LOW));
    const offset = sum * load<i64>(block, STEP) + i64(row) * load<i64>(block, BASE);
    store<i64>(to + (at << 3), load<i64>(block, FIRST) + offset);
  }
}

export function rowInBlock(picked: usize, at: i32): i32 {
  return load<i32>(picked + (at << 2)) & (BLOCK_ROWS - 1);
}
