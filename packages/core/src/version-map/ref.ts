// The ref: the one object of a symbol that changes. And the version key, which holds entries of the log.
import { LENGTH_MODULUS, type Places, RecordKind } from "../codec/record.ts";
import { binary, int, list, nullable, type Shaped, struct, text } from "../codec/shapes.ts";
import { refKey } from "../storage/keys.ts";
import { ENTRY, VERSION } from "./log.ts";
import { SPAN } from "./span.ts";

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
  /** The highest tombstone-all, or -1. */
  deletedThrough: int,
  once: list(struct({ writer: text, sequence: int })),
  /** The version keys that hold the log, oldest first. */
  spans: list(SPAN),
  latest: nullable(VERSION),
};

const REF_STATE = struct(STATE);
export type RefState = Shaped<typeof REF_STATE>;

/** `root` is a copy of the latest version's root page, where its writer had one at hand that was small enough. */
const REF = struct({ ...STATE, root: nullable(binary) });
export type Ref = Shaped<typeof REF>;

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
  root: null,
};

/** A ref as it was read, which a commit swaps from. */
export interface Base {
  readonly symbol: string;
  readonly ref: Ref;
  /** Storage's tag for the ref, such as its ETag. `undefined` if there was no ref. */
  readonly tag: string | undefined;
}

const REF_RECORD = new RecordKind("ref", REF);
const LIVE_LENGTH = 70;
const DELETED_LENGTH = 158;

export function encodeRef(places: Places, symbol: string, ref: Ref): Uint8Array {
  return REF_RECORD.encode(places, refKey(symbol), ref, ref.latest ? LIVE_LENGTH : DELETED_LENGTH);
}

export function decodeRef(places: Places, symbol: string, bytes: Uint8Array): Ref {
  return REF_RECORD.decode(places, refKey(symbol), bytes);
}

/** Whether a ref of this length has a live version; `undefined` if no ref has such a length. */
export function isLiveLength(length: number): boolean | undefined {
  const residue = length % LENGTH_MODULUS;
  return residue === LIVE_LENGTH ? true : residue === DELETED_LENGTH ? false : undefined;
}
