// What changed between two versions.
import { toTable } from "../columns/to-arrow.ts";
import type { SymbolCall } from "../library-call.ts";
import { changesBetween, sideOf } from "./compare-rows.ts";
import { withVersion } from "./find-version.ts";
import type { AsOf, Diff, DiffOptions } from "./types.ts";

export function diff(call: SymbolCall, fromAsOf: AsOf, toAsOf: AsOf, { range, columns }: DiffOptions): Promise<Diff> {
  return withVersion(call, fromAsOf, (from) =>
    withVersion(call, toAsOf, async (to) => {
      for (const name of columns ?? []) if (!from.root.schema.field(name)) to.root.schema.position(name);
      const before = sideOf(from.root, range, columns);
      const after = sideOf(to.root, range, columns);
      const { added, removed } = await changesBetween(call, before, after);
      return {
        symbol: call.symbol,
        from: from.version.version,
        to: to.version.version,
        added: toTable(after.schema.toArrow(), added),
        removed: toTable(before.schema.toArrow(), removed),
      };
    }),
  );
}
