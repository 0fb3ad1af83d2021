// How an upsert finds the stored row that a new one stands for.

import { type FirnError, invalid } from "../../base/errors.ts";
import { option, say } from "../../base/hints.ts";
import type { Pace } from "../../base/pace.ts";
import { isInstant } from "../../base/time/iso.ts";
import { quote, show } from "../../base/wording.ts";
import type { TableSchema } from "../codec/table-schema.ts";
import type { Batch } from "../columns/column.ts";
import { KeySet } from "../columns/key-set.ts";
import { readableCells } from "../columns/readable-values.ts";
import type { Node } from "../table/nodes.ts";
import { keysOf, type TableShape } from "../table/row-index.ts";

/** By their positions in the table. */
export interface Matching {
  /** The columns of the key, besides the index. */
  readonly on: readonly number[];
  /** The columns that a partial upsert leaves as they are. */
  readonly kept: ReadonlySet<number>;
  /** Whether a stored row goes if no new one has its key. */
  readonly deletesMissing: boolean;
}

export interface Upserted {
  readonly children: Node[];
  readonly rowsAdded: number;
}

/** `given` are the columns of a partial upsert's data. */
export function matchingOf(
  { schema, index }: TableShape,
  on: readonly string[],
  given: TableSchema | undefined,
  deletesMissing = false,
): Matching {
  const positions = [...new Set(on)].filter((name) => name !== index).map((name) => schema.position(name));
  const kept = given ? [...schema.names.keys()].filter((at) => !given.field(schema.names[at]!)) : [];
  return { on: positions, kept: new Set(kept), deletesMissing };
}

export function repeatedKey(shape: TableShape, on: readonly number[], batch: Batch, row: number): FirnError {
  return invalid(
    say`The data has two rows for ${keyText(shape, on, batch, row)}. Drop one, or name more columns in ${option("on")}. To replace all the rows in a range of the index, use update.`,
  );
}

/** A key that several stored rows share most likely lacks a column, so replacing them would lose all but one. */
export function ambiguousKey(shape: TableShape, on: readonly number[], batch: Batch, row: number): FirnError {
  return invalid(
    say`Several stored rows have the key ${keyText(shape, on, batch, row)}, and one new row would replace them all. Name the columns that tell them apart in ${option("on")}. To replace all the rows in a range of the index, use update.`,
  );
}

function keyText(shape: TableShape, on: readonly number[], batch: Batch, row: number): string {
  const names = on.map((at) => shape.schema.names[at]!);
  return cellsIn(shape, shape.index === null ? names : [shape.index, ...names], batch, row);
}

/** Some values of one row, for a message. */
export function cellsIn({ schema }: TableShape, names: readonly string[], batch: Batch, row: number): string {
  const cells = [...new Set(names)].slice(0, 12).map((name) => {
    const column = batch.columns[schema.position(name)]!;
    const value = readableCells(column)(row);
    return `${quote(name)} = ${typeof value === "bigint" || isInstant(column.type) ? value : show(value)}`;
  });
  return cells.join(", ");
}

/** Passes on sorted rows, and fails at one whose key an earlier one has. */
export async function* withoutRepeats(
  pace: Pace,
  shape: TableShape,
  { on }: Matching,
  batches: Iterable<Batch> | AsyncIterable<Batch>,
): AsyncGenerator<Batch> {
  const seen = new KeySet(pace);
  for await (const batch of batches) {
    const refuse = (row: number): never => {
      throw repeatedKey(shape, on, batch, row);
    };
    await seen.add({ rows: batch.rows, columns: on.map((at) => batch.columns[at]!) }, refuse, keysOf(shape, batch));
    yield batch;
  }
}
