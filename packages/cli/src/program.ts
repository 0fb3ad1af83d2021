import { printable } from "@firn/core/base";
import { Command } from "commander";
import { addAggregateCommand } from "./commands/aggregate.ts";
import { addBranchCommands } from "./commands/branches.ts";
import { addCacheCommands } from "./commands/cache.ts";
import { addChangeCommands } from "./commands/change.ts";
import { Commands } from "./commands/commands.ts";
import { addExportCommand } from "./commands/export.ts";
import { addHistoryCommands } from "./commands/history.ts";
import { addInspectCommands } from "./commands/inspect.ts";
import { addLibraryCommands } from "./commands/libraries.ts";
import { addLoadCommands } from "./commands/load.ts";
import { addPlotCommand } from "./commands/plot.ts";
import { addQuestionCommands } from "./commands/questions.ts";
import { addReadCommand } from "./commands/read.ts";
import { addRulesCommand } from "./commands/rules.ts";
import { addSealCommands } from "./commands/seals.ts";
import { addSnapshotCommands } from "./commands/snapshots.ts";
import { addUiCommand } from "./commands/ui.ts";
import { addBlameCommand, addUndoCommands } from "./commands/undo.ts";
import { addUpkeepCommands } from "./commands/upkeep.ts";
import { addWatchCommand } from "./commands/watch.ts";
import { gatherers } from "./flags.ts";

/** The build sets it from package.json. */
declare const FIRN_VERSION: string | undefined;

export function buildProgram(signal: AbortSignal): Command {
  const program = new Command("firn")
    .description("Keeps every version of your tables, in a folder, on S3, on Azure or on Google Cloud.")
    .version(typeof FIRN_VERSION === "string" ? FIRN_VERSION : "unbuilt")
    .option(
      "--store <url>",
      "a folder, s3://bucket/prefix?endpoint=…, az://container/prefix or gs://bucket/prefix (default: $FIRN_STORE, or ./.firn)",
    )
    .option("--app <name>", 'the application (default: $FIRN_APP, or "default")')
    .option("--library <name>", 'the library (default: $FIRN_LIBRARY, or "default")')
    .option("--branch <name>", "a branch of the library (default: $FIRN_BRANCH, or the main line)")
    .option("--author <name>", "who is making a change (default: $FIRN_AUTHOR); with log, whose changes to list")
    .option("--cache <dir>", "keep what reads fetch in this directory (default: $FIRN_CACHE, or no cache)")
    .option("--cache-size <size>", "the cache's bound, such as 500MB (default: $FIRN_CACHE_SIZE, or 4GiB)")
    .option("--stats", "print the requests, bytes, retries, lost races and cache hits to standard error")
    .configureHelp({
      showGlobalOptions: true,
      subcommandTerm: (command) => `${command.name()} ${command.usage().replace("[options]", "").trim()}`,
    })
    .configureOutput({ outputError: (text, write) => write(text.split("\n").map(printable).join("\n")) })
    .addHelpText("after", "\nExample:\n  firn write wti prices.csv --index Date && firn plot wti")
    .exitOverride();
  const commands = new Commands(program, signal);
  commands.heading("Load files");
  addLoadCommands(commands);
  commands.heading("Look");
  addUiCommand(commands);
  addInspectCommands(commands);
  addReadCommand(commands);
  addAggregateCommand(commands);
  addPlotCommand(commands);
  addQuestionCommands(commands);
  addBlameCommand(commands);
  addWatchCommand(commands);
  commands.heading("Change");
  addChangeCommands(commands);
  addRulesCommand(commands);
  addUndoCommands(commands);
  addHistoryCommands(commands);
  addBranchCommands(commands);
  addSnapshotCommands(commands);
  addLibraryCommands(commands);
  commands.heading("Keep up");
  addUpkeepCommands(commands);
  addExportCommand(commands);
  addSealCommands(commands);
  addCacheCommands(commands);
  for (const command of leavesOf(program)) {
    // Every report takes --json. A command with --format says for itself whether JSON is one of its formats.
    if (!command.options.some(({ long }) => long === "--json" || long === "--format"))
      command.option("--json", "print JSON");
    warnOfRepeats(command);
  }
  return program;
}

function leavesOf(command: Command): Command[] {
  return command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command];
}

/** A flag that is given again replaces its earlier value, unless it gathers them. */
function warnOfRepeats(command: Command): void {
  for (const option of command.options) {
    if (!option.required || gatherers.has(option.parseArg as object)) continue;
    let times = 0;
    command.on(`option:${option.name()}`, () => {
      if (++times === 2)
        process.stderr.write(`firn: ${option.long} is given more than once, and only the last counts.\n`);
    });
  }
}
