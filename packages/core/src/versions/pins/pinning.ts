// How versions come to be pinned, for a snapshot or a branch: store the pins as pending, check them, and complete.
//
// A sweep raises a fence and then reads the pins. So once the pending pins are stored, a version is safe if it is still
// live, or if no sweep has begun on its symbol since it was; any later sweep will see the pin.

import { backOff } from "../../base/async/back-off.ts";
import { mapLimited } from "../../base/async/fan-out.ts";
import { FirnError, MissingObject } from "../../base/errors.ts";
import type { Call } from "../../storage/call.ts";
import { listedTags } from "../version-map/listed-tags.ts";
import type { Version } from "../version-map/log.ts";
import { isSameVersion } from "../version-map/log.ts";
import { ledgersAt } from "../version-map/once.ts";
import type { Base } from "../version-map/ref.ts";
import { type MapCall, VersionMap } from "../version-map/version-map.ts";
import { firstIdOf, noteUnpinned, type Shelf, type Snapshot, type StoredPin, type StoredSnapshot } from "./snapshot.ts";

const MAX_ROUNDS = 100;
const WIDTH = 32;

export interface Pin extends StoredPin {
  /** Of the ref that it was taken from. */
  readonly fence: number;
  readonly sequence: number;
  readonly erasures: number;
  readonly tag: string | undefined;
  /** Set once it has been checked while the pending pins stood. No sweep can miss it after that. */
  readonly safe?: boolean;
}

export interface Pinning extends Pick<Snapshot, "id" | "createdAtMs" | "metadata" | "whole" | "prefix"> {
  readonly shelf: Shelf;
  readonly name: string;
  /** Takes all the pins afresh. */
  choose(): Promise<Pin[]>;
  /** Marks each pin as safe, or replaces it. `undefined` means that all must be chosen afresh. */
  recheck(pins: readonly Pin[]): Promise<Pin[] | undefined>;
  /** Gives the id to start again with, once a sweep or another creator may have taken the name from the last one. */
  newId?(): string;
  /** Whether a complete one of that name is to be replaced. */
  replaces?(found: Snapshot): boolean;
}

/** Gives what was stored. */
export async function pinUnderName(call: Call, pinning: Pinning): Promise<{ id: string; pins: Pin[] }> {
  const { shelf, name, createdAtMs, metadata, whole, prefix } = pinning;
  let { id } = pinning;
  let pins: Pin[] = [];
  let completeSequence = Infinity;
  let written: StoredSnapshot | undefined;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    // What has just been written is not read back. If it has changed since, the next swap is refused.
    const current: StoredSnapshot | undefined = written ?? (await shelf.read(call, name));
    written = undefined;
    const isReplaced = round === 0 && current?.snapshot.state === "complete" && pinning.replaces?.(current.snapshot);
    const ours =
      current && firstIdOf(current.snapshot) === firstIdOf({ id }) && round > 0 ? current.snapshot : undefined;
    // It is complete, or it was and has been deleted already.
    if (ours && (ours.state === "complete" || ours.sequence > completeSequence)) return { id, pins };
    if (current?.snapshot.state === "complete" && !isReplaced)
      throw new FirnError("E_ALREADY_EXISTS", "There is one of that name. Delete it, or choose another.");
    if (round > 0 && ours?.state !== "pending") id = pinning.newId?.() ?? id;

    if (ours?.state === "pending" && ours.id === id && isSame(ours.pins, pins)) {
      pins = (await pinning.recheck(pins)) ?? (await pinning.choose());
      if (isSame(ours.pins, pins) && pins.every(({ safe }) => safe)) {
        completeSequence = ours.sequence + 1;
        if (await shelf.swap(call, name, current, { ...ours, state: "complete" })) return { id, pins };
        continue;
      }
    } else {
      if (round > 0) await backOff(call, Math.min(10 * 2 ** round, 1000));
      pins = await pinning.choose();
    }
    completeSequence = Infinity;
    written = await shelf.swap(call, name, current, {
      id,
      createdAtMs,
      metadata,
      whole,
      prefix,
      state: "pending",
      pins,
    });
    const kept = new Set(pins.map(({ version }) => version.rootPage));
    const dropped = current?.snapshot.pins.filter(({ version }) => !kept.has(version.rootPage));
    if (written && dropped) await noteUnpinned(call, dropped);
  }
  throw new FirnError("E_CONFLICT", `Sweeps or others of that name got in the way ${MAX_ROUNDS} times. Try again.`);
}

/** Two copies of one snapshot have the same id, so the pending pins may be the other's. */
function isSame(stored: readonly StoredPin[], own: readonly StoredPin[]): boolean {
  return (
    stored.length === own.length && stored.every(({ version }, at) => version.rootPage === own[at]!.version.rootPage)
  );
}

export function pinOf({ symbol, ref, tag }: Base, version: Version): Pin {
  return {
    symbol,
    version,
    once: isSameVersion(ref.latest, version) ? ref.once : ledgersAt(ref.once, version.version),
    fence: ref.fence,
    sequence: ref.sequence,
    erasures: ref.erasures,
    tag,
  };
}

/** Checks pins against their symbols' refs. A pin of the latest version may be replaced alone, unless that would pass a transaction. */
export async function recheckRefs(call: MapCall, pins: readonly Pin[], areLatest: boolean): Promise<Pin[] | undefined> {
  const map = new VersionMap(call);
  const stillLive = async (base: Base, { version, rootPage }: Version): Promise<boolean> => {
    try {
      return (await map.versions(base, version, version))[0]?.rootPage === rootPage;
    } catch (error) {
      if (error instanceof MissingObject) return false;
      throw error;
    }
  };
  const tags = await listedTags(
    call.objects,
    pins.flatMap(({ symbol, safe }) => (safe ? [] : symbol)),
  );
  const checked = await mapLimited(pins, WIDTH, async (pin): Promise<Pin | undefined> => {
    if (pin.safe) return pin;
    if (pin.tag && pin.tag === tags.get(pin.symbol)) return { ...pin, safe: true };
    const view = await map.view(pin.symbol);
    // An erase may have listed the pins before these were stored.
    const isUntouched = view.ref.fence === pin.fence && view.ref.erasures === pin.erasures;
    if (isUntouched || (await stillLive(view, pin.version))) return { ...pin, safe: true };
    const { latest, lastApplied } = view.ref;
    return areLatest && latest && lastApplied <= pin.sequence ? pinOf(view, latest) : undefined;
  });
  return checked.every((each) => each !== undefined) ? checked : undefined;
}
