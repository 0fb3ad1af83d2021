// Reads the latest version together with the chunks that are staged on top of it.
import { FirnError } from "../../base/errors.ts";
import { sum } from "../../base/lists.ts";
import { fresh } from "../../base/memory.ts";
import { COST, type Pace } from "../../base/pace.ts";
import type { TableSchema } from "../../rows/codec/table-schema.ts";
import { type Batch, sliceBatch } from "../../rows/columns/column.ts";
import { takeAt } from "../../rows/columns/rows.ts";
import { Predicate } from "../../rows/compute/predicate.ts";
import { project, type Query, type Selected, sourcesOf } from "../../rows/compute/query.ts";
import { windowOf } from "../../rows/compute/row-window.ts";
import type { Term } from "../../rows/compute/term.ts";
import { inputsOfBatch, Terms } from "../../rows/compute/terms.ts";
import { select } from "../../rows/scan/select.ts";
import { mergeRuns } from "../../rows/splice/merge-runs.ts";
import { checkDeclared } from "../../rows/table/declared-shape.ts";
import type { Root } from "../../rows/table/nodes.ts";
import { ALL_KEYS, isBounded, overlaps, resolveRange, withinRange } from "../../rows/table/range.ts";
import { VersionMap } from "../../versions/version-map/version-map.ts";
import type { SymbolCall } from "../library-call.ts";
import { type RowSource, rootOf } from "../read/find-version.ts";
import { loadView } from "../read/view.ts";
import { type Chunk, listChunks, readChunks } from "./chunk.ts";
import { rowsOf, runOf, shapeOf, stretchesOf } from "./stretches.ts";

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
      checkDeclared(call.declared, found.root);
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
  checkDeclared(call.declared, whole);
  const terms = new Terms(whole.schema, query.compute);
  const schema = project({ schema: terms.schema, index: whole.index }, query.columns);
  const columns = sourcesOf(terms, query);
  const shape = { schema: project(whole, columns), index: whole.index };
  const range = isBounded(query.range) ? resolveRange(whole, query.range) : ALL_KEYS;
  const stretches = (await stretchesOf(call, whole, chunks)).filter((stretch) => overlaps(stretch, range));

  async function* storedRows(): AsyncGenerator<Batch> {
    // They are merged with the staged rows, which have no codes.
    const own = { ...query, columns, needsIndex: true, windows: [], keepsCodes: false };
    if (stored) yield* (await select(call, { ...stored, ...whole }, own)).batches;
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
  const predicate = query.where && new Predicate(query.where, terms);
  const wanted = schema.names.map((name) => terms.named(name));
  const batches =
    predicate || query.compute?.length ? evaluated(rows(), shape.schema, predicate, wanted, call.pace) : rows();
  return { schema, index: whole.index, batches: query.windows.reduce(windowOf, batches) };
}

/** The `wanted` columns of the rows that pass. */
async function* evaluated(
  batches: AsyncIterable<Batch>,
  schema: TableSchema,
  predicate: Predicate | undefined,
  wanted: readonly Term[],
  pace: Pace,
): AsyncGenerator<Batch> {
  const passing = (batch: Batch): Batch => {
    if (!predicate) return batch;
    const room = new Int32Array(batch.rows);
    const picks = room.subarray(0, predicate.pick(inputsOfBatch(schema, batch), 0, room));
    return { rows: picks.length, columns: batch.columns.map((column) => takeAt(column, picks, fresh)) };
  };
  const cost = COST.key + (predicate?.costPerRow ?? 0) + sum(wanted, (term) => term.cost);
  for await (const batch of batches) {
    yield* await pace.inParts(batch.rows, cost, (start, end) => {
      const inputs = inputsOfBatch(schema, passing(sliceBatch(batch, start, end)));
      return { rows: inputs.rows, columns: wanted.map((term) => term.evaluate(inputs)) };
    });
  }
}
