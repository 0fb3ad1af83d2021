import type { Library, LongCallOptions } from "@firn/core";
import { all, FirnError, hasCode, show } from "@firn/core/base";
import { type Check, handleOf, type LibraryCall, must } from "@firn/core/calls";
import { requireSnapshot, type StoredSnapshot } from "@firn/core/stored";
import { StoredManifest, witnessOf } from "./manifest.ts";
import { Sealing } from "./sealing.ts";
import { LOCAL_REQUESTS, type Registrar, type RequestBatch, StoredTokens } from "./tokens.ts";

export interface SealOptions extends LongCallOptions {
  /** By default each entry's token is its proof. */
  readonly requestBatch?: RequestBatch | undefined;
  /** By default the tokens are kept in the library. */
  readonly registrar?: Registrar | undefined;
}

export interface SealReport {
  readonly snapshot: string;
  /** Keep it outside the store. */
  readonly witness: string;
  readonly entries: number;
  readonly rounds: number;
  /** Rounds whose hashes an earlier seal had stored. They were taken on trust, so audit once before relying on the witness. */
  readonly resumedRounds: number;
}

const withMethods = (...names: string[]): Check =>
  must(`an object with ${names.join(" and ")}`, (value) =>
    names.every((name) => typeof (value as Record<string, unknown> | null)?.[name] === "function"),
  );

/**
 * Hashes all that a snapshot reaches, stores the manifest, and gives the witness that `audit` checks it against.
 * The witness follows from the data alone. A seal that was cut short goes on from its finished rounds when it is run again.
 *
 * Fails with `E_NO_SUCH_SNAPSHOT`, with `E_CORRUPT` for an object that it finds missing or damaged, and with
 * `E_STORAGE` once storage or a token service has failed too often.
 */
export async function seal(library: Library, snapshot: string, options: SealOptions = {}): Promise<SealReport> {
  const checks = { requestBatch: withMethods("fetch"), registrar: withMethods("has", "submit") };
  const spec = { name: "seal", verb: `seal the snapshot ${show(snapshot)}`, writes: true, options: checks };
  return handleOf(library).run(spec, options, async (call, options) => {
    const [, stored] = await all([call.confirmWritable(), requireSnapshot(call, snapshot)]);
    await call.raiseFormat();
    const manifest = new StoredManifest(call, stored.snapshot.id);
    const registrar = options.registrar ?? (await StoredTokens.open(call, stored.snapshot.id));
    const sealing = new Sealing(call, stored, manifest, options.requestBatch ?? LOCAL_REQUESTS, registrar);
    const { rounds, ...counts } = await sealing.run().catch(async (error: unknown) => {
      // A sweep may have taken the objects of a snapshot that was deleted meanwhile.
      if (hasCode(error, "E_CORRUPT")) await confirmStanding(call, stored);
      throw error;
    });
    await confirmStanding(call, stored);
    return { snapshot, witness: witnessOf(rounds.map(({ root }) => root)), rounds: rounds.length, ...counts };
  });
}

async function confirmStanding(call: LibraryCall, { name, snapshot }: StoredSnapshot): Promise<void> {
  if ((await requireSnapshot(call, name)).snapshot.id !== snapshot.id)
    throw new FirnError(
      "E_CONFLICT",
      "It was made again, or rows were erased from it, while it was being sealed. Seal it again.",
    );
}
