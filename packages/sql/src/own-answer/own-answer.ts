// Firn's engine filters and groups rows far sooner than it can hand them to DuckDB. So it does that part of a SELECT on
// one table, wherever the answer is exactly DuckDB's.
import { all } from "@firn/core/base";
import type { FilterNode } from "@firn/core/calls";
import type { Frame } from "@firn/core/columns";
import { run, type Statement } from "../statement.ts";
import { conjunctsOf } from "../syntax.ts";
import { isLarge, type NamedTable, targetOf } from "../tables.ts";
import { View } from "../view.ts";
import { exactFilter } from "./exact-filter.ts";
import { groupedAnswer } from "./grouped.ts";
import { pickedAnswer } from "./picked.ts";

/** `undefined` if the query is left to DuckDB. */
export async function ownAnswer(statement: Statement, tables: readonly NamedTable[]): Promise<Frame | undefined> {
  const { root } = statement.parsed;
  const [table] = tables;
  const [reference, second] = table?.references ?? [];
  const isSimple =
    reference?.select === root && !second && tables.length === 1 && root.from_table!.type === "BASE_TABLE";
  if (!isSimple || root.cte_map!.map.length > 0 || root.qualify || !isLarge(table!.panel)) return undefined;
  const { name, panel, query: pushed } = table!;
  const answer = pickedAnswer(root, table!, reference) ?? groupedAnswer(root, table!, reference);
  if (!answer) return undefined;

  const conditions = conjunctsOf(root.where_clause);
  const filters = await all(conditions.map((each) => exactFilter(each, reference, targetOf(statement, panel))));
  const exact: FilterNode[] = [pushed.where, ...filters].filter((part) => part !== undefined);
  const noRows = { schema: panel.schema, count: 0, batchesOf: () => [] };
  return answer({
    statement,
    table: table!,
    query: { ...pushed, where: exact[0] && { kind: "and", parts: exact } },
    left: conditions.filter((_, at) => !filters[at]),
    resultSchema: async () => (await run(statement, [new View(statement.engine, name, noRows)])).schema,
  });
}
