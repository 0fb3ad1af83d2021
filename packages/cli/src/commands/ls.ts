import { FirnError, hasCode, mapLimited, printable } from "@firn/core/base";
import { handleOf } from "@firn/core/calls";
import type { Description, Library, Moment } from "@firn/firndb";
import { rangeOf } from "@firn/output";
import { Option } from "commander";
import type { Context } from "../context.ts";
import { duration } from "../flags.ts";
import { aligned, size, toSeconds } from "../output/print.ts";
import type { Commands } from "./commands.ts";
import { addMomentFlags, type MomentFlags, momentIn } from "./moment-flags.ts";

const WIDTH = 32;

type ListFlags = MomentFlags & { long?: boolean; deleted?: boolean; staged?: boolean; stale?: number };

/** A symbol that is deleted, or only staged, has no version to describe. */
type Listed = { readonly symbol: string } & (
  | { readonly version: null }
  | (Pick<Description, "version" | "rows" | "bytes" | "committedAt" | "operation"> & {
      readonly range: { readonly from: string; readonly to: string } | null;
    })
);

export function addListCommand(commands: Commands): void {
  const staged = new Option("--staged", "those that have chunks waiting for finalize");
  const stale = new Option(
    "--stale <time>",
    "those with no new version for this long, such as 26h; exits with 1 if there are any",
  );
  const moments = ["asOf", "knownAt", "snapshot"];
  addMomentFlags(commands.add("ls [prefix]", "List the symbols", "firn ls -l fx/", ls), "list")
    .option("-l, --long", "with each one's rows, range, size and last change")
    .addOption(new Option("--deleted", "also those that have been deleted").conflicts(moments))
    .addOption(staged.conflicts([...moments, "deleted"]))
    .addOption(stale.argParser(duration).conflicts([...moments, "deleted", "staged"]));
}

async function ls(context: Context, [prefix]: string[], flags: ListFlags): Promise<void> {
  const { snapshot, deleted, stale } = flags;
  const asOf = momentIn(flags);
  const symbols = await context.withSnapshot(snapshot, async (library) =>
    flags.staged
      ? (await library.stagedSymbols(context.callOptions)).filter((symbol) => symbol.startsWith(prefix ?? ""))
      : library.listSymbols({ prefix, asOf, deleted, ...context.callOptions }),
  );
  if (!flags.long && stale === undefined) return context.report(symbols, () => symbols.map(printable));

  const library = await context.library();
  const all = await mapLimited(symbols, WIDTH, (symbol) => describe(context, library, symbol, asOf));
  const listed = stale === undefined ? all : staleAmong(all, library, stale);
  if (stale !== undefined && listed.length > 0) process.exitCode = 1;
  const names = listed.map(({ symbol }) => symbol);
  if (!flags.long) return context.report(names, () => names.map(printable));
  const heading = ["symbol", "version", "rows", "from", "to", "size", "last change"];
  const rows = listed.map((each) => rowOf(each, flags.staged ? "staged" : "deleted"));
  context.report(listed, () => aligned([heading, ...rows], [false, true, true, false, false, true]));
}

/** A check of nothing would pass for ever, as after a mistake in the prefix. */
function staleAmong(all: readonly Listed[], library: Library, ageMs: number): Listed[] {
  if (all.length === 0) throw new FirnError("E_NO_SUCH_SYMBOL", "There is no symbol to check. See `firn ls`.");
  const nowMs = handleOf(library).connection.runtime.clock.now();
  return all.filter((each) => each.version !== null && nowMs - each.committedAt.getTime() > ageMs);
}

async function describe(
  { signal }: Context,
  library: Library,
  symbol: string,
  asOf: Moment | undefined,
): Promise<Listed> {
  try {
    const description = await library.describe(symbol, { asOf, signal });
    const { version, rows, bytes, committedAt, operation } = description;
    return { symbol, version, rows, range: rangeOf(description), bytes, committedAt, operation };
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
