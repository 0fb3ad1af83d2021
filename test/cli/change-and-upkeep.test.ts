// The commands that change things, and what a user sees at a terminal.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { open } from "firndb";
import { describe, expect, test } from "vitest";
import { buildProgram } from "../../packages/cli/src/program.ts";
import { counting, INDEX, upTo } from "../support/helpers.ts";
import { longTest, PYTHON, python } from "../support/places.ts";
import { start } from "../support/processes.ts";
import { PRICES, shell } from "../support/shell.ts";
import { ROOT } from "../support/tools.ts";

const libraryIn = async (cwd) => (await open(join(cwd, ".firn"))).library("default", { create: true });

test("every command has an example, and every report takes --json", () => {
  const leaves = (command) => (command.commands.length > 0 ? command.commands.flatMap(leaves) : [command]);
  for (const command of leaves(buildProgram(new AbortController().signal))) {
    let help = "";
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    expect(help).toMatch(new RegExp(`Example:\\n  firn (\\w+ )?${command.name()}`));
    expect(help.includes("--json"), command.name()).toBe(command.name() !== "plot");
  }
});

test("update, upsert, stage, finalize, restore, rm and prune", async () => {
  const { ok, refused } = shell();
  await ok("write s - --index Date", PRICES);
  expect(await ok("update s - --from 2020-04-18 --to 2020-04", "date,price\n2020-04-20,1\n")).toBe(
    "s: version 1, 2 rows (1 added, 2 removed)\n",
  );
  expect(await ok("upsert s -", "Date,Price\n2020-04-20,1\n")).toBe("s: version 1, 2 rows (nothing changed)\n");
  expect(await refused("upsert t -", PRICES)).toMatch('Did you mean "s"?');
  for (const day of [23, 22]) await ok("stage s -", `Date,Price\n2020-04-${day},${day}\n`);
  expect(await ok("ls --staged")).toBe("s\n");
  await ok("finalize s");
  await ok("rm s --to 2020-04-17");
  expect(await ok(["read", "s", "--where", "Price >= 1 and Date < 2020-04-23"])).toBe(
    "Date,Price\n2020-04-20,1\n2020-04-22,22\n",
  );
  await ok("restore s 0");
  await ok("rm s --versions 1,2");
  expect(await refused("prune t")).toMatch('Did you mean "s"?');
  expect(await ok("prune s")).toBe("s: versions 0, 3, which leaves 1\nDeleted 2 versions of 1 symbol.\n");
  expect(JSON.parse(await ok("describe s --json"))).toMatchObject({
    version: 4,
    range: { from: "2020-04-17", to: "2020-04-21" },
    schema: [
      { name: "Date", type: "Date32" },
      { name: "Price", type: "Float64" },
    ],
  });
});

test("removing everything needs --yes, and looking creates nothing", async () => {
  const { cwd, ok, refused } = shell();
  expect(await ok("write s - --dry-run", "Titel\nTag;Preis\n31.01.2024;1,5\n")).toMatch(
    /Preis +Float64.*line 2.*day first.*decimal comma.*2024-01-31 +1.5/s,
  );
  expect(await refused("write s - --dry-run --index v", "v\n2\n1\n")).toMatch(/line 3.*--sort/);
  expect(await ok("library ls")).toBe("");
  expect(readdirSync(cwd)).toEqual([]);
  await ok("write s -", PRICES);
  for (const line of ["rm s", "rm s --versions 0", "library rm default"])
    expect(await refused(line, "y\n", 2)).toMatch("--yes");
  await ok("snapshot create kept");
  await ok("rm s --yes");
  expect(await ok("restore s --snapshot kept")).toBe("s: version 1, 3 rows\n");
  await ok("library rm default --yes");
  expect(await ok("library ls")).toBe("");
});

test("diff shows the cells that changed", async () => {
  const { ok } = shell();
  await ok("write s - --index day", "day,city,t\n2024-01-01,Oslo,1\n2024-01-01,Rome,9\n2024-01-02,Oslo,2\n");
  await ok("write s -", "day,city,t\n2024-01-01,Rome,8\n2024-01-01,Oslo,\n2024-01-03,Oslo,3\n");
  expect(await ok("diff s --format table")).toBe(
    [
      "  day         city         t",
      "~ 2024-01-01  Oslo  1 → null",
      "~ 2024-01-01  Rome     9 → 8",
      "- 2024-01-02  Oslo         2",
      "+ 2024-01-03  Oslo         3",
      "s, version 0 → 1: 2 rows changed, 1 added, 1 removed\n",
    ].join("\n"),
  );
});

longTest("a plot keeps one peak among a million rows, and text stays text in it", async () => {
  const { cwd, ok } = shell();
  const [library, v] = [await libraryIn(cwd), new Float64Array(1_000_000).map((_, at) => at % 2)];
  const { ts } = counting(0, v.length);
  await library.write("s", { ts, "<b>\u001b": v }, INDEX);
  await library.write("s", { ts, "<b>\u001b": v.fill(987.5, 500_001, 500_002) });
  const [title, top] = (await ok("plot s --width 60 --height 10")).split("\n");
  expect([title.trim(), top]).toEqual(["s, version 1", expect.stringMatching(/^987.5 ┤ {25,26}[⠁-⣿]+$/)]);
  await ok("plot s --against 0 --output s.svg");
  const svg = readFileSync(join(cwd, "s.svg"), "utf8");
  expect(svg).toMatch("&#60;b&#62;\\u001b, version 0");
  const heights = [...svg.matchAll(/d="M([^"]+)h0"/g)].map(([, path]) =>
    Math.min(...path.split(" ").filter((_, at) => at % 2)),
  );
  expect(heights[0]).toBeGreaterThan(400);
  expect(heights[1]).toBeLessThan(70);
  expect(svg.length).toBeLessThan(200_000);
});

test("output ends quietly on a closed pipe, and a failed one leaves the old file", async () => {
  const { cwd, refused } = shell();
  await (await libraryIn(cwd)).write("s", counting(0, 300_000), INDEX);
  const piped = await start(
    "bash",
    ["-o", "pipefail", "-c", `"$0" "$1" read s | head -1`, process.execPath, join(ROOT, "dist/firn.js")],
    { cwd },
  ).done;
  expect(piped).toMatchObject({ code: 0, stdout: "ts,v\n", stderr: "" });
  writeFileSync(new URL((await (await libraryIn(cwd)).plan("s", { packed: true })).segments.at(-1).url), "damage");
  for (const name of ["out.csv", "out.parquet", "out.arrow"]) {
    writeFileSync(join(cwd, name), "old");
    expect(await refused(`read s --output ${name}`)).toMatch("E_CORRUPT");
    expect(readFileSync(join(cwd, name), "utf8")).toBe("old");
  }
  expect(readdirSync(cwd)).toHaveLength(4);
});

test("Ctrl-C during a load leaves nothing", async () => {
  const { cwd } = shell();
  const { child, done } = start(process.execPath, [join(ROOT, "dist/firn.js"), "write", "s", "-"], {
    cwd,
    input: null,
  });
  child.stdin.write(`v\n${"1\n".repeat(1_000_000)}`, () => child.kill("SIGINT"));
  expect(await done).toMatchObject({ code: 130, stdout: "" });
  expect(existsSync(join(cwd, ".firn"))).toBe(false);
});

describe.skipIf(!PYTHON)("with Python", () => {
  test("at a terminal there is a preview, colour unless NO_COLOR, and a question", async () => {
    const { ok, terminal } = shell();
    await ok(
      "write s -",
      `n,text\n${upTo(100)
        .map((n) => `${n / 2},\u001b[2J\n`)
        .join("")}`,
    );
    const lines = (await terminal("read s")).split("\n");
    expect([...lines.slice(0, 3), ...lines.slice(-3)]).toEqual([
      "   n  text",
      " 0    \\u001b[2J",
      " 0.5  \\u001b[2J",
      "49.5  \\u001b[2J",
      "100 rows (40 shown). --format table shows all",
      "",
    ]);
    expect(await terminal("log s", { NO_COLOR: "" })).toContain("\u001b[33mversion 0");
    expect(await terminal("rm s", { input: "n\n" })).toMatch("Nothing was deleted");
    expect(await terminal("rm s", { input: "y\n" })).toMatch("deleted 1 version");
  });

  longTest("three million flights go from Parquet and back", async () => {
    const { cwd, ok } = shell();
    const flights = join(ROOT, "node_modules/vega-datasets/data/flights-3m.parquet");
    expect(await ok(["write", "flights", flights])).toBe("flights: version 0, 3,000,000 rows\n");
    await ok("read flights --output back.parquet");
    const script =
      "import pyarrow.parquet as pq\nprint(json.dumps(pq.read_table(input[0]).equals(pq.read_table(input[1]))))";
    expect(python(script, [flights, join(cwd, "back.parquet")])).toBe(true);
  });
});

test("new libraries are packed, a copy keeps its source's encoding, and plan says how to get plain files", async () => {
  const { cwd, ok, refused } = shell();
  await ok("write s - --names n", Array.from({ length: 5000 }, (_, n) => n).join("\n"));
  await ok("library create made");
  expect(await refused("plan s")).toMatch(/--encoding plain to .*`firn library set`.*`firn compact`.* --packed/);
  await ok("library set default --encoding plain");
  await ok("compact --encoding plain");
  expect(await ok("plan s")).toMatch(/^file:/);
  await ok("library cp default copy");
  const store = await open(join(cwd, ".firn"));
  expect((await store.library("made")).options).toMatchObject({ encoding: "packed", rowsPerSegment: 262_144 });
  expect((await store.library("copy")).options).toMatchObject({ encoding: "plain", rowsPerSegment: 100_000 });
});
