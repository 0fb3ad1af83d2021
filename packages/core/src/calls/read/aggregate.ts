import type { Table } from "apache-arrow";
import type { Frame } from "../../rows/codec/ipc-reader.ts";
import { buffersUnder } from "../../rows/columns/held-memory.ts";
import { toTable } from "../../rows/columns/to-arrow.ts";
import type { GroupingSpec } from "../../rows/compute/aggregation.ts";
import { Aggregation, columnsOf, pooledColumnsOf, specOf } from "../../rows/compute/aggregation.ts";
import type { Query, Selected } from "../../rows/compute/query.ts";
import { Totals } from "../../rows/compute/totals.ts";
import { partialsOfBatches } from "../../rows/scan/aggregate-rows.ts";
import { restarting } from "../../storage/restart.ts";
import type { LibraryCall, SymbolCall } from "../library-call.ts";
import { loadRows, queryOf } from "./reads.ts";
import type { AggregateOptions, AggregateResult } from "./types.ts";

export function aggregate(call: SymbolCall, options: AggregateOptions): Promise<AggregateResult<number | null>> {
  return restarting(
    (afresh) => loadRows(call, options, afresh),
    async (source) => {
      const { selected, table } = await aggregateTable(call, options, (query) => source.select(query));
      return { symbol: call.symbol, version: selected.found?.version.version ?? null, table };
    },
  );
}

/** With `orderedBy`, the rows come in runs that each ascend in that column, which `first` and `last` then go by. */
export async function aggregateTable<S extends Selected>(
  call: LibraryCall,
  options: AggregateOptions,
  select: (query: Query) => Promise<S>,
  orderedBy: string | null = null,
): Promise<{ selected: S; table: Table }> {
  const asked = specOf(options);
  const isKept = ({ name, column }: (typeof asked.values)[number]): boolean =>
    !options.columns || options.columns.includes(name) || options.columns.includes(column);
  const values = asked.values
    .filter(isKept)
    .map((value) => (orderedBy !== null && ["first", "last"].includes(value.fn) ? { ...value, orderedBy } : value));
  const grouping = { ...asked, values };
  // Any other name must be a column of the table.
  const others = options.columns?.filter((name) => !asked.values.some((value) => value.name === name)) ?? [];
  const columns = [...columnsOf(grouping), ...others];
  const selected = await select({ ...queryOf(options), columns, needsIndex: grouping.every !== undefined });
  const { schema, batches } = (await groupRows(call, selected, grouping))!;
  return { selected, table: toTable(schema.toArrow(), batches) };
}

/** With `maxGroups`, it gives up as soon as there are more. */
export async function groupRows(
  { pace, pool }: LibraryCall,
  selected: Selected,
  grouping: GroupingSpec,
  maxGroups = Infinity,
): Promise<Frame | undefined> {
  const aggregation = new Aggregation(selected, grouping);
  const totals = new Totals(aggregation);
  for await (const partial of selected.partials?.(grouping) ??
    partialsOfBatches(aggregation, selected, selected.batches, pace)) {
    if (Math.max(partial.groups, totals.groups) > maxGroups) return undefined;
    await totals.merge(partial, pace);
    pool.reclaim(buffersUnder(pooledColumnsOf(partial)).keys());
  }
  return totals.finish(pace);
}
