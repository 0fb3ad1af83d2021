// Converts `count` offsets from `INPUT` into `OUTPUT`, and checks the order of numbers in `INPUT`.
import { INPUT, OUTPUT } from "./memory";

/** From 4 bytes to 4, counted from `first`. */
export function shiftOffsets(count: i32, first: i32): void {
  const firsts = i32x4.splat(first);
  for (let at: usize = 0, end: usize = count << 2; at < end; at += 16)
    v128.store(at, i32x4.sub(v128.load(at, INPUT), firsts), OUTPUT);
}

/** From 8 bytes to 4, counted from `first`. False if one would be negative, or not fit. */
export function narrowOffsets(count: i32, first: i64): bool {
  const firsts = i64x2.splat(first);
  v128.store(count << 3, firsts, INPUT);
  v128.store(count << 3, firsts, INPUT + 16);
  let bits = i64x2.splat(0);
  for (let at: usize = 0, end: usize = count << 3; at < end; at += 32) {
    const two = i64x2.sub(v128.load(at, INPUT), firsts);
    const others = i64x2.sub(v128.load(at, INPUT + 16), firsts);
    v128.store(at >> 1, v128.shuffle<i32>(two, others, 0, 2, 4, 6), OUTPUT);
    bits = v128.or(bits, v128.or(two, others));
  }
  return !v128.any_true(i64x2.shr_u(bits, 31));
}

/** Whether none of `count` signed numbers, of 4 or 8 bytes, is less than the one before it. */
export function ascends(count: i32, size: i32): bool {
  const end: usize = count * size;
  const last = INPUT + end - size;
  v128.store(end, size === 4 ? v128.load32_splat(last) : v128.load64_splat(last), INPUT);
  let falls = i64x2.splat(0);
  if (size === 4)
    for (let at = INPUT; at < last; at += 16) falls = v128.or(falls, i32x4.gt_s(v128.load(at), v128.load(at, 4)));
  else for (let at = INPUT; at < last; at += 16) falls = v128.or(falls, i64x2.gt_s(v128.load(at), v128.load(at, 8)));
  return !v128.any_true(falls);
}
