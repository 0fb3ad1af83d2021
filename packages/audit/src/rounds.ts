// Cuts a snapshot into rounds. Only the data decides their shape, so every seal of it finds the same.
import { groupsOf, prefetch, unlessDamaged } from "@firn/core/base";
import { type LibraryCall, onSymbol } from "@firn/core/calls";
import type { StoredSnapshot } from "@firn/core/stored";
import { type Entry, pinsInOrder, ROUND_ENTRIES, type StoredManifest, snapshotEntry, treeOf } from "./manifest.ts";
import { checkedHash, type Reached, reachedBy } from "./reached.ts";
import { proofsOf } from "./tokens.ts";

const SYMBOLS_AHEAD = 16;

export class Round {
  readonly number: number;
  readonly symbol: string | null;
  readonly objects: readonly Reached[];
  readonly #call: LibraryCall;
  readonly #manifest: StoredManifest;
  readonly #hashes = new Map<string, string>();
  #isStored = false;
  #proofs: Map<string, string> | undefined;

  constructor(
    call: LibraryCall,
    manifest: StoredManifest,
    number: number,
    symbol: string | null,
    objects: readonly (Reached & Partial<Entry>)[],
  ) {
    this.#call = call;
    this.#manifest = manifest;
    this.number = number;
    this.symbol = symbol;
    this.objects = objects;
    for (const { key, sha256 } of objects) if (sha256) this.#hashes.set(key, sha256);
  }

  get isHashed(): boolean {
    return this.#hashes.size === this.objects.length;
  }

  /** The next three need it to be hashed. */
  get entries(): Entry[] {
    return this.objects.map(({ key }) => ({ key, sha256: this.hashOf(key) }));
  }

  get root(): string {
    return treeOf(this.entries).root;
  }

  get proofs(): ReadonlyMap<string, string> {
    this.#proofs ??= proofsOf(this.entries);
    return this.#proofs;
  }

  hashOf(key: string): string {
    return this.#hashes.get(key)!;
  }

  /** Takes the hashes that an earlier seal stored, unless they are damaged or of other objects. Gives whether it did. */
  async resume(): Promise<boolean> {
    const entries = (await unlessDamaged(this.#manifest.readRound(this.number))) ?? [];
    const fits = (entry: Entry, at: number): boolean =>
      entry.key === this.objects[at]!.key && entry.sha256 === (this.#hashes.get(entry.key) ?? entry.sha256);
    this.#isStored = entries.length === this.objects.length && entries.every(fits);
    if (this.#isStored) for (const { key, sha256 } of entries) this.#hashes.set(key, sha256);
    return this.#isStored;
  }

  async hash(object: Reached): Promise<void> {
    if (!this.#hashes.has(object.key)) this.#hashes.set(object.key, await checkedHash(this.#call, object));
  }

  /** Once it is hashed. */
  async store(): Promise<void> {
    if (!this.#isStored) await this.#manifest.writeRound(this.number, this.entries);
    this.#isStored = true;
  }
}

/** Each symbol's rounds, after the snapshot's own. */
export async function* roundsOf(
  call: LibraryCall,
  stored: StoredSnapshot,
  manifest: StoredManifest,
  persisting: <T>(work: () => Promise<T>) => Promise<T>,
): AsyncGenerator<Round> {
  let number = 0;
  yield new Round(call, manifest, number++, null, [snapshotEntry(stored)]);
  const walks = prefetch(
    pinsInOrder(stored),
    SYMBOLS_AHEAD,
    () => 1,
    async ({ symbol, version }) => ({
      symbol,
      objects: await persisting(() => reachedBy(onSymbol(call, symbol), version.rootPage)),
    }),
  );
  for await (const { symbol, objects } of walks) {
    for (const group of groupsOf(objects, ROUND_ENTRIES)) yield new Round(call, manifest, number++, symbol, group);
  }
}
