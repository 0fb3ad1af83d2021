// Runs the roles of child.ts, each in a process of its own.
import { join } from "node:path";
import { start } from "../test/support/processes.ts";
import { ROOT } from "../test/support/tools.ts";

export const startChild = (role, url, ...args) =>
  start(process.execPath, ["--import", "tsx", join(ROOT, "bench/child.ts"), role, url, ...args], {
    input: null,
    cwd: ROOT,
  });

export async function answerOf({ child, done }) {
  child.stdin.end();
  const { code, stdout, stderr } = await done;
  if (code !== 0) throw new Error(stderr);
  return JSON.parse(stdout.trim().split("\n").at(-1));
}
