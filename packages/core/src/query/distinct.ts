import { Int64 } from "apache-arrow";
import { fresh } from "../base/memory.ts";
import { COST } from "../base/pace.ts";
import { buildColumn } from "../columns/build.ts";
import type { Column } from "../columns/column.ts";
import { Interner } from "../columns/interner.ts";
import { takeAt } from "../columns/rows.ts";
import { type Accumulator, Tally } from "./accumulator.ts";
import { canonical, internPairs } from "./grouper.ts";

/** Values, each of which is new to its group. */
interface Distinct {
  readonly values: Column;
  readonly groups: Int32Array;
}

/** Exact, so it holds each group's distinct values. Both zeros count as one value, and so does every NaN. */
export function distinctCounter(): Accumulator<readonly Distinct[]> {
  const [cells, pairs] = [new Interner(), new Interner()];
  const tally = new Tally(1);
  const found: Distinct[] = [];

  /** Counts the rows that bring their group a new value, and gives them. */
  function count({ values, groups }: Distinct, groupCount: number): Int32Array {
    const counts = tally.roomFor(groupCount);
    const known = pairs.size;
    const ids = internPairs(pairs, groups, cells.intern(canonical(values)));
    const rows = new Int32Array(pairs.size - known);
    // Ids are given in the order of first appearance.
    for (let row = 0, added = 0; added < rows.length; row++) {
      if (ids[row] !== known + added) continue;
      rows[added++] = row;
      counts[groups[row]!]!++;
    }
    return rows;
  }
  return {
    add(values, groups, groupCount) {
      const rows = count({ values, groups }, groupCount);
      found.push({ values: takeAt(values, rows, fresh), groups: rows.map((row) => groups[row]!) });
    },
    state: () => found,
    mergeCost: COST.row,
    merge(others, ids, groupCount) {
      for (const { values, groups } of others)
        count({ values, groups: groups.map((group) => ids[group]!) }, groupCount);
    },
    finish: (start, end) =>
      buildColumn(
        new Int64(),
        tally.map(start, end, 0, (at) => tally.cells[at]),
      ),
  };
}
