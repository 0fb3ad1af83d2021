// Numbers the groups of one segment from 0, in the order that they first appear. A key is some small codes.
import { Int64 } from "apache-arrow";
import { withRoom } from "../../base/memory.ts";
import { expect } from "../columns/buffers.ts";
import { bytesOf, type Column, makeColumn } from "../columns/column.ts";
import { Interner } from "../columns/interner.ts";
import { countingUp, lookUp } from "../columns/rows.ts";

/** With no more possible keys, each has a place in an array, and none is hashed. */
const MAX_TABLE_SIZE = 2 ** 22;

/** Gives each row of a segment the number of its group. */
export interface Numbering {
  /** The groups so far. */
  readonly size: number;
  assign(codes: readonly Int32Array[], groups: Int32Array): Int32Array;
  codesOfGroups(): Int32Array[];
}

/** For a key of one part, each of whose codes occurs: they are the groups already. */
export function ownCodes(size: number): Numbering {
  return { size, assign: ([codes]) => codes!, codesOfGroups: () => [countingUp(size)] };
}

export class Grouper implements Numbering {
  readonly #parts: PartNumbering[];

  /** Each code of a part is less than that part's size. With no part, there is one group. */
  constructor(sizes: readonly number[]) {
    let keys = 1;
    this.#parts = sizes.map((size) => {
      keys *= size;
      return new PartNumbering(size, keys);
    });
  }

  get size(): number {
    return this.#parts.at(-1)?.count ?? 1;
  }

  /** Fills `groups` with each row's group. */
  assign(codes: readonly Int32Array[], groups: Int32Array): Int32Array {
    groups.fill(0);
    for (const [at, part] of this.#parts.entries()) part.refine(groups, codes[at]!);
    return groups;
  }

  /** For each part, the code that each group has. */
  codesOfGroups(): Int32Array[] {
    let ids = countingUp(this.size);
    const codes = this.#parts.toReversed().map((part) => {
      const own = lookUp(part.codes, ids);
      ids = lookUp(part.parents, ids);
      return own;
    });
    return codes.reverse();
  }
}

/** Numbers the pairs of a group so far and one more code. */
class PartNumbering {
  count = 0;
  /** Of each pair. */
  parents = new Int32Array(0);
  codes = new Int32Array(0);
  readonly #size: number;
  /** Each possible pair's number plus one, or else a hash table of those that occur. */
  readonly #known: Int32Array | Interner;

  constructor(size: number, possiblePairs: number) {
    this.#size = size;
    this.#known = possiblePairs <= MAX_TABLE_SIZE ? new Int32Array(possiblePairs) : new Interner();
  }

  refine(groups: Int32Array, codes: Int32Array): void {
    const known = this.#known;
    this.parents = withRoom(this.parents, this.count + groups.length);
    this.codes = withRoom(this.codes, this.count + groups.length);
    if (known instanceof Interner) {
      const ids = known.intern(pairsOf(groups, codes));
      for (let row = 0; row < ids.length; row++) if (ids[row] === this.count) this.#add(groups[row]!, codes[row]!);
      groups.set(ids);
      return;
    }
    for (let row = 0; row < groups.length; ) {
      row = findKnown(known, this.#size, groups, codes, row);
      if (row < groups.length) known[groups[row]! * this.#size + codes[row]!] = this.#add(groups[row]!, codes[row]!);
    }
  }

  #add(parent: number, code: number): number {
    expect(code >= 0 && code < this.#size, "an index lies outside its dictionary");
    this.parents[this.count] = parent;
    this.codes[this.count] = code;
    return ++this.count;
  }
}

/** Stops at the first new pair, and gives its row. */
function findKnown(known: Int32Array, size: number, groups: Int32Array, codes: Int32Array, from: number): number {
  for (let row = from, rows = groups.length; row < rows; row++) {
    const id = known[(Math.imul(groups[row]!, size) + codes[row]!) | 0]! | 0;
    if (id === 0) return row;
    groups[row] = id - 1;
  }
  return groups.length;
}

/** Each row's two numbers as one cell. */
export function pairsOf(a: Int32Array, b: Int32Array): Column {
  const pairs = new Int32Array(a.length * 2);
  for (let row = 0; row < a.length; row++) {
    pairs[row * 2] = a[row]!;
    pairs[row * 2 + 1] = b[row]!;
  }
  return makeColumn(new Int64(), a.length, { values: bytesOf(pairs) });
}
