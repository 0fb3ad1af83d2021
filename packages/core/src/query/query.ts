import type { TableSchema } from "../codec/table-schema.ts";
import type { Batch } from "../columns/column.ts";
import type { Range } from "../table/range.ts";
import type { TableShape } from "../table/row-index.ts";
import type { GroupingSpec, PartialAggregate } from "./aggregation.ts";
import type { Filter } from "./filter.ts";
import type { RowWindow } from "./row-window.ts";

/** Which rows and columns of a version to read. The range and the filter apply first, then each window in turn. */
export interface Query {
  readonly range?: Range | undefined;
  readonly where?: Filter | undefined;
  /** With `columns`, false leaves out the index unless it is named. */
  readonly needsIndex?: boolean;
  readonly windows: readonly RowWindow[];
  readonly columns?: readonly string[] | undefined;
}

/** Rows that are fetched as they are asked for. */
export interface Selected extends TableShape {
  readonly batches: AsyncIterable<Batch>;
  /** In place of the batches, where each segment can be aggregated by itself. */
  partials?(grouping: GroupingSpec): AsyncIterable<PartialAggregate>;
}

/** The index, then the columns in the order asked. */
export function project({ schema, index }: TableShape, columns: readonly string[] | undefined): TableSchema {
  if (!columns) return schema;
  const names = new Set(index === null ? columns : [index, ...columns]);
  return schema.withFields([...names].map((name) => schema.fields[schema.position(name)]!));
}
