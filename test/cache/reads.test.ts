// Reads through a cache give what they give without one, and fetch less.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { audit, backend, col, compact, copyLibrary, open, seal, sweep, verify } from "firndb";
import { sql } from "firndb/sql";
import { expect, test } from "vitest";
import { collect } from "../../packages/core/src/base/async/fan-out.ts";
import { cachedLibrary, expectSameTable, libraryWith, minute, onCaches, trades } from "../support/caches.ts";
import { counting, fails, INDEX, upTo, valuesOf } from "../support/helpers.ts";
import { s3Url } from "../support/minio.ts";
import { ENDPOINT, newFolder } from "../support/places.ts";
import { startProxy } from "../support/proxy.ts";
import { ALWAYS_THREADS } from "../support/segments.ts";
import { keysOf } from "../support/spy.ts";
import { ROOT } from "../support/tools.ts";

/** Each column of floats is an entry of its own. */
const LARGE = { rowsPerSegment: 20_000 };
const PAGED = { rowsPerSegment: 50, tuning: { pageFanOut: 2 } };

async function replace(objects, key, change) {
  const { bytes } = await objects.get(key);
  await objects.put(key, change(new Uint8Array(bytes)));
  return () => objects.put(key, bytes);
}

const flipped = (share) => (bytes) => bytes.map((byte, at) => (at === Math.floor(bytes.length * share) ? ~byte : byte));

const WAYS_IN = {
  read: (lib) => lib.read("s"),
  "a past version": (lib) => lib.read("s", { asOf: 0, range: { from: minute(70), to: minute(300) } }),
  tail: (lib) => lib.tail("s", 3),
  scan: (lib) => collect(lib.scan("s")),
  readBatch: (lib) => lib.readBatch(["s", "t"]),
  readMany: (lib) => lib.readMany({ prefix: "" }),
  scanMany: (lib) => collect(lib.scanMany({ prefix: "" })),
  aggregate: (lib) => lib.aggregate("s", { values: { a: ["a", "sum"] } }),
  aggregateMany: (lib) => lib.aggregateMany({ prefix: "", values: { a: ["a", "sum"] } }),
  diff: (lib) => lib.diff("s", 0, 1),
  revisions: (lib) => lib.revisions("s", { from: minute(100), to: minute(101) }),
  sql: (lib) => sql(lib, "select max(a) from s"),
  transaction: (lib) => lib.transaction((tx) => tx.read("s")),
  branch: async (lib) => (await lib.branch("b")).read("s"),
};

onCaches((setUp) => {
  test.for(Object.keys(WAYS_IN))("a repeated %s fetches no segment and no page", async (way) => {
    const { direct, cached, fetchedBy } = await setUp(PAGED);
    for (const symbol of ["s", "t"]) await direct.write(symbol, trades(0, 500), INDEX);
    await direct.update("s", trades(100, 2));
    await direct.createBranch("b");
    expect(await fetchedBy(() => WAYS_IN[way](cached))).not.toEqual([]);
    expect(await fetchedBy(() => WAYS_IN[way](cached))).toEqual([]);
  });

  test("another choice of columns fetches only the pieces that are new", async () => {
    const { direct, cached, fetchedBy } = await setUp(LARGE);
    await direct.write("s", trades(0, 20_000), INDEX);
    async function bytesFor(options) {
      const expected = (await direct.read("s", options)).table;
      const calls = await fetchedBy(async () => expectSameTable((await cached.read("s", options)).table, expected));
      return calls.reduce((sum, { bytes }) => sum + bytes, 0);
    }
    expect(await bytesFor({ columns: ["a"] })).toBeGreaterThan(160_000);
    expect(Math.round((await bytesFor({ columns: ["a", "c"] })) / 160_000)).toBe(1);
    expect(await bytesFor({ columns: ["c"], where: col("a").gt(0) })).toBe(0);
    expect(await bytesFor({})).toBeLessThan(320_000);
    expect(await bytesFor({ columns: ["venue", "b"], rows: { start: 5, end: 9 } })).toBe(0);
  });

  test("a wide table's small pieces share entries", async () => {
    const { direct, cached, fetchedBy, logged } = await setUp();
    const { a } = trades(0, 200);
    await direct.write("s", Object.fromEntries(upTo(600).map((n) => [`c${n}`, a.map((value) => value + n)])));
    const some = { columns: ["c599", "c0", "c300"] };
    expectSameTable((await cached.read("s", some)).table, (await direct.read("s", some)).table);
    expectSameTable((await cached.read("s")).table, (await direct.read("s")).table);
    expect(await fetchedBy(() => cached.read("s", { columns: ["c150"] }))).toEqual([]);
    await cached.read("s");
    expect(logged.debug.at(-1)).toMatch(/^Cache, to read "s": hits \d\d?, misses 0\.$/);
  });

  test("it follows every change, and a library that is made again", async () => {
    const { objects, store, direct, cached } = await setUp();
    await direct.write("s", counting(0, 2), INDEX);
    expect(await valuesOf(cached, "s")).toEqual([0, 1]);
    await direct.append("s", counting(2, 1));
    expect(await valuesOf(cached, "s")).toEqual([0, 1, 2]);
    await direct.deleteVersions("s", [1]);
    await fails(cached.read("s", { asOf: 1 }), "E_NO_SUCH_VERSION");
    await direct.deleteSymbol("s");
    await fails(cached.read("s"), "E_NO_SUCH_SYMBOL");
    const other = await open(objects);
    await other.deleteLibrary("lib");
    await (await other.createLibrary("lib")).write("s", counting(7, 2), INDEX);
    await fails(cached.read("s"), "E_NO_SUCH_LIBRARY");
    expect(await valuesOf(await store.library("lib"), "s")).toEqual([7, 8]);
  });

  test.for([{}, ALWAYS_THREADS])("nothing that is done to a result reaches the cache, under %o", async (tuning) => {
    const { direct, cached } = await setUp({ ...LARGE, tuning });
    await direct.write("s", trades(0, 40_000), INDEX);
    const expected = (await direct.read("s")).table.getChild("b").toArray();
    for (let n = 0; n < 4; n++) {
      const result = await cached.read("s");
      expect(
        Buffer.compare(...[result.table.getChild("b").toArray(), expected].map(({ buffer }) => Buffer.from(buffer))),
      ).toBe(0);
      for (const { values } of result.table.getChild("b").data) new Uint8Array(values.buffer).fill(1);
      if (n % 2 === 0) result.release();
    }
  });

  test.for([
    ["segment", "data", flipped(0.5), "fails its checksum"],
    ["segment that is cut short", "data", (bytes) => bytes.subarray(0, 200_000), "bytes long"],
    ["segment that has grown", "data", (bytes) => Buffer.concat([bytes, Buffer.alloc(1)]), "bytes long"],
    ["page", "index", flipped(0.5), "fails its checksum"],
  ])("a %s that came damaged is not kept", async ([, kind, change, problem]) => {
    const { objects, direct, cached } = await setUp(LARGE);
    await direct.write("s", trades(0, 20_000), INDEX);
    const [key] = await keysOf(objects, kind);
    await direct.write("s", [{ v: 1 }]);
    const mend = await replace(objects, key, change);
    for (let n = 0; n < 2; n++) await fails(cached.read("s", { asOf: 0 }), "E_CORRUPT", problem);
    await mend();
    expectSameTable((await cached.read("s", { asOf: 0 })).table, (await direct.read("s", { asOf: 0 })).table);
  });

  test("damage beside the wanted columns does not fail a read", async () => {
    const { objects, direct, cached } = await setUp({ rowsPerSegment: 3000 });
    await direct.write("s", trades(0, 3000), INDEX);
    await replace(objects, (await keysOf(objects, "data"))[0], flipped(0.7));
    await fails(direct.read("s"), "E_CORRUPT");
    const [some, whole] = [{ columns: ["a"] }, undefined];
    expectSameTable((await cached.read("s", some)).table, (await direct.read("s", some)).table);
    await fails(cached.read("s", whole), "E_CORRUPT");
  });

  test("changes and checks notice a file that only the cache still has", async () => {
    const { objects, store, direct, cached } = await setUp({ dedup: true });
    await direct.write("s", counting(0, 5), INDEX);
    const lost = await keysOf(objects, "data");
    await direct.append("s", counting(5, 5));
    await direct.createSnapshot("sealed");
    await direct.createSnapshot("unsealed");
    const { witness } = await seal(direct, "sealed");
    await cached.read("s");
    await objects.delete(lost);
    expect(await valuesOf(cached, "s")).toEqual(upTo(10));

    expect(await verify(cached)).toMatchObject({ ok: false });
    expect(await audit(cached, "sealed", { witness })).toMatchObject({ ok: false });
    await fails(seal(cached, "unsealed"), "E_CORRUPT");
    await fails(cached.update("s", counting(2, 1)), "E_CORRUPT");
    await fails(
      cached.transaction(async (tx) => tx.update("s", (await tx.read("s", { rows: { start: 2, end: 3 } })).table)),
      "E_CORRUPT",
    );
    await fails(cached.copySymbol("s", "t"), "E_CORRUPT");
    await fails(copyLibrary(cached, await store.createLibrary("copy")), "E_CORRUPT");
    await cached.write("s", counting(0, 5), INDEX);
    expect(await valuesOf(direct, "s")).toEqual(upTo(5));
  });

  test("a read goes on after compaction and a sweep", async () => {
    const { direct, cached } = await setUp();
    for (let n = 0; n < 3; n++) await direct.append("s", counting(n, 1), INDEX);
    await cached.read("s");
    await compact(direct);
    await sweep(direct, { graceMs: 0 });
    expect(await valuesOf(cached, "s")).toEqual(upTo(3));
  });

  test("the least recently used rows go first", async () => {
    const { direct, cached, fetchedBy } = await setUp({ maxBytes: 300_000 });
    const symbols = ["p", "q", "r", "s"];
    for (const symbol of symbols) await direct.write(symbol, { a: trades(0, 10_000).a });
    for (const symbol of ["p", "q", "r", "p", "s"]) {
      await cached.read(symbol);
      // Files record their use to the millisecond.
      await new Promise((resolve) => setTimeout(resolve, 3));
    }
    for (const symbol of ["p", "r", "s"]) expect(await fetchedBy(() => cached.read(symbol))).toEqual([]);
    expect(await fetchedBy(() => cached.read("q"))).toHaveLength(1);
  });

  test.for([1, 5000, 100_000])("a cache of %i bytes only misses", async (maxBytes) => {
    const { direct, cached, logged } = await setUp({ ...LARGE, maxBytes });
    await direct.write("s", trades(0, 20_000), INDEX);
    const { table } = await direct.read("s", { columns: ["a"] });
    for (let n = 0; n < 2; n++) expectSameTable((await cached.read("s", { columns: ["a"] })).table, table);
    expect(logged.warn).toEqual([]);
  });
});

test("without the option, nothing is kept", async () => {
  const { direct, cached, fetchedBy } = await cachedLibrary(undefined);
  await direct.write("s", counting(0, 5));
  for (let n = 0; n < 2; n++) expect(await fetchedBy(() => cached.read("s"))).toHaveLength(1);
});

test("stores that were copied from each other, and have then gone apart, can share a directory", async () => {
  const [first, second, cache] = [newFolder(), newFolder(), { dir: newFolder() }];
  await (await libraryWith(first)).write("s", [{ v: 0 }]);
  cpSync(first, second, { recursive: true });
  for (const [at, folder] of [first, second].entries()) {
    const library = await libraryWith(folder, cache);
    await library.append("s", [{ v: at + 1 }]);
    expect(await valuesOf(library, "s")).toEqual([0, at + 1]);
  }
});

test.for(["format-1", "format-2", "format-3"])("the libraries of %s read the same from a cache", async (format) => {
  const objects = backend(join(ROOT, "test/fixtures", format));
  const [direct, cached] = await Promise.all(
    [undefined, { dir: newFolder() }].map((cache) => open(objects, { readOnly: true, cache })),
  );
  let reads = 0;
  for (const name of await direct.listLibraries()) {
    const [library, through] = await Promise.all([direct, cached].map((store) => store.library(name)));
    for (const symbol of await library.listSymbols()) {
      const { table } = await library.read(symbol);
      for (const columns of [table.schema.names.slice(-1), undefined, undefined]) {
        const [expected, got] = await Promise.all([library, through].map((each) => each.read(symbol, { columns })));
        expectSameTable(got.table, expected.table);
        reads++;
      }
    }
  }
  expect(reads).toBeGreaterThan(5);
});

test.skipIf(!ENDPOINT)("on MinIO, a new store finds what the last one read, and asks only for the ref", async () => {
  const proxy = await startProxy(ENDPOINT);
  const [url, cache] = [s3Url(proxy.endpoint, crypto.randomUUID()), { dir: newFolder() }];
  const [first, second] = [await open(url, { cache }), await open(url, { cache })];
  try {
    const library = await first.createLibrary("lib", LARGE);
    await library.write("s", trades(0, 50_000), INDEX);
    await library.read("s", { columns: ["b"] });
    const { table } = await library.read("s");
    const again = await second.library("lib");
    proxy.requests.length = 0;
    expectSameTable((await again.read("s")).table, table);
    expect(proxy.requests).toMatchObject([{ method: "GET", url: expect.stringContaining("/ref/s") }]);
  } finally {
    await Promise.all([first.close(), second.close()]);
    await proxy.stop();
  }
});
