import type { ReadOptions } from "@firn/firndb";
import { Option } from "commander";
import type { Commands, Context } from "../context.ts";
import { count } from "../flags.ts";
import {
  addOutputFlags,
  addRangeFlags,
  addVersionFlags,
  asOfIn,
  type OutputFlags,
  outputOf,
  type RangeFlags,
  rangeIn,
  type VersionFlags,
} from "./row-flags.ts";

interface ReadFlags extends VersionFlags, RangeFlags, OutputFlags {
  readonly head?: number;
  readonly tail?: number;
}

export function addReadCommand(commands: Commands): void {
  const example = "firn read wti --as-of 0 --from 2020-04-01 --to 2020-04-30 --format csv";
  const command = commands.add<ReadFlags>(
    "read <symbol>",
    "Print a version's rows",
    example,
    (context, [symbol], flags) => read(context, symbol!, flags),
  );
  addOutputFlags(addRangeFlags(addVersionFlags(command)))
    .option("--head <n>", "only the first rows", count)
    .addOption(new Option("--tail <n>", "only the last rows").argParser(count).conflicts("head"));
}

function read(context: Context, symbol: string, flags: ReadFlags): Promise<void> {
  const [{ signal }, { snapshot, columns, head, tail }, { format, print }] = [context, flags, outputOf(context, flags)];
  return context.withSymbol(symbol, async (library) => {
    const description = await library.describe(symbol, { asOf: asOfIn(flags), signal });
    const options = {
      // The rows must be of the version whose schema heads them.
      asOf: snapshot === undefined ? description.version : { snapshot },
      range: rangeIn(flags, description),
      rows: tail ? { start: -tail } : (head ?? tail) === undefined ? undefined : { end: head ?? 0 },
      columns,
      signal,
      onProgress: flags.output === undefined ? undefined : context.progress.onProgress,
    } satisfies ReadOptions;
    // An Arrow file needs one dictionary for each column, which only a whole read gives.
    const { table } = await library.read(symbol, format === "arrow" ? options : { ...options, rows: { end: 0 } });
    await print(format === "arrow" ? table : { schema: table.schema, batches: library.scan(symbol, options) });
  });
}
