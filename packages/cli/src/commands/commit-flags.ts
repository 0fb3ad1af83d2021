// What the commands that make a version have in common.
import { printable } from "@firn/core/base";
import type { Commit, CommitOptions } from "@firn/firndb";
import type { Command } from "commander";
import type { Context } from "../context.ts";
import { count, startTime } from "../flags.ts";
import { counted, report } from "../output/print.ts";

export interface CommitFlags {
  readonly knownAt?: Date;
  readonly message?: string;
  readonly prune?: boolean;
  readonly ifVersion?: number;
  readonly json?: boolean;
}

export function addCommitFlags(command: Command): Command {
  return command
    .option("-m, --message <text>", "a note for the log")
    .option("--known-at <time>", "when the data became known (default: now)", startTime)
    .option("--if-version <n>", "fail unless this is the latest version", count)
    .option("--prune", "delete all earlier versions, in the same commit")
    .option("--json", "print the commit as JSON");
}

export function commitOptionsIn({ knownAt, message, prune, ifVersion }: CommitFlags): CommitOptions {
  return { knownAt, message, prunePrevious: prune, ifVersion };
}

export function reportCommit(context: Context, commit: Commit, { json }: CommitFlags): void {
  context.progress.clear();
  report(json, commit, () => [commitLine(commit)]);
}

export function commitLine({ symbol, version, rows, rowsAdded, rowsRemoved, applied }: Commit): string {
  const counts = Object.entries({ added: rowsAdded, removed: rowsRemoved }).filter(([, number]) => number > 0);
  const change = counts.map(([verb, number]) => `${number.toLocaleString("en-US")} ${verb}`).join(", ");
  const note = !applied ? " (nothing changed)" : change && rowsAdded < rows ? ` (${change})` : "";
  return `${printable(symbol)}: version ${version}, ${counted(rows, "row")}${note}`;
}
