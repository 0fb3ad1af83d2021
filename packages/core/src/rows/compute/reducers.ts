// The aggregate functions. They skip nulls. NaN is a value, and spreads.
import { DataType } from "apache-arrow";
import { type Allocate, fresh } from "../../base/memory.ts";
import { COST } from "../../base/pace.ts";
import { quote } from "../../base/wording.ts";
import { bitmapBytes, setBit } from "../columns/bits.ts";
import { decodeDictionary } from "../columns/cast.ts";
import { type Column, makeColumn, sliceColumn } from "../columns/column.ts";
import { hasOrder } from "../columns/order.ts";
import { hiddenNullTest } from "../columns/read-values.ts";
import { valueType } from "../columns/types.ts";
import type { Accumulator, Add } from "./accumulator.ts";
import { distinctCounter } from "./distinct.ts";
import { floatSum, weightedMean } from "./float-sums.ts";
import { isNumeric, validInAll } from "./numeric.ts";
import { endPicker, picker, picksOf } from "./pickers.ts";
import { quantile } from "./quantiles.ts";
import { counter, deviation, exactSum } from "./sums.ts";
import { type Inputs, wrongType } from "./term.ts";
import { withoutNulls } from "./without-nulls.ts";

/** Those that take one column and nothing else. */
export const FUNCTIONS = [
  "count",
  "sum",
  "mean",
  "min",
  "max",
  "first",
  "last",
  "std",
  "median",
  "countDistinct",
] as const;
export type AggregateFunction = (typeof FUNCTIONS)[number];

export interface ValueSpec {
  readonly column: string;
  readonly fn: AggregateFunction | "quantile" | "weightedMean";
  readonly share?: number | undefined;
  readonly weights?: string | undefined;
  /** For `first` and `last` over several tables: the index, which ascends only within each. */
  readonly orderedBy?: string | undefined;
}

/** The columns that it reads. */
export function inputsOf({ column, weights, orderedBy }: ValueSpec): string[] {
  return [column, weights ?? orderedBy].filter((name) => name !== undefined);
}

/** An accumulator that takes its columns as they are, with nulls and dictionaries. */
export interface Reducer extends Omit<Accumulator<unknown>, "add" | "mergeRows"> {
  /** The columns that it reads. */
  readonly inputs: readonly string[];
  /** For each row. */
  readonly cost: number;
  /** Neither keeps anything of the inputs, nor of what it allocates there. */
  add(inputs: Inputs, groups: Int32Array, groupCount: number): void;
  mergeRows(inputs: Inputs, groups: Int32Array, groupCount: number): void;
}

/** What an accumulator looks at: values, or values that may be a dictionary column, or only which rows are null. */
type Needs = "values" | "codes" | "nulls";

/** Throws `E_SCHEMA` if a column's type has no such aggregate. */
export function reducerOf(spec: ValueSpec, typeOf: (name: string) => DataType): Reducer {
  const names = inputsOf(spec);
  const takes = ["count", "first", "last"].includes(spec.fn)
    ? () => true
    : ["min", "max", "countDistinct"].includes(spec.fn)
      ? hasOrder
      : isNumeric;
  for (const name of names)
    if (!takes(typeOf(name))) throw wrongType({ label: quote(name), type: typeOf(name) }, `has no ${spec.fn}`);
  const accumulator =
    spec.orderedBy === undefined
      ? accumulatorOf(spec, typeOf(spec.column))
      : endPicker(typeOf(spec.column), typeOf(spec.orderedBy), spec.fn as "first" | "last");
  const isSlow = names.some((name) => DataType.isDecimal(typeOf(name)));
  const needs = spec.fn === "count" ? "nulls" : spec.fn === "countDistinct" ? "codes" : "values";
  const taking =
    (add: Add): Reducer["add"] =>
    (inputs, groups, groupCount) => {
      // A packed column unpacks its own dictionary sooner than `decodeDictionary` would.
      const columns = names.map((name) => inputs.column(name, needs !== "values"));
      addPresent(add, columns, { groups, groupCount, allocate: inputs.allocate }, needs);
    };
  return {
    ...accumulator,
    inputs: names,
    cost: isSlow ? COST.value / 2 : needs === "codes" ? COST.row : names.length * COST.key,
    add: taking(accumulator.add),
    mergeRows: taking(accumulator.mergeRows ?? accumulator.add),
  };
}

function accumulatorOf({ column, fn, share = 0.5 }: ValueSpec, type: DataType): Accumulator<unknown> {
  switch (fn) {
    case "count":
      return counter();
    case "countDistinct":
      return distinctCounter(type);
    case "median":
    case "quantile":
      return quantile(share);
    case "weightedMean":
      return weightedMean();
    case "std":
      return deviation(type);
    case "sum":
    case "mean":
      return DataType.isFloat(type) || DataType.isNull(type) ? floatSum(fn) : exactSum(column, type, fn);
    default: {
      const picking = picker(type, fn);
      const accumulator: Accumulator<Column> = {
        ...picking,
        state: (groupCount) => picksOf(picking, groupCount),
        // The picks of some rows are rows like any others.
        async merge(picks, groups, groupCount, pace) {
          await pace.inParts(picks.length, COST.cell, (start, end) => {
            const rows = { groups: groups.subarray(start, end), groupCount, allocate: fresh };
            addPresent(picking.add, [sliceColumn(picks, start, end)], rows, "values");
          });
        },
      };
      return accumulator;
    }
  }
}

/** Adds the rows in which no column is null. */
function addPresent(
  add: Add,
  stored: readonly Column[],
  { groups, groupCount, allocate }: { groups: Int32Array; groupCount: number; allocate: Allocate },
  needs: Needs,
): void {
  const columns = stored.map((column) =>
    needs === "values" || column.children[0]?.nullCount ? decodeDictionary(column) : column,
  );
  const validity = validInAll(columns.map(withUnionNulls), groups.length);
  const present = validity
    ? withoutNulls(needs === "nulls" ? [] : columns, groups, validity, allocate)
    : { columns, groups };
  const [values, second] = present.columns;
  if (present.groups.length > 0) add(values!, present.groups, groupCount, { second, allocate });
}

/** A union has no bitmap: its nulls are those of its members. */
function withUnionNulls(column: Column): Column {
  const isNull = DataType.isUnion(valueType(column.type)) && hiddenNullTest(column);
  if (!isNull) return column;
  const validity = new Uint8Array(bitmapBytes(column.length));
  for (let row = 0; row < column.length; row++) if (!isNull(row)) setBit(validity, row);
  return makeColumn(column.type, column.length, { ...column, validity });
}
