// Stretches of a chart's axis. Their ends are whole numbers of any size, since a double cannot hold a time in nanoseconds.
import type { Span } from "../../src/wire.ts";

export interface Stretch {
  readonly from: bigint;
  readonly to: bigint;
}

export function stretchOf(span: Partial<Record<keyof Span, string | undefined>>): Stretch | undefined {
  const { from = "", to = "" } = span;
  return [from, to].every((end) => /^-?\d{1,30}$/.test(end)) && BigInt(from) <= BigInt(to)
    ? { from: BigInt(from), to: BigInt(to) }
    : undefined;
}

/** Where a place lies, from 0 at the start to 1 at the end. */
export function shareOf({ from, to }: Stretch, place: bigint): number {
  return Number(place - from) / Math.max(Number(to - from), 1);
}

/** The part between two shares, moved to lie within the `whole`. It is `undefined` once it is all of that. */
export function partOf({ from, to }: Stretch, start: number, end: number, whole: Stretch): Stretch | undefined {
  const size = Number(to - from);
  const length = BigInt(Math.max((end - start > 1 ? Math.ceil : Math.round)((end - start) * size), 2));
  if (length >= whole.to - whole.from) return undefined;
  const wanted = from + BigInt(Math.round(start * size));
  const first = wanted < whole.from ? whole.from : wanted + length > whole.to ? whole.to - length : wanted;
  return { from: first, to: first + length };
}
