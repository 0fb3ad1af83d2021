import { join } from "node:path";
import { expect } from "vitest";
import { newFolder, PYTHON } from "./places.ts";
import { firn, start } from "./processes.ts";
import { ROOT } from "./tools.ts";

export const PRICES = "Date,Price\r\n2020-04-17,18\r\n2020-04-20,-36.98\r\n2020-04-21,8.91\r\n";

/** Node has no terminal to give a child, and Python has. */
const IN_A_TERMINAL = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";

/** Runs commands in an empty folder. `input` is standard input. */
export function shell(env = {}) {
  const cwd = newFolder();
  const run = (line, input) =>
    firn(Array.isArray(line) ? line : line.split(" "), { cwd, input, env: { ...process.env, ...env } });
  async function ok(line, input) {
    const { code, stdout, stderr } = await run(line, input);
    expect([code, stderr]).toEqual([0, ""]);
    return stdout;
  }
  async function refused(line, input, expected = 1) {
    const { code, stdout, stderr } = await run(line, input);
    expect([code, stdout]).toEqual([expected, ""]);
    expect(stderr).not.toMatch(/^\s+at /m);
    return stderr;
  }
  async function terminal(line, { input, ...more } = {}) {
    const args = ["-c", IN_A_TERMINAL, process.execPath, join(ROOT, "dist/firn.js"), ...line.split(" ")];
    const { child, done } = start(PYTHON, args, {
      cwd,
      input: null,
      env: { ...process.env, TERM: "xterm", NO_COLOR: "1", ...env, ...more },
    });
    if (input) child.stdin.write(input);
    return (await done).stdout.replaceAll("\r\n", "\n");
  }
  return { cwd, run, ok, refused, terminal };
}
