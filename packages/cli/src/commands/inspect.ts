import { readArrow, readableCells, typeName } from "@firn/core/columns";
import type { ReadOptions } from "@firn/firndb";
import { cellText } from "../output/cells.ts";
import { aligned, counted, jsonText, report, size } from "../output/print.ts";
import type { Commands, Flags, Target } from "./commands.ts";
import { addLogCommand } from "./log.ts";
import { addListCommand } from "./ls.ts";
import { addPlanCommand } from "./plan.ts";
import { addVersionFlags, pinned, type VersionFlags } from "./row-flags.ts";

export function addInspectCommands(commands: Commands): void {
  addListCommand(commands);
  addLogCommand(commands);
  const description = "Show a version's schema, range and size";
  const describing = commands.addOnSymbol("describe <symbol>", description, "firn describe wti --as-of 0", describe);
  addVersionFlags(describing).option("--json", "print JSON");
  addPlanCommand(commands);
}

async function describe({ context, library, symbol }: Target, flags: Flags<VersionFlags>): Promise<void> {
  const { asOf, description } = await pinned(context, library, symbol, flags);
  const { schema, index, version, operation, rows, bytes, segments, committedAt, knownAt, message } = description;
  const { metadata } = await library.readMetadata(symbol, { asOf, ...context.callOptions });
  const indexAt = async (window: ReadOptions["rows"]): Promise<string> => {
    const { table } = await library.read(symbol, { asOf, rows: window, columns: [], signal: context.signal });
    return cellText(readableCells(readArrow(table)!.batches[0]!.columns[0]!)(0));
  };
  const range = description.range && { from: await indexAt({ end: 1 }), to: await indexAt({ start: -1 }) };
  const columns = schema.fields.map(({ name, type }) => ({ name, type: typeName(type) }));
  const facts = {
    symbol,
    version: `${version} (${operation})`,
    committed: committedAt.toISOString(),
    known: knownAt.getTime() !== committedAt.getTime() && knownAt.toISOString(),
    author: description.author,
    message: message?.split(/\r?\n/)[0],
    rows: rows.toLocaleString("en-US"),
    index: index ?? "none",
    range: range && `${range.from} to ${range.to}`,
    size: `${size(bytes)} in ${counted(segments, "segment")}`,
    metadata: metadata !== null && jsonText(metadata).replace(/(?<=^.{200}).+/, "…"),
  };
  report(flags.json, { ...description, schema: columns, range, metadata }, () => [
    ...aligned(Object.entries(facts).flatMap(([name, value]) => (value ? [[name, value]] : []))),
    "",
    ...aligned([["column", "type"], ...columns.map(({ name, type }) => [name, type])]),
  ]);
}
