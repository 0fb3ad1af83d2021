// A column as codes: for each row, the position of its value in a dictionary.
import { DataType } from "apache-arrow";
import { loadKernels } from "../../base/kernels/kernels.ts";
import { type Allocate, fresh } from "../../base/memory.ts";
import { cellsOf, loadCells } from "./cells.ts";
import { bytesOf, type Column, makeColumn, viewAs } from "./column.ts";
import { Interner } from "./interner.ts";
import { indicesOf } from "./numbers.ts";
import { rowsWithBit, takeAt } from "./rows.ts";
import { layoutOf } from "./types.ts";

export interface Coded {
  /** A null row's code is the dictionary's length. */
  readonly codes: Int32Array;
  readonly dictionary: Column;
}

/** A dictionary column keeps its own dictionary, in which values may repeat or be null. Any other gets its distinct cells. */
export function codesOf(column: Column, allocate: Allocate): Coded {
  if (!DataType.isDictionary(column.type)) return encodeCells(column, Infinity, allocate) ?? intern(column, allocate);
  const codes = viewAs(Int32Array, allocate(4 * column.length));
  codes.set(indicesOf(column));
  return withNullCodes(column, { codes, dictionary: column.children[0]! }, allocate);
}

/** The quick way, for bytes and fixed widths. It gives up on more than `maxEntries` distinct cells, or on very many or long ones. */
export function encodeCells(column: Column, maxEntries: number, allocate: Allocate): Coded | undefined {
  const { type, length } = column;
  const kernels = loadKernels();
  const layout = layoutOf(type);
  if (layout !== "bytes" && layout !== "fixed") return undefined;
  const codes = allocate(4 * length);
  const cells = cellsOf(column);
  let entries = 0;
  kernels.startDictionary();
  for (let start = 0; start < length; ) {
    const rows = loadCells(cells, start);
    entries = rows === 0 ? -1 : kernels.encodeCells(rows, cells.width, column.nullCount > 0);
    if (entries < 0 || entries > maxEntries) return undefined;
    codes.set(kernels.get(kernels.CODES, 4 * rows), 4 * start);
    start += rows;
  }
  const offsets = viewAs(Int32Array, kernels.get(kernels.DICTIONARY_OFFSETS, 4 * (entries + 1)).slice());
  const values = kernels.get(kernels.DICTIONARY_BYTES, offsets[entries]!).slice();
  const dictionary = makeColumn(type, entries, { values, offsets: layout === "bytes" ? offsets : undefined });
  return withNullCodes(column, { codes: viewAs(Int32Array, codes), dictionary }, allocate);
}

/** A dictionary column over the codes, of the given dictionary type with 32-bit indices. */
export function asDictionary(type: DataType, { codes, dictionary }: Coded, validity: Uint8Array | undefined): Column {
  return makeColumn(type, codes.length, { values: bytesOf(codes), validity, children: [dictionary] });
}

/** Null gets an entry too. */
function intern(column: Column, allocate: Allocate): Coded {
  const interner = new Interner();
  const codes = interner.intern(column, viewAs(Int32Array, allocate(4 * column.length)));
  return { codes, dictionary: takeAt(column, firstRows(codes, interner.size), fresh) };
}

/** For each of the codes below `size`, the first row that has it. */
function firstRows(codes: Int32Array, size: number): Int32Array {
  const firsts = new Int32Array(size);
  for (let row = codes.length - 1; row >= 0; row--) firsts[codes[row]!] = row;
  return firsts;
}

function withNullCodes({ validity, length }: Column, coded: Coded, allocate: Allocate): Coded {
  if (validity)
    for (const row of rowsWithBit(validity, length, 0, allocate)) coded.codes[row] = coded.dictionary.length;
  return coded;
}
