// A module of its own: it spells the usual cells as `readableCells` does, and joins them into lines. Its memory grows.
//
// A column's cells become spans. A span is the address of a cell's text, and its length, whose top bit asks for quotes.
// A span at address 0 marks a cell that is left to the caller. Numbers are spelled backwards from the end of a slot.
import { copyOver } from "./memory";

export const SPAN_BYTES: usize = 8;
export const SLOT_BYTES: usize = 48;
const QUOTED: u32 = 0x80000000;
const QUOTE: u8 = 0x22;
const MINUS: u8 = 0x2d;
const ZERO: u8 = 0x30;
const DAY_SECONDS: i64 = 86400;
/** The years 0 and 10000 start at these seconds. */
const FIRST_SECOND: i64 = -62167219200;
const END_SECOND: i64 = 253402300800;

const POWERS_OF_TEN = memory.data<f64>([
  1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20,
]);

function tenTo(power: i32): f64 {
  return load<f64>(POWERS_OF_TEN + (usize(power) << 3));
}

function setSpan(spans: usize, row: usize, start: usize, end: usize, isQuoted: bool): void {
  store<u32>(spans + row * SPAN_BYTES, u32(start));
  store<u32>(spans + row * SPAN_BYTES, u32(end - start) | (isQuoted ? QUOTED : 0), 4);
}

function leave(spans: usize, row: usize): void {
  store<u64>(spans + row * SPAN_BYTES, 0);
}

/** This and the next three write before `end`, and give where their text starts. */
function sign(end: usize, byte: u8): usize {
  store<u8>(end - 1, byte);
  return end - 1;
}

function digits(end: usize, value: u32, count: usize): usize {
  let rest = value;
  for (let at: usize = 1; at <= count; at++) {
    store<u8>(end - at, ZERO + (rest % 10));
    rest /= 10;
  }
  return end - count;
}

/** `value` over ten to the power of `decimals`. */
function number(end: usize, value: u64, decimals: i32, isNegative: bool): usize {
  let at = end;
  let rest = value;
  for (let place = 0; place <= decimals || rest > 0; place++) {
    if (place === decimals && place > 0) at = sign(at, 0x2e);
    const tens = rest / 10;
    at = sign(at, ZERO + u8(rest - 10 * tens));
    rest = tens;
  }
  return isNegative ? sign(at, MINUS) : at;
}

/** The civil calendar repeats after 400 years. Counted from March, a year has its leap day last. */
function date(end: usize, daysSinceYear0: u32): usize {
  const days = daysSinceYear0 + 146097 - 60;
  const ofEra = days % 146097;
  const years = (ofEra - ofEra / 1460 + ofEra / 36524 - ofEra / 146096) / 365;
  const ofYear = ofEra - (365 * years + years / 4 - years / 100);
  const months = (5 * ofYear + 2) / 153;
  const day = sign(digits(end, ofYear - (153 * months + 2) / 5 + 1, 2), MINUS);
  const month = sign(digits(day, months < 10 ? months + 3 : months - 9, 2), MINUS);
  return digits(month, (days / 146097 - 1) * 400 + years + u32(months >= 10), 4);
}

function integerAt(values: usize, row: usize, size: usize, isSigned: bool): i64 {
  const unused = size < 8 ? 64 - 8 * u64(size) : 0;
  const high = load<i64>(values + row * size) << unused;
  return isSigned ? high >> unused : high >>> unused;
}

/** Integers of up to 16 bytes, over ten to the power of `scale`, which is at most 38. */
export function spellIntegers(
  spans: usize,
  slots: usize,
  values: usize,
  rows: usize,
  size: usize,
  isSigned: bool,
  scale: i32,
  isQuoted: bool,
): void {
  for (let row: usize = 0; row < rows; row++) {
    const value = integerAt(values, row, size, isSigned);
    const end = slots + (row + 1) * SLOT_BYTES;
    const isNegative = isSigned && value < 0;
    if (size > 8 && load<i64>(values + row * size, 8) !== value >> 63) leave(spans, row);
    else setSpan(spans, row, number(end, isNegative ? -value : value, scale, isNegative), end, isQuoted);
  }
}

/** No two decimals of 15 digits round to the same double, so one that rounds to the value is its shortest form. */
export function spellDoubles(spans: usize, slots: usize, values: usize, rows: usize): void {
  for (let row: usize = 0; row < rows; row++) {
    const value = load<f64>(values + 8 * row);
    const size = abs(value);
    leave(spans, row);
    if (!(size < 1e15 && (size >= 1e-6 || size === 0))) continue;
    // Most data has few decimals, and then has few zeros to drop.
    let decimals = 4;
    if (size >= 1e11 || nearest(size * 1e4) / 1e4 !== size) {
      decimals = 20;
      while (size * tenTo(decimals) >= 1e15) decimals--;
    }
    const whole = nearest(size * tenTo(decimals));
    if (whole / tenTo(decimals) !== size) continue;
    let scaled = u64(whole);
    for (; decimals > 0 && scaled % 10 === 0; decimals--) scaled /= 10;
    const end = slots + (row + 1) * SLOT_BYTES;
    setSpan(spans, row, number(end, scaled, decimals, reinterpret<i64>(value) < 0), end, false);
  }
}

/** Within these bounds each product is exact, and twelve decimals give the nine digits that always suffice. */
export function spellSingles(spans: usize, slots: usize, values: usize, rows: usize): void {
  for (let row: usize = 0; row < rows; row++) {
    const value = load<f32>(values + 4 * row);
    const size = f64(abs(value));
    leave(spans, row);
    if (!(size < 1e7 && (size >= 1e-4 || size === 0))) continue;
    for (let decimals = 0; decimals <= 12; decimals++) {
      const whole = floor(size * tenTo(decimals) + 0.5);
      if (f32(whole / tenTo(decimals)) !== f32(size)) continue;
      const end = slots + (row + 1) * SLOT_BYTES;
      setSpan(spans, row, number(end, u64(whole), decimals, reinterpret<i32>(value) < 0), end, false);
      break;
    }
  }
}

export function spellDays(spans: usize, slots: usize, values: usize, rows: usize, isQuoted: bool): void {
  for (let row: usize = 0; row < rows; row++) {
    const seconds = i64(load<i32>(values + 4 * row)) * DAY_SECONDS;
    const end = slots + (row + 1) * SLOT_BYTES;
    if (seconds < FIRST_SECOND || seconds >= END_SECOND) leave(spans, row);
    else setSpan(spans, row, date(end, u32((seconds - FIRST_SECOND) / DAY_SECONDS)), end, isQuoted);
  }
}

function secondOf(ticks: i64, perSecond: i64): i64 {
  return ticks / perSecond - i64(ticks % perSecond < 0);
}

/** Each timestamp's second, as a double, for the caller to look up in a zone. */
export function findSeconds(seconds: usize, values: usize, rows: usize, ticksPerSecond: i32): void {
  for (let row: usize = 0; row < rows; row++)
    store<f64>(seconds + 8 * row, f64(secondOf(load<i64>(values + 8 * row), ticksPerSecond)));
}

/** With a zone, `offsets` has each row's in minutes, as a double. Without one it is 0. */
export function spellTimestamps(
  spans: usize,
  slots: usize,
  values: usize,
  rows: usize,
  ticksPerSecond: i32,
  offsets: usize,
  isQuoted: bool,
): void {
  const tickNs = 1000000000 / ticksPerSecond;
  for (let row: usize = 0; row < rows; row++) {
    const ticks = load<i64>(values + 8 * row);
    const second = secondOf(ticks, ticksPerSecond);
    const offset = offsets ? i32(load<f64>(offsets + 8 * row)) : 0;
    leave(spans, row);
    if (second < FIRST_SECOND + DAY_SECONDS || second >= END_SECOND - DAY_SECONDS || abs(offset) >= 1440) continue;
    const end = slots + (row + 1) * SLOT_BYTES;
    let at = end;
    if (offset !== 0) {
      const minutes = u32(abs(offset));
      at = sign(digits(sign(digits(at, minutes % 60, 2), 0x3a), minutes / 60, 2), offset < 0 ? MINUS : 0x2b);
    } else if (offsets) at = sign(at, 0x5a);
    const ns = u32(ticks - second * ticksPerSecond) * tickNs;
    if (ns % 1000 !== 0) at = sign(digits(at, ns, 9), 0x2e);
    else if (ns % 1000000 !== 0) at = sign(digits(at, ns / 1000, 6), 0x2e);
    else if (ns !== 0) at = sign(digits(at, ns / 1000000, 3), 0x2e);
    const wall = u64(second + 60 * offset - FIRST_SECOND);
    const ofDay = u32(wall % DAY_SECONDS);
    at = sign(digits(sign(digits(at, ofDay % 60, 2), 0x3a), (ofDay / 60) % 60, 2), 0x3a);
    at = sign(digits(at, ofDay / 3600, 2), 0x54);
    setSpan(spans, row, date(at, u32(wall / DAY_SECONDS)), end, isQuoted);
  }
}

function equalTo(bytes: v128, byte: u8): v128 {
  return i8x16.eq(bytes, i8x16.splat(i8(byte)));
}

/** The spaces of three bytes that do not start with E2: U+1680, U+3000 and U+FEFF. */
function isWideSpace(address: usize): bool {
  const bytes = load<u32>(address) & 0xffffff;
  return bytes === 0x809ae1 || bytes === 0x8080e3 || bytes === 0xbfbbef;
}

/** In CSV, a space at either end needs quotes, and an apostrophe or a sign at the start may need a guard. */
function hasPlainEnds(start: usize, end: usize): bool {
  const first = load<u8>(start);
  const isSign = first === 0x27 || first === 0x2b || first === MINUS || first === 0x3d || first === 0x40;
  const hasWideSpace = end - start >= 3 && (isWideSpace(start) || isWideSpace(end - 3));
  return end > start && !isSign && first !== 0x20 && load<u8>(end - 1) !== 0x20 && !hasWideSpace;
}

/**
 * The cells of valid UTF-8 that need no escape. It leaves any with a quote, with a control character, or with the bytes
 * C2 or E2, which start the other control characters and spaces. It also leaves one that is cut within a character.
 */
export function spellText(spans: usize, offsets: usize, values: usize, rows: usize, isJson: bool): void {
  for (let row: usize = 0; row < rows; row++) {
    const start = values + load<u32>(offsets + 4 * row);
    const end = values + load<u32>(offsets + 4 * row, 4);
    let odd = 0;
    let commas = 0;
    for (let at = start; at < end; at += 16) {
      const bytes = v128.load(at);
      const within = end - at < 16 ? (1 << i32(end - at)) - 1 : 0xffff;
      const controls = v128.or(i8x16.lt_u(bytes, i8x16.splat(0x20)), equalTo(bytes, 0x7f));
      const quotes = v128.or(equalTo(bytes, QUOTE), equalTo(bytes, isJson ? 0x5c : QUOTE));
      const leads = v128.or(equalTo(bytes, 0xc2), equalTo(bytes, 0xe2));
      odd |= i8x16.bitmask(v128.or(v128.or(controls, quotes), leads)) & within;
      commas |= i8x16.bitmask(equalTo(bytes, 0x2c)) & within;
    }
    const isCut = (load<u8>(start) & 0xc0) === 0x80 || (load<u8>(end) & 0xc0) === 0x80;
    if (odd || isCut || !(isJson || hasPlainEnds(start, end))) leave(spans, row);
    else setSpan(spans, row, start, end, isJson || commas !== 0);
  }
}

/** Gives this text to the rows whose bit is `bit`. */
export function spellWhere(spans: usize, bitmap: usize, rows: usize, bit: u8, text: usize, length: usize): void {
  for (let row: usize = 0; row < rows; row++)
    if (((load<u8>(bitmap + (row >> 3)) >> u8(row & 7)) & 1) === bit) setSpan(spans, row, text, text + length, false);
}

/** Lists the rows that are left to the caller, and gives their number. */
export function findLeft(spans: usize, rows: usize, found: usize): usize {
  let count: usize = 0;
  for (let row: usize = 0; row < rows; row++)
    if (load<u32>(spans + row * SPAN_BYTES) === 0) store<u32>(found + 4 * count++, u32(row));
  return count;
}

/** At least the bytes that these spans take in lines. */
export function measure(spans: usize, count: usize): f64 {
  let bytes: u64 = 0;
  for (let at: usize = 0; at < count; at++) bytes += (load<u32>(spans + at * SPAN_BYTES, 4) & ~QUOTED) + 2;
  return f64(bytes);
}

function copySpan(output: usize, span: usize): usize {
  const quotes = usize(load<u32>(span, 4) >> 31);
  const length = usize(load<u32>(span, 4) & ~QUOTED);
  store<u8>(output, QUOTE);
  copyOver(output + quotes, load<u32>(span), length);
  store<u8>(output + quotes + length, QUOTE);
  return output + length + 2 * quotes;
}

/** The spans come a column at a time. `joints` has one before each column, and one after the last. It gives the end. */
export function join(output: usize, spans: usize, joints: usize, rows: usize, columns: usize): usize {
  let end = output;
  for (let row: usize = 0; row < rows; row++) {
    for (let column: usize = 0; column < columns; column++)
      end = copySpan(copySpan(end, joints + column * SPAN_BYTES), spans + (column * rows + row) * SPAN_BYTES);
    end = copySpan(end, joints + columns * SPAN_BYTES);
  }
  return end;
}
