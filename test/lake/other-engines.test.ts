import { Float64, Int32, Int64, tableFromIPC, Utf8 } from "apache-arrow";
import { compact, FirnError, sweep } from "firndb";
import { exportTables } from "firndb/lake";
import { expect, test } from "vitest";
import { Dice } from "../support/dice.ts";
import { counting, day, INDEX, libraryOn, upTo } from "../support/helpers.ts";
import { onSharedBackends, PYTHON, python, sized } from "../support/places.ts";
import { jobOf, readBack } from "./readers.ts";

const EVERY_TYPE = `
import base64, datetime as dt, decimal
D, nan, inf = decimal.Decimal, float("nan"), float("inf")
times = [-1, 1_700_000_001, None]
columns = {
    "bool": pa.array([True, False, None]),
    **{f"int{n}": pa.array([-2 ** (n - 1), 2 ** (n - 1) - 1, None], f"int{n}") for n in (8, 16, 32, 64)},
    **{f"uint{n}": pa.array([0, 2**n - 1, None], f"uint{n}") for n in (8, 16, 32)},
    "float16": pa.array([1.5, -0.25, None], pa.float32()).cast(pa.float16()),
    "float32": pa.array([0.1, -0.0, None], pa.float32()),
    "float64": pa.array([nan, -inf, 1e300]),
    "one_and_nan": pa.array([1.5, nan, 1.5]),
    "cents": pa.array([D("-1.28"), D("1.28"), None], pa.decimal128(9, 2)),
    "digit": pa.array([D(-9), D(9), None], pa.decimal128(1, 0)),
    "huge": pa.array([D("-" + "9" * 28 + "." + "9" * 10), D("0.0000000001"), None], pa.decimal128(38, 10)),
    "decimal256": pa.array([D("1.5"), D("-7.0"), None], pa.decimal256(20, 1)),
    "date32": pa.array([dt.date(1, 1, 1), dt.date(9999, 12, 31), None]),
    "date64": pa.array([dt.date(1969, 12, 31), dt.date(2024, 2, 29), None], pa.date64()),
    **{f"at_{unit}": pa.array(times, pa.timestamp(unit, "Asia/Tokyo")) for unit in ("s", "ms", "us")},
    "at_ns": pa.array([-1000, 1_700_000_000_123_456_000, None], pa.timestamp("ns", "UTC")),
    "local": pa.array([-1, 1_700_000_000_123_456, None], pa.timestamp("us")),
    **{kind: pa.array(["", "é\\0😀", None], kind) for kind in ("string", "large_string")},
    "string_view": pa.array(["", "more than twelve bytes", None], pa.string_view()),
    **{kind: pa.array([b"", b"\\xff\\0", None], kind) for kind in ("binary", "large_binary")},
    "fixed": pa.array([b"ab", b"\\0\\xff", None], pa.binary(2)),
    "codes": pa.array(["b", "a", None]).dictionary_encode(),
    "list": pa.array([[1, None], [], None], pa.list_(pa.int8())),
    "large_list": pa.array([["a"], [], None], pa.large_list(pa.string())),
    "pairs": pa.array([[1.5, None], [0.0, 2.0], None], pa.list_(pa.float64(), 2)),
    "map": pa.array([[("k", 1), ("j", None)], [], None], pa.map_(pa.string(), pa.uint16())),
    "struct": pa.array([{"at": 5000, "tags": ["x"]}, {"at": None, "tags": None}, None], pa.struct({"at": pa.timestamp("ns", "UTC"), "tags": pa.list_(pa.string())})),
    'a "name", (odd).é': pa.array([1, 2, 3]),
}
table = pa.table(columns)
sink = pa.BufferOutputStream()
with pa.ipc.new_stream(sink, table.schema) as writer: writer.write_table(table)
print(json.dumps(base64.b64encode(sink.getvalue()).decode()))`;

const tableAt = async (library, symbol) => (await library.read(symbol)).table;

onSharedBackends((newUrl) => {
  test.skipIf(!PYTHON)("every type that is not refused comes back equal, with exact bounds", async (context) => {
    const library = await libraryOn();
    const table = tableFromIPC(Buffer.from(python(EVERY_TYPE), "base64"));
    for (const symbol of ["all", "_a b/ü.x"]) await library.write(symbol, table);
    await library.write("none", table.slice(0, 0));
    const { tables } = await exportTables(library, newUrl());
    const spaced = await exportTables(library, newUrl().replace(/\?|$/, "/my lake$&"), { symbols: ["all"] });
    const jobs = tables.map((each) =>
      jobOf(each, each.symbol === "none" ? table.slice(0, 0) : table, {
        describes: true,
        filters: each.symbol === "all",
      }),
    );
    const { delta, iceberg } = await readBack(context, [...jobs, jobOf(spaced.tables[0], table, { hasSpace: true })]);
    const typeOf = ({ types }, name) => types[table.schema.names.indexOf(name)];
    const names = ["uint16", "uint32", "cents", "date64", "at_ns", "local", "codes"];
    expect(names.map((name) => typeOf(iceberg[0], name))).toEqual([
      "int",
      "long",
      "decimal(9, 2)",
      "date",
      "timestamptz",
      "timestamp",
      "string",
    ]);
    expect(["at_ns", "local"].map((name) => typeOf(delta[0], name))).toEqual([
      "timestamp[us, tz=UTC]",
      "timestamp[us]",
    ]);
    for (const { bounded, wrongBounds } of [delta[0], iceberg[0]]) {
      expect(wrongBounds).toEqual([]);
      expect(bounded).toEqual(
        expect.arrayContaining(["int8", "uint32", "float32", "cents", "date64", "at_s", "at_us", "local"]),
      );
    }
  });

  test("a filter on the index skips files, and each run is one commit in both formats", async (context) => {
    const [library, target] = [await libraryOn(undefined, { rowsPerSegment: 10 }), newUrl()];
    const days = (first, count) =>
      upTo(count, first).map((n) => ({ "trade date": day(n), v: n, name: "text has no bounds" }));
    const big = (start) => ({ ts: counting(0, 40).ts.map((ts) => ts + start), v: counting(0, 40).v });
    await library.write("days", days(1, 100), { index: "trade date" });
    await library.write("ids", big(2n ** 62n + 1n), INDEX);
    await exportTables(library, target);
    await exportTables(library, target);
    await library.append("days", days(101, 20));
    const [byDay, byId] = (await exportTables(library, target)).tables;
    const { delta, iceberg } = await readBack(context, [
      jobOf(byDay, await tableAt(library, "days"), {
        describes: true,
        filters: true,
        atLeast: ["trade date", day(100).toISOString().replace("Z", "+00:00")],
      }),
      jobOf(byId, await tableAt(library, "ids"), { describes: true, atLeast: ["ts", String(2n ** 62n + 31n)] }),
    ]);
    for (const found of [delta, iceberg])
      expect(found).toMatchObject([
        { commits: 2, files: 3 },
        { commits: 1, files: 1 },
      ]);
  });

  test("seeded changes and exports give equal tables at every commit", { timeout: 400_000 }, async (context) => {
    const [jobs, tally] = [[], new Set()];
    for (const seed of upTo(sized(2, 30))) jobs.push(...(await sequence(seed, newUrl(), tally)));
    expect([...tally].sort()).toEqual(Object.keys(CHANGES).sort());
    await readBack(context, jobs);
  });
});

const NAMES = ["a", "b/C"];
const SPARES = { x: Int32, y: Utf8, z: Float64 };

function rowsOf({ between, pick }, schema, first) {
  const spare = schema?.fields.filter(({ name }) => name in SPARES) ?? [];
  const valueIn = ({ type }) => pick([null, type instanceof Utf8 ? "t" : between(0, 9)]);
  return upTo(between(1, 9), first).map((n) => ({
    ts: day(n),
    v: between(0, 5),
    ...Object.fromEntries(spare.map((field) => [field.name, valueIn(field)])),
  }));
}

/** Each gets the library, a symbol and the dice, with the symbol's schema and a day after all others. */
const CHANGES = {
  append: (lib, symbol, dice, { schema, next }) => lib.append(symbol, rowsOf(dice, schema, next), INDEX),
  upsert: (lib, symbol, dice, { schema, next }) => lib.upsert(symbol, rowsOf(dice, schema, dice.between(1, next))),
  deleteWhere: (lib, symbol, { between }) => lib.deleteWhere(symbol, `v = ${between(0, 5)}`),
  erase: (lib, symbol, { between }) => lib.erase(symbol, `v = ${between(0, 5)}`),
  add(lib, symbol, { pick }) {
    const [name, Type] = pick(Object.entries(SPARES));
    return lib.alter(symbol, { add: { [name]: new Type() } });
  },
  drop: (lib, symbol, { pick }, { schema }) => lib.alter(symbol, { drop: [pick(schema?.names.slice(2) ?? []) ?? "x"] }),
  renameColumn: (lib, symbol, { pick }, { schema }) =>
    lib.alter(symbol, { rename: { [pick(schema?.names.slice(2) ?? []) ?? "x"]: pick(Object.keys(SPARES)) } }),
  widen: (lib, symbol, { pick }, { schema }) =>
    lib.alter(symbol, {
      widen: {
        [schema?.fields.find(({ type }) => type.bitWidth === 32)?.name ?? "x"]: pick([new Int64(), new Float64()]),
      },
    }),
  restore: (lib, symbol, { between }) => lib.restore(symbol, -between(2, 4)),
  compact: (lib) => compact(lib).then(() => sweep(lib, { graceMs: 0 })),
  deleteSymbol: (lib, symbol) => lib.deleteSymbol(symbol),
  renameSymbol: (lib, symbol) =>
    lib.renameSymbol(
      symbol,
      NAMES.find((name) => name !== symbol),
    ),
};
const WEIGHTS = {
  ...Object.fromEntries(Object.keys(CHANGES).map((name) => [name, 2])),
  append: 8,
  add: 5,
  widen: 6,
  deleteSymbol: 1,
};

/** Even seeds keep every commit, and read each. Odd ones have no grace period, and read the last. */
async function sequence(seed, target, tally) {
  const dice = new Dice(seed);
  const library = await libraryOn(undefined, { rowsPerSegment: 4, dynamicSchema: true, dedup: dice.chance(0.5) });
  const [jobs, graceMs] = [new Map(), seed % 2 === 0 ? undefined : 0];
  for (const step of upTo(80)) {
    const [symbol, name] = [dice.pick(NAMES), dice.weighted(WEIGHTS)];
    const { schema } = (await library.hasSymbol(symbol)) ? await library.describe(symbol) : {};
    await CHANGES[name](library, symbol, dice, { schema, next: 10 * step + 1 }).then(
      () => tally.add(name),
      (error) => expect(error).toBeInstanceOf(FirnError),
    );
    if (step < 79 && dice.chance(0.7)) continue;
    const { tables } = await exportTables(library, target, { graceMs });
    expect(tables.map(({ symbol }) => symbol)).toEqual(await library.listSymbols());
    for (const each of graceMs === 0 && step < 79 ? [] : tables) {
      // With no commit forgotten, Iceberg's numbers are one above Delta's.
      const commit = graceMs === 0 ? undefined : Number(/v(\d+)\.metadata/.exec(each.iceberg)[1]) - 1;
      const table = await tableAt(library, each.symbol);
      jobs.set(
        `${each.iceberg} ${each.version}`,
        jobOf(each, table, { commit, filters: step === 79, label: `seed ${seed}, step ${step}, ${each.symbol}` }),
      );
    }
  }
  return [...jobs.values()];
}
