// Filters and aggregates, against a model that goes row by row.
import * as arrow from "apache-arrow";
import fc from "fast-check";
import { backend, col, toRows } from "firndb";
import { describe, expect, test } from "vitest";
import { Dice } from "../../../support/dice.ts";
import { counting, day, fails, INDEX, libraryOn, rowsOf, upTo, valuesOf } from "../../../support/helpers.ts";
import { sized } from "../../../support/places.ts";
import { ALWAYS_PACKED, ALWAYS_THREADS } from "../../../support/segments.ts";
import { bytesOf, recording } from "../../../support/spy.ts";

const field = (name, type) => new arrow.Field(name, type, true);
const BIG = 2n ** 53n;
const COLUMNS = {
  float: [new arrow.Float64(), [-1.5, -0, 0, 1, 2 ** 53, Infinity, Number.NaN]],
  small: [new arrow.Int8(), [-128, 0, 1, 127]],
  big: [new arrow.Int64(), [-BIG - 1n, -1n, 0n, BIG, BIG + 1n]],
  unsigned: [new arrow.Uint64(), [0n, 1n, 2n ** 58n]],
  text: [new arrow.Utf8(), ["", "a", "abcdefg", "abcdefh", "é"]],
  tag: [new arrow.Dictionary(new arrow.Utf8(), new arrow.Int8()), ["", "a", "b"]],
  flag: [new arrow.Bool(), [true, false]],
};
const schema = new arrow.Schema([
  field("ts", new arrow.Int64()),
  ...Object.entries(COLUMNS).map(([name, [type]]) => field(name, type)),
]);
const NUMBERS = [
  ...["float", "small", "big", "unsigned"].flatMap((name) => COLUMNS[name][1]),
  0.5,
  300,
  -Infinity,
  2n ** 70n,
];

const cells = Object.fromEntries(
  Object.entries(COLUMNS).map(([name, [, values]]) => [name, fc.constantFrom(...values, null)]),
);
const tables = fc
  .array(fc.record(cells), { maxLength: 25, size: "max" })
  .map((rows) => rows.map((row, at) => ({ ts: BigInt(at), ...row })));

// JavaScript compares numbers and bigints by exact value, and NaN as IEEE does.
const OPERATORS = {
  eq: (a, b) => a <= b && a >= b,
  ne: (a, b) => !(a <= b && a >= b),
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
};
const unless = (value, truth) => (value === null ? null : truth);

/** Pairs of a filter and what it says of a row: true, false, or null for unknown. */
const { filter: filters } = fc.letrec((tie) => ({
  filter: fc.oneof({ maxDepth: 3 }, tie("leaf"), tie("leaf"), tie("not"), tie("both")),
  not: tie("filter").map(([filter, says]) => [filter.not(), (row) => unless(says(row), !says(row))]),
  both: fc
    .tuple(tie("filter"), tie("filter"), fc.boolean())
    .map(([[a, saysA], [b, saysB], isOr]) => [
      isOr ? a.or(b) : a.and(b),
      (row) => ([saysA(row), saysB(row)].includes(isOr) ? isOr : unless(saysA(row), unless(saysB(row), !isOr))),
    ]),
  leaf: fc.constantFrom(...Object.keys(COLUMNS)).chain((name) => {
    const isText = name === "text" || name === "tag";
    const literal = fc.constantFrom(
      ...(isText ? [...COLUMNS.text[1], "abcdef", "z"] : name === "flag" ? [true, false] : NUMBERS),
    );
    return fc.oneof(
      fc
        .tuple(fc.constantFrom(...Object.keys(OPERATORS)), literal)
        .map(([op, value]) => [col(name)[op](value), (row) => unless(row[name], OPERATORS[op](row[name], value))]),
      fc
        .tuple(literal, literal)
        .map(([least, most]) => [
          col(name).between(least, most),
          (row) => unless(row[name], row[name] >= least && row[name] <= most),
        ]),
      fc
        .array(fc.option(literal), { maxLength: 7 })
        .map((values) => [
          col(name).isIn(values),
          (row) =>
            unless(
              row[name],
              values.some((value) => value !== null && OPERATORS.eq(row[name], value)) ||
                (values.includes(null) ? null : false),
            ),
        ]),
      fc.constant([col(name).isNull(), (row) => row[name] === null]),
      ...(isText
        ? [fc.constant([col(name).matches(/^A|é/gi), (row) => unless(row[name], /^a|é/.test(row[name]))])]
        : []),
    );
  }),
}));

const WAYS = Object.entries({
  plain: { encoding: "plain" },
  packed: ALWAYS_PACKED,
  "packed, on workers": { ...ALWAYS_PACKED, tuning: { ...ALWAYS_PACKED.tuning, ...ALWAYS_THREADS } },
});

async function holding(rows, options) {
  const library = await libraryOn(undefined, options);
  await library.write("s", rows, { ...INDEX, schema });
  return library;
}

test.for(WAYS)("filters agree with the model, in read, head, tail and scan: %s", async ([, way]) => {
  const property = fc.asyncProperty(
    tables,
    fc.constantFrom(1, 3, 100),
    fc.boolean(),
    fc.array(filters, { minLength: 12, maxLength: 12 }),
    fc.nat(8),
    async (rows, rowsPerSegment, dynamicSchema, cases, from) => {
      const library = await holding(rows, { ...way, rowsPerSegment, dynamicSchema });
      for (const [where, says] of cases) {
        const expected = rows.filter((row) => row.ts >= from && says(row) === true);
        expect(await rowsOf(library, "s", { where, range: { from } })).toEqual(expected);
      }
      const [where, says] = cases[0];
      const [options, times] = [
        { where, columns: [] },
        rows.filter((row) => says(row) === true).map(({ ts }) => ({ ts })),
      ];
      const scanned = [];
      for await (const batch of library.scan("s", options)) scanned.push(...toRows(batch));
      const ends = [await library.head("s", 2, options), await library.tail("s", 4, options)].map(({ table }) =>
        toRows(table),
      );
      expect([scanned, ...ends]).toEqual([times, times.slice(0, 2), times.slice(-4)]);
    },
  );
  await fc.assert(property, { seed: 6, numRuns: sized(8, 100) });
});

test("filters agree with the model over many stripes, stored or staged", async () => {
  const rows = fc.sample(fc.record(cells), { seed: 9, numRuns: 20_003 }).map((row, at) => ({ ts: BigInt(at), ...row }));
  const [stored, staged] = [await holding(rows, { encoding: "packed" }), await libraryOn()];
  await staged.stage("s", (await stored.read("s")).table, INDEX);
  for (const [where, says] of fc.sample(filters, { seed: 9, numRuns: sized(25, 60) })) {
    const expected = rows.flatMap((row) => (says(row) === true ? row.ts : [])).join();
    for (const library of [stored, staged]) {
      const { table } = await library.read("s", { where, columns: [], includeStaged: true });
      expect(table.getChild("ts").toArray().join()).toBe(expected);
    }
  }
});

test("decimals and nanoseconds compare exactly, and a day is all of it", async () => {
  const library = await libraryOn(undefined, { rowsPerSegment: 1 });
  const exact = new arrow.Schema([
    field("at", new arrow.TimestampNanosecond("Asia/Tokyo")),
    field("price", new arrow.Decimal(2, 30, 128)),
    field("v", new arrow.Float64()),
  ]);
  const rows = [
    [1700000000000000001n, "0.10"],
    [1700000000000000002n, "90071992547409930.01"],
    [1700100000000000000n, "-3.00"],
  ];
  await library.write(
    "s",
    rows.map(([at, price], v) => ({ at, price, v })),
    { schema: exact },
  );
  const matching = (where) => valuesOf(library, "s", { where });
  const [at, price] = [col("at"), col("price")];
  const found = [
    at.gt(1700000000000000001n),
    at.eq("2023-11-15"),
    at.le(new Date(1700000000000)),
    price.eq(0.1),
    price.gt(90071992547409930n),
    price.lt("0.101"),
    price.eq(-3),
  ];
  expect(await Promise.all(found.map(matching))).toEqual([[1, 2], [0, 1], [], [0], [1], [0, 2], [2]]);
});

test("a filter never changes, and a wrong one fails before any row is fetched", async () => {
  const { backend: recorded, during } = recording(backend("memory:"));
  const library = await libraryOn(recorded);
  await library.write("s", [{ ts: day(1), v: 1, Name: "a" }], INDEX);
  const [list, time] = [[1], day(1)];
  const where = col("v").isIn(list).and(col("ts").eq(time));
  where.not();
  list.pop();
  time.setTime(0);
  expect(await valuesOf(library, "s", { where })).toEqual([1]);
  const calls = await during(async () => {
    for (const wrong of [
      col("name").eq("a"),
      col("v").eq("1"),
      col("Name").gt(1),
      col("ts").gt(5),
      col("v").matches(/1/),
    ])
      await fails(library.read("s", { where: wrong }), "E_SCHEMA");
    await fails(library.read("s", { where: (row) => row.v > 1 }), "E_INVALID_ARGUMENT", "col(");
    await fails(library.aggregate("s", { values: { x: ["Name", "sum"] } }), "E_SCHEMA", "no sum");
    await fails(library.aggregate("s", { values: { x: ["v", "average"] } }), "E_INVALID_ARGUMENT", '"mean"');
    await fails(library.aggregate("s", { every: "1 day", values: {} }), "E_INVALID_ARGUMENT", "every");
  });
  expect(calls.filter(({ kind }) => kind === "data")).toEqual([]);
  expect(() => col("v").eq(null)).toThrow("isNull");
});

test("statistics skip segments, and the other columns are fetched only if a row matched", async () => {
  const { backend: recorded, during } = recording(backend("memory:"));
  const library = await libraryOn(recorded, { encoding: "plain", rowsPerSegment: 20_000, compression: "none" });
  const { ts, v } = counting(0, 200_000);
  await library.write("s", { ts, v, even: v.map((n) => (n % 10) * 2), other: v }, INDEX);
  const share = async (where) =>
    bytesOf(await during(() => library.read("s", { where })), "get", "data") / (await library.describe("s")).bytes;
  expect(await share(col("v").between(50_000, 50_001))).toBeCloseTo(0.1, 2);
  expect(await share(col("even").eq(5))).toBeCloseTo(0.25, 2);
  expect([await share(col("even").lt(99).not()), await share(col("v").isNull())]).toEqual([0, 0]);
});

test("filters and aggregates see staged rows, old versions, and columns that came later", async () => {
  const library = await libraryOn(undefined, { dynamicSchema: true });
  await library.write("s", { ts: [1n, 2n], v: Int8Array.of(1, 2) }, INDEX);
  await library.append("s", [{ ts: 3n, v: 2.5, late: "x" }]);
  await library.stage("s", [{ ts: 4n, v: 4, late: "x" }], INDEX);
  expect(await valuesOf(library, "s", { where: col("late").isNull().and(col("v").gt(1.5)) })).toEqual([2]);
  expect(await valuesOf(library, "s", { where: col("late").eq("x"), columns: ["v"], includeStaged: true })).toEqual([
    2.5, 4,
  ]);
  const total = async (options) =>
    toRows((await library.aggregate("s", { values: { v: ["v", "sum"] }, ...options })).table)[0].v;
  expect([await total({ asOf: 0 }), await total({ includeStaged: true, range: { from: 2 } })]).toEqual([3n, 8.5]);
});

describe("aggregate", () => {
  const rank = (value) => (value === null ? 2 : Number.isNaN(value) ? 1 : 0);
  const order = (a, b) => rank(a) - rank(b) || (a < b ? -1 : a > b ? 1 : 0);
  const total = (values) => values.reduce((a, b) => a + b);
  const MODEL = {
    count: (values) => BigInt(values.length),
    sum: (values, name) => total(name === "float" ? values : values.map(BigInt)),
    mean: (values, name) => Number(MODEL.sum(values, name)) / values.length,
    min: (values) => values.find(Number.isNaN) ?? values.toSorted(order)[0],
    max: (values) => values.toSorted(order).at(-1),
    first: (values) => values[0],
    last: (values) => values.at(-1),
    std(values) {
      const offsets = values.map((value) => Number(value - values[0]));
      return values.length < 2
        ? null
        : Math.sqrt(
            total(offsets.map((offset) => (offset - total(offsets) / values.length) ** 2)) / (values.length - 1),
          );
    },
  };
  const pairs = [
    ...["float", "small", "big", "unsigned"].flatMap((name) => Object.keys(MODEL).map((fn) => [name, fn])),
    ...["text", "tag", "flag"].flatMap((name) => ["count", "min", "max", "first", "last"].map((fn) => [name, fn])),
  ];
  const values = Object.fromEntries(pairs.map((pair) => [pair.join(" "), pair]));
  const roughly = (value) => (typeof value === "number" ? Number(value.toPrecision(9)) + 0 : value);

  test.for(WAYS)("agrees with the model: %s", async ([, way]) => {
    const property = fc.asyncProperty(
      tables,
      fc.constantFrom(1, 3, 100),
      fc.subarray(Object.keys(COLUMNS), { maxLength: 3 }),
      fc.option(filters),
      async (all, rowsPerSegment, by, filter) => {
        // Beside 2^53, the model's plain sum of floats would lose what a compensated one keeps.
        const rows = all.map((row) => ({ ...row, float: row.float === 2 ** 53 ? 7 : row.float }));
        const groups = new Map(by.length === 0 ? [["", []]] : []);
        for (const row of rows.filter((each) => !filter || filter[1](each) === true)) {
          const key = by.map((name) => (row[name] === null ? "null" : `"${row[name]}"`)).join();
          groups.set(key, [...(groups.get(key) ?? []), row]);
        }
        const expected = [...groups.values()]
          .sort(([a], [b]) => by.reduce((found, name) => found || order(a[name], b[name]), 0))
          .map((group) => [
            ...by.map((name) => group[0][name]),
            ...pairs.map(([name, fn]) => {
              const present = group.map((row) => row[name]).filter((value) => value !== null);
              return present.length === 0 && fn !== "count" ? null : MODEL[fn](present, name);
            }),
          ]);
        const { table } = await (await holding(rows, { ...way, rowsPerSegment })).aggregate("s", {
          by,
          values,
          where: filter?.[0],
        });
        expect(toRows(table).map((row) => Object.values(row).map(roughly))).toEqual(
          expected.map((row) => row.map(roughly)),
        );
      },
    );
    await fc.assert(property, { seed: 7, numRuns: sized(10, 80) });
  });

  test("gives the same for packed and plain columns of many stripes, under any range and filter", async () => {
    const dice = new Dice(8);
    let ms = 0;
    const rows = upTo(30_000).map(() => {
      ms += dice.pick([0, 0, 1000, 7000]);
      const cells = Object.entries(COLUMNS).map(([name, [, choices]]) => [name, dice.pick([...choices, null])]);
      return { ts: new Date(ms), ...Object.fromEntries(cells), float: dice.below(9000) / 100, unsigned: 1n, big: 2n };
    });
    const timed = new arrow.Schema(schema.fields.with(0, field("ts", new arrow.TimestampMillisecond())));
    const libraries = [
      await libraryOn(undefined, { encoding: "plain", rowsPerSegment: 1000 }),
      await libraryOn(undefined, ALWAYS_PACKED),
    ];
    for (const library of libraries) await library.write("s", rows, { ...INDEX, schema: timed });
    const property = fc.asyncProperty(
      fc.record({
        by: fc.subarray(["small", "text", "tag", "flag"], { maxLength: 2 }),
        every: fc.constantFrom(undefined, "30m", "1h", "1d"),
        range: fc.record({ from: fc.nat(ms / 2).map((from) => new Date(from)) }, { requiredKeys: [] }),
        where: fc.option(
          filters.map(([filter]) => filter),
          { nil: undefined },
        ),
      }),
      async (options) => {
        const results = await Promise.all(libraries.map((library) => library.aggregate("s", { ...options, values })));
        const [plain, packed] = results.map(({ table }) => toRows(table).map((row) => Object.values(row).map(roughly)));
        expect(packed).toEqual(plain);
      },
    );
    await fc.assert(property, { seed: 8, numRuns: sized(3, 25) });
  });

  test("copes with many groups, and sums integers and decimals exactly or not at all", async () => {
    const library = await libraryOn(undefined, { rowsPerSegment: 3000 });
    await library.write("s", {
      key: upTo(30_000).map((n) => (n % 1501 === 0 ? null : `k${n % 1501}`)),
      v: upTo(30_000),
    });
    const groups = toRows(
      (await library.aggregate("s", { by: ["key"], values: { first: ["v", "first"], most: ["v", "max"] } })).table,
    );
    expect([groups.length, groups[0], groups.at(-1)]).toEqual([
      1501,
      { key: "k1", first: 1, most: 28_520 },
      { key: null, first: 0, most: 28_519 },
    ]);
    const sumOf = async (type, v) =>
      library
        .write("t", { v }, { schema: new arrow.Schema([field("v", type)]) })
        .then(() => library.aggregate("t", { values: { v: ["v", "sum"] } }))
        .then(({ table }) => toRows(table)[0].v);
    expect(await sumOf(new arrow.Int64(), [2n ** 62n, 2n ** 62n, -(2n ** 62n), 1n])).toBe(2n ** 62n + 1n);
    expect(await sumOf(new arrow.Decimal(2, 3, 128), ["9.99", "9.99", "0.10"])).toBe("20.08");
    await fails(sumOf(new arrow.Int64(), [2n ** 62n, 2n ** 62n]), "E_LIMIT", "9223372036854775808");
  });

  test.for([1, 7, 5000])("sums of many rows are exact, with runs of %s rows in a group", async (run) => {
    const [library, dice] = [await libraryOn(), new Dice(run)];
    const key = new Int32Array(20_001).map((_, row) => Math.floor(row / run) % 3);
    const big = BigInt64Array.from(key, () => BigInt.asIntN(50, BigInt(`0x${dice.id()}`)));
    // A plain sum would lose every small value.
    const float = Float64Array.from(key, (_, row) => (row === 0 ? 2 ** 60 : row === 20_000 ? -(2 ** 60) : 0.25));
    await library.write("s", { key, big, float });
    const { table } = await library.aggregate("s", { by: ["key"], values: { big: ["big", "sum"] } });
    expect(toRows(table)).toEqual(upTo(3).map((n) => ({ key: n, big: total(big.filter((_, row) => key[row] === n)) })));
    expect(toRows((await library.aggregate("s", { values: { v: ["float", "sum"] } })).table)).toEqual([{ v: 4999.75 }]);
  });

  test("gives every function's answer for more groups than are finished at once", async () => {
    const library = await libraryOn(undefined, { rowsPerSegment: 7000 });
    const keyOf = (n) => (n * 7919) % 9001;
    const rows = upTo(18_002).map((n) => ({
      key: keyOf(n),
      float: n,
      big: BigInt(n),
      text: n < 9001 || n % 2 ? null : `t${n}`,
    }));
    await library.write("s", rows);
    const asked = pairs.filter(([name]) => name in rows[0]);
    const { table } = await library.aggregate("s", {
      by: ["key"],
      values: Object.fromEntries(asked.map((pair) => [pair.join(" "), pair])),
    });
    const expected = upTo(9001).map((n) => [
      keyOf(n),
      ...asked.map(([name, fn]) => {
        const present = [rows[n][name], rows[n + 9001][name]].filter((value) => value !== null);
        return present.length === 0 && fn !== "count" ? null : MODEL[fn](present, name);
      }),
    ]);
    const text = (all) => all.map((row) => row.map(roughly).join()).join("\n");
    expect(text(toRows(table).map(Object.values))).toBe(text(expected.sort(([a], [b]) => a - b)));
  });

  test("std tells large integers and decimals apart", async () => {
    const library = await libraryOn(undefined, { rowsPerSegment: 2 });
    const rows = [0n, 1n, 2n].map((n) => ({ big: 2n ** 60n + n, price: `100000000000000.0${n}` }));
    await library.write("s", rows, {
      schema: new arrow.Schema([field("big", new arrow.Int64()), field("price", new arrow.Decimal(2, 20, 128))]),
    });
    const { table } = await library.aggregate("s", { values: { big: ["big", "std"], price: ["price", "std"] } });
    expect(toRows(table)).toEqual([{ big: 1, price: expect.closeTo(0.01, 12) }]);
  });

  test.for([
    ["America/New_York", "2024-03-09T05:00Z", 71, "1d", ["03-09T05:00 24", "03-10T05:00 23", "03-11T04:00 24"]],
    ["America/New_York", "1967-10-28T04:00Z", 50, "1d", ["10-28T04:00 24", "10-29T04:00 25", "10-30T05:00 1"]],
    [
      "America/New_York",
      "2024-11-03T04:00Z",
      4,
      "1h",
      ["11-03T04:00 1", "11-03T05:00 1", "11-03T06:00 1", "11-03T07:00 1"],
    ],
    ["America/Sao_Paulo", "2018-11-03T03:00Z", 48, "1d", ["11-03T03:00 24", "11-04T03:00 23", "11-05T02:00 1"]],
    ["Asia/Kolkata", "2024-01-01T00:00Z", 3, "2h", ["12-31T22:30 1", "01-01T00:30 2"]],
    ["UTC", "1969-12-28T00:00Z", 48, "1w", ["12-22T00:00 24", "12-29T00:00 24"]],
    ["Europe/Paris", "1959-12-31T22:00Z", 2, "3mo", ["09-30T23:00 1", "12-31T23:00 1"]],
  ])("bars in %s from %s follow the calendar", async ([zone, start, hours, every, expected]) => {
    const rows = upTo(hours).map((n) => ({ ts: new Date(Date.parse(start) + n * 3_600_000) }));
    for (const [stored, timeZone] of [
      [zone, undefined],
      ["UTC", zone],
    ]) {
      const library = await libraryOn(undefined, { rowsPerSegment: 7 });
      await library.write("s", rows, {
        ...INDEX,
        schema: new arrow.Schema([field("ts", new arrow.TimestampSecond(stored))]),
      });
      const { table } = await library.aggregate("s", { every, timeZone, values: { n: ["ts", "count"] } });
      expect(toRows(table).map(({ ts, n }) => `${ts.toISOString().slice(5, 16)} ${n}`)).toEqual(expected);
    }
  });
});

test("the other columns of a segment are not fetched without a match, however many segments before it had one", async () => {
  const { backend: recorded, during } = recording(backend("memory:"));
  const library = await libraryOn(recorded, { encoding: "plain", rowsPerSegment: 10_000, compression: "none" });
  // Every segment spans the wanted value, so statistics skip none. Only the first eight hold it.
  const key = Int8Array.from({ length: 200_000 }, (_, at) => (at < 80_000 ? at % 3 : 2 * (at % 2)));
  await library.write("s", { key, v: new Float64Array(key.length) });
  const calls = await during(() => library.read("s", { where: col("key").eq(1) }));
  expect(calls.filter(({ kind, bytes }) => kind === "data" && bytes >= 80_000)).toHaveLength(8);
});

test("`columns` chooses among an aggregate's values, and a wrong name is an error", async () => {
  const library = await libraryOn();
  await library.write("s", [{ key: "a", price: 2, size: 3 }]);
  const values = { mean: ["price", "mean"], top: ["price", "max"], total: ["size", "sum"] };
  const namesWith = async (columns) =>
    (await library.aggregate("s", { by: ["key"], values, columns })).table.schema.names;
  expect(await namesWith(["price", "size", "key"])).toEqual(["key", "mean", "top", "total"]);
  expect(await namesWith(["price"])).toEqual(["key", "mean", "top"]);
  expect(await namesWith(["total"])).toEqual(["key", "total"]);
  await fails(namesWith(["prize"]), "E_SCHEMA", '"price"');
});
