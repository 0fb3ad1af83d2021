// A branch as it is stored: a small head under its name, which every commit on it reads, and a list of pins in its layer.
import { mapLimited } from "../../base/async/fan-out.ts";
import { FirnError } from "../../base/errors.ts";
import { say, see } from "../../base/hints.ts";
import { quote } from "../../base/wording.ts";
import { RecordKind } from "../../rows/codec/record/record.ts";
import { int, list, nullable, oneOf, type Shaped, struct, text } from "../../rows/codec/record/shapes.ts";
import type { Call } from "../../storage/call.ts";
import { BRANCH_HEADS, branchKey, type ImmutableKey, layerPrefix } from "../../storage/keys.ts";
import { checkName } from "../../storage/names.ts";
import { restarting } from "../../storage/restart.ts";
import { swapKey } from "../../storage/swap.ts";
import { VERSION } from "../version-map/log.ts";
import { LEDGER } from "../version-map/once.ts";
import type { BranchPin } from "../version-map/origin.ts";
import { LENGTHS, namesUnder, type Shelf, type Snapshot, type StoredSnapshot } from "./snapshot.ts";

const HEAD = struct({
  state: oneOf("pending", "complete", "deleted"),
  sequence: int,
  id: text,
  createdAtMs: int,
  /** The name of its list of pins. */
  pins: nullable(text),
});
type Head = Shaped<typeof HEAD>;

const HEAD_RECORD = new RecordKind("branch", HEAD);
const PINS_RECORD = new RecordKind(
  "branch pins",
  struct({ pins: list(struct({ symbol: text, version: VERSION, once: list(LEDGER) })) }),
);

/** A complete branch. Nothing of this ever changes. */
export interface Branch {
  readonly name: string;
  readonly id: string;
  readonly createdAtMs: number;
  readonly pins: ReadonlyMap<string, BranchPin>;
}

interface StoredBranch extends StoredSnapshot {
  readonly head: Head;
}

/** What a branch has in place of the fields that only a snapshot has. */
export const NO_SNAPSHOT = { metadata: "null", whole: null, prefix: null };

export const BRANCHES: Shelf = {
  prefix: BRANCH_HEADS,
  names: (call) => namesUnder(call, BRANCH_HEADS),
  read: readBranch,
  swap: swapBranch,
};

export async function readHead({ objects }: Call, name: string): Promise<{ head: Head; tag: string } | undefined> {
  const found = await objects.get(branchKey(name));
  return found && { head: HEAD_RECORD.decode(objects, branchKey(name), found.bytes), tag: found.tag };
}

/** Those of the branches that are pending or complete. */
export async function readHeads(call: Call): Promise<(Head & { readonly name: string })[]> {
  const heads = await mapLimited(await BRANCHES.names(call), 32, async (name) => {
    const head = (await readHead(call, name))?.head;
    return head && head.state !== "deleted" ? [{ ...head, name }] : [];
  });
  return heads.flat();
}

export async function requireBranch(call: Call, name: string): Promise<Branch> {
  checkName("branch", name);
  const found = await readBranch(call, name);
  if (found?.snapshot.state !== "complete") throw noSuchBranch(name);
  return branchOf(name, found.snapshot);
}

export function branchOf(
  name: string,
  { id, createdAtMs, pins }: Pick<Snapshot, "id" | "createdAtMs" | "pins">,
): Branch {
  return {
    name,
    id,
    createdAtMs,
    pins: new Map(pins.map(({ symbol, version, once = [] }) => [symbol, { version, once }])),
  };
}

export function noSuchBranch(name: string): FirnError {
  return new FirnError("E_NO_SUCH_LIBRARY", say`There is no branch ${quote(name)}. ${see("listBranches")}`);
}

export async function confirmBranch(call: Call, { name, id }: Branch): Promise<void> {
  const head = (await readHead(call, name))?.head;
  if (head?.state !== "complete" || head.id !== id)
    throw new FirnError("E_NO_SUCH_LIBRARY", `The branch ${quote(name)} has been deleted since it was opened.`);
}

/** The refs go first, so that no reader meets an intent whose transaction's record is gone. */
export async function purgeLayer({ objects }: Call, id: string, listed: readonly { key: string }[]): Promise<void> {
  const keys = listed.map(({ key }) => key);
  const isRef = (key: string): boolean => key.startsWith(`${layerPrefix(id)}ref/`);
  await objects.deleteMany(keys.filter(isRef));
  await objects.deleteMany(keys.filter((key) => !isRef(key)));
  await objects.deleteUnfinished(layerPrefix(id));
}

function pinsKey({ id, pins }: Head): ImmutableKey {
  return `${layerPrefix(id)}pins/${pins}` as ImmutableKey;
}

function readBranch(call: Call, name: string): Promise<StoredBranch | undefined> {
  return restarting(
    async () => (await readHead(call, name)) ?? { head: undefined, tag: undefined },
    async ({ head, tag }) => {
      if (!head) return undefined;
      const key = pinsKey(head);
      const pins =
        head.pins === null ? [] : PINS_RECORD.decode(call.objects, key, await call.objects.require(key)).pins;
      return { name, snapshot: { ...head, ...NO_SNAPSHOT, pins }, tag, head };
    },
  );
}

async function swapBranch(
  call: Call,
  name: string,
  from: StoredSnapshot | undefined,
  { state, id, createdAtMs, pins }: Omit<Snapshot, "sequence">,
): Promise<StoredBranch | undefined> {
  const swapHead = async (last: StoredBranch | undefined, list: string | null): Promise<StoredBranch | undefined> => {
    const head = { state, sequence: (last?.head.sequence ?? 0) + 1, id, createdAtMs, pins: list };
    const key = branchKey(name);
    const tag = await swapKey(call, key, HEAD_RECORD.encode(call.objects, key, head, LENGTHS[state]), last?.tag);
    const snapshot = { ...head, ...NO_SNAPSHOT, pins: list === null ? [] : pins };
    return tag === undefined ? undefined : { name, snapshot, tag, head };
  };
  let last = from as StoredBranch | undefined;
  if (state !== "pending") return swapHead(last, state === "complete" ? last!.head.pins : null);
  // INVARIANT: a layer gets objects only while a head holds its id, so a sweep may remove any other.
  if (last?.head.id !== id || last.head.state !== "pending") last = await swapHead(last, null);
  if (!last) return undefined;
  const list = call.random.id();
  const key = pinsKey({ ...last.head, pins: list });
  const record = { pins: pins.map(({ symbol, version, once = [] }) => ({ symbol, version, once })) };
  await call.objects.create(key, PINS_RECORD.encode(call.objects, key, record));
  return swapHead(last, list);
}
