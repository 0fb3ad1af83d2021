// An intent: one symbol's part in a transaction, which its ref holds until the transaction has been decided.
// Nothing here does I/O.
import { int, list, nullable, type Shaped, type Struct, storedAs, struct, text } from "../codec/shapes.ts";
import { VERSION, type Version } from "./log.ts";

export const ONCE = struct({ writer: text, sequence: int });
export type Once = Shaped<typeof ONCE>;

const PROPOSAL = {
  /** The new version. Its times and its author come from the transaction's record. */
  issued: nullable(
    struct({ version: int, rootPage: storedAs("index", text), rows: int, operation: text, message: nullable(text) }),
  ),
  /** The newest of the earlier versions that stays live. */
  kept: nullable(VERSION),
  tombstones: list(int),
  tombstoneAll: nullable(int),
  consumed: list(text),
  once: list(ONCE),
};

/** What a transaction would do to a symbol. For one that it has only read, that is nothing. */
export type Proposal = Struct<typeof PROPOSAL>;

export const INTENT = struct({
  transaction: text,
  /** Of the commit that put it into the ref. */
  sequence: int,
  /** Of two transactions that meet, the one that started later gives way. */
  startedAtMs: int,
  /** How long another writer waits for the decision, before it aborts the transaction. */
  waitMs: int,
  ...PROPOSAL,
});
export type Intent = Shaped<typeof INTENT>;

/** The proposal that leaves a symbol as it is. */
export function noChange(latest: Version | null): Proposal {
  return { issued: null, kept: latest, tombstones: [], tombstoneAll: null, consumed: [], once: [] };
}
