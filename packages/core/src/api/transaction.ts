import { listSymbols } from "../calls/read/list-symbols.ts";
import type { Filter } from "../rows/compute/filter.ts";
import type { Range } from "../rows/table/range.ts";
import { takeChanges } from "./batches.ts";
import { CALLS } from "./calls.ts";
import { Reader } from "./reader.ts";
import type { Session } from "./transaction-session.ts";
import type * as T from "./types.ts";

/**
 * The `tx` of `Library.transaction`. Its calls mean what the library's do, and its reads see its own changes.
 * All its changes to one symbol make one version.
 *
 * A change resolves once its data has been taken, and may not be checked against the symbol until the commit.
 * If it fails, so does the whole transaction, even if the callback catches the error.
 */
export class Transaction extends Reader {
  readonly #session: Session;

  /** @internal */
  constructor(session: Session) {
    super(session.handle, session);
    this.#session = session;
  }

  write(symbol: string, data: T.Data, options?: T.DataOptions): Promise<void> {
    return this.#session.edit(symbol, "write", data, options);
  }

  append(symbol: string, data: T.Data, options?: T.DataOptions): Promise<void> {
    return this.#session.edit(symbol, "append", data, options);
  }

  update(symbol: string, data: T.Data, options?: T.UpdateOptions): Promise<void> {
    return this.#session.edit(symbol, "update", data, options);
  }

  upsert(symbol: string, data: T.Data, options?: T.UpsertOptions): Promise<void> {
    return this.#session.edit(symbol, "upsert", data, options);
  }

  deleteRange(symbol: string, range: Range, options?: T.CommitOptions): Promise<void> {
    return this.#session.edit(symbol, "deleteRange", range, options);
  }

  deleteWhere(symbol: string, filter: Filter | string, options?: T.CommitOptions): Promise<void> {
    return this.#session.edit(symbol, "deleteWhere", filter, options);
  }

  setRules(symbol: string, rules: T.Rules | null, options?: T.CommitOptions): Promise<void> {
    return this.#session.edit(symbol, "setRules", rules, options);
  }

  alter(symbol: string, changes: T.ColumnChanges, options?: T.CommitOptions): Promise<void> {
    return this.#session.edit(symbol, "alter", changes, options);
  }

  writeMetadata(symbol: string, metadata: T.Metadata, options?: Omit<T.CommitOptions, "metadata">): Promise<void> {
    return this.#session.edit(symbol, "writeMetadata", metadata, options);
  }

  restore(symbol: string, asOf: T.Moment | number, options?: T.CommitOptions): Promise<void> {
    return this.#session.edit(symbol, "restore", asOf, options);
  }

  finalize(symbol: string, options?: T.FinalizeOptions): Promise<void> {
    return this.#session.edit(symbol, "finalize", undefined, options);
  }

  deleteSymbol(symbol: string, options?: T.DeleteOptions): Promise<void> {
    return this.#session.delete(symbol, "deleteSymbol", options);
  }

  deleteVersions(symbol: string, versions: readonly number[], options?: T.DeleteOptions): Promise<void> {
    return this.#session.delete(symbol, "deleteVersions", options, versions);
  }

  prunePrevious(symbol: string, options?: T.DeleteOptions): Promise<void> {
    return this.#session.delete(symbol, "prunePrevious", options);
  }

  deleteStaged(symbol: string, options?: T.CallOptions & T.StagedChoice): Promise<void> {
    return this.#session.delete(symbol, "deleteStaged", options);
  }

  writeBatch(requests: readonly T.WriteRequest[], options?: T.LongCallOptions): Promise<void> {
    return this.#session.editEach("write", () => takeChanges("write", requests, options));
  }

  appendBatch(requests: readonly T.WriteRequest[], options?: T.LongCallOptions): Promise<void> {
    return this.#session.editEach("append", () => takeChanges("append", requests, options));
  }

  updateBatch(requests: readonly T.WriteRequest<T.UpdateOptions>[], options?: T.LongCallOptions): Promise<void> {
    return this.#session.editEach("update", () => takeChanges("update", requests, options));
  }

  upsertBatch(requests: readonly T.WriteRequest<T.UpsertOptions>[], options?: T.LongCallOptions): Promise<void> {
    return this.#session.editEach("upsert", () => takeChanges("upsert", requests, options));
  }

  /** The transaction commits only if no other writer has made or deleted such a symbol meanwhile. */
  listSymbols(options?: T.ListSymbolsOptions): Promise<string[]> {
    const scope = this.#session;
    return scope.handle.run({ ...CALLS.listSymbols, scope }, options, (call, taken) =>
      taken.snapshot === undefined && taken.asOf === undefined && !taken.deleted
        ? scope.views.listSymbols(taken.prefix ?? "")
        : listSymbols(call, taken),
    );
  }
}
