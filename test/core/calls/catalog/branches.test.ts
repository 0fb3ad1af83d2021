import { audit, backend, compact, maintain, repair, seal, sweep, toRows, usage, verify } from "firndb";
import { sql } from "firndb/sql";
import { describe, expect, test } from "vitest";
import { CALLS, furnish, prepared } from "../../../support/calls.ts";
import { counting, fails, INDEX, libraryOn, series, upTo, valuesOf, versionsOf } from "../../../support/helpers.ts";
import { cleanUp, contentsOf, smallLibrary } from "../../../support/histories.ts";
import { longOnMinio, longTest, onBackends } from "../../../support/places.ts";
import { before, bytesOf, dyingAfter, intercept, keysOf, recording } from "../../../support/spy.ts";

onBackends((newUrl, place) => {
  test("a branch and the main line do not see each other's changes", async () => {
    const { library } = await smallLibrary({}, backend(newUrl()));
    const branch = await library.createBranch("what if/2");
    await branch.append("a", series("d4:4"));
    await branch.deleteSymbol("b");
    await branch.write("new", series("d1:7"));
    await library.upsert("b", series("d1:9"));
    await library.write("later", series("d1:8"));

    expect(await contentsOf(await library.branch("what if/2"))).toEqual({ a: [1, 2, 3, 4], new: [7] });
    expect(await contentsOf(library)).toEqual({ a: [1, 2, 3], b: [9, 2, 3], later: [8] });
    expect(await versionsOf(branch, "a")).toEqual([1, 0]);
    expect([branch.branchName, library.branchName]).toEqual(["what if/2", null]);
    expect(await library.listBranches()).toEqual([{ name: "what if/2", createdAt: expect.any(Date) }]);
    expect(toRows(await sql(branch, "select sum(v) as total from a"))).toEqual([{ total: 10 }]);
    expect((await branch.log()).flatMap(({ changes }) => changes.map(({ operation }) => operation)).sort()).toEqual([
      "append",
      "deleteSymbol",
      "write",
    ]);
  });

  longOnMinio(place)(
    "a branch outlives all that the main line does, and the main line outlives the branch",
    async () => {
      const shared = backend(newUrl());
      const library = await libraryOn(shared, { rowsPerSegment: 4, tuning: { pageFanOut: 2 } });
      for (const symbol of ["kept", "overwritten", "deleted", "compacted"])
        for (let n = 0; n < 6; n++) await library.append(symbol, counting(3 * n, 3), INDEX);
      const branch = await library.createBranch("b");
      for (const symbol of await branch.listSymbols()) await branch.upsert(symbol, [{ ts: 4n, v: -1 }]);
      const onBranch = await contentsOf(branch);

      await library.write("overwritten", counting(100, 2), { prunePrevious: true });
      await library.deleteSymbol("deleted");
      await library.prune({ keepVersions: 1 });
      await cleanUp(library);
      expect(await contentsOf(branch)).toEqual(onBranch);
      await branch.prune({ keepVersions: 1 });
      await cleanUp(branch);

      await library.merge("b", { onConflict: "branch" });
      await library.deleteBranch("b");
      await library.prune({ keepVersions: 1 });
      await cleanUp(library);
      // The branch wins the one row of it that both have changed.
      expect(await contentsOf(library)).toEqual({ ...onBranch, overwritten: [-1, 100, 101] });
      expect(await keysOf(shared, "branch")).toEqual([]);
      expect((await usage(library)).symbols.map(({ historical, reclaimable }) => historical + reclaimable)).toEqual([
        0, 0, 0, 0,
      ]);
    },
  );
});

longTest("a branch of 1,000 symbols writes under 1 MB, and reads no segment", async () => {
  const { backend: recorded, during } = recording(backend("memory:"));
  const library = await libraryOn(recorded);
  await library.writeBatch(
    Array.from({ length: 1000 }, (_, n) => ({
      symbol: `prices/S${n}`,
      data: series("d1:1"),
      message: "the daily load",
    })),
  );
  const creating = await during(() => library.createBranch("b"));
  expect(bytesOf(creating, "put")).toBeLessThan(300_000);
  expect(creating.filter(({ kind }) => kind === "data" || kind === "index")).toEqual([]);

  // The symbols that it has not changed cost nothing to list or to merge.
  const branch = await library.branch("b");
  await branch.append("prices/S7", series("d2:2"));
  expect((await during(() => branch.listSymbols())).length).toBeLessThan(4);
  expect((await during(() => library.merge("b"))).length).toBeLessThan(30);
});

const ONLY_ON_MAIN = ["createBranch", "branch", "listBranches", "deleteBranch", "merge"];

test.for(Object.keys(CALLS).filter((name) => ![...ONLY_ON_MAIN, "erase"].includes(name)))(
  "%s works on a branch, and writes only there",
  async (name) => {
    const { backend: recorded, during } = recording(backend("memory:"));
    const library = await libraryOn(recorded);
    await library.write("s", counting(0, 10), INDEX);
    const branch = await library.createBranch("b");
    await branch.createSnapshot("snap");
    const call = await prepared(name, branch, { witness: (await seal(branch, "snap")).witness });
    const calls = await during(async () => expect((await call())?.ok ?? true).toBe(true));
    const written = calls.filter(
      ({ verb, kind }) => ["put", "delete"].includes(verb) && !["branch", "probe", "config"].includes(kind),
    );
    expect(written).toEqual([]);
  },
);

test.for(ONLY_ON_MAIN)("%s on a branch says that it belongs on the main line", async (name) => {
  const branch = await (await libraryOn()).createBranch("b");
  await fails(
    name === "listBranches" ? branch.listBranches() : branch[name]("b"),
    "E_INVALID_ARGUMENT",
    "a branch has no branches",
  );
});

test("a branch may start from a snapshot, and outlives it", async () => {
  const { library } = await smallLibrary();
  await library.createSnapshot("s", { symbols: ["a"] });
  await library.write("a", series("d9:9"), { prunePrevious: true });
  const branch = await library.createBranch("b", { snapshot: "s" });
  await library.deleteSnapshot("s");
  await cleanUp(library);
  expect(await contentsOf(branch)).toEqual({ a: [1, 2, 3] });
  await fails(library.createBranch("c", { snapshot: "s" }), "E_NO_SUCH_SNAPSHOT");
});

test("a branch is not made from a snapshot that is deleted and swept meanwhile", async () => {
  const { shared, library } = await smallLibrary();
  await library.createSnapshot("s");
  await library.write("a", series("d9:9"), { prunePrevious: true });
  const racing = before(
    shared,
    ({ verb, key }) => verb === "put" && key.includes("/branches/"),
    () => library.deleteSnapshot("s").then(() => cleanUp(library)),
  );
  await fails((await libraryOn(racing)).createBranch("b", { snapshot: "s" }), "E_NO_SUCH_SNAPSHOT");
  expect(await library.listBranches()).toEqual([]);
});

test("a load that the main line has taken is not taken again on a branch, or the other way round after a merge", async () => {
  const { library } = await smallLibrary();
  const load = async (line, sequence) =>
    (await line.append("a", series(`d${sequence}:${sequence}`), { once: { writer: "eod", sequence } })).applied;
  await load(library, 4);
  const branch = await library.createBranch("b");
  expect([await load(branch, 4), await load(branch, 5)]).toEqual([false, true]);
  await library.merge("b");
  expect([await load(library, 5), await load(library, 6)]).toEqual([false, true]);
});

describe("a deleted branch", () => {
  test("fails every call through an old handle, even once its name is in use again", async () => {
    const { library } = await smallLibrary();
    const branch = await library.createBranch("b");
    await branch.append("a", series("d4:4"));
    await fails(library.createBranch("b"), "E_ALREADY_EXISTS");
    await library.deleteBranch("b");
    await fails(library.branch("b"), "E_NO_SUCH_LIBRARY", 'no branch "b"');
    await fails(library.deleteBranch("b"), "E_NO_SUCH_LIBRARY");
    await fails(library.merge("b"), "E_NO_SUCH_LIBRARY");
    expect(await contentsOf(await library.createBranch("b"))).toEqual({ a: [1, 2, 3], b: [1, 2, 3] });
    for (const call of [
      () => branch.read("a"),
      () => branch.read("b"),
      () => branch.listSymbols(),
      () => branch.append("a", series("d5:5")),
    ])
      await fails(call(), "E_NO_SUCH_LIBRARY", "has been deleted");
  });

  test("leaves nothing after a sweep, wherever its creator or its purge has died", async () => {
    for (let calls = 1, hasDied = true; hasDied; calls++) {
      const { shared, library, later } = await smallLibrary();
      const dying = dyingAfter(shared, calls);
      const doomed = await libraryOn(dying.backend);
      hasDied = await dying.cutsShort(async () => {
        await (await doomed.createBranch("b")).append("a", series("d4:4"));
        await doomed.deleteBranch("b");
      });
      for (const { name } of await library.listBranches()) await library.deleteBranch(name);
      later();
      await cleanUp(library);
      expect(await keysOf(shared, "branch"), `after ${calls} calls`).toEqual([]);
    }
  });
});

test("a sweep that has given up on a slow creator does not take the branch which that one then makes", async () => {
  const { shared, library, later, clock } = await smallLibrary();
  const signal = () => {
    const given = {};
    return Object.assign(given, { promise: new Promise((resolve) => (given.resolve = resolve)) });
  };
  const [doomed, written] = [signal(), signal()];
  const pausing = intercept(shared, async ({ verb, key }, proceed) => {
    if (verb === "list" && /\/branch\/\w+\/$/.test(key)) await (doomed.resolve() ?? written.promise);
    return proceed();
  });
  let sweeping;
  const slow = intercept(shared, async ({ verb, key }, proceed) => {
    const result = await proceed();
    if (sweeping || verb !== "put" || !key.includes("/pins/")) return result;
    later();
    sweeping = sweep(await libraryOn(pausing, { clock }), { graceMs: 0, full: true });
    await doomed.promise;
    return result;
  });
  await (await libraryOn(slow, { clock })).createBranch("b");
  const branch = await library.branch("b");
  await branch.append("a", series("d4:4"));
  const contents = await contentsOf(branch);
  written.resolve();
  await sweeping;
  expect(await contentsOf(await library.branch("b"))).toEqual(contents);
});

test("maintain prunes, compacts and sweeps each branch, and du shows it", async () => {
  const shared = backend("memory:");
  const library = await libraryOn(shared);
  await furnish(library);
  const branch = await library.createBranch("b");
  // Enough for the history to outweigh the sweep queue's own records.
  for (let n = 0; n < 12; n++) await branch.append("s", counting(10 + n, 1));
  const [{ bytes }] = (await usage(library)).branches;
  const { ok, libraries } = await maintain(shared, { application: "default", graceMs: 0, keepVersions: 1 });
  expect(ok).toBe(true);
  expect(libraries).toMatchObject([
    { library: "lib", prune: { pruned: [{ symbol: "s", versions: [0] }] } },
    { branch: "b", prune: { pruned: [{ versions: upTo(13).slice(1) }] }, compact: { compacted: [{ symbol: "s" }] } },
  ]);
  expect((await usage(library)).branches[0].bytes).toBeLessThan(bytes / 2);
  expect(await valuesOf(branch, "s")).toHaveLength(22);
});

test("verify names the branch that a lost segment affects, and repair works on a branch", async () => {
  const { shared, library } = await smallLibrary();
  const branch = await library.createBranch("b");
  await branch.append("a", series("d4:4"));
  await shared.delete((await keysOf(shared, "branch")).filter((key) => key.endsWith("/ref/a")));
  expect((await verify(branch)).ok).toBe(false);
  expect(await repair(branch, "a")).toMatchObject({ repaired: true, latest: 1, versions: 2 });
  expect(await repair(branch, "b")).toMatchObject({ fault: null, latest: 0 });
  expect(await valuesOf(branch, "a")).toEqual([1, 2, 3, 4]);

  await shared.delete((await keysOf(shared, "data")).filter((key) => key.includes("/data/b/")));
  expect((await verify(library)).problems).toMatchObject([{ symbol: "b", versions: [0], branches: ["b"] }]);
  const { problems } = await verify(branch);
  expect(problems).toMatchObject([{ symbol: "b", key: expect.stringMatching(/^default\/lib\/\w+\/data\/b\//) }]);
});

test("a seal on a branch covers what it has inherited", async () => {
  const { shared, library } = await smallLibrary();
  const branch = await library.createBranch("b");
  await branch.createSnapshot("s");
  const { witness } = await seal(branch, "s");
  await sweep(branch, { graceMs: 0 });
  expect((await audit(branch, "s", { witness })).ok).toBe(true);
  await shared.put((await keysOf(shared, "data"))[0], new Uint8Array(9), {});
  expect((await audit(branch, "s", { witness })).ok).toBe(false);
});

test("a branch can try another encoding", async () => {
  const { library } = await smallLibrary({ encoding: "plain" });
  const branch = await library.createBranch("b");
  expect((await compact(branch)).compacted).toEqual([]);
  expect((await compact(branch, { encoding: "packed" })).compacted).toHaveLength(2);
  expect(await library.compare("latest", { branch: "b" })).toEqual([]);
});

test("erase is refused on a branch, which shares the main line's rows", async () => {
  const library = await libraryOn();
  await library.write("s", [{ v: 1 }]);
  await fails((await library.createBranch("b")).erase("s", "v = 1"), "E_INVALID_ARGUMENT", "Erase them there");
});
