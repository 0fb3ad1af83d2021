// A file's bytes, in order.
import { open } from "node:fs/promises";
import { pipeline, Readable } from "node:stream";
import { isUint8Array } from "node:util/types";
import { createGunzip } from "node:zlib";
import { abortable, FirnError, invalid, messageOf, prefetch, show, throwIfAborted } from "@firn/core/base";
import { asBuffer } from "@firn/core/columns";
import { type RandomAccess, readAt, Spool } from "./random-access.ts";
import type { Reading } from "./reading.ts";
import type { FileSource } from "./types.ts";

/** Small enough for its cells to be gone by the next collection. */
const CHUNK_BYTES = 128 * 1024;
const READ_BYTES = 8 * CHUNK_BYTES;

export class Bytes {
  readonly #reading: Reading;
  readonly #chunks: AsyncIterator<Uint8Array | string>;
  /** If the bytes can also be read in any order. */
  readonly #whole: RandomAccess | undefined;
  #ahead: Buffer = Buffer.alloc(0);

  constructor(reading: Reading, chunks: AsyncIterable<Uint8Array | string>, whole?: RandomAccess) {
    this.#reading = reading;
    this.#chunks = chunks[Symbol.asyncIterator]();
    this.#whole = whole;
    // Not awaited: a source that is stuck would never answer.
    reading.onClose(() => void this.#chunks.return?.().catch(() => {}));
  }

  /** The next bytes, which stay unread. There are fewer only at the end. */
  async peek(length: number): Promise<Buffer> {
    const parts = [this.#ahead];
    for (let held = this.#ahead.length; held < length; held += parts.at(-1)!.length) {
      const chunk = await this.#pull();
      if (!chunk) break;
      parts.push(chunk);
    }
    if (parts.length > 1) this.#ahead = Buffer.concat(parts);
    return this.#ahead.subarray(0, length);
  }

  async take(length: number): Promise<Buffer> {
    const taken = await this.peek(length);
    this.#ahead = this.#ahead.subarray(taken.length);
    return taken;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Buffer> {
    for (let chunk = await this.take(CHUNK_BYTES); chunk.length > 0; chunk = await this.take(CHUNK_BYTES)) yield chunk;
  }

  /** For formats that keep their index at the end. A stream is copied first. */
  async randomAccess(): Promise<RandomAccess> {
    if (this.#whole) return this.#whole;
    const spool = new Spool(this.#reading);
    for await (const chunk of this) await spool.append(chunk);
    return spool;
  }

  gunzipped(): Bytes {
    const plain = pipeline(Readable.from(this), createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
    return new Bytes(this.#reading, plain);
  }

  async #pull(): Promise<Buffer | undefined> {
    const { signal } = this.#reading.options;
    try {
      throwIfAborted(signal);
      const { done, value } = await abortable(this.#chunks.next(), signal);
      if (done) return undefined;
      if (typeof value !== "string" && !isUint8Array(value))
        throw invalid(`The stream yields ${show(value)}, not bytes.`);
      // A copy, as the producer may use its memory again.
      return Buffer.from(value);
    } catch (error) {
      throw explained(error);
    }
  }
}

export async function bytesOf(source: FileSource, reading: Reading): Promise<Bytes> {
  async function* counted(chunks: AsyncIterable<Uint8Array | string>): AsyncGenerator<Uint8Array | string> {
    for await (const chunk of chunks) {
      reading.progress.bytes += chunk?.length;
      yield chunk;
    }
  }
  const from = (whole: RandomAccess): Bytes => new Bytes(reading, counted(inOrder(whole)), whole);
  if (isUint8Array(source))
    return from({ size: source.length, read: async (at, length) => asBuffer(source).subarray(at, at + length) });
  if (typeof source !== "string" && !(source instanceof URL)) {
    // One that is waiting for input would keep the process alive.
    if (source instanceof Readable) reading.onClose(() => void source.destroy());
    if (source?.[Symbol.asyncIterator]) return new Bytes(reading, counted(source));
    throw invalid(`The file is ${show(source)}. Pass a path, bytes, or a stream of bytes.`);
  }
  try {
    const file = await open(source);
    reading.onClose(() => file.close());
    const stats = await file.stat();
    if (!stats.isFile() || stats.size === 0)
      return new Bytes(reading, counted(file.createReadStream({ autoClose: false })));
    reading.progress.totalBytes = stats.size;
    return from({ size: stats.size, read: (at, length) => readAt(file, at, length) });
  } catch (error) {
    throw explained(error);
  }
}

function inOrder({ read, size }: RandomAccess): AsyncGenerator<Uint8Array> {
  const starts = Array.from({ length: Math.ceil(size / READ_BYTES) }, (_, at) => at * READ_BYTES);
  const lengthAt = (start: number): number => Math.min(READ_BYTES, size - start);
  return prefetch(starts, 2 * READ_BYTES, lengthAt, (start) => read(start, lengthAt(start)));
}

const CAUSES: Record<string, string> = {
  ENOENT: "There is no such file.",
  EISDIR: "It is a folder.",
  EACCES: "You may not read it.",
  Z_BUF_ERROR: "It is gzipped, and cut short.",
  Z_DATA_ERROR: "It is gzipped, and damaged.",
};

function explained(error: unknown): FirnError {
  if (error instanceof FirnError) return error;
  return invalid(CAUSES[(error as NodeJS.ErrnoException | undefined)?.code ?? ""] ?? `${messageOf(error)}.`, error);
}
