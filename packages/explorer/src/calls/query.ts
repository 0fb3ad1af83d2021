// SQL, within bounds that keep the server small whatever is asked.
import type { Table } from "apache-arrow";
import type { Query } from "../wire.ts";
import { type Answer, type Context, cellsOf, columnInfo } from "./context.ts";

const ENGINE_BYTES = 2 ** 30;
const MAX_SHOWN_ROWS = 10_000;
const MAX_SHOWN_CELLS = 500_000;

/** It gives one row more than `rows` if there are more. */
export async function firstRowsOf({ library, signal }: Context, { query, asOf }: Query, rows: number): Promise<Table> {
  const { sql } = await import("@firn/sql");
  return sql(library, query, { asOf, signal, bounds: { rows: rows + 1, bytes: ENGINE_BYTES } });
}

export async function query(context: Context, ask: Query): Promise<Answer<"query">> {
  const table = await firstRowsOf(context, ask, MAX_SHOWN_ROWS);
  const shown = Math.min(MAX_SHOWN_ROWS, Math.floor(MAX_SHOWN_CELLS / table.numCols));
  return {
    columns: table.schema.fields.map(columnInfo),
    rows: cellsOf(table.slice(0, shown)),
    isCut: table.numRows > shown,
  };
}
