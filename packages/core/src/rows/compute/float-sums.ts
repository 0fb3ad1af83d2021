import { viewAs } from "../columns/column.ts";
import { nearestDoubles } from "../columns/order.ts";
import { doublesOf } from "../columns/read-values.ts";
import { type Accumulator, doublesColumn, Tally } from "./accumulator.ts";
import { addDoubles, multiply, reaches } from "./loops.ts";

/** No number of rows that a table can have adds up lesser values to an infinity. */
const HUGE = 2 ** 960;
/** Huge values are summed apart, multiplied by this twice. That brings even the product of two into range. */
const SHRINK = 2 ** -544;

type SumState = readonly [usual: Float64Array, huge: Float64Array];

/** `value`, or if it `isShrunk`, that divided twice by `SHRINK`. */
interface Total {
  readonly value: number;
  readonly isShrunk: boolean;
}

/** It keeps what rounding takes from each sum, so that the order of the rows hardly matters. */
class Sums {
  readonly usual = new Tally(Float64Array, 3);
  readonly #huge = new Tally(Float64Array, 3);

  /** `shrunk` gives a row's value multiplied by `SHRINK` twice. */
  add(values: Float64Array, groups: Int32Array, groupCount: number, shrunk?: (row: number) => number): void {
    let usual = values;
    if (reaches(values, HUGE)) {
      const isHuge = (value: number): boolean => Math.abs(value) >= HUGE;
      const huge = values.map((value, row) => (isHuge(value) ? (shrunk?.(row) ?? value * SHRINK * SHRINK) : 0));
      addDoubles(this.#huge.roomFor(groupCount), groups, huge);
      usual = values.map((value) => (isHuge(value) ? 0 : value));
    }
    addDoubles(this.usual.roomFor(groupCount), groups, usual);
  }

  state(groupCount: number): SumState {
    return [this.usual.roomFor(groupCount), this.#huge.cells];
  }

  merge([usual, huge]: SumState, groups: Int32Array, groupCount: number): void {
    mergeCells(this.usual.roomFor(groupCount), usual, groups);
    if (huge.length > 0) mergeCells(this.#huge.roomFor(groupCount), huge, groups);
  }

  of(group: number): Total {
    const [usual, huge] = [sumIn(this.usual.cells, group), sumIn(this.#huge.cells, group)];
    return huge === 0 ? { value: usual, isShrunk: false } : { value: huge + usual * SHRINK * SHRINK, isShrunk: true };
  }
}

export function floatSum(fn: "sum" | "mean"): Accumulator<SumState> {
  const sums = new Sums();
  const result = (group: number): number =>
    ratio(sums.of(group), { value: fn === "mean" ? sums.usual.cells[3 * group]! : 1, isShrunk: false });
  return {
    tallies: [sums.usual],
    add: (column, groups, groupCount, { allocate }) => sums.add(doublesOf(column, allocate), groups, groupCount),
    state: (groupCount) => sums.state(groupCount),
    merge: (state, groups, groupCount) => sums.merge(state, groups, groupCount),
    finish: (groups) => doublesColumn(groups, sums.usual.reaching(groups, 1), result),
  };
}

/** NaN where the weights add up to zero. */
export function weightedMean(): Accumulator<readonly [SumState, SumState]> {
  const [products, weights] = [new Sums(), new Sums()];
  const result = (group: number): number =>
    weights.of(group).value === 0 ? Number.NaN : ratio(products.of(group), weights.of(group));
  return {
    tallies: [products.usual, weights.usual],
    add(column, groups, groupCount, more) {
      const [x, w] = [nearestDoubles(column, more.allocate), nearestDoubles(more.second!, more.allocate)];
      const each = viewAs(Float64Array, more.allocate(8 * groups.length));
      multiply(x, w, each);
      products.add(each, groups, groupCount, (row) => x[row]! * SHRINK * (w[row]! * SHRINK) || each[row]!);
      weights.add(w, groups, groupCount);
    },
    state: (groupCount) => [products.state(groupCount), weights.state(groupCount)],
    merge(state, groups, groupCount) {
      products.merge(state[0], groups, groupCount);
      weights.merge(state[1], groups, groupCount);
    },
    finish: (groups) => doublesColumn(groups, weights.usual.reaching(groups, 1), result),
  };
}

/** `other` may stop short of its last groups. */
function mergeCells(cells: Float64Array, other: Float64Array, groups: Int32Array): void {
  const sums = new Float64Array(groups.length);
  for (let from = 0; from < groups.length; from++) sums[from] = other[3 * from + 1] ?? 0;
  addDoubles(cells, groups, sums);
  for (let from = 0; from < groups.length; from++) {
    // Each sum was counted as one value.
    cells[3 * groups[from]!]! += (other[3 * from] ?? 0) - 1;
    cells[3 * groups[from]! + 2]! += other[3 * from + 2] ?? 0;
  }
}

function sumIn(cells: Float64Array, group: number): number {
  if (3 * group + 2 >= cells.length) return 0;
  const sum = cells[3 * group + 1]!;
  return sum + (Number.isFinite(sum) ? cells[3 * group + 2]! : 0);
}

/** The steps are in an order in which none leaves the range of a double unless the result does. */
function ratio(above: Total, below: Total): number {
  if (above.isShrunk === below.isShrunk) return above.value / below.value;
  return above.isShrunk
    ? above.value / (below.value * SHRINK) / SHRINK
    : ((above.value * SHRINK) / below.value) * SHRINK;
}
