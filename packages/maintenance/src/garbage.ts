// Decides what a sweep may delete of one symbol. Nothing here does I/O.

import { greatest } from "@firn/core/base";
import type { ListedObject } from "@firn/core/stored";
import { type Entry, keptAtFence, type Note, type Ref, rewritesOf } from "@firn/core/versions";
import type { Timing } from "./queue/queue.ts";
import type { Inventory } from "./reach.ts";

/**
 * The sequence of the newest swap that is older than the grace period; with no grace, that of the sweep's own.
 * A swap dated in the future shows no age, but an old note that saw it does.
 */
export function fenceFor(
  ref: Ref,
  entries: readonly Entry[],
  notes: readonly (Note & { timeMs: number })[],
  { nowMs, graceMs }: Timing,
): number {
  if (graceMs === 0) return ref.sequence + 1;
  const seen = greatest(notes, ({ timeMs, sequence }) => (timeMs <= nowMs - graceMs ? sequence : 0));
  // A commit that brings in a history has older entries before its own, which tell nothing of its age.
  const commits = entries.filter(({ sequence }, at) => entries[at + 1]?.sequence !== sequence);
  return (
    commits.findLast(({ timeMs, sequence }) => timeMs <= nowMs - graceMs || (timeMs > nowMs && sequence <= seen))
      ?.sequence ?? 0
  );
}

/** The root pages of the versions that were live at the fence, or have been since. */
export function rootsAbove(entries: readonly Entry[], fence: number): string[] {
  const since = entries
    .filter(({ sequence }) => sequence > fence)
    .flatMap((entry) => [...(entry.issued ? [entry.issued] : []), ...rewritesOf(entry)]);
  return [...keptAtFence(entries, fence), ...since].map(({ rootPage }) => rootPage);
}

/** Whether the commit took a version, or its index, out of use. */
export function frees(entry: Entry): boolean {
  return entry.tombstones.length > 0 || entry.tombstoneAll !== null || rewritesOf(entry).length > 0;
}

export interface Needed {
  /** The names of version keys. */
  readonly spans: ReadonlySet<string>;
  /** The keys of index pages and segments. It says nothing about those below `floor`. */
  readonly reached: ReadonlySet<string>;
  readonly floor: number;
  readonly consumed: ReadonlySet<string>;
}

/** What nothing needs. Above the fence it may be the upload of a commit that is under way, so it waits. */
export function unneeded(
  { stamped, chunks }: Inventory,
  needed: Needed,
  fence: number,
): { doomed: ListedObject[]; waiting: ListedObject[] } {
  const loose = stamped.filter(({ folder, name, key, stamp }) =>
    folder === "version" ? !needed.spans.has(name) : stamp >= needed.floor && !needed.reached.has(key),
  );
  const spentChunks = chunks.filter(({ id }) => needed.consumed.has(id)).flatMap(({ objects }) => objects);
  return {
    doomed: [...loose.filter(({ stamp }) => stamp < fence), ...spentChunks],
    waiting: loose.filter(({ stamp }) => stamp >= fence),
  };
}
