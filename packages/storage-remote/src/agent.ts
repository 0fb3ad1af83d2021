// Connections to a service, through the proxy that the environment names. undici takes long to load, so this has an entry of its own.
import { EventEmitter } from "node:events";
import { EnvHttpProxyAgent, Pool } from "undici";
import { checkProxy } from "./network.ts";

/** `socket` has options for the connections that go through no tunnel. */
export function newAgent(socket: object = {}): EnvHttpProxyAgent {
  return new EnvHttpProxyAgent({
    httpProxy: proxyIn("HTTP_PROXY"),
    httpsProxy: proxyIn("HTTPS_PROXY"),
    // The store bounds its requests, and times them. `connect` is set for a tunnel through a proxy.
    factory: (origin, { connect }: Pool.Options) =>
      new LastingPool(origin, { headersTimeout: 0, bodyTimeout: 0, connect: connect ?? { timeout: 0, ...socket } }),
  });
}

/** Empty for none. As in curl, the name in lower case comes first, and the scheme may be left out. */
function proxyIn(variable: string): string {
  const value = (process.env[variable.toLowerCase()] || process.env[variable] || "").trim();
  const url = value === "" || value.includes("://") ? value : `http://${value}`;
  if (url !== "") checkProxy(variable, url);
  return url;
}

/**
 * undici's agents replace a pool whose last connection has closed, and then count the old pool's connections against
 * the new one. From then on, they can open a connection for nearly every request. This pool keeps that news to itself.
 */
class LastingPool extends Pool {
  override readonly emit = (event: string, ...details: unknown[]): boolean =>
    event !== "disconnect" && EventEmitter.prototype.emit.call(this, event, ...details);
}
