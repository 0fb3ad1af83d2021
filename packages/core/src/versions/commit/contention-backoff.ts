import { backOff } from "../../base/async/back-off.ts";
import type { Call } from "../../storage/call.ts";

/** A symbol counts as contested for this many times the length of the attempt that was lost. */
const CONTESTED_FOR = 200;
/** Every change of the lead wastes attempts, so a writer keeps it for a few commits. */
const COMMITS_IN_A_TURN = 6;
/** The window in which writers collide is about as long as one attempt's requests. A pause is up to so many of those. */
const BACKOFF_ATTEMPTS = 8;
const MAX_PAUSE_MS = 1000;

/**
 * A writer that has just won reads the ref before its rivals have learnt that they lost, so it would win again and again.
 * Where it has lately met rivals, it lets them go first from time to time.
 */
export class ContentionBackoff {
  /** Oldest first. */
  readonly #contests = new Map<string, { endsAtMs: number; attemptMs: number; commits: number }>();

  /** Await it after the `races`-th lost race in a row. */
  afterLostRace(call: Call, key: string, attemptMs: number, races: number): Promise<void> {
    call.observation.count("lostRaces");
    const now = call.clock.now();
    this.#contests.delete(key);
    for (const [other, { endsAtMs }] of this.#contests) {
      if (now < endsAtMs) break;
      this.#contests.delete(other);
    }
    this.#contests.set(key, { endsAtMs: now + CONTESTED_FOR * attemptMs, attemptMs, commits: 0 });
    return backOff(call, Math.min(Math.min(2 * races, BACKOFF_ATTEMPTS) * attemptMs, MAX_PAUSE_MS));
  }

  /** Await it before each commit. */
  async beforeCommit(call: Call, key: string): Promise<void> {
    const contest = this.#contests.get(key);
    if (!contest || call.clock.now() >= contest.endsAtMs || ++contest.commits % COMMITS_IN_A_TURN !== 0) return;
    await backOff(call, Math.min(BACKOFF_ATTEMPTS * contest.attemptMs, MAX_PAUSE_MS));
  }
}
