import { Field, type RecordBatch, type Table } from "apache-arrow";
import { TableSchema } from "../rows/codec/table-schema.ts";
import { isRecord } from "../rows/columns/build.ts";
import type { Filter } from "../rows/compute/filter.ts";
import type { Range } from "../rows/table/range.ts";
import { checkIndexColumn, type TableShape } from "../rows/table/row-index.ts";
import * as check from "./options.ts";
import type { ReadResultOf, Staged, WithStaged } from "./staged-types.ts";
import type { SymbolCalls } from "./symbol-calls.ts";
import { toRows } from "./to-rows.ts";
import type { CheckedFilter, ColumnTypes, Computing, OrderedName, RowOf } from "./typed-columns.ts";
import type * as O from "./typed-options.ts";
import type * as T from "./types.ts";

/**
 * One symbol whose columns the compiler knows. Get one from `Library.symbol`. Its calls are the library's, without the name.
 * A read, an aggregate or a change fails with `E_SCHEMA` if the stored table has other columns, other types or another
 * index. Only `write` replaces such a table.
 */
export class TypedSymbol<C extends ColumnTypes = ColumnTypes, Index extends string = never> {
  readonly name: string;
  /** It checks the shape of each table that it reads or changes. */
  readonly #library: SymbolCalls;
  readonly #input: Pick<T.InputOptions, "schema" | "index">;

  /** @internal */
  constructor(library: SymbolCalls, name: string, { schema, index }: TableShape) {
    this.name = name;
    this.#library = library;
    this.#input = { schema: schema.toArrow(), index };
  }

  write(data: O.TypedData<C, Index>, options?: O.Input<T.DataOptions>): Promise<T.Commit> {
    return this.#library.write(this.name, data, this.#withShape(options));
  }

  append(data: O.TypedData<C, Index>, options?: O.Input<T.DataOptions>): Promise<T.Commit> {
    return this.#library.append(this.name, data, this.#withShape(options));
  }

  update(data: O.TypedData<C, Index>, options?: O.Input<T.UpdateOptions>): Promise<T.Commit> {
    return this.#library.update(this.name, data, this.#withShape(options));
  }

  upsert(data: O.TypedData<C, Index>, options?: O.Upserting<C>): Promise<T.Commit>;
  upsert(data: O.PartialData<C, Index>, options: O.Upserting<C> & { readonly partial: true }): Promise<T.Commit>;
  upsert(data: O.TypedData<C, Index> | O.PartialData<C, Index>, options?: O.Upserting<C>): Promise<T.Commit> {
    return this.#library.upsert(this.name, data as T.Data, this.#withShape(options));
  }

  stage(data: O.TypedData<C, Index>, options?: O.Input<T.InputOptions> & T.JobOptions): Promise<{ id: string }> {
    return this.#library.stage(this.name, data, this.#withShape(options));
  }

  finalize(options?: T.FinalizeOptions): Promise<T.Commit> {
    return this.#library.finalize(this.name, options);
  }

  deleteRange(range: Range, options?: T.CommitOptions): Promise<T.Commit> {
    return this.#library.deleteRange(this.name, range, options);
  }

  deleteWhere<F extends Filter>(
    filter: (F & CheckedFilter<F, O.Cells<C, O.NoneComputed>>) | string,
    options?: T.CommitOptions,
  ): Promise<T.Commit> {
    return this.#library.deleteWhere(this.name, filter, options);
  }

  setRules(
    rules: O.Naming<T.Rules, "key" | "notNull", O.Name<C>> | null,
    options?: T.CommitOptions,
  ): Promise<T.Commit> {
    return this.#library.setRules(this.name, rules, options);
  }

  writeMetadata(metadata: T.Metadata, options?: Omit<T.CommitOptions, "metadata">): Promise<T.Commit> {
    return this.#library.writeMetadata(this.name, metadata, options);
  }

  restore(asOf: T.Moment | number, options?: T.CommitOptions): Promise<T.Commit> {
    return this.#library.restore(this.name, asOf, options);
  }

  deleteSymbol(options?: T.DeleteOptions): Promise<void> {
    return this.#library.deleteSymbol(this.name, options);
  }

  deleteVersions(versions: readonly number[], options?: T.DeleteOptions): Promise<void> {
    return this.#library.deleteVersions(this.name, versions, options);
  }

  prunePrevious(options?: T.DeleteOptions): Promise<void> {
    return this.#library.prunePrevious(this.name, options);
  }

  /** The rows of `read`, as `toRows` gives them. */
  async rows<X extends Computing = O.NoneComputed, F extends Filter = Filter, N extends O.Name<C, X> = O.Name<C, X>>(
    options?: O.Reading<C, X, F, N>,
  ): Promise<RowOf<O.Cells<C, X>, Index, N>[]> {
    const { table, release } = await this.#library.read(this.name, options);
    const rows = toRows<RowOf<O.Cells<C, X>, Index, N>>(table);
    release();
    return rows;
  }

  read<X extends Computing = O.NoneComputed, F extends Filter = Filter, S extends Staged = undefined>(
    options?: O.Reading<C, X, F, NoInfer<O.Name<C, X>>, S>,
  ): Promise<ReadResultOf<S>> {
    return this.#library.read<S>(this.name, options);
  }

  head<X extends Computing = O.NoneComputed, F extends Filter = Filter, S extends Staged = undefined>(
    n: number,
    options?: O.Reading<C, X, F, NoInfer<O.Name<C, X>>, S>,
  ): Promise<ReadResultOf<S>> {
    return this.#library.head<S>(this.name, n, options);
  }

  tail<X extends Computing = O.NoneComputed, F extends Filter = Filter, S extends Staged = undefined>(
    n: number,
    options?: O.Reading<C, X, F, NoInfer<O.Name<C, X>>, S>,
  ): Promise<ReadResultOf<S>> {
    return this.#library.tail<S>(this.name, n, options);
  }

  scan<X extends Computing = O.NoneComputed, F extends Filter = Filter>(
    options?: O.Reading<C, X, F, NoInfer<O.Name<C, X>>> & Pick<T.ScanOptions, "reuse">,
  ): AsyncIterableIterator<RecordBatch> {
    return this.#library.scan(this.name, options);
  }

  aggregate<X extends Computing = O.NoneComputed, F extends Filter = Filter, S extends Staged = undefined>(
    options: O.Aggregating<C, X, F, NoInfer<OrderedName<O.Cells<C, X>>>, NoInfer<O.Values<C, X>>, S>,
  ): Promise<T.AggregateResult<ReadResultOf<S>["version"]>> {
    return this.#library.aggregate<S>(this.name, options as T.AggregateOptions & WithStaged<S>);
  }

  /** The rows of `aggregate`, as `toRows` gives them. */
  async aggregateRows<
    const V extends O.Values<C, X>,
    X extends Computing = O.NoneComputed,
    F extends Filter = Filter,
    By extends OrderedName<O.Cells<C, X>> & O.Name<C, X> = never,
    Every extends string | undefined = undefined,
  >(
    options: O.Aggregating<C, X, F, By, V> & { readonly every?: Every },
  ): Promise<O.GroupRow<C, X, [Every] extends [string] ? Index : Index & By, By, V>[]> {
    return toRows((await this.#library.aggregate(this.name, options as T.AggregateOptions)).table);
  }

  diff(
    from: T.Moment | number,
    to: T.Moment | number,
    options?: O.Naming<T.DiffOptions, "columns", O.Name<C>>,
  ): Promise<T.Diff> {
    return this.#library.diff(this.name, from, to, options);
  }

  revisions(range: Range, options?: O.Naming<T.RevisionsOptions, "columns", O.Name<C>>): Promise<Table> {
    return this.#library.revisions(this.name, range, options);
  }

  blame(options?: O.Naming<T.BlameOptions, "columns", O.Name<C>>): Promise<Table> {
    return this.#library.blame(this.name, options);
  }

  readMetadata(options?: T.VersionOptions): Promise<T.MetadataResult> {
    return this.#library.readMetadata(this.name, options);
  }

  describe(options?: T.VersionOptions): Promise<T.Description> {
    return this.#library.describe(this.name, options);
  }

  /** As the library's `hasSymbol`. */
  exists(options?: T.CallOptions): Promise<boolean> {
    return this.#library.hasSymbol(this.name, options);
  }

  listVersions(options?: T.CallOptions): Promise<T.VersionInfo[]> {
    return this.#library.listVersions(this.name, options);
  }

  watch(options?: T.WatchOptions): AsyncIterableIterator<T.WatchEvent> {
    return this.#library.watch(this.name, options);
  }

  /** Inherited options count as well as own ones, and what is no object is left for the call to refuse. */
  #withShape<Options extends object>(options: Options | undefined): Options {
    if (options !== undefined && !isRecord(options)) return options;
    return Object.assign(Object.create(Object.getPrototypeOf(options ?? {})), options, this.#input);
  }
}

/** Checks and copies the arguments of `Library.symbol`. */
export function declaredShape(columns: ColumnTypes, options: { readonly index?: string | undefined } = {}): TableShape {
  const { index = null } = check.anObject({ index: check.aString })(options, "options");
  const types = check.columnTypes(columns, "columns");
  const schema = new TableSchema({
    fields: Object.entries(types).map(([name, type]) => new Field(name, type, name !== index)),
  });
  if (index !== null) checkIndexColumn(schema, index);
  return { schema, index };
}
