// Loading a folder in one transaction, and the library's log.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { backend } from "firndb";
import { expect, test } from "vitest";
import { createStore } from "../../packages/core/src/api/store.ts";
import { DEFAULT_RUNTIME } from "../../packages/core/src/base/runtime.ts";
import { fakeClock } from "../support/helpers.ts";
import { PRICES, shell } from "../support/shell.ts";

function folderIn(cwd, name, files) {
  mkdirSync(join(cwd, name));
  for (const [file, content] of Object.entries(files)) writeFileSync(join(cwd, name, file), content);
}

test("--dir loads every file or none, and the log shows who did it", async () => {
  const { cwd, run, ok, refused } = shell({ FIRN_AUTHOR: "loader" });
  folderIn(cwd, "first", {
    "BRK.B.csv": PRICES,
    "wti.CSV.gz": gzipSync(PRICES),
    ".DS_Store": "\0",
    "README.md": "# Prices",
  });
  expect(await run("write --dir first --index Date -m first")).toMatchObject({
    code: 0,
    stdout: "BRK.B: version 0, 3 rows\nwti: version 0, 3 rows\nChanged 2 symbols in one transaction.\n",
    stderr: expect.stringMatching(/^firn: Left out "README.md"[^\n]*\n$/),
  });

  folderIn(cwd, "bad", {
    "BRK.B.csv": "Date,Price\n2020-04-22,1\n",
    "wti.csv": "Date,Price\n2020-04-23,1\n2020-04-22,2\n",
  });
  expect(await refused("append --dir bad")).toMatch(/Nothing was stored, because of "wti.csv".*line 3.*E_UNSORTED/);
  const { commits } = JSON.parse(await ok("upsert --dir bad --sort --json --author ann"));
  expect(commits).toMatchObject([
    { symbol: "BRK.B", version: 1, rows: 4 },
    { symbol: "wti", version: 1, rows: 5 },
  ]);
  await ok("rm wti --yes -m retired");

  expect((await ok("log --oneline")).replace(/^\S+ +/gm, "")).toBe(
    "loader  deleteSymbol  wti         retired\nann     upsert        BRK.B, wti\nloader  write         BRK.B, wti  first\n",
  );
  expect(await ok("log --author ann")).toMatch(
    /^transaction \S+\nAuthor: ann\nDate: .*\n\n {2}BRK.B {2}upsert {2}version 1\n {2}wti +upsert {2}version 1\n$/,
  );
  expect(JSON.parse(await ok("log BRK.B --author loader --json"))).toMatchObject([{ version: 0, author: "loader" }]);
});

test("a folder that will not do leaves no library behind", async () => {
  const { cwd, ok, refused } = shell();
  folderIn(cwd, "twice", { "a.csv": PRICES, "a.json": "[]" });
  folderIn(cwd, "broken", { "a.csv": PRICES, "b.parquet": "PAR1\0\0" });
  folderIn(cwd, "good", { "a.csv": PRICES });
  expect(await refused("write --dir twice")).toMatch('"a.csv" and "a.json" would both go into "a"');
  expect(await refused("write --dir broken")).toMatch('"b.parquet"');
  expect(await refused("write --dir missing")).toMatch('Cannot read the folder "missing"');
  expect(await refused("write a --dir good", undefined, 2)).toMatch("--dir takes the place");
  expect(await refused("write a", undefined, 2)).toMatch("missing required argument 'file'");
  expect(await ok("write --dir good --dry-run")).toMatch(/a\.csv +a +csv +3\nNothing was stored/);
  expect(existsSync(join(cwd, ".firn"))).toBe(false);
});

test("ls --stale names the feeds that have stopped, and then exits with 1", async () => {
  const { cwd, ok, run, refused } = shell();
  const clock = fakeClock(Date.now() - 27 * 3_600_000);
  const store = createStore(backend(join(cwd, ".firn")), {}, { runtime: { ...DEFAULT_RUNTIME, clock } });
  const library = await store.createLibrary("default");
  for (const symbol of ["feed/stopped", "feed/running", "static"]) await library.write(symbol, [{ v: 1 }]);
  await ok("append feed/running -", "v\n2\n");
  await ok("compact");
  expect(await run("ls feed/ --stale 26h")).toMatchObject({ code: 1, stdout: "feed/stopped\n", stderr: "" });
  expect(await ok("ls --stale 28h")).toBe("");
  expect(await refused("ls fede/ --stale 26h")).toMatch("no symbol to check");
});
