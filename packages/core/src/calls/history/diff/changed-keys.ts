// The index values at which two tables differ. The order of the rows of one index value counts too.

import { all } from "../../../base/async/fan-out.ts";
import { firstWhere } from "../../../base/lists.ts";
import { COST, type Pace } from "../../../base/pace.ts";
import { rowEquality } from "../../../rows/columns/cell-key.ts";
import type { Batch } from "../../../rows/columns/column.ts";
import { RUN_ROWS, sameRun } from "../../../rows/columns/same-run.ts";
import { readSegment } from "../../../rows/scan/read-segment.ts";
import { contentOf } from "../../../rows/table/mapping.ts";
import type { Segment } from "../../../rows/table/nodes.ts";
import type { KeyRange } from "../../../rows/table/range.ts";
import { rangesBetween, withinRange } from "../../../rows/table/range.ts";
import type { TableShape } from "../../../rows/table/row-index.ts";
import { keysOf } from "../../../rows/table/row-index.ts";
import type { StoredTable } from "../../../rows/table/tree.ts";
import { allSegments } from "../../../rows/table/tree.ts";

/** In ascending order. */
export async function changedIn(from: RangedRows, to: RangedRows, range: KeyRange): Promise<Set<bigint>> {
  const [a, b] = (await all([from.rows(range), to.rows(range)])).map((batches) => new Cursor(from.shape, batches)) as [
    Cursor,
    Cursor,
  ];
  const { isDue, pause } = from.pace.counter(from.shape.schema.fields.length * COST.cell);
  const changed = new Set<bigint>();
  let compared: { a: Batch; b: Batch; equal: ReturnType<typeof rowEquality> } | undefined;
  while (a.key !== undefined || b.key !== undefined) {
    const run = a.row % RUN_ROWS === 0 && a.key === b.key ? sameRun(a.batch, a.row, b.batch, b.row) : 0;
    if (run > 0) {
      await from.pace.before(run * a.batch.columns.length * COST.key);
      for (const cursor of [a, b]) cursor.advance(run);
      continue;
    }
    if (isDue()) await pause();
    const key = a.key === undefined || (b.key !== undefined && b.key < a.key) ? b.key! : a.key;
    if (a.key === b.key) {
      if (compared?.a !== a.batch || compared.b !== b.batch)
        compared = { a: a.batch, b: b.batch, equal: rowEquality(a.batch.columns, b.batch.columns) };
      if (!compared.equal(a.row, b.row)) changed.add(key);
    } else changed.add(key);
    for (const cursor of [a, b]) if (cursor.key === key) cursor.advance();
  }
  return changed;
}

/** Walks the rows of batches, none of which is empty. */
class Cursor {
  row = 0;
  readonly #batches: readonly Batch[];
  readonly #keys: readonly ArrayLike<bigint>[];
  #at = 0;

  constructor(shape: TableShape, batches: readonly Batch[]) {
    this.#batches = batches;
    this.#keys = batches.map((batch) => keysOf(shape, batch));
  }

  get batch(): Batch {
    return this.#batches[this.#at]!;
  }

  /** `undefined` after the last row. */
  get key(): bigint | undefined {
    return this.#keys[this.#at]?.[this.row];
  }

  advance(rows = 1): void {
    this.row += rows;
    if (this.row === this.batch.rows) [this.#at, this.row] = [this.#at + 1, 0];
  }
}

/** Cuts the index at both ends of every segment that not all the tables have. So no table has more than about one in a window. */
export function windowsOf(tables: readonly RangedRows[]): KeyRange[] {
  const ids = tables.map(({ segments }) => new Set(segments.map(contentOf)));
  const unshared = tables.flatMap(({ segments }) =>
    segments.filter((segment) => !ids.every((own) => own.has(contentOf(segment)))),
  );
  return rangesBetween(unshared.flatMap(({ first, last }) => [first, last + 1n]));
}

/** One table's rows by ranges of the index. The ranges ascend, so it keeps only the segment that it read last. */
export class RangedRows {
  readonly segments: readonly Segment[];
  readonly #table: StoredTable;
  #last: { readonly segment: Segment; readonly batch: Batch } | undefined;

  private constructor(table: StoredTable, segments: readonly Segment[]) {
    this.segments = segments;
    this.#table = table;
  }

  /** A table's rows as they are in `shape`. */
  static async of({ call, root }: StoredTable, shape: TableShape): Promise<RangedRows> {
    return new RangedRows({ call, root: { ...root, ...shape } }, await allSegments(call, root.children));
  }

  get pace(): Pace {
    return this.#table.call.pace;
  }

  get shape(): TableShape {
    return this.#table.root;
  }

  within({ min, max }: KeyRange): Segment[] {
    const { segments } = this;
    const start = firstWhere(segments.length, (at) => segments[at]!.last >= min);
    const end = firstWhere(segments.length, (at) => segments[at]!.first > max);
    return segments.slice(start, end);
  }

  idsWithin(range: KeyRange): string {
    return String(this.within(range).map(contentOf));
  }

  async rows(range: KeyRange): Promise<Batch[]> {
    const parts: Batch[] = [];
    for (const segment of this.within(range)) parts.push(await this.part(segment, range));
    return parts.filter(({ rows }) => rows > 0);
  }

  async part(segment: Segment, range: KeyRange): Promise<Batch> {
    const { call, root } = this.#table;
    if (this.#last?.segment !== segment) this.#last = { segment, batch: await readSegment(call, segment, root.schema) };
    return withinRange(root, this.#last.batch, range);
  }

  release(): void {
    this.#last = undefined;
  }
}
