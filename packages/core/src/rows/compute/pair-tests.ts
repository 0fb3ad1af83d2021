// Comparisons between two columns. Like those with a value, they go by exact values.

import { DataType } from "apache-arrow";
import { compare } from "../../base/lists.ts";
import type { Allocate } from "../../base/memory.ts";
import { hasUnit, isInstant, nsPerTick, zoneNameOf } from "../../base/time/iso.ts";
import { printable } from "../../base/wording.ts";
import { getBit } from "../columns/bits.ts";
import { starts } from "../columns/cell-key.ts";
import type { Column } from "../columns/column.ts";
import { compareBytes, nearestDoubles } from "../columns/order.ts";
import { holdsBytes, isText, typeName, valueType } from "../columns/types.ts";
import { digitsOf, exactly, isNumeric, scaleOf } from "./numeric.ts";
import { type Term, wrongType } from "./term.ts";

/** Negative if a row's first value is the lesser, 0 if they are equal, and NaN if either is. It may be asked of a null. */
export type PairOrder = (a: Column, b: Column, allocate: Allocate) => (row: number) => number;

/** Throws `E_SCHEMA` if the two do not compare. */
export function pairOrder(first: Term, second: Term): PairOrder {
  const [a, b] = [valueType(first.type), valueType(second.type)];
  const both = (test: (type: DataType) => boolean): boolean => test(a) && test(b);
  if (DataType.isNull(a) || DataType.isNull(b)) return () => () => Number.NaN;
  if (both(isNumeric)) return numberOrder;
  if (both(DataType.isBool)) return (x, y) => (row) => Number(getBit(x.values, row)) - Number(getBit(y.values, row));
  if (both(holdsBytes) && isText(a) === isText(b)) return bytesOrder;
  // A timestamp with a zone is an instant, and one without is a clock's reading.
  if (both(isInstant) ? !zoneNameOf(a) === !zoneNameOf(b) : hasUnit(a) && a.typeId === b.typeId) return timeOrder;
  throw wrongType(first, `does not compare with ${second.label}, of type ${printable(typeName(b))}`);
}

/** Rounding keeps the order of two values or makes them equal, so only equal doubles need a second look. */
const numberOrder: PairOrder = (a, b, allocate) => {
  const [x, y] = [nearestDoubles(a, allocate), nearestDoubles(b, allocate)];
  const [exactA, exactB] = [exactValues(a, x, b.type), exactValues(b, y, a.type)];
  const exactBelow = [a, b].some(({ type }) => DataType.isDecimal(type)) ? 0 : 2 ** 53;
  return (row) => {
    if (x[row] !== y[row]) return x[row]! - y[row]!;
    if (Math.abs(x[row]!) < exactBelow) return 0;
    const [p, q] = [exactA(row), exactB(row)];
    const shift = p.exponent - q.exponent;
    return compare(p.digits * 10n ** BigInt(Math.max(shift, 0)), q.digits * 10n ** BigInt(Math.max(-shift, 0)));
  };
};

function exactValues(
  column: Column,
  doubles: Float64Array,
  beside: DataType,
): (row: number) => ReturnType<typeof exactly> {
  if (DataType.isFloat(column.type)) return (row) => exactly(doubles[row]!, beside);
  const digits = digitsOf(column);
  return (row) => ({ digits: digits(row), exponent: -scaleOf(column.type) });
}

const timeOrder: PairOrder = (a, b) => {
  const [x, y] = [digitsOf(a), digitsOf(b)];
  const [tickA, tickB] = [nsPerTick(a.type), nsPerTick(b.type)];
  return (row) => compare(x(row) * tickA, y(row) * tickB);
};

const bytesOrder: PairOrder = (a, b) => {
  const [x, y] = [starts(a), starts(b)];
  return (row) => compareBytes(a.values, x(row), x(row + 1), b.values, y(row), y(row + 1));
};
