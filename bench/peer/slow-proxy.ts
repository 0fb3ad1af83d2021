// A proxy that counts requests and holds each one back, as the way to a real S3 would.
import { once } from "node:events";
import { Agent, createServer, request as send } from "node:http";
import { setTimeout } from "node:timers/promises";

export async function startSlowProxy(endpoint, delayMs) {
  const agent = new Agent({ keepAlive: true, noDelay: true });
  const proxy = { requests: 0 };
  const server = createServer({ keepAliveTimeout: 600_000 }, async (request, response) => {
    proxy.requests++;
    await setTimeout(delayMs);
    const { method, url, headers } = request;
    const upstream = send(endpoint + url, { method, headers, agent }, (reply) => {
      // MinIO drops the connection after a 412 without saying so.
      if (reply.statusCode === 412) upstream.shouldKeepAlive = false;
      reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    });
    request.pipe(upstream.on("error", () => request.socket.destroy()));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return Object.assign(proxy, {
    endpoint: `http://127.0.0.1:${server.address().port}`,
    stop() {
      server.closeAllConnections();
      server.close();
      agent.destroy();
    },
  });
}
