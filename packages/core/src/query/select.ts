// Reads a query's rows from one version, fetching only the pages, segments and columns that hold them.
import { all, prefetch } from "../async/fan-out.ts";
import type { SymbolCall } from "../call.ts";
import { type Batch, batchBytes, sliceBatch } from "../columns/column.ts";
import type { Node, Root } from "../table/nodes.ts";
import { ALL_KEYS, isBounded, type KeyRange, overlaps, resolveRange } from "../table/range.ts";
import { readSegment } from "../table/read-segment.ts";
import { countBelow, keysOf, type TableShape } from "../table/row-index.ts";
import { countRows, expand, findSegments } from "../table/tree.ts";
import { Predicate } from "./predicate.ts";
import { project, type Query, type Selected } from "./query.ts";
import { narrow } from "./row-window.ts";
import { selectWhere } from "./select-where.ts";

export async function select(call: SymbolCall, root: Root, query: Query): Promise<Selected> {
  const index = query.needsIndex === false && !isBounded(query.range) ? null : root.index;
  const shape = { schema: project({ schema: root.schema, index }, query.columns), index };
  const range = isBounded(query.range) ? resolveRange(root, query.range) : ALL_KEYS;
  if (query.where) {
    const predicate = new Predicate(query.where, root.schema);
    return {
      ...shape,
      batches: await selectWhere(call, root, { schema: shape.schema, predicate, range, windows: query.windows }),
    };
  }
  let rows: [number, number] = [0, countRows(root.children)];
  // Windows count within the range, so its ends must be found first.
  if (range !== ALL_KEYS && query.windows.length > 0) {
    rows = await all([rowsBelow(call, root, range.min), rowsBelow(call, root, range.max + 1n)]);
  }
  const [from, to] = query.windows.reduce(narrow, rows);
  const wanted = (node: Node, firstRow: number): boolean =>
    from < to && firstRow < to && firstRow + node.rows > from && overlaps(node, range);
  const found = await findSegments(call, root.children, wanted);
  if (range === ALL_KEYS) call.advance({ totalRows: to - from });

  const share = shape.schema.fields.length / Math.max(root.schema.fields.length, 1);
  const fetched = prefetch(
    found,
    call.tuning.bytesInFlight,
    ({ segment }) => segment.rawBytes * share,
    async ({ segment, firstRow }) => {
      const lease = query.transient ? call.pool.lease() : undefined;
      const whole = await readSegment(call, segment, shape.schema, { lease });
      const batch = withinRange(
        shape,
        sliceBatch(whole, Math.max(from - firstRow, 0), Math.min(to - firstRow, whole.rows)),
        range,
      );
      call.advance({ rows: batch.rows, bytes: batchBytes(batch) });
      return { batch, lease };
    },
  );
  async function* batches(): AsyncGenerator<Batch> {
    for await (const { batch, lease } of fetched) {
      yield batch;
      lease?.release();
    }
  }
  return { ...shape, batches: batches() };
}

export function withinRange(shape: TableShape, batch: Batch, range: KeyRange): Batch {
  if (range === ALL_KEYS) return batch;
  const keys = keysOf(shape, batch);
  const start = countBelow(keys, range.min);
  return sliceBatch(batch, start, Math.max(start, countBelow(keys, range.max + 1n)));
}

/** Reads the index column of at most one segment. */
async function rowsBelow(call: SymbolCall, root: Root, key: bigint): Promise<number> {
  const straddles = (node: Node): boolean => node.first < key && key <= node.last;
  const nodes = await expand(call, root.children, straddles);
  const [split] = await findSegments(call, nodes, straddles);
  if (!split) return countRows(nodes.filter((node) => node.last < key));
  const shape = { schema: project(root, []), index: root.index };
  return split.firstRow + countBelow(keysOf(shape, await readSegment(call, split.segment, shape.schema)), key);
}
