// The page's files. They are all read at the start, so no request ever names a file on this machine.
import { randomBytes } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import type { ServerResponse } from "node:http";
import { extname } from "node:path";

/** The build puts it beside the command. */
const FOLDER = new URL("ui/", import.meta.url);
const TYPES: Record<string, string> = { ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml" };

/** The editor for SQL adds a style element, for which it needs the nonce. */
const policyWith = (nonce: string): string =>
  [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join("; ");

/** By path. */
export type Assets = ReadonlyMap<string, Buffer>;

export async function loadAssets(): Promise<Assets> {
  const read = async (name: string) => [`/${name}`, await readFile(new URL(name, FOLDER))] as const;
  return new Map(await Promise.all((await readdir(FOLDER)).map(read)));
}

/** Gives whether the path is one of them. */
export function sendAsset(assets: Assets, path: string, response: ServerResponse): boolean {
  if (path === "/") {
    const nonce = randomBytes(16).toString("base64");
    response.writeHead(200, {
      "content-type": "text/html; charset=utf-8",
      "content-security-policy": policyWith(nonce),
    });
    response.end(assets.get("/index.html")!.toString().replace("NONCE", nonce));
    return true;
  }
  const [bytes, type] = [assets.get(path), TYPES[extname(path)]];
  if (bytes && type) response.writeHead(200, { "content-type": `${type}; charset=utf-8` }).end(bytes);
  return Boolean(bytes && type);
}
