// What an export writes, keeps and refuses.
import { readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import {
  DurationSecond,
  Field,
  Float64,
  Int32,
  List,
  makeData,
  makeVector,
  Null,
  Table,
  TimeMillisecond,
  TimestampNanosecond,
  TimestampSecond,
  Uint64,
} from "apache-arrow";
import { backend, toRows } from "firndb";
import { exportTables } from "firndb/lake";
import { expect, test } from "vitest";
import { counting, fails, fakeClock, INDEX, libraryOn, tableOf, upTo } from "../support/helpers.ts";
import { newFolder, onSharedBackends } from "../support/places.ts";
import { firn } from "../support/processes.ts";
import { PRICES, shell } from "../support/shell.ts";
import { before, dyingAfter, keysOf } from "../support/spy.ts";
import { asTarget, everyByte, readDelta, readIceberg, sortedRows } from "./mirror-reader.ts";

const DAY_MS = 86_400_000;

async function setUp(options = {}) {
  const [library, lake] = [await libraryOn(undefined, { rowsPerSegment: 10, ...options }), backend("memory:")];
  await library.write("s", counting(0, 30), INDEX);
  const run = (more = {}, target = lake) => exportTables(library, asTarget(target), more);
  const written = async (more) => (await run(more)).tables.map(({ filesWritten }) => filesWritten);
  async function expectMirrored(symbol = "s") {
    const { table } = await library.read(symbol);
    const delta = await readDelta(lake, symbol);
    expect(delta).toMatchObject({ names: table.schema.names, rows: sortedRows(toRows(table).map(Object.values)) });
    expect(await readIceberg(lake, symbol)).toEqual(delta);
    return delta.commit;
  }
  return { library, lake, run, written, expectMirrored };
}

const times = (type, ...ticks) => new Table({ at: makeVector(makeData({ type, data: BigInt64Array.from(ticks) })) });

test("a later run writes only the segments that changed, and one that has nothing to do writes nothing", async () => {
  const { library, lake, run, written, expectMirrored } = await setUp();
  const steps = [
    [() => {}, 3],
    [() => library.append("s", counting(30, 10)), 1],
    [() => library.upsert("s", [{ ts: 15n, v: -1 }]), 1],
    [() => library.alter("s", { add: { w: new Int32() } }), 0],
    [() => library.upsert("s", [{ ts: 5n, v: 5, w: 1 }]), 1],
    [() => library.alter("s", { rename: { w: "x" } }), 1],
    [() => library.alter("s", { drop: ["x"] }), 0],
    [() => library.alter("s", { add: { x: new Int32() } }), 1],
    [() => library.alter("s", { rename: { v: "value" } }), 4],
    [() => library.deleteRange("s", { from: 30 }), 0],
  ];
  for (const [commit, [change, files]] of steps.entries()) {
    await change();
    expect([await written(), await expectMirrored()], String(change)).toEqual([[files], commit]);
  }
  await library.writeMetadata("s", 1);
  for (const expected of [["s/_firn/state.json"], []]) {
    const changed = [];
    const watched = asTarget(lake, ({ verb, key }, proceed) => {
      if (verb !== "get" && verb !== "list") changed.push(key);
      return proceed();
    });
    expect((await run({}, watched)).tables).toMatchObject([{ version: 10, filesWritten: 0 }]);
    expect(changed).toEqual(expected);
  }
});

test.each([
  ["a restore", (library) => library.restore("s", 0)],
  ["an erase", (library) => library.erase("s", "ts >= 30")],
  ["a deleted version", (library) => library.deleteVersion("s", 1)],
])(
  "a slow run cannot bring back what %s took away, though the run that overtook it had nothing to write",
  async (_, undo) => {
    const { library, lake, run, expectMirrored } = await setUp();
    await run();
    await library.append("s", counting(30, 10));
    const isSwap = ({ verb, key }) => verb !== "get" && key === "s/_firn/state.json";
    await run(
      {},
      before(lake, isSwap, () => undo(library).then(() => run())),
    );
    await expectMirrored();
  },
);

test("erased rows leave the files, the logs and the statistics once the grace period has passed", async () => {
  const clock = fakeClock();
  const { library, lake, run, expectMirrored } = await setUp({ clock });
  await library.append("s", [{ ts: 987_654_321_987n, v: 1 }]);
  await run();
  await library.erase("s", "ts > 100");
  const hasIt = async (afterMs) => {
    clock.advance(afterMs);
    await run();
    await expectMirrored();
    return (await everyByte(lake)).includes("987654321987");
  };
  expect([await hasIt(5 * DAY_MS), await hasIt(DAY_MS - 1000), await hasIt(1000)]).toEqual([true, true, false]);
});

test("a deleted or renamed symbol's table is emptied, goes after the grace period, and can come back", async () => {
  const clock = fakeClock();
  const { library, lake, run, expectMirrored } = await setUp({ clock });
  await library.write("other", [{ v: 1 }]);
  await run();
  await library.renameSymbol("s", "t");
  await library.deleteSymbol("other");
  expect(await run({ symbols: ["s", "t"] })).toMatchObject({ tables: [{ symbol: "t" }], deleted: ["s"] });
  expect([(await readDelta(lake, "s")).rows, (await readIceberg(lake, "s")).rows]).toEqual([[], []]);
  expect((await readDelta(lake, "other")).rows).toEqual(["[1]"]);
  clock.advance(DAY_MS);
  expect((await run()).deleted).toEqual(["other"]);
  expect((await keysOf(lake)).filter((key) => key.startsWith("s/"))).toEqual(["s/_firn/state.json"]);
  await library.write("s", [{ again: true }]);
  await run();
  await expectMirrored();
  await fails(run({ symbols: ["never"] }), "E_NO_SUCH_SYMBOL", '"never"');
});

test("it exports a past moment, and all of a transaction or none", async () => {
  const { library, lake, run } = await setUp();
  await library.write("t", counting(0, 30), INDEX);
  await library.createSnapshot("then");
  const both = () =>
    library.appendBatch(
      ["s", "t"].map((symbol) => ({ symbol, data: counting(30, 1) })),
      { atomic: true },
    );
  const overtaken = before(lake, ({ verb, key }) => verb === "put" && key.startsWith("s/data/"), both);
  const versions = async (...args) => (await run(...args)).tables.map(({ version }) => version);
  expect([await versions({}, overtaken), await versions(), await versions({ asOf: { snapshot: "then" } })]).toEqual([
    [0, 0],
    [1, 1],
    [0, 0],
  ]);
  await library.write("later", [{ v: 1 }]);
  await run({ symbols: ["later"] });
  await fails(run({ symbols: ["later"], asOf: { snapshot: "then" } }), "E_NO_SUCH_SYMBOL", '"later" at that moment');
  await fails(run({ asOf: "2020-01-01" }), "E_NO_SUCH_SYMBOL", "at that moment");
  expect([(await readDelta(lake, "t")).rows.length, (await readDelta(lake, "later")).rows.length]).toEqual([30, 1]);
});

test("killed after any request, it leaves a whole table, and the next run writes no file twice", async () => {
  let calls = 1;
  for (; ; calls++) {
    const { library, lake, run, written, expectMirrored } = await setUp();
    await run();
    await library.upsert("s", [
      { ts: 1n, v: -1 },
      { ts: 11n, v: -1 },
    ]);
    const dying = dyingAfter(lake, calls, ({ verb }) => verb === "put" || verb === "delete");
    if (!(await dying.cutsShort(() => run({ graceMs: 0 }, dying.backend)))) break;
    for (const read of [readDelta, readIceberg])
      expect([0, 2]).toContain((await read(lake, "s")).rows.filter((row) => row.endsWith("-1]")).length);
    const stored = (await keysOf(lake)).filter((key) => key.startsWith("s/data/2-")).length;
    expect([await written({ graceMs: 0 }), await expectMirrored()]).toEqual([[2 - stored], 1]);
    expect((await keysOf(lake)).filter((key) => key.startsWith("s/data/"))).toHaveLength(3);
  }
  expect(calls).toBeGreaterThan(12);
});

test("nanoseconds are exported only if microseconds hold them, unless the caller chooses", async () => {
  const { library, lake, run } = await setUp();
  await library.write("fine", times(new TimestampNanosecond("UTC"), -1n, 2000n));
  await fails(run(), "E_SCHEMA", /"fine".*"at".*23:59:59.999999999Z.*`nanoseconds`.*other tables are up to date/);
  expect([await readDelta(lake, "fine"), (await readDelta(lake, "s")).commit]).toEqual([undefined, 0]);
  await run({ nanoseconds: "integer" });
  expect((await readDelta(lake, "fine")).rows).toEqual(["[-1]", "[2000]"]);
  await run({ nanoseconds: "truncate" });
  expect(await everyByte(lake)).toContain("1969-12-31T23:59:59.999999Z");
  await fails(run(), "E_SCHEMA", "only microseconds");
  await library.write("fine", times(new TimestampSecond(), 2n ** 62n));
  await fails(run(), "E_SCHEMA", "microseconds cannot reach");
});

test.for([
  [{ odd: [new Uint64(), [1n]] }, /"odd".*Uint64/],
  [{ odd: [new TimeMillisecond(), [1]] }, /"odd".*Delta has no type for Time32/],
  [{ odd: [new List(new Field("item", new DurationSecond(), true)), [[1n]]] }, /"odd".*Duration/],
  [{ odd: [new Null(), [null]] }, /"odd".*only ever held nulls/],
  [{ a: [new Float64(), [1]], A: [new Float64(), [1]] }, /"a" and "A" differ only in case/],
])("a column that a format lacks is refused by name, and nothing is written: %#", async ([columns, message]) => {
  const { library, lake, run } = await setUp();
  await library.write("s", tableOf(columns));
  await fails(run(), "E_SCHEMA", '"s"', message);
  expect(await keysOf(lake)).toEqual([]);
});

test.for([
  "s/_delta_log/00000000000000000001.json",
  "s/metadata/v2.metadata.json",
  "s/metadata/00002-5c0f.metadata.json",
  "t/part-0.parquet",
])("it refuses a target to which something else has added %s, and leaves that", async (key) => {
  const { library, lake, run } = await setUp();
  await run();
  await lake.put(key, Buffer.from("{}"));
  const keys = (await keysOf(lake)).filter((each) => each[0] === key[0]);
  await library.writeBatch(["s", "t"].map((symbol) => ({ symbol, data: [{ v: 1 }] })));
  await fails(run({ graceMs: 0 }), "E_CONFLICT", "Something else has written", key.slice(2));
  expect((await keysOf(lake)).filter((each) => each[0] === key[0])).toEqual(keys);
});

test.for([
  ["s/_delta_log/00000000000000000001.json", "Delta"],
  ["s/metadata/v2.metadata.json", "Iceberg"],
])("it refuses for good if another writer takes %s first", async ([key, format]) => {
  const { library, lake, run } = await setUp();
  await run();
  await library.append("s", counting(30, 1));
  const raced = before(
    lake,
    (call) => call.key === key,
    () => lake.put(key, Buffer.from("{}")),
  );
  for (const target of [raced, lake]) await fails(run({}, target), "E_CONFLICT", `${format} commit is not Firn's`);
});

test("a target serves one line of one library, and must be empty at first", async () => {
  const { library, lake, run } = await setUp();
  await lake.put("report.csv", Buffer.from("x"));
  await fails(run(), "E_CONFLICT", '"report.csv"');
  await lake.delete(["report.csv"]);
  await run();
  await fails(exportTables(await libraryOn(), asTarget(lake)), "E_CONFLICT", "another library");
  await fails(
    exportTables(await library.createBranch("b"), asTarget(lake)),
    "E_CONFLICT",
    "the main line of this library",
  );
  await fails(exportTables(library, "memory:"), "E_INVALID_ARGUMENT", "a folder or a bucket");
  const { bytes } = await lake.get("s/_firn/state.json");
  await lake.put("s/_firn/state.json", Buffer.from(String(Buffer.from(bytes)).replace('"rows":10', '"rows":11')));
  await fails(run(), "E_CORRUPT", "state.json");
});

test("a lost file of rows is written again, and a folder that has moved gets new paths", async () => {
  const [{ library }, folder] = [await setUp(), newFolder()];
  const [from, to] = [join(folder, "from"), join(folder, "to")];
  await exportTables(library, from);
  await backend(from).delete([`s/data/${readdirSync(join(from, "s/data"))[0]}`]);
  renameSync(from, to);
  const [{ filesWritten, iceberg }] = (await exportTables(library, to)).tables;
  expect([filesWritten, iceberg]).toEqual([1, `file://${to}/s/metadata/v2.metadata.json`]);
  expect((await readIceberg(backend(to), "s")).rows).toHaveLength(30);
});

onSharedBackends((newUrl) => {
  test("the command exports, also from three processes at once", async () => {
    const [{ cwd, ok, refused }, target] = [shell(), newUrl()];
    for (const symbol of ["px/wti", "px/brent", "other"]) await ok(`write ${symbol} - --index Date`, PRICES);
    const runs = await Promise.all(upTo(3).map(() => firn(["export", "--prefix", "px/", "--to", target], { cwd })));
    for (const each of runs)
      expect(each).toMatchObject({
        code: 0,
        stderr: "",
        stdout: expect.stringMatching(/^px\/wti +0 +[01] +\S+\/px.wti$/m),
      });
    const lake = backend(target);
    expect(await readDelta(lake, "px.brent")).toMatchObject({
      commit: 0,
      names: ["Date", "Price"],
      rows: { length: 3 },
    });
    await ok("rm px/wti --yes");
    expect(JSON.parse(await ok(["export", "--to", target, "--grace", "0", "--json"]))).toMatchObject({
      tables: [
        { symbol: "other", filesWritten: 1 },
        { symbol: "px/brent", filesWritten: 0 },
      ],
      deleted: ["px/wti"],
    });
    expect(await readDelta(lake, "px.wti")).toBeUndefined();
    expect(await refused("export --to .firn")).toMatch("Something else has written");
    await lake.close?.();
  });
});
