// Aggregates with very many groups or bars, and filters with long lists, against plain JavaScript.
import * as arrow from "apache-arrow";
import fc from "fast-check";
import { col, toRows } from "firndb";
import { describe, expect, test } from "vitest";
import { Dice } from "../../../support/dice.ts";
import { INDEX, libraryOn, tableOf, upTo } from "../../../support/helpers.ts";
import { ALWAYS_THREADS } from "../../../support/segments.ts";

const byBytes = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b));
const bySize = (a, b) => (a < b ? -1 : a > b ? 1 : Number(Number.isNaN(a)) - Number(Number.isNaN(b)));
const nullsLast = (compare) => (a, b) => (a === null || b === null ? (a === null) - (b === null) : compare(a, b));
const cellsOf = (table, name) => [...table.getChild(name)];

function groupsOf(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) groups.get(keyOf(row))?.push(row) ?? groups.set(keyOf(row), [row]);
  return groups;
}

describe("with more distinct values than a segment numbers by itself", () => {
  // The first segment passes its rows on, and the second its groups.
  const [ROWS, SEGMENT] = [175_000, 150_000];
  const dice = new Dice(1);
  const rows = upTo(ROWS).map((n) => ({
    ts: n * 1000,
    user: n % 997 === 0 ? null : `https://example.org/u/${n < SEGMENT && n % 20 ? n : 29 * dice.below(5000)}`,
    kind: `k${dice.below(3)}`,
    size: dice.chance(0.1) ? null : dice.below(1000),
    note: dice.chance(0.3) ? null : `n${dice.below(500)}`,
  }));
  const types = { ts: new arrow.TimestampMillisecond(), size: new arrow.Int32() };
  const table = tableOf(
    Object.fromEntries(
      Object.keys(rows[0]).map((name) => [name, [types[name] ?? new arrow.Utf8(), rows.map((row) => row[name])]]),
    ),
  );
  const stored = async (options) => {
    const library = await libraryOn(undefined, { rowsPerSegment: SEGMENT, ...options });
    await library.write("s", table.slice(0, SEGMENT), INDEX);
    await library.append("s", table.slice(SEGMENT));
    return library;
  };
  const orNull = (pick) => (values) => (values.length > 0 ? pick(values) : null);
  const total = (values) => values.reduce((a, b) => a + b);
  const FUNCTIONS = {
    count: ["size", (values) => values.length],
    sum: ["size", orNull(total)],
    mean: ["size", orNull((values) => total(values) / values.length)],
    median: [
      "size",
      orNull((values) => (values.sort(bySize)[(values.length - 1) >> 1] + values[values.length >> 1]) / 2),
    ],
    min: ["size", orNull((values) => values.sort(bySize)[0])],
    max: ["note", orNull((values) => values.sort().at(-1))],
    first: ["note", orNull((values) => values[0])],
    last: ["note", orNull((values) => values.at(-1))],
    countDistinct: ["note", (values) => new Set(values).size],
  };

  test.for([
    ["plain", { encoding: "plain" }],
    ["packed, on workers", { encoding: "packed", tuning: ALWAYS_THREADS }],
  ])("every function gives each group's value, in order (%s)", async ([, options]) => {
    const values = Object.fromEntries(Object.entries(FUNCTIONS).map(([fn, [column]]) => [fn, [column, fn]]));
    const { table: result } = await (await stored(options)).aggregate("s", { by: ["user"], values });
    const groups = groupsOf(rows, ({ user }) => user);
    const users = [...groups.keys()].sort(nullsLast(bySize));
    expect(cellsOf(result, "user").join()).toBe(users.join());
    for (const [fn, [column, compute]] of Object.entries(FUNCTIONS)) {
      const wanted = users.map((user) => compute(groups.get(user).flatMap((row) => row[column] ?? [])));
      expect(cellsOf(result, fn).join(), fn).toBe(wanted.join());
    }
  });

  test("they are counted, in all and in each group, and can be one part of a key", async () => {
    const library = await stored({ tuning: ALWAYS_THREADS });
    const values = { users: ["user", "countDistinct"], rows: ["kind", "count"] };
    const counts = (some) => ({
      users: BigInt(new Set(some.flatMap(({ user }) => user ?? [])).size),
      rows: BigInt(some.length),
    });
    expect(toRows((await library.aggregate("s", { values })).table)).toEqual([counts(rows)]);
    expect(toRows((await library.aggregate("s", { by: ["kind"], values })).table)).toEqual(
      [...groupsOf(rows, ({ kind }) => kind)]
        .sort(([a], [b]) => bySize(a, b))
        .map(([kind, some]) => ({ kind, ...counts(some) })),
    );

    const { table: bars } = await library.aggregate("s", {
      every: "1d",
      by: ["kind", "user"],
      values: { rows: values.rows },
    });
    const wanted = [...groupsOf(rows, ({ ts, kind, user }) => `${Math.floor(ts / 864e5)} ${kind} ${user ?? "~"}`)]
      .sort(([a], [b]) => bySize(a, b))
      .map(([key, some]) => `${key} ${some.length}`);
    const [days, kinds, users, counted] = ["ts", "kind", "user", "rows"].map((name) => cellsOf(bars, name));
    expect(days.map((ts, at) => `${ts / 864e5} ${kinds[at]} ${users[at] ?? "~"} ${counted[at]}`).join()).toBe(
      wanted.join(),
    );
  });

  test("the first and last of a panel go by the index", async () => {
    const library = await stored();
    const { user } = rows[1];
    const early = tableOf({
      ts: [types.ts, [0, 1000]],
      user: [new arrow.Utf8(), [user, user]],
      size: [types.size, [-1, -2]],
    });
    await library.write("t", early, INDEX);
    const values = { first: ["size", "first"], last: ["size", "last"] };
    const { table: result } = await library.aggregateMany({ symbols: ["s", "t"], by: ["user"], values });
    const sizes = (name) => rows.filter((row) => row.user === name).flatMap(({ size }) => size ?? []);
    const rowOf = (name) => result.get(cellsOf(result, "user").indexOf(name)).toJSON();
    const last = rows.findLast((row) => row.user === user && row.size !== null && row.ts > 1000)?.size ?? -2;
    expect([rowOf(user), rowOf(null)]).toEqual([
      { user, first: -1, last },
      { user: null, first: sizes(null)[0], last: sizes(null).at(-1) },
    ]);
  });
});

const shared = (prefix) =>
  fc.array(fc.constantFrom(0, 0, 1, 255), { maxLength: 11 }).map((rest) => Uint8Array.from([...prefix, ...rest]));
const KEYS = {
  bytes: [new arrow.Binary(), fc.oneof(shared([]), shared([7, 7, 7, 7, 7, 0, 7])), byBytes],
  text: [new arrow.Utf8(), fc.string({ unit: "binary", maxLength: 3 }), byBytes],
  fixed: [new arrow.FixedSizeBinary(5), fc.uint8Array({ minLength: 5, maxLength: 5, max: 1 }), byBytes],
  flags: [new arrow.Bool(), fc.boolean(), bySize],
  int8: [new arrow.Int8(), fc.integer({ min: -128, max: 127 }), bySize],
  uint16: [new arrow.Uint16(), fc.nat(65_535), bySize],
  int32: [new arrow.Int32(), fc.integer(), bySize],
  int64: [new arrow.Int64(), fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), bySize],
  uint64: [new arrow.Uint64(), fc.bigInt(0n, 2n ** 64n - 1n), bySize],
  float16: [new arrow.Float16(), fc.oneof(fc.integer({ min: -99, max: 99 }), fc.constantFrom(-0, Number.NaN)), bySize],
  float32: [new arrow.Float32(), fc.oneof(fc.float(), fc.constantFrom(-0, 0, Number.NaN)), bySize],
  float64: [new arrow.Float64(), fc.oneof(fc.double(), fc.constantFrom(-0, 0, Number.NaN)), bySize],
};

describe.for(Object.entries(KEYS))("of %s", ([, [type, value, compare]]) => {
  const lists = fc.array(fc.option(value, { freq: 20 }), { minLength: 1, maxLength: 400, size: "max" });
  const nameOf = (cell) => String(cell instanceof Uint8Array ? `[${cell}]` : cell);

  test("groups are distinct, and sorted with nulls last", async () => {
    const library = await libraryOn(undefined, { rowsPerSegment: 150 });
    const property = fc.asyncProperty(lists, async (cells) => {
      await library.write("s", tableOf({ key: [type, cells] }));
      const { table } = await library.aggregate("s", { by: ["key"], values: { n: ["key", "countDistinct"] } });
      const wanted = [...new Set(cells.toSorted(nullsLast(compare)).map(nameOf))];
      expect(cellsOf(table, "key").map(nameOf)).toEqual(wanted);
      expect(cellsOf(table, "n").filter(Boolean)).toHaveLength(wanted.length - cells.includes(null));
    });
    await fc.assert(property, { seed: 1, numRuns: 15 });
  });

  test("a long list finds the rows that its values find one by one", async () => {
    const library = await libraryOn(undefined, { rowsPerSegment: 150 });
    const property = fc.asyncProperty(lists, fc.array(value, { minLength: 9 }), async (cells, others) => {
      await library.write("s", tableOf({ key: [type, cells], n: [new arrow.Int32(), upTo(cells.length)] }));
      const list = [...others, ...cells.filter((cell, at) => cell !== null && at % 3 === 0)];
      const isListed = (cell) => cell !== null && !Number.isNaN(cell) && list.some((each) => compare(each, cell) === 0);
      const { table } = await library.read("s", { where: col("key").isIn(list) });
      expect(cellsOf(table, "n")).toEqual(upTo(cells.length).filter((at) => isListed(cells[at])));
    });
    await fc.assert(property, { seed: 1, numRuns: 15 });
  });
});

test.for(["plain", "packed"])("short bars are found across days, blocks and a filter's gaps (%s)", async (encoding) => {
  const [library, dice] = [await libraryOn(undefined, { encoding, rowsPerSegment: 7000 }), new Dice(2)];
  let ms = -2 * 864e5;
  const rows = upTo(20_000).map(() => {
    ms += dice.pick([0, 0, 1, 999, 4000, dice.chance(0.05) ? 3e6 : 0]);
    return { ts: ms, lot: dice.below(1000) };
  });
  const columns = {
    ts: [new arrow.TimestampMillisecond(), rows.map(({ ts }) => ts)],
    lot: [new arrow.Int32(), rows.map(({ lot }) => lot)],
  };
  await library.write("s", tableOf(columns), INDEX);
  for (const [every, length] of Object.entries({ "1ms": 1, "7s": 7000, "11m": 660_000, "5h": 18e6 })) {
    for (const [below, closed] of [[1000], [300], [2], [300, "end"]]) {
      const startOf = ({ ts }) => {
        const time = ts - (closed ? 1 : 0);
        const day = Math.floor(time / 864e5) * 864e5;
        return day + Math.floor((time - day) / length) * length;
      };
      const { table } = await library.aggregate("s", {
        every,
        closed,
        where: col("lot").lt(below),
        values: { n: ["lot", "count"] },
      });
      const groups = groupsOf(
        rows.filter(({ lot }) => lot < below),
        startOf,
      );
      expect([cellsOf(table, "ts").join(), cellsOf(table, "n").join()], `${every}, ${below}`).toEqual([
        [...groups.keys()].join(),
        [...groups.values()].map(({ length }) => length).join(),
      ]);
    }
  }
});
