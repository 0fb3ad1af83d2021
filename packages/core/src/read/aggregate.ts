import { fresh } from "../base/memory.ts";
import { COST } from "../base/pace.ts";
import { toTable } from "../columns/to-arrow.ts";
import { aggregateBatch } from "../engine/aggregate-rows.ts";
import type { SymbolCall } from "../library-call.ts";
import { Aggregation, type PartialAggregate, specOf } from "../query/aggregation.ts";
import type { Selected } from "../query/query.ts";
import { Totals } from "../query/totals.ts";
import { restarting } from "./find-version.ts";
import { loadRows, queryOf } from "./reads.ts";
import type { AggregateOptions, AggregateResult } from "./types.ts";

export function aggregate(call: SymbolCall, options: AggregateOptions): Promise<AggregateResult<number | null>> {
  const asked = specOf(options);
  const isKept = ({ name, column }: (typeof asked.values)[number]): boolean =>
    !options.columns || options.columns.includes(name) || options.columns.includes(column);
  const grouping = { ...asked, values: asked.values.filter(isKept) };
  // Any other name must be a column of the table.
  const others = options.columns?.filter((name) => !asked.values.some((value) => value.name === name)) ?? [];
  const columns = [...grouping.by, ...grouping.values.map(({ column }) => column), ...others];
  const query = { ...queryOf(options), columns, needsIndex: grouping.every !== undefined };
  return restarting(
    (afresh) => loadRows(call, options, afresh),
    async (source) => {
      const selected = await source.select(query);
      const aggregation = new Aggregation(selected, grouping);
      const totals = new Totals(aggregation);
      for await (const partial of selected.partials?.(grouping) ?? partialsOf(call, aggregation, selected)) {
        await call.pace.before(partial.groups * (1 + partial.states.length) * COST.row);
        totals.merge(partial);
      }
      const result = await totals.finish(call.pace);
      return {
        symbol: call.symbol,
        version: selected.found?.version.version ?? null,
        table: toTable(result.schema.toArrow(), result.batches),
      };
    },
  );
}

/** For rows that are not simply those of some segments. */
async function* partialsOf(
  { pace }: SymbolCall,
  aggregation: Aggregation,
  selected: Selected,
): AsyncGenerator<PartialAggregate> {
  for await (const batch of selected.batches)
    if (batch.rows > 0) yield aggregateBatch(aggregation, selected, batch, { allocate: fresh, pace });
}
