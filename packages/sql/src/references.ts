// Where a query uses each table, and which of the table's rows it can do without there.
import type { Parsed } from "./parse.ts";
import { folded, type SyntaxNode } from "./syntax.ts";

/** One mention of a table. With no `select`, it may need every row. */
export interface Reference {
  readonly table: string;
  /** Its answer stays the same if the table loses rows for which its WHERE cannot be true. */
  readonly select?: SyntaxNode;
  /** The name that stands before its columns, folded. */
  readonly alias: string;
  /** An outer join may put nulls in the place of a row that is left out, and those would pass an IS NULL. */
  readonly mayBeNulled: boolean;
  /** Whether a name without the alias may stand for a column that a join has merged from two tables. */
  isMerged(column: string): boolean;
}

type Place = Omit<Reference, "table" | "alias">;

/** Any other table function may read a table by a name that the tree does not show as one. */
const PLAIN_FUNCTIONS = ["range", "generate_series", "unnest"];
/** For each kind of join, the sides whose rows may be left out: those that decide nothing about the other side's. */
const FREE_SIDES: Record<string, readonly ("left" | "right")[] | undefined> = {
  REGULAR: ["left", "right"],
  NATURAL: ["left", "right"],
  CROSS: ["left", "right"],
  ASOF: ["left"],
};
const NULLED_SIDES: Record<string, readonly ("left" | "right")[] | undefined> = {
  INNER: [],
  LEFT: ["right"],
  RIGHT: ["left"],
  FULL: ["left", "right"],
  OUTER: ["left", "right"],
};

/** Whether the tree shows every use of a table. */
export function seesAllTables({ nodes }: Parsed): boolean {
  return nodes.every(
    ({ type, function: called }) =>
      type !== "SHOW_REF" &&
      (type !== "TABLE_FUNCTION" || PLAIN_FUNCTIONS.includes(folded(called!.function_name ?? ""))),
  );
}

export function referencesIn(parsed: Parsed): Reference[] {
  const { nodes } = parsed;
  const places = new Map<SyntaxNode, Place>();
  for (const select of seesAllTables(parsed) ? nodes : []) {
    if (select.type !== "SELECT_NODE" || select.sample) continue;
    // A merged column wins over one of the same name in any other table of the SELECT, and no ambiguity is reported.
    const joins = joinsIn(select.from_table!);
    const merged = new Set(joins.flatMap((join) => join.using_columns!.map(folded)));
    const isNatural = joins.some((join) => join.ref_type === "NATURAL");
    place(
      select.from_table!,
      { select, mayBeNulled: false, isMerged: (name) => isNatural || merged.has(name) },
      places,
    );
  }
  return nodes
    .filter(({ type }) => type === "BASE_TABLE")
    .map((node) => ({
      table: node.table_name!,
      alias: folded(node.alias || node.table_name!),
      ...(places.get(node) ?? { mayBeNulled: true, isMerged: () => true }),
    }));
}

function joinsIn(from: SyntaxNode): SyntaxNode[] {
  return from.type === "JOIN" ? [from, ...joinsIn(from.left!), ...joinsIn(from.right!)] : [];
}

function place(from: SyntaxNode, outer: Place, places: Map<SyntaxNode, Place>): void {
  if (from.sample || from.column_name_alias?.length) return;
  if (from.type === "BASE_TABLE") places.set(from, outer);
  if (from.type !== "JOIN" || from.alias) return;
  const nulled = NULLED_SIDES[from.join_type!];
  const isLeftOnly = from.join_type === "SEMI" || from.join_type === "ANTI";
  for (const side of FREE_SIDES[from.ref_type!] ?? []) {
    if (!nulled && !(isLeftOnly && side === "left")) continue;
    const mayBeNulled = outer.mayBeNulled || (nulled?.includes(side) ?? false);
    place(from[side]!, { ...outer, mayBeNulled }, places);
  }
}

/** The LIMIT and OFFSET of a SELECT that gives the first rows of its one table as they are. */
export function plainLimit({ select }: Reference): SyntaxNode[] | undefined {
  const [modifier, ...others] = select?.modifiers ?? [];
  if (!select || modifier?.type !== "LIMIT_MODIFIER" || !modifier.limit || others.length > 0) return undefined;
  const isColumn = (node: SyntaxNode): boolean =>
    node.class === "COLUMN_REF" || (node.class === "STAR" && node.replace_list!.length === 0);
  const isPlain =
    select.from_table!.type === "BASE_TABLE" &&
    (modifier.limit_type ?? "ROW_COUNT") === "ROW_COUNT" &&
    !(select.where_clause || select.having || select.qualify) &&
    select.group_sets!.length === 0 &&
    select.aggregate_handling === "STANDARD_HANDLING" &&
    select.select_list!.every(isColumn);
  return isPlain ? [modifier.limit, modifier.offset ?? []].flat() : undefined;
}
