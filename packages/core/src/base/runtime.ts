// All that a store takes from outside besides storage, so that a test can replay a run from its seed.
import { randomUUID } from "node:crypto";
import { availableParallelism } from "node:os";
import { setImmediate, setTimeout } from "node:timers/promises";
import { Pace } from "./pace.ts";

export interface Clock {
  /** Milliseconds since 1970. Never trusted for safety. */
  now(): number;
  /** Resolves after `ms`, or early if `signal` aborts. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
  /** Resolves once `now()` is no longer `ms`, or after about a millisecond if the clock stands still. */
  waitPast(ms: number): Promise<void>;
}

export interface Random {
  /** 16 hex digits that no other client will draw. */
  id(): string;
  /** In [0, 1). */
  fraction(): number;
}

/** The shape of `console`, and of most logging libraries. */
export interface Logger {
  debug(message: string): void;
  warn(message: string): void;
}

/** Thresholds that change how data is laid out, and never an answer. */
export interface Tuning {
  /** This many small segments, or version keys, of a similar size are merged into one. */
  readonly mergeFanIn: number;
  readonly pageFanOut: number;
  readonly segmentBytes: number;
  /** A smaller buffer is neither compressed nor packed. */
  readonly minCompressedBytes: number;
  /** A column is packed only if that leaves no more than this share of it. */
  readonly maxPackedShare: number;
  /** The most worker threads. */
  readonly threads: number;
  /** A smaller job is done sooner than it is handed to a worker. */
  readonly minThreadBytes: number;
  /** Starting a worker takes about as long as this much work, so small programs never start one. */
  readonly bytesBeforeThreads: number;
  /** A smaller buffer is never used twice. */
  readonly minPooledBytes: number;
  readonly versionKeyBytes: number;
  /** Bytes that a store holds for uploads, and for segments that it is decoding; and that one read or merge holds ahead of its consumer. */
  readonly bytesInFlight: number;
  /** The number of latest commits whose ids a ref repeats. */
  readonly recentCommits: number;
}

export interface Runtime {
  readonly clock: Clock;
  readonly random: Random;
  readonly logger: Logger;
  readonly pace: Pace;
  readonly tuning: Tuning;
}

export const DEFAULT_RUNTIME: Runtime = {
  clock: {
    now: () => Date.now(),
    sleep: (ms, signal) => setTimeout(ms, undefined, { signal }).catch(() => {}),
    async waitPast(ms) {
      // A timer would overshoot by more than the whole wait.
      const giveUp = process.uptime() + 0.0012;
      while (Date.now() === ms && process.uptime() < giveUp) await setImmediate();
    },
  },
  random: {
    id() {
      // Node draws UUIDs from a buffer, which is quicker than asking for bytes. These digits are all random.
      const uuid = randomUUID();
      return uuid.slice(0, 8) + uuid.slice(-8);
    },
    fraction: () => Math.random(),
  },
  logger: { debug() {}, warn() {} },
  pace: new Pace(),
  tuning: {
    mergeFanIn: 8,
    pageFanOut: 64,
    // glibc reuses no allocation of 32 MiB or more, so a file stays below that with its headers and the pool's slack.
    segmentBytes: 31 * 2 ** 20,
    minCompressedBytes: 4096,
    maxPackedShare: 0.8,
    threads: Math.min(availableParallelism() - 1, 7),
    minThreadBytes: 256 * 1024,
    bytesBeforeThreads: 64 * 2 ** 20,
    minPooledBytes: 64 * 1024,
    versionKeyBytes: 4 * 2 ** 20,
    bytesInFlight: 96 * 2 ** 20,
    recentCommits: 16,
  },
};
