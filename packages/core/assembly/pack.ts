// Packs numbers into blocks.
import {
  ALL_NULL,
  BASE,
  BLOCK_ROWS,
  bitmapBytes,
  codeBytes,
  EXCEPTIONS,
  EXPONENT,
  exceptionBytes,
  FIRST,
  FREE_SCRATCH,
  HEADER_BYTES,
  HIGH,
  INTEGERS,
  IS_DELTA,
  LOW,
  MAX_EXPONENT,
  NO_EXPONENT,
  NULLS,
  planeBytes,
  powerOfTen,
  ROUNDER,
  SOME_NULL,
  STEP,
  WIDTH,
} from "./block";
import { INPUT, isValid, OUTPUT, VALIDITY } from "./memory";

const WIDENED: usize = FREE_SCRATCH;
const OFFSETS: usize = WIDENED + 0x2040;
const QUOTIENTS: usize = OFFSETS + 0x2040;
const EXCEPTION_ROWS: usize = QUOTIENTS + 0x2040;

/** Stands for a float that is no whole number of the unit at hand. */
const MISFIT: i64 = i64.MIN_VALUE;
const MAX_SCALED: f64 = 2251799813685247;
/** Deltas take longer to decode, so they must save this many bits a value. */
const DELTA_GAIN: i32 = 3;
const SAMPLES: i32 = 16;
const BIAS: i64 = i64(1) << 62;
const NEAR: i64 = i64(1) << 60;

// The bounds of the block at hand, and of the differences between its neighbours.
let least: i64 = 0;
let most: i64 = 0;
let leastDelta: i64 = 0;
let mostDelta: i64 = 0;

/**
 * Packs `rows` values of `size` bytes from `INPUT` into `OUTPUT`, and gives the number of bytes. It overwrites the input.
 * With `hasNulls`, it reads `VALIDITY`, whose spare bits must be zero up to a multiple of 64.
 */
export function packBlocks(rows: i32, size: i32, isSigned: bool, isFloat: bool, hasNulls: bool): i32 {
  let block = OUTPUT;
  let exponent = NO_EXPONENT;
  for (let first = 0; first < rows; first += BLOCK_ROWS) {
    const count = min(BLOCK_ROWS, rows - first);
    const values = widen(INPUT + first * size, count, size, isSigned);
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
    block = end;
  }
  return i32(block - OUTPUT);
}

function widen(from: usize, count: i32, size: i32, isSigned: bool): usize {
  if (size === 8) return from;
  const unused = i64(64 - 8 * size);
  for (let row = 0; row < count; row++) {
    const top = load<i64>(from + row * size) << unused;
    store<i64>(row << 3, select<i64>(top >> unused, top >>> unused, isSigned), WIDENED);
  }
  return WIDENED;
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
  let last = load<i64>(values + (lead << 3));
  for (let row = 0; row < count; row++) {
    last = select<i64>(load<i64>(values + (row << 3)), last, inline.always(isValid(first + row)));
    store<i64>(values + (row << 3), last);
  }
}

/** Fills `INTEGERS` with the floats times a power of ten, and gives its exponent. That of the last block is tried first. */
function scale(values: usize, count: i32, size: i32, previous: i32): i32 {
  if (previous !== NO_EXPONENT && scaleBy(values, count, size, previous) <= count >> 5) return previous;
  const exponent = bestExponent(values, count, size);
  if (exponent !== NO_EXPONENT && exponent !== previous) scaleBy(values, count, size, exponent);
  return exponent;
}

/** Gives the number of misfits, or one more. */
function scaleBy(values: usize, count: i32, size: i32, exponent: i32): i32 {
  const unit = powerOfTen(exponent);
  if (size === 4) {
    let misfits = 0;
    for (let row = 0; row < count; row++) {
      const integer = inline.always(scaled(load<i64>(values + (row << 3)), size, unit));
      store<i64>(row << 3, integer, INTEGERS);
      misfits += i32(integer === MISFIT);
    }
    return misfits;
  }
  if (count & 1) store<i64>(values + (count << 3), load<i64>(values));
  const units = f64x2.splat(unit);
  const rounder = f64x2.splat(ROUNDER);
  const limit = f64x2.splat(MAX_SCALED);
  const misfit = i64x2.splat(MISFIT);
  let fitting = i64x2.splat(0);
  for (let at: usize = 0, end: usize = count << 3; at < end; at += 16) {
    const value = v128.load(values + at);
    const sum = f64x2.add(f64x2.mul(value, units), rounder);
    const whole = f64x2.sub(sum, rounder);
    const fits = v128.and(i64x2.eq(f64x2.div(whole, units), value), f64x2.le(f64x2.abs(whole), limit));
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
function packDecimals(block: usize, codes: usize, values: usize, count: i32, exponent: i32, first: i32): usize {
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

/** Writes the header's numbers and the codes, and gives their end. All arithmetic wraps at 64 bits. */
function packIntegers(block: usize, codes: usize, values: usize, count: i32): usize {
  const first = load<i64>(values);
  if (!boundNear(values, count)) boundAny(values, count);
  const isDelta = bitsOf(mostDelta - leastDelta) + DELTA_GAIN <= bitsOf(most - least);
  const base = isDelta ? leastDelta : least;
  const range = u64((isDelta ? mostDelta : most) - base);
  let step: u64 = 1;
  let width = 0;
  if (count === BLOCK_ROWS && range >> 32 === 0 && startsCoprime(values, base, isDelta)) {
    width = bitsOf(range);
    narrow(values, base, isDelta);
    packPlane(codes, LOW, count, width);
  } else if (range !== 0) {
    subtract(values, count, base, isDelta);
    step = divide(count, range);
    width = bitsOf(range / step);
    split(step === 1 ? OFFSETS : QUOTIENTS, count, width);
    packPlane(codes, LOW, count, min(width, 32));
    if (width > 32) packPlane(codes + planeBytes(count, 32), HIGH, count, width - 32);
  }
  store<i64>(block, first, FIRST);
  store<i64>(block, base, BASE);
  store<u64>(block, step, STEP);
  store<u8>(block, width, WIDTH);
  store<u8>(block, isDelta, IS_DELTA);
  return codes + codeBytes(count, width);
}

/**
 * Finds the bounds two values at a time, unless one lies too far from the first. There is no quick minimum of 64-bit
 * integers, but with `BIAS` added they order as the doubles with the same bits do.
 */
function boundNear(values: usize, count: i32): bool {
  if (count < 3) return false;
  const origin = i64x2.splat(load<i64>(values) - BIAS);
  const biases = i64x2.splat(BIAS);
  const nearest = i64x2.splat(BIAS - NEAR);
  let lows = biases;
  let highs = biases;
  let lowDeltas = f64x2.splat(Infinity);
  let highDeltas = f64x2.splat(0);
  let far = i64x2.splat(0);
  // The last pair may overlap the one before it.
  for (let next = values + 8, last = values + (count << 3) - 16; next < last + 16; next += 16) {
    const at = min(next, last);
    const pair = v128.load(at);
    const biased = i64x2.sub(pair, origin);
    const deltas = i64x2.add(i64x2.sub(pair, v128.load(at - 8)), biases);
    lows = f64x2.pmin(lows, biased);
    highs = f64x2.pmax(highs, biased);
    lowDeltas = f64x2.pmin(lowDeltas, deltas);
    highDeltas = f64x2.pmax(highDeltas, deltas);
    far = v128.or(far, i64x2.sub(biased, nearest));
  }
  least = lesserLane(lows) - BIAS + load<i64>(values);
  most = greaterLane(highs) - BIAS + load<i64>(values);
  leastDelta = lesserLane(lowDeltas) - BIAS;
  mostDelta = greaterLane(highDeltas) - BIAS;
  return u64(i64x2.extract_lane(far, 0) | i64x2.extract_lane(far, 1)) < u64(2 * NEAR);
}

function lesserLane(pair: v128): i64 {
  return min(i64x2.extract_lane(pair, 0), i64x2.extract_lane(pair, 1));
}

function greaterLane(pair: v128): i64 {
  return max(i64x2.extract_lane(pair, 0), i64x2.extract_lane(pair, 1));
}

function boundAny(values: usize, count: i32): void {
  least = most = load<i64>(values);
  leastDelta = mostDelta = count > 1 ? load<i64>(values, 8) - least : 0;
  for (let at = values + 8, end = values + (count << 3); at < end; at += 8) {
    const value = load<i64>(at);
    const delta = value - load<i64>(at - 8);
    least = min(least, value);
    most = max(most, value);
    leastDelta = min(leastDelta, delta);
    mostDelta = max(mostDelta, delta);
  }
}

function bitsOf(range: u64): i32 {
  return 64 - i32(clz<u64>(range));
}

/** Whether the first rows already show that the step is 1. */
function startsCoprime(values: usize, base: i64, isDelta: bool): bool {
  let divisor: u64 = 0;
  for (let at = values + 8; at < values + 8 * SAMPLES && divisor !== 1; at += 8)
    divisor = commonDivisor(load<i64>(at) - (isDelta ? load<i64>(at - 8) : 0) - base, divisor);
  return divisor === 1;
}

/** As `subtract` and `split` in one pass, for a whole block whose codes have 32 bits or fewer. */
function narrow(values: usize, base: i64, isDelta: bool): void {
  const bases = i32x4.splat(i32(base));
  const kept = i32x4.splat(-i32(isDelta));
  let previous = i32x4.splat(load<i32>(values) - i32(base));
  for (let at: usize = 0; at < usize(BLOCK_ROWS << 2); at += 16) {
    const four = v128.shuffle<i32>(v128.load(values + (at << 1)), v128.load(values + (at << 1), 16), 0, 2, 4, 6);
    const before = v128.and(v128.shuffle<i32>(previous, four, 3, 4, 5, 6), kept);
    v128.store(at, i32x4.sub(i32x4.sub(four, before), bases), LOW);
    previous = four;
  }
}

/** Fills `OFFSETS` with each value's, or each delta's, distance from the base. */
function subtract(values: usize, count: i32, base: i64, isDelta: bool): void {
  const bases = i64x2.splat(base);
  const end: usize = count << 3;
  if (!isDelta) {
    for (let at: usize = 0; at < end; at += 16) v128.store(at, i64x2.sub(v128.load(values + at), bases), OFFSETS);
    return;
  }
  for (let at: usize = 0; at < end; at += 16)
    v128.store(at, i64x2.sub(i64x2.sub(v128.load(values + at), v128.load(values + at - 8)), bases), OFFSETS);
  store<i64>(OFFSETS, 0);
}

/** Gives the greatest common divisor of `OFFSETS`. Unless that is 1, it fills `QUOTIENTS`. */
function divide(count: i32, range: u64): u64 {
  let step = range;
  for (let row = 0; row < count && step > 1; ) {
    // A multiple of the step, times the inverse of its odd part, is the quotient. Anything else comes out too large.
    const zeros = ctz<u64>(step);
    const inverse = inverseOf(step >> zeros);
    const limit = u64.MAX_VALUE / step;
    for (row = 0; row < count; row++) {
      const offset = load<u64>(row << 3, OFFSETS);
      const quotient = rotr<u64>(offset * inverse, zeros);
      if (quotient > limit) {
        step = commonDivisor(step, offset);
        break;
      }
      store<u64>(row << 3, quotient, QUOTIENTS);
    }
  }
  return step;
}

/** Modulo 2^64, by Newton's method, which doubles the correct bits each time. */
function inverseOf(odd: u64): u64 {
  let inverse = odd;
  for (let round = 0; round < 5; round++) inverse *= 2 - odd * inverse;
  return inverse;
}

function commonDivisor(first: u64, second: u64): u64 {
  let a = first;
  let b = second;
  while (b !== 0) {
    const rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

function split(codes: usize, count: i32, width: i32): void {
  memory.fill(codes + (count << 3), 0, 24);
  const end: usize = count << 2;
  for (let at: usize = 0; at < end; at += 16)
    v128.store(at, v128.shuffle<i32>(v128.load(codes + (at << 1)), v128.load(codes + (at << 1), 16), 0, 2, 4, 6), LOW);
  if (width <= 32) return;
  for (let at: usize = 0; at < end; at += 16)
    v128.store(at, v128.shuffle<i32>(v128.load(codes + (at << 1)), v128.load(codes + (at << 1), 16), 1, 3, 5, 7), HIGH);
}

/** Four rows at a time, one in each lane. */
function packPlane(to: usize, from: usize, count: i32, width: i32): void {
  let out = to;
  let word = i32x4.splat(0);
  let used = 0;
  for (let at = from, end = from + (count << 2); at < end; at += 16) {
    const four = v128.load(at);
    word = v128.or(word, i32x4.shl(four, used));
    used += width;
    if (used < 32) continue;
    v128.store(out, word);
    out += 16;
    used -= 32;
    // In two steps, as a shift by 32 would be one by 0.
    word = i32x4.shr_u(i32x4.shr_u(four, 1), width - used - 1);
  }
  if (used > 0) v128.store(out, word);
}
