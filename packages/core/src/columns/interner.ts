// Numbers distinct cells from 0, in the order that they first appear, without making an object for each row.
import { cellKeys, starts } from "./cell-key.ts";
import { type Column, isValid } from "./column.ts";
import { layoutOf } from "./types.ts";

/** Its columns have one type, and no dictionary at the top. Null is a value like any other. */
export class Interner {
  size = 0;
  /** An open-addressed table of ids, plus one. */
  #slots = new Int32Array(1024);
  #hashes = new Int32Array(512);
  #ends = new Int32Array(513);
  #bytes = new Uint8Array(4096);
  #nullId = -1;

  intern(column: Column): Int32Array {
    const ids = new Int32Array(column.length);
    const layout = layoutOf(column.type);
    const keyOf = layout === "fixed" || layout === "bytes" ? undefined : cellKeys(column);
    const start = starts(column);
    for (let row = 0; row < ids.length; row++) {
      if (column.nullCount > 0 && !isValid(column, row)) {
        if (this.#nullId < 0) this.#nullId = this.#add(column.values, 0, 0, 0);
        ids[row] = this.#nullId;
      } else if (keyOf) {
        const key = Buffer.from(keyOf(row), "latin1");
        ids[row] = this.#idOf(key, 0, key.length);
      } else ids[row] = this.#idOf(column.values, start(row), start(row + 1));
    }
    return ids;
  }

  #idOf(bytes: Uint8Array, start: number, end: number): number {
    let hash = 0x811c9dc5 | 0;
    for (let at = start; at < end; at++) hash = Math.imul(hash ^ bytes[at]!, 0x01000193);
    hash ^= hash >>> 15;
    const mask = this.#slots.length - 1;
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const id = this.#slots[slot]! - 1;
      if (id < 0) {
        this.#slots[slot] = this.size + 1;
        return this.#add(bytes, start, end, hash);
      }
      if (this.#hashes[id] !== hash || this.#ends[id + 1]! - this.#ends[id]! !== end - start) continue;
      let [at, known] = [start, this.#ends[id]!];
      while (at < end && bytes[at] === this.#bytes[known]) [at, known] = [at + 1, known + 1];
      if (at === end) return id;
    }
  }

  #add(bytes: Uint8Array, start: number, end: number, hash: number): number {
    const id = this.size++;
    this.#ends[id + 1] = this.#ends[id]! + end - start;
    this.#bytes = withRoom(this.#bytes, this.#ends[id + 1]!);
    this.#bytes.set(bytes.subarray(start, end), this.#ends[id]);
    this.#hashes[id] = hash;
    if (this.size === this.#hashes.length) this.#grow();
    return id;
  }

  #grow(): void {
    // The null has an id, but no slot.
    const slotted = this.#slots.filter((slot) => slot > 0);
    this.#hashes = withRoom(this.#hashes, this.size + 1);
    this.#ends = withRoom(this.#ends, this.#hashes.length + 1);
    this.#slots = new Int32Array(this.#hashes.length * 2);
    const mask = this.#slots.length - 1;
    for (const entry of slotted) {
      let slot = this.#hashes[entry - 1]! & mask;
      while (this.#slots[slot] !== 0) slot = (slot + 1) & mask;
      this.#slots[slot] = entry;
    }
  }
}

/** The array itself if it is long enough, or else a copy that is twice as long or more. */
export function withRoom<T extends Uint8Array | Int32Array | Float64Array>(array: T, length: number): T {
  if (length <= array.length) return array;
  const larger = new (array.constructor as new (length: number) => T)(Math.max(length, array.length * 2));
  larger.set(array);
  return larger;
}
