import type { FilterNode, Literal, Query } from "@firn/core/calls";
import { cellReader, integersOf, isText, isValid, valueType } from "@firn/core/columns";
import { ceilDiv, floorDiv, isInstant, nsPerTick } from "@firn/core/time";
import { DataType, type Field } from "apache-arrow";
import { greater, lesser } from "./bounds.ts";
import { COMPARISONS } from "./pushdown.ts";
import { seesAllTables } from "./references.ts";
import type { Statement } from "./statement.ts";
import { conjunctsOf, folded, type SyntaxNode } from "./syntax.ts";
import { groupsIn, isLarge, type NamedTable, narrowed, rowCountOf } from "./tables.ts";
import { duckTypeOf } from "./to-duck.ts";

interface Side {
  readonly table: NamedTable;
  readonly time: Field;
  readonly keys: readonly string[];
}

interface AsOfJoin {
  readonly left: Side;
  readonly right: Side;
  /** Whether a row matches an earlier one, as is usual. */
  readonly looksBack: boolean;
}

interface Mention {
  readonly table: NamedTable;
  readonly alias: string;
}

/** Beyond this, a time may stand for "never", or be out of DuckDB's range. */
const MOST_TICKS = 2n ** 63n - 2n;

const tickOf = ({ type }: Field): bigint => (isInstant(valueType(type)) ? nsPerTick(valueType(type)) : 1n);

/**
 * DuckDB 2.0's ASOF operator can deadlock, past any interrupt, when it must give right rows whose keys the left lacks.
 * Such a query gets DuckDB's other plan for these joins, which is a window and a range join.
 */
export async function avoidAsOfDeadlock({ engine, parsed }: Statement): Promise<void> {
  const keepsRight = ({ ref_type, join_type }: SyntaxNode): boolean =>
    ref_type === "ASOF" && !["INNER", "LEFT", "SEMI", "ANTI"].includes(join_type!);
  if (parsed.nodes.some(keepsRight)) await engine.connection.run("SET SESSION debug_asof_iejoin = true");
}

/** The same tables, with those narrowed that stand only on the right of an ASOF join. */
export async function withAsOfBounds(statement: Statement, tables: readonly NamedTable[]): Promise<NamedTable[]> {
  const { nodes } = statement.parsed;
  const defined = new Set(nodes.flatMap(({ cte_map }) => cte_map?.map.map(({ key }) => folded(key)) ?? []));
  const known = tables.filter(({ name }) => !defined.has(folded(name)));
  const queries = new Map<NamedTable, Query>();
  for (const node of seesAllTables(statement.parsed) ? nodes : []) {
    const join = node.ref_type === "ASOF" ? joinOf(statement, node, known) : undefined;
    const pushed = join && (await neededOfRight(statement, join));
    if (pushed) queries.set(join.right.table, narrowed(pushed, join.right.table.own));
  }
  return tables.map((table) => ({ ...table, query: queries.get(table) ?? table.query }));
}

/** `undefined` unless each of its conditions compares a column of one table on the left with one on the right. */
function joinOf({ engine }: Statement, node: SyntaxNode, tables: readonly NamedTable[]): AsOfJoin | undefined {
  const [lefts, [right, more]] = [mentionsIn(node.left!, tables), mentionsIn(node.right!, tables)];
  const isOneTable = (side: SyntaxNode): boolean => side.type === "BASE_TABLE";
  if (!right || more || !isOneTable(node.right!) || !["INNER", "LEFT"].includes(node.join_type!)) return undefined;
  if (right.table.references.length > 1 || !isLarge(right.table.panel)) return undefined;

  const columnIn = (
    mentions: readonly Mention[],
    path: readonly string[] | undefined,
    isBare: boolean,
  ): [NamedTable, Field] | undefined => {
    const [name, alias, rest] = path?.map(folded).reverse() ?? [];
    const { table } = mentions.find((each) => (alias === undefined ? isBare : each.alias === alias)) ?? {};
    const field =
      rest === undefined ? table?.panel.schema.fields.find((each) => folded(each.name) === name) : undefined;
    return field && [table!, field];
  };
  const pairOf = (
    first: readonly string[] | undefined,
    second: readonly string[] | undefined,
    kind: string | undefined,
  ) => {
    const [own, other] = [columnIn(lefts, first, isOneTable(node.left!)), columnIn([right], second, true)];
    return own && other && kind ? { table: own[0], left: own[1], right: other[1], kind } : undefined;
  };
  const using = node.using_columns!;
  const pairs = [
    ...using.map((name, at) => pairOf([name], [name], at === using.length - 1 ? "ge" : "eq")),
    ...conjunctsOf(node.condition).map(({ type, left: a, right: b }) => {
      const [forward, backward] = COMPARISONS[type as string] ?? [];
      return pairOf(a?.column_names, b?.column_names, forward) ?? pairOf(b?.column_names, a?.column_names, backward);
    }),
  ];
  if (!pairs.every((pair) => pair !== undefined)) return undefined;
  const [keys, [time, second]] = [pairs.filter(({ kind }) => kind === "eq"), pairs.filter(({ kind }) => kind !== "eq")];
  if (!time || second || time.right.name !== right.table.panel.index || pairs.some(({ table }) => table !== time.table))
    return undefined;

  // DuckDB rounds or casts a value that meets one of another type.
  const [leftType, rightType] = [time.left, time.right].map(({ type }) => duckTypeOf(engine, type)?.typeId);
  const areAlike = ({ left, right }: (typeof keys)[number]): boolean =>
    [isText, DataType.isInt].some((is) => is(valueType(left.type)) && is(valueType(right.type)));
  if (leftType !== rightType || !keys.every(areAlike)) return undefined;
  return {
    left: { table: time.table, time: time.left, keys: keys.map(({ left }) => left.name) },
    right: { table: right.table, time: time.right, keys: keys.map(({ right }) => right.name) },
    looksBack: time.kind.startsWith("g"),
  };
}

/** The tables whose columns a part of a FROM gives as they are. */
function mentionsIn(from: SyntaxNode, tables: readonly NamedTable[]): Mention[] {
  if (from.column_name_alias?.length || from.sample) return [];
  if (from.type === "JOIN")
    return from.alias ? [] : [...mentionsIn(from.left!, tables), ...mentionsIn(from.right!, tables)];
  const table =
    from.type === "BASE_TABLE" ? tables.find(({ name }) => folded(name) === folded(from.table_name!)) : undefined;
  return table ? [{ table, alias: folded(from.alias || from.table_name!) }] : [];
}

async function neededOfRight(statement: Statement, join: AsOfJoin): Promise<Query | undefined> {
  const { left, right, looksBack } = join;
  const spans = await spansOf(statement, left, left.table.query);
  if (!spans) return undefined;
  if (spans.size === 0) return { windows: [{ end: 0 }] };
  const [leftTick, rightTick] = [tickOf(left.time), tickOf(right.time)];
  const all = [...spans.values()];
  const [first, last] = [all.map(({ min }) => min).reduce(lesser), all.map(({ max }) => max).reduce(greater)];
  const [from, to] = [floorDiv(first * leftTick, rightTick), ceilDiv(last * leftTick, rightTick)];
  if ([first, last, from, to].some((time) => time > MOST_TICKS || time < -MOST_TICKS)) return undefined;

  const nearest = await nearestOutside(statement, join, spans, looksBack ? from : to);
  if (!nearest) return undefined;
  const subject = { kind: "column", name: right.time.name } as const;
  const times: FilterNode = {
    kind: "or",
    parts: [within(right, { from, to }), { kind: "in", subject, values: nearest }],
  };
  const range = { from: nearest.reduce(lesser, from), to: nearest.reduce(greater, to) };
  return { where: { kind: "and", parts: [times, ...withKeys(right, all)] }, range, windows: [] };
}

/** For each key that has one, the time of the right side's nearest row beyond `edge`. It looks ever further, until all have. */
async function nearestOutside(
  statement: Statement,
  { right, looksBack }: AsOfJoin,
  wanted: ReadonlyMap<string, Span>,
  edge: bigint,
): Promise<bigint[] | undefined> {
  const { panel, own } = right.table;
  const ends = panel.members.flatMap(({ found: { root } }) => {
    const scale = tickOf(root.schema.field(root.index!)!) / tickOf(right.time);
    return root.children.length === 0 ? [] : [root.children[0]!.first * scale, root.children.at(-1)!.last * scale];
  });
  const [first, last] = [ends.reduce(lesser, edge), ends.reduce(greater, edge)];
  const segments = Math.ceil(rowCountOf(panel) / panel.members.length / statement.call.config.rowsPerSegment);
  const missing = new Map(wanted);
  const found: bigint[] = [];
  let length = (last - first) / BigInt(8 * segments || 1) + 1n;
  for (let near = edge; missing.size > 0 && (looksBack ? near > first : near < last); length *= 4n) {
    const far = looksBack ? greater(near - length, first) : lesser(near + length, last);
    const range = looksBack ? { from: far, to: near - 1n } : { from: near + 1n, to: far };
    const where: FilterNode = { kind: "and", parts: [within(right, range), ...withKeys(right, [...missing.values()])] };
    const spans = await spansOf(statement, right, narrowed({ where, range, windows: [] }, own));
    if (!spans) return undefined;
    for (const [key, { min, max }] of spans) if (missing.delete(key)) found.push(looksBack ? max : min);
    near = far;
  }
  return found;
}

interface Span {
  readonly key: readonly Literal[];
  readonly min: bigint;
  readonly max: bigint;
}

/** The first and last time of each key. A null matches nothing. `undefined` if the keys are very many. */
async function spansOf(
  { call }: Statement,
  { table, time, keys }: Side,
  query: Query,
): Promise<Map<string, Span> | undefined> {
  const by = [...new Set(keys)];
  const values = (["min", "max"] as const).map((fn) => ({ name: `${by.join()} ${fn}`, column: time.name, fn }));
  const groups = await groupsIn(call, table.panel, query, { by, values });
  const spans = new Map<string, Span>();
  for (const { rows, columns } of groups?.batches ?? []) {
    const readers = keys.map((name) => cellReader(columns[by.indexOf(name)]!));
    const [mins, maxes] = columns.slice(-2).map(integersOf);
    for (let row = 0; row < rows; row++) {
      if (!columns.every((column) => isValid(column, row))) continue;
      const key = readers.map((read) => read(row) as Literal);
      spans.set(JSON.stringify(key.map(String)), { key, min: BigInt(mins![row]!), max: BigInt(maxes![row]!) });
    }
  }
  return groups && spans;
}

function within({ time }: Side, { from, to }: { from: bigint; to: bigint }): FilterNode {
  const subject = { kind: "column", name: time.name } as const;
  const parts: FilterNode[] = [
    { kind: "ge", subject, value: from },
    { kind: "le", subject, value: to },
  ];
  return { kind: "and", parts };
}

function withKeys({ keys }: Side, spans: readonly Span[]): FilterNode[] {
  return keys.map((name, at) => ({
    kind: "in",
    subject: { kind: "column", name },
    values: spans.map(({ key }) => key[at]!),
  }));
}
