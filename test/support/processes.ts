import { deepStrictEqual } from "node:assert";
import { spawn } from "node:child_process";
import { join } from "node:path";
import { upTo } from "./rows.ts";
import { ROOT } from "./tools.ts";

/** Starts a program. `done` gives its exit code and output, and `line` waits for a line of its output. */
export function start(command, args, { input, ...options } = {}) {
  const child = spawn(command, args, options);
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      output[stream] += text;
    });
  }
  child.stdin.on("error", () => {});
  if (input !== null) child.stdin.end(input);
  const done = new Promise((resolve, reject) =>
    child.on("error", reject).on("close", (code, signal) => resolve({ code, signal, ...output })),
  );
  const line = (text) =>
    new Promise((resolve, reject) => {
      const look = () => output.stdout.split("\n").includes(text) && resolve();
      child.stdout.on("data", look);
      look();
      done.then(() => reject(new Error(`It ended before it printed ${text}: ${output.stderr}`)));
    });
  return { child, done, line };
}

/** A script of test/workers, which runs the build in dist/. */
export const startWorker = (name, settings, options) =>
  start(process.execPath, [join(ROOT, "test/workers", `${name}.mjs`), JSON.stringify(settings)], options);

/** A worker that plays a role, and prints events that go into `events`. `stop` and `kill` resolve once it has gone. */
export function startRole(name, settings, events) {
  const { role } = settings;
  const { child, done, line } = startWorker(name, settings, { input: null });
  let rest = "";
  child.stdout.on("data", (text) => {
    const lines = (rest + text).split("\n");
    rest = lines.pop();
    events.push(...lines.filter((each) => each !== "ready").map((each) => ({ role, ...JSON.parse(each) })));
  });
  const ended = done.then(({ code, signal, stderr }) => deepStrictEqual([signal ? 0 : code, stderr], [0, ""]));
  const end = (how) => () => {
    how();
    return ended;
  };
  return { role, ready: line("ready"), stop: end(() => child.stdin.end()), kill: end(() => child.kill("SIGKILL")) };
}

export const firn = (args, options) => start(process.execPath, [join(ROOT, "dist/firn.js"), ...args], options).done;

/** Four processes make `count` calls each, all at once. It gives their commits. */
export async function race(url, call, count) {
  const workers = upTo(4).map((writer) => startWorker("append", { url, call, writer, count }, { input: null }));
  await Promise.all(workers.map(({ line }) => line("ready")));
  for (const { child } of workers) child.stdin.end();
  const ended = await Promise.all(workers.map(({ done }) => done));
  // An empty standard error also shows that the library prints nothing.
  for (const { code, stderr } of ended) deepStrictEqual([code, stderr], [0, ""]);
  return ended.flatMap(({ stdout }) =>
    stdout
      .trim()
      .split("\n")
      .slice(1)
      .map((line) => JSON.parse(line)),
  );
}
