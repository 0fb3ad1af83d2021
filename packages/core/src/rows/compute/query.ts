import type { Ahead } from "../../base/async/fan-out.ts";
import type { TableSchema } from "../codec/table-schema.ts";
import type { Batch } from "../columns/column.ts";
import type { Range } from "../table/range.ts";
import type { TableShape } from "../table/row-index.ts";
import type { GroupingSpec, PartialAggregate } from "./aggregation.ts";
import { Predicate } from "./predicate.ts";
import type { RowWindow } from "./row-window.ts";
import type { Computed, FilterNode } from "./syntax.ts";
import type { Terms } from "./terms.ts";

const FIRST_AHEAD_BYTES = 2 ** 16;

/** Which rows and columns of a version to read. The range and the filter apply first, then each window in turn. */
export interface Query {
  readonly range?: Range | undefined;
  /** Positions among all the version's rows. Like the range, they apply before the filter. */
  readonly stored?: (RowWindow & { readonly of?: number | undefined }) | undefined;
  readonly compute?: readonly Computed[] | undefined;
  readonly where?: FilterNode | undefined;
  /** With `columns`, false leaves out the index unless it is named. */
  readonly needsIndex?: boolean;
  readonly windows: readonly RowWindow[];
  readonly columns?: readonly string[] | undefined;
  /** Lets packed text come as a dictionary column, whatever the schema says. */
  readonly keepsCodes?: boolean | undefined;
  /** Says that the consumer may stop soon, so that little is fetched ahead of it at first. */
  readonly mayStopEarly?: boolean | undefined;
}

/** Rows that are fetched as they are asked for. */
export interface Selected extends TableShape {
  readonly batches: AsyncIterable<Batch>;
  /** Roughly what the segments that hold them take once decoded. */
  readonly rawBytes?: number;
  /** In place of the batches, where each segment can be aggregated by itself. */
  partials?(grouping: GroupingSpec): AsyncIterable<PartialAggregate>;
}

/** The index, then the columns in the order asked. */
export function project({ schema, index }: TableShape, columns: readonly string[] | undefined): TableSchema {
  if (!columns) return schema;
  const names = new Set(index === null ? columns : [index, ...columns]);
  return schema.withFields([...names].map((name) => schema.fields[schema.position(name)]!));
}

/** The stored columns that a query reads, besides the index. Throws if its filter does not fit the table. */
export function sourcesOf(terms: Terms, { columns, where }: Query): string[] {
  const tested = where ? new Predicate(where, terms).columns : [];
  return [...new Set([...terms.sourcesOf(columns ?? terms.schema.names), ...tested])];
}

/** Nothing at first, and then twice as much with each segment, if the consumer may stop early. */
export function aheadOf({ mayStopEarly }: Query, maxBytes: number): Ahead {
  return mayStopEarly ? (taken) => Math.min(maxBytes, (2 ** taken - 1) * FIRST_AHEAD_BYTES - 1) : maxBytes;
}
