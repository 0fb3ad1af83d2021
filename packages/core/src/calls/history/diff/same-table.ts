// Whether two tables hold the same rows in the same order. Segments that both have in one place are never read.

import { all } from "../../../base/async/fan-out.ts";
import { COST } from "../../../base/pace.ts";
import { rowEquality } from "../../../rows/columns/cell-key.ts";
import type { Batch } from "../../../rows/columns/column.ts";
import { RUN_ROWS, sameRun } from "../../../rows/columns/same-run.ts";
import { sameType } from "../../../rows/columns/types.ts";
import { sameRules } from "../../../rows/rules/rules.ts";
import { readSegment } from "../../../rows/scan/read-segment.ts";
import { contentOf } from "../../../rows/table/mapping.ts";
import { readRoot } from "../../../rows/table/page.ts";
import type { TableShape } from "../../../rows/table/row-index.ts";
import type { StoredTable } from "../../../rows/table/tree.ts";
import { countRows, findSegments, type PlacedSegment } from "../../../rows/table/tree.ts";
import type { Version } from "../../../versions/version-map/log.ts";
import type { Base } from "../../../versions/version-map/ref.ts";
import type { SymbolCall } from "../../library-call.ts";
import { rootOf } from "../../read/find-version.ts";

/** A version, with the name under which its files lie. With that name's ref, its root page may need no request. */
export interface Located {
  readonly call: SymbolCall;
  readonly base?: Base;
  readonly version: Version;
}

export async function tableOf({ call, base, version }: Located): Promise<StoredTable<SymbolCall>> {
  return { call, root: await (base ? rootOf(call, base, version) : readRoot(call, version.rootPage)) };
}

/** Whether a column may hold nulls follows from its rows, so that does not count. */
export function sameShape(a: TableShape, b: TableShape): boolean {
  const [own, other] = [a.schema.fields, b.schema.fields];
  return (
    a.index === b.index &&
    own.length === other.length &&
    own.every(({ name, type }, at) => name === other[at]!.name && sameType(type, other[at]!.type))
  );
}

export async function sameTable(a: StoredTable, b: StoredTable): Promise<boolean> {
  return sameRules(a.root, b.root) && sameContent(a, b);
}

/** Whatever their rules. */
export async function sameContent(a: StoredTable, b: StoredTable): Promise<boolean> {
  return a.root.metadata === b.root.metadata && sameRows(a, b);
}

export async function sameRows(a: StoredTable, b: StoredTable): Promise<boolean> {
  if (!sameShape(a.root, b.root) || countRows(a.root.children) !== countRows(b.root.children)) return false;
  const segmentsOf = ({ call, root }: StoredTable): Promise<PlacedSegment[]> =>
    findSegments(call, root.children, () => true);
  const [inA, inB] = await all([segmentsOf(a), segmentsOf(b)]);
  // What is left of the two lists covers the same row numbers.
  const [left, right] = [new Rows(a, without(inA, inB)), new Rows(b, without(inB, inA))];
  while ((await all([left.load(), right.load()]))[0]) {
    const equal = rowEquality(left.batch.columns, right.batch.columns);
    const count = Math.min(left.batch.rows - left.row, right.batch.rows - right.row);
    let isSame = true;
    await a.call.pace.inParts(count, left.batch.columns.length * COST.value, (start, end) => {
      for (let row = start; row < end && isSame; ) {
        const run =
          row % RUN_ROWS === 0 || row === start ? sameRun(left.batch, left.row + row, right.batch, right.row + row) : 0;
        isSame = run > 0 || equal(left.row + row, right.row + row);
        row += Math.max(run, 1);
      }
    });
    if (!isSame) return false;
    left.row += count;
    right.row += count;
  }
  return true;
}

function without(own: readonly PlacedSegment[], other: readonly PlacedSegment[]): PlacedSegment[] {
  const ids = new Map(other.map(({ segment, firstRow }) => [firstRow, contentOf(segment)]));
  return own.filter(({ segment, firstRow }) => ids.get(firstRow) !== contentOf(segment));
}

/** Walks some segments, and holds one at a time. */
class Rows {
  batch: Batch = { rows: 0, columns: [] };
  row = 0;
  readonly #table: StoredTable;
  readonly #ahead: PlacedSegment[];

  constructor(table: StoredTable, segments: readonly PlacedSegment[]) {
    this.#table = table;
    this.#ahead = segments.toReversed();
  }

  /** Whether there is a row at `row`. */
  async load(): Promise<boolean> {
    if (this.row < this.batch.rows) return true;
    const next = this.#ahead.pop();
    if (next) [this.batch, this.row] = [await readSegment(this.#table.call, next.segment, this.#table.root.schema), 0];
    return next !== undefined;
  }
}
