// Format 2 has no marks for a rename, or for the entries that the copy of a library sends again: it calls both carried.
// This tells them from what stands around them. Nothing here does I/O.
import { CARRIED, type Entry, holdsTable } from "./log.ts";
import { type Stay, staysOf } from "./stays.ts";

/** The `commitId` of a repeated entry, whose own is lost. */
const REPEATED = "repeated";

/** The log, in which each run that a copy has sent again takes the place of all before it. */
export function withRepeatsApplied(log: readonly Entry[]): Entry[] {
  let entries: Entry[] = [];
  let run: Entry[] = [];
  for (const entry of log) {
    if (entry.commitId === CARRIED) {
      run.push(entry);
      continue;
    }
    if (run.length > 0) entries = isRepeat(entries, run, entry) ? restored(entries, run) : [...entries, ...run];
    entries.push(entry);
    run = [];
  }
  return [...entries, ...run];
}

/** Whether a rename that left no record has brought the stay's table. A copy of a symbol is no transaction. */
export function cameUnrecorded({ carried, own }: Stay): boolean {
  const arrival = own.filter(({ transaction }) => transaction !== null && transaction === own[0]!.transaction);
  return carried.length > 0 && arrival.length > 0 && arrival.every(({ movedFrom }) => movedFrom === null);
}

/**
 * Whether such a rename took away the table that the name held after `entry`, and that table has come back. Its history
 * then has the arrival under the other name, which states an older version again at the very time of the delete here.
 */
export function hasReturnedUnrecorded(entry: Entry, { own }: Stay, { carried }: Stay): boolean {
  const departure = own.slice(own.indexOf(entry)).find(({ absent }) => absent);
  return carried.some(({ timeMs, issued }) => timeMs === departure?.timeMs && issued && issued.committedAtMs < timeMs);
}

/** A repeat begins when the log did, and ends as the log stood. A history from another name brings a table where there was none. */
function isRepeat(before: readonly Entry[], run: readonly Entry[], next: Entry): boolean {
  return (
    next.movedFrom === null &&
    before.some(({ timeMs }) => timeMs === run[0]!.timeMs) &&
    holdsTable(before.at(-1)!) === holdsTable(run.at(-1)!)
  );
}

/** A repeat issues only the versions that the copy lacked, and does not say which of its entries had come from another name. */
function restored(before: readonly Entry[], run: readonly Entry[]): Entry[] {
  const keyOf = ({ timeMs, latest }: Entry): string => `${timeMs} ${latest}`;
  const issued = new Map(before.flatMap((entry) => (entry.issued ? [[keyOf(entry), entry.issued]] : [])));
  let entries = run.map(
    (entry): Entry => ({ ...entry, commitId: REPEATED, issued: entry.issued ?? issued.get(keyOf(entry)) ?? null }),
  );
  const stays = staysOf(before);
  if (stays.length === 1) return withDeletedVersions(entries, before);
  for (const [at, stay] of stays.entries()) entries = withArrival(entries, stays[at - 1], stay);
  return entries;
}

/** A repeat does not number the versions that have been deleted since, but the earlier entries do. */
function withDeletedVersions(entries: readonly Entry[], before: readonly Entry[]): Entry[] {
  return entries.flatMap((entry, at) => {
    if (entry.latest !== null || entry.absent) return entry;
    const endMs = entries[at + 1]?.timeMs ?? Infinity;
    return [entry, ...before.filter(({ timeMs, absent }) => !absent && timeMs >= entry.timeMs && timeMs < endMs)];
  });
}

/** Marks the entries that came with the stay's table as carried. A sweep may have merged those at either end, so they are put back. */
function withArrival(entries: Entry[], previous: Stay | undefined, { carried, own: [arrival] }: Stay): Entry[] {
  if (!previous || !arrival || carried.length === 0) return entries;
  // A table that has come back has its times twice, so the search begins at the delete of the one before it.
  const vacant = previous.own.slice(previous.own.findLastIndex(holdsTable) + 1);
  const [ofDelete, ofCarried] = [[...vacant, carried[0]!], carried].map(
    (some) => new Set(some.map(({ timeMs }) => timeMs)),
  );
  const deleted = entries.findIndex(({ timeMs, absent }) => absent && ofDelete!.has(timeMs));
  const start = entries.findIndex(({ timeMs }, at) => at > deleted && ofCarried!.has(timeMs));
  if (start < 0) return entries;
  const { timeMs, knownAtMs, transaction } = arrival;
  const after = entries.findIndex((entry, at) => at > start && entry.timeMs >= timeMs);
  const end = after < 0 ? entries.length : after;
  return [
    ...entries.slice(0, deleted < 0 ? start : deleted),
    ...vacant,
    ...entries.slice(start, end).map((entry) => ({ ...entry, commitId: CARRIED })),
    { ...entries[end - 1]!, issued: null, timeMs, knownAtMs, transaction },
    ...entries.slice(end),
  ];
}
