// One symbol's part in a sweep. The snapshots must be read between its two steps: see `sweep`.

import { type SymbolCall, withRef } from "@firn/core/calls";
import type { ListedObject } from "@firn/core/stored";
import {
  afterForgetting,
  type Change,
  commit,
  type Entry,
  type ListedNote,
  leaveNote,
  noChange,
  type Ref,
} from "@firn/core/versions";
import { consumedIn, fenceFor, freeingAbove, rootsAbove, unneeded } from "./garbage.ts";
import { isFromWrongClock, type Timing } from "./queue/queue.ts";
import { type Inventory, measure, type Pins, pinnedRoots, proposedRoots, Reach, takeInventory } from "./reach.ts";
import type { Freed, SweepReport } from "./reports.ts";
import { settleIntent } from "./transactions.ts";

export interface Swept extends Freed {
  readonly symbol: string;
  /** Set if garbage is left that is still within the grace period. */
  readonly retryAtMs?: number | undefined;
  readonly left: SweepReport["left"];
  /** Whether its notes have been dealt with. */
  readonly spent: boolean;
}

/** A ref with its whole log. */
interface State {
  readonly ref: Ref;
  readonly entries: readonly Entry[];
}

export class SymbolSweep {
  readonly #call: SymbolCall;
  readonly #timing: Timing;
  readonly #notes: readonly ListedNote[];
  readonly #floor: number;
  #left: SweepReport["left"] = [];
  /** The ref that this sweep wrote, the log as it was before, and what the first look reached. */
  #raised: (State & { readonly reach: Reach }) | undefined;

  constructor(call: SymbolCall, timing: Timing, notes: readonly ListedNote[], full: boolean) {
    this.#call = call;
    this.#timing = timing;
    this.#notes = notes;
    this.#floor = full ? 0 : notes.reduce((least, { floor }) => Math.min(least, floor), Infinity);
  }

  get symbol(): string {
    return this.#call.symbol;
  }

  /**
   * Step one. It looks first, so that a symbol with nothing to free gets no commit. `pins` only guide that look.
   * `undefined` means that the fence is raised, and `remove` must follow.
   */
  async raiseFence(pins: Pins): Promise<Swept | undefined> {
    const call = this.#call;
    const timing = this.#timing;

    const { inventory, seen } = await this.#look();
    const headless = inventory.chunks.filter(({ hasHead }) => !hasHead);
    const consumed = consumedIn(seen.entries);
    this.#left = this.#leave(
      "parts of a chunk without its head; deleteStaged removes them",
      headless.filter(({ id }) => !consumed.has(id)).flatMap(({ objects }) => objects),
    );
    if (seen.ref.sequence === 0) {
      const reason = "uploads of a symbol that has no ref: its first commit is under way, or died";
      this.#left.push(...this.#leave(reason, inventory.stamped));
      return this.#result([], true);
    }

    const fence = Math.max(fenceFor(seen.ref, seen.entries, this.#notes, timing), seen.ref.fence);
    const reach = await new Reach(call, this.#floor).add([
      ...rootsAbove(seen.entries, fence),
      ...pinnedRoots(pins, call.symbol, seen.ref),
      ...proposedRoots(seen.ref),
    ]);
    const { doomed, waiting } = unneeded(inventory, seen.entries, seen.ref.spans, reach, fence);
    const freeing = freeingAbove(seen.entries, seen.ref.fence);
    if (doomed.length + waiting.length + freeing.length === 0) return this.#result([], true);
    if (fence === seen.ref.fence || (doomed.length === 0 && !freeing.some(({ sequence }) => sequence <= fence)))
      return this.#defer(seen, fence);
    if (timing.dryRun) {
      const { kept } = afterForgetting(seen.ref.spans, seen.entries, fence, call.tuning);
      const after = unneeded(inventory, seen.entries, kept, reach, fence);
      return this.#result(after.doomed, true, this.#retryAtMs(seen.entries, fence, after.waiting));
    }

    const notes = this.#notes;
    const change: Change<Entry[] | undefined> = {
      async plan(base, { log }) {
        const entries = await log.entries(base);
        const next = fenceFor(base.ref, entries, notes, timing);
        // INVARIANT: a sweep that does not raise the fence strictly deletes nothing. Snapshots tell by it that one has begun.
        if (base.tag === undefined || next <= base.ref.fence) return { result: undefined };
        return { update: { kind: "raiseFence", fence: next }, result: entries };
      },
    };
    const { result: entries, ref } = await commit(call, change);
    this.#raised = entries && { ref, entries, reach };
    return this.#raised ? undefined : this.#result([], false, timing.nowMs + timing.graceMs);
  }

  /** Step two. `pins` were read after the fence was raised. */
  async remove(pins: Pins): Promise<Swept> {
    const call = this.#call;
    const { ref, entries, reach: first } = this.#raised!;
    const roots = [...rootsAbove(entries, ref.fence), ...pinnedRoots(pins, call.symbol, ref)];
    // The first look can be built on, unless it reached versions that have died since.
    const stillRoots = new Set(roots);
    const reach = first.roots.every((root) => stillRoots.has(root)) ? first : new Reach(call, this.#floor);
    const inventory = await takeInventory(call);
    const { doomed, waiting } = unneeded(inventory, entries, ref.spans, await reach.add(roots), ref.fence);
    await call.objects.deleteMany(doomed.map(({ key }) => key));
    const retryAtMs = this.#retryAtMs(entries, ref.fence, waiting);
    // With no grace, what waits is of later commits, which leave their own notes.
    if (retryAtMs !== undefined && this.#timing.graceMs > 0)
      await this.#renewNote(ref, freeingAbove(entries, ref.fence).length > 0 ? 0 : ref.fence);
    return this.#result(doomed, true, retryAtMs);
  }

  /** It settles an intent first, so that the uploads of a transaction whose owner has died are seen as garbage. */
  async #look(isFirst = true): Promise<{ inventory: Inventory; seen: State }> {
    const inventory = await takeInventory(this.#call);
    const seen = await withRef(this.#call, async (base, log) => ({ ref: base.ref, entries: await log.entries(base) }));
    if (!seen.ref.intent || this.#timing.dryRun || !isFirst) return { inventory, seen };
    await settleIntent(this.#call);
    return this.#look(false);
  }

  /** Keeps the notes, and sees to it that a later sweep will have an old enough swap to raise the fence to. */
  async #defer({ ref, entries }: State, fence: number): Promise<Swept> {
    const { nowMs, graceMs, dryRun } = this.#timing;
    const next = entries.find(({ sequence }) => sequence > fence);
    if (!next && !dryRun) {
      const change: Change<void> = {
        async plan(base) {
          if (base.ref.sequence !== ref.sequence) return { result: undefined };
          const plan = { proposal: noChange(base.ref.latest) };
          return { update: { kind: "apply", plan, labels: { author: null, message: null } }, result: undefined };
        },
      };
      await commit(this.#call, change);
    }
    // Times from a wrong clock would keep the notes waiting for as long as it was wrong. A full sweep may have none.
    const renews = this.#notes.length === 0 || isFromWrongClock(next?.timeMs ?? 0, nowMs);
    if (renews && !dryRun) await this.#renewNote(ref, this.#floor);
    const last = freeingAbove(entries, fence).at(-1) ?? next;
    return this.#result([], renews, Math.min(last?.timeMs ?? nowMs, nowMs) + graceMs);
  }

  #renewNote({ sequence }: Ref, floor: number): Promise<void> {
    return leaveNote(this.#call.objects, this.#call, { symbol: this.symbol, floor, sequence });
  }

  /** When the last delete so far will have passed the grace period. */
  #retryAtMs(entries: readonly Entry[], fence: number, waiting: readonly ListedObject[]): number | undefined {
    const { nowMs, graceMs } = this.#timing;
    const last = freeingAbove(entries, fence).at(-1);
    return last || waiting.length > 0 ? Math.min(last?.timeMs ?? nowMs, nowMs) + graceMs : undefined;
  }

  #leave(reason: string, objects: readonly ListedObject[]): SweepReport["left"] {
    return objects.length === 0 ? [] : [{ symbol: this.symbol, reason, ...measure(objects) }];
  }

  #result(freed: readonly ListedObject[], spent: boolean, retryAtMs?: number): Swept {
    return { symbol: this.symbol, ...measure(freed), retryAtMs, left: this.#left, spent };
  }
}
