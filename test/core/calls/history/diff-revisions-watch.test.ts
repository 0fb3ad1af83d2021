// diff, revisions and watch.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Utf8 } from "apache-arrow";
import fc from "fast-check";
import { backend, compact, open, sweep, toRows } from "firndb";
import { describe, expect, test } from "vitest";
import { counting, day, fails, INDEX, libraryOn, rowsOf, series, upTo } from "../../../support/helpers.ts";
import { longTest, publicData } from "../../../support/places.ts";
import { startWorker } from "../../../support/processes.ts";
import { bytesOf, recording } from "../../../support/spy.ts";

const lines = (rows) => rows.map((row) => fc.stringify({ ...row })).sort();

/** Each removed row must be there to remove. */
function applied(rows, { added, removed }) {
  const left = lines(rows);
  for (const line of lines(toRows(removed))) expect(left.splice(left.indexOf(line), 1)).toEqual([line]);
  return [...left, ...lines(toRows(added))].sort();
}

test("a diff turns one version into the other, and holds no row on both sides", async () => {
  const rows = fc.array(fc.record({ ts: fc.bigInt(0n, 5n), v: fc.constantFrom(1, Number.NaN, null) }), {
    minLength: 1,
    maxLength: 14,
    size: "max",
  });
  const property = fc.asyncProperty(rows, rows, fc.boolean(), async (first, second, indexed) => {
    const library = await libraryOn(undefined, { rowsPerSegment: 3 });
    await library.write("s", first, indexed ? { ...INDEX, sort: true } : {});
    await library[indexed ? "update" : "write"]("s", second, { sort: true });
    const range = indexed ? { from: 1, to: 4 } : undefined;
    const diff = await library.diff("s", 0, 1, { range });
    expect(applied(await rowsOf(library, "s", { asOf: 0, range }), diff)).toEqual(
      lines(await rowsOf(library, "s", { range })),
    );
    expect(lines(toRows(diff.added)).filter((line) => lines(toRows(diff.removed)).includes(line))).toEqual([]);
  });
  await fc.assert(property, { seed: 8, numRuns: 100 });
});

test("a diff looks only at the columns asked for, and across other schemas", async () => {
  const library = await libraryOn(undefined, { dynamicSchema: true });
  await library.write("s", series("d1:1 d2:2"), INDEX);
  await library.createSnapshot("snap");
  await library.upsert("s", [{ ts: day(2), v: 2, note: "checked" }]);
  await library.write("s", series('d1:"one"'));
  const sizes = async (...args) =>
    library.diff("s", ...args).then(({ added, removed }) => [added.numRows, removed.numRows]);
  expect([
    await sizes({ snapshot: "snap" }, 1),
    await sizes(0, 1, { columns: ["v"] }),
    await sizes(1, 0, { columns: ["note"] }),
    await sizes(1, 2),
    await sizes(2, 2),
  ]).toEqual([
    [1, 1],
    [0, 0],
    [1, 1],
    [1, 2],
    [0, 0],
  ]);
  await fails(library.diff("s", 0, 1, { columns: ["V"] }), "E_SCHEMA", 'Did you mean "v"');
  expect(
    toRows(await library.revisions("s", { from: day(2) }, { columns: ["note"] })).map(({ note, version }) => [
      note,
      version,
    ]),
  ).toEqual([
    [null, 0],
    ["checked", 1],
  ]);
});

longTest.for(["plain", "packed"])(
  "a one-row correction in 5 million %s rows is diffed from two segments",
  async (encoding) => {
    const { backend: recorded, during } = recording(backend("memory:"));
    const library = await libraryOn(recorded, { encoding });
    await library.write("s", counting(0, 5_000_000), INDEX);
    await library.upsert("s", { ts: [2_345_678n], v: [-1] });
    const calls = await during(async () => {
      const { added, removed } = await library.diff("s", 0, 1);
      expect([toRows(added), toRows(removed)]).toEqual([
        [{ ts: 2_345_678n, v: -1 }],
        [{ ts: 2_345_678n, v: 2_345_678 }],
      ]);
    });
    expect(new Set(calls.flatMap(({ kind, key }) => (kind === "data" ? key : []))).size).toBe(2);
    // Packed, these rows take next to no bytes, so a share of them says nothing.
    if (encoding === "plain") expect(bytesOf(calls, "get") / (await library.describe("s")).bytes).toBeLessThan(0.05);
  },
);

test("among many rows with the same bytes, a diff and a merge find the few that differ", async () => {
  const library = await libraryOn();
  const rows = upTo(9000).map((n) => ({ ts: BigInt(n >> 1), text: `row ${n}`, v: n % 7 === 0 ? null : n }));
  const changed = (at) => rows.with(at, { ...rows[at], v: -1 });
  await library.write("s", rows, INDEX);
  await (await library.createBranch("b")).write("s", changed(8999));
  await library.write("s", changed(2048).toSpliced(4500, 1));
  const { added, removed } = await library.diff("s", 0, 1);
  expect([toRows(added), toRows(removed)]).toEqual([[changed(2048)[2048]], [rows[2048], rows[4500]]]);
  await library.merge("b");
  expect(toRows((await library.read("s", { where: "v < 0" })).table).map(({ text }) => text)).toEqual([
    "row 2048",
    "row 8999",
  ]);
  expect(await library.compare("latest", { branch: "b" })).toHaveLength(1);
});

test("revisions gives each value once, with its version and times, through a compaction", async () => {
  const library = await libraryOn();
  const [first, , third] = [
    await library.write("s", series("d1:1 d2:2"), { ...INDEX, knownAt: day(5) }),
    await library.append("s", series("d3:3"), { knownAt: day(6) }),
    await library.upsert("s", series("d1:9")),
  ];
  await compact(library);
  await library.restore("s", 0);
  const rows = toRows(await library.revisions("s", { to: day(2) }));
  expect(rows.map(({ v, version }) => `${v}@${version}`)).toEqual(["1@0", "9@2", "1@3", "2@0"]);
  expect([rows[0], rows[1].knownAt]).toEqual([
    { ts: day(1), v: 1, version: 0, committedAt: first.committedAt, knownAt: day(5), author: null, message: null },
    third.committedAt,
  ]);
});

test("the CO2 vintages: each diff gives the next one, and revisions shows a month being restated", async (context) => {
  const folder = publicData(context, "vintages/co2-mm-mlo");
  const [library, vintages] = [await libraryOn(undefined, { rowsPerSegment: 100 }), []];
  for (const file of readdirSync(folder).sort().slice(1, 15)) {
    const records = readFileSync(join(folder, file), "utf8")
      .trim()
      .split("\n")
      .slice(1)
      .map((line) => line.split(","));
    vintages.push(records.map(([month, , average]) => ({ ts: new Date(month), average: Number(average) })));
    const { version } = await library.write("s", vintages.at(-1), { ...INDEX, knownAt: new Date(file.slice(3, 13)) });
    if (version > 0)
      expect(applied(vintages.at(-2), await library.diff("s", version - 1, version))).toEqual(lines(vintages.at(-1)));
  }
  const figures = vintages.map((rows, version) => [
    rows.find(({ ts }) => ts.toISOString().startsWith("2014-12"))?.average,
    version,
  ]);
  const restated = figures.filter(([figure], at) => figure !== undefined && figure !== figures[at - 1]?.[0]);
  expect(restated.length).toBeGreaterThan(1);
  expect(
    toRows(await library.revisions("s", { from: "2014-12", to: "2014-12" })).map(({ average, version }) => [
      average,
      version,
    ]),
  ).toEqual(restated);
});

describe("watch", () => {
  const QUICK = { intervalMs: 1 };
  async function take(events, count) {
    const taken = [];
    for await (const event of events) if (taken.push(event) === count) return taken;
  }
  const brief = (events) =>
    events.map((event) => (event.kind === "version" ? event.version : `delete, latest ${event.latest}`));

  test("yields each commit once and in order, from now or from after, and nothing for upkeep", async () => {
    const library = await libraryOn();
    await library.append("s", [{ v: 0 }]);
    const events = library.watch("s", QUICK);
    for (const v of upTo(9, 1)) await library.append("s", [{ v }]);
    await compact(library);
    await library.deleteVersions("s", [9]);
    await library.deleteSymbol("s");
    await library.write("s", [{ v: 0 }]);
    const seen = await take(events, 12);
    expect(brief(seen)).toEqual([...upTo(9, 1), "delete, latest 8", "delete, latest null", 10]);
    expect(await take(library.watch("s", { ...QUICK, after: 8 }), 4)).toEqual(seen.slice(8));
    expect(await take(library.watch("s", { ...QUICK, after: seen[9] }), 2)).toEqual(seen.slice(10));
    expect(brief(await take(library.watch("s", { ...QUICK, after: -1 }), 1))).toEqual([0]);
  });

  test("an idle poll is one request, before the symbol exists and after", async () => {
    const { backend: recorded, during } = recording(backend("memory:"));
    const library = await libraryOn(recorded);
    for (const start of [["list"], []]) {
      const calls = await during(() =>
        fails(library.watch("s", { ...QUICK, signal: AbortSignal.timeout(100) }).next(), "E_ABORTED"),
      );
      expect([calls.length > 3, calls.filter(({ kind }) => kind !== "ref").map(({ verb }) => verb)]).toEqual([
        true,
        start,
      ]);
      await library.write("s", [{ v: 1 }]);
    }
  });

  test("says so if a sweep has dropped what it had not seen, and not if it had", async () => {
    const library = await libraryOn();
    const pruning = () =>
      library.write("s", [{ v: 0 }], { prunePrevious: true }).then(() => sweep(library, { graceMs: 0 }));
    const events = library.watch("s", QUICK);
    for (const version of upTo(3)) {
      await pruning();
      expect((await events.next()).value.version).toBe(version);
    }
    await pruning().then(pruning);
    await fails(events.next(), "E_EXPIRED", "sweep");
    await fails(library.watch("s", { after: 2 }).next(), "E_EXPIRED");
    expect(brief(await take(library.watch("s", { after: 3 }), 1))).toEqual([4]);
  });

  test("says so if a sweep has dropped a delete between two versions", async () => {
    const library = await libraryOn();
    for (const v of upTo(2)) await library.write("s", [{ v }]);
    await library.deleteVersions("s", [1]);
    await library.write("s", [{ v: 2 }]);
    await sweep(library, { graceMs: 0 });
    await fails(library.watch("s", { after: 1 }).next(), "E_EXPIRED");
  });

  test("can be left while it waits, and takes no other symbol's event", async () => {
    const library = await libraryOn();
    for (const symbol of ["s", "t"]) await library.write(symbol, [{ v: 0 }]);
    const events = library.watch("s", { after: -1, intervalMs: 600_000 });
    await fails(library.watch("t", { after: (await events.next()).value }).next(), "E_INVALID_ARGUMENT");
    const next = events.next();
    await library.listSymbols();
    expect([(await events.return()).done, (await next).done]).toEqual([true, true]);
  });

  test("ends when the store closes", async () => {
    const store = await open("memory:");
    const library = await store.createLibrary("lib");
    const next = library.watch("quiet", { intervalMs: 600_000 }).next();
    const busy = library.watch("s", { after: -1, intervalMs: 1 });
    await library.write("s", [{ v: 1 }]);
    await busy.next();
    await store.close();
    expect([(await next).done, (await busy.next()).done]).toEqual([true, true]);
  });
});

test("diff lists the changes of columns, and revisions uses the latest names", async () => {
  const library = await libraryOn(undefined, { dynamicSchema: true });
  await library.write("s", { ts: [1n], bid: [1], ask: [2], n: Int32Array.of(3), old: [true] }, INDEX);
  await library.alter("s", { rename: { bid: "ask", ask: "bid" } });
  await library.alter("s", { drop: ["old"], add: { note: new Utf8() } });
  await library.upsert("s", [{ ts: 1n, ask: 5, n: 0.5 }], { partial: true });
  const changes = async (...args) =>
    (await library.diff("s", ...args)).columns.map(({ from, to }) =>
      [from, to].map((side) => side && `${side.name} ${side.type}`),
    );
  const swap = [
    ["bid Float64", "ask Float64"],
    ["ask Float64", "bid Float64"],
  ];
  expect(await changes(0, 1)).toEqual(swap);
  expect(await changes(1, 3)).toEqual([
    ["n Int32", "n Float64"],
    ["old Bool", null],
    [null, "note Utf8"],
  ]);
  expect(await changes(0, 3, { columns: ["ask"] })).toEqual([swap[0]]);
  expect(await changes(3, 3)).toEqual([]);
  const revisions = toRows(await library.revisions("s", {}, { columns: ["ask", "bid"] }));
  expect(revisions).toMatchObject([
    { version: 0, ask: 1, bid: 2 },
    { version: 3, ask: 5, bid: 2 },
  ]);
});

test("without an index, diff counts rows as often as they occur, in any order", async () => {
  const library = await libraryOn(undefined, { rowsPerSegment: 5 });
  const row = fc.record(
    { n: fc.constantFrom(0, 1, null), text: fc.constantFrom("", "a", null), list: fc.constantFrom([1], [1, 2]) },
    { noNullPrototype: true },
  );
  const rows = fc.array(row, { maxLength: 30, size: "max" }).map((some) => [...some, { n: 2, text: "b", list: [0] }]);
  const texts = (some) => some.map((each) => JSON.stringify(each)).sort();
  const without = (own, other) => {
    const left = texts(other);
    return texts(own).filter((text) => !left.includes(text) || !left.splice(left.indexOf(text), 1));
  };
  const property = fc.asyncProperty(rows, rows, async (before, after) => {
    const { version } = await library.write("s", before);
    await library.write("s", after);
    const { added, removed } = await library.diff("s", version, version + 1);
    expect([texts(toRows(added)), texts(toRows(removed))]).toEqual([without(after, before), without(before, after)]);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test("without an index, a diff of 400,000 rows fits a small heap", async () => {
  const env = { ...process.env, NODE_OPTIONS: "--max-old-space-size=64" };
  const { done } = startWorker("diff", { rows: 400_000 }, { env });
  expect(await done).toMatchObject({ code: 0, stdout: "1 1\n" });
});
