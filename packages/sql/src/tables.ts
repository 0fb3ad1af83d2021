// Finds the version behind each name that a query uses as a table, and the rows of it that the query can need.
import type { PanelChoice } from "@firn/core";
import { all, FirnError, groupBy, hasCode, invalid, quote, say, sum } from "@firn/core/base";
import {
  findMembers,
  type GroupingSpec,
  groupRows,
  type LibraryCall,
  nodeOf,
  Panel,
  type Query,
  SYMBOL_COLUMN,
  withViews,
} from "@firn/core/calls";
import type { Batch, Frame } from "@firn/core/columns";
import type { Target } from "./bounds.ts";
import type { SqlOptions, SqlTable } from "./options.ts";
import { pushdown } from "./pushdown.ts";
import { type Reference, referencesIn } from "./references.ts";
import type { Statement } from "./statement.ts";
import { folded } from "./syntax.ts";

/** A panel, or one version of a symbol, under the name that the query uses for it. */
export interface NamedTable {
  readonly name: string;
  readonly panel: Panel;
  readonly references: readonly Reference[];
  /** The range and the filter that the option `tables` gives it. */
  readonly own: SqlTable;
  /** It gives at least the rows that the query needs. */
  readonly query: Query;
}

const MAX_SMALL_ROWS = 20_000;
const MAX_GROUPS = 100_000;

/** Gives a better error for some of DuckDB's messages. */
type Explanation = (message: string) => FirnError | false;

interface Wanted {
  readonly name: string;
  readonly table: SqlTable;
  readonly choice: PanelChoice;
  /** It comes from the option `tables`. */
  readonly isNamed: boolean;
}

export async function findTables(
  statement: Statement,
  options: SqlOptions,
): Promise<{ tables: NamedTable[]; explanations: Explanation[] }> {
  const { call, parsed } = statement;
  const wanted = wantedTables(parsed.tables, options);
  const outcomes = await withViews(
    call,
    wanted.map(({ choice }) => choice),
    (seeing) => all(wanted.map((each) => panelOf(seeing, each))),
  );
  const byTable = groupBy(referencesIn(parsed), ({ table }) => folded(table));
  const tables: NamedTable[] = [];
  const explanations: Explanation[] = [];
  for (const [at, { name, table }] of wanted.entries()) {
    const panel = outcomes[at]!;
    if (!(panel instanceof Panel)) {
      // A name that is no symbol may still be one that the query defines, so it is an error only if DuckDB misses it.
      explanations.push((message) => /^(Catalog|Permission)/.test(message) && message.includes(name) && panel);
      continue;
    }
    if (wanted.some((other, place) => place !== at && folded(other.name) === folded(name)))
      throw invalid(
        `It names ${quote(name)} and another table that differs only in case, which SQL cannot tell apart.`,
      );
    if (panel.members.length === 0)
      explanations.push((message) => /^Binder.*column/is.test(message) && noSymbols(name));
    const references = byTable.get(folded(name))!;
    const pushed = await pushdown(references, targetOf(statement, panel));
    tables.push({ name, panel, references, own: table, query: narrowed(pushed, table) });
  }
  return { tables, explanations };
}

export function targetOf({ constants, engine }: Statement, { schema, index }: Panel): Target {
  return { schema, index, constants, dialect: engine };
}

export function rowCountOf({ members }: Panel): number {
  return sum(members, ({ found }) => found.version.rows);
}

/** Whether it is large enough that some more work before the query runs may pay. */
export function isLarge(panel: Panel): boolean {
  return rowCountOf(panel) > MAX_SMALL_ROWS || panel.members.some(({ found }) => found.root.children.length > 1);
}

/** The columns come in the order that is asked for. */
export async function* batchesOf(panel: Panel, query: Query, columns: readonly string[]): AsyncGenerator<Batch> {
  const { schema, batches } = await panel.select({ ...query, columns: [...new Set(columns)], needsIndex: false });
  const positions = columns.map((name) => schema.position(name));
  for await (const { rows, columns: all } of batches) yield { rows, columns: positions.map((at) => all[at]!) };
}

/** `undefined` if there are very many groups, or a sum is too large for Firn. */
export async function groupsIn(
  call: LibraryCall,
  panel: Panel,
  query: Query,
  grouping: GroupingSpec,
): Promise<Frame | undefined> {
  const columns = [...new Set([...grouping.by, ...grouping.values.map(({ column }) => column)])];
  try {
    return await groupRows(call, await panel.select({ ...query, columns, needsIndex: false }), grouping, MAX_GROUPS);
  } catch (error) {
    if (hasCode(error, "E_LIMIT")) return undefined;
    throw error;
  }
}

function noSymbols(table: string): FirnError {
  return new FirnError("E_NO_SUCH_SYMBOL", `The table ${quote(table)} has no symbol, so its columns are unknown.`);
}

/** A symbol needs its exact name. SQL's own rule holds for the names in `tables`, so their case does not matter. */
function wantedTables(names: readonly string[], { tables = {}, asOf }: SqlOptions): Wanted[] {
  const named = groupBy(Object.keys(tables), folded);
  for (const [first, second] of named.values())
    if (second !== undefined)
      throw invalid(
        `The tables ${quote(first!)} and ${quote(second)} differ only in case, which SQL cannot tell apart.`,
      );
  return [...new Set(names.map((name) => named.get(folded(name))?.[0] ?? name))].map((name) => {
    const isNamed = named.has(folded(name));
    const table = isNamed ? tables[name]! : { symbol: name };
    const symbols = table.symbol === undefined ? table.symbols : [table.symbol];
    return { name, table, isNamed, choice: { ...table, symbols, asOf: table.asOf ?? asOf } };
  });
}

async function panelOf(call: LibraryCall, { name, table, choice, isNamed }: Wanted): Promise<Panel | FirnError> {
  try {
    const symbolColumn = table.symbol === undefined ? (table.symbolColumn ?? SYMBOL_COLUMN) : undefined;
    return new Panel(call, await findMembers(call, choice), symbolColumn);
  } catch (error) {
    if (!hasCode(error, "E_NO_SUCH_SYMBOL", "E_NO_SUCH_VERSION", "E_SCHEMA")) throw error;
    if (!isNamed) return error;
    throw error.withMessage(say`The table ${quote(name)}: ${error.phrase}`);
  }
}

/** The table's own range and filter apply first, so a window counts the rows that pass them. */
export function narrowed(pushed: Query, { range, where }: SqlTable): Query {
  const parts = [where === undefined ? undefined : nodeOf(where), pushed.where].filter((part) => part !== undefined);
  return { windows: pushed.windows, range: range ?? pushed.range, where: parts[0] && { kind: "and", parts } };
}
