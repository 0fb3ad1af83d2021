// The aggregate functions. Each keeps a few numbers for each group, and skips nulls. NaN is a value, and spreads.
import { DataType, Int32 } from "apache-arrow";
import { type Allocate, fresh } from "../base/memory.ts";
import { decodeDictionary } from "../columns/cast.ts";
import { bytesOf, type Column, makeColumn, viewAs } from "../columns/column.ts";
import { hasOrder } from "../columns/order.ts";
import { rowsWithBit, takeAt } from "../columns/rows.ts";
import { picker } from "./pickers.ts";
import { type Accumulator, counter, deviation, exactSum, floatSum } from "./sums.ts";
import { wrongType } from "./value-tests.ts";

export const FUNCTIONS = ["count", "sum", "mean", "min", "max", "first", "last", "std"] as const;
export type AggregateFunction = (typeof FUNCTIONS)[number];

const GROUP_TYPE = new Int32();

/** In each method, `groups` has the group of each row or of each group of a state, and all are below `groupCount`. */
export interface Reducer {
  /** It keeps nothing of the column, nor of what it allocates. */
  add(column: Column, groups: Int32Array, groupCount: number, allocate: Allocate): void;
  /** Plain data, which a reducer of the same kind can merge on any thread. */
  state(groupCount: number): unknown;
  /** Takes in the state of later rows. */
  merge(state: unknown, groups: Int32Array, groupCount: number): void;
  /** The results of the groups [start, end), once all rows have been added. The groups are asked for from 0 on. */
  finish(start: number, end: number): Column;
}

export function reducerOf(name: string, type: DataType, fn: AggregateFunction): Reducer {
  if (fn === "count") return skippingNulls(counter(), false);
  if (fn === "first" || fn === "last" || fn === "min" || fn === "max") {
    if ((fn === "min" || fn === "max") && !hasOrder(type)) throw wrongType(name, type, `has no ${fn}`);
    // The picks of some rows are rows like any others.
    const { add, finish } = picker(type, fn);
    const reducer: Reducer = skippingNulls<Column>({
      add,
      finish,
      state: (groupCount) => finish(0, groupCount),
      merge: (picks, groups, groupCount) => reducer.add(picks, groups, groupCount, fresh),
    });
    return reducer;
  }
  if (![DataType.isInt, DataType.isFloat, DataType.isDecimal, DataType.isNull].some((is) => is(type)))
    throw wrongType(name, type, `has no ${fn}`);
  if (fn === "std") return skippingNulls(deviation(type));
  return DataType.isFloat(type) || DataType.isNull(type)
    ? skippingNulls(floatSum(fn))
    : skippingNulls(exactSum(name, type, fn));
}

/** The accumulator sees no null and, if it `readsValues`, no dictionary. */
function skippingNulls<State>(accumulator: Accumulator<State>, readsValues = true): Reducer {
  return {
    ...(accumulator as Accumulator<unknown>),
    add(stored, groups, groupCount, allocate) {
      const decodes = DataType.isDictionary(stored.type) && (readsValues || stored.children[0]!.nullCount > 0);
      const column = decodes ? decodeDictionary(stored) : stored;
      if (column.nullCount === column.length) return;
      if (!column.validity) return accumulator.add(column, groups, groupCount);
      const rows = rowsWithBit(column.validity, column.length, 1, allocate);
      const groupColumn = makeColumn(GROUP_TYPE, groups.length, { values: bytesOf(groups) });
      accumulator.add(
        readsValues ? takeAt({ ...column, validity: undefined, nullCount: 0 }, rows, allocate) : column,
        viewAs(Int32Array, takeAt(groupColumn, rows, allocate).values),
        groupCount,
      );
    },
  };
}
