// The flags that define tables for a SQL query, as the option `tables` does.
import { quote } from "@firn/core/base";
import type { Moment } from "@firn/firndb";
import type { SqlTable } from "@firn/sql";
import { type Command, InvalidArgumentError } from "commander";
import type { Context } from "../context.ts";
import { endTime, gathering, versionOrTime } from "../flags.ts";

type Named<T> = readonly (readonly [name: string, value: T])[];

export interface TableFlags {
  readonly table?: Named<string>;
  readonly panel?: Named<string>;
  readonly tableAsOf?: Named<Moment | number>;
}

export function addTableFlags(command: Command): Command {
  return command
    .option("--table <name=symbol>", "give a symbol another name in the query", naming(String))
    .option(
      "--panel <name=prefix>",
      "make one table of the symbols with a prefix, with a column `symbol`",
      naming(String),
    )
    .option(
      "--table-as-of <name=state>",
      "read one table at a version, a time, known:TIME or snapshot:NAME",
      naming(stateIn),
    );
}

/** A name that has only a state stands for the symbol of that name. */
export function tablesIn(
  context: Context,
  { table = [], panel = [], tableAsOf = [] }: TableFlags,
): Record<string, SqlTable> {
  for (const list of [[...table, ...panel], tableAsOf]) {
    const [repeated] = list.find(([name], at) => list.findIndex(([other]) => other === name) < at) ?? [];
    if (repeated !== undefined) context.refuse(`the table ${quote(repeated)} is defined twice`);
  }
  const tables = new Map<string, SqlTable>([
    ...table.map(([name, symbol]) => [name, { symbol }] as const),
    ...panel.map(([name, prefix]) => [name, { prefix }] as const),
  ]);
  for (const [name, asOf] of tableAsOf) tables.set(name, { ...(tables.get(name) ?? { symbol: name }), asOf });
  return Object.fromEntries(tables);
}

function naming<T>(parse: (text: string) => T): (text: string, earlier: Named<T> | undefined) => Named<T> {
  return gathering((text, earlier = []) => {
    const at = text.indexOf("=");
    if (at < 1) throw new InvalidArgumentError("Give the table's name in the query, then = and the value.");
    return [...earlier, [text.slice(0, at), parse(text.slice(at + 1))]];
  });
}

function stateIn(text: string): Moment | number {
  const [, kind, rest] = /^(snapshot|known):(.*)$/s.exec(text) ?? [];
  return kind === "snapshot" ? { snapshot: rest! } : kind ? { knownAt: endTime(rest!) } : versionOrTime(text);
}
