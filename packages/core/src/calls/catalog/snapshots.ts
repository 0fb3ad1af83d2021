// Creating, deleting and listing snapshots.

import { all } from "../../base/async/fan-out.ts";
import { FirnError } from "../../base/errors.ts";
import { say, see } from "../../base/hints.ts";
import { compare } from "../../base/lists.ts";
import { quote } from "../../base/wording.ts";
import type { Json } from "../../storage/call.ts";
import { checkName } from "../../storage/names.ts";
import { type Pin, pinOf, pinUnderName, recheckRefs } from "../../versions/pins/pinning.ts";
import {
  firstIdOf,
  readComplete,
  readSnapshot,
  requireSnapshot,
  retire,
  SNAPSHOTS,
  type Snapshot,
} from "../../versions/pins/snapshot.ts";
import { metadataText } from "../input/metadata.ts";
import type { LibraryCall } from "../library-call.ts";
import { mapCut } from "../read/cut.ts";
import { isSnapshot } from "../read/find-version.ts";
import { unlessDeleted } from "../read/inspect.ts";
import { chosen } from "../symbol-choice.ts";
import { pinsAt } from "./pins-at.ts";
import type { SnapshotInfo, SnapshotOptions } from "./types.ts";

export async function createSnapshot(call: LibraryCall, name: string, options: SnapshotOptions): Promise<SnapshotInfo> {
  const { symbols, prefix, versions, asOf } = options;
  checkName("snapshot", name);
  const named = chosen({ symbols: [...(chosen(options).symbols ?? []), ...Object.keys(versions ?? {})] }).symbols!;
  const whole = !symbols && !prefix && (!versions || asOf !== undefined || prefix === "");
  const fields = {
    id: call.random.id(),
    createdAtMs: Math.floor(call.clock.now()),
    metadata: metadataText(options.metadata),
    whole,
    prefix: prefix || null,
  };
  await call.confirmWritable();
  // What a snapshot of some symbols lacks may well have existed, and so it may for one that is taken of that.
  const source = isSnapshot(asOf) ? (await requireSnapshot(call, asOf.snapshot)).snapshot : undefined;
  await pinUnderName(call, {
    ...fields,
    ...(source && !source.whole && { whole: false, prefix: null }),
    shelf: SNAPSHOTS,
    name,
    choose: () => choosePins(call, options, named, whole ? "" : prefix),
    recheck: (pins) => recheckRefs(call, pins, asOf === undefined && !versions),
  });
  return infoOf(name, fields);
}

export async function deleteSnapshot(call: LibraryCall, name: string): Promise<void> {
  const [, first] = await all([call.confirmWritable(), requireSnapshot(call, name)]);
  // Losing the race to another delete is as good as winning it. After an erase, it is still there.
  for (let stored = first; !(await retire(call, SNAPSHOTS, stored)); ) {
    const now = await readSnapshot(call, name);
    if (now?.snapshot.state !== "complete" || firstIdOf(now.snapshot) !== firstIdOf(first.snapshot)) return;
    stored = now;
  }
}

export async function listSnapshots(call: LibraryCall): Promise<SnapshotInfo[]> {
  const infos = (await readComplete(call, SNAPSHOTS)).map(({ name, snapshot }) => infoOf(name, snapshot));
  return unlessDeleted(call, infos);
}

async function choosePins(
  call: LibraryCall,
  { asOf, versions }: SnapshotOptions,
  named: readonly string[],
  prefix: string | undefined,
): Promise<Pin[]> {
  const numbers = new Map(Object.entries(versions ?? {}));
  const numbered = await mapCut(call, { symbols: [...numbers.keys()], forRows: false }, async (_, base, log) => {
    const number = numbers.get(base.symbol)!;
    const [version] = await log.versions(base, number, number);
    if (version || base.ref.nextVersion === 0) return version ? pinOf(base, version) : [];
    const problem = say`${quote(base.symbol)} has no live version ${number}. ${see("listVersions")}`;
    throw new FirnError("E_NO_SUCH_VERSION", problem);
  });
  const others = named.filter((symbol) => !numbers.has(symbol));
  const rest = await pinsAt(call, asOf, prefix === undefined ? { symbols: others } : { prefix }, numbers);
  const pins = [...numbered.flat(), ...rest].sort((a, b) => compare(a.symbol, b.symbol));
  const pinned = new Set(pins.map(({ symbol }) => symbol));
  const missing = named.find((symbol) => !pinned.has(symbol));
  const verb = asOf === undefined ? "is" : "was then";
  if (missing !== undefined)
    throw new FirnError("E_NO_SUCH_SYMBOL", say`There ${verb} no symbol ${quote(missing)}. ${see("listSymbols")}`);
  if (pins.length === 0) throw new FirnError("E_NO_SUCH_SYMBOL", `There ${verb} no symbol to pin.`);
  return pins;
}

function infoOf(name: string, { createdAtMs, metadata }: Pick<Snapshot, "createdAtMs" | "metadata">): SnapshotInfo {
  return { name, createdAt: new Date(createdAtMs), metadata: JSON.parse(metadata) as Json };
}
