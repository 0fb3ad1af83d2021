// The least and the greatest of the 8-byte values in `INPUT`, as two doubles in `OUTPUT`. There is at least one value.
import { INPUT, OUTPUT } from "./memory";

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
