import { hasCode, mapLimited, printable } from "@firn/core/base";
import { formatIso, isInstant, NS_PER_MS, nsPerTick } from "@firn/core/time";
import type { Description, Library, Moment } from "@firn/firndb";
import { Option } from "commander";
import type { Context } from "../context.ts";
import { endTime } from "../flags.ts";
import { aligned, report, size, toSeconds } from "../output/print.ts";
import type { Commands, Flags } from "./commands.ts";

const WIDTH = 32;

type ListFlags = Flags<{ long?: boolean; snapshot?: string; asOf?: Date; deleted?: boolean; staged?: boolean }>;

/** A symbol that is deleted, or only staged, has no version to describe. */
type Listed = { readonly symbol: string } & (
  | { readonly version: null }
  | (Pick<Description, "version" | "rows" | "bytes" | "committedAt" | "operation"> & {
      readonly range: { readonly from: string; readonly to: string } | null;
    })
);

export function addListCommand(commands: Commands): void {
  const staged = new Option("--staged", "those that have chunks waiting for finalize");
  commands
    .add("ls [prefix]", "List the symbols", "firn ls -l fx/", ls)
    .option("-l, --long", "with each one's rows, range, size and last change")
    .option("--snapshot <name>", "those that a snapshot pins")
    .addOption(new Option("--as-of <time>", "those that existed then").argParser(endTime).conflicts("snapshot"))
    .addOption(new Option("--deleted", "also those that have been deleted").conflicts(["snapshot", "asOf"]))
    .addOption(staged.conflicts(["snapshot", "asOf", "deleted"]))
    .option("--json", "print JSON");
}

async function ls(context: Context, [prefix]: string[], flags: ListFlags): Promise<void> {
  const { snapshot, deleted, json } = flags;
  const asOf = snapshot === undefined ? flags.asOf : { snapshot };
  const symbols = await context.withSnapshot(snapshot, async (library) =>
    flags.staged
      ? (await library.stagedSymbols(context.callOptions)).filter((symbol) => symbol.startsWith(prefix ?? ""))
      : library.listSymbols({ prefix, asOf, deleted, ...context.callOptions }),
  );
  if (!flags.long) return report(json, symbols, () => symbols.map(printable));
  const library = await context.library();
  const listed = await mapLimited(symbols, WIDTH, (symbol) => describe(context, library, symbol, asOf));
  const heading = ["symbol", "version", "rows", "from", "to", "size", "last change"];
  const rows = listed.map((each) => rowOf(each, flags.staged ? "staged" : "deleted"));
  report(json, listed, () => aligned([heading, ...rows], [false, true, true, false, false, true]));
}

async function describe(
  { signal }: Context,
  library: Library,
  symbol: string,
  asOf: Moment | undefined,
): Promise<Listed> {
  try {
    const { version, rows, bytes, committedAt, operation, range, schema, index } = await library.describe(symbol, {
      asOf,
      signal,
    });
    const type = schema.fields.find(({ name }) => name === index)?.type;
    const text = (value: Date | bigint | number): string =>
      isInstant(type)
        ? formatIso(
            value instanceof Date ? (BigInt(value.getTime()) * NS_PER_MS) / nsPerTick(type) : BigInt(value),
            type,
          )
        : String(value);
    return {
      symbol,
      version,
      rows,
      range: range && { from: text(range.from), to: text(range.to) },
      bytes,
      committedAt,
      operation,
    };
  } catch (error) {
    if (hasCode(error, "E_NO_SUCH_SYMBOL", "E_NO_SUCH_VERSION")) return { symbol, version: null };
    throw error;
  }
}

function rowOf(listed: Listed, ifNone: string): string[] {
  if (listed.version === null) return [listed.symbol, "", "", "", "", "", ifNone];
  const { symbol, version, rows, range, bytes, committedAt, operation } = listed;
  const change = `${toSeconds(committedAt)} ${operation}`;
  return [
    symbol,
    String(version),
    rows.toLocaleString("en-US"),
    range?.from ?? "",
    range?.to ?? "",
    size(bytes),
    change,
  ];
}
