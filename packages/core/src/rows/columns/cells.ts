// A column of any type as cells of bytes, which can be hashed and compared without knowing the type.

import { DataType } from "apache-arrow";
import { loadKernels, STRIPE_ROWS, WINDOW_BYTES } from "../../base/kernels/kernels.ts";
import type { Allocate } from "../../base/memory.ts";
import { bitmapBytes, getBit, sliceBits } from "./bits.ts";
import { decodeDictionary } from "./cast.ts";
import { cellKeys } from "./cell-key.ts";
import { type Column, viewAs } from "./column.ts";
import { floatsOf } from "./read-values.ts";
import { layoutOf, widthOf } from "./types.ts";

export interface Cells extends Pick<Column, "length" | "values" | "offsets" | "validity"> {
  /** The bytes of each, or -1 if they lie at their offsets. */
  readonly width: number;
}

const HALF_NAN = 0x7e00;
const ORDERED_BITS = 11;

/** Their bytes are equal exactly if the values' are. */
export function cellsOf(column: Column): Cells {
  const { type, length, values, offsets, validity } = column;
  const cells = { length, values, offsets, validity, width: -1 };
  switch (layoutOf(type)) {
    case "bytes":
      return cells;
    case "fixed":
      return { ...cells, width: widthOf(type) };
    case "null":
      return { ...cells, width: 0, validity: new Uint8Array(bitmapBytes(length)) };
    case "bits":
      return { ...cells, width: 1, values: new Uint8Array(length).map((_, row) => Number(getBit(values, row))) };
    case "dictionary":
      return cellsOf(decodeDictionary(column));
    default: {
      const keyOf = cellKeys(column);
      const keys = Array.from({ length }, (_, row) => keyOf(row));
      const ends = new Int32Array(length + 1);
      for (const [row, key] of keys.entries()) ends[row + 1] = ends[row]! + key.length;
      return { ...cells, values: Buffer.from(keys.join(""), "latin1"), offsets: ends };
    }
  }
}

/** Gives the kernels as many rows from `start` on as they have room for, and says how many. */
export function loadCells({ length, values, offsets, validity, width }: Cells, start: number): number {
  const kernels = loadKernels();
  const startOf = (row: number): number => (width < 0 ? offsets[row]! : row * width);
  let rows = Math.min(STRIPE_ROWS, length - start);
  while (startOf(start + rows) - startOf(start) > WINDOW_BYTES) rows >>= 1;
  kernels.put(kernels.INPUT, values.subarray(startOf(start), startOf(start + rows)));
  if (width < 0) kernels.put(kernels.ROWS, offsets.subarray(start, start + rows + 1));
  if (validity) kernels.put(kernels.VALIDITY, sliceBits(validity, start, rows));
  return rows;
}

/** Equal cells have equal hashes. Those of a stripe last until the next kernel runs. */
export function hashesOf(cells: Cells): Int32Array {
  const kernels = loadKernels();
  let hashes: Int32Array | undefined;
  for (let start = 0; start < cells.length; ) {
    const rows = loadCells(cells, start);
    kernels.hashCells(rows, cells.width);
    const found = viewAs(Int32Array, kernels.get(kernels.CODES, 4 * rows));
    if (rows === cells.length) return found;
    hashes ??= new Int32Array(cells.length);
    hashes.set(found, start);
    // The cells that are too long for the kernel all have the hash 0.
    start += Math.max(rows, 1);
  }
  return hashes ?? new Int32Array(0);
}

/** The rows by the high bits of their hashes, which is the order of their slots in an interner. Equal cells keep their order. */
export function orderOfHashes(column: Column, allocate: Allocate): Int32Array {
  const hashes = hashesOf(cellsOf(column));
  const places = new Int32Array(2 ** ORDERED_BITS + 1);
  const shift = 32 - ORDERED_BITS;
  for (let row = 0; row < hashes.length; row++) places[(hashes[row]! >>> shift) + 1]!++;
  for (let at = 1; at < places.length; at++) places[at]! += places[at - 1]!;
  const order = viewAs(Int32Array, allocate(4 * hashes.length));
  for (let row = 0; row < hashes.length; row++) order[places[hashes[row]! >>> shift]!++] = row;
  return order;
}

/** Floats that are equal, or that are both NaN, may have other bytes. In the result they have not. */
export function canonical(column: Column): Column {
  if (!DataType.isFloat(column.type)) return column;
  const values = new Uint8Array(column.values);
  if (widthOf(column.type) === 2) {
    const halves = viewAs(Uint16Array, values);
    halves.set(halves.map((bits) => ((bits & 0x7fff) > 0x7c00 ? HALF_NAN : bits & 0x7fff && bits)));
  } else {
    const floats = floatsOf({ type: column.type, values });
    for (let row = 0; row < floats.length; row++) if (!floats[row]) floats[row] = floats[row] === 0 ? 0 : Number.NaN;
  }
  return { ...column, values };
}
