import type { SymbolCall } from "@firn/core/calls";
import { type Column, decodeDictionary, isValid, unscaledOf } from "@firn/core/columns";
import { positionIn, type Root, readSegment, type Segment } from "@firn/core/table";
import { floorDiv, isInstant, nsPerTick } from "@firn/core/time";
import { DataType } from "apache-arrow";
import type { Kind, LakeField } from "./fields.ts";

/** Besides the index and decimals. It is what Delta's own writer takes. */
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
  /** Each is a float, or the integer that the file stores. A column with NaN has none, since engines disagree on its order. */
  readonly bounds?: readonly [string, string] | undefined;
}

/** Polars takes a missing bound of a decimal for 0, so those that the index does not have exactly come from the rows. */
export async function statisticsFor(
  call: SymbolCall,
  { schema, index }: Root,
  segment: Segment,
  fields: readonly LakeField[],
): Promise<ColumnStatistics[]> {
  const chosen = fields.filter(
    ({ name, kind, children }, at) =>
      name === index || kind === "decimal" || (at < MAX_COLUMNS && children.length === 0),
  );
  const statistics = fromIndex(segment, chosen, index);
  for (const [at, { name, kind }] of chosen.entries()) {
    const own = statistics[at]!;
    if (kind !== "decimal" || own.bounds || own.nulls === segment.rows) continue;
    const { columns } = await readSegment(call, segment, schema.withFields([schema.field(name)!]));
    statistics[at] = { ...own, bounds: decimalBounds(decodeDictionary(columns[0]!)) };
  }
  return statistics;
}

function decimalBounds(column: Column): [string, string] {
  const unscaled = unscaledOf(column);
  let [least, greatest] = [2n ** 127n, -(2n ** 127n)];
  for (let row = 0; row < column.length; row++) {
    if (!isValid(column, row)) continue;
    const value = unscaled(row);
    if (value < least) least = value;
    if (value > greatest) greatest = value;
  }
  return [String(least), String(greatest)];
}

function fromIndex(segment: Segment, fields: readonly LakeField[], index: string | null): ColumnStatistics[] {
  return fields.map((field) => {
    const at = positionIn(segment, field.name);
    if (at === undefined) return { id: field.id, nulls: segment.rows, nans: 0 };
    const { type } = segment.schema.fields[at]!;
    const [min, max] = [segment.min[at]!, segment.max[at]!];
    const isSafe = [min, max].every(Number.isSafeInteger);
    const integers = field.name === index ? [segment.first, segment.last] : isSafe ? [min, max].map(BigInt) : undefined;
    const hasFloatBounds = DataType.isFloat(type) && min <= max && segment.nans[at] === 0;
    // Zeros compare equal, but Iceberg puts -0 first.
    const floats = hasFloatBounds ? [min === 0 ? "-0" : min, max === 0 ? 0 : max] : undefined;
    const isFloat = field.kind === "float" || field.kind === "double";
    const ends = isFloat ? floats : integers?.map((end) => inUnitOf(field, type, end));
    const bounds = ends?.every((end) => end !== undefined) ? (ends.map(String) as [string, string]) : undefined;
    return { id: field.id, nulls: segment.nulls[at]!, nans: segment.nans[at]!, bounds };
  });
}

export function columnsWithNan(segment: Segment, fields: readonly LakeField[]): string[] {
  return fields.flatMap(({ name }) => (segment.nans[positionIn(segment, name) ?? -1] ? name : []));
}

/** `type` is that of the segment, which may be narrower than the table's. */
function inUnitOf({ kind, scale = 0 }: LakeField, type: DataType, stored: bigint): bigint | undefined {
  if (isInstant(type)) return NS_IN[kind] && floorDiv(stored * nsPerTick(type), NS_IN[kind]);
  if (DataType.isDecimal(type))
    return kind === "decimal" && scale >= type.scale ? stored * 10n ** BigInt(scale - type.scale) : undefined;
  return DataType.isInt(type) && ["int", "long", "decimal"].includes(kind) ? stored * 10n ** BigInt(scale) : undefined;
}
