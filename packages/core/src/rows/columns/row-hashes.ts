import { DataType } from "apache-arrow";
import { STRIPE_ROWS } from "../../base/kernels/kernels.ts";
import { cellsOf, hashesOf } from "./cells.ts";
import { type Batch, type Column, isValid, sliceColumn } from "./column.ts";
import { indicesOf } from "./numbers.ts";
import { lookUp } from "./rows.ts";
import { layoutOf } from "./types.ts";

const NULL_HASH = 0x5bd1e995;

const dictionaryHashes = new WeakMap<Column, Int32Array>();

/** One step of a 32-bit hash. From any one hash, different words lead to different results. */
export function mixed(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return ((product ^ (product >>> 15)) + 1) | 0;
}

/** Fills `hashes` with a number for each row from `first` on. Rows that `rowEquality` finds equal get the same. */
export function hashesOfRows({ rows, columns }: Batch, first = 0, hashes = new Int32Array(rows)): Int32Array {
  if (columns.length === 0) hashes.fill(0);
  for (const [at, column] of columns.entries()) {
    for (let start = 0; start < hashes.length; start += STRIPE_ROWS) {
      const stripe = hashes.subarray(start, start + STRIPE_ROWS);
      const own = hashesOfCells(column, first + start, first + start + stripe.length);
      if (at === 0) stripe.set(own);
      else for (let row = 0; row < own.length; row++) stripe[row] = mixed(mixed(0, stripe[row]!), own[row]!);
    }
  }
  return hashes;
}

/** They last until the next kernel runs. */
function hashesOfCells(whole: Column, start = 0, end = whole.length): Int32Array {
  // Slicing text would copy its offsets.
  if (layoutOf(whole.type) === "bytes" && whole.nullCount === 0)
    return hashesOf({
      ...cellsOf(whole),
      validity: undefined,
      length: end - start,
      offsets: whole.offsets.subarray(start, end + 1),
    });
  const column = sliceColumn(whole, start, end);
  const dictionary = DataType.isDictionary(column.type) ? column.children[0]! : undefined;
  if (dictionary && !dictionaryHashes.has(dictionary))
    dictionaryHashes.set(dictionary, hashesOfCells(dictionary).slice());
  const hashes = dictionary ? lookUp(dictionaryHashes.get(dictionary)!, indicesOf(column)) : hashesOf(cellsOf(column));
  // The bytes of a null may be anything.
  if (column.nullCount > 0)
    for (let row = 0; row < column.length; row++) if (!isValid(column, row)) hashes[row] = NULL_HASH;
  return hashes;
}
