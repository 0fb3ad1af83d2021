// What Firn needs to know of a query before it runs, from DuckDB's own syntax tree.
import { invalid } from "@firn/core/base";
import { type Engine, queryError } from "./engine.ts";

export interface Parsed {
  /** The names that it uses as tables. */
  readonly tables: readonly string[];
  /** Its answer may depend on whether a timestamp has a zone, even though the session's zone is UTC. */
  readonly usesZones: boolean;
}

interface SyntaxNode {
  readonly type?: unknown;
  readonly class?: unknown;
  readonly table_name?: string;
  readonly function_name?: string;
  /** A constant has one of these two, by the version of DuckDB. */
  readonly literal?: { readonly text?: unknown };
  readonly value?: { readonly value?: unknown };
  readonly child?: SyntaxNode;
  /** A function has one of these two. */
  readonly arguments?: readonly { readonly expression: SyntaxNode }[];
  readonly children?: readonly SyntaxNode[];
}

/** A date or a time, and what follows it: an offset or, after a time, the name of a zone. */
const ZONED_TEXT =
  /^[\s[]*\d{4,}[-/]\d\d?[-/]\d\d?(?:[ T]+[\d:.]+\s*(?<name>[a-z].*)|(?:[ T]+[\d:.]+)?\s*(?<offset>[+-]\d.*))$/is;

function lastArgumentOf(node: SyntaxNode): SyntaxNode | undefined {
  return node.arguments?.at(-1)?.expression ?? node.children?.at(-1);
}

function namesZone(text: string): boolean {
  const { name, offset } = ZONED_TEXT.exec(text)?.groups ?? {};
  return !/^(z|utc|[+-]00(:?00)?)\s*$/i.test(name ?? offset ?? "z");
}

/** It must be one SELECT. */
export async function parse({ connection }: Engine, query: string): Promise<Parsed> {
  const [text] = (await connection.runAndReadAll("SELECT json_serialize_sql($1::VARCHAR)", [query])).getRows()[0]!;
  const tables = new Set<string>();
  const zoned = new Set<SyntaxNode>();
  const tree = JSON.parse(String(text), (_, node: SyntaxNode | null) => {
    if (node?.type === "BASE_TABLE") tables.add(node.table_name!);
    if (node?.function_name?.toLowerCase() === "timezone" && lastArgumentOf(node)?.class !== "CAST") zoned.add(node);
    if (node?.class === "CONSTANT" && namesZone(String(node.literal?.text ?? node.value?.value))) zoned.add(node);
    // Text that the query casts by itself does not take the type of a column.
    if (node?.class === "CAST" && node.child?.class === "CONSTANT") zoned.delete(node.child);
    return node;
  }) as { error: boolean; error_message?: string; statements?: unknown[] };
  if (tree.error) throw queryError(tree.error_message!.replace(/^Only SELECT statements.*/s, "It must be a SELECT."));
  if (tree.statements?.length !== 1) throw invalid("It must be exactly one SELECT.");
  return { tables: [...tables], usesZones: zoned.size > 0 };
}
