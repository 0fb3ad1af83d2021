// A public method of the version map writes the ref at most once, and only after every other write has finished.

import { backend, col } from "firndb";
import { describe, expect, test } from "vitest";
import { handleOf } from "../../../../packages/core/src/api/library.ts";
import { noChange } from "../../../../packages/core/src/versions/version-map/intent.ts";
import { LogReader } from "../../../../packages/core/src/versions/version-map/log-reader.ts";
import { LogWriter } from "../../../../packages/core/src/versions/version-map/log-writer.ts";
import { VersionMap } from "../../../../packages/core/src/versions/version-map/version-map.ts";
import { methodsOf } from "../../../support/calls.ts";
import { day, fails, INDEX, libraryOn, series, valuesOf } from "../../../support/helpers.ts";
import { intercept, isSwapOfRef, recording } from "../../../support/spy.ts";

function expectRule(calls, refWrites) {
  const swaps = calls.filter(isSwapOfRef);
  expect(swaps).toHaveLength(refWrites);
  for (const swap of swaps) {
    for (const call of calls.filter((other) => other.verb !== "get" && other.verb !== "list" && other !== swap)) {
      // Only chunks are ever deleted by a commit, and only after it.
      if (call.verb === "delete") {
        expect(call.kind).toBe("append");
        expect(call.start).toBeGreaterThan(swap.end);
      } else expect(call.end, `${call.key} is stored before the ref`).toBeLessThan(swap.start);
    }
  }
}

/** Seven commits, so that the next one also merges version keys and segments. */
async function seasoned(options) {
  const { backend: recorded, during } = recording(backend("memory:"));
  const library = await libraryOn(recorded, options);
  for (let n = 1; n <= 7; n++) await library.append("s", series(`d${n}:${n}`), INDEX);
  return { library, during };
}

describe("the version map", () => {
  const page = { rootPage: "0000000007-0123456789abcdef", rootBytes: new Uint8Array(8) };
  const signature = { author: "a", message: "m" };
  const issued = { version: 7, rootPage: page.rootPage, rows: 1, operation: "write", message: null, merged: [] };
  const plan = { proposal: { ...noChange(null), issued, tombstoneAll: 6, consumed: ["c"] }, root: page.rootBytes };
  const owner = { transaction: "t", startedAtMs: 0, waitMs: 0 };
  const intent = { ...plan.proposal, ...owner, sequence: 7 };
  const holding = (base) => ({ ...base, ref: { ...base.ref, intent } });
  const committed = { state: "committed", timeMs: 1, knownAtMs: 1, ...signature, symbols: [] };
  const withHistory = async (map, { base }) => ({
    proposal: noChange(base.ref.latest),
    history: { entries: await map.entries(base), nextVersion: 7, timeMs: 0, operation: "copySymbol" },
  });
  const READS = {
    load: (map) => map.load("s"),
    view: (map) => map.view("s"),
    viewOf: (map, { base }) => map.viewOf(holding(base)),
    committed: (map) => map.committed("t"),
    readAhead: (map, { base }) => map.readAhead(base),
    latestWithout: (map, { base }) => map.latestWithout(base, [6]),
    versions: (map, { base }) => map.versions(base),
    entries: (map, { base }) => map.entries(base),
    quickEntryAt: (map, { base }) => map.quickEntryAt(base, { clock: "timeMs", ms: base.ref.timeMs }),
    consumedAmong: (map, { base }) => map.consumedAmong(base, ["c"]),
    verdict: (map, { base }) => map.verdict({ base: { ...base, tag: "older" }, ref: base.ref }, base),
  };
  const CHANGES = {
    apply: (map, attempt) => map.apply(attempt, plan, signature),
    "apply, with a history": async (map, attempt) => map.apply(attempt, await withHistory(map, attempt), signature),
    "prepare, with a history": async (map, attempt) => map.prepare(attempt, await withHistory(map, attempt), owner),
    compact: (map, attempt) => map.compact(attempt, page),
    raiseFence: (map, attempt) => map.raiseFence(attempt, 8),
    prepare: (map, attempt) => map.prepare(attempt, plan, owner),
    settle: (map, attempt) => map.settle({ ...attempt, base: holding(attempt.base) }, committed),
    "settle, to drop": (map, attempt) => map.settle({ ...attempt, base: holding(attempt.base) }, undefined),
    rebuild: async (map, attempt) => map.rebuild(attempt, await map.entries(attempt.base)),
    resend: (map, attempt) =>
      attempt.uploaded.then(() => map.resend({ base: attempt.base, ref: { ...attempt.base.ref, sequence: 8 } })),
  };

  test("has no public method that these tests leave out", () => {
    expect(methodsOf(Object.create(VersionMap.prototype))).toEqual(
      Object.keys({ ...READS, ...CHANGES })
        .filter((name) => !name.includes(","))
        .sort(),
    );
  });

  test.for(Object.entries({ ...READS, ...CHANGES }))("%s", async ([name, invoke]) => {
    const { library, during } = await seasoned();
    await handleOf(library).run({ verb: "test" }, undefined, async (call) => {
      const map = new VersionMap(call);
      const base = await map.load("s");
      const slowUpload = async () => {
        for (let part = 0; part < 6; part++) await call.objects.create(`data/s/${part}`, new Uint8Array(1));
      };
      const calls = await during(async () => {
        const uploaded = slowUpload();
        await invoke(map, { base, timeMs: base.ref.timeMs + 1, uploaded, wasteFloor: undefined });
        await uploaded;
      });
      expectRule(calls, name in CHANGES ? 1 : 0);
      expect((await map.load("s")).ref.sequence).toBe(name in CHANGES ? 8 : 7);
    });
  });

  test.for(["apply", "compact", "raiseFence", "prepare"])("%s makes no commit over an intent", async (name) => {
    const { library } = await seasoned();
    const attempting = handleOf(library).run({ verb: "test" }, undefined, async (call) => {
      const map = new VersionMap(call);
      await CHANGES[name](map, { base: holding(await map.load("s")), timeMs: 0, uploaded: Promise.resolve() });
    });
    await fails(attempting, "E_INTERNAL", "no commit is made over an intent");
  });

  test("its private methods work with a store that has no swap", async () => {
    const { library, during } = await seasoned();
    await handleOf(library).run({ verb: "test" }, undefined, async (call) => {
      const limited = Object.fromEntries(
        ["get", "require", "list", "create", "place"].map((verb) => [verb, call.objects[verb].bind(call.objects)]),
      );
      const reader = new LogReader(limited);
      const attempt = { base: await reader.load("s"), timeMs: 0, uploaded: Promise.resolve(), wasteFloor: undefined };
      const calls = await during(() =>
        new LogWriter(limited, reader, call).append(attempt, { latest: null, tombstoneAll: 6 }),
      );
      expect(calls.filter(({ verb }) => verb === "put").map(({ kind }) => kind)).toEqual(["version", "queue"]);
    });
  });
});

describe("the library", () => {
  const prune = { prunePrevious: true };
  const COMMITS = {
    write: (library) => library.write("s", series("d1:9"), prune),
    append: (library) => library.append("s", series("d8:8"), prune),
    update: (library) => library.update("s", series("d2:9"), prune),
    upsert: (library) => library.upsert("s", series("d2:9 d9:9"), prune),
    deleteRange: (library) => library.deleteRange("s", { to: day(2) }, prune),
    deleteWhere: (library) => library.deleteWhere("s", col("v").ge(0), prune),
    alter: (library) => library.alter("s", { rename: { v: "w" } }, prune),
    setRules: (library) => library.setRules("s", { key: [] }, prune),
    writeMetadata: (library) => library.writeMetadata("s", 1, prune),
    restore: (library) => library.restore("s", 2, prune),
    finalize: (library) => library.finalize("s", prune),
    deleteStaged: (library) => library.deleteStaged("s"),
    deleteSymbol: (library) => library.deleteSymbol("s"),
    deleteVersions: (library) => library.deleteVersions("s", [1, 6]),
    prunePrevious: (library) => library.prunePrevious("s"),
    writeBatch: (library) => library.writeBatch([{ symbol: "s", data: series("d1:9") }]),
    appendBatch: (library) => library.appendBatch([{ symbol: "s", data: series("d9:9") }]),
    updateBatch: (library) => library.updateBatch([{ symbol: "s", data: series("d1:9") }]),
    upsertBatch: (library) => library.upsertBatch([{ symbol: "s", data: series("d1:9") }]),
  };
  const COMMITS_ALONE = {
    writer: (library) => library.writer({ flushMs: 0, late: "merge" }).append("s", series("d1:9")),
    prune: (library) => library.prune({ keepVersions: 2 }),
    undelete: (library) => library.undelete("gone"),
    copySymbol: (library) => library.copySymbol("s", "t", { history: true }),
  };
  /** Each with the number of its symbols. */
  const TRANSACTIONS = {
    merge: [(library) => library.merge("branch"), 1],
    restoreAll: [(library) => library.restoreAll({ snapshot: "first" }), 1],
    revert: [(library) => library.revert({ symbol: "s", version: 3 }), 1],
    renameSymbol: [(library) => library.renameSymbol("s", "t"), 2],
  };
  const OTHER_WRITES = {
    createBranch: (library) => library.createBranch("another"),
    deleteBranch: (library) => library.deleteBranch("branch"),
    stage: (library) => library.stage("s", series("d9:9")),
    createSnapshot: (library) => library.createSnapshot("another"),
    deleteSnapshot: (library) => library.deleteSnapshot("snap"),
  };
  const READS = {
    ...Object.fromEntries(
      ["read", "readMetadata", "describe", "plan", "hasSymbol", "listVersions"].map((name) => [
        name,
        (library) => library[name]("s"),
      ]),
    ),
    ...Object.fromEntries(
      ["listSymbols", "stagedSymbols", "listSnapshots", "listBranches"].map((name) => [
        name,
        (library) => library[name](),
      ]),
    ),
    head: (library) => library.head("s", 1, { includeStaged: true }),
    tail: (library) => library.tail("s", 1),
    scan: (library) => library.scan("s").next(),
    aggregate: (library) => library.aggregate("s", { values: { n: ["v", "count"] } }),
    readMany: (library) => library.readMany({ prefix: "s" }),
    scanMany: (library) => library.scanMany({ prefix: "s" }).next(),
    aggregateMany: (library) => library.aggregateMany({ prefix: "s", values: { n: ["v", "count"] } }),
    symbol: (library) => library.symbol("s", {}).describe(),
    diff: (library) => library.diff("s", 0, 6),
    revisions: (library) => library.revisions("s", {}),
    blame: (library) => library.blame("s"),
    watch: (library) => library.watch("s", { after: 0 }).next(),
    watchMany: (library) => library.watchMany({ prefix: "s", after: {} }).next(),
    readBatch: (library) => library.readBatch(["s"]),
    log: (library) => library.log(),
    branch: (library) => library.branch("branch"),
    compare: (library) => library.compare("latest", { branch: "branch" }),
    format: (library) => library.format,
    options: (library) => library.options,
  };

  test("has no call that these tests leave out", async () => {
    expect(methodsOf(await libraryOn())).toEqual(
      [
        "transaction",
        "erase",
        ...Object.keys({ ...COMMITS, ...COMMITS_ALONE, ...TRANSACTIONS, ...OTHER_WRITES, ...READS }),
      ].sort(),
    );
  });

  async function furnished() {
    const { library, during } = await seasoned();
    await library.stage("s", series("d8:8"));
    await library.createSnapshot("snap");
    await library.createSnapshot("first", { versions: { s: 0 } });
    await (await library.createBranch("branch")).append("s", series("d9:9"));
    await library.copySymbol("s", "gone");
    await library.deleteSymbol("gone");
    return { library, during };
  }

  function expectTransaction(calls, symbols) {
    const [record, ...others] = calls.filter(({ verb, kind }) => verb === "put" && kind === "transaction");
    expect(others).toEqual([]);
    expect(calls.filter(({ start, end }) => start < record.end && end > record.start)).toEqual([record]);
    for (const half of [
      calls.filter(({ end }) => end < record.start),
      calls.filter(({ start }) => start > record.end),
    ]) {
      expect(half.filter(isSwapOfRef)).toHaveLength(symbols);
      for (const { key } of half.filter(isSwapOfRef)) {
        const isOwn = (call) => call.key === key || call.key.includes(`/${key.split("/").at(-1)}/`);
        expectRule(half.filter(isOwn), 1);
      }
    }
  }

  test.for(Object.entries({ ...COMMITS, ...COMMITS_ALONE, ...OTHER_WRITES, ...READS }))(
    "%s",
    async ([name, invoke]) => {
      const { library, during } = await furnished();
      const calls = await during(() => invoke(library));
      expectRule(calls, name in COMMITS || name in COMMITS_ALONE ? 1 : 0);
      expect(calls.some(({ verb }) => verb === "put" || verb === "delete")).toBe(!(name in READS));
    },
  );

  test.for(Object.entries(COMMITS))(
    "in a transaction, %s is two such commits, and the record lies between them",
    async ([, invoke]) => {
      const { library, during } = await furnished();
      expectTransaction(await during(() => library.transaction(invoke)), 1);
    },
  );

  test.for(Object.entries(TRANSACTIONS))("%s is such a transaction", async ([, [invoke, symbols]]) => {
    const { library, during } = await furnished();
    expectTransaction(await during(() => invoke(library)), symbols);
  });

  test("erase of rows that only versions have is one commit", async () => {
    const { library, during } = await seasoned();
    expectTransaction(await during(() => library.erase("s", "v = 3")), 1);
  });

  test("a reader between any two storage calls of a write-and-prune sees the old version or the new", async () => {
    const shared = backend("memory:");
    const reader = await libraryOn(shared);
    for (let n = 1; n <= 7; n++) await reader.write("s", series("d1:1"), INDEX);
    const seen = [];
    let turn = Promise.resolve();
    const stepped = intercept(shared, (_, proceed) => {
      const result = turn.then(proceed);
      turn = result.then(async () =>
        seen.push(...(await valuesOf(reader, "s")), (await reader.listVersions("s")).length),
      );
      return turn.then(() => result);
    });
    await (await libraryOn(stepped)).write("s", series("d1:2"), prune);
    expect(seen.join(" ")).toMatch(/^(1 7 ){6,}2 1$/);
  });
});
