// A plane: numbers of up to 32 bits each, in four lanes. Every step takes four rows at a time, one in each lane.
import { BLOCK_ROWS } from "./block";

export function packPlane(to: usize, from: usize, count: i32, width: i32): void {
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

/** Adds `added` to each number. Whatever it reads past the plane's end is masked away. */
export function unpackPlane(to: usize, from: usize, count: i32, width: i32, added: i32): void {
  const bases = i32x4.splat(added);
  if (count === BLOCK_ROWS && width < 32) {
    unpackWholePlane(to, from, width, bases);
    return;
  }
  const mask = i32x4.splat(i32((u64(1) << width) - 1));
  for (let at = to, end = to + (count << 2), bit = 0; at < end; at += 16, bit += width) {
    const words = from + ((bit >> 5) << 4);
    // Shifts count modulo 32, so the next word moves by 32 less the bit in two steps.
    const next = i32x4.shl(i32x4.shl(v128.load(words, 16), 1), ~bit);
    v128.store(at, i32x4.add(v128.and(v128.or(i32x4.shr_u(v128.load(words), bit), next), mask), bases));
  }
}

// The functions below are inlined with constant arguments. So the compiler makes a loop for each width, in which every
// shift and offset is known. With `else` between the cases, it would fold them into one loop again.

function unpackWholePlane(to: usize, from: usize, width: i32, bases: v128): void {
  if (width >> 3 === 0) inline.always(ofEightWidths(to, from, width, 0, bases));
  if (width >> 3 === 1) inline.always(ofEightWidths(to, from, width, 8, bases));
  if (width >> 3 === 2) inline.always(ofEightWidths(to, from, width, 16, bases));
  if (width >> 3 === 3) inline.always(ofEightWidths(to, from, width, 24, bases));
}

function ofEightWidths(to: usize, from: usize, width: i32, least: i32, bases: v128): void {
  if (width === least) inline.always(ofWidth(to, from, least, bases));
  if (width === least + 1) inline.always(ofWidth(to, from, least + 1, bases));
  if (width === least + 2) inline.always(ofWidth(to, from, least + 2, bases));
  if (width === least + 3) inline.always(ofWidth(to, from, least + 3, bases));
  if (width === least + 4) inline.always(ofWidth(to, from, least + 4, bases));
  if (width === least + 5) inline.always(ofWidth(to, from, least + 5, bases));
  if (width === least + 6) inline.always(ofWidth(to, from, least + 6, bases));
  if (width === least + 7) inline.always(ofWidth(to, from, least + 7, bases));
}

/** After 32 steps, each lane is at the start of a word again. */
function ofWidth(to: usize, from: usize, width: i32, bases: v128): void {
  const mask = i32x4.splat((1 << width) - 1);
  for (let out = to, words = from; out < to + (BLOCK_ROWS << 2); out += 512, words += width << 4) {
    inline.always(eightSteps(out, words, width, 0, mask, bases));
    inline.always(eightSteps(out, words, width, 8, mask, bases));
    inline.always(eightSteps(out, words, width, 16, mask, bases));
    inline.always(eightSteps(out, words, width, 24, mask, bases));
  }
}

function eightSteps(to: usize, from: usize, width: i32, first: i32, mask: v128, bases: v128): void {
  inline.always(step(to, from, width, first, mask, bases));
  inline.always(step(to, from, width, first + 1, mask, bases));
  inline.always(step(to, from, width, first + 2, mask, bases));
  inline.always(step(to, from, width, first + 3, mask, bases));
  inline.always(step(to, from, width, first + 4, mask, bases));
  inline.always(step(to, from, width, first + 5, mask, bases));
  inline.always(step(to, from, width, first + 6, mask, bases));
  inline.always(step(to, from, width, first + 7, mask, bases));
}

function step(to: usize, from: usize, width: i32, at: i32, mask: v128, bases: v128): void {
  const words = from + (((at * width) >> 5) << 4);
  const bit = (at * width) & 31;
  const low = i32x4.shr_u(v128.load(words), bit);
  const whole = bit + width > 32 ? v128.or(low, i32x4.shl(v128.load(words, 16), 32 - bit)) : low;
  v128.store(to + (at << 4), i32x4.add(v128.and(whole, mask), bases));
}
