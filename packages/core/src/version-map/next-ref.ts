// How a ref follows from the one before it and a change. Nothing here does I/O.
import type { Decision } from "./decision.ts";
import type { Intent, Once, Proposal } from "./intent.ts";
import { changesVersions, type Effects, type Entry, NO_EFFECTS, type Version } from "./log.ts";
import type { Base, Ref } from "./ref.ts";
import { spanOf } from "./span.ts";

/** A larger root would slow every reader of the ref, to save some of them one request. */
const MAX_ROOT_COPY_BYTES = 512 * 1024;

export interface LogChange extends Partial<Effects> {
  readonly latest: Version | null;
  /** The root page of `latest`, if that is new. */
  readonly root?: Uint8Array | null | undefined;
  readonly once?: readonly Once[] | undefined;
  /** Of a new version, before it inherits any. */
  readonly knownAtMs?: number;
  readonly intent?: Intent | null;
  readonly intentRoot?: Uint8Array | null | undefined;
}

export function entryOf(old: Ref, change: LogChange, commitId: string, timeMs: number): Entry {
  const { latest, knownAtMs = timeMs, root: _, once: __, intent: ___, intentRoot: ____, ...effects } = change;
  const sequence = old.sequence + 1;
  return { ...NO_EFFECTS, ...effects, sequence, commitId, timeMs, knownAtMs, latest: latest?.version ?? null };
}

/** All of the next ref but its lists of commits and of version keys, which stay those of `old`. */
export function refAfter(old: Ref, entry: Entry, { latest, root, once = [], intent, intentRoot }: LogChange): Ref {
  const isReplaced = ({ writer }: Once): boolean => once.some((own) => own.writer === writer);
  return {
    ...old,
    sequence: entry.sequence,
    timeMs: changesVersions(entry) ? entry.timeMs : old.timeMs,
    nextVersion: Math.max(old.nextVersion, (entry.issued?.version ?? -1) + 1),
    fence: entry.fence ?? old.fence,
    deletedThrough: Math.max(old.deletedThrough, entry.tombstoneAll ?? -1),
    once: once.length > 0 ? [...old.once.filter((other) => !isReplaced(other)), ...once] : old.once,
    latest,
    lastApplied: entry.transaction === null ? old.lastApplied : entry.sequence,
    intent: intent ?? null,
    root: ifSmall(root ?? (latest && latest.rootPage === old.latest?.rootPage ? old.root : null)),
    intentRoot: ifSmall(intentRoot),
  };
}

/** What a committed transaction does to one symbol. */
export function applying(
  transaction: string,
  { issued: proposed, kept, tombstones, tombstoneAll, consumed, once }: Proposal,
  root: Uint8Array | null,
  { timeMs, knownAtMs, author, message }: Omit<Decision, "state" | "symbols">,
): LogChange {
  const issued = proposed && { ...proposed, committedAtMs: timeMs, knownAtMs, author };
  const said = { author: issued ? null : author, message: message === issued?.message ? null : message };
  const effects = { transaction, issued, tombstones, tombstoneAll, consumed };
  return { ...effects, ...(changesVersions(effects) && said), latest: issued ?? kept, knownAtMs, root, once };
}

/**
 * The ref as it would be after some more commits, for a reader. Its tag is one that storage never gives,
 * so no swap from it can land.
 */
export function viewAfter({ symbol, ref, tag }: Base, entries: readonly Entry[], change: LogChange): Base {
  const after = entries.reduce((before, entry) => refAfter(before, entry, change), ref);
  const spans = [...ref.spans, { ...spanOf("", entries), unwritten: entries }];
  return { symbol, ref: { ...after, spans }, tag: `${tag} and up to ${after.sequence}` };
}

function ifSmall(root: Uint8Array | null | undefined): Uint8Array | null {
  return root && root.length <= MAX_ROOT_COPY_BYTES ? root : null;
}
