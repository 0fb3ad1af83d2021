import { COST } from "../async/pace.ts";
import type { SymbolCall } from "../call.ts";
import { toTable } from "../columns/to-arrow.ts";
import { Aggregation } from "../query/aggregation.ts";
import { restarting } from "./find-version.ts";
import { loadRows, queryOf } from "./reads.ts";
import type { AggregateOptions, AggregateResult } from "./types.ts";

export function aggregate(call: SymbolCall, options: AggregateOptions): Promise<AggregateResult<number | null>> {
  const columns = [...(options.by ?? []), ...Object.values(options.values).map(([column]) => column)];
  return restarting(
    () => loadRows(call, options),
    async (source) => {
      const { found, batches, ...shape } = await source.select({
        ...queryOf(options),
        columns,
        needsIndex: options.every !== undefined,
        transient: true,
      });
      const aggregation = new Aggregation(shape, options);
      for await (const batch of batches) {
        await call.pace.before(batch.rows * COST.row);
        aggregation.add(batch);
      }
      const result = aggregation.finish();
      return {
        symbol: call.symbol,
        version: found?.version.version ?? null,
        table: toTable(result.schema.toArrow(), result.batches),
      };
    },
  );
}
