// The aggregate functions. Each keeps a few numbers for each group, and skips nulls. NaN is a value, and spreads.
import { DataType, Decimal, Float64, Int64, Uint64 } from "apache-arrow";
import { buildColumn, Unfit } from "../columns/build.ts";
import { type Column, isValid, nullColumn } from "../columns/column.ts";
import { formatDecimal } from "../columns/decimals.ts";
import { concatColumns, gather } from "../columns/gather.ts";
import { withRoom } from "../columns/interner.ts";
import { integersOf, isBig, isUnsigned, wordsOf } from "../columns/numbers.ts";
import { comparatorOf, hasOrder, unscaledOf } from "../columns/order.ts";
import { floatsOf } from "../columns/read-values.ts";
import { Selection } from "../columns/selection.ts";
import { FirnError } from "../errors.ts";
import { quote } from "../wording.ts";
import { addDoubles, addHalves, bestDoubles } from "./loops.ts";
import { wrongType } from "./value-tests.ts";

export const FUNCTIONS = ["count", "sum", "mean", "min", "max", "first", "last", "std"] as const;
export type AggregateFunction = (typeof FUNCTIONS)[number];

/** Its columns have no dictionary at the top. */
export interface Reducer {
  /** `groups` has each row's group; all are below `groupCount`. */
  add(column: Column, groups: Int32Array, groupCount: number): void;
  finish(groupCount: number): Column;
}

export function reducerOf(name: string, type: DataType, fn: AggregateFunction): Reducer {
  if (fn === "count") return counter();
  if (fn === "first" || fn === "last") return picker(type, (column) => bestBy(column, fn === "last"));
  if (fn === "min" || fn === "max") {
    if (!hasOrder(type)) throw wrongType(name, type, `has no ${fn}`);
    return picker(type, (column) => extreme(column, fn === "min" ? -1 : 1));
  }
  if (![DataType.isInt, DataType.isFloat, DataType.isDecimal, DataType.isNull].some((is) => is(type)))
    throw wrongType(name, type, `has no ${fn}`);
  if (fn === "std") return deviation(type);
  if (DataType.isFloat(type) || DataType.isNull(type)) return floatSum(fn);
  return exactSum(name, type, fn);
}

/** Some numbers for each group, of which the first counts its values. */
class Tally {
  cells = new Float64Array(0);
  readonly #width: number;

  constructor(width: number) {
    this.#width = width;
  }

  roomFor(groupCount: number): Float64Array {
    this.cells = withRoom(this.cells, groupCount * this.#width);
    return this.cells;
  }

  /** Null for a group with fewer than `least` values. */
  map<T>(groupCount: number, least: number, value: (at: number, group: number) => T): (T | null)[] {
    const cells = this.roomFor(groupCount);
    return Array.from({ length: groupCount }, (_, group) =>
      cells[group * this.#width]! < least ? null : value(group * this.#width, group),
    );
  }
}

function counter(): Reducer {
  const tally = new Tally(1);
  return {
    add(column, groups, groupCount) {
      const cells = tally.roomFor(groupCount);
      for (let row = 0; row < groups.length; row++) if (isValid(column, row)) cells[groups[row]!]!++;
    },
    finish: (groupCount) =>
      buildColumn(
        new Int64(),
        tally.map(groupCount, 0, (at) => tally.cells[at]),
      ),
  };
}

function floatSum(fn: "sum" | "mean"): Reducer {
  const tally = new Tally(3);
  return {
    add(column, groups, groupCount) {
      addDoubles(tally.roomFor(groupCount), groups, doublesOf(column), column.validity);
    },
    finish(groupCount) {
      const total = (at: number): number =>
        tally.cells[at + 1]! + (Number.isFinite(tally.cells[at + 1]) ? tally.cells[at + 2]! : 0);
      return buildColumn(
        new Float64(),
        tally.map(groupCount, 1, (at) => total(at) / (fn === "mean" ? tally.cells[at]! : 1)),
      );
    },
  };
}

/** Sums the halves of integers as doubles, and moves them into a bigint before they could lose a bit. */
function exactSum(name: string, type: DataType, fn: "sum" | "mean"): Reducer {
  const tally = new Tally(3);
  const carried = new Map<number, bigint>();
  const totalOf = (group: number): bigint =>
    (carried.get(group) ?? 0n) + (BigInt(tally.cells[group * 3 + 1]!) << 32n) + BigInt(tally.cells[group * 3 + 2]!);
  const scale = DataType.isDecimal(type) ? type.scale : 0;
  return {
    add(column, groups, groupCount) {
      const cells = tally.roomFor(groupCount);
      if (DataType.isDecimal(type)) {
        const unscaled = unscaledOf(column);
        for (let row = 0; row < groups.length; row++) {
          if (!isValid(column, row)) continue;
          cells[groups[row]! * 3]!++;
          carried.set(groups[row]!, (carried.get(groups[row]!) ?? 0n) + unscaled(row));
        }
        return;
      }
      const words = wordsOf(column);
      for (let row = 0; row < groups.length; row++) {
        row = addHalves(cells, groups, words, isUnsigned(type), column.validity, row);
        const group = groups[row];
        if (group === undefined) break;
        carried.set(group, totalOf(group));
        cells.fill(0, group * 3 + 1, group * 3 + 3);
      }
    },
    finish(groupCount) {
      const totals = tally.map(groupCount, 1, (_, group) => formatDecimal(totalOf(group), scale));
      if (fn === "mean")
        return buildColumn(
          new Float64(),
          totals.map((total, group) => total && Number(total) / tally.cells[group * 3]!),
        );
      const wide = DataType.isDecimal(type) && type.bitWidth === 256;
      try {
        if (DataType.isDecimal(type)) return buildColumn(new Decimal(scale, wide ? 76 : 38, wide ? 256 : 128), totals);
        return buildColumn(
          isUnsigned(type) && DataType.isInt(type) && type.bitWidth === 64 ? new Uint64() : new Int64(),
          totals.map((total) => total && BigInt(total)),
        );
      } catch (error) {
        if (!(error instanceof Unfit)) throw error;
        throw new FirnError(
          "E_LIMIT",
          `The sum of ${quote(name)} is ${totals[error.row]}, which is too large for its type. Take the mean, or use smaller groups.`,
        );
      }
    },
  };
}

/** Of a sample, by Welford's method. */
function deviation(type: DataType): Reducer {
  const tally = new Tally(3);
  const origins: bigint[] = [];
  return {
    add(column, groups, groupCount) {
      const [cells, values] = [
        tally.roomFor(groupCount),
        DataType.isFloat(type) || DataType.isNull(type) ? doublesOf(column) : offsetsOf(column, groups, origins),
      ];
      for (let row = 0; row < values.length; row++) {
        if (!isValid(column, row)) continue;
        const at = groups[row]! * 3;
        const offset = values[row]! - cells[at + 1]!;
        cells[at + 1]! += offset / ++cells[at]!;
        cells[at + 2]! += offset * (values[row]! - cells[at + 1]!);
      }
    },
    finish: (groupCount) =>
      buildColumn(
        new Float64(),
        tally.map(groupCount, 2, (at) => Math.sqrt(tally.cells[at + 2]! / (tally.cells[at]! - 1))),
      ),
  };
}

/** Sets `best` to each group's best row, plus one, where it was 0. It gives the groups that have such a row. */
type Choose = (groups: Int32Array, best: Int32Array) => number[];

function extreme(column: Column, direction: 1 | -1): Choose {
  if (DataType.isFloat(column.type))
    return (groups, best) => bestDoubles(best, groups, doublesOf(column), direction, column.validity);
  const compare = comparatorOf(column);
  return bestBy(column, (row, best) => compare(row, best) * direction > 0);
}

/** `beats` says whether a row is better than an earlier one, or that it always or never is. */
function bestBy(column: Column, beats: boolean | ((row: number, best: number) => boolean)): Choose {
  const hasNulls = column.nullCount > 0;
  return (groups, best) => {
    const seen: number[] = [];
    for (let row = 0; row < groups.length; row++) {
      if (hasNulls && !isValid(column, row)) continue;
      const group = groups[row]!;
      if (best[group] === 0) seen.push(group);
      else if (beats === false || (beats !== true && !beats(row, best[group]! - 1))) continue;
      best[group] = row + 1;
    }
    return seen;
  };
}

/** Keeps one row of each group from each batch, and picks again among those once they are many. */
function picker(type: DataType, chooser: (column: Column) => Choose): Reducer {
  let held: { column: Column; groups: number[] }[] = [];
  let heldRows = 0;
  /** For each group, its best row so far in the column at hand, plus one. It is all zero between calls. */
  let best = new Int32Array(0);
  function pick(column: Column, groups: Int32Array): void {
    const [seen, rows] = [chooser(column)(groups, best), new Selection()];
    for (const group of seen) {
      rows.add(0, best[group]! - 1);
      best[group] = 0;
    }
    held.push({ column: gather([column], rows), groups: seen });
    heldRows += seen.length;
  }
  function pickAgain(): void {
    const [column, groups] = [
      concatColumns([nullColumn(type, 0), ...held.map((each) => each.column)]),
      Int32Array.from(held.flatMap((each) => each.groups)),
    ];
    [held, heldRows] = [[], 0];
    pick(column, groups);
  }
  return {
    add(column, groups, groupCount) {
      best = withRoom(best, groupCount);
      pick(column, groups);
      if (heldRows > 2 * groupCount + 4096) pickAgain();
    },
    finish(groupCount) {
      pickAgain();
      const [{ column, groups }, rowOf, rows] = [held[0]!, new Int32Array(groupCount).fill(-1), new Selection()];
      for (const [row, group] of groups.entries()) rowOf[group] = row;
      for (const row of rowOf) rows.add(row < 0 ? 1 : 0, Math.max(row, 0));
      return gather([column, nullColumn(type, 1)], rows);
    },
  };
}

function doublesOf(column: Column): Float64Array {
  const floats = DataType.isNull(column.type) ? [] : floatsOf(column);
  return floats instanceof Float64Array ? floats : new Float64Array(floats);
}

/** Integers and decimals, less their group's first: as doubles, large ones that lie close would all be the same. */
function offsetsOf(column: Column, groups: Int32Array, origins: bigint[]): Float64Array {
  const { type } = column;
  const integers = DataType.isDecimal(type) ? undefined : integersOf(column);
  if (integers && !isBig(integers)) return new Float64Array(integers);
  const [read, unit] = [
    integers ? (row: number): bigint => integers[row]! : unscaledOf(column),
    DataType.isDecimal(type) ? 10 ** type.scale : 1,
  ];
  return new Float64Array(column.length).map((_, row) => {
    if (!isValid(column, row)) return 0;
    origins[groups[row]!] ??= read(row);
    return Number(read(row) - origins[groups[row]!]!) / unit;
  });
}
