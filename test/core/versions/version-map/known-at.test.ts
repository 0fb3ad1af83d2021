// A version is known no earlier than a live one before it, whichever version keys a lookup reads.
import { copyLibrary } from "firndb";
import { describe, expect, test } from "vitest";
import { day, fails, fakeClock, libraryOn, upTo, valuesOf } from "../../../support/helpers.ts";

/** The versions 0 to 9 are known now, but for version 0, whose later time the others inherit. */
async function inheriting(tuning) {
  const clock = fakeClock(day(1).getTime());
  const library = await libraryOn(undefined, { clock, tuning });
  await library.write("s", [{ v: 0 }], { knownAt: new Date(clock.now() + 60_000) });
  for (const v of upTo(9, 1)) await library.write("s", [{ v }]);
  return library;
}

async function expectLookupsAgree(library) {
  const versions = await library.listVersions("s");
  for (const { version, knownAt } of versions)
    expect((await library.describe("s", { asOf: version })).knownAt, `version ${version}`).toEqual(knownAt);
  return versions.map(({ knownAt }) => knownAt.getTime());
}

describe.for([2, 8, 100])("with %i version keys merged at a time", (mergeFanIn) => {
  test("a version that is looked up by its number has the time that it inherits", async () => {
    expect(new Set(await expectLookupsAgree(await inheriting({ mergeFanIn }))).size).toBe(1);
  });

  test("it does not inherit from a deleted version", async () => {
    const library = await inheriting({ mergeFanIn });
    await library.deleteVersions("s", [0]);
    expect(Math.max(...(await expectLookupsAgree(library)))).toBeLessThan(day(1).getTime() + 60_000);
  });

  test("it inherits from one that is undeleted, also in a copy", async () => {
    const [library, copy] = [await libraryOn(undefined, { tuning: { mergeFanIn } }), await libraryOn()];
    await library.write("s", [{ v: 0 }], { knownAt: day(20) });
    await library.deleteSymbol("s");
    for (const v of upTo(3, 1)) await library.write("s", [{ v }], { knownAt: day(v) });
    await copyLibrary(library, copy);
    await library.undelete("s");
    await copyLibrary(library, copy);
    for (const each of [library, copy]) {
      expect((await expectLookupsAgree(each)).slice(1)).toEqual(Array(3).fill(day(20).getTime()));
      await fails(each.read("s", { asOf: { knownAt: day(2) } }), "E_NO_SUCH_VERSION");
      expect(await valuesOf(each, "s", { asOf: { knownAt: day(20) } })).toEqual([3]);
    }
  });
});
