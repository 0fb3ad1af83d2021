// What `firndb` publishes of this package, and `createStore`, on which it builds `open`.
export type { Progress } from "./call.ts";
export type { Compression } from "./codec/compression.ts";
export type { Encoding } from "./codec/packed/layout.ts";
export type { Value } from "./columns/read-values.ts";
export { type ErrorCode, FirnError } from "./errors.ts";
export type { Library } from "./library/library.ts";
export { createStore, type Store } from "./library/store.ts";
export { toRows } from "./library/to-rows.ts";
export type * from "./library/types.ts";
export { LIMITS } from "./limits.ts";
export type { Grouping } from "./query/aggregation.ts";
export { type ColumnFilters, col, type Filter, type Literal } from "./query/filter.ts";
export type { AggregateFunction } from "./query/reducers.ts";
export type { RowWindow } from "./query/row-window.ts";
export type { Logger } from "./runtime.ts";
export type * from "./storage/object-store.ts";
export type { Bound, Range } from "./table/range.ts";
