// One symbol that a run of a transaction has read or changed. It keeps the changes as steps, and works them out only
// when it must: for a read, for data that it cannot hold, and for the commit.
import pLimit from "p-limit";
import { FirnError, inContext, MissingObject } from "../../base/errors.ts";
import { quote } from "../../base/wording.ts";
import { restarting } from "../../storage/restart.ts";
import type { Part } from "../../versions/commit/transaction.ts";
import type { Uploads } from "../../versions/commit/uploads.ts";
import type { Decision } from "../../versions/version-map/decision.ts";
import type { Plan } from "../../versions/version-map/intent.ts";
import type { Once, Standing } from "../../versions/version-map/once.ts";
import { standingIn } from "../../versions/version-map/once.ts";
import type { Base, Ref } from "../../versions/version-map/ref.ts";
import type { Labels } from "../../versions/version-map/version-map.ts";
import { type VersionLog, VersionMap } from "../../versions/version-map/version-map.ts";
import type { SymbolCall } from "../library-call.ts";
import { Draft, type Step } from "../write/draft.ts";
import { commitOf } from "../write/result.ts";
import type { Commit, FinalizeOptions } from "../write/types.ts";

/** What the participants of one run share. */
export interface RunState {
  labels: Labels;
  readonly once: Once | undefined;
  /** Set once a ref has shown that `once` is no new number. The run is then skipped or refused, and never commits. */
  hasMetNumber: boolean;
  /** The first symbol that was seen to have changed since the run read it. */
  changed: string | undefined;
  /** The first failure of a change. It fails the transaction even if the callback catches it. */
  failure: FirnError | undefined;
}

export interface NamedStep {
  readonly step: Step;
  /** Completes "Cannot …". */
  readonly action: string;
}

export class Participant implements Part {
  readonly symbol: string;
  readonly uploads: Uploads;
  /** Set if a listing has told the callback whether the symbol exists. */
  listedAsLive: boolean | undefined;
  readonly #call: SymbolCall;
  readonly #run: RunState;
  readonly #map: VersionMap;
  readonly #asked: Step[] = [];
  readonly #steps: NamedStep[] = [];
  /** Changes are taken in the order of their calls. A read does not wait for one, since it may be feeding that one's stream. */
  readonly #inOrder = pLimit(1);
  readonly #oneAtATime = pLimit(1);
  /** The first `count` steps, worked out. */
  #worked: { readonly draft: Draft; readonly count: number } | undefined;
  /** The ref that the callback's first read saw, and the draft that its last one saw. */
  #read: { readonly ref: Ref; readonly draft: Draft; readonly count: number } | undefined;

  constructor(call: SymbolCall, run: RunState, uploads: Uploads) {
    this.symbol = call.symbol;
    this.uploads = uploads;
    this.#call = call;
    this.#run = run;
    this.#map = new VersionMap(call);
  }

  /** Whether the callback has asked to change it, whatever came of that. */
  get isChanged(): boolean {
    return this.#asked.length > 0;
  }

  get isRead(): boolean {
    return this.#read !== undefined;
  }

  /** The options of each `finalize` that the callback has asked for. */
  get finalizes(): FinalizeOptions[] {
    return this.#asked.flatMap((step) =>
      step.kind === "edit" && step.editor.edit.kind === "finalize" ? step.editor.edit.options : [],
    );
  }

  /** A number that is only passed over is no concern of a symbol that is just read. */
  standingIn({ once }: Ref): Standing {
    const standing = this.#run.once ? standingIn(once, this.#run.once) : "new";
    return standing === "missed" && !this.isChanged ? "new" : standing;
  }

  /** What the commit has worked out. */
  get draft(): Draft {
    return this.#worked!.draft;
  }

  /** With `now`, the step is worked out before this resolves, so that its data is not needed afterwards. */
  add(named: NamedStep, now: boolean): Promise<void> {
    this.#asked.push(named.step);
    return this.#inOrder(async () => {
      const before = now ? await this.#oneAtATime(() => this.#current(false)) : undefined;
      const draft = before && !this.#run.hasMetNumber && (await this.#after(before, named).catch(unlessMissing));
      await this.#oneAtATime(() => {
        this.#steps.push(named);
        if (draft && this.#worked?.draft === before) this.#worked = { draft, count: this.#steps.length };
      });
      if (now && !draft) await this.#oneAtATime(() => this.#current(false));
    });
  }

  /** The symbol with the transaction's own changes. The transaction commits only if no one else has changed it by then. */
  view(afresh: boolean): Promise<Base> {
    return this.#oneAtATime(async () => {
      const draft = await this.#current(afresh);
      this.#read = { ref: draft.base.ref, draft, count: this.#steps.length };
      return draft.view(this.#run.labels);
    });
  }

  /** Reads the ref again, if the callback has read the symbol, and throws if it has changed. */
  async recheck(): Promise<void> {
    if (this.#read) this.#checkUnchanged((await this.#map.view(this.symbol)).ref);
  }

  check({ ref }: Base): void {
    this.#run.hasMetNumber ||= this.standingIn(ref) !== "new";
    if (this.#run.hasMetNumber) throw new FirnError("E_CONFLICT", "It has been applied before.");
    this.#checkUnchanged(ref);
  }

  async plan(base: Base, log: VersionLog): Promise<Plan> {
    const draft = await this.#workOut(base, log);
    return draft.withOnce(this.isChanged ? this.#run.once : undefined).plan(this.#run.labels);
  }

  /** What the transaction has done to the symbol, given its record if it has committed. */
  async result(decision: Decision | undefined): Promise<Commit> {
    return decision
      ? commitOf(this.draft.base, this.draft.made, decision.timeMs)
      : commitOf(await this.#map.view(this.symbol));
  }

  /** All the steps so far, worked out on the ref that is at hand, or on a newer one if a sweep gets in the way. */
  #current(afresh: boolean): Promise<Draft> {
    const load = async (isAgain: boolean): Promise<Base> => {
      if (this.#worked && !afresh && !isAgain) return this.#worked.draft.base;
      const view = await this.#map.view(this.symbol);
      this.#run.hasMetNumber ||= this.standingIn(view.ref) !== "new";
      this.#checkUnchanged(view.ref);
      return view;
    };
    return restarting(load, (base) => this.#workOut(base, this.#map));
  }

  async #workOut(base: Base, log: VersionLog): Promise<Draft> {
    if (!this.#worked || this.#worked.draft.base.tag !== base.tag) {
      if (this.#worked?.count) this.uploads.markWaste();
      this.uploads.rebase(base.ref);
      this.#worked = { draft: new Draft(this.#call, { log, uploads: this.uploads }, base), count: 0 };
    }
    while (this.#worked.count < this.#steps.length && !this.#run.hasMetNumber) {
      const { draft, count }: { draft: Draft; count: number } = this.#worked;
      this.#worked = { draft: await this.#after(draft, this.#steps[count]!), count: count + 1 };
      this.#checkSameChunks(this.#worked.draft, count + 1);
    }
    return this.#worked.draft;
  }

  async #after(draft: Draft, { step, action }: NamedStep): Promise<Draft> {
    try {
      const working = draft.after(step, this.#run.labels);
      const edit = step.kind === "edit" ? step.editor.edit : undefined;
      return await (edit && "intake" in edit ? edit.intake.closeAfter(working) : working);
    } catch (error) {
      if (error instanceof MissingObject) throw error;
      this.#run.failure ??= inContext(action, error);
      throw error;
    }
  }

  /** Compactions, sweeps and the intents of other transactions move the ref, and change nothing that a read gives. */
  #checkUnchanged({ timeMs, nextVersion, latest, erasures }: Ref): void {
    const read = this.#read?.ref;
    const isAsRead =
      !read ||
      (read.timeMs === timeMs &&
        read.erasures === erasures &&
        read.nextVersion === nextVersion &&
        read.latest?.version === latest?.version);
    if (!isAsRead || this.listedAsLive === (latest === null)) throw changedError(this.#run, this.symbol);
  }

  /** Staging does not move the ref, so a `finalize` that is worked out again may take other chunks than the callback saw. */
  #checkSameChunks({ changes }: Draft, count: number): void {
    if (this.#read?.count === count && String(this.#read.draft.changes.consumed) !== String(changes.consumed))
      throw changedError(this.#run, this.symbol);
  }
}

export function changedError(run: RunState, symbol: string): FirnError {
  run.changed ??= symbol;
  return new FirnError("E_CONFLICT", `Another writer has changed ${quote(symbol)} since the transaction read it.`);
}

/** A sweep got in the way. The step is worked out again on a newer ref. */
function unlessMissing(error: unknown): undefined {
  if (!(error instanceof MissingObject)) throw error;
}
