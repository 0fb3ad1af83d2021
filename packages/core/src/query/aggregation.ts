// A grouping, bound to a table. Each segment gives a partial aggregate, and `Totals` merges those.
import { DataType } from "apache-arrow";
import { invalid } from "../base/errors.ts";
import { quote } from "../base/wording.ts";
import { buildColumn } from "../columns/build.ts";
import type { Column } from "../columns/column.ts";
import { hasOrder } from "../columns/order.ts";
import { cellReader } from "../columns/read-values.ts";
import { valueType } from "../columns/types.ts";
import { indexType, type TableShape } from "../table/row-index.ts";
import { type Bars, barsOf } from "./bars.ts";
import { type AggregateFunction, type Reducer, reducerOf } from "./reducers.ts";
import { wrongType } from "./value-tests.ts";

export interface Grouping {
  /** The columns whose values make a group. Null is a value here. */
  readonly by?: readonly string[] | undefined;
  /** The length of a time bar, such as `"15m"`, `"1d"`, `"1w"` or `"1mo"`. */
  readonly every?: string | undefined;
  /** Whose calendar the bars follow. By default the index's zone, or UTC. */
  readonly timeZone?: string | undefined;
  /** For each column of the result, the column that it is taken from and how. */
  readonly values: Readonly<Record<string, readonly [column: string, fn: AggregateFunction]>>;
}

/** A copy of a grouping, in which no name of the user's is a key. */
export interface GroupingSpec extends Pick<Grouping, "every" | "timeZone"> {
  readonly by: readonly string[];
  readonly values: readonly { readonly name: string; readonly column: string; readonly fn: AggregateFunction }[];
}

/** The groups of some consecutive rows, in the order that they first appear there. */
export interface PartialAggregate {
  readonly rows: number;
  readonly groups: number;
  /** `ofGroup` has positions in `starts`, which ascend. */
  readonly bars: { readonly starts: readonly bigint[]; readonly ofGroup: Int32Array } | undefined;
  /** For each column of `by`, each group's value. */
  readonly keys: readonly Column[];
  /** For each reducer. */
  readonly states: readonly unknown[];
}

export function specOf({ by = [], every, timeZone, values }: Grouping): GroupingSpec {
  const list = Object.entries(values).map(([name, [column, fn]]) => ({ name, column, fn }));
  return { by: [...by], every, timeZone, values: list };
}

export class Aggregation {
  readonly index: string | null;
  readonly bars: Bars | undefined;
  readonly by: readonly { readonly name: string; readonly type: DataType }[];
  readonly values: readonly (GroupingSpec["values"][number] & { readonly type: DataType })[];
  /** Those that it reads, besides the index. */
  readonly columns: readonly string[];

  /** Throws if the grouping does not fit the table. */
  constructor(shape: TableShape, { by, every, timeZone, values }: GroupingSpec) {
    const { schema, index } = shape;
    const typeOf = (name: string): DataType => valueType(schema.fields[schema.position(name)]!.type);
    if (timeZone !== undefined && every === undefined) throw invalid("`timeZone` needs `every`.");
    this.index = index;
    this.bars =
      every === undefined ? undefined : barsOf(every, index === null ? undefined : indexType(shape), timeZone);
    this.by = by.map((name) => {
      if (!hasOrder(typeOf(name))) throw wrongType(name, typeOf(name), "cannot be grouped by");
      return { name, type: typeOf(name) };
    });
    this.values = values.map((value) => ({ ...value, type: typeOf(value.column) }));
    this.columns = [...new Set([...by, ...values.map(({ column }) => column)])];
    this.newReducers();
    const names = [...(this.bars ? [index!] : []), ...by, ...values.map(({ name }) => name)];
    const repeated = names.find((name, at) => names.indexOf(name) < at);
    if (repeated !== undefined) throw invalid(`The result would have two columns named ${quote(repeated)}.`);
    if (names.length === 0) throw invalid("There is nothing to give: `values` is empty.");
  }

  newReducers(): Reducer[] {
    return this.values.map(({ column, type, fn }) => reducerOf(column, type, fn));
  }
}

/** Floats that are equal, or that are both NaN, may have other bytes. */
export function canonical(column: Column): Column {
  if (!DataType.isFloat(column.type)) return column;
  const read = cellReader(column);
  const same = (value: unknown): unknown => (value === 0 ? 0 : Number.isNaN(value) ? Number.NaN : value);
  const values = Array.from({ length: column.length }, (_, row) => same(read(row)));
  return buildColumn(column.type, values);
}
