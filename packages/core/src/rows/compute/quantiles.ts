import { COST, type Pace } from "../../base/pace.ts";
import { nearestDoubles } from "../columns/order.ts";
import { lookUp } from "../columns/rows.ts";
import type { Accumulator } from "./accumulator.ts";
import { doublesColumn, Tally } from "./accumulator.ts";

interface Held {
  readonly values: Float64Array;
  readonly groups: Int32Array;
}

/** Fewer values are sorted. */
const MIN_PARTITIONED = 128;
const COST_EACH = 4 * COST.key;

/** The value below which `share` of a group's values lie. Between two values it is on the straight line through them. */
export function quantile(share: number): Accumulator<readonly Held[]> {
  const held: Held[] = [];
  /** The number of each group's values, and the result. */
  const results = new Tally(Float64Array, 2);
  return {
    tallies: [],
    add(column, groups, _, { allocate }) {
      held.push({ values: nearestDoubles(column, allocate).slice(), groups: groups.slice() });
    },
    state: () => held,
    mergeCost: COST.key,
    merge(others, ids) {
      for (const { values, groups } of others) held.push({ values, groups: lookUp(ids, groups) });
    },
    async afterMerges(groupCount, pace) {
      const { values, ends } = await byGroup(held.splice(0), groupCount, pace);
      const [cells, rows] = [results.roomFor(groupCount), pace.counter(2 * COST.value)];
      for (let group = 0, start = 0; group < groupCount; start = ends[group++]!) {
        if (rows.isDue()) await rows.pause();
        const own = values.subarray(start, ends[group]);
        cells[2 * group] = own.length;
        cells[2 * group + 1] =
          own.length < MIN_PARTITIONED ? quantileOfFew(own, share) : await quantileOf(own, share, pace);
      }
    },
    finish: (groups) => doublesColumn(groups, results.reaching(groups, 1), (group) => results.cells[2 * group + 1]!),
  };
}

/** A counting sort. Each group's values end at its place in `ends`. */
async function byGroup(
  held: readonly Held[],
  groupCount: number,
  pace: Pace,
): Promise<{ values: Float64Array; ends: Float64Array }> {
  const next = new Float64Array(groupCount + 1);
  for (const { groups } of held) {
    await pace.before(groups.length * COST.key);
    for (let row = 0; row < groups.length; row++) next[groups[row]! + 1]!++;
  }
  for (let group = 0; group < groupCount; group++) next[group + 1]! += next[group]!;
  const sorted = new Float64Array(next[groupCount]!);
  for (const { values, groups } of held) {
    await pace.before(groups.length * COST_EACH);
    for (let row = 0; row < groups.length; row++) sorted[next[groups[row]!]!++] = values[row]!;
  }
  return { values: sorted, ends: next };
}

/** It reorders the values. */
function quantileOfFew(values: Float64Array, share: number): number {
  // NaN sorts last.
  if (values.length === 0 || Number.isNaN(values.sort().at(-1))) return Number.NaN;
  const place = share * (values.length - 1);
  return between(values[Math.floor(place)]!, values[Math.ceil(place)]!, place % 1);
}

/** It reorders the values. */
async function quantileOf(values: Float64Array, share: number, pace: Pace): Promise<number> {
  const nans = await pace.inParts(values.length, COST_EACH, (start, end) =>
    values.subarray(start, end).includes(Number.NaN),
  );
  if (nans.includes(true)) return Number.NaN;
  const place = share * (values.length - 1);
  const rank = Math.floor(place);
  const low = await quickselect(values, rank, pace);
  return place === rank ? low : between(low, await quickselect(values.subarray(rank + 1), 0, pace), place - rank);
}

function between(low: number, high: number, part: number): number {
  if (low === high) return low;
  // The gap between two finite values may itself be too large for a double.
  return Number.isFinite(high - low) ? low + (high - low) * part : low * (1 - part) + high * part;
}

/** Quickselect, which can pause. It leaves no greater value before `rank`, and no lesser one after it. */
async function quickselect(values: Float64Array, rank: number, pace: Pace): Promise<number> {
  let [low, high] = [0, values.length];
  for (let round = 1; high - low >= MIN_PARTITIONED; round++) {
    // Places that follow no pattern, so that no order of the rows makes for bad pivots.
    const samples = [1, 2, 3].map(
      (each) => values[low + Math.floor(((round * each * Math.SQRT2) % 1) * (high - low))]!,
    );
    const parts = { pivot: samples.sort((a, b) => a - b)[1]!, lessEnd: low, at: low, greaterStart: high };
    await pace.inParts(high - low, COST_EACH, (start, end) => partition(values, parts, end - start));
    if (rank < parts.lessEnd) high = parts.lessEnd;
    else if (rank >= parts.greaterStart) low = parts.greaterStart;
    else return parts.pivot;
  }
  values.subarray(low, high).sort();
  return values[rank]!;
}

/** Sorts `steps` more values into those less than the pivot, those equal to it, and those greater. */
function partition(
  values: Float64Array,
  parts: { readonly pivot: number; lessEnd: number; at: number; greaterStart: number },
  steps: number,
): void {
  let { pivot, lessEnd, at, greaterStart } = parts;
  for (let step = 0; step < steps; step++) {
    const value = values[at]!;
    if (value > pivot) {
      values[at] = values[--greaterStart]!;
      values[greaterStart] = value;
    } else if (value < pivot) {
      values[at++] = values[lessEnd]!;
      values[lessEnd++] = value;
    } else at++;
  }
  Object.assign(parts, { lessEnd, at, greaterStart });
}
