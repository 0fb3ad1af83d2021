// A symbol's history, as one entry for each commit, and what follows from it. Nothing here does I/O.
import { sum } from "../base/lists.ts";
import { int, list, nullable, type Shaped, sinceFormat2, storedAs, struct, text } from "../codec/shapes.ts";

export const VERSION = struct({
  version: int,
  /** The name of the root of its tree of index pages. */
  rootPage: storedAs("index", text),
  rows: int,
  committedAtMs: int,
  knownAtMs: int,
  operation: text,
  message: nullable(text),
  author: sinceFormat2(nullable(text), null),
});
export type Version = Shaped<typeof VERSION>;

export const ENTRY = struct({
  sequence: int,
  commitId: text,
  /** Later than that of every earlier commit that issued or deleted a version, whatever the clocks said. */
  timeMs: int,
  /** Its own. The version that it issues may have inherited a later one. */
  knownAtMs: int,
  /** What a plain read returned after this commit. Null: nothing, or a version that a sweep has since forgotten. */
  latest: nullable(int),
  issued: nullable(VERSION),
  /** Gives a version another index over the same rows. */
  rewrite: nullable(struct({ version: int, rootPage: storedAs("index", text) })),
  tombstones: list(int),
  /** Deletes every version up to this one. */
  tombstoneAll: nullable(int),
  /** The ids of staged chunks that must never be used again. */
  consumed: list(text),
  /** Where a sweep raised the fence to. */
  fence: nullable(int),
  /** The committed transaction that this commit applies. */
  transaction: sinceFormat2(nullable(text), null),
  /** These two are null where the version that it issues has the same. */
  author: sinceFormat2(nullable(text), null),
  message: sinceFormat2(nullable(text), null),
});
export type Entry = Shaped<typeof ENTRY>;

/** What a commit does, and on whose behalf. */
export type Effects = Omit<Entry, "sequence" | "commitId" | "timeMs" | "knownAtMs" | "latest">;

export const NO_EFFECTS: Effects = {
  issued: null,
  rewrite: null,
  tombstones: [],
  tombstoneAll: null,
  consumed: [],
  fence: null,
  transaction: null,
  author: null,
  message: null,
};

export function changesVersions({
  issued,
  tombstones,
  tombstoneAll,
}: Pick<Effects, "issued" | "tombstones" | "tombstoneAll">): boolean {
  return issued !== null || tombstones.length > 0 || tombstoneAll !== null;
}

/**
 * The versions that are live after these entries, oldest first, each with its newest index. A version is known no earlier
 * than a live one before it, so a time that it only inherited goes with the version that it came from.
 */
export function liveVersions(entries: readonly Entry[]): Version[] {
  const live = new Map<number, Version>();
  let deletedThrough = -1;
  for (const { issued, knownAtMs, rewrite, tombstones, tombstoneAll } of entries) {
    if (issued) live.set(issued.version, issued.knownAtMs > knownAtMs ? { ...issued, knownAtMs } : issued);
    const rewritten = rewrite && live.get(rewrite.version);
    if (rewritten) live.set(rewrite.version, { ...rewritten, rootPage: rewrite.rootPage });
    for (const version of tombstones) live.delete(version);
    deletedThrough = Math.max(deletedThrough, tombstoneAll ?? -1);
  }
  let knownAtMs = Number.NEGATIVE_INFINITY;
  return [...live.values()]
    .filter(({ version }) => version > deletedThrough)
    .map((version) => {
      knownAtMs = Math.max(knownAtMs, version.knownAtMs);
      return version.knownAtMs === knownAtMs ? version : { ...version, knownAtMs };
    });
}

/** The last commit that was known by a time, given the whole log. */
export function lastKnownBy(entries: readonly Entry[], ms: number): Entry | undefined {
  const unknown = liveVersions(entries).find(({ knownAtMs }) => knownAtMs > ms);
  const end = unknown ? entries.findIndex(({ issued }) => issued?.version === unknown.version) : entries.length;
  return entries.slice(0, end).findLast(({ knownAtMs }) => knownAtMs <= ms);
}

/** Roughly what an entry adds to a version key. */
export function entryBytes({ issued, message, tombstones, consumed }: Entry): number {
  const messages = (issued?.message?.length ?? 0) + (message?.length ?? 0);
  return 200 + messages + 8 * tombstones.length + sum(consumed, (id) => id.length + 4);
}

/**
 * Drops what no reader can ask for any more: versions that a commit at or below `fence` deleted, and those commits'
 * tombstones. Which versions are live does not change, a time at which a dropped version was the latest stays an error,
 * and no consumed chunk is forgotten. Entries above the fence stay as they are.
 */
export function forget(entries: readonly Entry[], fence: number, maxEntryBytes: number): Entry[] {
  const old = entries.filter(({ sequence }) => sequence <= fence);
  const live = new Map(liveVersions(old).map((version) => [version.version, version]));
  const kept: { entry: Entry; consumed: string[]; bytes: number }[] = [];
  for (const whole of old) {
    const issued = (whole.issued && live.get(whole.issued.version)) ?? null;
    const latest = whole.latest !== null && live.has(whole.latest) ? whole.latest : null;
    // A version that pruned keeps saying so, which lets a watch go on from the one before it.
    const ofVersion = { issued, tombstoneAll: issued && whole.tombstoneAll, message: issued && whole.message };
    // An entry that stays must still say which transaction it applied, since that one's owner may look here.
    const entry = { ...whole, ...NO_EFFECTS, ...ofVersion, latest, transaction: whole.transaction };
    const previous = kept.at(-1);
    const bytes = entryBytes(whole) - entryBytes({ ...whole, consumed: [] });
    if (previous && !issued && previous.entry.latest === latest && previous.bytes + bytes <= maxEntryBytes) {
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
  return [...kept.map(({ entry, consumed }) => ({ ...entry, consumed })), ...entries.slice(old.length)];
}
