// A comparison, for one type. Each comes down to an interval of that type's own values, so no row is ever rounded.
import { isUint8Array } from "node:util/types";
import { DataType } from "apache-arrow";
import { getBit } from "../columns/bits.ts";
import { starts } from "../columns/cell-key.ts";
import { type Column, viewAs } from "../columns/column.ts";
import { parseDecimal } from "../columns/decimals.ts";
import { holdsIntegers, integerRange, integersOf, isBig, isUnsigned } from "../columns/numbers.ts";
import { compareBytes, unscaledOf } from "../columns/order.ts";
import { floatsOf } from "../columns/read-values.ts";
import { isText, layoutOf, typeName } from "../columns/types.ts";
import { FirnError, messageOf } from "../errors.ts";
import { extentOf } from "../table/range.ts";
import { bytesOrderKey } from "../table/statistics.ts";
import { ceilDiv, floorDiv, isInstant, nsPerTick } from "../time/iso.ts";
import { printable, quote, show } from "../wording.ts";
import type { Comparison, Literal } from "./filter.ts";

/** In this order, `and` is the least of its parts, `or` the greatest, and `not` a reflection. */
export const FALSE = 0;
export const UNKNOWN = 1;
export const TRUE = 2;

export interface ValueTest {
  /** Sets `truths` to TRUE for the rows that pass. It may do anything with a null row. */
  mark(column: Column, truths: Uint8Array): void;
  /** Whatever passes has an order key within these; whatever has one strictly between them passes. */
  readonly keys: readonly [number, number];
}

const BEYOND = 2n ** 300n;

export function valueTest(name: string, type: DataType, kind: Comparison, value: Literal): ValueTest {
  const isNumber = typeof value === "number" || typeof value === "bigint";
  if (DataType.isNull(type)) return { mark() {}, keys: [Infinity, -Infinity] };
  if (isInstant(type)) return integerTest(type, ...interval(kind, timeExtent(name, type, value), nsPerTick(type)));
  if (DataType.isFloat(type) && isNumber) return floatTest(kind, value);
  if (
    DataType.isDecimal(type)
      ? isNumber || (typeof value === "string" && parseDecimal(value))
      : holdsIntegers(type) && isNumber
  ) {
    if (Number.isNaN(value)) return integerTest(type, 1n, 0n);
    const { digits, exponent } = exactly(value as number | bigint | string);
    const shift = exponent + (DataType.isDecimal(type) ? type.scale : 0);
    const scaled = digits * 10n ** BigInt(Math.max(shift, 0));
    return integerTest(
      type,
      ...interval(kind, { earliest: scaled, latest: scaled }, 10n ** BigInt(Math.max(-shift, 0))),
    );
  }
  if (DataType.isBool(type) && typeof value === "boolean") {
    const mark: ValueTest["mark"] = ({ values }, truths) =>
      markWhere(truths, (row) => holds(kind, Number(getBit(values, row)) - Number(value)));
    return { mark, keys: [-Infinity, Infinity] };
  }
  const holdsBytes = layoutOf(type) === "bytes" || DataType.isFixedSizeBinary(type);
  if (holdsBytes && (isText(type) ? typeof value === "string" : isUint8Array(value)))
    return bytesTest(kind, Buffer.from(value as string));
  throw wrongType(name, type, `does not compare with ${show(value)}`);
}

export function wrongType(name: string, type: DataType, problem: string): FirnError {
  return new FirnError("E_SCHEMA", `Column ${quote(name)} is ${printable(typeName(type))}, which ${problem}.`);
}

function timeExtent(name: string, type: DataType, value: Literal): { earliest: bigint; latest: bigint } {
  try {
    return extentOf(value, type, `The value for ${quote(name)}`);
  } catch (error) {
    throw new FirnError("E_SCHEMA", messageOf(error));
  }
}

/** A fraction counts as it is written, so that 0.1 equals the decimal 0.10. */
function exactly(value: number | bigint | string): { digits: bigint; exponent: number } {
  if (typeof value === "number" && !Number.isFinite(value))
    return { digits: value > 0 ? BEYOND : -BEYOND, exponent: 1000 };
  return typeof value === "bigint" || Number.isInteger(value)
    ? { digits: BigInt(value), exponent: 0 }
    : parseDecimal(String(value))!;
}

/** The integers that pass, where one of them is `unit` of the extent's. */
function interval(
  kind: Comparison,
  { earliest, latest }: { earliest: bigint; latest: bigint },
  unit: bigint,
): [bigint, bigint] {
  const [first, last] = [ceilDiv(earliest, unit), floorDiv(latest, unit)];
  const ends = {
    eq: [first, last],
    lt: [-BEYOND, first - 1n],
    le: [-BEYOND, last],
    gt: [last + 1n, BEYOND],
    ge: [first, BEYOND],
  };
  return ends[kind] as [bigint, bigint];
}

function integerTest(type: DataType, least: bigint, most: bigint): ValueTest {
  const [floor, ceiling] = integerRange(type);
  const [low, high] = [least < floor ? floor : least, most > ceiling ? ceiling : most];
  if (low > high) return { mark() {}, keys: [Infinity, -Infinity] };
  const mark: ValueTest["mark"] = (column, truths) => {
    if (DataType.isDecimal(type)) {
      const unscaled = unscaledOf(column);
      return markWhere(truths, (row) => unscaled(row) >= low && unscaled(row) <= high);
    }
    const integers = integersOf(column);
    if (isBig(integers)) markWords(viewAs(Int32Array, column.values), isUnsigned(type), low, high, truths);
    else markDoubles(new Float64Array(integers), Number(low), Number(high), truths);
  };
  return { mark, keys: [Number(least), Number(most)] };
}

function floatTest(kind: Comparison, value: number | bigint): ValueTest {
  const near = Number(value);
  // JavaScript compares a bigint with a double exactly.
  const [below, above] = [near < value ? near : step(near, -1), near > value ? near : step(near, 1)];
  const [floor, ceiling] = [near <= value ? near : below, near >= value ? near : above];
  const ends = {
    eq: [ceiling, floor],
    lt: [-Infinity, below],
    le: [-Infinity, floor],
    gt: [above, Infinity],
    ge: [ceiling, Infinity],
  };
  const [low, high] = ends[kind] as [number, number];
  const mark: ValueTest["mark"] = (column, truths) => {
    const floats = floatsOf(column);
    markDoubles(floats instanceof Float64Array ? floats : new Float64Array(floats), low, high, truths);
  };
  return { mark, keys: low <= high ? [low, high] : [Infinity, -Infinity] };
}

/** The next double up or down; NaN if there is none. */
function step(value: number, direction: 1 | -1): number {
  if (value === 0) return direction * Number.MIN_VALUE;
  if (Number.isNaN(value)) return value;
  const doubles = Float64Array.of(value);
  new BigInt64Array(doubles.buffer)[0]! += BigInt(direction * Math.sign(value));
  return doubles[0]!;
}

function bytesTest(kind: Comparison, wanted: Uint8Array): ValueTest {
  const key = bytesOrderKey(wanted);
  const mark: ValueTest["mark"] = (column, truths) => {
    const start = starts(column);
    markWhere(truths, (row) =>
      holds(kind, compareBytes(column.values, start(row), start(row + 1), wanted, 0, wanted.length)),
    );
  };
  return {
    mark,
    keys: [kind === "lt" || kind === "le" ? -Infinity : key, kind === "gt" || kind === "ge" ? Infinity : key],
  };
}

function holds(kind: Comparison, order: number): boolean {
  return order === 0
    ? kind !== "lt" && kind !== "gt"
    : order < 0
      ? kind === "lt" || kind === "le"
      : kind === "gt" || kind === "ge";
}

function markWhere(truths: Uint8Array, passes: (row: number) => boolean): void {
  for (let row = 0; row < truths.length; row++) if (passes(row)) truths[row] = TRUE;
}

function markDoubles(values: Float64Array, low: number, high: number, truths: Uint8Array): void {
  for (let row = 0; row < truths.length; row++) if (values[row]! >= low && values[row]! <= high) truths[row] = TRUE;
}

/** Compares 64-bit integers by their halves, which needs no bigint. With its top bit flipped, an unsigned half orders as a signed one. */
function markWords(words: Int32Array, unsigned: boolean, low: bigint, high: bigint, truths: Uint8Array): void {
  const flip = unsigned ? 1 << 31 : 0;
  const bounds = new Int32Array(BigInt64Array.of(low, high).buffer);
  const lowRest = bounds[0]! ^ (1 << 31);
  const lowTop = bounds[1]! ^ flip;
  const highRest = bounds[2]! ^ (1 << 31);
  const highTop = bounds[3]! ^ flip;
  for (let row = 0; row < truths.length; row++) {
    const top = words[row * 2 + 1]! ^ flip;
    const rest = words[row * 2]! ^ (1 << 31);
    if (
      (top > lowTop || (top === lowTop && rest >= lowRest)) &&
      (top < highTop || (top === highTop && rest <= highRest))
    )
      truths[row] = TRUE;
  }
}
