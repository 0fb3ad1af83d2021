// A comparison, for one type. Each comes down to an interval of that type's own values, so no row is ever rounded.

import { isUint8Array } from "node:util/types";
import { Binary, DataType, Float64, Int32 } from "apache-arrow";
import { FirnError, messageOf } from "../../base/errors.ts";
import { compare, firstWhere } from "../../base/lists.ts";
import { withRoom } from "../../base/memory.ts";
import { ceilDiv, floorDiv, hasUnit, isInstant, nsPerTick } from "../../base/time/iso.ts";
import { show } from "../../base/wording.ts";
import { getBit } from "../columns/bits.ts";
import { buildColumn } from "../columns/build.ts";
import { starts } from "../columns/cell-key.ts";
import { asBuffer, bytesOf, type Column, makeColumn } from "../columns/column.ts";
import { parseDecimal } from "../columns/decimals.ts";
import { Interner } from "../columns/interner.ts";
import { dataViewOf, holdsIntegers, integerRange, integersOf, writeWide } from "../columns/numbers.ts";
import { compareBytes, unscaledOf } from "../columns/order.ts";
import { doublesOf, floatsOf } from "../columns/read-values.ts";
import { holdsBytes, isText, layoutOf, widthOf } from "../columns/types.ts";
import { extentOf } from "../table/range.ts";
import { bytesOrderKey } from "../table/statistics.ts";
import { literalOf } from "./filter-text.ts";
import { BEYOND, exactly } from "./numeric.ts";
import { type Comparand, type Comparison, isSpan, isWord, type Literal } from "./syntax.ts";
import { wrongType } from "./term.ts";
import { markDoubles, markIntegers, markWhere, TRUE } from "./truths.ts";

export interface ValueTest {
  /** Sets `truths` to TRUE for the rows that pass, where it is FALSE or TRUE. It may do anything with a null row. */
  mark(column: Column, truths: Uint8Array): void;
  /** Whatever passes has an order key within one of these pairs; whatever has one strictly between a pair passes. */
  readonly keys?: readonly (readonly [number, number])[];
  /** It costs more for each value than finding the distinct ones does. */
  readonly isCostly?: boolean;
}

/** A test of one value, with the cells that pass if it is a test for equality. */
interface Comparing extends Required<Pick<ValueTest, "mark" | "keys">> {
  readonly passing?: readonly [least: Cell, most: Cell];
}

/** A value as it is stored. Bytes are a Latin-1 string. */
type Cell = number | bigint | string;

const NOTHING: Comparing = { mark() {}, keys: [] };
const [DOUBLE, ID] = [new Float64(), new Int32()];
/** A longer list is looked up in, and not gone through. */
const MAX_LISTED = 4;

/** `label` names the column in a message. */
export function valueTest(label: string, type: DataType, kind: Comparison, given: Comparand): Comparing {
  const value = isWord(given) ? literalOf(given, type) : given;
  const isNumber = typeof value === "number" || typeof value === "bigint";
  if (DataType.isNull(type)) return NOTHING;
  if (isSpan(value)) {
    if (!hasUnit(type) || isInstant(type)) throw wrongType({ label, type }, "does not compare with a length of time");
    const { nanoseconds } = value;
    return integerTest(type, ...interval(kind, { earliest: nanoseconds, latest: nanoseconds }, nsPerTick(type)));
  }
  if (isInstant(type)) return integerTest(type, ...interval(kind, timeExtent(label, type, value), nsPerTick(type)));
  if (DataType.isFloat(type) && isNumber) return floatTest(kind, widthOf(type) < 8 ? asFloat32(value) : value);
  if (
    DataType.isDecimal(type)
      ? isNumber || (typeof value === "string" && parseDecimal(value))
      : holdsIntegers(type) && isNumber
  ) {
    if (Number.isNaN(value)) return integerTest(type, 1n, 0n);
    const { digits, exponent } = exactly(value as number | bigint | string, type);
    const shift = exponent + (DataType.isDecimal(type) ? type.scale : 0);
    const scaled = digits * 10n ** BigInt(Math.max(shift, 0));
    const unit = 10n ** BigInt(Math.max(-shift, 0));
    return integerTest(type, ...interval(kind, { earliest: scaled, latest: scaled }, unit));
  }
  if (DataType.isBool(type) && typeof value === "boolean") {
    const mark: ValueTest["mark"] = ({ values }, truths) =>
      markWhere(truths, (row) => holds(kind, Number(getBit(values, row)) - Number(value)));
    return { mark, keys: [[-Infinity, Infinity]] };
  }
  if (holdsBytes(type) && (isText(type) ? typeof value === "string" : isUint8Array(value)))
    return bytesTest(kind, Buffer.from(value as string));
  throw wrongType({ label, type }, `does not compare with ${show(value)}`);
}

/** Whether a value is one of many. */
export function setTest(label: string, type: DataType, values: readonly Comparand[]): ValueTest {
  const tests = [...new Set(values)]
    .map((value) => valueTest(label, type, "eq", value))
    .filter((test) => test !== NOTHING);
  const keys = tests.flatMap((test) => test.keys);
  if (tests.length <= MAX_LISTED || DataType.isBool(type)) {
    const mark: ValueTest["mark"] = (column, truths) => {
      for (const test of tests) test.mark(column, truths);
    };
    return { mark, keys };
  }
  const passing = tests.map((test) => test.passing!);
  if (passing.every(([least, most]) => least === most)) {
    const members = new Interner();
    const cells = passing.map(([cell]) => cell);
    members.intern(bytesColumn(type, cells));
    let ids = new Int32Array(0);
    const mark: ValueTest["mark"] = (column, truths) => {
      const { length } = column;
      const doubles = DataType.isFloat(type) && makeColumn(DOUBLE, length, { values: bytesOf(doublesOf(column)) });
      ids = withRoom(ids, length);
      const found = members.find(doubles || { ...column, validity: undefined }, ids.subarray(0, length));
      markIntegers(makeColumn(ID, length, { values: bytesOf(found) }), 0n, BigInt(members.size), truths);
    };
    return { mark, keys };
  }
  // A day without a time stands for many values, so these are intervals, which may overlap.
  const intervals = (passing as (readonly [bigint, bigint])[]).sort(([a], [b]) => compare(a, b));
  const reach: bigint[] = [];
  for (const [, most] of intervals) reach.push(reach.length > 0 && reach.at(-1)! > most ? reach.at(-1)! : most);
  const mark: ValueTest["mark"] = (column, truths) => {
    const integers = integersOf(column);
    markWhere(truths, (row) => {
      const started = firstWhere(intervals.length, (at) => intervals[at]![0] > integers[row]!);
      return started > 0 && integers[row]! <= reach[started - 1]!;
    });
  };
  return { mark, keys, isCostly: true };
}

/** The bytes that a column of the type has for these values. Floats are doubles, and zero has two forms. */
function bytesColumn(type: DataType, cells: readonly Cell[]): Column {
  const bytesOfCell = (cell: Cell): Uint8Array[] => {
    if (typeof cell === "string") return [Buffer.from(cell, "latin1")];
    if (typeof cell === "number") return (cell === 0 ? [0, -0] : [cell]).map((each) => bytesOf(Float64Array.of(each)));
    const bytes = new Uint8Array(Math.max(widthOf(type), 4));
    writeWide(dataViewOf(bytes), 0, bytes.length, cell);
    return [bytes.subarray(0, widthOf(type))];
  };
  return buildColumn(new Binary(), cells.flatMap(bytesOfCell));
}

function timeExtent(label: string, type: DataType, value: Literal): { earliest: bigint; latest: bigint } {
  try {
    return extentOf(value, type, `The value for ${label}`);
  } catch (error) {
    throw new FirnError("E_SCHEMA", messageOf(error));
  }
}

/** The integers that pass, where one of them is `unit` of the extent's. */
function interval(
  kind: Comparison,
  { earliest, latest }: { earliest: bigint; latest: bigint },
  unit: bigint,
): [bigint, bigint] {
  const first = ceilDiv(earliest, unit);
  const last = floorDiv(latest, unit);
  const ends = {
    eq: [first, last],
    lt: [-BEYOND, first - 1n],
    le: [-BEYOND, last],
    gt: [last + 1n, BEYOND],
    ge: [first, BEYOND],
  };
  return ends[kind] as [bigint, bigint];
}

function integerTest(type: DataType, least: bigint, most: bigint): Comparing {
  const [floor, ceiling] = integerRange(type);
  const low = least < floor ? floor : least;
  const high = most > ceiling ? ceiling : most;
  if (low > high) return NOTHING;
  const mark: ValueTest["mark"] = (column, truths) => {
    if (DataType.isDecimal(type)) {
      const unscaled = unscaledOf(column);
      return markWhere(truths, (row) => unscaled(row) >= low && unscaled(row) <= high);
    }
    markIntegers(column, low, high, truths);
  };
  // Half a step further, so that a value at an end lies strictly within, wherever doubles are fine enough for that.
  return { mark, keys: [[widened(least, -0.5), widened(most, 0.5)]], passing: [low, high] };
}

function widened(end: bigint, step: number): number {
  return Math.abs(Number(end)) < 2 ** 51 ? Number(end) + step : Number(end);
}

/** As SQL does, so that 20.1 finds the row that is shown as 20.1. */
function asFloat32(value: number | bigint): number | bigint {
  const rounded = Math.fround(Number(value));
  return Number.isFinite(rounded) ? rounded : value;
}

function floatTest(kind: Comparison, value: number | bigint): Comparing {
  const near = Number(value);
  // JavaScript compares a bigint with a double exactly.
  const below = near < value ? near : step(near, -1);
  const above = near > value ? near : step(near, 1);
  const floor = near <= value ? near : below;
  const ceiling = near >= value ? near : above;
  const ends = {
    eq: [ceiling, floor],
    lt: [-Infinity, below],
    le: [-Infinity, floor],
    gt: [above, Infinity],
    ge: [ceiling, Infinity],
  };
  const [low, high] = ends[kind] as [number, number];
  const mark: ValueTest["mark"] = (column, truths) => markDoubles(floatsOf(column), low, high, truths);
  return low <= high ? { mark, keys: [[low, high]], passing: [low, high] } : NOTHING;
}

/** The next double up or down; NaN if there is none. */
function step(value: number, direction: 1 | -1): number {
  if (value === 0) return direction * Number.MIN_VALUE;
  if (Number.isNaN(value)) return value;
  const doubles = Float64Array.of(value);
  new BigInt64Array(doubles.buffer)[0]! += BigInt(direction * Math.sign(value));
  return doubles[0]!;
}

function bytesTest(kind: Comparison, wanted: Uint8Array): Comparing {
  const key = bytesOrderKey(wanted);
  const mark: ValueTest["mark"] = (column, truths) => {
    if (kind === "eq" && layoutOf(column.type) === "bytes") return markEqual(column, wanted, truths);
    const start = starts(column);
    markWhere(truths, (row) =>
      holds(kind, compareBytes(column.values, start(row), start(row + 1), wanted, 0, wanted.length)),
    );
  };
  const low = kind === "lt" || kind === "le" ? -Infinity : key;
  const high = kind === "gt" || kind === "ge" ? Infinity : key;
  const cell = asBuffer(wanted).toString("latin1");
  return { mark, keys: [[low, high]], passing: [cell, cell] };
}

/** An `order` of NaN passes no comparison. */
export function holds(kind: Comparison, order: number): boolean {
  if (order === 0) return kind !== "lt" && kind !== "gt";
  return order < 0 ? kind === "lt" || kind === "le" : order > 0 && (kind === "gt" || kind === "ge");
}

function markEqual({ offsets, values }: Column, wanted: Uint8Array, truths: Uint8Array): void {
  for (let row = 0; row < truths.length; row++) {
    const start = offsets[row]!;
    if (offsets[row + 1]! - start !== wanted.length) continue;
    // From the end, where names with a common start differ.
    let left = wanted.length;
    while (left > 0 && values[start + left - 1] === wanted[left - 1]) left--;
    if (left === 0) truths[row] = TRUE;
  }
}
