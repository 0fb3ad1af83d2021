import { Command } from "commander";
import { addInspectCommands } from "./commands/inspect.ts";
import { addQuestionCommands } from "./commands/questions.ts";
import { addReadCommand } from "./commands/read.ts";
import { addUpkeepCommands } from "./commands/upkeep.ts";
import { addWriteCommands } from "./commands/write.ts";
import { Commands } from "./context.ts";

/** The build sets it from package.json. */
declare const FIRN_VERSION: string | undefined;

export function buildProgram(signal: AbortSignal): Command {
  const program = new Command("firn")
    .description("Keeps every version of your tables, in a folder or on S3.")
    .version(typeof FIRN_VERSION === "string" ? FIRN_VERSION : "unbuilt")
    .option("--store <url>", "a folder, or s3://bucket/prefix?endpoint=… (default: $FIRN_STORE, or ./.firn)")
    .option("--app <name>", 'the application (default: $FIRN_APP, or "default")')
    .option("--library <name>", 'the library (default: $FIRN_LIBRARY, or "default")')
    .configureHelp({ showGlobalOptions: true })
    .exitOverride();
  const commands = new Commands(program, signal);
  addWriteCommands(commands);
  addReadCommand(commands);
  addInspectCommands(commands);
  addQuestionCommands(commands);
  addUpkeepCommands(commands);
  return program;
}
