// The packed encoding: every value comes back bit for bit, and only those who ask for packed files get them.
import { join } from "node:path";
import { Int32, makeData, tableFromIPC, Utf8, vectorFromArray } from "apache-arrow";
import { backend, col, compact, sweep, toRows, verify } from "firndb";
import { describe, expect, test } from "vitest";
import { Dice } from "../../../support/dice.ts";
import { counting, fails, INDEX, libraryOn, rowsOf, upTo, versionsOf } from "../../../support/helpers.ts";
import { cellsOf, EDGE_LENGTHS, PACKABLE_TYPES, packableColumn, tableOfData } from "../../../support/packable.ts";
import { newFolder, PYTHON, python, sized } from "../../../support/places.ts";
import { ALWAYS_PACKED, packedNames, segmentsOf } from "../../../support/segments.ts";
import { before, isSwapOfRef, keysOf } from "../../../support/spy.ts";
import { ROOT } from "../../../support/tools.ts";

const packedLibrary = (target, options) => libraryOn(target, { encoding: "packed", ...options });

/** Whole cents, a size and a ticker. */
function trades(rows, start = 0) {
  const dice = new Dice(start);
  return {
    ts: counting(start, rows).ts,
    price: new Float64Array(rows).map(() => dice.between(200, 500_000) / 100),
    size: new Int32Array(rows).map(() => dice.between(1, 1000)),
    ticker: upTo(rows).map(() => `T${dice.below(50)}`),
  };
}

test.for(PACKABLE_TYPES.map((type, seed) => [String(type), type, seed]).filter((_, at) => at % sized(2, 1) === 0))(
  "%s comes back bit for bit: whole, in a window, and where a filter picks",
  async ([, type, seed]) => {
    const [library, dice] = [await libraryOn(undefined, ALWAYS_PACKED), new Dice(seed)];
    let packed = 0;
    for (const length of [...EDGE_LENGTHS, ...EDGE_LENGTHS.slice(0, -4)]) {
      const { cells, data } = packableColumn(dice, type, length);
      const lots = Int32Array.from(cells, () => dice.below(100));
      await library.write("s", tableOfData({ x: data, lot: makeData({ type: new Int32(), data: lots }) }));
      packed += (await packedNames(library, "s"))[0].includes("x");
      const read = async (options) => {
        const x = (await library.read("s", options)).table.getChild("x");
        expect(String(x.type)).toBe(String(type));
        return cellsOf(x).join();
      };
      const [start, end] = [dice.below(length), dice.below(length + 1)].sort((a, b) => a - b);
      expect(await read(), `${length} rows`).toBe(cells.join());
      expect(await read({ rows: { start, end } }), `${start} to ${end}`).toBe(cells.slice(start, end).join());
      for (const limit of [3, 60])
        expect(await read({ where: col("lot").lt(limit) })).toBe(cells.filter((_, row) => lots[row] < limit).join());
    }
    // A column of text that is all nulls has no dictionary.
    expect(packed).toBeGreaterThan(18);
  },
);

test.for([5000, 60_001, 200_000])(
  "of %i rows, text is packed if each value comes three times, however they lie",
  async (rows) => {
    const [library, third] = [await packedLibrary(), Math.ceil(rows / 3)];
    const text = (valueAt) => upTo(rows).map((row) => `a name of some length, ${valueAt(row)}`);
    await library.write("s", {
      sorted: text((row) => Math.floor(row / 3)),
      inTurn: text((row) => row % third),
      scattered: text((row) => Math.floor(((row * 7919) % rows) / 3)),
      unique: text((row) => row),
    });
    expect(await packedNames(library, "s")).toEqual([["sorted", "inTurn", "scattered"]]);
  },
);

test.skipIf(!PYTHON)("pyarrow opens packed files, and a decoder that follows the specification agrees", async () => {
  const folder = newFolder();
  const [library, dice] = [await libraryOn(backend(folder), ALWAYS_PACKED), new Dice(99)];
  const expected = [];
  for (const length of [1, 2, 7, 1024, 1030, 2500]) {
    const columns = PACKABLE_TYPES.map((type) => packableColumn(dice, type, length));
    await library.write("s", tableOfData(Object.fromEntries(columns.map(({ data }, at) => [`c${at}`, data]))));
    expected.push(columns.map(({ cells }) => cells.join()));
  }
  const plans = await Promise.all(expected.map((_, asOf) => library.plan("s", { asOf, packed: true })));
  const script = `sys.path.append(${JSON.stringify(join(ROOT, "examples"))})
import unpack
def stream(path):
    pa.ipc.open_file(path).read_all().validate(full=True)
    table, sink = unpack.read_segment(path), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer: writer.write_table(table)
    return sink.getvalue().to_pybytes().hex()
print(json.dumps([stream(path) for path in input]))`;
  const paths = plans.map(({ segments }) => join(folder, segments[0].key));
  const tables = python(script, paths).map((hex) => tableFromIPC(Buffer.from(hex, "hex")));
  expect((await packedNames(library, "s"))[0].length).toBeGreaterThan(PACKABLE_TYPES.length / 2);
  for (const [version, table] of tables.entries()) {
    for (const [at, type] of PACKABLE_TYPES.entries())
      expect(cellsOf(table.getChildAt(at)).join(), `${type} in version ${version}`).toBe(expected[version][at]);
  }
});

describe("what is packed", () => {
  test("ticks take less than half of their plain bytes, in larger segments", async () => {
    const [plain, packed] = [await libraryOn(undefined, { encoding: "plain" }), await packedLibrary()];
    for (const library of [plain, packed]) await library.write("s", trades(250_000), INDEX);
    expect(await packedNames(plain, "s")).toEqual([[], [], []]);
    expect(await packedNames(packed, "s")).toEqual([["ts", "price", "size", "ticker"]]);
    expect((await packed.describe("s")).bytes).toBeLessThan(0.5 * (await plain.describe("s")).bytes);
  });

  test("a column that would not gain is stored plain, and sparse ones and a few odd floats do gain", async () => {
    const [library, dice] = [await packedLibrary(), new Dice(1)];
    const { price } = trades(20_000);
    await library.write("s", {
      noise: price.map(() => Math.log(dice.fraction()) * 10 ** dice.between(-9, 9)),
      ids: upTo(20_000).map(() => dice.id()),
      flag: upTo(20_000).map(() => dice.chance(0.5)),
      sparse: [...price].map((value) => (dice.chance(0.4) ? null : value)),
      odd: price.map((value) => (dice.chance(0.01) ? dice.pick([Number.NaN, -0, value / 3]) : value)),
    });
    expect(await packedNames(library, "s")).toEqual([["sparse", "odd"]]);
  });

  test("text past the limits of a dictionary is stored plain", async () => {
    const library = await libraryOn(undefined, ALWAYS_PACKED);
    const cases = {
      longest: [upTo(4).map(() => "x".repeat(2 ** 16)), ["v"]],
      tooLong: [upTo(4).map(() => "x".repeat(2 ** 16 + 1)), []],
      tooMany: [upTo(2 ** 17 + 1).map(String), []],
      tooLarge: [upTo(300).map((n) => String(n).padEnd(2 ** 15)), []],
    };
    for (const [symbol, [values, names]] of Object.entries(cases)) {
      await library.write(symbol, tableOfData({ v: vectorFromArray(values, new Utf8()).data[0] }));
      expect(await packedNames(library, symbol), symbol).toEqual([names]);
      expect((await library.read(symbol)).table.getChild("v").toArray().join(), symbol).toBe(values.join());
    }
  });

  test("a dynamic schema widens packed columns, and fills those that came later", async () => {
    const library = await packedLibrary(undefined, { dynamicSchema: true, rowsPerSegment: 5000 });
    await library.write(
      "s",
      { ts: counting(0, 5000).ts, v: new Int16Array(5000).map((_, at) => (at * at) % 1009) },
      INDEX,
    );
    await library.append("s", { ...counting(5000, 5000), late: upTo(5000).map((n) => `k${n % 2}`) });
    expect(await packedNames(library, "s")).toEqual([
      ["ts", "v"],
      ["ts", "v", "late"],
    ]);
    const options = { range: { from: 4999, to: 5000 }, where: col("v").gt(3.5) };
    expect(await rowsOf(library, "s", options)).toEqual([
      { ts: 4999n, v: (4999 * 4999) % 1009, late: null },
      { ts: 5000n, v: 5000, late: "k0" },
    ]);
    const { table } = await library.aggregate("s", { by: ["late"], values: { most: ["v", "max"] } });
    expect(toRows(table).map(({ most }) => most)).toEqual([9998, 9999, 1008]);
  });
});

test("plan gives packed files only to a caller who can read them", async () => {
  const library = await packedLibrary();
  await library.write("small", trades(10), INDEX);
  await library.write("s", trades(5000), INDEX);
  expect((await library.plan("small")).segments).toHaveLength(1);
  await fails(library.plan("s"), "E_INVALID_ARGUMENT", "packed: true", 'encoding: "plain"', "compact");
  expect((await library.plan("s", { packed: true })).segments).toMatchObject([{ rows: 5000 }]);
});

describe("compact with an encoding", () => {
  test("rewrites the latest version either way, once, and changes no row or version", async () => {
    const library = await libraryOn(undefined, { encoding: "plain", rowsPerSegment: 4000 });
    await library.write("s", trades(12_000), INDEX);
    await library.append("s", trades(8000, 12_000));
    await library.write("other", trades(4000), INDEX);
    const rows = await rowsOf(library, "s");
    const options = { symbols: ["s"], encoding: "packed" };
    expect((await compact(library, { ...options, dryRun: true })).compacted).toMatchObject([{ segmentsConverted: 5 }]);
    expect((await packedNames(library, "s")).flat()).toEqual([]);

    expect((await compact(library, options)).compacted).toMatchObject([{ symbol: "s", segmentsConverted: 5 }]);
    expect((await packedNames(library, "s")).map(({ length }) => length)).toEqual([4, 4, 4, 4, 4]);
    expect((await packedNames(library, "other")).flat()).toEqual([]);
    expect([(await compact(library, options)).compacted, (await compact(library)).compacted]).toEqual([[], []]);
    expect(await rowsOf(library, "s")).toEqual(rows);
    expect((await library.plan("s", { asOf: 0 })).segments).toHaveLength(3);

    await compact(library, { encoding: "plain" });
    await sweep(library, { graceMs: 0 });
    expect((await library.plan("s")).segments).toHaveLength(5);
    expect(await rowsOf(library, "s")).toEqual(rows);
    expect([await versionsOf(library, "s"), (await verify(library)).problems]).toEqual([[1, 0], []]);
  });

  test("keeps its work when an append gets in first, and converts the new rows too", async () => {
    const shared = backend("memory:");
    const writer = await libraryOn(shared, { encoding: "plain", rowsPerSegment: 4000 });
    await writer.write("s", trades(8000), INDEX);
    const raced = await libraryOn(before(shared, isSwapOfRef, () => writer.append("s", trades(4000, 8000))));
    await compact(raced, { encoding: "packed" });
    expect((await segmentsOf(writer, "s")).map(({ layout }) => layout.encoding)).toEqual(Array(3).fill("packed"));
    expect(await keysOf(shared, "data")).toHaveLength(6);
  });

  test("a later write to a plain library that deduplicates takes no packed segment", async () => {
    const library = await libraryOn(undefined, { encoding: "plain", dedup: true });
    await library.write("s", trades(5000), INDEX);
    await compact(library, { encoding: "packed" });
    await library.write("s", trades(5000), INDEX);
    expect((await library.plan("s")).segments).toHaveLength(1);
  });
});
