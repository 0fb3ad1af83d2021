// Where rows go, and in which format.
import { fstatSync } from "node:fs";
import { extname } from "node:path";
import type { Rows } from "@firn/output";
import { type Command, Option } from "commander";
import type { Context } from "../context.ts";
import { toFile, toStandardOutput } from "../output/destination.ts";
import { FORMATS, type Format, render } from "../output/formats.ts";

export interface OutputFlags {
  readonly format?: Format;
  readonly json?: boolean;
  readonly output?: string;
  readonly exactText?: boolean;
}

export interface Output {
  readonly format: Format;
  print(rows: Rows): Promise<void>;
  send(chunks: AsyncIterable<string | Uint8Array> | Iterable<string>): Promise<void>;
}

const BY_EXTENSION: Record<string, Format> = {
  ".arrow": "arrow",
  ".feather": "arrow",
  ".ipc": "arrow",
  ".jsonl": "jsonl",
  ".ndjson": "jsonl",
  ".parquet": "parquet",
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

/** A table that nobody asked for is a preview, cut to fit the screen. `isCounted`: the user said how many rows. */
export function outputOf(context: Context, flags: OutputFlags, isCounted = false): Output {
  const { exactText = false } = flags;
  const output = flags.output === "-" ? undefined : flags.output;
  const toTerminal = output === undefined && process.stdout.isTTY;
  const extension = extname(output ?? "").toLowerCase();
  const chosen = flags.json ? "jsonl" : flags.format;
  if (!chosen && /^\.(json|xlsx?|tsv|gz|zip)$/.test(extension))
    context.refuse(`it writes no ${extension} files: choose with --format`);
  const format = chosen ?? (toTerminal ? "table" : (BY_EXTENSION[extension] ?? "csv"));
  if (toTerminal && (format === "arrow" || format === "parquet"))
    context.refuse(`${format} is binary: pass --output, or redirect it`);
  const preview = chosen ? undefined : { width: process.stdout.columns || 80, cutsRows: !isCounted };
  const send: Output["send"] = (chunks) => {
    // Rows on the screen are progress enough, and a pager may be drawing there.
    if (output === undefined && (toTerminal ? chosen || isCounted : !fstatSync(1).isFile())) context.progress.stop();
    return output === undefined ? toStandardOutput(chunks, context) : toFile(output, chunks, context.signal);
  };
  return { format, send, print: (rows) => send(render(format, rows, { exactText, toTerminal, preview })) };
}
