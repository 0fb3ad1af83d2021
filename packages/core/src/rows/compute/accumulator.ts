import { Float64, Int64 } from "apache-arrow";
import { type Allocate, type Numbers, withRoom, withRoomInSteps } from "../../base/memory.ts";
import type { Pace } from "../../base/pace.ts";
import { bitmapBytes, getBit, setBit } from "../columns/bits.ts";
import { bytesOf, type Column, makeColumn } from "../columns/column.ts";

/** `second` has the weights, or the index. */
export type Add = (
  column: Column,
  groups: Int32Array,
  groupCount: number,
  more: { second: Column | undefined; allocate: Allocate },
) => void;

/**
 * One aggregate function, for rows that are not null. In each method, `groups` has the group of each row or of each
 * group of a state, and all are below `groupCount`.
 */
export interface Accumulator<State> {
  /** All that it keeps for each group. */
  readonly tallies: readonly Tally<Numbers>[];
  /** It keeps nothing of the columns, nor of what it allocates. */
  add: Add;
  /** Plain data, which an accumulator of the same kind can merge on any thread. */
  state(groupCount: number): State;
  /** Takes in the state of later rows. */
  merge(state: State, groups: Int32Array, groupCount: number, pace: Pace): void | Promise<void>;
  /** Takes in later rows themselves, between states. By default `add` does. */
  mergeRows?: Add;
  /** Makes room for the rows that `mergeRows` is about to get, where that may take long. */
  reserve?(rows: Column, pace: Pace): Promise<void>;
  /** For each row that `mergeRows` gets, if it keeps something of most of them. */
  readonly keepCost?: number;
  /** For each row behind a state, if the state grows with the rows. */
  readonly mergeCost?: number;
  /** Long work that comes after the last merge, and before `finish`. */
  afterMerges?(groupCount: number, pace: Pace): Promise<void>;
  /** The results of these groups, some of which may have had no row. Its tallies have room for them. */
  finish(groups: Int32Array): Column;
}

export type Picking = "first" | "last" | "min" | "max";
export type Picker = Pick<Accumulator<never>, "tallies" | "add" | "finish">;

/** Some numbers for each group. */
export class Tally<T extends Numbers = Float64Array> {
  cells: T;
  readonly #width: number;

  constructor(Class: new (length: number) => T, width = 1) {
    this.cells = new Class(0);
    this.#width = width;
  }

  roomFor(groupCount: number): T {
    this.cells = withRoom(this.cells, groupCount * this.#width);
    return this.cells;
  }

  /** The same, a part at a time, so that the event loop can turn. */
  async reserve(groupCount: number, pace: Pace): Promise<void> {
    this.cells = await withRoomInSteps(this.cells, groupCount * this.#width, pace);
  }

  /** A bit for each of these groups, which is set if its first number is at least `least`. */
  reaching(groups: Int32Array, least: number): Uint8Array {
    const bits = new Uint8Array(bitmapBytes(groups.length));
    for (let at = 0; at < groups.length; at++) if (this.cells[groups[at]! * this.#width]! >= least) setBit(bits, at);
    return bits;
  }
}

/** With a value for each group whose bit is set. */
export function doublesColumn(groups: Int32Array, validity: Uint8Array, value: (group: number) => number): Column {
  const values = new Float64Array(groups.length);
  for (let at = 0; at < groups.length; at++) if (getBit(validity, at)) values[at] = value(groups[at]!);
  return makeColumn(new Float64(), groups.length, { validity, values: bytesOf(values) });
}

export function countsColumn(groups: Int32Array, counts: Float64Array): Column {
  const words = new Int32Array(2 * groups.length);
  for (let at = 0; at < groups.length; at++) {
    words[2 * at] = counts[groups[at]!]!;
    words[2 * at + 1] = counts[groups[at]!]! / 2 ** 32;
  }
  return makeColumn(new Int64(), groups.length, { values: bytesOf(words) });
}
