// However quickly storage answers, timers and signals get their turn.
import { Int64 } from "apache-arrow";
import { backend, open, verify } from "firndb";
import { describe, expect, test } from "vitest";
import { fresh } from "../../../packages/core/src/base/memory.ts";
import { Pace } from "../../../packages/core/src/base/pace.ts";
import { codesOf } from "../../../packages/core/src/rows/columns/codes.ts";
import { bytesOf, makeColumn } from "../../../packages/core/src/rows/columns/column.ts";
import { Interner } from "../../../packages/core/src/rows/columns/interner.ts";
import { CALLS, furnish, prepared } from "../../support/calls.ts";
import { counting, fails, INDEX, libraryOn, upTo } from "../../support/helpers.ts";
import { longOnMinio, onBackends } from "../../support/places.ts";
import { segmentsOf } from "../../support/segments.ts";

/** Far more calls than one turn may take. */
const MAX_CALLS = 2500;

/** Counts the steps that run before a timer fires, and before a signal of the system is heard. */
async function stepsUntilHeard(step) {
  // The steps start in a turn of their own, which no earlier work has used up.
  await new Promise(setImmediate);
  let waiting = 2;
  setTimeout(() => waiting--, 1);
  // The timer is due before the first step, so the count does not depend on how quick the steps are.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3);
  process.once("SIGUSR2", () => waiting--);
  process.kill(process.pid, "SIGUSR2");
  let steps = 0;
  for (; waiting > 0 && steps < MAX_CALLS; steps++) await step(steps);
  return steps;
}

async function turnsDuring(call) {
  let turns = 0;
  let next = setImmediate(function count() {
    turns++;
    next = setImmediate(count);
  });
  await call();
  clearImmediate(next);
  return turns;
}

onBackends((newUrl, place) => {
  longOnMinio(place)("every call, made again and again, lets the event loop turn", async () => {
    const shared = backend(newUrl());
    const library = await libraryOn(shared);
    const context = await furnish(library);
    const store = await open(shared);
    let n = 0;
    const steps = {
      ...Object.fromEntries(
        Object.keys(CALLS).map((name) => [name, async () => (await prepared(name, library, { ...context, n: n++ }))()]),
      ),
      ...Object.fromEntries(
        ["library", "hasLibrary", "deleteLibrary"].map((name) => [
          name,
          () => store[name](name === "library" ? "lib" : "none"),
        ]),
      ),
      listLibraries: () => store.listLibraries(),
      listApplications: () => store.listApplications(),
      createLibrary: () => store.createLibrary(`new ${n++}`),
      "a new store each time": async () => (await open(shared)).library("lib"),
    };
    const starving = [];
    for (const [name, step] of Object.entries(steps)) if ((await stepsUntilHeard(step)) > 100) starving.push(name);
    expect(starving).toEqual([]);
    await shared.close?.();
  });

  test("a long batch hears its timeout", async () => {
    const shared = backend(newUrl());
    const library = await libraryOn(shared);
    await library.write("s", [{ v: 1 }]);
    const results = await library.readBatch(
      upTo(5000).map(() => "s"),
      { signal: AbortSignal.timeout(20) },
    );
    await fails(Promise.reject(results.at(-1).reason), "E_ABORTED");
    await shared.close?.();
  });
});

test.for(["plain", "packed"])("reads of a wide %s table let the event loop turn within a segment", async (encoding) => {
  const library = await libraryOn(undefined, { encoding, pace: new Pace({ ms: Infinity }), tuning: { threads: 0 } });
  const values = new Float64Array(3800).map((_, row) => Math.sin(row));
  const names = upTo(1000).map((n) => `c${n}`);
  await library.write("s", Object.fromEntries(names.map((name) => [name, values])));
  expect(await segmentsOf(library, "s")).toHaveLength(1);
  const CALLS_ON_ALL_BYTES = {
    whole: () => library.read("s"),
    "most columns": () => library.read("s", { columns: names.slice(100) }),
    "a sum of each": () =>
      library.aggregate("s", { values: Object.fromEntries(names.slice(100).map((name) => [name, [name, "sum"]])) }),
    verify: () => verify(library),
  };
  // A turn takes 4 MB, and each of these checks 27 MB or more.
  const turns = {};
  for (const [name, call] of Object.entries(CALLS_ON_ALL_BYTES)) turns[name] = await turnsDuring(call);
  expect(Object.entries(turns).filter(([, count]) => count < 6)).toEqual([]);
});

describe("work that grows with more than the number of rows is counted", () => {
  const pacedLibrary = () => libraryOn(undefined, { pace: new Pace({ ms: Infinity }), tuning: { threads: 0 } });

  test("when the rows of a wide table are compared", async () => {
    const library = await pacedLibrary();
    const values = new Float64Array(1000).map((_, row) => Math.sin(row));
    const table = { ts: counting(0, 1000).ts, ...Object.fromEntries(upTo(400).map((n) => [`c${n}`, values])) };
    // Rows that are all equal would be compared as bytes, which is no work to speak of.
    await library.write("indexed", { ...table, c399: values.map((value) => value + 1) }, INDEX);
    await library.write("indexed", table, INDEX);
    await library.write("keyed", table);
    const turns = {
      upsert: await turnsDuring(() => library.upsert("indexed", table)),
      "upsert by key": await turnsDuring(() => library.upsert("keyed", table, { on: ["ts"] })),
      diff: await turnsDuring(() => library.diff("indexed", 0, 1)),
    };
    // Each compares 400,000 cells, of which a turn takes some 25,000.
    expect(Object.entries(turns).filter(([, count]) => count < 15)).toEqual([]);
  });

  test("when every row is a group, or a distinct value, of its own", async () => {
    const library = await pacedLibrary();
    const ids = new BigInt64Array(200_000).map((_, row) => BigInt(row) * 7919n);
    await library.write("s", { id: ids, few: ids.map((id) => id % 3n) });
    const turnsBy = async (options) => {
      let table;
      const turns = await turnsDuring(async () => {
        ({ table } = await library.aggregate("s", options));
      });
      return { turns, table };
    };
    const [few, many] = [
      await turnsBy({ values: { n: ["few", "countDistinct"] } }),
      await turnsBy({ values: { n: ["id", "countDistinct"] } }),
    ];
    expect([few, many].map(({ table }) => table.get(0).n)).toEqual([3n, 200_000n]);
    expect(many.turns - few.turns).toBeGreaterThan(15);
    const { table } = await turnsBy({ by: ["few", "id"], values: { id2: ["id", "max"] } });
    expect(table.getChild("id2").toArray()).toEqual(table.getChild("id").toArray());
    expect(table.getChild("id").toArray().toSorted()).toEqual(ids);
  });
});

test("very many distinct cells are numbered in steps, and as they are at once", async () => {
  const values = new BigInt64Array(300_000).map((_, row) => BigInt((row * 7919) % 200_003));
  const column = makeColumn(new Int64(), values.length, { values: bytesOf(values) });
  const [interner, pace] = [new Interner(), new Pace({ ms: Infinity })];
  let ids;
  expect(
    await turnsDuring(async () => {
      ids = await interner.internInSteps(column, pace);
    }),
  ).toBeGreaterThan(20);
  const { codes, dictionary } = codesOf(column, fresh);
  expect(Buffer.compare(bytesOf(ids), bytesOf(codes))).toBe(0);
  expect(Buffer.compare(interner.values(column.type).values, dictionary.values)).toBe(0);
  expect(dictionary.length).toBe(200_003);
});
