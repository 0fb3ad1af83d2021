// The installed package's explorer, in a real browser. A test fails if its page logs an error or asks another host.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, test as anyTest, beforeAll, expect, onTestFinished } from "vitest";
import { LAPTOP, launchBrowser, startUi } from "../support/browser.ts";
import { sharedProject } from "../support/installed.ts";
import { findChromium } from "../support/tools.ts";

const PATIENCE_MS = 40_000;

export const test = anyTest.skipIf(!findChromium());

/** As `expect`, for what the page will come to show. */
export const soon = (look) => expect.poll(look, { timeout: PATIENCE_MS, interval: 25 });

export const installedCommand = async () => join(await sharedProject(), "node_modules/firndb/dist/firn.js");

/** One explorer and one browser for the tests around it. `prepare` fills a store, and gives its URL. */
export function explorerOn(prepare) {
  const explorer = { visit, call };
  let browser;
  beforeAll(async () => {
    if (!findChromium()) return;
    explorer.store = await prepare();
    browser = await launchBrowser();
    Object.assign(explorer, await startUi(await installedCommand(), ["--store", explorer.store]));
  });
  afterAll(async () => {
    await browser?.close();
    if (explorer.stop) expect(await explorer.stop()).toMatchObject({ code: 0, stderr: "" });
  });

  /** `route` is the query of a view, or a whole URL. */
  async function visit(route = {}, options = {}) {
    const context = await browser.newContext({ viewport: LAPTOP, ...options });
    const page = await context.newPage();
    const faults = [];
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("console", (message) => faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("dialog", (dialog) => faults.push(`a dialog: ${dialog.message()}`));
    page.on("request", (request) => new URL(request.url()).hostname === "127.0.0.1" || faults.push(request.url()));
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    await page.goto(typeof route === "string" ? route : explorer.urlOf(route));
    return Object.assign(page, stepsOn(page));
  }

  /** As the page would. */
  async function call(name, on, args, options = {}, signal = undefined) {
    const response = await fetch(`${explorer.origin}/call`, {
      method: "POST",
      headers: { authorization: `Bearer ${explorer.token}` },
      body: JSON.stringify({ call: name, on, args, options }),
      signal,
    });
    const { value, failure } = await response.json();
    if (failure) throw new Error(`${failure.code}: ${failure.parts.map(({ text }) => text).join("")}`);
    return value;
  }
  return explorer;
}

function stepsOn(page) {
  const grid = (name) => page.getByRole("grid", { name, exact: true });
  const button = (name) => page.getByRole("button", { name, exact: true });
  return {
    grid,
    button,
    link: (name) => page.getByRole("link", { name, exact: true }),
    /** The rows in sight. Each starts with its number or mark. Null is null, and a cell that has not come is "…". */
    lines: (name = "Rows") =>
      grid(name)
        .locator("[role=row]:not(.head)")
        .evaluateAll((rows) =>
          rows.map((row) =>
            [...row.children].map((cell) => {
              const kind = cell.firstElementChild?.className;
              return kind === "null" ? null : ({ pending: "…", blank: "" }[kind] ?? cell.textContent.trim());
            }),
          ),
        ),
    cell: (text, name = "Rows") => grid(name).getByRole("gridcell", { name: text, exact: true }).first(),
    texts: async (selector) =>
      (await page.locator(selector).allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim()),
    choose: (label, value) => page.getByRole("combobox", { name: label, exact: true }).selectOption(value),
    query: () => Object.fromEntries(new URL(page.url()).searchParams),
    async enter(label, text) {
      const field = page.getByRole("searchbox", { name: label, exact: true });
      await field.fill(text);
      await field.press("Enter");
    },
    /** In the dialog for exports, which must be open. */
    async saved(format) {
      const [download] = await Promise.all([page.waitForEvent("download"), button(format).click()]);
      return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
    },
  };
}
