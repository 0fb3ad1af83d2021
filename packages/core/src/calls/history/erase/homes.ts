// The names under which a symbol's table may have left rows: its own, and those that it had before it was renamed.

import { mapLimited } from "../../../base/async/fan-out.ts";
import { cameUnrecorded } from "../../../versions/version-map/format-2-logs.ts";
import type { Entry, Version } from "../../../versions/version-map/log.ts";
import { deletesSymbol, liveVersions, versionId } from "../../../versions/version-map/log.ts";
import type { Base } from "../../../versions/version-map/ref.ts";
import { Timeline } from "../../../versions/version-map/timeline.ts";
import type { LibraryCall, SymbolCall } from "../../library-call.ts";
import { onSymbol } from "../../library-call.ts";
import { takeCut } from "../../read/cut.ts";
import { recoverable } from "../../read/past.ts";
import { withRef } from "../../read/view.ts";

const WIDTH = 32;

export interface Home {
  readonly call: SymbolCall;
  readonly base: Base;
  readonly entries: readonly Entry[];
  /** Whether a version that lies under this name, or that is pinned under it, is one of the table's. */
  has(version: Version): boolean;
  /** Whether the chunks that are staged here count too. */
  readonly hasChunks: boolean;
}

/** The live versions, and the deleted ones that a call could still bring back. */
export function versionsWithin(base: Base, entries: readonly Entry[]): Version[] {
  const deleted = entries.filter(deletesSymbol).flatMap((deletion) => recoverable(base, entries, deletion));
  return [...new Map([...deleted, ...liveVersions(entries)].map((each) => [each.version, each])).values()];
}

/** The symbol's own comes first. */
export async function homesOf(call: SymbolCall): Promise<Home[]> {
  const own = await homeAt(call);
  const { stays } = new Timeline(own.entries);
  if (!own.entries.some(({ movedFrom }) => movedFrom) && !stays.some(cameUnrecorded)) return [own];
  // Only the old name says where a table went, so the logs of all the symbols that have been deleted are searched.
  const views = (await takeCut(call, { forRows: false })).all();
  const deleted = views.filter(({ symbol, ref }) => symbol !== call.symbol && ref.deletedThrough >= 0);
  const others = await mapLimited(deleted, WIDTH, ({ symbol }) => homeAt(onSymbol(call, symbol)));
  const ids = new Set(own.entries.flatMap(({ issued }) => (issued ? versionId(issued) : [])));
  const arrivals = new Set(own.entries.flatMap(({ movedFrom }) => movedFrom ?? []));
  const found = new Map<string, Home>();
  // The loop also meets the names that it adds, since format 2 records only the last rename in each log.
  const passed = [own];
  for (const { entries } of passed) {
    for (const {
      own: [arrival],
    } of new Timeline(entries).stays.filter(cameUnrecorded))
      arrivals.add(arrival!.transaction!);
    for (const other of others) {
      const stretches = departuresOf(other.entries).filter(({ id }) => arrivals.has(id));
      if (stretches.length === 0) continue;
      // What the name got after the last departure is another table's, even if that table once passed through here.
      const has = (each: Version): boolean =>
        (ids.has(versionId(each)) && stretches.some(({ through }) => each.version <= through)) ||
        stretches.some(({ after, through }) => each.version > after && each.version <= through);
      if (!passed.includes(other)) passed.push(other);
      found.set(other.call.symbol, { ...other, has, hasChunks: !other.base.ref.latest });
    }
  }
  return [own, ...found.values()];
}

/** On a branch: these names, and all to which it has renamed their tables. */
export async function homesOnBranch(branch: LibraryCall, names: readonly string[]): Promise<Home[]> {
  const homes: Home[] = [];
  const open = new Set(names);
  for (const name of open) {
    homes.push(await homeAt(onSymbol(branch, name)));
    for (const { movedTo } of homes.at(-1)!.entries) if (movedTo) open.add(movedTo.symbol);
  }
  return homes;
}

function homeAt(call: SymbolCall): Promise<Home> {
  return withRef(call, async (base, log) => ({
    call,
    base,
    entries: await log.entries(base),
    has: () => true,
    hasChunks: true,
  }));
}

/**
 * The versions that each rename took away, by the rename's id. One of format 2 has no id but that of its transaction.
 * A rename that an undelete has taken back has left two tables, which are as separate as copies.
 */
function departuresOf(log: readonly Entry[]): { id: string; after: number; through: number }[] {
  const moves = new Timeline(log).stays.flatMap(({ movedTo }) => movedTo ?? []);
  const unrecorded = log.filter((entry) => deletesSymbol(entry) && entry.transaction && !entry.movedTo);
  return [
    ...moves.map(({ id, through }, at) => ({ id, after: moves[at - 1]?.through ?? -1, through })),
    ...unrecorded.map(({ transaction, tombstoneAll }) => ({ id: transaction!, after: -1, through: tombstoneAll! })),
  ];
}
