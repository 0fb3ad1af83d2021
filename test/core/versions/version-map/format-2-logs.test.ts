// test/fixtures/format-2-copies was made by the release that wrote format 2, and is never written again. By each `day`:
//   1, 2  "back", "late", "old" and "revived" in "source" each get a version with the day's number
//   3     "revived" is deleted, "back" is renamed to "away", and "old" to "new"
//   4     "source" is copied to "copy", without its history
//   5     "revived" and "old" are undeleted, "away" is renamed to "back", and "late" gets a version with 3
//   6     "source" is copied again, with its history
import { cpSync } from "node:fs";
import { join } from "node:path";
import { compact, copyLibrary, open, sweep, toRows, verify } from "firndb";
import { describe, expect, test } from "vitest";
import { day, valuesOf } from "../../../support/helpers.ts";
import { newFolder } from "../../../support/places.ts";
import { ROOT } from "../../../support/tools.ts";

const FIRST_NAMES = ["back", "late", "old", "revived"];

async function opened(name) {
  const folder = newFolder();
  cpSync(join(ROOT, "test/fixtures/format-2-copies"), folder, { recursive: true });
  const store = await open(folder);
  return { folder, store, library: await store.library(name) };
}

async function panelAt(library, asOf) {
  const rows = toRows((await library.readMany({ prefix: "", asOf })).table);
  return rows.map(({ symbol, v }) => `${symbol} ${v}`);
}

async function expectPast(library) {
  for (const v of [1, 2]) {
    for (const asOf of [day(v), { knownAt: day(v) }]) {
      for (const symbol of [...FIRST_NAMES, "new"])
        expect(await valuesOf(library, symbol, { asOf }), symbol).toEqual([v]);
      expect(await library.listSymbols({ asOf })).toEqual(FIRST_NAMES);
      expect(await panelAt(library, asOf)).toEqual(FIRST_NAMES.map((symbol) => `${symbol} ${v}`));
    }
  }
  expect(await library.listSymbols({ asOf: day(0) })).toEqual([]);
  expect(await panelAt(library, day(5))).toEqual(["back 2", "late 3", "new 2", "old 2", "revived 2"]);
}

describe.for(["source", "copy"])("the %s", (name) => {
  test("answers for past times, with each table once", async () => {
    const { library } = await opened(name);
    await expectPast(library);
    expect(await library.listSymbols({ asOf: day(3) })).toEqual(["away", "late", "new"]);
  });

  test("still does once it has been upgraded, compacted and swept, and so does a copy of it", async () => {
    const { store, library } = await opened(name);
    for (const symbol of [...FIRST_NAMES, "new"]) await library.write(symbol, [{ v: 9 }]);
    await compact(library);
    await sweep(library, { graceMs: 0, full: true });
    const third = await store.createLibrary("third");
    await copyLibrary(library, third);
    for (const each of [library, third]) await expectPast(each);
    expect((await verify(library, { deep: true })).problems).toEqual([]);
  });

  test("is restored to a time before its renames", async () => {
    const { library } = await opened(name);
    expect((await library.restoreAll(day(1))).deleted).toEqual(["new"]);
    expect(await panelAt(library, undefined)).toEqual(FIRST_NAMES.map((symbol) => `${symbol} 1`));
  });

  test("keeps the whole past of a symbol that is renamed now", async () => {
    const { library } = await opened(name);
    await library.renameSymbol("late", "later");
    for (const v of [1, 2]) expect(await valuesOf(library, "later", { asOf: day(v) })).toEqual([v]);
  });
});

test("the copy is brought up to date", async () => {
  const { store, library } = await opened("source");
  const copy = await store.library("copy");
  await library.write("late", [{ v: 4 }]);
  await copyLibrary(library, copy);
  await expectPast(copy);
  expect(await valuesOf(copy, "late")).toEqual([4]);
});
