// Round places along an axis, with their labels.
import { ceilDiv, formatIso, NS_PER_MS, zoneNamed } from "@firn/core/time";
import { TimestampNanosecond } from "apache-arrow";
import { tickStep, ticks } from "d3-array";
import { utcTicks } from "d3-time";
import type { Chart, Extent } from "./chart.ts";

export interface Tick {
  /** From 0 to 1. */
  readonly at: number;
  readonly label: string;
}

const SECOND_NS = 1e9;
/** A label leaves out the first of these that all its neighbours end in too. */
const ROUND_ENDINGS = ["-01-01 00:00:00", "-01 00:00:00", " 00:00:00", ":00"];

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
  // Tenths keep the widest span finite.
  const values = ticks(least / 10, most / 10, count).map((tenth) => tenth * 10);
  const at = (value: number): Tick => ({ at: heightOf(chart, value), label: valueLabel(value, digitsFor(chart)) });
  return (least < most && values.length > 0 ? values : [least]).map(at);
}

/** As many as fit a width of so many characters. Times are as the clocks of the index's zone show them. */
export function indexTicks(extent: Extent, characters: number): Tick[] {
  for (let count = Math.floor(characters / 8); ; count--) {
    const found = ticksOf(extent, Math.max(count, 1));
    const fits = found.every(({ at, label }, n) => n === 0 || (at - found[n - 1]!.at) * characters >= label.length + 3);
    if (fits || count <= 1) return found;
  }
}

function ticksOf({ from, to, isTime, zone }: Extent, count: number): Tick[] {
  const offsetAt = (ns: bigint): bigint => (isTime ? BigInt(zoneNamed(zone)(Number(ns / NS_PER_MS))) * NS_PER_MS : 0n);
  const span = Number(to - from);
  const start = from + offsetAt(from);
  const inside = roundPlaces(start, to + offsetAt(to), count, isTime && span / count >= SECOND_NS)
    .map((place) => ({ place, instant: place - offsetAt(place - offsetAt(from)) }))
    .filter(({ instant }) => instant >= from && instant <= to);
  const places = inside.length > 0 ? inside : [{ place: start, instant: from }];
  const labels = places.map(({ place }) =>
    isTime ? formatIso(place, new TimestampNanosecond()).replace("T", " ") : place.toLocaleString("en-US"),
  );
  const ending = ROUND_ENDINGS.find((each) => labels.every((label) => label.endsWith(each)));
  return places.map(({ instant }, n) => ({
    at: span === 0 ? 0.5 : Number(instant - from) / span,
    label: labels[n]!.slice(0, ending ? -ending.length : undefined),
  }));
}

/** Some may lie beyond the end. A double cannot hold every index value, so only the step is found as one. */
function roundPlaces(start: bigint, end: bigint, count: number, byCalendar: boolean): bigint[] {
  const date = (ns: bigint): Date => new Date(Number(ns / NS_PER_MS));
  if (byCalendar) return utcTicks(date(start), date(end), count).map((tick) => BigInt(tick.getTime()) * NS_PER_MS);
  const step = BigInt(tickStep(0, Math.max(Number(end - start), count), count));
  return Array.from({ length: 2 * count + 1 }, (_, at) => (ceilDiv(start, step) + BigInt(at)) * step);
}
