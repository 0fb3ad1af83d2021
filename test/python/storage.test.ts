// Python meets a bucket as Node does.
import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { s3Url } from "../support/minio.ts";
import { ENDPOINT, longTest, PYTHON } from "../support/places.ts";
import { start } from "../support/processes.ts";
import { startProxy } from "../support/proxy.ts";

describe.skipIf(!PYTHON || !ENDPOINT)("Python on S3", () => {
  let proxy;
  beforeAll(async () => {
    proxy = await startProxy(ENDPOINT);
  });
  afterAll(() => proxy.stop());

  /** The script waits at each `step()` until it is told to go on. */
  function run(script, url = s3Url(proxy.endpoint, randomUUID())) {
    const head = `import firndb, sys\nurl = sys.argv[1]\nstep = lambda: print("step", flush=True) or input()\n`;
    proxy.rule = () => undefined;
    return start(PYTHON, ["-c", head + script, url], { input: null });
  }
  const WRITTEN = `lib = firndb.open(url).library(create=True)\nlib.write("s", {"v": [1]})\nstep()\n`;

  longTest("rides out five seconds of SlowDown", async () => {
    const { child, done, line } = run(`${WRITTEN}print(lib.read("s").to_pydict())`);
    await line("step");
    const until = Date.now() + 5000;
    proxy.rule = () => (Date.now() < until ? { status: 503, code: "SlowDown" } : undefined);
    child.stdin.end("\n");
    expect(await done).toMatchObject({ code: 0, stdout: "step\n{'v': [1]}\n" });
  });

  test("is told that the bucket is missing", async () => {
    const { stderr } = await run("firndb.open(url).library()", `s3://no-such-bucket?endpoint=${ENDPOINT}`).done;
    expect(stderr.trim().split("\n").at(-1)).toMatch(/^(?!.*create=).*no-such-bucket/);
  });

  test("cancels a stalled upload on Ctrl-C, and goes on", async () => {
    const { child, done, line } = run(`${WRITTEN}try: lib.append("s", {"v": [2]})
except KeyboardInterrupt: lib.append("s", {"v": [3]})
print(lib.read("s").to_pydict())`);
    await line("step");
    proxy.rule = ({ method }) => {
      if (method !== "PUT") return undefined;
      proxy.rule = () => undefined;
      child.kill("SIGINT");
      return { fault: "stall" };
    };
    child.stdin.end("\n");
    expect(await done).toMatchObject({ code: 0, stdout: "step\n{'v': [1, 3]}\n" });
  });
});
