import { setImmediate } from "node:timers/promises";

/** What some kinds of work cost for each item, roughly in nanoseconds. */
export const COST = { byte: 1, key: 4, row: 50, value: 500 } as const;

const TURN = 4_000_000;

/**
 * Lets the event loop turn during long work. It counts the work instead of timing it, so that a seeded run repeats.
 * One pace serves all the calls of a store: work that they do side by side adds up.
 */
export class Pace {
  readonly #costOfTurn: number;
  #spent = 0;
  #turn: Promise<void> | undefined;

  constructor(costOfTurn = TURN) {
    this.#costOfTurn = costOfTurn;
  }

  /** Await it before each step. A step should cost no more than a turn. */
  async before(cost: number): Promise<void> {
    while (this.#spent > 0 && this.#spent + cost > this.#costOfTurn) {
      this.#turn ??= setImmediate().then(() => {
        [this.#spent, this.#turn] = [0, undefined];
      });
      await this.#turn;
    }
    this.#spent += cost;
  }

  /** Runs `step` on consecutive parts of [0, length). */
  async inParts<T>(length: number, costEach: number, step: (start: number, end: number) => T): Promise<T[]> {
    const [results, size] = [[] as T[], Math.ceil(TURN / 2 / costEach)];
    for (let start = 0; start < length; start += size) {
      const end = Math.min(start + size, length);
      await this.before((end - start) * costEach);
      results.push(step(start, end));
    }
    return results;
  }
}
