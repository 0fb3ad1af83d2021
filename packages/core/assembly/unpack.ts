// Unpacks blocks of numbers. The caller has checked each header, and that the blocks are as long as their headers say.
import {
  BASE,
  BLOCK_ROWS,
  bitmapBytes,
  codeBytes,
  EXCEPTIONS,
  EXPONENT,
  exceptionBytes,
  FIRST,
  HEADER_BYTES,
  HIGH,
  INTEGERS,
  IS_DELTA,
  LOW,
  NO_EXPONENT,
  NULLS,
  planeBytes,
  powerOfTen,
  ROUNDER,
  SOME_NULL,
  STEP,
  WIDTH,
} from "./block";
import { INPUT, OUTPUT, ROWS } from "./memory";

/** With no more of its rows wanted, a block's codes are read one by one. */
const FEW_PICKS: i32 = 96;

/**
 * Unpacks the blocks in `INPUT`, which hold `rows` rows from `firstRow` on, into values of `size` bytes in `OUTPUT`.
 * Unless `picks` is negative, it gives only the rows whose numbers ascend in `ROWS`. False means malformed.
 */
export function unpackBlocks(firstRow: i32, rows: i32, size: i32, picks: i32): bool {
  let block = INPUT;
  let out = OUTPUT;
  let pick = 0;
  for (let first = 0; first < rows; first += BLOCK_ROWS) {
    const count = min(BLOCK_ROWS, rows - first);
    const codes = block + HEADER_BYTES + (load<u8>(block, NULLS) === SOME_NULL ? bitmapBytes(count) : 0);
    const exceptions = codes + codeBytes(count, load<u8>(block, WIDTH));
    const exceptionCount = i32(load<u16>(block, EXCEPTIONS));
    const picked = ROWS + (pick << 2);
    while (pick < picks && load<i32>(pick << 2, ROWS) < firstRow + first + count) pick++;
    const wanted = picks < 0 ? count : i32(ROWS + (pick << 2) - picked) >> 2;
    const values = size === 8 ? out : INTEGERS;

    if (picks < 0) {
      if (size === 4 && isPlainFrame(block)) unpackWords(block, codes, count, out);
      else {
        unpackIntegers(block, codes, count, values);
        toFloats(block, values, count, size);
        if (!patch(values, count, exceptions, exceptionCount)) return false;
        narrow(out, values, count, size);
      }
    } else if (wanted > 0) {
      if (wanted <= FEW_PICKS && exceptionCount === 0 && !load<u8>(block, IS_DELTA) && load<u8>(block, WIDTH) <= 32)
        pickIntegers(block, codes, picked, wanted, values);
      else {
        unpackIntegers(block, codes, count, INTEGERS);
        if (exceptionCount > 0) toFloats(block, INTEGERS, count, size);
        if (!patch(INTEGERS, count, exceptions, exceptionCount)) return false;
        for (let at = 0; at < wanted; at++)
          store<i64>(values + (at << 3), load<i64>(rowInBlock(picked, at) << 3, INTEGERS));
      }
      if (exceptionCount === 0) toFloats(block, values, wanted, size);
      narrow(out, values, wanted, size);
    }
    out += wanted * size;
    block = exceptions + exceptionBytes(exceptionCount);
  }
  return true;
}

function rowInBlock(picked: usize, at: i32): i32 {
  return load<i32>(picked + (at << 2)) & (BLOCK_ROWS - 1);
}

function isPlainFrame(block: usize): bool {
  return !load<u8>(block, IS_DELTA) && load<u8>(block, EXPONENT) === NO_EXPONENT && load<u64>(block, STEP) === 1;
}

/** For values of 4 bytes, which need only the low half of each sum. */
function unpackWords(block: usize, codes: usize, count: i32, to: usize): void {
  unpackPlane(to, codes, count, min<i32>(load<u8>(block, WIDTH), 32), load<i32>(block, BASE));
}

function unpackIntegers(block: usize, codes: usize, count: i32, to: usize): void {
  const width = i32(load<u8>(block, WIDTH));
  const step = load<i64>(block, STEP);
  const base = load<i64>(block, BASE);
  const isDelta = load<u8>(block, IS_DELTA) !== 0;
  const end: usize = count << 2;
  unpackPlane(LOW, codes, count, min(width, 32), 0);
  if (isDelta && width <= 32) {
    let value = load<i64>(block, FIRST) - base - i64(load<u32>(LOW)) * step;
    for (let at: usize = 0; at < end; at += 8) {
      const next = value + (i64(load<u32>(at, LOW)) * step + base);
      value = next + (i64(load<u32>(at, LOW + 4)) * step + base);
      store<i64>(to + (at << 1), next);
      store<i64>(to + (at << 1), value, 8);
    }
    return;
  }
  if (width <= 32 && step === 1) {
    const bases = i64x2.splat(base);
    for (let at: usize = 0; at < end; at += 16) {
      v128.store(to + (at << 1), i64x2.add(v128.load32x2_u(at, LOW), bases));
      v128.store(to + (at << 1), i64x2.add(v128.load32x2_u(at, LOW + 8), bases), 16);
    }
    return;
  }
  unpackPlane(HIGH, codes + planeBytes(count, 32), count, max(width - 32, 0), 0);
  for (let at: usize = 0; at < end; at += 4)
    store<i64>(to + (at << 1), (i64(load<u32>(at, LOW)) | (i64(load<u32>(at, HIGH)) << 32)) * step + base);
  if (!isDelta) return;
  let value = load<i64>(block, FIRST) - load<i64>(to);
  for (let at = to; at < to + (end << 1); at += 8) {
    value += load<i64>(at);
    store<i64>(at, value);
  }
}

/** Four rows at a time, one in each lane. Whatever it reads past the plane's end is masked away. */
function unpackPlane(to: usize, from: usize, count: i32, width: i32, added: i32): void {
  const mask = i32x4.splat(i32((u64(1) << width) - 1));
  const bases = i32x4.splat(added);
  for (let at = to, end = to + (count << 2), bit = 0; at < end; at += 16, bit += width) {
    const words = from + ((bit >> 5) << 4);
    // Shifts count modulo 32, so the next word moves by 32 less the bit in two steps.
    const next = i32x4.shl(i32x4.shl(v128.load(words, 16), 1), ~bit);
    v128.store(at, i32x4.add(v128.and(v128.or(i32x4.shr_u(v128.load(words), bit), next), mask), bases));
  }
}

function pickIntegers(block: usize, codes: usize, picked: usize, count: i32, to: usize): void {
  const width = i32(load<u8>(block, WIDTH));
  const mask = (u64(1) << width) - 1;
  for (let at = 0; at < count; at++) {
    const row = inline.always(rowInBlock(picked, at));
    const bit = (row >> 2) * width;
    const word = codes + ((bit >> 5) << 4) + ((row & 3) << 2);
    const code = ((u64(load<u32>(word)) | (u64(load<u32>(word, 16)) << 32)) >> (bit & 31)) & mask;
    store<u64>(to + (at << 3), code * load<u64>(block, STEP) + load<u64>(block, BASE));
  }
}

/** Divides in place, and leaves each float's bits. */
function toFloats(block: usize, values: usize, count: i32, size: i32): void {
  const exponent = i32(load<u8>(block, EXPONENT));
  if (exponent === NO_EXPONENT) return;
  const units = f64x2.splat(powerOfTen(exponent));
  const rounder = f64x2.splat(ROUNDER);
  const end = values + (count << 3);
  for (let at = values; at < end; at += 16)
    v128.store(at, f64x2.div(f64x2.sub(i64x2.add(v128.load(at), rounder), rounder), units));
  if (size === 4) for (let at = values; at < end; at += 8) store<f32>(at, f32(load<f64>(at)));
}

function patch(values: usize, count: i32, exceptions: usize, exceptionCount: i32): bool {
  for (let at = 0; at < exceptionCount; at++) {
    const row = i32(load<u16>(exceptions + (exceptionCount << 3) + (at << 1)));
    if (row >= count) return false;
    store<i64>(values + (row << 3), load<i64>(exceptions + (at << 3)));
  }
  return true;
}

/** Each store writes over the high bytes of the one before. */
function narrow(to: usize, values: usize, count: i32, size: i32): void {
  if (size < 8) for (let row = 0; row < count; row++) store<i32>(to + row * size, load<i32>(values + (row << 3)));
}
