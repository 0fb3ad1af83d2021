import { Int32 } from "apache-arrow";
import { checkLimit } from "../../../base/limits.ts";
import { COST, type Pace } from "../../../base/pace.ts";
import { bytesOf, type Column, makeColumn, viewAs } from "../../columns/column.ts";
import { countingUp } from "../../columns/rows.ts";
import { type CodedPart, orderOfGroups } from "../group-keys.ts";
import type { Bars } from "./bars.ts";
import { startsColumn } from "./labels.ts";

/** Some bars of one zone, each with the group before it in its series. */
export interface EmptyBars {
  readonly bars: Bars;
  readonly starts: Column;
  readonly after: Int32Array;
}

const BARS_AT_ONCE = 4096;

/** Takes each group's bar and series. It gives the bars that a series lacks between two that it has. */
export async function* emptyBars(
  ofGroups: CodedPart,
  series: Int32Array,
  barsOf: (group: number) => Bars,
  pace: Pace,
): AsyncGenerator<EmptyBars> {
  const numbers = makeColumn(new Int32(), series.length, { values: bytesOf(countingUp(series.length)) });
  const order = await orderOfGroups([{ values: numbers, codes: series }, ofGroups], pace);
  const distinct = viewAs(BigInt64Array, ofGroups.values.values);
  const startOf = (group: number): bigint => distinct[ofGroups.codes[group]!]!;
  const gaps: { after: number; from: bigint; to: bigint }[] = [];
  let atLeast = 0;
  await pace.inParts(order.length - 1, COST.value, (first, end) => {
    for (let at = first; at < end; at++) {
      const [after, next] = [order[at]!, order[at + 1]!];
      const [from, to] = [barsOf(after).barOf(startOf(after)).end, startOf(next)];
      if (series[after] !== series[next] || from >= to) continue;
      gaps.push({ after, from, to });
      atLeast += Number((to - from) / barsOf(after).longest);
    }
  });
  const check = (count: number): void => checkLimit("emptyBars", count, "or more empty bars", "Use longer bars.");
  check(atLeast);

  let count = 0;
  const [starts, groups]: [bigint[], number[]] = [[], []];
  const taken = (bars: Bars): EmptyBars => ({
    bars,
    starts: startsColumn(BigInt64Array.from(starts.splice(0))),
    after: Int32Array.from(groups.splice(0)),
  });
  for (const [at, { after, from, to }] of gaps.entries()) {
    const bars = barsOf(after);
    for (let start = from; start < to; start = bars.barOf(start).end) {
      check(++count);
      starts.push(start);
      if (groups.push(after) === BARS_AT_ONCE) yield taken(bars);
    }
    if (at + 1 === gaps.length || barsOf(gaps[at + 1]!.after) !== bars) yield taken(bars);
  }
}
