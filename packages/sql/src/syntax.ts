// DuckDB's syntax tree, as far as Firn reads it. Its shape differs a little between versions.

export interface SyntaxNode {
  readonly type?: unknown;
  readonly class?: unknown;
  readonly alias?: string;
  readonly sample?: unknown;

  readonly select_list?: readonly SyntaxNode[];
  readonly from_table?: SyntaxNode;
  readonly where_clause?: SyntaxNode | null;
  readonly group_expressions?: readonly SyntaxNode[];
  readonly group_sets?: readonly unknown[];
  readonly aggregate_handling?: string;
  readonly having?: SyntaxNode | null;
  readonly qualify?: SyntaxNode | null;
  readonly modifiers?: readonly SyntaxNode[];
  readonly limit?: SyntaxNode | null;
  readonly offset?: SyntaxNode | null;
  readonly limit_type?: string;

  readonly table_name?: string;
  readonly column_name_alias?: readonly string[];
  readonly function?: SyntaxNode;
  readonly join_type?: string;
  readonly ref_type?: string;
  readonly using_columns?: readonly string[];

  readonly column_names?: readonly string[];
  readonly replace_list?: readonly unknown[];
  readonly identifier?: string;
  readonly function_name?: string;
  readonly left?: SyntaxNode;
  readonly right?: SyntaxNode;
  readonly input?: SyntaxNode;
  readonly lower?: SyntaxNode;
  readonly upper?: SyntaxNode;
  readonly child?: SyntaxNode;
  /** A constant has one of these two, by the version of DuckDB. */
  readonly literal?: { readonly kind: string; readonly text: string };
  readonly value?: { readonly type?: { readonly id: string }; readonly value?: unknown };
  /** A function has one of these two. */
  readonly arguments?: readonly { readonly expression: SyntaxNode }[];
  readonly children?: readonly SyntaxNode[];
}

export function argumentsOf(node: SyntaxNode): readonly SyntaxNode[] {
  return node.arguments?.map(({ expression }) => expression) ?? node.children ?? [];
}

/** Set if the node is text in quotes. */
export function textOf({ class: kind, literal, value }: SyntaxNode): string | undefined {
  if (kind !== "CONSTANT") return undefined;
  if (literal) return literal.kind === "STRING" ? literal.text : undefined;
  return value?.type?.id === "VARCHAR" ? (value.value as string | undefined) : undefined;
}

/** DuckDB takes names to be the same if they differ only in the case of ASCII letters. */
export function folded(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
}
