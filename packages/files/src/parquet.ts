// Parquet, a row group at a time. The decoder has a thread of its own: on some damaged files it aborts, in a way that no
// caller can catch.
import { on } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { FirnError, invalid, messageOf, Pace, throwIfAborted } from "@firn/core/base";
import { type Batch, readIpc } from "@firn/core/columns";
import type { RandomAccess } from "./random-access.ts";
import type { Reading } from "./reading.ts";
import type { Content } from "./types.ts";

const CELLS_IN_A_BATCH = 2 ** 19;

const THREAD_SOURCE = `
const { parentPort, workerData: { decoder, size } } = require("node:worker_threads");
const { ParquetFile } = require(decoder);
const reads = [];
const part = (start, end) => ({
  size: end - start,
  slice: (from, to) => part(start + from, start + to),
  arrayBuffer: () => new Promise((resolve) => parentPort.postMessage({ start, end, read: reads.push(resolve) - 1 })),
});
const opening = ParquetFile.fromFile(part(0, size));
const send = (ipc, rows) => parentPort.postMessage({ ipc, rows }, ipc ? [ipc.buffer] : []);
let batches;
parentPort.on("message", async ({ read, bytes, batchSize }) => {
  if (bytes) return reads.splice(read, 1, null)[0](bytes);
  if (batchSize) batches = (await (await opening).stream({ batchSize, concurrency: 1 })).getReader();
  send((await batches.read()).value?.intoIPCStream());
});
opening.then((file) => send(file.schema().intoIPCStream(), file.metadata().fileMetadata().numRows()));`;

type Reply = { readonly ipc: Uint8Array | undefined; readonly rows: number };
type Message = Reply | { readonly read: number; readonly start: number; readonly end: number };

export async function readParquet(file: RandomAccess, reading: Reading): Promise<Content> {
  const tail = file.size >= 12 ? await file.read(file.size - 8, 8) : undefined;
  if (tail?.toString("latin1", 4) !== "PAR1" || tail.readUInt32LE(0) > file.size - 12)
    throw invalid("It is not whole Parquet: its footer is missing, so it may have been cut short.");
  const workerData = { decoder: createRequire(import.meta.url).resolve("parquet-wasm"), size: file.size };
  const worker = new Worker(THREAD_SOURCE, { eval: true, workerData, execArgv: [], env: {}, stderr: true });
  reading.onClose(() => worker.terminate());
  const { signal } = reading.options;
  const messages = on(
    worker.on("error", () => {}),
    "message",
    { signal },
  );

  /** Serves the thread's reads until it answers. */
  async function reply(): Promise<Reply> {
    worker.ref();
    try {
      for (;;) {
        const [message] = (await messages.next()).value as [Message];
        if (!("read" in message)) return message;
        const { read, start, end } = message;
        if (!(start >= 0 && start <= end && end <= file.size)) throw new Error("it points outside itself");
        const bytes = new Uint8Array(await file.read(start, end - start)).buffer;
        worker.postMessage({ read, bytes }, [bytes]);
      }
    } catch (error) {
      throwIfAborted(signal);
      throw error instanceof FirnError
        ? error
        : invalid(`It is damaged, or not valid Parquet (${messageOf(error)}).`, error);
    } finally {
      worker.unref();
    }
  }

  const pace = new Pace();
  const { ipc: header, rows } = await reply();
  const { schema } = await readIpc(header!, pace);
  async function* batches(): AsyncGenerator<Batch> {
    let count = 0;
    worker.postMessage({ batchSize: Math.ceil(CELLS_IN_A_BATCH / Math.max(schema.fields.length, 1)) });
    for (let { ipc } = await reply(); ipc; { ipc } = await reply()) {
      for (const batch of (await readIpc(ipc, pace)).batches) {
        count += batch.rows;
        yield batch;
      }
      worker.postMessage({});
    }
    if (count !== rows) throw invalid(`It is damaged: it has ${count} rows, where its footer says ${rows}.`);
  }
  return { schema, rows, batches };
}
