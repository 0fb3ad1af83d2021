import type { DuckDBResult } from "@duckdb/node-api";
import type { AsOf, Library, VersionOptions } from "@firn/core";
import {
  all,
  COST,
  type FirnError,
  groupsOf,
  hasCode,
  invalid,
  messageOf,
  quote,
  say,
  throwIfAborted,
} from "@firn/core/base";
import {
  aString,
  type Cut,
  handleOf,
  isSnapshot,
  type LibraryCall,
  MAX_RESTARTS,
  onSymbol,
  takeCut,
  VERSION_OPTIONS,
  withVersion,
} from "@firn/core/calls";
import { type Batch, buildColumn, concatBatches, inColumn, TableSchema, toTable } from "@firn/core/columns";
import { checkName } from "@firn/core/stored";
import { Field, type Table } from "apache-arrow";
import { type Engine, queryError, withEngine } from "./engine.ts";
import { converted, mappingOf } from "./from-duck.ts";
import { type Parsed, parse } from "./parse.ts";
import { SymbolTable } from "./symbol-table.ts";

/**
 * Runs one SELECT in DuckDB, which must be installed: `npm install @duckdb/node-api`. Symbols are tables, by their exact
 * names, and each is pinned to one version. Together they show all of a transaction or none of it.
 * Only the columns that the query uses are fetched, and they are held in memory.
 * The engine can reach neither files nor the network. A query that DuckDB refuses is `E_INVALID_ARGUMENT`.
 */
export async function sql(library: Library, query: string, options: VersionOptions = {}): Promise<Table> {
  return handleOf(library).run({ verb: "run the query", options: VERSION_OPTIONS }, options, async (call, { asOf }) => {
    aString(query, "query");
    for (let restarts = 1; ; restarts++) {
      let cut: Cut | undefined;
      try {
        return await withEngine(call.signal, async (engine) => {
          const parsed = await parse(engine, query);
          for (const symbol of parsed.tables) checkName("symbol", symbol);
          cut = isSnapshot(asOf) ? undefined : await takeCut(call, { symbols: parsed.tables, forRows: true });
          return answer(call, engine, query, await pinTables({ ...call, views: cut }, engine, parsed, asOf));
        });
      } catch (error) {
        if (!cut?.isBroken || restarts === MAX_RESTARTS) throw error;
      }
    }
  });
}

interface Pinned {
  readonly tables: readonly SymbolTable[];
  readonly absent: readonly { name: string; error: FirnError }[];
}

async function answer(call: LibraryCall, engine: Engine, query: string, { tables, absent }: Pinned): Promise<Table> {
  for (;;) {
    throwIfAborted(call.signal);
    const [outcome] = await Promise.allSettled([engine.connection.run(query)]);
    throwIfAborted(call.signal);
    if (tables.some((table) => table.isMissingColumns)) await all(tables.map((table) => table.fetchWanted()));
    else if (outcome.status === "fulfilled") return resultOf(call, engine, outcome.value);
    else {
      const message = messageOf(outcome.reason);
      const missed = absent.find(({ name }) => message.includes(name) && /^(Catalog|Permission)/.test(message));
      throw missed?.error ?? queryError(outcome.reason);
    }
  }
}

/** A name that is no symbol may still be one that the query defines, so it is an error only if DuckDB misses it. */
async function pinTables(
  call: LibraryCall,
  engine: Engine,
  { tables: names, usesZones }: Parsed,
  asOf: AsOf | undefined,
): Promise<Pinned> {
  const tables: SymbolTable[] = [];
  const absent: { name: string; error: FirnError }[] = [];
  const folded = names.map((name) => name.toLowerCase());
  const pinned = await all(
    names.map(async (symbol) => {
      try {
        const own = onSymbol(call, symbol);
        return await withVersion(own, asOf, (found) => new SymbolTable(own, { ...engine, usesZones }, found, asOf));
      } catch (error) {
        if (!hasCode(error, "E_NO_SUCH_SYMBOL", "E_NO_SUCH_VERSION")) throw error;
        absent.push({ name: symbol, error: error.withMessage(say`The table ${quote(symbol)}: ${error.phrase}`) });
        return undefined;
      }
    }),
  );
  for (const [at, table] of pinned.entries()) {
    if (!table) continue;
    if (folded.indexOf(folded[at]!) !== folded.lastIndexOf(folded[at]!)) {
      throw invalid(
        `It names ${quote(names[at]!)} and another table that differs only in case, which SQL cannot tell apart.`,
      );
    }
    await table.register(names[at]!, at);
    tables.push(table);
  }
  return { tables, absent };
}

async function resultOf({ pace }: LibraryCall, { duck }: Engine, result: DuckDBResult): Promise<Table> {
  const names = result.deduplicatedColumnNames();
  const mappings = result.columnTypes().map((type) => mappingOf(duck, type));
  const batches: Batch[] = [];
  for (let chunk = await result.fetchChunk(); chunk?.rowCount; chunk = await result.fetchChunk()) {
    await pace.before(chunk.rowCount * names.length * COST.value);
    const values = chunk.getColumns();
    const cellsAt = (at: number): unknown[] => values[at]!.map((value) => converted(mappings[at]!, value));
    const columns = mappings.map(({ type }, at) => inColumn(names[at]!, () => buildColumn(type, cellsAt(at))));
    batches.push({ rows: chunk.rowCount, columns });
  }
  const schema = new TableSchema({ fields: mappings.map(({ type }, at) => new Field(names[at]!, type, true)) });
  return toTable(schema.toArrow(), groupsOf(batches, 32).flatMap(concatBatches));
}
