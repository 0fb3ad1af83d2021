// Replacing a file, if its content is still what the writer saw.
import { renameSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "@node-rs/crc32";
import { closing, isWindows, openIfThere, readOpenFile, whileInUse } from "./files.ts";
import { withLock } from "./lock.ts";

/** No key starts with a dot, so listings leave it out. */
const LOCK_FILE = ".lock";

export interface Replacement {
  /** The store's folder. */
  readonly root: string;
  readonly key: string;
  readonly temporary: string;
  readonly tag: string;
  readonly signal: AbortSignal | undefined;
}

export function replaceFile(temporary: string, path: string): Promise<true> {
  return whileInUse(() => {
    renameSync(temporary, path);
    return true;
  });
}

/**
 * The lock is on the old file itself, which is what every release locks. Windows renames over no file that is open,
 * so there each key has a byte of one lock file instead, and the old file is closed first.
 */
export async function replaceIfMatch({ root, key, temporary, tag, signal }: Replacement): Promise<boolean> {
  const path = join(root, key);
  const matches = async (fd: number): Promise<boolean> => (await readOpenFile(fd))?.tag === tag;
  if (!isWindows()) {
    const whole = { path, flags: "r+", offset: 0, length: 0 };
    return (await withLock(whole, signal, async (fd) => (await matches(fd)) && replaceFile(temporary, path))) ?? false;
  }
  const byte = { path: join(root, LOCK_FILE), flags: "a+", offset: crc32(key), length: 1 };
  const isReplaced = await withLock(byte, signal, async () => {
    const fd = await whileInUse(() => openIfThere(path, "r"));
    return fd !== undefined && (await closing(fd, matches)) && replaceFile(temporary, path);
  });
  return isReplaced ?? false;
}
