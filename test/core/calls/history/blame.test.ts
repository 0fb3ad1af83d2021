import { Float64 } from "apache-arrow";
import { backend, compact, toRows } from "firndb";
import { expect, test } from "vitest";
import { counting, day, fails, INDEX, libraryOn, series, untimed, upTo } from "../../../support/helpers.ts";
import { recording } from "../../../support/spy.ts";

const blamed = async (library, options = undefined) =>
  toRows(await library.blame("s", options))
    .map(({ v, version }) => `${v}@${version}`)
    .join(" ");

async function corrected(target = backend("memory:")) {
  const [ann, bob] = [
    await libraryOn(target, { open: { author: "ann" } }),
    await libraryOn(target, { open: { author: "bob" } }),
  ];
  await ann.write("s", series("d1:1 d2:2 d3:3"), { ...INDEX, message: "load" });
  await bob.upsert("s", series("d2:-2 d4:4"), { message: "fix" });
  await ann.deleteRange("s", { from: day(3), to: day(3) });
  return ann;
}

test("each row has the commit that last changed it", async () => {
  const library = await corrected();
  const [, second, first] = await library.listVersions("s");
  expect(toRows(await library.blame("s", { range: { to: day(2) } }))).toEqual([
    { ts: day(1), v: 1, version: 0, committedAt: first.committedAt, author: "ann", message: "load" },
    { ts: day(2), v: -2, version: 1, committedAt: second.committedAt, author: "bob", message: "fix" },
  ]);
  expect(await blamed(library, { where: "v < 0 or v > 3" })).toBe("-2@1 4@1");
  expect(await blamed(library, { asOf: 0 })).toBe("1@0 2@0 3@0");
  expect(await blamed(library, { where: "v > 99" })).toBe("");
  await fails(library.blame("none"), "E_NO_SUCH_SYMBOL");
  await fails(library.blame("s", { columns: ["w"] }), "E_SCHEMA", '"w"');
});

test("a value that was changed and put back is blamed on the commit that put it back", async () => {
  const library = await corrected();
  await library.restore("s", 0);
  expect(await blamed(library)).toBe("1@0 2@3 3@3");
});

test("writing the same rows again, compacting, and renaming or adding columns changes no row", async () => {
  const library = await corrected();
  await library.write("s", series("d1:1 d2:-2 d4:4"));
  await library.alter("s", { rename: { v: "w" }, add: { x: new Float64() } });
  await library.alter("s", { rename: { w: "v" } });
  await compact(library, { encoding: "plain" });
  await library.renameSymbol("s", "t");
  await library.renameSymbol("t", "s");
  const versions = (await library.listVersions("s")).map(({ version }) => version).reverse();
  expect(await blamed(library)).toBe(`1@${versions[0]} -2@${versions[1]} 4@${versions[1]}`);
});

test("with columns, changes in the others do not count, and the key tells rows apart", async () => {
  const library = await libraryOn();
  await library.write("s", { k: ["a", "b"], v: [1, 2], w: [0, 0] }, { rules: { key: ["k"] } });
  await library.upsert("s", { k: ["a", "b"], v: [2, 1], w: [0, 0] });
  await library.upsert("s", { k: ["a"], v: [2], w: [9] });
  expect([await blamed(library), await blamed(library, { columns: ["v"] })]).toEqual(["2@2 1@1", "2@1 1@1"]);
});

test("a row whose own commit has been pruned is blamed on the oldest version that is left", async () => {
  const library = await corrected();
  await library.deleteVersions("s", [0]);
  expect(await blamed(library)).toBe("1@1 -2@1 4@1");
});

test("on a branch, it goes on into the main line's past", async () => {
  const library = await corrected();
  const branch = await library.createBranch("b");
  await branch.append("s", series("d5:5"));
  await library.upsert("s", series("d1:9"));
  expect(await blamed(branch)).toBe("1@0 -2@1 4@1 5@3");
});

test("revisions has authors and messages, a filter, and removals", async () => {
  const library = await corrected();
  const listed = async (options) =>
    toRows(await library.revisions("s", {}, options)).map(({ v, version, author, message, change = "" }) =>
      `${v}@${version} ${author} ${message} ${change}`.trim(),
    );
  expect(await listed({ where: "v < 0" })).toEqual(["-2@1 bob fix"]);
  expect(await listed({ where: "v between 2 and 3", removed: true })).toEqual([
    "2@0 ann load added",
    "2@1 bob fix removed",
    "3@0 ann load added",
    "3@2 ann null removed",
  ]);
  await fails(library.revisions("s", {}, { where: "w > 0" }), "E_SCHEMA", '"w"');
});

test("their cost follows the segments that changed, and not the versions times the table", async () => {
  const { backend: recorded, during } = recording(backend("memory:"));
  const library = await libraryOn(recorded, { rowsPerSegment: 100, ...untimed() });
  await library.write("s", counting(0, 5000), INDEX);
  for (const n of upTo(30)) await library.upsert("s", [{ ts: BigInt(n * 100), v: -1 - n }]);
  const reads = async (work) => (await during(work)).filter(({ kind }) => kind === "data").length;
  const whole = await reads(() => library.read("s"));
  expect(await reads(() => library.blame("s"))).toBeLessThanOrEqual(whole + 2 * 30);
  expect(await reads(() => library.revisions("s", {}, { removed: true }))).toBeLessThanOrEqual(whole + 2 * 30);
  expect(await reads(() => library.blame("s", { range: { from: 200, to: 200 } }))).toBeLessThanOrEqual(3);
  expect(await reads(() => library.revisions("s", {}, { where: "v = -3" }))).toBeLessThanOrEqual(30);
});
