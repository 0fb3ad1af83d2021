// Ranges, rows and columns, and what a read costs.
import { DateDay, Field, Float64, Schema, Timestamp, TimestampNanosecond, TimeUnit, Uint64 } from "apache-arrow";
import fc from "fast-check";
import { backend, toRows } from "firndb";
import { describe, expect, test } from "vitest";
import {
  counting,
  day,
  fails,
  INDEX,
  libraryOn,
  rowsOf,
  series,
  untimed,
  upTo,
  valuesOf,
} from "../../../support/helpers.ts";
import { longTest, sized } from "../../../support/places.ts";
import { bytesOf, recording } from "../../../support/spy.ts";

async function indexedBy(type, times) {
  const library = await libraryOn();
  const schema = new Schema([new Field("ts", type), new Field("v", new Float64())]);
  await library.write(
    "s",
    times.map((ts, v) => ({ ts, v })),
    { ...INDEX, schema },
  );
  return (range) => valuesOf(library, "s", { range });
}

describe("a range", () => {
  test("tells nanoseconds apart", async () => {
    const within = await indexedBy(new TimestampNanosecond("UTC"), [1700000000000000001n, 1700000000000000002n]);
    expect(await within({ from: 1700000000000000002n })).toEqual([1]);
    expect(await within({ from: "2023-11-14T22:13:20.000000002Z" })).toEqual([1]);
    expect(await within({ before: "2023-11-14 22:13:20.000000002" })).toEqual([0]);
    expect(await within({ to: new Date(1700000000000) })).toEqual([]);
  });

  test("reads a time without an offset in the index's zone, and a day as all of it", async () => {
    const times = [
      "2024-03-09T23:59:59",
      "2024-03-10T00:00",
      "2024-03-10T23:59:59",
      "2024-03-11T00:00",
      "2024-11-03T01:30-04:00",
    ];
    const within = await indexedBy(new Timestamp(TimeUnit.SECOND, "America/New_York"), times);
    expect(await within({ from: "2024-03-10", to: "2024-03-10" })).toEqual([1, 2]);
    expect(await within({ from: "2024-03-10T05:00Z", before: "2024-03-11" })).toEqual([1, 2]);
    expect(await within({ from: "2024-03-09T23:59:59.5", to: "2024-03" })).toEqual([1, 2, 3]);
    await fails(within({ from: "2024-03-10T02:30" }), "E_INVALID_ARGUMENT", "skip");
    await fails(within({ from: "2024-11-03T01:30" }), "E_INVALID_ARGUMENT", "twice");
  });

  test("on dates works before 1970, and without a zone is in UTC", async () => {
    const within = await indexedBy(new DateDay(), ["1958-03-01", "1969-12-31", "1970-01-01"]);
    expect(await within({ to: "1969-12-31" })).toEqual([0, 1]);
    expect(await within({ from: "1969-12-31T00:00:01" })).toEqual([2]);
    expect(await within({ before: new Date(0) })).toEqual([0, 1]);
  });

  test("on integers takes numbers and bigints by exact value", async () => {
    const within = await indexedBy(new Uint64(), [1n, 2n, 2n ** 63n, 2n ** 64n - 1n]);
    expect(await within({ from: 1.5, to: 2 ** 63 })).toEqual([1, 2]);
    expect(await within({ from: 2n ** 63n + 1n })).toEqual([3]);
    await fails(within({ from: new Date() }), "E_INVALID_ARGUMENT", "number or a bigint");
  });

  test.for([
    [{ from: day(2), to: day(1) }, "backwards"],
    [{ from: "2024-01-03", before: "2024-01-02" }, "backwards"],
    [{ to: day(1), before: day(2) }, "not both"],
    [{ from: 1700000000000 }, "Give a Date"],
    [{ from: "01/02/2024" }, "ISO 8601"],
    [{ from: "2024-02-30" }, "ISO 8601"],
    [{ from: new Date(Number.NaN) }, "invalid Date"],
    [{ form: day(1) }, 'Did you mean "from"'],
  ])("%o is refused", async ([range, cause]) => {
    const library = await libraryOn();
    await library.write("s", series("d1:1"), INDEX);
    await fails(library.read("s", { range }), "E_INVALID_ARGUMENT", cause);
  });
});

test("columns come as the index, then as asked, and a typo gets the nearest name", async () => {
  const library = await libraryOn();
  await library.write("s", [{ Price: 1, ts: day(1), size: 2n }], INDEX);
  const names = async (columns) => (await library.read("s", { columns })).table.schema.names;
  expect([await names(["size", "Price"]), await names([]), await names(["size", "ts", "size"])]).toEqual([
    ["ts", "size", "Price"],
    ["ts"],
    ["ts", "size"],
  ]);
  await fails(library.read("s", { columns: ["price"] }), "E_SCHEMA", '"s"', 'Did you mean "Price"?');
  await fails(library.read("s", { asof: 0 }), "E_INVALID_ARGUMENT", 'Did you mean "asOf"?');
});

test.for([false, true])(
  "range, rows, head, tail and scan agree with Array.slice (staged: %s)",
  async (includeStaged) => {
    const library = await libraryOn(undefined, { rowsPerSegment: 3, tuning: { pageFanOut: 2 } });
    const rows = upTo(50).map((v) => ({ ts: BigInt(v >> 2), v }));
    await library.write("s", includeStaged ? rows.slice(0, 30) : rows, INDEX);
    if (includeStaged) await library.stage("s", rows.slice(30));
    const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined });
    const position = maybe(fc.integer({ min: -55, max: 55 }));
    const property = fc.asyncProperty(
      maybe(fc.nat(6)),
      maybe(fc.integer({ min: 6, max: 14 })),
      position,
      position,
      fc.nat(9),
      async (from, to, start, end, n) => {
        const options = { range: { from, to }, rows: { start, end }, includeStaged };
        const expected = rows.filter(({ ts }) => ts >= (from ?? 0) && ts <= (to ?? 99)).slice(start, end);
        expect(await rowsOf(library, "s", options)).toEqual(expected);
        expect(toRows((await library.head("s", n, options)).table)).toEqual(expected.slice(0, n));
        expect(toRows((await library.tail("s", n, options)).table)).toEqual(n === 0 ? [] : expected.slice(-n));
        const scanned = [];
        for await (const batch of library.scan("s", options)) scanned.push(...toRows(batch));
        expect(scanned).toEqual(expected);
      },
    );
    await fc.assert(property, { seed: 2, numRuns: sized(25, 150) });
  },
);

describe("a read fetches", () => {
  async function recorded(options) {
    const { backend: spy, during } = recording(backend("memory:"));
    return { library: await libraryOn(spy, { ...untimed(), ...options }), during };
  }
  const cost = (calls) => ({ requests: calls.length, rounds: Math.max(...calls.map(({ round }) => round)) });

  test("only the segments and columns that it needs", async () => {
    const { library, during } = await recorded({ encoding: "plain", rowsPerSegment: 20_000, compression: "none" });
    const { ts, v } = counting(0, 200_000);
    await library.write("s", { ts, ...Object.fromEntries(upTo(19).map((n) => [`c${n}`, v])) }, INDEX);
    const share = async (work) => bytesOf(await during(work), "get", "data") / (await library.describe("s")).bytes;
    expect(await share(() => library.read("s", { range: { from: 50_000, to: 50_010 } }))).toBeCloseTo(0.1, 2);
    expect(await share(() => library.read("s", { columns: ["c9"] }))).toBeCloseTo(0.1, 2);
    expect(await share(() => library.tail("s", 5, { columns: ["c0"] }))).toBeCloseTo(0.01, 2);
    expect(await share(() => library.describe("s"))).toBe(0);
  });

  test("no further ahead of a slow scan than its budget", async () => {
    const { library, during } = await recorded({ rowsPerSegment: 1000, tuning: { bytesInFlight: 50_000 } });
    await library.write("s", counting(0, 100_000), INDEX);
    const calls = await during(async () => {
      for await (const _ of library.scan("s")) break;
    });
    expect(calls.filter(({ kind }) => kind === "data")).toHaveLength(3);
  });

  longTest("a few objects, however long the history", async () => {
    const { library, during } = await recorded();
    await library.write("s", counting(0, 100), INDEX);
    expect(cost(await during(() => library.read("s")))).toEqual({ requests: 2, rounds: 2 });
    const appends = [];
    for (const n of upTo(600, 1)) appends.push(cost(await during(() => library.append("s", counting(n * 100, 100)))));
    expect(appends.sort((a, b) => a.requests - b.requests)[400]).toEqual({ requests: 6, rounds: 3 });
    expect(cost(await during(() => library.read("s", { asOf: 0 })))).toEqual({ requests: 4, rounds: 4 });
    expect((await library.describe("s")).segments).toBeLessThan(10);
    expect(await during(() => library.listVersions("s"))).toHaveLength(7);
    expect(await valuesOf(library, "s", { asOf: 333 })).toEqual(upTo(33_400));
  });
});

test("progress counts up to the total, in writing and in reading", async () => {
  const library = await libraryOn(undefined, { rowsPerSegment: 40 });
  for (const work of [
    (onProgress) => library.write("s", counting(0, 100), { onProgress }),
    (onProgress) => library.read("s", { onProgress }),
  ]) {
    const seen = [];
    await work((progress) => seen.push(progress));
    expect(seen).toHaveLength(3);
    expect(seen.at(-1)).toMatchObject({ rows: 100, totalRows: 100 });
  }
});

test("a scan stops at an abort", async () => {
  const library = await libraryOn(undefined, { rowsPerSegment: 2 });
  await library.write("s", counting(0, 10));
  const controller = new AbortController();
  const batches = library.scan("s", { signal: controller.signal });
  await batches.next();
  controller.abort();
  await fails(batches.next(), "E_ABORTED");
});

test("each item of a batch succeeds or fails alone", async () => {
  const library = await libraryOn();
  const outcomes = (results) => results.map((result) => result.reason?.code ?? result.value.version);
  const item = (symbol, text, options) => ({ symbol, data: series(text), ...INDEX, ...options });
  expect(
    outcomes(await library.writeBatch([item("a", "d1:1"), item("b", "d2:1 d1:1"), null, item("c", "d1:1")])),
  ).toEqual([0, "E_UNSORTED", "E_INVALID_ARGUMENT", 0]);
  expect(outcomes(await library.appendBatch([item("a", "d2:2"), item("a", "d3:3"), item("c", 'd2:"x"')]))).toEqual([
    1,
    2,
    "E_SCHEMA",
  ]);
  expect(outcomes(await library.updateBatch([item("b", "d1:1"), item("b", "d1:1", { create: true })]))).toEqual([
    "E_NO_SUCH_SYMBOL",
    0,
  ]);
  expect(outcomes(await library.readBatch(["a", { symbol: "a", asOf: 0 }, "none"]))).toEqual([
    2,
    0,
    "E_NO_SUCH_SYMBOL",
  ]);
  expect(outcomes(await library.readBatch(["a"], { signal: AbortSignal.abort() }))).toEqual(["E_ABORTED"]);
});

test("a scan of no rows keeps its schema", async () => {
  const library = await libraryOn();
  await library.write("s", counting(0, 3), INDEX);
  await library.write("copy", library.scan("s", { range: { from: 9 } }), INDEX);
  expect(await library.describe("copy")).toMatchObject({ rows: 0, schema: { names: ["ts", "v"] } });
});
