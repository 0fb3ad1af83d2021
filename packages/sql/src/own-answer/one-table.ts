import type { Query } from "@firn/core/calls";
import type { Frame, TableSchema } from "@firn/core/columns";
import type { Field } from "apache-arrow";
import type { Statement } from "../statement.ts";
import { folded, type SyntaxNode } from "../syntax.ts";
import type { NamedTable } from "../tables.ts";

/** A SELECT on one table, whose WHERE has been split. */
export interface OneTable {
  readonly statement: Statement;
  readonly table: NamedTable;
  /** It gives just the rows that pass the conditions which are not `left`. */
  readonly query: Query;
  readonly left: readonly SyntaxNode[];
  /** The names and types of the result. DuckDB finds them on no rows, and refuses there what it would refuse. */
  resultSchema(): Promise<TableSchema>;
}

export type Answer = (select: OneTable) => Promise<Frame | undefined>;

/** The column that a node names, by itself or after the table's alias. */
export function fieldNamed(
  { column_names: path }: SyntaxNode,
  { fields }: TableSchema,
  alias: string,
): Field | undefined {
  const [name, table = alias, more] = path?.map(folded).reverse() ?? [];
  return table === alias && more === undefined ? fields.find((each) => folded(each.name) === name) : undefined;
}
