// Fills `SUMMARY` for the values in `INPUT`, of which there is at least one.
import { INPUT, ROWS, SUMMARY, VALIDITY } from "./memory";
import { setNulls } from "./nulls";

/** For each length up to 6, the bits of a word that it covers. */
const PREFIX_MASKS = memory.data<i64>([0, 0xff, 0xffff, 0xffffff, 0xffffffff, 0xffffffffff, 0xffffffffffff]);
/** A whole number below it can stand in the low bits of this double, which then is their sum. */
const TWO_TO_52: f64 = 4503599627370496;

export function startSummary(): void {
  setSummary(Infinity, -Infinity, 0);
}

export function summarise(least: f64, most: f64): void {
  if (least < load<f64>(SUMMARY)) store<f64>(SUMMARY, least);
  if (most > load<f64>(SUMMARY, 8)) store<f64>(SUMMARY, most, 8);
}

export function summariseOne(value: f64): void {
  if (F64.isNaN(value)) store<f64>(SUMMARY, load<f64>(SUMMARY, 16) + 1, 16);
  inline.always(summarise(value, value));
}

function setSummary(least: f64, most: f64, nans: i32): void {
  store<f64>(SUMMARY, least);
  store<f64>(SUMMARY, most, 8);
  store<f64>(SUMMARY, nans, 16);
}

function leastOf(two: v128): f64 {
  return min(f64x2.extract_lane(two, 0), f64x2.extract_lane(two, 1));
}

function mostOf(two: v128): f64 {
  return max(f64x2.extract_lane(two, 0), f64x2.extract_lane(two, 1));
}

/** For text and bytes whose offsets are in `ROWS`. A cell counts as its first six bytes, read as a big-endian number. */
export function boundCells(count: i32): void {
  const origin = INPUT - load<usize>(ROWS);
  const raised = f64x2.splat(TWO_TO_52);
  let least = f64x2.splat(Infinity);
  let most = raised;
  // The last pair may be one cell twice.
  for (let at: usize = 0, last: usize = (count - 1) << 2; at <= last; at += 8) {
    const two = i64x2(inline.always(prefixAt(origin, at)), inline.always(prefixAt(origin, min(at + 4, last))));
    const keys = v128.or(v128.shuffle<u8>(two, two, 5, 4, 3, 2, 1, 0, 6, 7, 13, 12, 11, 10, 9, 8, 14, 15), raised);
    least = f64x2.pmin(least, keys);
    most = f64x2.pmax(most, keys);
  }
  setSummary(leastOf(least) - TWO_TO_52, mostOf(most) - TWO_TO_52, 0);
}

function prefixAt(origin: usize, at: usize): i64 {
  const start = load<usize>(at, ROWS);
  return load<i64>(origin + start) & load<i64>(min<usize>(load<usize>(at, ROWS + 4) - start, 6) << 3, PREFIX_MASKS);
}

/** For floats of 4 or 8 bytes. It passes over NaN, and with `hasNulls` over the rows that are clear in `VALIDITY`. */
export function boundFloats(count: i32, size: i32, hasNulls: bool): void {
  // With every bit set, a float of either size is NaN.
  const nulls = hasNulls ? setNulls(INPUT, VALIDITY, count, size, -1) : 0;
  memory.fill(INPUT + count * size, 0xff, 32);
  // Two of each, so that one comparison need not wait for the other.
  let least = f64x2.splat(Infinity);
  let most = f64x2.splat(-Infinity);
  let otherLeast = least;
  let otherMost = most;
  let nans = i64x2.splat(0);
  for (let at: usize = 0, end: usize = count * size; at < end; at += 4 * size) {
    const two = size === 4 ? f64x2.promote_low_f32x4(v128.load64_zero(at, INPUT)) : v128.load(at, INPUT);
    const others = size === 4 ? f64x2.promote_low_f32x4(v128.load64_zero(at, INPUT + 8)) : v128.load(at, INPUT + 16);
    least = f64x2.pmin(least, two);
    most = f64x2.pmax(most, two);
    otherLeast = f64x2.pmin(otherLeast, others);
    otherMost = f64x2.pmax(otherMost, others);
    nans = i64x2.sub(nans, i64x2.add(f64x2.ne(two, two), f64x2.ne(others, others)));
  }
  const found = i32(i64x2.extract_lane(nans, 0) + i64x2.extract_lane(nans, 1)) - (-count & 3) - nulls;
  setSummary(leastOf(f64x2.pmin(least, otherLeast)), mostOf(f64x2.pmax(most, otherMost)), found);
}

/** For signed integers. */
export function boundIntegers(count: i32): void {
  let least = load<i64>(INPUT);
  let most = least;
  store<i64>(count << 3, least, INPUT);
  for (let at: usize = 0, end: usize = count << 3; at < end; at += 16) {
    const a = load<i64>(at, INPUT);
    const b = load<i64>(at, INPUT + 8);
    const lesser = select<i64>(a, b, a < b);
    const greater = select<i64>(b, a, a < b);
    least = select<i64>(lesser, least, lesser < least);
    most = select<i64>(greater, most, greater > most);
  }
  setSummary(f64(least), f64(most), 0);
}
