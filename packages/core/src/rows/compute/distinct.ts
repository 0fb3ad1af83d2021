import { type DataType, Int64 } from "apache-arrow";
import { STRIPE_ROWS } from "../../base/kernels/kernels.ts";
import { COST, type Pace } from "../../base/pace.ts";
import { decodeDictionary } from "../columns/cast.ts";
import { canonical } from "../columns/cells.ts";
import { type Column, viewAs } from "../columns/column.ts";
import { Interner } from "../columns/interner.ts";
import { indicesOf } from "../columns/numbers.ts";
import { lookUp } from "../columns/rows.ts";
import { type Accumulator, countsColumn, Tally } from "./accumulator.ts";
import { pairsOf } from "./grouper.ts";

/** Pairs of a group and a value, each of them once. */
interface Distinct {
  readonly values: Column;
  /** For each value, the first group that had it plus one, or 0 if none did. */
  readonly owners: Int32Array;
  /** The further pairs: each a group, and a position in `values`. */
  readonly pairs: Int32Array;
}

/** The entries of a larger dictionary would take too long to number all at once. */
const MAX_ENTRIES = 2 ** 17;

/**
 * Exact, so it holds the distinct values. Both zeros count as one value, and so does every NaN. It takes dictionary
 * columns too, and then hashes each entry, and no row.
 */
export function distinctCounter(type: DataType): Accumulator<Distinct> {
  const [values, pairs] = [new Interner(), new Interner()];
  const [counts, owners] = [new Tally(Float64Array), new Tally(Int32Array)];
  /** The stripes of a segment share its dictionary. */
  let entries: { dictionary: Column; ids: Int32Array } | undefined;

  function idsOf(column: Column): Int32Array {
    const [dictionary] = column.children;
    if (!dictionary || dictionary.length > MAX_ENTRIES) return values.intern(canonical(decodeDictionary(column)));
    if (entries?.dictionary !== dictionary) entries = { dictionary, ids: values.intern(canonical(dictionary)) };
    return lookUp(entries.ids, indicesOf(column));
  }

  /** Most values belong to one group, so most pairs need no hashing. It overwrites `ids`, and skips a group of -1. */
  function count(ids: Int32Array, groups: Int32Array, groupCount: number): void {
    const [cells, firsts] = [counts.roomFor(groupCount), owners.roomFor(values.size)];
    const others = new Int32Array(ids.length);
    let shared = 0;
    for (let row = 0; row < ids.length; row++) {
      const id = ids[row]!;
      const group = groups[row]!;
      if (firsts[id] === group + 1 || group < 0) continue;
      if (firsts[id] === 0) {
        firsts[id] = group + 1;
        cells[group]!++;
      } else {
        others[shared] = group;
        ids[shared++] = id;
      }
    }
    let known = pairs.size;
    const pairIds = pairs.intern(pairsOf(others.subarray(0, shared), ids));
    for (let at = 0; at < shared; at++) {
      if (pairIds[at] !== known) continue;
      known++;
      cells[others[at]!]!++;
    }
  }

  async function reserve(rows: number, pace: Pace): Promise<void> {
    await values.reserve(rows, pace);
    await owners.reserve(values.size + rows, pace);
    await pairs.reserve(pairs.size > 0 ? rows : 0, pace);
  }

  return {
    tallies: [counts],
    add: (column, groups, groupCount) => count(idsOf(column), groups, groupCount),
    keepCost: 5 * COST.row,
    reserve: (rows, pace) => reserve(rows.length, pace),
    state: () => ({
      values: values.values(type),
      owners: owners.roomFor(values.size).subarray(0, values.size),
      pairs: viewAs(Int32Array, pairs.values(new Int64()).values),
    }),
    async merge(other, groups, groupCount, pace) {
      const ids = await values.internInSteps(other.values, pace);
      const total = ids.length + other.pairs.length / 2;
      for (let start = 0; start < total; start += STRIPE_ROWS) {
        const rows = Math.min(STRIPE_ROWS, total - start);
        await reserve(rows, pace);
        await pace.before(rows * 2 * COST.row);
        const [ownIds, ownGroups] = [new Int32Array(rows), new Int32Array(rows)];
        for (let row = 0; row < rows; row++) {
          const pair = 2 * (start + row - ids.length);
          const group = pair < 0 ? other.owners[start + row]! - 1 : other.pairs[pair]!;
          ownIds[row] = ids[pair < 0 ? start + row : other.pairs[pair + 1]!]!;
          ownGroups[row] = group < 0 ? -1 : groups[group]!;
        }
        count(ownIds, ownGroups, groupCount);
      }
    },
    finish: (groups) => countsColumn(groups, counts.cells),
  };
}
