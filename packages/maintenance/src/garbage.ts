// Decides what a sweep may delete of one symbol. Nothing here does I/O.

import { greatest } from "@firn/core/base";
import type { ListedObject } from "@firn/core/stored";
import { type Entry, keptAtFence, type Note, type Ref, rewritesOf, type Span, type Version } from "@firn/core/versions";
import type { Timing } from "./queue/queue.ts";
import type { Inventory, Reach } from "./reach.ts";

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
  const since = entries.filter(({ sequence }) => sequence > fence).flatMap(pagesOf);
  return [...keptAtFence(entries, fence), ...since].map(({ rootPage }) => rootPage);
}

/** The root pages that a commit gave to versions, new or old. */
export function pagesOf(entry: Entry): Pick<Version, "version" | "rootPage">[] {
  return [...(entry.issued ? [entry.issued] : []), ...rewritesOf(entry)];
}

/** The commits above the fence that took a version, or its index, out of use. */
export function freeingAbove(entries: readonly Entry[], fence: number): Entry[] {
  const frees = (entry: Entry): boolean =>
    entry.tombstones.length > 0 || entry.tombstoneAll !== null || rewritesOf(entry).length > 0;
  return entries.filter((entry) => entry.sequence > fence && frees(entry));
}

/** The ids of the chunks that have been finalized. */
export function consumedIn(entries: readonly Entry[]): Set<string> {
  return new Set(entries.flatMap(({ consumed }) => consumed));
}

/** What nothing needs. Above the fence it may be the upload of a commit that is under way, so it waits. */
export function unneeded(
  { stamped, chunks }: Inventory,
  entries: readonly Entry[],
  spans: readonly Span[],
  reach: Reach,
  fence: number,
): { doomed: ListedObject[]; waiting: ListedObject[] } {
  const [log, consumed] = [new Set(spans.map(({ name }) => name)), consumedIn(entries)];
  const loose = stamped.filter(({ folder, name, key, stamp }) =>
    folder === "version" ? !log.has(name) : stamp >= reach.floor && !reach.keys.has(key),
  );
  const spentChunks = chunks.filter(({ id }) => consumed.has(id)).flatMap(({ objects }) => objects);
  return {
    doomed: [...loose.filter(({ stamp }) => stamp < fence), ...spentChunks],
    waiting: loose.filter(({ stamp }) => stamp >= fence),
  };
}
