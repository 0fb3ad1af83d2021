import { hasCode, printable } from "@firn/core/base";
import type { WatchEvent } from "@firn/firndb";
import { jsonText } from "@firn/output";
import { InvalidArgumentError } from "commander";
import type { Context } from "../context.ts";
import { count, duration } from "../flags.ts";
import { counted, firstLine, print, toSeconds } from "../output/print.ts";
import { addChoiceFlags, type ChoiceFlags } from "./choice-flags.ts";
import type { Commands } from "./commands.ts";
import { checkChoice } from "./panel-flags.ts";

interface WatchFlags extends ChoiceFlags {
  readonly after?: number;
  readonly interval?: number;
  readonly maxCount?: number;
  readonly json?: boolean;
}

export function addWatchCommand(commands: Commands): void {
  const description = "Print a line for each commit to some symbols as it happens, until you press Ctrl-C";
  addChoiceFlags(
    commands.add("watch [symbol]", description, "firn watch wti --after 0 -n 1", watch),
    ", later ones too",
  )
    .option("--after <version>", "start after this version; -1 is before the first (default: now)", startIn)
    .option("--interval <time>", "how often to look (default: 1s)", duration)
    .option("-n, --max-count <n>", "end after this many commits", count)
    .option("--json", "print each as one line of JSON");
}

function startIn(text: string): number {
  if (!/^(-1|\d{1,15})$/.test(text)) throw new InvalidArgumentError("Give a version number, or -1.");
  return Number(text);
}

async function watch(context: Context, [symbol]: string[], flags: WatchFlags): Promise<void> {
  const { signal } = context;
  const { symbols, prefix, after, interval: intervalMs } = flags;
  checkChoice(context, symbol, flags);
  if (symbol === undefined && (after ?? -1) !== -1) context.refuse("with many symbols, --after can only be -1");
  const library = await context.library();
  let left = flags.maxCount ?? Infinity;
  if (left === 0) return;
  const events =
    symbol === undefined
      ? library.watchMany({ symbols, prefix, after: after === undefined ? undefined : {}, intervalMs, signal })
      : library.watch(symbol, { after, intervalMs, signal });
  try {
    if (symbol !== undefined && !(await library.hasSymbol(symbol, { signal })))
      context.logger.warn(`There is no symbol ${jsonText(symbol)} now. Waiting for it.`);
    for await (const event of events) {
      print(flags.json ? jsonText(event) : lineOf(event, symbol === undefined));
      if (--left === 0) break;
    }
  } catch (error) {
    // Ctrl-C is how a watch ends.
    if (!hasCode(error, "E_ABORTED")) throw error;
  }
}

function lineOf(event: WatchEvent, withSymbol: boolean): string {
  const { committedAt, symbol, author, message } = event;
  const parts = [toSeconds(committedAt), withSymbol && symbol, changeOf(event), author, firstLine(message)];
  return printable(parts.filter(Boolean).join("  "));
}

function changeOf(event: WatchEvent): string {
  if (event.kind === "version") return `version ${event.version}  ${event.operation}, ${counted(event.rows, "row")}`;
  if (event.rowsErased) return `erased ${counted(event.rowsErased, "row")}`;
  if (event.latest === null) return "deleted";
  const gone = [event.through === null ? [] : `up to ${event.through}`, event.versions].flat();
  return `deleted versions ${gone.join(", ")}`;
}
