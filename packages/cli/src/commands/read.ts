import { containsType } from "@firn/core/columns";
import type { ReadOptions } from "@firn/firndb";
import { type RecordBatch, Type } from "apache-arrow";
import { InvalidArgumentError, Option } from "commander";
import type { Context } from "../context.ts";
import { count } from "../flags.ts";
import type { Commands } from "./commands.ts";
import { addOutputFlags, type Output, type OutputFlags, outputOf } from "./output-flags.ts";
import { addPanelFlags, checkChoice, type PanelFlags, panelIn } from "./panel-flags.ts";
import { addRowFlags, pinned, selectionIn } from "./row-flags.ts";

interface ReadFlags extends PanelFlags, OutputFlags {
  readonly head?: number;
  readonly tail?: number;
  readonly rows?: ReadOptions["rows"];
}

export function addReadCommand(commands: Commands): void {
  const example = 'firn read wti --as-of 0 --from 2020-04 --to 2020-04 --where "Price < 10" --format csv';
  const command = commands.add("read [symbol]", "Print a version's rows, or those of many symbols", example, read);
  addPanelFlags(addRowFlags(command))
    .option("--head <n>", "only the first rows of each symbol", count)
    .addOption(new Option("--tail <n>", "only the last rows of each symbol").argParser(count).conflicts("head"))
    .addOption(
      new Option("--rows <start:end>", "only the rows from one position up to another, counted from 0")
        .argParser(windowIn)
        .conflicts(["head", "tail"]),
    );
  addOutputFlags(command);
}

function read(context: Context, [symbol]: string[], flags: ReadFlags): Promise<void> {
  checkChoice(context, symbol, flags);
  const output = outputOf(context, flags, (flags.head ?? flags.tail ?? flags.rows) !== undefined);
  return symbol === undefined ? readPanel(context, flags, output) : readSymbol(context, symbol, flags, output);
}

function windowIn(text: string): ReadOptions["rows"] {
  if (!/^\d{1,15}:\d{1,15}$/.test(text)) throw new InvalidArgumentError("Give two positions, as in 100:200.");
  const [start, end] = text.split(":").map(Number);
  return { start, end };
}

function partIn({ head, tail, rows, columns }: ReadFlags): Pick<ReadOptions, "rows" | "columns"> {
  return { columns, rows: tail ? { start: -tail } : (head ?? tail) === undefined ? rows : { end: head ?? 0 } };
}

function readSymbol(context: Context, symbol: string, flags: ReadFlags, { format, print }: Output): Promise<void> {
  return context.withSymbol(symbol, async (library) => {
    const { asOf, description } = await pinned(context, library, symbol, flags);
    const options = { asOf, ...selectionIn(context, flags, description), ...partIn(flags), ...context.callOptions };
    const { schema } = (await library.read(symbol, { ...options, rows: { end: 0 }, onProgress: undefined })).table;
    // An Arrow file needs one dictionary for each column, which only a whole read gives.
    const isWhole = format === "arrow" && schema.fields.some(({ type }) => containsType(type, Type.Dictionary));
    await print(
      isWhole ? (await library.read(symbol, options)).table : { schema, batches: library.scan(symbol, options) },
    );
  });
}

async function readPanel(context: Context, flags: ReadFlags, { format, print }: Output): Promise<void> {
  const library = await context.library();
  const options = { ...(await panelIn(context, library, flags)), ...partIn(flags) };
  // The symbol's column is a dictionary.
  if (format === "arrow") return print((await library.readMany(options)).table);
  const scan = library.scanMany(options);
  const first: RecordBatch = (await scan.next()).value;
  async function* batches(): AsyncGenerator<RecordBatch> {
    yield first;
    yield* scan;
  }
  await print({ schema: first.schema, batches: batches() }).finally(() => scan.return?.());
}
