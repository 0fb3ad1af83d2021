// What Firn needs to know of a query before it runs, from DuckDB's own syntax tree.
import { invalid } from "@firn/core/base";
import { type Engine, queryError } from "./engine.ts";
import { argumentsOf, type SyntaxNode, textOf } from "./syntax.ts";

export interface Parsed {
  readonly root: SyntaxNode;
  /** Every node of the tree. */
  readonly nodes: readonly SyntaxNode[];
  /** The names that it uses as tables. */
  readonly tables: readonly string[];
  /** Those of its parameters. A `?` has its position as a name. */
  readonly parameters: readonly string[];
}

/** A date or a time, and what follows it: an offset or, after a time, the name of a zone. */
const ZONED_TEXT =
  /^[\s[]*\d{4,}[-/]\d\d?[-/]\d\d?(?:[ T]+[\d:.]+\s*(?<name>[a-z].*)|(?:[ T]+[\d:.]+)?\s*(?<offset>[+-]\d.*))$/is;

/** It must be one SELECT. */
export async function parse(engine: Engine, query: string): Promise<Parsed> {
  const nodes: SyntaxNode[] = [];
  const tree = JSON.parse(await serialized(engine, query), (_, node: SyntaxNode | null) => {
    if (typeof node?.type === "string") nodes.push(node);
    return node;
  }) as { error: boolean; error_message?: string; statements?: { node: SyntaxNode }[] };
  if (tree.error_message?.startsWith("Only SELECT")) throw invalid(whyNoSelect(query));
  if (tree.error) throw queryError(tree.error_message!);
  if (tree.statements?.length !== 1) throw invalid("It must be exactly one SELECT.");
  const namesOf = (type: string, key: "table_name" | "identifier"): string[] => [
    ...new Set(nodes.flatMap((node) => (node.type === type ? node[key]! : []))),
  ];
  return {
    root: tree.statements[0]!.node,
    nodes,
    tables: namesOf("BASE_TABLE", "table_name"),
    parameters: namesOf("VALUE_PARAMETER", "identifier"),
  };
}

/** The same query, for at most so many rows. */
export async function limited(engine: Engine, query: string, rows: number): Promise<string> {
  const { root } = await parse(engine, query);
  const bare = await withoutSemicolon(engine, query);
  const hasLimit = root.modifiers!.some(({ type }) => String(type).startsWith("LIMIT"));
  // Firn's own engine answers only a SELECT that names its table itself.
  return /^\s*(select|from)\b/i.test(bare) && !hasLimit
    ? `${bare}\nLIMIT ${rows}`
    : `SELECT * FROM (${bare}\n) LIMIT ${rows}`;
}

/** A semicolon ends the statement if the parser takes what follows it for a second one. */
async function withoutSemicolon(engine: Engine, query: string): Promise<string> {
  for (const { index } of query.matchAll(/;/g)) {
    const bare = query.slice(0, index);
    if (JSON.parse(await serialized(engine, `${bare}; SELECT 1`)).statements?.length === 2) return bare;
  }
  return query;
}

/** For each column of a PIVOT that has no list, DuckDB puts a statement before the query that creates a type. */
function whyNoSelect(query: string): string {
  const words = query.replace(/'[^']*'|"[^"]*"|--[^\n]*|\/\*.*?\*\//gs, " ");
  const written = words.split(";").filter((part) => part.trim() !== "").length;
  if (written > 1) return "It must be exactly one SELECT.";
  return /^[\s(]*(select|with|from|pivot)/i.test(words) &&
    /\bpivot/i.test(words) &&
    !/\b(insert|update|delete)\b/i.test(words)
    ? "A PIVOT needs a list of the values that become columns, as in: ON venue IN ('A', 'B'). A subquery is no such list."
    : "It must be a SELECT.";
}

/** A tree whose parameters may have gaps in their numbers, as a query with parameters of its own. */
export async function queryOf(
  engine: Engine,
  node: unknown,
  given: ReadonlyMap<string, unknown>,
): Promise<{ query: string; parameters: Map<string, unknown> }> {
  const parameters = new Map<string, unknown>();
  const query = await deserialized(engine, { statements: [{ node }] }, (key, value) => {
    if (key !== "identifier") return value;
    // Numbered parameters may have no gaps, and named ones may. One that is used twice must stay one.
    parameters.set(`p${value}`, given.get(value as string));
    return `p${value}`;
  });
  return { query, parameters };
}

/** The tree of a SELECT that Firn has written. */
export async function treeOf(engine: Engine, query: string): Promise<SyntaxNode> {
  return JSON.parse(await serialized(engine, query)).statements[0].node;
}

/** What a call of one of DuckDB's functions gives, with `argument` as `$1`. */
export async function textFrom({ connection }: Engine, call: string, argument: string): Promise<string> {
  return String((await connection.runAndReadAll(`SELECT ${call}`, [argument])).getRows()[0]![0]);
}

export function serialized(engine: Engine, query: string): Promise<string> {
  return textFrom(engine, "json_serialize_sql($1::VARCHAR)", query);
}

/** The text of a syntax tree. `replacer` is as for `JSON.stringify`. */
export function deserialized(
  engine: Engine,
  tree: unknown,
  replacer = (_key: string, value: unknown): unknown => value,
): Promise<string> {
  // JSON.parse has rounded the locations out of their range.
  const json = JSON.stringify(tree, (key, value) =>
    key.startsWith("query_location") ? undefined : replacer(key, value),
  );
  return textFrom(engine, "json_deserialize_sql($1::VARCHAR)", json);
}

/** Whether the answer may depend on a timestamp's having a zone, even though the session's zone is UTC. */
export function usesZones({ nodes }: Parsed, parameters: ReadonlyMap<string, unknown>): boolean {
  // Text that the query casts by itself does not take the type of a column.
  const cast = new Set(nodes.flatMap((node) => (node.class === "CAST" ? node.child! : [])));
  return nodes.some((node) => {
    if (node.function_name?.toLowerCase() === "timezone") return argumentsOf(node).at(-1)?.class !== "CAST";
    const text = node.class === "PARAMETER" ? parameters.get(node.identifier!) : textOf(node);
    return typeof text === "string" && !cast.has(node) && namesZone(text);
  });
}

function namesZone(text: string): boolean {
  const { name, offset } = ZONED_TEXT.exec(text)?.groups ?? {};
  return !/^(z|utc|[+-]00(:?00)?)\s*$/i.test(name ?? offset ?? "z");
}
