// The stored bytes are a promise. test/fixtures/format-1 was written by the first release, and is never written again.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { audit, backend, compact, open, repair, seal, sweep, upgrade, verify } from "firndb";
import { describe, expect, test } from "vitest";
import { forge } from "../../../support/forge.ts";
import { counting, day, fails, rowsOf, upTo, valuesOf, versionsOf } from "../../../support/helpers.ts";
import { newFolder, PYTHON } from "../../../support/places.ts";
import { expectPythonAgrees } from "../../../support/python-answers.ts";
import { keysOf } from "../../../support/spy.ts";
import { ROOT } from "../../../support/tools.ts";

const WITNESS = "firn1-c05cc40af947caaa2de32b9ed99bbcc45263866f2872cd19a08264d6c7023db0";
const LONG_NAME = "経".repeat(85);

async function opened(name) {
  const folder = newFolder();
  cpSync(join(ROOT, "test/fixtures/format-1"), folder, { recursive: true });
  const store = await open(folder);
  return { folder, store, library: await store.library(name) };
}

async function expectHistory(library) {
  expect((await versionsOf(library, "Prices/EUR")).slice(-3)).toEqual([4, 3, 1]);
  expect(await valuesOf(library, "Prices/EUR", { asOf: 1 })).toEqual([1, 2]);
  expect(await valuesOf(library, "Prices/EUR", { asOf: { knownAt: day(14) } })).toEqual([1, 2, 3, 4]);
  expect(await library.readMetadata("Prices/EUR", { asOf: 4 })).toMatchObject({ metadata: { source: "vendor" } });
  expect(await valuesOf(library, "deep", { asOf: 0 })).toEqual(upTo(24));
  expect(await valuesOf(library, "gone", { asOf: { snapshot: "Month end" } })).toEqual([7]);
  expect(await valuesOf(library, LONG_NAME)).toEqual([1]);
  await fails(library.read("Prices/EUR", { asOf: 2 }), "E_NO_SUCH_VERSION");
  expect(await audit(library, "Month end", { witness: WITNESS })).toMatchObject({ ok: true });
  expect((await verify(library)).problems).toEqual([]);
}

describe("format 1", () => {
  test("its history is read", async () => {
    const { store, library } = await opened("history");
    expect(await store.listLibraries()).toEqual(["dynamic", "history", "lz4", "none", "zstd"]);
    expect(await library.listSymbols()).toEqual(["Prices/EUR", "deep", LONG_NAME]);
    expect(await library.listSnapshots()).toMatchObject([{ name: "Month end", metadata: { by: "desk" } }]);
    expect((await library.listVersions("Prices/EUR"))[0]).toMatchObject({
      operation: "append",
      message: "day 5",
      rows: 5,
    });
    expect(await valuesOf(library, "deep", { includeStaged: true })).toEqual(upTo(30));
    await expectHistory(library);
  });

  test("it is written to, compacted, swept, sealed and repaired", async () => {
    const { folder, library } = await opened("history");
    const row = [{ ts: day(6), v: 6 }];
    expect(await library.append("Prices/EUR", row, { once: { writer: "job", sequence: 5 } })).toMatchObject({
      applied: false,
    });
    expect(await library.append("Prices/EUR", row)).toMatchObject({ version: 5, rows: 6 });
    expect(await library.finalize("deep")).toMatchObject({ version: 1, rows: 30 });
    expect((await compact(library)).ok).toBe(true);
    for (const full of [false, true])
      expect(await sweep(library, { graceMs: 0, full })).toMatchObject({
        ok: true,
        ...(!full && { notes: expect.toSatisfy((n) => n > 0) }),
      });
    const objects = backend(folder);
    await objects.delete((await keysOf(objects)).filter((key) => /\/seal\/|\/ref\/deep/.test(key)));
    expect((await seal(library, "Month end")).witness).toBe(WITNESS);
    expect((await repair(library, "deep")).repaired).toBe(true);
    await expectHistory(library);
  });

  test.for(["lz4", "zstd", "none"])("a table with %s is read, and deduplicated against", async (name) => {
    const { library } = await opened(name);
    const rows = upTo(1500).map((n) => ({
      ts: BigInt(n),
      v: n % 7 ? (n % 10) / 4 : null,
      key: `k${n % 3}`,
      items: [n % 2],
    }));
    expect(await rowsOf(library, "s")).toEqual(rows);
    await library.write("s", (await library.read("s")).table);
    expect((await library.plan("s")).segments).toEqual((await library.plan("s", { asOf: 0 })).segments);
  });

  test("a dynamic schema is read", async () => {
    expect(await rowsOf((await opened("dynamic")).library, "s")).toEqual([
      { v: 1, note: null },
      { v: 2.5, note: "x" },
    ]);
  });

  test.skipIf(!PYTHON)("Python agrees on every version, old and new", async () => {
    const { folder, library } = await opened("history");
    await library.update("deep", counting(3, 2));
    await library.write("con", [{ v: 1 }], { prunePrevious: true });
    expect(await expectPythonAgrees(folder)).toBeGreaterThan(50);
  });
});

test.for(["config", "ref/deep"])(
  "a store whose %s is of a later format is refused, and left untouched",
  async (part) => {
    const { folder, library } = await opened("history");
    const objects = backend(folder);
    if (part !== "config") await upgrade(library);
    const key = (await keysOf(objects)).find((each) => each.includes("/history/") && each.endsWith(`/${part}`));
    await forge(objects, key, (text) => text.replace(/(?<=firn\.format.{5,28}?)1(?=\0.{0,500}$)/s, "4"));
    const contents = async () =>
      Promise.all(
        (await keysOf(objects))
          .filter((each) => part === "config" || each.includes("/deep"))
          .map(async (each) => [each, (await objects.get(each)).tag]),
      );
    const before = await contents();
    for (const call of [
      () => library.append("deep", counting(99, 1)),
      () => library.finalize("deep"),
      () => library.deleteSymbol("deep"),
      () => repair(library, "deep"),
    ])
      await fails(call(), "E_FORMAT_TOO_NEW", "Upgrade");
    await fails(
      (await open(folder)).library("history").then((fresh) => fresh.read("deep")),
      "E_FORMAT_TOO_NEW",
    );
    for (const upkeep of [() => sweep(library, { graceMs: 0, full: true }), () => compact(library)])
      expect(
        await upkeep().then(
          ({ problems }) => problems[0].problem,
          ({ message }) => message,
        ),
      ).toMatch("format 4");
    expect(await contents()).toEqual(before);
  },
);
