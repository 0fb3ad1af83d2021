// An intent: one symbol's part in a transaction, which its ref holds until the transaction has been decided.
// Nothing here does I/O.

import { isDeepStrictEqual } from "node:util";
import { int, list, nullable, type Shaped, type Struct, since, struct, text } from "../../rows/codec/record/shapes.ts";
import { type Entry, ERASED_TABLE, LATER_EFFECTS, MERGED, VERSION, type Version } from "./log.ts";
import { LEDGER } from "./once.ts";
import { SPAN } from "./span.ts";

/** How far a merge or a copy has brought the symbol from a branch or from another library. */
export const SOURCE = struct({
  /** The branch's or the library's. */
  id: text,
  /** Of the source's ref. */
  sequence: int,
  /** The latest version of the source. */
  version: nullable(int),
  /** After a merge that took that version's table as it was, the version that holds it here. */
  into: nullable(int),
  /** After a copy, the `timeMs` of this ref. Any change of the symbol's own raises that. */
  timeMs: nullable(int),
  /** After a copy, the source's count of erasures. */
  erasures: since(3, int, 0),
});
export type Source = Shaped<typeof SOURCE>;

/** The table that a snapshot is to pin in place of the root page `from`. A sweep keeps it for as long as that is pinned. */
export const HOLD = struct({ from: text, ...ERASED_TABLE });
export type Hold = Shaped<typeof HOLD>;

/** Entries that come from another log, and what the ref's fields must at least be afterwards. */
const HISTORY = struct({
  spans: list(SPAN),
  nextVersion: int,
  timeMs: int,
  /** If set, the commit is a change of its own with this name. */
  operation: nullable(text),
  /** Replaces the ref's, if the entries delete or undelete the symbol. */
  deletedThrough: since(3, nullable(int), null),
});
export type History = Shaped<typeof HISTORY>;

/** A history before its entries have been stored. */
export type NewHistory = Omit<History, "spans" | "deletedThrough"> & {
  readonly entries: readonly Entry[];
  readonly deletedThrough?: number;
};

/** A new version. It gets its times and its author when it is committed, unless it is a load that a merge brings. */
const PROPOSED = struct({
  version: int,
  rootPage: text,
  rows: int,
  operation: text,
  message: nullable(text),
  load: since(3, nullable(struct({ author: nullable(text), knownAtMs: int })), null),
  merged: MERGED,
});
export type Proposed = Shaped<typeof PROPOSED>;

const PROPOSAL = {
  issued: nullable(PROPOSED),
  /** The newest of the earlier versions that stays live. */
  kept: nullable(VERSION),
  tombstones: list(int),
  tombstoneAll: nullable(int),
  consumed: list(text),
  once: list(LEDGER),
  /** Replaces the ref's. */
  sources: nullable(list(SOURCE)),
  /** It goes before the entry of the settling commit, and issues `kept`. */
  history: nullable(HISTORY),
  revivedFrom: since(3, nullable(int), null),
  ...LATER_EFFECTS,
  /** Versions that go before `issued`, at the same time. */
  earlier: since(3, list(PROPOSED), []),
  /** Replaces the ref's. */
  holds: since(3, nullable(list(HOLD)), null),
};

/** What a commit would do to a symbol. For one that a transaction has only read, that is nothing. */
export type Proposal = Struct<typeof PROPOSAL>;

export const INTENT = struct({
  transaction: text,
  /** Of the commit that put it into the ref. */
  sequence: int,
  /** Of two transactions that meet, the one that started later gives way. */
  startedAtMs: int,
  /** How long another writer waits for the decision, before it aborts the transaction. */
  waitMs: int,
  ...PROPOSAL,
});
export type Intent = Shaped<typeof INTENT>;

/** What all the intents of one transaction have in common. */
export type Owner = Pick<Intent, "transaction" | "startedAtMs" | "waitMs">;

/** A proposal with what has yet to be stored for it. */
export interface Plan {
  readonly proposal: Proposal;
  /** The root page of the version that would be the latest, if that is new. */
  readonly root?: Uint8Array | undefined;
  readonly history?: NewHistory | undefined;
}

/** Whether it leaves the ref as it is. */
export function isIdle({ proposal, history }: Plan): boolean {
  return !history && isDeepStrictEqual(proposal, noChange(proposal.kept));
}

/** The proposal that leaves a symbol as it is. */
export function noChange(latest: Version | null): Proposal {
  return {
    issued: null,
    kept: latest,
    tombstones: [],
    tombstoneAll: null,
    consumed: [],
    once: [],
    sources: null,
    history: null,
    revivedFrom: null,
    clears: false,
    movedTo: null,
    movedFrom: null,
    erasure: null,
    earlier: [],
    holds: null,
  };
}
