// ISO 8601 times, to the nanosecond. `Date.parse` would round them, and read some in the process's zone.
import { DataType, DateUnit } from "apache-arrow";
import { DAY_MS, instantsAt, isRealOffset, parseOffset, startOfDay, type Zone, zoneNamed } from "./zones.ts";

export const NS_PER_MS = 1_000_000n;
export const NS_PER_DAY = BigInt(DAY_MS) * NS_PER_MS;
const NS_PER_SECOND = 1_000_000_000n;
const NS_BY_UNIT = [NS_PER_SECOND, NS_PER_MS, 1000n, 1n];

const ISO =
  /^(\d{4}|[+-]\d{6})(?:-(\d\d)(?:-(\d\d)(?:[Tt ](\d\d)(?::(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?)? ?([Zz]|[+-]\d\d(?::?\d\d)?)?)?)?)?$/;

/** In nanoseconds since 1970. */
export type ParsedTime =
  /** A year, a month or a day. */
  | { readonly kind: "period"; readonly start: bigint; readonly endExclusive: bigint }
  /** A time of day: none where the zone's clocks skip it, and two where they repeat it. */
  | { readonly kind: "instants"; readonly instants: readonly bigint[] };

/** `zone` applies where the text has no offset. */
export function parseIso(text: string, zone: Zone): ParsedTime | undefined {
  const [, year, month, day, hour, minute = "0", second = "0", fraction = "", offset] = ISO.exec(text) ?? [];
  if (year === undefined) return undefined;
  const y = Number(year);
  const m = Number(month ?? 1);
  const d = Number(day ?? 1);
  const dayMs = wallDay(y, m, d);
  if (new Date(dayMs).getUTCMonth() !== m - 1) return undefined;
  if (hour === undefined) {
    const nextMs = day ? dayMs + DAY_MS : month ? wallDay(y, m + 1, 1) : wallDay(y + 1, 1, 1);
    if (Number.isNaN(nextMs)) return undefined;
    const [start, endExclusive] = [dayMs, nextMs].map((ms) => BigInt(startOfDay(zone, ms)) * NS_PER_MS);
    return { kind: "period", start: start!, endExclusive: endExclusive! };
  }
  const offsetMs = offset === undefined ? undefined : parseOffset(offset);
  if (Number(hour) > 23 || Number(minute) > 59 || Number(second) > 59 || !isRealOffset(offset ?? "")) return undefined;
  const wallMs = dayMs + ((Number(hour) * 60 + Number(minute)) * 60 + Number(second)) * 1000;
  const instants = offsetMs === undefined ? instantsAt(zone, wallMs) : [wallMs - offsetMs];
  return { kind: "instants", instants: instants.map((ms) => BigInt(ms) * NS_PER_MS + BigInt(fraction.padEnd(9, "0"))) };
}

/** A time without an offset is in UTC. A day, a month or a year stands for its start or its end. */
export function parseTime(text: string, end: "start" | "end"): Date | undefined {
  const parsed = parseIso(text, zoneNamed("UTC"));
  if (!parsed) return undefined;
  const ns =
    parsed.kind === "instants" ? parsed.instants[0]! : end === "start" ? parsed.start : parsed.endExclusive - 1n;
  return new Date(Number(floorDiv(ns, NS_PER_MS)));
}

/** Months count from 1. `Date.UTC` would take the years 0 to 99 for 1900 to 1999. */
export function wallDay(year: number, month: number, day: number): number {
  return new Date(0).setUTCFullYear(year, month - 1, day);
}

export function isInstant(type: DataType): boolean {
  return DataType.isTimestamp(type) || DataType.isDate(type);
}

export function hasUnit(type: DataType): boolean {
  return isInstant(type) || DataType.isTime(type) || DataType.isDuration(type);
}

/** The nanoseconds in one unit of a timestamp, date, time or duration. */
export function nsPerTick(type: DataType): bigint {
  if (DataType.isDate(type)) return type.unit === DateUnit.DAY ? NS_PER_DAY : NS_PER_MS;
  const isScaled = DataType.isTimestamp(type) || DataType.isTime(type) || DataType.isDuration(type);
  return isScaled ? NS_BY_UNIT[type.unit]! : 1n;
}

export function zoneNameOf(type: DataType): string | undefined {
  return (DataType.isTimestamp(type) && type.timezone) || undefined;
}

export function floorDiv(a: bigint, b: bigint): bigint {
  return a >= 0n ? a / b : -((b - 1n - a) / b);
}

export function ceilDiv(a: bigint, b: bigint): bigint {
  return -floorDiv(-a, b);
}

/** ISO 8601 has no seconds in an offset, and local mean times do. Those times are given in UTC. */
export function isoOffsetMs(zone: Zone, instantMs: number): number {
  const offsetMs = zone(instantMs);
  return offsetMs % 60_000 === 0 ? offsetMs : 0;
}

/** Times that follow each other tend to be of one day, and spelling a date is slow. */
let lastDay = { days: Number.NaN, text: "" };

/** A timestamp or a date as text that reads back to the same value: in its zone, with the offset, if it has one. */
export function formatIso(ticks: bigint, type: DataType): string {
  const ns = ticks * nsPerTick(type);
  const seconds = floorDiv(ns, NS_PER_SECOND);
  const instantMs = Number(seconds) * 1000;
  if (Math.abs(instantMs) > 8.64e15 - DAY_MS) return String(ticks);
  const zoneName = zoneNameOf(type);
  const offsetMs = isoOffsetMs(zoneNamed(zoneName), instantMs);
  const days = Math.floor((instantMs + offsetMs) / DAY_MS);
  if (days !== lastDay.days) lastDay = { days, text: new Date(days * DAY_MS).toISOString().slice(0, -14) };
  if (DataType.isDate(type) && ns % NS_PER_DAY === 0n) return lastDay.text;
  const ofDay = (instantMs + offsetMs - days * DAY_MS) / 1000;
  const clock = `${hoursAndMinutes(Math.floor(ofDay / 60))}:${padded(ofDay % 60, 2)}`;
  const wall = `${lastDay.text}T${clock}${fractionOf(Number(ns - seconds * NS_PER_SECOND))}`;
  if (!zoneName) return wall;
  return offsetMs === 0
    ? `${wall}Z`
    : `${wall}${offsetMs < 0 ? "-" : "+"}${hoursAndMinutes(Math.abs(offsetMs) / 60_000)}`;
}

function padded(value: number, digits: number): string {
  return String(value).padStart(digits, "0");
}

function hoursAndMinutes(minutes: number): string {
  return `${padded(Math.floor(minutes / 60), 2)}:${padded(minutes % 60, 2)}`;
}

function fractionOf(ns: number): string {
  if (ns === 0) return "";
  return `.${ns % 1000 ? padded(ns, 9) : ns % 1e6 ? padded(ns / 1000, 6) : padded(ns / 1e6, 3)}`;
}
