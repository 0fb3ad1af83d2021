// DuckDB's syntax tree, as far as Firn reads it.

export interface SyntaxNode {
  readonly type?: unknown;
  readonly class?: unknown;
  readonly alias?: string;
  readonly sample?: unknown;

  readonly select_list?: readonly SyntaxNode[];
  readonly from_table?: SyntaxNode;
  readonly where_clause?: SyntaxNode | null;
  readonly group_sets?: readonly unknown[];
  readonly aggregate_handling?: string;
  readonly having?: SyntaxNode | null;
  readonly qualify?: SyntaxNode | null;
  readonly modifiers?: readonly SyntaxNode[];
  readonly cte_map?: { readonly map: readonly { readonly key: string }[] };
  readonly orders?: readonly { readonly expression: SyntaxNode }[];
  readonly limit?: SyntaxNode | null;
  readonly offset?: SyntaxNode | null;
  readonly limit_type?: string;

  readonly table_name?: string;
  readonly column_name_alias?: readonly string[];
  readonly condition?: SyntaxNode | null;
  readonly function?: SyntaxNode;
  readonly join_type?: string;
  readonly ref_type?: string;
  readonly using_columns?: readonly string[];

  readonly column_names?: readonly string[];
  readonly replace_list?: readonly unknown[];
  readonly distinct?: boolean;
  readonly filter?: SyntaxNode | null;
  readonly order_bys?: SyntaxNode;
  readonly export_state?: boolean;
  readonly identifier?: string;
  readonly function_name?: string;
  readonly left?: SyntaxNode;
  readonly right?: SyntaxNode;
  readonly input?: SyntaxNode;
  readonly lower?: SyntaxNode;
  readonly upper?: SyntaxNode;
  readonly child?: SyntaxNode;
  readonly literal?: { readonly kind: string; readonly text: string };
  /** A function has the first of these, and an operator the second. */
  readonly arguments?: readonly { readonly expression: SyntaxNode }[];
  readonly children?: readonly SyntaxNode[];
}

export function argumentsOf(node: SyntaxNode): readonly SyntaxNode[] {
  return node.arguments?.map(({ expression }) => expression) ?? node.children ?? [];
}

/** Every node under a part of a tree. It does not look into those that `stopsAt` picks. */
export function nodesIn(tree: unknown, stopsAt = (_: SyntaxNode): boolean => false): SyntaxNode[] {
  if (typeof tree !== "object" || tree === null) return [];
  const own = typeof (tree as SyntaxNode).type === "string" ? [tree as SyntaxNode] : [];
  return own.some(stopsAt) ? own : [...own, ...Object.values(tree).flatMap((part) => nodesIn(part, stopsAt))];
}

/** The conditions that AND joins. */
export function conjunctsOf(condition: SyntaxNode | null | undefined): readonly SyntaxNode[] {
  if (!condition) return [];
  return condition.type === "CONJUNCTION_AND" ? condition.children!.flatMap(conjunctsOf) : [condition];
}

/** Set if the node is text in quotes. */
export function textOf({ class: kind, literal }: SyntaxNode): string | undefined {
  return kind === "CONSTANT" && literal?.kind === "STRING" ? literal.text : undefined;
}

/** DuckDB takes names to be the same if they differ only in the case of ASCII letters. */
export function folded(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
}
