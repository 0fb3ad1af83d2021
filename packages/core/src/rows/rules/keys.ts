// Where the stored rows lie that could have the keys of some new ones.

import type { TableSchema } from "../codec/table-schema.ts";
import type { Batch } from "../columns/column.ts";
import { mayHoldKeys } from "../splice/sought-values.ts";
import type { TableContext } from "../table/context.ts";
import type { Node, Segment } from "../table/nodes.ts";
import type { KeyRange } from "../table/range.ts";
import { ALL_KEYS, overlaps } from "../table/range.ts";
import type { TableShape } from "../table/row-index.ts";
import { keysOf } from "../table/row-index.ts";
import { allSegments, findSegments } from "../table/tree.ts";
import type { Ruled } from "./rules.ts";
import { wholeKeyOf } from "./rules.ts";

/** The columns of the whole key, with the index first. */
export function keySchemaOf(table: Ruled): TableSchema {
  return table.schema.withFields(wholeKeyOf(table)!.map((name) => table.schema.field(name)!));
}

/** The least and the greatest index value of some batches, none of which is empty. */
export function rangeOf(shape: TableShape, batches: readonly Batch[], isSorted: boolean): KeyRange {
  if (isSorted) return { min: keysOf(shape, batches[0]!)[0]!, max: keysOf(shape, batches.at(-1)!).at(-1)! };
  let [min, max] = [ALL_KEYS.max, ALL_KEYS.min];
  for (const batch of batches) {
    for (const key of keysOf(shape, batch)) {
      if (key < min) min = key;
      if (key > max) max = key;
    }
  }
  return { min, max };
}

/** `keys` have the columns of `keySchemaOf`. It goes by the index or, without one, by the statistics. */
export async function segmentsSharing(
  call: TableContext,
  table: Ruled,
  stored: readonly Node[],
  keys: readonly Batch[],
  isSorted: boolean,
): Promise<Segment[]> {
  if (stored.length === 0) return [];
  const schema = keySchemaOf(table);
  if (table.index !== null) {
    const range = rangeOf({ schema, index: table.index }, keys, isSorted);
    return (await findSegments(call, stored, (node) => overlaps(node, range))).map(({ segment }) => segment);
  }
  const mayHold = await mayHoldKeys(schema.fields, keys, call.pace);
  return (await allSegments(call, stored)).filter(mayHold);
}
