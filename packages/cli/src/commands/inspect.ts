import { columnsOf, jsonText, rangeOf } from "@firn/output";
import { columnLines } from "../output/description.ts";
import { aligned, counted, firstLine, size } from "../output/print.ts";
import type { Commands, Target } from "./commands.ts";
import { addLogCommand } from "./log.ts";
import { addListCommand } from "./ls.ts";
import { addVersionFlags, type VersionFlags } from "./moment-flags.ts";
import { addPlanCommand } from "./plan.ts";
import { pinned } from "./row-flags.ts";
import { ruleLines } from "./rules.ts";

export function addInspectCommands(commands: Commands): void {
  addListCommand(commands);
  addLogCommand(commands);
  const description = "Show a version's schema, range and size";
  const describing = commands.addOnSymbol("describe <symbol>", description, "firn describe wti --as-of 0", describe);
  addVersionFlags(describing);
  addPlanCommand(commands);
}

async function describe({ context, library, symbol }: Target, flags: VersionFlags): Promise<void> {
  const { asOf, description } = await pinned(context, library, symbol, flags);
  const { schema, index, version, operation, rows, bytes, segments, committedAt, knownAt, message } = description;
  const { metadata } = await library.readMetadata(symbol, { asOf, ...context.callOptions });
  const range = rangeOf(description);
  const facts = {
    symbol,
    version: `${version} (${operation})`,
    committed: committedAt.toISOString(),
    known: knownAt.getTime() !== committedAt.getTime() && knownAt.toISOString(),
    author: description.author,
    message: firstLine(message),
    rows: rows.toLocaleString("en-US"),
    index: index ?? "none",
    range: range && `${range.from} to ${range.to}`,
    size: `${size(bytes)} in ${counted(segments, "segment")}`,
    metadata: metadata !== null && jsonText(metadata).replace(/(?<=^.{200}).+/, "…"),
  };
  context.report({ ...description, schema: columnsOf(schema), range, metadata }, () => [
    ...aligned(Object.entries(facts).flatMap(([name, value]) => (value ? [[name, value]] : []))),
    "",
    ...columnLines(schema),
    ...(description.rules ? ["", ...ruleLines(description)] : []),
  ]);
}
