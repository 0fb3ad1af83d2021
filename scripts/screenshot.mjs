// Makes the README's picture of the explorer, from the sample data of `npm start`. Run it with `npm run screenshot`.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { launchBrowser, startUi } from "../test/support/browser.ts";

const cwd = mkdtempSync(join(tmpdir(), "firn-sample-"));
execFileSync(process.execPath, [resolve("examples/sample-history.mjs")], { cwd });
const [browser, ui] = [await launchBrowser(), await startUi(resolve("dist/firn.js"), ["--store", ".firn"], { cwd })];
try {
  const page = await browser.newPage({ viewport: { width: 1366, height: 600 } });
  await page.goto(ui.urlOf({ table: "index/sp500", top: "4630", row: "4635" }));
  await page.locator(".history li").first().waitFor();
  await page.screenshot({ path: "docs/explorer.png" });
} finally {
  await Promise.all([browser.close(), ui.stop()]);
  rmSync(cwd, { recursive: true });
}
