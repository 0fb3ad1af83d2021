// What a ref says about each of its version keys, so that a reader knows which ones to fetch.

import { compare, sum } from "../../base/lists.ts";
import { int, nullable, type Shape, type Shaped, struct, text } from "../../rows/codec/record/shapes.ts";
import { type Entry, entryBytes, rewritesOf } from "./log.ts";

export interface Bounds<T> {
  readonly min: T;
  readonly max: T;
}

const bounds = <T>(shape: Shape<T>): Shape<Bounds<T> | null> => nullable(struct({ min: shape, max: shape }));

export const SPAN = struct({
  name: text,
  entries: int,
  /** An estimate, which decides what is merged. */
  bytes: int,
  firstSequence: int,
  lastSequence: int,
  leastTimeMs: int,
  leastKnownAtMs: int,
  issued: bounds(int),
  /** Versions that it tombstones one by one, rewrites or undeletes. */
  amended: bounds(int),
  consumed: bounds(text),
});
/** A span may be of no version key, and then holds its entries itself: in a reader's view, and in a pin of a branch. */
export type Span = Shaped<typeof SPAN> & { readonly unwritten?: readonly Entry[] };

export function spanOf(name: string, entries: readonly Entry[]): Span {
  return {
    name,
    entries: entries.length,
    bytes: sum(entries, entryBytes),
    firstSequence: entries[0]!.sequence,
    lastSequence: entries.at(-1)!.sequence,
    leastTimeMs: boundsOf(entries.map(({ timeMs }) => timeMs))!.min,
    leastKnownAtMs: boundsOf(entries.map(({ knownAtMs }) => knownAtMs))!.min,
    issued: boundsOf(entries.flatMap(({ issued }) => (issued ? [issued.version] : []))),
    amended: boundsOf(
      entries.flatMap((entry) => [
        ...entry.tombstones,
        ...rewritesOf(entry).map(({ version }) => version),
        ...(entry.revivedFrom === null ? [] : [entry.revivedFrom, entry.latest!]),
      ]),
    ),
    consumed: boundsOf(entries.flatMap(({ consumed }) => consumed)),
  };
}

export function within<T extends number | string>(range: Bounds<T> | null, value: T): boolean {
  return range !== null && range.min <= value && value <= range.max;
}

function boundsOf<T extends number | string>(values: readonly T[]): Bounds<T> | null {
  const sorted = values.toSorted(compare);
  return sorted.length === 0 ? null : { min: sorted[0]!, max: sorted.at(-1)! };
}
