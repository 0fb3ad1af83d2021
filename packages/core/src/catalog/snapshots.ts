// Creating, deleting and listing snapshots.
import { backOff } from "../async/back-off.ts";
import { all, mapLimited } from "../async/fan-out.ts";
import { FirnError, MissingObject } from "../base/errors.ts";
import { say, see } from "../base/hints.ts";
import { quote } from "../base/wording.ts";
import type { LibraryCall } from "../library-call.ts";
import { takeCut } from "../read/cut.ts";
import { unlessDeleted } from "../read/inspect.ts";
import { metadataText } from "../records/metadata.ts";
import {
  listSnapshotNames,
  noteUnpinned,
  readSnapshot,
  requireSnapshot,
  retireSnapshot,
  type Snapshot,
  swapSnapshot,
} from "../records/snapshot.ts";
import type { Json } from "../storage/call.ts";
import { checkName } from "../storage/names.ts";
import type { Version } from "../version-map/log.ts";
import type { Base } from "../version-map/ref.ts";
import { VersionMap } from "../version-map/version-map.ts";
import type { SnapshotInfo, SnapshotOptions } from "./types.ts";

const MAX_ROUNDS = 100;
const WIDTH = 32;

interface Pin {
  readonly symbol: string;
  readonly version: Version;
  /** Of the ref that it was taken from. */
  readonly fence: number;
  readonly sequence: number;
  /** Set once it has been checked while the pending snapshot stood. No sweep can miss it after that. */
  readonly safe?: boolean;
}

/**
 * A sweep raises a fence and then reads the snapshots. So once the pending snapshot is stored, a pinned version is safe
 * if it is still live, or if no sweep has begun on its symbol since it was; any later sweep will see the pin.
 */
export async function createSnapshot(call: LibraryCall, name: string, options: SnapshotOptions): Promise<SnapshotInfo> {
  checkName("snapshot", name);
  for (const symbol of options.symbols ?? []) checkName("symbol", symbol);
  const fields = {
    id: call.random.id(),
    createdAtMs: Math.floor(call.clock.now()),
    metadata: metadataText(options.metadata),
  };
  const asked = options.symbols && [...new Set(options.symbols)].sort();
  let pins: Pin[] = [];
  let completeSequence = Number.POSITIVE_INFINITY;

  let [, current] = await all([call.confirmWritable(), readSnapshot(call, name)]);
  for (let round = 0; round < MAX_ROUNDS; round++, current = await readSnapshot(call, name)) {
    const ours = current?.snapshot.id === fields.id ? current.snapshot : undefined;
    // It is complete, or it was and has been deleted already.
    if (ours && (ours.state === "complete" || ours.sequence > completeSequence)) return infoOf(name, fields);
    if (current?.snapshot.state === "complete")
      throw new FirnError("E_ALREADY_EXISTS", "There is one of that name. Delete it, or choose another.");

    if (ours?.state === "pending") {
      pins = (await recheck(call, pins, asked !== undefined)) ?? (await pinAll(call, asked));
      if (pins.length === ours.pins.length && pins.every(({ safe }) => safe)) {
        completeSequence = ours.sequence + 1;
        if (await swapSnapshot(call, name, current, { ...ours, state: "complete" })) return infoOf(name, fields);
        continue;
      }
    } else {
      if (round > 0) await backOff(call, Math.min(10 * 2 ** round, 1000));
      pins = await pinAll(call, asked);
    }
    if (pins.length === 0) throw new FirnError("E_NO_SUCH_SYMBOL", "There is no symbol to pin.");
    completeSequence = Number.POSITIVE_INFINITY;
    const swapped = await swapSnapshot(call, name, current, { ...fields, state: "pending", pins });
    const kept = new Set(pins.map(({ version }) => version.rootPage));
    const dropped = current?.snapshot.pins.filter(({ version }) => !kept.has(version.rootPage));
    if (swapped && dropped) await noteUnpinned(call, dropped);
  }
  throw new FirnError(
    "E_CONFLICT",
    `Sweeps or other snapshots of that name got in the way ${MAX_ROUNDS} times. Try again.`,
  );
}

export async function deleteSnapshot(call: LibraryCall, name: string): Promise<void> {
  const [, stored] = await all([call.confirmWritable(), requireSnapshot(call, name)]);
  // A complete snapshot changes only by being deleted, so losing this race is as good as winning it.
  await retireSnapshot(call, stored);
}

export async function listSnapshots(call: LibraryCall): Promise<SnapshotInfo[]> {
  const infos = await mapLimited(await listSnapshotNames(call), WIDTH, async (name) => {
    const found = await readSnapshot(call, name);
    return found?.snapshot.state === "complete" ? [infoOf(name, found.snapshot)] : [];
  });
  return unlessDeleted(call, infos.flat());
}

async function pinAll(call: LibraryCall, asked: readonly string[] | undefined): Promise<Pin[]> {
  const cut = await takeCut(call, { symbols: asked, forRows: false });
  return cut.all().flatMap((view) => pinOf(view, asked !== undefined));
}

function pinOf({ symbol, ref }: Base, required: boolean): Pin[] {
  if (!ref.latest && required)
    throw new FirnError("E_NO_SUCH_SYMBOL", say`There is no symbol ${quote(symbol)}. ${see("listSymbols")}`);
  return ref.latest ? [{ symbol, version: ref.latest, fence: ref.fence, sequence: ref.sequence }] : [];
}

/** Marks each pin as safe, or takes it afresh. `undefined` if that would pass a transaction: then all must be taken afresh. */
async function recheck(call: LibraryCall, pins: readonly Pin[], required: boolean): Promise<Pin[] | undefined> {
  const map = new VersionMap(call);
  const stillLive = async (base: Base, { version, rootPage }: Version): Promise<boolean> => {
    try {
      return (await map.versions(base, version, version))[0]?.rootPage === rootPage;
    } catch (error) {
      if (error instanceof MissingObject) return false;
      throw error;
    }
  };
  const checked = await mapLimited(pins, WIDTH, async (pin): Promise<Pin[] | undefined> => {
    if (pin.safe) return [pin];
    const view = await map.view(pin.symbol);
    if (view.ref.fence === pin.fence || (await stillLive(view, pin.version))) return [{ ...pin, safe: true }];
    return view.ref.lastApplied > pin.sequence ? undefined : pinOf(view, required);
  });
  return checked.every((each) => each !== undefined) ? checked.flat() : undefined;
}

function infoOf(name: string, { createdAtMs, metadata }: Pick<Snapshot, "createdAtMs" | "metadata">): SnapshotInfo {
  return { name, createdAt: new Date(createdAtMs), metadata: JSON.parse(metadata) as Json };
}
