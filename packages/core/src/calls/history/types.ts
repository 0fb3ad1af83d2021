// The options and results of the calls that merge, undo, rename, copy and prune.

import type { LongCallOptions } from "../../storage/call.ts";
import type { Moment, SymbolChoice } from "../read/types.ts";
import type { Commit, CommitOptions } from "../write/types.ts";

export interface MessageOptions extends LongCallOptions {
  /** Why, for the log. */
  readonly message?: string | undefined;
}

export interface MergeOptions extends MessageOptions, Pick<CommitOptions, "knownAt"> {
  /** Gives what a merge would do now, or fails as it would, and changes nothing. */
  readonly dryRun?: boolean | undefined;
  /** The side that wins the rows in dispute, or a whole table that cannot be merged by its index. By default `"fail"`. */
  readonly onConflict?: "fail" | "branch" | "main" | undefined;
}

/** What one transaction over many symbols has done. */
export interface Published {
  /** False in a dry run, and if there was nothing to change. */
  readonly applied: boolean;
  /** One for each symbol that got a version, sorted by symbol. Its whole table counts as replaced. */
  readonly commits: Commit[];
  /** The symbols that it deleted, sorted. */
  readonly deleted: string[];
  /** Null if it was not applied. */
  readonly committedAt: Date | null;
}

/** One of the two states that `compare` looks at. */
export type Side = Moment | { readonly branch: string } | "latest";

export interface Difference {
  readonly symbol: string;
  readonly change: "added" | "changed" | "removed";
}

export interface CompareOptions extends LongCallOptions, SymbolChoice {}

export interface RestoreAllOptions extends MessageOptions, Pick<CommitOptions, "knownAt">, SymbolChoice {
  /** Gives what it would do now, and changes nothing. */
  readonly dryRun?: boolean | undefined;
}

/** One version of a symbol, or a whole transaction by the id that the log gives. */
export type RevertTarget = { readonly symbol: string; readonly version: number } | { readonly transaction: string };

export interface RevertOptions extends MessageOptions, Pick<CommitOptions, "knownAt"> {
  /** Gives what it would do now, or fails as it would, and changes nothing. */
  readonly dryRun?: boolean | undefined;
}

export interface EraseOptions extends MessageOptions {
  /** Gives what it would erase now, or fails as it would, and changes nothing. */
  readonly dryRun?: boolean | undefined;
}

export interface EraseResult {
  /** A row counts once for each time that a commit or a staged chunk brought it, however many versions then had it. */
  readonly rows: number;
  /** The symbol's versions that had such a row, deleted ones too, in ascending order. */
  readonly versions: number[];
  /** The snapshots that had one, sorted. */
  readonly snapshots: string[];
}

export interface CopySymbolOptions extends MessageOptions {
  readonly asOf?: Moment | number | undefined;
  /** Also copies the earlier live versions, with their numbers and times. */
  readonly history?: boolean | undefined;
}

/** A version stays if either limit keeps it. At least one of them must be given. */
export interface Retention {
  /** Keeps every version that a read as of a time in this last stretch gives. */
  readonly keepMs?: number | undefined;
  /** Keeps this many of the newest versions. */
  readonly keepVersions?: number | undefined;
}

export interface PruneOptions extends MessageOptions, SymbolChoice, Retention {
  readonly dryRun?: boolean | undefined;
}

export interface PruneResult {
  readonly dryRun: boolean;
  /** The symbols that lost versions, sorted. `kept` counts those that are left. */
  readonly pruned: { readonly symbol: string; readonly versions: number[]; readonly kept: number }[];
}

export interface CopyLibraryOptions extends LongCallOptions, SymbolChoice {
  /** By default true. With false, it copies each symbol's latest version, and no snapshot. */
  readonly history?: boolean | undefined;
}

export interface CopyLibraryResult {
  /** The symbols and the snapshots that it changed in the target, sorted. */
  readonly symbols: string[];
  readonly snapshots: string[];
  /** Those of `symbols` that it deleted, as the source had. `undelete` brings them back until a sweep has passed. */
  readonly deleted: string[];
  /** What it sent: versions, and the bytes of segments. */
  readonly versions: number;
  readonly bytes: number;
}
