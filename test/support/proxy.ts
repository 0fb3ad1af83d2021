// An HTTP proxy on loopback, to put between a client and MinIO.
import { once } from "node:events";
import { mkdtempSync, readFileSync } from "node:fs";
import { createServer, request as send } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { buffer } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { createServer as createTlsServer } from "node:tls";
import { makeCertificate } from "./minio.ts";

/**
 * `proxy.rule({ method, url, headers })` picks what happens to each request:
 * - `{ status, code }` or `{ status, body, headers }` answers in the server's place;
 * - `{ fault }` is "reset", "stall", "drop-reply", "cut-body" or "stall-body";
 * - `{ early }` gives that answer before the request's body is read, and `{ chunked }` hides the reply's length;
 * - `{ flip }` changes one bit of the request's body, and `{ withoutReply }` removes headers of the reply;
 * - `{ without }` removes request headers, and `{ delayMs }` waits first.
 */
export async function startProxy(endpoint) {
  const proxy = { rule: () => undefined, requests: [], connections: 0, stalled: 0 };
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    proxy.requests.push({ method, url, headers });
    const { status, code, fault, without = [], delayMs, ...rule } = proxy.rule({ method, url, headers }) ?? {};
    const body = rule.early || (await buffer(request).catch(() => undefined));
    if (!body) return;
    if (rule.flip) body[body.length >> 1] ^= 1;
    if (delayMs) await setTimeout(delayMs);
    if (status) for (const [name, value] of Object.entries(rule.headers ?? {})) response.setHeader(name, value);
    if (status)
      return Object.assign(response, { statusCode: status }).end(
        rule.body ?? `<Error><Code>${code}</Code><Message>Injected.</Message></Error>`,
      );
    if (fault === "reset") return request.socket.destroy();
    if (fault === "stall") {
      proxy.stalled++;
      return response.on("close", () => proxy.stalled--);
    }

    const kept = Object.fromEntries(Object.entries(headers).filter(([name]) => ![...without, "expect"].includes(name)));
    const upstream = send(endpoint + url, { method, headers: kept, agent: false }, async (reply) => {
      const content = await buffer(reply).catch(() => undefined);
      if (!content || fault === "drop-reply") return request.socket.destroy();
      const { connection: _, ...replyHeaders } = reply.headers;
      for (const name of rule.withoutReply ?? []) delete replyHeaders[name];
      if (rule.chunked) delete replyHeaders["content-length"];
      response.writeHead(reply.statusCode, replyHeaders);
      if (!fault) return response.end(content);
      response.write(content.subarray(0, content.length >> 1), () => fault === "cut-body" && request.socket.destroy());
    });
    upstream.on("error", () => request.socket.destroy()).end(body);
  }).listen(0, "127.0.0.1");
  server.on("connection", () => proxy.connections++);
  await once(server, "listening");
  return Object.assign(proxy, {
    endpoint: `http://127.0.0.1:${server.address().port}`,
    /** Applies `outcome` to the next `times` requests that match. */
    next(matches, outcome, times = 1) {
      let left = times;
      proxy.rule = (request) => (matches(request) && left-- > 0 ? outcome : undefined);
    },
    stop() {
      server.closeAllConnections();
      server.close();
    },
  });
}

/** Puts TLS in front of a plain endpoint, with a certificate that is made on the spot. */
export async function startTlsProxy(endpoint) {
  const { key, certificate } = makeCertificate(mkdtempSync(join(process.env.FIRN_TEST_SCRATCH, "tls-")));
  const server = createTlsServer({ key: readFileSync(key), cert: readFileSync(certificate) }, (socket) =>
    pipeline(socket, connect(new URL(endpoint).port, "127.0.0.1"), socket, () => {}),
  ).listen(0, "127.0.0.1");
  await once(server, "listening");
  return { endpoint: `https://127.0.0.1:${server.address().port}`, certificate, stop: () => server.close() };
}

/** A forward proxy, which takes CONNECT to a port on loopback, and counts the bytes that pass. `login` is "user:password". */
export async function startTunnel(login = undefined) {
  const sockets = [];
  const server = createServer().listen(0, "127.0.0.1");
  server.on("connect", ({ url, headers }, socket) => {
    if (login && headers["proxy-authorization"] !== `Basic ${Buffer.from(login).toString("base64")}`)
      return void socket.on("error", () => {}).end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
    sockets.push(socket);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(socket, connect(url.split(":").at(-1), "127.0.0.1"), socket, () => {});
  });
  await once(server, "listening");
  return {
    endpoint: `http://127.0.0.1:${server.address().port}`,
    bytes: () => sockets.reduce((sum, { bytesRead, bytesWritten }) => sum + bytesRead + bytesWritten, 0),
    stop: () => server.close(),
  };
}
