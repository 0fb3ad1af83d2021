import { rm } from "node:fs/promises";
import { type Pace, throwIfAborted } from "@firn/core/base";
import { Directory } from "./directory.ts";
import { Ledger } from "./ledger.ts";
import { clearLeftovers, entriesIn } from "./survey.ts";

/** Deletes the entries, and counts them. The folders stay, since other processes may be using them. */
export async function clearDirectory(
  dir: string,
  pace: Pace,
  signal: AbortSignal | undefined,
): Promise<{ entries: number; bytes: number }> {
  const directory = new Directory(dir);
  const cleared = { entries: 0, bytes: 0 };
  if (!directory.exists()) return cleared;
  directory.make();
  clearLeftovers(directory);
  for await (const { path, bytes } of entriesIn(directory, pace)) {
    throwIfAborted(signal);
    await rm(path, { force: true });
    cleared.entries++;
    cleared.bytes += bytes;
  }
  new Ledger(directory.ledger).remove();
  return cleared;
}
