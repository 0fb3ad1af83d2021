import { FirnError, messageOf, printable } from "@firn/core/base";
import { CommanderError } from "commander";
import { buildProgram } from "./program.ts";
import { inCommandTerms } from "./terms.ts";

export const FAILURE = 1;
const WRONG_CALL = 2;
const INTERRUPTED = 130;

/** Runs one command. If that fails, it says why and sets the process's exit code. */
export async function runCommand(args: readonly string[], signal: AbortSignal): Promise<void> {
  // The parser's own `help` goes only one command deep.
  const words = args[0] === "help" && args.length > 2 ? [...args.slice(1), "--help"] : args;
  try {
    await buildProgram(signal).parseAsync(words, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : WRONG_CALL;
    else {
      const message =
        error instanceof FirnError ? `${error.phrase.reworded(inCommandTerms)} (${error.code})` : messageOf(error);
      process.stderr.write(`firn: ${printable(message)}\n`);
      if (process.env.FIRN_DEBUG) console.error(error);
      process.exitCode = signal.aborted ? INTERRUPTED : FAILURE;
    }
  }
}
