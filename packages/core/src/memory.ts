// Where large buffers come from. The system takes several times longer to hand out a fresh page than it takes to fill it,
// so bytes that are needed only for a moment go into memory that is used again.

/** Gives memory that may hold anything, aligned for every typed array. */
export type Allocate = (length: number) => Uint8Array;

export const fresh: Allocate = (length) => new Uint8Array(Buffer.allocUnsafeSlow(length).buffer);

/** Memory on loan. */
export interface Lease {
  readonly allocate: Allocate;
  /** Nothing may use the memory afterwards. After a failure, leave it to the collector: a request may still fill it. */
  release(): void;
}

const IDLE_MS = 10_000;

export class BufferPool {
  readonly #minBytes: number;
  readonly #maxBytes: number;
  /** Oldest first. */
  #free: ArrayBufferLike[] = [];
  #freeBytes = 0;
  #idle: NodeJS.Timeout | undefined;

  /** It lends buffers of `minBytes` or more, and keeps up to `maxBytes` until they have lain idle for a while. */
  constructor(minBytes: number, maxBytes: number) {
    this.#minBytes = minBytes;
    this.#maxBytes = maxBytes;
  }

  lease(): Lease {
    const lent: ArrayBufferLike[] = [];
    return {
      allocate: (length) => {
        if (length < this.#minBytes) return fresh(length);
        lent.push(this.#take(length));
        return new Uint8Array(lent.at(-1)!, 0, length);
      },
      release: () => {
        for (const buffer of lent.splice(0)) this.#keep(buffer);
      },
    };
  }

  clear(): void {
    clearTimeout(this.#idle);
    [this.#free, this.#freeBytes, this.#idle] = [[], 0, undefined];
  }

  /** The latest that fits, as it is the likeliest to be in the processor's cache. */
  #take(length: number): ArrayBufferLike {
    const at = this.#free.findLastIndex(({ byteLength }) => byteLength >= length && byteLength <= 2 * length);
    // The next segment's buffer may be a little larger.
    if (at < 0) return fresh(length + Math.min(length >>> 4, 2 ** 20)).buffer;
    this.#freeBytes -= this.#free[at]!.byteLength;
    return this.#free.splice(at, 1)[0]!;
  }

  #keep(buffer: ArrayBufferLike): void {
    this.#free.push(buffer);
    this.#freeBytes += buffer.byteLength;
    while (this.#freeBytes > this.#maxBytes) this.#freeBytes -= this.#free.shift()!.byteLength;
    this.#idle ??= setTimeout(() => this.clear(), IDLE_MS).unref();
    this.#idle.refresh();
  }
}
