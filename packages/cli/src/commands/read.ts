import { extname } from "node:path";
import { invalid } from "@firn/core/errors";
import { quote } from "@firn/core/wording";
import type { AsOf, Bound, Description, Library, ReadOptions } from "@firn/firndb";
import { DataType } from "apache-arrow";
import { Option } from "commander";
import type { Commands, Context } from "../context.ts";
import { count, endTime, names, versionOrTime } from "../flags.ts";
import { toFile, toStandardOutput } from "../output/destination.ts";
import { FORMATS, type Format, type Rows, render } from "../output/formats.ts";

interface ReadFlags {
  readonly asOf?: AsOf;
  readonly knownAt?: Date;
  readonly snapshot?: string;
  readonly from?: string;
  readonly to?: string;
  readonly columns?: string[];
  readonly head?: number;
  readonly tail?: number;
  readonly format?: Format;
  readonly output?: string;
  readonly exactText?: boolean;
}

const BY_EXTENSION: Record<string, Format> = {
  ".arrow": "arrow",
  ".feather": "arrow",
  ".jsonl": "jsonl",
  ".ndjson": "jsonl",
};

export function addReadCommand(commands: Commands): void {
  const example = "firn read wti --as-of 0 --from 2020-04-01 --to 2020-04-30 --format csv";
  commands
    .add<ReadFlags>("read <symbol>", "Print a version's rows", example, (context, [symbol], flags) =>
      read(context, symbol!, flags),
    )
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
    .addOption(new Option("--snapshot <name>", "the version that a snapshot pins").conflicts(["asOf", "knownAt"]))
    .option("--from <index>", "the first index value")
    .option("--to <index>", "the last index value; a day includes all of it")
    .option("--columns <a,b>", "the columns to print, after the index", names)
    .option("--head <n>", "only the first rows", count)
    .addOption(new Option("--tail <n>", "only the last rows").argParser(count).conflicts("head"))
    .addOption(
      new Option("--format <format>", "default: table at a terminal, else csv or as --output ends").choices(FORMATS),
    )
    .option("-o, --output <file>", "write to a file, which appears whole or not at all")
    .option("--exact-text", "in CSV, put no ' before text that a spreadsheet would run as a formula");
}

async function read(context: Context, symbol: string, flags: ReadFlags): Promise<void> {
  const { output } = flags;
  const toTerminal = output === undefined && process.stdout.isTTY;
  const format = flags.format ?? (toTerminal ? "table" : (BY_EXTENSION[extname(output ?? "").toLowerCase()] ?? "csv"));
  if (!flags.format && /\.(parquet|json|xlsx?|tsv|gz)$/i.test(output ?? ""))
    context.refuse(`it writes no ${extname(output!)} files: choose with --format`);
  if (format === "arrow" && toTerminal) context.refuse("Arrow is binary: pass --output, or redirect it");
  await context.withSymbol(symbol, async (library) => {
    const rows = await select(context, library, symbol, flags, format);
    const chunks = render(format, rows, { exactText: flags.exactText ?? false, toTerminal });
    await (output === undefined ? toStandardOutput(chunks) : toFile(output, chunks));
  });
}

async function select(
  context: Context,
  library: Library,
  symbol: string,
  flags: ReadFlags,
  format: Format,
): Promise<Rows> {
  const { signal } = context;
  const { snapshot, knownAt, columns, head, tail } = flags;
  const asked = snapshot !== undefined ? { snapshot } : knownAt ? { knownAt } : flags.asOf;
  const description = await library.describe(symbol, { asOf: asked, signal });
  const options = {
    // The rows must be of the version whose schema heads them.
    asOf: snapshot !== undefined ? asked : description.version,
    range: { from: boundOf(flags.from, description), to: boundOf(flags.to, description) },
    rows: tail ? { start: -tail } : (head ?? tail) === undefined ? undefined : { end: head ?? 0 },
    columns,
    signal,
    onProgress: flags.output === undefined ? undefined : context.progress.onProgress,
  } satisfies ReadOptions;
  // An Arrow file needs one dictionary for each column, which only a whole read gives.
  const { table } = await library.read(symbol, format === "arrow" ? options : { ...options, rows: { end: 0 } });
  return { schema: table.schema, batches: format === "arrow" ? table.batches : library.scan(symbol, options) };
}

function boundOf(text: string | undefined, { schema, index }: Description): Bound | undefined {
  const type = schema.fields.find(({ name }) => name === index)?.type;
  if (text === undefined || !DataType.isInt(type)) return text;
  if (!/^[+-]?\d+$/.test(text))
    throw invalid(`The index ${quote(index!)} holds integers, and ${quote(text)} is not one.`);
  return BigInt(text);
}
