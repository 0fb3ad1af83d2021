// Request and response bodies, moved so that the watchdog sees their progress.
import { Readable } from "node:stream";
import { DirectBody } from "./direct-reads.ts";
import type { Watchdog } from "./requests.ts";

const CHUNK_BYTES = 256 * 1024;
/** The kernel takes this much for a socket before a byte has reached the other end. */
const BUFFERED_BYTES = 8 * 2 ** 20;
const SLOWEST_BYTES_PER_MS = 200;

/** The SDK does not hash a stream to sign it, which for a large body would cost more than sending it. */
export function uploadBody(bytes: Uint8Array, watchdog: Watchdog): Uint8Array | Readable {
  if (bytes.length <= CHUNK_BYTES) return bytes;
  let sent = 0;
  return new Readable({
    read() {
      watchdog.progress(Math.min(sent, BUFFERED_BYTES) / SLOWEST_BYTES_PER_MS);
      this.push(sent < bytes.length ? bytes.subarray(sent, sent + CHUNK_BYTES) : null);
      sent += CHUNK_BYTES;
    },
  });
}

/** Fails if the body is not as long as its header says. */
export function readBody(body: Readable, length: number | undefined, watchdog: Watchdog): Promise<Uint8Array> {
  return new Promise((resolve, reject) => {
    let bytes = body instanceof DirectBody ? body.whole : new Uint8Array(Buffer.allocUnsafeSlow(length ?? 0).buffer);
    let filled = 0;
    const cutShort = (): void => reject(Object.assign(new Error("the body was cut short"), { code: "ECONNRESET" }));
    watchdog.signal.addEventListener("abort", () => body.destroy());
    body.on("data", (chunk: Uint8Array) => {
      watchdog.progress();
      if (filled + chunk.length > bytes.length) {
        const larger = new Uint8Array((filled + chunk.length) * 2);
        larger.set(bytes);
        bytes = larger;
      }
      if (chunk.buffer !== bytes.buffer) bytes.set(chunk, filled);
      filled += chunk.length;
    });
    body.on("end", () => (filled === (length ?? filled) ? resolve(bytes.subarray(0, filled)) : cutShort()));
    body.on("error", reject);
    body.on("close", () => body.readableEnded || cutShort());
    if (body.destroyed) cutShort();
  });
}
