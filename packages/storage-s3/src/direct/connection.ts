// Just enough of HTTP/1.1, on one socket that reads straight into a body's destination. node:http allocates and copies
// every 64 KB twice, which on a fast network is most of what a read costs.
import { connect, type Socket } from "node:net";
import { fresh } from "@firn/core/storage";
import { drainMs } from "../bodies.ts";
import { broken } from "../failures.ts";
import type { Watchdog } from "../requests.ts";
import type { Request } from "./signer.ts";

export interface Reply {
  readonly status: number;
  readonly headers: Readonly<Record<string, string | undefined>>;
  /** `undefined` if the head does not give its length. */
  readonly body: Uint8Array | undefined;
}

export interface Exchange extends Request {
  readonly body?: Uint8Array;
  readonly into?: Uint8Array | undefined;
}

/** Most small replies fit here whole. */
const SCRATCH_BYTES = 32 * 1024;
/** After a read of this much the socket waits for the next turn of the event loop, which many of them would hold up. */
const READ_BYTES = 512 * 1024;
const CHUNK_BYTES = 2 ** 20;
/** Shorter than servers wait before they close an idle connection. */
const IDLE_MS = 4000;

export class Connection {
  readonly #socket: Socket;
  readonly #scratch = Buffer.allocUnsafeSlow(SCRATCH_BYTES);
  /** Where the next bytes land, and who hears of them. */
  #target: Uint8Array = this.#scratch;
  #onBytes: ((count: number) => void) | undefined;
  #onFailure: ((error: Error) => void) | undefined;
  #idle: NodeJS.Timeout | undefined;

  constructor(host: string, port: number) {
    const callback = (count: number): boolean => {
      try {
        if (this.#onBytes) this.#onBytes(count);
        else this.close();
      } catch (error) {
        this.#socket.destroy(error as Error);
      }
      if (count < READ_BYTES) return true;
      setImmediate(() => this.#socket.resume());
      return false;
    };
    this.#socket = connect({ host, port, noDelay: true, onread: { buffer: () => this.#target, callback } });
    this.#socket.on("error", (error) => this.#onFailure?.(error)).on("end", () => this.close());
    this.#socket.on("close", () => this.#onFailure?.(broken("the connection was closed before the reply was whole")));
  }

  get isOpen(): boolean {
    return !this.#socket.destroyed;
  }

  close(): void {
    clearTimeout(this.#idle);
    this.#socket.destroy();
  }

  /** One at a time. Afterwards the connection is closed, unless it can take another. */
  async exchange(request: Exchange, watchdog: Watchdog): Promise<Reply> {
    const close = (): void => this.close();
    clearTimeout(this.#idle);
    watchdog.onAbort(close);
    let isSent = false;
    try {
      const replied = this.#receive(request.into, watchdog);
      this.#send(request, watchdog, () => {
        isSent = true;
      });
      const reply = await replied;
      // MinIO drops the connection after a 412 without saying so.
      if (!isSent || !reply.body || reply.status === 412 || /close/i.test(reply.headers.connection ?? "")) close();
      else this.#idle = setTimeout(close, IDLE_MS).unref();
      return reply;
    } finally {
      watchdog.onAbort(undefined);
      this.#onFailure = undefined;
      this.#socket.unref();
    }
  }

  #send({ method, path, headers, body = new Uint8Array(0) }: Exchange, watchdog: Watchdog, done: () => void): void {
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value.replace(/[\r\n]/g, "")}\r\n`);
    const write = (start: number): void => {
      const end = Math.min(start + CHUNK_BYTES, body.length);
      if (start > 0) watchdog.progress(drainMs(end));
      this.#socket.write(body.subarray(start, end), (error) => {
        if (!error) end < body.length ? write(end) : done();
      });
    };
    this.#socket.ref().cork();
    this.#socket.write(`${method} ${path} HTTP/1.1\r\n${lines.join("")}\r\n`, "latin1");
    write(0);
    this.#socket.uncork();
  }

  #receive(into: Uint8Array | undefined, watchdog: Watchdog): Promise<Reply> {
    return new Promise((resolve, reject) => {
      let received = 0;
      this.#onFailure = reject;
      const finish = (reply: Reply): void => {
        [this.#target, this.#onBytes] = [this.#scratch, undefined];
        resolve(reply);
      };
      this.#onBytes = (count) => {
        received += count;
        const end = this.#scratch.subarray(0, received).indexOf("\r\n\r\n");
        if (end < 0 && received === SCRATCH_BYTES) throw new Error("the reply is not HTTP");
        if (end < 0) this.#target = this.#scratch.subarray(received);
        if (end < 0) return;
        const { length, ...head } = parseHead(this.#scratch.toString("latin1", 0, end));
        if (length === undefined) return finish({ ...head, body: undefined });
        const body = into && length <= into.length ? into.subarray(0, length) : fresh(length);
        const start = this.#scratch.subarray(end + 4, received);
        if (start.length > length) throw broken("the reply is longer than it says");
        body.set(start);
        let filled = 0;
        this.#onBytes = (more) => {
          watchdog.progress();
          filled += more;
          if (filled === length) finish({ ...head, body });
          else this.#target = body.subarray(filled, filled + READ_BYTES);
        };
        this.#onBytes(start.length);
      };
    });
  }
}

function parseHead(text: string): Omit<Reply, "body"> & { length: number | undefined } {
  const [statusLine = "", ...lines] = text.split("\r\n");
  const [, minor, status] = /^HTTP\/1\.([01]) (\d{3})\b/.exec(statusLine) ?? [];
  if (!status) throw new Error("the reply is not HTTP");
  const headers: Record<string, string> = minor === "0" ? { connection: "close" } : {};
  for (const line of lines)
    headers[line.slice(0, line.indexOf(":")).toLowerCase()] = line.slice(line.indexOf(":") + 1).trim();
  const hasLength = /^\d+$/.test(headers["content-length"] ?? "") && !("transfer-encoding" in headers);
  return { status: Number(status), headers, length: hasLength ? Number(headers["content-length"]) : undefined };
}
