// One symbol's part in a sweep. The snapshots must be read between its two steps: see `sweep`.

import { groupsOf, mapLimited } from "@firn/core/base";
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
  type Span,
} from "@firn/core/versions";
import { fenceFor, frees, rootsAbove, unneeded } from "./garbage.ts";
import { isFromWrongClock, type Timing } from "./queue/queue.ts";
import { type Inventory, measure, type Pins, pinnedRoots, proposedRoots, Reach, takeInventory } from "./reach.ts";
import type { Freed, SweepReport } from "./reports.ts";
import { settleIntent } from "./transactions.ts";

const DELETED_AT_ONCE = 1000;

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
  /** The ref that this sweep wrote, and the log as it was before. */
  #raised: State | undefined;
  #reach: Reach | undefined;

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
    const judge = (spans: readonly Span[]): ReturnType<typeof unneeded> =>
      this.#judge(inventory, seen.entries, spans, reach, fence);
    const { doomed, waiting } = judge(seen.ref.spans);
    const freeing = seen.entries.filter((entry) => entry.sequence > seen.ref.fence && frees(entry));
    if (doomed.length + waiting.length + freeing.length === 0) return this.#result([], true);
    if (fence === seen.ref.fence || (doomed.length === 0 && !freeing.some(({ sequence }) => sequence <= fence)))
      return this.#defer(seen, fence);
    if (timing.dryRun) {
      const after = judge(afterForgetting(seen.ref.spans, seen.entries, fence, call.tuning).kept);
      return this.#result(after.doomed, true, this.#retryAtMs(seen, fence, after.waiting));
    }

    this.#reach = reach;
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
    this.#raised = entries && { ref, entries };
    return this.#raised ? undefined : this.#result([], false, timing.nowMs + timing.graceMs);
  }

  /** Step two. `pins` were read after the fence was raised. */
  async remove(pins: Pins): Promise<Swept> {
    const call = this.#call;
    const raised = this.#raised!;
    const { ref, entries } = raised;
    const roots = [...rootsAbove(entries, ref.fence), ...pinnedRoots(pins, call.symbol, ref)];
    // The first look can be built on, unless it reached versions that have died since.
    const stillRoots = new Set(roots);
    const reach = this.#reach!.roots.every((root) => stillRoots.has(root))
      ? this.#reach!
      : new Reach(call, this.#floor);
    const inventory = await takeInventory(call);
    const { doomed, waiting } = this.#judge(inventory, entries, ref.spans, await reach.add(roots), ref.fence);
    await mapLimited(groupsOf(doomed, DELETED_AT_ONCE), 4, (group) => call.objects.delete(group.map(({ key }) => key)));
    const retryAtMs = this.#retryAtMs(raised, ref.fence, waiting);
    // With no grace, what waits is of later commits, which leave their own notes.
    if (retryAtMs !== undefined && this.#timing.graceMs > 0)
      await this.#renewNote(ref, entries.some((entry) => entry.sequence > ref.fence && frees(entry)) ? 0 : ref.fence);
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

  #judge(
    inventory: Inventory,
    entries: readonly Entry[],
    spans: readonly Span[],
    reach: Reach,
    fence: number,
  ): ReturnType<typeof unneeded> {
    const needed = {
      spans: new Set(spans.map(({ name }) => name)),
      reached: reach.keys,
      floor: this.#floor,
      consumed: consumedIn(entries),
    };
    return unneeded(inventory, needed, fence);
  }

  /** Keeps the notes, and sees to it that a later sweep will have an old enough swap to raise the fence to. */
  async #defer({ ref, entries }: State, fence: number): Promise<Swept> {
    const { nowMs, graceMs, dryRun } = this.#timing;
    const next = entries.find(({ sequence }) => sequence > fence);
    if (!next && !dryRun) {
      const change: Change<void> = {
        plan: async (base) => ({
          update:
            base.ref.sequence === ref.sequence
              ? {
                  kind: "apply",
                  plan: { proposal: noChange(base.ref.latest) },
                  labels: { author: null, message: null },
                }
              : undefined,
          result: undefined,
        }),
      };
      await commit(this.#call, change);
    }
    // Times from a wrong clock would keep the notes waiting for as long as it was wrong. A full sweep may have none.
    const renews = this.#notes.length === 0 || isFromWrongClock(next?.timeMs ?? 0, nowMs);
    if (renews && !dryRun) await this.#renewNote(ref, this.#floor);
    const last = entries.findLast((entry) => entry.sequence > fence && frees(entry)) ?? next;
    return this.#result([], renews, Math.min(last?.timeMs ?? nowMs, nowMs) + graceMs);
  }

  #renewNote({ sequence }: Ref, floor: number): Promise<void> {
    return leaveNote(this.#call.objects, this.#call, { symbol: this.symbol, floor, sequence });
  }

  /** When the last delete so far will have passed the grace period. */
  #retryAtMs({ entries }: State, fence: number, waiting: readonly ListedObject[]): number | undefined {
    const { nowMs, graceMs } = this.#timing;
    const last = entries.findLast((entry) => entry.sequence > fence && frees(entry));
    return last || waiting.length > 0 ? Math.min(last?.timeMs ?? nowMs, nowMs) + graceMs : undefined;
  }

  #leave(reason: string, objects: readonly ListedObject[]): SweepReport["left"] {
    return objects.length === 0 ? [] : [{ symbol: this.symbol, reason, ...measure(objects) }];
  }

  #result(freed: readonly ListedObject[], spent: boolean, retryAtMs?: number): Swept {
    return { symbol: this.symbol, ...measure(freed), retryAtMs, left: this.#left, spent };
  }
}

function consumedIn(entries: readonly Entry[]): Set<string> {
  return new Set(entries.flatMap(({ consumed }) => consumed));
}
