import type { Query } from "@firn/core/calls";
import type { Frame, TableSchema } from "@firn/core/columns";
import type { Reference } from "../references.ts";
import type { Statement } from "../statement.ts";
import type { SyntaxNode } from "../syntax.ts";
import type { NamedTable } from "../tables.ts";

/** A SELECT on one table, whose WHERE has been split. */
export interface OneTable {
  readonly statement: Statement;
  readonly table: NamedTable;
  readonly reference: Reference;
  /** It gives just the rows that pass the conditions which are not `left`. */
  readonly query: Query;
  readonly left: readonly SyntaxNode[];
  /** The names and types of the result. DuckDB finds them on no rows, and refuses there what it would refuse. */
  resultSchema(): Promise<TableSchema>;
}

export type Answer = (select: OneTable) => Promise<Frame | undefined>;
