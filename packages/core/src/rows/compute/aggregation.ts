// A grouping, bound to a table. Each segment gives a partial aggregate, and `Totals` merges those.
import type { DataType } from "apache-arrow";
import { invalid } from "../../base/errors.ts";
import { option, say } from "../../base/hints.ts";
import { firstRepeat } from "../../base/lists.ts";
import { quote } from "../../base/wording.ts";
import type { Column } from "../columns/column.ts";
import { hasOrder } from "../columns/order.ts";
import { valueType } from "../columns/types.ts";
import { indexType, type TableShape } from "../table/row-index.ts";
import { type BarOptions, type Bars, barsOf } from "./bars/bars.ts";
import { type AggregateFunction, inputsOf, type Reducer, reducerOf, type ValueSpec } from "./reducers.ts";
import { wrongType } from "./term.ts";

/** A column and a function, and for two functions the share of the values, or the column of weights. */
export type Aggregate<Name extends string = string> =
  | readonly [column: Name, fn: AggregateFunction]
  | readonly [column: Name, fn: "quantile", share: number]
  | readonly [column: Name, fn: "weightedMean", weights: Name];

export interface Grouping extends BarOptions {
  /** The columns whose values make a group. Null is a value here. */
  readonly by?: readonly string[] | undefined;
  /** For each column of the result, the column that it is taken from and how. */
  readonly values: Readonly<Record<string, Aggregate>>;
}

/** A copy of a grouping, in which no name of the user's is a key. */
export interface GroupingSpec extends BarOptions {
  readonly by: readonly string[];
  readonly values: readonly (ValueSpec & { readonly name: string })[];
}

/** One part of each group's key: where its bar starts, or its value of a column of `by`. */
export interface KeyPart {
  /** Without `codes`, there is one for each group. */
  readonly values: Column;
  /** Each group's position in `values`. A key of one part has none. */
  readonly codes?: Int32Array | undefined;
}

/**
 * The groups of some consecutive rows. Where those have very many distinct values, numbering them here would save next
 * to nothing. Then the rows themselves are passed on, so that each value is hashed once, in the merge.
 */
export interface PartialAggregate {
  readonly rows: number;
  readonly groups: number;
  /** Set if its bars follow another zone than those of the whole. */
  readonly timeZone?: string;
  /** Those of `by`, and then the bar. Two groups have the same key only if each row is a group. */
  readonly key: readonly KeyPart[];
  /** For each reducer, but for those that are left to take the rows. */
  readonly states: readonly unknown[];
  readonly unreduced?: Unreduced | undefined;
}

export interface Unreduced {
  /** The positions of the reducers that take them. */
  readonly reducers: readonly number[];
  readonly names: readonly string[];
  /** They may lie in memory of the pool's. */
  readonly columns: readonly Column[];
  /** Without it, each row is a group. */
  readonly groupOfRow: Int32Array | undefined;
}

/** Those that may lie in memory of the pool's. */
export function pooledColumnsOf({ unreduced, key }: PartialAggregate): Column[] {
  return unreduced ? [...unreduced.columns, ...key.map(({ values }) => values)] : [];
}

export function specOf({ by = [], every, timeZone, offset, label, closed, empty, values }: Grouping): GroupingSpec {
  const list = Object.entries(values).map(([name, [column, fn, more]]) => ({
    name,
    column,
    fn,
    ...(typeof more === "string" ? { weights: more } : { share: more }),
  }));
  return { by: [...by], every, timeZone, offset, label, closed, empty, values: list };
}

/** Those that it reads, besides the index. */
export function columnsOf({ by, values }: GroupingSpec): string[] {
  return [...new Set([...by, ...values.flatMap(inputsOf)])];
}

export class Aggregation {
  readonly index: string | null;
  readonly bars: Bars | undefined;
  readonly by: readonly { readonly name: string; readonly type: DataType }[];
  readonly values: GroupingSpec["values"];
  readonly empty: NonNullable<BarOptions["empty"]>;
  /** Those that it reads, besides the index. */
  readonly columns: readonly string[];
  readonly #grouping: GroupingSpec;
  readonly #barsByZone = new Map<string, Bars>();
  readonly #typeOf: (name: string) => DataType;

  /** Throws if the grouping does not fit the table. */
  constructor(shape: TableShape, grouping: GroupingSpec) {
    const { schema, index } = shape;
    const { by, every, values } = grouping;
    this.#typeOf = (name) => valueType(schema.fields[schema.position(name)]!.type);
    const stray = (["timeZone", "offset", "label", "closed", "empty"] as const).find(
      (name) => grouping[name] !== undefined,
    );
    if (stray && every === undefined) throw invalid(say`${option(stray)} needs ${option("every")}.`);
    this.index = index;
    this.#grouping = grouping;
    this.bars =
      every === undefined ? undefined : barsOf(every, index === null ? undefined : indexType(shape), grouping);
    this.empty = grouping.empty ?? "skip";
    this.by = by.map((name) => {
      const type = this.#typeOf(name);
      if (!hasOrder(type)) throw wrongType({ label: quote(name), type }, "cannot be grouped by");
      return { name, type };
    });
    this.values = values;
    this.columns = columnsOf(grouping);
    this.newReducers();
    const names = [...(this.bars ? [index!] : []), ...by, ...values.map(({ name }) => name)];
    const repeated = firstRepeat(names);
    if (repeated !== undefined) throw invalid(`The result would have two columns named ${quote(repeated)}.`);
    if (names.length === 0) throw invalid("There is nothing to give: `values` is empty.");
  }

  /** Its bars, as they are in some zone. */
  barsIn(timeZone: string | undefined): Bars {
    if (timeZone === undefined) return this.bars!;
    if (!this.#barsByZone.has(timeZone))
      this.#barsByZone.set(timeZone, barsOf(this.#grouping.every!, this.bars!.type, { ...this.#grouping, timeZone }));
    return this.#barsByZone.get(timeZone)!;
  }

  newReducers(): Reducer[] {
    return this.values.map((value) => reducerOf(value, this.#typeOf));
  }
}
