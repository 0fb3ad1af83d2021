import {
  Binary,
  Dictionary,
  Field,
  Float32,
  Float64,
  Int32,
  Int64,
  makeData,
  SparseUnion,
  Utf8,
  vectorFromArray,
} from "apache-arrow";
import fc from "fast-check";
import { col, toRows } from "firndb";
import { expect, test } from "vitest";
import { Dice } from "../../../support/dice.ts";
import { libraryOn, rowsOf, tableOf } from "../../../support/helpers.ts";
import { PACKABLE_TYPES, packableColumn, tableOfData } from "../../../support/packable.ts";
import { ALWAYS_PACKED, segmentsOf } from "../../../support/segments.ts";

const keyOfBytes = (bytes) => Buffer.concat([bytes], 6).readUIntBE(0, 6);
const COLUMNS = {
  bytes: [new Binary(), fc.uint8Array({ maxLength: 9 }), keyOfBytes],
  integers: [new Int64(), fc.bigInt(-5000n, 5000n), Number],
  singles: [
    new Float32(),
    fc.oneof(
      fc.float().map((value) => value + 0),
      fc.constant(null),
    ),
    (value) => value,
  ],
  doubles: [
    new Float64(),
    fc.oneof(
      fc.integer().map((cents) => cents / 100),
      fc.constant(Number.NaN),
    ),
    Number,
  ],
};

test.for(["plain", "packed"])("a %s segment's bounds are its least and greatest values", async (encoding) => {
  const library = await libraryOn(undefined, { encoding });
  for (const [type, value, keyOf] of Object.values(COLUMNS)) {
    const lengths = fc.constantFrom(63, 64, 65, 1025, 8193);
    const property = fc.asyncProperty(lengths, value, value, value, fc.nat(), async (length, usual, rare, last, at) => {
      const values = Array.from({ length }, () => usual)
        .with(at % length, rare)
        .with(-1, last);
      await library.write("s", tableOf({ v: [type, values] }));
      const present = values.filter((value) => value !== null).map(keyOf);
      const keys = present.filter((key) => !Number.isNaN(key));
      const [{ min, max, nans }] = await segmentsOf(library, "s");
      expect([min[0], max[0], nans[0]]).toEqual([Math.min(...keys), Math.max(...keys), present.length - keys.length]);
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
  }
});

test("the bounds that the packer finds are those of the plain column, for every type", async () => {
  const [plain, packed] = [
    await libraryOn(undefined, { encoding: "plain" }),
    await libraryOn(undefined, ALWAYS_PACKED),
  ];
  const dice = new Dice(5);
  const boundsIn = async (library, table) => {
    await library.write("s", table);
    const [{ min, max, nans, nulls }] = await segmentsOf(library, "s");
    // The sign of a zero bounds nothing.
    return [min, max, nans, nulls].map((each) => Array.from(each, (value) => value + 0));
  };
  for (const length of [1, 3, 63, 64, 700, 1024, 1025, 1500, 2049, 2500, 3000, 8193]) {
    const table = tableOfData(
      Object.fromEntries(PACKABLE_TYPES.map((type, at) => [`c${at}`, packableColumn(dice, type, length).data])),
    );
    expect(await boundsIn(packed, table), `${length} rows`).toEqual(await boundsIn(plain, table));
  }
});

test("a null among a dictionary's values counts inside a union too", async () => {
  const type = new Dictionary(new Utf8(), new Int32());
  const member = makeData({
    type,
    length: 2,
    data: Int32Array.of(0, 1),
    dictionary: vectorFromArray(["a", null], new Utf8()),
  });
  const union = new SparseUnion([0], [new Field("text", type, true)]);
  const library = await libraryOn();
  await library.write(
    "s",
    tableOfData({ v: makeData({ type: union, length: 2, typeIds: Int8Array.of(0, 0), children: [member] }) }),
  );
  expect(await rowsOf(library, "s", { where: col("v").isNull() })).toEqual([{ v: null }]);
  expect((await segmentsOf(library, "s"))[0].nulls[0]).toBe(1);
  const { table } = await library.aggregate("s", { values: { count: ["v", "count"], last: ["v", "last"] } });
  expect(toRows(table)).toEqual([{ count: 1n, last: "a" }]);
});
