// The requests of Cloud Storage's JSON API, each sent once. An object's generation is its tag.
import { randomUUID } from "node:crypto";
import {
  BEYOND_END,
  broken,
  drainMs,
  lengthToAsk,
  listedUnder,
  partOf,
  type RemoteService,
  readBody,
  tagToMatch,
  uploadBody,
  type Watchdog,
} from "@firn/storage-remote";
import { crc32c } from "@node-rs/crc32";
import type { Client, Request } from "./client.ts";
import { judge, Refusal } from "./failures.ts";

/** A generation counts microseconds, so no object has this one. It stands for a tag that is none, as in the trial of conditions. */
const FALSE_GENERATION = "1";
const LISTED = "kind,items(name,size,generation),prefixes,nextPageToken";

interface Listing {
  readonly kind?: string;
  readonly items?: readonly { name: string; size: string; generation: string }[];
  readonly prefixes?: string[];
  readonly nextPageToken?: string;
}

interface Reply {
  readonly bytes: Uint8Array;
  header(name: string): string | undefined;
}

function queryOf(parameters: Record<string, string | undefined>): string {
  const pairs = Object.entries(parameters).flatMap(([name, value]) =>
    value ? `${name}=${encodeURIComponent(value)}` : [],
  );
  return `?${pairs.join("&")}`;
}

/** `prefix` is empty, or ends in `/`. */
export function gcsService(client: Client, bucket: string, prefix: string): RemoteService {
  const objects = `/storage/v1/b/${bucket}/o`;
  const pathOf = (key: string): string => `${objects}/${encodeURIComponent(prefix + key)}`;

  async function send(request: Request, watchdog: Watchdog, into?: Uint8Array): Promise<Reply> {
    const { statusCode, headers, body } = await client.send(request, watchdog);
    const header = (name: string): string | undefined => headers[name]?.toString();
    const [isFine, length] = [statusCode < 300, header("content-length")];
    const bytes = await readBody(
      body,
      length === undefined ? undefined : Number(length),
      isFine ? into : undefined,
      watchdog,
    );
    if (!isFine) throw new Refusal(statusCode, new TextDecoder().decode(bytes), header("retry-after"));
    return { bytes, header };
  }

  const get: RemoteService["get"] = async (key, { range, into }, watchdog) => {
    const headers = range && { range: `bytes=${range.offset}-${range.offset + lengthToAsk(range) - 1}` };
    try {
      const { bytes, header } = await send(
        { method: "GET", path: `${pathOf(key)}?alt=media`, headers },
        watchdog,
        into,
      );
      const [tag = "", dateMs] = [header("x-goog-generation"), Date.parse(header("date") ?? "")];
      return { bytes: partOf(bytes, range, header("content-range")), tag, dateMs };
    } catch (error) {
      if (error instanceof Refusal && error.isOfAbsentObject) return undefined;
      if (error instanceof Refusal && error.status === 416) return BEYOND_END;
      throw error;
    }
  };

  const put: RemoteService["put"] = async (key, bytes, condition, watchdog) => {
    const tag = tagToMatch(condition, key, "Google Cloud Storage");
    const ifGenerationMatch = tag ? (/^[1-9]\d{0,17}$/.test(tag) ? tag : FALSE_GENERATION) : condition && "0";
    const { type, content } = multipart(prefix + key, bytes);
    const headers = { "content-type": type, "content-length": String(content.length) };
    const path = `/upload${objects}${queryOf({ uploadType: "multipart", ifGenerationMatch, fields: "generation" })}`;
    watchdog.progress(drainMs(content.length));
    try {
      const reply = await send({ method: "POST", path, headers, body: uploadBody(content, watchdog) }, watchdog);
      const { generation } = jsonIn<{ generation?: string }>(reply);
      if (!generation) throw new Error("the reply has no generation, so it may not be from Google");
      return { written: true, tag: String(generation) };
    } catch (error) {
      if (condition && error instanceof Refusal && error.isOfCondition) return { written: false };
      throw error;
    }
  };

  /** A page may be empty though more follow. */
  const list: RemoteService["list"] = async (folder, { delimiter }, pageToken, watchdog) => {
    const path = objects + queryOf({ prefix: prefix + folder, delimiter, pageToken, fields: LISTED });
    const {
      kind,
      items = [],
      prefixes = [],
      nextPageToken,
    } = jsonIn<Listing>(await send({ method: "GET", path }, watchdog));
    if (kind !== "storage#objects") throw new Error("the reply is not a listing");
    const files = items.map(({ name, size, generation }) => ({
      key: name,
      size: Number(size),
      tag: String(generation),
    }));
    return { objects: listedUnder(prefix, files, prefixes), next: nextPageToken || undefined };
  };

  async function remove(keys: readonly string[], watchdog: Watchdog): Promise<void> {
    const outcomes = await Promise.allSettled(
      keys.map((key) => send({ method: "DELETE", path: pathOf(key) }, watchdog)),
    );
    for (const outcome of outcomes)
      if (outcome.status === "rejected" && !(outcome.reason instanceof Refusal && outcome.reason.isOfAbsentObject))
        throw outcome.reason;
  }

  return { deletedAtOnce: 8, get, put, list, delete: remove, judge: (error, what) => judge(error, what, bucket) };
}

/** The service checks the bytes against the checksum. It would otherwise let caches keep a public object for an hour. */
function multipart(name: string, bytes: Uint8Array): { type: string; content: Buffer } {
  const [boundary, checksum] = [randomUUID(), Buffer.alloc(4)];
  checksum.writeUInt32BE(crc32c(bytes));
  const resource = JSON.stringify({ name, crc32c: checksum.toString("base64"), cacheControl: "no-store" });
  const start = (type: string): string => `--${boundary}\r\ncontent-type: ${type}\r\n\r\n`;
  const head = `${start("application/json; charset=UTF-8")}${resource}\r\n${start("application/octet-stream")}`;
  const content = Buffer.concat([Buffer.from(head), bytes, Buffer.from(`\r\n--${boundary}--\r\n`)]);
  return { type: `multipart/related; boundary=${boundary}`, content };
}

function jsonIn<T>({ bytes }: Reply): T {
  try {
    return JSON.parse(new TextDecoder().decode(bytes)) ?? {};
  } catch {
    throw broken("the reply is not whole JSON");
  }
}
