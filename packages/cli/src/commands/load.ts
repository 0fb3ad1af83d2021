// The commands that take a file.

import { text } from "node:stream/consumers";
import { printable } from "@firn/core/base";
import type { Load } from "@firn/files";
import { MODES } from "@firn/files/words";
import { columnsOf, fileOf, jsonText } from "@firn/output";
import type { Table } from "apache-arrow";
import { Option } from "commander";
import type { Context } from "../context.ts";
import { names } from "../flags.ts";
import { columnLines } from "../output/description.ts";
import { toStandardOutput } from "../output/destination.ts";
import { aligned, counted, print } from "../output/print.ts";
import { tableLines } from "../output/table.ts";
import type { Commands } from "./commands.ts";
import { addCommitFlags, reportCommit } from "./commit-flags.ts";
import { addFileFlags } from "./file-flags.ts";
import { loadFolder } from "./load-folder.ts";
import { flagOf, type LoadFlags, libraryIfAny, type Operation, openLoad, warnOfGuesses } from "./open-load.ts";
import { addBoundFlags } from "./row-flags.ts";
import { addRuleFlags } from "./rules.ts";

const OPERATIONS = {
  write: ["Make a version that holds exactly a file's rows", 'wti prices.csv --index Date -m "first load"'],
  append: ["Add a file's rows to the end of a symbol", "wti today.csv"],
  update: ["Replace the rows between a file's first and last index value with the file's", "wti march.csv"],
  upsert: ["Replace the rows that a file has again, and insert its others", "weather fixes.csv --on location"],
  stage: ["Store a file's rows for a later finalize", "ticks part-07.parquet --index ts"],
} as const;

const PREVIEW_ROWS = 10;

export function addLoadCommands(commands: Commands): void {
  for (const operation of [...MODES, "stage"] as const) {
    const [description, example] = OPERATIONS[operation];
    const run = (context: Context, args: string[], flags: LoadFlags): Promise<void> =>
      flags.dir === undefined || operation === "stage"
        ? load(context, operation, args, flags)
        : loadFolder(context, operation, args, flags);
    const formats =
      "The file is CSV, TSV, JSON, JSON Lines, Parquet, Arrow or .xlsx, and may be gzipped or zipped. - is standard input.";
    const command = commands
      .add(`${operation} [symbol] [file]`, description, `firn ${operation} ${example}`, run)
      // Only --dir goes without them.
      .usage("[options] <symbol> <file>")
      .addHelpText("after", `\n${formats}`)
      .option("--index <column>", "the sorted column of times or integers that rows are found by")
      .option("--sort", "sort the rows by the index first, in memory");
    if (operation === "update") addBoundFlags(command, "to replace");
    if (operation === "upsert") {
      command
        .option("--on <a,b>", "the columns that identify a row, together with the index (default: the key)", names)
        .option("--delete-missing", "delete the rows that the file lacks, so that the table becomes the file")
        .option("--partial", "leave the columns that the file lacks as they are");
    }
    if (operation === "update" || operation === "upsert")
      command.option("--create", "make the symbol if it is missing");
    if (operation === "write") command.option("--no-index", "give the table no index, even if the symbol had one");
    if (operation === "stage") {
      command
        .option("--job <name>", "mark the chunk as one job's, for rm --staged --job")
        .option("--json", "print the chunk's id as JSON");
    } else {
      const help = "in place of a symbol and a file: load each file into the symbol of its name, in one transaction";
      addCommitFlags(addRuleFlags(command)).addOption(new Option("--dir <folder>", help).conflicts("ifVersion"));
    }
    command
      .option("--allow-empty", "take a file without rows for a symbol that has some")
      .option("--dry-run", "store nothing, and show the guesses; of one file, also the schema and the first rows");
    addFileFlags(command);
  }
}

async function load(context: Context, operation: Operation, args: string[], flags: LoadFlags): Promise<void> {
  const [symbol, path] = args;
  if (symbol === undefined || path === undefined)
    return context.refuse(`missing required argument '${symbol === undefined ? "symbol" : "file"}'`);
  const existing = await libraryIfAny(context, operation, flags);
  if (path === "-" && process.stdin.isTTY) context.logger.warn("Reading standard input. End it with Ctrl-D.");
  // The file is read before the library is created, so that a bad one leaves nothing behind.
  context.progress.begin("Reading");
  const loading = await openLoad(context, existing, operation, symbol, path === "-" ? process.stdin : path, flags);
  try {
    context.progress.begin("Storing");
    if (flags.dryRun) return await rehearse(context, loading);
    warnOfGuesses(context, loading);
    const library = existing ?? (await context.library({ create: true }));
    if (operation !== "stage") {
      const told = loading.file.guesses.length;
      const commit = await loading.commit(library);
      warnOfGuesses(context, loading, "", told);
      return reportCommit(context, commit, flags, operation);
    }
    const { id } = await loading.stage(library, flags.job);
    context.report({ symbol, id }, () => [`${printable(symbol)}: staged ${id}`]);
  } finally {
    await loading.file.close();
  }
}

async function rehearse(context: Context, loading: Load): Promise<void> {
  const { format, schema, guesses } = loading.file;
  const { rows, first } = await loading.rehearse(PREVIEW_ROWS);
  context.progress.clear();
  if (context.flags.json) return print(await jsonReport({ format, rows, columns: columnsOf(schema), guesses }, first));
  const guessRows = guesses.map((guess) => [guess.text, flagOf(guess)]);
  const lines = [
    `${format}, ${counted(rows, "row")}. Nothing was stored.`,
    "",
    ...columnLines(schema),
    ...(guesses.length > 0 ? ["", ...aligned([["guess", "flag"], ...guessRows])] : []),
    "",
  ];
  for (const line of lines) print(line);
  const preview = process.stdout.isTTY ? { width: process.stdout.columns || 80, cutsRows: false } : undefined;
  await toStandardOutput(tableLines(first, { toTerminal: true, preview }), context);
}

async function jsonReport(summary: object, first: Table): Promise<string> {
  const rows = (await text(fileOf("jsonl", first, { exactText: false, toTerminal: false }))).split("\n").slice(0, -1);
  // The rows are spliced in as text, since their integers may not fit a double.
  return `${jsonText(summary, 2).slice(0, -2)},\n  "firstRows": [${rows.map((row) => `\n    ${row}`).join()}\n  ]\n}`;
}
