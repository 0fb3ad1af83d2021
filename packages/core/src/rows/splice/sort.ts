import { sortedOrder } from "../../base/async/sorted-order.ts";
import { firstWhere } from "../../base/lists.ts";
import { COST, type Pace } from "../../base/pace.ts";
import type { Batch } from "../columns/column.ts";
import { concatBatches, gatherBatches } from "../columns/gather.ts";
import { Selection } from "../columns/selection.ts";
import { keysOf, type TableShape } from "../table/row-index.ts";
import { countRows } from "../table/tree.ts";

/** Each part of the result is gathered from all the batches, which must therefore be few. */
const MAX_JOINED_BATCHES = 256;
const MAX_JOINED_ROWS = 32_768;

/** Sorts by the index. Rows with equal keys keep their order. It is quick on a few sorted runs, so it also serves to merge. */
export async function sortBatches(shape: TableShape, given: readonly Batch[], pace: Pace): Promise<Batch[]> {
  const batches = await withSmallOnesJoined(given, pace);
  const rows = countRows(batches);
  const high = new Float64Array(rows);
  const low = new Uint32Array(rows);
  const batchEnds: number[] = [];
  for (const batch of batches) {
    const keys = keysOf(shape, batch);
    const first = batchEnds.at(-1) ?? 0;
    const Words = keys instanceof BigUint64Array ? Uint32Array : Int32Array;
    const words = new Words(keys.buffer as ArrayBuffer, keys.byteOffset, keys.length * 2);
    await pace.inParts(batch.rows, COST.row, (start, end) => {
      for (let row = start; row < end; row++) {
        low[first + row] = words[row * 2]!;
        high[first + row] = words[row * 2 + 1]!;
      }
    });
    batchEnds.push(first + batch.rows);
  }
  const isLess = (a: number, b: number): boolean => high[a]! < high[b]! || (high[a] === high[b] && low[a]! < low[b]!);
  const order = await sortedOrder(rows, isLess, pace);
  if (!order) return [...batches];

  const parts = await pace.inParts(rows, COST.row * batches[0]!.columns.length, (start, end) => {
    const selection = new Selection();
    for (const row of order.subarray(start, end)) {
      const source = firstWhere(batchEnds.length, (at) => batchEnds[at]! > row);
      selection.add(source, row - (batchEnds[source - 1] ?? 0));
    }
    return gatherBatches(batches, selection);
  });
  return parts.flat();
}

async function withSmallOnesJoined(batches: readonly Batch[], pace: Pace): Promise<readonly Batch[]> {
  if (batches.length <= MAX_JOINED_BATCHES) return batches;
  const joined: Batch[] = [];
  for (let start = 0; start < batches.length; ) {
    let end = start + 1;
    let rows = batches[start]!.rows;
    const last = Math.min(start + MAX_JOINED_BATCHES, batches.length);
    while (end < last && rows + batches[end]!.rows <= MAX_JOINED_ROWS) rows += batches[end++]!.rows;
    await pace.before((rows * COST.key + (end - start) * COST.value) * batches[0]!.columns.length);
    joined.push(...concatBatches(batches.slice(start, end)));
    start = end;
  }
  return joined;
}
