// Frees what no version, snapshot or branch needs: raise the fence, THEN read the pins, THEN delete.
//
// The fence keeps a slow writer from committing objects that this sweep deletes. Reading the pins after it means that
// a snapshot or a branch is either seen here, or sees the fence move and checks its pins.

import type { Library } from "@firn/core";
import { all, compare, groupBy, groupsOf, MissingObject, mapLimited, sum } from "@firn/core/base";
import { aBoolean, aDuration, handleOf, type LibraryCall, type OptionChecks, onSymbol } from "@firn/core/calls";
import { retire } from "@firn/core/stored";
import type { ListedNote } from "@firn/core/versions";
import { sweepLayers } from "./layers.ts";
import { type Due, listNotes, SHARDS, type Timing, takeDue } from "./queue/queue.ts";
import { type Holder, HolderCache, type Pins, pinsOf } from "./reach.ts";
import type { Freed, Problem, SweepOptions, SweepReport } from "./reports.ts";
import { sweepSeals } from "./seals.ts";
import { type Swept, SymbolSweep } from "./symbol-sweep.ts";
import { asProblem, storedSymbols } from "./symbols.ts";
import { sweepRecords } from "./transactions.ts";
import { whySkipped } from "./upgrade.ts";

const DEFAULT_GRACE_MS = 24 * 3600 * 1000;
/** The snapshots and branches are checked for changes once for this many symbols. */
const BATCH = 256;
const WIDTH = 8;
const MAX_ROUNDS = 4;

export const SWEEP_OPTIONS: OptionChecks = {
  graceMs: aDuration,
  full: aBoolean,
  dryRun: aBoolean,
};

/**
 * Deletes the objects of deleted versions, and of calls that failed, once the grace period has passed. It is safe beside
 * readers, writers and other sweeps at any grace period; a short one makes slow calls start again, or fail.
 * It deletes nothing of a symbol whose ref, log or index it cannot read, and lists that among the problems.
 */
export async function sweep(library: Library, options: SweepOptions = {}): Promise<SweepReport> {
  const spec = { name: "sweep", verb: "sweep the library", writes: true, options: SWEEP_OPTIONS };
  return handleOf(library).run(spec, options, async (call, options) => {
    const { graceMs = DEFAULT_GRACE_MS, dryRun = false, full = false } = options;
    await (dryRun ? call.confirmExists() : call.confirmWritable());
    const run = new Sweep(call, { nowMs: call.clock.now(), graceMs, dryRun }, full);
    const older = whySkipped(call.config.readFormat);
    if (older) return { ...run.report(), ...older };
    const report = await run.run();
    if (full && !dryRun) await call.objects.deleteUnfinished("", graceMs);
    call.logger.debug(
      `${dryRun ? "A sweep would free" : "Swept"} ${report.objects} objects, of ${report.bytes} bytes.`,
    );
    return report;
  });
}

class Sweep {
  readonly #call: LibraryCall;
  readonly #timing: Timing;
  readonly #full: boolean;
  readonly #holders: HolderCache;
  /** The pins that were read last, and whose they are. */
  #pinned: { readonly holders: readonly Holder[]; readonly pins: Pins } = { holders: [], pins: new Map() };
  #notes = new Map<string, ListedNote[]>();
  readonly #results: Swept[] = [];
  readonly #problems: Problem[] = [];
  /** For each symbol, the object that it last missed. */
  readonly #missed = new Map<string, string>();
  #spentNotes = 0;
  #seals: Freed = { objects: 0, bytes: 0 };
  #layers: Freed = { objects: 0, bytes: 0 };
  #records: Freed = { objects: 0, bytes: 0 };

  constructor(call: LibraryCall, timing: Timing, full: boolean) {
    this.#call = call;
    this.#timing = timing;
    this.#full = full;
    this.#holders = new HolderCache(call);
  }

  async run(): Promise<SweepReport> {
    try {
      // First, since settling what a transaction has left may leave notes.
      const { freed, problems } = await sweepRecords(this.#call, this.#timing);
      this.#records = freed;
      this.#problems.push(...problems);
      await this.#sweepAll();
      this.#seals = await sweepSeals(this.#call, this.#timing.dryRun);
      this.#layers = await sweepLayers(this.#call, this.#timing.dryRun);
    } catch (error) {
      // An unreadable snapshot might pin anything, so it stops the whole sweep.
      const problem = asProblem(this.#call, null, error);
      if (problem.key === null) throw error;
      this.#problems.push(problem);
    }
    return this.report();
  }

  report(): SweepReport {
    const results = this.#results.sort((a, b) => compare(a.symbol, b.symbol));
    return {
      ok: this.#problems.length === 0,
      dryRun: this.#timing.dryRun,
      objects: sum([...results, this.#seals, this.#records, this.#layers], ({ objects }) => objects),
      bytes: sum([...results, this.#seals, this.#records, this.#layers], ({ bytes }) => bytes),
      seals: this.#seals,
      ...(this.#records.objects > 0 && { transactions: this.#records }),
      ...(this.#layers.objects > 0 && { branches: this.#layers }),
      notes: this.#spentNotes,
      swept: results
        .filter(({ objects }) => objects > 0)
        .map(({ symbol, objects, bytes }) => ({ symbol, objects, bytes })),
      deferred: results.flatMap(({ symbol, retryAtMs }) =>
        retryAtMs === undefined ? [] : [{ symbol, retryAt: new Date(retryAtMs) }],
      ),
      left: results.flatMap(({ left }) => left),
      problems: [...new Map(this.#problems.map((problem) => [JSON.stringify(problem), problem])).values()],
    };
  }

  async #sweepAll(): Promise<void> {
    const call = this.#call;
    // First, since retiring a snapshot leaves notes.
    let pins = await this.#readPins();
    const { notes, spentBuckets } = await this.#takeNotes();
    this.#notes = groupBy(notes, ({ symbol }) => symbol);
    const symbols = [...new Set([...this.#notes.keys(), ...(this.#full ? await storedSymbols(call) : [])])].sort();
    call.advance({ totalSymbols: symbols.length });
    for (const batch of groupsOf(symbols, BATCH)) {
      for (let [round, open] = [1, batch]; open.length > 0; round++) {
        const again: string[] = [];
        pins = await this.#sweepBatch(open, pins, (symbol, error) => this.#failed(symbol, error, round, again));
        open = again;
      }
    }
    if (!this.#timing.dryRun) await call.objects.delete(spentBuckets);
  }

  /** Gives back the pins that it read. */
  async #sweepBatch(
    symbols: readonly string[],
    earlierPins: Pins,
    failed: (symbol: string, error: unknown) => void,
  ): Promise<Pins> {
    const finished: Swept[] = [];
    const raised: SymbolSweep[] = [];
    const step = (
      sweeps: readonly SymbolSweep[],
      work: (each: SymbolSweep) => Promise<Swept | undefined>,
    ): Promise<unknown> =>
      mapLimited(sweeps, WIDTH, async (each) => {
        try {
          const result = await work(each);
          if (!result) return void raised.push(each);
          finished.push(result);
          this.#call.advance({ symbols: 1, bytes: result.bytes });
        } catch (error) {
          failed(each.symbol, error);
        }
      });

    const sweeps = symbols.map(
      (symbol) =>
        new SymbolSweep(onSymbol(this.#call, symbol), this.#timing, this.#notes.get(symbol) ?? [], this.#full),
    );
    await step(sweeps, (each) => each.raiseFence(earlierPins));
    // INVARIANT: the pins that decide are read after every fence of this batch has been raised.
    const pins = raised.length > 0 || finished.length < symbols.length ? await this.#readPins() : earlierPins;
    await step(raised, (each) => each.remove(pins));
    const missedLate = raised.some(({ symbol }) => this.#missed.has(symbol));

    const spent = finished.filter((result) => result.spent).flatMap(({ symbol }) => this.#notes.get(symbol) ?? []);
    if (!this.#timing.dryRun) await this.#call.objects.delete(spent.map(({ key }) => key));
    this.#spentNotes += spent.length;
    this.#results.push(...finished);
    return missedLate ? this.#readPins() : pins;
  }

  /** Another sweep may have removed an object that was needed a moment ago. It is damage if it is still needed. */
  #failed(symbol: string, error: unknown, round: number, again: string[]): void {
    if (!(error instanceof MissingObject) || this.#missed.get(symbol) === error.key)
      this.#problems.push(asProblem(this.#call, symbol, error));
    else if (round === MAX_ROUNDS)
      this.#results.push({ symbol, objects: 0, bytes: 0, left: [], spent: false, retryAtMs: this.#timing.nowMs });
    else {
      this.#missed.set(symbol, error.key);
      again.push(symbol);
      return;
    }
    this.#call.advance({ symbols: 1 });
  }

  /**
   * A snapshot or a branch that has been pending for the whole grace period is swapped to deleted before it is ignored. So is one
   * that pins a symbol which misses an object: it may have come too late for an earlier sweep, and its creator died.
   */
  async #readPins(): Promise<Pins> {
    const { nowMs, graceMs, dryRun } = this.#timing;
    for (;;) {
      const snapshots = await this.#holders.read();
      const stale = snapshots.filter(
        ({ snapshot: { state, createdAtMs, pins } }) =>
          state === "pending" && (createdAtMs < nowMs - graceMs || pins.some(({ symbol }) => this.#missed.has(symbol))),
      );
      // One that changed meanwhile may be complete now, and with other pins.
      const retired =
        dryRun || (await mapLimited(stale, WIDTH, (stored) => retire(this.#call, stored.shelf, stored))).every(Boolean);
      if (retired) return this.#pinsOf(snapshots.filter((stored) => !stale.includes(stored)));
    }
  }

  #pinsOf(holders: readonly Holder[]): Pins {
    const last = this.#pinned.holders;
    if (holders.length !== last.length || holders.some((holder, at) => holder !== last[at]))
      this.#pinned = { holders, pins: pinsOf(holders) };
    return this.#pinned.pins;
  }

  /** A full sweep spends every note of a symbol that it settles, and goes on without a queue that it cannot read. */
  async #takeNotes(): Promise<Due> {
    if (!this.#full) return takeDue(this.#call, this.#timing);
    const spentBuckets = await takeDue(this.#call, this.#timing).then(
      (due) => due.spentBuckets,
      (error: unknown) => {
        this.#problems.push(asProblem(this.#call, null, error));
        return [];
      },
    );
    return { spentBuckets, notes: (await all(SHARDS.map((shard) => listNotes(this.#call, shard)))).flat() };
  }
}
