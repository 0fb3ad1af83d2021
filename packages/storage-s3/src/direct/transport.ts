// Reads and writes objects without the SDK, whose own work takes longer than a nearby server's. It serves only Firn's own
// client on a plain HTTP endpoint: TLS, and a caller's client with its proxy or its middleware, stay with the SDK.
import type { S3Client } from "@aws-sdk/client-s3";
import { MAX_SIGNED_BYTES } from "../bodies.ts";
import { broken } from "../failures.ts";
import type { Watchdog } from "../requests.ts";
import type { Get, Got, Put, Transport } from "../transport.ts";
import { Connection, type Exchange, type Reply } from "./connection.ts";
import { escapePath, Signer, sha256 } from "./signer.ts";

export interface DirectOptions {
  /** For its credentials and its view of the server's clock. */
  readonly client: S3Client;
  readonly endpoint: URL;
  readonly region: string;
  readonly bucket: string;
  /** Takes over where a reply does not state its length. */
  readonly fallback: Transport;
}

const NO_PAYLOAD = sha256("");

export class DirectTransport implements Transport {
  readonly #options: DirectOptions;
  readonly #signer: Signer;
  readonly #idle: Connection[] = [];
  /** Set once the server has answered a request well, but in a form that is not read here. */
  #hasGivenUp = false;

  constructor(options: DirectOptions) {
    this.#options = options;
    this.#signer = new Signer(options.region);
  }

  async get(request: Get, watchdog: Watchdog): Promise<Got> {
    const { key, range, into } = request;
    if (this.#hasGivenUp) return this.#options.fallback.get(request, watchdog);
    const reply = await this.#send("GET", key, { headers: range ? { range } : {}, into }, watchdog);
    if (!reply.body) return this.#options.fallback.get(request, watchdog);
    if (reply.status !== 200 && reply.status !== 206) throw failureIn(reply);
    return { bytes: reply.body, tag: reply.headers.etag ?? "", contentRange: reply.headers["content-range"] };
  }

  async put(request: Put, watchdog: Watchdog): Promise<string> {
    const { key, bytes, ifMatch, ifNoneMatch } = request;
    if (this.#hasGivenUp) return this.#options.fallback.put(request, watchdog);
    const headers = {
      "content-length": String(bytes.length),
      "content-type": "application/octet-stream",
      ...(ifMatch && { "if-match": ifMatch }),
      ...(ifNoneMatch && { "if-none-match": ifNoneMatch }),
    };
    const reply = await this.#send("PUT", key, { headers, body: bytes }, watchdog);
    // A 200 can carry an error, so one whose body is unread says nothing.
    if (!reply.body && reply.status < 300) throw broken("the reply does not state its length");
    if (reply.status < 200 || reply.status >= 300 || errorIn(reply, "Code")) throw failureIn(reply);
    return reply.headers.etag ?? "";
  }

  destroy(): void {
    for (const connection of this.#idle.splice(0)) connection.close();
  }

  async #send(
    method: string,
    key: string,
    request: Omit<Exchange, "method" | "path">,
    watchdog: Watchdog,
  ): Promise<Reply> {
    const { client, endpoint, bucket } = this.#options;
    const { body } = request;
    const credentials = await client.config.credentials();
    const path = `${endpoint.pathname.replace(/\/$/, "")}/${escapePath(`${bucket}/${key}`)}`;
    const signed = this.#signer.sign(
      { method, path, headers: { ...request.headers, host: endpoint.host } },
      !body ? NO_PAYLOAD : body.length <= MAX_SIGNED_BYTES ? sha256(body) : "UNSIGNED-PAYLOAD",
      credentials,
      new Date(Date.now() + client.config.systemClockOffset),
    );
    watchdog.throwIfAborted();
    let connection = this.#idle.pop();
    while (connection && !connection.isOpen) connection = this.#idle.pop();
    connection ??= new Connection(endpoint.hostname.replace(/^\[|\]$/g, ""), Number(endpoint.port || 80));
    const reply = await connection.exchange({ ...request, ...signed }, watchdog);
    if (connection.isOpen) this.#idle.push(connection);
    this.#hasGivenUp ||= !reply.body && reply.status < 300;
    // As the SDK does, so that the next try is signed by the server's clock.
    if (reply.status === 403 && errorIn(reply, "Code") === "RequestTimeTooSkewed")
      client.config.systemClockOffset = Date.parse(reply.headers.date ?? "") - Date.now() || 0;
    return reply;
  }
}

function errorIn({ body }: Reply, element: "Code" | "Message"): string | undefined {
  if (!body?.length) return undefined;
  return new RegExp(`<${element}>([^<]*)</`).exec(Buffer.from(body.subarray(0, 4096)).toString())?.[1];
}

/** In the form of the SDK's errors. */
function failureIn(reply: Reply): Error {
  return Object.assign(new Error(errorIn(reply, "Message") ?? ""), {
    name: errorIn(reply, "Code") ?? "Unknown",
    $metadata: { httpStatusCode: reply.status },
  });
}
