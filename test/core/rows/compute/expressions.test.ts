// Expressions, against a model that goes row by row in exact fractions.
import * as arrow from "apache-arrow";
import fc from "fast-check";
import { backend, col, lit, toRows } from "firndb";
import { expect, test } from "vitest";
import { counting, day, fails, INDEX, libraryOn, rowsOf, tableOf } from "../../../support/helpers.ts";
import { sized } from "../../../support/places.ts";
import { ALWAYS_PACKED, ALWAYS_THREADS } from "../../../support/segments.ts";
import { bytesOf, recording } from "../../../support/spy.ts";

const BIG = 2n ** 53n;
const COLUMNS = {
  float: [new arrow.Float64(), [-1.5, -0, 0.1, 3, 2 ** 53, Infinity, Number.NaN]],
  small: [new arrow.Int8(), [-128, 0, 3, 127]],
  big: [new arrow.Int64(), [-BIG - 1n, -1n, 0n, 3n, 2n ** 31n, BIG, BIG + 1n]],
  unsigned: [new arrow.Uint64(), [0n, 3n, 2n ** 63n]],
  price: [new arrow.Decimal(2, 30, 128), ["-1.50", "0.10", "3.00", "9007199254740993.00"]],
  coded: [new arrow.Dictionary(new arrow.Int32(), new arrow.Int8()), [-7, 3]],
};
const schema = new arrow.Schema(
  [["ts", [new arrow.Int64()]], ...Object.entries(COLUMNS)].map(([name, [type]]) => new arrow.Field(name, type, true)),
);
const KINDS = { float: "float", small: "int", big: "int", unsigned: "uint", price: "decimal", coded: "int" };

const cells = Object.entries(COLUMNS).map(([name, [, values]]) => [name, fc.constantFrom(...values, null)]);
const tables = fc
  .array(fc.record(Object.fromEntries(cells)), { minLength: 1, maxLength: 8 })
  .map((rows) => rows.map((row, at) => ({ ts: BigInt(at), ...row })));

/** A model's value is null, "overflow", a number for a float, or `[digits, scale]`. */
const exact = (value) => {
  const [whole, fraction = ""] = (Number.isInteger(value) ? String(BigInt(value)) : String(value)).split(".");
  return [BigInt(whole + fraction), fraction.length];
};
const rounded = (value) => (Array.isArray(value) ? Number(`${value[0]}e-${value[1]}`) : value);
const aligned = (a, b) => [a, b].map(([digits, scale]) => digits * 10n ** BigInt(Math.max(a[1], b[1]) - scale));
const OPERATORS = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  neg: (a) => -a,
  abs: (a) => (typeof a === "number" ? Math.abs(a) : a < 0n ? -a : a),
};
const RANGES = { int: [-(2n ** 63n), 2n ** 63n], uint: [0n, 2n ** 64n], decimal: [1n - 10n ** 38n, 10n ** 38n] };

function kindOf(op, kinds) {
  if (op === "div" || kinds.includes("float")) return "float";
  if (kinds.includes("decimal")) return "decimal";
  if (kinds.includes("fraction")) return "float";
  const isUnsigned = kinds.includes("uint") && kinds.every((kind) => kind === "uint" || kind === "natural");
  return isUnsigned && op !== "sub" && op !== "neg" ? "uint" : "int";
}

function applied(op, ...parts) {
  const kind = kindOf(
    op,
    parts.map((part) => part.kind),
  );
  function valueIn(row) {
    const values = parts.map((part) => part.valueIn(row));
    if (values.includes("overflow")) return "overflow";
    if (values.includes(null)) return null;
    if (kind === "float") return OPERATORS[op](...values.map(rounded));
    const [a, b = a] = values;
    const [digits, scale] =
      op === "mul" ? [a[0] * b[0], a[1] + b[1]] : [OPERATORS[op](...aligned(a, b)), Math.max(a[1], b[1])];
    return digits < RANGES[kind][0] || digits >= RANGES[kind][1] ? "overflow" : [digits, scale];
  }
  const [first, second] = parts;
  return { kind, valueIn, expression: first.expression[op](second?.number ?? second?.expression) };
}

const columns = fc.constantFrom(...Object.keys(COLUMNS)).map((name) => ({
  kind: KINDS[name],
  expression: col(name),
  valueIn: (row) => (row[name] === null || name === "float" ? row[name] : exact(row[name])),
}));
const numbers = fc.constantFrom(2, -3, 0, 0.1, -2.25, 5n, 2n ** 62n).map((number) => ({
  kind: Number(number) % 1 !== 0 ? "fraction" : number < 0 ? "int" : "natural",
  number,
  expression: lit(number),
  valueIn: () => exact(number),
}));
const { expression: expressions } = fc.letrec((tie) => ({
  expression: fc.oneof({ maxDepth: 2 }, columns, tie("two"), tie("two"), tie("one")),
  one: fc.tuple(fc.constantFrom("abs", "neg"), tie("expression")).map((parts) => applied(...parts)),
  two: fc
    .tuple(
      fc.constantFrom("add", "sub", "mul", "div"),
      fc.oneof({ arbitrary: tie("expression"), weight: 4 }, numbers),
      fc.oneof(tie("expression"), numbers),
    )
    .map((parts) => applied(...parts)),
}));

function shown(value, kind) {
  if (!Array.isArray(value)) return value;
  const [digits, scale] = value;
  if (kind !== "decimal") return digits;
  const text = String(OPERATORS.abs(digits)).padStart(scale + 1, "0");
  return `${digits < 0n ? "-" : ""}${text.slice(0, -scale)}.${text.slice(-scale)}`;
}

/** Negative, zero, positive or NaN. Beside an exact value, a float counts as it is written. */
function order(a, b) {
  const [x, y] = [rounded(a), rounded(b)];
  if (x !== y || ![a, b].some(Array.isArray)) return x === y ? 0 : x - y;
  const [p, q] = aligned(...[a, b].map((value) => (Array.isArray(value) ? value : exact(value))));
  return Number(p - q);
}
const COMPARISONS = {
  eq: (n) => n === 0,
  ne: (n) => n !== 0,
  lt: (n) => n < 0,
  le: (n) => n <= 0,
  gt: (n) => n > 0,
  ge: (n) => n >= 0,
};

test.for(
  Object.entries({
    plain: { encoding: "plain" },
    "packed, on workers": { ...ALWAYS_PACKED, tuning: { ...ALWAYS_PACKED.tuning, ...ALWAYS_THREADS } },
    staged: {},
  }),
)("computed columns, and comparisons between them, agree with the model: %s", async ([name, way]) => {
  const seen = new Set();
  const cases = fc.tuple(expressions, expressions, fc.constantFrom(...Object.keys(COMPARISONS)), fc.boolean());
  const property = fc.asyncProperty(tables, fc.array(cases, { minLength: 10, maxLength: 10 }), async (rows, list) => {
    const library = await libraryOn(undefined, { ...way, rowsPerSegment: 3 });
    const includeStaged = name === "staged";
    await library[includeStaged ? "stage" : "write"]("s", rows, { ...INDEX, schema });
    for (const [a, b, comparison, isNegated] of list) {
      const compute = { a: a.expression, b: b.expression };
      const overflows = (part) => rows.some((row) => part.valueIn(row) === "overflow");
      seen.add(overflows(a) ? "overflow" : a.kind);
      const reading = rowsOf(library, "s", { compute, columns: ["a"], includeStaged });
      if (overflows(a)) await fails(reading, "E_LIMIT", "cannot hold");
      else {
        const expected = rows.map((row) => shown(a.valueIn(row), a.kind));
        // A column that is only renamed keeps its type.
        const widened = (value) => (typeof value === "number" && a.kind === "int" ? BigInt(value) : value);
        expect((await reading).map((row) => widened(row.a))).toEqual(expected);
      }
      if (overflows(a) || overflows(b)) continue;
      const passes = (row) =>
        ![a, b].some((part) => part.valueIn(row) === null) &&
        COMPARISONS[comparison](order(a.valueIn(row), b.valueIn(row))) !== isNegated;
      const where = col("a")[comparison](b.expression);
      expect(
        await rowsOf(library, "s", { compute, where: isNegated ? where.not() : where, columns: [], includeStaged }),
      ).toEqual(rows.filter(passes).map(({ ts }) => ({ ts })));
    }
  });
  await fc.assert(property, { seed: 18, numRuns: sized(8, 300) });
  expect([...seen].sort()).toEqual(["decimal", "float", "int", "overflow", "uint"]);
});

test("a computed column is usable in columns, where, by and values, and in the next one, over many stripes", async () => {
  const library = await libraryOn(undefined, { encoding: "packed" });
  const { ts, v } = counting(0, 30_000);
  await library.write("s", { ts, v, odd: Array.from(v, (n) => (n % 5 ? n % 2 : null)) }, INDEX);
  const compute = { twice: col("v").mul(2), sign: col("odd").mul(2).sub(1), signed: col("twice").mul(col("sign")) };
  expect(await rowsOf(library, "s", { compute, where: col("signed").lt(-59_990) })).toEqual([
    { ts: 29_996n, v: 29_996, odd: 0, twice: 59_992, sign: -1, signed: -59_992 },
    { ts: 29_998n, v: 29_998, odd: 0, twice: 59_996, sign: -1, signed: -59_996 },
  ]);
  const where = col("odd").isNull().or(col("v").gt(9000));
  const { table } = await library.aggregate("s", {
    compute,
    where,
    by: ["sign"],
    values: { top: ["signed", "max"], n: ["twice", "count"] },
  });
  expect(toRows(table)).toEqual([
    { sign: -1, top: -18_004, n: 8400n },
    { sign: 1, top: 59_998, n: 8400n },
    { sign: null, top: null, n: 6000n },
  ]);
});

test("times, text, bytes and flags compare with their own kind, and a mismatch names both", async () => {
  const library = await libraryOn();
  await library.write(
    "s",
    [
      { ms: new Date(1), ns: 1_000_000n, wall: day(1), a: "é", b: "z", x: true, y: false },
      { ms: new Date(1), ns: 1_000_001n, wall: day(1), a: "a", b: "a", x: true, y: true },
    ],
    {
      schema: tableOf({
        ms: [new arrow.TimestampMillisecond("UTC"), []],
        ns: [new arrow.TimestampNanosecond("Asia/Tokyo"), []],
        wall: [new arrow.TimestampSecond(), []],
        a: [new arrow.Dictionary(new arrow.Utf8(), new arrow.Int8()), []],
        b: [new arrow.Utf8(), []],
        x: [new arrow.Bool(), []],
        y: [new arrow.Bool(), []],
      }).schema,
    },
  );
  const found = async (where) => (await rowsOf(library, "s", { where })).map(({ b }) => b).join();
  expect(await Promise.all([col("ms").lt(col("ns")), col("a").gt(col("b")), col("x").eq(col("y"))].map(found))).toEqual(
    ["a", "z", "a"],
  );
  await fails(found(col("ms").lt(col("wall"))), "E_SCHEMA", '"ms"', '"wall"');
  await fails(found(col("a").eq(col("x"))), "E_SCHEMA", '"a"', "Bool");
  await fails(found(col("ms").add(1).gt(0)), "E_SCHEMA", '"ms"', "not a number");
  await fails(found(lit(1).add(2).eq("3")), "E_SCHEMA", "The expression 1 + 2");
});

test("a wrong expression fails before any row is fetched, and a right one fetches only its sources", async () => {
  const { backend: recorded, during } = recording(backend("memory:"));
  const library = await libraryOn(recorded, { encoding: "plain", compression: "none" });
  const { ts, v } = counting(0, 100_000);
  await library.write("s", { ts, v, a: v, b: v }, INDEX);
  const calls = await during(async () => {
    await fails(library.read("s", { compute: { x: col("vv").abs() } }), "E_SCHEMA", '"vv"');
    await fails(library.read("s", { compute: { v: col("a").abs() } }), "E_SCHEMA", '"v" already');
    await fails(library.read("s", { compute: { x: col("y"), y: col("a") } }), "E_SCHEMA", '"y"');
    await fails(library.read("s", { compute: { x: "a * 2" } }), "E_INVALID_ARGUMENT", "col(");
  });
  expect(bytesOf(calls, "get", "data")).toBe(0);
  expect(() => col("v").add("1")).toThrow("Arithmetic takes");
  const options = { compute: { x: col("a").neg(), unused: col("b").neg() }, values: { x: ["x", "sum"] } };
  const fetched = bytesOf(await during(() => library.aggregate("s", options)), "get", "data");
  expect(fetched / (await library.describe("s")).bytes).toBeCloseTo(0.25, 2);
});

test("a row that the filter drops cannot overflow", async () => {
  const library = await libraryOn();
  await library.write("s", { n: [2n ** 62n, 3n, null] });
  const compute = { square: col("n").mul(col("n")) };
  expect(await rowsOf(library, "s", { compute, where: col("n").lt(10) })).toEqual([{ n: 3n, square: 9n }]);
  await fails(library.read("s", { compute }), "E_LIMIT", '"n" * "n"', String(2n ** 124n));
});

test("a large whole number is exact beside integers, and counts as it is written beside a decimal", async () => {
  const library = await libraryOn();
  const types = tableOf({ n: [new arrow.Int64(), []], d: [new arrow.Decimal(0, 38, 128), []] }).schema;
  await library.write("s", [{ n: 3n, d: `1${"0".repeat(23)}` }], { schema: types });
  const compute = { n3: col("n").mul(1e18), none: col("d").sub(1e23), one: lit(1), half: lit(0.5) };
  expect(await rowsOf(library, "s", { compute, columns: Object.keys(compute), where: col("d").eq(1e23) })).toEqual([
    { n3: 3n * 10n ** 18n, none: "0", one: 1n, half: 0.5 },
  ]);
});
