// A symbol's history, as one entry for each commit, and what follows from it. Nothing here does I/O.
import { sum } from "../../base/lists.ts";
import { flag, int, list, nullable, type Shaped, since, struct, text } from "../../rows/codec/record/shapes.ts";

/** Who made the versions of a branch that a merge has folded into one, and why. */
export const MERGED = since(3, list(struct({ author: nullable(text), message: nullable(text) })), []);

export const VERSION = struct({
  version: int,
  /** The name of the root of its tree of index pages. */
  rootPage: text,
  rows: int,
  committedAtMs: int,
  knownAtMs: int,
  operation: text,
  message: nullable(text),
  author: since(2, nullable(text), null),
  /** See `versionId`. */
  id: since(3, nullable(text), null),
  merged: MERGED,
});
export type Version = Shaped<typeof VERSION>;

/** What a version keeps through copies, renames and compactions, and shares with no other. Its number does not do that. */
export function versionId({ id, version, committedAtMs, rows }: Version): string {
  return id ?? `${version}-${committedAtMs}-${rows}`;
}

export function isSameVersion(a: Version | null | undefined, b: Version | null | undefined): boolean {
  return (a && versionId(a)) === (b && versionId(b)) || (!a && !b);
}

/** A rename, as the old name records it. `through` is the last version that left. */
const MOVE = struct({ id: text, symbol: text, through: int });
export type Move = Shaped<typeof MOVE>;

/** A table that has taken the place of one with rows that are now erased. */
export const ERASED_TABLE = { rootPage: text, rows: int };

const ERASURE = struct({
  /** How many it reports. If none, the entry is no event of the log. */
  rows: int,
  /** Live versions, and deleted ones that could come back. */
  rewrites: list(struct({ version: int, ...ERASED_TABLE })),
  /** No delete up to this entry can be undone any more. */
  bars: flag,
});
export type Erasure = Shaped<typeof ERASURE>;

/** The effects that format 3 has added, to an entry and to an intent alike. */
export const LATER_EFFECTS = {
  /** Its `tombstoneAll` deletes the symbol, though a version follows in the same commit. */
  clears: since(3, flag, false),
  movedTo: since(3, nullable(MOVE), null),
  /** The id of the move that has brought the history before this entry, or that an undelete takes back. */
  movedFrom: since(3, nullable(text), null),
  erasure: since(3, nullable(ERASURE), null),
};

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
  rewrite: nullable(struct({ version: int, rootPage: text })),
  tombstones: list(int),
  /** Deletes every version up to this one. */
  tombstoneAll: nullable(int),
  /** The ids of staged chunks that must never be used again. */
  consumed: list(text),
  /** Where a sweep raised the fence to. */
  fence: nullable(int),
  /** The committed transaction that this commit applies. */
  transaction: since(2, nullable(text), null),
  /** These two are null where the version that it issues has the same. */
  author: since(2, nullable(text), null),
  message: since(2, nullable(text), null),
  /** Whether the symbol had no live version after it. Unlike a null `latest`, it says so even once a sweep has been. */
  absent: since(2, flag, false),
  /** Takes back every earlier `tombstoneAll` from this version on. */
  revivedFrom: since(2, nullable(int), null),
  /** Set if it makes no version of its own. `issued` then only states the latest one again. */
  operation: since(2, nullable(text), null),
  ...LATER_EFFECTS,
  /** Set by the copy of a library on entries that it sends again. They take the place of all before them. */
  repeated: since(3, flag, false),
});
export type Entry = Shaped<typeof ENTRY>;

/** The `commitId` of the entries that a rename or a copy has brought from another symbol. */
export const CARRIED = "carried";
/** The `commitId` of the entry that gives a symbol on a branch its first version. */
export const PINNED = "pinned";

/** What a commit does, and on whose behalf. */
export type Effects = Omit<Entry, "sequence" | "commitId" | "timeMs" | "knownAtMs" | "latest" | "absent" | "repeated">;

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
  revivedFrom: null,
  operation: null,
  clears: false,
  movedTo: null,
  movedFrom: null,
  erasure: null,
};

/** An entry that does nothing, but for its place in the log. */
export const BLANK = { ...NO_EFFECTS, repeated: false };

export function changesVersions({
  issued,
  tombstones,
  tombstoneAll,
  erasure,
}: Pick<Effects, "issued" | "tombstones" | "tombstoneAll" | "erasure">): boolean {
  return issued !== null || tombstones.length > 0 || tombstoneAll !== null || Boolean(erasure?.rows);
}

/** The versions that a compaction or an erasure gives another root page. */
export function rewritesOf({ rewrite, erasure }: Partial<Effects>): readonly Rewrite[] {
  return rewrite ? [rewrite] : (erasure?.rewrites ?? []);
}

type Rewrite = Pick<Version, "version" | "rootPage"> & { readonly rows?: number };

/** It keeps its number, its times and its id, which in older data follows from its rows. */
export function rewritten(version: Version, { rootPage, rows = version.rows }: Omit<Rewrite, "version">): Version {
  return { ...version, rootPage, rows, id: rows === version.rows ? version.id : versionId(version) };
}

/** Changes `versions`, which are by their numbers. */
export function applyRewrites(versions: Map<number, Version>, entry: Entry): void {
  for (const rewrite of rewritesOf(entry)) {
    const version = versions.get(rewrite.version);
    if (version) versions.set(rewrite.version, rewritten(version, rewrite));
  }
}

/**
 * The versions that are live after these entries, oldest first, each with its newest index. A version is known no earlier
 * than a live one before it, so a time that it only inherited goes with the version that it came from.
 */
export function liveVersions(entries: readonly Entry[]): Version[] {
  const live = new Map<number, Version>();
  let deletedThrough = -1;
  for (const entry of entries) {
    const { issued, knownAtMs, tombstones } = entry;
    if (issued) live.set(issued.version, issued.knownAtMs > knownAtMs ? { ...issued, knownAtMs } : issued);
    applyRewrites(live, entry);
    for (const version of tombstones) live.delete(version);
    deletedThrough = deletedThroughAfter(deletedThrough, entry);
  }
  let knownAtMs = Number.NEGATIVE_INFINITY;
  return [...live.values()]
    .filter(({ version }) => version > deletedThrough)
    .sort((a, b) => a.version - b.version)
    .map((version) => {
      knownAtMs = Math.max(knownAtMs, version.knownAtMs);
      return version.knownAtMs === knownAtMs ? version : { ...version, knownAtMs };
    });
}

export function deletedThroughAfter(before: number, { tombstoneAll, revivedFrom }: Effects): number {
  return revivedFrom === null ? Math.max(before, tombstoneAll ?? -1) : Math.min(before, revivedFrom - 1);
}

/** Whether it changed the symbol under this name, and on this branch. */
export function isOwnChange(entry: Entry): boolean {
  return changesVersions(entry) && !entry.repeated && entry.commitId !== CARRIED && entry.commitId !== PINNED;
}

export function deletesSymbol({ tombstoneAll, latest, clears }: Entry): boolean {
  return tombstoneAll !== null && (latest === null || clears);
}

/** Whether the symbol had a live version after it. An entry of format 1 says so only by its effects. */
export function holdsTable(entry: Entry): boolean {
  return !entry.absent && (entry.clears || entry.latest !== null || entry.tombstoneAll === null);
}

/** Such an entry may bear the `knownAt` of a transaction that only read or pruned the symbol, which dates no version. */
export function tellsNothingNew({ issued, latest, absent }: Entry, previous: Entry | undefined): boolean {
  return !issued && (latest !== null || absent) && latest === previous?.latest && absent === previous.absent;
}

/** Roughly what an entry adds to a version key. */
export function entryBytes({ issued, message, tombstones, consumed, erasure }: Entry): number {
  const messages =
    (issued?.message?.length ?? 0) +
    (message?.length ?? 0) +
    sum(issued?.merged ?? [], (each) => 40 + (each.message?.length ?? 0));
  return (
    200 + messages + 8 * tombstones.length + 50 * (erasure?.rewrites.length ?? 0) + sum(consumed, (id) => id.length + 4)
  );
}
