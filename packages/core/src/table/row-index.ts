// The index column: the sorted times or integers by which rows are found.
import { DataType } from "apache-arrow";
import type { TableSchema } from "../codec/table-schema.ts";
import { type Batch, type Column, isValid } from "../columns/column.ts";
import { gatherBatches } from "../columns/gather.ts";
import { type BigInts, integersOf, isBig } from "../columns/numbers.ts";
import { Selection } from "../columns/selection.ts";
import { typeName } from "../columns/types.ts";
import { FirnError } from "../errors.ts";
import { firstWhere, sum } from "../lists.ts";
import { formatIso, isInstant } from "../time/iso.ts";
import { printable, quote } from "../wording.ts";

/** A table's schema, and which of its columns is the index. */
export interface TableShape {
  readonly schema: TableSchema;
  readonly index: string | null;
}

export function indexType({ schema, index }: TableShape): DataType {
  return schema.field(index!)!.type;
}

export function checkIndexColumn(schema: TableSchema, index: string): void {
  const { type } = schema.fields[schema.position(index)]!;
  if (isInstant(type) || DataType.isInt(type)) return;
  throw new FirnError(
    "E_SCHEMA",
    `The index ${quote(index)} is ${printable(typeName(type))}, but an index must be a timestamp, a date or an integer. ` +
      "Give Dates or bigints, or pass `schema`.",
  );
}

export function keysIn(column: Column): BigInts {
  const integers = integersOf(column);
  if (isBig(integers)) return integers;
  const keys = new BigInt64Array(integers.length);
  for (let row = 0; row < keys.length; row++) keys[row] = BigInt(integers[row]!);
  return keys;
}

export function keysOf({ schema, index }: TableShape, batch: Batch): BigInts {
  return keysIn(batch.columns[schema.position(index!)]!);
}

export function showKey(shape: TableShape, key: bigint): string {
  return isInstant(indexType(shape)) ? formatIso(key, indexType(shape)) : String(key);
}

/** How many of the sorted keys are less than `key`. */
export function countBelow(keys: BigInts, key: bigint): number {
  return firstWhere(keys.length, (row) => keys[row]! >= key);
}

/** The first row whose key is less than the one before it, or -1. */
export function firstDescent(keys: BigInts): number {
  for (let row = 1; row < keys.length; row++) if (keys[row]! < keys[row - 1]!) return row;
  return -1;
}

export function refuseNullKeys(index: string, column: Column, firstRow = 0): void {
  if (column.nullCount === 0) return;
  let row = 0;
  while (isValid(column, row)) row++;
  throw new FirnError(
    "E_SCHEMA",
    `The index ${quote(index)} is null at row ${firstRow + row}. Every row needs an index value.`,
  );
}

/** Checks batches as they arrive. */
export class OrderCheck {
  readonly #shape: TableShape;
  #rows = 0;
  #last: bigint | undefined;

  constructor(shape: TableShape) {
    this.#shape = shape;
  }

  check(batch: Batch): Batch {
    const { schema, index } = this.#shape;
    if (index === null || batch.rows === 0) return batch;
    refuseNullKeys(index, batch.columns[schema.position(index)]!, this.#rows);
    const keys = keysOf(this.#shape, batch);
    const row = this.#last !== undefined && keys[0]! < this.#last ? 0 : firstDescent(keys);
    if (row >= 0) {
      const [key, previous] = [keys[row]!, keys[row - 1] ?? this.#last!].map((value) => showKey(this.#shape, value));
      throw new FirnError(
        "E_UNSORTED",
        `The index ${quote(index)} goes back at row ${this.#rows + row} (counting from 0): ${key} follows ${previous}. ` +
          "Sort the rows, or pass `sort`.",
      );
    }
    this.#rows += batch.rows;
    this.#last = keys.at(-1);
    return batch;
  }
}

/** Rows with equal keys keep their order. The sort is quick on a few sorted runs, so it also serves to merge. */
export function sortBatches(shape: TableShape, batches: readonly Batch[]): Batch[] {
  const rows = sum(batches, (batch) => batch.rows);
  const [high, low] = [new Float64Array(rows), new Uint32Array(rows)];
  const [sources, starts] = [new Int32Array(rows), [0]];
  for (const [source, batch] of batches.entries()) {
    const [keys, start] = [keysOf(shape, batch), starts[source]!];
    const words = new (keys instanceof BigUint64Array ? Uint32Array : Int32Array)(
      keys.buffer as ArrayBuffer,
      keys.byteOffset,
      keys.length * 2,
    );
    for (let row = 0; row < batch.rows; row++) {
      low[start + row] = words[row * 2]!;
      high[start + row] = words[row * 2 + 1]!;
    }
    sources.fill(source, start, start + batch.rows);
    starts.push(start + batch.rows);
  }
  const order = Array.from({ length: rows }, (_, row) => row).sort((a, b) => high[a]! - high[b]! || low[a]! - low[b]!);
  if (order.every((row, at) => row === at)) return [...batches];
  const selection = new Selection();
  for (const row of order) selection.add(sources[row]!, row - starts[sources[row]!]!);
  return gatherBatches(batches, selection);
}
