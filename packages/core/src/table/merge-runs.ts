import { all } from "../async/fan-out.ts";
import type { Pace } from "../async/pace.ts";
import { type Batch, sliceBatch } from "../columns/column.ts";
import type { BigInts } from "../columns/numbers.ts";
import { compare } from "../lists.ts";
import { countBelow, keysOf, type TableShape } from "./row-index.ts";
import { sortBatches } from "./sort.ts";

/** Sorted rows that are not fetched until they are needed. */
export interface Run {
  /** No more than its first index value. */
  readonly first: bigint;
  open(): AsyncIterator<Batch>;
}

interface OpenRun {
  readonly rank: number;
  readonly batches: AsyncIterator<Batch>;
  batch: Batch;
  keys: BigInts;
  row: number;
}

/** Merges by index, holding one batch of each run that reaches the rows at hand. Ties keep the order of the runs. */
export async function* mergeRuns(shape: TableShape, runs: readonly Run[], pace: Pace): AsyncGenerator<Batch> {
  const waiting = [...runs.entries()].sort(([, a], [, b]) => compare(b.first, a.first));
  const started: AsyncIterator<Batch>[] = [];
  const advance = async (rank: number, batches: AsyncIterator<Batch>): Promise<OpenRun[]> => {
    for (let next = await batches.next(); !next.done; next = await batches.next()) {
      if (next.value.rows > 0) return [{ rank, batches, batch: next.value, keys: keysOf(shape, next.value), row: 0 }];
    }
    return [];
  };
  let open: OpenRun[] = [];
  try {
    while (open.length + waiting.length > 0) {
      // Nothing can come before the end of the batch that ends first, once every run that starts by then is open.
      const limiting = open.toSorted((a, b) => compare(a.keys.at(-1)!, b.keys.at(-1)!) || a.rank - b.rank)[0];
      if (!limiting || (waiting.length > 0 && waiting.at(-1)![1].first <= limiting.keys.at(-1)!)) {
        const [rank, run] = waiting.pop()!;
        started.push(run.open());
        open = [...open, ...(await advance(rank, started.at(-1)!))].sort((a, b) => a.rank - b.rank);
        continue;
      }
      const pieces = open.map((run) => {
        const start = run.row;
        run.row = Math.max(start, countBelow(run.keys, limiting.keys.at(-1)! + (run.rank <= limiting.rank ? 1n : 0n)));
        return sliceBatch(run.batch, start, run.row);
      });
      const filled = pieces.filter(({ rows }) => rows > 0);
      yield* filled.length === 1 ? filled : await sortBatches(shape, filled, pace);
      open = (await all(open.map((run) => (run.row < run.batch.rows ? [run] : advance(run.rank, run.batches))))).flat();
    }
  } finally {
    await Promise.allSettled(started.map((batches) => batches.return?.()));
  }
}
