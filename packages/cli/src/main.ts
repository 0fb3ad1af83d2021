#!/usr/bin/env node
import { FirnError, messageOf } from "@firn/core/errors";
import { printable } from "@firn/core/wording";
import { CommanderError } from "commander";
import { buildProgram } from "./program.ts";
import { inCommandTerms } from "./terms.ts";

const [FAILURE, WRONG_CALL, INTERRUPTED] = [1, 2, 130];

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
    const code = error instanceof FirnError ? ` (${error.code})` : "";
    process.stderr.write(`firn: ${printable(inCommandTerms(messageOf(error)))}${code}\n`);
    if (process.env.FIRN_DEBUG) console.error(error);
    process.exitCode = interrupt.signal.aborted ? INTERRUPTED : FAILURE;
  }
}
