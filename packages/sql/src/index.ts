import type { Library } from "@firn/core";
import { all, messageOf, throwIfAborted } from "@firn/core/base";
import { aString, handleOf, type LibraryCall, startingOver } from "@firn/core/calls";
import type { Table } from "apache-arrow";
import { type Engine, queryError, withEngine } from "./engine.ts";
import { SQL_OPTIONS, type SqlOptions } from "./options.ts";
import { parametersOf, runWith } from "./parameters.ts";
import { parse } from "./parse.ts";
import { resultOf } from "./result.ts";
import { refuseRoundedText } from "./rounded-text.ts";
import { openTables } from "./tables.ts";
import { queryThreads } from "./thread-pool.ts";

export type { SqlOptions, SqlTable } from "./options.ts";

/**
 * Runs one SELECT in DuckDB, which must be installed: `npm install @duckdb/node-api`. Symbols are tables, by their exact
 * names, and each is pinned to one version. Together they show all of a transaction or none of it.
 * Rows stream into the engine, and the query's columns, simple conditions and plain LIMIT decide which are fetched.
 * The engine can reach neither files nor the network. A query that DuckDB refuses is `E_INVALID_ARGUMENT`.
 */
export async function sql(library: Library, query: string, options: SqlOptions = {}): Promise<Table> {
  const spec = { verb: "run the query", caches: true, options: SQL_OPTIONS };
  return handleOf(library).run(spec, options, (call, taken) => {
    aString(query, "query");
    return startingOver(() => withEngine(call.signal, (engine) => answer(call, engine, query, taken)));
  });
}

async function answer(call: LibraryCall, engine: Engine, query: string, options: SqlOptions): Promise<Table> {
  const parsed = await parse(engine, query);
  const parameters = parametersOf(parsed.parameters, options.params);
  const { views, explanations } = await openTables(call, engine, parsed, { ...options, parameters });
  await refuseRoundedText(engine, { query, parsed, parameters }, views);
  for (;;) {
    throwIfAborted(call.signal);
    const running = queryThreads.holding(1, call.signal, async () => runWith(engine, query, parameters));
    const [outcome] = await Promise.allSettled([running]);
    await all(views.map((view) => view.close()));
    throwIfAborted(call.signal);
    for (const { failure } of views) if (failure) throw failure.error;
    if (views.some((view) => view.isStarved)) await all(views.map((view) => view.holdStarved()));
    else if (outcome.status === "fulfilled") return resultOf(outcome.value, engine.duck, call.pace);
    else {
      const message = messageOf(outcome.reason);
      throw explanations.map((explain) => explain(message)).find(Boolean) ?? queryError(outcome.reason);
    }
  }
}
