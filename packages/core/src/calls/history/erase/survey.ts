// One pass over all that may hold a symbol's rows: its versions, the snapshots, the branches and the staged chunks.

import { mapLimited } from "../../../base/async/fan-out.ts";
import { hasCode } from "../../../base/errors.ts";
import { overtakenOn } from "../../../storage/restart.ts";
import { BRANCHES, branchOf } from "../../../versions/pins/branch.ts";
import type { Shelf, StoredSnapshot } from "../../../versions/pins/snapshot.ts";
import { readAll, readComplete, SNAPSHOTS } from "../../../versions/pins/snapshot.ts";
import type { SymbolCall } from "../../library-call.ts";
import { onBranch } from "../../library-call.ts";
import type { Chunk, ListedChunk } from "../../staging/chunk.ts";
import { listChunks, readChunks } from "../../staging/chunk.ts";
import type { Located } from "../diff/same-table.ts";
import type { Home } from "./homes.ts";
import { homesOf, homesOnBranch, versionsWithin } from "./homes.ts";

const WIDTH = 16;

export interface Staged {
  readonly call: SymbolCall;
  readonly chunk: Chunk;
  readonly listed: ListedChunk;
}

/** A snapshot or a branch, with those of its tables that are the symbol's. */
export interface Holder extends StoredSnapshot {
  readonly shelf: Shelf;
  readonly pins: readonly Located[];
  /** What has been written on a branch. */
  readonly own: readonly Located[];
  readonly chunks: readonly Staged[];
}

export interface Survey {
  /** Their refs were read before the holders. */
  readonly homes: readonly Home[];
  readonly versions: readonly Located[];
  readonly holders: readonly Holder[];
  readonly chunks: readonly Staged[];
}

export async function survey(call: SymbolCall): Promise<Survey> {
  const homes = await homesOf(call);
  // INVARIANT: the branches after the snapshots, since a branch may be made from a snapshot that is then deleted.
  const snapshots = await readAll(call, SNAPSHOTS);
  const branches = await readAll(call, BRANCHES);
  const holders = [
    ...snapshots.map((stored) => ({ ...stored, shelf: SNAPSHOTS, pins: pinsIn(stored, homes), own: [], chunks: [] })),
    ...(await mapLimited(branches, WIDTH, (stored) => branchHolder(call, stored, homes))),
  ];
  return { homes, versions: versionsIn(homes), holders, chunks: await chunksIn(homes) };
}

function versionsIn(homes: readonly Home[]): Located[] {
  return homes.flatMap(({ call, base, entries, has }) =>
    versionsWithin(base, entries).flatMap((version) => (has(version) ? { call, version } : [])),
  );
}

function pinsIn({ snapshot }: StoredSnapshot, homes: readonly Home[]): Located[] {
  return snapshot.pins.flatMap(({ symbol, version }) => {
    const home = homes.find(({ call }) => call.symbol === symbol);
    return home?.has(version) ? { call: home.call, version } : [];
  });
}

async function chunksIn(homes: readonly Home[]): Promise<Staged[]> {
  const found = await mapLimited(
    homes.filter(({ hasChunks }) => hasChunks),
    WIDTH,
    async ({ call, entries }) => {
      const consumed = new Set(entries.flatMap((entry) => entry.consumed));
      const listed = (await listChunks(call)).filter(({ id, hasHead }) => hasHead && !consumed.has(id));
      const chunks = await readChunks(
        call,
        listed.map(({ id }) => id),
      );
      return chunks.map((chunk, at) => ({ call, chunk, listed: listed[at]! }));
    },
  );
  return found.flat();
}

async function branchHolder(main: SymbolCall, stored: StoredSnapshot, homes: readonly Home[]): Promise<Holder> {
  const holder = { ...stored, shelf: BRANCHES, pins: pinsIn(stored, homes), own: [], chunks: [] };
  if (stored.snapshot.state !== "complete") return holder;
  const branch = onBranch(main, branchOf(stored.name, stored.snapshot));
  try {
    const there = await homesOnBranch(branch, [main.symbol, ...holder.pins.map(({ call }) => call.symbol)]);
    const snapshots = await readComplete(branch, SNAPSHOTS);
    const own = [...versionsIn(there), ...snapshots.flatMap((each) => pinsIn(each, there))];
    return { ...holder, own, chunks: await chunksIn(there) };
  } catch (error) {
    if (!hasCode(error, "E_NO_SUCH_LIBRARY")) throw error;
    await main.confirmExists();
    throw overtakenOn("the branches");
  }
}
