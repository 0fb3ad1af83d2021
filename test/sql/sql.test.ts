import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as arrow from "apache-arrow";
import { backend, col, toRows } from "firndb";
import { sql } from "firndb/sql";
import { expect, test } from "vitest";
import { counting, day, fails, INDEX, libraryOn, series, upTo } from "../support/helpers.ts";
import { newFolder, PYTHON, publicData, python } from "../support/places.ts";
import { before, bytesOf, kindOf, recording } from "../support/spy.ts";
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
  const writer = await libraryOn(shared, { compression: "none" });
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

test.skipIf(!PYTHON)(
  "on three million flights, a filter, a mean by origin and bars in Chicago are pandas' answers",
  async () => {
    const file = join(newFolder(), "flights.arrow");
    const script = `
import pandas as pd, pyarrow.parquet as pq
table = pq.read_table(input["from"])
with pa.ipc.new_file(input["to"], table.schema) as writer:
    writer.write_table(table)
flights = table.to_pandas()
late = flights[(flights.delay > 60) & flights.origin.isin(["ORD", "SFO"])]
local = flights.set_index(flights.date.dt.tz_localize("UTC").dt.tz_convert("America/Chicago"))
def bars(rule):
    found = local.delay.resample(rule).agg(["count", "sum", "max"])
    return [[int(start.timestamp()), *map(int, row)] for start, row in found.iterrows() if row["count"]]
means = flights.groupby("origin").delay.mean()
print(json.dumps({"late": [len(late), int(late.distance.sum())], "means": list(means.items()), "1d": bars("D"), "1mo": bars("MS")}))`;
    const expected = python(script, {
      from: join(ROOT, "node_modules/vega-datasets/data/flights-3m.parquet"),
      to: file,
    });
    const library = await libraryOn();
    expect((await library.write("s", readFileSync(file), { index: "date", sort: true })).rows).toBe(3_000_000);

    const late = toRows(
      (
        await library.read("s", {
          where: col("delay")
            .gt(60)
            .and(col("origin").isIn(["ORD", "SFO"])),
        })
      ).table,
    );
    expect([late.length, late.reduce((sum, { distance }) => sum + Number(distance), 0)]).toEqual(expected.late);
    const means = toRows(
      (await library.aggregate("s", { by: ["origin"], values: { delay: ["delay", "mean"] } })).table,
    );
    expect(means.map(Object.values)).toEqual(
      expected.means.map(([origin, mean]) => [origin, expect.closeTo(mean, 10)]),
    );
    for (const every of ["1d", "1mo"]) {
      const values = Object.fromEntries(["count", "sum", "max"].map((fn) => [fn, ["delay", fn]]));
      const { table } = await library.aggregate("s", { every, timeZone: "America/Chicago", values });
      expect(
        upTo(table.numRows).map((row) => [
          table.get(row).date / 1000,
          ...Object.values(toRows(table)[row]).slice(1).map(Number),
        ]),
      ).toEqual(expected[every]);
    }
  },
);

test("a query never runs on a table that only seems empty", async () => {
  const library = await libraryOn();
  await library.write("t", [{ x: 3 }]);
  const query =
    "with recursive r(n) as (select 1 union all select n + 1 from r where not exists (select 1 from t where x = n)) select max(n) as n from r";
  expect(await ask(library, query, { signal: AbortSignal.timeout(20_000) })).toEqual([{ n: 3 }]);
});
