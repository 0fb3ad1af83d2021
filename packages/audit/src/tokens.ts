// Where tokens come from and where they go. An outside service may take the place of either.
import { all, DamagedObject, groupBy, MissingObject } from "@firn/core/base";
import type { LibraryCall } from "@firn/core/calls";
import { type ImmutableKey, list, nullable, RecordKind, sealPrefix, struct, text } from "@firn/core/stored";
import { type Entry, roundName, treeOf } from "./manifest.ts";
import { sha256 } from "./merkle.ts";

/** One object of a seal, or the snapshot itself. `seal` and `key` identify it. */
export interface SealEntry {
  /** The snapshot's id, which another snapshot of the same name does not share. */
  readonly seal: string;
  readonly round: number;
  /** Under the library's id. */
  readonly key: string;
  /** In hex. */
  readonly sha256: string;
  /** Its place in its round, and its proof up to the round's root. */
  readonly proof: string;
}

export interface TokenEntry extends SealEntry {
  readonly token: string;
}

/** Fetches tokens. They never enter the witness. */
export interface RequestBatch {
  /** One for each entry, in their order. After a failure it is asked again. */
  fetch(entries: readonly SealEntry[], signal: AbortSignal | undefined): Promise<readonly string[]>;
}

/** Keeps tokens durably. */
export interface Registrar {
  /** Whether it has each entry's token. It is asked before an entry starts, and after a failed `submit`, which may have landed. */
  has(
    entries: readonly Pick<SealEntry, "seal" | "round" | "key">[],
    signal: AbortSignal | undefined,
  ): Promise<readonly boolean[]>;
  /** Two seals that run at once may both submit an entry, so a repeat must do no harm. */
  submit(entries: readonly TokenEntry[], signal: AbortSignal | undefined): Promise<void>;
}

/** By key. */
export function proofsOf(entries: readonly Entry[]): Map<string, string> {
  const tree = treeOf(entries);
  return new Map(
    entries.map(({ key }, position) => [key, [position, entries.length, ...tree.path(position)].join(" ")]),
  );
}

export const LOCAL_REQUESTS: RequestBatch = { fetch: async (entries) => entries.map(({ proof }) => proof) };

/** `outside` is the token of another service than the default, whose token is the proof. */
const TOKEN = struct({ key: text, proof: text, outside: nullable(text) });
const TOKENS = new RecordKind("seal tokens", struct({ tokens: list(TOKEN) }));

/** The registrar that keeps one seal's tokens in the library, in an object for each round's part of a batch. */
export class StoredTokens implements Registrar {
  readonly #call: LibraryCall;
  readonly #prefix: string;
  /** The objects that there may be, by the name of their round. */
  #keys = new Map<string, string[]>();

  private constructor(call: LibraryCall, snapshotId: string) {
    this.#call = call;
    this.#prefix = `${sealPrefix(snapshotId)}tokens/`;
  }

  static async open(call: LibraryCall, snapshotId: string): Promise<StoredTokens> {
    const tokens = new StoredTokens(call, snapshotId);
    const keys = (await call.objects.list(tokens.#prefix)).map(({ key }) => key);
    tokens.#keys = groupBy(keys, (key) => key.slice(tokens.#prefix.length).split("-")[0]!);
    return tokens;
  }

  /** The entries of a round that have a token, and the objects that are damaged or hold a false proof. */
  async read(
    round: number,
    proofs?: ReadonlyMap<string, string>,
  ): Promise<{ keys: Set<string>; bad: DamagedObject[] }> {
    const { objects } = this.#call;
    const keys = new Set<string>();
    const bad: DamagedObject[] = [];
    const check = async (key: string): Promise<void> => {
      try {
        const { tokens } = TOKENS.decode(objects, key, await objects.require(key));
        const forged = proofs && tokens.find((each) => proofs.get(each.key) !== each.proof);
        if (forged) throw new DamagedObject(key, `holds a forged token: it does not prove ${forged.key}`);
        for (const each of tokens) keys.add(each.key);
      } catch (error) {
        if (!(error instanceof DamagedObject)) throw error;
        if (!(error instanceof MissingObject)) bad.push(error);
      }
    };
    await all([...new Set(this.#keys.get(roundName(round)))].map(check));
    return { keys, bad };
  }

  /** Removes the objects that an audit would object to, so that their tokens are made again. */
  async dropBad(round: number, proofs: ReadonlyMap<string, string> | undefined): Promise<void> {
    const { bad } = await this.read(round, proofs);
    for (const { key, problem } of bad) this.#call.logger.warn(`${key} ${problem}, and is written afresh.`);
    await this.#call.objects.delete(bad.map(({ key }) => key));
  }

  async has(entries: readonly Pick<SealEntry, "round" | "key">[]): Promise<boolean[]> {
    const rounds = await all([...new Set(entries.map(({ round }) => round))].map((round) => this.read(round)));
    return entries.map(({ key }) => rounds.some(({ keys }) => keys.has(key)));
  }

  async submit(entries: readonly TokenEntry[]): Promise<void> {
    const { objects } = this.#call;
    const writes = [...groupBy(entries, ({ round }) => roundName(round))].map(([name, part]) => {
      const tokens = part.map(({ key, token, proof }) => ({ key, proof, outside: token === proof ? null : token }));
      const key = `${this.#prefix}${name}-${sha256(JSON.stringify(tokens)).slice(0, 16)}` as ImmutableKey;
      // First, since a write can land though it fails.
      this.#keys.set(name, [...(this.#keys.get(name) ?? []), key]);
      return objects.create(key, TOKENS.encode(objects, key, { tokens }));
    });
    await all(writes);
  }
}
