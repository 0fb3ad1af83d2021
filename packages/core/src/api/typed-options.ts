// The arguments and results of a typed symbol's calls.
import type { RecordBatch, Table } from "apache-arrow";
import type { Staged, WithStaged } from "./staged-types.ts";
import type * as Typed from "./typed-columns.ts";
import type * as T from "./types.ts";

type Types = Typed.ColumnTypes;

export type NoneComputed = Record<never, never>;
export type Cells<C extends Types, X extends Typed.Computing> = Typed.WithComputed<Typed.CellsOf<C>, X>;
export type Name<C extends Types, X = NoneComputed> = Typed.NameOf<C> | Typed.NameOf<X>;

/** The columns that can be an index. */
export type IndexName<C extends Types> = Typed.NamesOfKind<Typed.CellsOf<C>, "instant" | "integer">;

type TypedPiece<Row> = readonly Row[] | { readonly [N in keyof Row]: ArrayLike<Row[N]> } | Table | RecordBatch;
type Pieces<Row> = TypedPiece<Row> | AsyncIterable<TypedPiece<Row>>;

/** The compiler checks rows and plain columns. Arrow data is checked as it is written. */
export type TypedData<C extends Types, Index> = Pieces<Typed.InputRowOf<Typed.CellsOf<C>, Index>>;

export type PartialData<C extends Types, Index> = Pieces<Partial<Typed.InputRowOf<Typed.CellsOf<C>, Index>>>;
export type Upserting<C extends Types> = Naming<Input<T.UpsertOptions>, "on", Name<C>>;

/** The symbol says what its schema and its index are. */
export type Input<Options> = Omit<Options, "schema" | "index">;

export type Naming<Options, Key extends string, Names> = Omit<Options, Key> & {
  readonly [K in Key]?: readonly Names[] | undefined;
};

/** Without `in out`, the compiler runs out of stack as it works that out. */
interface Asking<in out C extends Types, in out X extends Typed.Computing, in out F> {
  readonly compute?: (X & Typed.CheckedComputing<Typed.CellsOf<C>, X>) | undefined;
  readonly where?: (F & Typed.CheckedFilter<F, Cells<C, X>>) | string | undefined;
}

export type Reading<C extends Types, X extends Typed.Computing, F, N, S extends Staged = Staged> = Omit<
  Naming<T.ReadOptions, "columns", N>,
  "compute" | "where" | "includeStaged"
> &
  Asking<C, X, F> &
  WithStaged<S>;

export type Values<C extends Types, X extends Typed.Computing> = Readonly<
  Record<string, Typed.AggregateOf<Cells<C, X>>>
>;

export type Aggregating<C extends Types, X extends Typed.Computing, F, By, V, S extends Staged = Staged> = Omit<
  Naming<T.AggregateOptions, "by", By>,
  "compute" | "where" | "includeStaged" | "columns" | "values"
> &
  Asking<C, X, F> &
  WithStaged<S> & { readonly values: V };

/** It has the index only if there are bars. */
export type GroupRow<C extends Types, X extends Typed.Computing, Index, By extends Name<C, X>, V> = Flat<
  Typed.RowOf<Cells<C, X>, Index, By> & { -readonly [N in keyof V]: Typed.ValueOfAggregate<V[N], Cells<C, X>> }
>;

type Flat<Row> = { [N in keyof Row]: Row[N] } & {};
