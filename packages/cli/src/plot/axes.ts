// Round places along an axis, with their labels.
import { ceilDiv, formatIso, NS_PER_MS, wallDay } from "@firn/core/time/iso";
import { DAY_MS, zoneNamed } from "@firn/core/time/zones";
import { TimestampNanosecond } from "apache-arrow";
import type { Chart, Extent } from "./chart.ts";

export interface Tick {
  /** From 0 to 1. */
  readonly at: number;
  readonly label: string;
}

const SECOND_NS = 1e9;
const DAY_NS = DAY_MS * 1e6;
const CLOCK_STEPS = [
  1, 2, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400, 172_800, 604_800, 1_209_600,
];

/** The least of 1, 2, 5, 10, 20 and so on that is at least `rough`. */
function roundStep(rough: number): number {
  const power = 10 ** Math.floor(Math.log10(rough));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= rough) ?? rough;
}

/** Where a value lies, from 0 at the least to 1 at the greatest. The halves keep the widest span finite. */
export function heightOf({ least, most }: Chart, value: number): number {
  return least === most ? 0.5 : (value / 2 - least / 2) / (most / 2 - least / 2 || 1);
}

export function valueLabel(value: number, digits = 6): string {
  const size = Math.abs(value);
  if (size !== 0 && (size >= 1e12 || size < 1e-4)) return Number(value.toPrecision(digits)).toExponential();
  return (value + 0).toLocaleString("en-US", {
    maximumSignificantDigits: Math.max(digits, Math.trunc(size).toString().length),
  });
}

/** Enough digits to tell apart the values of a chart. */
export function digitsFor({ least, most }: Chart): number {
  const closeness = Math.max(Math.abs(least), Math.abs(most)) / (most - least);
  return least === most ? 15 : Math.min(Math.max(Math.ceil(Math.log10(closeness)), 0) + 4, 15);
}

export function valueTicks(chart: Chart, count: number): Tick[] {
  const { least, most } = chart;
  const step = roundStep(most / count - least / count);
  if (!(step > 0)) return [{ at: heightOf(chart, least), label: valueLabel(least, 15) }];
  const values = Array.from({ length: count + 1 }, (_, at) => (Math.ceil(least / step) + at) * step);
  return values
    .filter((value) => value <= most)
    .map((value) => ({ at: heightOf(chart, value), label: valueLabel(value, digitsFor(chart)) }));
}

/** As many as fit a width of so many characters. Times are as the clocks of the index's zone show them. */
export function indexTicks(extent: Extent, characters: number): Tick[] {
  for (let count = Math.floor(characters / 8); ; count--) {
    const ticks = ticksOf(extent, Math.max(count, 1));
    const fits = ticks.every(({ at, label }, n) => n === 0 || (at - ticks[n - 1]!.at) * characters >= label.length + 3);
    if (fits || count <= 1) return ticks;
  }
}

function ticksOf({ from, to, isTime, zone }: Extent, count: number): Tick[] {
  const wall = (ns: bigint): bigint => (isTime ? ns + BigInt(zoneNamed(zone)(Number(ns / NS_PER_MS))) * NS_PER_MS : ns);
  const [start, span] = [wall(from), Number(to - from)];
  const rough = Math.max(span / count, 1);
  const multiples = (step: number): bigint[] =>
    Array.from({ length: count + 1 }, (_, at) => (ceilDiv(start, BigInt(step)) + BigInt(at)) * BigInt(step));
  const ticks = (places: bigint[], label: (place: bigint) => string): Tick[] => {
    const placed = places.map((place) => {
      const instant = place - (wall(place - (start - from)) - (place - (start - from)));
      return { at: span === 0 ? 0.5 : Number(instant - from) / span, instant, place };
    });
    const inside = placed.filter(({ instant }) => instant >= from && instant <= to);
    return (inside.length > 0 ? inside : [{ at: 0, place: start }]).map(({ at, place }) => ({
      at,
      label: label(place),
    }));
  };
  if (!isTime) return ticks(multiples(roundStep(rough)), (place) => place.toLocaleString("en-US"));

  const iso = (place: bigint): string => formatIso(place, new TimestampNanosecond()).replace("T", " ");
  const step =
    rough < SECOND_NS
      ? roundStep(rough)
      : (CLOCK_STEPS.find((seconds) => seconds * SECOND_NS >= rough) ?? 0) * SECOND_NS;
  if (step > 0)
    return ticks(multiples(step), (place) =>
      iso(place).slice(0, step >= DAY_NS ? -9 : step >= 60 * SECOND_NS ? -3 : undefined),
    );
  const roughMonths = rough / DAY_NS / 30.4;
  const months = [1, 2, 3, 6].find((each) => each >= roughMonths) ?? 12 * Math.max(roundStep(roughMonths / 12), 1);
  const date = new Date(Number(start / NS_PER_MS));
  const first = Math.floor((date.getUTCFullYear() * 12 + date.getUTCMonth()) / months) * months;
  const days = Array.from({ length: count + 2 }, (_, at) => wallDay(0, first + at * months + 1, 1)).filter(
    Number.isFinite,
  );
  return ticks(
    days.map((ms) => BigInt(ms) * NS_PER_MS),
    (place) => iso(place).slice(0, months >= 12 ? -15 : -12),
  );
}
