// test/fixtures/format-2 has every kind of object that format 2 brought, and is never written again.
import { createHash } from "node:crypto";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { audit, backend, compact, copyLibrary, open, repair, sweep, verify } from "firndb";
import { expect, test } from "vitest";
import { day, fakeClock, libraryOn, rowsOf, series, upTo, valuesOf } from "../../../support/helpers.ts";
import { cellsOf } from "../../../support/packable.ts";
import { newFolder, PYTHON } from "../../../support/places.ts";
import { expectPythonAgrees } from "../../../support/python-answers.ts";
import { packedNames } from "../../../support/segments.ts";
import { keysOf } from "../../../support/spy.ts";
import { ROOT } from "../../../support/tools.ts";

const WITNESS = "firn1-8c5fb86ffb63eb4259d94b756f62d14a2b6939148e4d65ecc7c5adf490103596";
/** Of the cells that were given to be packed. */
const PACKED_SHA256 = "f2d82b86e4e678931df94521ddcb6a3b305a08b2013cdc073f540871721f0ba6";

async function opened() {
  const folder = newFolder();
  cpSync(join(ROOT, "test/fixtures/format-2"), folder, { recursive: true });
  // Its waits take no time, and it is later than the fixture on any machine.
  const library = await libraryOn(backend(folder), { clock: fakeClock(Date.UTC(2100, 0, 1)) });
  return { folder, store: await open(folder), library };
}

async function expectHistory(library) {
  const values = (...symbols) => Promise.all(symbols.map((symbol) => valuesOf(library, symbol)));
  expect(await values("a", "decided2", "undecided2", "aborted1", "aborted2")).toEqual([
    [1, 2],
    [1, 9],
    [1],
    [1, 2],
    [1],
  ]);
  expect(await library.readMetadata("a", { asOf: { knownAt: day(10) } })).toMatchObject({
    metadata: { source: "vendor" },
  });
  expect(await rowsOf(library, "altered")).toEqual(upTo(10).map((n) => ({ n: BigInt(n), old: n, v: null })));
  expect(await valuesOf(library, "altered", { asOf: 2 })).toEqual([...Array(9).fill(null), 0.5]);
  expect(await valuesOf(library, "renamed", { asOf: 0 })).toEqual([1]);
  expect(await audit(library, "whole", { witness: WITNESS })).toMatchObject({ ok: true });
  const branch = await library.branch("trial");
  expect(await valuesOf(branch, "a", { asOf: { snapshot: "own" } })).toEqual([1, 2, 3]);
  expect(await valuesOf(branch, "altered")).toEqual([...Array(10).fill(null), "new"]);
  expect(await valuesOf(branch, "b")).toEqual([1]);
  for (const line of [library, branch]) expect((await verify(line, { deep: true })).problems).toEqual([]);
}

test("its transactions, branches, altered columns and carried histories are read", async () => {
  const { library } = await opened();
  await expectHistory(library);
  expect((await library.listBranches()).map(({ name }) => name)).toEqual(["trial"]);
  expect((await library.log({ prefix: "b" })).at(-1)).toMatchObject({ author: "loader", message: "both" });
  expect((await library.log({ prefix: "renamed" })).map(({ changes }) => changes.at(-1).operation)).toContain(
    "undelete",
  );
});

test("it is written to, merged, copied, compacted, swept and repaired", async () => {
  const { folder, store, library } = await opened();
  for (const symbol of ["decided1", "undecided1"]) await library.writeMetadata(symbol, 1);
  expect([await valuesOf(library, "decided1"), await valuesOf(library, "undecided1")]).toEqual([[1, 9], [1]]);
  expect(await library.finalize("renamed")).toMatchObject({ rows: 5 });
  await library.append("b", series("d2:2"));
  const copied = await copyLibrary(library, await store.library("copy"), { symbols: ["a", "b"] });
  expect(copied).toMatchObject({ symbols: ["b"], versions: 1 });
  expect((await library.merge("trial", { dryRun: true })).commits.map(({ symbol }) => symbol)).toEqual([
    "a",
    "altered",
  ]);
  expect((await compact(library)).ok).toBe(true);
  for (const full of [false, true]) expect((await sweep(library, { graceMs: 0, full })).ok).toBe(true);
  const objects = backend(folder);
  await objects.delete((await keysOf(objects)).filter((key) => /^default\/lib\/\w+\/ref\/altered/.test(key)));
  expect((await repair(library, "altered")).repaired).toBe(true);
  await expectHistory(library);
});

test("packed columns of many types come back bit for bit, and an upgraded library has both formats", async () => {
  const { store } = await opened();
  const [packed, upgraded] = [await store.library("packed"), await store.library("upgraded")];
  const { table } = await packed.read("s");
  const cells = table.schema.fields.map((_, at) => cellsOf(table.getChildAt(at)).join());
  expect(createHash("sha256").update(cells.join("\n")).digest("hex")).toBe(PACKED_SHA256);
  expect((await packedNames(packed, "s"))[0]).toHaveLength(24);
  expect([await valuesOf(upgraded, "s"), await valuesOf(upgraded, "untouched")]).toEqual([[1, 2], [1]]);
});

test.skipIf(!PYTHON)("Python agrees on every version", async () => {
  expect(await expectPythonAgrees((await opened()).folder)).toBeGreaterThan(100);
});
