// A bar is known by its start, in 64 bits. The one that starts below that range has the least value in its place.
import { Int64 } from "apache-arrow";
import { buildColumn } from "../../columns/build.ts";
import { bytesOf, type Column, makeColumn, viewAs } from "../../columns/column.ts";
import { widthOf } from "../../columns/types.ts";
import { Ticks } from "../../columns/write-fixed.ts";
import type { Bars } from "./bars.ts";

export const LEAST_START = -(2n ** 63n);

export function startsColumn(starts: BigInt64Array): Column {
  return makeColumn(new Int64(), starts.length, { values: bytesOf(starts) });
}

/** The index values that name bars. In a panel, `barsAt` may give each of them another zone than `bars` has. */
export function labelsOf({ type, isNamedByStart }: Bars, column: Column, barsAt: (at: number) => Bars): Column {
  const starts = viewAs(BigInt64Array, column.values);
  if (isNamedByStart && widthOf(type) === 8 && !starts.includes(LEAST_START)) return { ...column, type };
  const labels = Array.from(starts, (start, at) => {
    const bars = barsAt(at);
    return new Ticks(bars.labelOf(start === LEAST_START ? bars.barOf(start).start : start));
  });
  return buildColumn(type, labels);
}
