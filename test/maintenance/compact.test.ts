import { backend, compact, maintain, open, sweep, usage, verify } from "firndb";
import { describe, expect, test } from "vitest";
import { counting, fails, fakeClock, INDEX, libraryOn, upTo, valuesOf } from "../support/helpers.ts";
import { before, intercept, isSwapOfRef, keysOf, listAll, recording } from "../support/spy.ts";

/** Thirty rows in thirty segments, under thirty version keys. */
async function fragmented(shared = backend("memory:"), options = {}) {
  const writer = await libraryOn(shared, {
    rowsPerSegment: 12,
    tuning: { mergeFanIn: 100, pageFanOut: 4 },
    ...options,
  });
  for (const n of upTo(30)) await writer.append("s", counting(n, 1), { ...INDEX, metadata: n });
  return libraryOn(shared, options);
}

test("compaction is one commit that leaves the rows and the history as they were, and a second does nothing", async () => {
  const { backend: recorded, during } = recording(backend("memory:"));
  const library = await fragmented(recorded);
  const [versions, listed] = [await library.listVersions("s"), await listAll(recorded)];
  const expected = [{ symbol: "s", segmentsBefore: 30, segmentsAfter: 3, versionKeysMerged: 30 }];
  expect([(await compact(library, { dryRun: true })).compacted, await listAll(recorded)]).toEqual([expected, listed]);
  const calls = await during(async () => expect((await compact(library)).compacted).toEqual(expected));
  expect([calls.filter(isSwapOfRef).length, calls.findLast(({ verb }) => verb === "put").kind]).toEqual([1, "ref"]);

  expect(await library.listVersions("s")).toEqual(versions);
  expect([await valuesOf(library, "s"), await library.describe("s"), await library.readMetadata("s")]).toMatchObject([
    upTo(30),
    { version: 29, segments: 3 },
    { metadata: 29 },
  ]);
  expect((await during(() => compact(library))).filter(({ verb }) => verb === "put")).toEqual([]);
  await library.append("s", counting(30, 1), { ifVersion: 29 });
  await sweep(library, { graceMs: 0 });
  expect([await library.describe("s", { asOf: 29 }), await valuesOf(library, "s", { asOf: 17 })]).toMatchObject([
    { segments: 3 },
    upTo(18),
  ]);
});

test("the old objects get the whole grace period, and a snapshot keeps them beyond it", async () => {
  const [shared, clock] = [backend("memory:"), fakeClock()];
  const library = await fragmented(shared, { clock });
  await library.prunePrevious("s");
  clock.advance(1000);
  await compact(library);
  const segmentsAfter = async (graceMs) =>
    sweep(library, { graceMs, full: true }).then(async () => (await keysOf(shared, "data")).length);
  expect(await segmentsAfter(500)).toBe(33);
  await library.createSnapshot("snap");
  await library.append("s", counting(30, 1), { prunePrevious: true });
  await compact(library);
  expect([await segmentsAfter(0), (await verify(library)).ok]).toEqual([4, true]);
});

test.for([
  ["an append", (other) => other.append("s", counting(30, 1)), upTo(31), 3],
  ["a correction", (other) => other.update("s", { ts: [5n], v: [-1] }), upTo(30).with(5, -1), 6],
  ["a sweep", (other) => other.prunePrevious("s").then(() => sweep(other, { graceMs: 0 })), upTo(30), 6],
])("%s that wins the race is kept, and so is the compaction", async ([, rival, values, uploads]) => {
  const shared = backend("memory:");
  await fragmented(shared);
  const other = await libraryOn(shared, { tuning: { mergeFanIn: 100 } });
  const { backend: recorded, during } = recording(before(shared, isSwapOfRef, () => rival(other)));
  const calls = await during(async () => compact(await libraryOn(recorded)));
  expect(calls.filter(({ verb, kind }) => verb === "put" && kind === "data")).toHaveLength(uploads);
  expect([await valuesOf(other, "s"), (await other.describe("s")).segments <= 4, (await verify(other)).ok]).toEqual([
    values,
    true,
    true,
  ]);
});

test("it gives way to a writer that always wins", async () => {
  const shared = backend("memory:");
  const other = await fragmented(shared);
  const losing = intercept(shared, async (call, proceed) =>
    isSwapOfRef(call) ? other.writeMetadata("s", 0).then(proceed) : proceed(),
  );
  expect(await compact(await libraryOn(losing, { clock: fakeClock() }))).toMatchObject({
    ok: true,
    compacted: [],
    busy: ["s"],
  });
});

test("a scan goes on through a compaction and a sweep", async () => {
  const shared = backend("memory:");
  const other = await fragmented(shared);
  const values = [];
  for await (const batch of (await libraryOn(shared, { tuning: { bytesInFlight: 1 } })).scan("s")) {
    if (values.push(...batch.getChild("v")) === 5)
      await other
        .prunePrevious("s")
        .then(() => compact(other))
        .then(() => sweep(other, { graceMs: 0 }));
  }
  expect(values).toEqual(upTo(30));
});

test("usage accounts for every byte of a symbol", async () => {
  const shared = backend("memory:");
  const library = await libraryOn(shared, { encoding: "plain", compression: "none" });
  for (const rows of [1000, 10_000, 100_000]) await library.write("s", counting(0, rows));
  await library.deleteVersions("s", [0]);
  await library.stage("s", counting(0, 5000));
  const [{ symbol, ...bytes }] = (await usage(library)).symbols;
  const stored = (await listAll(shared)).filter(({ key }) => /\/s(\/|$)/.test(key) && !key.includes("/queue/"));
  expect(Object.values(bytes).reduce((a, b) => a + b)).toBe(stored.reduce((sum, { size }) => sum + size, 0));
  expect(
    [bytes.live / 1.6e6, bytes.historical / 1.6e5, bytes.staged / 8e4, bytes.reclaimable / 1.6e4].map(Math.floor),
  ).toEqual([1, 1, 1, 1]);
});

describe("maintain", () => {
  async function threeLibraries() {
    const shared = backend("memory:");
    for (const [application, name] of [
      ["a", "x"],
      ["a", "y"],
      ["b", "x"],
    ]) {
      const library = await (await open(shared, { application })).createLibrary(name);
      for (const symbol of ["bad", "s"])
        for (const v of upTo(3)) await library.append(symbol, [{ v }], { prunePrevious: true });
    }
    return shared;
  }

  test.for([
    [{ application: "a", library: "x" }, ["a/x"]],
    [{ application: "a" }, ["a/x", "a/y"]],
    [{ allApplications: true }, ["a/x", "a/y", "b/x"]],
  ])("%o touches exactly its scope", async ([scope, touched]) => {
    const { backend: recorded, during } = recording(await threeLibraries());
    const calls = await during(async () => expect((await maintain(recorded, { ...scope, graceMs: 0 })).ok).toBe(true));
    expect([
      ...new Set(calls.filter(({ verb }) => verb === "put" || verb === "delete").map(({ key }) => key.slice(0, 3))),
    ]).toEqual(touched);
    expect(await keysOf(recorded, "data")).toHaveLength(18 - 4 * touched.length);
  });

  test("needs a scope, and one that exists", async () => {
    const shared = await threeLibraries();
    for (const scope of [
      undefined,
      {},
      { library: "x" },
      { library: "x", allApplications: true },
      { application: "a", allApplications: true },
    ]) {
      await fails(maintain(shared, scope), "E_INVALID_ARGUMENT");
    }
    for (const scope of [{ application: "c" }, { application: "b", library: "y" }])
      await fails(maintain(shared, scope), "E_NO_SUCH_LIBRARY");
  });

  test("reports a bad symbol and a bad library, and goes on", async () => {
    const shared = await threeLibraries();
    for (const key of [(await keysOf(shared, "ref"))[0], "a/y/config"]) await shared.put(key, new Uint8Array(9));
    const { ok, problems, libraries } = await maintain(shared, { allApplications: true, graceMs: 0 });
    expect([
      ok,
      [...new Set(problems.map(({ application, library, symbol }) => `${application}/${library} ${symbol}`))],
    ]).toEqual([false, ["a/x bad", "a/y null"]]);
    expect(libraries.map((each) => each.sweep?.swept.map(({ symbol }) => symbol))).toEqual([
      ["s"],
      undefined,
      ["bad", "s"],
    ]);
    expect(libraries.map((each) => each.compact?.compacted.length)).toEqual([1, undefined, 2]);
  });
});

test("segments that later columns have made large are left alone, and nothing is uploaded", async () => {
  const { backend: recorded, during } = recording(backend("memory:"));
  const library = await libraryOn(recorded, { dynamicSchema: true, tuning: { segmentBytes: 100_000 } });
  for (const _ of upTo(3)) await library.append("s", { v: new Int8Array(450) });
  await library.append("s", Object.fromEntries(upTo(40).map((n) => [`c${n}`, [n]])));
  expect((await during(() => compact(library))).filter(({ kind }) => kind === "data")).toEqual([]);
  expect((await compact(library, { dryRun: true })).compacted).toEqual([]);
});
