// The machine that assigns the sweep queue's buckets. A bucket id covers [startMs, endMs) in every shard.
// A state is stored before its work is done, and the work is safe to repeat, so any sweep can finish another's.

export const WINDOW_MS = 10 * 60 * 1000;

interface Opened {
  readonly id: number;
  readonly startMs: number;
}

export interface ClosedBucket extends Opened {
  readonly endMs: number;
}

export type Bucket = ({ readonly kind: "open" } & Opened) | ({ readonly kind: "closed" } & ClosedBucket);

export type Assigner =
  /** No bucket with this id is open. */
  | ({ readonly kind: "start" } & Opened)
  /** Some shards may have it open; open the rest. */
  | ({ readonly kind: "opening" } & Opened)
  /** It is open in every shard, and its window has not ended. */
  | ({ readonly kind: "waiting-for-close" } & Opened)
  /** Its end is chosen; close it in every shard. */
  | ({ readonly kind: "closing-from-open" } & ClosedBucket)
  /** Its window had passed before it was opened; write it closed at once. */
  | ({ readonly kind: "immediate-close" } & ClosedBucket);

/** The first bucket takes in every note from before the first sweep. */
export const FIRST_STATE: Assigner = { kind: "start", id: 0, startMs: 0 };

/** What every shard must hold before the machine leaves this state. */
export function bucketFor(state: Assigner): Bucket | undefined {
  switch (state.kind) {
    case "start":
    case "waiting-for-close":
      return undefined;
    case "opening":
      return { ...state, kind: "open" };
    case "closing-from-open":
    case "immediate-close":
      return { ...state, kind: "closed" };
  }
}

/** `undefined` if there is nothing to do yet. */
export function nextState(state: Assigner, nowMs: number, graceMs: number): Assigner | undefined {
  // After a pause, one bucket spans the missed windows that are past the grace period, and one more the others.
  const endMs = [nowMs - graceMs, nowMs]
    .map((ms) => Math.floor(ms / WINDOW_MS) * WINDOW_MS)
    .find((ms) => ms > state.startMs);
  switch (state.kind) {
    case "start":
      return endMs === undefined ? { ...state, kind: "opening" } : { ...state, kind: "immediate-close", endMs };
    case "opening":
      return { ...state, kind: "waiting-for-close" };
    case "waiting-for-close":
      return endMs === undefined ? undefined : { ...state, kind: "closing-from-open", endMs };
    case "closing-from-open":
    case "immediate-close":
      return { kind: "start", id: state.id + 1, startMs: state.endMs };
  }
}
