// Writers, followers of many symbols, and what small commits cost.
import { backend, open, sweep } from "firndb";
import { describe, expect, test, vi } from "vitest";
import {
  counting,
  fails,
  INDEX,
  libraryOn,
  rowsOf,
  streamOf,
  upTo,
  valuesOf,
  versionsOf,
} from "../../../support/helpers.ts";
import { longTest, onBackends, onSharedBackends } from "../../../support/places.ts";
import { startWorker } from "../../../support/processes.ts";
import { before, bytesOf, intercept, isSwapOfRef, kindOf, listAll, recording } from "../../../support/spy.ts";

const tick = (ts, v = ts) => [{ ts: BigInt(ts), v }];
const NEVER = { ...INDEX, flushMs: 2 ** 30 };
const outcomesOf = async (appends) =>
  (await Promise.allSettled(appends)).map(({ value, reason }) => reason?.code ?? value.version);

/** A backend whose ref writes wait until `open` is called. */
function gated(inner = backend("memory:")) {
  let open;
  const gate = new Promise((resolve) => {
    open = resolve;
  });
  return {
    open,
    backend: intercept(inner, async (call, proceed) => (isSwapOfRef(call) ? gate.then(proceed) : proceed())),
  };
}

describe("a writer", () => {
  test("commits each symbol once for each flush, with rows of any form as they were given", async () => {
    const library = await libraryOn();
    const writer = library.writer({ ...NEVER, message: "feed" });
    const [row, columns] = [tick(0), counting(1, 2)];
    const appends = [writer.append("a", row), writer.append("b", tick(0)), writer.append("a", columns)];
    row[0].v = -1;
    columns.v.fill(-1);
    appends.push(writer.append("a", [{ v: 3, ts: 3n }]));
    await writer.flush();
    appends.push(writer.append("a", tick(4)));
    await writer.close();
    expect(await outcomesOf(appends)).toEqual([0, 0, 0, 0, 1]);
    expect(await valuesOf(library, "a")).toEqual(upTo(5));
    expect(await library.describe("a")).toMatchObject({ operation: "append", message: "feed", index: "ts" });
    await fails(writer.append("a", tick(5)), "E_INVALID_ARGUMENT", "closed");
  });

  test("flushes by itself, and resolves no append before its rows are stored", async () => {
    const { backend: held, open } = gated();
    const library = await libraryOn(held);
    const settled = vi.fn();
    const append = library.writer({ flushMs: 1 }).append("a", tick(0)).then(settled);
    await vi.waitFor(async () => expect((await listAll(held)).map(({ key }) => kindOf(key))).toContain("version"));
    expect(settled).not.toHaveBeenCalled();
    open();
    await append;
    expect(await valuesOf(library, "a")).toEqual([0]);
  });

  test("a bad append fails alone, and leaves no trace", async () => {
    const library = await libraryOn(undefined, { dynamicSchema: true });
    await library.write("a", tick(1), INDEX);
    const writer = library.writer(NEVER);
    const given = [
      tick(2),
      tick(0),
      tick(3, "text"),
      [...tick(9), ...tick(8)],
      [{ ts: 0n, v: 0, extra: 1 }],
      [{ ts: null, v: 0 }],
      tick(4)[0],
      streamOf(tick(4)),
      tick(5),
    ];
    const outcomes = outcomesOf([...given.map((rows) => writer.append("a", rows)), writer.append("", tick(1))]);
    await writer.close();
    const [late, unfit, invalid] = ["E_UNSORTED", "E_SCHEMA", "E_INVALID_ARGUMENT"];
    expect(await outcomes).toEqual([1, late, unfit, late, late, unfit, invalid, invalid, 1, invalid]);
    expect(await rowsOf(library, "a")).toEqual([1, 2, 5].flatMap((ts) => tick(ts)));
  });

  test("late rows go to their place after their ties, and replace nothing", async () => {
    const library = await libraryOn(undefined, { rowsPerSegment: 2 });
    await library.write("a", counting(0, 6), INDEX);
    const writer = library.writer({ ...NEVER, late: "merge" });
    for (const rows of [tick(7), tick(2, 2.1), [...tick(6), ...tick(2, 2.2)], tick(2, 2)]) writer.append("a", rows);
    await writer.close();
    expect(await valuesOf(library, "a")).toEqual([0, 1, 2, 2.1, 2.2, 2, 3, 4, 5, 6, 7]);
    expect(await library.describe("a")).toMatchObject({ version: 1, operation: "insert" });
  });

  test("after a lost race, each append is judged against the winner's rows", async () => {
    const objects = backend("memory:");
    const rival = await libraryOn(objects);
    const writer = (await libraryOn(before(objects, isSwapOfRef, () => rival.write("a", tick(2), INDEX)))).writer(
      NEVER,
    );
    const outcomes = outcomesOf([1, 2, 3].map((ts) => writer.append("a", tick(ts))));
    await writer.close();
    expect(await outcomes).toEqual(["E_UNSORTED", 1, 1]);
    expect(await valuesOf(rival, "a")).toEqual([2, 2, 3]);
  });

  test("a full buffer makes callers wait, and their rows keep their order", async () => {
    const { backend: held, open } = gated();
    const library = await libraryOn(held);
    const writer = library.writer({ ...NEVER, maxBytes: 10_000 });
    let sent = 0;
    const sending = (async () => {
      for (; sent < 500; sent++) {
        await writer.ready();
        writer.append("a", tick(sent));
      }
      writer.append("a", counting(sent, 5000));
      await writer.close();
    })();
    await vi.waitFor(async () => expect((await listAll(held)).map(({ key }) => kindOf(key))).toContain("version"));
    expect(sent).toBeLessThan(30);
    open();
    await sending;
    expect(await valuesOf(library, "a")).toEqual(upTo(5500));
  });

  test("a commit that fails takes its appends and the flush with it, and no other symbol", async () => {
    let isBroken = true;
    const flaky = intercept(backend("memory:"), (call, proceed) =>
      isBroken && call.verb === "put" && call.key.includes("/data/a/") ? Promise.reject(new Error("down")) : proceed(),
    );
    const writer = (await libraryOn(flaky)).writer(NEVER);
    const outcomes = outcomesOf([writer.append("a", tick(0)), writer.append("b", tick(0))]);
    await fails(writer.flush(), "E_STORAGE", '"a"');
    expect(await outcomes).toEqual(["E_STORAGE", 0]);
    isBroken = false;
    expect(await Promise.all([outcomesOf([writer.append("a", tick(0))]), writer.close()])).toEqual([[0], undefined]);
  });

  test("closing the store flushes it, and aborting it fails what it holds", async () => {
    const objects = backend("memory:");
    const store = await open(objects);
    const library = await store.createLibrary("lib");
    const controller = new AbortController();
    const [kept, aborted] = [
      library.writer({ ...NEVER, maxBytes: 2000 }),
      library.writer({ ...NEVER, signal: controller.signal }),
    ];
    const lost = aborted.append("b", tick(0));
    controller.abort();
    await fails(lost, "E_ABORTED");
    for (const ts of upTo(20)) kept.append("a", tick(ts));
    await store.close();
    await fails(kept.append("a", tick(20)), "E_INVALID_ARGUMENT", "closed");
    const again = await libraryOn(objects);
    expect([await again.listSymbols(), await valuesOf(again, "a")]).toEqual([["a"], upTo(20)]);
  });

  onSharedBackends((newUrl) => {
    longTest("after kill -9, every row whose promise had resolved is there", async () => {
      const url = newUrl();
      const { child, done, line } = startWorker("feed", { url });
      await line("s0 1000");
      child.kill("SIGKILL");
      const stored = new Map(
        (await done).stdout
          .split("\n")
          .slice(0, -1)
          .map((text) => text.split(" ")),
      );
      const store = await open(url);
      for (const [symbol, count] of stored) {
        const values = await valuesOf(await store.library("lib"), symbol);
        expect(values.length).toBeGreaterThanOrEqual(Number(count));
        expect(values).toEqual(upTo(values.length));
      }
      await store.close();
    });
  });
});

describe("watchMany", () => {
  async function take(events, count) {
    const taken = [];
    while (taken.length < count) taken.push((await events.next()).value);
    return taken;
  }
  const shown = (events) => events.map(({ symbol, version }) => `${symbol} ${version ?? "deleted"}`).sort();

  /** A library whose polls happen when the test says so. `poll` resolves once the watch sleeps again. */
  async function watched(objects, options, line = undefined) {
    const sleepers = [];
    const sleep = (_, signal) =>
      new Promise((resolve) => {
        sleepers.push(resolve);
        signal.addEventListener("abort", resolve);
      });
    const main = await libraryOn(objects, { clock: { now: Date.now, sleep, waitPast: async () => {} } });
    const watch = (line ? await main.branch(line) : main).watchMany(options);
    const events = [];
    const following = (async () => {
      for await (const event of watch) events.push(event);
    })();
    const asleep = () =>
      Promise.race([following, vi.waitFor(() => expect(sleepers).toHaveLength(1), { interval: 2, timeout: 20_000 })]);
    await asleep();
    const poll = async () => {
      sleepers.pop()();
      await asleep();
      return shown(events.splice(0));
    };
    return { poll };
  }

  onBackends((newUrl, name) => {
    test("follows a prefix, new symbols included, and an idle poll reads no ref where listings have tags", async () => {
      const objects = backend(newUrl());
      const library = await libraryOn(objects);
      for (const symbol of ["p/a", "p/b", "q"]) await library.write(symbol, tick(0));
      const { backend: recorded, during } = recording(objects);
      const { poll } = await watched(recorded, { prefix: "p/" });
      const idle = async () => (await during(poll)).map(({ verb }) => verb).join();
      const expected = name === "folder" ? "list,get,get" : "list";
      expect(await idle()).toBe(expected);
      for (const symbol of ["p/a", "p/new", "q", "p/a"]) await library.append(symbol, tick(1));
      await library.deleteSymbol("p/b");
      expect(await poll()).toEqual(["p/a 1", "p/a 2", "p/b deleted", "p/new 0"]);
      expect(await idle()).toBe(name === "folder" ? `${expected},get` : expected);
      await objects.close?.();
    });
  });

  test("sees a transaction whose writer died after its record, though no ref has changed since the last poll", async () => {
    const objects = backend("memory:");
    await libraryOn(objects);
    const { poll } = await watched(objects, { symbols: ["a", "b"] });
    let onRecord;
    const recorded = new Promise((resolve) => {
      onRecord = resolve;
    });
    const dying = intercept(objects, async (call, proceed) => {
      if (call.verb !== "put" || kindOf(call.key) !== "transaction") return proceed();
      onRecord({ early: await poll(), written: await proceed() });
      return new Promise(() => {});
    });
    void (await libraryOn(dying)).appendBatch(
      ["a", "b", "c"].map((symbol) => ({ symbol, data: tick(0) })),
      { atomic: true },
    );
    expect((await recorded).early).toEqual([]);
    expect(await poll()).toEqual(["a 0", "b 0"]);
  });

  test("on a branch, it has the branch's own commits", async () => {
    const objects = backend("memory:");
    const library = await libraryOn(objects);
    for (const ts of upTo(3)) await library.append("a", tick(ts));
    const branch = await library.createBranch("b");
    const { poll } = await watched(objects, { prefix: "" }, "b");
    await library.append("a", tick(3));
    await branch.append("a", tick(4));
    expect(await poll()).toEqual(["a 3"]);
    const again = branch.watchMany({ prefix: "", after: {} });
    expect(shown(await take(again, 1))).toEqual(["a 3"]);
    await again.return();
  });

  test("goes on from the last event of each symbol, and from the start of those that it has not seen", async () => {
    const library = await libraryOn();
    for (const symbol of ["a", "b", "a", "c"]) await library.append(symbol, tick(0));
    const first = library.watchMany({ prefix: "", after: {} });
    const seen = await take(first, 2);
    await first.return();
    const second = library.watchMany({
      prefix: "",
      after: Object.fromEntries(seen.map((each) => [each.symbol, each])),
    });
    expect(shown([...seen, ...(await take(second, 2))])).toEqual(["a 0", "a 1", "b 0", "c 0"]);
    await second.return();
  });

  test("refuses an unclear choice, and fails once the library has gone", async () => {
    const objects = backend("memory:");
    const library = await libraryOn(objects);
    await library.write("a", tick(0));
    await fails(library.watchMany({}).next(), "E_INVALID_ARGUMENT", "either");
    await fails(library.watchMany({ prefix: "p", after: { a: 0 } }).next(), "E_INVALID_ARGUMENT", '"a"');
    const { poll } = await watched(objects, { prefix: "" });
    await (await open(objects)).deleteLibrary("lib");
    await fails(poll(), "E_NO_SUCH_LIBRARY");
  });
});

longTest("1,000 appends of one row store under 10 KB each, and a sweep frees much of that", async () => {
  const objects = backend("memory:");
  const { backend: recorded, during } = recording(objects);
  const library = await libraryOn(recorded);
  const calls = await during(async () => {
    for (const n of upTo(1000)) await library.append("s", [{ ts: new Date(n * 864e5), close: n / 4 }], INDEX);
  });
  const each = async () => (await listAll(objects)).reduce((sum, { size }) => sum + size, 0) / 1000;
  const [stored, ref] = [await each(), bytesOf(calls, "put", "ref") / 1000];
  await sweep(library, { graceMs: 0 });
  const swept = await each();
  expect(await versionsOf(library, "s")).toHaveLength(1000);
  await library.prunePrevious("s");
  await sweep(library, { graceMs: 0 });
  const pruned = await each();
  console.log("Bytes for each one-row append:", { ref, stored, swept, pruned });
  // About 2,000 of these are the copy of the last eight entries, which saves a request for the recent past.
  expect(ref).toBeLessThan(9000);
  expect(stored).toBeLessThan(10_000);
  expect(swept).toBeLessThan(0.75 * stored);
  expect(pruned).toBeLessThan(100);
});
