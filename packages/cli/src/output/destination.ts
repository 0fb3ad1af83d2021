import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createWriteStream } from "node:fs";
import { realpath, rename, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { FirnError, messageOf } from "@firn/core/errors";
import { quote } from "@firn/core/wording";

type Chunks = AsyncIterable<string | Uint8Array>;

export async function toStandardOutput(chunks: Chunks): Promise<void> {
  for await (const chunk of chunks) if (!process.stdout.write(chunk)) await once(process.stdout, "drain");
}

/** The file appears whole, or stays as it was. */
export async function toFile(path: string, chunks: Chunks): Promise<void> {
  const target = await realpath(path).catch(() => path);
  const existing = await stat(target).catch(() => undefined);
  const temporary = join(dirname(target), `.${randomUUID()}.tmp`);
  try {
    // A device or a pipe must not be replaced.
    if (existing && !existing.isFile()) return await pipeline(chunks, createWriteStream(target));
    await pipeline(
      chunks,
      createWriteStream(temporary, { flags: "wx", flush: true, ...(existing && { mode: existing.mode }) }),
    );
    await rename(temporary, target);
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => {});
    if (error instanceof FirnError) throw error;
    throw new FirnError("E_STORAGE", `Cannot write ${quote(path)}: ${messageOf(error).split(",")[0]}.`, {
      cause: error,
    });
  }
}
