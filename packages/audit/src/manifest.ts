// What a seal commits to, and how that is hashed and stored. All of it is part of the format.
import { compare } from "@firn/core/base";
import type { LibraryCall } from "@firn/core/calls";
import {
  escapeName,
  flag,
  type ImmutableKey,
  list,
  nullable,
  RecordKind,
  type Shaped,
  type StoredSnapshot,
  sealPrefix,
  snapshotKey,
  struct,
  text,
} from "@firn/core/stored";
import { leafHash, MerkleTree, sha256 } from "./merkle.ts";

export const ROUND_ENTRIES = 64;
export const WITNESS = /^firn1-[0-9a-f]{64}$/;

/** A key lies under the library's id, so that a copy of the library has the same. */
const ENTRY = struct({ key: text, sha256: text });
export type Entry = Shaped<typeof ENTRY>;

const HEAD = struct({
  /** In order. The first is the snapshot's own, and has no symbol. */
  rounds: list(struct({ symbol: nullable(text), root: text })),
  /** Whether the library holds a token for each entry. */
  hasTokens: flag,
});
export type Head = Shaped<typeof HEAD>;

const HEAD_RECORD = new RecordKind("seal", HEAD);
const ROUND_RECORD = new RecordKind("seal round", struct({ entries: list(ENTRY) }));

/** By their names as keys have them. */
export function pinsInOrder({ snapshot }: StoredSnapshot): StoredSnapshot["snapshot"]["pins"] {
  return snapshot.pins.toSorted((a, b) => compare(escapeName(a.symbol), escapeName(b.symbol)));
}

/** It hashes what the snapshot says, and not its bytes, which differ with the number of tries that it took to make. */
export function snapshotEntry(stored: StoredSnapshot): Entry {
  const fields = pinsInOrder(stored).flatMap(
    ({ symbol, version: { version, rootPage, rows, committedAtMs, knownAtMs, operation, message, author } }) => [
      ...[symbol, version, rootPage, rows, committedAtMs, knownAtMs, operation].map(String),
      message === null ? "" : `=${message}`,
      // A symbol's name is never empty, so this cannot be taken for the start of the next pin.
      ...(author === null ? [] : ["", author]),
    ],
  );
  const netstrings = [stored.snapshot.metadata, ...fields].map((field) => `${Buffer.byteLength(field)}:${field},`);
  return { key: snapshotKey(stored.name), sha256: sha256(netstrings.join("")) };
}

export function treeOf(entries: readonly Entry[]): MerkleTree {
  return new MerkleTree(entries.map(({ key, sha256 }) => leafHash(`${sha256} ${key}`)));
}

export function witnessOf(roots: readonly string[]): string {
  return `firn1-${new MerkleTree(roots.map((root) => leafHash(root))).root}`;
}

export function roundName(round: number): string {
  return String(round).padStart(10, "0");
}

/** One snapshot's manifest in the library. Every seal of it writes the same rounds, so racing ones do no harm. */
export class StoredManifest {
  readonly headKey: ImmutableKey;
  readonly #objects: LibraryCall["objects"];
  readonly roundsPrefix: string;

  constructor({ objects }: LibraryCall, snapshotId: string) {
    this.#objects = objects;
    this.roundsPrefix = `${sealPrefix(snapshotId)}round/`;
    this.headKey = `${sealPrefix(snapshotId)}manifest` as ImmutableKey;
  }

  roundKey(round: number): ImmutableKey {
    return (this.roundsPrefix + roundName(round)) as ImmutableKey;
  }

  async readHead(): Promise<Head> {
    return HEAD_RECORD.decode(this.#objects, this.headKey, await this.#objects.require(this.headKey));
  }

  writeHead(head: Head): Promise<void> {
    return this.#objects.create(this.headKey, HEAD_RECORD.encode(this.#objects, this.headKey, head));
  }

  async readRound(round: number): Promise<readonly Entry[]> {
    const key = this.roundKey(round);
    return ROUND_RECORD.decode(this.#objects, key, await this.#objects.require(key)).entries;
  }

  writeRound(round: number, entries: readonly Entry[]): Promise<void> {
    const key = this.roundKey(round);
    return this.#objects.create(key, ROUND_RECORD.encode(this.#objects, key, { entries }));
  }
}
