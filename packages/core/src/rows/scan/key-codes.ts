// The parts of the key of a segment's groups, each as a small number for each row.
import { DataType } from "apache-arrow";
import { loadKernels } from "../../base/kernels/kernels.ts";
import { type Allocate, type Workspace, withRoom } from "../../base/memory.ts";
import { COST } from "../../base/pace.ts";
import { codesOf, encodeCells } from "../columns/codes.ts";
import { type Column, nullColumn, viewAs } from "../columns/column.ts";
import { concatColumns } from "../columns/gather.ts";
import { Interner } from "../columns/interner.ts";
import { hasMoreValuesThan } from "../columns/repeats.ts";
import { countBefore, countOf, lookUp, type Rows, type Stripe } from "../columns/rows.ts";
import { layoutOf, valueType } from "../columns/types.ts";
import type { Bars } from "../compute/bars/bars.ts";
import { LEAST_START, startsColumn } from "../compute/bars/labels.ts";
import type { ColumnReader, SortedKeys } from "./column-reader.ts";

/** Equal values have equal codes. */
export interface KeyCodes {
  /** By their codes, in memory of their own. */
  readonly values: Column;
  /** Whether each is known to be some row's. */
  readonly usesEveryCode: boolean;
  codes(stripe: Stripe, allocate: Allocate): Int32Array;
}

/** As many as the kernels' dictionary takes. */
const MAX_CODES = 2 ** 17;
const MOST_KEY = 2n ** 63n - 1n;

/** The index is sorted, so a long bar's end is searched for, and the rows in between are never looked at. */
export async function barCodes(bars: Bars, keys: SortedKeys, rows: Rows, { pace }: Workspace): Promise<KeyCodes> {
  const kernels = loadKernels();
  /** The two halves of each bar's start, and where it begins among the rows. */
  let [starts, firsts] = [new Int32Array(0), new Int32Array(0)];
  let count = 0;
  const rounds = pace.counter(10 * COST.value);
  for (let at = 0; at < countOf(rows); ) {
    if (rounds.isDue()) await rounds.pause();
    const row = rows.picks?.[at] ?? rows.start + at;
    const near = keys.from(row);
    const { start, end, runEnd } = bars.barOf(near[0]!);
    const isInRange = start >= LEAST_START;
    // Where more bars of its length start among these keys, the kernel finds them all.
    const isRun = near.at(-1)! >= end && end < runEnd && isInRange;
    kernels.put(kernels.INPUT, isRun ? near : near.subarray(0, 1));
    const found = isRun
      ? kernels.findBars(near.length, start, end - start, runEnd > MOST_KEY ? MOST_KEY : runEnd - 1n)
      : kernels.findBars(1, isInRange ? start : LEAST_START, -1n, MOST_KEY);
    const ownStarts = viewAs(Int32Array, kernels.get(kernels.OUTPUT, 8 * found));
    const ownRows = viewAs(Int32Array, kernels.get(kernels.ROWS, 4 * found));
    const lastEnd = isRun ? bars.barOf(near[ownRows[found - 1]!]!).end : end;
    [starts, firsts] = [withRoom(starts, 2 * (count + found)), withRoom(firsts, count + found + 1)];
    for (let bar = 0; bar < found; bar++) {
      const first = countBefore(rows, row + ownRows[bar]!);
      // A bar may have no row that is picked.
      if (count > 0 && firsts[count - 1] === first) count--;
      starts[2 * count] = ownStarts[2 * bar]!;
      starts[2 * count + 1] = ownStarts[2 * bar + 1]!;
      firsts[count++] = first;
    }
    at = Math.max(countBefore(rows, keys.firstReaching(lastEnd)), at + 1);
    if (firsts[count - 1] === at) count--;
    firsts[count] = at;
  }
  let bar = 0;
  return {
    values: startsColumn(new BigInt64Array(starts.slice(0, 2 * count).buffer)),
    usesEveryCode: true,
    codes(stripe, allocate) {
      const codes = viewAs(Int32Array, allocate(4 * countOf(stripe)));
      for (let at = 0; at < codes.length; at = firsts[bar + 1]! - stripe.at) {
        while (firsts[bar + 1]! <= stripe.at + at) bar++;
        codes.fill(bar, at, firsts[bar + 1]! - stripe.at);
      }
      return codes;
    },
  };
}

/** The column itself, if it has too many distinct values for a table that stays in the processor's cache. */
export async function columnCodes(reader: ColumnReader, rows: Rows, workspace: Workspace): Promise<KeyCodes | Column> {
  const { packed } = reader;
  const { allocate, pace } = workspace;
  if (packed?.dictionary && packed.hasDistinctEntries) {
    const { dictionary } = packed;
    return {
      values: withNull(dictionary, packed.hasNulls),
      usesEveryCode: countOf(rows) === packed.length,
      codes: (stripe, room) => packed.codes(stripe, dictionary.length, room),
    };
  }
  await pace.before(countOf(rows) * 2 * COST.key);
  const column = reader.readAsStored(rows, allocate);
  const isHashed = ["bytes", "fixed"].includes(layoutOf(column.type));
  if (isHashed && hasMoreValuesThan(MAX_CODES, column, allocate)) return column;
  const coded = isHashed ? encodeCells(column, Infinity, allocate) : codesOf(column, allocate);
  if (!coded) return column;
  const { codes, dictionary } = coded;
  const isDictionary = DataType.isDictionary(column.type);
  let values = withNull(dictionary, column.nullCount > 0 && (isHashed || isDictionary));
  // Entries that belong in one group get one code: repeats, nulls, both zeros, and every NaN.
  if (isDictionary || DataType.isFloat(column.type)) {
    const interner = new Interner();
    const ids = await interner.internInSteps(values, pace);
    values = await interner.valuesInSteps(valueType(column.type), pace);
    if (interner.size < ids.length) lookUp(ids, codes, codes);
  }
  return {
    values,
    usesEveryCode: !isDictionary,
    codes: (stripe) => codes.subarray(stripe.at, stripe.at + countOf(stripe)),
  };
}

/** A copy. */
function withNull(dictionary: Column, hasNull: boolean): Column {
  return concatColumns([dictionary, nullColumn(dictionary.type, Number(hasNull))]);
}
