// How long each view of the explorer takes to show a large table, beside one scan of it, and the memory that it needs.
import { join } from "node:path";
import { open } from "firndb";
import { LAPTOP, launchBrowser, startUi } from "../test/support/browser.ts";
import { s3Url } from "../test/support/minio.ts";
import { ROOT } from "../test/support/tools.ts";
import { markdown, peakMb, rounded, timed, withMinio } from "./measure.ts";
import { ticks } from "./tables.ts";

const [ROWS, PART, TABLES] = [50_000_000, 1_000_000, 10_000];
const TICKS = { table: "ticks" };

/** Gives the time of a scan. */
async function fill(url) {
  const store = await open(url);
  const library = await store.createLibrary("default");
  async function* parts() {
    for (let first = 0; first < ROWS; first += PART) yield ticks(PART, first);
  }
  await library.write("ticks", parts(), { index: "ts" });
  await library.append("ticks", ticks(1000, ROWS));
  const many = await store.createLibrary("many");
  await many.writeBatch(Array.from({ length: TABLES }, (_, n) => ({ symbol: `t${n}`, data: [{ n }] })));
  const { ms } = await timed(async () => {
    for await (const _ of library.scan("ticks"));
  });
  await store.close();
  return ms;
}

async function filled(page) {
  await page.getByRole("gridcell").first().waitFor();
  await page.waitForFunction(() => !document.querySelector(".pending"), null, { polling: 5 });
}

async function jumps(page) {
  for (let n = 1; n <= 200; n++) {
    await page.getByRole("grid").evaluate(async (grid, share) => {
      grid.scrollTo(0, grid.scrollHeight * share);
      for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
    }, n / 200);
    await filled(page);
  }
}

const showing = (selector) => (page) => page.locator(selector).first().waitFor({ state: "attached" });

const VIEWS = [
  ["the first rows", TICKS, filled],
  ["a row's history", { ...TICKS, top: "30000000", row: "30000005" }, showing(".history li")],
  ["the changes of an append", { ...TICKS, tab: "changes" }, filled],
  ["a filter, with its count", { ...TICKS, where: "size > 990" }, filled],
  ["a chart of all rows", { ...TICKS, tab: "chart" }, showing(".trace")],
  ["a group-by in SQL", { view: "sql", query: "select ticker, sum(size) from ticks group by 1" }, filled],
  ["200 jumps, each to another segment", TICKS, jumps],
  ["the list of 10,000 tables", { library: "many" }, filled],
  ["the log of 10,000 tables", { library: "many", view: "log" }, showing(".log li")],
];

export default async function run() {
  const browser = await launchBrowser();
  const rows = await withMinio(async (endpoint) => {
    const url = s3Url(endpoint, "explorer");
    const scanMs = await fill(url);
    const figures = [["a scan from Node", rounded(scanMs), "1.0", "", ""]];
    for (const [name, route, isShown] of VIEWS) {
      const [ui, page] = [
        await startUi(join(ROOT, "dist/firn.js"), ["--store", url]),
        await browser.newPage({ viewport: LAPTOP }),
      ];
      page.setDefaultTimeout(120_000);
      const { ms } = await timed(() => page.goto(ui.urlOf(route)).then(() => isShown(page)));
      await page.requestGC();
      const { usedSize } = await (await page.context().newCDPSession(page)).send("Runtime.getHeapUsage");
      figures.push([name, rounded(ms), rounded(ms / scanMs), rounded(peakMb(ui.pid)), rounded(usedSize / 1e6)]);
      await Promise.all([page.close(), ui.stop()]);
    }
    return figures;
  }).finally(() => browser.close());
  console.log(
    markdown(["50 million ticks, MinIO", "ms", "Times a scan", "Server's peak, MB", "Page's heap, MB"], rows),
  );
}
