import { setImmediate } from "node:timers/promises";

/** What some kinds of work cost for each item, roughly in nanoseconds. */
export const COST = { byte: 1, key: 4, row: 50, cell: 150, value: 500, request: 100_000 } as const;

export interface PaceLimits {
  /** The work that one turn of the event loop may take, as `COST` counts it. */
  readonly cost?: number;
  /** The time that it may take. Without this limit, a seeded run repeats exactly. */
  readonly ms?: number;
}

const TURN: Required<PaceLimits> = { cost: 4_000_000, ms: 2 };

/**
 * Lets the event loop turn during long work. It counts the work, since steps that start side by side have not yet
 * taken any time; and it times the work, since a count can be wrong. One pace serves all the calls of a process.
 */
export class Pace {
  readonly #limits: Required<PaceLimits>;
  #spent = 0;
  /** Set from the first step until the event loop has turned. */
  #turn: Promise<void> | undefined;
  #startMs = 0;

  constructor(limits?: PaceLimits) {
    this.#limits = { ...TURN, ...limits };
  }

  /** Await it before each step. A step should cost no more than a turn. */
  async before(cost: number): Promise<void> {
    const limits = this.#limits;
    while (this.#turn && (this.#spent + cost > limits.cost || performance.now() - this.#startMs > limits.ms))
      await this.#turn;
    if (!this.#turn) {
      this.#startMs = performance.now();
      this.#turn = setImmediate().then(() => {
        this.#spent = 0;
        this.#turn = undefined;
      });
    }
    this.#spent += cost;
  }

  /** For a loop that cannot be cut into parts. Ask `isDue` once in each round, and await `pause` if it is. */
  counter(costEach: number): { isDue(): boolean; pause(): Promise<void> } {
    const rounds = Math.ceil(TURN.cost / 2 / costEach);
    let count = 0;
    return { isDue: () => ++count % rounds === 0, pause: () => this.before(rounds * costEach) };
  }

  /** Runs `step` on consecutive parts of [0, length). */
  async inParts<T>(length: number, costEach: number, step: (start: number, end: number) => T): Promise<T[]> {
    const results: T[] = [];
    const size = Math.ceil(TURN.cost / 2 / costEach);
    for (let start = 0; start < length; start += size) {
      const end = Math.min(start + size, length);
      await this.before((end - start) * costEach);
      results.push(step(start, end));
    }
    return results;
  }
}
