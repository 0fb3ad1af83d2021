// Large reads over plain HTTP, from the socket straight into their destination. node:http allocates and copies every
// 64 KB twice, which on a fast network is most of what a read costs. Anything unusual is left to the SDK's own handler.
import { connect, type Socket } from "node:net";
import { Readable } from "node:stream";

/** As the SDK has signed it. */
export interface SignedRequest {
  readonly protocol: string;
  readonly hostname: string;
  readonly port?: number | undefined;
  readonly path: string;
  readonly query?: Readonly<Record<string, unknown>>;
  readonly headers: Readonly<Record<string, string>>;
}

export interface Reply {
  readonly statusCode: number;
  readonly headers: Record<string, string>;
  readonly body: DirectBody;
}

/** Its chunks are views of `whole`, in order. */
export class DirectBody extends Readable {
  readonly whole: Uint8Array;

  constructor(length: number) {
    super({ read() {} });
    this.whole = new Uint8Array(Buffer.allocUnsafeSlow(length).buffer);
  }
}

const MAX_HEAD_BYTES = 16 * 1024;
/** Shorter than servers wait before they close an idle connection. */
const IDLE_MS = 4000;

export class DirectReads {
  readonly #idle = new Map<string, Connection[]>();

  /** `undefined` unless the reply is a success with a length of at most `maxBytes`. */
  async get(request: SignedRequest, maxBytes: number, signal: AbortSignal): Promise<Reply | undefined> {
    if (request.protocol !== "http:") return undefined;
    const [host, port] = [request.hostname.replace(/^\[|\]$/g, ""), request.port ?? 80];
    const idle = (this.#idle.get(`${host} ${port}`) ?? []).filter(({ socket }) => !socket.destroyed);
    this.#idle.set(`${host} ${port}`, idle);
    const connection = idle.pop() ?? new Connection(host, port);
    return connection.get(request, maxBytes, signal, () => this.#idle.get(`${host} ${port}`)?.push(connection));
  }

  destroy(): void {
    for (const connection of [...this.#idle.values()].flat()) connection.socket.destroy();
    this.#idle.clear();
  }
}

class Connection {
  readonly socket: Socket;
  readonly #scratch = Buffer.allocUnsafeSlow(MAX_HEAD_BYTES);
  /** Where the next bytes land, and who hears of them. */
  #target: Uint8Array = this.#scratch;
  #onBytes: (count: number) => void = () => this.socket.destroy();
  #onClose: () => void = () => {};

  constructor(host: string, port: number) {
    const callback = (count: number): boolean => {
      this.#onBytes(count);
      return true;
    };
    this.socket = connect({ host, port, noDelay: true, onread: { buffer: () => this.#target, callback } });
    this.socket.on("error", () => {}).on("close", () => this.#onClose());
    this.socket.on("timeout", () => this.socket.destroy());
  }

  get(request: SignedRequest, maxBytes: number, signal: AbortSignal, release: () => void): Promise<Reply | undefined> {
    const { socket } = this;
    const abandon = (): void => void socket.destroy();
    signal.addEventListener("abort", abandon);
    socket.ref().setTimeout(0).write(requestText(request), "latin1");
    return new Promise((resolve) => {
      let received = 0;
      this.#onClose = () => resolve(undefined);
      this.#onBytes = (count) => {
        received += count;
        this.#target = this.#scratch.subarray(received);
        const end = this.#scratch.subarray(0, received).indexOf("\r\n\r\n");
        if (end < 0 && received < MAX_HEAD_BYTES) return;
        const reply = end < 0 ? undefined : parseHead(this.#scratch.toString("latin1", 0, end), maxBytes);
        if (!reply || received - end - 4 > reply.body.whole.length) {
          this.#target = this.#scratch;
          return abandon();
        }
        resolve(reply);
        this.#receive(reply.body, this.#scratch.subarray(end + 4, received), () => {
          signal.removeEventListener("abort", abandon);
          if (reply.headers.connection?.toLowerCase() === "close") return abandon();
          socket.unref().setTimeout(IDLE_MS);
          release();
        });
      };
    });
  }

  #receive(body: DirectBody, start: Uint8Array, done: () => void): void {
    let filled = 0;
    this.#onClose = () => body.destroy();
    this.#onBytes = (count) => {
      filled += count;
      const complete = filled === body.whole.length;
      this.#target = complete ? this.#scratch : body.whole.subarray(filled);
      if (count > 0) body.push(body.whole.subarray(filled - count, filled));
      if (!complete) return;
      this.#onBytes = () => this.socket.destroy();
      this.#onClose = () => {};
      body.push(null);
      done();
    };
    body.whole.set(start);
    this.#onBytes(start.length);
  }
}

function requestText({ path, query = {}, headers }: SignedRequest): string {
  const search = Object.entries(query).map(
    ([name, value]) => `${encodeURIComponent(name)}=${encodeURIComponent(String(value))}`,
  );
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value.replace(/[\r\n]/g, "")}\r\n`);
  return `GET ${path}${search.length > 0 ? `?${search.join("&")}` : ""} HTTP/1.1\r\n${lines.join("")}\r\n`;
}

function parseHead(text: string, maxBytes: number): Reply | undefined {
  const [statusLine = "", ...lines] = text.split("\r\n");
  const status = /^HTTP\/1\.1 (200|206)\b/.exec(statusLine)?.[1];
  const headers = Object.fromEntries(
    lines.map((line) => [line.slice(0, line.indexOf(":")).toLowerCase(), line.slice(line.indexOf(":") + 1).trim()]),
  );
  const length = /^\d+$/.test(headers["content-length"] ?? "") ? Number(headers["content-length"]) : Number.NaN;
  if (!status || !(length <= maxBytes) || "transfer-encoding" in headers) return undefined;
  return { statusCode: Number(status), headers, body: new DirectBody(length) };
}
