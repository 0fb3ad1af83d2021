// The options of bars, and the aggregates that need more than a sum, against models that go row by row.
import * as arrow from "apache-arrow";
import fc from "fast-check";
import { toRows } from "firndb";
import { expect, test } from "vitest";
import { Dice } from "../../../support/dice.ts";
import { day, fails, INDEX, libraryOn, upTo } from "../../../support/helpers.ts";
import { sized } from "../../../support/places.ts";
import { ALWAYS_PACKED, ALWAYS_THREADS } from "../../../support/segments.ts";

const [STEP, HOUR, DAY] = [900_000, 3_600_000, 86_400_000];
const answer = async (library, options) => toRows((await library.aggregate("s", options)).table);

/** Each has a change of its clocks in the days that follow. */
const PLACES = [
  ["America/Chicago", "2024-03-08"],
  ["America/Chicago", "2024-11-01"],
  ["Europe/Berlin", "2024-03-29"],
  ["America/Sao_Paulo", "2018-11-02"],
  ["America/Sao_Paulo", "2018-02-16"],
  ["Australia/Lord_Howe", "2024-10-04"],
  ["Asia/Kathmandu", "1969-12-30"],
];
const LENGTHS = { "30m": HOUR / 2, "1h": HOUR, "5h": 5 * HOUR, "1d": DAY, "2d": 2 * DAY, "1w": 7 * DAY };
const OFFSETS = {
  "0s": 0,
  "6h": 6 * HOUR,
  "9h30m": 9.5 * HOUR,
  "-7h": -7 * HOUR,
  "2h30m": 2.5 * HOUR,
  "1h30m": 1.5 * HOUR,
};

/** What a zone's clocks show at each quarter of an hour, for some days around a date. */
const CLOCKS = PLACES.map(([timeZone, date]) => {
  const format = new Intl.DateTimeFormat("sv", { timeZone, dateStyle: "short", timeStyle: "medium" });
  const instants = upTo(24 * 96).map((n) => Date.parse(date) - 10 * DAY + n * STEP);
  return instants.map((ms) => [ms, Date.parse(`${format.format(ms).replace(" ", "T")}Z`)]);
});

/** Walks along the clock, and notes where each bar starts. A start that the clocks skip is put off by as much as they skip. */
function edgesOf(clock, length, offset) {
  const dayStarts = [];
  for (const [at, [ms, wall]] of [...clock.entries()].slice(1)) {
    const [earlierMs, earlierWall] = clock[at - 1];
    const number = Math.floor((wall - offset) / DAY);
    const start = number * DAY + offset;
    if (earlierWall < start && dayStarts.at(-1)?.number !== number)
      dayStarts.push({
        number,
        ms: start === wall && wall - earlierWall === STEP ? ms : earlierMs + start - earlierWall,
      });
    if (start === wall && dayStarts.at(-1)?.number === number) dayStarts.at(-1).ms = Math.min(dayStarts.at(-1).ms, ms);
  }
  if (length >= DAY)
    return dayStarts
      .filter(({ number }) => (number - (length === 7 * DAY ? 4 : 0)) % (length / DAY) === 0)
      .map(({ ms }) => ms);
  return dayStarts
    .slice(0, -1)
    .flatMap(({ ms }, at) => upTo(Math.ceil((dayStarts[at + 1].ms - ms) / length)).map((n) => ms + n * length));
}

test("bars with an offset, a label, a closed end and empty ones agree with the model, across clock changes", async () => {
  const ends = fc.constantFrom("start", "end");
  const options = fc.record({
    every: fc.constantFrom(...Object.keys(LENGTHS)),
    offset: fc.constantFrom(...Object.keys(OFFSETS)),
    label: ends,
    closed: ends,
    empty: fc.constantFrom("skip", "keep"),
    by: fc.constantFrom([], ["key"]),
  });
  const times = fc.array(fc.tuple(fc.nat(4 * 96), fc.constantFrom(0, 0, -1000, 1000), fc.constantFrom("p", "q")), {
    minLength: 1,
    maxLength: 80,
    size: "max",
  });
  const cases = fc.array(options, { minLength: 8, maxLength: 8 });
  const property = fc.asyncProperty(fc.nat(PLACES.length - 1), times, cases, async (place, picks, list) => {
    const [timeZone, date] = PLACES[place];
    const rows = picks.map(([n, shift, key]) => ({ ts: new Date(Date.parse(date) + n * STEP + shift), key }));
    const library = await libraryOn(undefined, { rowsPerSegment: 9 });
    await library.write("s", rows, { ...INDEX, sort: true });
    for (const asked of list) {
      const { every, offset, label, closed, empty, by } = asked;
      const edges = edgesOf(CLOCKS[place], LENGTHS[every], OFFSETS[offset]);
      const barOf = ({ ts }) => edges.findLastIndex((edge) => (closed === "end" ? edge < ts : edge <= ts));
      const series = (by.length > 0 ? ["p", "q"] : [undefined]).map((key) => ({
        key,
        bars: rows.filter((row) => row.key === (key ?? row.key)).map(barOf),
      }));
      const expected = upTo(edges.length).flatMap((bar) =>
        series
          .filter(
            ({ bars }) =>
              bars.includes(bar) || (empty === "keep" && Math.min(...bars) < bar && bar < Math.max(...bars)),
          )
          .map(({ key, bars }) => ({
            ts: new Date(edges[bar + Number(label === "end")]),
            ...(key && { key }),
            n: BigInt(bars.filter((each) => each === bar).length),
          })),
      );
      expect(await answer(library, { ...asked, timeZone, values: { n: ["ts", "count"] } })).toEqual(expected);
    }
  });
  await fc.assert(property, { seed: 18, numRuns: sized(10, 400) });
});

test("a gas day has 23 hours when the clocks go forward, and a month may start on its 15th", async () => {
  const library = await libraryOn();
  await library.write(
    "s",
    upTo(72).map((n) => ({ ts: new Date(Date.parse("2024-03-29T05:00Z") + n * HOUR) })),
    INDEX,
  );
  const bars = async (options) =>
    (await answer(library, { ...options, values: { n: ["ts", "count"] } })).map(
      ({ ts, n }) => `${ts.toISOString().slice(5, 16)} ${n}`,
    );
  expect(await bars({ every: "1d", offset: "6h", timeZone: "Europe/Berlin" })).toEqual([
    "03-29T05:00 24",
    "03-30T05:00 23",
    "03-31T04:00 24",
    "04-01T04:00 1",
  ]);
  expect(await bars({ every: "1mo", offset: "14d", label: "end" })).toEqual(["04-15T00:00 72"]);
});

test("an empty bar has a count of 0, and null for every other function", async () => {
  const library = await libraryOn();
  await library.write(
    "s",
    [1, 3].map((n) => ({ ts: day(n), v: 1, n: 1n, text: "a" })),
    INDEX,
  );
  const values = [
    ...["count", "countDistinct", "sum", "mean", "std", "median", "min", "last"].map((fn) => ["v", fn]),
    ...[
      ["n", "sum"],
      ["text", "max"],
      ["v", "weightedMean", "n"],
    ],
  ];
  const rows = await answer(library, {
    every: "1d",
    empty: "keep",
    values: Object.fromEntries(values.map((each) => [each.join(), each])),
  });
  expect(Object.values(rows[1])).toEqual([day(2), 0n, 0n, ...Array(9).fill(null)]);
});

test('with "previous", an empty bar repeats the last values of its own group, and has counted and summed nothing', async () => {
  const library = await libraryOn();
  const rows = [
    [1, "a", 5],
    [1, "b", 7],
    [2, "b", null],
    [3, "a", 6],
    [4, "b", 8],
  ];
  await library.write(
    "s",
    rows.map(([n, k, v]) => ({ ts: day(n), k, v })),
    INDEX,
  );
  const values = { last: ["v", "last"], mean: ["v", "mean"], sum: ["v", "sum"], n: ["v", "count"] };
  const bars = await answer(library, { every: "1d", by: ["k"], empty: "previous", values });
  expect(bars.map(({ ts, ...rest }) => [ts.getUTCDate(), ...Object.values(rest)].map(String).join(" "))).toEqual([
    ...["1 a 5 5 5 1", "1 b 7 7 7 1", "2 a 5 5 0 0", "2 b null null null 0"],
    ...["3 a 6 6 6 1", "3 b null null 0 0", "4 b 8 8 8 1"],
  ]);
});

test("options that do not fit are refused by name", async () => {
  const library = await libraryOn();
  await library.write("s", [{ ts: day(1), v: 1, text: "a" }], INDEX);
  const refused = (options, code, ...texts) =>
    fails(library.aggregate("s", { values: {}, ...options }), code, ...texts);
  for (const offset of ["06:00", "6", "1mo", "5us", "400d"])
    await refused({ every: "1d", offset }, "E_INVALID_ARGUMENT", "`offset`");
  await refused({ by: ["v"], empty: "keep" }, "E_INVALID_ARGUMENT", "`empty` needs `every`");
  await refused({ every: "1d", label: "right" }, "E_INVALID_ARGUMENT", '"end"');
  for (const x of [
    ["v", "quantile"],
    ["v", "quantile", 95],
    ["v", "weightedMean", 2],
    ["v", "median", 0.5],
  ])
    await refused({ values: { x } }, "E_INVALID_ARGUMENT", "values.x");
  await refused({ values: { x: ["text", "median"] } }, "E_SCHEMA", '"text"', "no median");
  await refused({ values: { x: ["v", "weightedMean", "text"] } }, "E_SCHEMA", '"text"');
});

const total = (values) => values.reduce((a, b) => a + b, 0);
function quantileOf(values, share) {
  if (values.length === 0) return null;
  if (values.some(Number.isNaN)) return Number.NaN;
  const sorted = values.toSorted((a, b) => a - b);
  const place = share * (sorted.length - 1);
  return sorted[Math.floor(place)] + (sorted[Math.ceil(place)] - sorted[Math.floor(place)]) * (place % 1);
}

test.for(
  Object.entries({
    plain: { encoding: "plain" },
    "packed, on workers": { ...ALWAYS_PACKED, tuning: { ...ALWAYS_PACKED.tuning, ...ALWAYS_THREADS } },
  }),
)("quantiles, distinct counts and weighted means agree with the model: %s", async ([, way]) => {
  const types = {
    key: new arrow.Int8(),
    float: new arrow.Float64(),
    big: new arrow.Int64(),
    price: new arrow.Decimal(1, 9, 128),
    text: new arrow.Utf8(),
  };
  const schema = new arrow.Schema(Object.entries(types).map(([name, type]) => new arrow.Field(name, type, true)));
  const roughly = (value) => (typeof value === "number" ? Number(value.toPrecision(11)) + 0 : value);
  for (const seed of upTo(sized(12, 150))) {
    const dice = new Dice(seed);
    const [count, spread] = [seed % 12 === 11 ? 20_000 : dice.pick([3, 10, 40, 900]), dice.pick([2, 9, 5000])];
    const number = () => dice.between(-spread, spread);
    const maybe = (value) => (dice.chance(0.15) ? null : value);
    const rows = upTo(count).map((n) => ({
      key: dice.below(3),
      float: maybe(dice.chance(0.4 / count) ? Number.NaN : seed % 2 ? n / 8 : (number() / 8) * dice.pick([1, -1])),
      big: maybe(BigInt(number())),
      price: maybe((number() / 2).toFixed(1)),
      text: maybe(`a long name ${number()}`),
    }));
    const share = dice.pick([0, 0.01, 0.25, 0.95, 1]);
    const numeric = ["float", "big", "price"];
    const list = [
      ...numeric.flatMap((name, at) => [
        [name, "median"],
        [name, "quantile", share],
        [name, "weightedMean", numeric.at(at - 1)],
      ]),
      ...[...numeric, "text"].map((name) => [name, "countDistinct"]),
    ];
    function model(group, [name, fn, more]) {
      const present = group.filter((row) => row[name] !== null && row[more] !== null);
      if (fn === "countDistinct") return BigInt(new Set(present.map((row) => row[name])).size);
      const values = present.map((row) => Number(row[name]));
      if (fn !== "weightedMean") return quantileOf(values, more ?? 0.5);
      const weights = present.map((row) => Number(row[more]));
      return present.length === 0
        ? null
        : total(values.map((value, at) => value * weights[at])) / (total(weights) || Number.NaN);
    }
    const library = await libraryOn(undefined, { ...way, rowsPerSegment: Math.ceil(count / dice.pick([1, 2, 7])) });
    await library.write("s", rows, { schema });
    const found = await answer(library, {
      by: ["key"],
      values: Object.fromEntries(list.map((each) => [each.join(), each])),
    });
    const groups = upTo(3)
      .map((key) => rows.filter((row) => row.key === key))
      .filter((group) => group.length > 0);
    expect(
      found.map((row) => Object.values(row).map(roughly)),
      `seed ${seed}`,
    ).toEqual(groups.map((group) => [group[0].key, ...list.map((each) => roughly(model(group, each)))]));
  }
});

test.for([1, 100])(
  "huge floats overflow only where the answer does, with %d rows in a segment",
  async (rowsPerSegment) => {
    const library = await libraryOn(undefined, { rowsPerSegment });
    const most = Number.MAX_VALUE;
    const groups = {
      huge: [most, most, most / 2, most / 2],
      cancel: [most, most, -most, -most, 5],
      wide: [-most, most],
      infinite: [Infinity, 1],
    };
    await library.write(
      "s",
      Object.entries(groups).flatMap(([key, list]) => list.map((v) => ({ key, v, w: most, one: 1 }))),
    );
    const values = {
      mean: ["v", "mean"],
      sum: ["v", "sum"],
      median: ["v", "median"],
      weighted: ["v", "weightedMean", "w"],
      one: ["one", "weightedMean", "w"],
    };
    const [cancel, huge, infinite, wide] = await answer(library, { by: ["key"], values });
    expect([huge.mean, huge.median, huge.weighted].map((value) => value / most)).toEqual(
      Array(3).fill(expect.closeTo(0.75, 14)),
    );
    expect([huge.sum, huge.one, cancel.sum, cancel.mean, wide.median]).toEqual([Infinity, 1, 5, 1, 0]);
    expect([infinite.mean, infinite.weighted, infinite.median]).toEqual([Infinity, Infinity, Infinity]);
  },
);
