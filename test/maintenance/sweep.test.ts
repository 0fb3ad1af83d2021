import { backend, compact, sweep, usage, verify } from "firndb";
import { describe, expect, test } from "vitest";
import { ODD_NAMES } from "../support/contract.ts";
import {
  counting,
  day,
  fails,
  fakeClock,
  INDEX,
  libraryOn,
  series,
  streamOf,
  upTo,
  valuesOf,
  versionsOf,
} from "../support/helpers.ts";
import { longOnMinio, longTest, onBackends } from "../support/places.ts";
import { before, dyingAfter, intercept, isSwapOfRef, keysOf, kindOf, listAll, recording } from "../support/spy.ts";

const NOW = { graceMs: 0 };
const PRUNE = { prunePrevious: true };
const HOUR = 3_600_000;

/** A library whose clock stands still until it is advanced. */
async function timed(options) {
  const [shared, clock] = [backend("memory:"), fakeClock()];
  return { shared, clock, library: await libraryOn(shared, { clock, ...options }) };
}

const countOf = async (shared, kind) => (await keysOf(shared, kind)).length;

onBackends((newUrl, place) => {
  test("a dropped snapshot takes nothing that the latest version shares", async () => {
    const library = await libraryOn(backend(newUrl()));
    await library.write("s", series("d1:1"), INDEX);
    await library.createSnapshot("snap");
    await library.append("s", series("d2:2"));
    await library.deleteVersions("s", [0]);
    await sweep(library, NOW);
    expect(await valuesOf(library, "s", { asOf: { snapshot: "snap" } })).toEqual([1]);
    await library.deleteSnapshot("snap");
    expect((await sweep(library, NOW)).swept).toEqual([{ symbol: "s", objects: 2, bytes: expect.any(Number) }]);
    expect(await valuesOf(library, "s")).toEqual([1, 2]);
  });

  test.for([
    ["in memory", (data) => data, [5, ...upTo(4, 10)]],
    ["a stream", streamOf, [5]],
  ])(
    "an append (%s) that is paused past a prune and a sweep builds on the new version, or fails cleanly",
    async ([, wrap, values]) => {
      const shared = backend(newUrl());
      const b = await libraryOn(shared, { rowsPerSegment: 2 });
      await b.write("s", counting(0, 3), INDEX);
      const a = await libraryOn(
        before(shared, isSwapOfRef, () => b.write("s", counting(5, 1), PRUNE).then(() => sweep(b, NOW))),
      );
      const appending = a.append("s", wrap(counting(10, 4)));
      await (values.length > 1 ? appending : fails(appending, "E_EXPIRED", "Nothing was published"));
      expect([await valuesOf(b, "s"), (await verify(b)).problems]).toEqual([values, []]);
    },
  );

  longOnMinio(place)("deleting one odd name and sweeping leaves the others", async () => {
    const shared = backend(newUrl());
    const library = await libraryOn(shared);
    await Promise.all(ODD_NAMES.map((name, v) => library.write(name, [{ v }])));
    const doomed = ["fx", "a", "..", "X".repeat(255)];
    for (const name of doomed) await library.deleteSymbol(name);
    expect((await sweep(library, NOW)).swept.map(({ symbol }) => symbol)).toEqual(doomed.toSorted());
    expect(await sweep(library, { ...NOW, full: true })).toMatchObject({ ok: true, objects: 0 });
    expect([await verify(library), await countOf(shared, "data")]).toMatchObject([
      { ok: true, symbols: ODD_NAMES.length },
      ODD_NAMES.length - 4,
    ]);
  });
});

test.for([false, true])("what is left does not depend on how much was pruned (full: %s)", async (full) => {
  const left = [];
  for (const writes of [20, 200]) {
    const { shared, clock, library } = await timed();
    for (const n of upTo(writes)) {
      await library.write("s", [{ v: n }], PRUNE);
      clock.advance(60_000);
      if (n % 25 === 24) await sweep(library);
    }
    await sweep(library, { ...NOW, full });
    // Sorted, as a listing puts the config before or after the rest by the library's random id.
    left.push((await listAll(shared)).map(({ key, size }) => `${kindOf(key)} ${size >> 10}`).sort());
    expect(await valuesOf(library, "s")).toEqual([writes - 1]);
  }
  expect(left[1]).toEqual(left[0]);
  // The config, the ref, one version key, one page and one segment; the assigner, and its open bucket in each shard.
  expect(left[0]).toHaveLength(5 + 1 + 8);
});

test("a dry run reports what a real run frees, and changes nothing", async () => {
  for (const options of [NOW, { ...NOW, full: true }, { graceMs: HOUR }]) {
    const { shared, clock, library } = await timed();
    for (const n of upTo(12)) {
      await library.append("s", counting(n, 1), { prunePrevious: n % 5 === 4 });
      clock.advance(HOUR / 4);
    }
    const listed = await listAll(shared);
    const foreseen = await sweep(await libraryOn(shared, { clock, open: { readOnly: true } }), {
      ...options,
      dryRun: true,
    });
    expect(await listAll(shared)).toEqual(listed);
    const { objects, bytes, swept, notes } = await sweep(library, options);
    expect(foreseen).toMatchObject({ dryRun: true, objects, bytes, swept, notes });
    const remaining = await keysOf(shared);
    const gone = listed.filter(({ key }) => !remaining.includes(key) && kindOf(key) !== "queue");
    expect(objects).toBeGreaterThan(0);
    expect([gone.length, gone.reduce((sum, { size }) => sum + size, 0)]).toEqual([objects, bytes]);
  }
});

describe("the grace period", () => {
  test("keeps a deleted version's objects, and says when to try again", async () => {
    const { shared, clock, library } = await timed();
    await library.write("s", [{ v: 0 }]);
    clock.advance(100 * HOUR);
    const { committedAt } = await library.write("s", [{ v: 1 }], PRUNE);
    clock.advance(23 * HOUR);
    expect(await sweep(library, { full: true })).toMatchObject({
      objects: 0,
      deferred: [{ symbol: "s", retryAt: new Date(committedAt.getTime() + 24 * HOUR) }],
    });
    expect(await countOf(shared, "data")).toBe(2);
    clock.advance(25 * HOUR);
    expect(await sweep(library)).toMatchObject({ notes: 1, deferred: [] });
    expect(await countOf(shared, "data")).toBe(1);
  });

  test("ends for every kind of garbage, by routine sweeps alone, and then they come to rest", async () => {
    const { shared, clock, library } = await timed({ rowsPerSegment: 4 });
    await library.write("pinned", [{ v: 0 }]);
    await library.createSnapshot("snap");
    await library.write("pinned", [{ v: 1 }], PRUNE);
    await sweep(library, NOW);
    await library.deleteSnapshot("snap");
    for (const n of upTo(20)) await library.append("merged", counting(n, 1));
    await compact(library);
    await (
      await libraryOn(
        before(shared, isSwapOfRef, () => library.append("raced", [{ v: 0 }])),
        { clock },
      )
    ).append("raced", [{ v: 1 }]);
    await library.stage("staged", counting(0, 9));
    await (
      await libraryOn(
        intercept(shared, ({ verb }, proceed) => (verb === "delete" ? Promise.reject(new Error("no")) : proceed())),
        { clock },
      )
    ).finalize("staged");
    const reclaimable = async () =>
      (await usage(library)).symbols.filter((each) => each.reclaimable > 0).map(({ symbol }) => symbol);
    expect(await reclaimable()).toEqual(["merged", "pinned", "raced", "staged"]);
    for (const _ of upTo(10)) {
      clock.advance(12 * HOUR);
      await sweep(library);
    }
    expect([
      await reclaimable(),
      (await keysOf(shared, "queue")).filter((key) => key.includes("/note/")),
      (await verify(library)).ok,
    ]).toEqual([[], [], true]);
  });

  test.for([-365, 365])("ends for a writer whose clock is %d days off", async (days) => {
    const { shared, clock, library } = await timed();
    await sweep(library);
    const wrong = await libraryOn(shared, { clock: fakeClock(clock.now() + days * 24 * HOUR) });
    for (const v of [0, 1]) await wrong.write("s", [{ v }], PRUNE);
    for (const _ of upTo(5)) {
      clock.advance(12 * HOUR);
      await sweep(library);
    }
    expect([await countOf(shared, "data"), await valuesOf(library, "s")]).toEqual([1, [1]]);
  });
});

test("a sweep changes no answer about the past, and forgets no consumed chunk or once", async () => {
  const shared = backend("memory:");
  const library = await libraryOn(shared, { tuning: { versionKeyBytes: 900 } });
  const { id } = await library.stage("s", [{ v: -1 }]);
  const [chunkKey] = await keysOf(shared, "append");
  const chunk = (await shared.get(chunkKey)).bytes;
  await library.finalize("s", { knownAt: day(1), once: { writer: "w", sequence: 1 } });
  const times = [];
  for (const v of upTo(12, 1)) {
    times.push((await library.write("s", [{ v }], { knownAt: day(v * 2) })).committedAt, { knownAt: day(v * 2 + 1) });
    if (v % 4 === 0) await library.deleteVersions("s", v === 4 ? [0, 2, 3] : [v]);
    times.push(new Date());
  }
  const answers = () =>
    Promise.all([...times, ...upTo(14)].map((asOf) => valuesOf(library, "s", { asOf }).catch(({ code }) => code)));
  const [expected, versions] = [await answers(), await library.listVersions("s")];
  for (const _ of upTo(2))
    await library
      .writeMetadata("s", 1)
      .then(({ version }) => library.deleteVersions("s", [version]))
      .then(() => sweep(library, NOW));
  expect([await answers(), await library.listVersions("s")]).toEqual([expected, versions]);
  await shared.put(chunkKey, chunk);
  await fails(library.finalize("s", { ids: [id] }), "E_NO_STAGED_DATA");
  expect((await library.write("s", [{ v: 0 }], { once: { writer: "w", sequence: 1 } })).applied).toBe(false);
});

test("a commit that a sweep has forgotten is unknown, and is never made twice", async () => {
  const shared = backend("memory:");
  const other = await libraryOn(shared, { tuning: { recentCommits: 1 } });
  await other.write("s", [{ v: 0 }]);
  let lost = false;
  const library = await libraryOn(
    intercept(shared, async (call, proceed) => {
      const result = await proceed();
      if (lost || !isSwapOfRef(call)) return result;
      lost = true;
      await other.append("s", [{ v: 2 }], PRUNE);
      await sweep(other, NOW);
      return { written: false };
    }),
  );
  await fails(library.append("s", [{ v: 1 }]), "E_COMMIT_UNKNOWN");
  expect(await valuesOf(other, "s")).toEqual([0, 1, 2]);
});

describe("whenever a prune and a sweep fall within", () => {
  /** Runs `work` again and again, with the interruption before each of its storage calls in turn. */
  async function interrupting(
    work,
    interruption = (other) => other.write("s", counting(100, 4), PRUNE).then(() => sweep(other, NOW)),
  ) {
    let runs = 0;
    for (let interrupted = true; interrupted; runs++) {
      const shared = backend("memory:");
      const other = await libraryOn(shared, { rowsPerSegment: 2, dedup: true });
      for (const n of upTo(2)) await other.append("s", counting(n * 4, 4), INDEX);
      let left = Number.POSITIVE_INFINITY;
      const library = await libraryOn(
        before(
          shared,
          () => left-- === 0,
          () => interruption(other),
        ),
        { tuning: { bytesInFlight: 1 }, open: { concurrency: 1 } },
      );
      left = runs;
      await work(library, other);
      interrupted = left < 0;
      expect((await verify(other)).problems).toEqual([]);
    }
    expect(runs).toBeGreaterThan(4);
  }

  test("a read, it gives one whole version", () =>
    interrupting(async (library) => expect([upTo(8), upTo(4, 100)]).toContainEqual(await valuesOf(library, "s"))));

  test("a scan, it stays on one version or fails", () =>
    interrupting(async (library) => {
      const values = [];
      try {
        for await (const batch of library.scan("s")) values.push(...batch.getChild("v"));
        expect([upTo(8), upTo(4, 100)]).toContainEqual(values);
      } catch (error) {
        expect([error.code, values]).toEqual(["E_NO_SUCH_VERSION", upTo(values.length)]);
      }
    }));

  test("a snapshot, it pins a version that reads", () =>
    interrupting(async (library, other) => {
      await library.createSnapshot("snap");
      expect([upTo(8), upTo(4, 100)]).toContainEqual(await valuesOf(other, "s", { asOf: { snapshot: "snap" } }));
    }));

  test("a write that deduplicates, it shares nothing that is gone", () =>
    interrupting((library) => library.write("s", counting(0, 8))));

  test("a restore, it restores or finds the version gone", () =>
    interrupting((library) => library.restore("s", 0).catch(({ code }) => expect(code).toBe("E_NO_SUCH_VERSION"))));

  test("a verify, it finds nothing wrong", () =>
    interrupting(async (library) => expect((await verify(library)).problems).toEqual([])));

  longTest("another sweep, it finds nothing wrong", () =>
    interrupting(async (library, other) => {
      await other.append("s", counting(200, 1), PRUNE);
      expect((await sweep(library, NOW)).problems).toEqual([]);
    }),
  );

  test("or a snapshot and a prune fall within a sweep, the snapshot reads", () =>
    interrupting(
      (library, other) => other.prunePrevious("s").then(() => sweep(library, NOW)),
      (other) => other.createSnapshot("snap").then(() => other.write("s", counting(100, 4), PRUNE)),
    ));
});

test("a sweep that dies at any step loses nothing, and the next one finishes its work", async () => {
  for (let calls = 1, stopped = true; stopped; calls += 2) {
    const { shared, clock, library } = await timed();
    for (const v of upTo(3)) await library.write("s", [{ v }], PRUNE);
    const dying = dyingAfter(shared, calls);
    const doomed = await libraryOn(dying.backend, { clock });
    stopped = await dying.cutsShort(() => sweep(doomed, NOW));
    expect(await valuesOf(library, "s")).toEqual([2]);
    await sweep(library, NOW);
    expect(await countOf(shared)).toBe(14);
  }
});

describe("a sweep stops at what it cannot read", () => {
  test.for(["ref", "version", "index", "snapshot"])("a damaged %s", async (kind) => {
    const shared = backend("memory:");
    const library = await libraryOn(shared);
    for (const symbol of ["bad", "good"]) for (const v of upTo(2)) await library.write(symbol, [{ v }], PRUNE);
    await library.createSnapshot("bad");
    for (const key of (await keysOf(shared, kind)).filter((each) => each.includes("/bad")))
      await shared.put(key, new Uint8Array(50));
    const report = await sweep(library, NOW);
    expect(report).toMatchObject({
      ok: false,
      problems: [{ symbol: kind === "snapshot" ? null : "bad", key: expect.stringContaining(`${kind}/bad`) }],
    });
    expect([report.swept.map(({ symbol }) => symbol), await countOf(shared, "data")]).toEqual(
      kind === "snapshot" ? [[], 4] : [["good"], 3],
    );
  });
});

test("staged chunks stay, and parts without a head are only reported", async () => {
  const shared = backend("memory:");
  const library = await libraryOn(shared, { rowsPerSegment: 2 });
  for (const v of upTo(2)) await library.write("s", counting(v, 1), PRUNE);
  const { id } = await library.stage("s", counting(1, 4));
  await library.stage("s", counting(5, 4));
  await shared.delete((await keysOf(shared, "append")).filter((key) => key.endsWith(id)));
  expect((await sweep(library, NOW)).left).toMatchObject([
    { symbol: "s", objects: 2, reason: expect.stringContaining("deleteStaged") },
  ]);
  expect(await countOf(shared, "append")).toBe(5);
});

test("a pending snapshot holds its versions until it has been pending for the grace period", async () => {
  const { shared, clock, library } = await timed();
  await library.write("s", [{ v: 0 }]);
  let swaps = 0;
  const stuck = intercept(shared, ({ verb, key }, proceed) => {
    if (verb === "put" && kindOf(key) === "snapshot") swaps++;
    return swaps > 1 ? Promise.reject(new Error("down")) : proceed();
  });
  await fails(
    (await libraryOn(stuck, { clock: fakeClock(clock.now() + 10 * HOUR) })).createSnapshot("snap"),
    "E_COMMIT_UNKNOWN",
  );
  await library.write("s", [{ v: 1 }], PRUNE);
  clock.advance(25 * HOUR);
  expect((await sweep(library)).objects).toBeGreaterThan(0);
  expect(await countOf(shared, "data")).toBe(2);
  for (const _ of upTo(4)) {
    clock.advance(25 * HOUR);
    await sweep(library);
  }
  expect(await countOf(shared, "data")).toBe(1);
});

test("a routine sweep looks only at what changed, and walks no old version for a merge", async () => {
  const { backend: recorded, during } = recording(backend("memory:"));
  const library = await libraryOn(recorded);
  for (const n of upTo(30)) await library.write(`quiet${n}`, [{ v: n }]);
  for (const n of upTo(50)) await library.append("busy", [{ v: n }]);
  await sweep(library, NOW);
  for (const n of upTo(8)) await library.append("busy", [{ v: n }]);
  const calls = await during(async () => expect((await sweep(library, NOW)).objects).toBeGreaterThan(7));
  expect(calls.filter(({ key }) => key.includes("quiet"))).toEqual([]);
  expect(calls.filter(({ verb, kind }) => verb === "get" && kind === "index").length).toBeLessThan(9);
  expect(await versionsOf(library, "busy")).toHaveLength(58);
});

test("upkeep with a clock that is ahead moves no later version's time, and does not stall the queue", async () => {
  const { shared, clock, library } = await timed();
  for (const v of [0, 1]) await library.write("s", [{ v }], PRUNE);
  await sweep(library);
  const undeleting = intercept(shared, ({ verb }, proceed) =>
    verb === "delete" ? Promise.reject(new Error("no")) : proceed(),
  );
  await fails(sweep(await libraryOn(undeleting, { clock: fakeClock(clock.now() + 9000 * HOUR) })), "E_STORAGE");
  clock.advance(HOUR);
  await library.write("s", [{ v: 2 }], PRUNE);
  expect(await valuesOf(library, "s", { asOf: new Date(clock.now()) })).toEqual([2]);
  clock.advance(50 * HOUR);
  await sweep(library);
  expect(await countOf(shared, "data")).toBe(1);
});

test("calls that succeed without reaching all that they held leave a note", async () => {
  const shared = backend("memory:");
  const library = await libraryOn(shared, { rowsPerSegment: 2 });
  for (const symbol of ["upserted", "pinned"]) await library.write(symbol, counting(0, 4), INDEX);
  await library.upsert("upserted", streamOf(counting(0, 4)));
  let reads = 0;
  const rechecking = ({ verb, key }) => verb === "get" && kindOf(key) === "ref" && ++reads === 2;
  const replace = () =>
    library.write("pinned", counting(9, 1), PRUNE).then(() => sweep(library, { graceMs: 0, full: false }));
  // Its clock is ahead, so that the sweep does not take it for one that has been pending too long.
  await (await libraryOn(before(shared, rechecking, replace), { clock: fakeClock() })).createSnapshot("snap", {
    symbols: ["pinned"],
  });
  await sweep(library, NOW);
  expect((await usage(library)).symbols.map(({ reclaimable }) => reclaimable)).toEqual([0, 0]);
});

test("a full sweep at the time that a report names frees all that was deleted by then", async () => {
  const [clock, shared] = [fakeClock(), backend("memory:")];
  const library = await libraryOn(shared, { clock });
  for (const v of [0, 1, 2, 3]) {
    await library.write("s", [{ v }], { prunePrevious: v > 1 });
    clock.advance(HOUR);
  }
  const [{ retryAt }] = (await sweep(library, { full: true })).deferred;
  clock.advance(retryAt - clock.now() + 1);
  expect([(await sweep(library, { full: true })).deferred, (await keysOf(shared, "data")).length]).toEqual([[], 1]);
});
