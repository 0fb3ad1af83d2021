// update, upsert, deleteRange, writeMetadata, restore and dedup.
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { backend } from "firndb";
import { describe, expect, test } from "vitest";
import {
  counting,
  day,
  fails,
  INDEX,
  libraryOn,
  rowsOf,
  series,
  streamOf,
  upTo,
  valuesOf,
  versionsOf,
} from "../../../support/helpers.ts";
import { publicData, sized } from "../../../support/places.ts";
import { recording } from "../../../support/spy.ts";

async function holding(text, options) {
  const library = await libraryOn();
  await library.write("s", series(text), { ...INDEX, ...options });
  return library;
}

describe("upsert", () => {
  test("replaces and inserts, and makes no version when nothing changes", async () => {
    const library = await holding("d1:1 d2:2 d3:3");
    expect(await library.upsert("s", series("d1:9 d3:8 d4:4"))).toMatchObject({
      version: 1,
      applied: true,
      rows: 4,
      rowsAdded: 3,
      rowsRemoved: 2,
    });
    expect(await library.upsert("s", series("d1:9 d3:8 d4:4"))).toMatchObject({ version: 1, applied: false, rows: 4 });
    expect([await valuesOf(library, "s"), await versionsOf(library, "s")]).toEqual([
      [9, 2, 8, 4],
      [1, 0],
    ]);
  });

  test("takes NaN and null as unchanged, and other metadata as a change", async () => {
    const library = await libraryOn();
    const rows = [
      { ts: day(1), v: Number.NaN, list: [null, "a"] },
      { ts: day(2), v: null, list: null },
    ];
    await library.write("s", rows, { ...INDEX, metadata: 1 });
    expect((await library.upsert("s", rows, { metadata: 1 })).applied).toBe(false);
    expect((await library.upsert("s", rows, { metadata: 2 })).applied).toBe(true);
  });

  test("refuses a repeated key, also across batches, and names it", async () => {
    const library = await holding("d1:1");
    await fails(library.upsert("s", series("d1:2 d1:3")), "E_INVALID_ARGUMENT", "2024-01-01");
    await fails(
      library.upsert("s", [...series("d2:2 d2:3 d2:2")], { on: ["v"] }),
      "E_INVALID_ARGUMENT",
      "2024-01-02",
      '"v" = 2',
    );
    await fails(library.upsert("s", streamOf(series("d1:1 d5:2"), series("d5:3"))), "E_INVALID_ARGUMENT", "2024-01-05");
    await fails(library.upsert("s", series("d1:2"), { on: ["V"] }), "E_SCHEMA", 'Did you mean "v"');
    await fails(library.upsert("none", series("d1:2")), "E_NO_SUCH_SYMBOL");
  });

  test("corrects Seattle's January, and leaves New York's", async (context) => {
    const lines = readFileSync(publicData(context, "csv/weather.csv"), "utf8").trim().split("\n").slice(1);
    const rows = lines
      .map((line) => line.split(","))
      .map(([location, date, rain]) => ({ ts: new Date(date), location, v: Number(rain) }));
    const library = await libraryOn(undefined, { rowsPerSegment: 25 });
    await library.write("s", rows, { ...INDEX, sort: true });
    const corrected = (row) =>
      row.location === "Seattle" && row.ts < new Date("2012-02-01") ? { ...row, v: -1 } : row;
    const commit = await library.upsert(
      "s",
      rows.map(corrected).filter(({ v }) => v === -1),
      { on: ["location"] },
    );
    expect(commit).toMatchObject({ rows: 2922, rowsAdded: 31, rowsRemoved: 31 });
    expect(await rowsOf(library, "s")).toEqual(rows.map(corrected).sort((a, b) => a.ts - b.ts));
  });
});

test("update refuses a row outside its range, and with no rows empties the range", async () => {
  const library = await holding("d1:1 d2:2 d3:3");
  await fails(
    library.update("s", series("d1:9 d2:9"), { range: { from: day(2) } }),
    "E_INVALID_ARGUMENT",
    "2024-01-01",
  );
  expect(await library.update("s", [], { range: { from: day(2), before: day(3) } })).toMatchObject({
    rows: 2,
    rowsRemoved: 1,
  });
  await library.update("s", []);
  expect(await valuesOf(library, "s")).toEqual([1, 3]);
});

test("deleteRange needs a bound, and an empty range deletes nothing", async () => {
  const library = await holding("d1:1 d2:2 d3:3", { metadata: "kept" });
  await fails(library.deleteRange("s", {}), "E_INVALID_ARGUMENT", "at least one bound");
  await library.deleteRange("s", { from: day(2), before: day(2) });
  expect([await valuesOf(library, "s"), (await library.readMetadata("s")).metadata]).toEqual([[1, 2, 3], "kept"]);
});

test("restore makes an old version the newest, without moving a row", async () => {
  const { backend: recorded, during } = recording(backend("memory:"));
  const library = await libraryOn(recorded);
  await library.write("s", series("d1:1"), INDEX);
  await library.write("s", [{ other: "shape" }]);
  const calls = await during(() => library.restore("s", 0, { prunePrevious: true }));
  expect(calls.filter(({ kind }) => kind === "data")).toEqual([]);
  expect([await valuesOf(library, "s"), await library.describe("s")]).toMatchObject([
    [1],
    { version: 2, index: "ts", operation: "restore" },
  ]);
  await fails(library.restore("s", 0), "E_NO_SUCH_VERSION");
  await fails(library.writeMetadata("none", 1), "E_NO_SUCH_SYMBOL");
});

test.for([
  ["update", (library) => library.update("s", { ts: [50_500n], v: [-1] })],
  ["upsert", (library) => library.upsert("s", { ts: [50_500n], v: [-1] })],
  ["deleteRange", (library) => library.deleteRange("s", { from: 50_500, to: 50_500 })],
])("correcting one row with %s moves one segment, and the pages above it", async ([, correct]) => {
  const { backend: recorded, during } = recording(backend("memory:"));
  const library = await libraryOn(recorded, { rowsPerSegment: 1000, tuning: { pageFanOut: 4 } });
  await library.write("s", counting(0, 100_000), INDEX);
  const calls = await during(() => correct(library));
  const count = (verb, kind) => calls.filter((call) => call.verb === verb && call.kind === kind).length;
  expect([count("get", "data"), count("put", "data"), count("get", "index"), count("put", "index")]).toEqual([
    1, 1, 3, 4,
  ]);
});

test("random corrections agree with a list of rows, over ties and a deep index", async () => {
  const rowsIn = fc.uniqueArray(
    fc.record({ ts: fc.bigInt(0n, 25n), key: fc.constantFrom("a", "b", "c"), v: fc.nat(2) }),
    { selector: ({ ts, key }) => `${ts}${key}`, minLength: 1, maxLength: 30, size: "max" },
  );
  const step = fc.record({
    op: fc.constantFrom("upsert", "upsert by index", "update", "deleteRange"),
    rows: rowsIn,
    few: fc.boolean(),
    stream: fc.boolean(),
  });
  const sorted = (rows) => rows.map((row) => ({ ...row })).sort((a, b) => Number(a.ts - b.ts));
  const property = fc.asyncProperty(
    rowsIn,
    fc.array(step, { maxLength: 8 }),
    fc.integer({ min: 1, max: 5 }),
    async (first, steps, rowsPerSegment) => {
      const library = await libraryOn(undefined, { rowsPerSegment, tuning: { pageFanOut: 2, mergeFanIn: 2 } });
      let model = sorted(first);
      await library.write("s", model, INDEX);
      for (const { op, few, stream, ...rest } of steps) {
        let rows = sorted(few ? rest.rows.slice(0, 2) : rest.rows);
        if (op === "upsert by index") rows = rows.filter((row, at) => row.ts !== rows[at - 1]?.ts);
        const [data, from, to] = [stream ? streamOf(...rows.map((row) => [row])) : rows, rows[0].ts, rows.at(-1).ts];
        const previous = model;
        if (op.startsWith("upsert")) {
          const keyOf = ({ ts, key }) => (op === "upsert" ? `${ts}${key}` : ts);
          const fresh = new Map(rows.map((row) => [keyOf(row), row]));
          const matched = model.map(keyOf).filter((key) => fresh.has(key));
          const upserting = library.upsert("s", data, { on: op === "upsert" ? ["key"] : [] });
          if (new Set(matched).size < matched.length) await fails(upserting, "E_INVALID_ARGUMENT", "Several");
          else {
            model = sorted([...new Set([...model.map((row) => fresh.get(keyOf(row)) ?? row), ...rows])]);
            expect((await upserting).applied).toBe(fc.stringify(model) !== fc.stringify(previous));
          }
        } else {
          model = sorted([...model.filter(({ ts }) => ts < from || ts > to), ...(op === "update" ? rows : [])]);
          await (op === "update" ? library.update("s", data) : library.deleteRange("s", { from, to }));
        }
        expect(await rowsOf(library, "s")).toEqual(model);
      }
    },
  );
  await fc.assert(property, { seed: 4, numRuns: sized(30, 80) });
});

test.for([true, false])("with dedup: %s, writing a table again uploads what it must", async (dedup) => {
  const { backend: recorded, during } = recording(backend("memory:"));
  const library = await libraryOn(recorded, { dedup, rowsPerSegment: 10 });
  await library.write("s", counting(0, 50), INDEX);
  const longer = counting(0, 55);
  longer.v[25] = -1;
  const calls = await during(() => library.write("s", longer, { prunePrevious: true }));
  expect(calls.filter(({ verb, kind }) => verb === "put" && kind === "data")).toHaveLength(dedup ? 2 : 6);
  expect(await valuesOf(library, "s")).toEqual(upTo(55).with(25, -1));
});
