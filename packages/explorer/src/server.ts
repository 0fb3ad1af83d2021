// The explorer's server: it gives the page, and passes the page's calls to the service.
//
// Any page in the user's browser can reach loopback, and so can the machine's other users. The names in `Host` and `Origin`
// keep out the first, and the token keeps out both.
import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { FirnError, messageOf } from "@firn/core/base";
import type { Store } from "@firn/firndb";
import { loadAssets, sendAsset } from "./assets.ts";
import { Downloads } from "./downloads.ts";
import { Relay } from "./relay.ts";
import type { Start } from "./wire.ts";

const MAX_REQUEST_BYTES = 2 ** 21;
const LOOPBACK = /^(127\.0\.0\.1|localhost)(:\d+)?$/;

const HEADERS = {
  "cache-control": "no-store",
  "content-security-policy": "default-src 'none'; frame-ancestors 'none'",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
};

export interface ExplorerOptions {
  /** 0 takes any that is free. */
  readonly port: number;
  readonly start: Start;
  /** It must open the store read-only. */
  open(application: string): Promise<Store>;
}

export interface Explorer {
  readonly url: string;
  /** It leads to `url` once. Other users of the machine can read a browser's arguments, so the token must not be among them. */
  readonly launchUrl: string;
  close(): Promise<void>;
}

export async function startExplorer({ port, start, open }: ExplorerOptions): Promise<Explorer> {
  const token = randomBytes(24).toString("base64url");
  const launches = new Set([`/launch/${randomBytes(24).toString("base64url")}`]);
  const [assets, downloads] = [await loadAssets(), new Downloads()];
  const relay = new Relay(open, { start, downloads });

  async function respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { host = "", origin = `http://${host}`, authorization = "" } = request.headers;
    const path = request.url!.split("?")[0]!;
    response.setHeaders(new Map(Object.entries(HEADERS)));
    if (!LOOPBACK.test(host) || origin !== `http://${host}`)
      return refuse(response, 403, "Only the explorer's own page may ask.");
    if (request.method === "GET" && launches.delete(path))
      return void response.writeHead(303, { location: `/#token=${token}` }).end();
    if (request.method === "GET" && (sendAsset(assets, path, response) || (await downloads.send(path, response))))
      return;
    if (request.method !== "POST" || path !== "/call") return refuse(response, 404, "There is no such page.");
    if (!isSame(authorization, `Bearer ${token}`))
      return refuse(response, 401, "Open the address that `firn ui` has printed, with its token.");
    if (!(Number(request.headers["content-length"]) <= MAX_REQUEST_BYTES))
      return refuse(response, 413, "The request is too long.");

    const abandoned = new AbortController();
    response.on("close", () => abandoned.abort());
    const reply = await relay.call(await text(request), abandoned.signal);
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(reply));
  }

  const server = createServer((request, response) => void respond(request, response).catch(() => response.destroy()));
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error: unknown) => {
    throw new FirnError(
      "E_INVALID_ARGUMENT",
      `Cannot listen on port ${port}: ${messageOf(error)}. Choose another with --port.`,
    );
  });
  const base = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url: `${base}/#token=${token}`,
    launchUrl: base + [...launches][0],
    async close() {
      server.close().closeAllConnections();
      downloads.close();
      await relay.close();
    },
  };
}

function refuse(response: ServerResponse, status: number, reason: string): void {
  response.writeHead(status, { "content-type": "text/plain; charset=utf-8", connection: "close" }).end(`${reason}\n`);
}

function isSame(given: string, wanted: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(wanted)];
  return a.length === b.length && timingSafeEqual(a, b);
}
