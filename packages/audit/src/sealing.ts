// The workers around the state machine: one offers it the entries, some hash them and fetch their tokens, and one registers those.
import {
  abortable,
  all,
  backOff,
  FirnError,
  hasCode,
  invalid,
  messageOf,
  printable,
  throwIfAborted,
} from "@firn/core/base";
import type { LibraryCall } from "@firn/core/calls";
import type { StoredSnapshot } from "@firn/core/stored";
import { SealMachine } from "./machine.ts";
import { type Head, ROUND_ENTRIES, type StoredManifest } from "./manifest.ts";
import type { Reached } from "./reached.ts";
import { type Round, roundsOf } from "./rounds.ts";
import { type Registrar, type RequestBatch, type SealEntry, StoredTokens } from "./tokens.ts";

/** More than a round, since an entry is under way until its whole round is hashed. */
const CAPACITY = 4 * ROUND_ENTRIES;
const MAX_TRIES = 16;
const MAX_BACKOFF_MS = 500;
const HASHERS = 3;
const HASHED_AT_ONCE = 16;
const BATCH_TIMEOUT_MS = 5;

interface Item extends Reached {
  readonly round: Round;
  readonly isRegistered: boolean;
}

export class Sealing {
  readonly #call: LibraryCall;
  readonly #stored: StoredSnapshot;
  readonly #manifest: StoredManifest;
  readonly #requests: RequestBatch;
  readonly #registrar: Registrar;
  readonly #machine: SealMachine<Item>;
  /** Entries that are hashed, and wait for the rest of their round. */
  #waiting: Item[] = [];
  readonly #rounds: Head["rounds"][number][] = [];
  #entries = 0;
  #resumedRounds = 0;
  /** Ends the workers, and their waits for outside services. */
  readonly #stopping = new AbortController();
  #failure: { cause: unknown } | undefined;

  constructor(
    call: LibraryCall,
    stored: StoredSnapshot,
    manifest: StoredManifest,
    requests: RequestBatch,
    registrar: Registrar,
  ) {
    this.#call = call;
    this.#stored = stored;
    this.#manifest = manifest;
    this.#requests = requests;
    this.#registrar = registrar;
    const filters = [
      (item: Item): boolean => !item.isRegistered,
      (item: Item): boolean => !this.#machine.stateOf(item),
    ];
    this.#machine = new SealMachine({ capacity: CAPACITY, maxTries: MAX_TRIES, filters });
  }

  async run(): Promise<{ rounds: Head["rounds"]; entries: number; resumedRounds: number }> {
    const repeat = async (step: () => Promise<void>): Promise<void> => {
      while (!this.#isOver) await step();
    };
    const workers = [
      this.#offer(),
      repeat(() => this.#register()),
      ...Array.from({ length: HASHERS }, () => repeat(() => this.#process())),
    ];
    const abort = (): void => this.#stop({ cause: this.#call.signal?.reason });
    this.#call.signal?.addEventListener("abort", abort);
    const fail = (cause: unknown): void => this.#stop({ cause });
    await all(workers.map((worker) => worker.then(() => this.#stop(), fail)));
    this.#call.signal?.removeEventListener("abort", abort);
    if (!this.#failure) return { rounds: this.#rounds, entries: this.#entries, resumedRounds: this.#resumedRounds };
    const { cause } = this.#failure;
    throwIfAborted(this.#call.signal);
    if (cause instanceof FirnError) throw cause;
    throw new FirnError(
      "E_STORAGE",
      `The token service or the registrar kept failing: ${printable(messageOf(cause))}. Run it again to go on.`,
      { cause },
    );
  }

  get #isOver(): boolean {
    return this.#stopping.signal.aborted;
  }

  #stop(failure?: { cause: unknown }): void {
    this.#failure ??= failure;
    this.#machine.close();
    this.#stopping.abort();
  }

  async #offer(): Promise<void> {
    const call = this.#call;
    const registrar = this.#registrar;
    const finished = new Set((await call.objects.list(this.#manifest.roundsPrefix)).map(({ key }) => key));
    call.advance({ totalSymbols: this.#stored.snapshot.pins.length });
    let symbol: string | null = null;
    for await (const round of roundsOf(call, this.#stored, this.#manifest, (work) => this.#persisting(work))) {
      if (this.#isOver) return;
      const isFinished = finished.has(this.#manifest.roundKey(round.number));
      if (isFinished && (await this.#persisting(() => round.resume())) && round.symbol !== null) this.#resumedRounds++;
      if (registrar instanceof StoredTokens)
        await this.#persisting(() => registrar.dropBad(round.number, round.isHashed ? round.proofs : undefined));
      const asked = round.objects.map(({ key }) => ({ seal: this.#stored.snapshot.id, round: round.number, key }));
      const registered = await this.#persisting(() => this.#has(asked));
      // A registered entry does not start, but its hash may have been lost, and the others of its round wait for it.
      await all(
        round.objects.filter((_, at) => registered[at]).map((object) => this.#persisting(() => round.hash(object))),
      );
      if (round.isHashed) await this.#persisting(() => this.#finish(round));
      for (const [at, object] of round.objects.entries())
        await this.#machine.start({ ...object, round, isRegistered: registered[at]! });
      this.#entries += round.objects.length;
      if (round.symbol !== symbol) call.advance({ symbols: 1 });
      ({ symbol } = round);
    }
    await this.#machine.idle();
    // INVARIANT: the head is written last, so a manifest that has one is whole.
    if (!this.#isOver)
      await this.#persisting(() =>
        this.#manifest.writeHead({ rounds: this.#rounds, hasTokens: registrar instanceof StoredTokens }),
      );
  }

  async #process(): Promise<void> {
    const batch = await this.#machine.getQueued(HASHED_AT_ONCE, BATCH_TIMEOUT_MS);
    const hash = async (item: Item): Promise<void> => {
      await item.round.hash(item);
      this.#waiting.push(item);
    };
    await all(batch.map((item) => this.#attempt([item], () => hash(item))));

    const ready = this.#waiting.filter(({ round }) => round.isHashed);
    this.#waiting = this.#waiting.filter(({ round }) => !round.isHashed);
    await this.#attempt(ready, async () => {
      await all([...new Set(ready.map(({ round }) => round))].map((round) => this.#finish(round)));
      const entries = ready.map((item) => this.#entryOf(item));
      const tokens = await this.#outside(this.#requests.fetch(entries, this.#stopping.signal), ready.length, "string");
      for (const [at, item] of ready.entries()) this.#machine.associate(item, tokens[at]!);
    });
  }

  async #register(): Promise<void> {
    const batch = await this.#machine.getReceived(ROUND_ENTRIES, BATCH_TIMEOUT_MS);
    const items = batch.map(({ entry }) => entry);
    await this.#attempt(items, async () => {
      const entries = batch.map(({ entry, token }) => ({ ...this.#entryOf(entry), token }));
      // A submission that failed may have landed.
      const landed = batch.some(({ failures }) => failures > 0) ? await this.#has(entries) : [];
      const fresh = entries.filter((_, at) => !landed[at]);
      if (fresh.length > 0)
        await abortable(Promise.resolve(this.#registrar.submit(fresh, this.#stopping.signal)), this.#stopping.signal);
      for (const item of items) {
        this.#machine.complete(item);
        this.#machine.forget(item);
      }
    });
  }

  /** The round is stored before any of its tokens, so an entry that is registered need never be hashed again. */
  async #finish(round: Round): Promise<void> {
    await round.store();
    this.#rounds[round.number] ??= { symbol: round.symbol, root: round.root };
  }

  /** If the work fails, its entries go back to the machine. One that ends in error there stops the seal. */
  async #attempt(items: readonly Item[], work: () => Promise<void>): Promise<void> {
    if (items.length === 0 || this.#isOver) return;
    try {
      await work();
    } catch (cause) {
      const state = this.#machine.stateOf(items[0]!);
      if (mayPass(cause)) await this.#pause(state && "failures" in state ? state.failures : 0);
      for (const item of items) this.#machine.retry(item, cause, !mayPass(cause));
      if (items.some((item) => this.#machine.stateOf(item)?.kind === "error")) this.#stop({ cause });
    }
  }

  /** For work on entries that have not started. */
  async #persisting<T>(work: () => Promise<T>): Promise<T> {
    for (let failures = 0; ; failures++) {
      try {
        return await work();
      } catch (cause) {
        if (!mayPass(cause) || failures + 1 >= MAX_TRIES || this.#isOver) throw cause;
        await this.#pause(failures);
      }
    }
  }

  #pause(failures: number): Promise<void> {
    return backOff(this.#call, Math.min(5 * 2 ** failures, MAX_BACKOFF_MS));
  }

  #has(entries: Parameters<Registrar["has"]>[0]): Promise<readonly boolean[]> {
    return this.#outside(this.#registrar.has(entries, this.#stopping.signal), entries.length, "boolean");
  }

  async #outside<T>(reply: Promise<readonly T[]>, count: number, type: "string" | "boolean"): Promise<readonly T[]> {
    const answers = await abortable(Promise.resolve(reply), this.#stopping.signal);
    if (Array.isArray(answers) && answers.length === count && answers.every((answer) => typeof answer === type))
      return answers;
    throw invalid(
      `\`${type === "string" ? "requestBatch.fetch" : "registrar.has"}\` must give an array with a ${type} for each entry.`,
    );
  }

  #entryOf({ key, round }: Item): SealEntry {
    return {
      seal: this.#stored.snapshot.id,
      round: round.number,
      key,
      sha256: round.hashOf(key),
      proof: round.proofs.get(key)!,
    };
  }
}

function mayPass(failure: unknown): boolean {
  return !(failure instanceof FirnError) || hasCode(failure, "E_STORAGE");
}
