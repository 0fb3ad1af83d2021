import { Float64 } from "apache-arrow";
import { backend, sweep } from "firndb";
import { expect, test } from "vitest";
import { day, fails, INDEX, libraryOn, rowsOf, series, valuesOf, versionsOf } from "../../../support/helpers.ts";
import { before, isSwapOfRef } from "../../../support/spy.ts";

const bad = { symbol: "s", version: 1 };

/** Version 1 is a bad load, and version 2 a good one. */
async function loaded(target = undefined) {
  const library = await libraryOn(target, { rowsPerSegment: 2 });
  await library.write("s", series("d1:1 d2:2 d3:3"), INDEX);
  await library.update("s", series("d2:-2 d4:-4"), { once: { writer: "job", sequence: 1 } });
  await library.append("s", series("d5:5"), { once: { writer: "job", sequence: 2 } });
  return library;
}

test("it undoes one commit, keeps the later ones, and can itself be reverted", async () => {
  const library = await loaded();
  const commits = [{ symbol: "s", version: 3, rows: 4 }];
  expect(await library.revert(bad, { dryRun: true })).toMatchObject({ applied: false, commits });
  expect(await library.revert(bad, { message: "undo" })).toMatchObject({ applied: true, commits });
  expect(await valuesOf(library, "s")).toEqual([1, 2, 3, 5]);
  expect(await library.describe("s")).toMatchObject({ operation: "revert", message: "undo" });
  expect(await library.revert(bad)).toMatchObject({ applied: false, commits: [] });
  await library.revert({ symbol: "s", version: -1 });
  expect(await valuesOf(library, "s")).toEqual([1, -2, -4, 5]);
});

test("the reverted load's number is no longer taken for done, and a later load's still is", async () => {
  const library = await loaded();
  await library.revert(bad);
  const again = (sequence) => library.append("s", series("d9:9"), { once: { writer: "job", sequence } });
  await fails(again(1), "E_CONFLICT");
  expect((await again(2)).applied).toBe(false);
});

test("a later change to the same rows is a conflict, also if it wins a race", async () => {
  const shared = backend("memory:");
  const library = await loaded(shared);
  const racing = await libraryOn(before(shared, isSwapOfRef, () => library.upsert("s", series("d4:4"))));
  await fails(racing.revert(bad), "E_CONFLICT", "later commits have changed the rows at 2024-01-04");
  await fails(library.revert(bad, { dryRun: true }), "E_CONFLICT");
  expect(await valuesOf(library, "s")).toEqual([1, -2, 4, 5]);
});

test.for([{ index: "ts" }, {}])("with a key, other rows of the same day are no conflict: %j", async (options) => {
  const library = await libraryOn();
  const row = (k, v) => ({ ts: day(1), k, v });
  await library.write("s", [row("a", 1), row("b", 2)], { ...options, rules: { key: ["k"] } });
  await library.upsert("s", [row("a", -1), row("c", -3)]);
  await library.upsert("s", [row("b", 5)]);
  await library.revert(bad);
  expect(await rowsOf(library, "s")).toEqual([row("a", 1), row("b", 5)]);
});

test("without an index or a key, only the last change can be reverted", async () => {
  const library = await libraryOn();
  for (const v of [1, 2, 3]) await library.append("s", [{ v }]);
  await fails(library.revert(bad), "E_CONFLICT", "no index or key");
  await library.revert({ symbol: "s", version: 2 });
  await library.revert(bad);
  expect(await valuesOf(library, "s")).toEqual([1]);
});

test("it keeps the latest rules, and checks the rows that it brings back", async () => {
  const library = await loaded();
  await library.setRules("s", { checks: { "not three": "v != 3" } });
  await fails(library.revert(bad), "E_RULE", '"not three"');
  await library.setRules("s", { notNull: ["v"] });
  await library.revert(bad);
  expect((await library.revert({ symbol: "s", version: 4 })).applied).toBe(false);
  expect((await library.describe("s")).rules).toEqual({ notNull: ["v"] });
});

test("it follows columns that were renamed or added since", async () => {
  const library = await loaded();
  await library.alter("s", { rename: { v: "w" }, add: { v: new Float64() } });
  await library.revert(bad);
  expect((await rowsOf(library, "s")).map(({ w, v }) => `${w} ${v}`)).toEqual(["1 null", "2 null", "3 null", "5 null"]);
});

test("a transaction is undone in all its symbols, or in none", async () => {
  const library = await loaded();
  await library.write("gone", series("d1:7"), INDEX);
  await library.transaction(async (tx) => {
    await tx.append("s", series("d6:-6"));
    await tx.write("made", series("d1:-1"), INDEX);
    await tx.deleteSymbol("gone");
  });
  const [{ transaction }] = await library.log();
  await library.upsert("s", series("d6:6"));
  await fails(library.revert({ transaction }), "E_CONFLICT", '"s"');
  expect(await library.listSymbols()).toEqual(["made", "s"]);

  await library.revert({ symbol: "s", version: 4 });
  await library.renameSymbol("s", "t");
  expect(await library.revert({ transaction })).toMatchObject({
    commits: [{ symbol: "gone" }, { symbol: "t" }],
    deleted: ["made"],
  });
  expect([await valuesOf(library, "gone"), await valuesOf(library, "t")]).toEqual([[7], [1, -2, -4, 5]]);
});

test("a transaction is found after a sweep has removed its record", async () => {
  const library = await loaded();
  await library.transaction((tx) => tx.append("s", series("d6:-6")));
  const [{ transaction }] = await library.log();
  await sweep(library, { graceMs: 0, full: true });
  await library.revert({ transaction });
  expect(await valuesOf(library, "s")).toEqual([1, -2, -4, 5]);
});

test("the version that a branch began with is not taken for the table's creation after a rename", async () => {
  const branch = await (await loaded()).createBranch("b");
  await branch.renameSymbol("s", "t");
  await fails(branch.revert({ symbol: "t", version: 2 }), "E_NO_SUCH_VERSION", "what came before version 2");
});

test("what it cannot know or do is refused by name", async () => {
  const library = await loaded();
  await library.deleteVersions("s", [0]);
  await fails(library.revert(bad), "E_NO_SUCH_VERSION", "the version before the commit has been deleted");
  await fails(library.revert({ symbol: "s", version: 9 }), "E_NO_SUCH_VERSION");
  await fails(library.revert({ symbol: "none", version: 0 }), "E_NO_SUCH_SYMBOL");
  await fails(library.revert({ transaction: "../x" }), "E_NO_SUCH_VERSION", "no such transaction");
  await fails(library.revert({ symbol: "s" }), "E_INVALID_ARGUMENT", "version");
  await fails(
    (await library.createBranch("b")).revert({ symbol: "s", version: 2 }),
    "E_NO_SUCH_VERSION",
    "before the branch began",
  );
  await library.renameSymbol("s", "t");
  await fails(library.revert({ transaction: (await library.log())[0].transaction }), "E_INVALID_ARGUMENT", "renamed");
  expect(await versionsOf(library, "t")).toEqual([2, 1]);
});

test("a transaction is reverted where its table went, and not in the copy that an undone rename has left", async () => {
  const library = await libraryOn();
  await library.write("a", [{ v: 1 }]);
  await library.transaction((tx) => tx.append("a", [{ v: 2 }]));
  const [{ transaction }] = await library.log({ limit: 1 });
  await library.renameSymbol("a", "b");
  await library.undelete("a");
  await library.renameSymbol("a", "c");
  await library.revert({ transaction });
  expect([(await library.describe("b")).rows, (await library.describe("c")).rows]).toEqual([2, 1]);
});
