// Numbers distinct cells from 0, in the order that they first appear, and keeps each of them once. The set itself is an
// instance of assembly/interner.ts.
import type { DataType } from "apache-arrow";
import { FirnError } from "../../base/errors.ts";
import { INTERNER } from "../../base/kernels/compiled.ts";
import { newInstance, STRIPE_ROWS, WINDOW_BYTES } from "../../base/kernels/kernels.ts";
import { LIMITS } from "../../base/limits.ts";
import { fresh } from "../../base/memory.ts";
import { COST, type Pace } from "../../base/pace.ts";
import { bitmapBytes, copyBits, setBit } from "./bits.ts";
import { canonical, cellsOf } from "./cells.ts";
import { bytesOf, type Column, makeColumn, nullColumn, sliceColumn } from "./column.ts";
import { layoutOf } from "./types.ts";

type Globals = "OFFSETS" | "IDS" | "VALIDITY" | "size" | "nullId" | "totalBytes" | "mostBytes";

interface CellSet extends Readonly<Record<Globals, { readonly value: number }>> {
  /** Its buffer is replaced whenever it grows. */
  readonly memory: { readonly buffer: ArrayBuffer };
  roomFor(rows: number, bytes: number): number;
  newTable(bits: number): number;
  moveSlots(start: number, end: number): void;
  search(input: number, rows: number, width: number, hasNulls: boolean, adds: boolean): void;
  rewind(): void;
  nextCells(output: number, room: number, start: number): number;
}

/** A table of up to this many slots is kept at most an eighth full, and a larger one at most two thirds. */
const SPARSE_SLOTS = 2 ** 15;

/** Cells are equal if their bytes are. Null is a value like any other. */
export class Interner {
  size = 0;
  #instance: CellSet | undefined;
  #slots = 0;

  /** Each row's id. */
  intern(column: Column, ids: Int32Array = new Int32Array(column.length)): Int32Array {
    return this.#search(column, ids, true);
  }

  /** The same for the values of groups: both zeros are one, and so is every NaN. Nothing else may use the interner meanwhile. */
  async internInSteps(column: Column, pace: Pace): Promise<Int32Array> {
    const ids = new Int32Array(column.length);
    await this.reserve(column.length, pace);
    for (let start = 0; start < column.length; start += STRIPE_ROWS) {
      const stripe = sliceColumn(column, start, Math.min(start + STRIPE_ROWS, column.length));
      await pace.before(stripe.length * 5 * COST.row + stripe.values.length * COST.byte);
      this.intern(canonical(stripe), ids.subarray(start));
    }
    return ids;
  }

  /**
   * Makes room for more cells a part at a time, since all at once it would hold up the event loop. Cells that come in the
   * order of their hashes need room for all of them first, or they would crowd one end of the table.
   */
  async reserve(cells: number, pace: Pace): Promise<void> {
    if (cells > 0) await pace.inParts(this.#outgrown(cells), 4 * COST.key, this.#set.moveSlots);
  }

  /** Each row's id, or -1 if it has none. */
  find(column: Column, ids: Int32Array): Int32Array {
    return this.#search(column, ids, false);
  }

  /** The cells by their ids, for a type that has an order. */
  values(type: DataType): Column {
    const steps = this.#copyValues(type);
    for (;;) {
      const step = steps.next();
      if (step.done) return step.value;
    }
  }

  async valuesInSteps(type: DataType, pace: Pace): Promise<Column> {
    const steps = this.#copyValues(type);
    for (;;) {
      const step = steps.next();
      if (step.done) return step.value;
      await pace.before(step.value);
    }
  }

  get #set(): CellSet {
    this.#instance ??= newInstance(INTERNER) as CellSet;
    return this.#instance;
  }

  /** If more cells need a larger table, it starts one, and gives the number of slots to move there. */
  #outgrown(cells: number): number {
    const size = this.size + cells;
    const bits = 32 - Math.clz32(Math.max(Math.min(8 * size, SPARSE_SLOTS - 1), 1.5 * size, 1));
    const old = this.#slots;
    if (2 ** bits <= old) return 0;
    if (!this.#set.newTable(bits)) throw tooMany();
    this.#slots = 2 ** bits;
    return old;
  }

  #search(column: Column, ids: Int32Array, adds: boolean): Int32Array {
    for (let start = 0; start < column.length; start += STRIPE_ROWS) {
      const set = this.#set;
      const stripe = sliceColumn(column, start, Math.min(start + STRIPE_ROWS, column.length));
      const { length, values, offsets, validity, width } = cellsOf(stripe);
      set.moveSlots(0, this.#outgrown(adds ? length : 0));
      const input = this.#roomFor(length, values.length);
      const memory = new Uint8Array(set.memory.buffer);
      memory.set(values, input);
      if (width < 0) memory.set(bytesOf(offsets), set.OFFSETS.value);
      if (validity) memory.set(validity, set.VALIDITY.value);
      set.search(input, length, width, validity !== undefined, adds);
      ids.set(new Int32Array(memory.buffer, set.IDS.value, length), start);
      this.size = set.size.value;
    }
    return ids;
  }

  #roomFor(rows: number, bytes: number): number {
    const address = this.#set.roomFor(rows, bytes) >>> 0;
    if (address === 0) throw tooMany();
    return address;
  }

  /** It yields the cost of each next step. */
  *#copyValues(type: DataType): Generator<number, Column> {
    const { size } = this;
    if (size === 0 || layoutOf(type) === "null") return nullColumn(type, size);
    const set = this.#set;
    if (set.totalBytes.value > LIMITS.columnBytes) throw tooMany();
    const [offsets, bytes] = [new Int32Array(size + 1), fresh(set.totalBytes.value)];
    const room = Math.max(set.mostBytes.value, Math.min(WINDOW_BYTES, bytes.length));
    const output = this.#roomFor(0, room);
    set.rewind();
    for (let done = 0; done < size; ) {
      const rows = set.nextCells(output, room, offsets[done]!);
      offsets.set(new Int32Array(set.memory.buffer, set.OFFSETS.value, rows), done + 1);
      bytes.set(new Uint8Array(set.memory.buffer, output, offsets[done + rows]! - offsets[done]!), offsets[done]);
      done += rows;
      yield rows * COST.row;
    }
    const validity = set.nullId.value < 0 ? undefined : allBut(set.nullId.value, size);
    if (layoutOf(type) === "bytes") return makeColumn(type, size, { validity, values: bytes, offsets });
    return makeColumn(type, size, { validity, values: layoutOf(type) === "bits" ? asBits(bytes) : bytes });
  }
}

function tooMany(): FirnError {
  return new FirnError(
    "E_LIMIT",
    "The distinct values of a column take more than 2 GiB, or more memory than there is.",
  );
}

function allBut(position: number, length: number): Uint8Array {
  const bitmap = new Uint8Array(bitmapBytes(length));
  copyBits(bitmap, 0, undefined, 0, length);
  bitmap[position >> 3]! ^= 1 << (position & 7);
  return bitmap;
}

function asBits(bytes: Uint8Array): Uint8Array {
  const bits = new Uint8Array(bitmapBytes(bytes.length));
  for (const [at, byte] of bytes.entries()) if (byte) setBit(bits, at);
  return bits;
}
