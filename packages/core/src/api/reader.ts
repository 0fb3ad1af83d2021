import type { RecordBatch, Table } from "apache-arrow";
import { invalid } from "../base/errors.ts";
import { show } from "../base/wording.ts";
import { blame } from "../calls/history/diff/blame.ts";
import { diff } from "../calls/history/diff/diff.ts";
import { revisions } from "../calls/history/diff/revisions.ts";
import type { SymbolCall, Views } from "../calls/library-call.ts";
import { aggregateMany, readMany, scanMany } from "../calls/panel/panel-reads.ts";
import { aggregate } from "../calls/read/aggregate.ts";
import { withCut } from "../calls/read/cut.ts";
import { isSnapshot } from "../calls/read/find-version.ts";
import * as inspect from "../calls/read/inspect.ts";
import * as reads from "../calls/read/reads.ts";
import type { RowWindow } from "../rows/compute/row-window.ts";
import type { Range } from "../rows/table/range.ts";
import { isName } from "../storage/names.ts";
import { PinCache } from "../versions/pins/pin-cache.ts";
import { runBatch, takeBatch } from "./batches.ts";
import { CALLS, type CallSpec } from "./calls.ts";
import type { Invocation, LibraryHandle, Scope } from "./handle.ts";
import * as check from "./options.ts";
import type { ReadResultOf, Staged, WithStaged } from "./staged-types.ts";
import type * as T from "./types.ts";

const reaches = new WeakMap<Reader, { readonly handle: LibraryHandle; readonly scope: Scope | undefined }>();

/** How the packages above this one run a read of their own, on a library or in a transaction. */
export function reachOf(reader: Reader): { readonly handle: LibraryHandle; readonly scope: Scope | undefined } {
  const reach = reaches.get(reader);
  if (!reach) throw invalid(`Expected a library from store.library(), or a transaction, but got ${show(reader)}.`);
  return reach;
}

/** The calls that read symbols, which a library and a transaction both have. */
export class Reader {
  readonly #handle: LibraryHandle;
  readonly #scope: Scope | undefined;

  /** @internal */
  constructor(handle: LibraryHandle, scope?: Scope) {
    this.#handle = handle;
    this.#scope = scope;
    reaches.set(this, { handle, scope });
  }

  /** Reads one version. Fails with `E_NO_SUCH_SYMBOL`, or with `E_NO_SUCH_VERSION` rather than give a neighbour. */
  read<S extends Staged = undefined>(
    symbol: string,
    options?: T.ReadOptions & WithStaged<S>,
  ): Promise<ReadResultOf<S>> {
    return this.#read(symbol, options, () => []);
  }

  /** The first `n` of the rows that `read` would give. */
  head<S extends Staged = undefined>(
    symbol: string,
    n: number,
    options?: T.ReadOptions & WithStaged<S>,
  ): Promise<ReadResultOf<S>> {
    return this.#read(symbol, options, () => [{ end: count(n) }]);
  }

  /** The last `n` of the rows that `read` would give. */
  tail<S extends Staged = undefined>(
    symbol: string,
    n: number,
    options?: T.ReadOptions & WithStaged<S>,
  ): Promise<ReadResultOf<S>> {
    return this.#read(symbol, options, () => [count(n) === 0 ? { end: 0 } : { start: -n }]);
  }

  /** The rows of `read`, in bounded memory. All are of one version: if a sweep removes that meanwhile, the scan fails. */
  scan(symbol: string, options: T.ScanOptions = {}): AsyncIterableIterator<RecordBatch> {
    return this.#handle.streamOn(symbol, this.#own(CALLS.scan), options, reads.scan);
  }

  /**
   * Groups the rows of `read` by time bars, by columns, by both or by neither. Nulls are skipped. A sum of integers is
   * exact, or `E_LIMIT`. Its memory grows only with the groups, except for medians, quantiles and distinct counts.
   */
  aggregate<S extends Staged = undefined>(
    symbol: string,
    options: T.AggregateOptions & WithStaged<S>,
  ): Promise<T.AggregateResult<ReadResultOf<S>["version"]>> {
    return this.#runOn(symbol, CALLS.aggregate, options, (call, taken) => {
      check.aggregateValues(taken.values, "values");
      return aggregate(call, taken) as Promise<T.AggregateResult<never>>;
    });
  }

  /**
   * Reads many symbols as one table, a _panel_: by symbol, and then in stored order. It shows all of a transaction or none
   * of it. A column that a symbol lacks is null there, and one whose types do not unite is `E_SCHEMA`.
   */
  readMany(options: T.ReadManyOptions): Promise<T.ReadManyResult> {
    return this.#handle.run(this.#own(CALLS.readMany), options, readMany);
  }

  /** The rows of `readMany`, in bounded memory. Each batch is from one symbol. */
  scanMany(options: T.ScanManyOptions): AsyncIterableIterator<RecordBatch> {
    return this.#handle.stream(this.#own(CALLS.scanMany), options, scanMany);
  }

  /** As `aggregate`, over the rows of `readMany`. `by` may name the symbol's column. */
  aggregateMany(options: T.AggregateManyOptions): Promise<T.PanelResult> {
    return this.#handle.run(this.#own(CALLS.aggregateMany), options, (call, taken) => {
      check.aggregateValues(taken.values, "values");
      return aggregateMany(call, taken);
    });
  }

  /** The rows that were added and removed between two versions. It never reads a segment that they share. */
  diff(symbol: string, from: T.Moment | number, to: T.Moment | number, options: T.DiffOptions = {}): Promise<T.Diff> {
    return this.#runOn(symbol, CALLS.diff, options, (call, taken) =>
      diff(call, check.anAsOf(from, "from"), check.anAsOf(to, "to"), taken),
    );
  }

  /**
   * Each value that the rows in a range have had in a live version, in the order of the index and then of time,
   * with the columns `version`, `committedAt`, `knownAt`, `author` and `message`.
   */
  revisions(symbol: string, range: Range, options: T.RevisionsOptions = {}): Promise<Table> {
    return this.#runOn(symbol, CALLS.revisions, options, (call, taken) =>
      revisions(call, check.aRange(range, "range"), taken),
    );
  }

  /** A version's rows, each with the `version`, `committedAt`, `author` and `message` of the commit that last changed it. */
  blame(symbol: string, options: T.BlameOptions = {}): Promise<Table> {
    return this.#runOn(symbol, CALLS.blame, options, blame);
  }

  /** A version's metadata, or null, without its rows. */
  readMetadata(symbol: string, options: T.VersionOptions = {}): Promise<T.MetadataResult> {
    return this.#runOn(symbol, CALLS.readMetadata, options, inspect.readMetadata);
  }

  /** A version's schema, range and size, without its rows. */
  describe(symbol: string, options: T.VersionOptions = {}): Promise<T.Description> {
    return this.#runOn(symbol, CALLS.describe, options, inspect.describe);
  }

  /** The Arrow files that are exactly a version, for other engines. A snapshot keeps them for as long as it stands. */
  plan(symbol: string, options: T.PlanOptions = {}): Promise<T.ReadPlan> {
    return this.#runOn(symbol, CALLS.plan, options, inspect.plan);
  }

  /** Whether it has a live version. A lost or damaged ref is `E_CORRUPT`, and not false. */
  hasSymbol(symbol: string, options?: T.CallOptions): Promise<boolean> {
    return this.#runOn(symbol, CALLS.hasSymbol, options, inspect.hasSymbol);
  }

  /** The live versions, newest first; none for a missing symbol. */
  listVersions(symbol: string, options?: T.CallOptions): Promise<T.VersionInfo[]> {
    return this.#runOn(symbol, CALLS.listVersions, options, inspect.listVersions);
  }

  /**
   * Many reads side by side, which together show all of a transaction or none of it. Each succeeds or fails alone,
   * and the results are in the order of the requests.
   */
  async readBatch<S extends Staged = undefined>(
    requests: readonly (string | (Exclude<T.ReadRequest, string> & WithStaged<S>))[],
    options?: T.LongCallOptions,
  ): Promise<PromiseSettledResult<ReadResultOf<S>>[]> {
    const named = Array.isArray(requests)
      ? requests.map((request) => (typeof request === "string" ? { symbol: request } : request))
      : requests;
    const batch = takeBatch(named as Exclude<T.ReadRequest, string>[], options, {
      verb: "read",
      take: ({ symbol, ...rest }) => ({ symbol, ...check.takeOptions(rest, check.READ_OPTIONS) }),
    });
    const pins = new PinCache();
    const readAll = (views?: Views): Promise<PromiseSettledResult<ReadResultOf<S>>[]> =>
      runBatch(batch, this.#handle.connection.runtime.logger, ({ symbol, ...rest }) =>
        this.#read(symbol, rest, () => [], { pins, views }),
      );
    const symbols = batch.requests.flatMap((request) =>
      request.status === "fulfilled" && isName("symbol", request.value.symbol) && !isSnapshot(request.value.asOf)
        ? request.value.symbol
        : [],
    );
    // A transaction checks its reads against each other when it commits.
    if (this.#scope) return this.#handle.connection.run("run the batch", () => readAll(), this.#scope);
    if (symbols.length < 2) return readAll();
    return this.#handle
      .run(CALLS.readBatch, { signal: batch.options.signal }, (call) =>
        withCut(call, { symbols, forRows: true }, readAll),
      )
      .catch((error: unknown) =>
        readAll({ of: () => Promise.reject(error), listSymbols: () => Promise.reject(error) }),
      );
  }

  #read<S extends Staged>(
    symbol: string,
    options: T.ReadOptions | undefined,
    windows: () => RowWindow[],
    shared?: Pick<Invocation, "pins" | "views">,
  ): Promise<ReadResultOf<S>> {
    const spec = { ...CALLS.read, ...shared };
    const result = this.#runOn(symbol, spec, options, (call, taken) => reads.read(call, taken, ...windows()));
    return result as Promise<ReadResultOf<S>>;
  }

  #runOn<Result, O extends T.CallOptions>(
    symbol: string,
    spec: CallSpec,
    options: O | undefined,
    work: (call: SymbolCall, options: O) => Promise<Result>,
  ): Promise<Result> {
    return this.#handle.runOn(symbol, this.#own(spec), options, work);
  }

  #own(spec: CallSpec): Invocation {
    return { ...spec, scope: this.#scope };
  }
}

function count(n: number): number {
  check.aCount(n, "n");
  return n;
}
