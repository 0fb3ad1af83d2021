// Reading and writing whole files. A trip through the thread pool costs more than opening, renaming or moving a few
// bytes does, so only syncs and large transfers make one.
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { type ByteRange, fresh, type StoredObject } from "@firn/core/storage";
import { crc32 } from "@node-rs/crc32";

const read = promisify(fs.read);
const write = promisify(fs.write);
const fsync = promisify(fs.fsync);

const MIN_POOLED_BYTES = 128 * 1024;
/** The waits up to this one take about two seconds together. */
const MAX_IN_USE_WAIT_MS = 700;
const TAGGED_BYTES = 64 * 1024;

/** Half-written files. No key starts with a dot, so listings leave them out. */
export const TEMPORARY = /^\.[0-9a-f-]{36}\.tmp$/;

export function hasErrorCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as NodeJS.ErrnoException | undefined)?.code ?? "");
}

/** Resolves to `undefined` where the work fails with one of these codes. */
export async function unless<T>(codes: string[], work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (hasErrorCode(error, ...codes)) return undefined;
    throw error;
  }
}

export function isWindows(): boolean {
  return process.platform === "win32";
}

/** Windows refuses to replace a file that anyone has open, and to open one that is being replaced. Both pass quickly. */
export async function whileInUse<T>(attempt: () => T): Promise<T> {
  for (let waitMs = 1; ; waitMs *= 1.5) {
    try {
      return attempt();
    } catch (error) {
      if (!isWindows() || waitMs > MAX_IN_USE_WAIT_MS || !hasErrorCode(error, "EPERM", "EACCES", "EBUSY")) throw error;
    }
    await setTimeout(waitMs);
  }
}

export function openIfThere(path: string, flags: string): number | undefined {
  try {
    return fs.openSync(path, flags);
  } catch (error) {
    if (hasErrorCode(error, "ENOENT")) return undefined;
    throw error;
  }
}

export async function closing<T>(fd: number, use: (fd: number) => Promise<T>): Promise<T> {
  try {
    return await use(fd);
  } finally {
    fs.closeSync(fd);
  }
}

/** An inode can be reused within one tick of the file system's clock, so the tag covers the content's end too. That is all of a small object, and the checksum of a large one that is swapped. */
function tagOf({ ino, size, mtimeNs }: fs.BigIntStats, whole?: Uint8Array): string {
  return `${ino}-${size}-${mtimeNs}${whole?.length ? `-${crc32(whole.subarray(-TAGGED_BYTES))}` : ""}`;
}

/** `undefined` for a folder. */
export async function readOpenFile(
  fd: number,
  range?: ByteRange,
  into?: Uint8Array,
): Promise<StoredObject | undefined> {
  const stats = fs.fstatSync(fd, { bigint: true });
  if (!stats.isFile()) return undefined;
  const offset = range?.offset ?? 0;
  const length = Math.max(0, Math.min(range?.length ?? Number.POSITIVE_INFINITY, Number(stats.size) - offset));
  const bytes = into ?? fresh(length);
  let filled = 0;
  while (filled < length) {
    const part = [fd, bytes, filled, length - filled, offset + filled] as const;
    const count = length < MIN_POOLED_BYTES ? fs.readSync(...part) : (await read(...part)).bytesRead;
    if (count === 0) break;
    filled += count;
  }
  const content = bytes.subarray(0, filled);
  return { bytes: content, tag: tagOf(stats, range ? undefined : content) };
}

/** Writes and syncs a temporary file beside `path`, and removes it again unless `place` has moved it. */
export async function writeAside<T>(
  path: string,
  bytes: Uint8Array,
  place: (temporary: string, tag: string) => Promise<T>,
): Promise<T> {
  const temporary = join(dirname(path), `.${randomUUID()}.tmp`);
  const fd = fs.openSync(temporary, "wx");
  try {
    const tag = await closing(fd, async () => {
      for (let done = 0; done < bytes.length; )
        done +=
          bytes.length < MIN_POOLED_BYTES ? fs.writeSync(fd, bytes, done) : (await write(fd, bytes, done)).bytesWritten;
      // A sync holds up the making of other files, so those of the same commit go first, and share it.
      await setImmediate();
      const synced = fsync(fd);
      const tag = tagOf(fs.fstatSync(fd, { bigint: true }), bytes);
      await synced;
      return tag;
    });
    return await place(temporary, tag);
  } finally {
    if (fs.existsSync(temporary)) await fs.promises.rm(temporary, { force: true });
  }
}

/** Makes the folder's entries survive a power cut. */
export async function syncFolder(path: string): Promise<void> {
  // Windows cannot open a folder, and journals its entries anyway.
  if (isWindows()) return;
  // Some file systems, such as shared mounts, have no way to sync a folder. PostgreSQL and SQLite go on there too.
  await unless(["EINVAL", "EBADF", "ENOTSUP"], closing(fs.openSync(path, "r"), fsync));
}
