// `firn log`: the versions of one symbol, or the changes to the whole library.

import { printable } from "@firn/core/base";
import type { LogChange, LogEntry, VersionInfo } from "@firn/firndb";
import type { Context } from "../context.ts";
import { count, endTime, startTime } from "../flags.ts";
import { paint } from "../output/colour.ts";
import { aligned, counted, firstLine, toSeconds } from "../output/print.ts";
import { PREFIX } from "./choice-flags.ts";
import type { Commands } from "./commands.ts";

interface LogFlags {
  readonly maxCount?: number;
  readonly since?: Date;
  readonly until?: Date;
  readonly prefix?: string;
  readonly oneline?: boolean;
}

/** A line of `--oneline` names no more symbols than this. */
const NAMED_SYMBOLS = 3;

export function addLogCommand(commands: Commands): void {
  const description = "List a symbol's versions, or all the library's changes, newest first";
  commands
    .add<LogFlags>("log [symbol]", description, "firn log wti -n 5", (context, [symbol], flags) =>
      symbol === undefined ? logLibrary(context, flags) : logSymbol(context, symbol, flags),
    )
    .option("-n, --max-count <n>", "only the newest", count)
    .option("--since <time>", "only from this time on", startTime)
    .option("--until <time>", "only up to this time", endTime)
    .option(...PREFIX)
    .option("--oneline", "one line for each");
}

async function logSymbol(context: Context, symbol: string, flags: LogFlags): Promise<void> {
  if (flags.prefix !== undefined) context.refuse("name a symbol or give --prefix, but not both");
  const { since, until } = flags;
  const isWanted = ({ committedAt, author }: VersionInfo): boolean =>
    committedAt >= (since ?? committedAt) &&
    committedAt <= (until ?? committedAt) &&
    author === (context.flags.author ?? author);
  const all = await context.withSymbol(symbol, (library) => context.versionsOf(library, symbol));
  const versions = all.filter(isWanted).slice(0, flags.maxCount);
  context.report(versions, () =>
    flags.oneline
      ? aligned(versions.map(versionRow), [true, false, false, true, false])
      : versions.flatMap(versionLines).slice(0, -1),
  );
}

async function logLibrary(
  context: Context,
  { maxCount: limit, since, until, prefix, oneline }: LogFlags,
): Promise<void> {
  const options = { since, until, prefix, limit, author: context.flags.author, signal: context.signal };
  const entries = await (await context.library()).log(options);
  context.report(entries, () => (oneline ? aligned(entries.map(entryRow)) : entries.flatMap(entryLines).slice(0, -1)));
}

function versionLines(info: VersionInfo): string[] {
  const { version, operation, rows, committedAt, knownAt, message, author, merged = [] } = info;
  return [
    `${paint("yellow", `version ${version}`)}  ${printable(operation)}, ${counted(rows, "row")}`,
    ...originLines(author, committedAt),
    ...(knownAt.getTime() === committedAt.getTime() ? [] : [`Known:  ${knownAt.toISOString()}`]),
    ...merged.map(
      (each) =>
        `Merged: ${[each.author && printable(each.author), firstLine(each.message)].filter(Boolean).join(": ")}`,
    ),
    ...messageLines(message),
    "",
  ];
}

function versionRow({ version, committedAt, operation, rows, message }: VersionInfo): string[] {
  return [String(version), toSeconds(committedAt), operation, counted(rows, "row"), firstLine(message)];
}

function entryLines({ transaction, author, committedAt, message, changes }: LogEntry): string[] {
  const rows = changes.map(({ symbol, operation, version, rowsErased }) => [
    symbol,
    operation,
    version !== null ? `version ${version}` : rowsErased ? counted(rowsErased, "row") : "",
  ]);
  return [
    paint("yellow", transaction === null ? "commit" : `transaction ${transaction}`),
    ...originLines(author, committedAt),
    ...messageLines(message),
    "",
    ...aligned(rows).map((line) => `  ${line}`),
    "",
  ];
}

function entryRow({ committedAt, author, message, changes }: LogEntry): string[] {
  const operations = [...new Set(changes.map(({ operation }) => operation))].join(", ");
  return [toSeconds(committedAt), author ?? "", operations, symbolsOf(changes), firstLine(message)];
}

function symbolsOf(changes: readonly LogChange[]): string {
  return changes.length > NAMED_SYMBOLS
    ? counted(changes.length, "symbol")
    : changes.map(({ symbol }) => symbol).join(", ");
}

function originLines(author: string | null | undefined, committedAt: Date): string[] {
  return [...(author ? [`Author: ${printable(author)}`] : []), `Date:   ${committedAt.toISOString()}`];
}

function messageLines(message: string | null): string[] {
  return message ? ["", ...message.split(/\r?\n/).map((line) => `    ${printable(line)}`)] : [];
}
