// A merge repeats a branch's renames, so each table keeps its history, and none is lost or mixed with another.
import { describe, expect, test } from "vitest";
import { fails, INDEX, libraryOn, series, valuesOf } from "../../../support/helpers.ts";
import { cleanUp } from "../../../support/histories.ts";

const once = (sequence) => ({ once: { writer: "eod", sequence } });

async function branched() {
  const library = await libraryOn();
  for (const [symbol, value] of Object.entries({ live: 10, next: 20 })) {
    await library.write(symbol, series(`d1:${value + 1}`), INDEX);
    await library.append(symbol, series(`d2:${value + 2}`));
  }
  return { library, branch: await library.createBranch("b") };
}

async function rotated() {
  const { library, branch } = await branched();
  await branch.renameSymbol("live", "old");
  await branch.renameSymbol("next", "live");
  return { library, branch };
}

/** The values of every version of every symbol, once the merge is done and all that can go has been swept. */
async function afterMerge(library, options) {
  const predicted = await library.merge("b", { ...options, dryRun: true });
  const { commits, deleted } = await library.merge("b", options);
  const numbers = (list) => list.map(({ symbol, version, rows }) => [symbol, version, rows]);
  expect([numbers(predicted.commits), predicted.deleted]).toEqual([numbers(commits), deleted]);
  await library.deleteBranch("b");
  await cleanUp(library);
  const histories = {};
  for (const symbol of await library.listSymbols()) {
    const versions = (await library.listVersions(symbol)).toReversed();
    histories[symbol] = await Promise.all(versions.map(({ version }) => valuesOf(library, symbol, { asOf: version })));
  }
  return histories;
}

const [LIVE, NEXT] = [10, 20].map((value) => [[value + 1], [value + 1, value + 2]]);

describe("a table keeps its history", () => {
  test("when it takes the name of one that moves on", async () => {
    expect(await afterMerge((await rotated()).library)).toEqual({ old: LIVE, live: NEXT });
  });

  test("when it takes the name of one that the branch has deleted", async () => {
    const { library, branch } = await branched();
    await branch.deleteSymbol("live");
    await branch.renameSymbol("next", "live");
    expect(await afterMerge(library)).toEqual({ live: NEXT });
  });

  test("when two swap their names", async () => {
    const { library, branch } = await rotated();
    await branch.renameSymbol("old", "next");
    expect(await afterMerge(library)).toEqual({ live: NEXT, next: LIVE });
  });

  test("when a new table is written under its old name", async () => {
    const { library, branch } = await branched();
    await branch.renameSymbol("live", "old");
    await branch.write("live", series("d5:5"), INDEX);
    expect(await afterMerge(library)).toEqual({ old: LIVE, live: [[5]], next: NEXT });
  });

  test("and is not moved again by a later merge", async () => {
    const { library, branch } = await rotated();
    await library.merge("b");
    await branch.append("live", series("d3:23"));
    await branch.append("old", series("d3:13"));
    expect(await afterMerge(library)).toEqual({ old: [...LIVE, [11, 12, 13]], live: [...NEXT, [21, 22, 23]] });
  });
});

describe("a change on the main line to a table that the branch has renamed", () => {
  async function disputed() {
    const { library, branch } = await rotated();
    await library.append("live", series("d3:13"), once(1));
    return { library, branch };
  }

  test("is a conflict, and does not go into the table that took its name", async () => {
    const { library } = await disputed();
    await fails(library.merge("b"), "E_CONFLICT", 'In "live", the branch renamed');
  });

  test("stays in the table's history if the branch wins, and its load counts as undone", async () => {
    const { library } = await disputed();
    expect(await afterMerge(library, { onConflict: "branch" })).toEqual({
      old: [...LIVE, [11, 12, 13], [11, 12]],
      live: NEXT,
    });
    await fails(library.append("old", series("d3:13"), once(1)), "E_CONFLICT", "undone");
  });

  test("leaves both tables under their names if the main line wins", async () => {
    expect(await afterMerge((await disputed()).library, { onConflict: "main" })).toEqual({
      live: [...LIVE, [11, 12, 13]],
      next: NEXT,
      old: [[11, 12]],
    });
  });

  test("is no conflict if it is the same rename", async () => {
    const { library } = await rotated();
    await library.renameSymbol("live", "old");
    await library.renameSymbol("next", "live");
    expect(await afterMerge(library)).toEqual({ old: LIVE, live: NEXT });
  });
});
