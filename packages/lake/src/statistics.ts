import { positionIn, type Segment } from "@firn/core/table";
import { floorDiv, isInstant, nsPerTick } from "@firn/core/time";
import { DataType } from "apache-arrow";
import type { Kind, LakeField } from "./fields.ts";

/** Besides the index. It is what Delta's own writer takes. */
const MAX_COLUMNS = 32;
const NS_IN: Partial<Record<Kind, bigint>> = {
  long: 1n,
  timestamp: 1000n,
  timestamptz: 1000n,
  date: 86_400_000_000_000n,
};

export interface ColumnStatistics {
  readonly id: number;
  readonly nulls: number;
  readonly nans: number;
  /** The least and the greatest value but for NaN. Each is a float, or the integer that the file stores. */
  readonly bounds?: readonly [string, string] | undefined;
}

export function statisticsFor(
  segment: Segment,
  fields: readonly LakeField[],
  index: string | null,
): ColumnStatistics[] {
  const chosen = fields.filter(
    ({ name, children }, at) => name === index || (at < MAX_COLUMNS && children.length === 0),
  );
  return chosen.map((field) => {
    const at = positionIn(segment, field.name);
    if (at === undefined) return { id: field.id, nulls: segment.rows, nans: 0 };
    const { type } = segment.schema.fields[at]!;
    const [min, max] = [segment.min[at]!, segment.max[at]!];
    const isSafe = [min, max].every(Number.isSafeInteger);
    const integers = field.name === index ? [segment.first, segment.last] : isSafe ? [min, max].map(BigInt) : undefined;
    // Zeros compare equal, but Iceberg puts -0 first.
    const floats = min <= max ? [min === 0 ? "-0" : min, max === 0 ? 0 : max] : undefined;
    const isFloat = field.kind === "float" || field.kind === "double";
    const ends = isFloat
      ? DataType.isFloat(type)
        ? floats
        : undefined
      : integers?.map((end) => inUnitOf(field, type, end));
    const bounds = ends?.every((end) => end !== undefined) ? (ends.map(String) as [string, string]) : undefined;
    return { id: field.id, nulls: segment.nulls[at]!, nans: segment.nans[at]!, bounds };
  });
}

/** `type` is that of the segment, which may be narrower than the table's. */
function inUnitOf({ kind, scale = 0 }: LakeField, type: DataType, stored: bigint): bigint | undefined {
  if (isInstant(type)) return NS_IN[kind] && floorDiv(stored * nsPerTick(type), NS_IN[kind]);
  if (DataType.isDecimal(type))
    return kind === "decimal" && scale >= type.scale ? stored * 10n ** BigInt(scale - type.scale) : undefined;
  return DataType.isInt(type) && ["int", "long", "decimal"].includes(kind) ? stored * 10n ** BigInt(scale) : undefined;
}
