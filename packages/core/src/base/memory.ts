// Where large buffers come from. The system takes several times longer to hand out a fresh page than it takes to fill it,
// so bytes that are needed only for a moment go into memory that is used again.
import { sum } from "./lists.ts";
import { COST, type Pace } from "./pace.ts";

/** Gives memory that may hold anything, aligned for every typed array. */
export type Allocate = (length: number) => Uint8Array;

export const fresh: Allocate = (length) => new Uint8Array(Buffer.allocUnsafeSlow(length).buffer);

export type Numbers = Uint8Array | Int32Array | Float64Array;

/** The array itself if it is long enough, or else a copy that is twice as long or more. */
export function withRoom<T extends Numbers>(array: T, length: number): T {
  if (length <= array.length) return array;
  const larger = new (array.constructor as new (length: number) => T)(Math.max(length, array.length * 2));
  larger.set(array);
  return larger;
}

/** The same, a part at a time, so that the event loop can turn. Nothing may change the array meanwhile. */
export async function withRoomInSteps<T extends Numbers>(array: T, length: number, pace: Pace): Promise<T> {
  if (length <= array.length) return array;
  const larger = withRoom(array.subarray(0, 0) as T, Math.max(length, array.length * 2));
  await pace.inParts(array.length, array.BYTES_PER_ELEMENT * COST.byte, (start, end) =>
    larger.set(array.subarray(start, end), start),
  );
  return larger;
}

/** What long work on bytes needs: memory, and a way to let the event loop turn. */
export interface Workspace {
  readonly allocate: Allocate;
  readonly pace: Pace;
}

/** Memory on loan. */
export interface Lease {
  readonly allocate: Allocate;
  /** All that it has lent. A buffer that is added goes to the pool with the others. */
  readonly buffers: Set<ArrayBufferLike>;
  /**
   * Nothing may use the memory afterwards, but for the buffers in `kept`, which leave the pool.
   * After a failure, leave it to the collector: a request may still fill it.
   */
  release(kept?: ReadonlySet<ArrayBufferLike>): void;
}

const IDLE_MS = 10_000;
/** The most that is kept of the results that callers give back. */
const MAX_RECLAIMED_BYTES = 2 ** 30;

export class BufferPool {
  readonly #minBytes: number;
  readonly #scratchBytes: number;
  /** Buffers that left in results. No other part of the program has them. */
  readonly #given = new WeakSet<ArrayBufferLike>();
  /** Oldest first. */
  #free: ArrayBufferLike[] = [];
  #freeBytes = 0;
  #reclaimedBytes = 0;
  #idle: NodeJS.Timeout | undefined;

  /** It lends buffers of `minBytes` or more. It keeps `scratchBytes` of them, and the largest result that came back, until they have lain idle for a while. */
  constructor(minBytes: number, scratchBytes: number) {
    this.#minBytes = minBytes;
    this.#scratchBytes = scratchBytes;
  }

  lease(): Lease {
    const buffers = new Set<ArrayBufferLike>();
    return {
      buffers,
      allocate: (length) => {
        if (length < this.#minBytes) return fresh(length);
        // The next segment's buffer may be a little larger.
        const buffer = this.take(length) ?? fresh(length + Math.min(length >>> 4, 2 ** 19)).buffer;
        buffers.add(buffer);
        return new Uint8Array(buffer, 0, length);
      },
      release: (kept) => {
        for (const buffer of buffers) {
          if (kept?.has(buffer)) this.#given.add(buffer);
          else this.keep(buffer);
        }
        buffers.clear();
      },
    };
  }

  /** The latest free buffer that fits, as it is the likeliest to be in the processor's cache. */
  take(length: number): ArrayBufferLike | undefined {
    const at = this.#free.findLastIndex(({ byteLength }) => byteLength >= length && byteLength <= 1.5 * length);
    if (at < 0) return undefined;
    this.#freeBytes -= this.#free[at]!.byteLength;
    return this.#free.splice(at, 1)[0]!;
  }

  keep(buffer: ArrayBufferLike): void {
    // A buffer that went to another thread is empty here.
    if (buffer.byteLength === 0) return;
    this.#free.push(buffer);
    this.#freeBytes += buffer.byteLength;
    while (this.#freeBytes > this.#scratchBytes + this.#reclaimedBytes)
      this.#freeBytes -= this.#free.shift()!.byteLength;
    this.#idle ??= setTimeout(() => this.clear(), IDLE_MS).unref();
    this.#idle.refresh();
  }

  /** Takes back a result's memory. Arrays over it become empty, so a caller who goes on using them never sees other rows. */
  reclaim(buffers: Iterable<ArrayBufferLike>): void {
    const own = [...buffers].filter((buffer) => this.#given.delete(buffer) && buffer.byteLength > 0) as ArrayBuffer[];
    if (own.length === 0) return;
    const bytes = sum(own, ({ byteLength }) => byteLength);
    this.#reclaimedBytes = Math.max(this.#reclaimedBytes, Math.min(bytes, MAX_RECLAIMED_BYTES));
    // One at a time: the collector would take many that arrive together for new memory, and start to run.
    for (const buffer of own) this.keep(structuredClone(buffer, { transfer: [buffer] }));
  }

  clear(): void {
    clearTimeout(this.#idle);
    this.#free = [];
    this.#freeBytes = 0;
    this.#reclaimedBytes = 0;
    this.#idle = undefined;
  }
}

/** Memory for one stripe at a time, which stays in the processor's cache as it is used again and again. */
export class Arena {
  readonly #backing: Allocate;
  #memory: Uint8Array = new Uint8Array(0);
  #used = 0;

  constructor(backing: Allocate) {
    this.#backing = backing;
  }

  readonly allocate: Allocate = (length) => {
    if (this.#used + length > this.#memory.length) {
      this.#memory = this.#backing(4 * Math.max(length, this.#memory.length));
      this.#used = 0;
    }
    const start = this.#used;
    this.#used += Math.ceil(length / 8) * 8;
    return this.#memory.subarray(start, start + length);
  };

  /** Nothing may use what it has given so far. */
  reset(): void {
    this.#used = 0;
  }
}
