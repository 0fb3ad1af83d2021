import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { TimeMillisecond, tableFromIPC, tableToIPC } from "apache-arrow";
import { backend } from "firndb";
import { expect, test } from "vitest";
import { tableOf } from "../support/helpers.ts";
import { s3Url } from "../support/minio.ts";
import { onSharedBackends, publicData } from "../support/places.ts";
import { start } from "../support/processes.ts";
import { startProxy } from "../support/proxy.ts";
import { PRICES, shell } from "../support/shell.ts";
import { keysOf } from "../support/spy.ts";
import { ROOT } from "../support/tools.ts";

onSharedBackends((newUrl) => {
  test("write, append, read, ls and log", async () => {
    const { cwd, ok } = shell({ FIRN_STORE: newUrl() });
    writeFileSync(join(cwd, "wti.csv"), PRICES);
    expect(await ok("write wti wti.csv --index Date -m first --known-at 2020-04-22")).toBe("wti: version 0, 3 rows\n");
    expect(JSON.parse(await ok("append wti - --json", "Price,Date\n14,2020-04-22\n"))).toMatchObject({
      version: 1,
      rows: 4,
    });
    expect(await ok("read wti --from 2020-04-20 --to 2020-04-20 --format csv")).toBe("Date,Price\n2020-04-20,-36.98\n");
    expect(await ok("read wti --as-of 0 --tail 1 --format jsonl")).toBe('{"Date":"2020-04-21","Price":8.91}\n');
    expect(await ok("ls")).toBe("wti\n");
    expect(await ok("log wti")).toMatch(
      /^version 1 {2}append, 4 rows\n.*\n\nversion 0 {2}write, 3 rows\n.*\nKnown: {2}2020-04-22.*\n\n {4}first\n$/,
    );
  });
});

test("a dry run's JSON has the first rows, with every digit", async () => {
  const report = await shell().ok("write s - --dry-run --json", "big,note\n9007199254740993,é\n2,x\n");
  expect(JSON.parse(report)).toMatchObject({ rows: 2, firstRows: [{ note: "é" }, { big: 2, note: "x" }] });
  expect(report).toContain('{"big":9007199254740993,');
});

test("values keep every digit through CSV and through Arrow", async () => {
  const { cwd, ok } = shell();
  const csv =
    'ts,big,zip,ok,note\n2023-11-14T22:13:20.000000001Z,9007199254740993,01234,true,"a, ""b""\nc"\n2023-11-14T22:13:21Z,,98765,,""\n';
  await ok("write s - --index ts", csv);
  await ok("read s --output s.arrow");
  expect(tableFromIPC(readFileSync(join(cwd, "s.arrow"))).schema.fields.join()).toBe(
    "ts: Timestamp<NANOSECOND, UTC>,big: Int64,zip: Utf8,ok: Bool,note: Utf8",
  );
  await ok("write copy s.arrow");
  expect(await ok("read copy")).toBe(csv);
});

test("users' text stays text in a spreadsheet and in a table", async () => {
  const { ok } = shell();
  await ok("write s -", "text,n\n=1+1,-5\n\u001b[2J,1\n");
  expect(await ok("read s --head 1")).toBe("text,n\n'=1+1,-5\n");
  expect(await ok("read s --head 1 --exact-text")).toBe("text,n\n=1+1,-5\n");
  expect(await ok("read s --format table")).toBe("text        n\n=1+1       -5\n\\u001b[2J   1\n");
});

test("loading takes off the guard against formulas, and no other apostrophe", async () => {
  const { ok, run } = shell();
  const formulas = ["+49 170", "+49", "=1+1", "-x", "-", "@a", "\tx", "\rx", " =1", "\n=1"];
  const texts = [...[...formulas, "-5", "tis"].flatMap((text) => [text, `'${text}`, `''${text}`]), "'"];
  const tables = [texts.map((text) => ({ "=a": text, "'+b": "x", "'c": "y", "\td": "z" })), [{ "a;b": "+49 170" }]];
  for (const rows of tables) {
    await ok("write s - --format jsonl", rows.map((row) => JSON.stringify(row)).join("\n"));
    await run("write copy -", await ok("read s"));
    expect(await ok("read copy --json")).toBe(await ok("read s --json"));
  }
  await ok("write s - --exact-text", "'=a\n'=1\n");
  expect(await ok("read s --json")).toBe(`{"'=a":"'=1"}\n`);
  expect(await ok("read s")).toBe("''=a\n''=1\n");
});

test("minus zero keeps its sign in JSON and CSV, within a list too", async () => {
  const { ok } = shell();
  const row = '{"v":-0,"list":[-0,0,1.5]}\n';
  await ok("write s - --format jsonl", row.replaceAll("-0", "-0.0"));
  expect([await ok("read s --json"), await ok("read s")]).toEqual([row, 'v,list\n-0,"[-0,0,1.5]"\n']);
});

test("a bad file names its line, and leaves nothing behind", async () => {
  const { cwd, ok, refused } = shell();
  expect(await refused("write s -", "a,b\n1,2\n1,2,3\n")).toMatch("Line 3 has 3 fields");
  expect(await refused("write s -", "a,b\n01/02/2024,2\n")).toMatch(/line 2, in column "a".*exchanged.*--date-order/);
  expect(await refused("write s -", 'a,b\n1,"1,234"\n')).toMatch(/column "b".*--decimal point or --decimal comma/);
  expect(await refused("write s absent.csv")).toMatch("no such file");
  expect(await refused("ls")).toMatch("no library");
  expect(existsSync(join(cwd, ".firn"))).toBe(false);
  await ok("write wti - --index Date", PRICES);
  expect(await refused("append wti -", "Date,Price\n2020-05-01,1\n2020-05-02,cheap\n")).toMatch(
    /line 3, in column "Price", "cheap"/,
  );
  for (const line of ["write wti -", "write wti - --dry-run"])
    expect(await refused(line, "Date,Price\n")).toMatch("--allow-empty");
  expect(await refused("read wtj")).toMatch('Did you mean "wti"?');
  expect(JSON.parse(await ok("log wti --json"))).toHaveLength(1);
});

test("a wrong call exits with 2", async () => {
  const { refused } = shell();
  expect(await refused("raed s", "", 2)).toMatch("Did you mean read?");
  expect(await refused("read s --as-of yesterday", "", 2)).toMatch("ISO 8601");
});

test("an unsorted file names the row and --sort, and loads with it", async (context) => {
  const { ok, refused } = shell();
  const line = [
    "write",
    "s",
    publicData(context, "csv/machine_temperature_system_failure.csv"),
    "--index",
    "timestamp",
  ];
  expect(await refused(line)).toMatch(/row 10150 \(line 10151\).*--sort/);
  expect(await ok([...line, "--sort"])).toBe("s: version 0, 22,695 rows\n");
});

test("the upkeep commands report, take --json and --dry-run, and exit 1 on a problem", async () => {
  const { cwd, run, ok, refused } = shell({ FIRN_APP: "default" });
  for (const day of [1, 2, 3]) await ok("append s - --index Date --prune", `Date,Price\n2020-01-0${day},${day}\n`);
  expect(await ok("compact --dry-run")).toBe("s: 3 segments to 1, 3 version keys merged\nWould compact 1 symbol.\n");
  const script = [join(ROOT, "scripts/compact.ts"), "--store", join(cwd, ".firn"), "--json"];
  expect(JSON.parse((await start(join(ROOT, "node_modules/.bin/tsx"), script).done).stdout).compacted).toHaveLength(1);
  expect(await ok("du")).toMatch(/^symbol +live +historical +staged +reclaimable\ns +[\d.]+ kB +0 B +0 B +[\d.]+ kB\n/);
  expect(await ok("sweep --full")).toMatch("sweep again after");
  expect(await refused("sweep --grace 24", "", 2)).toMatch("unit");
  for (const line of ["maintain", "maintain --library default"])
    expect(await refused(line, "", 2)).toMatch("name the scope");
  expect(JSON.parse(await ok("maintain --all-apps --grace 0 --json")).libraries[0].sweep.objects).toBe(10);

  const folder = backend(join(cwd, ".firn"));
  await folder.delete(await keysOf(folder, "ref"));
  for (const line of ["verify", "repair s --dry-run", "sweep --full"])
    expect(await run(line)).toMatchObject({ code: 1, stdout: expect.stringContaining("missing") });
  expect(await ok("repair s")).toMatch("Repaired: 1 live version, the latest being 2.");
  expect(await ok("verify")).toMatch("no problem");
});

test("Ctrl-C stops a command that is waiting for storage", async () => {
  const proxy = await startProxy("http://127.0.0.1:1");
  const { child, done } = start(process.execPath, [
    join(ROOT, "dist/firn.js"),
    "sweep",
    "--store",
    s3Url(proxy.endpoint, "p"),
  ]);
  proxy.rule = () => child.kill("SIGINT") && { fault: "stall" };
  expect(await done).toMatchObject({ code: 130, stderr: expect.stringContaining("aborted") });
  proxy.stop();
});

test("a lone null survives CSV, whole prices stay floats, and an index is not dropped over its case", async () => {
  const { ok, refused } = shell();
  const csv = 'v\n1.5\n""\n3\n';
  await ok("write one -", csv);
  expect(await ok("read one")).toBe(csv);
  await ok("write one -", "v,\n2,\n");
  await ok("append one -", "v\n2.5\n");
  expect(await refused("append one -", "v\n12345678901234567.25\n")).toMatch("without loss");
  await ok("write wti - --index Date", PRICES);
  expect(await refused("write wti -", PRICES.toLowerCase())).toMatch('Did you mean "date"?');
});

test("diff, revisions and sql", async () => {
  const { ok } = shell();
  await ok("write wti - --index Date --known-at 2020-05-01", PRICES);
  await ok("write wti - --known-at 2020-06-01", PRICES.replace("8.91", "9.5"));
  expect(await ok("diff wti")).toBe("change,Date,Price\nremoved,2020-04-21,8.91\nadded,2020-04-21,9.5\n");
  expect(await ok("diff wti 0 1 --to 2020-04-20")).toBe("change,Date,Price\n");
  expect(await ok("revisions wti --from 2020-04-21")).toMatch(
    /^Date,Price,version,committedAt,knownAt,author,message\n2020-04-21,8.91,0,.*,2020-05-01T23:59:59.999Z,,\n2020-04-21,9.5,1,/,
  );
  expect(
    await ok(["sql", "select max(Price) as most from wti where Date > '2020-04-17'", "--as-of", "0", "--json"]),
  ).toBe('{"most":8.91}\n');
});

test("the end of a day is printed as 24:00", async () => {
  const { ok } = shell();
  await ok("write s -", tableToIPC(tableOf({ t: [new TimeMillisecond(), [0, 86_399_999, 86_400_000]] })));
  await ok("append s -", "t\n24:00:00\n");
  expect(await ok("read s")).toBe("t\n00:00:00\n23:59:59.999\n24:00:00\n24:00:00\n");
});

test("read takes rows by their positions, and a column whose name has a comma", async () => {
  const { ok, refused } = shell();
  await ok("write t -", 'n,"a,""b""",c\n0,x,1\n1,y,2\n2,z,3\n');
  expect(await ok(["read", "t", "--rows", "1:2", "--columns", '"a,""b""",n'])).toBe('"a,""b""",n\ny,1\n');
  expect(await refused("read t --rows 1-2", "", 2)).toMatch("--rows");
});
