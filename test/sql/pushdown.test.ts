// What a query fetches. Whatever it leaves out must never change its answer.
import * as arrow from "apache-arrow";
import { backend, col, toRows } from "firndb";
import { sql } from "firndb/sql";
import { expect, test, vi } from "vitest";
import { Feed } from "../../packages/sql/src/feed.ts";
import { Dice } from "../support/dice.ts";
import { counting, INDEX, libraryOn, upTo } from "../support/helpers.ts";
import { sized } from "../support/places.ts";
import { recording } from "../support/spy.ts";

const HOUR_NS = 3_600_000_000_000n;
const START_NS = 1_704_067_200_000_000_000n;
const INDEXES = [
  new arrow.TimestampNanosecond("Asia/Tokyo"),
  new arrow.TimestampNanosecond(),
  new arrow.TimestampMillisecond("America/Chicago"),
  new arrow.TimestampSecond(),
];
const COLUMNS = {
  f: [new arrow.Float64(), [-1.5, 0, 0.1, 2, Infinity, Number.NaN]],
  g: [new arrow.Float32(), [Math.fround(0.1), 2, 2 ** 24]],
  n: [new arrow.Int64(), [-1n, 0n, 2n, 2n ** 53n + 1n]],
  d: [new arrow.Decimal(2, 20, 128), ["-1.50", "0.10", "2.00"]],
  k: [new arrow.Dictionary(new arrow.Utf8(), new arrow.Int8()), ["", "A", "a", "é", "2"]],
  day: [new arrow.DateDay(), [1, 2, 3].map((n) => new Date(Date.UTC(2024, 0, n)))],
};
const NUMBERS = [
  "0",
  "2",
  "-1.5",
  "0.1",
  "1e-1",
  "16777217",
  "9007199254740992",
  "9007199254740993e0",
  "'2'",
  "'0.1'",
  "'nan'::double",
  "0.1::float",
  "1 + 1",
  "null",
  2,
  0.1,
  2n ** 53n + 1n,
];
const TIMES = [
  ...[
    "'2024-01-02'",
    "'2024-01-02 06:00'",
    "'2024-01-02 09:00:00+09'",
    "'2024-01-02 00:00:00.000000001'",
    "date '2024-01-02'",
  ],
  ...[
    "timestamp '2024-01-02 06:00'",
    "timestamptz '2024-01-02 00:00:00-06'",
    "date '2024-01-01' + interval 30 hour",
    "null",
  ],
  ...[new Date("2024-01-02T06:00Z"), { text: "2024-01-02" }, { text: "2024-01-02 09:00:00+09" }],
];
const TEXTS = [
  "''",
  "'a'",
  "'A'",
  "'é'",
  "'b'",
  "'a' collate nocase",
  "null",
  { text: "a" },
  { text: "' or 1 = 1 --" },
];
const AGGREGATES = ["count(", "count(distinct ", "min(", "max(", "min(", "max(", "sum(", "avg("];
const SUBJECTS = {
  ts: TIMES,
  "ts::date": TIMES,
  "ts::timestamptz": TIMES,
  day: TIMES,
  f: NUMBERS,
  G: NUMBERS,
  n: NUMBERS,
  d: NUMBERS,
  "id::double": NUMBERS,
  k: TEXTS,
};

async function twoSymbols(dice, index, target) {
  const library = await libraryOn(target, { rowsPerSegment: 2 });
  const schema = new arrow.Schema(
    [["ts", [index]], ["id", [new arrow.Int32()]], ...Object.entries(COLUMNS)].map(
      ([name, [type]]) => new arrow.Field(name, type, true),
    ),
  );
  for (const symbol of ["left", "right"]) {
    const rows = upTo(10).map((id) => {
      const ns = START_NS + BigInt(id + 1) * 6n * HOUR_NS + dice.pick([0n, 0n, 1n, -1n]);
      const cells = Object.entries(COLUMNS).map(([name, [, values]]) => [name, dice.pick([...values, null])]);
      return {
        ts: index.unit === arrow.TimeUnit.NANOSECOND ? ns : new Date(Number((ns + 1n) / 1_000_000n)),
        id,
        ...Object.fromEntries(cells),
      };
    });
    await library.write(symbol, rows, { ...INDEX, schema });
  }
  return library;
}

/** A query on the tables `a` and `b`, with its parameters. */
function queryOf(dice) {
  const params = [];
  const constant = (choices) => {
    const picked = dice.pick(choices);
    return typeof picked === "string" ? picked : `$${params.push(picked.text ?? picked)}`;
  };
  function condition(aliases, depth = 0) {
    if (depth < 2 && dice.chance(0.45)) {
      const [first, second] = [condition(aliases, depth + 1), condition(aliases, depth + 1)];
      return `${dice.chance(0.1) ? "not" : ""} (${first} ${dice.pick(["and", "and", "or"])} ${second})`;
    }
    const name = dice.pick(Object.keys(SUBJECTS));
    const [subject, value] = [dice.pick(aliases) + name, () => constant(SUBJECTS[name])];
    const operator = dice.pick(["=", "<", "<=", ">", ">=", "<>"]);
    return dice.pick([
      () => `${subject} ${operator} ${value()}`,
      () => `${subject} ${operator} ${value()}`,
      () => `${value()} ${operator} ${subject}`,
      () => `${subject} between ${value()} and ${value()}`,
      () => `${subject} in (${value()}, ${value()})`,
      () => `${subject} is ${dice.pick(["", "not"])} null`,
    ])();
  }
  const [one, both] = [() => condition([""]), () => condition(["x.", "y."])];
  const other = dice.pick(["a", "b"]);
  const side = () => dice.pick(["", "left", "right", "full"]);
  const asOfSide = dice.pick(["", "", "left", "left", "right", "full"]);
  const key = dice.pick(["k", "n", "d", "day", "f", "id % 3", "upper(k)", "day::timestamp", "k is null"]);
  const aggregate = () =>
    dice.chance(0.2) ? "count(*)" : `${dice.pick(AGGREGATES)}${dice.pick(["id", "n", "n", "d", "f", "g", "k", "ts"])})`;
  const aggregates = () => `${aggregate()}, ${aggregate()}`;
  const query = dice.pick([
    () => `select id from a where ${one()}`,
    () => `select id from a where ${one()}`,
    () => `select x.id, y.id from a x ${side()} join ${other} y on x.n = y.n where ${both()}`,
    () =>
      `select x.id, y.id from a x ${side()} join ${other} y on x.id = y.id + 1 left join b z on z.k = y.k where ${both()} and z.id is null`,
    () => `select x.id, y.id from a x ${side()} join ${other} y using (n) where n > ${constant(NUMBERS)} and ${both()}`,
    () => `select x.id, y.id from a x asof ${dice.pick(["", "left"])} join ${other} y on x.ts > y.ts where ${both()}`,
    () =>
      `select x.id, z.id from a x join a y using (n, ts) ${side()} join b z on z.id = x.id + 3 where n > ${constant(NUMBERS)}`,
    () => `select x.id, y.id from a x positional join ${other} y where ${both()}`,
    () =>
      `select x.id from a x ${dice.pick(["semi", "anti"])} join ${other} y on x.k = y.k and x.id < y.id where ${one()}`,
    () => `select id from a where ${one()} and n in (select n from ${other} where ${one()})`,
    () => `select id from a x where not exists (select 1 from ${other} y where y.k = x.k and ${both()})`,
    () => `select id, (select count(*) from ${other}) from a where ${one()}`,
    () => `select id from a where ${one()} union all select id + 100 from ${other} where ${one()}`,
    () => `select id from (select * from a limit ${constant(["0", "3", 4])} offset ${dice.below(3)}) where ${one()}`,
    () => `(select id from a limit 3) union all (select ${dice.pick(["id", "max(id)"])} from ${other} limit 2)`,
    () => `select id from (select id, -f as f, n from a) where f > ${constant(NUMBERS)}`,
    () => `select f from a x(ts, f, id) where f > ${constant(NUMBERS)}`,
    () => `select id from a where ${one()} union all select id from query_table('a')`,
    () => `select * from a where ${one()} ${dice.pick(["", "limit 3", "limit 2 offset 1", "offset 4"])}`,
    () => `select k, ts as t, day, g, d, a.id from a where ${one()} and ${one()}`,
    () => `select ${aggregates()} from a where ${one()}`,
    () =>
      `select ${key}, ${aggregates()} from a ${dice.pick(["", `where ${one()}`])} group by ${dice.pick(["1", "all", `rollup (${key})`])}`,
    () =>
      `select ${key}, sum(n) as n from a where ${one()} group by 1 having count(*) > 1 or min(id) < 4 order by n, 1 limit 2`,
    () => `select distinct ${key} from a where ${one()}`,
    () =>
      `select x.id, y.id from a x asof ${asOfSide} join b y using (${dice.pick(["", "k,", "n, k,"])} ts) where ${condition(["x."])}`,
    () =>
      `select x.id, y.id from a x asof ${asOfSide} join b y on ${dice.pick(["", "x.k = y.k and", "y.id = x.n and"])} ${dice.pick(["x.ts >= y.ts", "x.ts < y.ts", "y.ts >= x.ts", "y.ts < x.ts"])} where x.id between ${dice.between(0, 5)} and ${dice.between(4, 9)}`,
  ])();
  return { query, params };
}

/** Gives a function that runs a query twice, and says whether it was refused, answered, or answered from fewer segments. */
async function comparing(dice, index = dice.pick(INDEXES)) {
  const { backend: recorded, during } = recording(backend("memory:"));
  const library = await twoSymbols(dice, index, recorded);
  async function outcome(query, params, [first, second]) {
    const tables = { [first]: { symbol: "left" }, [second]: { symbol: "right" } };
    let rows;
    const calls = await during(() =>
      sql(library, query, { params, tables }).then(
        (table) => {
          const cells = toRows(table).map((row) => Object.values(row).join());
          // DuckDB numbers repeated names in another way in a subquery.
          rows = [table.schema.fields.join().replace(/:(\d)/g, "_$1"), ...cells.sort()];
        },
        (error) => expect(error.code, error.message).toBe("E_INVALID_ARGUMENT"),
      ),
    );
    return { rows, segments: new Set(calls.filter(({ kind }) => kind === "data").map(({ key }) => key)).size };
  }
  return async ({ query, params }) => {
    const wholes = `with a as (select * from whole_a), b as (select * from whole_b) select * from (${query})`;
    const whole = await outcome(wholes, params, ["whole_a", "whole_b"]);
    // A row that is never fetched cannot make a cast fail.
    if (!whole.rows) return "refused";
    const pushed = await outcome(query, params, ["a", "b"]);
    expect(pushed.rows, `${query} with ${params}`).toEqual(whole.rows);
    return pushed.segments < whole.segments ? "spared" : "answered";
  };
}

test("a query gives the same rows as it does on tables that have been fetched whole", async () => {
  const tally = { spared: 0, answered: 0, refused: 0 };
  for (const seed of upTo(sized(10, 300))) {
    const dice = new Dice(seed);
    const compare = await comparing(dice);
    for (const _ of upTo(12)) tally[await compare(queryOf(dice))]++;
  }
  expect(tally.answered + tally.spared).toBeGreaterThan(3 * tally.refused);
  expect(tally.spared).toBeGreaterThan((tally.answered + tally.spared) / 8);
}, 1_200_000);

test("so does one for each case in which a condition must not decide, or must be widened", async () => {
  const compare = await comparing(new Dice(2), INDEXES[0]);
  for (const query of [
    "select id from a where f > 1",
    "select id from a where g = 0.1",
    "select id from a where n = 9007199254740992e0",
    "select id from a where ts::date = '2024-01-02'",
    "select id from a where ts::timestamptz in (timestamptz '2024-01-01 06:00', timestamptz '2024-01-01 12:00', timestamptz '2024-01-01 18:00', timestamptz '2024-01-02', timestamptz '2024-01-02 06:00')",
    "select x.id from a x left join b y on x.id = y.id where y.k is null",
    "select x.id, y.id from a x asof join b y on x.ts > y.ts where y.id = 3",
    "select x.id, y.id from a x positional join b y where y.id > 4",
    "select x.id from a x semi join b y on x.id = y.id + 5 where id > 4",
    "select id, y.k from a x full join b y using (id) where id is null or x.n = 2",
    "select x.id, z.id from a x join a y using (id) left join b z on z.id = x.id - 5 where id > 6",
    "select id, (select count(*) from a) from a where id = 1",
    "select id from a where id = 1 union all select id from query_table('a')",
    "select f from a x(ts, f, id) where f > 5",
    "select max(id) from a limit 1",
  ])
    expect(await compare({ query }), query).not.toBe("refused");
});

test("Firn answers a plain filter, a count and a group-by without handing DuckDB the rows", async () => {
  const library = await libraryOn(undefined, { rowsPerSegment: 5000 });
  const rows = upTo(15_000);
  const data = { ...counting(0, 15_000), key: rows.map((n) => `k${n % 3}`), n: Int32Array.from(rows) };
  await library.write("s", data, INDEX);
  const takes = vi.spyOn(Feed.prototype, "take");
  const handed = async (query) => {
    takes.mockClear();
    const answer = toRows(await sql(library, query)).slice(0, 1);
    return [...answer, takes.mock.results.reduce((sum, { value }) => sum + (value?.rows ?? 0), 0)];
  };
  expect(await handed("select count(*) from s")).toEqual([{ "count_star()": 15_000n }, 1]);
  expect(await handed("select n from s where key <> 'k0' and v > 7000.5")).toEqual([{ n: 7001 }, 0]);
  expect(await handed("select key, sum(n) as n, max(v) from s where n < 7 group by all order by n desc")).toEqual([
    { key: "k0", n: "9", "max(v)": 6 },
    3,
  ]);
  expect(await handed("select count(*) as n from s where key like '%1'")).toEqual([{ n: 5000n }, 3]);
  // A sum of floats depends on its order.
  expect(await handed("select sum(v) as v from s")).toEqual([{ v: 112_492_500 }, 15_000]);
  takes.mockRestore();
});

test("an ASOF join fetches the right side's rows for the left side's times, and each key's last before them", async () => {
  const { backend: recorded, during } = recording(backend("memory:"));
  const library = await libraryOn(recorded, { rowsPerSegment: 100 });
  const quotes = upTo(4000).map((n) => ({ ts: BigInt(n), key: n === 1950 ? "rare" : "usual", bid: n }));
  await library.write("quotes", quotes, INDEX);
  await library.write(
    "trades",
    [2550n, 2560n].map((ts, at) => ({ ts, key: at ? "rare" : "usual" })),
    INDEX,
  );
  const joined = async (query) => {
    let table;
    const calls = await during(async () => {
      table = await sql(library, `select bid from trades t asof join quotes q ${query} order by t.ts`);
    });
    return [
      ...table.getChild("bid"),
      new Set(calls.filter(({ key }) => /data\/quotes/.test(key)).map(({ key }) => key)).size,
    ];
  };
  expect(await joined("using (ts)")).toEqual([2550, 2560, 1]);
  expect(await joined("on t.ts < q.ts")).toEqual([2551, 2561, 1]);
  expect(await joined("using (key, ts)")).toEqual([2550, 1950, expect.toSatisfy((segments) => segments < 15)]);
  expect(await joined("using (key, ts) where t.ts < 2555")).toEqual([2550, 1]);
});

test("simple conditions and a LIMIT decide which segments are fetched", async () => {
  const { backend: recorded, during } = recording(backend("memory:"));
  const library = await libraryOn(recorded, { rowsPerSegment: 4800 });
  const { v } = counting(0, 48_000);
  const rows = {
    ts: Array.from(v, (n) => new Date(Date.UTC(2024, 0, 1) + n * 18_000)),
    v,
    key: Array.from(v, (n) => `k${Math.floor(n / 4800)}`),
  };
  for (const symbol of ["p/a", "p/b"]) await library.write(symbol, rows, INDEX);
  const tables = {
    s: { symbol: "p/a" },
    p: { prefix: "p/" },
    late: { symbol: "p/a", range: { from: "2024-01-09" }, where: col("key").gt("k8z") },
  };
  const cases = [
    ["select count(*) from s where ts >= '2024-01-03' and ts < '2024-01-04'", [], 4800n, 1],
    ["select count(*) from s where ts::date = ?", [new Date("2024-01-03")], 4800n, 1],
    ["select count(*) from s where ts >= $1::date and ts < $1::date + interval 1 day", ["2024-01-03"], 4800n, 1],
    ["select count(*) from s where key in ('k1', ?) or v = 7", ["k9"], 9601n, 3],
    [
      "select count(*) from s x join s y on x.v = y.v - 9600 where x.key = 'k0' and y.v between 9601 and 9610",
      [],
      10n,
      2,
    ],
    ["select count(v) from p where symbol = 'p/b' and v > 47000", [], 999n, 1],
    ["select min(v) from late", [], 43_200, 1],
    ["select v from s limit 5", [], 0, 1],
    ["select v from s limit 1 offset ?", [4800], 4800, 1],
    ["select v + 1 from s where v % 2 = 1 limit 5", [], 2, 1],
    ["select v from p limit 5", [], 0, [1, 2]],
    ["select v from s order by v desc limit 1", [], 47_999, 10],
  ];
  for (const [query, params, first, segments] of cases) {
    let table;
    const calls = await during(async () => {
      table = await sql(library, query, { params, tables });
    });
    const fetched = new Set(calls.filter(({ kind }) => kind === "data").map(({ key }) => key));
    expect([Object.values(toRows(table)[0])[0], fetched.size], query).toEqual([
      first,
      expect.toBeOneOf([segments].flat()),
    ]);
  }
});
