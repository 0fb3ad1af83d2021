// The keys of rows, to find those that repeat. It keeps the key's columns themselves, and a table of their hashes.

import { loadKernels } from "../../base/kernels/kernels.ts";
import { checkLimit } from "../../base/limits.ts";
import { firstWhere } from "../../base/lists.ts";
import type { Pace } from "../../base/pace.ts";
import { COST } from "../../base/pace.ts";
import { rowEquality } from "./cell-key.ts";
import type { Batch } from "./column.ts";
import { bytesOf, sliceBatch, viewAs } from "./column.ts";
import type { BigInts } from "./numbers.ts";
import { hashesOfRows } from "./row-hashes.ts";
import { stripesOf } from "./rows.ts";

/** Is told a row of the batch at hand, and the number of the earlier row that has its key. */
export type OnMatch = (row: number, earlier: number) => void;

interface Held {
  /** The number of its first row. */
  readonly first: number;
  readonly batch: Batch;
}

/** As many rows as the kernel that looks for repeats has room for. */
const SCREENED_ROWS = 65_536;
const screened = new Int32Array(SCREENED_ROWS);

export function checkHeldKeys(rows: number): void {
  checkLimit("heldKeys", rows, "or more rows whose keys must be compared", "Give the table an index.");
}

/** Rows are numbered from 0 as they are added. All batches have the same types, and cells are equal as in `rowEquality`. */
export class KeySet {
  readonly #pace: Pace;
  #held: Held[] = [];
  #added = 0;
  /** A slot with a lower number than this is free. Raising it empties the set at no cost. */
  #floor = 0;
  #numbers = new Float64Array(64).fill(-1);
  #hashes = new Int32Array(64);
  #lastGroup: bigint | undefined;

  constructor(pace: Pace) {
    this.#pace = pace;
  }

  /** With `groups`, which ascend, a row is compared only with those of its own group, and earlier groups are let go. */
  async add(batch: Batch, onRepeat: OnMatch, groups?: BigInts): Promise<void> {
    for (let start = 0; start < batch.rows; ) {
      const { end, isWhole } = this.#partFrom(start, batch.rows, groups);
      if (isWhole) await this.#pace.before((end - start) * batch.columns.length * COST.key);
      if (isWhole && !mayRepeat(batch, start, groups!.subarray(start, end))) this.#added += end - start;
      else {
        for (const { start: from, end: to } of stripesOf({ start, end })) {
          await this.#pace.before((to - from) * COST.row);
          this.#addStripe(
            sliceBatch(batch, from, to),
            (row, earlier) => onRepeat(from + row, earlier),
            groups?.subarray(from, to),
          );
        }
      }
      start = end;
    }
  }

  async find(batch: Batch, onFound: OnMatch): Promise<void> {
    for (const { start, end } of this.#added > 0 ? stripesOf({ start: 0, end: batch.rows }) : []) {
      await this.#pace.before((end - start) * COST.cell);
      const stripe = sliceBatch(batch, start, end);
      const [hashes, isEqual] = [hashesOfRows(stripe), this.#equalityWith(stripe)];
      for (let row = 0; row < stripe.rows; row++) {
        const earlier = this.#numbers[this.#slotOf(hashes[row]!, row, isEqual)]!;
        if (earlier >= this.#floor) onFound(start + row, earlier);
      }
    }
  }

  /** The next rows to add. They are whole if none of their groups began earlier, or may go on in the next batch. */
  #partFrom(start: number, rows: number, groups: BigInts | undefined): { end: number; isWhole: boolean } {
    const limit = Math.min(start + SCREENED_ROWS, rows);
    if (!groups) return { end: limit, isWhole: false };
    const firstOf = (group: bigint): number => start + firstWhere(limit - start, (at) => groups[start + at]! >= group);
    const end = firstOf(groups[limit - 1]!);
    const isWhole = end > start && groups[start] !== this.#lastGroup;
    return { end: isWhole ? end : firstOf(groups[start]! + 1n), isWhole };
  }

  #addStripe(stripe: Batch, onRepeat: OnMatch, groups: BigInts | undefined): void {
    const first = this.#added;
    const ends = groups ? endsOfRuns(groups) : [stripe.rows];
    const goesOn = !groups || groups[0] === this.#lastGroup;
    this.#held.push({ first, batch: stripe });
    const [hashes, isEqual] = [hashesOfRows(stripe), this.#equalityWith(stripe)];
    for (let run = 0, row = 0; run < ends.length; run++) {
      if (run > 0 || !goesOn) this.#floor = first + row;
      const end = ends[run]!;
      this.#reserve(first + end - this.#floor);
      for (; row < end; row++) {
        const slot = this.#slotOf(hashes[row]!, row, isEqual);
        if (this.#numbers[slot]! >= this.#floor) onRepeat(row, this.#numbers[slot]!);
        else {
          this.#numbers[slot] = first + row;
          this.#hashes[slot] = hashes[row]!;
        }
      }
    }
    this.#added += stripe.rows;
    this.#lastGroup = groups?.at(-1);
    if (groups) this.#held.splice(0, this.#placeOf(this.#floor));
  }

  /** The slot that has the row's key, or else the free one for it. */
  #slotOf(hash: number, row: number, isEqual: (earlier: number, row: number) => boolean): number {
    const numbers = this.#numbers;
    const mask = numbers.length - 1;
    let slot = hash & mask;
    while (numbers[slot]! >= this.#floor && !(this.#hashes[slot] === hash && isEqual(numbers[slot]!, row)))
      slot = (slot + 1) & mask;
    return slot;
  }

  #equalityWith({ columns }: Batch): (earlier: number, row: number) => boolean {
    const tests: ReturnType<typeof rowEquality>[] = [];
    return (earlier, row) => {
      const place = this.#placeOf(earlier);
      const { first, batch } = this.#held[place]!;
      tests[place] ??= rowEquality(batch.columns, columns);
      return tests[place](earlier - first, row);
    };
  }

  #placeOf(number: number): number {
    return firstWhere(this.#held.length, (at) => this.#held[at]!.first > number) - 1;
  }

  /** A small table is kept sparse, since a taken slot costs a wrong guess of the processor's. */
  #reserve(rows: number): void {
    checkHeldKeys(rows);
    const needed = Math.max(2 * rows, Math.min(8 * rows, 2 ** 16));
    if (needed <= this.#numbers.length) return;
    const [numbers, hashes] = [this.#numbers, this.#hashes];
    this.#numbers = new Float64Array(2 ** Math.ceil(Math.log2(needed))).fill(-1);
    this.#hashes = new Int32Array(this.#numbers.length);
    for (let old = 0; old < numbers.length; old++) {
      if (numbers[old]! < this.#floor) continue;
      const slot = this.#slotOf(hashes[old]!, 0, isNeverEqual);
      this.#numbers[slot] = numbers[old]!;
      this.#hashes[slot] = hashes[old]!;
    }
  }
}

const isNeverEqual = (): boolean => false;

/** False only if no two rows of one group have the same key. It is far quicker than the set. */
function mayRepeat(keys: Batch, first: number, groups: BigInts): boolean {
  const kernels = loadKernels();
  const rows = groups.length;
  kernels.put(kernels.INPUT, groups);
  if (!kernels.hasTies(rows)) return false;
  kernels.put(kernels.OUTPUT, hashesOfRows(keys, first, screened.subarray(0, rows)));
  kernels.put(kernels.INPUT, groups);
  return Boolean(kernels.hasRepeatedHash(rows));
}

function endsOfRuns(values: BigInts): Int32Array {
  const words = viewAs(Int32Array, bytesOf(values));
  const ends = new Int32Array(values.length);
  let count = 0;
  for (let at = 2; at < words.length; at += 2)
    if (words[at] !== words[at - 2] || words[at + 1] !== words[at - 1]) ends[count++] = at >> 1;
  ends[count] = values.length;
  return ends.subarray(0, count + 1);
}
