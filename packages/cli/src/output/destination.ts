import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createWriteStream } from "node:fs";
import { realpath, rename, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { setImmediate } from "node:timers/promises";
import { abortable, FirnError, messageOf, quote, throwIfAborted } from "@firn/core/base";
import type { Context } from "../context.ts";

type Chunks = AsyncIterable<string | Uint8Array> | Iterable<string>;

/** The next chunks are made while these are written. */
const AHEAD_BYTES = 8 * 2 ** 20;

export async function toStandardOutput(chunks: Chunks, { progress, signal }: Context): Promise<void> {
  for await (const chunk of chunks) {
    throwIfAborted(signal);
    if (process.stdout.isTTY) progress.clear();
    // A write to a terminal or a file does not let the event loop turn, and Ctrl-C is heard there.
    await abortable<unknown>(process.stdout.write(chunk) ? setImmediate() : once(process.stdout, "drain"), signal);
  }
}

/** The file appears whole, or stays as it was. */
export async function toFile(path: string, chunks: Chunks, signal: AbortSignal): Promise<void> {
  const target = await realpath(path).catch(() => path);
  const existing = await stat(target).catch(() => undefined);
  const temporary = join(dirname(target), `.${randomUUID()}.tmp`);
  try {
    // A device or a pipe must not be replaced.
    if (existing && !existing.isFile()) return await pipeline(chunks, createWriteStream(target), { signal });
    const file = createWriteStream(temporary, {
      flags: "wx",
      flush: true,
      highWaterMark: AHEAD_BYTES,
      ...(existing && { mode: existing.mode }),
    });
    await pipeline(chunks, file, { signal });
    await rename(temporary, target);
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => {});
    throwIfAborted(signal);
    if (error instanceof FirnError) throw error;
    throw new FirnError("E_STORAGE", `Cannot write ${quote(path)}: ${messageOf(error).split(",")[0]}.`, {
      cause: error,
    });
  }
}
