import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PYTHON } from "../support/places.ts";
import { shell } from "../support/shell.ts";

const HEADER = "day,ticker,close\n";
const GUARDS = ["--index", "day", "--key", "ticker", "--not-null", "close", "--check", "positive=close > 0"];

async function guarded() {
  const terminal = shell();
  await terminal.ok(["write", "px", "-", ...GUARDS], `${HEADER}2024-03-01,A,10.5\n2024-03-01,B,20.5\n`);
  return terminal;
}

test.for([
  ["2024-03-04,A,1\n\n2024-03-04,A,2\n", /breaks the key \("day", "ticker"\).*line 4\b.*"ticker" = "A"/],
  ["2024-03-01,B,1\n", /repeating a stored one.*line 2\b/],
  ['2024-03-04,"two\nlines",1\n2024-03-04,B,\n', /"close" is not null.*line 4\b/],
  ["2024-03-05,A,1\n2024-03-04,B,-2\n", /"positive".*line 3\b.*"close" = -2/, "--sort"],
])("a file that breaks a rule is refused with its line, in a dry run too: %j", async ([rows, message, ...flags]) => {
  const { ok, refused } = await guarded();
  for (const dryRun of [["--dry-run"], []])
    expect(await refused(["append", "px", "-", ...flags, ...dryRun], HEADER + rows)).toMatch(message);
  expect(await ok("log px --oneline")).toMatch(/^0 .*\n$/);
});

test("firn rules shows, adds and drops rules, and the others stay", async () => {
  const { ok, refused } = await guarded();
  const shown = async () => (await ok("rules px")).replace(/ +/g, " ");
  expect(await shown()).toBe("key day, ticker\nnot null close\ncheck positive close > 0\n");
  expect(await refused(["rules", "px", "--check", "small=close <= 11"])).toMatch(/1 row breaks the check "small"/);
  expect(await refused(["rules", "px", "--check", "close >= 1"], "", 2)).toMatch(/Give a name and a condition/);
  expect(await refused("rules px --drop-check positiv")).toMatch(/Did you mean "positive"/);
  expect(await refused("alter px --drop close")).toMatch(/firn rules/);
  await ok("rules px --not-null ticker --drop-check positive");
  expect(JSON.parse(await ok("rules px --json"))).toEqual({ key: ["ticker"], notNull: ["close", "ticker"] });
  expect(await ok("describe px")).toMatch(/key +day, ticker/);
  await ok("rules px --clear");
  expect(await shown()).toBe("px has no rules.\n");
});

test("a bad value is found and undone, and the later load stays", async () => {
  const { ok, refused } = await guarded();
  await ok("upsert px - --author eve -m =typo", `${HEADER}2024-03-01,A,1050\n`);
  await ok("upsert px -", `${HEADER}2024-03-01,B,21\n`);
  expect(await ok(["blame", "px", "--where", "close > 100"])).toMatch(
    /^day,ticker,close,version,committedAt,author,message\n2024-03-01,A,1050,1,.*,eve,'=typo\n$/,
  );
  expect(await ok("revert px 1 --dry-run")).toMatch(/^px: version 3, 2 rows\nWould/);
  await ok("revert px 1");
  expect(await ok("read px")).toBe(`${HEADER}2024-03-01,A,10.5\n2024-03-01,B,21\n`);
  expect(await ok("revert px 1")).toMatch(/Nothing of that commit is left/);
  expect(await refused("revert px", "", 2)).toMatch(/name a symbol and a version/);
  expect((await ok("revisions px --removed --where ticker=B")).match(/added|removed/g)).toEqual([
    "added",
    "removed",
    "added",
  ]);
  expect(await ok("upsert px - --delete-missing", `${HEADER}2024-03-01,B,21\n`)).toBe(
    "px: version 4, 1 row (1 removed)\n",
  );
});

test("erase does nothing without an answer, and takes its filter from a file", async () => {
  const { ok, refused, cwd } = await guarded();
  await ok("snapshot create march");
  writeFileSync(join(cwd, "request"), "ticker = B\n");
  expect(await refused("erase px --where @request", "", 2)).toMatch(/1 row from 1 version.*--yes/);
  expect(await ok("erase px --where @request --dry-run")).toBe(
    'px: would erase 1 row from 1 version and 1 snapshot ("march")\n',
  );
  expect(await ok("erase px --where @request --yes -m request-17")).toMatch(/^px: erased 1 row.*\n.*firn sweep/);
  expect(await ok("read px --snapshot march")).toBe(`${HEADER}2024-03-01,A,10.5\n`);
  expect(await ok("log")).toMatch(/request-17.*1 row/s);
});

test.skipIf(!PYTHON)("at a terminal, erase asks first", async () => {
  const { ok, terminal } = await guarded();
  expect(await terminal("erase px --where ticker=B", { input: "n\n" })).toMatch(
    /Erase 1 row from 1 version of "px", for good/,
  );
  expect(await ok("read px")).toContain(",B,");
  await terminal("erase px --where ticker=B", { input: "y\n" });
  expect(await ok("read px")).not.toContain(",B,");
});

test("alter widens, and aggregate carries values forward", async () => {
  const { ok } = shell();
  await ok("write s - --index day", "day,n\n2024-03-01,1\n2024-03-03,3\n");
  await ok("alter s --widen n=float");
  expect(await ok("describe s")).toMatch(/n +Float64/);
  expect(await ok("aggregate s --every 1d --empty previous --values last(n),sum(n)")).toContain("2024-03-02,1,0\n");
});
