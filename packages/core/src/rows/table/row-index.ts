// The index column: the sorted times or integers by which rows are found.

import { DataType } from "apache-arrow";
import { FirnError } from "../../base/errors.ts";
import { atRow, option, say } from "../../base/hints.ts";
import { firstWhere } from "../../base/lists.ts";
import { COST, type Pace } from "../../base/pace.ts";
import { formatIso, isInstant } from "../../base/time/iso.ts";
import { printable, quote } from "../../base/wording.ts";
import type { TableSchema } from "../codec/table-schema.ts";
import { type Batch, type Column, isValid, sliceColumn } from "../columns/column.ts";
import { type BigInts, integersOf, isBig, wordsOf } from "../columns/numbers.ts";
import { ascends } from "../columns/offsets.ts";
import { sameType, typeName } from "../columns/types.ts";

/** A table's schema, and which of its columns is the index. */
export interface TableShape {
  readonly schema: TableSchema;
  readonly index: string | null;
}

export function indexType({ schema, index }: TableShape): DataType {
  return schema.field(index!)!.type;
}

/** The Null type passes, for a table without rows. Its first rows then settle the type. */
export function checkIndexColumn(schema: TableSchema, index: string): void {
  const { type } = schema.fields[schema.position(index)]!;
  if (isInstant(type) || DataType.isInt(type) || DataType.isNull(type)) return;
  throw new FirnError(
    "E_SCHEMA",
    say`The index ${quote(index)} is ${printable(typeName(type))}, but an index must be a timestamp, a date or an integer. ${option("schema", "Give Dates or bigints, or pass `schema`.")}`,
  );
}

export function keysIn(column: Column): BigInts {
  const integers = integersOf(column);
  if (isBig(integers)) return integers;
  return new BigInt64Array(wordsOf(column).buffer);
}

/** It copies an index that is narrower than 64 bits, so call it once for a batch. */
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
  if (keys instanceof BigInt64Array && ascends(keys)) return -1;
  for (let row = 1; row < keys.length; row++) if (keys[row]! < keys[row - 1]!) return row;
  return -1;
}

export function refuseNullKeys(index: string, column: Column, firstRow = 0): void {
  if (column.nullCount === 0) return;
  let row = 0;
  while (isValid(column, row)) row++;
  throw new FirnError(
    "E_SCHEMA",
    say`The index ${quote(index)} is null ${atRow(firstRow + row)}. Every row needs an index value.`,
  );
}

/** Checks batches as they arrive. */
export class OrderCheck {
  readonly #shape: TableShape;
  readonly #pace: Pace;
  #rows = 0;
  #last: bigint | undefined;

  constructor(shape: TableShape, pace: Pace) {
    this.#shape = shape;
    this.#pace = pace;
  }

  async check(batch: Batch): Promise<Batch> {
    const { schema, index } = this.#shape;
    if (index === null) return batch;
    const column = batch.columns[schema.position(index)]!;
    refuseNullKeys(index, column, this.#rows);
    await this.#pace.inParts(batch.rows, COST.key, (start, end) =>
      this.#follow(keysIn(sliceColumn(column, start, end))),
    );
    return batch;
  }

  #follow(keys: BigInts): void {
    const row = this.#last !== undefined && keys[0]! < this.#last ? 0 : firstDescent(keys);
    if (row >= 0) {
      const [key, previous] = [keys[row]!, keys[row - 1] ?? this.#last!].map((value) => showKey(this.#shape, value));
      const place = atRow(this.#rows + row, `at row ${this.#rows + row} (counting from 0)`);
      throw new FirnError(
        "E_UNSORTED",
        say`The index ${quote(this.#shape.index!)} goes back ${place}: ${key!} follows ${previous!}. Sort the rows, or pass ${option("sort")}.`,
      );
    }
    this.#rows += keys.length;
    this.#last = keys.at(-1);
  }
}

export function haveSameIndex(a: TableShape, b: TableShape): boolean {
  return a.index !== null && a.index === b.index && sameType(indexType(a), indexType(b));
}
