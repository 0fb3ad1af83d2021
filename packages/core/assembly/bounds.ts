// The least and the greatest of the values in `INPUT`, as two doubles in `OUTPUT`. There is at least one value.
import { INPUT, OUTPUT, ROWS } from "./memory";

/** For each length up to 6, the bits of a word that it covers. */
const PREFIX_MASKS = memory.data<i64>([0, 0xff, 0xffff, 0xffffff, 0xffffffff, 0xffffffffff, 0xffffffffffff]);
/** A whole number below it can stand in the low bits of this double, which then is their sum. */
const TWO_TO_52: f64 = 4503599627370496;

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
  store<f64>(OUTPUT, min(f64x2.extract_lane(least, 0), f64x2.extract_lane(least, 1)) - TWO_TO_52);
  store<f64>(OUTPUT, max(f64x2.extract_lane(most, 0), f64x2.extract_lane(most, 1)) - TWO_TO_52, 8);
}

function prefixAt(origin: usize, at: usize): i64 {
  const start = load<usize>(at, ROWS);
  return load<i64>(origin + start) & load<i64>(min<usize>(load<usize>(at, ROWS + 4) - start, 6) << 3, PREFIX_MASKS);
}

/** It passes over NaN, and gives their number. */
export function boundDoubles(count: i32): i32 {
  const padding = -count & 3;
  for (let row = count; row < count + padding; row++) store<f64>(row << 3, NaN, INPUT);
  // Two of each, so that one comparison need not wait for the other.
  let least = f64x2.splat(Infinity);
  let most = f64x2.splat(-Infinity);
  let otherLeast = least;
  let otherMost = most;
  let nans = i64x2.splat(0);
  for (let at: usize = 0, end: usize = count << 3; at < end; at += 32) {
    const two = v128.load(at, INPUT);
    const others = v128.load(at, INPUT + 16);
    least = f64x2.pmin(least, two);
    most = f64x2.pmax(most, two);
    otherLeast = f64x2.pmin(otherLeast, others);
    otherMost = f64x2.pmax(otherMost, others);
    nans = i64x2.sub(nans, i64x2.add(f64x2.ne(two, two), f64x2.ne(others, others)));
  }
  least = f64x2.pmin(least, otherLeast);
  most = f64x2.pmax(most, otherMost);
  store<f64>(OUTPUT, min(f64x2.extract_lane(least, 0), f64x2.extract_lane(least, 1)));
  store<f64>(OUTPUT, max(f64x2.extract_lane(most, 0), f64x2.extract_lane(most, 1)), 8);
  return i32(i64x2.extract_lane(nans, 0) + i64x2.extract_lane(nans, 1)) - padding;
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
  store<f64>(OUTPUT, f64(least));
  store<f64>(OUTPUT, f64(most), 8);
}
