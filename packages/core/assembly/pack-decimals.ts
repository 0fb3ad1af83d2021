// Packs a block of floats as whole numbers of a power of ten. The few that are not become exceptions.
import {
  EXCEPTION_ROWS,
  EXCEPTIONS,
  EXPONENT,
  exceptionBytes,
  INTEGERS,
  MAX_EXPONENT,
  NO_EXPONENT,
  powerOfTen,
  ROUNDER,
} from "./block";
import { isValid } from "./memory";
import { packIntegers } from "./pack-integers";

/** Stands for a float that is no whole number of the unit at hand. */
const MISFIT: i64 = i64.MIN_VALUE;
const MAX_SCALED: f64 = 2251799813685247;
const SAMPLES: i32 = 16;

/** Fills `INTEGERS` with the floats times a power of ten, and gives its exponent. That of the last block is tried first. */
export function scale(values: usize, count: i32, size: i32, previous: i32): i32 {
  if (previous !== NO_EXPONENT && scaleBy(values, count, size, previous) <= count >> 5) return previous;
  const exponent = bestExponent(values, count, size);
  if (exponent !== NO_EXPONENT && exponent !== previous) scaleBy(values, count, size, exponent);
  return exponent;
}

/** Gives the number of misfits, or one more. */
function scaleBy(values: usize, count: i32, size: i32, exponent: i32): i32 {
  return size === 4
    ? inline.always(scaleAs(values, count, 4, powerOfTen(exponent)))
    : inline.always(scaleAs(values, count, 8, powerOfTen(exponent)));
}

/** As `scaled`, two values at a time. */
function scaleAs(values: usize, count: i32, size: i32, unit: f64): i32 {
  if (count & 1) store<i64>(values + (count << 3), load<i64>(values));
  const units = f64x2.splat(unit);
  const rounder = f64x2.splat(ROUNDER);
  const limit = f64x2.splat(MAX_SCALED);
  const misfit = i64x2.splat(MISFIT);
  let fitting = i64x2.splat(0);
  for (let at: usize = 0, end: usize = count << 3; at < end; at += 16) {
    const bits = v128.load(values + at);
    const value = size === 4 ? f64x2.promote_low_f32x4(v128.shuffle<i32>(bits, bits, 0, 2, 0, 2)) : bits;
    const sum = f64x2.add(f64x2.mul(value, units), rounder);
    const whole = f64x2.sub(sum, rounder);
    const quotient = f64x2.div(whole, units);
    const back = size === 4 ? i64x2.extend_low_i32x4_u(f32x4.demote_f64x2_zero(quotient)) : quotient;
    const fits = v128.and(i64x2.eq(back, bits), f64x2.le(f64x2.abs(whole), limit));
    v128.store(at, v128.bitselect(i64x2.sub(sum, rounder), misfit, fits), INTEGERS);
    fitting = i64x2.sub(fitting, fits);
  }
  return ((count + 1) & ~1) - i32(i64x2.extract_lane(fitting, 0) + i64x2.extract_lane(fitting, 1));
}

/** The integer that gives exactly these bits when it is divided by `unit`, or `MISFIT`. */
function scaled(bits: i64, size: i32, unit: f64): i64 {
  const value = size === 4 ? f64(reinterpret<f32>(i32(bits))) : reinterpret<f64>(bits);
  const sum = value * unit + ROUNDER;
  const whole = sum - ROUNDER;
  const back = size === 4 ? i64(reinterpret<u32>(f32(whole / unit))) : reinterpret<i64>(whole / unit);
  return back === bits && abs(whole) <= MAX_SCALED ? reinterpret<i64>(sum) - reinterpret<i64>(ROUNDER) : MISFIT;
}

/** Judges by a few values. A decimal place costs each of them about 3 bits, and a misfit costs 80. */
function bestExponent(values: usize, count: i32, size: i32): i32 {
  const samples = min(count, SAMPLES);
  let best = NO_EXPONENT;
  let lowest = samples * size * 8;
  for (let exponent = 0; exponent <= MAX_EXPONENT && exponent * 3 * samples < lowest; exponent++) {
    let cost = exponent * 3 * samples;
    for (let sample = 0; sample < samples && cost < lowest; sample++) {
      const bits = load<i64>(values + (((sample * count) / samples) << 3));
      if (inline.always(scaled(bits, size, powerOfTen(exponent))) === MISFIT) cost += 80;
    }
    if (cost >= lowest) continue;
    lowest = cost;
    best = exponent;
  }
  return best;
}

/** `first` is the block's first row in `VALIDITY`, or -1 if it has no null. Gives the block's end. */
export function packDecimals(block: usize, codes: usize, values: usize, count: i32, exponent: i32, first: i32): usize {
  let exceptions = 0;
  if (hasMisfit(count)) {
    let lead = 0;
    while (lead < count && load<i64>(lead << 3, INTEGERS) === MISFIT) lead++;
    let last = lead < count ? load<i64>(lead << 3, INTEGERS) : 0;
    for (let row = 0; row < count; row++) {
      const integer = load<i64>(row << 3, INTEGERS);
      if (integer !== MISFIT) last = integer;
      else if (first < 0 || isValid(first + row)) store<u16>(exceptions++ << 1, row, EXCEPTION_ROWS);
      store<i64>(row << 3, last, INTEGERS);
    }
  }
  const end = packIntegers(block, codes, INTEGERS, count);
  store<u8>(block, exponent, EXPONENT);
  store<u16>(block, exceptions, EXCEPTIONS);
  memory.fill(end, 0, exceptionBytes(exceptions));
  for (let at = 0; at < exceptions; at++) {
    const row = i32(load<u16>(at << 1, EXCEPTION_ROWS));
    store<i64>(end + (at << 3), load<i64>(values + (row << 3)));
    store<u16>(end + (exceptions << 3) + (at << 1), row);
  }
  return end + exceptionBytes(exceptions);
}

/** It may look at one row too many. */
function hasMisfit(count: i32): bool {
  const misfit = i64x2.splat(MISFIT);
  let found = i64x2.splat(0);
  for (let at: usize = 0, end: usize = count << 3; at < end; at += 16)
    found = v128.or(found, i64x2.eq(v128.load(at, INTEGERS), misfit));
  return v128.any_true(found);
}
