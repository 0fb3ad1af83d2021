// Reads the latest version together with the chunks that are staged on top of it.
import type { SymbolCall } from "../call.ts";
import type { Batch } from "../columns/column.ts";
import { FirnError } from "../errors.ts";
import { rootOf } from "../library/find-version.ts";
import type { RowSource } from "../library/reads.ts";
import { Predicate } from "../query/predicate.ts";
import { project, type Query, type Selected } from "../query/query.ts";
import { windowOf } from "../query/row-window.ts";
import { select, withinRange } from "../query/select.ts";
import { filtered } from "../query/select-where.ts";
import { mergeRuns } from "../table/merge-runs.ts";
import type { Root } from "../table/nodes.ts";
import { ALL_KEYS, isBounded, overlaps, resolveRange } from "../table/range.ts";
import { VersionMap } from "../version-map/version-map.ts";
import { type Chunk, listChunks, readChunks } from "./chunk.ts";
import { rowsOf, runOf, shapeOf, stretchesOf } from "./stretches.ts";

export async function loadStaged(call: SymbolCall): Promise<RowSource> {
  // List first, THEN read the ref. The other way round, a finalize in between would hide its rows from both.
  const ids = (await listChunks(call)).filter(({ hasHead }) => hasHead).map(({ id }) => id);
  const map = new VersionMap(call);
  const base = await map.load(call.symbol);
  return {
    tag: base.tag,
    async select(query) {
      const consumed = await map.consumedAmong(base, ids);
      const chunks = await readChunks(
        call,
        ids.filter((id) => !consumed.has(id)),
      );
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
  const predicate = query.where && new Predicate(query.where, whole.schema);
  const columns = query.columns && [...query.columns, ...(predicate?.columns ?? [])];
  const shape = { schema: project(whole, columns), index: whole.index };
  const range = isBounded(query.range) ? resolveRange(whole, query.range) : ALL_KEYS;
  const stretches = (await stretchesOf(call, whole, chunks)).filter((stretch) => overlaps(stretch, range));

  async function* storedRows(): AsyncGenerator<Batch> {
    if (stored)
      yield* (
        await select(
          call,
          { ...stored, ...whole },
          { ...query, columns, needsIndex: true, transient: false, windows: [] },
        )
      ).batches;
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
  return {
    schema,
    index: whole.index,
    batches: query.windows.reduce(windowOf, predicate ? filtered(rows(), shape.schema, schema, predicate) : rows()),
  };
}
