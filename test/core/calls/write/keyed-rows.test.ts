// Upserts without an index, partial upserts, and deleting by a filter.
import { Dictionary, Field, Float64, Int8, Int32, Int64, Schema, Utf8 } from "apache-arrow";
import { backend, col, toRows } from "firndb";
import { describe, expect, test } from "vitest";
import {
  counting,
  fails,
  INDEX,
  libraryOn,
  rowsOf,
  streamOf,
  tableOf,
  upTo,
  valuesOf,
} from "../../../support/helpers.ts";
import { segmentsOf } from "../../../support/segments.ts";
import { before, isSwapOfRef, recording } from "../../../support/spy.ts";

const ON = { on: ["id"] };
const PARTIAL = { ...ON, partial: true };
const ROWS = [
  { id: "b", name: "Bee", lot: 1 },
  { id: "a", name: "Ant", lot: 10 },
  { id: "c", name: "Cat", lot: 100 },
];
const countOf = (calls, verb) => calls.filter((call) => call.verb === verb && call.kind === "data").length;

async function withRows(rows = ROWS, options = {}, objects = undefined) {
  const library = await libraryOn(objects, options);
  await library.write("s", rows);
  return library;
}

describe("an upsert without an index", () => {
  test("replaces rows in their places, adds the others at the end, and shows in diff and revisions", async () => {
    const library = await withRows();
    const fresh = [{ id: "z", name: "Zoo", lot: 2 }, { ...ROWS[1], lot: 5 }, ROWS[2]];
    expect(await library.upsert("s", fresh, ON)).toMatchObject({ rows: 4, rowsAdded: 2, rowsRemoved: 1 });
    expect(await rowsOf(library, "s")).toEqual([ROWS[0], fresh[1], ROWS[2], fresh[0]]);
    expect((await library.upsert("s", streamOf(fresh), ON)).applied).toBe(false);
    const { added, removed } = await library.diff("s", 0, 1);
    expect([toRows(added), toRows(removed)]).toEqual([[fresh[1], fresh[0]], [ROWS[1]]]);
    expect(
      toRows(await library.revisions("s", {}))
        .map(({ id, version }) => id + version)
        .join(),
    ).toBe("b0,a0,c0,a1,z1");
  });

  test("reads and writes only the segments whose statistics allow a key", async () => {
    const { backend: recorded, during } = recording(backend("memory:"));
    const library = await withRows({ id: upTo(100), v: upTo(100) }, { rowsPerSegment: 10 }, recorded);
    const calls = await during(() => library.upsert("s", { id: [95, 5], v: [-1, 5] }, ON));
    expect([countOf(calls, "get"), countOf(calls, "put")]).toEqual([2, 1]);
  });

  test("of a large segment without a match, it fetches only the key", async () => {
    const { backend: recorded, during } = recording(backend("memory:"));
    const wide = { id: upTo(20_000).map((n) => 2 * n), text: upTo(20_000).map((n) => String(n).padEnd(99, "x")) };
    const library = await withRows(wide, { compression: "none" }, recorded);
    const calls = await during(() => library.upsert("s", [{ id: 7, text: "new" }], ON));
    expect(calls.find(({ verb, kind }) => verb === "get" && kind === "data").bytes).toBeLessThan(200_000);
    await library.upsert("s", [{ id: 8, text: "changed" }], ON);
    expect((await library.describe("s")).rows).toBe(20_001);
  });

  test.for([
    ["nulls and NaN", new Float64(), [1, null, Number.NaN, 2]],
    ["integers that one double stands for", new Int64(), [2n ** 62n, 2n ** 62n + 1n, -1n, 0n]],
    ["text with one start", new Utf8(), ["ticker-1", "ticker-2", "", "é"]],
    ["a dictionary", new Dictionary(new Utf8(), new Int8()), ["x", "y", null, "z"]],
  ])("finds keys that are %s", async ([, type, ids]) => {
    const data = (keys, v) => tableOf({ id: [type, keys], v: [new Int32(), keys.map(() => v)] });
    const library = await withRows(data(ids, -1), { rowsPerSegment: 1 });
    for (const [at, id] of ids.entries()) await library.upsert("s", data([id], at), ON);
    expect(await valuesOf(library, "s")).toEqual(upTo(4));
  });

  test("`create` makes the symbol, and bad keys are refused", async () => {
    const library = await libraryOn();
    await fails(library.upsert("s", ROWS, ON), "E_NO_SUCH_SYMBOL");
    await fails(library.upsert("s", ROWS, { create: true }), "E_INVALID_ARGUMENT", "`on`");
    await fails(library.upsert("s", [...ROWS, ROWS[0]], { ...ON, create: true }), "E_INVALID_ARGUMENT", '"id" = "b"');
    await library.upsert("s", ROWS, { ...ON, create: true });
    await fails(library.upsert("s", ROWS, { on: ["ID"] }), "E_SCHEMA", '"ID"');
    expect(await rowsOf(library, "s")).toEqual(ROWS);
  });
});

describe("an upsert whose key does not single out a row", () => {
  const stored = [
    { ts: 1n, id: "a", venue: "x", v: 1 },
    { ts: 2n, id: "a", venue: "x", v: 2 },
    { ts: 2n, id: "a", venue: "y", v: 3 },
    { ts: 2n, id: "b", venue: "x", v: 4 },
  ];
  const cases = [
    ["ts", []],
    ["ts", ["id"]],
    [null, ["ts", "id"]],
  ].flatMap(([index, on]) =>
    [1, 100].flatMap((size) => [false, true].map((partial) => ({ index, on, size, partial }))),
  );

  test.for(cases)("is refused: %j", async ({ index, on, size, partial }) => {
    const library = await libraryOn(undefined, { rowsPerSegment: size });
    await library.write("s", stored, { index });
    const fix = { ...stored[1], v: 9 };
    for (const data of [[fix], [stored[1]], streamOf([stored[0]], [fix])])
      await fails(library.upsert("s", data, { on, partial }), "E_INVALID_ARGUMENT", "Several", "`on`", "update");
    expect(await library.read("s")).toMatchObject({ version: 0 });
    await library.upsert("s", [{ ...stored[0], v: 8 }], { on, partial });
    await library.upsert("s", [fix], { on: ["ts", "id", "venue"], partial });
    expect(await valuesOf(library, "s")).toEqual([8, 9, 3, 4]);
  });

  test.for([false, true])("so is data that lacks a column of `on` (dynamic schema: %s)", async (dynamicSchema) => {
    const library = await withRows(ROWS, { dynamicSchema });
    const types = { id: new Utf8(), name: new Utf8(), lot: new Float64() };
    const schema = new Schema(Object.entries(types).map(([name, type]) => new Field(name, type, true)));
    const keyless = { name: "Nobody", lot: 0 };
    const table = tableOf({ name: [types.name, ["Nobody"]], lot: [types.lot, [0]] });
    for (const options of [ON, PARTIAL, { ...ON, schema }]) {
      for (const data of [[keyless], table, streamOf([ROWS[0]], [keyless])])
        await fails(library.upsert("s", data, options), "E_SCHEMA", 'lacks "id"', "finds rows", "update");
      await fails(library.upsert("s", [ROWS[0], keyless], options), "E_INVALID_ARGUMENT", "Row 1", "`on`");
    }
    expect(await rowsOf(library, "s")).toEqual(ROWS);
  });
});

describe("a partial upsert", () => {
  test.for([false, true])("keeps the other columns, also after a lost race (stream: %s)", async (isStream) => {
    const objects = backend("memory:");
    const library = await withRows(ROWS, {}, objects);
    const rival = () => library.upsert("s", [{ id: "a", name: "Ape" }], PARTIAL);
    const racing = await libraryOn(before(objects, isSwapOfRef, rival));
    const fresh = [
      { id: "a", lot: null },
      { id: "d", lot: 4 },
    ];
    await racing.upsert("s", isStream ? streamOf(fresh) : fresh, PARTIAL);
    expect(await rowsOf(library, "s")).toEqual([
      ROWS[0],
      { ...fresh[0], name: "Ape" },
      ROWS[2],
      { ...fresh[1], name: null },
    ]);
  });

  test("leaves alone the columns that only `schema` or a typed symbol names", async () => {
    const library = await withRows();
    const types = { id: new Utf8(), name: new Utf8(), lot: new Float64() };
    const schema = new Schema(Object.entries(types).map(([name, type]) => new Field(name, type, true)));
    await library.upsert("s", [{ id: "b", lot: 2 }], { ...PARTIAL, schema });
    await library.symbol("s", types).upsert([{ id: "b", name: "Boa" }], PARTIAL);
    expect((await rowsOf(library, "s"))[0]).toEqual({ id: "b", name: "Boa", lot: 2 });
  });

  test("refuses rows with different properties, a missing key and an unknown column", async () => {
    const library = await withRows();
    const ragged = [
      { id: "a", lot: 1 },
      { id: "b", name: "x" },
    ];
    await fails(library.upsert("s", ragged, PARTIAL), "E_INVALID_ARGUMENT", 'Row 1 has no value for "lot"');
    await fails(library.upsert("s", [{ lot: 1 }], PARTIAL), "E_SCHEMA", 'lacks "id"');
    await fails(library.upsert("s", [{ id: "a", lots: 1 }], PARTIAL), "E_SCHEMA", /has "lots".*"lot"/);
    await fails(library.upsert("s", [{ id: "a", lot: 1 }], ON), "E_SCHEMA", 'lacks "name"');
  });
});

describe("deleteWhere", () => {
  test("rewrites only segments with a match, reads none that statistics decide, and keeps the metadata", async () => {
    const { backend: recorded, during } = recording(backend("memory:"));
    const library = await libraryOn(recorded, { rowsPerSegment: 10, tuning: { pageFanOut: 2 } });
    await library.write("s", counting(0, 200), { ...INDEX, metadata: 1 });
    const names = async () => (await segmentsOf(library, "s")).map(({ name }) => name);
    const earlier = await names();
    const calls = await during(() => library.deleteWhere("s", col("v").gt(25).and(col("v").lt(55))));
    expect(await valuesOf(library, "s")).toEqual([...upTo(26), ...upTo(145, 55)]);
    expect((await names()).filter((name) => earlier.includes(name))).toHaveLength(16);
    const read = new Set(calls.filter(({ verb, kind }) => verb === "get" && kind === "data").map(({ key }) => key));
    expect(read.size).toBe(2);
    expect(await library.readMetadata("s")).toMatchObject({ version: 1, metadata: 1 });
  });

  test("a row of which the filter is unknown stays, and no match makes no version", async () => {
    const library = await withRows({ v: [1, null, 3] });
    expect(await library.deleteWhere("s", col("v").gt(1).not())).toMatchObject({ applied: true, rowsRemoved: 1 });
    expect(await valuesOf(library, "s")).toEqual([null, 3]);
    expect(await library.deleteWhere("s", col("v").eq(2))).toMatchObject({ applied: false, version: 1 });
    await library.deleteWhere("s", col("v").isNull().or(col("v").mul(2).eq(6)));
    expect(await valuesOf(library, "s")).toEqual([]);
  });

  test("refuses what is no filter, or does not fit", async () => {
    const library = await withRows();
    await fails(library.deleteWhere("s", undefined), "E_INVALID_ARGUMENT");
    await fails(library.deleteWhere("s", col("lots").gt(1)), "E_SCHEMA", '"lot"');
    await fails(library.deleteWhere("t", col("lot").gt(1)), "E_NO_SUCH_SYMBOL");
  });
});
