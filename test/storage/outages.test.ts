// Real trouble, for real processes.
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Crowd } from "../support/crowd.ts";
import { Dice } from "../support/dice.ts";
import { killAtRandom } from "../support/kills.ts";
import { s3Url, startMinio } from "../support/minio.ts";
import { ENDPOINT, IS_LONG, longOnMinio, newFolder, onSharedBackends, sized } from "../support/places.ts";
import { start, startWorker } from "../support/processes.ts";
import { startProxy } from "../support/proxy.ts";
import { count } from "../support/shrink.ts";
import { ROOT } from "../support/tools.ts";

const ROLES = ["writer", "writer", "finalizer", "reader", "sweeper"];
const UNDER_TROUBLE = ["E_COMMIT_UNKNOWN", "E_STORAGE", "E_NO_STAGED_DATA"];
const until = (condition) => expect.poll(condition, { timeout: 80_000 }).toBe(true);

onSharedBackends((newUrl, place) => {
  longOnMinio(place)("writers, finalizers and sweepers that get kill -9 lose nothing, and block nobody", async () => {
    expect(await killAtRandom(newUrl(), sized(5, 12), 1)).toBeGreaterThan(0);
  });

  test("no handle or timer outlives close", async () => {
    expect(await startWorker("close", { url: newUrl() }).done).toMatchObject({ code: 0, stderr: "", stdout: "[]\n" });
  });
});

test.skipIf(!ENDPOINT || !IS_LONG)(
  "behind a proxy that resets, stalls, cuts, refuses and drops replies, no call hangs and no row is lost",
  async () => {
    const [proxy, dice, prefix, tally] = [await startProxy(ENDPOINT), new Dice(1), randomUUID(), {}];
    const crowd = await Crowd.on(s3Url(ENDPOINT, prefix));
    const workers = ROLES.map((role) => crowd.join(role, `${s3Url(proxy.endpoint, prefix)}&timeoutMs=1500`));
    const troubles = ["reset", "stall", "cut-body", "stall-body", "drop-reply", 503, 409];
    try {
      await Promise.all(workers.map(({ ready }) => ready));
      proxy.rule = ({ headers }) => {
        if (!dice.chance("if-match" in headers ? 0.3 : 0.03)) return undefined;
        const trouble = dice.pick(troubles);
        count(tally, trouble);
        return typeof trouble === "number"
          ? { status: trouble, code: trouble === 503 ? "SlowDown" : "OperationAborted" }
          : { fault: trouble };
      };
      await until(
        () =>
          crowd.of("acknowledged").length >= sized(6, 15) && troubles.every((trouble) => tally[trouble] >= sized(1, 3)),
      );
    } finally {
      await Promise.all(workers.map(({ stop }) => stop()));
      proxy.stop();
    }
    await crowd.check(UNDER_TROUBLE);
  },
);

test.skipIf(!ENDPOINT || !IS_LONG)("MinIO is killed and restarted under load", async () => {
  const minio = await startMinio(process.env.FIRN_TEST_MINIO);
  try {
    const crowd = await Crowd.on(s3Url(minio.endpoint, "p"));
    const workers = ROLES.map((role) => crowd.join(role));
    try {
      for (const restart of sized([true, false], [true, true, false])) {
        const goal = crowd.of("acknowledged").length + 6;
        await until(() => crowd.of("acknowledged").length >= goal);
        if (restart) await minio.restart();
      }
    } finally {
      await Promise.all(workers.map(({ stop }) => stop()));
    }
    await crowd.check(UNDER_TROUBLE);
  } finally {
    await minio.stop();
  }
});

test("a folder that runs out of space says so, loses nothing, and goes on once there is room", async (context) => {
  const folder = newFolder();
  // The mount lives in a namespace of its own, and goes with the process.
  const onSmallDisk = (...command) => [
    "--map-root-user",
    "--mount",
    "sh",
    "-c",
    'mount -t tmpfs -o size=3m firn "$0" && exec "$@"',
    folder,
    ...command,
  ];
  context.skip(
    spawnSync("unshare", onSmallDisk("true")).status !== 0,
    "needs `unshare`, and the right to mount a small tmpfs",
  );
  const { stdout, stderr } = await start(
    "unshare",
    onSmallDisk(process.execPath, join(ROOT, "test/workers/fill-disk.mjs"), JSON.stringify({ folder })),
  ).done;
  expect(stderr).toBe("");
  expect(JSON.parse(stdout)).toEqual({
    message: expect.stringContaining("no space left"),
    lost: [0, 0],
    temporary: [],
    ok: true,
  });
});
