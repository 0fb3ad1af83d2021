// Tests the 8-byte values in `INPUT` against an interval, and picks the rows that pass. A row's truth is a byte in `CODES`.
import { CODES, INPUT, OUTPUT, ROWS } from "./memory";

const TRUE: i8 = 2;

/** Sets the truths of the rows from `low` to `high`. The comparison wraps, so it serves signed and unsigned integers alike. */
export function markIntegers(rows: i32, low: i64, high: i64): void {
  const lows = i64x2.splat(low ^ i64.MIN_VALUE);
  const span = i64x2.splat((high - low) ^ i64.MIN_VALUE);
  for (let row: usize = 0; row < usize(rows); row += 8) {
    const at = row << 3;
    const fails = inline.always(
      asBytes(
        i64x2.gt_s(i64x2.sub(v128.load(at, INPUT), lows), span),
        i64x2.gt_s(i64x2.sub(v128.load(at, INPUT + 16), lows), span),
        i64x2.gt_s(i64x2.sub(v128.load(at, INPUT + 32), lows), span),
        i64x2.gt_s(i64x2.sub(v128.load(at, INPUT + 48), lows), span),
      ),
    );
    inline.always(mark(row, v128.not(fails)));
  }
}

export function markDoubles(rows: i32, low: f64, high: f64): void {
  const lows = f64x2.splat(low);
  const highs = f64x2.splat(high);
  for (let row: usize = 0; row < usize(rows); row += 8) {
    const at = row << 3;
    const passes = inline.always(
      asBytes(
        inline.always(within(v128.load(at, INPUT), lows, highs)),
        inline.always(within(v128.load(at, INPUT + 16), lows, highs)),
        inline.always(within(v128.load(at, INPUT + 32), lows, highs)),
        inline.always(within(v128.load(at, INPUT + 48), lows, highs)),
      ),
    );
    inline.always(mark(row, passes));
  }
}

/** Sets the truths of the rows whose double in `INPUT` is less than that in `OUTPUT`, if `less`, or equal to it, if `equal`. */
export function markPairs(rows: i32, less: bool, equal: bool): void {
  const ifLess = i64x2.splat(less ? -1 : 0);
  const ifEqual = i64x2.splat(equal ? -1 : 0);
  for (let row: usize = 0; row < usize(rows); row += 8) {
    const at = row << 3;
    const passes = inline.always(
      asBytes(
        inline.always(inOrder(at, ifLess, ifEqual)),
        inline.always(inOrder(at + 16, ifLess, ifEqual)),
        inline.always(inOrder(at + 32, ifLess, ifEqual)),
        inline.always(inOrder(at + 48, ifLess, ifEqual)),
      ),
    );
    inline.always(mark(row, passes));
  }
}

export function negateTruths(rows: i32): void {
  for (let row = 0; row < rows; row += 16) v128.store(row, i8x16.sub(i8x16.splat(TRUE), v128.load(row, CODES)), CODES);
}

/** Each truth becomes the lesser of itself and the one in `ROWS`, or else the greater. */
export function joinTruths(rows: i32, isLesser: bool): void {
  for (let row = 0; row < rows; row += 16) {
    const a = v128.load(row, CODES);
    const b = v128.load(row, ROWS);
    v128.store(row, isLesser ? i8x16.min_u(a, b) : i8x16.max_u(a, b), CODES);
  }
}

/** Puts the numbers of the true rows, counted from `first`, into `ROWS`, and gives how many they are. */
export function pickTrue(rows: i32, first: i32): i32 {
  v128.store(rows, i8x16.splat(0), CODES);
  let out = ROWS;
  for (let row = 0; row < rows; row += 16) {
    for (let bits = i8x16.bitmask(i8x16.eq(v128.load(row, CODES), i8x16.splat(TRUE))); bits !== 0; bits &= bits - 1) {
      store<i32>(out, first + row + ctz<i32>(bits));
      out += 4;
    }
  }
  return i32(out - ROWS) >> 2;
}

function inOrder(at: usize, ifLess: v128, ifEqual: v128): v128 {
  const a = v128.load(at, INPUT);
  const b = v128.load(at, OUTPUT);
  return v128.or(v128.and(f64x2.lt(a, b), ifLess), v128.and(f64x2.eq(a, b), ifEqual));
}

function within(values: v128, lows: v128, highs: v128): v128 {
  return v128.and(f64x2.ge(values, lows), f64x2.le(values, highs));
}

/** Eight masks of 8 bytes become the low eight bytes. */
function asBytes(a: v128, b: v128, c: v128, d: v128): v128 {
  const shorts = i16x8.narrow_i32x4_s(i16x8.narrow_i32x4_s(a, b), i16x8.narrow_i32x4_s(c, d));
  return i8x16.narrow_i16x8_s(shorts, shorts);
}

function mark(row: usize, passes: v128): void {
  store<i64>(row, load<i64>(row, CODES) | i64x2.extract_lane(v128.and(passes, i8x16.splat(TRUE)), 0), CODES);
}
