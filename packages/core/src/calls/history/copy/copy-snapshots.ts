// The snapshots' part in the copy of a library. A copied snapshot's id starts with that of its source library.

import { mapLimited } from "../../../base/async/fan-out.ts";
import { FirnError } from "../../../base/errors.ts";
import { quote, quoteAll } from "../../../base/wording.ts";
import { pinUnderName, recheckRefs } from "../../../versions/pins/pinning.ts";
import {
  firstIdOf,
  isSealed,
  readComplete,
  retire,
  SNAPSHOTS,
  type Snapshot,
  type StoredSnapshot,
} from "../../../versions/pins/snapshot.ts";
import { PinCopier } from "../../catalog/pin-copier.ts";
import type { LibraryCall } from "../../library-call.ts";

const WIDTH = 16;

type Filter = (symbol: string) => boolean;

export function idOfLibrary({ branch, config }: LibraryCall): string {
  return (branch ?? config).id;
}

/** Fails if the target has a snapshot of its own under a name that the copy needs. */
export async function checkSnapshots(
  from: LibraryCall,
  to: LibraryCall,
  snapshots: readonly StoredSnapshot[],
  has: Filter,
): Promise<void> {
  const needed = new Set(wantedOf(snapshots, has).map(({ name }) => name));
  const held = (needed.size > 0 ? await readComplete(to, SNAPSHOTS) : []).filter(({ name }) => needed.has(name));
  for (const { name, snapshot } of held) {
    const source = sourceOf(from, snapshots, snapshot);
    if (source && copyIdOf(from, source) !== snapshot.id && (await isSealed(to, snapshot)))
      throw new FirnError(
        "E_CONFLICT",
        `Rows have been erased from the snapshot ${quote(name)}, which is sealed in the target. Delete it there, and copy again.`,
      );
  }
  const taken = held.filter(({ snapshot }) => !isCopyFrom(from, snapshot));
  if (taken.length === 0) return;
  throw new FirnError(
    "E_CONFLICT",
    `The target has snapshots of its own that are called ${quoteAll(taken.map(({ name }) => name))}. Delete them, or copy into a new library.`,
  );
}

/** Gives the names of those that it has made or deleted. */
export async function copySnapshots(
  from: LibraryCall,
  to: LibraryCall,
  snapshots: readonly StoredSnapshot[],
  has: Filter,
): Promise<string[]> {
  const held = (await readComplete(to, SNAPSHOTS)).filter(({ snapshot }) => isCopyFrom(from, snapshot));
  const idOf = (snapshot: Snapshot): string => copyIdOf(from, snapshot);
  const pins = new PinCopier(from, to);
  const changed = new Set<string>();
  for (const { name, snapshot } of wantedOf(snapshots, has)) {
    const id = idOf(snapshot);
    const copy = held.find((each) => firstIdOf(each.snapshot) === firstIdOf({ id }))?.snapshot;
    const have = new Set(copy?.pins.map(({ symbol }) => symbol));
    const wanted = snapshot.pins.filter(({ symbol }) => has(symbol) || have.has(symbol));
    if (copy?.id === id && wanted.length === have.size) continue;
    await pinUnderName(to, {
      ...snapshot,
      id,
      whole: wanted.length === snapshot.pins.length ? snapshot.whole : false,
      shelf: SNAPSHOTS,
      name,
      choose: () => mapLimited(wanted, WIDTH, (pin) => pins.copy(pin)),
      recheck: (chosen) => recheckRefs(to, chosen, false),
      replaces: (found) => isCopyFrom(from, found),
    });
    changed.add(name);
  }
  const standing = new Set(snapshots.map(({ snapshot }) => idOf(snapshot)));
  for (const stored of held.filter(({ name, snapshot }) => !standing.has(snapshot.id) && !changed.has(name))) {
    // The snapshots were read a while ago, and another copy may have brought a newer one since.
    const now = (await SNAPSHOTS.read(from, stored.name))?.snapshot;
    const isGone = now?.state !== "complete" || idOf(now) !== stored.snapshot.id;
    if (isGone && stored.snapshot.pins.every(({ symbol }) => has(symbol)) && (await retire(to, SNAPSHOTS, stored)))
      changed.add(stored.name);
  }
  return [...changed].sort();
}

/** Whether `copySnapshots` leaves one of the target's snapshots as the source has it, or deletes it. */
export function isKeptUp(
  from: LibraryCall,
  snapshots: readonly StoredSnapshot[],
  has: Filter,
  held: Snapshot,
): boolean {
  return (
    isCopyFrom(from, held) &&
    (sourceOf(from, snapshots, held) !== undefined || held.pins.every(({ symbol }) => has(symbol)))
  );
}

function sourceOf(from: LibraryCall, snapshots: readonly StoredSnapshot[], held: Snapshot): Snapshot | undefined {
  return snapshots.find(({ snapshot }) => firstIdOf({ id: copyIdOf(from, snapshot) }) === firstIdOf(held))?.snapshot;
}

function copyIdOf(from: LibraryCall, { id }: Snapshot): string {
  return `${idOfLibrary(from)}-${id}`;
}

function wantedOf(snapshots: readonly StoredSnapshot[], has: Filter): StoredSnapshot[] {
  return snapshots.filter(
    ({ snapshot }) => snapshot.state === "complete" && snapshot.pins.some(({ symbol }) => has(symbol)),
  );
}

function isCopyFrom(from: LibraryCall, { id }: Snapshot): boolean {
  return id.startsWith(`${idOfLibrary(from)}-`);
}
