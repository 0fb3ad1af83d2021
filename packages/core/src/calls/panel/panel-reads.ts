// The calls that read panels.
import { type RecordBatch, TimestampNanosecond } from "apache-arrow";
import { collect } from "../../base/async/fan-out.ts";
import { throwIfAborted } from "../../base/errors.ts";
import type { Batch } from "../../rows/columns/column.ts";
import { toTable } from "../../rows/columns/to-arrow.ts";
import { barsOf } from "../../rows/compute/bars/bars.ts";
import { startingOver } from "../../storage/restart.ts";
import type { LibraryCall } from "../library-call.ts";
import { aggregateTable } from "../read/aggregate.ts";
import { queryOf } from "../read/reads.ts";
import { ResultMemory } from "../read/result-memory.ts";
import type {
  AggregateManyOptions,
  PanelResult,
  ReadManyOptions,
  ReadManyResult,
  ScanManyOptions,
} from "../read/types.ts";
import { findMembers, withViews } from "./members.ts";
import { Panel, SYMBOL_COLUMN } from "./panel.ts";

export async function openPanel(call: LibraryCall, options: ReadManyOptions): Promise<Panel> {
  const members = await withViews(call, [options], (seeing) => findMembers(seeing, options));
  return new Panel(call, members, options.symbolColumn ?? SYMBOL_COLUMN);
}

export function readMany(call: LibraryCall, options: ReadManyOptions): Promise<ReadManyResult> {
  return startingOver(async () => {
    const panel = await openPanel(call, options);
    const { schema, index, batches } = await panel.select(queryOf(options));
    const memory = new ResultMemory(call.pool);
    const table = await memory.toTable(schema.toArrow(), await collect(batches), call.pace);
    return memory.releasing({ table, index, versions: panel.versions });
  });
}

export function aggregateMany(call: LibraryCall, options: AggregateManyOptions): Promise<PanelResult> {
  return startingOver(async () => {
    const panel = await openPanel(call, options);
    const { by, values, columns, compute, every } = options;
    // With no symbol there is no index that bars could be named by, and no bar. Their options are still checked.
    const hasNoBars = panel.members.length === 0 && every !== undefined;
    if (hasNoBars) barsOf(every, new TimestampNanosecond(), options);
    const asked = hasNoBars ? { by, values, columns, compute } : options;
    const orderedBy = panel.mixesSymbols(by) ? panel.index : null;
    const { table } = await aggregateTable(call, asked, (query) => panel.select(query), orderedBy);
    return { table: hasNoBars ? toTable(table.schema, []) : table, versions: panel.versions };
  });
}

/** Until it has yielded rows it may start again on any versions. After that it stays on its own, or fails. */
export async function* scanMany(call: LibraryCall, options: ScanManyOptions): AsyncGenerator<RecordBatch> {
  const { schema, source, first } = await startingOver(async () => {
    const selected = await (await openPanel(call, options)).select(queryOf(options));
    const batches: AsyncIterator<Batch> = selected.batches[Symbol.asyncIterator]();
    return { schema: selected.schema.toArrow(), source: batches, first: await batches.next() };
  });
  if (first.done) yield* toTable(schema, []).batches;
  try {
    for (let next = first; !next.done; next = await source.next()) {
      throwIfAborted(call.signal);
      const memory = new ResultMemory(call.pool);
      yield memory.toRecordBatch(schema, next.value);
      if (options.reuse) memory.release();
    }
  } finally {
    await source.return?.();
  }
}
