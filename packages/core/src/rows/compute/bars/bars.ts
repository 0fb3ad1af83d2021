// Time bars: which bar each index value falls into.
import { DataType, Timestamp } from "apache-arrow";
import { invalid } from "../../../base/errors.ts";
import {
  ceilDiv,
  floorDiv,
  isInstant,
  NS_PER_DAY,
  NS_PER_MS,
  nsPerTick,
  wallDay,
  zoneNameOf,
} from "../../../base/time/iso.ts";
import { DAY_MS, startOfDay, zoneNamed } from "../../../base/time/zones.ts";
import { quote } from "../../../base/wording.ts";

const NS_OF: Record<string, bigint> = {
  ns: 1n,
  us: 1000n,
  ms: NS_PER_MS,
  s: 10n ** 9n,
  m: 6n * 10n ** 10n,
  h: 36n * 10n ** 11n,
};
const MOST_DAYS: Record<string, number> = { d: 1, w: 7, mo: 31, y: 366 };
/** 1970-01-05 was a Monday. */
const FIRST_MONDAY = 4;
/** Later than any index value, in nanoseconds. */
const NEVER = 2n ** 128n;

export interface BarOptions {
  /** The length of a time bar, such as `"15m"`, `"1d"`, `"1w"` or `"1mo"`. */
  readonly every?: string | undefined;
  /** Whose calendar the bars follow. By default the index's zone, or UTC. */
  readonly timeZone?: string | undefined;
  /** The time on the zone's clocks at which a day starts, such as `"6h"`, `"9h30m"` or `"-7h"`. By default midnight. */
  readonly offset?: string | undefined;
  /** The end that names a bar. By default `"start"`. */
  readonly label?: "start" | "end" | undefined;
  /** The end at which a bar includes a row that lies exactly on it. By default `"start"`. */
  readonly closed?: "start" | "end" | undefined;
  /** `"keep"` gives each group the bars without rows between its first and its last. By default `"skip"`. */
  readonly empty?: "skip" | "keep" | "previous" | undefined;
}

export interface Bars {
  /** That of the index, in the bars' zone. */
  readonly type: DataType;
  /** No bar spans more index values. */
  readonly longest: bigint;
  /** It never falls as the value rises. Up to `runEnd`, the bars after it are as long as it is, or are cut there. */
  barOf(key: bigint): Bar & { readonly runEnd: bigint };
  /** The index value that names the bar with this start. */
  labelOf(start: bigint): bigint;
  /** Whether that is the start itself. */
  readonly isNamedByStart: boolean;
}

/** The values [start, end). */
export interface Bar {
  readonly start: bigint;
  readonly end: bigint;
}

/** Days, weeks, months and years follow the zone's calendar. Shorter bars count from the start of each of its days. */
export function barsOf(every: string, index: DataType | undefined, options: BarOptions): Bars {
  const { timeZone } = options;
  const [, digits, unit = ""] = /^([1-9]\d{0,8})(ns|us|ms|s|m|h|d|w|mo|y)$/.exec(every) ?? [];
  if (!digits)
    throw invalid(
      `\`every\` is ${quote(every)}. Give a number and one of ns, us, ms, s, m, h, d, w, mo and y, such as "15m".`,
    );
  if (!index || !isInstant(index)) throw invalid("`every` needs an index of timestamps or dates.");
  const count = Number(digits);
  const tick = nsPerTick(index);
  const lengthNs = NS_OF[unit] && NS_OF[unit] * BigInt(count);
  const finest = DataType.isDate(index) ? NS_PER_DAY : tick;
  if (lengthNs && (lengthNs > NS_PER_DAY || lengthNs % finest !== 0n)) {
    throw invalid(
      `\`every\` is ${quote(every)}, which is ${lengthNs > NS_PER_DAY ? "over a day: give it in days" : "finer than the index"}.`,
    );
  }
  const offsetNs = options.offset === undefined ? 0n : offsetOf(options.offset, finest);
  const offsetMs = Number(floorDiv(offsetNs, NS_PER_MS));
  const restNs = offsetNs - BigInt(offsetMs) * NS_PER_MS;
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

  const startOf = (day: number): number => startOfDay(zone, day * DAY_MS + offsetMs);

  /** In nanoseconds: the bar or, for bars that are shorter than a day, the day. */
  function periodOf(key: bigint): Bar {
    const ms = Number(floorDiv(key * tick - restNs, NS_PER_MS));
    let day = Math.floor((ms + zone(ms) - offsetMs) / DAY_MS);
    // Where clocks go back across the start of a day, that day goes on. Where they skip it, the day starts late.
    if (startOf(day + 1) <= ms) day++;
    else if (startOf(day) > ms) day--;
    const startMs = startOf(firstDay(day, 0));
    if (!Number.isSafeInteger(startMs)) throw invalid(`The index value ${key} lies outside the calendar.`);
    const next = firstDay(day, 1);
    const end = Number.isSafeInteger(next * DAY_MS) ? BigInt(startOf(next)) * NS_PER_MS + restNs : NEVER;
    return { start: BigInt(startMs) * NS_PER_MS + restNs, end };
  }

  // A bar that is closed at its end holds the values of one that is closed at its start, each one tick later.
  const shift = options.closed === "end" ? 1n : 0n;
  let period: Bar | undefined;
  function barOf(key: bigint): Bar & { runEnd: bigint } {
    const ns = (key - shift) * tick;
    if (!period || ns < period.start || ns >= period.end) period = periodOf(key - shift);
    const start = lengthNs ? period.start + floorDiv(ns - period.start, lengthNs) * lengthNs : period.start;
    const end = lengthNs && start + lengthNs < period.end ? start + lengthNs : period.end;
    return {
      start: floorDiv(start, tick) + shift,
      end: ceilDiv(end, tick) + shift,
      runEnd: ceilDiv(period.end, tick) + shift,
    };
  }
  return {
    type: DataType.isTimestamp(index) ? new Timestamp(index.unit, timeZone ?? index.timezone) : index,
    longest: (lengthNs || BigInt(count * MOST_DAYS[unit]! + 1) * NS_PER_DAY) / tick,
    barOf,
    isNamedByStart: options.label !== "end" && shift === 0n,
    labelOf: (start) => (options.label === "end" ? barOf(start).end : start) - shift,
  };
}

/** In nanoseconds, of which it must be a multiple of `finest`. */
function offsetOf(text: string, finest: bigint): bigint {
  if (!/^[+-]?(\d{1,18}(ns|us|ms|s|m|h|d)){1,7}$/.test(text))
    throw invalid(`\`offset\` is ${quote(text)}. Give numbers with ns, us, ms, s, m, h or d, such as "6h" or "9h30m".`);
  const parts = [...text.matchAll(/(\d+)(\D+)/g)].map(
    ([, digits, unit]) => BigInt(digits!) * (NS_OF[unit!] ?? NS_PER_DAY),
  );
  const size = parts.reduce((a, b) => a + b);
  if (size > 366n * NS_PER_DAY || size % finest !== 0n)
    throw invalid(`\`offset\` is ${quote(text)}, which is ${size % finest ? "finer than the index" : "over a year"}.`);
  return text.startsWith("-") ? -size : size;
}
