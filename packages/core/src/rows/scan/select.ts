// Reads a query's rows from one version, fetching only the pages, segments and columns that hold them.

import { type Ahead, all } from "../../base/async/fan-out.ts";
import { FirnError } from "../../base/errors.ts";
import { sum } from "../../base/lists.ts";
import { ceilDiv, floorDiv, nsPerTick } from "../../base/time/iso.ts";
import type { Batch } from "../columns/column.ts";
import type { GroupingSpec, PartialAggregate } from "../compute/aggregation.ts";
import { aheadOf, project, type Query, type Selected } from "../compute/query.ts";
import { narrow, type RowWindow, windowOf } from "../compute/row-window.ts";
import { Terms } from "../compute/terms.ts";
import type { TableContext } from "../table/context.ts";
import type { Node, Root } from "../table/nodes.ts";
import { isBounded, type KeyRange, overlaps, resolveRange } from "../table/range.ts";
import { countBelow, indexType, keysOf, type TableShape } from "../table/row-index.ts";
import { countRows, expand, findSegments, type PlacedSegment } from "../table/tree.ts";
import { planScan, type SegmentTask } from "./plan.ts";
import { readSegment } from "./read-segment.ts";
import { runScan } from "./run-scan.ts";
import { bind, newScan, type Scan } from "./scan.ts";

/** A filtered read that may stop early does not fetch far ahead. */
const AHEAD_OF_A_WINDOW_BYTES = 16 * 2 ** 20;

/** `table` is what the rows are read as. It may have more columns than the version, and wider types, even for the index. */
export async function select(
  call: TableContext,
  root: Root,
  query: Query,
  table: TableShape = root,
): Promise<Selected> {
  const { where, compute, stored } = query;
  if (stored?.of !== undefined && stored.of !== countRows(root.children))
    throw new FirnError("E_EXPIRED", "Rows of this version have been erased since it was cut into parts. Start again.");
  const index = query.needsIndex === false ? null : table.index;
  const shape = { schema: project({ schema: new Terms(table.schema, compute).schema, index }, query.columns), index };
  const range = isBounded(query.range) ? resolveRange(table, query.range) : undefined;
  const scan = newScan({
    schema: table.schema,
    index: table.index,
    range,
    compute,
    where,
    columns: shape.schema.names,
    keepsCodes: query.keepsCodes,
  });
  // A filter that does not fit the table fails here, before anything is fetched.
  bind(scan);

  const scale = root.index === null ? 1n : nsPerTick(indexType(root)) / nsPerTick(indexType(table));
  const ownRange = range && { min: ceilDiv(range.min, scale), max: floorDiv(range.max, scale) };
  // Under a filter, windows count the rows that pass, so they apply to the result.
  const [from, to] = await rowsInWindows(call, root, ownRange, stored ?? {}, where ? [] : query.windows);
  const wanted = (node: Node, firstRow: number): boolean =>
    from < to && firstRow < to && firstRow + node.rows > from && (!ownRange || overlaps(node, ownRange));
  const segments = withScaledEnds(await findSegments(call, root.children, wanted), scale);
  if (!range && !where) call.advance({ totalRows: to - from });
  const plan = (each: Scan): SegmentTask[] => planScan(each, segments, [from, to], call.files.requestBytes);

  const ahead = aheadOf(query, call.tuning.bytesInFlight);
  const found = { ...shape, rawBytes: sum(segments, ({ segment }) => segment.rawBytes) };
  if (where && query.windows.length > 0) return { ...found, batches: windowed(call, scan, plan(scan), query) };
  return {
    ...found,
    batches: { [Symbol.asyncIterator]: () => batchesOf(call, scan, plan(scan), ahead) },
    async *partials(grouping: GroupingSpec): AsyncGenerator<PartialAggregate> {
      const grouped = newScan({ ...scan, columns: [], grouping });
      for await (const { partial } of runScan(call, grouped, plan(grouped), ahead)) if (partial) yield partial;
    },
  };
}

/** With their first and last index values in a unit that is `scale` times finer. */
function withScaledEnds(segments: readonly PlacedSegment[], scale: bigint): readonly PlacedSegment[] {
  if (scale === 1n) return segments;
  return segments.map(({ segment, firstRow }) => ({
    segment: { ...segment, first: segment.first * scale, last: segment.last * scale },
    firstRow,
  }));
}

async function* batchesOf(
  call: TableContext,
  scan: Scan,
  tasks: readonly SegmentTask[],
  ahead: Ahead,
): AsyncGenerator<Batch> {
  for await (const { batch } of runScan(call, scan, tasks, ahead)) if (batch) yield batch;
}

function windowed(call: TableContext, scan: Scan, tasks: readonly SegmentTask[], query: Query): AsyncIterable<Batch> {
  const { windows } = query;
  const ahead = aheadOf(query, Math.min(call.tuning.bytesInFlight, AHEAD_OF_A_WINDOW_BYTES));
  const { start = 0, end = -1 } = windows[0]!;
  // A window that counts only from the end is found from the end.
  async function* lastRows(): AsyncGenerator<Batch> {
    const tail: Batch[] = [];
    let count = 0;
    for await (const batch of batchesOf(call, scan, tasks.toReversed(), ahead)) {
      tail.push(batch);
      count += batch.rows;
      if (count >= -start) break;
    }
    yield* tail.reverse();
  }
  return windows.reduce(windowOf, start < 0 && end < 0 ? lastRows() : batchesOf(call, scan, tasks, ahead));
}

/** Windows count within the range, so its ends must be found first. */
async function rowsInWindows(
  call: TableContext,
  root: Root,
  range: KeyRange | undefined,
  stored: RowWindow,
  windows: readonly RowWindow[],
): Promise<[number, number]> {
  const [from, to] = narrow([0, countRows(root.children)], stored);
  if (!range || windows.length === 0) return windows.reduce(narrow, [from, to]);
  const [first, end] = await all([rowsBelow(call, root, range.min), rowsBelow(call, root, range.max + 1n)]);
  const within = (row: number): number => Math.min(Math.max(row, from), to);
  return windows.reduce(narrow, [within(first), within(end)]);
}

/** Reads the index column of at most one segment. */
export async function rowsBelow(call: TableContext, root: Root, key: bigint): Promise<number> {
  const straddles = (node: Node): boolean => node.first < key && key <= node.last;
  const nodes = await expand(call, root.children, straddles);
  const [split] = await findSegments(call, nodes, straddles);
  if (!split) return countRows(nodes.filter((node) => node.last < key));
  const shape = { schema: project(root, []), index: root.index };
  return split.firstRow + countBelow(keysOf(shape, await readSegment(call, split.segment, shape.schema)), key);
}
