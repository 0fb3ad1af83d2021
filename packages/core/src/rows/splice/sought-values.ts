import type { Field } from "apache-arrow";
import { firstWhere } from "../../base/lists.ts";
import { COST, type Pace } from "../../base/pace.ts";
import { type Batch, type Column, sliceColumn } from "../columns/column.ts";
import { columnsAt } from "../columns/gather.ts";
import { nullsIn, positionIn } from "../table/mapping.ts";
import type { Segment } from "../table/nodes.ts";
import { countNulls, hasSameOrderKeys, orderKeysOf } from "../table/statistics.ts";

/** A test of whether a segment's statistics allow any of some rows, whose columns are these fields. */
export async function mayHoldKeys(
  fields: readonly Field[],
  keys: readonly Batch[],
  pace: Pace,
): Promise<(segment: Segment) => boolean> {
  const tests: ((segment: Segment) => boolean)[] = [];
  for (const [at, field] of fields.entries()) tests.push(await mayHoldAny(field, columnsAt(keys, at), pace));
  return (segment) => tests.every((test) => test(segment));
}

async function mayHoldAny(
  field: Field,
  columns: readonly Column[],
  pace: Pace,
): Promise<(segment: Segment) => boolean> {
  /** Their order keys, in runs that are each sorted, with NaN last. A run is `undefined` if the type has none. */
  const runs: (Float64Array | undefined)[] = [];
  let hasNull = false;
  for (const column of columns) {
    await pace.inParts(column.length, COST.value, (start, end) => {
      const part = sliceColumn(column, start, end);
      hasNull ||= countNulls(part) > 0;
      runs.push(orderKeysOf(part)?.toSorted());
    });
  }
  return (segment) => {
    const at = positionIn(segment, field.name);
    const nulls = nullsIn(segment, field.name);
    if (nulls > 0 && hasNull) return true;
    if (at === undefined || nulls === segment.rows) return false;
    if (!hasSameOrderKeys(segment.schema.types[at]!, field.type)) return true;
    const [min, max, hasNans] = [segment.min[at]!, segment.max[at]!, segment.nans[at]! > 0];
    return runs.some((keys) => {
      if (!keys || (hasNans && Number.isNaN(keys.at(-1)))) return true;
      return keys[firstWhere(keys.length, (key) => !(keys[key]! < min))]! <= max;
    });
  };
}
