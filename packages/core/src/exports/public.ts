// What `firndb` publishes of this package.

export { copyLibrary, type Library } from "../api/library.ts";
export type { Store } from "../api/store.ts";
export { toRows } from "../api/to-rows.ts";
export type { Transaction } from "../api/transaction.ts";
export type { ColumnTypes } from "../api/typed-columns.ts";
export type { TypedSymbol } from "../api/typed-symbol.ts";
export type * from "../api/types.ts";
export type { Writer } from "../api/writer.ts";
export { type ErrorCode, FirnError } from "../base/errors.ts";
export type { Hint } from "../base/hints.ts";
export { LIMITS } from "../base/limits.ts";
export type { Logger } from "../base/runtime.ts";
export type { Compression } from "../codec/compression.ts";
export type { Encoding } from "../codec/packed/layout.ts";
export type { Value } from "../columns/read-values.ts";
export type { Aggregate, Grouping } from "../query/aggregation.ts";
export { type ColumnFilters, col, type Expression, lit } from "../query/expression.ts";
export type { Filter } from "../query/filter.ts";
export type { AggregateFunction } from "../query/reducers.ts";
export type { RowWindow } from "../query/row-window.ts";
export type { Literal } from "../query/syntax.ts";
export type * from "../storage/object-store.ts";
export type { Bound, Range } from "../table/range.ts";
