// An entry's file has its bytes, and then the CRC-32 of its name and those bytes. It is never synced, since the checksum
// catches what a power cut leaves. A trip through the thread pool costs more than a small file does, so only large ones make it.
import * as fs from "node:fs";
import { basename } from "node:path";
import { promisify } from "node:util";
import { fresh } from "@firn/core/base";
import { crc32 } from "@node-rs/crc32";
import { FILE_MODE, isOwn } from "./directory.ts";

const readv = promisify(fs.readv);
const writev = promisify(fs.writev);

export const CHECKSUM_BYTES = 4;
const MIN_POOLED_BYTES = 128 * 1024;

/** `undefined` if it is damaged, or another user's. Throws if it cannot be read. */
export async function readEntry(path: string, into?: Uint8Array): Promise<Uint8Array | undefined> {
  const fd = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
  try {
    const stats = fs.fstatSync(fd);
    const length = stats.size - CHECKSUM_BYTES;
    // The directory may have been removed since it was checked, and made again by someone else.
    if (!isOwn(stats) || length <= 0 || (into && into.length !== length)) return undefined;
    const parts = [into ?? fresh(length), Buffer.alloc(CHECKSUM_BYTES)] as const;
    const read = length < MIN_POOLED_BYTES ? fs.readvSync(fd, parts, 0) : (await readv(fd, parts, 0)).bytesRead;
    if (read !== stats.size || !parts[1].equals(checksumOf(path, parts[0]))) return undefined;
    markUsed(fd);
    return parts[0];
  } finally {
    fs.closeSync(fd);
  }
}

/** Starts a file that `writeEntry` fills. */
export function createEmpty(path: string): void {
  fs.closeSync(fs.openSync(path, "wx", FILE_MODE));
}

/** Fills the temporary file and moves it into place, so that a reader finds a whole entry or none. */
export async function writeEntry(temporary: string, path: string, bytes: Uint8Array): Promise<void> {
  const fd = fs.openSync(temporary, "r+");
  try {
    const parts = [bytes, checksumOf(path, bytes)];
    const isSmall = bytes.length < MIN_POOLED_BYTES;
    const written = isSmall ? fs.writevSync(fd, parts) : (await writev(fd, parts)).bytesWritten;
    if (written < bytes.length + CHECKSUM_BYTES) throw new Error("there is no space for a whole entry");
    markUsed(fd);
  } finally {
    fs.closeSync(fd);
  }
  fs.renameSync(temporary, path);
}

/** A file's time of modification says when it was last used. */
function markUsed(fd: number): void {
  const now = new Date();
  try {
    fs.futimesSync(fd, now, now);
  } catch {
    // On a read-only disk the entry is as good as ever.
  }
}

function checksumOf(path: string, bytes: Uint8Array): Buffer {
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE(crc32(bytes, crc32(basename(path))));
  return checksum;
}
