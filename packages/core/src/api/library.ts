import type { RecordBatch, Table } from "apache-arrow";
import { invalid } from "../base/errors.ts";
import { show } from "../base/wording.ts";
import * as snapshots from "../catalog/snapshots.ts";
import { copyData } from "../input/copy-data.ts";
import { Intake } from "../input/intake.ts";
import type { RowWindow } from "../query/row-window.ts";
import { aggregate } from "../read/aggregate.ts";
import { diff } from "../read/diff.ts";
import * as inspect from "../read/inspect.ts";
import * as reads from "../read/reads.ts";
import { revisions } from "../read/revisions.ts";
import { startedAtOnce, watch } from "../read/watch.ts";
import { PinCache } from "../records/pin-cache.ts";
import type { Range } from "../table/range.ts";
import * as deletes from "../write/deletes.ts";
import * as staging from "../write/stage.ts";
import { runBatch } from "./batches.ts";
import { EDIT_CALLS } from "./edits.ts";
import type { LibraryHandle } from "./handle.ts";
import * as check from "./options.ts";
import type { ReadResultOf, Staged, StagedOf, WithStaged } from "./staged-types.ts";
import type * as T from "./types.ts";

const handles = new WeakMap<object, LibraryHandle>();

/**
 * A set of symbols, each with its history. Get one from `Store.library`.
 *
 * Every change is one commit: it happens whole or not at all, whoever else is writing. Any of them can fail with
 * `E_COMMIT_UNKNOWN` if storage stops answering at its last step; every other failure has published nothing.
 * Every read sees all commits that returned before it began, and gives `E_CORRUPT` rather than a wrong value.
 */
export class Library {
  readonly name: string;
  readonly application: string;
  /** As they were set when it was created. */
  readonly options: Required<T.LibraryOptions>;
  readonly #handle: LibraryHandle;

  /** @internal */
  constructor(handle: LibraryHandle) {
    const { dynamicSchema, dedup, rowsPerSegment, compression, encoding } = handle.config;
    this.name = handle.name;
    this.application = handle.application;
    this.options = Object.freeze({
      dynamicSchema,
      dedup,
      rowsPerSegment,
      compression,
      encoding,
      get format() {
        return handle.format;
      },
    });
    this.#handle = handle;
    handles.set(this, handle);
  }

  /** The format of its objects, as it was last seen. */
  get format(): 1 | 2 {
    return this.#handle.format;
  }

  /** Makes a version that holds exactly `data`. Fails with `E_UNSORTED` or `E_SCHEMA` if the index or a value will not do. */
  write(symbol: string, data: T.Data, options: T.DataOptions = {}): Promise<T.Commit> {
    return this.#handle.commit(symbol, "write", data, options);
  }

  /** Adds rows at the end, or makes the symbol. They may start at the last stored index value, but not before: `E_UNSORTED`. */
  append(symbol: string, data: T.Data, options: T.DataOptions = {}): Promise<T.Commit> {
    return this.#handle.commit(symbol, "append", data, options);
  }

  /** Replaces every row in an index range. A new row outside `range` is `E_INVALID_ARGUMENT`. */
  update(symbol: string, data: T.Data, options: T.UpdateOptions = {}): Promise<T.Commit> {
    return this.#handle.commit(symbol, "update", data, options);
  }

  /**
   * Replaces the rows that match on the index and `on`, and inserts the rest. If nothing changes, it makes no version.
   * Two new rows with one key are `E_INVALID_ARGUMENT`.
   */
  upsert(symbol: string, data: T.Data, options: T.UpsertOptions = {}): Promise<T.Commit> {
    return this.#handle.commit(symbol, "upsert", data, options);
  }

  /** Makes a version without the rows in a range, which needs at least one bound. It keeps the metadata. */
  deleteRange(symbol: string, range: Range, options: T.CommitOptions = {}): Promise<T.Commit> {
    return this.#handle.commit(symbol, "deleteRange", range, options);
  }

  /** Makes a version with the same rows and this metadata. */
  writeMetadata(
    symbol: string,
    metadata: T.Metadata,
    options: Omit<T.CommitOptions, "metadata"> = {},
  ): Promise<T.Commit> {
    return this.#handle.commit(symbol, "writeMetadata", metadata, options);
  }

  /** Makes a version with the rows of an older one. From a snapshot, it can bring back a deleted symbol. */
  restore(symbol: string, asOf: T.AsOf, options: T.CommitOptions = {}): Promise<T.Commit> {
    return this.#handle.commit(symbol, "restore", asOf, options);
  }

  /** Deletes every version, if there is one. Snapshots keep theirs, staged chunks stay, and numbers are not used again. */
  deleteSymbol(symbol: string, options?: T.CallOptions): Promise<void> {
    return this.#handle.runOn(symbol, { verb: "delete", writes: true }, options, deletes.deleteSymbol);
  }

  /** Deletes all of these versions, or with `E_NO_SUCH_VERSION` none. */
  deleteVersions(symbol: string, versions: readonly number[], options?: T.CallOptions): Promise<void> {
    return this.#handle.runOn(symbol, { verb: "delete versions of", writes: true }, options, (call) =>
      deletes.deleteVersions(call, check.versionNumbers(versions, "versions")),
    );
  }

  /** Deletes every version but the latest. */
  prunePrevious(symbol: string, options?: T.CallOptions): Promise<void> {
    return this.#handle.runOn(symbol, { verb: "prune", writes: true }, options, deletes.prunePrevious);
  }

  /** Stores a chunk for a later `finalize`. It makes no version, and never races with other writers. */
  stage(symbol: string, data: T.Data, options: T.InputOptions = {}): Promise<{ id: string }> {
    const spec = { verb: "stage rows for", writes: true, options: check.INPUT_OPTIONS };
    return this.#handle.runOn(symbol, spec, options, (call, taken) =>
      staging.stage(call, new Intake(call, data, taken)),
    );
  }

  /**
   * Makes one version of the staged chunks, in the order of the index. Each chunk is used once, even across crashes.
   * Fails with `E_NO_STAGED_DATA` if there is none; after `E_UNSORTED` or `E_SCHEMA` the chunks stay staged.
   */
  finalize(symbol: string, options: T.FinalizeOptions = {}): Promise<T.Commit> {
    return this.#handle.commit(symbol, "finalize", undefined, options);
  }

  /** Discards the symbol's staged chunks, if it has any. */
  deleteStaged(symbol: string, options?: T.CallOptions): Promise<void> {
    return this.#handle.runOn(symbol, { verb: "delete the chunks of", writes: true }, options, staging.deleteStaged);
  }

  /** The symbols that have chunks waiting for `finalize`. */
  stagedSymbols(options?: T.CallOptions): Promise<string[]> {
    return this.#handle.run({ verb: "list the staged symbols" }, options, staging.stagedSymbols);
  }

  /** Reads one version. Fails with `E_NO_SUCH_SYMBOL`, or with `E_NO_SUCH_VERSION` rather than give a neighbour. */
  read<O extends T.ReadOptions | undefined = undefined, S extends Staged = StagedOf<O>>(
    symbol: string,
    options?: T.ReadOptions & WithStaged<S>,
  ): Promise<ReadResultOf<WithStaged<S>>> {
    return this.#read(symbol, options, () => []);
  }

  /** The first `n` of the rows that `read` would give. */
  head<O extends T.ReadOptions | undefined = undefined, S extends Staged = StagedOf<O>>(
    symbol: string,
    n: number,
    options?: T.ReadOptions & WithStaged<S>,
  ): Promise<ReadResultOf<WithStaged<S>>> {
    return this.#read(symbol, options, () => [{ end: count(n) }]);
  }

  /** The last `n` of the rows that `read` would give. */
  tail<O extends T.ReadOptions | undefined = undefined, S extends Staged = StagedOf<O>>(
    symbol: string,
    n: number,
    options?: T.ReadOptions & WithStaged<S>,
  ): Promise<ReadResultOf<WithStaged<S>>> {
    return this.#read(symbol, options, () => [count(n) === 0 ? { end: 0 } : { start: -n }]);
  }

  /** The rows of `read`, in bounded memory. All are of one version: if a sweep removes that meanwhile, the scan fails. */
  scan(symbol: string, options?: T.ScanOptions): AsyncIterableIterator<RecordBatch>;
  scan(symbol: string, options?: T.ReadOptions): AsyncIterableIterator<RecordBatch>;
  scan(symbol: string, options: T.ScanOptions = {}): AsyncIterableIterator<RecordBatch> {
    const spec = { verb: "scan", options: { ...check.READ_OPTIONS, reuse: check.aBoolean } };
    return this.#handle.stream(symbol, spec, options, reads.scan);
  }

  /**
   * Groups the rows of `read` by time bars, by columns, by both or by neither, in memory that grows only with the groups.
   * Nulls are skipped. A sum of integers is exact, or `E_LIMIT`.
   */
  aggregate<O extends T.AggregateOptions | undefined = undefined, S extends Staged = StagedOf<O>>(
    symbol: string,
    options: T.AggregateOptions & WithStaged<S>,
  ): Promise<T.AggregateResult<ReadResultOf<WithStaged<S>>["version"]>> {
    const spec = { verb: "aggregate", options: check.AGGREGATE_OPTIONS };
    return this.#handle.runOn(symbol, spec, options, (call, taken) => {
      check.aggregateValues(taken.values, "values");
      return aggregate(call, taken) as Promise<T.AggregateResult<never>>;
    });
  }

  /** The rows that were added and removed between two versions. It never reads a segment that they share. */
  diff(symbol: string, from: T.AsOf, to: T.AsOf, options: T.DiffOptions = {}): Promise<T.Diff> {
    const spec = { verb: "compare versions of", options: { range: check.aRange, columns: check.strings } };
    return this.#handle.runOn(symbol, spec, options, (call, taken) =>
      diff(call, check.anAsOf(from, "from"), check.anAsOf(to, "to"), taken),
    );
  }

  /**
   * Each value that the rows in a range have had in a live version, in the order of the index and then of time,
   * with the columns `version`, `committedAt` and `knownAt`.
   */
  revisions(symbol: string, range: Range, options: T.RevisionsOptions = {}): Promise<Table> {
    const spec = { verb: "list the revisions of", options: { columns: check.strings } };
    return this.#handle.runOn(symbol, spec, options, (call, taken) =>
      revisions(call, check.aRange(range, "range"), taken),
    );
  }

  /**
   * Yields each commit that makes or deletes versions, once and in order, until the store closes or `signal` aborts.
   * Fails with `E_EXPIRED` if a sweep has dropped commits that it had not seen.
   */
  watch(symbol: string, options: T.WatchOptions = {}): AsyncIterableIterator<T.WatchEvent> {
    const { closing } = this.#handle.connection;
    return startedAtOnce((stopped) =>
      this.#handle.stream(symbol, { verb: "watch", options: check.WATCH_OPTIONS }, options, (call, taken) =>
        watch(call, AbortSignal.any([closing, stopped]), taken),
      ),
    );
  }

  /** A version's metadata, or null, without its rows. */
  readMetadata(symbol: string, options: T.VersionOptions = {}): Promise<T.MetadataResult> {
    const spec = { verb: "read the metadata of", options: check.VERSION_OPTIONS };
    return this.#handle.runOn(symbol, spec, options, inspect.readMetadata);
  }

  /** A version's schema, range and size, without its rows. */
  describe(symbol: string, options: T.VersionOptions = {}): Promise<T.Description> {
    const spec = { verb: "describe", options: check.VERSION_OPTIONS };
    return this.#handle.runOn(symbol, spec, options, inspect.describe);
  }

  /** The Arrow files that are exactly a version, for other engines. A snapshot keeps them for as long as it stands. */
  plan(symbol: string, options?: T.PlanOptions): Promise<T.ReadPlan>;
  plan(symbol: string, options?: T.VersionOptions): Promise<T.ReadPlan>;
  plan(symbol: string, options: T.PlanOptions = {}): Promise<T.ReadPlan> {
    const spec = { verb: "plan a read of", options: { ...check.VERSION_OPTIONS, packed: check.aBoolean } };
    return this.#handle.runOn(symbol, spec, options, inspect.plan);
  }

  /** The symbols that have a live version, or that a snapshot pins; sorted. */
  listSymbols(options: T.ListSymbolsOptions = {}): Promise<string[]> {
    const spec = { verb: "list the symbols", options: { snapshot: check.aString, prefix: check.aString } };
    return this.#handle.run(spec, options, inspect.listSymbols);
  }

  /** Whether it has a live version. A lost or damaged ref is `E_CORRUPT`, and not false. */
  hasSymbol(symbol: string, options?: T.CallOptions): Promise<boolean> {
    return this.#handle.runOn(symbol, { verb: "look for" }, options, inspect.hasSymbol);
  }

  /** The live versions, newest first; none for a missing symbol. */
  listVersions(symbol: string, options?: T.CallOptions): Promise<T.VersionInfo[]> {
    return this.#handle.runOn(symbol, { verb: "list the versions of" }, options, inspect.listVersions);
  }

  /**
   * Pins each symbol's latest version under a name, through later deletes and sweeps. It is not one instant across
   * symbols. Fails with `E_ALREADY_EXISTS`, or with `E_NO_SUCH_SYMBOL` if there is nothing to pin.
   */
  createSnapshot(name: string, options: T.SnapshotOptions = {}): Promise<T.SnapshotInfo> {
    const spec = { verb: `create the snapshot ${show(name)}`, writes: true, options: check.SNAPSHOT_OPTIONS };
    return this.#handle.run(spec, options, (call, taken) => snapshots.createSnapshot(call, name, taken));
  }

  /** Frees the name, and lets a sweep remove what only this snapshot kept. Fails with `E_NO_SUCH_SNAPSHOT`. */
  deleteSnapshot(name: string, options?: T.CallOptions): Promise<void> {
    return this.#handle.run({ verb: `delete the snapshot ${show(name)}`, writes: true }, options, (call) =>
      snapshots.deleteSnapshot(call, name),
    );
  }

  /** Sorted by name. */
  listSnapshots(options?: T.CallOptions): Promise<T.SnapshotInfo[]> {
    return this.#handle.run({ verb: "list the snapshots" }, options, snapshots.listSnapshots);
  }

  /** Many reads side by side. Each succeeds or fails alone, and the results are in the order of the requests. */
  readBatch<R extends T.ReadRequest = string, S extends Staged = StagedOf<R>>(
    requests: readonly (string | (Exclude<T.ReadRequest, string> & WithStaged<S>))[],
    options?: T.LongCallOptions,
  ): Promise<PromiseSettledResult<ReadResultOf<WithStaged<S>>>[]> {
    const named = Array.isArray(requests)
      ? requests.map((request) => (typeof request === "string" ? { symbol: request } : request))
      : requests;
    const pins = new PinCache();
    return runBatch(this.#handle.connection, named as Exclude<T.ReadRequest, string>[], options, {
      verb: "read",
      take: ({ symbol, ...rest }) => ({ symbol, ...check.takeOptions(rest, check.READ_OPTIONS) }),
      run: ({ symbol, ...rest }) => this.#read<WithStaged<S>>(symbol, rest, () => [], pins),
    });
  }

  /** Many writes side by side. Each is its own commit; those on one symbol happen in the order given. */
  writeBatch(
    requests: readonly T.WriteRequest[],
    options?: T.LongCallOptions,
  ): Promise<PromiseSettledResult<T.Commit>[]> {
    return this.#changeEach("write", requests, options);
  }

  /** As `writeBatch`, with `append`. */
  appendBatch(
    requests: readonly T.WriteRequest[],
    options?: T.LongCallOptions,
  ): Promise<PromiseSettledResult<T.Commit>[]> {
    return this.#changeEach("append", requests, options);
  }

  /** As `writeBatch`, with `update`. */
  updateBatch(
    requests: readonly T.WriteRequest<T.UpdateOptions>[],
    options?: T.LongCallOptions,
  ): Promise<PromiseSettledResult<T.Commit>[]> {
    return this.#changeEach("update", requests, options);
  }

  #changeEach(
    method: "write" | "append" | "update",
    requests: readonly T.WriteRequest[],
    options: T.LongCallOptions | undefined,
  ): Promise<PromiseSettledResult<T.Commit>[]> {
    const { verb, options: checks } = EDIT_CALLS[method];
    return runBatch(this.#handle.connection, requests, options, {
      verb,
      take: ({ symbol, data, ...rest }) => ({
        symbol,
        ...check.takeOptions(rest, checks),
        data: copyData(data) as T.Data,
      }),
      run: ({ symbol, data, ...rest }) => this[method](symbol, data, rest),
    });
  }

  #read<O>(
    symbol: string,
    options: T.ReadOptions | undefined,
    windows: () => RowWindow[],
    pins?: PinCache,
  ): Promise<ReadResultOf<O>> {
    const spec = { verb: "read", options: check.READ_OPTIONS, pins };
    const result = this.#handle.runOn(symbol, spec, options, (call, taken) => reads.read(call, taken, ...windows()));
    return result as Promise<ReadResultOf<O>>;
  }
}

function count(n: number): number {
  check.aCount(n, "n");
  return n;
}

/** How the packages above this one reach into a library. */
export function handleOf(library: Library): LibraryHandle {
  const handle = handles.get(library);
  if (!handle) throw invalid(`Expected a library from store.library(), but got ${show(library)}.`);
  return handle;
}

/** As `describe`, for a caller that is on its way to the rows, so that a failure says "Cannot read". */
export function lookUp(library: Library, symbol: string, options: T.VersionOptions): Promise<T.Description> {
  const spec = { verb: "read", options: check.VERSION_OPTIONS };
  return handleOf(library).runOn(symbol, spec, options, inspect.describe);
}
