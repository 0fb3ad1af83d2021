// The commands that take a file.
import { hasCode, printable } from "@firn/core/base";
import { lookUp } from "@firn/core/calls";
import { readArrow, typeName } from "@firn/core/columns";
import { type FileOptions, fileOptionsIn, type ImportOptions, Load, MODES } from "@firn/files";
import type { Table } from "apache-arrow";
import type { Context } from "../context.ts";
import { names } from "../flags.ts";
import { toStandardOutput } from "../output/destination.ts";
import { jsonLine } from "../output/formats.ts";
import { aligned, counted, jsonText, print, report } from "../output/print.ts";
import { tableLines } from "../output/table.ts";
import { flagFor } from "../terms.ts";
import type { Commands } from "./commands.ts";
import { addCommitFlags, type CommitFlags, commitOptionsIn, reportCommit } from "./commit-flags.ts";
import { addFileFlags } from "./file-flags.ts";
import { addBoundFlags, type RangeFlags, rangeIn } from "./row-flags.ts";

interface LoadFlags extends CommitFlags, RangeFlags, FileOptions {
  readonly index?: string;
  readonly sort?: boolean;
  readonly on?: string[];
  readonly create?: boolean;
  readonly allowEmpty?: boolean;
  readonly dryRun?: boolean;
}

const OPERATIONS = {
  write: ["Make a version that holds exactly a file's rows", 'wti prices.csv --index Date -m "first load"'],
  append: ["Add a file's rows to the end of a symbol", "wti today.csv"],
  update: ["Replace the rows between a file's first and last index value with the file's", "wti march.csv"],
  upsert: ["Replace the rows that a file has again, and insert its others", "weather fixes.csv --on location"],
  stage: ["Store a file's rows for a later finalize", "ticks part-07.parquet --index ts"],
} as const;
type Operation = keyof typeof OPERATIONS;

const PREVIEW_ROWS = 10;

export function addLoadCommands(commands: Commands): void {
  for (const operation of [...MODES, "stage"] as const) {
    const [description, example] = OPERATIONS[operation];
    const run = (context: Context, args: string[], flags: LoadFlags): Promise<void> =>
      load(context, operation, args, flags);
    const formats = "The file is CSV, TSV, JSON, JSON Lines, Parquet or Arrow, gzipped or not. - is standard input.";
    const command = commands
      .add(`${operation} <symbol> <file>`, description, `firn ${operation} ${example}`, run)
      .addHelpText("after", `\n${formats}`)
      .option("--index <column>", "the sorted column of times or integers that rows are found by")
      .option("--sort", "sort the rows by the index first, in memory");
    if (operation === "update")
      addBoundFlags(command, "to replace").option("--create", "make the symbol if it is missing");
    if (operation === "upsert") command.option("--on <a,b>", "the columns that, with the index, identify a row", names);
    if (operation === "stage") command.option("--json", "print the chunk's id as JSON");
    else addCommitFlags(command);
    command
      .option("--allow-empty", "take a file without rows for a symbol that has some")
      .option("--dry-run", "show the schema, the guesses and the first rows, and store nothing");
    addFileFlags(command);
  }
}

async function load(context: Context, operation: Operation, args: string[], flags: LoadFlags): Promise<void> {
  const [symbol = "", path = ""] = args;
  const { json, dryRun, index, sort, on, create, allowEmpty } = flags;
  const needsSymbol = operation === "upsert" || (operation === "update" && !create);
  const existing = await context.library().catch((error: unknown) => {
    if (hasCode(error, "E_NO_SUCH_LIBRARY") && !needsSymbol) return undefined;
    throw error;
  });
  const stored = needsSymbol
    ? await context.withSymbol(symbol, (library) => lookUp(library, symbol, context.callOptions))
    : undefined;
  const options: ImportOptions = {
    ...fileOptionsIn(flags),
    index,
    sort,
    on,
    create,
    allowEmpty,
    ...(operation !== "stage" && commitOptionsIn(flags)),
    ...(operation === "update" && { range: rangeIn(flags, stored) }),
    mode: operation === "stage" ? "append" : operation,
    ...context.callOptions,
  };
  if (path === "-" && process.stdin.isTTY) context.logger.warn("Reading standard input. End it with Ctrl-D.");
  // The file is read before the library is created, so that a bad one leaves nothing behind.
  context.progress.begin("Reading");
  const loading = await Load.open(existing, symbol, path === "-" ? process.stdin : path, options);
  try {
    const { file } = loading;
    context.progress.begin("Storing");
    if (flags.sort && (flags.index ?? loading.stored?.index ?? null) === null) context.refuse("--sort needs --index");
    if (dryRun) return await rehearse(context, loading, json);
    for (const { text, option, doubtful } of file.guesses)
      if (doubtful) context.logger.warn(`${text} See ${flagFor(option)}.`);
    const library = existing ?? (await context.library({ create: true }));
    if (operation !== "stage") return reportCommit(context, await loading.commit(library), flags);
    const { id } = await loading.stage(library);
    context.progress.clear();
    report(json, { symbol, id }, () => [`${printable(symbol)}: staged ${id}`]);
  } finally {
    await loading.file.close();
  }
}

async function rehearse(context: Context, loading: Load, json: boolean | undefined): Promise<void> {
  const { format, schema, guesses } = loading.file;
  const { rows, first } = await loading.rehearse(PREVIEW_ROWS);
  context.progress.clear();
  const columns = schema.fields.map(({ name, type }) => ({ name, type: typeName(type) }));
  if (json) return print(jsonReport({ format, rows, columns, guesses }, first));
  const guessRows = guesses.map(({ text, option }) => [text, flagFor(option)]);
  const lines = [
    `${format}, ${counted(rows, "row")}. Nothing was stored.`,
    "",
    ...aligned([["column", "type"], ...columns.map(({ name, type }) => [name, type])]),
    ...(guesses.length > 0 ? ["", ...aligned([["guess", "flag"], ...guessRows])] : []),
    "",
  ];
  for (const line of lines) print(line);
  const preview = process.stdout.isTTY ? { width: process.stdout.columns || 80, cutsRows: false } : undefined;
  await toStandardOutput(tableLines(first, { toTerminal: true, preview }), context);
}

function jsonReport(summary: object, first: Table): string {
  const rows = readArrow(first)!.batches.flatMap((batch) =>
    Array.from({ length: batch.rows }, (_, row) => jsonLine(batch, first.schema.names as string[])(row)),
  );
  // The rows are spliced in as text, since their integers may not fit a double.
  return `${jsonText(summary, 2).slice(0, -2)},\n  "firstRows": [${rows.map((row) => `\n    ${row}`).join()}\n  ]\n}`;
}
