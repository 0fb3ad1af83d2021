import { Float64, Int64, TimestampMillisecond, Utf8 } from "apache-arrow";
import { backend, col, compact, copyLibrary, open, sweep, toRows, verify } from "firndb";
import { describe, expect, test } from "vitest";
import { counting, fails, INDEX, libraryOn, rowsOf, upTo, valuesOf, versionsOf } from "../../../support/helpers.ts";
import { sized } from "../../../support/places.ts";
import { ALWAYS_PACKED, ALWAYS_THREADS } from "../../../support/segments.ts";
import { before, bytesOf, isSwapOfRef, recording } from "../../../support/spy.ts";

const DEEP = { rowsPerSegment: 2, tuning: { pageFanOut: 2 } };
const RENAME = { rename: { v: "w" } };
const AGAIN = { drop: ["v"], add: { v: new Float64() } };

async function withRows(count, options = DEEP, objects = undefined) {
  const library = await libraryOn(objects, options);
  await library.write("s", counting(0, count), { ...INDEX, metadata: "kept" });
  return library;
}

test("one commit adds, renames and drops, touches no segment, and leaves old versions as they were", async () => {
  const { backend: recorded, during } = recording(backend("memory:"));
  const library = await withRows(20, DEEP, recorded);
  const calls = await during(() => library.alter("s", { add: { note: new Utf8() }, rename: { ts: "t" }, drop: ["v"] }));
  expect(calls.filter(({ kind }) => kind === "data")).toEqual([]);
  expect(await library.describe("s")).toMatchObject({ version: 1, operation: "alter", index: "t", rows: 20 });
  expect((await library.readMetadata("s")).metadata).toBe("kept");
  expect(await rowsOf(library, "s", { range: { from: 3, to: 3 } })).toEqual([{ t: 3n, note: null }]);
  expect((await rowsOf(library, "s", { asOf: 0 }))[3]).toEqual({ ts: 3n, v: 3 });
  await library.append("s", [{ t: 20n, note: "x" }]);
  await fails(library.append("s", counting(21, 1)), "E_SCHEMA");
  expect((await verify(library, { deep: true })).problems).toEqual([]);
});

test("renaming a column of a large table writes under 1% of its bytes", async () => {
  const { backend: recorded, during } = recording(backend("memory:"));
  const library = await libraryOn(recorded, { encoding: "plain" });
  const batches = sized(10, 500);
  function* stream() {
    for (let n = 0; n < batches; n++) yield counting(n * 100_000, 100_000);
  }
  await library.write("s", stream(), INDEX);
  const written = bytesOf(await during(() => library.alter("s", RENAME)), "put");
  expect(written).toBeLessThan((await library.describe("s")).bytes / 100);
  expect(await rowsOf(library, "s", { rows: { start: -1 } })).toMatchObject([{ w: batches * 100_000 - 1 }]);
});

describe.for([
  ["plain", { ...DEEP, encoding: "plain" }],
  ["packed, on workers", { ...DEEP, ...ALWAYS_PACKED, tuning: { ...ALWAYS_PACKED.tuning, ...ALWAYS_THREADS } }],
])("%s", ([, options]) => {
  test("a column that is dropped and added again is null, whatever its type", async () => {
    const library = await withRows(9, options);
    await library.alter("s", { drop: ["v"] });
    await library.alter("s", { add: { v: new Utf8() } });
    await library.append("s", [{ ts: 9n, v: "new" }]);
    expect(await valuesOf(library, "s")).toEqual([...Array(9).fill(null), "new"]);
    expect(await valuesOf(library, "s", { where: col("v").isNull().not() })).toEqual(["new"]);
  });

  test("two columns can swap names, and statistics follow them", async () => {
    const { backend: recorded, during } = recording(backend("memory:"));
    const library = await libraryOn(recorded, options);
    await library.write("s", { a: upTo(10), b: upTo(10, 100) });
    await library.alter("s", { rename: { a: "b", b: "a" } });
    let rows;
    const calls = await during(async () => {
      rows = await rowsOf(library, "s", { where: col("a").eq(103) });
    });
    expect(rows).toEqual([{ b: 3, a: 103 }]);
    expect(calls.filter(({ kind }) => kind === "data")).toHaveLength(1);
  });
});

test("a dynamic schema does not bring a dropped column back", async () => {
  const library = await withRows(3, { dynamicSchema: true });
  await library.alter("s", { drop: ["v"] });
  await library.append("s", counting(3, 1));
  expect(await valuesOf(library, "s")).toEqual([null, null, null, 3]);
});

test("a write that shares segments gets its own values, and not the altered table's", async () => {
  const library = await withRows(6, { ...DEEP, dedup: true });
  await library.alter("s", AGAIN);
  await library.write("s", counting(0, 6));
  expect(await valuesOf(library, "s")).toEqual(upTo(6));
});

test("diff and revisions see through a rename, and see a drop and an add", async () => {
  const { backend: recorded, during } = recording(backend("memory:"));
  const library = await withRows(8, DEEP, recorded);
  const changes = async (...args) => {
    const { added, removed } = await library.diff("s", ...args);
    return [toRows(added), toRows(removed)];
  };
  await library.alter("s", { rename: { v: "w", ts: "t" } });
  expect((await during(() => changes(0, 1))).filter(({ kind }) => kind === "data")).toEqual([]);
  await library.upsert("s", [{ t: 2n, w: -2 }]);
  const corrected = [[{ t: 2n, w: -2 }], [{ ts: 2n, v: 2 }]];
  expect(await changes(0, 2)).toEqual(corrected);
  expect(await changes(0, 2, { columns: ["v"] })).toEqual(corrected);
  expect(await changes(2, 0, { columns: ["w"] })).toEqual(corrected.toReversed());
  const history = async () =>
    toRows(await library.revisions("s", { from: 2, to: 2 })).map(({ t, w, version }) => [t, w, version]);
  expect(await history()).toEqual([
    [2n, 2, 0],
    [2n, -2, 2],
  ]);
  await library.alter("s", { drop: ["w"], add: { w: new Float64() } });
  expect((await changes(2, 3)).map(({ length }) => length)).toEqual([8, 8]);
  expect((await history()).map(([, , version]) => version)).toEqual([0, 2, 3]);
});

test("compare and merge tell a dropped and added column from the one before", async () => {
  const library = await withRows(8);
  const branch = await library.createBranch("b");
  await branch.alter("s", AGAIN);
  expect(await library.compare("latest", { branch: "b" })).toEqual([{ symbol: "s", change: "changed" }]);
  await library.append("s", counting(8, 1));
  await fails(library.merge("b"), "E_CONFLICT", "its columns");
  await library.merge("b", { onConflict: "branch" });
  expect(await valuesOf(library, "s")).toEqual(Array(8).fill(null));
});

test.for([1, 2])("a merge knows a column that was dropped and later added again, %i times", async (times) => {
  const library = await withRows(8);
  const branch = await library.createBranch("b");
  for (let time = 0; time < times; time++) {
    await branch.alter("s", { drop: AGAIN.drop });
    await branch.alter("s", { add: AGAIN.add });
  }
  await library.append("s", counting(8, 1));
  await fails(library.merge("b"), "E_CONFLICT", "its columns");
});

test("a rename that both sides have made is no obstacle to a merge, and one that only one has made is", async () => {
  const library = await withRows(4);
  const branch = await library.createBranch("b");
  await branch.alter("s", RENAME);
  await branch.upsert("s", [{ ts: 0n, w: -1 }]);
  await library.upsert("s", [{ ts: 1n, v: -2 }]);
  await fails(library.merge("b"), "E_CONFLICT", "its columns");
  await library.alter("s", RENAME);
  await library.merge("b");
  expect((await rowsOf(library, "s")).map(({ w }) => w)).toEqual([-1, -2, 2, 3]);
});

test("copies keep each version's columns, though the versions share their pages", async () => {
  const library = await withRows(16);
  await library.alter("s", AGAIN);
  await library.restore("s", 0);
  await library.alter("s", RENAME);
  await library.renameSymbol("s", "t");
  const copy = await libraryOn();
  await copyLibrary(library, copy);
  await sweep(copy, { graceMs: 0, full: true });
  const last = (asOf) => rowsOf(copy, "t", { asOf, rows: { start: 1, end: 2 } });
  expect((await Promise.all(upTo(4).map(last))).flat()).toEqual([
    { ts: 1n, v: 1 },
    { ts: 1n, v: null },
    { ts: 1n, v: 1 },
    { ts: 1n, w: 1 },
  ]);
});

test.for([
  [AGAIN, { v: null }],
  [RENAME, { w: 1 }],
])("a compaction that loses its race to an alter does not undo it: %#", async ([changes, cells]) => {
  const objects = backend("memory:");
  const library = await libraryOn(objects);
  for (const n of upTo(4)) await library.append("s", counting(n, 1), INDEX);
  const racing = await libraryOn(before(objects, isSwapOfRef, () => library.alter("s", changes)));
  expect((await compact(racing)).compacted).toMatchObject([{ segmentsAfter: 1 }]);
  expect((await rowsOf(library, "s"))[1]).toEqual({ ts: 1n, ...cells });
});

test("plan needs `mapped` while a file is older than an alter, and then says where each column is", async () => {
  const library = await withRows(2, {});
  await library.alter("s", { ...RENAME, add: { v: new Int64() } });
  await library.append("s", [{ ts: 2n, w: 2, v: 5n }]);
  await fails(library.plan("s"), "E_INVALID_ARGUMENT", "mapped: true");
  expect((await library.plan("s", { mapped: true })).segments.map(({ columns }) => columns)).toEqual([
    { ts: "ts", w: "v", v: null },
    { ts: "ts", w: "w", v: "v" },
  ]);
  expect((await library.plan("s", { asOf: 0 })).segments).toHaveLength(1);
  await compact(library);
  expect((await library.plan("s")).segments).toHaveLength(1);
});

test("what cannot be done is refused, and makes no version", async () => {
  const library = await withRows(2);
  await library.write("plain", [{ v: 1 }]);
  const REFUSED = [
    [{}, "E_INVALID_ARGUMENT", "Name a column"],
    [{ remove: ["v"] }, "E_INVALID_ARGUMENT", "remove"],
    [{ add: { x: "float" } }, "E_INVALID_ARGUMENT", "Arrow type"],
    [{ add: { x: new TimestampMillisecond("+99:99") } }, "E_INVALID_ARGUMENT", "99"],
    [{ drop: ["v"], ...RENAME }, "E_INVALID_ARGUMENT", "both"],
    [{ drop: ["V"] }, "E_SCHEMA", 'no column "V"'],
    [{ drop: ["ts"] }, "E_SCHEMA", "index"],
    [{ add: { v: new Utf8() } }, "E_SCHEMA", "two columns"],
    [{ rename: { v: "ts" } }, "E_SCHEMA", "two columns"],
  ];
  for (const [changes, code, text] of REFUSED) await fails(library.alter("s", changes), code, text);
  await fails(library.alter("plain", { drop: ["v"] }), "E_SCHEMA", "no column left");
  await fails(library.alter("other", RENAME), "E_NO_SUCH_SYMBOL");
  expect(await versionsOf(library, "s")).toEqual([0]);
});

describe("setLibraryOptions", () => {
  test("applies to what is written afterwards, through handles of other stores too", async () => {
    const objects = backend("memory:");
    const [early, other, store] = [
      await libraryOn(objects, { encoding: "plain" }),
      await libraryOn(objects),
      await open(objects),
    ];
    const zeros = { v: new Float64Array(50_000) };
    await early.write("s", zeros);
    await fails(early.append("s", [{ v: 1, w: 2 }]), "E_SCHEMA");
    await store.setLibraryOptions("lib", { dynamicSchema: true, compression: "none" });
    await early.append("s", [{ v: 1, w: 2 }]);
    await other.transaction(async (tx) => {
      await tx.append("s", [{ v: 1, x: 3 }]);
      expect((await tx.describe("s")).schema.names).toEqual(["v", "w", "x"]);
    });
    await early.write("t", zeros);
    expect((await early.describe("s")).bytes).toBeLessThan(40_000);
    expect((await early.describe("t")).bytes).toBeGreaterThan(400_000);
    expect(early.options).toMatchObject({ dynamicSchema: true, compression: "none", dedup: false });
  });

  test("a default size of segments follows the encoding, and a chosen one stays", async () => {
    const store = await open("memory:");
    const libraries = [await store.createLibrary("a"), await store.createLibrary("b", { rowsPerSegment: 7 })];
    for (const [encoding, rows] of Object.entries({ plain: 100_000, packed: 262_144 })) {
      for (const { name } of libraries) await store.setLibraryOptions(name, { encoding });
      expect(libraries.map(({ options }) => options.rowsPerSegment)).toEqual([rows, 7]);
    }
  });

  test("refuses a missing library and a read-only store", async () => {
    const objects = backend("memory:");
    const store = await open(objects);
    await store.createLibrary("new");
    await fails(store.setLibraryOptions("none", {}), "E_NO_SUCH_LIBRARY");
    await fails((await open(objects, { readOnly: true })).setLibraryOptions("new", {}), "E_PERMISSION");
  });
});
