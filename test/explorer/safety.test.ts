// Who gets data from the explorer, what a request can make it do, and what users' text can do in its page.
import { once } from "node:events";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { open } from "firndb";
import { afterAll, describe, expect, onTestFinished } from "vitest";
import { startUi } from "../support/browser.ts";
import { CREDENTIALS, s3Url } from "../support/minio.ts";
import { ENDPOINT, newFolder } from "../support/places.ts";
import { start } from "../support/processes.ts";
import { startProxy } from "../support/proxy.ts";
import { explorerOn, installedCommand, soon, test } from "./harness.ts";

const MARKUP = `<img src=x onerror="alert(1)">'$(id)`;

async function fillHostile(url) {
  const store = await open(url, { author: MARKUP });
  const lib = await store.library("default", { create: true });
  for (const v of [1, 2]) {
    const rows = [
      { [MARKUP]: MARKUP, "a,b": "=1+1", v },
      { [MARKUP]: "a\u202eb\nc", "a,b": "x", v: 0 },
    ];
    await lib.write(MARKUP, rows, { message: MARKUP, metadata: { [MARKUP]: MARKUP }, rules: { key: [MARKUP] } });
  }
  await lib.write("plain", [{ v: 1, name: "a" }]);
  await store.close();
  return url;
}

const placeIn = async ({ call }) => ({
  application: "default",
  ...(await call("library", { application: "default" }, ["default"])),
});

describe("in a folder", () => {
  const explorer = explorerOn(() => fillHostile(newFolder()));
  const { call, visit } = explorer;

  /** `fetch` would not send another `Host`, or a path with dots. */
  async function ask(path, headers = {}, body = undefined) {
    const sent = request(explorer.origin, { path, method: body ? "POST" : "GET", headers }).end(body);
    const [response] = await once(sent, "response");
    return { status: response.statusCode, headers: response.headers, text: await text(response) };
  }

  test("no data is given without the token, or to another host's page", async () => {
    const body = JSON.stringify({ call: "listLibraries", on: { application: "default" }, args: [], options: {} });
    const authorization = `Bearer ${explorer.token}`;
    expect(await ask("/call", { authorization }, body)).toMatchObject({
      status: 200,
      text: expect.stringContaining('["default"]'),
    });
    for (const [headers, status] of [
      [{}, 401],
      [{ authorization: `Bearer ${"A".repeat(explorer.token.length)}` }, 401],
      [{ authorization, host: "127.0.0.1.example.invalid" }, 403],
      [{ authorization, origin: "http://127.0.0.1:1" }, 403],
      [{ authorization, origin: "null" }, 403],
    ])
      expect(await ask("/call", headers, body)).toMatchObject({ status, text: expect.not.stringContaining("default") });
    expect((await ask("/", { host: "example.invalid" })).status).toBe(403);

    const page = await visit(explorer.origin);
    await soon(() => page.texts(".problem p")).toEqual([expect.stringContaining("no token")]);
  });

  test("the page has a strict policy and is under 300 KB, and no other file is served", async () => {
    const policy = (await ask("/")).headers["content-security-policy"];
    expect(policy).toMatch(/^default-src 'none'; script-src 'self';/);
    expect(policy).not.toMatch(/unsafe|\*|https?:/);
    const folder = join(dirname(await installedCommand()), "ui");
    const sizes = readdirSync(folder).map((name) => gzipSync(readFileSync(join(folder, name))).length);
    expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(300_000);
    for (const path of ["/../firn.js", "/%2e%2e/firn.js", "/firn.js", "/download/x", "/launch/x"])
      expect((await ask(path)).status, path).toBe(404);
  });

  test("no request changes the store, reads a file, or runs a regular expression", async () => {
    const files = () =>
      readdirSync(explorer.store, { recursive: true }).map((name) => [
        name,
        statSync(join(explorer.store, name)).mtimeMs,
      ]);
    const [before, place, file] = [files(), await placeIn(explorer), join(newFolder(), "own.csv")];
    writeFileSync(file, "kept\nto myself\n");
    const refused = (name, args, reason, options) => expect(call(name, place, args, options)).rejects.toThrow(reason);
    for (const name of ["write", "deleteSymbol", "importFile", "open", "sql", "read", "constructor", "__proto__"])
      await refused(name, ["plain", file], "has no call");
    await expect(call("library", { application: "default" }, ["new"], { create: true })).rejects.toThrow("readOnly");
    for (const query of [
      `from read_csv('${file}')`,
      `from '${file}'`,
      `from read_text('${file}')`,
      `from glob('${file}')`,
    ])
      await refused("query", [{ query }], /^E_(?!.*to myself)/s);
    for (const query of [`copy plain to '${file}'`, "set enable_external_access = true", "delete from plain"])
      await refused("query", [{ query }], /^E_/);
    expect(readFileSync(file, "utf8")).toBe("kept\nto myself\n");

    const window = { start: 0, end: 1 };
    const rows = { symbol: "plain", asOf: 0, rows: window, columns: window };
    expect(await call("rows", place, [{ ...rows, where: "name = 'a'" }])).toEqual([["1"]]);
    const where = "v = 1 and not name ~ '(a+)+$'";
    await refused("rows", [{ ...rows, where }], "regular expression");
    await refused("count", [{ ...rows, where }], "regular expression");
    await refused("chart", [{ ...rows, where, columns: ["v"] }], "regular expression");
    await refused("download", [{ symbol: "plain", asOf: 0, where, format: "csv" }], "regular expression");
    await refused("listSymbols", [], "plain JSON", { pattern: { $: "regexp", source: "(a+)+$", flags: "" } });
    await refused("rows", [{ ...rows, rows: { start: 0, end: 1e9 } }], "too many cells");
    expect(files()).toEqual(before);
  });

  test("names, values, messages and metadata stay text, in the page, in a download and in a command", async () => {
    const page = await visit({ table: MARKUP, row: "0" });
    await soon(page.lines).toEqual([
      ["1", MARKUP, "=1+1", "2"],
      ["2", "a\\u202eb↵c", "x", "0"],
    ]);
    await soon(() => page.texts(".why")).toEqual([MARKUP, MARKUP]);
    await page.button("Export…").click();
    const { name, bytes } = await page.saved("CSV");
    expect([name, String(bytes)]).toEqual(["_img_src_x_onerror_alert_1_id_.csv", expect.stringContaining("'=1+1")]);
    await page.button("Command").click();
    const script = `firn() { printf '%s\\n' "$@"; }; ${await page.locator("dialog pre").textContent()}`;
    expect((await start("bash", ["-c", script]).done).stdout.split("\n").slice(0, 2)).toEqual(["read", MARKUP]);

    for (const [route, selector] of [
      [{}, ".cell"],
      [{ view: "log" }, ".log .who"],
      [{ table: MARKUP, tab: "schema" }, "pre"],
      [{ table: MARKUP, tab: "changes" }, ".cell"],
      [{ view: "sql", query: `from "${MARKUP.replaceAll('"', '""')}"` }, ".cell"],
      [{ table: `${MARKUP}?` }, ".problem"],
    ]) {
      await page.goto(explorer.urlOf(route));
      await soon(async () => (await page.texts(selector)).join()).toContain("<img src=x");
      expect(await page.locator("img").count()).toBe(1);
    }
  });

  test("a download's path works once", async () => {
    const path = await call("download", await placeIn(explorer), [{ query: "select 1 as one", format: "csv" }]);
    expect([(await ask(path)).text, (await ask(path)).status]).toEqual(["one\n1\n", 404]);
  });

  test("a wrong library or a port that is taken is reported by the command", async () => {
    const ui = async (...args) => startUi(await installedCommand(), ["--store", explorer.store, ...args]);
    await expect(ui("--library", "absent")).rejects.toThrow('"absent"');
    await expect(ui("--port", new URL(explorer.origin).port)).rejects.toThrow("--port");
  });
});

describe.skipIf(!ENDPOINT)("on MinIO", () => {
  let proxy;
  const explorer = explorerOn(async () => {
    proxy = await startProxy(ENDPOINT);
    // So that nothing but a cancel ends a request that stalls.
    return fillHostile(`${s3Url(proxy.endpoint, "hostile")}&timeoutMs=600000`);
  });

  afterAll(() => proxy?.stop());

  test("it only reads, and no credential reaches the page, even when storage refuses it", async () => {
    proxy.requests.length = 0;
    const page = await explorer.visit(explorer.origin);
    const replies = [];
    page.on("response", (reply) => replies.push(reply.text().catch(() => "")));
    await page.goto(explorer.urlOf({ table: "plain" }));
    await soon(page.lines).toEqual([["1", "1", "a"]]);
    proxy.rule = () => ({ status: 403, code: "AccessDenied" });
    onTestFinished(() => proxy.next(() => false));
    await page.locator(".problem").waitFor();
    const all = (await Promise.all(replies)).join();
    expect(all).toContain("s3://firn/hostile");
    for (const secret of Object.values(CREDENTIALS)) expect(all).not.toContain(secret);
    expect(new Set(proxy.requests.map(({ method }) => method))).toEqual(new Set(["GET"]));
  });

  test("a request that the page abandons is cancelled in storage too", async () => {
    const page = await explorer.visit({ view: "log" });
    await page.locator(".log").waitFor();
    proxy.next(({ url }) => url.includes("/data/"), { fault: "stall" });
    await page.getByRole("link", { name: MARKUP }).first().click();
    await soon(() => proxy.stalled).toBe(1);
    await page.goBack();
    await soon(() => proxy.stalled).toBe(0);
  });
});
