// Cloud Storage's JSON API on loopback, with what Google's testbench lacks: pages, and the limit on writes to one object.
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { crc32c } from "@node-rs/crc32";

const PAGE = 3;
const failure = (status, message) => [status, { error: { code: status, message } }];

/** `fake.gapMs` is the least time between two writes of an object. `fake.throttled` counts those that came sooner. */
export async function startFakeGcs(bucket) {
  const fake = { gapMs: 0, throttled: 0, requests: [] };
  const [objects, writtenAt] = [new Map(), new Map()];
  let generation = 1_700_000_000_000_000n;

  function isTooSoon(name) {
    if (performance.now() - (writtenAt.get(name) ?? -Infinity) < fake.gapMs) return ++fake.throttled;
    writtenAt.set(name, performance.now());
  }

  function insert(query, type, body) {
    const [, head, content] = body.toString("latin1").split(`--${type.split("boundary=")[1]}`);
    const contentOf = (part) => Buffer.from(part.slice(part.indexOf("\r\n\r\n") + 4, -2), "latin1");
    const [{ name, crc32c: given }, bytes] = [JSON.parse(contentOf(head)), contentOf(content)];
    if (Buffer.from(given, "base64").readUInt32BE() !== crc32c(bytes))
      return failure(400, `Provided CRC32C "${given}" doesn't match calculated CRC32C.`);
    const wanted = query.get("ifGenerationMatch");
    if (wanted !== null && !/^\d+$/.test(wanted)) return failure(400, "Invalid long value.");
    if (wanted !== null && wanted !== (objects.get(name)?.generation ?? "0"))
      return failure(412, "At least one of the pre-conditions you specified did not hold.");
    if (isTooSoon(name))
      return failure(429, `The object ${name} exceeded the rate limit for object mutation operations.`);
    objects.set(name, { bytes, generation: String(++generation) });
    return [200, { generation: String(generation) }];
  }

  /** The first page is empty, as any may be. */
  function list(query) {
    const [prefix, token] = [query.get("prefix") ?? "", query.get("pageToken")];
    if (token === null) return [200, { kind: "storage#objects", nextPageToken: "+/=" }];
    const folderOf = (name) => (query.has("delimiter") && name.indexOf("/", prefix.length) + 1) || name.length;
    const names = [...objects.keys()]
      .filter((name) => name.startsWith(prefix))
      .map((name) => name.slice(0, folderOf(name)));
    const rest = [...new Set(names)].sort().filter((name) => name > token.slice(3));
    const page = rest.slice(0, Math.max(PAGE, rest.length >> 2));
    const items = page
      .filter((name) => objects.has(name))
      .map((name) => ({
        name,
        size: String(objects.get(name).bytes.length),
        generation: objects.get(name).generation,
      }));
    const nextPageToken = rest.length > page.length ? `+/=${page.at(-1)}` : undefined;
    return [
      200,
      { kind: "storage#objects", items, prefixes: page.filter((name) => !objects.has(name)), nextPageToken },
    ];
  }

  function download({ bytes, generation }, range) {
    const headers = { "x-goog-generation": generation };
    if (!range) return [200, bytes, headers];
    const [first, last] = range.match(/\d+/g).map(Number);
    const part = bytes.subarray(first, last + 1);
    if (part.length === 0) return [416, Buffer.from("Request range not satisfiable")];
    return [206, part, { ...headers, "content-range": `bytes ${first}-${first + part.length - 1}/${bytes.length}` }];
  }

  function answer({ method, url, headers }, body) {
    const { pathname, searchParams } = new URL(url, "http://127.0.0.1");
    const [, named, escaped = ""] = /\/storage\/v1\/b\/([^/]+)\/o(?:\/([^/]+))?$/.exec(pathname);
    const name = decodeURIComponent(escaped);
    if (named !== bucket) return failure(404, "The specified bucket does not exist.");
    if (method === "POST") return insert(searchParams, headers["content-type"], body);
    if (name === "") return list(searchParams);
    if (!objects.has(name)) return [404, Buffer.from(`No such object: ${bucket}/${name}`)];
    if (method === "GET") return download(objects.get(name), headers.range);
    return isTooSoon(name) ? failure(429, "Too soon.") : objects.delete(name) && [204, Buffer.alloc(0)];
  }

  const server = createServer(async (request, response) => {
    fake.requests.push(request);
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    const [status, content, headers] = answer(request, body);
    response.setHeaders(new Map(Object.entries(headers ?? {}))).statusCode = status;
    response.end(Buffer.isBuffer(content) ? content : JSON.stringify(content));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(fake, {
    endpoint: `http://127.0.0.1:${server.address().port}`,
    stop: () => server.close().closeAllConnections(),
  });
}
