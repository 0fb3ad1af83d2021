/// <reference path="./fs-native-extensions.d.ts" />
import { fstatSync, statSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { FirnError, throwIfAborted } from "@firn/core/storage";
import { closing, openIfThere } from "./files.ts";

const MAX_WAIT_MS = 30_000;
/** Windows keeps readers out of a locked range, so there it lies far past any content. macOS locks only whole files. */
const [LOCK_OFFSET, LOCK_LENGTH] = process.platform === "win32" ? [2 ** 40, 1] : [0, 0];

/**
 * Runs `use` while holding the kernel's lock on the file at `path`; `undefined` if there is no such file.
 * The kernel frees a dead holder's lock, so a crash blocks nobody, and there is no lock file to leave behind.
 */
export async function withLock<T>(
  path: string,
  signal: AbortSignal | undefined,
  use: (fd: number) => Promise<T>,
): Promise<T | undefined> {
  const { tryLock } = await import("fs-native-extensions");
  const deadline = performance.now() + MAX_WAIT_MS;
  for (let waitMs = 1; performance.now() < deadline; waitMs = Math.min(waitMs * 1.5, 20)) {
    throwIfAborted(signal);
    const fd = openIfThere(path, "r+");
    if (fd === undefined) return undefined;
    // The last holder may have renamed another file into place. A lock on the old one guards nothing.
    const held = await closing(fd, async () =>
      tryLock(fd, LOCK_OFFSET, LOCK_LENGTH) && isAt(fd, path) ? { result: await use(fd) } : undefined,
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
