// Numbers distinct cells from 0, in the order that they first appear, and keeps each of them once.
import type { DataType } from "apache-arrow";
import { FirnError } from "../../base/errors.ts";
import { STRIPE_ROWS } from "../../base/kernels/kernels.ts";
import { withRoom, withRoomInSteps } from "../../base/memory.ts";
import { COST, type Pace } from "../../base/pace.ts";
import { bitmapBytes, copyBits, getBit, setBit } from "./bits.ts";
import { type Cells, canonical, cellsOf, hashesOf } from "./cells.ts";
import { type Column, makeColumn, sliceColumn } from "./column.ts";
import { dataViewOf } from "./numbers.ts";
import { layoutOf } from "./types.ts";

/** With fewer cells, the table stays in the processor's cache. */
const CACHED_CELLS = 2 ** 14;
/** The rows whose slots are fetched together. */
const AHEAD_ROWS = 256;
const MAX_BYTES = 2 ** 31 - 1;

/** Cells are equal if their bytes are. Null is a value like any other. */
export class Interner {
  size = 0;
  /** Open-addressed. A slot is a cell's id plus one and its hash, whose high bits say where the search starts. */
  #slots = new Int32Array(2 * 64);
  #bytes = new Uint8Array(0);
  #offsets = new Int32Array(1);
  #nullId = -1;

  /** Each row's id. */
  intern(column: Column, ids: Int32Array = new Int32Array(column.length)): Int32Array {
    for (let start = 0; start < column.length; start += STRIPE_ROWS) {
      const cells = cellsOf(sliceColumn(column, start, Math.min(start + STRIPE_ROWS, column.length)));
      const size = this.size + cells.length;
      if (this.#slots.length < slotsFor(size)) this.#slots = this.#moveSlots(new Int32Array(slotsFor(size)));
      this.#offsets = withRoom(this.#offsets, size + 1);
      this.#bytes = withRoom(this.#bytes, this.#bytesWith(cells.values.length));
      this.#search(cells, ids.subarray(start), true);
    }
    return ids;
  }

  /** The same for the values of groups: both zeros are one, and so is every NaN. Nothing else may use the interner meanwhile. */
  async internInSteps(column: Column, pace: Pace): Promise<Int32Array> {
    const ids = new Int32Array(column.length);
    for (let start = 0; start < column.length; start += STRIPE_ROWS) {
      const stripe = sliceColumn(column, start, Math.min(start + STRIPE_ROWS, column.length));
      await this.reserve(stripe.length, stripe.values.length, pace);
      await pace.before(stripe.length * 5 * COST.row + stripe.values.length * COST.byte);
      this.intern(canonical(stripe), ids.subarray(start));
    }
    return ids;
  }

  /** Makes room for more cells a part at a time, since all at once it would hold up the event loop. */
  async reserve(cells: number, bytes: number, pace: Pace): Promise<void> {
    if (this.size < CACHED_CELLS) return;
    const size = this.size + cells;
    if (this.#slots.length < slotsFor(size)) {
      const slots = new Int32Array(slotsFor(size));
      await pace.inParts(this.#slots.length / 2, 4 * COST.key, (start, end) => this.#moveSlots(slots, start, end));
      this.#slots = slots;
    }
    this.#offsets = await withRoomInSteps(this.#offsets, size + 1, pace);
    this.#bytes = await withRoomInSteps(this.#bytes, this.#bytesWith(bytes), pace);
  }

  /** Each row's id, or -1 if it has none. */
  find(column: Column): Int32Array {
    const ids = new Int32Array(column.length);
    this.#search(cellsOf(column), ids, false);
    return ids;
  }

  /** The cells by their ids, for a type that has an order. They share the interner's memory. */
  values(type: DataType): Column {
    const { size } = this;
    const offsets = this.#offsets.subarray(0, size + 1);
    const validity = this.#nullId < 0 ? undefined : allBut(this.#nullId, size);
    const bytes = this.#bytes.subarray(0, offsets[size]);
    if (layoutOf(type) === "bytes") return makeColumn(type, size, { validity, values: bytes, offsets });
    if (layoutOf(type) === "null") return makeColumn(type, size, {});
    return makeColumn(type, size, { validity, values: layoutOf(type) === "bits" ? asBits(bytes) : bytes });
  }

  #bytesWith(more: number): number {
    const bytes = this.#offsets[this.size]! + more;
    if (bytes > MAX_BYTES) throw new FirnError("E_LIMIT", "The distinct values of a column take more than 2 GiB.");
    return bytes;
  }

  #search(cells: Cells, ids: Int32Array, adds: boolean): void {
    const hashes = hashesOf(cells);
    const views = [dataViewOf(cells.values), dataViewOf(this.#bytes)] as const;
    const step = this.size < CACHED_CELLS ? cells.length : AHEAD_ROWS;
    for (let start = 0; start < cells.length; start += step) {
      const end = Math.min(start + step, cells.length);
      if (step === AHEAD_ROWS) this.#fetchAhead(hashes, ids, start, end);
      this.#searchRows(cells, views[0], views[1], hashes, ids, start, end, adds);
    }
  }

  /**
   * Reads what the search will need. No branch here waits for memory, so the processor fetches for many rows at once.
   * What it leaves in `ids` means nothing.
   */
  #fetchAhead(hashes: Int32Array, ids: Int32Array, start: number, end: number): void {
    const [slots, offsets, bytes] = [this.#slots, this.#offsets, this.#bytes];
    const shift = shiftFor(slots);
    for (let row = start; row < end; row++) {
      const slot = (hashes[row]! >>> shift) << 1;
      const difference = slots[slot + 1]! ^ hashes[row]!;
      ids[row] = slots[slot]! & ~((difference | -difference) >> 31);
    }
    for (let row = start; row < end; row++) ids[row] = offsets[ids[row]!]!;
    for (let row = start; row < end; row++) ids[row] = bytes[Math.max(ids[row]! - 1, 0)]!;
  }

  #searchRows(
    { offsets: starts, width, validity }: Cells,
    given: DataView,
    held: DataView,
    hashes: Int32Array,
    ids: Int32Array,
    first: number,
    end: number,
    adds: boolean,
  ): void {
    const slots = this.#slots;
    const offsets = this.#offsets;
    const shift = shiftFor(slots);
    const mask = slots.length - 1;
    for (let row = first; row < end; row++) {
      if (validity !== undefined && !getBit(validity, row)) {
        if (adds && this.#nullId < 0) this.#nullId = this.#addNull(width);
        ids[row] = this.#nullId;
        continue;
      }
      const hash = hashes[row]!;
      const start = width < 0 ? starts[row]! : Math.imul(row, width);
      const length = width < 0 ? starts[row + 1]! - start : width;
      let slot = (hash >>> shift) << 1;
      let id = slots[slot]! - 1;
      for (; id >= 0; slot = (slot + 2) & mask, id = slots[slot]! - 1) {
        if (slots[slot + 1] !== hash) continue;
        const at = offsets[id]!;
        if (offsets[id + 1]! - at === length && areEqual(given, start, held, at, length)) break;
      }
      if (id < 0 && adds) {
        id = this.size++;
        slots[slot] = id + 1;
        slots[slot + 1] = hash;
        offsets[id + 1] = offsets[id]! + length;
        copy(given, start, held, offsets[id]!, length);
      }
      ids[row] = id;
    }
  }

  /** It takes its place among the bytes, which are still zero, and none in the table. */
  #addNull(width: number): number {
    this.#offsets[this.size + 1] = this.#offsets[this.size]! + Math.max(width, 0);
    return this.size++;
  }

  /** Puts the cells of the slots [start, end) into a larger table. They keep their order, so this runs through memory once. */
  #moveSlots(slots: Int32Array, start = 0, end = this.#slots.length / 2): Int32Array<ArrayBuffer> {
    const old = this.#slots;
    const shift = shiftFor(slots);
    for (let from = 2 * start; from < 2 * end; from += 2) {
      if (old[from] === 0) continue;
      let to = (old[from + 1]! >>> shift) << 1;
      while (slots[to] !== 0) to = (to + 2) & (slots.length - 1);
      slots[to] = old[from]!;
      slots[to + 1] = old[from + 1]!;
    }
    return slots as Int32Array<ArrayBuffer>;
  }
}

/** The length of a table that is at most an eighth full while it is small, and then at most two thirds. */
function slotsFor(cells: number): number {
  return 2 << (32 - Math.clz32(Math.max(Math.min(8 * cells, 2 * CACHED_CELLS), 1.5 * cells)));
}

function shiftFor(slots: Int32Array): number {
  return Math.clz32(slots.length) + 2;
}

// Both go a word at a time. The last word may overlap the one before it.

function areEqual(a: DataView, startA: number, b: DataView, startB: number, length: number): boolean {
  let difference = 0;
  if (length < 4) {
    for (let at = 0; at < length; at++) difference |= a.getUint8(startA + at) ^ b.getUint8(startB + at);
    return difference === 0;
  }
  for (let at = 0; at < length - 4; at += 4)
    difference |= a.getInt32(startA + at, true) ^ b.getInt32(startB + at, true);
  return difference === 0 && a.getInt32(startA + length - 4, true) === b.getInt32(startB + length - 4, true);
}

function copy(from: DataView, start: number, to: DataView, target: number, length: number): void {
  if (length < 4) {
    for (let at = 0; at < length; at++) to.setUint8(target + at, from.getUint8(start + at));
    return;
  }
  for (let at = 0; at < length - 4; at += 4) to.setInt32(target + at, from.getInt32(start + at, true), true);
  to.setInt32(target + length - 4, from.getInt32(start + length - 4, true), true);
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
