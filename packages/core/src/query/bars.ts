// Time bars: which bar each index value falls into.
import { DataType, Timestamp } from "apache-arrow";
import { invalid } from "../errors.ts";
import { floorDiv, isInstant, NS_PER_MS, nsPerTick, wallDay, zoneNameOf } from "../time/iso.ts";
import { DAY_MS, startOfDay, zoneNamed } from "../time/zones.ts";
import { quote } from "../wording.ts";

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

export interface Bars {
  /** That of the index, in the bars' zone. */
  readonly type: DataType;
  /** It never falls as the value rises. */
  startOf(key: bigint): bigint;
}

/** Days, weeks, months and years follow the zone's calendar. Shorter bars count from the start of each of its days. */
export function barsOf(every: string, index: DataType | undefined, timeZone: string | undefined): Bars {
  const [, digits, unit = ""] = /^([1-9]\d{0,8})(ns|us|ms|s|m|h|d|w|mo|y)$/.exec(every) ?? [];
  if (!digits)
    throw invalid(
      `\`every\` is ${quote(every)}. Give a number and one of ns, us, ms, s, m, h, d, w, mo and y, such as "15m".`,
    );
  if (!index || !isInstant(index)) throw invalid("`every` needs an index of timestamps or dates.");
  const [count, tick] = [Number(digits), nsPerTick(index)];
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

  function firstDay(day: number): number {
    if (unit === "w") return floorTo(day, 7 * count, FIRST_MONDAY);
    if (unit !== "mo" && unit !== "y") return unit === "d" ? floorTo(day, count) : day;
    const date = new Date(day * DAY_MS);
    const month = floorTo(date.getUTCFullYear() * 12 + date.getUTCMonth(), unit === "y" ? 12 * count : count);
    return wallDay(Math.floor(month / 12), month - floorTo(month, 12) + 1, 1) / DAY_MS;
  }
  return {
    type: DataType.isTimestamp(index) ? new Timestamp(index.unit, timeZone ?? index.timezone) : index,
    startOf(key) {
      const ms = Number(floorDiv(key * tick, NS_PER_MS));
      let day = Math.floor((ms + zone(ms)) / DAY_MS);
      // Where clocks go back across midnight, the day that has begun goes on.
      if (startOfDay(zone, (day + 1) * DAY_MS) <= ms) day++;
      const startMs = startOfDay(zone, firstDay(day) * DAY_MS);
      if (!Number.isSafeInteger(startMs)) throw invalid(`The index value ${key} lies outside the calendar.`);
      const startNs = BigInt(startMs) * NS_PER_MS;
      return floorDiv(lengthNs ? startNs + floorDiv(key * tick - startNs, lengthNs) * lengthNs : startNs, tick);
    },
  };
}
