// Holds the state of each entry of a seal. It runs no work itself: workers pull entries, and report what became of them.
//
//   start → queued → processing → associate → received → complete → completed
//              ↑─── retry ──┘               ↑─ retry ─┘       after the last try: error
import { assert } from "@firn/core/base";

export type EntryState =
  | { readonly kind: "queued" | "processing"; readonly failures: number }
  /** `isTaken`: a worker has it. */
  | { readonly kind: "received"; readonly failures: number; readonly token: string; readonly isTaken: boolean }
  | { readonly kind: "completed" }
  | { readonly kind: "error"; readonly cause: unknown };

export interface MachineOptions<E> {
  /** The most entries that are under way, which bounds both queues. */
  readonly capacity: number;
  /** For each of the two steps. */
  readonly maxTries: number;
  /** An entry starts only if it passes them all. */
  readonly filters: readonly ((entry: E) => boolean)[];
}

export class SealMachine<E extends { readonly key: string }> {
  readonly #options: MachineOptions<E>;
  readonly #states = new Map<string, EntryState>();
  readonly #queued: E[] = [];
  readonly #received: E[] = [];
  readonly #watchers = new Set<() => void>();
  #underWay = 0;
  #isClosed = false;

  constructor(options: MachineOptions<E>) {
    this.#options = options;
  }

  stateOf({ key }: E): EntryState | undefined {
    return this.#states.get(key);
  }

  /** Waits for room. False if a filter dropped the entry, or the machine has closed. */
  async start(entry: E): Promise<boolean> {
    while (this.#underWay >= this.#options.capacity && !this.#isClosed)
      await this.#until(() => this.#underWay < this.#options.capacity);
    if (this.#isClosed || !this.#options.filters.every((passes) => passes(entry))) return false;
    assert(!this.#states.has(entry.key), "an entry starts only once");
    this.#underWay++;
    this.#move(entry, { kind: "queued", failures: 0 }, this.#queued);
    return true;
  }

  /** Up to `size` entries, or what there is after `timeoutMs`. They are then processing. */
  async getQueued(size: number, timeoutMs: number): Promise<E[]> {
    await this.#until(() => this.#queued.length >= size, timeoutMs);
    const entries = this.#queued.splice(0, size);
    for (const entry of entries) this.#move(entry, { ...this.#expect(entry, "queued"), kind: "processing" });
    return entries;
  }

  associate(entry: E, token: string): void {
    this.#expect(entry, "processing");
    this.#move(entry, { kind: "received", failures: 0, token, isTaken: false }, this.#received);
  }

  /** As `getQueued`, for the entries that have their tokens. */
  async getReceived(size: number, timeoutMs: number): Promise<{ entry: E; token: string; failures: number }[]> {
    await this.#until(() => this.#received.length >= size, timeoutMs);
    return this.#received.splice(0, size).map((entry) => {
      const state = this.#expect(entry, "received");
      this.#move(entry, { ...state, isTaken: true });
      return { entry, token: state.token, failures: state.failures };
    });
  }

  complete(entry: E): void {
    assert(this.#expect(entry, "received").isTaken, "a worker has an entry that it completes");
    this.#end(entry, { kind: "completed" });
  }

  /** Puts an entry back in the queue that it came from. After its last try, or if the failure `isFinal`, it is in error. */
  retry(entry: E, cause: unknown, isFinal = false): void {
    const state = this.#expect(entry, "processing", "received");
    assert(state.kind !== "received" || state.isTaken, "a worker has an entry that it gives back");
    const failures = state.failures + 1;
    if (isFinal || failures >= this.#options.maxTries) this.#end(entry, { kind: "error", cause });
    else if (state.kind === "received") this.#move(entry, { ...state, failures, isTaken: false }, this.#received);
    else this.#move(entry, { kind: "queued", failures }, this.#queued);
  }

  /** Frees the memory of an entry that will not be offered again. */
  forget(entry: E): void {
    this.#expect(entry, "completed");
    this.#states.delete(entry.key);
  }

  /** Resolves once no entry is under way. */
  idle(): Promise<void> {
    return this.#until(() => this.#underWay === 0);
  }

  /** Ends every wait. */
  close(): void {
    this.#isClosed = true;
    this.#notify();
  }

  #expect<K extends EntryState["kind"]>({ key }: E, ...kinds: K[]): EntryState & { kind: K } {
    const state = this.#states.get(key);
    assert(
      state && kinds.includes(state.kind as K),
      `${key} is ${kinds.join(" or ")}, and not ${state?.kind ?? "unknown"}`,
    );
    return state as EntryState & { kind: K };
  }

  #end(entry: E, state: EntryState): void {
    this.#underWay--;
    this.#move(entry, state);
  }

  #move(entry: E, state: EntryState, queue?: E[]): void {
    this.#states.set(entry.key, state);
    queue?.push(entry);
    this.#notify();
  }

  #notify(): void {
    for (const watcher of this.#watchers) watcher();
  }

  /** The timer is a real one, whatever the store's clock: how batches fall changes no result. */
  #until(holds: () => boolean, timeoutMs?: number): Promise<void> {
    return new Promise((resolve) => {
      const finish = (): void => {
        clearTimeout(timer);
        this.#watchers.delete(watcher);
        resolve();
      };
      const watcher = (): void => void ((this.#isClosed || holds()) && finish());
      const timer = timeoutMs === undefined ? undefined : setTimeout(finish, timeoutMs);
      this.#watchers.add(watcher);
      watcher();
    });
  }
}
