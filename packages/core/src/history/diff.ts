// What changed between two versions.
import type { SymbolCall } from "../call.ts";
import { toTable } from "../columns/to-arrow.ts";
import { withVersion } from "../library/find-version.ts";
import type { AsOf, Diff, DiffOptions } from "../library/types.ts";
import { changesBetween, sideOf } from "./changes.ts";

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
