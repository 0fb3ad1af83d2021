// A snapshot as it is stored. Its key is never removed: deleting swaps it to a state that says so.

import { mapLimited } from "../../base/async/fan-out.ts";
import { FirnError, messageOf } from "../../base/errors.ts";
import { say, see } from "../../base/hints.ts";
import type { Random } from "../../base/runtime.ts";
import { quote } from "../../base/wording.ts";
import { LENGTH_MODULUS, RecordKind } from "../../rows/codec/record/record.ts";
import { flag, int, list, nullable, oneOf, type Shaped, since, struct, text } from "../../rows/codec/record/shapes.ts";
import type { Call } from "../../storage/call.ts";
import { nameInKey, sealPrefix, snapshotKey } from "../../storage/keys.ts";
import { checkName } from "../../storage/names.ts";
import type { ListedObject } from "../../storage/object-store.ts";
import { swapKey } from "../../storage/swap.ts";
import { VERSION, type Version } from "../version-map/log.ts";
import { leaveNote } from "../version-map/note.ts";
import type { Ledger } from "../version-map/once.ts";

const SNAPSHOT = struct({
  /** Only a complete one can be read, but a sweep respects a pending one too. */
  state: oneOf("pending", "complete", "deleted"),
  /** With the id, keeps the content from ever repeating. */
  sequence: int,
  id: text,
  createdAtMs: int,
  /** As JSON. */
  metadata: text,
  pins: list(struct({ symbol: text, version: VERSION })),
  /** Whether it was taken of every symbol, so that one which it lacks did not exist. */
  whole: since(2, nullable(flag), null),
  /** Set if it was taken of every symbol that starts with this. */
  prefix: since(3, nullable(text), null),
});
/** A branch's pins are the same, but also have the symbol's `once` writers. */
export type Snapshot = Omit<Shaped<typeof SNAPSHOT>, "pins"> & { readonly pins: readonly StoredPin[] };
export type StoredPin = { readonly symbol: string; readonly version: Version; readonly once?: readonly Ledger[] };

/** Where pins are kept under names: the snapshots, or the branches. */
export interface Shelf {
  /** Of the keys that change whenever a name comes to hold other pins. */
  readonly prefix: string;
  /** The names of those that are pending or complete. */
  names(call: Call): Promise<string[]>;
  read(call: Call, name: string): Promise<StoredSnapshot | undefined>;
  /** Gives what it has stored. See `swapKey` for what `undefined` means. */
  swap(
    call: Call,
    name: string,
    from: StoredSnapshot | undefined,
    next: Omit<Snapshot, "sequence">,
  ): Promise<StoredSnapshot | undefined>;
}

export const SNAPSHOTS: Shelf = {
  prefix: "snapshot/",
  names: (call) => namesUnder(call, SNAPSHOTS.prefix),
  read: readSnapshot,
  swap: swapSnapshot,
};

export interface StoredSnapshot {
  readonly name: string;
  readonly snapshot: Snapshot;
  readonly tag: string;
}

const RECORD = new RecordKind("snapshot", SNAPSHOT);
export const LENGTHS = { complete: 70, deleted: 158, pending: 214 };

/** `erase` gives a snapshot that it changes a new id, so that no seal, copy or branch takes it for what it was. */
export function nextIdOf(snapshot: Snapshot, random: Random): string {
  return `${firstIdOf(snapshot)}_${random.id()}`;
}

/** The id that it was made with. */
export function firstIdOf({ id }: Pick<Snapshot, "id">): string {
  return id.replace(/_[0-9a-f]{16}$/, "");
}

export async function isSealed({ objects }: Call, { id }: Snapshot): Promise<boolean> {
  return (await objects.get(`${sealPrefix(id)}manifest`, { offset: 0, length: 1 })) !== undefined;
}

export async function readSnapshot({ objects }: Call, name: string): Promise<StoredSnapshot | undefined> {
  const found = await objects.get(snapshotKey(name));
  return found && { name, snapshot: RECORD.decode(objects, snapshotKey(name), found.bytes), tag: found.tag };
}

export async function requireSnapshot(call: Call, name: string): Promise<StoredSnapshot> {
  checkName("snapshot", name);
  const found = await readSnapshot(call, name);
  if (found?.snapshot.state !== "complete")
    throw new FirnError("E_NO_SUCH_SNAPSHOT", say`There is no snapshot ${quote(name)}. ${see("listSnapshots")}`);
  return found;
}

/** A deleted one shows in its length, and is left out. */
export async function listUnder({ objects }: Call, prefix: string): Promise<(ListedObject & { name: string })[]> {
  return (await objects.list(prefix)).flatMap((object) => {
    const name = nameInKey(object.key);
    return name === undefined || object.size % LENGTH_MODULUS === LENGTHS.deleted ? [] : { ...object, name };
  });
}

export async function namesUnder(call: Call, prefix: string): Promise<string[]> {
  return (await listUnder(call, prefix)).map(({ name }) => name).sort();
}

/** Pending ones too. It throws if one cannot be read. */
export async function readAll(call: Call, shelf: Shelf): Promise<StoredSnapshot[]> {
  const found = await mapLimited(await shelf.names(call), 32, (name) => shelf.read(call, name));
  return found.filter((stored) => stored !== undefined);
}

export async function readComplete(call: Call, shelf: Shelf): Promise<StoredSnapshot[]> {
  return (await readAll(call, shelf)).filter(({ snapshot }) => snapshot.state === "complete");
}

export async function swapSnapshot(
  call: Call,
  name: string,
  from: StoredSnapshot | undefined,
  next: Omit<Snapshot, "sequence">,
): Promise<StoredSnapshot | undefined> {
  const snapshot = { ...next, sequence: (from?.snapshot.sequence ?? 0) + 1 };
  const key = snapshotKey(name);
  const tag = await swapKey(call, key, RECORD.encode(call.objects, key, snapshot, LENGTHS[next.state]), from?.tag);
  return tag === undefined ? undefined : { name, snapshot, tag };
}

/** Swaps a snapshot or a branch to deleted, and tells later sweeps which symbols it held. */
export async function retire(call: Call, shelf: Shelf, stored: StoredSnapshot): Promise<boolean> {
  const { name, snapshot } = stored;
  if (!(await shelf.swap(call, name, stored, { ...snapshot, state: "deleted", metadata: "null", pins: [] })))
    return false;
  await noteUnpinned(call, snapshot.pins);
  return true;
}

/** After the swap, or a sweep could spend a note while the pin still stands. */
export async function noteUnpinned(call: Call, pins: Snapshot["pins"]): Promise<void> {
  await mapLimited(pins, 32, ({ symbol }) => leaveNote(call.objects, call, { symbol, floor: 0, sequence: 0 })).catch(
    (error: unknown) => {
      call.logger.warn(`Some of what a snapshot held will be freed only by a full sweep: ${messageOf(error)}`);
    },
  );
}
