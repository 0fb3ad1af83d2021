// What an upsert does with a stored row and a new one that have the same key.
import type { Pace } from "../../base/pace.ts";
import { rowEquality } from "../columns/cell-key.ts";
import { type Batch, type Column, sliceBatch } from "../columns/column.ts";
import { gatherInSteps } from "../columns/gather.ts";
import { Selection } from "../columns/selection.ts";

/** Builds a stretch of the new table from rows of several batches. A new row takes the place of the stored row of its key. */
export class MergedRows {
  /** A replaced row counts as one added, unless it is the same. */
  rowsAdded = 0;
  #hasDropped = false;
  readonly #sources: readonly Batch[];
  readonly #kept: ReadonlySet<number>;
  /** The rows for the columns that the new data has, and those for the kept ones. */
  readonly #forGiven = new Selection();
  readonly #forKept = new Selection();
  readonly #tests = new Map<number, (a: number, b: number) => boolean>();

  /** `kept` are the positions of the columns that the rows of a partial upsert lack. */
  constructor(sources: readonly Batch[], kept: ReadonlySet<number> = new Set()) {
    this.#sources = sources;
    this.#kept = kept;
  }

  /** Whether the stretch differs from the stored rows that went into it. */
  get isChanged(): boolean {
    return this.rowsAdded > 0 || this.#hasDropped;
  }

  keep(source: number, row: number): void {
    this.#forGiven.add(source, row);
    if (this.#kept.size > 0) this.#forKept.add(source, row);
  }

  /** Notes that a stored row is left out. */
  drop(): void {
    this.#hasDropped = true;
  }

  insert(source: number, row: number): void {
    this.keep(source, row);
    this.rowsAdded++;
  }

  replace(stored: number, storedRow: number, source: number, row: number): void {
    this.#forGiven.add(source, row);
    if (this.#kept.size > 0) this.#forKept.add(stored, storedRow);
    if (!this.#equality(stored, source)(storedRow, row)) this.rowsAdded++;
  }

  async batches(pace: Pace): Promise<Batch[]> {
    if (this.#kept.size === 0) return gatherInSteps(this.#sources, this.#forGiven, pace);
    const gathered = (isKept: boolean, selection: Selection): Promise<Batch[]> =>
      gatherInSteps(
        this.#sources.map((batch) => ({ rows: batch.rows, columns: this.#columnsOf(batch, isKept) })),
        selection,
        pace,
      );
    return this.#joined(await gathered(false, this.#forGiven), await gathered(true, this.#forKept));
  }

  /** The two lists have the same rows, but may be cut in different places. */
  #joined(given: Batch[], kept: Batch[]): Batch[] {
    const joined: Batch[] = [];
    while (given.length > 0) {
      const rows = Math.min(given[0]!.rows, kept[0]!.rows);
      const [own, other] = [given, kept].map((batches) => {
        const first = batches.shift()!;
        if (first.rows > rows) batches.unshift(sliceBatch(first, rows));
        return sliceBatch(first, 0, rows).columns.toReversed();
      });
      const columns = this.#sources[0]!.columns.map((_, at) => (this.#kept.has(at) ? other : own)!.pop()!);
      joined.push({ rows, columns });
    }
    return joined;
  }

  #equality(a: number, b: number): (rowA: number, rowB: number) => boolean {
    const pair = a * this.#sources.length + b;
    if (!this.#tests.has(pair)) {
      const [own, other] = [a, b].map((source) => this.#columnsOf(this.#sources[source]!, false));
      this.#tests.set(pair, rowEquality(own!, other!));
    }
    return this.#tests.get(pair)!;
  }

  #columnsOf({ columns }: Batch, isKept: boolean): Column[] {
    return columns.filter((_, at) => this.#kept.has(at) === isKept);
  }
}
