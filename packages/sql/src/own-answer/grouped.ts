// A SELECT with aggregates. Firn groups the rows by every column that the query uses outside them, and DuckDB runs the
// query on those groups, with sums of counts for counts. So all its expressions, names and types are still DuckDB's.
// Sums of floats depend on their order, and are left to DuckDB.
import type { GroupingSpec } from "@firn/core/calls";
import {
  type Batch,
  type Frame,
  floatsOf,
  holdsIntegers,
  integersOf,
  isText,
  sameType,
  valueType,
} from "@firn/core/columns";
import { DataType, type Field } from "apache-arrow";
import { identifier } from "../engine.ts";
import { queryOf, treeOf } from "../parse.ts";
import type { Reference } from "../references.ts";
import { Refusal, run } from "../statement.ts";
import { argumentsOf, folded, nodesIn, type SyntaxNode } from "../syntax.ts";
import { groupsIn, type NamedTable } from "../tables.ts";
import { duckTypeOf } from "../to-duck.ts";
import { View } from "../view.ts";
import { type Answer, fieldNamed, type OneTable } from "./one-table.ts";

type Value = GroupingSpec["values"][number];

const PLAIN_CLASSES = /^(COLUMN_REF|CONSTANT|PARAMETER|CAST|TYPE|COMPARISON|CONJUNCTION|OPERATOR|BETWEEN|CASE)$/;
/** Any other function may be an aggregate, or give another answer for each row. */
const PLAIN_FUNCTIONS =
  /^([-+*/%]|\/\/|\|\||!?~~\*?|abs|round|floor|ceil|lower|upper|length|left|right|starts_with|nullif|greatest|least|date_trunc|year|month|day|date_part)$/;

/** `undefined` unless the SELECT is of that kind. */
export function groupedAnswer(select: SyntaxNode, { panel }: NamedTable, { alias }: Reference): Answer | undefined {
  const fieldOf = (node: SyntaxNode): Field | undefined => fieldNamed(node, panel.schema, alias);
  // No column's name starts with it. It is the same each time, so that a cache finds the partial aggregates again.
  let own = "firn_";
  while (panel.schema.names.some((name) => folded(name).startsWith(own))) own += "_";
  const values = new Map<SyntaxNode, Value>();
  for (const node of nodesIn(select)) {
    const value = aggregateOf(node, fieldOf, own);
    if (value) values.set(node, { ...value, name: `${own}_${value.fn}_${panel.schema.names.indexOf(value.column)}` });
  }
  const isGrouped = select.group_sets!.length > 0 || select.modifiers!.some(({ type }) => type === "DISTINCT_MODIFIER");
  if (values.size === 0 && !isGrouped) return undefined;

  const aliases = new Set(select.select_list!.map((item) => folded(item.alias!)));
  const orders = select.modifiers!.flatMap(({ orders = [] }) => orders.map(({ expression }) => expression));
  const isAlias = ({ column_names: path }: SyntaxNode): boolean => path?.length === 1 && aliases.has(folded(path[0]!));
  // By themselves in ORDER BY, an alias and ALL stand for columns of the result.
  const isOfResult = (node: SyntaxNode): boolean => orders.includes(node) && (node.class === "STAR" || isAlias(node));

  return async (one) => {
    const rest = { ...select, from_table: null, where_clause: one.left };
    const nodes = nodesIn(rest, (node) => values.has(node) || isOfResult(node)).filter(
      (node) => node.class !== undefined && !values.has(node) && !isOfResult(node),
    );
    const columns = nodes.filter(
      (node) =>
        node.class === "COLUMN_REF" && (fieldOf(node) || !isAlias(node) || folded(node.column_names![0]!) === alias),
    );
    const keys = [...new Set(columns.map(fieldOf))];
    const { engine } = one.statement;
    const canHold = (name: string): boolean =>
      name === own || duckTypeOf(engine, panel.schema.field(name)!.type) !== undefined;
    if (!nodes.every(isPlain) || !keys.every((key) => key && isKey(key.type))) return undefined;
    const by = keys.map((key) => key!.name);
    if (![...by, ...[...values.values()].map(({ column }) => column)].every(canHold)) return undefined;
    // The rows have so many different index values that grouping by them would save nothing.
    return by.includes(panel.index!) ? undefined : answer(one, by, values, own);
  };
}

async function answer(
  one: OneTable,
  by: readonly string[],
  values: ReadonlyMap<SyntaxNode, Value>,
  own: string,
): Promise<Frame | undefined> {
  const { statement, table, query, left } = one;
  const { call, engine, parsed, parameters } = statement;
  const schema = await one.resultSchema();
  const rowCount: Value = { name: `${own}_count_-1`, column: own, fn: "count" };
  const distinct = [...new Map([rowCount, ...values.values()].map((value) => [value.name, value])).values()];
  const compute = [{ name: own, expression: { kind: "constant", value: 1 } } as const];
  const groups = await groupsIn(call, table.panel, { ...query, compute }, { by, values: distinct });
  if (!groups || hasNan(groups)) return undefined;

  const combining = [...values.values()].map(({ name, fn }) =>
    fn === "count" ? `CAST(coalesce(sum(${identifier(name)}), 0) AS BIGINT)` : `${fn}(${identifier(name)})`,
  );
  const { select_list: combined } = await treeOf(engine, `SELECT ${[...combining, "NULL"].join(", ")}`);
  const replacements = new Map([...values.keys()].map((node, at) => [node, { ...combined![at]!, alias: node.alias }]));
  const where = left.length > 1 ? { ...parsed.root.where_clause, children: left } : (left[0] ?? null);
  const tree = JSON.parse(
    JSON.stringify({ ...parsed.root, where_clause: where }, (_, node) => replacements.get(node) ?? node),
  );

  // Without a key there is one group even of no rows.
  const [first] = groups.batches;
  const batches = first!.rows === 0 || integersOf(first!.columns[by.length]!)[0] === 0n ? [] : groups.batches;
  const batchesOf = (names: readonly string[]): Batch[] =>
    batches.map(({ rows, columns }) => ({
      rows,
      columns: names.map((name) => columns[groups.schema.position(name)]!),
    }));
  const view = new View(engine, table.name, { schema: groups.schema, count: first!.rows, batchesOf });
  const result = await run({ call, engine, ...(await queryOf(engine, tree, parameters)) }, [view]).catch(
    (error: unknown) => {
      // The query as it was written then says what is wrong, if anything is.
      if (!(error instanceof Refusal)) throw error;
    },
  );
  const isAlike = result?.schema.types.every((type, at) => sameType(type, schema.types[at]!));
  return isAlike ? { schema, batches: result!.batches } : undefined;
}

/** Set for an aggregate that can be put together from those of parts of the rows. `ones` is a column without nulls. */
function aggregateOf(
  node: SyntaxNode,
  fieldOf: (node: SyntaxNode) => Field | undefined,
  ones: string,
): Omit<Value, "name"> | undefined {
  const fn = node.function_name?.toLowerCase();
  if (node.class !== "FUNCTION" || node.distinct || !hasNoClauses(node)) return undefined;
  const [argument, second] = argumentsOf(node);
  if (fn === "count_star") return { column: ones, fn: "count" };
  const field = argument && !second ? fieldOf(argument) : undefined;
  const type = field && valueType(field.type);
  if (fn === "count" && type) return { column: field.name, fn };
  if (fn === "sum" && (DataType.isInt(type) || DataType.isDecimal(type))) return { column: field!.name, fn };
  return (fn === "min" || fn === "max") && type && (isKey(type) || DataType.isFloat(type))
    ? { column: field.name, fn }
    : undefined;
}

function isPlain(node: SyntaxNode): boolean {
  if (node.class !== "FUNCTION") return PLAIN_CLASSES.test(node.class as string);
  const name = node.function_name!.toLowerCase();
  // These aggregates give the same answer however often a row is repeated.
  const ignoresRepeats =
    (name === "min" || name === "max" || (name === "count" && node.distinct)) && argumentsOf(node).length === 1;
  return (ignoresRepeats || PLAIN_FUNCTIONS.test(name)) && hasNoClauses(node);
}

function hasNoClauses({ filter, order_bys, export_state }: SyntaxNode): boolean {
  return !filter && !export_state && order_bys!.orders!.length === 0;
}

/** Of two floats that are equal, DuckDB and Firn may keep different ones. */
function isKey(stored: DataType): boolean {
  const type = valueType(stored);
  return holdsIntegers(type) || isText(type) || DataType.isBool(type) || DataType.isDecimal(type);
}

/** To Firn NaN is both the least and the greatest, and to SQL only the greatest. */
function hasNan({ batches }: Frame): boolean {
  return batches.some(({ columns }) =>
    columns.some((column) => DataType.isFloat(column.type) && floatsOf(column).includes(Number.NaN)),
  );
}
