// Real processes that share a folder or a bucket.
import { join } from "node:path";
import { backend } from "firndb";
import { expect, test } from "vitest";
import { Crowd } from "../support/crowd.ts";
import { fails, libraryOn, upTo, valuesOf, versionsOf } from "../support/helpers.ts";
import { longOnMinio, longTest, newFolder, onBackends, onSharedBackends, sized } from "../support/places.ts";
import { race, startWorker } from "../support/processes.ts";
import { keysOf } from "../support/spy.ts";

const ascending = (numbers) => numbers.toSorted((a, b) => a - b);

onSharedBackends((newUrl, place) => {
  longOnMinio(place)(
    "four processes append at once: every row is there, in a version of its own, with no error",
    async () => {
      const url = newUrl();
      const total = sized(40, 200);
      const commits = await race(url, "append", total / 4);
      const library = await libraryOn(backend(url));
      const values = await valuesOf(library, "s");
      expect(commits.map(({ version }) => values[version])).toEqual(upTo(total));
      expect([values.length, ascending(await versionsOf(library, "s"))]).toEqual([total, upTo(total)]);
    },
  );

  longTest("four processes stage at once", async () => {
    const url = newUrl();
    await race(url, "stage", sized(5, 15));
    const library = await libraryOn(backend(url));
    await library.finalize("s");
    expect(ascending(await valuesOf(library, "s"))).toEqual(upTo(sized(20, 60)));
  });
});

test("in a folder, a held lock stops writers and no reader, and kill -9 frees it", async () => {
  const folder = newFolder();
  const library = await libraryOn(backend(folder));
  await library.write("s", [{ v: 1 }]);
  const holder = startWorker("hold-lock", { path: join(folder, (await keysOf(backend(folder), "ref"))[0]) });
  await holder.line("locked");
  await fails(library.append("s", [{ v: 9 }], { signal: AbortSignal.timeout(1000) }), "E_COMMIT_UNKNOWN");
  expect(await valuesOf(library, "s")).toEqual([1]);
  const waiting = library.append("s", [{ v: 2 }]);
  holder.child.kill("SIGKILL");
  await waiting;
  expect(await valuesOf(library, "s")).toEqual([1, 2]);
});

onBackends(
  (newUrl) => {
    longTest(
      "writers, a reader, snapshots, a compactor and two sweepers without grace run together, and lose nothing",
      async () => {
        const crowd = await Crowd.on(newUrl());
        const workers = ["writer", "writer", "reader", "snapshotter", "compactor", "sweeper", "sweeper"].map((role) =>
          crowd.join(role),
        );
        const enough = () =>
          crowd.of("acknowledged").length >= sized(15, 40) &&
          crowd.of("freed").filter(Boolean).length >= 3 &&
          crowd.of("snapshot").length >= 3;
        try {
          await expect.poll(enough, { timeout: 100_000 }).toBe(true);
        } finally {
          await Promise.all(workers.map(({ stop }) => stop()));
        }
        await crowd.check(["E_COMMIT_UNKNOWN"]);
      },
    );
  },
  sized(["folder"], ["folder", "MinIO"]),
);
