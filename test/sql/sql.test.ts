import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import * as arrow from "apache-arrow";
import { backend, col, toRows } from "firndb";
import { sql } from "firndb/sql";
import { expect, test } from "vitest";
import { Dice } from "../support/dice.ts";
import { counting, day, fails, INDEX, libraryOn, series, upTo } from "../support/helpers.ts";
import { longTest, newFolder, PYTHON, publicData, python } from "../support/places.ts";
import { start } from "../support/processes.ts";
import { before, bytesOf, intercept, kindOf, recording } from "../support/spy.ts";
import { ROOT } from "../support/tools.ts";

const ask = async (...args) => toRows(await sql(...args));

test("symbols and columns are tables and columns, whatever their names hold", async () => {
  const library = await libraryOn();
  await library.write('x"; drop view y; --', [{ 'a "b".c': 1, key: "k" }]);
  await library.write("fx/eur.csv", [{ key: "k", select: 2 }]);
  const query =
    'with z as (select * from "fx/eur.csv") select "a ""b"".c" + "select" as total from "x""; drop view y; --" join z using (key)';
  expect(await ask(library, query)).toEqual([{ total: 3 }]);
  await fails(sql(library, "select * from nothing"), "E_NO_SUCH_SYMBOL", '"nothing"');
  await fails(sql(library, 'select nope from "fx/eur.csv"'), "E_INVALID_ARGUMENT", "nope");
  await fails(sql(library, "select * from fx/eur"), "E_INVALID_ARGUMENT", "double quotes");
  await library.write("twins", [{ a: 1, A: 2 }]);
  await fails(sql(library, "select A from twins"), "E_SCHEMA", '"A"');
});

test("values go through unchanged", async () => {
  const library = await libraryOn();
  const row = {
    ts: 1700000000000000001n,
    big: 2n ** 63n - 1n,
    price: "-0.10",
    date: day(1),
    text: "東京",
    bytes: Uint8Array.of(0, 255),
    nested: { list: [1.5, null] },
    map: new Map([["k", true]]),
  };
  await library.write("guess", [row]);
  const types = {
    ts: new arrow.TimestampNanosecond(),
    price: new arrow.Decimal(2, 20, 128),
    date: new arrow.DateDay(),
    text: new arrow.Dictionary(new arrow.Utf8(), new arrow.Int8()),
  };
  const schema = new arrow.Schema(
    (await library.describe("guess")).schema.fields.map((field) =>
      field.clone({ type: types[field.name] ?? field.type }),
    ),
  );
  await library.write("s", [row, {}], { schema });
  expect(await ask(library, "select * from s")).toEqual(toRows((await library.read("s")).table));
});

test("it fetches only the columns that it uses, from one version", async () => {
  const shared = backend("memory:");
  const writer = await libraryOn(shared, { encoding: "plain", compression: "none" });
  const { ts, v } = counting(0, 150_000);
  await writer.write("s", { ts, v, a: v, b: v }, INDEX);
  const { bytes } = await writer.describe("s");
  const { backend: recorded, during } = recording(
    before(
      shared,
      ({ key }) => kindOf(key) === "data",
      () => writer.write("s", counting(0, 1)),
    ),
  );
  const library = await libraryOn(recorded);
  const calls = await during(async () =>
    expect(await ask(library, "select count(v) as n, max(v) as v from s")).toEqual([{ n: 150_000n, v: 149_999 }]),
  );
  expect(bytesOf(calls, "get", "data") / bytes).toBeCloseTo(0.25, 2);
  expect(
    await ask(library, "select count(*) as n, max(y.b) as b from s x join s y on x.a = y.v + 1", { asOf: 0 }),
  ).toEqual([{ n: 149_999n, b: 149_998 }]);
  expect(await ask(library, "select count(*) as n from s")).toEqual([{ n: 1n }]);
});

test("the engine reaches no file, and runs one SELECT", async () => {
  const [library, file] = [await libraryOn(), join(newFolder(), "own.csv")];
  await library.write("s", series("d1:1"));
  writeFileSync(file, "a\n1\n");
  await fails(sql(library, `select * from read_csv('${file}')`), "E_INVALID_ARGUMENT", "disabled");
  await fails(sql(library, `select * from '${file}'`), "E_NO_SUCH_SYMBOL");
  for (const query of [`copy s to '${file}.out'`, "set enable_external_access = true", "select 1; select 2", "selec 1"])
    await fails(sql(library, query), "E_INVALID_ARGUMENT");
  expect(existsSync(`${file}.out`)).toBe(false);
  expect(
    await ask(library, "select current_setting('enable_external_access') as open, current_setting('TimeZone') as zone"),
  ).toEqual([{ open: false, zone: "UTC" }]);
  await fails(
    sql(library, "select count(*) from range(100000000000000) where range % 7 = 9", {
      signal: AbortSignal.timeout(200),
    }),
    "E_ABORTED",
  );
});

test.for(["right", "full"])("an ASOF %s join is the left one with the other side's unmatched rows", async (side) => {
  const library = await libraryOn();
  const dice = new Dice(1);
  const sorted = (rows) => rows.map(({ x, y }) => `${x} ${y}`).sort();
  const rowsAt = (days) => days.map((n, id) => ({ ts: day(n + 1), id, k: dice.pick([0, 1, 2, 3, null]) }));
  const schema = new arrow.Schema([
    new arrow.Field("ts", new arrow.TimestampMillisecond("UTC")),
    new arrow.Field("id", new arrow.Int32()),
    new arrow.Field("k", new arrow.Int32(), true),
  ]);
  await library.write("b", rowsAt(upTo(10)), { ...INDEX, schema });
  for (const is of [">=", ">", "<=", "<", ">=", ">="]) {
    await library.write("a", rowsAt([dice.below(5), 5 + dice.below(5)]), { ...INDEX, schema });
    const joined = (how) =>
      ask(library, `select x.id x, y.id y from a x asof ${how} join b y on x.k = y.k and x.ts ${is} y.ts`);
    const matched = await joined(side === "full" ? "left" : "");
    const others = upTo(10).filter((id) => !matched.some(({ y }) => y === id));
    expect(sorted(await joined(side))).toEqual(sorted([...matched, ...others.map((y) => ({ x: null, y }))]));
  }
  await fails(sql(library, `from a asof ${side} join b using (id)`), "E_INVALID_ARGUMENT", "times or floats");
  expect(await ask(library, "select count(*) n from a asof left join b using (id)")).toEqual([{ n: 2n }]);
});

test.skipIf(!PYTHON)("an ASOF join of WTI and Brent is pandas' merge_asof", async (context) => {
  const [library, paths] = [await libraryOn(), {}];
  for (const name of ["wti", "brent"]) {
    paths[name] = publicData(context, `csv/${name}-daily.csv`);
    const records = readFileSync(paths[name], "utf8")
      .trim()
      .split("\r\n")
      .slice(1)
      .map((line) => line.split(","));
    await library.write(
      name,
      records.map(([date, price]) => ({ ts: new Date(date), price: Number(price) })),
      INDEX,
    );
  }
  const script = `
import pandas as pd
wti, brent = (pd.read_csv(input[name], parse_dates=["Date"], float_precision="round_trip") for name in ("wti", "brent"))
joined = pd.merge_asof(wti, brent, on="Date")
print(json.dumps([[str(date)[:10], a, None if b != b else b] for date, a, b in joined.itertuples(index=False)]))`;
  const rows = await ask(
    library,
    "select strftime(w.ts, '%Y-%m-%d') as day, w.price as wti, b.price as brent from wti w asof left join brent b on w.ts >= b.ts order by w.ts",
  );
  expect(rows.map(Object.values)).toEqual(python(script, paths));
  expect(rows).toHaveLength(10_226);
});

test("a query never runs on a table that only seems empty", async () => {
  const library = await libraryOn();
  await library.write("t", [{ x: 3 }]);
  const query =
    "with recursive r(n) as (select 1 union all select n + 1 from r where not exists (select 1 from t where x = n)) select max(n) as n from r";
  expect(await ask(library, query, { signal: AbortSignal.timeout(20_000) })).toEqual([{ n: 3 }]);
});

test("parameters stay values, whatever they hold", async () => {
  const library = await libraryOn();
  const text = "'; drop view s; -- \0 $1 ?";
  await library.write(
    "s",
    [
      { ts: day(1), text },
      { ts: day(2), text: "other" },
    ],
    INDEX,
  );
  expect(await ask(library, "select ts from s where text = ? and ts < ?", { params: [text, day(2)] })).toEqual([
    { ts: BigInt(day(1)) * 1000n },
  ]);
  const params = {
    big: 2n ** 63n - 1n,
    large: 2 ** 40,
    half: 0.5,
    no: null,
    yes: true,
    bytes: Uint8Array.of(1),
    list: [1, 2 ** 40, null],
    none: [],
  };
  const names = Object.keys(params).map((name) => `$${name} as "${name}"`);
  expect(await ask(library, `select ${names}`, { params })).toEqual([
    { ...params, large: 2n ** 40n, list: [1n, 2n ** 40n, null] },
  ]);
  expect(
    await ask(library, "select count(*) as n from s where text in $list", { params: { list: ["other", "x"] } }),
  ).toEqual([{ n: 1n }]);
  await fails(sql(library, "select ?, ?", { params: [1] }), "E_INVALID_ARGUMENT", "no value for", "$2");
  await fails(sql(library, "select $a", { params: { a: 1, b: 2 } }), "E_INVALID_ARGUMENT", "$b");
  for (const value of [undefined, {}, new Date(Number.NaN), 2n ** 200n, "\ud800", [1, "a"]])
    await fails(sql(library, "select ?", { params: [value] }), "E_INVALID_ARGUMENT", "params");
});

test("`tables` names panels, ranges and old versions, and hides a symbol of the same name", async () => {
  const library = await libraryOn();
  await library.write("px/a", series("d1:1 d2:2"), INDEX);
  await library.write("px/b", series("d2:20"), INDEX);
  await library.upsert("px/a", series("d2:3"));
  await library.write("old", series("d1:99"));
  const tables = {
    old: { symbol: "px/a", asOf: 0 },
    Px: { prefix: "px/", symbolColumn: "id", range: { from: day(2) } },
    unused: { symbol: "never" },
  };
  expect(
    await ask(library, 'select old.v as was, n.v from old join "px/a" n using (ts) where old.v <> n.v', { tables }),
  ).toEqual([{ was: 2, v: 3 }]);
  expect(
    await ask(library, "select id, v from px where v in (select v from PX) order by id", { tables, asOf: 0 }),
  ).toEqual([
    { id: "px/a", v: 2 },
    { id: "px/b", v: 20 },
  ]);
  expect((await ask(library, "describe px", { tables })).map((row) => row.column_name)).toEqual(["id", "ts", "v"]);
  await fails(sql(library, "from unused", { tables }), "E_NO_SUCH_SYMBOL", '"unused"', '"never"');
  for (const t of [{}, { symbol: "a", prefix: "" }, { symbol: "a", missing: "skip" }, { symbol: "a", columns: [] }])
    await fails(sql(library, "from t", { tables: { t } }), "E_INVALID_ARGUMENT", "tables.t");
  await fails(
    sql(library, "from t", { tables: { t: { symbol: "old" }, T: { symbol: "old" } } }),
    "E_INVALID_ARGUMENT",
    "case",
  );
});

test("rows that are slow to come are waited for, and a failure to fetch them is the query's", async () => {
  const shared = backend("memory:");
  const writer = await libraryOn(shared, { rowsPerSegment: 3000 });
  await writer.write("s", counting(0, 9000), INDEX);
  const slow = await libraryOn(
    intercept(shared, (_, proceed) => setTimeout(15).then(proceed)),
    { tuning: { bytesInFlight: 1 } },
  );
  const query =
    "select count(*) as n, count(*) filter (v is null) as nulls, sum(if(v is null, error('padding'), 1)) as ones from s";
  expect(await ask(slow, query)).toEqual([{ n: 9000n, nulls: 0n, ones: "9000" }]);
  await shared.delete([(await writer.plan("s", { packed: true })).segments[2].key]);
  await fails(sql(slow, query), "E_CORRUPT", '"s"', "missing");
});

longTest.for([1, 2])(
  "queries on a folder end though libuv has only %d threads for them and for its files",
  async (threads) => {
    const folder = newFolder();
    await (await libraryOn(backend(folder))).write("s", counting(0, 200_000), INDEX);
    const script = `
import { open, toRows } from "firndb";
import { sql } from "firndb/sql";
const lib = await (await open(process.argv[1])).library("lib");
const tables = await Promise.all([1, 2, 3].map(() => sql(lib, "select max(v) as v from s")));
console.log(tables.map((table) => toRows(table)[0].v).join());`;
    const options = { cwd: ROOT, env: { ...process.env, UV_THREADPOOL_SIZE: String(threads) }, timeout: 60_000 };
    expect(await start(process.execPath, ["--input-type=module", "-e", script, folder], options).done).toMatchObject({
      stderr: "",
      stdout: "199999,199999,199999\n",
    });
  },
);

test("an abort at any moment is E_ABORTED", async () => {
  const library = await libraryOn();
  await library.write("s", series("d1:1"), INDEX);
  const query = `select count(*) from s, range(100000000000000) where v in (${upTo(3000)}) and range % 7 = 9`;
  for (const ms of [1, 20, 40, 60, 80, 120, 160, 240])
    await fails(sql(library, query, { signal: AbortSignal.timeout(ms) }), "E_ABORTED");
});

test("a panel of no symbols has no rows, and a query that needs its columns says why it fails", async () => {
  const options = { tables: { p: { prefix: "none/" } } };
  const library = await libraryOn();
  expect(await ask(library, "select count(symbol) as n from p", options)).toEqual([{ n: 0n }]);
  await fails(sql(library, "select close from p", options), "E_NO_SUCH_SYMBOL", '"p" has no symbol');
});

test("a time that stands for never is an infinity, and another that is out of range names its column", async () => {
  const library = await libraryOn(undefined, { rowsPerSegment: 1 });
  const never = [2n ** 63n - 1n, -(2n ** 63n)];
  const times = (type, values) => arrow.makeVector(arrow.makeData({ type, data: BigInt64Array.from(values) }));
  const [ms, ns] = [new arrow.TimestampMillisecond(), new arrow.TimestampNanosecond()];
  await library.write(
    "s",
    new arrow.Table({ ms: times(ms, never), ns: times(ns, never), far: times(ms, [2n ** 60n, 0n]) }),
  );
  const found = async (condition) =>
    (await ask(library, `select ms::varchar as t from s where ${condition}`)).map(({ t }) => t).join();
  expect(
    await Promise.all(["ms = 'infinity'", "ns::date > '2300-01-01'", "ns::date < '1500-01-01'"].map(found)),
  ).toEqual(["infinity", "infinity", "-infinity"]);
  await fails(sql(library, "select far from s"), "E_SCHEMA", '"far"');
});

test("text that would be rounded to fit a column is refused, and other text is taken", async () => {
  const library = await libraryOn();
  const types = {
    n: new arrow.Int64(),
    price: new arrow.Decimal(2, 10, 128),
    day: new arrow.DateDay(),
    ts: new arrow.TimestampMillisecond("UTC"),
    s: new arrow.Utf8(),
    f: new arrow.Float64(),
  };
  const schema = new arrow.Schema(Object.entries(types).map(([name, type]) => new arrow.Field(name, type)));
  await library.write(
    "t",
    [1, 2, 3].map((n) => ({ n, price: n, day: day(n), ts: day(n), s: `${n}.5`, f: n })),
    { schema },
  );
  const where = async (condition, ...params) =>
    (await ask(library, `select n::int as n from t where ${condition}`, { params })).map(({ n }) => n);
  for (const [condition, ...params] of [
    ["n > ?", "1.5"],
    ["n > ?", " 15e-1"],
    ["n > '1.5'"],
    ["n in (?, ?)", 3, "1.5"],
    ["n between ? and 3", "1.4"],
    ["n + ? > 3", "1.5"],
    ["n in (select n from t where n * 2 > ?) and ts > ?", "1.5", day(1)],
    ["s >= $1 and n > $1", "1.5"],
    ["n in (select * from range(9) r(k) where k > ?)", "1.5"],
    ["n in (select k from generate_series(?, 9) r(k), unnest([1]) u(j) where k * j > ?) ", 1, "1.5"],
    ["n in (with t2 as (select n, sum(n) over () s from t) select n from t2 asof join t using (n) where n > ?)", "1.5"],
    ["n in (select n from main.t where n > ?)", "1.5"],
    ["price > ?", "1.999"],
    ["day >= ?", "2024-01-01T12:00"],
    ["ts >= ?", "2024-01-01T00:00:00.0000001Z"],
  ])
    await fails(where(condition, ...params), "E_INVALID_ARGUMENT", "would be rounded");
  for (const [condition, param] of [
    ["n > ?", "1"],
    ["n > ?", "1.0"],
    ["n > ?", 1.5],
    ["n >= ?::int", "1.5"],
    ["f > ?", "1.5"],
    ["s > ?", "1.5"],
    ["price > ?", "1.990"],
    ["day > ?", "2024-01-01T00:00"],
    ["ts > ?", "2024-01-01T12:00:00.000001Z"],
  ])
    expect(await where(condition, param), condition).toEqual([2, 3]);
});

test("a table's range and filter take each symbol's own day", async () => {
  const library = await libraryOn();
  for (const [symbol, zone] of Object.entries({ ny: "America/New_York", utc: "UTC" })) {
    const schema = new arrow.Schema([new arrow.Field("ts", new arrow.TimestampMillisecond(zone))]);
    await library.write(symbol, [{ ts: "2024-03-02T02:00Z" }], { ...INDEX, schema });
  }
  for (const choice of [{ range: { to: "2024-03-01" } }, { where: col("ts").eq("2024-03-01") }])
    expect(await ask(library, "select symbol from t", { tables: { t: { prefix: "", ...choice } } })).toEqual([
      { symbol: "ny" },
    ]);
});

test("a query sees no table or setting of another, before it or beside it", async () => {
  const [first, second] = [await libraryOn(), await libraryOn()];
  await first.write("s", [{ v: 1 }]);
  await second.write("s", [{ v: 2 }]);
  const views = "(select list(view_name) from duckdb_views() where not internal)";
  const answers = await Promise.all(
    upTo(8).map((n) => ask(n % 2 ? second : first, `select v, ${views} as views from s`)),
  );
  expect(answers).toEqual(upTo(8).map((n) => [{ v: 1 + (n % 2), views: ["s"] }]));
  expect(await ask(first, `select ${views} as views`)).toEqual([{ views: null }]);
  await fails(sql(first, "from query_table('s')"), "E_INVALID_ARGUMENT", "does not exist");
  await fails(sql(first, "from firn_rows(0)"), "E_INVALID_ARGUMENT", "no such table");
  await fails(sql(first, "from enable_logging()"), "E_INVALID_ARGUMENT", "locked");
  const drawn = async () => {
    await sql(first, "select setseed(0.5)");
    return (await ask(first, "select random() as r"))[0].r;
  };
  expect(await drawn()).not.toBe(await drawn());
});

test("while rows are awaited, DuckDB has no second thread that could spin", async () => {
  const library = await libraryOn();
  await library.write("s", counting(0, 100_000), INDEX);
  const threads = "select current_setting('threads') as threads, sum(v) as v from s";
  for (const _ of upTo(2)) expect(await ask(library, threads)).toEqual([{ threads: 1n, v: 4_999_950_000 }]);
});

test("in a transaction it sees that one's changes, and what it has read makes the transaction run again", async () => {
  const library = await libraryOn();
  await library.write("s", series("d1:1"), INDEX);
  await library.write("other", series("d1:10"), INDEX);
  const totals = [];
  let ended;
  await library.transaction(async (tx) => {
    await tx.append("s", series("d2:2"));
    totals.push((await ask(tx, "select sum(v) as v from (from s union all from other)"))[0].v);
    if (totals.length === 1) await library.append("other", series("d2:20"));
    ended = tx;
  });
  expect(totals).toEqual([13, 33]);
  await fails(sql(ended, "from s"), "E_INVALID_ARGUMENT", "has ended");
});

test.for([arrow.TimeUnit.NANOSECOND, arrow.TimeUnit.MILLISECOND])("a time keeps its zone (unit %i)", async (unit) => {
  const library = await libraryOn(undefined, { rowsPerSegment: 1 });
  for (const [symbol, zone] of Object.entries({ ny: "America/New_York", tokyo: "Asia/Tokyo" })) {
    const fields = [
      new arrow.Field("ts", new arrow.Timestamp(unit, zone)),
      new arrow.Field("wall", new arrow.Timestamp(unit)),
    ];
    await library.write(
      symbol,
      [1, 2].map((n) => ({ ts: day(n), wall: day(n) })),
      { ...INDEX, schema: new arrow.Schema(fields) },
    );
  }
  const zonesOf = async (query) =>
    (await sql(library, query)).schema.fields.map(({ type }) => type.timezone ?? "none").join(" ");
  expect(await zonesOf("from ny")).toBe("America/New_York none");
  expect(await zonesOf("select max(ts), max(wall) from tokyo")).toBe("Asia/Tokyo none");
  expect(await zonesOf("with t as (from ny) select date_trunc('hour', ts), ts::timestamp, wall as ts from t")).toBe(
    "America/New_York none none",
  );
  expect(await zonesOf("select a.ts, b.ts as other, greatest(a.ts, b.ts) from ny a, tokyo b")).toBe(
    "America/New_York Asia/Tokyo UTC",
  );
  expect((await sql(library, "select min(ts) from (from ny)")).getChildAt(0).get(0)).toBe(day(1).getTime());
});

test("a refused query is told why", async () => {
  const library = await libraryOn();
  await library.write("s", [{ k: "a;", v: 1 }]);
  for (const query of ["pivot s on k using sum(v);", "/* ; */ from (pivot s on k in (select 'a;') using sum(v))"])
    await fails(sql(library, query), "E_INVALID_ARGUMENT", "PIVOT needs a list");
  expect(await ask(library, "pivot s on k in ('a;') using sum(v)")).toEqual([{ "a;": 1 }]);
  await fails(sql(library, "from s; delete from s"), "E_INVALID_ARGUMENT", "exactly one");
  for (const query of ["delete from s", "with t as (from s) insert into s from t"])
    await fails(sql(library, query), "E_INVALID_ARGUMENT", "must be a SELECT");
});
