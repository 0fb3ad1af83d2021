// What a merge keeps of each side: when things were known, who made them, and every change that is not in dispute.
import { Float64 } from "apache-arrow";
import { backend, col } from "firndb";
import { describe, expect, test } from "vitest";
import { day, fails, INDEX, libraryOn, rowsOf, series, valuesOf } from "../../../support/helpers.ts";
import { cleanUp, smallLibrary } from "../../../support/histories.ts";
import { newFolder } from "../../../support/places.ts";
import { intercept, isSwapOfRef } from "../../../support/spy.ts";

async function branched(data, options = INDEX) {
  const library = await libraryOn();
  await library.write("s", data, options);
  return { library, branch: await library.createBranch("b") };
}

const once = (sequence, writer = "eod") => ({ once: { writer, sequence } });

describe("loads on a branch", () => {
  async function loaded(shared = undefined) {
    const setting = await smallLibrary({ open: { author: "merger" } }, shared);
    const { library, clock } = setting;
    await library.write("s", series("d1:1"), { ...INDEX, knownAt: day(1) });
    await library.createBranch("b");
    const branch = await (await libraryOn(setting.shared, { clock, open: { author: "ann" } })).branch("b");
    for (const n of [2, 3])
      await branch.append("s", series(`d${n}:${n}`), { knownAt: day(n), message: `day ${n}`, ...once(n) });
    return { ...setting, branch };
  }
  const known = (library, n) => valuesOf(library, "s", { asOf: { knownAt: day(n) } });

  test("keep their knownAt, authors and messages, and do not change what the main line held", async () => {
    const { library, later } = await loaded();
    const before = later();
    const predicted = await library.merge("b", { dryRun: true });
    const { committedAt, commits } = await library.merge("b", { message: "accepted" });
    expect([predicted, { commits }]).toMatchObject(Array(2).fill({ commits: [{ version: 2, rows: 3 }] }));
    await library.deleteBranch("b");
    await cleanUp(library);
    expect(await library.listVersions("s")).toMatchObject([
      { version: 2, committedAt, knownAt: day(3), author: "ann", message: "day 3" },
      { version: 1, committedAt, knownAt: day(2), author: "ann", message: "day 2" },
      { version: 0 },
    ]);
    expect([await known(library, 1), await known(library, 2), await known(library, 9)]).toEqual([
      [1],
      [1, 2],
      [1, 2, 3],
    ]);
    expect([
      await valuesOf(library, "s", { asOf: before }),
      await valuesOf(library, "s", { asOf: committedAt }),
    ]).toEqual([[1], [1, 2, 3]]);
    expect((await library.log({ limit: 1 }))[0]).toMatchObject({
      author: "merger",
      message: "accepted",
      changes: [{ version: 1, author: "ann", message: "day 2" }, { version: 2 }],
    });
    await library.append("s", series("d4:4"), { knownAt: day(4) });
    await library.restore("s", 1);
    expect((await library.append("s", series("d9:9"), once(2))).applied).toBe(false);
    await fails(library.append("s", series("d9:9"), once(3)), "E_CONFLICT", "undone");
  });

  test.for([false, true])("follow the main line's history to a new name (merged before: %s)", async (isMerged) => {
    const { library, branch, later } = await loaded();
    if (isMerged) await library.merge("b");
    const before = later();
    await branch.renameSymbol("s", "passing");
    await branch.renameSymbol("passing", "t");
    const predicted = await library.merge("b", { dryRun: true });
    const expected = { commits: [{ symbol: "t", version: 2, rows: 3 }], deleted: ["s"] };
    expect([predicted, await library.merge("b")]).toMatchObject([expected, expected]);
    await branch.append("t", series("d4:4"));
    await library.merge("b");
    await library.deleteBranch("b");
    await cleanUp(library);
    const known = (n) => valuesOf(library, "t", { asOf: { knownAt: day(n) } });
    expect((await library.listVersions("t")).map(({ rows }) => rows)).toEqual([4, 3, 2, 1]);
    expect([await known(1), await known(2)]).toEqual([[1], [1, 2]]);
    expect(await valuesOf(library, "t", { asOf: before })).toEqual(isMerged ? [1, 2, 3] : [1]);
    expect(await library.listSymbols({ asOf: before })).toEqual(["a", "b", "t"]);
    expect((await library.append("t", series("d9:9"), once(3))).applied).toBe(false);
    await fails(library.read("s"), "E_NO_SUCH_SYMBOL", 'renamed to "t"');
  });

  test("that have no knownAt are known at the merge, or at the time that it is given", async () => {
    const { library, branch } = await loaded();
    await branch.append("s", series("d4:4"), { message: "late" });
    await library.merge("b", { knownAt: day(8) });
    expect([await known(library, 7), await known(library, 8)]).toEqual([
      [1, 2, 3],
      [1, 2, 3, 4],
    ]);
    expect(await library.describe("s")).toMatchObject({
      author: "merger",
      merged: [{ author: "ann", message: "late" }],
    });
  });

  test("are known only at the merge if the main line has changed the symbol too", async () => {
    const { library } = await loaded();
    await library.upsert("s", series("d1:0"), { knownAt: day(2) });
    const { committedAt } = await library.merge("b");
    expect(await known(library, 9)).toEqual([0]);
    const merged = [2, 3].map((n) => ({ author: "ann", message: `day ${n}` }));
    expect(await library.describe("s")).toMatchObject({ version: 2, knownAt: committedAt, merged });
  });

  test("are read in the same way while the merge is not yet settled, in Python too", async () => {
    const folder = newFolder();
    const { library, shared, clock } = await loaded(backend(folder));
    let swaps = 0;
    const dying = intercept(shared, (call, proceed) =>
      isSwapOfRef(call) && ++swaps > 1 ? Promise.reject(new Error("down")) : proceed(),
    );
    await (await libraryOn(dying, { clock })).merge("b");
    expect([swaps, await known(library, 2), (await library.describe("s")).author]).toEqual([2, [1, 2], "ann"]);
  });
});

test.for([
  ["branch", [10, 22, 3, 4, 5]],
  ["main", [10, 21, 3, 4, 5]],
])("onConflict %s settles the rows in dispute, and the rest merge", async ([onConflict, values]) => {
  const { library, branch } = await branched(series("d1:1 d2:2 d3:3"));
  await library.upsert("s", series("d2:21 d4:4"));
  await branch.upsert("s", series("d1:10 d2:22 d5:5"));
  expect((await library.merge("b", { onConflict, dryRun: true })).commits[0].rows).toBe(5);
  await library.merge("b", { onConflict });
  expect(await valuesOf(library, "s")).toEqual(values);
});

test.for(["main", "branch"])(
  "without an index, metadata from the %s side merges with the other's rows",
  async (side) => {
    const { library, branch } = await branched([{ v: 1 }], {});
    const [labelling, changing] = side === "main" ? [library, branch] : [branch, library];
    await labelling.writeMetadata("s", { unit: "EUR" });
    await changing.append("s", [{ v: 2 }]);
    await library.merge("b");
    expect([await valuesOf(library, "s"), (await library.readMetadata("s")).metadata]).toEqual([
      [1, 2],
      { unit: "EUR" },
    ]);
  },
);

test.for(["main", "branch"])("a new order of one index value's rows on the %s side is a change", async (side) => {
  const { library, branch } = await branched(series("d1:1 d1:2 d2:3"));
  const [ordering, changing] = side === "main" ? [library, branch] : [branch, library];
  await ordering.update("s", series("d1:2 d1:1"));
  await changing.update("s", series("d2:30"));
  await library.merge("b");
  expect(await valuesOf(library, "s")).toEqual([2, 1, 30]);
});

describe("columns", () => {
  const row = (n, prev, cur) => ({ ts: day(n), prev, cur });

  test("that have the same names and different pasts are a conflict", async () => {
    const { library, branch } = await branched([row(1, 1, 2)]);
    await branch.alter("s", { drop: ["prev"], rename: { cur: "prev" }, add: { cur: new Float64() } });
    await library.append("s", [row(2, 3, 4)]);
    await fails(library.merge("b"), "E_CONFLICT", "columns");
  });

  test("that both sides have dropped are no obstacle", async () => {
    const { library, branch } = await branched([row(1, 1, 2), row(2, 3, 4)]);
    for (const line of [library, branch]) await line.alter("s", { drop: ["prev"] });
    await library.upsert("s", [{ ts: day(1), cur: 20 }]);
    await branch.upsert("s", [{ ts: day(2), cur: 40 }]);
    await library.merge("b");
    expect((await rowsOf(library, "s")).map(({ cur }) => cur)).toEqual([20, 40]);
  });
});

test.for([INDEX, {}])(
  "the number of a load that was turned down stays free through later merges (%j)",
  async (options) => {
    const { library, branch } = await branched(series("d1:1 d2:2"), options);
    await library.write("s", series("d1:1 d2:21"));
    await branch.write("s", series("d1:1 d2:22"), once(5));
    await library.merge("b", { onConflict: "main" });
    await branch.deleteWhere("s", col("v").eq(1), once(1, "cleaner"));
    await library.merge("b", { onConflict: "main" });
    const isMerged = options === INDEX;
    expect(await valuesOf(library, "s")).toEqual(isMerged ? [21] : [1, 21]);
    expect((await library.append("s", series("d3:3"), once(5))).applied).toBe(true);
    expect((await library.append("s", series("d4:4"), once(1, "cleaner"))).applied).toBe(!isMerged);
  },
);
