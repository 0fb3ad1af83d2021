// The aggregates that add up: counts, exact sums and their means, and deviations.
import { DataType, Decimal, Int64, Uint64 } from "apache-arrow";
import { FirnError } from "../../base/errors.ts";
import { quote } from "../../base/wording.ts";
import { getBit } from "../columns/bits.ts";
import { buildColumn, Unfit } from "../columns/build.ts";
import type { Column } from "../columns/column.ts";
import { bytesOf, makeColumn } from "../columns/column.ts";
import { formatDecimal } from "../columns/decimals.ts";
import { integersOf, isBig, isUnsigned, wordsOf } from "../columns/numbers.ts";
import { unscaledOf } from "../columns/order.ts";
import { doublesOf } from "../columns/read-values.ts";
import { type Accumulator, countsColumn, doublesColumn, Tally } from "./accumulator.ts";
import { addCounts, addHalves } from "./loops.ts";

/** Numbers for each group, and for some groups a bigint. */
interface WideState {
  readonly cells: Float64Array;
  readonly wide: ReadonlyMap<number, bigint>;
}

/** This many halves of 32 bits add up to less than 2^51, which two doubles can add without losing a bit. */
const ROWS_BETWEEN_CARRIES = 2 ** 19;
const MAX_HALF = 2 ** 51;

export function counter(): Accumulator<Float64Array> {
  const tally = new Tally(Float64Array);
  return {
    tallies: [tally],
    add: (_, groups, groupCount) => addCounts(tally.roomFor(groupCount), groups),
    state: (groupCount) => tally.roomFor(groupCount),
    merge(counts, groups, groupCount) {
      const cells = tally.roomFor(groupCount);
      for (let from = 0; from < groups.length; from++) cells[groups[from]!]! += counts[from]!;
    },
    finish: (groups) => countsColumn(groups, tally.cells),
  };
}

/** Sums the halves of integers as doubles, and moves them into a bigint before they could lose a bit. */
export function exactSum(name: string, type: DataType, fn: "sum" | "mean"): Accumulator<WideState> {
  const tally = new Tally(Float64Array, 3);
  const carried = new Map<number, bigint>();
  const isUint64 = isUnsigned(type) && DataType.isInt(type) && type.bitWidth === 64;
  let rowsSinceCarry = 0;
  const carry = (group: number, amount: bigint): void => {
    carried.set(group, (carried.get(group) ?? 0n) + amount);
  };
  const halvesOf = (group: number): bigint =>
    BigInt(tally.cells[group * 3 + 1]!) + (BigInt(tally.cells[group * 3 + 2]!) << 32n);
  const carryIfLarge = (group: number): void => {
    const { cells } = tally;
    if (cells[group * 3 + 1]! < MAX_HALF && Math.abs(cells[group * 3 + 2]!) < MAX_HALF) return;
    carry(group, halvesOf(group));
    cells.fill(0, group * 3 + 1, group * 3 + 3);
  };
  return {
    tallies: [tally],
    add(column, groups, groupCount, { allocate }) {
      const cells = tally.roomFor(groupCount);
      if (DataType.isDecimal(type)) {
        const unscaled = unscaledOf(column);
        for (let row = 0; row < groups.length; row++) {
          cells[groups[row]! * 3]!++;
          carry(groups[row]!, unscaled(row));
        }
        return;
      }
      const words = wordsOf(column, allocate);
      addHalves(cells, groups, words);
      // Its high half was taken as signed.
      for (let row = 0; isUint64 && row < groups.length; row++)
        if (words[2 * row + 1]! < 0) cells[3 * groups[row]! + 2]! += 2 ** 32;
      rowsSinceCarry += groups.length;
      if (rowsSinceCarry < ROWS_BETWEEN_CARRIES) return;
      for (let group = 0; group < groupCount; group++) carryIfLarge(group);
      rowsSinceCarry = 0;
    },
    state: (groupCount) => ({ cells: tally.roomFor(groupCount), wide: carried }),
    merge(other, groups, groupCount) {
      const cells = tally.roomFor(groupCount);
      for (let from = 0; from < groups.length; from++) {
        for (let cell = 0; cell < 3; cell++) cells[3 * groups[from]! + cell]! += other.cells[3 * from + cell]!;
        carryIfLarge(groups[from]!);
      }
      for (const [from, amount] of other.wide) carry(groups[from]!, amount);
    },
    finish(groups) {
      const { cells } = tally;
      const validity = tally.reaching(groups, 1);
      const totalOf = (group: number): bigint => (carried.get(group) ?? 0n) + halvesOf(group);
      const nearest = (group: number): number => {
        if (carried.size === 0) return cells[3 * group + 1]! + cells[3 * group + 2]! * 2 ** 32;
        return Number(DataType.isDecimal(type) ? formatDecimal(totalOf(group), type.scale) : totalOf(group));
      };
      if (fn === "mean") return doublesColumn(groups, validity, (group) => nearest(group) / cells[3 * group]!);
      const values = carried.size === 0 && !DataType.isDecimal(type) && joinedHalves(cells, groups, isUint64);
      if (values) return makeColumn(isUint64 ? new Uint64() : new Int64(), groups.length, { validity, values });
      const totals = Array.from(groups, (group, at) => (getBit(validity, at) ? totalOf(group) : null));
      return exactColumn(name, type, isUint64, totals);
    },
  };
}

/** The sums in 8 bytes each, unless one does not fit. */
function joinedHalves(cells: Float64Array, groups: Int32Array, isUint64: boolean): Uint8Array | undefined {
  const words = new Int32Array(2 * groups.length);
  for (let at = 0; at < groups.length; at++) {
    const low = cells[3 * groups[at]! + 1]!;
    const high = cells[3 * groups[at]! + 2]! + Math.floor(low / 2 ** 32);
    if (high !== (isUint64 ? high >>> 0 : high | 0)) return undefined;
    words[2 * at] = low;
    words[2 * at + 1] = high;
  }
  return bytesOf(words);
}

function exactColumn(name: string, type: DataType, isUint64: boolean, totals: readonly (bigint | null)[]): Column {
  const values = DataType.isDecimal(type)
    ? totals.map((total) => (total === null ? null : formatDecimal(total, type.scale)))
    : totals;
  try {
    if (!DataType.isDecimal(type)) return buildColumn(isUint64 ? new Uint64() : new Int64(), values);
    const isWide = type.bitWidth === 256;
    return buildColumn(new Decimal(type.scale, isWide ? 76 : 38, isWide ? 256 : 128), values);
  } catch (error) {
    if (!(error instanceof Unfit)) throw error;
    throw new FirnError(
      "E_LIMIT",
      `The sum of ${quote(name)} is ${values[error.row]}, which is too large for its type. Take the mean, or use smaller groups.`,
    );
  }
}

/**
 * Of a sample, by Welford's method: the cells are a count, a mean and a sum of squares. Large integers and decimals are
 * counted from their group's first, since as doubles those that lie close would all be the same.
 */
export function deviation(type: DataType): Accumulator<WideState> {
  const tally = new Tally(Float64Array, 3);
  const origins = new Map<number, bigint>();
  const unit = DataType.isDecimal(type) ? 10 ** type.scale : 1;
  const fromOrigin = (group: number, value: bigint): number => {
    if (!origins.has(group)) origins.set(group, value);
    return Number(value - origins.get(group)!) / unit;
  };
  function valuesOf(column: Column, groups: Int32Array): Float64Array {
    if (DataType.isFloat(type)) return doublesOf(column);
    const integers = DataType.isDecimal(type) ? undefined : integersOf(column);
    if (integers && !isBig(integers)) return new Float64Array(integers);
    const read = integers ? (row: number): bigint => integers[row]! : unscaledOf(column);
    return new Float64Array(column.length).map((_, row) => fromOrigin(groups[row]!, read(row)));
  }
  return {
    tallies: [tally],
    add(column, groups, groupCount) {
      const cells = tally.roomFor(groupCount);
      const values = valuesOf(column, groups);
      for (let row = 0; row < values.length; row++) {
        const at = groups[row]! * 3;
        const offset = values[row]! - cells[at + 1]!;
        cells[at + 1]! += offset / ++cells[at]!;
        cells[at + 2]! += offset * (values[row]! - cells[at + 1]!);
      }
    },
    state: (groupCount) => ({ cells: tally.roomFor(groupCount), wide: origins }),
    merge(other, groups, groupCount) {
      const cells = tally.roomFor(groupCount);
      for (let from = 0; from < groups.length; from++) {
        const count = other.cells[3 * from]!;
        if (count === 0) continue;
        const at = 3 * groups[from]!;
        const origin = other.wide.get(from);
        const mean = other.cells[3 * from + 1]! + (origin === undefined ? 0 : fromOrigin(groups[from]!, origin));
        const offset = mean - cells[at + 1]!;
        const share = count / (cells[at]! + count);
        cells[at + 2]! += other.cells[3 * from + 2]! + offset * (offset * cells[at]! * share);
        cells[at + 1]! += offset * share;
        cells[at]! += count;
      }
    },
    finish: (groups) =>
      doublesColumn(groups, tally.reaching(groups, 2), (group) =>
        Math.sqrt(tally.cells[3 * group + 2]! / (tally.cells[3 * group]! - 1)),
      ),
  };
}
