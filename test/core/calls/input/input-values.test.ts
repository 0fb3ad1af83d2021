// What goes in comes out, or is refused by name.
import { createRequire } from "node:module";
import * as arrow from "apache-arrow";
import * as arrow17 from "apache-arrow-17";
import fc from "fast-check";
import { backend, LIMITS, open, toRows } from "firndb";
import { describe, expect, test } from "vitest";
import {
  counting,
  day,
  fails,
  INDEX,
  libraryOn,
  rowsOf,
  series,
  streamOf,
  tableOf,
  upTo,
  valuesOf,
} from "../../../support/helpers.ts";
import { onBackends, PYTHON, python } from "../../../support/places.ts";
import { keysOf } from "../../../support/spy.ts";

const { Field, Schema } = arrow;
const typesOf = async (library) => (await library.describe("s")).schema.fields.map(({ type }) => String(type));
const declaring = (type) => ({ schema: new Schema([new Field("v", type, true)]) });

describe("rows and plain columns", () => {
  test("get their types from their values, and come back as they were", async () => {
    const library = await libraryOn();
    const row = {
      n: -0,
      big: 2n ** 63n - 1n,
      text: "東京",
      flag: false,
      at: day(1),
      list: [1, null],
      struct: { a: "x" },
      bytes: Uint8Array.of(1),
      map: new Map([["k", 1]]),
      none: null,
    };
    const nulls = Object.fromEntries(Object.keys(row).map((name) => [name, null]));
    await library.write("s", [row, {}]);
    expect(await rowsOf(library, "s")).toEqual([row, nulls]);
    expect((await typesOf(library)).slice(0, 8)).toEqual([
      "Float64",
      "Int64",
      "Utf8",
      "Bool",
      "Timestamp<MILLISECOND, UTC>",
      "List<Float64>",
      "Struct<{a:Utf8}>",
      "Binary",
    ]);
    await library.write("t", { a: Int16Array.of(1), b: Float32Array.of(0.5), c: BigUint64Array.of(1n) });
    expect((await library.describe("t")).schema.fields.join()).toBe("a: Int16,b: Float32,c: Uint64");
  });

  test("a column may be called anything", async () => {
    const library = await libraryOn();
    const rows = [JSON.parse('{"__proto__": 1, "": 2, "length": 3, "schema": 4, "constructor": 5}'), { length: 6 }];
    await library.write("s", rows);
    expect((await rowsOf(library, "s")).map(Object.values)).toEqual([
      [1, 2, 3, 4, 5],
      [null, null, 6, null, null],
    ]);
  });

  test.for([
    [new arrow.Int32(), 3e9],
    [new arrow.Int32(), 1.5],
    [new arrow.Int32(), "1"],
    [new arrow.Uint8(), -1],
    [new arrow.Int64(), 2 ** 53 + 2],
    [new arrow.Int64(), 2n ** 63n],
    [new arrow.Float64(), 2n ** 53n + 1n],
    [new arrow.Float32(), 0.1],
    [new arrow.Decimal(2, 5, 128), "1.005"],
    [new arrow.Decimal(2, 5, 128), 1000],
    [new arrow.Utf8(), 1],
    [new arrow.Utf8(), "\ud800"],
    [new arrow.Bool(), 1],
    [new arrow.TimestampSecond(), new Date(1)],
    [new arrow.TimestampMillisecond(), 1700000000000],
    [new arrow.TimestampNanosecond(), new Date("2300-01-01")],
    [new arrow.DateDay(), new Date(1000)],
    [new arrow.List(new Field("item", new arrow.Int8(), true)), [1, 300]],
    [new arrow.Struct([new Field("a", new arrow.Int8(), true)]), { a: 1, b: 2 }],
  ])("%s does not take %s", async ([type, v]) => {
    const shared = backend("memory:");
    await fails(
      (await libraryOn(shared)).write("s", [{ v: null }, { v }], declaring(type)),
      "E_SCHEMA",
      '"s"',
      'column "v", at row 1',
    );
    expect(await keysOf(shared)).toHaveLength(1);
  });

  test("convert to the symbol's schema", async () => {
    const library = await libraryOn();
    const fields = [
      new Field("ts", new arrow.TimestampNanosecond("UTC")),
      new Field("n", new arrow.Int32()),
      new Field("price", new arrow.Decimal(2, 9, 128)),
    ];
    await library.write("s", [{ ts: 1n, n: 1n, price: "12.3" }], { ...INDEX, schema: new Schema(fields) });
    await library.append("s", { price: [-0.05], n: Float64Array.of(2), ts: [new Date(1)] });
    const rows = [
      { ts: 1n, n: 1, price: "12.30" },
      { ts: 1_000_000n, n: 2, price: "-0.05" },
    ];
    expect(await rowsOf(library, "s")).toEqual(rows);
    await library.write("s", rows);
    expect(await library.describe("s")).toMatchObject({ index: "ts", schema: { fields } });
  });

  test.for([
    [[{ v: 1 }, { v: "x" }], "E_SCHEMA", 'at row 1, "x" follows 1'],
    [[{ v: new Set() }], "E_SCHEMA", "no Arrow type"],
    [[{ v: new Date(Number.NaN) }], "E_SCHEMA", "invalid Date"],
    [{ a: [1, 2], b: [1] }, "E_SCHEMA", '"b" has 1 values'],
    [{ a: 1 }, "E_INVALID_ARGUMENT", "must be an array"],
    [{ a: "text" }, "E_INVALID_ARGUMENT", "must be an array"],
    [{ a: arrow.vectorFromArray([1]) }, "E_INVALID_ARGUMENT", "must be an array"],
    [[[1, 2]], "E_INVALID_ARGUMENT", "Row 0"],
    ["a,b", "E_INVALID_ARGUMENT", "The data is"],
    [undefined, "E_INVALID_ARGUMENT", "The data is"],
    [Buffer.from("a,b\n1,2\n"), "E_INVALID_ARGUMENT", "not valid Arrow"],
  ])("%o is refused", async ([data, code, cause]) => {
    await fails((await libraryOn()).write("s", data), code, cause);
  });
});

describe("the index", () => {
  test.for([
    [series("d1:1 d3:3 d2:2"), "E_UNSORTED", /"ts" goes back at row 2.*2024-01-02T00:00:00Z follows 2024-01-03/],
    [[{ ts: day(1) }, { ts: null }], "E_SCHEMA", "null at row 1"],
    [[{ ts: "2024" }], "E_SCHEMA", "is Utf8"],
    [[{ TS: day(1) }], "E_SCHEMA", 'Did you mean "TS"'],
  ])("must be there, and sorted: %o", async ([rows, code, cause]) => {
    const shared = backend("memory:");
    await fails((await libraryOn(shared, { rowsPerSegment: 1 })).write("s", rows, INDEX), code, cause);
    expect(await keysOf(shared)).toHaveLength(1);
  });

  test("is checked across the batches of a stream", async () => {
    const library = await libraryOn();
    await fails(library.write("s", streamOf(counting(0, 5), counting(3, 5)), INDEX), "E_UNSORTED", "row 5");
    expect(await library.hasSymbol("s")).toBe(false);
  });

  test("is kept by later calls, and changed only by a write", async () => {
    const library = await libraryOn();
    await library.write("s", series("d2:2 d1:1 d2:3"), { ...INDEX, sort: true });
    expect(await valuesOf(library, "s")).toEqual([1, 2, 3]);
    await fails(library.write("s", series("d2:2 d1:1")), "E_UNSORTED");
    await fails(library.append("s", series("d3:3"), { index: "v" }), "E_SCHEMA", 'the index "ts"');
    await library.write("s", series("d2:2 d1:1"), { index: null });
    await fails(library.read("s", { range: { from: day(1) } }), "E_INVALID_ARGUMENT", "no index");
  });
});

describe("Arrow input", () => {
  const cjs = createRequire(import.meta.url)("apache-arrow");

  test.for([
    ["its CommonJS build", cjs],
    ["version 17", arrow17],
  ])("from %s gives the right rows", async ([, other]) => {
    const table = new other.Table({
      ts: other.vectorFromArray([1n, 2n, 3n], new other.Int64()),
      at: other.vectorFromArray([1000, null, 3000], new other.TimestampMillisecond("UTC")),
      tag: other.vectorFromArray(["a", null, "b"]),
      list: other.vectorFromArray([[1], null, [2, 3]]),
    }).slice(1);
    const library = await libraryOn();
    await library.write("s", table, INDEX);
    await library.append("s", streamOf(...table.slice(1).batches));
    const last = { ts: 3n, at: new Date(3000), tag: "b", list: [2, 3] };
    expect(await rowsOf(library, "s")).toEqual([{ ts: 2n, at: null, tag: null, list: null }, last, last]);
  });

  test("from a version with another shape is refused, and never stored as no rows", async () => {
    const { schema } = tableOf({ v: [new arrow.Int8(), [1]] });
    await fails(
      (await libraryOn()).write("s", { schema, chunks: [{}], getChildAt() {} }),
      "E_INVALID_ARGUMENT",
      "version of apache-arrow",
    );
  });

  test("whose columns overlap in memory is stored whole", async () => {
    const values = Float64Array.from(upTo(6));
    const library = await libraryOn();
    await library.write("s", arrow.makeTable({ a: values.subarray(0, 4), v: values.subarray(2) }));
    expect(await valuesOf(library, "s")).toEqual([2, 3, 4, 5]);
  });

  test("any slice of any of apache-arrow's own vectors comes back equal", async () => {
    const item = (type) => new Field("item", type, true);
    const cases = [
      [new arrow.Bool(), fc.boolean()],
      [new arrow.Int16(), fc.integer({ min: -99, max: 99 })],
      ...[new arrow.Utf8(), new arrow.LargeUtf8(), new arrow.Utf8View()].map((type) => [
        type,
        fc.string({ unit: "grapheme", maxLength: 9 }),
      ]),
      [new arrow.Dictionary(new arrow.Utf8(), new arrow.Int8()), fc.constantFrom("a", "b", "c")],
      [new arrow.List(item(new arrow.Bool())), fc.array(fc.option(fc.boolean()))],
      [new arrow.FixedSizeList(2, item(new arrow.Float64())), fc.tuple(fc.nat(), fc.nat())],
      [new arrow.Struct([item(new arrow.Utf8())]), fc.record({ item: fc.option(fc.string()) })],
    ];
    const library = await libraryOn(undefined, { rowsPerSegment: 11, tuning: { mergeFanIn: 2 } });
    for (const [type, value] of cases) {
      const property = fc.asyncProperty(
        fc.array(fc.option(value), { minLength: 1, maxLength: 40, size: "max" }),
        fc.nat(20),
        async (values, start) => {
          const table = tableOf({ v: [type, values] });
          await library.write("s", table.slice(Math.min(start, values.length)));
          await library.append("s", table);
          const { table: result } = await library.read("s");
          expect(toRows(arrow.tableFromIPC(arrow.tableToIPC(result, "file"))).map(({ v }) => v)).toEqual([
            ...values.slice(start),
            ...values,
          ]);
        },
      );
      await fc.assert(property, { seed: 3, numRuns: 15 });
    }
  });

  test("a large dictionary is not dragged into every segment, and one that outgrows its indices still reads", async () => {
    const library = await libraryOn(undefined, { compression: "none" });
    const words = upTo(20_000).map((n) => `word number ${n}`);
    await library.write(
      "s",
      tableOf({ v: [new arrow.Dictionary(new arrow.Utf8(), new arrow.Int32()), words] }).slice(7, 8),
    );
    expect((await library.describe("s")).bytes).toBeLessThan(2000);
    for (const n of upTo(9))
      await library.append(
        "t",
        tableOf({ v: [new arrow.Dictionary(new arrow.Utf8(), new arrow.Int8()), words.slice(n * 50, n * 50 + 50)] }),
      );
    expect(await valuesOf(library, "t")).toEqual(words.slice(0, 450));
  });

  test("a stream may reuse its memory, is closed if it is refused, and its failure is the cause", async () => {
    const library = await libraryOn();
    let closed = 0;
    async function* reusing(failure) {
      const v = new Float64Array(1);
      try {
        for (v[0] = 0; v[0] < 3; v[0]++) yield arrow.makeTable({ v }).batches[0];
        if (failure) throw failure;
      } finally {
        closed++;
      }
    }
    await library.write("s", reusing());
    await fails(library.write("s", reusing(), INDEX), "E_SCHEMA");
    const failure = new Error("the feed went down");
    expect((await fails(library.write("s", reusing(failure)), "E_INVALID_ARGUMENT", "the feed went down")).cause).toBe(
      failure,
    );
    expect([await valuesOf(library, "s"), closed]).toEqual([[0, 1, 2], 3]);
  });

  test("a stream is pulled no faster than it is stored", async () => {
    let [pulled, mostAhead, stored] = [0, 0, 0];
    const library = await libraryOn(undefined, { rowsPerSegment: 10_000, tuning: { bytesInFlight: 1_000_000 } });
    async function* batches() {
      for (; pulled < 60; pulled++) {
        mostAhead = Math.max(mostAhead, pulled - stored);
        yield counting(pulled * 10_000, 10_000);
      }
    }
    expect((await library.write("s", batches(), { ...INDEX, onProgress: () => stored++ })).rows).toBe(600_000);
    expect(mostAhead).toBeLessThan(7);
  });
});

onBackends((newUrl) => {
  test("changing a call's input or result changes nothing stored or cached", async () => {
    const library = await (await open(newUrl())).library("lib", { create: true });
    const [data, metadata] = [arrow.makeTable(counting(0, 3)), { list: [1] }];
    await library.write("s", data, { metadata });
    const spoil = (table, json) => {
      for (const { values } of table.batches[0].data.children) new Uint8Array(values.buffer).fill(255);
      table.schema.fields[1].metadata.set("spoilt", "yes");
      table.schema.fields[1].type.precision = 0;
      json.list.push(2);
    };
    spoil(data, metadata);
    for (const _ of upTo(2)) {
      const result = await library.read("s");
      expect([
        toRows(result.table).map(({ v }) => v),
        result.metadata,
        result.table.schema.fields[1].metadata.size,
      ]).toEqual([[0, 1, 2], { list: [1] }, 0]);
      spoil(result.table, result.metadata);
    }
  });
});

test.skipIf(!PYTHON).for(["lz4", "zstd", "none"])(
  "with %s, pyarrow reads the same rows, and only what shrinks is compressed",
  async (compression) => {
    const shared = backend("memory:");
    const library = await libraryOn(shared, { encoding: "plain", compression });
    const noise = new BigInt64Array(8000);
    crypto.getRandomValues(noise);
    await library.write("s", { v: upTo(8000).map((n) => n % 3), noise });
    const { bytes } = await shared.get((await library.plan("s")).segments[0].key);
    expect(
      python(
        "import base64\nprint(pa.ipc.open_file(base64.b64decode(input)).read_all()['v'].to_pylist())",
        Buffer.from(bytes).toString("base64"),
      ),
    ).toEqual(await valuesOf(library, "s"));
    expect(Buffer.from(bytes).includes(Buffer.from(noise.buffer))).toBe(true);
    expect(bytes.length < 70_000).toBe(compression !== "none");
  },
);

describe("past a limit", () => {
  const nested = (depth, wrap) => upTo(depth).reduce(wrap, 1);
  const cyclic = {};
  cyclic.self = cyclic;

  test.for([
    ["a name", (library) => library.write("é".repeat(128), [{ v: 1 }])],
    ["metadata", (library) => library.write("s", [{ v: 1 }], { metadata: "x".repeat(LIMITS.metadataBytes) })],
    ["metadata that holds itself", (library) => library.write("s", [{ v: 1 }], { metadata: cyclic })],
    ["a message", (library) => library.write("s", [{ v: 1 }], { message: "x".repeat(LIMITS.messageBytes + 1) })],
    ["columns", (library) => library.write("s", Object.fromEntries(upTo(LIMITS.columns + 1).map((n) => [n, [1]])))],
    ["nesting", (library) => library.write("s", [{ v: nested(LIMITS.nestingDepth + 1, (inner) => [inner]) }])],
    ["a row that holds itself", (library) => library.write("s", [cyclic])],
  ])("%s is E_LIMIT", async ([, call]) => {
    await fails(call(await libraryOn()), "E_LIMIT", "the limit is");
  });

  test("compressed input is measured before it is decompressed", async () => {
    const shared = backend("memory:");
    const library = await libraryOn(shared, { encoding: "plain", compression: "zstd" });
    await library.write("s", { v: new Float64Array(12_345) });
    const bytes = Buffer.from((await shared.get((await library.plan("s")).segments[0].key)).bytes);
    const at = bytes.indexOf(Buffer.from(BigInt64Array.of(12_345n * 8n).buffer));
    for (const [length, code] of [
      [2n ** 40n, "E_LIMIT"],
      [2n ** 30n, "E_INVALID_ARGUMENT"],
      [8n, "E_INVALID_ARGUMENT"],
    ]) {
      bytes.writeBigInt64LE(length, at);
      await fails(library.write("t", bytes), code);
    }
  });

  test("but nesting up to it is stored", async () => {
    const library = await libraryOn();
    const v = nested(LIMITS.nestingDepth, (inner) => [inner]);
    await library.write("s", [{ v }]);
    expect(await valuesOf(library, "s")).toEqual([v]);
  });
});

test.for([Number.NaN, 1n, new Date(), new Map(), [undefined], () => 1])(
  "metadata that JSON would change is refused: %s",
  async (value) => {
    await fails(
      (await libraryOn()).write("s", [{ v: 1 }], { metadata: { a: value } }),
      "E_INVALID_ARGUMENT",
      "metadata.a",
    );
  },
);
