// A writer that is killed within a put leaves a hidden file in a folder, which may hold rows.
import { randomUUID } from "node:crypto";
import { readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { backend, open, sweep } from "firndb";
import { exportTables } from "firndb/lake";
import { expect, test } from "vitest";
import { HOUR } from "../support/histories.ts";
import { newFolder } from "../support/places.ts";

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
const unfinishedIn = (folder) => filesIn(folder).filter((path) => path.endsWith(".tmp"));

/** Leaves one in each folder that has a file whose path matches. */
function litter(folder, pattern, ageMs = 1000) {
  const then = new Date(Date.now() - ageMs);
  const paths = [...new Set(filesIn(folder).map(dirname))]
    .filter((each) => pattern.test(each))
    .map((each) => join(each, `.${randomUUID()}.tmp`));
  for (const path of paths) {
    writeFileSync(path, "rows");
    utimesSync(path, then, then);
  }
  expect(paths).not.toEqual([]);
  return paths;
}

async function filled() {
  const folder = newFolder();
  const store = await open(folder);
  const library = await store.createLibrary("l");
  await library.write("s", [{ v: 1 }, { v: 2 }]);
  await library.createSnapshot("march");
  await library.stage("s", [{ v: 3 }]);
  return { folder, store, library };
}

test("a full sweep removes those that are older than its grace period, wherever they lie", async () => {
  const { folder, library } = await filled();
  const inLibrary = /\/(ref|snapshot|(data|index|version|append)\/s)$/;
  const [old, young] = [litter(folder, inLibrary, 25 * HOUR), litter(folder, inLibrary, HOUR)];
  await sweep(library, { full: true, dryRun: true });
  expect(unfinishedIn(folder).sort()).toEqual([...old, ...young].sort());
  await sweep(library, { full: true });
  expect(unfinishedIn(folder).sort()).toEqual(young.sort());
  await sweep(library, { full: true, graceMs: 0 });
  expect(unfinishedIn(folder)).toEqual([]);
});

test("they go with their branch and their library, and another library's stay", async () => {
  const { folder, store, library } = await filled();
  await (await library.createBranch("trial")).write("t", [{ v: 4 }]);
  litter(folder, /\/branch\//);
  await library.deleteBranch("trial");
  expect(unfinishedIn(folder)).toEqual([]);

  await (await store.createLibrary("l2")).write("s", [{ v: 1 }]);
  const others = litter(folder, /\/l2\//);
  litter(folder, /\/l\//);
  await store.deleteLibrary("l");
  expect(unfinishedIn(folder).sort()).toEqual(others.sort());
  expect(readdirSync(join(folder, "default/l"))).toEqual(["config"]);
});

test("an export removes them with the files that it has replaced", async () => {
  const [{ library }, lake] = [await filled(), newFolder()];
  await exportTables(library, lake);
  litter(lake, /\/s(\/|$)/);
  await library.erase("s", "v = 1");
  await exportTables(library, lake, { graceMs: 0 });
  expect(unfinishedIn(lake)).toEqual([]);
});

test.for(["no", "if-absent", "if-match"])(
  "a live writer that loses its file writes it again, with %s condition",
  async (kind) => {
    const folder = newFolder();
    const storage = backend(folder);
    const { tag } = await storage.put("a/old", Uint8Array.of(1));
    const key = kind === "if-match" ? "a/old" : "a/new";
    const putting = storage.put(key, Uint8Array.of(2), { condition: kind === "no" ? undefined : { kind, tag } });
    while (unfinishedIn(folder).length === 0) await setImmediate();
    rmSync(unfinishedIn(folder)[0]);
    expect(await putting).toMatchObject({ written: true });
    expect([...(await storage.get(key)).bytes]).toEqual([2]);
  },
);
