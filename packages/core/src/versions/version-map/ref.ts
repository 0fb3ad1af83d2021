// The ref: the one object of a symbol that changes. And the version key, which holds entries of the log.

import { LENGTH_MODULUS, type Places, RecordKind } from "../../rows/codec/record/record.ts";
import { binary, int, list, nullable, type Shaped, since, struct, text } from "../../rows/codec/record/shapes.ts";
import { refKey } from "../../storage/keys.ts";
import { HOLD, INTENT, SOURCE } from "./intent.ts";
import { ENTRY, VERSION } from "./log.ts";
import { LEDGER } from "./once.ts";
import { SPAN, type Span } from "./span.ts";

const STATE = {
  /** Counts commits, from 1. */
  sequence: int,
  /** The ids of the latest commits, this one's last. It also keeps a ref's content from ever repeating. */
  commitIds: list(text),
  /** Of the last commit that issued or deleted a version. Upkeep with a wrong clock must not move the times of later ones. */
  timeMs: int,
  nextVersion: int,
  /** No commit may bring in a new object that is stamped below this. */
  fence: int,
  /** The last commit whose version or deletion a sweep has dropped from the log. */
  forgottenThrough: int,
  /** The highest tombstone-all that still counts, or -1. */
  deletedThrough: int,
  once: list(LEDGER),
  /** The version keys that hold the log, oldest first. */
  spans: list(SPAN),
  latest: nullable(VERSION),
  /** The last commit that applied a transaction, or 0. */
  lastApplied: since(2, int, 0),
  /** It counts only if its transaction commits. The other fields are the ref's _settled_ state. */
  intent: since(2, nullable(INTENT), null),
  sources: since(2, list(SOURCE), []),
  /** Counts the commits of `erase`. Whatever has read rows under a lower count must read them again before it keeps them. */
  erasures: since(3, int, 0),
  holds: since(3, list(HOLD), []),
};

const REF_STATE = struct(STATE);
export type RefState = Shaped<typeof REF_STATE>;

/**
 * `root` is a copy of the latest version's root page, where its writer had one at hand that was small enough.
 * `intentRoot` is the same for the intent's version. `recent` is a copy of the log's last changes: see `recentOf`.
 */
const REF = struct({
  ...STATE,
  root: nullable(binary),
  intentRoot: since(2, nullable(binary), null),
  recent: since(3, list(ENTRY), []),
});
export type Ref = Omit<Shaped<typeof REF>, "spans"> & { readonly spans: readonly Span[] };

/** A commit's last version key also holds the ref that the commit meant to write, for `repair`. */
export const VERSION_KEY = new RecordKind("version key", struct({ entries: list(ENTRY), ref: nullable(REF_STATE) }));

export const NEVER_WRITTEN: Ref = {
  sequence: 0,
  commitIds: [],
  timeMs: 0,
  nextVersion: 0,
  fence: 0,
  forgottenThrough: 0,
  deletedThrough: -1,
  once: [],
  spans: [],
  latest: null,
  lastApplied: 0,
  intent: null,
  sources: [],
  erasures: 0,
  holds: [],
  root: null,
  intentRoot: null,
  recent: [],
};

/** A ref as it was read, which a commit swaps from; or a reader's view of it, from `VersionMap.view`. */
export interface Base {
  readonly symbol: string;
  readonly ref: Ref;
  /** Storage's tag for the ref, such as its ETag. `undefined` if there was no ref. */
  readonly tag: string | undefined;
}

const REF_RECORD = new RecordKind("ref", REF);
const LIVE_LENGTH = 70;
const DELETED_LENGTH = 158;
const INTENT_LENGTH = 214;

export function encodeRef(places: Places, symbol: string, ref: Ref): Uint8Array {
  const length = ref.intent ? INTENT_LENGTH : ref.latest ? LIVE_LENGTH : DELETED_LENGTH;
  return REF_RECORD.encode(places, refKey(symbol), ref, length);
}

export function decodeRef(places: Places, symbol: string, bytes: Uint8Array): Ref {
  return REF_RECORD.decode(places, refKey(symbol), bytes);
}

/** Whether a ref of this length has a live version; `undefined` if only reading it can tell. */
export function isLiveLength(length: number): boolean | undefined {
  const residue = length % LENGTH_MODULUS;
  return residue === LIVE_LENGTH ? true : residue === DELETED_LENGTH ? false : undefined;
}
