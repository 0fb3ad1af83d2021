// Very many rows, columns and tables: what is fetched, and what the page holds.
import { randomUUID } from "node:crypto";
import { open } from "firndb";
import { afterAll, describe, expect } from "vitest";
import { counting, INDEX, upTo } from "../support/helpers.ts";
import { s3Url } from "../support/minio.ts";
import { ENDPOINT, sized } from "../support/places.ts";
import { startProxy } from "../support/proxy.ts";
import { explorerOn, soon, test } from "./harness.ts";

const [ROWS, COLUMNS, TABLES] = [50_000_000, 1000, sized(300, 10_000)];
const nameOf = (n) => `t${String(n).padStart(5, "0")}`;

describe.skipIf(!ENDPOINT)("on MinIO", () => {
  let proxy;
  const { visit } = explorerOn(async () => {
    const prefix = randomUUID();
    const store = await open(s3Url(ENDPOINT, prefix));
    const lib = await store.library("default", { create: true });
    async function* ticks() {
      for (let start = 0; start < ROWS; start += 1_000_000) {
        const ts = new BigInt64Array(1_000_000);
        const v = new Int32Array(ts.length);
        for (let at = 0; at < ts.length; at++) {
          ts[at] = BigInt(start + at);
          v[at] = at % 1000;
        }
        yield { ts, v };
      }
    }
    await lib.write("long", ticks(), INDEX);
    await lib.write("wide", Object.fromEntries(upTo(COLUMNS).map((n) => [`c${n}`, counting(n * 1000, 300).v])));
    const many = await store.createLibrary("many");
    await many.writeBatch(upTo(TABLES).map((n) => ({ symbol: nameOf(n), data: counting(0, (n % 9) + 1) })));
    await store.close();
    proxy = await startProxy(ENDPOINT);
    return s3Url(proxy.endpoint, prefix);
  });
  afterAll(() => proxy?.stop());

  /** The URL of each request for a segment since the last look. */
  const fetched = () => proxy.requests.splice(0).flatMap(({ url }) => (url.includes("/data/") ? url : []));

  test("50 million rows open with at most two segments, and scrolling fetches each segment once", async () => {
    const page = await visit({ table: "long" });
    const top = async () => (await page.lines())[0];
    await soon(top).toEqual(["1", "0", "0"]);
    const first = fetched();
    expect(first.length).toBeGreaterThan(0);
    expect(first.length).toBeLessThanOrEqual(2);

    await page.grid("Rows").hover();
    for (const row of [1, 3000, 6000, 9000, 50_000]) {
      await page.mouse.wheel(0, (row - Number((await top())[1])) * 26);
      await soon(async () => (await top())[1]).toBe(String(row));
    }
    expect(fetched()).toEqual([]);

    await page.enter("Go to", "31450000");
    await soon(top).toEqual(["31,450,001", "31450000", "0"]);
    for (const _ of upTo(20)) await page.grid("Rows").press("PageDown");
    await soon(async () => (await page.lines()).at(-1)[1]).toMatch(/^31450[34]\d\d$/);
    expect(fetched()).toHaveLength(1);

    await page.grid("Rows").evaluate((grid) => grid.scrollTo(0, grid.scrollHeight));
    await soon(async () => (await page.lines()).at(-1)).toEqual(["50,000,000", "49999999", "999"]);
    expect(await page.locator("*").count()).toBeLessThan(500);
  });

  test("a filter counts all 50 million rows, and the grid reaches the last that passes", async () => {
    const page = await visit({ table: "long", where: "v = 7" });
    await page.getByText("50,000 of 50,000,000 rows").waitFor();
    await page.grid("Rows").press("End");
    await soon(async () => (await page.lines()).at(-1)).toEqual(["50,000", "49999007", "7"]);
  });

  test("of 1,000 columns only those in sight are elements, and the keys reach the last", async () => {
    const page = await visit({ table: "wide" });
    await page.cell("1000").click();
    await page.grid("Rows").press("Escape");
    await page.grid("Rows").press("Control+ArrowRight");
    await soon(() => page.texts("#cursor")).toEqual(["999000"]);
    expect((await page.lines())[0].slice(0, 2)).toEqual(["1", "0"]);
    expect(await page.getByRole("gridcell").count()).toBeLessThan(500);
  });

  test("among many tables, only those near the view are described, and a search finds any", async () => {
    fetched();
    const page = await visit({ library: "many" });
    await soon(async () => (await page.lines("Tables"))[8]?.slice(0, 3)).toEqual(["9", nameOf(8), "9"]);
    const described = proxy.requests.flatMap(({ url }) => /\/ref\/(t\d+)/.exec(url)?.[1] ?? []);
    expect(new Set(described).size).toBeLessThanOrEqual(200);
    await page.enter("Find a table", nameOf(TABLES - 1));
    await soon(() => page.texts("h1")).toEqual([nameOf(TABLES - 1)]);
  });
});
