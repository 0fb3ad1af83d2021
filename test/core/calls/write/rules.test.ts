// Rules bind every way of writing, and follow a table wherever it goes.

import { Float32, Float64, Int32, Int64, makeData, makeVector, Null, Table, Utf8 } from "apache-arrow";
import { backend, copyLibrary, LIMITS, verify } from "firndb";
import { describe, expect, test } from "vitest";
import {
  fails,
  INDEX,
  libraryOn,
  rowsOf,
  streamOf,
  tableOf,
  untimed,
  upTo,
  valuesOf,
  versionsOf,
} from "../../../support/helpers.ts";
import { segmentsOf } from "../../../support/segments.ts";
import { before, isSwapOfRef, recording } from "../../../support/spy.ts";

const RULES = { key: ["k"], notNull: ["v"], checks: { positive: "v > 0" } };
const row = (ts, k, v) => ({ ts: BigInt(ts), k, v });
const rulesOf = async (library, symbol = "s") => (await library.describe(symbol)).rules;

async function guarded(target = undefined, options = undefined) {
  const library = await libraryOn(target, { rowsPerSegment: 2, ...options });
  await library.write("s", [row(1, "a", 1), row(2, "a", 2), row(2, "b", 3)], { ...INDEX, rules: RULES });
  return library;
}

const settled = async (results) => {
  const [{ reason }] = await results;
  if (reason) throw reason;
};

describe("every way of writing", () => {
  const WAYS = {
    write: (library, rows) => library.write("s", rows),
    append: (library, rows) => library.append("s", rows),
    "a stream": (library, rows) => library.append("s", streamOf(...rows.map((each) => [each]))),
    "an append that sorts": (library, rows) => library.append("s", rows.toReversed(), { sort: true }),
    update: (library, rows) => library.update("s", rows),
    "an upsert on other columns": (library, rows) => library.upsert("s", rows, { on: ["k", "v"] }),
    "a batch": (library, data) => settled(library.appendBatch([{ symbol: "s", data }])),
    "an atomic batch": (library, data) => library.appendBatch([{ symbol: "s", data }], { atomic: true }),
    "a transaction": (library, rows) =>
      library.transaction(async (tx) => {
        for (const each of rows) await tx.append("s", [each]);
      }),
    async finalize(library, rows) {
      const { schema } = await library.describe("s");
      for (const each of rows) await library.stage("s", [each], { ...INDEX, schema });
      await library.finalize("s");
    },
    "the writer": (library, rows) => library.writer({ flushMs: 0 }).append("s", rows),
    "a typed symbol": (library, rows) =>
      library.symbol("s", { ts: new Int64(), k: new Utf8(), v: new Float64() }, INDEX).append(rows),
    async "a merge"(library, rows) {
      const branch = await library.createBranch("b");
      const { rules } = await library.describe("s");
      await library.setRules("s", null);
      await library.deleteBranch(branch.branchName);
      await (await library.createBranch("b")).append("s", rows);
      await library.setRules("s", rules);
      await library.merge("b");
    },
  };
  const BAD = [
    [[row(5, "a", 1), row(5, "a", 2)], '1 row breaks the key ("ts", "k")'],
    [[row(5, "a", 1), row(6, "a", null)], '1 row breaks the rule that "v" is not null'],
    [[row(5, "a", 1), row(6, "a", -7)], /1 row breaks the check "positive" \(v > 0\).*"v" = -7/],
  ];

  test.for(Object.entries(WAYS))("%s keeps the rules", async ([, load]) => {
    for (const [rows, message] of BAD) {
      const library = await guarded();
      await fails(load(library, rows), "E_RULE", message);
      expect(await valuesOf(library, "s")).toEqual([1, 2, 3]);
    }
    const library = await guarded();
    await load(library, [row(5, "a", 8), row(6, "a", 9)]);
    expect([(await valuesOf(library, "s")).slice(-2), await rulesOf(library)]).toEqual([[8, 9], RULES]);
  });

  const REPLACING = ["write", "update"];
  test.for(Object.entries(WAYS).filter(([name]) => !REPLACING.includes(name)))(
    "%s refuses a key that is stored, also in the segment before the last",
    async ([, load]) => {
      await fails(load(await guarded(), [row(2, "a", 7)]), "E_RULE", "the key", '"ts" = 2, "k" = "a"');
    },
  );
});

test("the error has the rule, the number of rows, and the first of them", async () => {
  const rows = [row(3, "a", 1), row(4, "a", -1), row(5, "a", null), row(6, "a", -2)];
  const { message, hints } = await fails((await guarded()).append("s", rows), "E_RULE");
  expect(message).toBe(
    'Cannot append to "s": 2 rows break the check "positive" (v > 0). The first is at row 1 (counting from 0), with "ts" = 4, "k" = "a", "v" = -1. Also, 1 row breaks the rule that "v" is not null.',
  );
  expect(hints).toContainEqual({ kind: "row", row: 1 });
});

test("a null passes a check, NaN does not, and only notNull forbids nulls", async () => {
  const library = await libraryOn();
  await library.write("s", { v: Float64Array.of(1) }, { rules: { checks: { positive: "v > 0" } } });
  await library.append("s", [{ v: null }]);
  await fails(library.append("s", [{ v: Number.NaN }]), "E_RULE", "NaN");
  expect(await valuesOf(library, "s")).toEqual([1, null]);
});

test("a key without an index covers the whole table, and nulls in it are equal", async () => {
  const library = await libraryOn(undefined, { rowsPerSegment: 2 });
  await library.write("s", { k: ["c", "a", null, "b", "e"] }, { rules: { key: ["k"] } });
  for (const k of ["c", null, "e"])
    await fails(library.append("s", { k: ["d", k] }), "E_RULE", "a stored one", "row 1");
  expect((await library.append("s", { k: ["d"] })).rows).toBe(6);
  await fails(library.setRules("s", { key: [] }), "E_SCHEMA", "there is no index");
});

test.for([1, 3, 500, 9000, 70_000])(
  "among many rows, a repeat is found wherever it lies: %i rows to an index value",
  async (size) => {
    const rows = size === 500 ? 1_100_000 : 150_000;
    const ts = BigInt64Array.from({ length: rows }, (_, at) => BigInt(Math.floor(at / size)));
    const k = Int32Array.from({ length: rows }, (_, at) => at % size);
    const library = await libraryOn();
    const write = (data) => library.write("s", data, { ...INDEX, rules: { key: ["k"] } });
    for (const at of [1, 65_536, 100_001, rows - 1]) {
      const twin = at % size === 0 ? at - 1 : at - (at % size);
      await fails(write({ ts: ts.with(at, ts[twin]), k: k.with(at, k[twin]) }), "E_RULE", "1 row breaks", `row ${at} `);
    }
    expect(await write({ ts, k })).toMatchObject({ version: 0, rows });
  },
);

test("the index alone can be the key", async () => {
  const library = await libraryOn();
  await library.write("s", [row(1, "a", 1)], { ...INDEX, rules: { key: [] } });
  await fails(library.append("s", [row(1, "b", 1)]), "E_RULE", 'the key ("ts")');
});

test("a check can compare two columns, and may not leave it open whether a word is one", async () => {
  const library = await libraryOn();
  const rules = { checks: { span: "high >= low", moved: "`from` != `to`" } };
  await library.write("s", [{ high: 2, low: 1, from: "a", to: "b" }], { rules });
  await fails(library.append("s", [{ high: 1, low: 2, from: "a", to: "b" }]), "E_RULE", '"span"');
  await fails(library.append("s", [{ high: 2, low: 2, from: "a", to: "a" }]), "E_RULE", '"moved"');
  await fails(library.setRules("s", { checks: { moved: "from != to" } }), "E_INVALID_ARGUMENT", "a column or a value");
});

test.for([
  [{ key: ["nope"] }, "E_SCHEMA", '"nope"'],
  [{ notNull: ["V"] }, "E_SCHEMA", '"V"'],
  [{ checks: { c: "w > 0" } }, "E_SCHEMA", /"c".*"w"/],
  [{ checks: { c: "v >" } }, "E_INVALID_ARGUMENT", '"c"'],
  [{ checks: { c: "v > high" } }, "E_SCHEMA", '"c"'],
  [{ checks: { "": "v > 0" } }, "E_INVALID_ARGUMENT", "check"],
  [{ checks: { c: `v > 0${" ".repeat(LIMITS.checkBytes)}` } }, "E_LIMIT", '"c"'],
  [{ unique: ["k"] }, "E_INVALID_ARGUMENT", "unique"],
  [{ key: "k" }, "E_INVALID_ARGUMENT", "key"],
  [undefined, "E_INVALID_ARGUMENT", "rules"],
])("rules that make no sense are refused: %#", async ([rules, code, text]) => {
  await fails((await guarded()).setRules("s", rules), code, text);
});

describe("setRules", () => {
  test("checks the stored rows, and makes a version that keeps the metadata", async () => {
    const library = await libraryOn(undefined, { rowsPerSegment: 1 });
    await library.write("s", [row(1, "a", 1), row(1, "a", -2), row(2, "a", -3)], { ...INDEX, metadata: "m" });
    await fails(library.setRules("s", { key: ["k"] }), "E_RULE", "1 row breaks the key");
    await fails(library.setRules("s", { checks: RULES.checks }), "E_RULE", "2 rows break", '"v" = -2');
    expect(await library.setRules("s", { key: ["v"] })).toMatchObject({ version: 1, rows: 3 });
    expect([await rulesOf(library), (await library.readMetadata("s")).metadata]).toEqual([{ key: ["v"] }, "m"]);
    expect((await library.describe("s", { asOf: 0 })).rules).toBeNull();
    await fails(library.setRules("none", RULES), "E_NO_SUCH_SYMBOL");
  });

  test("reads no segment whose statistics show that it keeps the new rules", async () => {
    const { backend: recorded, during } = recording(backend("memory:"));
    const library = await guarded(recorded);
    const calls = await during(() => library.setRules("s", { ...RULES, notNull: ["k"], checks: { small: "v < 9" } }));
    expect(calls.filter(({ kind }) => kind === "data")).toEqual([]);
  });
});

test("only setRules and a write with rules drop one, and other loads add to them", async () => {
  const library = await guarded();
  await library.append("s", [row(3, "a", 4)], { rules: null });
  await library.append("s", [row(4, "a", 5)], { rules: { notNull: ["k", "v"] } });
  expect(await rulesOf(library)).toEqual({ ...RULES, notNull: ["v", "k"] });
  await fails(library.append("s", [row(5, "a", 1)], { rules: { checks: { small: "v < 5" } } }), "E_RULE", '"v" = 5');
  await fails(library.upsert("s", [row(5, "a", 1)], { rules: { key: ["v"] } }), "E_SCHEMA", "setRules");
  await fails(library.write("s", [{ ts: 1n, v: 1 }]), "E_RULE", 'lack the column "k"');
  await fails(library.write("s", [row(1, "a", 1)], { index: null }), "E_RULE", "another index");
  await library.write("s", [row(1, "a", -1)], { rules: { key: [] } });
  expect(await rulesOf(library)).toEqual({ key: [] });
  await library.write("s", [row(1, "a", -1)], { rules: null });
  expect(await rulesOf(library)).toBeNull();
});

test("a partial upsert is checked with the values that it keeps, and the nulls that it leaves", async () => {
  const library = await libraryOn();
  await library.write("s", [{ k: "a", low: 1, high: 5 }], {
    rules: { key: ["k"], notNull: ["high"], checks: { span: "high >= low" } },
  });
  await fails(library.upsert("s", [{ k: "a", low: 6 }], { partial: true }), "E_RULE", '"span"');
  await fails(library.upsert("s", [{ k: "b", low: 1 }], { partial: true }), "E_RULE", '"high" is not null');
  await library.upsert("s", [{ k: "a", low: 4 }], { partial: true });
  expect(await rowsOf(library, "s")).toEqual([{ k: "a", low: 4, high: 5 }]);
});

test("under a dynamic schema, a column that the data leaves out is null", async () => {
  await fails(
    (await guarded(undefined, { dynamicSchema: true })).append("s", [{ ts: 9n, k: "a" }]),
    "E_RULE",
    "not null",
  );
});

describe("a writer that loses a race is checked again", () => {
  async function racing(other, own) {
    const shared = backend("memory:");
    const first = await guarded(shared);
    const second = await libraryOn(before(shared, isSwapOfRef, () => other(first)));
    await fails(own(second), "E_RULE");
    expect(await versionsOf(first, "s")).toEqual([1, 0]);
  }
  const stricter = (library) => library.setRules("s", { ...RULES, checks: { small: "v < 5" } });
  const large = [row(7, "a", 7), row(8, "a", 8), row(9, "a", 9)];
  const LOADS = {
    append: (library) => library.append("s", large),
    "a stream, which is read once": (library) => library.append("s", streamOf(large)),
    write: (library) => library.write("s", large),
    upsert: (library) => library.upsert("s", large),
    "a transaction": (library) => library.transaction((tx) => tx.append("s", large)),
    "the writer": (library) => library.writer({ flushMs: 0 }).append("s", large),
  };

  test.for(Object.entries(LOADS))("%s, against a new rule", ([, load]) => racing(stricter, load));
  test("a new rule, against new rows", () => racing(LOADS.append, stricter));
  test.for(["append", "a stream, which is read once", "a transaction", "the writer"])("%s, against a key", (name) =>
    racing((library) => library.append("s", [row(7, "a", 1)]), LOADS[name]),
  );
});

test("the writer refuses only the appends that break a rule", async () => {
  const library = await guarded();
  const writer = library.writer({ late: "merge" });
  const appends = [row(3, "a", 4), row(3, "a", 5), row(4, "a", -1), row(1, "a", 6), row(1, "b", 7), row(4, "a", 8)];
  const results = Promise.allSettled(appends.map((each) => writer.append("s", [each])));
  await writer.close();
  expect((await results).map(({ reason }) => reason?.code ?? "ok").join(" ")).toBe("ok E_RULE E_RULE E_RULE ok ok");
  expect(await valuesOf(library, "s")).toEqual([1, 7, 2, 3, 4, 8]);
});

describe("alter", () => {
  test("renames a column in every rule", async () => {
    const library = await guarded();
    await library.alter("s", { rename: { k: "v", v: "unit `price`", ts: "t" } });
    const rules = { key: ["v"], notNull: ["unit `price`"], checks: { positive: "`unit ``price``` > 0" } };
    expect(await rulesOf(library)).toEqual(rules);
    await fails(library.append("s", [{ t: 9n, v: "a", "unit `price`": -1 }]), "E_RULE", "positive");
  });

  test.for(["k", "v"])("refuses to drop %s, which a rule uses", async (name) => {
    await fails((await guarded()).alter("s", { drop: [name] }), "E_RULE", `"${name}"`, "setRules");
  });

  test("widens a type, and writes no rows", async () => {
    const library = await libraryOn();
    const columns = { ts: [new Int32(), [1, 2]], n: [new Int32(), [5, null]], v: [new Float32(), [0.5, 2]] };
    await library.write("s", tableOf(columns), INDEX);
    const stored = await segmentsOf(library, "s");
    await library.alter("s", { widen: { ts: new Int64(), n: new Int64(), v: new Float64() }, rename: { n: "size" } });
    expect((await segmentsOf(library, "s")).map(({ name }) => name)).toEqual(stored.map(({ name }) => name));
    await library.append("s", [{ ts: 2n ** 40n, size: 2n ** 40n, v: 0.1 }]);
    expect(await rowsOf(library, "s", { where: "size > 0", range: { from: 1n } })).toEqual([
      { ts: 1n, size: 5n, v: 0.5 },
      { ts: 2n ** 40n, size: 2n ** 40n, v: 0.1 },
    ]);
    expect((await verify(library, { deep: true })).problems).toEqual([]);
    await fails(library.alter("s", { widen: { size: new Int32() } }), "E_SCHEMA", "not a wider type");
    await fails(library.alter("s", { widen: { v: new Utf8() } }), "E_SCHEMA", "not a wider type");
  });

  test("refuses to widen where a value, or a check, would not survive", async () => {
    const library = await libraryOn();
    const data = { n: BigInt64Array.of(2n ** 60n + 1n), v: Float32Array.of(0.1) };
    await library.write("s", data, { rules: { checks: { small: "v <= 0.1" } } });
    await fails(library.alter("s", { widen: { n: new Float64() } }), "E_SCHEMA", "does not survive");
    await fails(library.alter("s", { widen: { v: new Float64() } }), "E_RULE", '"small"');
  });
});

describe("going back", () => {
  async function tightened() {
    const library = await libraryOn();
    await library.write("s", [row(1, "a", -1)], INDEX);
    await library.createSnapshot("bad");
    await library.write("s", [row(1, "a", 1)]);
    await library.createSnapshot("good");
    await library.append("s", [row(2, "a", 2)], { rules: RULES });
    return library;
  }

  test.for([
    ["restore", (library, snapshot) => library.restore("s", { snapshot })],
    ["restoreAll", (library, snapshot) => library.restoreAll({ snapshot })],
  ])("%s keeps the latest rules, and checks what it brings back", async ([, restore]) => {
    const library = await tightened();
    await fails(restore(library, "bad"), "E_RULE", '"positive"');
    await restore(library, "good");
    expect([await valuesOf(library, "s"), await rulesOf(library)]).toEqual([[1], RULES]);
  });

  test("deleteVersions exposes no version with other rules", async () => {
    const library = await tightened();
    await fails(library.deleteVersions("s", [2]), "E_RULE", "Version 1 would become the latest");
    await library.alter("s", { rename: { v: "w" } });
    await library.deleteVersions("s", [3, 0]);
    expect(await versionsOf(library, "s")).toEqual([2, 1]);
  });
});

test("rules come along with copies, renames, branches and an undelete", async () => {
  const [library, backup] = [await guarded(), await libraryOn()];
  await library.copySymbol("s", "copy");
  await library.renameSymbol("s", "moved");
  await library.deleteSymbol("moved");
  await library.undelete("moved");
  await copyLibrary(library, backup);
  for (const line of [library, backup, await library.createBranch("b")])
    expect([await rulesOf(line, "copy"), await rulesOf(line, "moved")]).toEqual([RULES, RULES]);
});

test("an append to a table with a key reads only the segments that have its first index value", async () => {
  const { backend: recorded, during } = recording(backend("memory:"));
  const library = await libraryOn(recorded, { rowsPerSegment: 10, ...untimed() });
  const rows = upTo(2000).map((n) => row(n >> 2, `k${n & 3}`, n + 1));
  await library.write("s", rows, {
    ...INDEX,
    rules: { ...RULES, checks: { a: "v > 0", b: "v < 1e9", c: "k != 'x'" } },
  });
  const readBy = async (load) =>
    new Set((await during(load)).flatMap(({ verb, kind, key }) => (verb === "get" && kind === "data" ? key : []))).size;
  expect(await readBy(() => library.append("s", [row(499, "new", 1)]))).toBe(1);
  expect(await readBy(() => library.append("s", [row(500, "k0", 1)]))).toBe(0);
});

test("a key over more rows than can be compared is refused before a row is written or read", async () => {
  const { backend: recorded, during } = recording(backend("memory:"));
  const library = await libraryOn(recorded, { rowsPerSegment: 2 ** 24, ...untimed() });
  const table = new Table({ k: makeVector(makeData({ type: new Null(), length: LIMITS.heldKeys + 1 })) });
  const rules = { key: ["k"] };
  const dataCallsOf = async (call) =>
    (await during(() => fails(call(), "E_LIMIT", "Give the table an index"))).filter(({ kind }) => kind === "data");
  expect(await dataCallsOf(() => library.write("s", table, { rules }))).toEqual([]);
  await library.write("s", table);
  expect(await dataCallsOf(() => library.setRules("s", rules))).toEqual([]);
});
