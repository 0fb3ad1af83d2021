// Shortening a log to what can still be asked of it. Nothing here does I/O.
import { CARRIED, type Entry, entryBytes, liveVersions, NO_EFFECTS, tellsNothingNew, type Version } from "./log.ts";

/** The versions that were live at a fence, and those that were not but have been undeleted since. */
export function keptAtFence(entries: readonly Entry[], fence: number): Version[] {
  const liveAt = (last: number): Version[] => liveVersions(entries.filter(({ sequence }) => sequence <= last));
  const revivals = entries.filter(({ sequence, revivedFrom }) => sequence > fence && revivedFrom !== null);
  return [...revivals.flatMap(({ sequence }) => liveAt(sequence)), ...liveAt(fence)];
}

/** Drops the versions that a commit at or below `fence` deleted for good. Entries above the fence stay as they are. */
export function forget(entries: readonly Entry[], fence: number, maxEntryBytes: number): Entry[] {
  const old = entries.filter(({ sequence }) => sequence <= fence);
  const kept = new Map(keptAtFence(entries, fence).map((version) => [version.version, version]));
  return [...condense(old, kept, maxEntryBytes), ...entries.slice(old.length)];
}

/**
 * A log that issues only the versions of `live`, and has no tombstones. A time at which another version was the latest
 * stays an error, and no consumed chunk is forgotten. `live` may give a version another number.
 */
export function condense(
  entries: readonly Entry[],
  live: ReadonlyMap<number, Version>,
  maxEntryBytes: number,
): Entry[] {
  const oldest = [...live.keys()].reduce((least, version) => Math.min(least, version), Infinity);
  const kept: { entry: Entry; consumed: string[]; bytes: number }[] = [];
  for (const [at, whole] of entries.entries()) {
    const issued = (whole.issued && live.get(whole.issued.version)) ?? null;
    const latest = live.get(whole.latest ?? -1)?.version ?? null;
    const { transaction, tombstoneAll, author, message, operation, movedTo, movedFrom } = whole;
    // A version that pruned keeps saying so, which lets a watch go on from the one before it.
    const pruned = tombstoneAll !== null && tombstoneAll < oldest ? tombstoneAll : null;
    const ofVersion = issued && { issued, tombstoneAll: pruned, author, message, operation };
    // An entry that stays must still say which transaction it applied, since that one's owner may look here.
    // The record of a move stays for good, since it is all that leads from the old name's past to the table.
    // So does the record that rows were erased. What that did to the versions is in `live`.
    const erased = whole.erasure?.rows
      ? { erasure: { ...whole.erasure, rewrites: [], bars: false }, author, message }
      : null;
    const entry = { ...whole, ...NO_EFFECTS, ...ofVersion, ...erased, latest, transaction, movedTo, movedFrom };
    const previous = kept.at(-1);
    if (tellsNothingNew(whole, entries[at - 1])) entry.knownAtMs = Math.max(entry.knownAtMs, previous!.entry.knownAtMs);
    const bytes = entryBytes(whole) - entryBytes({ ...whole, consumed: [] });
    if (
      previous &&
      !issued &&
      !erased &&
      !movedTo &&
      !movedFrom &&
      answersAlike(previous.entry, entry) &&
      previous.bytes + bytes <= maxEntryBytes
    ) {
      const { timeMs, knownAtMs } = previous.entry;
      previous.entry = {
        ...previous.entry,
        timeMs: Math.min(timeMs, entry.timeMs),
        knownAtMs: Math.min(knownAtMs, entry.knownAtMs),
      };
      for (const id of whole.consumed) previous.consumed.push(id);
      previous.bytes += bytes;
    } else kept.push({ entry, consumed: [...whole.consumed], bytes });
  }
  return kept.map(({ entry, consumed }) => ({ ...entry, consumed }));
}

function answersAlike(a: Entry, b: Entry): boolean {
  const isOfOneKind = a.repeated === b.repeated && (a.commitId === CARRIED) === (b.commitId === CARRIED);
  return a.latest === b.latest && a.absent === b.absent && isOfOneKind;
}
