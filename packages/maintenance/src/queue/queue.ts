// The sweep queue: advancing its buckets, and taking the notes that are due. Safety never rests on it.
import { all } from "@firn/core/base";
import type { LibraryCall } from "@firn/core/calls";
import { swapKey } from "@firn/core/stored";
import { type ListedNote, notePrefix, parseNoteKey, QUEUE_SHARDS } from "@firn/core/versions";
import { ASSIGNER, ASSIGNER_KEY, BUCKET, bucketKey, bucketPrefix } from "./records.ts";
import {
  type Assigner,
  type Bucket,
  bucketFor,
  type ClosedBucket,
  FIRST_STATE,
  nextState,
  WINDOW_MS,
} from "./states.ts";

export const SHARDS = Array.from({ length: QUEUE_SHARDS }, (_, shard) => shard);

export interface Timing {
  readonly nowMs: number;
  readonly graceMs: number;
  readonly dryRun: boolean;
}

export interface Due {
  readonly notes: ListedNote[];
  /** The keys of bucket records to delete once the notes have been dealt with. */
  readonly spentBuckets: string[];
}

/** Whether a time lies so far ahead that it must come from a wrong clock. */
export function isFromWrongClock(timeMs: number, nowMs: number): boolean {
  return timeMs > nowMs + WINDOW_MS;
}

export async function listNotes({ objects }: LibraryCall, shard: number): Promise<ListedNote[]> {
  return (await objects.list(notePrefix(shard))).flatMap(({ key }) => parseNoteKey(key) ?? []);
}

/**
 * The notes of closed buckets that are past the grace period; with no grace, all notes. A note for a bucket that is
 * spent has come late, and is taken too. So is one from the future, which no bucket would reach in time.
 */
export async function takeDue(call: LibraryCall, timing: Timing): Promise<Due> {
  const { nowMs, graceMs } = timing;
  const { state, unwritten } = timing.dryRun
    ? await planAdvance(call, timing)
    : { state: await advance(call, timing), unwritten: [] };
  const shards = await all(
    SHARDS.map(async (shard) => {
      const [{ spent, dueBeforeMs }, notes] = await all([
        dueBuckets(call, shard, state, unwritten, timing),
        listNotes(call, shard),
      ]);
      const isDue = ({ timeMs }: ListedNote): boolean =>
        timeMs < Math.min(dueBeforeMs, nowMs - graceMs) || isFromWrongClock(timeMs, nowMs);
      return { spent, notes: graceMs === 0 ? notes : notes.filter(isDue) };
    }),
  );
  return { notes: shards.flatMap(({ notes }) => notes), spentBuckets: shards.flatMap(({ spent }) => spent) };
}

export async function readAssigner({ objects }: LibraryCall): Promise<{ state: Assigner; tag: string | undefined }> {
  const found = await objects.get(ASSIGNER_KEY);
  return { state: found ? ASSIGNER.decode(objects, ASSIGNER_KEY, found.bytes) : FIRST_STATE, tag: found?.tag };
}

export async function readBucket(
  { objects }: LibraryCall,
  key: string,
): Promise<{ bucket: Bucket; tag: string } | undefined> {
  const found = await objects.get(key);
  return found && { bucket: BUCKET.decode(objects, key, found.bytes), tag: found.tag };
}

/** Runs the machine until it waits. Losing a swap means that another sweep has taken the step. */
async function advance(call: LibraryCall, { nowMs, graceMs }: Timing): Promise<Assigner> {
  for (;;) {
    const { state, tag } = await readAssigner(call);
    const bucket = bucketFor(state);
    if (bucket) await all(SHARDS.map((shard) => writeBucket(call, shard, bucket, state.kind === "closing-from-open")));
    const next = nextState(state, nowMs, graceMs);
    if (!next) return state;
    await swapKey(call, ASSIGNER_KEY, ASSIGNER.encode(call.objects, ASSIGNER_KEY, next), tag);
  }
}

/** Where `advance` would end, and the buckets that it would close. */
async function planAdvance(
  call: LibraryCall,
  { nowMs, graceMs }: Timing,
): Promise<{ state: Assigner; unwritten: ClosedBucket[] }> {
  const unwritten: ClosedBucket[] = [];
  for (let { state } = await readAssigner(call); ; ) {
    const bucket = bucketFor(state);
    const next = nextState(state, nowMs, graceMs);
    if (bucket?.kind === "closed") unwritten.push(bucket);
    if (!next) return { state, unwritten };
    state = next;
  }
}

/** A refusal means that another sweep has written it. A closed bucket is never opened again. */
async function writeBucket(call: LibraryCall, shard: number, bucket: Bucket, wasOpen: boolean): Promise<void> {
  const key = bucketKey(shard, bucket.id);
  const found = wasOpen ? await readBucket(call, key) : undefined;
  if (found?.bucket.kind !== "closed") await swapKey(call, key, BUCKET.encode(call.objects, key, bucket), found?.tag);
}

/** Reads a shard's records, oldest first, as far as the first that is not yet due. */
async function dueBuckets(
  call: LibraryCall,
  shard: number,
  state: Assigner,
  unwritten: readonly ClosedBucket[],
  { nowMs, graceMs }: Timing,
): Promise<{ spent: string[]; dueBeforeMs: number }> {
  const waits = ({ endMs }: ClosedBucket): boolean => endMs > nowMs - graceMs && !isFromWrongClock(endMs, nowMs);
  const spent: string[] = [];
  for (const key of (await call.objects.list(bucketPrefix(shard))).map((object) => object.key).sort()) {
    const bucket = (await readBucket(call, key))?.bucket;
    if (!bucket) continue;
    if (bucket.id >= (unwritten[0] ?? state).id) break;
    if (bucket.kind === "closed" && waits(bucket)) return { spent, dueBeforeMs: bucket.startMs };
    // An open record that the assigner has passed was written by a slow sweep, after the real one was spent.
    spent.push(key);
  }
  return { spent, dueBeforeMs: (unwritten.find(waits) ?? state).startMs };
}
