// A query's parameters as DuckDB's values.
import { isDate } from "node:util/types";
import type { DuckDBMaterializedResult, DuckDBType, DuckDBValue } from "@duckdb/node-api";
import { invalid, option, quoteAll, say } from "@firn/core/base";
import type { Duck } from "./duck.ts";
import type { Engine } from "./engine.ts";
import type { SqlOptions } from "./options.ts";

export type Parameters = ReadonlyMap<string, unknown>;

/** By their names in the query, which must use exactly those that are given. */
export function parametersOf(used: readonly string[], given: SqlOptions["params"] = []): Parameters {
  const parameters = new Map(
    Array.isArray(given) ? given.map((value, at) => [String(at + 1), value]) : Object.entries(given),
  );
  const shown = (names: string[]): string => quoteAll(names.map((name) => `$${name}`));
  const absent = used.filter((name) => !parameters.has(name));
  if (absent.length > 0) throw invalid(say`${option("params")} has no value for ${shown(absent)}.`);
  const known = new Set(used);
  const unused = [...parameters.keys()].filter((name) => !known.has(name));
  if (unused.length > 0)
    throw invalid(say`${option("params")} has a value for ${shown(unused)}, which the query does not use.`);
  return parameters;
}

export function runWith(
  { duck, connection }: Engine,
  query: string,
  parameters: Parameters,
): Promise<DuckDBMaterializedResult> {
  if (parameters.size === 0) return connection.run(query);
  const each = <T>(of: (value: unknown) => T): Record<string, T> =>
    Object.fromEntries([...parameters].map(([name, value]) => [name, of(value)]));
  return connection.run(
    query,
    each((value) => duckValue(duck, value, typeOf(duck, [value]))),
    each((value) => typeOf(duck, [value])),
  );
}

/** SQL for a constant that is bound as this parameter is. Only text and numbers keep their values. */
export function literalOf(duck: Duck, value: unknown): string {
  if (typeof value === "string") return duck.quotedString(value.replaceAll("\0", "?"));
  const isNumber = typeof value === "number" || typeof value === "bigint";
  return value === null ? "NULL" : `CAST(${isNumber ? `'${value}'` : "NULL"} AS ${typeOf(duck, [value])})`;
}

/** One that holds all the values. */
function typeOf(duck: Duck, all: readonly unknown[]): DuckDBType {
  const values = all.filter((value) => value !== null);
  const fit = (bits: number) => (value: unknown) =>
    (typeof value === "bigint" || Number.isSafeInteger(value)) &&
    BigInt.asIntN(bits, BigInt(value as number)) === BigInt(value as number);
  if (values.length === 0) return duck.INTEGER;
  if (values.every(Array.isArray)) return duck.LIST(typeOf(duck, values.flat()));
  const kinds: [(value: unknown) => boolean, DuckDBType][] = [
    [fit(32), duck.INTEGER],
    [fit(64), duck.BIGINT],
    [fit(128), duck.HUGEINT],
    [(value) => typeof value === "number", duck.DOUBLE],
    [(value) => typeof value === "string", duck.VARCHAR],
    [(value) => typeof value === "boolean", duck.BOOLEAN],
    // The session's zone is UTC, so this compares with timestamps of every kind, and one with a zone would not.
    [isDate, duck.TIMESTAMP],
    [(value) => value instanceof Uint8Array, duck.BLOB],
  ];
  const found = kinds.find(([holds]) => values.every(holds));
  if (!found) throw invalid("The items of a list in `params` must be of one type.");
  return found[1];
}

function duckValue(duck: Duck, value: unknown, type: DuckDBType): DuckDBValue {
  if (value === null) return null;
  if (type.typeId === duck.DuckDBTypeId.LIST)
    return duck.listValue((value as unknown[]).map((item) => duckValue(duck, item, type.valueType)));
  if (isDate(value)) return duck.timestampValue(BigInt(value.getTime()) * 1000n);
  if (value instanceof Uint8Array) return duck.blobValue(value);
  if (type === duck.INTEGER) return Number(value);
  return type === duck.BIGINT || type === duck.HUGEINT ? BigInt(value as number) : (value as DuckDBValue);
}
