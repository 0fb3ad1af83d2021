/// <reference path="./fs-native-extensions.d.ts" />
import { fstatSync, statSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { FirnError, throwIfAborted } from "@firn/core/storage";
import { closing, openIfThere } from "./files.ts";

const MAX_WAIT_MS = 30_000;

/** A length of 0 is the whole file, which is all that macOS can lock. */
export interface LockRange {
  readonly path: string;
  readonly flags: string;
  readonly offset: number;
  readonly length: number;
}

let locks: Promise<typeof import("fs-native-extensions")> | undefined;

/** It is a native addon, which some platforms lack. */
export function loadLocks(): Promise<typeof import("fs-native-extensions")> {
  locks ??= import("fs-native-extensions").catch((cause: unknown) => {
    throw new FirnError(
      "E_UNSUPPORTED_STORE",
      "Writing to a folder takes file locks, and the package fs-native-extensions did not load. It has no build for " +
        "Alpine: use an image with glibc, such as node:slim, or a store on S3. In a bundle, mark it as external.",
      { cause },
    );
  });
  return locks;
}

/**
 * Runs `use` while holding the kernel's lock on the file at `path`; `undefined` if there is no such file.
 * The kernel frees a dead holder's lock, so a crash blocks nobody, and there is no lock file to leave behind.
 */
export async function withLock<T>(
  { path, flags, offset, length }: LockRange,
  signal: AbortSignal | undefined,
  use: (fd: number) => Promise<T>,
): Promise<T | undefined> {
  const { tryLock } = await loadLocks();
  const deadline = performance.now() + MAX_WAIT_MS;
  for (let waitMs = 1; performance.now() < deadline; waitMs = Math.min(waitMs * 1.5, 20)) {
    throwIfAborted(signal);
    const fd = openIfThere(path, flags);
    if (fd === undefined) return undefined;
    // The last holder may have renamed another file into place. A lock on the old one guards nothing.
    const held = await closing(fd, async () =>
      tryLock(fd, offset, length) && isAt(fd, path) ? { result: await use(fd) } : undefined,
    );
    if (held) return held.result;
    // Waiting in the kernel would tie up a thread that the holder may need.
    await setTimeout(waitMs);
  }
  throw new FirnError(
    "E_STORAGE",
    `Another process has held the lock on ${path} for ${MAX_WAIT_MS / 1000} s. It may be suspended.`,
  );
}

function isAt(fd: number, path: string): boolean {
  return fstatSync(fd, { bigint: true }).ino === statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;
}
