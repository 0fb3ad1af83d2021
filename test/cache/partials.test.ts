// A cached partial aggregate answers only the question that made it.
import { rmSync } from "node:fs";
import { Float64, Int32, Int64, TimestampMillisecond, TimestampNanosecond } from "apache-arrow";
import { col, lit } from "firndb";
import { expect, test } from "vitest";
import { FUNCTIONS } from "../../packages/core/src/rows/compute/reducers.ts";
import { cachedLibrary, entriesIn, expectSameTable, minute, onCaches, trades } from "../support/caches.ts";
import { counting, fails, INDEX, tableOf, upTo } from "../support/helpers.ts";
import { newFolder } from "../support/places.ts";
import { ALWAYS_THREADS } from "../support/segments.ts";

const SEGMENTS = { rowsPerSegment: 1000 };
const SUM = { values: { x: ["a", "sum"] } };
const BARS = { every: "1d", ...SUM };

/** Twice, so that the second answer comes from what the first has stored. */
async function expectSame({ direct, cached }, ask) {
  const { table } = await ask(direct);
  for (let n = 0; n < 2; n++) expectSameTable((await ask(cached)).table, table);
}

const aggregate = (options) => (library) => library.aggregate("s", options);

/** Each differs from some other in one detail. */
const QUESTIONS = [
  SUM,
  { values: { x: ["b", "sum"] } },
  { values: { x: ["a", "max"] } },
  ...["b", "c"].map((weights) => ({ values: { x: ["a", "weightedMean", weights] } })),
  { ...SUM, by: ["venue"] },
  BARS,
  { ...BARS, every: "6h" },
  { ...BARS, timeZone: "Asia/Tokyo" },
  { ...BARS, offset: "2h" },
  { ...BARS, closed: "end" },
  { ...SUM, rows: { start: 10, end: 2500 } },
  { ...SUM, range: { from: minute(10), to: minute(2500) } },
  { ...SUM, range: { from: minute(20), to: minute(2400) } },
  ...[2, 3, 0, -0].map((factor) => ({
    compute: { d: lit(1).div(col("a").abs().mul(factor)) },
    values: { x: ["d", "max"] },
  })),
  ...[
    col("a").gt(0),
    col("a").lt(0),
    col("a").gt(0).not(),
    col("a").gt(0).and(col("b").gt(0)),
    col("a").gt(0).or(col("b").gt(0)),
    col("a").lt(Infinity),
    col("a").lt(-Infinity),
    col("ts").gt(minute(1500)),
    col("ts").gt(minute(1600)),
    col("ts").gt(minute(1600)).or(col("a").gt(0)),
    col("venue").isIn(["X"]),
    col("venue").isIn(["X", null]),
    col("venue").matches(/x/i),
    col("venue").matches(/x/),
    col("venue").matches(/y/i),
  ].map((where) => ({ ...SUM, where })),
];

onCaches((setUp) => {
  test("no question gets another's partials", async () => {
    const both = await setUp(SEGMENTS);
    await both.direct.write("s", trades(0, 3000), INDEX);
    for (const question of QUESTIONS) await expectSame(both, aggregate(question));
  });

  test.for([{}, ALWAYS_THREADS])("every function gives the same from a stored partial, under %o", async (tuning) => {
    const both = await setUp({ ...SEGMENTS, tuning });
    await both.direct.write("s", trades(0, 3000), INDEX);
    const values = {
      ...Object.fromEntries(
        FUNCTIONS.map((fn) => [fn, ["a", fn, ...({ quantile: [0.9], weightedMean: ["b"] }[fn] ?? [])]]),
      ),
      ...Object.fromEntries(["min", "last", "countDistinct"].map((fn) => [`text ${fn}`, ["venue", fn]])),
    };
    for (const grouping of [{}, { every: "5h", by: ["venue"] }])
      await expectSame(both, aggregate({ ...grouping, values }));
    expect(both.logged.debug.at(-1)).toBe('Cache, to aggregate "s": hits 3, misses 0.');
  });

  test("a name that an alter gives to another column finds none of the old partials", async () => {
    const both = await setUp(SEGMENTS);
    await both.direct.write("s", trades(0, 2000), INDEX);
    const changes = [{ rename: { a: "b", b: "a" } }, { drop: ["a"] }, { add: { a: new Float64() } }];
    await expectSame(both, aggregate(BARS));
    for (const change of changes) {
      await both.direct.alter("s", change);
      if (!change.drop) await expectSame(both, aggregate(BARS));
    }
  });

  test("a type that a dynamic schema has widened finds none of the old partials", async () => {
    const both = await setUp({ dynamicSchema: true });
    for (const [type, value] of [
      [new Int32(), 3],
      [new Float64(), 0.5],
    ]) {
      await both.direct.append("s", tableOf({ a: [type, [value, value]] }));
      await expectSame(both, aggregate({ by: ["a"], ...SUM }));
    }
  });

  test("a panel's symbols, units and zones each have their own partials", async () => {
    const both = await setUp();
    const write = (symbol, type) =>
      both.direct.write(
        symbol,
        tableOf({ ts: [type, upTo(40).map((n) => +minute(n * 60))], a: [new Int64(), upTo(40).map(BigInt)] }),
        INDEX,
      );
    await write("ny", new TimestampMillisecond("America/New_York"));
    await write("tokyo", new TimestampNanosecond("Asia/Tokyo"));
    await both.direct.copySymbol("ny", "twin");
    await expectSame(both, (library) => library.aggregate("ny", BARS));
    for (const symbols of [["ny"], ["ny", "twin"], ["ny", "tokyo"]])
      await expectSame(both, (library) => library.aggregateMany({ symbols, by: ["symbol"], ...BARS }));
    await both.direct.renameSymbol("ny", "nyc");
    await expectSame(both, (library) => library.aggregateMany({ prefix: "", by: ["symbol"], ...BARS }));
  });

  test("a table that has grown, or gained a column, is read only where it is new", async () => {
    const both = await setUp({ ...SEGMENTS, dynamicSchema: true });
    await both.direct.write("s", trades(0, 5000), INDEX);
    await both.cached.aggregate("s", BARS);
    await both.direct.append("s", { ...trades(5000, 2), extra: [1, 2] });
    expect(await both.fetchedBy(() => both.cached.aggregate("s", BARS))).toHaveLength(1);
    // Each old segment is one hit. The new one misses its partial and its rows.
    expect(both.logged.debug.at(-1)).toBe('Cache, to aggregate "s": hits 5, misses 2.');
    await expectSame(both, aggregate(BARS));
  });

  test("a first aggregate of more rows than the cache holds keeps its partials", async () => {
    const { direct, cached, fetchedBy } = await setUp({ rowsPerSegment: 2000, maxBytes: 250_000 });
    await direct.write("s", trades(0, 20_000), INDEX);
    await cached.aggregate("s", BARS);
    await cached.read("s");
    expect(await fetchedBy(() => cached.aggregate("s", BARS))).toEqual([]);
  });
});

test.for([
  ["range", (from, to) => ({ range: { from, to } })],
  ["filter", (from, to) => ({ where: col("ts").between(from, to).and(col("a").gt(0)) })],
])("a period that moves as a %s reads only the segments at its ends", async ([, period]) => {
  const dir = newFolder();
  const both = await cachedLibrary({ dir }, SEGMENTS);
  await both.direct.write("s", trades(0, 8000), INDEX);
  await both.cached.aggregate("s", { ...BARS, ...period(minute(100), minute(7100)) });
  for (const path of entriesIn(dir)) if (path.endsWith(".rows")) rmSync(path);
  const later = aggregate({ ...BARS, ...period(minute(200), minute(7200)) });
  expect(new Set((await both.fetchedBy(() => later(both.cached))).map(({ key }) => key)).size).toBe(2);
  await expectSame(both, later);
});

test("a partial with very many groups is not kept", async () => {
  const dir = newFolder();
  const { direct, cached } = await cachedLibrary({ dir }, { rowsPerSegment: 700_000 });
  await direct.write("s", counting(0, 700_000));
  const summaries = () => entriesIn(dir).filter((path) => path.endsWith(".summary"));
  const { table } = await cached.aggregate("s", { by: ["ts"], values: { x: ["v", "sum"], y: ["v", "mean"] } });
  expect([table.numRows, summaries().length]).toEqual([700_000, 0]);
  await cached.aggregate("s", { values: { x: ["v", "sum"] } });
  expect(summaries()).toHaveLength(1);
});

test("an aggregate that only hits can still be aborted, and reports its progress", async () => {
  const { direct, cached } = await cachedLibrary({}, { rowsPerSegment: 10, tuning: { bytesInFlight: 1 } });
  await direct.write("s", trades(0, 100), INDEX);
  await cached.aggregate("s", SUM);
  let rows;
  await cached.aggregate("s", { ...SUM, onProgress: (progress) => (rows = progress.rows) });
  expect(rows).toBe(100);
  const stop = new AbortController();
  const onProgress = (progress) => progress.rows > 0 && stop.abort();
  await fails(cached.aggregate("s", { ...SUM, signal: stop.signal, onProgress }), "E_ABORTED");
});
