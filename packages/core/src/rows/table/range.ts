// Turns a caller's range into index values.

import { isDate } from "node:util/types";
import { DataType } from "apache-arrow";
import { invalid } from "../../base/errors.ts";
import { option, say, type Text } from "../../base/hints.ts";
import { compare } from "../../base/lists.ts";
import { ceilDiv, floorDiv, isInstant, NS_PER_MS, nsPerTick, parseIso, zoneNameOf } from "../../base/time/iso.ts";
import { zoneNamed } from "../../base/time/zones.ts";
import { printable, show } from "../../base/wording.ts";
import { type Batch, sliceBatch } from "../columns/column.ts";
import { typeName } from "../columns/types.ts";
import { countBelow, indexType, keysOf, type TableShape } from "./row-index.ts";

/**
 * A `Date`; an ISO 8601 string, in the index's zone if it has no offset; a bigint in the index's own unit;
 * or, for an integer index, a number.
 */
export type Bound = Date | string | bigint | number;

export interface Range {
  readonly from?: Bound | undefined;
  /** Included. A day, a month or a year without a time includes all of it. */
  readonly to?: Bound | undefined;
  /** Excluded. */
  readonly before?: Bound | undefined;
}

/** Both ends are included. It is empty if `min` exceeds `max`. */
export interface KeyRange {
  readonly min: bigint;
  readonly max: bigint;
}

export const ALL_KEYS: KeyRange = { min: -(2n ** 64n), max: 2n ** 64n };

export function isBounded(range: Range | undefined): range is Range {
  return range !== undefined && (range.from ?? range.to ?? range.before) !== undefined;
}

export function resolveRange(shape: TableShape, range: Range): KeyRange {
  if (shape.index === null)
    throw invalid(
      say`It has no index, so a range has nothing to select by. Use ${option("rows")}, or write it with ${option("index")}.`,
    );
  if (range.to !== undefined && range.before !== undefined)
    throw invalid(say`A range takes ${option("to")} or ${option("before")}, but not both.`);
  const type = indexType(shape);
  if (DataType.isNull(type)) return ALL_KEYS;
  const [from, to, before] = (["from", "to", "before"] as const).map((end) =>
    range[end] === undefined ? undefined : extentOf(range[end], type, option(end)),
  );
  const end = to?.latest ?? before?.earliest;
  if (from && end !== undefined && from.earliest > end) {
    throw invalid(
      `The range is backwards: it starts at ${show(range.from)} and ends at ${show(range.to ?? range.before)}.`,
    );
  }
  const unit = isInstant(type) ? nsPerTick(type) : 2n;
  return {
    min: from ? ceilDiv(from.earliest, unit) : ALL_KEYS.min,
    max: to ? floorDiv(to.latest, unit) : before ? ceilDiv(before.earliest, unit) - 1n : ALL_KEYS.max,
  };
}

/** The first and last moment that a bound can mean: in nanoseconds, or for an integer type in halves. */
export function extentOf(bound: unknown, type: DataType, subject: Text): { earliest: bigint; latest: bigint } {
  const point = (value: bigint): { earliest: bigint; latest: bigint } => ({ earliest: value, latest: value });
  if (!isInstant(type)) {
    if (typeof bound === "bigint") return point(bound * 2n);
    if (typeof bound === "number" && Number.isFinite(bound))
      return point(BigInt(Math.floor(bound)) + BigInt(Math.ceil(bound)));
    const advice = option("numberBound", "Give a number or a bigint.");
    throw invalid(say`${subject} is ${show(bound)}, but the column is ${typeName(type)}. ${advice}`);
  }
  if (typeof bound === "bigint") return point(bound * nsPerTick(type));
  if (isDate(bound) && !Number.isNaN(bound.getTime())) return point(BigInt(bound.getTime()) * NS_PER_MS);
  const parsed = typeof bound === "string" ? parseIso(bound, zoneNamed(zoneNameOf(type))) : undefined;
  if (!parsed) {
    const advice = option(
      "timeBound",
      'Give a Date, an ISO 8601 string such as "2024-03-01T09:30", or a bigint in the column\'s unit.',
    );
    throw invalid(say`${subject} is ${show(bound)}, but the column is ${printable(typeName(type))}. ${advice}`);
  }
  if (parsed.kind === "period") return { earliest: parsed.start, latest: parsed.endExclusive - 1n };
  if (parsed.instants.length === 1) return point(parsed.instants[0]!);
  const what = parsed.instants.length === 0 ? "skip" : "show twice";
  throw invalid(
    say`${subject} is ${show(bound)}, which the clocks of ${printable(zoneNameOf(type)!)} ${what}. Add an offset.`,
  );
}

/** All index values, in ascending ranges, with a new one starting at each of `cuts`. */
export function rangesBetween(cuts: readonly bigint[]): KeyRange[] {
  const starts = [...new Set([ALL_KEYS.min, ...cuts])].sort(compare);
  return starts.map((min, at) => ({ min, max: at + 1 < starts.length ? starts[at + 1]! - 1n : ALL_KEYS.max }));
}

export function overlaps(extent: { first: bigint; last: bigint }, range: KeyRange): boolean {
  return range.min <= range.max && extent.first <= range.max && extent.last >= range.min;
}

export function covers(range: KeyRange, extent: { first: bigint; last: bigint }): boolean {
  return range.min <= extent.first && extent.last <= range.max;
}

export function withinRange(shape: TableShape, batch: Batch, range: KeyRange): Batch {
  if (range === ALL_KEYS) return batch;
  const keys = keysOf(shape, batch);
  const start = countBelow(keys, range.min);
  return sliceBatch(batch, start, Math.max(start, countBelow(keys, range.max + 1n)));
}
