import type { ExportOptions } from "@firn/firndb/lake";
import { Option } from "commander";
import type { Context } from "../context.ts";
import { duration } from "../flags.ts";
import { aligned } from "../output/print.ts";
import { choiceIn, PREFIX } from "./choice-flags.ts";
import type { Commands } from "./commands.ts";
import { addMomentFlags, type MomentFlags, momentIn } from "./moment-flags.ts";

type ExportFlags = MomentFlags & Pick<ExportOptions, "prefix" | "nanoseconds"> & { to: string; grace?: number };

export function addExportCommand(commands: Commands): void {
  const description = "Keep a Parquet mirror of some symbols, or of all, as Delta and Iceberg tables";
  const nanoseconds = new Option(
    "--nanoseconds <how>",
    "what becomes of times that are finer than microseconds (default: exact, which refuses them)",
  );
  const command = commands
    .add("export [symbols...]", description, "firn export --prefix px/ --to s3://bucket/lake", run)
    .requiredOption("--to <url>", "a folder or a bucket's prefix, which nothing else writes to")
    .option(...PREFIX);
  addMomentFlags(command, "export")
    .addOption(nanoseconds.choices(["exact", "truncate", "integer"]))
    .option("--grace <time>", "how long a replaced commit stays readable (default: 24h)", duration);
}

async function run(context: Context, named: string[], flags: ExportFlags): Promise<void> {
  const { exportTables } = await import("@firn/firndb/lake");
  const options = {
    ...choiceIn(named, flags.prefix),
    asOf: momentIn(flags),
    nanoseconds: flags.nanoseconds,
    graceMs: flags.grace,
  };
  const result = await context.withSnapshot(flags.snapshot, (library) =>
    exportTables(library, flags.to, { ...options, ...context.callOptions }),
  );
  const rows = [
    ...result.tables.map(({ symbol, version, filesWritten, url }) => [
      symbol,
      String(version),
      String(filesWritten),
      url,
    ]),
    ...result.deleted.map((symbol) => [symbol, "", "", "deleted"]),
  ];
  if (rows.length === 0) context.logger.warn("No symbol was exported. See `firn ls`.");
  context.report(result, () => aligned([["symbol", "version", "new files", "table"], ...rows], [false, true, true]));
}
