// Reads the rows that pass a filter. Statistics skip segments, and the other columns are fetched only if a row matched.
import { prefetch } from "../async/fan-out.ts";
import { COST } from "../async/pace.ts";
import type { SymbolCall } from "../call.ts";
import type { TableSchema } from "../codec/table-schema.ts";
import { type Batch, batchBytes, sliceBatch } from "../columns/column.ts";
import { gatherBatches } from "../columns/gather.ts";
import type { Lease } from "../memory.ts";
import type { Root, Segment } from "../table/nodes.ts";
import { covers, type KeyRange, overlaps } from "../table/range.ts";
import { readSegment, WHOLE_READ_BYTES } from "../table/read-segment.ts";
import { conform } from "../table/reconcile.ts";
import { countBelow, keysOf } from "../table/row-index.ts";
import { findSegments } from "../table/tree.ts";
import { keepRows, type Predicate } from "./predicate.ts";
import { project } from "./query.ts";
import { type RowWindow, windowOf } from "./row-window.ts";

/** A read that may stop early does not fetch far ahead. */
const AHEAD_OF_A_WINDOW_BYTES = 16 * 2 ** 20;

export interface Filtering {
  readonly schema: TableSchema;
  readonly predicate: Predicate;
  readonly range: KeyRange;
  readonly windows: readonly RowWindow[];
}

export async function selectWhere(
  call: SymbolCall,
  root: Root,
  { schema, predicate, range, windows }: Filtering,
): Promise<AsyncIterable<Batch>> {
  const found = await findSegments(call, root.children, (node) => overlaps(node, range));
  const segments = found.map(({ segment }) => segment).filter((segment) => predicate.mayMatch(segment));
  const columns = (names: readonly string[]): TableSchema => project({ schema: root.schema, index: null }, names);
  const phases = (names: readonly string[]): [TableSchema, TableSchema] => [
    columns(names),
    columns(schema.names.filter((name) => !names.includes(name))),
  ];
  const withIndex = root.index === null ? predicate.columns : [root.index, ...predicate.columns];
  const [inside, atAnEnd, whole] = [
    phases(predicate.columns),
    phases(withIndex),
    phases([...withIndex, ...schema.names]),
  ];

  async function read(segment: Segment): Promise<Batch[]> {
    const lease = call.pool.lease();
    const batches = await copyMatches(segment, lease);
    lease.release();
    return batches;
  }

  async function copyMatches(segment: Segment, lease: Lease): Promise<Batch[]> {
    const covered = covers(range, segment);
    const [first, second] = segment.bytes <= WHOLE_READ_BYTES ? whole : covered ? inside : atAnEnd;
    const tested = await readSegment(call, segment, first, { lease });
    await call.pace.before(segment.rows * COST.row);
    const keys = covered ? undefined : keysOf({ schema: first, index: root.index }, tested);
    const [start, end] = keys ? [countBelow(keys, range.min), countBelow(keys, range.max + 1n)] : [0, segment.rows];
    const selection = predicate.matches(first, sliceBatch(tested, start, end));
    if (selection.rows === 0) return [];
    const others = await readSegment(call, segment, second, { lease });
    const joined = schema.names.map(
      (name) => tested.columns[first.find(name) ?? -1] ?? others.columns[second.position(name)]!,
    );
    await call.pace.before(selection.rows * joined.length * COST.key);
    const batches = gatherBatches([sliceBatch({ rows: segment.rows, columns: joined }, start, end)], selection);
    call.advance({ rows: selection.rows, bytes: batchBytes(batches[0]!) });
    return batches;
  }

  const ahead = Math.min(call.tuning.bytesInFlight, windows.length > 0 ? AHEAD_OF_A_WINDOW_BYTES : Infinity);
  const wantedAtEnd = -(windows[0]?.start ?? 0);
  async function* rows(): AsyncGenerator<Batch> {
    if (wantedAtEnd <= 0 || (windows[0]!.end ?? -1) >= 0) {
      for await (const batches of prefetch(segments, ahead, ({ rawBytes }) => rawBytes, read)) yield* batches;
      return;
    }
    // A window that counts only from the end is found from the end.
    const tail: Batch[][] = [];
    let count = 0;
    for await (const batches of prefetch(segments.toReversed(), ahead, ({ rawBytes }) => rawBytes, read)) {
      tail.push(batches);
      for (const batch of batches) count += batch.rows;
      if (count >= wantedAtEnd) break;
    }
    yield* tail.reverse().flat();
  }
  return windows.reduce(windowOf, rows());
}

/** For rows that are in memory already. They have the predicate's columns, and those of `to`. */
export async function* filtered(
  batches: AsyncIterable<Batch>,
  from: TableSchema,
  to: TableSchema,
  predicate: Predicate,
): AsyncGenerator<Batch> {
  for await (const batch of batches) yield* keepRows(conform(batch, from, to), predicate.matches(from, batch));
}
