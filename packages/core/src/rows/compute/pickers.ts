// The aggregates that pick one of a group's values. Of equal values, the earliest is picked.
import { DataType, Int64, Type } from "apache-arrow";
import { fresh } from "../../base/memory.ts";
import { bytesOf, type Column, copyColumn, isValid, makeColumn, nullColumn } from "../columns/column.ts";
import { concatColumns, gather } from "../columns/gather.ts";
import { holdsIntegers, isUnsigned, wordsOf } from "../columns/numbers.ts";
import { comparatorOf } from "../columns/order.ts";
import { doublesOf } from "../columns/read-values.ts";
import { countingUp, lookUp, takeAt } from "../columns/rows.ts";
import { Selection } from "../columns/selection.ts";
import { containsType, widthOf } from "../columns/types.ts";
import type { Accumulator } from "./accumulator.ts";
import { Tally } from "./accumulator.ts";
import { pickDoubles, pickEnds, pickIntegers } from "./loops.ts";

type Picking = "first" | "last" | "min" | "max";
type Picker = Pick<Accumulator<never>, "tallies" | "add" | "finish">;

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
    add(column, groups, groupCount) {
      const picks = { words: picked.roomFor(groupCount), isSet: isSet.roomFor(groupCount) };
      const words = wordsOf(column);
      const direction = fn === "min" ? -1 : 1;
      if (comparesFloats) pickDoubles(picks, best.roomFor(groupCount), groups, words, doublesOf(column), direction);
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

/** Rows that were picked together, each for one of `groups`. `standing` counts those that no later one has replaced. */
interface Piece {
  readonly column: Column;
  readonly groups: Int32Array;
  standing: number;
}

/** Keeps each group's row in one of many small pieces, so that no step works on all the groups. */
function rowPicker(type: DataType, fn: Picking): Picker {
  const pieces = new Map<number, Piece>([[0, { column: nullColumn(type, 1), groups: Int32Array.of(), standing: 0 }]]);
  let nextPiece = 1;
  /** For each group, its piece and its row there. Piece 0 has the null of a group without a row. */
  const places = new Tally(Int32Array, 2);
  /** For each group, its best row in the column at hand, plus one. It is all zero between calls. */
  const rivals = new Tally(Int32Array);

  function rowsOf(groups: Int32Array): Column {
    const sources = new Map([[0, 0]]);
    const rows = new Selection();
    for (const group of groups) {
      const piece = places.cells[2 * group]!;
      if (!sources.has(piece)) sources.set(piece, sources.size);
      rows.add(sources.get(piece)!, places.cells[2 * group + 1]!);
    }
    return gather(
      Array.from(sources.keys(), (piece) => pieces.get(piece)!.column),
      rows,
    );
  }

  /** The groups that occur, and the best row of each. */
  function bestOf(column: Column, groups: Int32Array): { column: Column; groups: Int32Array } {
    const beats = rivalryIn(column, fn);
    const best = rivals.cells;
    const seen: number[] = [];
    for (let row = 0; row < groups.length; row++) {
      const group = groups[row]!;
      if (best[group] === 0) seen.push(group);
      else if (!beats(row, best[group]! - 1)) continue;
      best[group] = row + 1;
    }
    const rows = Int32Array.from(seen, (group) => best[group]! - 1);
    for (const group of seen) best[group] = 0;
    return { column: takeAt(column, rows, fresh), groups: Int32Array.from(seen) };
  }

  /** It gives the pieces that had these groups' rows. */
  function keep(column: Column, groups: Int32Array): Set<number> {
    const replaced = new Set<number>();
    for (const [row, group] of groups.entries()) {
      replaced.add(places.cells[2 * group]!);
      pieces.get(places.cells[2 * group]!)!.standing--;
      places.cells[2 * group] = nextPiece;
      places.cells[2 * group + 1] = row;
    }
    pieces.set(nextPiece++, { column: withOwnDictionaries(column), groups, standing: groups.length });
    replaced.delete(0);
    return replaced;
  }

  function dropIfSparse(number: number): void {
    const piece = pieces.get(number)!;
    if (2 * piece.standing > piece.groups.length) return;
    const groups = piece.groups.filter((group) => places.cells[2 * group] === number);
    if (groups.length > 0) keep(rowsOf(groups), groups);
    pieces.delete(number);
  }

  return {
    tallies: [places, rivals],
    add(given, ofRows, groupCount) {
      const isKnown = (group: number): boolean => places.cells[2 * group] !== 0;
      for (const tally of [places, rivals]) tally.roomFor(groupCount);
      let { column, groups } = bestOf(given, ofRows);
      const known = groups.filter(isKnown);
      if (fn === "first" && known.length === groups.length) return;
      if (fn !== "last" && known.length > 0) {
        const both = new Int32Array(known.length + groups.length);
        both.set(known);
        both.set(groups, known.length);
        ({ column, groups } = bestOf(concatColumns([rowsOf(known), column]), both));
      }
      for (const piece of keep(column, groups)) dropIfSparse(piece);
    },
    finish: rowsOf,
  };
}

/** Whether a row is picked before an earlier one. */
function rivalryIn(column: Column, fn: Picking): (row: number, earlier: number) => boolean {
  if (fn === "first" || fn === "last") return () => fn === "last";
  const compare = comparatorOf(column);
  return fn === "min" ? (row, earlier) => compare(row, earlier) < 0 : (row, earlier) => compare(row, earlier) > 0;
}

/** Gathered rows still share the dictionaries inside them, whose memory is only on loan. */
function withOwnDictionaries(column: Column): Column {
  return containsType(column.type, Type.Dictionary) ? copyColumn(column) : column;
}
