// Merges the rows that two sides have made of one base, by their keys. Rows that share a key count as one.
import { mapLimited } from "../../../base/async/fan-out.ts";
import { groupBy } from "../../../base/lists.ts";
import type { Pace } from "../../../base/pace.ts";
import { COST } from "../../../base/pace.ts";
import { rowKeys } from "../../../rows/columns/cell-key.ts";
import type { Batch } from "../../../rows/columns/column.ts";
import { gatherInSteps } from "../../../rows/columns/gather.ts";
import { Selection } from "../../../rows/columns/selection.ts";
import { cellsIn } from "../../../rows/splice/row-keys.ts";
import type { TableShape } from "../../../rows/table/row-index.ts";
import { unmatchedRows } from "../diff/unmatched-rows.ts";

export type Line = "main" | "branch";

/** The rows at which both sides have made different changes, each with its key as a message shows it. */
export type Disputes = Map<string, () => string>;

export interface KeyMerge {
  readonly disputed: Disputes;
  /** For each of the main line's batches, what it becomes, or `undefined` if it stays. A replaced row keeps its place. */
  readonly replaced: readonly (Batch[] | undefined)[];
  /** The branch's rows that replace none. */
  readonly added: Batch[];
}

/** A row of one of some batches. */
interface Keyed {
  readonly source: number;
  readonly row: number;
  readonly key: string;
}

/** `key` has all its columns, the index too. The branch wins a dispute, unless the `winner` is the main line. */
export async function mergeByKey(
  pace: Pace,
  shape: TableShape,
  key: readonly string[],
  { base, main, branch }: Readonly<Record<Line | "base", readonly Batch[]>>,
  winner: Line | undefined,
): Promise<KeyMerge> {
  const differences = async (a: readonly Batch[], b: readonly Batch[]): Promise<[Keyed[], Keyed[]]> => {
    const [onlyA, onlyB] = await unmatchedRows(a, b, pace);
    return [await keyed(pace, shape, key, a, onlyA), await keyed(pace, shape, key, b, onlyB)];
  };
  const changedOn = async (side: readonly Batch[]): Promise<Set<string>> =>
    new Set((await differences(base, side)).flat().map((each) => each.key));
  const [theirs, ours] = [await changedOn(branch), await changedOn(main)];
  const [going, coming] = await differences(main, branch);

  const disputed: Disputes = new Map();
  for (const [batches, rows] of [
    [main, going],
    [branch, coming],
  ] as const) {
    for (const each of rows.filter((one) => theirs.has(one.key) && ours.has(one.key)))
      disputed.set(each.key, () => cellsIn(shape, key, batches[each.source]!, each.row));
  }
  const isTaken = (each: Keyed): boolean => theirs.has(each.key) && !(winner === "main" && ours.has(each.key));
  const unplaced = new Set(coming.filter(isTaken));
  const successors = groupBy(unplaced, (each) => each.key);
  const bySource = groupBy(going.filter(isTaken), ({ source }) => source);
  const replaced = await mapLimited([...main.entries()], 1, async ([source, batch]) => {
    if (!bySource.has(source)) return undefined;
    const selection = new Selection();
    let passed = 0;
    for (const each of bySource.get(source)!) {
      selection.add(branch.length, passed, each.row - passed);
      passed = each.row + 1;
      const successor = successors.get(each.key)?.shift();
      if (successor && unplaced.delete(successor)) selection.add(successor.source, successor.row);
    }
    selection.add(branch.length, passed, batch.rows - passed);
    return gatherInSteps([...branch, batch], selection, pace);
  });
  const rest = new Selection();
  for (const { source, row } of unplaced) rest.add(source, row);
  return { disputed, replaced, added: await gatherInSteps(branch, rest, pace) };
}

export function isChange({ replaced, added }: KeyMerge): boolean {
  return added.length > 0 || replaced.some(Boolean);
}

/** Gives each row a text that is equal for equal keys. */
export function keysOfRows(
  { schema }: TableShape,
  key: readonly string[],
  { columns }: Batch,
): (row: number) => string {
  return rowKeys(key.map((name) => columns[schema.position(name)]!));
}

/** `rows` count through all the batches, and ascend. */
async function keyed(
  pace: Pace,
  shape: TableShape,
  key: readonly string[],
  batches: readonly Batch[],
  rows: readonly number[],
): Promise<Keyed[]> {
  const keys = batches.map((batch) => keysOfRows(shape, key, batch));
  let [source, first] = [0, 0];
  const keyedRow = (number: number): Keyed => {
    while (number >= first + batches[source]!.rows) first += batches[source++]!.rows;
    return { source, row: number - first, key: keys[source]!(number - first) };
  };
  const parts = await pace.inParts(rows.length, 2 * COST.value, (start, end) => rows.slice(start, end).map(keyedRow));
  return parts.flat();
}
