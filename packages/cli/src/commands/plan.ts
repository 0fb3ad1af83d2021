// The files of a version, for other engines.

import { printable } from "@firn/core/base";
import type { PlanOptions } from "@firn/firndb";
import { columnsOf } from "@firn/output";
import type { Commands, Target } from "./commands.ts";
import { addVersionFlags, momentIn, type VersionFlags } from "./moment-flags.ts";

type PlanFlags = VersionFlags & Pick<PlanOptions, "packed" | "mapped">;

export function addPlanCommand(commands: Commands): void {
  const description = "List the Arrow files that hold a version's rows, for other engines; they need a plain library";
  addVersionFlags(commands.addOnSymbol("plan <symbol>", description, "firn plan wti --snapshot job --json", plan))
    .option("--packed", "list packed files too, which need a decoder")
    .option("--mapped", "with --json, list files from before an alter too, each with its names for the columns")
    .option("--json", "print JSON, with the schema and each file's rows");
}

async function plan({ context, library, symbol }: Target, flags: PlanFlags): Promise<void> {
  const { packed, mapped } = flags;
  if (mapped && !context.flags.json)
    context.refuse("--mapped needs --json, which has each file's names for the columns");
  const found = await context.withSnapshot(flags.snapshot, () =>
    library.plan(symbol, { asOf: momentIn(flags), packed, mapped, ...context.callOptions }),
  );
  const schema = columnsOf(found.schema);
  context.report({ ...found, schema }, () => found.segments.map(({ url, key }) => printable(url ?? key)));
}
