#!/usr/bin/env node
import { FAILURE, runCommand } from "./run.ts";

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") process.stderr.write(`firn: Cannot write the output: ${error.message}\n`);
  process.exit(error.code === "EPIPE" ? 0 : FAILURE);
});

// The first Ctrl-C lets the call end cleanly. A second kills the process, which the store also survives.
const interrupt = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => interrupt.abort());

await runCommand(process.argv.slice(2), interrupt.signal);
