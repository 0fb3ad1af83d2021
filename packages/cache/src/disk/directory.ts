// Where a cache's files lie, and whose they are. The user's directory may hold anything else, so the cache keeps to a folder
// of its own, and even there it counts and deletes only the names that it gives.
import { createHash, randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { join, resolve } from "node:path";
import { type CacheKey, FirnError, invalid, quote } from "@firn/core/base";
import type { Kind } from "../eviction.ts";

/** The number changes with the layout of the folder or of its files. */
const OWN_FOLDER = "firn-cache.1";
const ENTRY = /^[0-9a-f]{40}\.(rows|summary)$/;
const TEMPORARY = /^(\d+)-(\d+)-[0-9a-f-]{36}\.tmp$/;

export const FILE_MODE = 0o600;
const FOLDER_MODE = 0o700;

export class Directory {
  /** The user's, as an absolute path. */
  readonly path: string;
  readonly entries: string;
  /** Entries that are being written. */
  readonly temporaries: string;
  readonly ledger: string;
  readonly #folders: readonly string[];

  constructor(dir: string) {
    this.path = resolve(dir);
    const own = join(this.path, OWN_FOLDER);
    this.entries = join(own, "entries");
    this.temporaries = join(own, "temporary");
    this.ledger = join(own, "ledger");
    this.#folders = [this.path, own, this.entries, this.temporaries];
  }

  /** Makes what is missing. It throws a `FirnError` for a directory that must not be used, and else the system's error. */
  make(): void {
    for (const folder of this.#folders) {
      if (this.#isThere(folder)) continue;
      fs.mkdirSync(folder, { recursive: true, mode: FOLDER_MODE });
      // Someone else may have made it first.
      this.#isThere(folder);
    }
  }

  /** Whether the cache's own folder is there. Throws as `make` does. */
  exists(): boolean {
    return this.#folders.slice(0, 2).every((folder) => this.#isThere(folder));
  }

  /** Its name says who writes it, and the room that it will take. */
  newTemporary(blocks: number): string {
    return join(this.temporaries, `${process.pid}-${blocks}-${randomUUID()}.tmp`);
  }

  /** Whoever can write to the cache decides what reads give. */
  #isThere(folder: string): boolean {
    const isUsers = folder === this.path;
    const stats = statsOf(folder, isUsers ? fs.statSync : fs.lstatSync);
    if (!stats) return false;
    if (!stats.isDirectory()) throw notADirectory(folder);
    const problem = !isOwn(stats)
      ? "belongs to another user. Choose one of your own"
      : process.getuid &&
        stats.mode & 0o022 &&
        "can be written by other users. Choose another, or run `chmod go-w` on it";
    if (problem) throw new FirnError("E_PERMISSION", `The cache's directory ${quote(folder)} ${problem}.`);
    if (process.getuid && !isUsers && stats.mode & 0o077) fs.chmodSync(folder, FOLDER_MODE);
    return true;
  }
}

/** It shows nothing of the key, which has a symbol's name. */
export function entryName({ kind, name }: CacheKey): string {
  return `${createHash("sha256").update(name).digest("hex").slice(0, 40)}.${kind}`;
}

/** `undefined` if it is no entry's name. */
export function kindOfEntry(name: string): Kind | undefined {
  return ENTRY.exec(name)?.[1] as Kind | undefined;
}

/** `undefined` if it is no temporary file's name. */
export function parseTemporary(name: string): { pid: number; blocks: number } | undefined {
  const match = TEMPORARY.exec(name);
  return match ? { pid: Number(match[1]), blocks: Number(match[2]) } : undefined;
}

/** Windows has no user ids. There, a directory's access list is all that protects it. */
export function isOwn({ uid }: fs.Stats): boolean {
  return !process.geteuid || uid === process.geteuid();
}

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

function statsOf(path: string, stat: (path: string) => fs.Stats): fs.Stats | undefined {
  try {
    return stat(path);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw codeOf(error) === "ENOTDIR" ? notADirectory(path) : error;
  }
}

function notADirectory(path: string): FirnError {
  return invalid(`The cache needs a directory at ${quote(path)}, but a file or a link is in the way.`);
}
