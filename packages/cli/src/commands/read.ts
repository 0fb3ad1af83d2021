import { containsType } from "@firn/core/columns";
import type { ReadOptions } from "@firn/firndb";
import { Type } from "apache-arrow";
import { Option } from "commander";
import type { Context } from "../context.ts";
import { count } from "../flags.ts";
import type { Commands } from "./commands.ts";
import { addOutputFlags, type OutputFlags, outputOf } from "./output-flags.ts";
import { addRowFlags, pinned, type RangeFlags, selectionIn, type VersionFlags } from "./row-flags.ts";

interface ReadFlags extends VersionFlags, RangeFlags, OutputFlags {
  readonly head?: number;
  readonly tail?: number;
}

export function addReadCommand(commands: Commands): void {
  const example = 'firn read wti --as-of 0 --from 2020-04 --to 2020-04 --where "Price < 10" --format csv';
  const command = commands.add("read <symbol>", "Print a version's rows", example, read);
  addRowFlags(command)
    .option("--head <n>", "only the first rows", count)
    .addOption(new Option("--tail <n>", "only the last rows").argParser(count).conflicts("head"));
  addOutputFlags(command);
}

function read(context: Context, [symbol = ""]: string[], flags: ReadFlags): Promise<void> {
  const { head, tail } = flags;
  const { format, print } = outputOf(context, flags, (head ?? tail) !== undefined);
  return context.withSymbol(symbol, async (library) => {
    const { asOf, description } = await pinned(context, library, symbol, flags);
    const options = {
      asOf,
      ...selectionIn(context, flags, description),
      rows: tail ? { start: -tail } : (head ?? tail) === undefined ? undefined : { end: head ?? 0 },
      columns: flags.columns,
      ...context.callOptions,
    } satisfies ReadOptions;
    const { schema } = (await library.read(symbol, { ...options, rows: { end: 0 }, onProgress: undefined })).table;
    // An Arrow file needs one dictionary for each column, which only a whole read gives.
    const isWhole = format === "arrow" && schema.fields.some(({ type }) => containsType(type, Type.Dictionary));
    await print(
      isWhole ? (await library.read(symbol, options)).table : { schema, batches: library.scan(symbol, options) },
    );
  });
}
