// The calls that read rows.
import type { RecordBatch } from "apache-arrow";
import { collect } from "../../base/async/fan-out.ts";
import { FirnError, invalid, throwIfAborted } from "../../base/errors.ts";
import { option, say } from "../../base/hints.ts";
import { toTable } from "../../rows/columns/to-arrow.ts";
import { expressionNodeOf } from "../../rows/compute/expression.ts";
import { nodeOf } from "../../rows/compute/filter.ts";
import type { Query } from "../../rows/compute/query.ts";
import { type RowWindow, skipRows } from "../../rows/compute/row-window.ts";
import { select } from "../../rows/scan/select.ts";
import { checkDeclared } from "../../rows/table/declared-shape.ts";
import type { Json } from "../../storage/call.ts";
import { anchorAfter, restarting } from "../../storage/restart.ts";
import type { SymbolCall } from "../library-call.ts";
import { loadStaged } from "../staging/include-staged.ts";
import { withCodedTexts } from "./coded-texts.ts";
import { isSnapshot, loadAnchor, type RowSource } from "./find-version.ts";
import { ResultMemory } from "./result-memory.ts";
import type { ReadOptions, ScanOptions, StagedReadResult } from "./types.ts";

export function queryOf({ range, where, compute, rows, columns, stored }: ReadOptions, ...windows: RowWindow[]): Query {
  return {
    range,
    columns,
    compute: Object.entries(compute ?? {}).map(([name, each]) => ({ name, expression: expressionNodeOf(each) })),
    where: where === undefined ? undefined : nodeOf(where),
    stored,
    windows: rows ? [rows, ...windows] : windows,
  };
}

export async function loadRows(
  call: SymbolCall,
  { asOf, includeStaged }: ReadOptions,
  afresh = false,
): Promise<RowSource> {
  if (includeStaged) {
    if (asOf !== undefined)
      throw invalid(
        say`Staged rows follow the latest version, so ${option("includeStaged")} does not go with ${option("asOf")}.`,
      );
    return loadStaged(call);
  }
  const anchor = await loadAnchor(call, asOf, afresh);
  return {
    ...anchor,
    async select(query) {
      const found = await anchor.find();
      checkDeclared(call.declared, found.root);
      return { found, ...(await select(call, found.root, query)) };
    },
  };
}

export function read(call: SymbolCall, options: ReadOptions, ...windows: RowWindow[]): Promise<StagedReadResult> {
  return restarting(
    (afresh) => loadRows(call, options, afresh),
    async (source) => {
      const { keepsCodes } = options;
      const { found, index, ...rows } = await source.select({ ...queryOf(options, ...windows), keepsCodes });
      const plain = { schema: rows.schema, batches: await collect(rows.batches) };
      const { schema, batches } = keepsCodes ? await withCodedTexts(plain.schema, plain.batches, call.pace) : plain;
      const memory = new ResultMemory(call.pool);
      return memory.releasing({
        symbol: call.symbol,
        version: found?.version.version ?? null,
        committedAt: found ? new Date(found.version.committedAtMs) : null,
        metadata: JSON.parse(found?.root.metadata ?? "null") as Json,
        index,
        table: await memory.toTable(schema.toArrow(), batches, call.pace, !keepsCodes),
      });
    },
  );
}

/** Until it has yielded rows it may start again on any version. After that it stays on its own, or fails. */
export async function* scan(call: SymbolCall, options: ScanOptions): AsyncGenerator<RecordBatch> {
  let pinned: ReadOptions = options;
  let yielded = 0;
  // Staged rows are merged with stored ones, so that several batches may share memory.
  const reuses = options.reuse && !options.includeStaged;
  let rootPage: string | undefined;
  let source = await loadRows(call, options);
  for (let starts = 1; ; starts++) {
    try {
      const { found, schema, batches } = await source.select(queryOf(options));
      // A snapshot's name may have passed to other data, and staged chunks have no version to return to.
      if (
        yielded > 0 &&
        (options.includeStaged || (isSnapshot(options.asOf) && found?.version.rootPage !== rootPage))
      ) {
        throw new FirnError("E_EXPIRED", "Its rows were removed while the scan was under way. Scan again.");
      }
      const arrowSchema = schema.toArrow();
      for await (const batch of skipRows(batches, yielded)) {
        throwIfAborted(call.signal);
        if (found && !options.includeStaged && !isSnapshot(options.asOf)) pinned = { asOf: found.version.version };
        rootPage = found?.version.rootPage;
        yielded += batch.rows;
        const memory = new ResultMemory(call.pool);
        yield memory.toRecordBatch(arrowSchema, batch);
        if (reuses) memory.release();
      }
      // As apache-arrow's readers do, so that the schema of no rows is not lost.
      if (yielded === 0) yield* toTable(arrowSchema, []).batches;
      return;
    } catch (error) {
      source = await anchorAfter(error, source, () => loadRows(call, pinned, true), starts);
    }
  }
}
