// A DuckDB of one query's own, that can reach neither files nor the network.
import type * as DuckDB from "@duckdb/node-api";
import { invalid, messageOf } from "@firn/core/errors";
import { printable } from "@firn/core/wording";

export type Duck = typeof DuckDB;

export interface Engine {
  readonly duck: Duck;
  readonly connection: DuckDB.DuckDBConnection;
}

const SETTINGS = [
  "SET temp_directory = ''",
  "SET TimeZone = 'UTC'",
  "SET enable_external_access = false",
  "SET lock_configuration = true",
];

export async function withEngine<T>(signal: AbortSignal | undefined, use: (engine: Engine) => Promise<T>): Promise<T> {
  const duck = await import("@duckdb/node-api").catch((error: unknown) => {
    throw invalid("SQL needs DuckDB, which did not load. Install it with: npm install @duckdb/node-api", error);
  });
  const instance = await duck.DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
  });
  const connection = await instance.connect();
  // An interrupt reaches only a statement that is running, so it is repeated.
  const interrupting = signal && setInterval(() => signal.aborted && connection.interrupt(), 20);
  try {
    for (const setting of SETTINGS) await connection.run(setting);
    return await use({ duck, connection });
  } finally {
    clearInterval(interrupting);
    connection.closeSync();
    instance.closeSync();
  }
}

export function queryError(error: unknown): Error {
  return invalid(printable(messageOf(error).replace(/\s*\n\s*/g, " ")), error);
}

export function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** The names that a query uses as tables, by DuckDB's own parser. It must be one SELECT. */
export async function tableNames({ connection }: Engine, query: string): Promise<string[]> {
  const [text] = (await connection.runAndReadAll("SELECT json_serialize_sql($1::VARCHAR)", [query])).getRows()[0]!;
  const names = new Set<string>();
  const tree = JSON.parse(String(text), (_, node: { type?: unknown; table_name?: string } | null) => {
    if (node?.type === "BASE_TABLE") names.add(node.table_name!);
    return node;
  }) as { error: boolean; error_message?: string; statements?: unknown[] };
  if (tree.error) throw queryError(tree.error_message!.replace(/^Only SELECT statements.*/s, "It must be a SELECT."));
  if (tree.statements?.length !== 1) throw invalid("It must be exactly one SELECT.");
  return [...names];
}
