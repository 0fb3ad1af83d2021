#!/usr/bin/env node
import { FirnError, messageOf, printable } from "@firn/core/base";
import { CommanderError } from "commander";
import { buildProgram } from "./program.ts";
import { inCommandTerms } from "./terms.ts";

const FAILURE = 1;
const WRONG_CALL = 2;
const INTERRUPTED = 130;

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") process.stderr.write(`firn: Cannot write the output: ${error.message}\n`);
  process.exit(error.code === "EPIPE" ? 0 : FAILURE);
});

// The first Ctrl-C lets the call end cleanly. A second kills the process, which the store also survives.
const interrupt = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => interrupt.abort());

try {
  await buildProgram(interrupt.signal).parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : WRONG_CALL;
  else {
    const message =
      error instanceof FirnError ? `${error.phrase.reworded(inCommandTerms)} (${error.code})` : messageOf(error);
    process.stderr.write(`firn: ${printable(message)}\n`);
    if (process.env.FIRN_DEBUG) console.error(error);
    process.exitCode = interrupt.signal.aborted ? INTERRUPTED : FAILURE;
  }
}
