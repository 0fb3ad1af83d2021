// Turns numbers of fewer bytes into numbers of 8. Each step may touch one row past the last.
import { INPUT, OUTPUT } from "./memory";

/** From `INPUT` into `OUTPUT`. */
export function widenIntegers(rows: i32, size: i32, isSigned: bool): void {
  widen(OUTPUT, INPUT, rows, size, isSigned);
}

/** From `INPUT` into `OUTPUT`. */
export function widenFloats(rows: i32): void {
  for (let at: usize = 0, end: usize = rows << 2; at < end; at += 8)
    v128.store(at << 1, f64x2.promote_low_f32x4(v128.load64_zero(at, INPUT)), OUTPUT);
}

export function widen(to: usize, from: usize, count: i32, size: i32, isSigned: bool): void {
  if (size === 4) {
    const kept = i64x2.splat(isSigned ? -1 : 0xffffffff);
    for (let at: usize = 0, end: usize = count << 2; at < end; at += 8)
      v128.store(to + (at << 1), v128.and(v128.load32x2_s(from + at), kept));
    return;
  }
  const unused = i64(64 - 8 * size);
  for (let row = 0; row < count; row++) {
    const top = load<i64>(from + row * size) << unused;
    store<i64>(to + (row << 3), select<i64>(top >> unused, top >>> unused, isSigned));
  }
}
