// One column of one segment, whichever way it is stored.
import { Dictionary, Int32 } from "apache-arrow";
import { all } from "../../base/async/fan-out.ts";
import { firstWhere } from "../../base/lists.ts";
import { type Allocate, fresh } from "../../base/memory.ts";
import { BLOCK_ROWS } from "../codec/packed/layout.ts";
import type { PackedColumn } from "../codec/packed/unpack.ts";
import { asDictionary } from "../columns/codes.ts";
import type { Column } from "../columns/column.ts";
import type { BigInts } from "../columns/numbers.ts";
import { countOf, type Rows, takeRows } from "../columns/rows.ts";
import type { Inputs } from "../compute/term.ts";
import { countBelow, keysIn } from "../table/row-index.ts";

export interface ColumnReader {
  /** The result has the table's type. It may share the memory of other results. */
  read(rows: Rows, allocate: Allocate): Column;
  /** The same values in the form that is quickest to get, which may be a dictionary column. */
  readAsStored(rows: Rows, allocate: Allocate): Column;
  /** Set for a packed column of the table's type. */
  readonly packed?: PackedColumn;
}

/** Opens a column for some rows, or for any part of them. */
export type OpenColumn = (name: string, rows: Rows) => Promise<ColumnReader>;

export async function openAll(
  names: readonly string[],
  open: OpenColumn,
  rows: Rows,
): Promise<Map<string, ColumnReader>> {
  return new Map(await all(names.map(async (name) => [name, await open(name, rows)] as const)));
}

/** Each column is read once, when it is first asked for. */
export function inputsOf(readers: ReadonlyMap<string, ColumnReader>, rows: Rows, allocate: Allocate): Inputs {
  const held = new Map<ColumnReader["read"], Column>();
  return {
    rows: countOf(rows),
    allocate,
    column(name, asStored) {
      const read = readers.get(name)![asStored ? "readAsStored" : "read"];
      if (!held.has(read)) held.set(read, read(rows, allocate));
      return held.get(read)!;
    },
  };
}

/** An index column, for searching. */
export interface SortedKeys {
  /** Those of a row and of some after it. They last until the next call. */
  from(row: number): BigInts;
  /** The first row whose key is not less than `key`. */
  firstReaching(key: bigint): number;
}

/** `first` is the number of the column's first row. */
export function decodedReader(column: Column, first: number): ColumnReader {
  const read: ColumnReader["read"] = (rows, allocate) => takeRows(column, rows, allocate, first);
  return { read, readAsStored: read };
}

export function packedReader(packed: PackedColumn): ColumnReader {
  const read: ColumnReader["read"] = (rows, allocate) => packed.read(rows, allocate);
  const { dictionary } = packed;
  if (!dictionary) return { read, readAsStored: read, packed };
  const type = new Dictionary(dictionary.type, new Int32(), 0);
  return {
    read,
    readAsStored: (rows, allocate) =>
      asDictionary(type, { codes: packed.codes(rows, 0, allocate), dictionary }, packed.validityOf(rows)),
    packed,
  };
}

/** For the rows [start, end). Of a packed column, it unpacks only the blocks in which a search ends. */
export function sortedKeys({ read, packed }: ColumnReader, { start, end }: Rows, allocate: Allocate): SortedKeys {
  if (!packed) {
    const keys = keysIn(read({ start, end }, allocate));
    return {
      from: (row) => keys.subarray(row - start, row - start + BLOCK_ROWS),
      firstReaching: (key) => start + countBelow(keys, key),
    };
  }
  const firstBlock = Math.floor(start / BLOCK_ROWS);
  const laterBlocks = Math.ceil(end / BLOCK_ROWS) - firstBlock - 1;
  const room = fresh(8 * BLOCK_ROWS);
  let held: { block: number; keys: BigInts } | undefined;
  const keysOfBlock = (block: number): BigInts => {
    const rows = { start: block * BLOCK_ROWS, end: Math.min((block + 1) * BLOCK_ROWS, end) };
    if (held?.block !== block) held = { block, keys: keysIn(read(rows, (length) => room.subarray(0, length))) };
    return held.keys;
  };
  return {
    from: (row) => keysOfBlock(Math.floor(row / BLOCK_ROWS)).subarray(row % BLOCK_ROWS),
    firstReaching(key) {
      const isHeld = held !== undefined && held.keys[0]! < key && key <= held.keys.at(-1)!;
      const block = isHeld
        ? held!.block
        : firstBlock + firstWhere(laterBlocks, (later) => packed.firstOfBlock(firstBlock + 1 + later) >= key);
      return Math.max(start, block * BLOCK_ROWS + countBelow(keysOfBlock(block), key));
    },
  };
}
