// What a filter says of some rows, as one byte for each.

import { loadKernels, STRIPE_ROWS } from "../../base/kernels/kernels.ts";
import type { Column } from "../columns/column.ts";
import { viewAs } from "../columns/column.ts";
import type { BigInts, SmallInts } from "../columns/numbers.ts";
import { integersOf, isUnsigned } from "../columns/numbers.ts";
import { widthOf } from "../columns/types.ts";
import type { Comparison } from "./syntax.ts";

/** In this order, `and` is the least of its parts, `or` the greatest, and `not` a reflection. */
export const FALSE = 0;
export const UNKNOWN = 1;
export const TRUE = 2;

export function markWhere(truths: Uint8Array, passes: (row: number) => boolean): void {
  for (let row = 0; row < truths.length; row++) if (passes(row)) truths[row] = TRUE;
}

export function markDoubles(floats: Float32Array | Float64Array, low: number, high: number, truths: Uint8Array): void {
  const kernels = loadKernels();
  markBy(floats, truths, kernels.widenFloats, (rows) => kernels.markDoubles(rows, low, high));
}

/** `low` is no greater than `high`, and both fit the values' type. */
export function markIntegers(column: Column, low: bigint, high: bigint, truths: Uint8Array): void {
  const kernels = loadKernels();
  const widen = (rows: number): void => kernels.widenIntegers(rows, widthOf(column.type), !isUnsigned(column.type));
  markBy(integersOf(column), truths, widen, (rows) => kernels.markIntegers(rows, low, high));
}

export function markPairs(a: Float64Array, kind: Comparison, b: Float64Array, truths: Uint8Array): void {
  const kernels = loadKernels();
  const [first, second] = kind === "gt" || kind === "ge" ? [b, a] : [a, b];
  changeTruths(truths, (start, rows) => {
    kernels.put(kernels.INPUT, first.subarray(start, start + rows));
    kernels.put(kernels.OUTPUT, second.subarray(start, start + rows));
    kernels.markPairs(rows, kind !== "eq", kind !== "lt" && kind !== "gt");
  });
}

export function negate(truths: Uint8Array): Uint8Array {
  return changeTruths(truths, (_, rows) => loadKernels().negateTruths(rows));
}

/** It changes `truths`. */
export function join(truths: Uint8Array, kind: "and" | "or", other: Uint8Array): Uint8Array {
  const kernels = loadKernels();
  return changeTruths(truths, (start, rows) => {
    kernels.put(kernels.ROWS, other.subarray(start, start + rows));
    kernels.joinTruths(rows, kind === "and");
  });
}

/** Puts the numbers of the true rows, counted from `firstRow`, into `picks`, and gives how many they are. */
export function pickTrue(truths: Uint8Array, firstRow: number, picks: Int32Array): number {
  const kernels = loadKernels();
  let count = 0;
  for (let start = 0; start < truths.length; start += STRIPE_ROWS) {
    const stripe = truths.subarray(start, start + STRIPE_ROWS);
    kernels.put(kernels.CODES, stripe);
    const found = kernels.pickTrue(stripe.length, firstRow + start);
    picks.set(viewAs(Int32Array, kernels.get(kernels.ROWS, 4 * found)), count);
    count += found;
  }
  return count;
}

/** `widen` makes values of 8 bytes from narrower ones. */
function markBy(
  values: Float32Array | Float64Array | BigInts | SmallInts,
  truths: Uint8Array,
  widen: (rows: number) => void,
  kernel: (rows: number) => void,
): void {
  const kernels = loadKernels();
  changeTruths(truths, (start, rows) => {
    kernels.put(kernels.INPUT, values.subarray(start, start + rows));
    if (values.BYTES_PER_ELEMENT < 8) {
      widen(rows);
      kernels.memory.copyWithin(kernels.INPUT, kernels.OUTPUT, kernels.OUTPUT + 8 * rows);
    }
    kernel(rows);
  });
}

/** Takes each stripe through a kernel that changes `CODES`. */
function changeTruths(truths: Uint8Array, kernel: (start: number, rows: number) => void): Uint8Array {
  const kernels = loadKernels();
  for (let start = 0; start < truths.length; start += STRIPE_ROWS) {
    const stripe = truths.subarray(start, start + STRIPE_ROWS);
    kernels.put(kernels.CODES, stripe);
    kernel(start, stripe.length);
    stripe.set(kernels.get(kernels.CODES, stripe.length));
  }
  return truths;
}
