import { randomUUID } from "node:crypto";
import { type FileHandle, open, unlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { awaitedLater, FirnError, invalid, messageOf } from "@firn/core/base";
import type { Reading } from "./reading.ts";

export interface RandomAccess {
  readonly size: number;
  /** The range lies within the size. */
  read(offset: number, length: number): Promise<Buffer>;
}

export async function readAt(file: FileHandle, offset: number, length: number): Promise<Buffer> {
  const bytes = Buffer.allocUnsafeSlow(length);
  for (let filled = 0; filled < length; ) {
    const { bytesRead } = await file.read(bytes, filled, length - filled, offset + filled);
    if (bytesRead === 0) throw invalid("It became shorter while it was being read.");
    filled += bytesRead;
  }
  return bytes;
}

const MEMORY_BYTES = 16 * 2 ** 20;
/** Past that, it writes this many at a time, while the next are made. */
const WRITE_BYTES = 2 ** 21;

/** Keeps bytes to be read again: in memory while they are few, and then in a temporary file. */
export class Spool implements RandomAccess {
  size = 0;
  #held: Buffer[] = [];
  #sizeWritten = 0;
  /** The file, once all that was handed to it is written. */
  #written: Promise<FileHandle> | undefined;
  #file: FileHandle | undefined;

  constructor(reading: Reading) {
    reading.onClose(() => this.close());
  }

  async close(): Promise<void> {
    this.#held = [];
    await Promise.allSettled([this.#written]);
    await this.#file?.close();
  }

  async append(bytes: Buffer): Promise<void> {
    this.#held.push(bytes);
    this.size += bytes.length;
    if (this.size <= MEMORY_BYTES || this.size - this.#sizeWritten < WRITE_BYTES) return;
    await this.#written;
    this.#startWriting();
  }

  async read(offset: number, length: number): Promise<Buffer> {
    if (this.#written && this.#held.length > 0) this.#startWriting();
    if (this.#written) return readAt(await this.#written, offset, length);
    if (this.#held.length !== 1) this.#held = [Buffer.concat(this.#held)];
    return this.#held[0]!.subarray(offset, offset + length);
  }

  #startWriting(): void {
    this.#sizeWritten = this.size;
    this.#written = awaitedLater(this.#write(this.#written, Buffer.concat(this.#held.splice(0))));
  }

  async #write(earlier: Promise<FileHandle> | undefined, bytes: Buffer): Promise<FileHandle> {
    await earlier;
    try {
      if (!this.#file) {
        const path = join(tmpdir(), `firn-${randomUUID()}`);
        this.#file = await open(path, "ax+", 0o600);
        // It now goes when it is closed, however the process ends.
        await unlink(path);
      }
      for (let done = 0; done < bytes.length; ) done += (await this.#file.write(bytes, done)).bytesWritten;
      return this.#file;
    } catch (cause) {
      const problem = messageOf(cause).split(",")[0];
      const message = `A temporary file cannot be written (${problem}). Free some space, or set TMPDIR.`;
      throw new FirnError("E_STORAGE", message, { cause });
    }
  }
}
