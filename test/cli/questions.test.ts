// `firn aggregate`, `firn watch`, panels on `firn read`, and metadata.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { tableFromIPC } from "apache-arrow";
import { expect, test } from "vitest";
import { start } from "../support/processes.ts";
import { shell } from "../support/shell.ts";
import { ROOT } from "../support/tools.ts";

async function withTrades() {
  const run = shell();
  const header = "ts,price,trade size\n";
  await run.ok(
    "write px/a - --index ts",
    `${header}2024-03-01T05:00Z,10.5,1\n2024-03-01T07:00Z,20.5,3\n2024-03-03T07:00Z,30.5,1\n`,
  );
  await run.ok("snapshot create early");
  await run.ok("write px/b - --index ts", `${header}2024-03-01T08:00Z,1.5,2\n`);
  return run;
}

test("read takes many symbols as one table", async () => {
  const { ok, run, refused, cwd } = await withTrades();
  expect(await ok("read --prefix px/ --tail 1 --columns price")).toBe(
    "symbol,ts,price\npx/a,2024-03-03T07:00:00Z,30.5\npx/b,2024-03-01T08:00:00Z,1.5\n",
  );
  expect(
    await ok([
      "read",
      "--symbols",
      "px/b,px/a",
      "--symbol-column",
      "id",
      "--where",
      "id = px/b or price > 30",
      "--to",
      "2024-03-02",
      "--columns",
      "id",
    ]),
  ).toBe("id,ts\npx/b,2024-03-01T08:00:00Z\n");
  expect(await ok("read --prefix px/ --from 2025 --columns price")).toBe("symbol,ts,price\n");
  expect(await refused("read --symbols px/a,px/b --snapshot early")).toMatch('"px/b"');
  await ok("read --symbols px/a,px/b --snapshot early --missing skip -o early.arrow");
  expect(tableFromIPC(readFileSync(join(cwd, "early.arrow"))).numRows).toBe(3);
  await ok("read --prefix px/ -o all.parquet");
  expect(await ok("write all all.parquet")).toMatch("4 rows");
  expect(await run("read --prefix none --where price>1")).toMatchObject({
    code: 0,
    stderr: "firn: No symbol matches.\n",
  });
  for (const line of ["read", "read px/a --prefix px/", "read px/a --missing skip"]) await refused(line, undefined, 2);
});

test("aggregate gives bars and groups, of one symbol or of many", async () => {
  const { ok, refused } = await withTrades();
  const values = [
    "--values",
    'vwap = weightedMean(price, trade size), "a,b"=quantile("price", 0.25)',
    "--values",
    "count(price)",
  ];
  expect(
    await ok([
      "aggregate",
      "px/a",
      "--every",
      "1d",
      "--offset",
      "6h",
      "--label",
      "end",
      "--empty",
      "keep",
      "--from",
      "2024-03-01T06:00",
      ...values,
    ]),
  ).toBe(
    'ts,vwap,"a,b",price_count\n2024-03-02T06:00:00Z,20.5,20.5,1\n2024-03-03T06:00:00Z,,,0\n2024-03-04T06:00:00Z,30.5,30.5,1\n',
  );
  expect(await ok(["aggregate", "--prefix", "px/", "--by", "symbol", "--where", "price < 30", ...values])).toBe(
    'symbol,vwap,"a,b",price_count\npx/a,18,13,2\npx/b,1.5,1.5,1\n',
  );
  for (const list of ["price", "sum(price", "x=sum(price),x=min(price)"])
    await refused(`aggregate px/a --values ${list}`, undefined, 2);
  expect(await refused("aggregate px/a --values avg(price)", undefined, 2)).toMatch(/The function must be .*"mean"/);
  expect(await refused("aggregate px/a --values quantile(price,95)", undefined, 2)).toMatch("of quantile must be");
  expect(await refused("aggregate px/a --values sum(price) --offset 6h")).toMatch("--offset needs --every");
});

test("sql takes parameters as text", async () => {
  const { ok, refused } = await withTrades();
  const query = 'select ? as said, count(*) as n from "px/a" where ts > ?';
  expect(await ok(["sql", query, "--param", "it's", "--param", "2024-03-02"])).toBe("said,n\nit's,1\n");
  expect(
    await ok(["sql", "select ? as a, 2 > ? as b, ? as c", "--param", "1", "--number", "1.5", "--param", "x"]),
  ).toBe("a,b,c\n1,true,x\n");
  expect(await refused(["sql", query])).toMatch("in turn, has no value");
});

test("sql names panels and old versions", async () => {
  const { ok, refused } = await withTrades();
  await ok("snapshot create before");
  await ok("write px/a -", "price\n7\n");
  const rowsOf = async (table, ...flags) =>
    Number((await ok(["sql", `select count(*) from ${table}`, ...flags])).split("\n")[1]);
  const [was, others] = [await rowsOf('"px/a"', "--as-of", "0"), await rowsOf('"px/b"')];
  expect(await rowsOf("a", "--table", "a=px/a")).toBe(1);
  expect(await rowsOf('"px/a"', "--table-as-of", "px/a=0")).toBe(was);
  expect(await rowsOf("px", "--panel", "px=px/", "--table-as-of", "px=snapshot:before")).toBe(was + others);
  expect(await rowsOf("a, b", "--table", "a=px/a", "--table", "b=px/b", "--table-as-of", "a=0")).toBe(was * others);
  expect(await refused(["sql", "from a", "--table", "a=px/a", "--panel", "a=px/"], undefined, 2)).toMatch(
    "defined twice",
  );
  expect(await refused(["sql", "from a", "--table", "px/a"], undefined, 2)).toMatch("then =");
});

test("--metadata is kept with the version", async () => {
  const { ok, refused } = await withTrades();
  const metadata = async () => JSON.parse(await ok("describe s --json")).metadata;
  await ok(["write", "s", "-", "--metadata", '{"source": "12345678901234567890", "n": -1.25e300}'], "v\n1\n");
  expect(await metadata()).toEqual({ source: "12345678901234567890", n: -1.25e300 });
  await ok("restore s 0 --metadata null");
  expect(await metadata()).toBe(null);
  expect(await refused("write s - --metadata {a:1}", "v\n1\n", 2)).toMatch("JSON");
  expect(await refused("write s - --metadata [12345678901234567890]", "v\n1\n", 2)).toMatch("rounded");
});

test("watch prints each commit as it happens, until Ctrl-C", async () => {
  const { ok, cwd } = await withTrades();
  expect(JSON.parse(await ok("watch px/a --after -1 -n 1 --json"))).toMatchObject({
    kind: "version",
    version: 0,
    rows: 3,
  });
  const args = [join(ROOT, "dist/firn.js"), ..."watch px/b --after -1 --interval 10ms".split(" ")];
  const { child, done } = start(process.execPath, args, { cwd });
  const printed = (text) =>
    new Promise((resolve) => child.stdout.on("data", (chunk) => chunk.includes(text) && resolve()));
  const [first, last] = [printed("version 0"), printed("deleted\n")];
  await first;
  await ok(["restore", "px/b", "0", "-m", "again\x1b[2J\nmore"]);
  await ok("rm px/b --versions 0");
  await ok("rm px/b --yes");
  await last;
  child.kill("SIGINT");
  const { code, stdout, stderr } = await done;
  expect([code, stderr, stdout.replace(/^\S+Z {2}/gm, "")]).toEqual([
    0,
    "",
    "version 0  write, 1 row\nversion 1  restore, 1 row  again\\u001b[2J\ndeleted versions 0\ndeleted\n",
  ]);
});

test("a flag that is given twice is warned of, and help goes into groups", async () => {
  const { run, ok } = await withTrades();
  expect((await run("read px/a --where price>1 --where price<0")).stderr).toMatch("--where is given more than once");
  expect(await ok("help branch merge")).toMatch("--on-conflict");
});

test("diff and revisions go across a name that has come to hold another kind of value", async () => {
  const { ok, run } = shell();
  await ok("write s - --index t", "t,a,b\n1,1,x\n");
  await ok("alter s --rename a=b,b=a");
  await ok("alter s --drop b --add b=text");
  expect((await run("diff s 0 1 --format csv")).stdout.split("\n")).toHaveLength(2);
  expect((await run("diff s 1 2 --format csv")).stdout).toBe("change,t,a,b,_b\nremoved,1,x,,1\nadded,1,x,,\n");
  expect(await ok("revisions s --format csv")).toMatch(/^t,a,b,_a,version.*\n1,x,,1,0,/);
});

test("diff names the columns that were swapped, and keeps each one's old values under its new name", async () => {
  const { ok, run } = shell();
  await ok("write s - --index id", "id,bid,ask\n1,10,20\n");
  await ok("alter s --rename bid=ask --rename ask=bid");
  const renames = /column "bid": renamed to "ask"\n.*column "ask": renamed to "bid"\n/;
  expect(await ok("diff s --format table")).toMatch(renames);
  await ok("upsert s - --partial", "id,ask\n1,11\n");
  expect(await run("diff s 0 2")).toMatchObject({
    stdout: "change,id,ask,bid\nremoved,1,10,20\nadded,1,11,20\n",
    stderr: expect.stringMatching(renames),
  });
});

test("an upsert shows its counts even if every row is new, and is refused if it would delete other rows", async () => {
  const { ok, refused } = shell();
  await ok("write s - --index day", "day,ticker,v\n1,A,1\n");
  expect(await ok("upsert s -", "day,ticker,v\n1,A,2\n")).toBe("s: version 1, 1 row (1 added, 1 removed)\n");
  await ok("append s -", "day,ticker,v\n1,B,3\n");
  expect(await refused("upsert s -", "day,ticker,v\n1,A,4\n")).toMatch(/--on.*update/);
});

test("`list`, `delete` and `--all-applications` mean `ls`, `rm` and `--all-apps`", async () => {
  const { ok } = await withTrades();
  await ok("branch create work");
  for (const group of ["app", "library", "snapshot", "branch"])
    expect(await ok(`${group} list`)).toBe(await ok(`${group} ls`));
  for (const [group, name] of [
    ["snapshot", "early"],
    ["branch", "work"],
  ]) {
    await ok(`${group} delete ${name}`);
    expect(await ok(`${group} ls --json`)).not.toContain(name);
  }
  await ok("library create spare");
  expect(await ok("maintain --all-applications --dry-run --store .firn")).toContain("spare");
  await ok("library delete spare --yes");
  expect(await ok("library ls")).not.toContain("spare");
});
