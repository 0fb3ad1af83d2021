// A block of a packed column, as docs/format.md specifies it: a header, a bitmap if some rows are null, the codes,
// and a float block's exceptions.
import { BLOCK_SCRATCH } from "./memory";

export const BLOCK_ROWS: i32 = 1024;

// The header's fields.
export const FIRST: usize = 0;
export const BASE: usize = 8;
export const STEP: usize = 16;
export const WIDTH: usize = 24;
export const IS_DELTA: usize = 25;
export const EXPONENT: usize = 26;
export const NULLS: usize = 27;
export const EXCEPTIONS: usize = 28;
export const HEADER_BYTES: usize = 32;

/** The exponent of a block whose integers are the values' own bits. */
export const NO_EXPONENT: i32 = 255;
export const SOME_NULL: i32 = 1;
export const ALL_NULL: i32 = 2;

/** A block's values as 64-bit integers, and the low and high halves of its codes. */
export const INTEGERS: usize = BLOCK_SCRATCH + 0x40;
export const LOW: usize = INTEGERS + 0x2040;
export const HIGH: usize = LOW + 0x1040;
/** The values as they came, in 8 bytes each, and the stages between the integers and their codes. */
export const WIDENED: usize = HIGH + 0x1040;
export const OFFSETS: usize = WIDENED + 0x2040;
export const QUOTIENTS: usize = OFFSETS + 0x2040;
export const EXCEPTION_ROWS: usize = QUOTIENTS + 0x2040;

/** Adding this to a double below 2^51 rounds it to a whole number, which then lies in the low bits of the sum. */
export const ROUNDER: f64 = 6755399441055744;

const POWERS = memory.data<f64>([
  1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20,
  1e21, 1e22,
]);
export const MAX_EXPONENT: i32 = 22;

export function powerOfTen(exponent: i32): f64 {
  return load<f64>(POWERS + (exponent << 3));
}

export function bitmapBytes(rows: i32): usize {
  return ((rows + 63) >> 6) << 3;
}

/** The size of one plane of codes, of up to 32 bits each. */
export function planeBytes(rows: i32, width: i32): usize {
  return ((((rows + 3) >> 2) * width + 31) >> 5) << 4;
}

export function codeBytes(rows: i32, width: i32): usize {
  return planeBytes(rows, min(width, 32)) + planeBytes(rows, max(width - 32, 0));
}

export function exceptionBytes(count: i32): usize {
  return (count * 10 + 7) & ~7;
}
