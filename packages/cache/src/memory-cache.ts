import { type Cache, type CacheKey, COST, fresh, type Pace } from "@firn/core/base";
import { LRUCache } from "lru-cache";
import { type Kind, kindToEvict } from "./eviction.ts";

/** What an entry takes besides its name and its bytes. */
const OVERHEAD_BYTES = 400;

/** Its entries never change, and never leave it but as copies. */
export class MemoryCache implements Cache {
  readonly #maxBytes: number;
  readonly #pace: Pace;
  readonly #entries: Readonly<Record<Kind, LRUCache<string, Uint8Array>>>;

  constructor(maxBytes: number, pace: Pace) {
    this.#maxBytes = maxBytes;
    this.#pace = pace;
    const limits = { maxSize: maxBytes, sizeCalculation: sizeOf };
    this.#entries = { rows: new LRUCache(limits), summary: new LRUCache(limits) };
  }

  async get({ kind, name }: CacheKey, into?: Uint8Array): Promise<Uint8Array | undefined> {
    const bytes = this.#entries[kind].get(name);
    return bytes && (!into || into.length === bytes.length) ? this.#copy(bytes, into) : undefined;
  }

  async put({ kind, name }: CacheKey, bytes: Uint8Array): Promise<void> {
    if (sizeOf(bytes, name) > this.#maxBytes) return;
    const { rows, summary } = this.#entries;
    this.#entries[kind].set(name, await this.#copy(bytes));
    while (rows.calculatedSize + summary.calculatedSize > this.#maxBytes)
      this.#entries[kindToEvict({ rows: rows.calculatedSize, summary: summary.calculatedSize }, this.#maxBytes)].pop();
  }

  async close(): Promise<void> {
    for (const entries of Object.values(this.#entries)) entries.clear();
  }

  async #copy(bytes: Uint8Array, into = fresh(bytes.length)): Promise<Uint8Array> {
    await this.#pace.inParts(bytes.length, COST.byte, (start, end) => into.set(bytes.subarray(start, end), start));
    return into;
  }
}

function sizeOf(bytes: Uint8Array, name: string): number {
  return bytes.length + name.length + OVERHEAD_BYTES;
}
