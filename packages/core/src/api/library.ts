import { doing, invalid } from "../base/errors.ts";
import { show } from "../base/wording.ts";
import * as branches from "../calls/catalog/branches.ts";
import * as snapshots from "../calls/catalog/snapshots.ts";
import { startedAtOnce } from "../calls/feed/watch/watch.ts";
import { watchMany } from "../calls/feed/watch/watch-many.ts";
import { Writer } from "../calls/feed/writer/writer.ts";
import * as copying from "../calls/history/copy/copy-library.ts";
import { compare } from "../calls/history/diff/compare.ts";
import { erase } from "../calls/history/erase/erase.ts";
import { libraryLog } from "../calls/history/library-log.ts";
import { merge } from "../calls/history/merge/merge.ts";
import { prune } from "../calls/history/prune.ts";
import { copySymbol, renameSymbol } from "../calls/history/rename.ts";
import { restoreAll } from "../calls/history/restore-all.ts";
import { revert } from "../calls/history/revert/revert.ts";
import { undelete } from "../calls/history/undelete.ts";
import { openPanel } from "../calls/panel/panel-reads.ts";
import * as inspect from "../calls/read/inspect.ts";
import { listSymbols } from "../calls/read/list-symbols.ts";
import { type Parts, parts } from "../calls/read/parts.ts";
import * as staging from "../calls/staging/stage.ts";
import type { Filter } from "../rows/compute/filter.ts";
import { nodeOf } from "../rows/compute/filter.ts";
import type { TableShape } from "../rows/table/row-index.ts";
import { checkName } from "../storage/names.ts";
import { type BatchKind, runBatch, takeChanges } from "./batches.ts";
import { about, CALLS, type CallSpec } from "./calls.ts";
import type { LibraryHandle } from "./handle.ts";
import * as check from "./options.ts";
import { atomicBatch, runTransaction } from "./run-transaction.ts";
import { SymbolCalls } from "./symbol-calls.ts";
import type { Transaction } from "./transaction.ts";
import type { ColumnTypes } from "./typed-columns.ts";
import type { IndexName } from "./typed-options.ts";
import { declaredShape, TypedSymbol } from "./typed-symbol.ts";
import type * as T from "./types.ts";

type Changes<Options = T.DataOptions> = readonly T.WriteRequest<Options>[];
type IsAtomic = boolean | undefined;
type Batching<A extends IsAtomic> = T.BatchOptions & { readonly atomic?: A };
/** An atomic batch rejects as a whole, so each of its results is a success. */
type Outcomes<A> = ([A] extends [true] ? PromiseFulfilledResult<T.Commit> : PromiseSettledResult<T.Commit>)[];

const handles = new WeakMap<object, LibraryHandle>();

/**
 * A set of symbols, each with its history. Get one from `Store.library`.
 *
 * Every change is one commit: it happens whole or not at all, whoever else is writing. Any of them can fail with
 * `E_COMMIT_UNKNOWN` if storage stops answering at its last step; every other failure has published nothing.
 * Every read sees all commits that returned before it began, and gives `E_CORRUPT` rather than a wrong value.
 */
export class Library extends SymbolCalls {
  readonly name: string;
  readonly application: string;
  /** Null on the main line. */
  readonly branchName: string | null;
  readonly #handle: LibraryHandle;

  /** @internal */
  constructor(handle: LibraryHandle) {
    super(handle);
    this.name = handle.name;
    this.application = handle.application;
    this.branchName = handle.branch?.name ?? null;
    this.#handle = handle;
    handles.set(this, handle);
  }

  /** As they were last seen. Each commit looks at them again. */
  get options(): Required<T.LibraryOptions> {
    const { dynamicSchema, dedup, rowsPerSegment, compression, encoding } = this.#handle.config;
    return { dynamicSchema, dedup, rowsPerSegment, compression, encoding };
  }

  /** Its format, as it was last seen. The first change to a library of an older one upgrades it. */
  get format(): number {
    return this.#handle.config.readFormat;
  }

  /** A symbol with these columns, whose rows, filters and aggregates the compiler checks. It need not exist yet. */
  symbol<Columns extends ColumnTypes, Index extends IndexName<Columns> = never>(
    name: string,
    columns: Columns,
    options?: { readonly index?: Index | undefined },
  ): TypedSymbol<Columns, Index> {
    return doing(`declare ${show(name)}`, () => {
      checkName("symbol", name);
      const shape = declaredShape(columns, options);
      return new TypedSymbol<Columns, Index>(new SymbolCalls(this.#handle.expecting(shape)), name, shape);
    });
  }

  /** For feeds: it gathers small appends to any symbols, and commits them together. Close it when you are done. */
  writer(options?: T.WriterOptions): Writer {
    return doing("start a writer", () => {
      this.#handle.connection.checkWritable();
      const taken = check.takeOptions(options, check.WRITER_OPTIONS);
      return new Writer(this.#handle.hostOf(taken), taken);
    });
  }

  /** As `watch`, for many symbols. With `prefix`, it also follows those that are made later. */
  watchMany(options: T.WatchManyOptions): AsyncIterableIterator<T.WatchEvent> {
    return startedAtOnce(this.#handle.connection.closing, (stopped) =>
      this.#handle.stream(CALLS.watchMany, options, (call, taken) => watchMany(call, stopped, taken)),
    );
  }

  /**
   * Deletes old versions of many symbols. The latest always stays, and with `keepMs` every read as of a time within that
   * last stretch gives what it gave before.
   */
  prune(options: T.PruneOptions): Promise<T.PruneResult> {
    return this.#handle.run(CALLS.prune, options, prune);
  }

  /** Brings back the versions that the last `deleteSymbol` took, until a sweep has passed it. Then it is `E_NO_SUCH_VERSION`. */
  undelete(symbol: string, options?: T.MessageOptions): Promise<T.Commit> {
    return this.#handle.runOn(symbol, CALLS.undelete, options, undelete);
  }

  /**
   * Gives each symbol a version with what it held then, and deletes those that did not exist, all in one transaction.
   * Fails with `E_NO_SUCH_VERSION` if a version that it needs is gone.
   */
  restoreAll(asOf: T.Moment, options?: T.RestoreAllOptions): Promise<T.Published> {
    return this.#handle.run(CALLS.restoreAll, options, (call, taken) =>
      restoreAll(call, check.aMoment(asOf, "asOf"), taken),
    );
  }

  /**
   * Undoes one version or one transaction, in a new commit that keeps what came later. Fails with `E_CONFLICT` where a later
   * commit has changed the same rows, and with `E_NO_SUCH_VERSION` if the version before it is gone.
   */
  revert(target: T.RevertTarget, options?: T.RevertOptions): Promise<T.Published> {
    return this.#handle.run(CALLS.revert, options, (call, taken) =>
      revert(call, check.aRevertTarget(target, "target"), taken),
    );
  }

  /**
   * Takes the rows that pass a filter out of every version, snapshot and staged chunk of a symbol, for good. Versions keep
   * their numbers and times. Fails with `E_CONFLICT` while a branch or a sealed snapshot has such a row. If it is cut
   * short, run it again. The next sweep past the grace period removes the bytes.
   */
  erase(symbol: string, where: Filter | string, options?: T.EraseOptions): Promise<T.EraseResult> {
    return this.#handle.runOn(symbol, CALLS.erase, options, (call, taken) => erase(call, nodeOf(where), taken));
  }

  /** Moves a symbol with its live versions and their times, in one transaction. It copies their data. Fails with `E_ALREADY_EXISTS`. */
  renameSymbol(from: string, to: string, options?: T.MessageOptions): Promise<T.Commit> {
    return this.#handle.runOn(from, CALLS.renameSymbol, options, (call, taken) => renameSymbol(call, to, taken));
  }

  /** Makes a symbol with another's table, index and metadata. Fails with `E_ALREADY_EXISTS`. */
  copySymbol(from: string, to: string, options?: T.CopySymbolOptions): Promise<T.Commit> {
    return this.#handle.runOn(from, CALLS.copySymbol, options, (call, taken) => copySymbol(call, to, taken));
  }

  /**
   * Commits all the changes that `callback` makes through `tx`, or none. It commits only if no other writer has changed
   * a symbol that it read, and otherwise runs the callback again. If the callback throws, nothing is published.
   */
  transaction<Value>(
    callback: (tx: Transaction) => Value | PromiseLike<Value>,
    options?: T.TransactionOptions,
  ): Promise<T.TransactionResult<Value>> {
    return runTransaction(this.#handle, callback, options);
  }

  /** The symbols that have chunks waiting for `finalize`. */
  stagedSymbols(options?: T.CallOptions): Promise<string[]> {
    return this.#handle.run(CALLS.stagedSymbols, options, staging.stagedSymbols);
  }

  /** The symbols that have a live version, or had one at a time, or that a snapshot pins; sorted. */
  listSymbols(options: T.ListSymbolsOptions = {}): Promise<string[]> {
    return this.#handle.run(CALLS.listSymbols, options, listSymbols);
  }

  /** Who changed what, newest first. A transaction is one entry. What a sweep has removed is no longer among them. */
  log(options?: T.LogOptions): Promise<T.LogEntry[]> {
    return this.#handle.run(CALLS.log, options, libraryLog);
  }

  /**
   * Pins each symbol's latest version, or an earlier one, under a name, through later deletes and sweeps. It has all of a transaction or
   * none of it. Fails with `E_ALREADY_EXISTS`, or with `E_NO_SUCH_SYMBOL` if there is nothing to pin.
   */
  createSnapshot(name: string, options: T.SnapshotOptions = {}): Promise<T.SnapshotInfo> {
    return this.#handle.run(about(CALLS.createSnapshot, name), options, (call, taken) =>
      snapshots.createSnapshot(call, name, taken),
    );
  }

  /** Frees the name, and lets a sweep remove what only this snapshot kept. Fails with `E_NO_SUCH_SNAPSHOT`. */
  deleteSnapshot(name: string, options?: T.CallOptions): Promise<void> {
    return this.#handle.run(about(CALLS.deleteSnapshot, name), options, (call) => snapshots.deleteSnapshot(call, name));
  }

  /** Sorted by name. */
  listSnapshots(options?: T.CallOptions): Promise<T.SnapshotInfo[]> {
    return this.#handle.run(CALLS.listSnapshots, options, snapshots.listSnapshots);
  }

  /** Starts a branch from the latest versions, or from a snapshot. It copies no data. Fails with `E_ALREADY_EXISTS`. */
  createBranch(name: string, options?: T.BranchOptions): Promise<Library> {
    return this.#handle.run(about(CALLS.createBranch, name), options, async (call, taken) => {
      return new Library(this.#handle.onBranch(await branches.createBranch(call, name, taken)));
    });
  }

  /** Opens a branch. Fails with `E_NO_SUCH_LIBRARY`. */
  branch(name: string, options?: T.CallOptions): Promise<Library> {
    return this.#handle.run(about(CALLS.branch, name), options, async (call) => {
      return new Library(this.#handle.onBranch(await branches.findBranch(call, name)));
    });
  }

  /** Sorted by name. */
  listBranches(options?: T.CallOptions): Promise<T.BranchInfo[]> {
    return this.#handle.run(CALLS.listBranches, options, branches.listBranches);
  }

  /** Removes a branch and all that was written on it, for good. What has been merged stays. Fails with `E_NO_SUCH_LIBRARY`. */
  deleteBranch(name: string, options?: T.CallOptions): Promise<void> {
    return this.#handle.run(about(CALLS.deleteBranch, name), options, (call) => branches.deleteBranch(call, name));
  }

  /**
   * Publishes a branch's changes in one transaction, and leaves the branch as it is. A table that both sides have changed
   * is merged by index value. Where they disagree, it fails with `E_CONFLICT`, and nothing is merged.
   */
  merge(name: string, options?: T.MergeOptions): Promise<T.Published> {
    return this.#handle.run(about(CALLS.merge, name), options, (call, taken) => merge(call, name, taken));
  }

  /** The symbols whose rows, columns or metadata differ between two states, sorted. It reads no segment that both have. */
  compare(from: T.Side, to: T.Side, options?: T.CompareOptions): Promise<T.Difference[]> {
    return this.#handle.run(CALLS.compare, options, (call, taken) =>
      compare(call, check.aSide(from, "from"), check.aSide(to, "to"), taken),
    );
  }

  /**
   * Many writes side by side; those on one symbol happen in the order given. Each is its own commit and fails alone,
   * unless `atomic` makes them one transaction.
   */
  writeBatch<A extends IsAtomic = undefined>(requests: Changes, options?: Batching<A>): Promise<Outcomes<A>> {
    return this.#changeEach("write", requests, options);
  }

  /** As `writeBatch`, with `append`. */
  appendBatch<A extends IsAtomic = undefined>(requests: Changes, options?: Batching<A>): Promise<Outcomes<A>> {
    return this.#changeEach("append", requests, options);
  }

  /** As `writeBatch`, with `update`. */
  updateBatch<A extends IsAtomic = undefined>(
    requests: Changes<T.UpdateOptions>,
    options?: Batching<A>,
  ): Promise<Outcomes<A>> {
    return this.#changeEach("update", requests, options);
  }

  /** As `writeBatch`, with `upsert`. */
  upsertBatch<A extends IsAtomic = undefined>(
    requests: Changes<T.UpsertOptions>,
    options?: Batching<A>,
  ): Promise<Outcomes<A>> {
    return this.#changeEach("upsert", requests, options);
  }

  async #changeEach<A>(kind: BatchKind, requests: Changes, given: T.BatchOptions | undefined): Promise<Outcomes<A>> {
    const batch = takeChanges(kind, requests, given, check.BATCH_OPTIONS);
    if (batch.options.atomic) return atomicBatch(this.#handle, kind, batch);
    const shared = (["message", "knownAt", "once"] as const).find((name) => batch.options[name] !== undefined);
    if (shared)
      throw invalid(`Cannot run the batch: \`${shared}\` needs \`atomic\`. Without that, give it in each request.`);
    const { logger } = this.#handle.connection.runtime;
    const runAll = (): Promise<unknown> =>
      runBatch(batch, logger, ({ symbol, data, ...rest }) => this[kind](symbol, data, rest));
    return this.#handle.observe({ name: `${kind}Batch` }).around(runAll) as Promise<Outcomes<A>>;
  }
}

/** How the packages above this one reach into a library. */
export function handleOf(library: Library): LibraryHandle {
  const handle = handles.get(library);
  if (!handle) throw invalid(`Expected a library from store.library(), but got ${show(library)}.`);
  return handle;
}

/**
 * Brings `to` up to date with `from`, in any store, beside running writers. It sends only what is new, and the copy never
 * holds half a transaction. Fails with `E_CONFLICT` if the target has changes of its own to a symbol that it would copy.
 */
export async function copyLibrary(
  from: Library,
  to: Library,
  options?: T.CopyLibraryOptions,
): Promise<T.CopyLibraryResult> {
  const [source, target] = [handleOf(from), handleOf(to)];
  return target.run(about(CALLS.copyLibrary, from.name), options, (writing, taken) =>
    source.lend(writing, (reading) => copying.copyLibrary(reading, writing, taken)),
  );
}

/** As `describe`, for a caller that is on its way to the rows, so that a failure says "Cannot read". */
const LOOKING_UP: CallSpec = { ...CALLS.describe, verb: "read" };

export function lookUp(library: Library, symbol: string, options: T.VersionOptions): Promise<T.Description> {
  return handleOf(library).runOn(symbol, LOOKING_UP, options, inspect.describe);
}

/** Likewise, a version's segments, for an engine that reads them in tasks of its own. */
export function lookUpParts(
  library: Library,
  symbol: string,
  options: Pick<T.ReadOptions, "asOf" | "range" | "signal">,
): Promise<Parts> {
  const checks = { ...check.VERSION_OPTIONS, range: check.aRange };
  return handleOf(library).runOn(symbol, { ...LOOKING_UP, options: checks }, options, parts);
}

/** Likewise, the columns and the index of a panel. */
export function lookUpPanel(library: Library, options: T.PanelChoice & T.CallOptions): Promise<TableShape> {
  return handleOf(library).run({ ...CALLS.readMany, name: "describe" }, options, openPanel);
}
