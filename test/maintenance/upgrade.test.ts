// A library stays in its format until it is upgraded, and no ref goes back afterwards.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { backend, compact, open, repair, seal, sweep, upgrade, verify } from "firndb";
import { expect, test } from "vitest";
import { formatOf } from "../support/forge.ts";
import { counting, fails, INDEX, libraryOn, rowsOf, upTo, valuesOf, versionsOf } from "../support/helpers.ts";
import { newFolder } from "../support/places.ts";
import { shell } from "../support/shell.ts";
import { before, isSwapOfRef, keysOf, kindOf, recording } from "../support/spy.ts";
import { ROOT } from "../support/tools.ts";

/** The formats that the records say that they have, which are those of one kind or of all. */
async function formatsOf(objects, kind = undefined) {
  const formats = new Set();
  for (const key of await keysOf(objects, kind)) {
    const format = formatOf((await objects.get(key)).bytes);
    if (format) formats.add(format);
    else expect(["data", "append"]).toContain(kindOf(key));
  }
  return [...formats].sort();
}

async function useEverything(library) {
  await library.write("s", counting(0, 20_000), INDEX);
  for (const n of upTo(9)) await library.append("s", counting(20_000 + n, 1));
  await library.stage("s", counting(30_000, 9000), INDEX);
  await library.createSnapshot("snap");
  await seal(library, "snap");
  await library.deleteVersions("s", [1]);
  await compact(library);
  await sweep(library, { graceMs: 0 });
}

test.for([1, undefined])("a library that is created with format %s writes no record of another", async (format) => {
  const shared = backend("memory:");
  const library = await libraryOn(shared, { format });
  await useEverything(library);
  expect([library.format, await formatsOf(shared)]).toEqual([format ?? 2, [format ?? 2]]);
});

test("what needs format 2 is refused in format 1, and names the way out", async () => {
  const store = await open("memory:");
  await fails(store.createLibrary("x", { format: 1, encoding: "packed" }), "E_FORMAT_TOO_OLD", "firn upgrade");
  await fails(store.createLibrary("x", { format: 3 }), "E_INVALID_ARGUMENT", "1 or 2");
  const library = await store.createLibrary("x", { format: 1 });
  await fails(compact(library, { encoding: "packed" }), "E_FORMAT_TOO_OLD", "firn upgrade");
  expect((await compact(library, { encoding: "plain" })).ok).toBe(true);
});

test("upgrade is one swap of the config, and a second does nothing", async () => {
  const { backend: recorded, during } = recording(backend("memory:"));
  const library = await libraryOn(recorded, { format: 1 });
  await useEverything(library);
  const reports = [];
  const calls = await during(async () => reports.push(await upgrade(library), await upgrade(library)));
  expect(reports).toEqual([
    { from: 1, to: 2 },
    { from: 2, to: 2 },
  ]);
  expect(calls.filter(({ verb }) => verb !== "get")).toMatchObject([{ verb: "put", kind: "config" }]);
  await fails(upgrade(await libraryOn(recorded, { open: { readOnly: true } })), "E_PERMISSION");
});

test("a released store is upgraded and packed, and keeps every version", async () => {
  const folder = newFolder();
  cpSync(join(ROOT, "test/fixtures/format-1"), folder, { recursive: true });
  const store = await open(folder);
  for (const name of await store.listLibraries()) {
    const library = await store.library(name);
    const contents = async () => {
      const all = [];
      for (const symbol of await library.listSymbols())
        for (const asOf of await versionsOf(library, symbol)) all.push(await rowsOf(library, symbol, { asOf }));
      return all;
    };
    const before = await contents();
    expect(await upgrade(library)).toEqual({ from: 1, to: 2 });
    expect((await compact(library, { encoding: "packed" })).ok).toBe(true);
    expect((await sweep(library, { graceMs: 0, full: true })).ok).toBe(true);
    expect([await contents(), (await verify(library)).problems]).toEqual([before, []]);
  }
  await fails((await store.library("lz4")).plan("s"), "E_INVALID_ARGUMENT", "packed");
});

test("a handle from before the upgrade reads packed rows, and writes format 2 from its next commit on", async () => {
  const shared = backend("memory:");
  const [early, reader] = [await libraryOn(shared, { format: 1 }), await libraryOn(shared)];
  await early.write("s", counting(0, 5000), INDEX);
  const other = await libraryOn(shared);
  await upgrade(other);
  await compact(other, { encoding: "packed" });
  await early.write("new", counting(0, 1));
  expect([early.format, await formatsOf(shared, "ref")]).toEqual([2, [2]]);
  expect(await valuesOf(reader, "s")).toEqual(upTo(5000));
});

test("a commit that read the config before the upgrade lands, and the next raises its ref", async () => {
  const shared = backend("memory:");
  const library = await libraryOn(shared, { format: 1 });
  const slow = await libraryOn(before(shared, isSwapOfRef, () => upgrade(library)));
  await slow.write("s", counting(0, 2), INDEX);
  expect(await formatsOf(shared, "ref")).toEqual([1]);
  await slow.append("s", counting(2, 1));
  expect([await formatsOf(shared, "ref"), await valuesOf(library, "s")]).toEqual([[2], [0, 1, 2]]);
});

test("a commit that loses its race to a format-2 ref does not take it back, and neither does repair", async () => {
  const shared = backend("memory:");
  const library = await libraryOn(shared, { format: 1 });
  await library.write("s", counting(0, 5000), INDEX);
  const [repairer, slow] = [
    await libraryOn(shared),
    await libraryOn(
      before(shared, isSwapOfRef, () => upgrade(library).then(() => compact(library, { encoding: "packed" }))),
    ),
  ];
  await slow.append("s", counting(5000, 1));
  expect([await formatsOf(shared, "ref"), await valuesOf(slow, "s")]).toEqual([[2], upTo(5001)]);
  await shared.delete(await keysOf(shared, "ref"));
  expect((await repair(repairer, "s")).repaired).toBe(true);
  expect([await formatsOf(shared, "ref"), await valuesOf(repairer, "s")]).toEqual([[2], upTo(5001)]);
});

test("the command creates either format, upgrades, and converts", async () => {
  const { ok, refused } = shell();
  const csv = `ts,v\n${upTo(2000)
    .map((n) => `${n},${(n * n) % 1009}\n`)
    .join("")}`;
  expect(await refused("library create default --format 1 --encoding packed")).toMatch("firn upgrade");
  await ok("library create default --format 1");
  await ok("write s - --index ts", csv);
  expect(await refused("compact --encoding packed")).toMatch("firn upgrade");
  expect(await ok("upgrade")).toMatch(/format 1 to (format )?2/);
  expect(await ok("upgrade")).toMatch("already");
  expect(await ok("compact --encoding packed")).toMatch(/\bs\b/);
  await ok("library create other --encoding packed");
  await ok("write s - --index ts --library other", csv);
  expect([await ok("read s --format csv"), await ok("read s --format csv --library other")]).toEqual([csv, csv]);
});
