// The rows that each of two lists has more often than the other, in whatever order. It takes about 16 bytes for a row.

import { COST, type Pace } from "../../../base/pace.ts";
import { rowEquality } from "../../../rows/columns/cell-key.ts";
import type { Batch } from "../../../rows/columns/column.ts";
import { hashesOfRows } from "../../../rows/columns/row-hashes.ts";
import { numbered } from "../../../rows/columns/rows.ts";
import { RUN_ROWS, sameRun } from "../../../rows/columns/same-run.ts";
import { countRows } from "../../../rows/table/tree.ts";

const NONE = -1;

/** The batches all have one schema. Rows are numbered through all the batches of their list, and ascend. */
export async function unmatchedRows(
  a: readonly Batch[],
  b: readonly Batch[],
  pace: Pace,
): Promise<[number[], number[]]> {
  const cost = COST.value + (a[0]?.columns.length ?? 0) * COST.cell;
  const { isDue, pause } = pace.counter(cost);
  const { starts, batchOf } = numbered(a);
  const isMatched = new Uint8Array(countRows(a));
  const onlyB: number[] = [];
  let table: RowTable | undefined;
  // Most rows follow the same row in both lists, so that one is tried first, and hashes are made only once it fails.
  let expected = 0;
  let firstRow = 0;
  for (const batch of b) {
    const tests: ((rowA: number, rowB: number) => boolean)[] = [];
    const isEqual = (number: number, row: number): boolean => {
      const at = batchOf(number);
      tests[at] ??= rowEquality(a[at]!.columns, batch.columns);
      return tests[at](number - starts[at]!, row);
    };
    const sameRunAt = (row: number): number => {
      if (
        row % RUN_ROWS !== 0 ||
        expected >= isMatched.length ||
        isMatched.subarray(expected, expected + RUN_ROWS).includes(1)
      )
        return 0;
      const at = batchOf(expected);
      return sameRun(a[at]!, expected - starts[at]!, batch, row);
    };
    let hashes: Int32Array | undefined;
    for (let row = 0; row < batch.rows; row++) {
      for (let run = sameRunAt(row); run > 0; run = sameRunAt(row)) {
        await pace.before(run * batch.columns.length * COST.key);
        isMatched.fill(1, expected, expected + run);
        [row, expected] = [row + run, expected + run];
      }
      if (row === batch.rows) break;
      if (isDue()) await pause();
      let match = isMatched[expected] === 0 && isEqual(expected, row) ? expected : NONE;
      if (match === NONE && isMatched.length > 0) {
        table ??= await RowTable.of(await hashesOf(a, cost, pace), isMatched, pace);
        hashes ??= await hashesOf([batch], cost, pace);
        match = table.find(hashes[row]!, (number) => isEqual(number, row));
      }
      if (match === NONE) onlyB.push(firstRow + row);
      else [isMatched[match], expected] = [1, match + 1];
    }
    firstRow += batch.rows;
  }
  const onlyA: number[] = [];
  for (let row = isMatched.indexOf(0); row >= 0; row = isMatched.indexOf(0, row + 1)) onlyA.push(row);
  return [onlyA, onlyB];
}

async function hashesOf(batches: readonly Batch[], cost: number, pace: Pace): Promise<Int32Array> {
  const hashes = new Int32Array(countRows(batches));
  const { starts } = numbered(batches);
  for (const [at, batch] of batches.entries()) {
    const own = hashes.subarray(starts[at]);
    await pace.inParts(batch.rows, cost, (start, end) => hashesOfRows(batch, start, own.subarray(start, end)));
  }
  return hashes;
}

/** Chains of the rows whose hashes end in the same bits. */
class RowTable {
  readonly #hashes: Int32Array;
  readonly #isMatched: Uint8Array;
  /** For each row, the next of its chain. After those come the first rows of the chains. */
  readonly #links: Int32Array;
  readonly #mask: number;

  private constructor(hashes: Int32Array, isMatched: Uint8Array) {
    this.#hashes = hashes;
    this.#isMatched = isMatched;
    this.#mask = 2 ** Math.ceil(Math.log2(hashes.length)) - 1;
    this.#links = new Int32Array(hashes.length + this.#mask + 1).fill(NONE);
  }

  /** `isMatched` stays the caller's to change. */
  static async of(hashes: Int32Array, isMatched: Uint8Array, pace: Pace): Promise<RowTable> {
    const table = new RowTable(hashes, isMatched);
    const links = table.#links;
    // From the last row, so that each chain ascends.
    await pace.inParts(hashes.length, COST.row, (start, end) => {
      for (let row = hashes.length - 1 - start; row >= hashes.length - end; row--) {
        const head = table.#headOf(hashes[row]!);
        links[row] = links[head]!;
        links[head] = row;
      }
    });
    return table;
  }

  /** The first equal row that has no match yet. Those that have one leave their chain, so that repeats are not walked again. */
  find(hash: number, isEqual: (row: number) => boolean): number {
    const links = this.#links;
    for (let from = this.#headOf(hash); links[from] !== NONE; ) {
      const row = links[from]!;
      if (this.#isMatched[row]) links[from] = links[row]!;
      else if (this.#hashes[row] === hash && isEqual(row)) return row;
      else from = row;
    }
    return NONE;
  }

  #headOf(hash: number): number {
    return this.#hashes.length + (hash & this.#mask);
  }
}
