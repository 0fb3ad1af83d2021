// The decoder has a thread of its own: on some damaged files it aborts, in a way that no caller can catch.
import { on } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import type { RandomAccess } from "../random-access.ts";
import type { Reading } from "../reading.ts";

const THREAD_SOURCE = `
const { parentPort, workerData } = require("node:worker_threads");
const { ParquetFile } = require(workerData);
const reads = [];
const part = (start, end) => ({
  size: end - start,
  slice: (from, to) => part(start + from, start + to),
  arrayBuffer: () => new Promise((resolve) => parentPort.postMessage({ start, end, read: reads.push(resolve) - 1 })),
});
const send = (ipc) => parentPort.postMessage({ ipc }, ipc ? [ipc.buffer] : []);
let file, batches;
parentPort.on("message", async ({ read, bytes, size, batchSize }) => {
  if (bytes) return reads.splice(read, 1, null)[0](bytes);
  if (size) {
    file?.free();
    file = await ParquetFile.fromFile(part(0, size));
    if (!batchSize) return send(file.schema().intoIPCStream());
    batches = (await file.stream({ batchSize, concurrency: 1 })).getReader();
  }
  send((await batches.read()).value?.intoIPCStream());
});`;

type Message =
  { readonly ipc: Uint8Array | undefined } | { readonly read: number; readonly start: number; readonly end: number };

/** Reads a file as if it ended in another footer, one at a time. It gives Arrow IPC streams. */
export class Decoder {
  readonly #file: RandomAccess;
  readonly #worker: Worker;
  readonly #messages: AsyncIterator<unknown[]>;
  #footer: Buffer = Buffer.alloc(0);

  constructor(file: RandomAccess, reading: Reading) {
    const workerData = createRequire(import.meta.url).resolve("parquet-wasm");
    this.#file = file;
    this.#worker = new Worker(THREAD_SOURCE, { eval: true, workerData, execArgv: [], env: {}, stderr: true });
    this.#worker.on("error", () => {}).unref();
    this.#messages = on(this.#worker, "message", { signal: reading.options.signal });
    reading.onClose(() => this.#worker.terminate());
  }

  async schema(footer: Buffer): Promise<Uint8Array> {
    this.#footer = footer;
    return (await this.#ask({ size: this.#file.size + footer.length }))!;
  }

  async *batches(footer: Buffer, batchSize: number): AsyncGenerator<Uint8Array> {
    this.#footer = footer;
    for (
      let ipc = await this.#ask({ size: this.#file.size + footer.length, batchSize });
      ipc;
      ipc = await this.#ask({})
    )
      yield ipc;
  }

  /** Serves the thread's reads until it answers. */
  async #ask(question: object): Promise<Uint8Array | undefined> {
    const worker = this.#worker;
    worker.ref();
    worker.postMessage(question);
    try {
      for (;;) {
        const [message] = (await this.#messages.next()).value as [Message];
        if (!("read" in message)) return message.ipc;
        const bytes = await this.#read(message.start, message.end);
        worker.postMessage({ read: message.read, bytes }, [bytes]);
      }
    } finally {
      worker.unref();
    }
  }

  async #read(start: number, end: number): Promise<ArrayBuffer> {
    const { size } = this.#file;
    if (!(start >= 0 && start <= end && end <= size + this.#footer.length)) throw new Error("it points outside itself");
    const bytes = new Uint8Array(end - start);
    const own = Math.max(Math.min(end, size) - start, 0);
    if (own > 0) bytes.set(await this.#file.read(start, own));
    bytes.set(this.#footer.subarray(Math.max(start - size, 0), Math.max(end - size, 0)), own);
    return bytes.buffer;
  }
}
