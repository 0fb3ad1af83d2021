// Packs the integers of one block: as distances from the least, or as differences between neighbours.
import {
  BASE,
  BLOCK_ROWS,
  codeBytes,
  FIRST,
  HIGH,
  IS_DELTA,
  LOW,
  OFFSETS,
  planeBytes,
  QUOTIENTS,
  STEP,
  WIDTH,
} from "./block";
import { packPlane } from "./planes";

/** Deltas take longer to decode, so they must save this many bits a value. */
const DELTA_GAIN: i32 = 3;
const SAMPLES: i32 = 16;
const BIAS: i64 = i64(1) << 62;
const NEAR: i64 = i64(1) << 60;

// The bounds of the block at hand, and of the differences between its neighbours.
export let least: i64 = 0;
export let most: i64 = 0;
let leastDelta: i64 = 0;
let mostDelta: i64 = 0;

/** Writes the header's numbers and the codes, and gives their end. All arithmetic wraps at 64 bits. */
export function packIntegers(block: usize, codes: usize, values: usize, count: i32): usize {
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
