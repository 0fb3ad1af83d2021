// A table that was written without rows leaves open what it could not know.
import { Decimal, makeData, Null, Table, Vector, vectorFromArray } from "apache-arrow";
import { expect, test } from "vitest";
import { day, fails, libraryOn, rowsOf } from "../../../support/helpers.ts";

const untyped = () => new Table({ v: new Vector([makeData({ type: new Null(), length: 0 })]) });

test.for(["append", "upsert", "finalize"])("it takes the index and the types of the first %s", async (call) => {
  const [library, rows] = [await libraryOn(), [{ ts: day(1), v: "a" }]];
  await library.write("s", untyped());
  await library[call === "finalize" ? "stage" : call]("s", rows, { index: "ts" });
  if (call === "finalize") await library.finalize("s");
  expect([(await library.describe("s")).index, await rowsOf(library, "s")]).toMatchObject(["ts", [{ v: "a" }]]);
  expect((await library.read("s")).index).toBe("ts");
});

test("its columns still bind, and so do the types that it has", async () => {
  const library = await libraryOn();
  await library.write("untyped", untyped());
  await fails(library.append("untyped", [{ ts: day(1), other: 1 }], { index: "ts" }), "E_SCHEMA");
  await library.write("typed", new Table({ v: vectorFromArray(new Float64Array()) }));
  await fails(library.append("typed", [{ v: "a" }]), "E_SCHEMA");
});

test("with a dynamic schema, decimals widen to hold both sides", async () => {
  const library = await libraryOn(undefined, { dynamicSchema: true });
  const decimal = (digits, scale, value) =>
    new Table({
      v: new Vector([makeData({ type: new Decimal(scale, digits), data: Uint32Array.of(value, 0, 0, 0) })]),
    });
  await library.write("s", decimal(3, 2, 975));
  await library.append("s", decimal(4, 1, 1025));
  const { precision, scale } = (await library.describe("s")).schema.fields[0].type;
  expect([precision, scale, (await rowsOf(library, "s")).map(({ v }) => String(v))]).toEqual([
    5,
    2,
    ["9.75", "102.50"],
  ]);
});
