// Checksums show that a segment is what was written. This shows that it is what its index says.
import { DamagedObject, quote } from "@firn/core/base";
import type { SymbolCall } from "@firn/core/calls";
import { firstDescent, keysIn } from "@firn/core/columns";
import { positionIn, readSegment, type Segment, type SegmentFile, statisticsOf, unmapped } from "@firn/core/table";

/** Throws `DamagedObject`. Bounds may be wider than the values, since that only costs a read. */
export async function checkValues(
  call: SymbolCall,
  segment: Segment,
  file: SegmentFile,
  index: string | null,
): Promise<void> {
  const { columns } = await readSegment(call, unmapped(segment), segment.schema, { file });
  const indexColumn = index === null ? undefined : columns[positionIn(segment, index) ?? -1];
  if (index !== null && !indexColumn) throw new DamagedObject(file.key, `lacks the index ${quote(index)}`);
  if (indexColumn) {
    const keys = keysIn(indexColumn);
    if (firstDescent(keys) >= 0) throw new DamagedObject(file.key, "has rows that are out of order");
    if (keys[0] !== segment.first || keys.at(-1) !== segment.last)
      throw new DamagedObject(file.key, "has another range than its index says");
  }
  const { nulls, nans, min, max } = await statisticsOf(columns, undefined, new Map(), call.pace);
  const wrong = segment.schema.names.find(
    (_, at) =>
      nulls[at] !== segment.nulls[at] ||
      nans[at] !== segment.nans[at] ||
      min[at]! < segment.min[at]! ||
      max[at]! > segment.max[at]!,
  );
  if (wrong !== undefined)
    throw new DamagedObject(file.key, `has other values in ${quote(wrong)} than its statistics say`);
}
