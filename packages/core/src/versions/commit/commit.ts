// The commit loop: load the ref, plan the change, publish it, and confirm the outcome. After a lost race, start again.
// This folder has the only callers of the version map's methods that write.
import { all } from "../../base/async/fan-out.ts";
import { FirnError, throwIfAborted } from "../../base/errors.ts";
import { quote } from "../../base/wording.ts";
import { anchorAfter, restarting } from "../../storage/restart.ts";
import { hasLanded } from "../../storage/swap.ts";
import { describeLead } from "../version-map/clock-lead.ts";
import { leaveNote } from "../version-map/note.ts";
import type { Base, Ref } from "../version-map/ref.ts";
import { type Swap, VersionMap } from "../version-map/version-map.ts";
import type { Change, HistoryUpdate } from "./change.ts";
import { withoutIntent } from "./intents.ts";
import { attemptOn, type CommitResources, MAX_ATTEMPTS } from "./resources.ts";
import { Uploads } from "./uploads.ts";

export interface Committed<Result> {
  readonly result: Result;
  /** The ref that the commit wrote or, if there was nothing to change, the one that it found. */
  readonly ref: Ref;
}

/** Commits on one symbol through one store take turns instead of racing. */
export async function commit<Result>(
  call: CommitResources & { readonly symbol: string },
  change: Change<Result>,
): Promise<Committed<Result>> {
  const key = call.objects.fullKey(call.symbol);
  const endTurn = await call.commitQueue.takeTurn([key], call.signal);
  const uploads = new Uploads(call);
  try {
    await call.contention.beforeCommit(call, key);
    return await new CommitLoop(call, call.symbol, change, uploads).run();
  } finally {
    await uploads.idle();
    endTurn();
  }
}

class CommitLoop<Result> {
  readonly #call: CommitResources;
  readonly #symbol: string;
  readonly #change: Change<Result>;
  readonly #uploads: Uploads;
  readonly #map: VersionMap;
  readonly #calledAtMs: number;

  constructor(call: CommitResources, symbol: string, change: Change<Result>, uploads: Uploads) {
    this.#call = call;
    this.#symbol = symbol;
    this.#change = change;
    this.#uploads = uploads;
    this.#map = new VersionMap(call);
    this.#calledAtMs = call.clock.now();
  }

  async run(): Promise<Committed<Result>> {
    const call = this.#call;
    const uploads = this.#uploads;
    const idle = call.isOlder() && (await this.#rehearse());
    if (idle) return idle;
    let base = await this.#load();
    for (let attempts = 1; attempts <= MAX_ATTEMPTS; attempts++) {
      throwIfAborted(call.signal);
      uploads.rebase(base.ref);
      try {
        const { update, result } = await this.#change.plan(base, { log: this.#map, uploads });
        if (!update) return { result, ref: await this.#noteUnusedUploads(base) };
        // A Date that the caller took before the call must lie before the commit, or `asOf` that Date would include it.
        await call.clock.waitPast(this.#calledAtMs);
        const publishedAtMs = call.clock.now();
        const swap = await this.#publish(base, update, publishedAtMs);
        if (await this.#confirm(swap)) return { result, ref: swap.ref };

        call.logger.debug(`Lost a race on ${quote(this.#symbol)} in attempt ${attempts}; planning again.`);
        const attemptMs = Math.max(call.clock.now() - publishedAtMs, 1);
        await call.contention.afterLostRace(call, call.objects.fullKey(this.#symbol), attemptMs, attempts);
        base = await this.#load();
      } catch (error) {
        base = await anchorAfter(error, base, () => this.#load());
      }
      uploads.markWaste();
    }
    throw new FirnError(
      "E_CONFLICT",
      `Other writers won ${MAX_ATTEMPTS} races in a row. Nothing was published. Try again, or use stage.`,
    );
  }

  /**
   * Upgrading a library locks out older programs, so a change to an older one is first planned on a reader's view, which
   * settles no intent. If it is refused, or has nothing to do, that is its outcome.
   */
  async #rehearse(): Promise<Committed<Result> | undefined> {
    const uploads = this.#uploads;
    const view = async (): Promise<Base> =>
      this.#change.load ? this.#readRef() : this.#map.viewOf(await this.#readRef());
    return restarting(view, async (base) => {
      uploads.rebase(base.ref);
      const { update, result } = await this.#change.plan(base, { log: this.#map, uploads });
      if (!update) return { result, ref: await this.#noteUnusedUploads(base) };
      await uploads.durable();
      uploads.markWaste();
      return void (await this.#call.raiseFormat());
    });
  }

  async #load(): Promise<Base> {
    const base = await this.#readRef();
    return this.#change.load ? base : withoutIntent(this.#call, this.#map, base);
  }

  async #readRef(): Promise<Base> {
    const [, base] = await all([this.#call.confirmWritable(), this.#change.load?.() ?? this.#map.load(this.#symbol)]);
    return base;
  }

  /** The map waits for the uploads, writes its log, and last of all swaps the ref. */
  #publish(found: Base, update: HistoryUpdate, nowMs: number): Promise<Swap> {
    const map = this.#map;
    const base =
      update.kind === "rebuild"
        ? { ...found, ref: { ...update.state, root: null, intentRoot: null, recent: [] } }
        : found;
    const attempt = {
      ...attemptOn(base, nowMs),
      uploaded: this.#uploads.durable(),
      wasteFloor: this.#uploads.wasteFloor,
    };
    switch (update.kind) {
      case "apply":
        return map.apply(attempt, update.plan, update.labels);
      case "compact":
        return map.compact(attempt, update.page);
      case "raiseFence":
        return map.raiseFence(attempt, update.fence);
      case "rebuild":
        return map.rebuild(attempt, update.entries);
    }
  }

  /** Whether the swap landed. It can land though its reply is lost, and is then refused if it is sent again: only the log can tell. */
  async #confirm(swap: Swap): Promise<boolean> {
    const { clock, logger } = this.#call;
    const isLanded = await hasLanded(
      this.#call,
      swap.reply,
      async () => this.#map.verdict(swap, await this.#readRef()),
      async () => (await this.#map.resend(swap)).reply,
    );
    const lead = isLanded && describeLead(swap.ref, clock.now());
    if (lead) logger.warn(`Committed to ${quote(this.#symbol)}, but ${lead}.`);
    return isLanded;
  }

  /** A commit tells the sweep queue of uploads that it does not use. With no commit, the call must do so itself. */
  async #noteUnusedUploads({ symbol, ref }: Base): Promise<Ref> {
    await this.#uploads.idle();
    const floor = this.#uploads.wasteFloor;
    if (floor !== undefined) await leaveNote(this.#call.objects, this.#call, { symbol, floor, sequence: ref.sequence });
    return ref;
  }
}
