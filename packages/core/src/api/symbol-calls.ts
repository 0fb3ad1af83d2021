import { startedAtOnce, watch } from "../calls/feed/watch/watch.ts";
import { Intake } from "../calls/input/intake.ts";
import * as staging from "../calls/staging/stage.ts";
import type { Filter } from "../rows/compute/filter.ts";
import type { Range } from "../rows/table/range.ts";
import { CALLS } from "./calls.ts";
import type { LibraryHandle } from "./handle.ts";
import { Reader } from "./reader.ts";
import type * as T from "./types.ts";

/** A library's reads, and its calls that change or watch one symbol. A typed symbol needs no others. */
export class SymbolCalls extends Reader {
  readonly #handle: LibraryHandle;

  /** @internal */
  constructor(handle: LibraryHandle) {
    super(handle);
    this.#handle = handle;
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
   * Replaces the rows that match on the index and `on`, and inserts the rest. With `on` or a key, the table needs no index.
   * If nothing changes, it makes no version. Two new rows with one key are `E_INVALID_ARGUMENT`.
   */
  upsert(symbol: string, data: T.Data, options: T.UpsertOptions = {}): Promise<T.Commit> {
    return this.#handle.commit(symbol, "upsert", data, options);
  }

  /** Makes a version without the rows in a range, which needs at least one bound. It keeps the metadata. */
  deleteRange(symbol: string, range: Range, options: T.CommitOptions = {}): Promise<T.Commit> {
    return this.#handle.commit(symbol, "deleteRange", range, options);
  }

  /** Makes a version without the rows that pass a filter, if there are any. It keeps the metadata. */
  deleteWhere(symbol: string, filter: Filter | string, options: T.CommitOptions = {}): Promise<T.Commit> {
    return this.#handle.commit(symbol, "deleteWhere", filter, options);
  }

  /** Makes a version with these rules in the place of its own, or with none. Fails with `E_RULE` if a stored row breaks one. */
  setRules(symbol: string, rules: T.Rules | null, options: T.CommitOptions = {}): Promise<T.Commit> {
    return this.#handle.commit(symbol, "setRules", rules, options);
  }

  /** Makes a version with other columns. It writes no rows, and keeps the metadata. */
  alter(symbol: string, changes: T.ColumnChanges, options: T.CommitOptions = {}): Promise<T.Commit> {
    return this.#handle.commit(symbol, "alter", changes, options);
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
  restore(symbol: string, asOf: T.Moment | number, options: T.CommitOptions = {}): Promise<T.Commit> {
    return this.#handle.commit(symbol, "restore", asOf, options);
  }

  /** Deletes every version, if there is one. Snapshots keep theirs, staged chunks stay, and numbers are not used again. */
  deleteSymbol(symbol: string, options?: T.DeleteOptions): Promise<void> {
    return this.#handle.delete(symbol, "deleteSymbol", options);
  }

  /** Deletes all of these versions, or with `E_NO_SUCH_VERSION` none. */
  deleteVersions(symbol: string, versions: readonly number[], options?: T.DeleteOptions): Promise<void> {
    return this.#handle.delete(symbol, "deleteVersions", options, versions);
  }

  /** Deletes every version but the latest. */
  prunePrevious(symbol: string, options?: T.DeleteOptions): Promise<void> {
    return this.#handle.delete(symbol, "prunePrevious", options);
  }

  /** Stores a chunk for a later `finalize`. It makes no version, and never races with other writers. */
  stage(symbol: string, data: T.Data, options: T.InputOptions & T.JobOptions = {}): Promise<{ id: string }> {
    return this.#handle.runOn(symbol, CALLS.stage, options, (call, taken) =>
      staging.stage(call, new Intake(call, data, taken), taken.job),
    );
  }

  /**
   * Makes one version of the staged chunks, in the order of the index. Each chunk is used once, even across crashes.
   * Fails with `E_NO_STAGED_DATA` if there is none; after `E_UNSORTED` or `E_SCHEMA` the chunks stay staged.
   */
  finalize(symbol: string, options: T.FinalizeOptions = {}): Promise<T.Commit> {
    return this.#handle.commit(symbol, "finalize", undefined, options);
  }

  /** Discards the symbol's staged chunks, or those of one job or with some ids, if it has any. */
  deleteStaged(symbol: string, options?: T.CallOptions & T.StagedChoice): Promise<void> {
    return this.#handle.delete(symbol, "deleteStaged", options);
  }

  /**
   * Yields each commit that makes or deletes versions, once and in order, until the store closes or `signal` aborts.
   * Fails with `E_EXPIRED` if a sweep has dropped commits that it had not seen.
   */
  watch(symbol: string, options: T.WatchOptions = {}): AsyncIterableIterator<T.WatchEvent> {
    return startedAtOnce(this.#handle.connection.closing, (stopped) =>
      this.#handle.streamOn(symbol, CALLS.watch, options, (call, taken) => watch(call, stopped, taken)),
    );
  }
}
