// The transactions of merges, renames, copies and `restoreAll`. Unlike a user's, they know all their symbols before they begin.

import type { Text } from "../../base/hints.ts";
import { checkLimit } from "../../base/limits.ts";
import { compare } from "../../base/lists.ts";
import { type Sent, TableCopier } from "../../rows/splice/table-copier.ts";
import { restartingAll } from "../../storage/restart.ts";
import { commitTransaction, type Part, type TransactionSpec } from "../../versions/commit/transaction.ts";
import { Uploads } from "../../versions/commit/uploads.ts";
import type { Base } from "../../versions/version-map/ref.ts";
import type { Published } from "../history/types.ts";
import type { LibraryCall, SymbolCall } from "../library-call.ts";
import { Draft } from "../write/draft.ts";
import { knownAtMsOf } from "../write/preconditions/known-at.ts";
import type { Made } from "../write/result.ts";
import { commitOf } from "../write/result.ts";
import type { CommitOptions } from "../write/types.ts";
import { noteUnusedUploads } from "./transact.ts";

export type CopierFrom = (source: SymbolCall) => TableCopier;

/** One symbol's part. Both methods run again after a lost race. */
export interface Planner {
  readonly call: SymbolCall;
  check?(base: Base): void;
  plan(draft: Draft, copierFrom: CopierFrom): Promise<Draft>;
}

/** What a transaction has done, or would do, to one symbol: `made` is null if it deletes it. */
export interface Effect {
  readonly base: Base;
  readonly made: Made | null;
}

/** Keeps a call's uploads through all its starts. */
export class Publisher {
  readonly #call: LibraryCall;
  readonly #startedAtMs: number;
  readonly #uploads = new Map<string, Uploads>();
  readonly #sent = new Map<string, Sent>();
  readonly #committed = new Set<string>();

  private constructor(call: LibraryCall) {
    this.#call = call;
    this.#startedAtMs = Math.floor(call.clock.now());
  }

  /** Starts `work` over if it asks for that, or if a sweep takes an object that it was reading. */
  static async run<T>(call: LibraryCall, work: (publisher: Publisher) => Promise<T>): Promise<T> {
    const publisher = new Publisher(call);
    try {
      return await restartingAll(async () => {
        await publisher.#forgetFailures();
        return work(publisher);
      });
    } finally {
      await noteUnusedUploads({ call, uploads: publisher.#uploads }, publisher.#committed);
    }
  }

  async commit(
    planners: readonly Planner[],
    { message, knownAt }: Pick<CommitOptions, "message" | "knownAt">,
    confirmListings: TransactionSpec["confirmListings"] = async () => true,
  ): Promise<Published> {
    const call = this.#call;
    const labels = { author: call.author, message: message ?? null, knownAtMs: knownAtMsOf(call, knownAt) };
    const drafts = new Map<string, Draft>();
    const parts = planners.map((planner): Part => {
      const { symbol } = planner.call;
      if (!this.#uploads.has(symbol)) this.#uploads.set(symbol, new Uploads(call));
      if (!this.#sent.has(symbol)) this.#sent.set(symbol, new Map());
      const uploads = this.#uploads.get(symbol)!;
      const copierFrom: CopierFrom = (source) => new TableCopier(source, planner.call, uploads, this.#sent.get(symbol));
      const plan: Part["plan"] = async (base, log) => {
        if (uploads.lowestStamp !== undefined) uploads.markWaste();
        uploads.rebase(base.ref);
        drafts.set(symbol, await planner.plan(new Draft(planner.call, { log, uploads }, base), copierFrom));
        return drafts.get(symbol)!.plan(labels);
      };
      return { symbol, uploads, plan, check: (base) => planner.check?.(base) };
    });
    const decision = await commitTransaction(call, {
      ...labels,
      parts,
      startedAtMs: this.#startedAtMs,
      confirmListings,
    });
    for (const { symbol } of decision?.symbols ?? []) this.#committed.add(symbol);
    const effects = [...drafts.values()].flatMap(({ base, made, changes }) =>
      made || (base.ref.latest && !changes.kept) ? { base, made: made ?? null } : [],
    );
    return publishedOf(effects, decision?.timeMs ?? 0, true);
  }

  /** One failed upload spoils its set for good. A copy fails when its source has been swept, which a new start can mend. */
  async #forgetFailures(): Promise<void> {
    for (const [symbol, uploads] of this.#uploads) {
      const [{ status }] = await Promise.allSettled([uploads.durable()]);
      if (status === "fulfilled") continue;
      await noteUnusedUploads({ call: this.#call, uploads: new Map([[symbol, uploads]]) }, new Set());
      this.#uploads.delete(symbol);
    }
  }
}

export function checkSize(symbols: number, advice?: Text): void {
  checkLimit("transactionSymbols", symbols, "symbols in the transaction", advice);
}

/** For a dry run: the symbol gets a new version with so many rows, after some `earlier` ones. With null it is deleted. */
export function replacing(base: Base, rows: number | null, earlier = 0): Effect {
  return { base, made: rows === null ? null : { version: base.ref.nextVersion + earlier, rows, rowsAdded: rows } };
}

export function publishedOf(effects: readonly Effect[], timeMs: number, isReal: boolean): Published {
  const sorted = effects.toSorted((a, b) => compare(a.base.symbol, b.base.symbol));
  const applied = isReal && effects.length > 0;
  return {
    applied,
    committedAt: applied ? new Date(timeMs) : null,
    commits: sorted.flatMap(({ base, made }) => (made ? { ...commitOf(base, made, timeMs), applied } : [])),
    deleted: sorted.flatMap(({ base, made }) => (made ? [] : base.symbol)),
  };
}
