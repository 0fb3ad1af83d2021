// The commands that find where a value came from, and that take it back.

import { printable, quote, quoteAll } from "@firn/core/base";
import type { EraseResult } from "@firn/firndb";
import type { Context } from "../context.ts";
import { orFile, timeText } from "../flags.ts";
import { counted } from "../output/print.ts";
import type { Commands, Target } from "./commands.ts";
import { reportPublished } from "./history.ts";
import type { VersionFlags } from "./moment-flags.ts";
import type { OutputFlags } from "./output-flags.ts";
import { addOutputFlags, outputOf } from "./output-flags.ts";
import type { RangeFlags } from "./row-flags.ts";
import { addRowFlags, filterIn, pinned, selectionIn } from "./row-flags.ts";

interface UndoFlags {
  readonly message?: string;
  readonly dryRun?: boolean;
}

export function addBlameCommand(commands: Commands): void {
  const description = "Print rows, each with the version, time, author and message of its last change";
  addOutputFlags(
    addRowFlags(commands.addOnSymbol("blame <symbol>", description, 'firn blame wti --where "Price < 0"', blame)),
  );
}

export function addUndoCommands(commands: Commands): void {
  const reverts = "Undo one version or one transaction, and keep what came later";
  const reverting = commands
    .add("revert [symbol] [version]", reverts, 'firn revert wti 3 -m "undo the bad load"', revert)
    .option("--transaction <id>", "in place of a symbol and a version: a transaction, as `firn log` names it")
    .option("--known-at <time>", "when the new versions count as known (default: now)", timeText)
    .option("--dry-run", "show what it would change, or the conflict");
  const erases = "Take some rows out of every version and snapshot of a symbol, for good";
  const erasing = commands
    .addOnSymbol("erase <symbol>", erases, 'firn erase orders --where "customer = 1041" --dry-run', erase)
    .requiredOption(
      "--where <condition>",
      "the rows to erase; @FILE reads it from a file, which keeps it out of the shell's history",
      orFile,
    )
    .option("--dry-run", "show what would go")
    .option("-y, --yes", "do not ask");
  for (const command of [reverting, erasing]) command.option("-m, --message <text>", "a note for the log");
}

async function blame(
  { context, library, symbol }: Target,
  flags: RangeFlags & VersionFlags & OutputFlags,
): Promise<void> {
  const { print } = outputOf(context, flags);
  const { asOf, description } = await pinned(context, library, symbol, flags);
  const options = { ...selectionIn(context, flags, description), asOf, columns: flags.columns, ...context.callOptions };
  await print(await library.blame(symbol, options));
}

async function revert(
  context: Context,
  [symbol, number]: string[],
  flags: UndoFlags & { transaction?: string; knownAt?: string },
): Promise<void> {
  const { transaction, message, knownAt, dryRun } = flags;
  if (transaction === undefined ? number === undefined : symbol !== undefined)
    context.refuse("name a symbol and a version, or give --transaction");
  if (number !== undefined && !/^-?\d{1,15}$/.test(number))
    context.refuse("the version is a number, as `firn log` shows it");
  const options = { message, knownAt, dryRun, ...context.callOptions };
  const result = await (transaction === undefined
    ? context.withSymbol(symbol!, (library) => library.revert({ symbol: symbol!, version: Number(number) }, options))
    : (await context.library()).revert({ transaction }, options));
  reportPublished(context, result, dryRun, "Nothing of that commit is left to undo. A revert never changes rules.");
}

async function erase(
  { context, library, symbol }: Target,
  flags: UndoFlags & { where: string; yes?: boolean },
): Promise<void> {
  const { message, dryRun, yes } = flags;
  const where = filterIn(context, flags.where);
  const { signal } = context;
  if (!dryRun && !yes)
    await context.confirm(
      `Erase ${extentOf(await library.erase(symbol, where, { dryRun: true, signal }))} of ${quote(symbol)}, for good`,
      false,
    );
  const result = await library.erase(symbol, where, { message, dryRun, ...context.callOptions });
  context.report(result, () => [
    `${printable(symbol)}: ${dryRun ? "would erase" : "erased"} ${extentOf(result)}`,
    ...(dryRun || result.rows === 0 ? [] : ["Their bytes go with the first `firn sweep` after its grace period."]),
  ]);
}

function extentOf({ rows, versions, snapshots }: EraseResult): string {
  const pinned = snapshots.length > 0 ? ` and ${counted(snapshots.length, "snapshot")} (${quoteAll(snapshots)})` : "";
  return `${counted(rows, "row")} from ${counted(versions.length, "version")}${pinned}`;
}
