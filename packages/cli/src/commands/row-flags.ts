// The flags that the commands which print rows have in common.
import { extname } from "node:path";
import { invalid } from "@firn/core/errors";
import { quote } from "@firn/core/wording";
import type { AsOf, Bound, Description, Range } from "@firn/firndb";
import { DataType } from "apache-arrow";
import { type Command, Option } from "commander";
import type { Context } from "../context.ts";
import { endTime, names, versionOrTime } from "../flags.ts";
import { toFile, toStandardOutput } from "../output/destination.ts";
import { FORMATS, type Format, type Rows, render } from "../output/formats.ts";

export interface VersionFlags {
  readonly asOf?: AsOf;
  readonly knownAt?: Date;
  readonly snapshot?: string;
}

export function addVersionFlags(command: Command): Command {
  return command
    .addOption(
      new Option("--as-of <version|time>", "a version, or the one that was the latest at a time").argParser(
        versionOrTime,
      ),
    )
    .addOption(
      new Option("--known-at <time>", "the version that held what was known at a time")
        .argParser(endTime)
        .conflicts("asOf"),
    )
    .addOption(new Option("--snapshot <name>", "the version that a snapshot pins").conflicts(["asOf", "knownAt"]));
}

export function asOfIn({ asOf, knownAt, snapshot }: VersionFlags): AsOf | undefined {
  return snapshot !== undefined ? { snapshot } : knownAt ? { knownAt } : asOf;
}

export interface RangeFlags {
  readonly from?: string;
  readonly to?: string;
  readonly columns?: string[];
}

export function addRangeFlags(command: Command): Command {
  return command
    .option("--from <index>", "the first index value")
    .option("--to <index>", "the last index value; a day includes all of it")
    .option("--columns <a,b>", "the columns to print, after the index", names);
}

export function rangeIn({ from, to }: RangeFlags, { schema, index }: Description): Range {
  const type = schema.fields.find(({ name }) => name === index)?.type;
  const boundOf = (text: string | undefined): Bound | undefined => {
    if (text === undefined || !DataType.isInt(type)) return text;
    if (!/^[+-]?\d+$/.test(text))
      throw invalid(`The index ${quote(index!)} holds integers, and ${quote(text)} is not one.`);
    return BigInt(text);
  };
  return { from: boundOf(from), to: boundOf(to) };
}

export interface OutputFlags {
  readonly format?: Format;
  readonly json?: boolean;
  readonly output?: string;
  readonly exactText?: boolean;
}

const BY_EXTENSION: Record<string, Format> = {
  ".arrow": "arrow",
  ".feather": "arrow",
  ".jsonl": "jsonl",
  ".ndjson": "jsonl",
};

export function addOutputFlags(command: Command): Command {
  return command
    .addOption(
      new Option("--format <format>", "default: table at a terminal, else csv or as --output ends").choices(FORMATS),
    )
    .addOption(new Option("--json", "the same as --format jsonl").conflicts("format"))
    .option("-o, --output <file>", "write to a file, which appears whole or not at all")
    .option("--exact-text", "in CSV, put no ' before text that a spreadsheet would run as a formula");
}

export function outputOf(context: Context, flags: OutputFlags): { format: Format; print(rows: Rows): Promise<void> } {
  const { output, exactText = false } = flags;
  const [toTerminal, extension] = [output === undefined && process.stdout.isTTY, extname(output ?? "").toLowerCase()];
  const chosen = flags.json ? "jsonl" : flags.format;
  if (!chosen && /^\.(parquet|json|xlsx?|tsv|gz)$/.test(extension))
    context.refuse(`it writes no ${extension} files: choose with --format`);
  const format = chosen ?? (toTerminal ? "table" : (BY_EXTENSION[extension] ?? "csv"));
  if (format === "arrow" && toTerminal) context.refuse("Arrow is binary: pass --output, or redirect it");
  return {
    format,
    print(rows) {
      const chunks = render(format, rows, { exactText, toTerminal });
      return output === undefined ? toStandardOutput(chunks) : toFile(output, chunks);
    },
  };
}
