import { linkSync } from "node:fs";
import { mkdir, readdir, rmdir, stat, unlink } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type * as T from "@firn/core/storage";
import { FirnError, invalid, messageOf, throwIfAborted } from "@firn/core/storage";
import {
  closing,
  hasErrorCode,
  openIfThere,
  readOpenFile,
  syncFolder,
  TEMPORARY,
  unless,
  whileInUse,
  writeAside,
} from "./files.ts";
import { listFolder } from "./listing.ts";
import { loadLocks } from "./lock.ts";
import { replaceFile, replaceIfMatch } from "./swap.ts";

const DELETED_AT_ONCE = 16;

/**
 * Keeps each object as a file, for any number of processes on one machine. An object appears by a rename or a link,
 * so readers take no lock and never see half of one. Nothing is created until the first write.
 */
export class FolderStore implements T.ObjectStore {
  // Not `#private`: a caller may wrap a backend in a Proxy.
  private readonly root: string;
  /** Folders whose own entries this process has synced. */
  private readonly durable = new Set<string>();

  constructor(folder: string) {
    this.root = resolve(folder);
  }

  async get(key: string, { range, into, signal }: T.GetOptions = {}): Promise<T.StoredObject | undefined> {
    throwIfAborted(signal);
    try {
      const fd = await whileInUse(() => openIfThere(this.pathOf(key), "r"));
      return fd === undefined ? undefined : await closing(fd, () => readOpenFile(fd, range, into));
    } catch (error) {
      throw this.explain(`read ${key}`, error);
    }
  }

  async put(key: string, bytes: Uint8Array, options: T.PutOptions = {}): Promise<T.PutResult> {
    const path = this.pathOf(key);
    // Without locks no commit could end, so nothing is written at all.
    await loadLocks();
    for (let tries = 1; ; tries++) {
      throwIfAborted(options.signal);
      let started = false;
      try {
        await this.makeFolder(dirname(path));
        return await writeAside(path, bytes, async (temporary, tag) => {
          started = true;
          return (await place(this.root, key, temporary, options)) ? { written: true, tag } : { written: false };
        });
      } catch (error) {
        // A delete may have just removed the empty folder, or a sweep the temporary file. Either way nothing was placed.
        if (tries === 10 || !hasErrorCode(error, "ENOENT")) throw this.explain(`write ${key}`, error, started);
        this.durable.clear();
      }
    }
  }

  async *list(prefix: string, options: T.ListOptions = {}): AsyncIterable<T.ListedObject> {
    try {
      if (prefix.includes("/")) this.pathOf(prefix.slice(0, prefix.lastIndexOf("/")));
      yield* listFolder(this.root, prefix, options);
    } catch (error) {
      throw this.explain(`list ${prefix || "its files"}`, error);
    }
  }

  async delete(keys: readonly string[], { signal }: T.RequestOptions = {}): Promise<void> {
    const paths = keys.map((key) => this.pathOf(key));
    try {
      for (let start = 0; start < paths.length; start += DELETED_AT_ONCE) {
        throwIfAborted(signal);
        await Promise.all(paths.slice(start, start + DELETED_AT_ONCE).map((path) => unless(["ENOENT"], unlink(path))));
      }
      for (const folder of new Set(paths.map(dirname))) await this.removeIfEmpty(folder);
    } catch (error) {
      throw this.explain(`delete ${keys[0]}`, error);
    }
  }

  async deleteUnfinished(prefix: string, minAgeMs: number, { signal }: T.RequestOptions = {}): Promise<void> {
    const visit = async (folder: string): Promise<void> => {
      throwIfAborted(signal);
      for (const entry of (await unless(["ENOENT"], readdir(folder, { withFileTypes: true }))) ?? []) {
        const path = join(folder, entry.name);
        if (entry.isDirectory()) await visit(path);
        const stats = TEMPORARY.test(entry.name) ? await unless(["ENOENT"], stat(path)) : undefined;
        if (!stats || Date.now() - Math.floor(stats.mtimeMs) < minAgeMs) continue;
        await unless(["ENOENT"], unlink(path));
        await this.removeIfEmpty(folder);
      }
    };
    await visit(this.pathOf(prefix.slice(0, -1))).catch((error: unknown) => {
      throw this.explain(`delete the unfinished files under ${prefix}`, error);
    });
  }

  url(key: string): string {
    return pathToFileURL(this.pathOf(key)).href;
  }

  private pathOf(key: string): string {
    if (/(^|\/)(\.|\/|$)|[\\\0]/.test(key)) throw invalid(`${JSON.stringify(key)} cannot be a key in a folder.`);
    return join(this.root, key);
  }

  /** Another process may have made the folder without syncing it yet, so each process syncs the whole path once. */
  private async makeFolder(folder: string): Promise<void> {
    if (this.durable.has(folder)) return;
    const firstMade = await mkdir(folder, { recursive: true });
    const top = firstMade !== undefined && firstMade.length < this.root.length ? firstMade : this.root;
    const fresh: string[] = [];
    for (let path = folder; path.length >= top.length && path !== dirname(path); path = dirname(path)) {
      if (!this.durable.has(path) || (firstMade !== undefined && path.length >= firstMade.length)) fresh.push(path);
    }
    // The folder above the store may be one that this user cannot read.
    await Promise.all(fresh.map((path) => unless(["EACCES"], syncFolder(dirname(path)))));
    if (this.durable.size > 100_000) this.durable.clear();
    for (const path of fresh) this.durable.add(path);
  }

  /** And likewise its parents. */
  private async removeIfEmpty(folder: string): Promise<void> {
    for (let path = folder; path.length > this.root.length; path = dirname(path)) {
      const [outcome] = await Promise.allSettled([rmdir(path)]);
      if (outcome.status === "rejected") return;
      this.durable.delete(path);
    }
  }

  /** `E_PERMISSION` tells the caller that nothing was written, so it is not given once a file may be in place. */
  private explain(what: string, error: unknown, mayHaveWritten = false): FirnError {
    if (error instanceof FirnError) return error;
    const denied =
      hasErrorCode(error, "EACCES", "EPERM", "EROFS") &&
      !(mayHaveWritten && (error as NodeJS.ErrnoException).syscall === "fsync");
    const noLinks =
      (error as NodeJS.ErrnoException).syscall === "link" && hasErrorCode(error, "EPERM", "ENOTSUP", "ENOSYS");
    const lack = `The file system of ${this.root} has no hard links, which Firn needs.`;
    if (noLinks) return new FirnError("E_UNSUPPORTED_STORE", lack, { cause: error });
    const why = hasErrorCode(error, "ENOSPC", "EDQUOT")
      ? "there is no space left"
      : hasErrorCode(error, "ENOTDIR")
        ? "a file is where a folder should be"
        : messageOf(error);
    return new FirnError(denied ? "E_PERMISSION" : "E_STORAGE", `The folder ${this.root} failed to ${what}: ${why}.`, {
      cause: error,
    });
  }
}

/** Moves a synced file into place if the condition holds, and syncs the folder before it says so. */
async function place(
  root: string,
  key: string,
  temporary: string,
  { condition, signal }: T.PutOptions,
): Promise<boolean> {
  const path = join(root, key);
  let placed: boolean;
  if (!condition) placed = await replaceFile(temporary, path);
  // A link fails if its name is taken, which needs no lock.
  else if (condition.kind === "if-absent") placed = linkIfAbsent(temporary, path);
  else placed = await replaceIfMatch({ root, key, temporary, tag: condition.tag, signal });
  // A sweep may have deleted the object already, and its empty folder with it.
  if (placed) await unless(["ENOENT"], syncFolder(dirname(path)));
  return placed;
}

function linkIfAbsent(temporary: string, path: string): boolean {
  try {
    linkSync(temporary, path);
    return true;
  } catch (error) {
    if (hasErrorCode(error, "EEXIST")) return false;
    throw error;
  }
}
