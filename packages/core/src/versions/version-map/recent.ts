// The ref's copy of the last changes in its log, which answers for the recent past without a version key. Nothing here does I/O.
import { changesVersions, type Entry, entryBytes, isOwnChange, rewritesOf } from "./log.ts";

/** Every reader of the ref pays for the copy, and every commit writes it again. */
const MAX_ENTRIES = 8;
const MAX_BYTES = 4096;

/**
 * `tail` is the end of a log, with or without its idle entries.
 * INVARIANT: no entry that bears on versions is missing after the first that this gives.
 */
export function recentOf(tail: readonly Entry[]): Entry[] {
  const recent: Entry[] = [];
  let bytes = 0;
  for (let at = tail.length - 1; at >= 0 && recent.length < MAX_ENTRIES; at--) {
    const entry = tail[at]!;
    if (isIdle(entry, tail[at - 1])) continue;
    bytes += entryBytes(entry);
    if (bytes > MAX_BYTES || !(isOwnChange(entry) || entry.rewrite)) break;
    recent.push(entry);
  }
  return recent.reverse();
}

/** The number of the first version that these entries make. Those from it on are all theirs. */
export function firstMadeIn(recent: readonly Entry[]): number {
  return recent.find(({ issued, operation }) => issued && operation === null)?.issued?.version ?? Infinity;
}

/** Such as the entry of a sweep, or of the commit that puts an intent into the ref. */
function isIdle(entry: Entry, previous: Entry | undefined): boolean {
  const hasEffect =
    changesVersions(entry) || rewritesOf(entry).length > 0 || entry.revivedFrom !== null || entry.movedTo;
  return !hasEffect && entry.latest === previous?.latest && entry.absent === previous.absent;
}
