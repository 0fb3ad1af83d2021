// Copies a column into one of DuckDB's vectors. The bindings check no length, so every copy is checked here.
import type { Vector } from "@duckdb/node-bindings";
import { assert } from "@firn/core/base";
import {
  buildColumn,
  bytesOf,
  type Column,
  cellReader,
  dataViewOf,
  getBit,
  indicesOf,
  layoutOf,
  viewAs,
} from "@firn/core/columns";
import { DataType } from "apache-arrow";
import type { Bindings } from "../duck.ts";
import { plainForm, resized } from "./plain-form.ts";
import { bytesEach, INLINE_BYTES, SLOT_BYTES, SLOT_WORDS, VECTOR_ROWS, validityBytes } from "./slots.ts";

/** A dictionary's long entries are copied into each vector. With more bytes than this, the rows' own are fewer. */
const MAX_DICTIONARY_BYTES = 128 * 1024;

const scratch = new Uint32Array(VECTOR_ROWS * SLOT_WORDS);
const bits = new Uint8Array(validityBytes(VECTOR_ROWS));
/** The chunks of a segment share its dictionary. */
const slotsOfDictionaries = new WeakMap<Column, { readonly slots: Uint32Array; readonly hasLong: boolean }>();

/** `type` is that in which DuckDB would give the vector back, and must be flat. */
export function putColumn(bindings: Bindings, vector: Vector, stored: Column, type: DataType): void {
  const rows = stored.length;
  assert(rows <= VECTOR_ROWS, "a column fits a vector");
  const copy = (data: Uint8Array): void => {
    assert(data.length === rows * bytesEach(type), "a column is as long as its rows");
    bindings.copy_data_to_vector(vector, 0, data.buffer as ArrayBuffer, data.byteOffset, data.length);
  };
  const entries = layoutOf(type) === "bytes" ? entriesOf(stored) : undefined;
  const column = entries ? stored : withoutBytesUnderNulls(plainForm(stored, type));
  if (layoutOf(type) === "bytes") {
    if (entries) pickSlots(entries.slots, column);
    const hasLong = entries?.hasLong ?? fillSlots(column, scratch);
    if (hasLong) pointInto(addressOfCopy(bindings, vector, (entries ? column.children[0]! : column).values), rows);
    copy(bytesOf(scratch).subarray(0, rows * SLOT_BYTES));
  } else if (DataType.isBool(type)) {
    const flags = bytesOf(scratch).subarray(0, rows);
    for (let row = 0; row < rows; row++) flags[row] = Number(getBit(column.values, row));
    copy(flags);
  } else copy(DataType.isDecimal(type) ? resized(column, bytesEach(type)) : column.values);

  // This comes last, since DuckDB marks the first row as valid when it takes a copy of text.
  if (!column.validity) return;
  bits.set(column.validity);
  bindings.vector_ensure_validity_writable(vector);
  bindings.copy_data_to_vector_validity(vector, 0, bits.buffer, 0, validityBytes(rows));
}

/** Those of a dictionary column, if it is quicker to pick among them than to spell out its rows. */
function entriesOf({ type, children: [dictionary] }: Column): { slots: Uint32Array; hasLong: boolean } | undefined {
  if (!DataType.isDictionary(type) || layoutOf(dictionary!.type) !== "bytes" || dictionary!.nullCount > 0)
    return undefined;
  if (dictionary!.length === 0 || dictionary!.length > MAX_DICTIONARY_BYTES) return undefined;
  if (!slotsOfDictionaries.has(dictionary!)) {
    const slots = new Uint32Array(dictionary!.length * SLOT_WORDS);
    slotsOfDictionaries.set(dictionary!, { slots, hasLong: fillSlots(dictionary!, slots) });
  }
  const entries = slotsOfDictionaries.get(dictionary!)!;
  return entries.hasLong && dictionary!.values.length > MAX_DICTIONARY_BYTES ? undefined : entries;
}

/** A long value's slot gets its offset in the place of its address. It gives whether there is one. */
function fillSlots({ length, offsets, values, validity }: Column, slots: Uint32Array): boolean {
  const view = dataViewOf(values);
  let hasLong = false;
  for (let row = 0, slot = 0; row < length; row++, slot += SLOT_WORDS) {
    const start = offsets[row]!;
    const size = validity === undefined || getBit(validity, row) ? offsets[row + 1]! - start : 0;
    if (size < 0 || start < 0 || start + size > values.length) assert(false, "offsets lie within their bytes");
    slots[slot] = size;
    if (size > INLINE_BYTES) {
      hasLong = true;
      slots[slot + 1] = view.getInt32(start, true);
      slots[slot + 2] = start;
      slots[slot + 3] = 0;
    } else if (start + INLINE_BYTES <= values.length) {
      slots[slot + 1] = view.getInt32(start, true) & MASKS[size + 8]!;
      slots[slot + 2] = view.getInt32(start + 4, true) & MASKS[size + 4]!;
      slots[slot + 3] = view.getInt32(start + 8, true) & MASKS[size]!;
    } else {
      slots.fill(0, slot + 1, slot + SLOT_WORDS);
      bytesOf(slots).set(values.subarray(start, start + size), 4 * (slot + 1));
    }
  }
  return hasLong;
}

/** The bits of a word to keep, by 8 more than the number of bytes that are left for it. */
const MASKS = Int32Array.from({ length: 21 }, (_, at) => 2 ** (8 * Math.min(Math.max(at - 8, 0), 4)) - 1);

function pickSlots(entries: Uint32Array, column: Column): void {
  const { length, validity } = column;
  const codes = indicesOf(column);
  for (let row = 0, slot = 0; row < length; row++, slot += SLOT_WORDS) {
    const entry = validity === undefined || getBit(validity, row) ? codes[row]! * SLOT_WORDS : 0;
    if (!(entry >= 0 && entry < entries.length)) assert(false, "codes lie within their dictionary");
    scratch[slot] = entries[entry]!;
    scratch[slot + 1] = entries[entry + 1]!;
    scratch[slot + 2] = entries[entry + 2]!;
    scratch[slot + 3] = entries[entry + 3]!;
  }
}

/** Has the vector keep a copy of all the bytes, as if they were its first value. */
function addressOfCopy(bindings: Bindings, vector: Vector, bytes: Uint8Array): Uint32Array {
  bindings.vector_assign_string_element_len(vector, 0, bytes);
  const slot = viewAs(Uint32Array, new Uint8Array(bindings.vector_get_data(vector, SLOT_BYTES)));
  const isValid = (bindings.vector_get_validity(vector, 1)?.[0] ?? 1) & 1;
  if (!isValid || slot[0] !== bytes.length) throw new RangeError("it has text that is not UTF-8");
  return slot.subarray(2);
}

function pointInto([low, high]: Uint32Array, rows: number): void {
  for (let slot = 0; slot < rows * SLOT_WORDS; slot += SLOT_WORDS) {
    if (scratch[slot]! <= INLINE_BYTES) continue;
    const address = low! + scratch[slot + 2]!;
    scratch[slot + 2] = address;
    scratch[slot + 3] = high! + Number(address > 0xffffffff);
  }
}

/** DuckDB takes a copy of text only if all of it is UTF-8, and a null may have any bytes. */
function withoutBytesUnderNulls(column: Column): Column {
  const { type, length, offsets, validity } = column;
  if (!validity || layoutOf(type) !== "bytes") return column;
  let row = 0;
  while (row < length && (offsets[row] === offsets[row + 1] || getBit(validity, row))) row++;
  if (row === length) return column;
  const read = cellReader(column);
  return buildColumn(
    type,
    Array.from({ length }, (_, each) => read(each)),
  );
}
