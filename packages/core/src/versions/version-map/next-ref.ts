// How a ref follows from the one before it and a change. Nothing here does I/O.

import { idOf } from "../../storage/keys.ts";
import type { Decision } from "./decision.ts";
import type { History, Hold, Intent, Proposal, Source } from "./intent.ts";
import {
  BLANK,
  changesVersions,
  deletedThroughAfter,
  type Effects,
  type Entry,
  NO_EFFECTS,
  type Version,
} from "./log.ts";
import type { Ledger } from "./once.ts";
import { overlaid } from "./once.ts";
import type { Base, Ref } from "./ref.ts";
import { spanOf } from "./span.ts";

/** A larger root would slow every reader of the ref, to save some of them one request. */
const MAX_ROOT_COPY_BYTES = 512 * 1024;

export interface NextEntry extends Partial<Effects> {
  readonly latest: Version | null;
  /** The root page of `latest`, if that is new. */
  readonly root?: Uint8Array | null | undefined;
  readonly once?: readonly Ledger[] | undefined;
  /** Of a new version, before it inherits any. */
  readonly knownAtMs?: number;
  /** Versions that the same commit issues first, each with the time at which it is known before it inherits any. */
  readonly earlier?: readonly { readonly issued: Version; readonly knownAtMs: number }[];
  readonly sources?: readonly Source[] | null;
  readonly holds?: readonly Hold[] | null;
  readonly history?: History | null;
  readonly intent?: Intent | null;
  readonly intentRoot?: Uint8Array | null | undefined;
}

/** The entries of one commit. Its own is the last. */
export function entriesOf(old: Ref, change: NextEntry, commitId: string, timeMs: number): Entry[] {
  const { latest, knownAtMs = timeMs, earlier = [], transaction = null, movedFrom = null } = change;
  // The entry right after a history must name the rename that brought it, or that would pass for a repeat of format 2.
  const place = { ...BLANK, sequence: old.sequence + 1, commitId, timeMs, transaction, movedFrom };
  const effects = Object.fromEntries(Object.entries(change).filter(([name]) => name in NO_EFFECTS));
  return [
    ...earlier.map((each) => ({ ...place, ...each, latest: each.issued.version, absent: false })),
    { ...place, ...effects, knownAtMs, latest: latest?.version ?? null, absent: latest === null },
  ];
}

/** All of the next ref but its lists of commits, version keys and recent entries, which stay those of `old`. */
export function refAfter(old: Ref, entry: Entry, change: NextEntry): Ref {
  const { latest, root, once = [], sources, holds, history, intent, intentRoot } = change;
  return {
    ...old,
    sequence: entry.sequence,
    timeMs: changesVersions(entry) ? entry.timeMs : Math.max(old.timeMs, history?.timeMs ?? -Infinity),
    nextVersion: Math.max(old.nextVersion, (entry.issued?.version ?? -1) + 1, history?.nextVersion ?? 0),
    fence: entry.fence ?? old.fence,
    deletedThrough: deletedThroughAfter(history?.deletedThrough ?? old.deletedThrough, entry),
    once: overlaid(old.once, once),
    latest,
    lastApplied: entry.transaction === null ? old.lastApplied : entry.sequence,
    intent: intent ?? null,
    sources: sources ?? old.sources,
    erasures: old.erasures + Number(entry.erasure !== null),
    holds: holds ?? old.holds,
    root: ifSmall(root ?? (latest && latest.rootPage === old.latest?.rootPage ? old.root : null)),
    intentRoot: ifSmall(intentRoot),
  };
}

/** Who makes a commit and why, and its two times. */
export type Signature = Omit<Decision, "state" | "symbols">;

/** What a proposal does to its symbol. `transaction` is null for a commit of one symbol. */
export function applying(
  transaction: string | null,
  { issued: proposed, earlier: before, kept, history, ...rest }: Proposal,
  root: Uint8Array | null | undefined,
  { timeMs, knownAtMs, author, message }: Signature,
): NextEntry {
  const { tombstones, tombstoneAll, consumed, once, sources, revivedFrom, clears, movedTo, movedFrom, erasure, holds } =
    rest;
  const effects = { tombstones, tombstoneAll, consumed, revivedFrom, clears, movedTo, movedFrom, erasure };
  const change = { ...effects, transaction, once, sources, holds, history, root };
  let inherited = kept?.knownAtMs ?? -Infinity;
  const made = [...before, ...(proposed ? [proposed] : [])].map(({ load, ...fields }) => {
    const own = load ?? { author, knownAtMs };
    // A version is known no earlier than the one that it follows.
    inherited = Math.max(inherited, own.knownAtMs);
    const issued = {
      ...fields,
      id: idOf(fields.rootPage),
      committedAtMs: timeMs,
      knownAtMs: inherited,
      author: own.author,
    };
    return { issued, knownAtMs: own.knownAtMs };
  });
  const last = made.pop();
  if (last) {
    const { issued } = last;
    const said = {
      author: author === issued.author ? null : author,
      message: message === issued.message ? null : message,
    };
    return { ...change, ...last, ...said, latest: issued, earlier: made };
  }
  // A commit that brings in old versions states the latest one again, so that whoever follows the log hears of it.
  if (history?.operation)
    return {
      ...change,
      issued: kept,
      latest: kept,
      operation: history.operation,
      knownAtMs: Math.max(knownAtMs, inherited),
      author,
      message,
    };
  return {
    ...change,
    latest: kept,
    knownAtMs,
    ...(changesVersions({ ...change, issued: null }) && { author, message }),
  };
}

/**
 * The ref as it would be after some more commits, for a reader. Its tag is one that storage never gives,
 * so no swap from it can land.
 */
export function viewAfter({ symbol, ref, tag }: Base, entries: readonly Entry[], change: NextEntry): Base {
  const after = entries.reduce((before, entry) => refAfter(before, entry, change), ref);
  const spans = [...ref.spans, ...(change.history?.spans ?? []), { ...spanOf("", entries), unwritten: entries }];
  return { symbol, ref: { ...after, spans, recent: [] }, tag: `${tag} and up to ${after.sequence}` };
}

function ifSmall(root: Uint8Array | null | undefined): Uint8Array | null {
  return root && root.length <= MAX_ROOT_COPY_BYTES ? root : null;
}
