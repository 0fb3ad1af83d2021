// Unpacks blocks of numbers. The caller has checked each header, and that the blocks are as long as their headers say.
// Every step may write a few values past its last, which the next block then covers.
import {
  ALL_NULL,
  BASE,
  BLOCK_ROWS,
  bitmapBytes,
  codeBytes,
  EXCEPTIONS,
  EXPONENT,
  exceptionBytes,
  HEADER_BYTES,
  INTEGERS,
  IS_DELTA,
  LOW,
  NO_EXPONENT,
  NULLS,
  powerOfTen,
  ROUNDER,
  SOME_NULL,
  STEP,
  WIDENED,
  WIDTH,
} from "./block";
import { INPUT, OUTPUT, ROWS } from "./memory";
import { setNulls, storeAs } from "./nulls";
import { unpackPlane } from "./planes";
import { canPick, isNarrow, pickIntegers, rowInBlock, unpackNarrow, unpackWide } from "./unpack-integers";

/** With no more of its rows wanted, a block's codes are read one by one. */
const FEW_PICKS: i32 = 96;
/** A whole block's values, of which only some are wanted. */
const UNPICKED: usize = WIDENED;
const NONE_VALID = memory.data(BLOCK_ROWS >> 3);

const STRAY_EXCEPTION: i32 = 1;
const STRAY_CODE: i32 = 2;

/**
 * Unpacks the blocks in `INPUT`, which hold `rows` rows from `firstRow` on, into values of `size` bytes in `OUTPUT`.
 * Unless `picks` is negative, it gives only the rows whose numbers ascend in `ROWS`. Unless `entries` is 0, the values
 * are codes, which must be less. A null row gets `ofNull`. It gives 0, or what is malformed.
 */
export function unpackBlocks(firstRow: i32, rows: i32, size: i32, picks: i32, entries: u32, ofNull: i32): i32 {
  let block = INPUT;
  let out = OUTPUT;
  let pick = 0;
  for (let first = 0; first < rows; first += BLOCK_ROWS) {
    const count = min(BLOCK_ROWS, rows - first);
    const nulls = i32(load<u8>(block, NULLS));
    const codes = block + HEADER_BYTES + (nulls === SOME_NULL ? bitmapBytes(count) : 0);
    const exceptions = codes + codeBytes(count, load<u8>(block, WIDTH));
    const exceptionCount = i32(load<u16>(block, EXCEPTIONS));
    const picked = ROWS + (pick << 2);
    while (pick < picks && load<i32>(pick << 2, ROWS) < firstRow + first + count) pick++;
    const wanted = picks < 0 ? count : i32(ROWS + (pick << 2) - picked) >> 2;

    if (picks >= 0 && wanted <= FEW_PICKS && exceptionCount === 0 && canPick(block)) {
      if (wanted > 0) pickIntegers(block, codes, count, picked, wanted, INTEGERS);
      fromWide(block, INTEGERS, wanted, size, out);
    } else if (wanted > 0) {
      const values = picks < 0 ? out : UNPICKED;
      unpackValues(block, codes, count, size, values);
      if (!patch(values, count, size, exceptions, exceptionCount)) return STRAY_EXCEPTION;
      for (let at = 0; picks >= 0 && at < wanted; at++)
        store<i64>(out + at * size, load<i64>(inline.always(rowInBlock(picked, at)) * size, UNPICKED));
    }
    if (entries !== 0 && !areBelow(out, wanted, entries)) return STRAY_CODE;

    const bitmap = nulls === ALL_NULL ? NONE_VALID : block + HEADER_BYTES;
    if (nulls !== 0 && picks < 0) setNulls(out, bitmap, count, size, ofNull);
    else if (nulls !== 0) setPickedNulls(out, bitmap, picked, wanted, size, ofNull);
    out += wanted * size;
    block = exceptions + exceptionBytes(exceptionCount);
  }
  return 0;
}

function unpackValues(block: usize, codes: usize, count: i32, size: i32, to: usize): void {
  const isFrame = !load<u8>(block, IS_DELTA) && load<u64>(block, STEP) === 1;
  // Values of 4 bytes need only the low half of each sum.
  if (size === 4 && isFrame && load<u8>(block, EXPONENT) === NO_EXPONENT)
    unpackPlane(to, codes, count, min<i32>(load<u8>(block, WIDTH), 32), load<i32>(block, BASE));
  else if (size >= 4 && isNarrow(block)) fromNarrow(block, unpackNarrow(block, codes, count), count, size, to);
  else {
    const integers = size === 8 ? to : INTEGERS;
    unpackWide(block, codes, count, integers);
    fromWide(block, integers, count, size, to);
  }
}

/** Makes values of 4 or 8 bytes from the distances in `LOW`. */
function fromNarrow(block: usize, origin: i64, count: i32, size: i32, to: usize): void {
  const exponent = i32(load<u8>(block, EXPONENT));
  const end: usize = count << 2;
  if (exponent === NO_EXPONENT && size === 4) {
    const origins = i32x4.splat(i32(origin));
    for (let at: usize = 0; at < end; at += 16) v128.store(to + at, i32x4.add(v128.load(at, LOW), origins));
  } else if (exponent === NO_EXPONENT) {
    const origins = i64x2.splat(origin);
    for (let at: usize = 0; at < end; at += 16) {
      v128.store(to + (at << 1), i64x2.add(v128.load32x2_s(at, LOW), origins));
      v128.store(to + (at << 1), i64x2.add(v128.load32x2_s(at, LOW + 8), origins), 16);
    }
  } else {
    const origins = i64x2.splat(origin);
    const units = f64x2.splat(powerOfTen(exponent));
    for (let at: usize = 0; at < end; at += 16) {
      const two = inline.always(divided(i64x2.add(v128.load32x2_s(at, LOW), origins), units));
      const others = inline.always(divided(i64x2.add(v128.load32x2_s(at, LOW + 8), origins), units));
      if (size === 4) v128.store(to + at, inline.always(asSingles(two, others)));
      else {
        v128.store(to + (at << 1), two);
        v128.store(to + (at << 1), others, 16);
      }
    }
  }
}

/** Makes values from integers of 8 bytes. `to` may be the same place. */
function fromWide(block: usize, integers: usize, count: i32, size: i32, to: usize): void {
  const exponent = i32(load<u8>(block, EXPONENT));
  if (exponent === NO_EXPONENT) {
    // Each store writes over the high bytes of the one before.
    for (let row = 0; to !== integers && row < count; row++)
      store<i64>(to + row * size, load<i64>(integers + (row << 3)));
    return;
  }
  const units = f64x2.splat(powerOfTen(exponent));
  for (let at: usize = 0, end: usize = count << 3; at < end; at += 16) {
    const two = inline.always(divided(v128.load(integers + at), units));
    if (size === 4) v128.store(to + (at >> 1), f32x4.demote_f64x2_zero(two));
    else v128.store(to + at, two);
  }
}

function divided(integers: v128, units: v128): v128 {
  const rounder = f64x2.splat(ROUNDER);
  return f64x2.div(f64x2.sub(i64x2.add(integers, rounder), rounder), units);
}

function asSingles(two: v128, others: v128): v128 {
  return v128.shuffle<i64>(f32x4.demote_f64x2_zero(two), f32x4.demote_f64x2_zero(others), 0, 2);
}

function patch(values: usize, count: i32, size: i32, exceptions: usize, exceptionCount: i32): bool {
  for (let at = 0; at < exceptionCount; at++) {
    const row = i32(load<u16>(exceptions + (exceptionCount << 3) + (at << 1)));
    if (row >= count) return false;
    storeAs(size, values + row * size, load<i64>(exceptions + (at << 3)));
  }
  return true;
}

function areBelow(codes: usize, count: i32, limit: u32): bool {
  const end = codes + (count << 2);
  let most = i32x4.splat(0);
  v128.store(end, most);
  for (let at = codes; at < end; at += 16) most = i32x4.max_u(most, v128.load(at));
  return i32x4.all_true(i32x4.lt_u(most, i32x4.splat(limit)));
}

function setPickedNulls(values: usize, bitmap: usize, picked: usize, wanted: i32, size: i32, bits: i64): void {
  for (let at = 0; at < wanted; at++) {
    const row = inline.always(rowInBlock(picked, at));
    if (((load<u8>(bitmap + (row >> 3)) >> u8(row & 7)) & 1) === 0) storeAs(size, values + at * size, bits);
  }
}
