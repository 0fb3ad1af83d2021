// Each segment carries its own dictionaries. These keep them small going in, and shared coming out.

import { DataType, Type } from "apache-arrow";
import { type Batch, bytesOf, type Column, columnBytes, sliceColumn } from "./column.ts";
import { childrenAt, columnsAt, concatColumns, gather, mergeDictionaries, Overflow } from "./gather.ts";
import { Selection } from "./selection.ts";
import { containsType, isDense } from "./types.ts";

/** A dictionary up to this size is stored whole, since its unused values and its order may mean something. */
const KEPT_WHOLE_BYTES = 64 * 1024;

/** Drops what a slice drags along: the unused values of a large unordered dictionary, and of a dense union. */
export function trimColumn(column: Column): Column {
  if (column.children.length === 0) return column;
  const { type } = column;
  const rows = Selection.all([column.length]);
  let trimmed = isDense(type) ? gather([column], rows) : column;
  if (DataType.isDictionary(type) && !type.isOrdered && columnBytes(column.children[0]!) > KEPT_WHOLE_BYTES)
    trimmed = mergeDictionaries([column], "used", rows) ?? column;
  return { ...trimmed, children: trimmed.children.map(trimColumn) };
}

/** Gives the batches one dictionary for each column, as an Arrow file needs, wherever the indices can count that far. */
export function shareDictionaries(batches: readonly Batch[]): Batch[] {
  if (batches.length <= 1) return [...batches];
  const shared = batches[0]!.columns.map((_, position) => share(columnsAt(batches, position)));
  return batches.map(({ rows }, at) => ({ rows, columns: shared.map((chunks) => chunks[at]!) }));
}

function share(chunks: Column[]): Column[] {
  const { type, children } = chunks[0]!;
  if (!containsType(type, Type.Dictionary)) return chunks;
  if (!DataType.isDictionary(type)) {
    const shared = children.map((_, position) => share(childrenAt(chunks, position)));
    return chunks.map((chunk, at) => ({ ...chunk, children: shared.map((child) => child[at]!) }));
  }
  if (chunks.every((chunk) => sameBytes(chunk.children[0]!, children[0]!)))
    return chunks.map((chunk) => ({ ...chunk, children }));
  try {
    const whole = concatColumns(chunks);
    let end = 0;
    return chunks.map(({ length }) => {
      end += length;
      return sliceColumn(whole, end - length, end);
    });
  } catch (error) {
    if (error instanceof Overflow) return chunks;
    throw error;
  }
}

export function sameBytes(a: Column, b: Column): boolean {
  const same = (x: ArrayBufferView | undefined, y: ArrayBufferView | undefined): boolean =>
    x && y ? Buffer.compare(bytesOf(x), bytesOf(y)) === 0 : x === y;
  if (a === b) return true;
  return (
    a.length === b.length &&
    same(a.validity, b.validity) &&
    same(a.offsets, b.offsets) &&
    same(a.values, b.values) &&
    a.children.every((child, position) => sameBytes(child, b.children[position]!))
  );
}
