import { open, toRows } from "firndb";
import { importFile } from "firndb/files";
import { expect, onTestFinished } from "vitest";
import { libraryOn, upTo } from "../support/helpers.ts";
import { run, sharedProject } from "../support/installed.ts";
import { onSharedBackends, PYTHON } from "../support/places.ts";
import { explorerOn, installedCommand, soon, test } from "./harness.ts";
import { fillSample, iso, price } from "./sample.ts";

onSharedBackends((newUrl) => {
  const explorer = explorerOn(() => fillSample(newUrl()));
  const { visit } = explorer;
  const column = async (page, at, grid = "Rows") => (await page.lines(grid)).map((line) => line[at]);

  async function libraryNamed(name) {
    const store = await open(explorer.store, { author: "feed" });
    onTestFinished(() => store.close());
    return store.library(name, { create: true });
  }

  test("tables are found by application, library, branch, snapshot and search", async () => {
    const page = await visit();
    const names = () => column(page, 1, "Tables");
    await soon(async () => (await page.lines("Tables"))[2]).toEqual([
      "3",
      "px",
      "201",
      iso(1),
      iso(101),
      expect.stringMatching(/ k?B$/),
      "3",
      expect.stringMatching(/Z$/),
      "desk",
      "on the main line",
    ]);
    await page.choose("Branch", "trial");
    await soon(names).toEqual(["draft", "names", "px"]);
    await page.choose("Branch", "");
    await page.choose("Snapshot", "early");
    await soon(() => column(page, 2, "Tables")).toEqual(["2", "1", "200"]);
    await page.choose("Library", "vacant");
    await page.getByText("This library has no tables yet").waitFor();
    await page.choose("Application", "risk");
    await soon(names).toEqual(["desks"]);

    await page.goto(explorer.urlOf());
    await soon(names).toHaveLength(3);
    await page.keyboard.type("/NAM");
    await soon(names).toEqual(["names"]);
    await page.keyboard.press("Enter");
    await soon(page.lines).toEqual([
      ["1", "A", "Alpha"],
      ["2", "C", "Gamma"],
    ]);
  });

  test("values are exact, and types, rules and metadata are shown", async () => {
    const page = await visit({ table: "exact" });
    await soon(page.lines).toEqual([
      ["1", "2024-01-02T09:30:00.000000001-05:00", "9223372036854775807", "1844674407370955.1617", ""],
      ["2", "2024-01-02T09:30:00.000000002-05:00", "-9007199254740993", "0.0050", null],
    ]);
    await page.link("Schema").click();
    await soon(() => column(page, 2, "Columns")).toEqual([
      "Timestamp(ns, America/New_York)",
      "Int64",
      "Decimal128(38, 4)",
      "Utf8",
    ]);
    await soon(() => page.texts("pre")).toEqual(['{ "source": "a vendor" }']);
    await page.link("px").click();
    await soon(() => column(page, 3, "Columns")).toEqual(["index, key", "key", "not null"]);
    expect(await page.texts(".values div")).toContain("check positive close > 0");
  });

  test("the grid filters, jumps to a time, and is back where it was after a reload or the back button", async () => {
    const page = await visit({ table: "px" });
    const top = async () => (await page.lines())[0];
    await page.enter("Go to", "2024-01-31");
    await soon(top).toEqual(["61", iso(31), "A", "130"]);
    await page.enter("Where", "ticker = 'B' and close >= 510");
    await soon(top).toEqual(["1", iso(11), "B", "510"]);
    await page.getByText("90 of 201 rows").waitFor();
    await page.enter("Go to", "2024-01-31");
    await soon(top).toEqual(["21", iso(31), "B", "530"]);
    await page.reload();
    await soon(top).toEqual(["21", iso(31), "B", "530"]);
    await page.goBack();
    await page.goBack();
    await soon(top).toEqual(["61", iso(31), "A", "130"]);

    await page.enter("Go to", "last March");
    await soon(() => page.texts("[role=alert]")).toEqual([expect.stringContaining("last March")]);
    await page.enter("Where", "close > 1e9");
    await page.getByText("No row passes the filter").waitFor();
    await page.enter("Where", "clsoe > 1");
    await soon(() => page.texts(".problem p")).toEqual([expect.stringMatching(/clsoe.*close/)]);
  });

  test("the timeline moves the grid and the chart, by either clock", async () => {
    const page = await visit({ table: "px" });
    const tick = async () => (await page.lines())[2]?.[3];
    await soon(tick).toBe("101.5");
    await page.getByRole("slider").press("Home");
    await soon(tick).toBe("101");
    await page.button("Later version").click();
    await soon(tick).toBe("9000");
    expect(await page.texts(".commit")).toEqual([
      expect.stringMatching(/^Version 1 upsert committed .* by feed a bad tick$/),
    ]);
    await page.link("Chart").click();
    await soon(() => page.locator(".tick.y").allTextContents()).toContain("9,000");
    await page.getByRole("slider").click({ position: { x: 1, y: 12 } });
    await soon(() => page.locator(".tick.y").allTextContents()).toContain("550");

    await page.link("Rows").click();
    await page.button("Known").click();
    await page.enter("Known at", "2024-05-02");
    await soon(tick).toBe("9000");
    await page.enter("Known at", "2024-04-30");
    await soon(tick).toBe("101");
    await page.button("Committed").click();
    await page.link("Go to now").click();
    await soon(tick).toBe("101.5");
  });

  test("the chart keeps a lone peak, zooms down to its tick, and lays another version over", async () => {
    const lib = await libraryNamed("ticks");
    const rows = upTo(100_000).map((n) => ({ ts: new Date(Date.UTC(2020, 0, 1) + n * 1_000_000), v: n % 7 }));
    await lib.write("t", rows, { index: "ts" });
    await lib.upsert("t", [{ ...rows[61_234], v: 999.25 }]);
    const page = await visit({ library: "ticks", table: "t", tab: "chart", against: "0" });
    const plot = page.getByRole("application");
    await soon(() => page.locator(".tick.x").allTextContents()).toContain("2021-01");
    const points = async () =>
      (await page.locator(".trace:not(.overlay) path").first().getAttribute("d")).split(" ").length / 2;
    expect(await points()).toBeLessThan(6000);

    /** Where the line's highest point is on the screen. */
    async function peak() {
      await page.locator(".chart[aria-busy=false]").waitFor();
      return page
        .locator(".trace:not(.overlay) path")
        .first()
        .evaluate((path) => {
          const numbers = path.getAttribute("d").slice(1).split(" ").map(Number);
          const heights = numbers.filter((_, at) => at % 2 === 1);
          const at = heights.indexOf(Math.min(...heights));
          const { x, y } = new DOMPoint(numbers[2 * at], heights[at]).matrixTransform(path.getScreenCTM());
          return { x, y };
        });
    }
    for (const _ of upTo(3)) {
      const { x, y } = await peak();
      await page.mouse.move(x - 20, y + 50);
      await page.mouse.down();
      await page.mouse.move(x + 20, y + 50);
      await Promise.all([
        page.waitForResponse((reply) => reply.request().postData()?.includes('"chart"')),
        page.mouse.up(),
      ]);
    }
    await soon(points).toBeLessThan(12);
    const { x, y } = await peak();
    await page.mouse.move(x, y);
    const at = rows[61_234].ts.toISOString().replace(".000", "");
    await soon(() => page.texts(".tip dd")).toEqual(["999.25", at, String(61_234 % 7), at]);

    await page.reload();
    await plot.waitFor();
    expect(await points()).toBeLessThan(12);
    await plot.press("0");
    await soon(points).toBeGreaterThan(1000);
  });

  test("a version is laid over across a renamed column, and a long table with a narrow index shows its changes", async () => {
    const lib = await libraryNamed("narrow");
    const counts = Int32Array.from(upTo(600_000));
    await lib.write("t", { n: counts, x: counts }, { index: "n" });
    await lib.alter("t", { rename: { x: "y" } });
    const page = await visit({ library: "narrow", table: "t", tab: "chart", against: "0" });
    await soon(() => page.locator(".trace.overlay path").first().getAttribute("d")).toMatch(/^M[\d. ]{1000}/);
    await page.goto(explorer.urlOf({ library: "narrow", table: "t", tab: "changes", version: "0" }));
    await soon(async () => (await page.lines("Changes"))[1]).toEqual(["+", "1", "1"]);
  });

  test("changes are shown cell by cell, and a row's history says who and why", async () => {
    const page = await visit({ table: "px", version: "2", tab: "changes" });
    await soon(() => page.lines("Changes")).toEqual([
      ["~", iso(2), "A", "9000 → 101.5"],
      ["+", iso(101), "C", "7"],
    ]);
    await page.choose("Since", "3");
    await soon(() => page.lines("Changes")).toEqual([["~", iso(3), "A", "3 → 102"]]);
    await page.link("Rows").click();
    await page.cell("101.5").click();
    await soon(() => page.texts(".history > li")).toEqual([
      expect.stringMatching(/^Version 2 changed it .* by desk mend the tick, and list C close 9000 → 101.5$/),
      expect.stringMatching(/^Version 1 changed it .* by feed a bad tick close 101 → 9000$/),
      expect.stringMatching(/^Version 0 added it .* by feed first load .* close 101$/),
    ]);
    await page.link("Version 1").click();
    await soon(() => page.lines("Changes")).toEqual([["~", iso(2), "A", "101 → 9000"]]);
  });

  test("a branch is compared with the main line, with the conflicts that a merge would meet", async () => {
    const page = await visit({ branch: "trial" });
    await page.link("Compare with main").click();
    await soon(() => page.lines("Tables that differ")).toEqual([
      ["1", "draft", "only on the branch", "brings the branch's changes"],
      ["2", "exact", "only on the main line", "deletes the table"],
      ["3", "px", "changed", "conflict"],
    ]);
    await page.cell("px", "Tables that differ").click();
    await soon(() => page.lines("Changes")).toEqual([
      ["!", iso(3), "A", "3 → 1"],
      ["~", iso(4), "B", "503 → 2"],
    ]);
    await page.cell("B", "Changes").click();
    // The commit at which the branch starts did not add this row.
    await soon(() => page.texts(".history > li")).toEqual([
      expect.stringMatching(/^Version 3 changed it .* on trial close 503 → 2$/),
      expect.stringMatching(/^Version 2 has it already Its earlier history is on the main line\. ts /),
    ]);
    await page.link("draft").click();
    await soon(() => page.lines("Changes")).toEqual([["+", "1"]]);
  });

  test("the log has a transaction as one entry, and it and a table follow a live feed", async () => {
    const page = await visit({ view: "log" });
    await soon(async () => (await page.texts(".log > li"))[1]).toMatch(
      /desk mend the tick, and list C ?transaction of 2 changes names ?upsert, version 1 px ?upsert, version 2$/,
    );
    await page.enter("Author", "desk");
    await soon(() => page.texts(".log > li")).toHaveLength(2);

    const lib = await libraryNamed("live");
    await lib.write("feed", [price(1, "A", 1)], { index: "ts" });
    const [log, rows] = await Promise.all([
      visit({ library: "live", view: "log" }),
      visit({ library: "live", table: "feed" }),
    ]);
    await soon(() => log.texts(".log > li")).toHaveLength(1);
    await soon(() => column(rows, 3)).toEqual(["1"]);
    await lib.append("feed", [price(2, "A", 2)], { message: "one more" });
    await soon(() => log.texts(".log > li")).toEqual([expect.stringContaining("one more"), expect.anything()]);
    await soon(() => column(rows, 3)).toEqual(["1", "2"]);

    await rows.cell("2").click();
    await rows.locator(".history").waitFor();
    await lib.upsert("feed", [price(0, "A", 0)]);
    await soon(() => log.texts(".log > li")).toHaveLength(3);
    await lib.writeMetadata("feed", 1);
    await soon(() => log.texts(".log > li")).toHaveLength(4);
    expect(await column(rows, 3)).toEqual(["1", "2"]);
    await rows.keyboard.press("Escape");
    await soon(() => column(rows, 3)).toEqual(["0", "1", "2"]);
  });

  test("SQL completes tables and columns, runs at a moment, fails in words, and can be cancelled", async () => {
    const page = await visit({ view: "sql" });
    const editor = page.getByRole("textbox", { name: "Query" });
    async function complete(typed, offered) {
      await editor.pressSequentially(typed);
      await page.getByRole("option", { name: offered }).click();
    }
    await complete("from nam", /^names$/);
    await complete(" select tic", /^ticker/);
    await editor.press("Control+Enter");
    await soon(() => page.lines("Result")).toEqual([
      ["1", "A"],
      ["2", "C"],
    ]);
    await page.choose("Snapshot", "early");
    await soon(() => page.lines("Result")).toEqual([["1", "A"]]);

    async function ask(query) {
      await editor.fill(query);
      await page.button("Run").click();
    }
    await ask("select nothing_here from px");
    await soon(() => page.texts(".problem p")).toEqual([expect.stringContaining("nothing_here")]);
    await ask("select sum(hash(i)) from range(1000000000000) t(i)");
    await page.button("Cancel").click();
    await page.getByText("The query was cancelled").waitFor();
    await ask("from range(1000000000000)");
    await page.getByText("The first 10,000 rows").waitFor();
  });

  test("a selection is downloaded, and each language's call reads the same rows", async () => {
    const where = "ticker != 'it''s $HOME' and close < 500";
    const page = await visit(
      { table: "px", branch: "trial", where },
      { permissions: ["clipboard-read", "clipboard-write"] },
    );
    await page.cell("101.5").waitFor();
    for (const key of ["ArrowDown", "ArrowDown", "Shift+ArrowDown"]) await page.grid("Rows").press(key);
    await page.getByText("2 rows selected").waitFor();
    await page.button("Export…").click();
    const csv = `ts,ticker,close\n${iso(2)},A,101.5\n${iso(3)},A,1\n`;
    expect(await page.saved("CSV")).toEqual({ name: "px.csv", bytes: Buffer.from(csv) });
    const lib = await libraryOn();
    for (const format of ["JSON Lines", "Parquet"]) {
      await importFile(lib, format, (await page.saved(format)).bytes);
      expect(toRows((await lib.read(format)).table)).toEqual([price(2, "A", 101.5), price(3, "A", 1)]);
    }

    async function copied(language) {
      await page.button(language).click();
      await page.button("Copy").click();
      return page.evaluate(() => navigator.clipboard.readText());
    }
    const project = await sharedProject();
    const script = `${await copied("TypeScript")}\nconsole.log([...table.getChild("close")].join());`;
    expect(await run(project, process.execPath, "--input-type=module", "--eval", script)).toBe("101.5,1\n");
    const command = `firn() { node "${await installedCommand()}" "$@"; }; ${await copied("Command")}`;
    expect(await run(project, "bash", "-c", command)).toBe(csv);
    if (PYTHON)
      expect(await run(project, PYTHON, "-c", `${await copied("Python")}\nprint(list(frame.close))`)).toBe(
        "[101.5, 1.0]\n",
      );
  });

  test("a wrong name in the URL gives an error that names it, and the colours follow the system until one chooses", async () => {
    const page = await visit({ table: "absent" }, { colorScheme: "dark" });
    await soon(() => page.texts(".problem p")).toEqual([expect.stringMatching(/"absent": There is no such symbol\.$/)]);
    for (const key of ["library", "branch", "snapshot"]) {
      await page.goto(explorer.urlOf({ [key]: "absent" }));
      await soon(() => page.texts(".problem p")).toEqual([expect.stringContaining('"absent"')]);
    }
    const ground = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    expect(await ground()).toBe("rgb(20, 24, 30)");
    await page.button("Use light colours").click();
    await page.reload();
    await soon(ground).toBe("rgb(255, 255, 255)");
  });
});
