// The rows that differ between two tables, a stretch of the index at a time. The tables may lie on different lines.

import { all, collect } from "../../../base/async/fan-out.ts";
import { FirnError } from "../../../base/errors.ts";
import { compare, lacking, sum } from "../../../base/lists.ts";
import type { Batch } from "../../../rows/columns/column.ts";
import { readSegments } from "../../../rows/splice/table-writer.ts";
import { contentOf } from "../../../rows/table/mapping.ts";
import type { Segment } from "../../../rows/table/nodes.ts";
import { ALL_KEYS } from "../../../rows/table/range.ts";
import { haveSameIndex } from "../../../rows/table/row-index.ts";
import type { StoredTable } from "../../../rows/table/tree.ts";
import type { SymbolCall } from "../../library-call.ts";
import { RangedRows, windowsOf } from "./changed-keys.ts";
import { changedRows } from "./compare-rows.ts";

/** Of the segments that two tables without a common index do not share. They are all compared at once. */
const MAX_UNINDEXED_BYTES = 256 * 2 ** 20;

export interface Window {
  /** Where a later call can go on with this one. */
  readonly min: bigint;
  /** Each has the schema of its own table, and is in the order of the index. */
  readonly added: Batch[];
  readonly removed: Batch[];
}

/** Columns are matched by their names. */
export async function* changesInWindows(
  from: StoredTable<SymbolCall>,
  to: StoredTable<SymbolCall>,
  start = ALL_KEYS.min,
): AsyncGenerator<Window> {
  const sides = await all([RangedRows.of(from, from.root), RangedRows.of(to, to.root)]);
  if (!haveSameIndex(from.root, to.root)) {
    const [before, after] = await unsharedRows(
      [from, to],
      sides.map(({ segments }) => segments),
    );
    return yield { min: start, ...(await changedRows(to.call, from.root, before!, to.root, after!)) };
  }
  for (const range of windowsOf(sides)) {
    if (range.max < start || sides[0].idsWithin(range) === sides[1].idsWithin(range)) continue;
    const rest = { min: [range.min, start].sort(compare)[1]!, max: range.max };
    const [before, after] = await all([sides[0].rows(rest), sides[1].rows(rest)]);
    yield { min: rest.min, ...(await changedRows(to.call, from.root, before, to.root, after)) };
  }
}

function unsharedRows(tables: readonly StoredTable[], lists: readonly (readonly Segment[])[]): Promise<Batch[][]> {
  const unshared = lists.map((own, at) => lacking(own, lists[1 - at]!, contentOf));
  if (sum(unshared.flat(), ({ rawBytes }) => rawBytes) > MAX_UNINDEXED_BYTES)
    throw new FirnError(
      "E_LIMIT",
      "The two have no index in common, and differ in more than 256 MiB of rows. Compare them with `firn diff`.",
    );
  return all(tables.map(({ call, root }, at) => collect(readSegments(call, unshared[at]!, root))));
}
