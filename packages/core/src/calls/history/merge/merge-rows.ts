// Merges two tables that come from one base: by their key, or else by index value. It reads rows only where both have
// other segments than the base.

import { all, collect } from "../../../base/async/fan-out.ts";
import { compare, groupBy, sum } from "../../../base/lists.ts";
import { COST } from "../../../base/pace.ts";
import type { Batch } from "../../../rows/columns/column.ts";
import { gatherInSteps } from "../../../rows/columns/gather.ts";
import { Selection } from "../../../rows/columns/selection.ts";
import type { TablePart } from "../../../rows/rules/row-check.ts";
import { partOf } from "../../../rows/rules/row-check.ts";
import type { Ruled } from "../../../rows/rules/rules.ts";
import { keyOf, wholeKeyOf } from "../../../rows/rules/rules.ts";
import { allowNullsOf, conform } from "../../../rows/splice/reconcile.ts";
import { SegmentSink } from "../../../rows/splice/segment-sink.ts";
import { sortBatches } from "../../../rows/splice/sort.ts";
import { readSegments, TableWriter } from "../../../rows/splice/table-writer.ts";
import type { TableContext, TableUploads } from "../../../rows/table/context.ts";
import { contentOf } from "../../../rows/table/mapping.ts";
import type { Node, Root, Segment } from "../../../rows/table/nodes.ts";
import type { KeyRange } from "../../../rows/table/range.ts";
import { covers } from "../../../rows/table/range.ts";
import type { TableShape } from "../../../rows/table/row-index.ts";
import { keysOf, showKey } from "../../../rows/table/row-index.ts";
import { isFlat, piecesOf } from "../../../rows/table/segment-file.ts";
import type { StoredTable } from "../../../rows/table/tree.ts";
import { allSegments, countRows } from "../../../rows/table/tree.ts";
import { changedIn, RangedRows, windowsOf } from "../diff/changed-keys.ts";
import type { Disputes, KeyMerge, Line } from "./merge-keys.ts";
import { isChange, keysOfRows, mergeByKey } from "./merge-keys.ts";

/** One more than a message shows, so that it can say that there are others. */
const DISPUTES_SOUGHT = 4;

/** A part of the merged table. If it is a whole segment, `side` says whose. */
export interface Piece extends TablePart {
  readonly side?: Line;
}

export interface RowMerge {
  /** Without a winner, only the first. */
  readonly disputed: Disputes;
  /** Whether the branch has a change that the main line lacks. */
  readonly addsAnything: boolean;
  /** In the order of their rows. */
  readonly pieces: readonly Piece[];
}

export type Tables = Readonly<Record<Line | "base", StoredTable>>;

interface Window extends KeyRange {
  readonly from: Line | "both";
}

/** `table` holds the rows of all three, but for columns that both sides have dropped. It has their index, or else a key. */
export function mergeRows(table: Ruled, tables: Tables, winner: Line | undefined): Promise<RowMerge> {
  return table.index === null ? withoutIndex(table, tables, winner) : IndexMerge.of(table, tables, winner);
}

/** Completes "both changed …". */
export function describeDisputes({ disputed }: RowMerge, table: Ruled): string {
  const shown = [...disputed.values()].slice(0, DISPUTES_SOUGHT - 1).map((text) => text());
  const list = keyOf(table)?.length ? `with ${shown.join("; ")}` : `at ${shown.join(", ")}`;
  return `the rows ${list}${disputed.size >= DISPUTES_SOUGHT ? " and more" : ""}`;
}

/** Gives each row the id under which `disputed` would have it. */
export function disputeIdsOf(table: Ruled, batch: Batch): (row: number) => string {
  if (keyOf(table)?.length) return keysOfRows(table, wholeKeyOf(table)!, batch);
  const keys = keysOf(table, batch);
  return (row) => String(keys[row]);
}

/** Uploads the merged rows. `bring` turns the branch's nodes into the main line's. */
export async function writeMerged(
  call: TableContext,
  uploads: TableUploads,
  table: Omit<Root, "children">,
  { pieces }: RowMerge,
  bring: (nodes: readonly Node[]) => Promise<readonly Node[]>,
): Promise<Root> {
  const writer = new TableWriter(call, new SegmentSink(call, uploads), table, "even");
  for (const { side, segment, read } of pieces) {
    if (segment) await writer.keep(side === "main" ? [segment] : await bring([segment]));
    else await writer.addAll(await read(table.schema));
  }
  const children = await writer.finish();
  return { ...table, schema: allowNullsOf(table.schema, children), children };
}

export async function countMerged({ schema }: TableShape, { pieces }: RowMerge): Promise<number> {
  let rows = 0;
  for (const { segment, read } of pieces) rows += segment?.rows ?? countRows(await read(schema));
  return rows;
}

/** Any row may have any key, so all the segments that the three do not share are held in memory together. */
async function withoutIndex(table: Ruled, tables: Tables, winner: Line | undefined): Promise<RowMerge> {
  const { call } = tables.main;
  const sides = [tables.base, tables.main, tables.branch];
  const lists = await all(sides.map((side) => allSegments(side.call, side.root.children)));
  const groups = lists.map((segments) => groupBy(segments, contentOf));
  const isShared = (segment: Segment): boolean =>
    new Set(groups.map((group) => group.get(contentOf(segment))?.length)).size === 1;
  const unshared = lists.map((segments) => segments.filter((segment) => !isShared(segment)));
  const [base, main, branch] = await all(
    sides.map((side, at) => collect(readSegments(side.call, unshared[at]!, table))),
  );
  const merged = await mergeByKey(
    call.pace,
    table,
    keyOf(table)!,
    { base: base!, main: main!, branch: branch! },
    winner,
  );
  const replaced = merged.replaced.toReversed();
  const inMemory = (rows: Batch[]): Piece => pieceOf(table, { min: 0n, max: 0n }, 0, async () => rows);
  const pieces = lists[1]!.map((segment): Piece => {
    const rows = isShared(segment) ? undefined : replaced.pop();
    return rows ? inMemory(rows) : { ...partOf(call, segment), side: "main" };
  });
  return { disputed: merged.disputed, addsAnything: isChange(merged), pieces: [...pieces, inMemory(merged.added)] };
}

function pieceOf(shape: TableShape, { min, max }: KeyRange, rawBytes: number, rows: () => Promise<Batch[]>): Piece {
  const read: Piece["read"] = async (schema) => (await rows()).map((batch) => conform(batch, shape.schema, schema));
  return { first: min, last: max, rawBytes, read };
}

class IndexMerge {
  readonly #disputed: Disputes = new Map();
  #addsAnything = false;
  readonly #table: Ruled;
  readonly #tables: Readonly<Record<Line | "base", RangedRows>>;
  readonly #winner: Line | undefined;
  readonly #stretches: Window[] = [];

  private constructor(table: Ruled, tables: Record<Line | "base", RangedRows>, winner: Line | undefined) {
    this.#winner = winner;
    this.#table = table;
    this.#tables = tables;
  }

  static async of(table: Ruled, tables: Tables, winner: Line | undefined): Promise<RowMerge> {
    const rows = await all([
      RangedRows.of(tables.base, table),
      RangedRows.of(tables.main, table),
      RangedRows.of(tables.branch, table),
    ]);
    const merge = new IndexMerge(table, { base: rows[0], main: rows[1], branch: rows[2] }, winner);
    for (const range of windowsOf(rows)) {
      if (!winner && merge.#disputed.size >= DISPUTES_SOUGHT) break;
      const from = await merge.#sourceOf(range);
      merge.#addsAnything ||= from !== "main";
      merge.#add({ ...range, from });
    }
    for (const each of rows) each.release();
    const pieces = merge.#stretches.flatMap((stretch) => merge.#piecesOf(stretch, tables));
    return { disputed: merge.#disputed, addsAnything: merge.#addsAnything, pieces };
  }

  #piecesOf({ from: side, ...range }: Window, tables: Tables): Piece[] {
    if (side === "both") {
      const segments = Object.values(this.#tables).flatMap((each) => each.within(range));
      return [
        pieceOf(
          this.#table,
          range,
          sum(segments, ({ rawBytes }) => rawBytes),
          () => this.#mixed(range),
        ),
      ];
    }
    return this.#tables[side].within(range).map((segment) => {
      if (covers(range, segment)) return { ...partOf(tables[side].call, segment), side };
      const [, min, max] = [segment.first, segment.last, range.min, range.max].sort(compare);
      const own = { min: min!, max: max! };
      return pieceOf(this.#table, own, segment.rawBytes, async () => [await this.#tables[side].part(segment, range)]);
    });
  }

  #add(stretch: Window): void {
    const last = this.#stretches.at(-1);
    // Stretches of both sides' rows stay apart, since each is held in memory whole.
    if (last?.from === stretch.from && last.from !== "both")
      this.#stretches.splice(-1, 1, { ...stretch, min: last.min });
    else this.#stretches.push(stretch);
  }

  async #sourceOf(range: KeyRange): Promise<Window["from"]> {
    const { base, main, branch } = this.#tables;
    const [inBase, inMain, inBranch] = [base, main, branch].map((table) => table.idsWithin(range));
    if (inBranch === inBase || inBranch === inMain) return "main";
    // Other segments may hold the same rows. That is worth finding out only until there is a change to commit.
    if (inMain === inBase && (this.#addsAnything || surelyDiffer(main.within(range), branch.within(range))))
      return "branch";
    const theirs = await changedIn(base, branch, range);
    if (theirs.size === 0) return "main";
    const ours = inMain === inBase ? new Set<bigint>() : await changedIn(base, main, range);
    if (ours.size === 0) return "branch";
    const { taken, contested } = await this.#divide(range, theirs, ours);
    const byKey = await this.#byKey(range, contested);
    for (const [id, text] of byKey?.merged.disputed ?? []) this.#disputed.set(id, text);
    for (const value of byKey ? [] : contested) this.#disputed.set(String(value), () => showKey(this.#table, value));
    return taken.size > 0 || (byKey ? isChange(byKey.merged) : contested.size > 0 && this.#winner !== "main")
      ? "both"
      : "main";
  }

  /** The index values at which only the branch has a change to bring, and those at which the main line has another. */
  async #divide(
    range: KeyRange,
    theirs: Set<bigint>,
    ours: Set<bigint>,
  ): Promise<{ taken: Set<bigint>; contested: Set<bigint> }> {
    const differing = await changedIn(this.#tables.main, this.#tables.branch, range);
    const brought = [...theirs].filter((value) => differing.has(value));
    return {
      taken: new Set(brought.filter((value) => !ours.has(value))),
      contested: new Set(brought.filter((value) => ours.has(value))),
    };
  }

  /** `undefined` unless a key tells the rows at these index values apart. */
  async #byKey(range: KeyRange, values: ReadonlySet<bigint>): Promise<{ merged: KeyMerge; rows: Batch[] } | undefined> {
    if (!keyOf(this.#table)?.length || values.size === 0) return undefined;
    const rowsOf = (side: Line | "base"): Promise<Batch[]> => this.#rowsAt(side, range, (value) => values.has(value));
    const sides = { base: await rowsOf("base"), main: await rowsOf("main"), branch: await rowsOf("branch") };
    const merged = await mergeByKey(this.#tables.main.pace, this.#table, wholeKeyOf(this.#table)!, sides, this.#winner);
    return { merged, rows: [...sides.main.flatMap((batch, at) => merged.replaced[at] ?? batch), ...merged.added] };
  }

  /** The branch's rows at the index values that it has changed and not lost, and the main line's at the others. */
  async #mixed(range: KeyRange): Promise<Batch[]> {
    const { base, main, branch } = this.#tables;
    const { taken, contested } = await this.#divide(
      range,
      await changedIn(base, branch, range),
      await changedIn(base, main, range),
    );
    const byKey = await this.#byKey(range, contested);
    if (!byKey && this.#winner !== "main") for (const value of contested) taken.add(value);
    const rows = [
      ...(await this.#rowsAt("main", range, (value) => !taken.has(value) && !(byKey && contested.has(value)))),
      ...(await this.#rowsAt("branch", range, (value) => taken.has(value))),
      ...(byKey?.rows ?? []),
    ];
    return rows.length === 0 ? [] : sortBatches(this.#table, rows, main.pace);
  }

  async #rowsAt(side: Line | "base", range: KeyRange, isWanted: (value: bigint) => boolean): Promise<Batch[]> {
    const { pace } = this.#tables[side];
    const sources = await this.#tables[side].rows(range);
    const selection = new Selection();
    for (const [source, batch] of sources.entries()) {
      const values = keysOf(this.#table, batch);
      await pace.inParts(batch.rows, COST.value, (start, end) => {
        for (let row = start; row < end; row++) if (isWanted(values[row]!)) selection.add(source, row);
      });
    }
    return gatherInSteps(sources, selection, pace);
  }
}

/** Two segments over the same stretch, which were encoded alike, have the same bytes wherever they have the same values. */
function surelyDiffer([a, ...others]: readonly Segment[], [b, ...more]: readonly Segment[]): boolean {
  if (!a || !b || others.length + more.length > 0 || a.first !== b.first || a.last !== b.last) return false;
  if (a.mapping?.length || b.mapping?.length) return false;
  if (a.rows !== b.rows || !a.schema.equals(b.schema) || a.layout?.encoding !== b.layout?.encoding) return false;
  const checksumOf = (segment: Segment, at: number): number =>
    segment.checksums[piecesOf(segment).headerPiece + 1 + at]!;
  return a.schema.types.some(
    (type, at) => isFlat(type) && a.nulls[at] === 0 && checksumOf(a, at) !== checksumOf(b, at),
  );
}
