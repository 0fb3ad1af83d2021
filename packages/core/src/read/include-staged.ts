// Reads the latest version together with the chunks that are staged on top of it.
import { FirnError } from "../base/errors.ts";
import { fresh } from "../base/memory.ts";
import type { Pace } from "../base/pace.ts";
import type { TableSchema } from "../codec/table-schema.ts";
import type { Batch } from "../columns/column.ts";
import { takeAt } from "../columns/rows.ts";
import { mergeRuns } from "../edit/merge-runs.ts";
import { conform } from "../edit/reconcile.ts";
import { select } from "../engine/select.ts";
import type { SymbolCall } from "../library-call.ts";
import { nodeOf } from "../query/filter.ts";
import { Predicate } from "../query/predicate.ts";
import { project, type Query, type Selected } from "../query/query.ts";
import { windowOf } from "../query/row-window.ts";
import { type Chunk, listChunks, readChunks } from "../staging/chunk.ts";
import { rowsOf, runOf, shapeOf, stretchesOf } from "../staging/stretches.ts";
import type { Root } from "../table/nodes.ts";
import { ALL_KEYS, isBounded, overlaps, resolveRange, withinRange } from "../table/range.ts";
import { VersionMap } from "../version-map/version-map.ts";
import { loadView, type RowSource, rootOf } from "./find-version.ts";

export async function loadStaged(call: SymbolCall): Promise<RowSource> {
  // List first, THEN read the ref. The other way round, a finalize in between would hide its rows from both.
  const ids = (await listChunks(call)).filter(({ hasHead }) => hasHead).map(({ id }) => id);
  const map = new VersionMap(call);
  const base = await loadView(call, true);
  return {
    tag: base.tag,
    async select(query) {
      const consumed = await map.consumedAmong(base, ids);
      const waiting = ids.filter((id) => !consumed.has(id));
      const chunks = await readChunks(call, waiting);
      const version = base.ref.latest;
      const found = version ? { version, root: await rootOf(call, base, version) } : undefined;
      if (chunks.length > 0) return { found, ...(await selectWith(call, found?.root, chunks, query)) };
      if (!found) throw new FirnError("E_NO_SYMBOL_DATA", "It has neither a version nor a staged chunk.");
      return { found, ...(await select(call, found.root, query)) };
    },
  };
}

/** Rows come in the order of the index, stored ones first among equals; without an index, in the order of staging. */
async function selectWith(
  call: SymbolCall,
  stored: Root | undefined,
  chunks: readonly Chunk[],
  query: Query,
): Promise<Selected> {
  const whole = shapeOf(call, chunks, { mode: "extend", stored });
  const predicate = query.where && new Predicate(nodeOf(query.where), whole.schema);
  const columns = query.columns && [...query.columns, ...(predicate?.columns ?? [])];
  const shape = { schema: project(whole, columns), index: whole.index };
  const range = isBounded(query.range) ? resolveRange(whole, query.range) : ALL_KEYS;
  const stretches = (await stretchesOf(call, whole, chunks)).filter((stretch) => overlaps(stretch, range));

  async function* storedRows(): AsyncGenerator<Batch> {
    if (stored)
      yield* (await select(call, { ...stored, ...whole }, { ...query, columns, needsIndex: true, windows: [] }))
        .batches;
  }
  async function* rows(): AsyncGenerator<Batch> {
    if (shape.index === null) {
      yield* storedRows();
      yield* rowsOf(call, shape, stretches, call.tuning.bytesInFlight);
      return;
    }
    const runs = [
      { first: ALL_KEYS.min, open: storedRows },
      ...stretches.map((stretch) => runOf(call, shape, stretch)),
    ];
    for await (const batch of mergeRuns(shape, runs, call.pace)) yield withinRange(shape, batch, range);
  }
  const schema = project(whole, query.columns);
  const passing = predicate ? filtered(rows(), shape.schema, schema, predicate, call.pace) : rows();
  return { schema, index: whole.index, batches: query.windows.reduce(windowOf, passing) };
}

/** The batches have the predicate's columns, and those of `to`. */
async function* filtered(
  batches: AsyncIterable<Batch>,
  from: TableSchema,
  to: TableSchema,
  predicate: Predicate,
  pace: Pace,
): AsyncGenerator<Batch> {
  for await (const batch of batches) {
    await pace.before(batch.rows * predicate.costPerRow);
    const tested = predicate.columns.map((name) => batch.columns[from.position(name)]!);
    const room = new Int32Array(batch.rows);
    const picks = room.subarray(0, predicate.pick(tested, 0, room));
    yield {
      rows: picks.length,
      columns: conform(batch, from, to).columns.map((column) => takeAt(column, picks, fresh)),
    };
  }
}
