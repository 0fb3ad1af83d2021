// Packs numbers into blocks.
import {
  ALL_NULL,
  BLOCK_ROWS,
  bitmapBytes,
  EXCEPTIONS,
  EXPONENT,
  exceptionBytes,
  HEADER_BYTES,
  NO_EXPONENT,
  NULLS,
  powerOfTen,
  SOME_NULL,
  WIDENED,
} from "./block";
import { startSummary, summarise, summariseOne } from "./bounds";
import { INPUT, isValid, OUTPUT, VALIDITY } from "./memory";
import { packDecimals, scale } from "./pack-decimals";
import { least, most, packIntegers } from "./pack-integers";
import { widen } from "./widen";

/**
 * Packs `rows` values of `size` bytes from `INPUT` into `OUTPUT`, and gives the number of bytes. It overwrites the input.
 * It leaves their bounds in `SUMMARY`. With `hasNulls`, it reads `VALIDITY`, whose spare bits must be zero up to a multiple of 64.
 */
export function packBlocks(rows: i32, size: i32, isSigned: bool, isFloat: bool, hasNulls: bool): i32 {
  let block = OUTPUT;
  let exponent = NO_EXPONENT;
  startSummary();
  for (let first = 0; first < rows; first += BLOCK_ROWS) {
    const count = min(BLOCK_ROWS, rows - first);
    const values = size === 8 ? INPUT + first * size : WIDENED;
    if (size < 8) widen(values, INPUT + first * size, count, size, isSigned);
    memory.fill(block, 0, HEADER_BYTES);
    store<u8>(block, NO_EXPONENT, EXPONENT);
    let codes = block + HEADER_BYTES;
    const nulls = hasNulls ? count - countValid(first, count) : 0;
    if (nulls === count) {
      store<u8>(block, ALL_NULL, NULLS);
      block = codes;
      continue;
    }
    if (nulls > 0) {
      store<u8>(block, SOME_NULL, NULLS);
      memory.copy(codes, VALIDITY + (first >> 3), bitmapBytes(count));
      codes += bitmapBytes(count);
      fillNulls(values, first, count);
    }
    let end: usize = 0;
    if (isFloat) {
      exponent = scale(values, count, size, exponent);
      if (exponent !== NO_EXPONENT) end = packDecimals(block, codes, values, count, exponent, nulls > 0 ? first : -1);
    }
    if (end === 0 || i32(end - codes) >= count * size) {
      store<u8>(block, NO_EXPONENT, EXPONENT);
      store<u16>(block, 0, EXCEPTIONS);
      end = packIntegers(block, codes, values, count);
    }
    if (isFloat) summariseFloats(block, end, values, count, size, nulls > 0 ? first : -1);
    else summariseIntegers(values, count, isSigned);
    block = end;
  }
  return i32(block - OUTPUT);
}

function countValid(first: i32, count: i32): i32 {
  let valid: i64 = 0;
  for (let row = first; row < first + count; row += 64) valid += popcnt<i64>(load<i64>(row >> 3, VALIDITY));
  return i32(valid);
}

/** A null row takes a neighbour's value, which widens neither the frame nor the deltas. */
function fillNulls(values: usize, first: i32, count: i32): void {
  let lead = 0;
  while (!isValid(first + lead)) lead++;
  for (let start = 0; start < count; start += 64) {
    for (let nulls = ~load<u64>((first + start) >> 3, VALIDITY); nulls !== 0; nulls &= nulls - 1) {
      const row = start + i32(ctz(nulls));
      if (row >= count) break;
      store<i64>(values + (row << 3), load<i64>(values + ((row < lead ? lead : row - 1) << 3)));
    }
  }
}

/** The packer has found the bounds as if they were signed. */
function summariseIntegers(values: usize, count: i32, isSigned: bool): void {
  if (isSigned || least >= 0) summarise(f64(least), f64(most));
  else for (let row = 0; row < count; row++) summariseOne(f64(load<u64>(values + (row << 3))));
}

/** `first` is the block's first row in `VALIDITY`, or -1 if it has no null. */
function summariseFloats(block: usize, end: usize, values: usize, count: i32, size: i32, first: i32): void {
  const exponent = i32(load<u8>(block, EXPONENT));
  const exceptions = i32(load<u16>(block, EXCEPTIONS));
  const valid = first < 0 ? count : countValid(first, count);
  if (exponent === NO_EXPONENT || exceptions === valid) {
    for (let row = 0; row < count; row++)
      if (first < 0 || inline.always(isValid(first + row))) inline.always(summariseAt(values + (row << 3), size));
    return;
  }
  const low = f64(least) / powerOfTen(exponent);
  const high = f64(most) / powerOfTen(exponent);
  summarise(size === 4 ? f64(f32(low)) : low, size === 4 ? f64(f32(high)) : high);
  for (let at = 0; at < exceptions; at++) summariseAt(end - exceptionBytes(exceptions) + (at << 3), size);
}

function summariseAt(at: usize, size: i32): void {
  inline.always(summariseOne(size === 4 ? f64(load<f32>(at)) : load<f64>(at)));
}
