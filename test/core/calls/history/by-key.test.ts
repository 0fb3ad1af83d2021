// With a key, the row is the unit of an upsert, a merge and a diff.

import { backend, toRows } from "firndb";
import { describe, expect, test } from "vitest";
import { fails, libraryOn, rowsOf, streamOf, upTo } from "../../../support/helpers.ts";
import { segmentsOf } from "../../../support/segments.ts";
import { recording } from "../../../support/spy.ts";

/** `rows("1a1 2b5")` has the index values 1 and 2, the keys a and b, and the values 1 and 5. */
const rows = (text) =>
  [...text.matchAll(/(\d+)([a-z])(-?\d+)/g)].map(([, ts, k, v]) => ({ ts: BigInt(ts), k, v: Number(v) }));
const textOf = async (library) => (await rowsOf(library, "s")).map(({ ts, k, v }) => `${ts}${k}${v}`).join(" ");

describe.for([
  ["an index", { index: "ts", rules: { key: ["k"] } }],
  ["no index", { rules: { key: ["ts", "k"] } }],
])("with %s", ([, options]) => {
  async function keyed(text = "1a1 1b2 1c3 2a4", target = undefined) {
    const library = await libraryOn(target, { rowsPerSegment: 2 });
    await library.write("s", rows(text), options);
    return library;
  }

  async function forked(onMain, onBranch) {
    const library = await keyed();
    const branch = await library.createBranch("b");
    await library.upsert("s", rows(onMain), { deleteMissing: true });
    await branch.upsert("s", rows(onBranch), { deleteMissing: true });
    return [library, branch];
  }

  test("upsert finds rows by the key", async () => {
    const library = await keyed();
    expect(await library.upsert("s", rows("1b9 3a5"))).toMatchObject({ rowsAdded: 2, rowsRemoved: 1 });
    expect(await textOf(library)).toBe("1a1 1b9 1c3 2a4 3a5");
  });

  test("deleteMissing makes the table the data, and no version if it is that already", async () => {
    const library = await keyed();
    const mirror = (data) => library.upsert("s", data, { deleteMissing: true });
    expect(await mirror(rows("1c3 1a7 3a5"))).toMatchObject({ rows: 3, rowsAdded: 2, rowsRemoved: 3 });
    expect(await textOf(library)).toBe("1a7 1c3 3a5");
    expect((await mirror(streamOf(rows("1c3"), rows("1a7 3a5")))).applied).toBe(false);
    expect(await mirror(rows("1a7"))).toMatchObject({ rows: 1, rowsAdded: 0, rowsRemoved: 2 });
    await fails(mirror(rows("1a1 1a2")), "E_RULE", "the key");
  });

  test("deleteMissing writes only the segments that differ", async () => {
    const { backend: recorded, during } = recording(backend("memory:"));
    const text = upTo(40)
      .map((n) => `${n >> 2}${"abcd"[n & 3]}${n}`)
      .join(" ");
    const library = await keyed(text, recorded);
    const names = async () => (await segmentsOf(library, "s")).map(({ name }) => name);
    const [old, changed] = [await names(), text.replace("2b9", "2b0").replace(" 7a28 7b29", "")];
    const calls = await during(() => library.upsert("s", rows(changed), { deleteMissing: true }));
    expect(await textOf(library)).toBe(changed);
    expect(calls.filter(({ verb, kind }) => verb === "put" && kind === "data")).toHaveLength(1);
    expect((await names()).filter((name) => old.includes(name))).toHaveLength(18);
  });

  test("changes to different rows of one index value merge", async () => {
    const [library] = await forked("1a7 1b2 1c3 2a4 2c6", "1a1 1b8 2a4 2b5");
    await library.merge("b");
    expect(await textOf(library)).toBe("1a7 1b8 2a4 2c6 2b5");
  });

  test.for([
    ["both change it", "1a7 1b2 1c3 2a4", "1a8 1b9 1c3 2a4", "1a7 1b9 1c3 2a4", "1a8 1b9 1c3 2a4"],
    ["one deletes it", "1b2 1c3 2a4", "1a8 1b2 2a4", "1b2 2a4", "1a8 1b2 2a4"],
  ])("a row is in conflict if %s, and the winner gets only that row", async ([, ours, theirs, ...outcomes]) => {
    for (const [at, onConflict] of ["main", "branch"].entries()) {
      const [library] = await forked(ours, theirs);
      await fails(library.merge("b"), "E_CONFLICT", 'the rows with "ts" = 1, "k" = "a"');
      await library.merge("b", { onConflict });
      expect((await textOf(library)).split(" ").sort()).toEqual(outcomes[at].split(" "));
    }
  });

  test("the same new row on both sides is there once, and two with one key conflict", async () => {
    const [library] = await forked("1a1 1b2 1c3 2a4 2b5", "1a0 1b2 1c3 2a4 2b5");
    await library.merge("b");
    expect(await textOf(library)).toBe("1a0 1b2 1c3 2a4 2b5");
    await fails((await forked("1a1 2b5", "1a1 2b6"))[0].merge("b"), "E_CONFLICT", '"k" = "b"');
  });

  test("a merge holds each side's new rows against the other's new rules, also in a dry run", async () => {
    for (const isOnMain of [true, false]) {
      const library = await keyed();
      const lines = [library, await library.createBranch("b")];
      const [ruling, loading] = isOnMain ? lines : lines.toReversed();
      const rules = { ...options.rules, checks: { positive: "v > 0" } };
      await ruling.setRules("s", rules);
      await loading.append("s", rows("3a-1"));
      for (const dryRun of [true, false]) await fails(library.merge("b", { dryRun }), "E_RULE", '"s"', '"positive"');
      await loading.upsert("s", rows("3a1"));
      await library.merge("b");
      expect(await library.describe("s")).toMatchObject({ rows: 5, rules });
    }
  });

  test("each side's new rules merge, and two under one name conflict", async () => {
    const library = await keyed();
    const branch = await library.createBranch("b");
    await library.setRules("s", { ...options.rules, notNull: ["v"], checks: { c: "v > 0" } });
    await branch.setRules("s", { ...options.rules, notNull: ["k"], checks: { c: "v < 9" } });
    await fails(library.merge("b"), "E_CONFLICT", 'both changed the check "c"');
    await library.merge("b", { onConflict: "branch" });
    expect((await library.describe("s")).rules).toEqual({
      ...options.rules,
      notNull: ["v", "k"],
      checks: { c: "v < 9" },
    });
  });

  test("a diff names the key, and has its columns whichever are asked for", async () => {
    const library = await keyed();
    await library.upsert("s", rows("1a2 1b1"));
    const { key, added } = await library.diff("s", 0, 1, { columns: ["v"] });
    expect([key, toRows(added)]).toEqual([["ts", "k"], rows("1a2 1b1")]);
  });
});

test("a branch that wins a whole table is still held to the main line's new rules", async () => {
  const library = await libraryOn();
  await library.write("s", [{ v: 1 }]);
  await (await library.createBranch("b")).write("s", [{ v: -1 }]);
  await library.append("s", [{ v: 2 }], { rules: { checks: { positive: "v > 0" } } });
  await fails(library.merge("b", { onConflict: "branch" }), "E_RULE", '"positive"');
});
