// Copies DuckDB's vectors into a column. Under a null DuckDB leaves whatever its memory held, and none of that is copied.
import type { Vector } from "@duckdb/node-bindings";
import { fresh, sum } from "@firn/core/base";
import {
  bitmapBytes,
  type Column,
  copyBits,
  dataViewOf,
  layoutOf,
  makeColumn,
  rowsWithBit,
  setBit,
  viewAs,
  widthOf,
} from "@firn/core/columns";
import { DataType } from "apache-arrow";
import type { Bindings } from "../duck.ts";
import { resized } from "./plain-form.ts";
import { bytesEach, INLINE_BYTES, SLOT_WORDS, validityBytes } from "./slots.ts";

export interface Part {
  readonly vector: Vector;
  readonly rows: number;
}

const MAX_TEXT_BYTES = 2 ** 31 - 1 - INLINE_BYTES;

/** `type` must be flat, and the one that the vectors' own maps to. `undefined` if their text is too much for one column. */
export function takeColumn(bindings: Bindings, parts: readonly Part[], type: DataType): Column | undefined {
  const rows = sum(parts, (part) => part.rows);
  const isText = layoutOf(type) === "bytes";
  const width = bytesEach(type);
  const [data, validity] = [fresh(rows * width), new Uint8Array(bitmapBytes(rows))];
  let at = 0;
  for (const { vector, rows: count } of parts) {
    data.set(bindings.vector_get_data(vector, count * width), at * width);
    copyBits(validity, at, bindings.vector_get_validity(vector, validityBytes(count)) ?? undefined, 0, count);
    at += count;
  }
  const column = makeColumn(type, rows, { validity, values: data });
  for (const row of column.validity ? rowsWithBit(validity, rows, 0, fresh) : [])
    for (let byte = row * width; byte < (row + 1) * width; byte++) data[byte] = 0;

  if (isText) return withText(bindings, column);
  if (DataType.isDecimal(type)) return { ...column, values: resized(column, widthOf(type)) };
  if (!DataType.isBool(type)) return column;
  const values = new Uint8Array(bitmapBytes(rows));
  for (let row = 0; row < rows; row++) if (data[row] !== 0) setBit(values, row);
  return { ...column, values };
}

/** The column's values are its slots. */
function withText(bindings: Bindings, column: Column): Column | undefined {
  const { length } = column;
  const slots = viewAs(Uint32Array, column.values);
  const offsets = new Int32Array(length + 1);
  let size = 0;
  for (let row = 0; row < length; row++) {
    size += slots[row * SLOT_WORDS]!;
    offsets[row + 1] = size;
  }
  if (size > MAX_TEXT_BYTES) return undefined;
  const values = fresh(size + INLINE_BYTES);
  const target = dataViewOf(values);
  // The long values of a chunk mostly lie end to end, and one call then fetches a whole run of them.
  let run: DataView = target;
  let [from, runEnd] = [0, 0];
  for (let row = 0; row < length; row++) {
    const slot = row * SLOT_WORDS;
    const bytes = slots[slot]!;
    const to = offsets[row]!;
    if (bytes <= INLINE_BYTES) {
      target.setUint32(to, slots[slot + 1]!, true);
      target.setUint32(to + 4, slots[slot + 2]!, true);
      target.setUint32(to + 8, slots[slot + 3]!, true);
      continue;
    }
    if (from === runEnd) {
      [from, runEnd] = [0, bytesOfRun(slots, slot)];
      run = dataViewOf(
        bindings.get_data_from_pointer(slots.buffer as ArrayBuffer, slots.byteOffset + 4 * (slot + 2), runEnd),
      );
    }
    for (let at = 0; at < bytes - 4; at += 4) target.setInt32(to + at, run.getInt32(from + at, true), true);
    target.setInt32(to + bytes - 4, run.getInt32(from + bytes - 4, true), true);
    from += bytes;
  }
  return { ...column, offsets, values: values.subarray(0, size) };
}

/** Of the long values from this slot on, as far as each starts where the one before it ends. */
function bytesOfRun(slots: Uint32Array, first: number): number {
  let bytes = 0;
  for (let slot = first; slot < slots.length; slot += SLOT_WORDS) {
    if (slots[slot]! <= INLINE_BYTES) continue;
    if (slots[slot + 2] !== slots[first + 2]! + bytes || slots[slot + 3] !== slots[first + 3]) break;
    bytes += slots[slot]!;
  }
  return bytes;
}
