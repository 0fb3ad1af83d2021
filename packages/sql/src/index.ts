import type { Library, Transaction } from "@firn/core";
import { sum } from "@firn/core/base";
import { aString, type LibraryCall, reachOf, startingOver } from "@firn/core/calls";
import { type Batch, toTable } from "@firn/core/columns";
import type { Table } from "apache-arrow";
import { avoidAsOfDeadlock, withAsOfBounds } from "./as-of.ts";
import { Constants } from "./constants.ts";
import { type Engine, queryError, withEngine } from "./engine.ts";
import { SQL_OPTIONS, type SqlOptions } from "./options.ts";
import { ownAnswer } from "./own-answer/own-answer.ts";
import { parametersOf } from "./parameters.ts";
import { limited, parse, usesZones } from "./parse.ts";
import { refuseRoundedText } from "./rounded-text.ts";
import { Refusal, run, type Statement } from "./statement.ts";
import { batchesOf, findTables, type NamedTable, rowCountOf } from "./tables.ts";
import { View } from "./view.ts";
import { withZones } from "./zones.ts";

export type { SqlOptions, SqlTable } from "./options.ts";

/** Starting threads would take longer than they save on fewer rows. */
const MIN_THREADED_ROWS = 20_000;

/**
 * Runs one SELECT in DuckDB, which must be installed: `npm install @duckdb/node-api`. Symbols are tables, by their exact
 * names, and each is pinned to one version. Together they show all of a transaction or none of it. Given the
 * `tx` of one, it sees that one's own changes.
 * Rows stream into the engine, and the query's columns, simple conditions and plain LIMIT decide which are fetched.
 * The engine can reach neither files nor the network. A query that DuckDB refuses is `E_INVALID_ARGUMENT`.
 */
export async function sql(source: Library | Transaction, query: string, options: SqlOptions = {}): Promise<Table> {
  const { handle, scope } = reachOf(source);
  const spec = { name: "sql", verb: "run the query", caches: true, options: SQL_OPTIONS, scope };
  return handle.run(spec, options, (call, taken) => {
    aString(query, "query");
    const { bounds } = taken;
    const use = async (engine: Engine): Promise<Table> =>
      answer(call, engine, bounds ? await limited(engine, query, bounds.rows) : query, taken);
    return startingOver(() => withEngine(call.signal, use, bounds?.bytes));
  });
}

async function answer(call: LibraryCall, plain: Engine, query: string, options: SqlOptions): Promise<Table> {
  const parsed = await parse(plain, query);
  const parameters = parametersOf(parsed.parameters, options.params);
  const engine = { ...plain, usesZones: usesZones(parsed, parameters) };
  const statement = { call, engine, query, parameters, parsed, constants: new Constants(engine, parameters) };
  const { tables: found, explanations } = await findTables(statement, options);
  const tables = await withAsOfBounds(statement, found);
  await avoidAsOfDeadlock(statement);
  const views = viewsOf(statement, tables);
  await refuseRoundedText(statement, views);
  try {
    const result = (await ownAnswer(statement, tables)) ?? (await run(statement, views));
    const { schema, batches } = await withZones(statement, result, tables, views);
    return toTable(schema.toArrow(), batches);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw explanations.map((explain) => explain(error.message)).find(Boolean) ?? queryError(error.cause);
  }
}

function viewsOf({ engine, parsed }: Statement, tables: readonly NamedTable[]): View[] {
  const mayStopEarly = parsed.nodes.some(({ type }) => type === "LIMIT_MODIFIER");
  let [scansLeft, rows] = [sum(tables, ({ references }) => references.length), 0];
  const onScanned = (count: number): void => {
    rows += count;
    if (--scansLeft <= 0 && rows >= MIN_THREADED_ROWS) engine.useAllThreads();
  };
  if (tables.length === 0) engine.useAllThreads();
  return tables.map(({ name, panel, query }) => {
    const scan = (columns: readonly string[]): AsyncGenerator<Batch> =>
      batchesOf(panel, { ...query, mayStopEarly, keepsCodes: true }, columns);
    const source = { schema: panel.schema, count: rowCountOf(panel), mayStopEarly, batchesOf: scan };
    return new View(engine, name, source, onScanned);
  });
}
