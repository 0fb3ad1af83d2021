// What a name held at a past time, through renames and copies: every call gives the same answer.
import { copyLibrary, LIMITS, open, sweep, toRows } from "firndb";
import { sql } from "firndb/sql";
import { describe, expect, test } from "vitest";
import { handleOf } from "../../../../packages/core/src/api/library.ts";
import { day, fails, INDEX, libraryOn, series, valuesOf, versionsOf } from "../../../support/helpers.ts";
import { cleanUp, contentsOf, smallLibrary } from "../../../support/histories.ts";
import { keysOf } from "../../../support/spy.ts";

/** Each symbol's values in a panel. */
async function panelOf(library, options) {
  const found = {};
  for (const { symbol, v } of toRows((await library.readMany(options)).table))
    found[symbol] = [...(found[symbol] ?? []), v];
  return found;
}

/** "px" holds 1 and "tmp" holds 2 at `time`. */
async function publishedAndDraft(shared = undefined) {
  const { library, later } = await smallLibrary({}, shared);
  await library.write("px", series("d1:1"), INDEX);
  await library.write("tmp", series("d1:2"), INDEX);
  return { library, later, time: later() };
}

const AB = { a: [1, 2, 3], b: [1, 2, 3] };

describe("a name that has held another table", () => {
  test.for(["time", "knownAt"])("never answers with the one that came later, by %s", async (clock) => {
    const { library, time } = await publishedAndDraft();
    const asOf = clock === "time" ? time : { knownAt: time };
    await library.deleteSymbol("px");
    await library.renameSymbol("tmp", "px");
    for (const call of [
      () => library.read("px", { asOf }),
      () => library.describe("px", { asOf }),
      () => library.readMany({ symbols: ["px"], asOf }),
      () => library.readMany({ prefix: "p", asOf }),
      () => library.restore("px", asOf),
      () => library.copySymbol("px", "other", { asOf }),
      () => sql(library, "select * from px", { asOf }),
    ])
      await fails(call(), "E_NO_SUCH_VERSION");
    expect(await library.listSymbols({ asOf })).toEqual(["a", "b", "px", "tmp"]);
    await library.createSnapshot("then", { asOf });
    await library.restoreAll(asOf);
    await cleanUp(library);
    const then = { ...AB, px: [1], tmp: [2] };
    expect([await contentsOf(library), await contentsOf(library, { snapshot: "then" })]).toEqual([then, then]);
  });

  test("nor if the first has moved away, even after a sweep", async () => {
    const { library, time } = await publishedAndDraft();
    await library.renameSymbol("px", "old");
    await library.renameSymbol("tmp", "px");
    for (const _ of ["before the sweep", "after it"]) {
      await fails(library.read("px", { asOf: time }), "E_NO_SUCH_VERSION", 'renamed to "old"');
      expect(await panelOf(library, { prefix: "", asOf: time })).toEqual({ ...AB, old: [1], tmp: [2] });
      expect(await panelOf(library, { prefix: "px", asOf: time })).toEqual({ px: [1] });
      await cleanUp(library);
    }
  });

  test("keeps that past when the later table moves on", async () => {
    const { library, time } = await publishedAndDraft();
    await library.deleteSymbol("px");
    await library.renameSymbol("tmp", "px");
    await library.renameSymbol("px", "final");
    expect(await valuesOf(library, "final", { asOf: time })).toEqual([2]);
    expect(await library.listSymbols({ asOf: time })).toEqual(["a", "b", "final", "px"]);
  });
});

describe("a renamed table", () => {
  test("is in a past panel once, under its new name, and the old name says where it went", async () => {
    const { library, later } = await smallLibrary();
    const time = later();
    await library.renameSymbol("a", "mid");
    await library.renameSymbol("mid", "z");
    await cleanUp(library);
    for (const asOf of [time, { knownAt: time }]) {
      expect(await library.listSymbols({ asOf })).toEqual(["b", "z"]);
      expect(await panelOf(library, { prefix: "", asOf })).toEqual({ b: AB.b, z: AB.a });
      expect(await panelOf(library, { symbols: ["a", "z"], missing: "skip", asOf })).toEqual({ z: AB.a });
      expect(await library.compare(asOf, "latest")).toEqual([]);
    }
    await fails(library.read("mid"), "E_NO_SUCH_SYMBOL", 'renamed to "z"');
    for (const asOf of [time, 0]) await fails(library.read("a", { asOf }), "E_NO_SUCH_VERSION", 'renamed to "mid"');
  });

  test("stays in the past of a prefix that it has left, under its old name", async () => {
    const { library, later } = await smallLibrary();
    await library.write("eod/LEH", series("d1:7"), { ...INDEX, knownAt: day(1) });
    const time = later();
    await library.renameSymbol("eod/LEH", "delisted/LEH");
    await library.append("delisted/LEH", series("d2:8"), { knownAt: day(2) });
    await cleanUp(library);
    const choice = { prefix: "eod/", asOf: time };
    expect([await library.listSymbols(choice), await panelOf(library, choice)]).toEqual([
      ["eod/LEH"],
      { "eod/LEH": [7] },
    ]);
    const known = { knownAt: day(3) };
    expect(await panelOf(library, { prefix: "eod/", asOf: known })).toEqual({ "eod/LEH": [7, 8] });
    expect(await panelOf(library, { prefix: "", asOf: known })).toEqual({ "delisted/LEH": [7, 8] });
    await library.createSnapshot("eod", choice);
    await library.deleteSymbol("delisted/LEH");
    await cleanUp(library);
    expect(await contentsOf(library, { snapshot: "eod" })).toEqual({ "eod/LEH": [7] });
  });

  test.for(["renameSymbol", "copySymbol"])("is in the past of a prefix that %s has brought it into", async (call) => {
    const { library, later } = await smallLibrary();
    const asOf = { knownAt: later() };
    await library[call]("a", "eod/a", call === "copySymbol" ? { history: true } : {});
    expect([await valuesOf(library, "eod/a", { asOf }), await library.listSymbols({ prefix: "eod/", asOf })]).toEqual([
      AB.a,
      ["eod/a"],
    ]);
    expect(await panelOf(library, { prefix: "eod/", asOf })).toEqual({ "eod/a": AB.a });
  });

  test.for(["a time", "a snapshot"])("goes back to its name in a restoreAll to %s, with its history", async (to) => {
    const { library, later } = await smallLibrary();
    await library.append("b", series("d4:4"));
    await library.createSnapshot("then");
    const time = later();
    await library.renameSymbol("a", "swap");
    await library.renameSymbol("b", "a");
    await library.renameSymbol("swap", "b");
    await library.append("a", series("d5:5"));
    await cleanUp(library);
    const asOf = to === "a time" ? time : { snapshot: "then" };
    const shown = ({ commits, deleted }) => [
      commits.map(({ symbol, version, rows }) => [symbol, version, rows]),
      deleted,
    ];
    expect(shown(await library.restoreAll(asOf, { dryRun: true }))).toEqual(shown(await library.restoreAll(asOf)));
    await cleanUp(library);
    const then = { a: [1, 2, 3], b: [1, 2, 3, 4] };
    expect([await contentsOf(library), await contentsOf(library, time)]).toEqual([then, then]);
    expect((await library.restoreAll(asOf)).applied).toBe(false);
  });

  test("is only restored where it is, or copied, if just one of its names is chosen", async () => {
    const { library, later } = await smallLibrary();
    const time = later();
    await library.renameSymbol("a", "z");
    await library.append("z", series("d4:4"));
    await library.restoreAll(time, { symbols: ["a"] });
    expect(await contentsOf(library)).toEqual({ ...AB, z: [1, 2, 3, 4] });
    await library.restoreAll(time, { symbols: ["z"] });
    expect(await contentsOf(library)).toEqual({ ...AB, z: AB.a });
  });
});

describe("a copy of a library", () => {
  test("refuses a source that has been put back and has gone another way", async () => {
    const { library, shared, clock } = await smallLibrary();
    const saved = await Promise.all((await keysOf(shared)).map(async (key) => [key, (await shared.get(key)).bytes]));
    const backup = await libraryOn(undefined, { clock });
    await library.append("a", series("d4:-1"));
    await copyLibrary(library, backup);
    const watching = library.watch("a", { intervalMs: 1 });
    await library.listSymbols();
    await shared.delete(await keysOf(shared));
    for (const [key, bytes] of saved) await shared.put(key, bytes);
    await library.append("a", series("d4:4"));
    await fails(copyLibrary(library, backup), "E_CONFLICT", '"a"', "put back");
    await library.append("a", series("d5:5"));
    await fails(copyLibrary(library, backup), "E_CONFLICT", "put back");
    await fails(watching.next(), "E_EXPIRED", "put back");
  });

  test("names a delete, which can be undone there", async () => {
    const { library, clock } = await smallLibrary();
    const backup = await libraryOn(undefined, { clock });
    await copyLibrary(library, backup);
    await library.deleteSymbol("a");
    expect(await copyLibrary(library, backup)).toMatchObject({ symbols: ["a"], deleted: ["a"] });
    expect([await backup.listSymbols(), (await backup.log({ limit: 1 }))[0].changes[0].operation]).toEqual([
      ["b"],
      "deleteSymbol",
    ]);
    await sweep(backup);
    await backup.undelete("a");
    await cleanUp(backup);
    expect(await contentsOf(backup)).toEqual(AB);
  });

  test.for([
    ["before", false],
    ["between", false],
    ["between", true],
  ])("answers as its source does, after a delete %s two copies is undone (swept: %s)", async ([when, isSwept]) => {
    const { library, clock, later } = await smallLibrary();
    const backup = await libraryOn(undefined, { clock });
    const times = [later()];
    await library.append("a", series("d4:4"));
    times.push(later());
    if (when === "between") await copyLibrary(library, backup);
    await library.deleteSymbol("a");
    times.push(later());
    await copyLibrary(library, backup);
    if (isSwept) await cleanUp(backup);
    await library.undelete("a");
    await copyLibrary(library, backup);
    await cleanUp(backup);
    expect(await versionsOf(backup, "a")).toEqual([1, 0]);
    for (const asOf of times.flatMap((time) => [time, { knownAt: time }])) {
      expect(await panelOf(backup, { prefix: "", asOf })).toEqual(await panelOf(library, { prefix: "", asOf }));
      const [ours, theirs] = await Promise.all(
        [backup, library].map((each) => each.restoreAll(asOf, { dryRun: true })),
      );
      expect([ours.deleted, ours.commits.map(({ rows }) => rows)]).toEqual([
        theirs.deleted,
        theirs.commits.map(({ rows }) => rows),
      ]);
    }
  });

  test("is watched version by version, though one run brought several", async () => {
    const { library } = await smallLibrary();
    const backup = await (await open("memory:")).createLibrary("copy");
    for (const n of [4, 5]) await library.append("a", series(`d${n}:${n}`));
    await copyLibrary(library, backup);
    await library.append("a", series("d6:6"));
    await copyLibrary(library, backup);
    const eventsAfter = async (after) => {
      const events = [];
      for await (const event of backup.watch("a", { after })) if (events.push(event) && event.version === 3) break;
      return events;
    };
    const events = await eventsAfter(0);
    expect(events.map(({ version }) => version)).toEqual([1, 2, 3]);
    expect(await eventsAfter(JSON.parse(JSON.stringify(events[0])))).toEqual(events.slice(1));
    expect(await eventsAfter(events[1])).toEqual(events.slice(2));
  });

  test("is watched from any version, though it got some of them late", async () => {
    const { library } = await smallLibrary();
    const backup = await (await open("memory:")).createLibrary("copy");
    for (const n of [4, 5]) {
      await copyLibrary(library, backup, { history: false });
      await library.append("a", series(`d${n}:${n}`));
      await library.append("a", series(`d${n}:${n}`));
    }
    const following = backup.watch("a", { after: 2, intervalMs: 1 });
    await copyLibrary(library, backup);
    const eventsOf = async (watching) => {
      const events = [];
      for await (const event of watching) if (events.push(event) && event.version === 4) break;
      return events;
    };
    const heard = async (watching) => (await eventsOf(watching)).map(({ version }) => version);
    expect(await heard(following)).toEqual([3, 4]);
    for (const after of [-1, 0, 1, 2])
      expect(await heard(backup.watch("a", { after }))).toEqual([0, 1, 2, 3, 4].slice(after + 1));
    const [first] = await eventsOf(backup.watch("a", { after: 0 }));
    expect(await heard(backup.watch("a", { after: first }))).toEqual([2, 3, 4]);
  });
});

test("a lost ref is damage to every call on many symbols, on a branch too", async () => {
  const { library, shared } = await smallLibrary();
  const branch = await library.createBranch("trial");
  for (const n of [4, 5]) await branch.append("a", series(`d${n}:${n}`));
  await library.append("b", series("d4:4"));
  await shared.delete((await keysOf(shared)).filter((key) => /branch\/\w+\/ref\/a$/.test(key)));
  for (const call of [
    () => branch.readMany({ prefix: "" }),
    () => library.compare("latest", { branch: "trial" }),
    () => library.merge("trial"),
    () => branch.createSnapshot("s"),
  ])
    await fails(call(), "E_CORRUPT", "ref/a");
  await shared.delete((await keysOf(shared, "ref")).filter((key) => key.endsWith("/b")));
  for (const call of [async () => copyLibrary(library, await libraryOn()), () => library.readMany({ prefix: "" })])
    await fails(call(), "E_CORRUPT", "ref/b");
});

test("a branch cannot tell the symbols of a time before it began, if one has gone since", async () => {
  const { library, later } = await smallLibrary();
  const asOf = later();
  await library.deleteSymbol("b");
  const between = later();
  const branch = await library.createBranch("trial");
  for (const call of [
    () => branch.readMany({ prefix: "", asOf }),
    () => branch.listSymbols({ asOf }),
    () => branch.restoreAll(asOf),
  ])
    await fails(call(), "E_NO_SUCH_VERSION", '"b"');
  expect([await panelOf(branch, { prefix: "a", asOf }), await branch.listSymbols({ asOf: between })]).toEqual([
    { a: AB.a },
    ["a"],
  ]);
});

test("a delete and a write in one transaction are undone as the two calls would be", async () => {
  const { library } = await smallLibrary();
  await library.deleteSymbol("a");
  for (const n of [1, 2, 3]) await library.append("a", series(`d${n}:${n}0`), INDEX);
  await library.transaction(async (tx) => {
    await tx.deleteVersions("a", [2]);
    await tx.deleteSymbol("a");
    await tx.write("a", series("d9:9"), INDEX);
  });
  await library.undelete("a");
  await cleanUp(library);
  expect([await versionsOf(library, "a"), await valuesOf(library, "a")]).toEqual([[4, 3, 1], [9]]);
});

test("the dry run of a restoreAll meets the limit that the call would", async () => {
  const { library, later } = await smallLibrary();
  // Symbols that exist only as a branch's pins cost no write each.
  const branch = await library.createBranch("wide");
  const { pins } = handleOf(branch).branch;
  for (let n = 0; n < LIMITS.transactionSymbols; n++) pins.set(`s${n}`, pins.get("b"));
  const time = later();
  await branch.write("new", series("d1:1"));
  for (const dryRun of [true, false]) await fails(branch.restoreAll(time, { dryRun }), "E_LIMIT", "prefix");
});
