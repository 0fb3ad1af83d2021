// Reads any rows of a packed column. It trusts none of the bytes: false ones give `Malformed`.
import { DataType } from "apache-arrow";
import { loadKernels, STRIPE_ROWS } from "../../../base/kernels/kernels.ts";
import type { Allocate } from "../../../base/memory.ts";
import { bitmapBytes } from "../../columns/bits.ts";
import { expect, padded } from "../../columns/buffers.ts";
import { bytesOf, type Column, makeColumn, viewAs } from "../../columns/column.ts";
import { dataViewOf, integersOf, isBig, isUnsigned } from "../../columns/numbers.ts";
import { expandCodes } from "../../columns/pick-cells.ts";
import { countOf, type Rows, stripesOf, takeBits } from "../../columns/rows.ts";
import { valueType, widthOf } from "../../columns/types.ts";
import * as layout from "./layout.ts";

/** Few picks go to the kernel in longer runs, whose blocks fit its window even if every value is an exception. */
const SPARSE_RUN_ROWS = 4 * STRIPE_ROWS;
/** By what `unpackBlocks` gives. */
const FAULTS = ["", "an exception lies outside its block", "a code lies outside its dictionary"];

interface StoredDictionary {
  readonly column: Column;
  readonly longest: number;
  /** No fewer than the bytes of all the rows' values. */
  readonly textBytes: number;
  /** Where the blocks start. */
  readonly end: number;
}

export class PackedColumn {
  readonly length: number;
  readonly #type: DataType;
  readonly #bytes: Uint8Array;
  readonly #dictionary: StoredDictionary | undefined;
  /** Where each block starts, and where the last one ends. */
  readonly #blockStarts: number[];
  readonly hasNulls: boolean;

  /** `maxBytes` is what the index says that the whole segment takes once it is decoded. */
  constructor(type: DataType, length: number, bytes: Uint8Array, maxBytes: number) {
    const packing = layout.packingOf(type);
    expect(packing, "a column is packed that cannot be");
    this.#type = type;
    this.length = length;
    this.#bytes = bytes;
    this.#dictionary = packing === "codes" ? readDictionary(type, bytes, maxBytes) : undefined;
    this.#blockStarts = findBlocks(bytes, this.#dictionary?.end ?? 0, length, packing === "floats");
    this.hasNulls = this.#blockStarts.some(
      (at) => at < bytes.length && bytes[at + layout.HEADER.nulls] !== layout.NULLS.none,
    );
  }

  /** Of a column of codes. */
  get dictionary(): Column | undefined {
    return this.#dictionary?.column;
  }

  /** A dictionary column's own entries may repeat, or go unused. */
  get hasDistinctEntries(): boolean {
    return !DataType.isDictionary(this.#type);
  }

  validityOf(rows: Rows): Uint8Array | undefined {
    if (!this.hasNulls) return undefined;
    const [first, end] = [Math.floor(rows.start / layout.BLOCK_ROWS), Math.ceil(rows.end / layout.BLOCK_ROWS)];
    const bitmap = readValidity(this.#bytes, this.#blockStarts.slice(first, end));
    return takeBits(bitmap, rows, first * layout.BLOCK_ROWS);
  }

  /** Of a column of integers without nulls: the value in a block's first row. */
  firstOfBlock(block: number): bigint {
    const bits = dataViewOf(this.#bytes).getBigInt64(this.#blockStarts[block]! + layout.HEADER.first, true);
    return (isUnsigned(this.#type) ? BigInt.asUintN : BigInt.asIntN)(8 * widthOf(this.#type), bits);
  }

  /** Under a null lies zero, or nothing. */
  read(rows: Rows, allocate: Allocate): Column {
    const type = this.#type;
    const validity = this.validityOf(rows);
    const length = countOf(rows);
    if (!this.#dictionary) {
      return makeColumn(type, length, { validity, values: this.#unpack(rows, widthOf(type), 0, allocate) });
    }
    const { column } = this.#dictionary;
    if (!DataType.isDictionary(type)) {
      const codes = this.codes(rows, column.length, allocate);
      return makeColumn(type, length, { validity, ...cellsOfCodes(this.#dictionary, codes, allocate) });
    }
    const values = asIndices(type, this.codes(rows, 0, allocate), column.length, allocate);
    return makeColumn(type, length, { validity, values, children: [column] });
  }

  /** Of a column of codes. */
  codes(rows: Rows, nullCode: number, allocate: Allocate): Int32Array {
    return viewAs(Int32Array, this.#unpack(rows, 4, nullCode, allocate));
  }

  #unpack(rows: Rows, width: number, ofNull: number, allocate: Allocate): Uint8Array {
    const kernels = loadKernels();
    const values = allocate(countOf(rows) * width);
    const entries = this.dictionary?.length ?? 0;
    for (const stripe of stripesOf(rows, countOf(rows) <= STRIPE_ROWS ? SPARSE_RUN_ROWS : STRIPE_ROWS)) {
      const { picks } = stripe;
      const firstBlock = Math.floor((picks ? picks[0]! : stripe.start) / layout.BLOCK_ROWS);
      const endBlock = Math.ceil((picks ? picks.at(-1)! + 1 : stripe.end) / layout.BLOCK_ROWS);
      const firstRow = firstBlock * layout.BLOCK_ROWS;
      const covered = Math.min(endBlock * layout.BLOCK_ROWS, this.length) - firstRow;
      kernels.put(kernels.INPUT, this.#bytes.subarray(this.#blockStarts[firstBlock], this.#blockStarts[endBlock]));
      if (picks) kernels.put(kernels.ROWS, picks);
      const fault = kernels.unpackBlocks(firstRow, covered, width, picks?.length ?? -1, entries, ofNull);
      expect(fault === 0, FAULTS[fault]!);
      const skipped = picks ? 0 : stripe.start - firstRow;
      values.set(kernels.get(kernels.OUTPUT + skipped * width, countOf(stripe) * width), stripe.at * width);
    }
    return values;
  }
}

function readDictionary(type: DataType, bytes: Uint8Array, maxBytes: number): StoredDictionary {
  expect(bytes.length >= layout.DICTIONARY_HEADER_BYTES, "a packed column is cut short");
  const [entries = 0, size = 0, textBytes = 0] = viewAs(Uint32Array, bytes.subarray(0, layout.DICTIONARY_HEADER_BYTES));
  expect(
    entries > 0 && entries <= layout.MAX_ENTRIES && size <= layout.MAX_DICTIONARY_BYTES,
    "a dictionary has an impossible size",
  );
  expect(textBytes <= maxBytes, "a packed column has more text than its segment");
  const start = layout.DICTIONARY_HEADER_BYTES + 4 * (entries + 1);
  expect(start + size <= bytes.length, "a packed column is cut short");
  const offsets = viewAs(Int32Array, bytes.subarray(layout.DICTIONARY_HEADER_BYTES, start));
  let ascends = offsets[0] === 0 && offsets[entries] === size;
  for (let entry = 0; entry < entries; entry++) ascends &&= offsets[entry]! <= offsets[entry + 1]!;
  const longest = layout.longestEntry(offsets);
  expect(ascends && longest <= layout.MAX_ENTRY_BYTES, "a dictionary's offsets do not fit its bytes");
  const column = makeColumn(valueType(type), entries, { offsets, values: bytes.subarray(start, start + size) });
  return { column, longest, textBytes, end: padded(start + size) };
}

/** Checks every header, so that the kernels can trust them. */
function findBlocks(bytes: Uint8Array, start: number, length: number, isFloat: boolean): number[] {
  const starts = [start];
  for (let first = 0, at = start; first < length; first += layout.BLOCK_ROWS) {
    expect(at + layout.HEADER.bytes <= bytes.length, "a packed column is cut short");
    const rows = Math.min(layout.BLOCK_ROWS, length - first);
    const width = bytes[at + layout.HEADER.width]!;
    const exponent = bytes[at + layout.HEADER.exponent]!;
    const nulls = bytes[at + layout.HEADER.nulls]!;
    const exceptions = bytes[at + layout.HEADER.exceptions]! | (bytes[at + layout.HEADER.exceptions + 1]! << 8);
    const fitsType = exponent === layout.NO_EXPONENT ? exceptions === 0 : isFloat && exponent <= layout.MAX_EXPONENT;
    expect(
      fitsType &&
        width <= 64 &&
        bytes[at + layout.HEADER.isDelta]! <= 1 &&
        nulls <= layout.NULLS.all &&
        exceptions <= rows,
      "a block has an impossible header",
    );
    const bitmap = nulls === layout.NULLS.some ? padded(bitmapBytes(rows)) : 0;
    at += layout.HEADER.bytes + bitmap + layout.codeBytes(rows, width) + padded(10 * exceptions);
    starts.push(at);
  }
  expect(starts.at(-1) === bytes.length, "a packed column has another length than its blocks");
  return starts;
}

/** Of the blocks that start there. Past the column's last row, it has any bits. */
function readValidity(bytes: Uint8Array, blockStarts: readonly number[]): Uint8Array {
  const size = layout.BLOCK_ROWS / 8;
  const validity = new Uint8Array(blockStarts.length * size);
  for (let block = 0; block < blockStarts.length; block++) {
    const nulls = bytes[blockStarts[block]! + layout.HEADER.nulls];
    const bitmap = blockStarts[block]! + layout.HEADER.bytes;
    if (nulls === layout.NULLS.none) validity.fill(0xff, block * size, (block + 1) * size);
    else if (nulls === layout.NULLS.some) validity.set(bytes.subarray(bitmap, bitmap + size), block * size);
  }
  return validity;
}

/** The code after the dictionary's last stands for no bytes. */
function cellsOfCodes(
  { column, longest, textBytes }: StoredDictionary,
  codes: Int32Array,
  allocate: Allocate,
): { offsets: Int32Array; values: Uint8Array } {
  const offsets = viewAs(Int32Array, allocate(4 * (codes.length + 1)));
  const values = allocate(Math.min(textBytes, codes.length * longest));
  const end = expandCodes(column, longest, codes, { offsets, values });
  expect(end >= 0, "a packed column has more text than it states");
  return { offsets, values: values.subarray(0, end) };
}

/** The codes in the width of a dictionary type's own indices. */
function asIndices(type: DataType, codes: Int32Array, entries: number, allocate: Allocate): Uint8Array {
  const width = widthOf(type);
  if (width === 4) return bytesOf(codes);
  const values = allocate(codes.length * width);
  const indices = integersOf({ type, values });
  if (isBig(indices)) {
    const words = viewAs(Int32Array, values).fill(0);
    for (let row = 0; row < codes.length; row++) words[2 * row] = codes[row]!;
    return values;
  }
  indices.set(codes);
  const limit = 2 ** (8 * width - (isUnsigned(type) ? 0 : 1));
  expect(entries <= limit || codes.every((code) => code < limit), "a code is too large for its column's type");
  return values;
}
