// test/fixtures/format-3 has every kind of object that format 3 brought, and is never written again. An erase of `half` and a
// merge of the branch `landing` were killed in it, just after their first step that counts.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { tableFromIPC } from "apache-arrow";
import { audit, backend, compact, copyLibrary, open, repair, sweep, verify } from "firndb";
import { expect, test } from "vitest";
import { day, fails, fakeClock, libraryOn, rowsOf, upTo, valuesOf } from "../../../support/helpers.ts";
import { newFolder, PYTHON } from "../../../support/places.ts";
import { expectPythonAgrees } from "../../../support/python-answers.ts";
import { packedNames } from "../../../support/segments.ts";
import { keysOf } from "../../../support/spy.ts";
import { ROOT } from "../../../support/tools.ts";

const WITNESS = "firn1-6f4d034f75948087dfe093d3f695639e29ea1164ba5890375f4d981e9b3ebb25";

async function opened() {
  const folder = newFolder();
  cpSync(join(ROOT, "test/fixtures/format-3"), folder, { recursive: true });
  // Its waits take no time, and it is later than the fixture on any machine.
  const library = await libraryOn(backend(folder), { clock: fakeClock(Date.UTC(2100, 0, 1)) });
  return { folder, store: await open(folder), library };
}

async function expectHistory(library) {
  const wanted = { ruled: [1, 2, 4], widened: [1, 2, 2.5], people: [1, 3], new: [1, 2], revived: [1], cleared: [2] };
  for (const [symbol, values] of Object.entries(wanted))
    expect(await valuesOf(library, symbol), symbol).toEqual(values);
  expect((await library.describe("ruled")).rules).toEqual({
    key: ["ticker"],
    notNull: ["v"],
    checks: { positive: "v > 0" },
  });
  expect(await valuesOf(library, "people", { asOf: 0 })).toEqual([1]);
  expect(await valuesOf(library, "people", { asOf: { snapshot: "people" } })).toEqual([1]);
  expect(await valuesOf(library, "new", { asOf: { knownAt: day(5) } })).toEqual([1]);
  expect((await verify(library, { deep: true })).problems).toEqual([]);
}

async function expectMerges(library) {
  for (const symbol of ["merged", "landing"]) {
    expect(await valuesOf(library, symbol)).toEqual([1, 2, 3, 4]);
    expect(await library.listVersions(symbol)).toMatchObject([
      {
        merged: [
          { author: "analyst", message: "undated" },
          { author: "analyst", message: "last" },
        ],
      },
      { knownAt: day(2), author: "analyst", message: "dated" },
      { version: 0 },
    ]);
  }
}

test("its rules, erasures, renames, merges and numbers are read, also in a copy", async () => {
  const { store, library } = await opened();
  for (const each of [library, await store.library("copy")]) await expectHistory(each);
  await expectMerges(library);
  expect(await valuesOf(library, "people", { includeStaged: true })).toEqual([1, 3, 5]);
  expect(await audit(library, "whole", { witness: WITNESS })).toMatchObject({ ok: true });
  expect((await library.log({ prefix: "people" }))[0]).toMatchObject({
    message: "a request",
    changes: [{ operation: "erase" }],
  });
  await fails(library.read("old"), "E_NO_SUCH_SYMBOL", 'renamed to "new"');

  const append = (sequence, v = 9) =>
    library.append("ruled", [{ ts: day(9), ticker: "A", v }], { once: { writer: "feed", sequence } });
  expect((await append(30)).applied).toBe(false);
  for (const sequence of [15, 20]) await fails(append(sequence), "E_CONFLICT");
  await fails(append(40, -1), "E_RULE", "positive");

  const packed = await store.library("packed");
  expect(await packedNames(packed, "s")).toEqual([["ts", "v", "name"]]);
  expect(await rowsOf(packed, "s")).toEqual(
    upTo(3000).map((n) => ({ ts: BigInt(n * 1000 + (n % 7)), v: (10_000 + (n % 97)) / 100, name: `name ${n % 5}` })),
  );
});

test("it is erased, written to, copied, compacted, swept and repaired", async () => {
  const { folder, store, library } = await opened();
  await library.erase("half", "who = 'gone'");
  expect(await valuesOf(library, "half", { asOf: { snapshot: "half" } })).toEqual([1]);
  expect((await copyLibrary(library, await store.library("copy"))).symbols).toEqual(["half", "landing", "merged"]);
  expect((await compact(library)).ok).toBe(true);
  for (const full of [false, true]) expect((await sweep(library, { graceMs: 0, full })).ok).toBe(true);
  const objects = backend(folder);
  await objects.delete((await keysOf(objects)).filter((key) => /^default\/lib\/\w+\/ref\/(people|new)/.test(key)));
  for (const symbol of ["people", "new"]) expect((await repair(library, symbol)).repaired).toBe(true);
  await expectHistory(library);
  await expectMerges(library);
  expect(await library.finalize("people")).toMatchObject({ rows: 3 });
});

test("what is written now has the fixture's format, and as many fields in each kind of record", async () => {
  const { folder, library } = await opened();
  const objects = backend(folder);
  async function shapesOf(keys) {
    const records = await Promise.all(keys.map(async (key) => tableFromIPC((await objects.get(key)).bytes)));
    const shapeOf = (record) => [
      ...["kind", "format"].map((name) => record.schema.metadata.get(`firn.${name}`)),
      JSON.parse(record.get(0).json).length,
    ];
    return new Set(records.map((record) => shapeOf(record).join()));
  }
  const recordsNow = async () => (await keysOf(objects)).filter((key) => !/\/data\/|\/append\/.*\./.test(key));
  const before = await recordsNow();
  const frozen = await shapesOf(before);
  await library.writeBatch(
    ["a", "b"].map((symbol) => ({ symbol, data: [{ v: 1 }] })),
    { atomic: true },
  );
  await Promise.all([library.stage("a", [{ v: 2 }]), library.createSnapshot("later"), library.createBranch("later")]);
  const written = await shapesOf((await recordsNow()).filter((key) => !before.includes(key)));
  expect(written.size).toBeGreaterThan(5);
  expect([...written].filter((shape) => !frozen.has(shape))).toEqual([]);
});

test.skipIf(!PYTHON)("Python agrees on every version", async () => {
  expect(await expectPythonAgrees((await opened()).folder)).toBeGreaterThan(100);
});
