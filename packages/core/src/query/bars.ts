// Time bars: which bar each index value falls into.
import { DataType, Timestamp } from "apache-arrow";
import { invalid } from "../base/errors.ts";
import { quote } from "../base/wording.ts";
import { ceilDiv, floorDiv, isInstant, NS_PER_MS, nsPerTick, wallDay, zoneNameOf } from "../time/iso.ts";
import { DAY_MS, startOfDay, zoneNamed } from "../time/zones.ts";

const NS_OF: Record<string, bigint> = {
  ns: 1n,
  us: 1000n,
  ms: NS_PER_MS,
  s: 10n ** 9n,
  m: 6n * 10n ** 10n,
  h: 36n * 10n ** 11n,
};
const DAY_NS = BigInt(DAY_MS) * NS_PER_MS;
/** 1970-01-05 was a Monday. */
const FIRST_MONDAY = 4;
/** Later than any index value, in nanoseconds. */
const NEVER = 2n ** 128n;

export interface Bars {
  /** That of the index, in the bars' zone. */
  readonly type: DataType;
  /** It never falls as the value rises. */
  barOf(key: bigint): Bar;
}

/** The values [start, end). */
export interface Bar {
  readonly start: bigint;
  readonly end: bigint;
}

/** Days, weeks, months and years follow the zone's calendar. Shorter bars count from the start of each of its days. */
export function barsOf(every: string, index: DataType | undefined, timeZone: string | undefined): Bars {
  const [, digits, unit = ""] = /^([1-9]\d{0,8})(ns|us|ms|s|m|h|d|w|mo|y)$/.exec(every) ?? [];
  if (!digits)
    throw invalid(
      `\`every\` is ${quote(every)}. Give a number and one of ns, us, ms, s, m, h, d, w, mo and y, such as "15m".`,
    );
  if (!index || !isInstant(index)) throw invalid("`every` needs an index of timestamps or dates.");
  const count = Number(digits);
  const tick = nsPerTick(index);
  const lengthNs = NS_OF[unit] && NS_OF[unit] * BigInt(count);
  if (lengthNs && (lengthNs > DAY_NS || lengthNs % (DataType.isDate(index) ? DAY_NS : tick) !== 0n)) {
    throw invalid(
      `\`every\` is ${quote(every)}, which is ${lengthNs > DAY_NS ? "over a day: give it in days" : "finer than the index"}.`,
    );
  }
  const named = zoneNamed(timeZone ?? zoneNameOf(index));
  // A date is a day of the calendar already.
  const zone = DataType.isDate(index) ? zoneNamed("UTC") : named;
  const floorTo = (value: number, size: number, origin = 0): number =>
    Math.floor((value - origin) / size) * size + origin;

  /** The first day of the period that a day lies in, or of one so many periods later. */
  function firstDay(day: number, later: number): number {
    if (lengthNs) return day + later;
    if (unit === "d") return floorTo(day, count) + later * count;
    if (unit === "w") return floorTo(day, 7 * count, FIRST_MONDAY) + later * 7 * count;
    const date = new Date(day * DAY_MS);
    const months = unit === "y" ? 12 * count : count;
    const month = floorTo(date.getUTCFullYear() * 12 + date.getUTCMonth(), months) + later * months;
    return wallDay(Math.floor(month / 12), month - floorTo(month, 12) + 1, 1) / DAY_MS;
  }

  /** In nanoseconds: the bar or, for bars that are shorter than a day, the day. */
  function periodOf(key: bigint): Bar {
    const ms = Number(floorDiv(key * tick, NS_PER_MS));
    let day = Math.floor((ms + zone(ms)) / DAY_MS);
    // Where clocks go back across midnight, the day that has begun goes on.
    if (startOfDay(zone, (day + 1) * DAY_MS) <= ms) day++;
    const startMs = startOfDay(zone, firstDay(day, 0) * DAY_MS);
    if (!Number.isSafeInteger(startMs)) throw invalid(`The index value ${key} lies outside the calendar.`);
    const nextMs = firstDay(day, 1) * DAY_MS;
    const end = Number.isSafeInteger(nextMs) ? BigInt(startOfDay(zone, nextMs)) * NS_PER_MS : NEVER;
    return { start: BigInt(startMs) * NS_PER_MS, end };
  }

  let period: Bar | undefined;
  return {
    type: DataType.isTimestamp(index) ? new Timestamp(index.unit, timeZone ?? index.timezone) : index,
    barOf(key) {
      const ns = key * tick;
      if (!period || ns < period.start || ns >= period.end) period = periodOf(key);
      const start = lengthNs ? period.start + floorDiv(ns - period.start, lengthNs) * lengthNs : period.start;
      const end = lengthNs && start + lengthNs < period.end ? start + lengthNs : period.end;
      return { start: floorDiv(start, tick), end: ceilDiv(end, tick) };
    },
  };
}
