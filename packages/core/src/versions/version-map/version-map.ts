// The version map: which versions each symbol has.
//
// THE RULE. Private methods never write the ref key: they are those of `LogReader` and `LogWriter`,
// which are handed a view of storage that cannot write a ref.
// A public method that changes anything writes it exactly once, as its last step, by a swap from the ref that it was
// given. So a commit is all or nothing, and losing a race changes nothing. What to do then is the affair of commit/.
import { assert } from "../../base/errors.ts";
import type { Call } from "../../storage/call.ts";
import { refKey } from "../../storage/keys.ts";
import { type SwapReply, sendSwap, type Verdict } from "../../storage/swap.ts";
import { type Decision, DecisionCache } from "./decision.ts";
import type { Owner, Plan } from "./intent.ts";
import type { Entry, Version } from "./log.ts";
import { LogReader } from "./log-reader.ts";
import { type Attempt, LogWriter } from "./log-writer.ts";
import { keptByAppend } from "./merging.ts";
import type { Signature } from "./next-ref.ts";
import { applying, entriesOf, viewAfter } from "./next-ref.ts";
import { type Origin, refOfPin } from "./origin.ts";
import { type Base, encodeRef, type Ref } from "./ref.ts";
import type { Instant } from "./timeline.ts";

/** A ref write that was sent. */
export interface Swap {
  readonly base: Base;
  readonly ref: Ref;
  readonly reply: SwapReply;
}

/** A commit's signature, before it has its time. By default it is known at that time. */
export type Labels = Pick<Signature, "author" | "message"> & { readonly knownAtMs?: number | undefined };

export interface MapCall extends Call {
  /** Set on a branch. */
  readonly origin?: Origin | undefined;
}

/** The methods of the version map that only read. */
export type VersionLog = Pick<VersionMap, "versions" | "latestWithout" | "entries" | "quickEntryAt" | "consumedAmong">;

/** Lives for one call. A method that meets a missing version key throws `MissingObject`: load again, and retry. */
export class VersionMap {
  readonly #call: MapCall;
  readonly #reader: LogReader;
  readonly #writer: LogWriter;
  readonly #decisions = new DecisionCache();

  constructor(call: MapCall) {
    this.#call = call;
    this.#reader = new LogReader(call.objects);
    this.#writer = new LogWriter(call.objects, this.#reader, call);
  }

  /** Always reads the ref afresh. A symbol that was never written has an empty one; a lost ref is `E_CORRUPT`. */
  async load(symbol: string): Promise<Base> {
    const base = await this.#reader.load(symbol);
    const { origin } = this.#call;
    if (!origin || base.tag !== undefined) return base;
    // INVARIANT: after the ref was found absent. Deleting a branch removes its refs, and the pin is then out of date.
    await origin.confirm();
    const pin = origin.pins.get(symbol);
    return pin ? { ...base, ref: refOfPin(pin) } : base;
  }

  /** The symbol as a reader is to see it now. It never waits for a transaction, and never writes. */
  async view(symbol: string): Promise<Base> {
    return this.viewOf(await this.load(symbol));
  }

  /** As `view`, for a ref that has just been read. The view still shows the intent, but has applied a committed one. */
  async viewOf(base: Base): Promise<Base> {
    const { intent, intentRoot } = base.ref;
    if (!intent) return base;
    const decision = await this.#decisions.ifCommitted(this.#call.objects, intent.transaction);
    // It may have committed all the same, if the ref has been settled and the record swept since the ref was read.
    if (!decision) return this.load(base.symbol);
    const change = { ...applying(intent.transaction, intent, intentRoot, decision), intent };
    return viewAfter(base, entriesOf(base.ref, change, "", decision.timeMs), change);
  }

  /** `undefined` unless the transaction has a record that says committed. */
  committed(transaction: string): Promise<Decision | undefined> {
    return this.#decisions.ifCommitted(this.#call.objects, transaction);
  }

  /** The live versions in [min, max], oldest first. */
  versions(base: Base, min?: number, max?: number): Promise<Version[]> {
    return this.#reader.versions(base, min, max);
  }

  /** The version that would be the latest if these were deleted, and all up to `through`. */
  latestWithout(base: Base, versions: readonly number[], through?: number): Promise<Version | null> {
    return this.#reader.latestWithout(base, versions, through);
  }

  /** The entries of the commits after `sequence`, as far as the log still has them. */
  async entries(base: Base, sequence = -1): Promise<Entry[]> {
    const spans = base.ref.spans.filter((span) => span.lastSequence > sequence);
    return (await this.#reader.entries(base.symbol, spans)).filter((entry) => entry.sequence > sequence);
  }

  /** The entry that answers for a time, if the ref or one version key can tell. "none" means that the log does not go back that far. */
  quickEntryAt(base: Base, instant: Instant): Promise<Entry | "none" | undefined> {
    return this.#reader.quickEntryAt(base, instant);
  }

  consumedAmong(base: Base, chunkIds: readonly string[]): Promise<Set<string>> {
    return this.#reader.consumedAmong(base, chunkIds);
  }

  /** Fetches the version keys that the next commit will merge, so that it need not wait for them. */
  async readAhead({ symbol, ref }: Base): Promise<void> {
    await this.#reader.entries(symbol, ref.spans.slice(keptByAppend(ref.spans, this.#call.tuning)));
  }

  /** What became of a swap, judging by a ref that was read after it. A swap from sequence n can only be commit n + 1. */
  async verdict({ base, ref }: Swap, now: Base): Promise<Verdict> {
    if (now.tag === base.tag) return "unchanged";
    const ids = await this.#reader.commitIdsAt(now, ref.sequence);
    return ids.includes(ref.commitIds.at(-1)!) ? "landed" : ids.length > 0 ? "lost" : "unknown";
  }

  /** Applies a plan in one entry, so no reader meets a prune without the version that came with it. */
  async apply(attempt: Attempt, { proposal, root, history: brought }: Plan, labels: Labels): Promise<Swap> {
    const timeMs = Math.max(attempt.timeMs, (brought?.timeMs ?? 0) + 1);
    const history = brought ? await this.#writer.store(attempt, brought, attempt.base.ref.sequence + 1) : null;
    const knownAtMs = (proposal.issued && labels.knownAtMs) ?? timeMs;
    const change = applying(null, { ...proposal, history }, root, { ...labels, timeMs, knownAtMs });
    const ref = await this.#writer.append({ ...attempt, timeMs }, change);
    return swapRef(this.#call, attempt.base, ref);
  }

  /** Merges the version keys, and gives the latest version another index over the same rows if there is one. */
  async compact(attempt: Attempt, page?: { rootPage: string; rootBytes: Uint8Array }): Promise<Swap> {
    const { latest } = attempt.base.ref;
    assert(latest || !page, "only a live version is rewritten");
    const rewrite = latest && page ? { version: latest.version, rootPage: page.rootPage } : null;
    const change = { latest: latest && { ...latest, ...rewrite }, rewrite, root: page?.rootBytes };
    const ref = await this.#writer.append(attempt, change, { mergeAll: true });
    return swapRef(this.#call, attempt.base, ref);
  }

  /** Raises the fence, and forgets the versions that were deleted at or below it. */
  async raiseFence(attempt: Attempt, fence: number): Promise<Swap> {
    const { ref: old } = attempt.base;
    assert(fence > old.fence && fence <= old.sequence + 1, "the fence rises strictly, to a commit");
    const ref = await this.#writer.appendForgetting(attempt, fence);
    return swapRef(this.#call, attempt.base, ref);
  }

  /** Puts a plan into the ref, as a transaction's intent. */
  async prepare(attempt: Attempt, { proposal, root, history: brought }: Plan, owner: Owner): Promise<Swap> {
    const { latest, sequence } = attempt.base.ref;
    // The commit that settles the intent is the next but one.
    const history = brought ? await this.#writer.store(attempt, brought, sequence + 2) : null;
    const change = { latest, intent: { ...owner, ...proposal, history, sequence: sequence + 1 }, intentRoot: root };
    const ref = await this.#writer.append(attempt, change);
    return swapRef(this.#call, attempt.base, ref);
  }

  /** Applies the ref's intent, given its transaction's committed record. Without one, it drops the intent. */
  async settle(attempt: Attempt, committed: Decision | undefined): Promise<Swap> {
    const { intent, intentRoot, latest, fence } = attempt.base.ref;
    assert(intent, "only an intent is settled");
    // What a dropped intent has uploaded is garbage. It was safe from sweeps, so none of it lies below the fence.
    const ref = await (committed
      ? this.#writer.appendSettling(
          { ...attempt, timeMs: committed.timeMs },
          applying(intent.transaction, intent, intentRoot, committed),
        )
      : this.#writer.appendSettling(
          { ...attempt, wasteFloor: intent.issued || intent.history ? fence : undefined },
          { latest },
        ));
    return swapRef(this.#call, attempt.base, ref);
  }

  /** Replaces a lost or damaged ref. The attempt's base holds the state that was recovered. */
  async rebuild(attempt: Attempt, entries: readonly Entry[]): Promise<Swap> {
    const ref = await this.#writer.replace(attempt, entries);
    return swapRef(this.#call, attempt.base, ref);
  }

  /** Sends the same bytes under the same condition, so that at most one of the two can land. */
  resend({ base, ref }: Swap): Promise<Swap> {
    return swapRef(this.#call, base, ref);
  }
}

/** The write itself. Only the last line of a public method above may call it. */
async function swapRef(call: Call, base: Base, ref: Ref): Promise<Swap> {
  const reply = await sendSwap(call, refKey(base.symbol), encodeRef(call.objects, base.symbol, ref), base.tag);
  return { base, ref, reply };
}
