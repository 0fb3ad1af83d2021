// The aggregates that pick one of a group's values. Of equal values, the earliest is picked.
import { DataType, Int64 } from "apache-arrow";
import { loadKernels, MIN_KERNEL_ROWS, STRIPE_ROWS } from "../../base/kernels/kernels.ts";
import type { Allocate } from "../../base/memory.ts";
import { fresh } from "../../base/memory.ts";
import { bytesOf, type Column, isValid, makeColumn, viewAs } from "../columns/column.ts";
import { holdsIntegers, isUnsigned, wordsOf } from "../columns/numbers.ts";
import { doublesOf } from "../columns/read-values.ts";
import { countingUp, lookUp, takeAt } from "../columns/rows.ts";
import { widthOf } from "../columns/types.ts";
import type { Accumulator, Picker, Picking } from "./accumulator.ts";
import { Tally } from "./accumulator.ts";
import { pickDoubles, pickEnds, pickIntegers } from "./loops.ts";
import { rowPicker } from "./row-picker.ts";

const WORDS = new Int64();

export function picker(type: DataType, fn: Picking): Picker {
  return holdsIntegers(type) || DataType.isFloat(type) ? numberPicker(type, fn) : rowPicker(type, fn);
}

/**
 * `first` or `last` by the index, which ascends within the rows behind each state, but not from one state to the next.
 * Among rows with one index value, the order of the states decides.
 */
export function endPicker(
  type: DataType,
  indexType: DataType,
  fn: "first" | "last",
): Accumulator<{ values: Column; keys: Column }> {
  const [values, keys] = [picker(type, fn), picker(indexType, fn)];
  const winners = picker(type, "last");
  const winningKeys = new Tally(Float64Array, 3);
  function merge(state: { values: Column; keys: Column }, groups: Int32Array, groupCount: number): void {
    // Each is whether the group has a key, and that key's high and low half.
    const cells = winningKeys.roomFor(groupCount);
    const words = wordsOf(state.keys);
    const won = new Int32Array(groups.length);
    let count = 0;
    for (let row = 0; row < groups.length; row++) {
      if (!isValid(state.keys, row)) continue;
      const at = 3 * groups[row]!;
      const high = isUnsigned(indexType) ? words[2 * row + 1]! >>> 0 : words[2 * row + 1]!;
      const low = words[2 * row]! >>> 0;
      const isEarlier = high === cells[at + 1] ? low < cells[at + 2]! : high < cells[at + 1]!;
      if (cells[at] === 1 && isEarlier !== (fn === "first")) continue;
      cells[at] = 1;
      cells[at + 1] = high;
      cells[at + 2] = low;
      won[count++] = row;
    }
    const rows = won.subarray(0, count);
    const more = { second: undefined, allocate: fresh };
    if (count > 0) winners.add(takeAt(state.values, rows, fresh), lookUp(groups, rows), groupCount, more);
  }
  return {
    tallies: [winningKeys, ...winners.tallies],
    add(column, groups, groupCount, more) {
      values.add(column, groups, groupCount, more);
      keys.add(more.second!, groups, groupCount, more);
    },
    state: (groupCount) => ({ values: picksOf(values, groupCount), keys: picksOf(keys, groupCount) }),
    merge,
    mergeRows: (column, groups, groupCount, { second }) => merge({ values: column, keys: second! }, groups, groupCount),
    finish: winners.finish,
  };
}

/** Those of all the groups. */
export function picksOf({ tallies, finish }: Picker, groupCount: number): Column {
  for (const tally of tallies) tally.roomFor(groupCount);
  return finish(countingUp(groupCount));
}

/** Keeps each group's value as 64 bits. */
function numberPicker(type: DataType, fn: Picking): Picker {
  const [picked, isSet, best] = [new Tally(Int32Array, 2), new Tally(Uint8Array), new Tally(Float64Array)];
  const comparesFloats = DataType.isFloat(type) && (fn === "min" || fn === "max");
  return {
    tallies: comparesFloats ? [picked, isSet, best] : [picked, isSet],
    add(given, ofRows, groupCount, { allocate }) {
      const rows = bestOfRuns(given, ofRows, fn, allocate);
      const [column, groups] = rows ? [takeAt(given, rows, allocate), lookUp(ofRows, rows)] : [given, ofRows];
      const picks = { words: picked.roomFor(groupCount), isSet: isSet.roomFor(groupCount) };
      const words = wordsOf(column, allocate);
      const direction = fn === "min" ? -1 : 1;
      if (comparesFloats)
        pickDoubles(picks, best.roomFor(groupCount), groups, words, doublesOf(column, allocate), direction);
      else if (fn === "first" || fn === "last") pickEnds(picks, groups, words, fn === "last");
      else pickIntegers(picks, groups, words, isUnsigned(type), direction);
    },
    finish(groups) {
      const width = widthOf(type);
      const { values: words } = takeAt(makeColumn(WORDS, 0, { values: bytesOf(picked.cells) }), groups, fresh);
      const values = width === 8 ? words : new Uint8Array(groups.length * width);
      for (let row = 0; width < 8 && row < groups.length; row++)
        for (let byte = 0; byte < width; byte++) values[row * width + byte] = words[8 * row + byte]!;
      return makeColumn(type, groups.length, { validity: isSet.reaching(groups, 1), values });
    },
  };
}

/** A time bar's rows follow one another. Where rows seem to, a kernel first leaves only the best of each run. */
function bestOfRuns(column: Column, groups: Int32Array, fn: Picking, allocate: Allocate): Int32Array | undefined {
  const rows = groups.length;
  if (rows < MIN_KERNEL_ROWS || rows > STRIPE_ROWS) return undefined;
  if (groups[0] !== groups[1] && groups[rows >> 1] !== groups[(rows >> 1) + 1]) return undefined;
  const kernels = loadKernels();
  const isFloat = DataType.isFloat(column.type);
  const isEnd = fn === "first" || fn === "last";
  if (!isEnd) kernels.put(kernels.INPUT, isFloat ? doublesOf(column, allocate) : wordsOf(column, allocate));
  kernels.put(kernels.CODES, groups);
  const flipped = (isUnsigned(column.type) ? -(2n ** 63n) : 0n) ^ (fn === "min" ? -1n : 0n);
  const runs = isEnd
    ? kernels.endsOfRuns(rows, fn === "last")
    : isFloat
      ? kernels.greatestDoubleOfRuns(rows, fn === "min" ? -1 : 1)
      : kernels.greatestIntegerOfRuns(rows, flipped);
  return viewAs(Int32Array, kernels.get(kernels.ROWS, 4 * runs)).slice();
}
