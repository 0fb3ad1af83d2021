// Writes JavaScript values into a fixed-width column, exactly or not at all.

import { isDate, isUint8Array } from "node:util/types";
import { DataType, IntervalUnit, util } from "apache-arrow";
import { isInstant, NS_PER_DAY, NS_PER_MS, nsPerTick, parseIso, wallDay, zoneNameOf } from "../../base/time/iso.ts";
import { zoneNamed } from "../../base/time/zones.ts";
import { viewAs } from "./column.ts";
import { toUnscaled } from "./decimals.ts";
import { dataViewOf, holdsIntegers, integerRange, integersOf, isBig, writeWide } from "./numbers.ts";
import { floatsOf } from "./read-values.ts";
import { widthOf } from "./types.ts";

/** Returns false if the value does not fit. */
export type CellWriter = (row: number, value: unknown) => boolean;

/** A time whose unit is known to be its column's, however far from now it lies. */
export class Ticks {
  readonly count: bigint;

  constructor(count: bigint) {
    this.count = count;
  }
}

const UNITS = { seconds: 10n ** 9n, milliseconds: 10n ** 6n, microseconds: 1000n, nanoseconds: 1n };
const startOfYear = (year: number): bigint => BigInt(wallDay(year, 1, 1)) * NS_PER_MS;
/** The year 10,000, and as long before the year 0. */
const [MIN_NS, MAX_NS] = [startOfYear(-9999), startOfYear(10_000)];
/** The years that a time is likely to lie in. */
const [EARLY_NS, LATE_NS] = [startOfYear(1678), startOfYear(2262)];
/** Nearer to 1970 than this, even in a coarser unit, a bigint is more likely to be a plain count. */
const NEAR_ZERO_NS = 365n * NS_PER_DAY;

/** Whether a time lies where those of a coarser unit would land, or nearer to 1970 still. */
export function isNear1970(ticks: bigint, type: DataType): boolean {
  const ns = ticks * nsPerTick(type) * 1000n;
  return ns >= EARLY_NS && ns < LATE_NS;
}

/** For a bigint that is likely in another unit than its column's: that unit, and what it would mean in the column's. */
export function unitMistakeIn(value: unknown, type: DataType): { unit: string; means: string } | undefined {
  if (typeof value !== "bigint" || !isInstant(type)) return undefined;
  const tick = nsPerTick(type);
  const nameOf = (test: (unit: bigint) => boolean): string =>
    Object.entries(UNITS).find(([, unit]) => test(unit))?.[0] ?? "another unit";
  if (coarserUnitTest(tick)(value))
    return { unit: nameOf((unit) => unit === 1000n * tick), means: "a time within weeks of 1 January 1970" };
  const isPossible = (unit: bigint): boolean => value * unit >= MIN_NS && value * unit < MAX_NS;
  const [least, most] = integerRange(type);
  // The extremes of int64 stand for "never".
  if (isPossible(tick) || value === most || value === least || value === -most) return undefined;
  return { unit: nameOf((unit) => unit < tick && isPossible(unit)), means: "a year beyond 9999" };
}

/** Whether a count of micro- or nanoseconds, the units that rows hold as bigints, is a likely time in the next coarser one. */
function coarserUnitTest(tick: bigint): (value: bigint) => boolean {
  if (tick >= NS_PER_MS) return () => false;
  const coarser = 1000n * tick;
  const [early, near, late] = [EARLY_NS / coarser, NEAR_ZERO_NS / coarser, LATE_NS / coarser];
  const nearBefore = -near;
  return (value) => value < late && value >= early && (value >= near || value < nearBefore);
}

export function fixedWriter(type: DataType, values: Uint8Array): CellWriter {
  if (holdsIntegers(type)) return integerWriter(type, values);
  if (DataType.isFloat(type)) return floatWriter(type, values);
  const view = dataViewOf(values);
  const width = widthOf(type);
  if (DataType.isDecimal(type)) {
    const bound = 10n ** BigInt(type.precision);
    return (row, value) => {
      const spelled = typeof value === "string" || typeof value === "number" || typeof value === "bigint";
      const unscaled = spelled ? toUnscaled(String(value), type.scale) : undefined;
      if (unscaled === undefined || unscaled >= bound || unscaled <= -bound) return false;
      writeWide(view, row * width, width, unscaled);
      return true;
    };
  }
  if (DataType.isInterval(type)) return intervalWriter(type.unit, view, width);
  return (row, value) => {
    if (!isUint8Array(value) || value.length !== width) return false;
    values.set(value, row * width);
    return true;
  };
}

/** A number past 2^53 may have been rounded already, so it is not taken for an integer. */
function asInteger(value: unknown): bigint | undefined {
  return typeof value === "bigint" ? value : Number.isSafeInteger(value) ? BigInt(value as number) : undefined;
}

function integerWriter(type: DataType, values: Uint8Array): CellWriter {
  const target = integersOf({ type, values });
  const [least, most] = integerRange(type);
  const toInteger = isInstant(type) ? ticksOf(type) : asInteger;
  return (row, value) => {
    const integer = toInteger(value);
    if (integer === undefined || integer < least || integer > most) return false;
    target[row] = isBig(target) ? integer : Number(integer);
    return true;
  };
}

/** A bigint is in the type's own unit. A number is refused, since its unit would be a guess. */
function ticksOf(type: DataType): (value: unknown) => bigint | undefined {
  const unit = nsPerTick(type);
  const step = DataType.isDate(type) ? NS_PER_DAY : unit;
  const least = MIN_NS / unit;
  const most = MAX_NS / unit;
  const isCoarser = coarserUnitTest(unit);
  const nsOf = (value: unknown): bigint | undefined => {
    if (isDate(value)) return Number.isNaN(value.getTime()) ? undefined : BigInt(value.getTime()) * NS_PER_MS;
    const parsed = typeof value === "string" ? parseIso(value, zoneNamed(zoneNameOf(type))) : undefined;
    return parsed?.kind === "period" ? parsed.start : parsed?.instants.length === 1 ? parsed.instants[0] : undefined;
  };
  return (value) => {
    if (value instanceof Ticks) return value.count;
    if (typeof value === "bigint")
      return (value >= least && value < most && !isCoarser(value)) || !unitMistakeIn(value, type) ? value : undefined;
    const ns = nsOf(value);
    return ns !== undefined && ns % step === 0n ? ns / unit : undefined;
  };
}

function floatWriter(type: DataType, values: Uint8Array): CellWriter {
  const width = widthOf(type);
  const target = width === 2 ? viewAs(Uint16Array, values) : floatsOf({ type, values });
  return (row, value) => {
    if (typeof value !== "number" && typeof value !== "bigint") return false;
    const number = Number(value);
    if (typeof value === "bigint" && !(Number.isFinite(number) && BigInt(number) === value)) return false;
    target[row] = width === 2 ? util.float64ToUint16(number) : number;
    const stored = width === 2 ? util.uint16ToFloat64(target[row]!) : target[row];
    return stored === number || (Number.isNaN(stored) && Number.isNaN(number));
  };
}

const INTERVAL_PARTS = {
  [IntervalUnit.YEAR_MONTH]: ["months"],
  [IntervalUnit.DAY_TIME]: ["days", "milliseconds"],
  [IntervalUnit.MONTH_DAY_NANO]: ["months", "days", "nanoseconds"],
};

function intervalWriter(unit: IntervalUnit, view: DataView, width: number): CellWriter {
  const names = INTERVAL_PARTS[unit];
  return (row, value) => {
    if (typeof value !== "object" || Object.keys(value!).sort().join() !== names.toSorted().join()) return false;
    return names.every((name, at) => {
      const part = asInteger((value as Record<string, unknown>)[name]);
      const bits = name === "nanoseconds" ? 64 : 32;
      if (part === undefined || BigInt.asIntN(bits, part) !== part) return false;
      writeWide(view, row * width + at * 4, bits / 8, part);
      return true;
    });
  };
}
