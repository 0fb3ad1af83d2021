// The options of `sql`, and their checks.
import { isDate, isUint8Array } from "node:util/types";
import type { Filter, PanelChoice, Range, VersionOptions } from "@firn/core";
import { checkLimit, invalid, option, say } from "@firn/core/base";
import * as check from "@firn/core/calls";

/** One symbol, or with `symbols` or `prefix` a panel. By default it has the query's `asOf`. */
export interface SqlTable extends PanelChoice {
  readonly symbol?: string | undefined;
  readonly range?: Range | undefined;
  readonly where?: Filter | string | undefined;
}

export interface SqlOptions extends VersionOptions {
  /** An array for `?` or `$1`, or an object for `$name`. They are never read as SQL. A `Date` is a timestamp in UTC. */
  readonly params?: readonly unknown[] | Readonly<Record<string, unknown>> | undefined;
  /** Further tables, by the names that the query uses for them. They hide symbols of the same name. */
  readonly tables?: Readonly<Record<string, SqlTable>> | undefined;
  /** @internal For a caller that must stay small whatever the query is: the first rows to give, and the engine's memory. */
  readonly bounds?: { readonly rows: number; readonly bytes: number } | undefined;
}

const aSingleValue = check.must(
  "null, a boolean, a number, a bigint of up to 128 bits, well-formed text, a valid Date, a Uint8Array or an array",
  (value) =>
    value === null ||
    ["boolean", "number"].includes(typeof value) ||
    (typeof value === "bigint" && BigInt.asIntN(128, value) === value) ||
    (typeof value === "string" && value.isWellFormed()) ||
    (isDate(value) && !Number.isNaN(value.getTime())),
);

function aParameter<T>(value: T, name: string, depth = 0): T {
  checkLimit("nestingDepth", depth, "levels of nesting in a parameter");
  if (isUint8Array(value)) return new Uint8Array(value) as T;
  if (!Array.isArray(value)) return aSingleValue(value, name);
  return Array.from(value, (item, at) => aParameter(item, `${name}[${at}]`, depth + 1)) as T;
}

const aTable: check.Check = (value, name) => {
  const checks = { ...check.PANEL_CHOICE, ...check.VERSION_OPTIONS, range: check.aRange, where: check.aFilter };
  const table = check.anObject({ ...checks, symbol: check.aString })(value, name);
  const { symbol, symbols, prefix, symbolColumn, missing } = table as SqlTable;
  if ([symbol, symbols, prefix].filter((given) => given !== undefined).length !== 1)
    throw invalid(say`${option(name)} needs exactly one of \`symbol\`, \`symbols\` and \`prefix\`.`);
  if (symbol !== undefined && (symbolColumn ?? missing) !== undefined)
    throw invalid(
      say`${option(name)} is one symbol, so it takes neither ${option("symbolColumn")} nor ${option("missing")}.`,
    );
  return table;
};

export const SQL_OPTIONS: check.OptionChecks = {
  ...check.VERSION_OPTIONS,
  params: (value, name) =>
    Array.isArray(value)
      ? aParameter(value, name)
      : check.namedItems("{ day: date }, or an array", aParameter)(value, name),
  bounds: check.anObject({ rows: check.aCount, bytes: check.aCount }),
  tables: check.namedItems('{ before: { symbol: "prices", asOf: 0 } }', aTable),
};
