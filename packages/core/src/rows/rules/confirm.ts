// Holds a table's stored rows against its rules. It reads only the rows for which no other table vouches.

import { all } from "../../base/async/fan-out.ts";
import { firstWhere, groupBy, sum } from "../../base/lists.ts";
import type { TableContext } from "../table/context.ts";
import { contentOf } from "../table/mapping.ts";
import type { Root, Rule } from "../table/nodes.ts";
import type { StoredTable } from "../table/tree.ts";
import { allSegments } from "../table/tree.ts";
import type { TablePart } from "./row-check.ts";
import { breachOf, partOf, RowCheck, readParts } from "./row-check.ts";
import type { Ruled } from "./rules.ts";
import { ruledLike, rulesKeptBy, underRulesOf } from "./rules.ts";

/** Throws `E_RULE`. A _voucher_ is a table whose rows are known to keep its own rules. Its columns have the names of `table`. */
export async function confirmRules(
  call: TableContext,
  table: Ruled & Pick<Root, "children">,
  vouchers: readonly StoredTable[],
): Promise<void> {
  if (table.rules.length === 0) return;
  const parts = (await allSegments(call, table.children)).map((segment) => partOf(call, segment));
  return confirmParts(call, table, parts, vouchers);
}

/** The same for a table that is not stored yet. */
export async function confirmParts(
  call: TableContext,
  table: Ruled,
  parts: readonly TablePart[],
  vouchers: readonly StoredTable[],
): Promise<void> {
  const known = await all(vouchers.map((voucher) => vouchedBy(voucher, table, parts)));
  const doubtful = new Set<TablePart>();
  let unread: readonly TablePart[] = [];
  for (const rule of table.rules) {
    const lists = known.flatMap(({ rules, parts: own }) => (rules.has(rule) ? own : []));
    if (rule.kind !== "key") {
      const breach = breachOf(rule, table.schema);
      const mayBreak = (part: TablePart): boolean =>
        !lists.some((own) => own.has(part)) && (!part.segment || breach.mayMatch(part.segment));
      for (const part of parts.filter(mayBreak)) doubtful.add(part);
      continue;
    }
    // Rows that two tables vouch for may have the same key, so only one of them counts.
    const vouched = lists.reduce((most, own) => (own.size > most.size ? own : most), new Set<TablePart>());
    const fresh = parts.filter((part) => !vouched.has(part));
    for (const part of table.index === null ? fresh : touching(parts, fresh)) doubtful.add(part);
    if (table.index === null && fresh.length > 0) unread = parts;
  }
  const names = new Set([table.index, ...table.rules.flatMap(({ columns }) => columns)]);
  const schema = table.schema.withFields(table.schema.fields.filter(({ name }) => names.has(name)));
  const check = new RowCheck(call.pace, table, { schema, isSorted: true });
  const suspects = parts.filter((part) => doubtful.has(part));
  const others = unread.filter((part) => !doubtful.has(part));
  check.expect(sum(suspects, ({ segment }) => segment?.rows ?? 0));
  for await (const batch of readParts(call, suspects, schema)) await check.take(batch);
  check.finish();
  await check.confirmNewToParts(call, others);
}

async function vouchedBy(
  { call, root }: StoredTable,
  table: Ruled,
  parts: readonly TablePart[],
): Promise<{ rules: Set<Rule>; parts: Set<TablePart> }> {
  const rules = new Set(rulesKeptBy(root, table));
  const held = groupBy(rules.size > 0 ? await allSegments(call, root.children) : [], contentOf);
  // In a library that deduplicates, a table may have a segment more often than the voucher has.
  return { rules, parts: new Set(parts.filter(({ segment }) => segment && held.get(contentOf(segment))?.pop())) };
}

/** Those of `parts` that have an index value in the range of one of `some`. Both are in order. */
function touching(parts: readonly TablePart[], some: readonly TablePart[]): TablePart[] {
  return parts.filter(({ first, last }) => {
    const next = some[firstWhere(some.length, (at) => some[at]!.last >= first)];
    return next !== undefined && next.first <= last;
  });
}

/** The table `old` under the rules of the `latest` one, which it is to replace. Throws `E_RULE`. */
export async function confirmedUnder(latest: StoredTable, old: StoredTable): Promise<Root> {
  const table = underRulesOf(latest.root, old.root);
  await confirmRules(old.call, table, [old, { ...latest, root: ruledLike(table, latest.root) }]);
  return table;
}
