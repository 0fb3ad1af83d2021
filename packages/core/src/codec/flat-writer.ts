// Writes the few small FlatBuffers of an Arrow file, front to back. Every slot is 8 bytes wide, which a little-endian
// reader of any narrower integer accepts, and a ready-made schema can be copied in whole.

/** Writes one object, and returns where it starts. */
export type FlatObject = (out: FlatWriter) => number;

class FlatWriter {
  bytes: Buffer = Buffer.alloc(1024);
  end = 0;

  /** Claims zeroed space, placed so that its byte `skew` is aligned. */
  reserve(length: number, alignment: number, skew = 0): number {
    const at = Math.ceil((this.end + skew) / alignment) * alignment - skew;
    this.end = at + length;
    if (this.end > this.bytes.length) this.bytes = Buffer.concat([this.bytes], this.end * 2);
    return at;
  }

  int64(at: number, value: number): void {
    this.bytes.writeUInt32LE(value >>> 0, at);
    this.bytes.writeInt32LE(Math.floor(value / 2 ** 32), at + 4);
  }

  point(at: number, object: FlatObject): void {
    const target = object(this);
    this.bytes.writeUInt32LE(target - at, at);
  }

  counted(count: number, itemBytes: number, spare = 0): number {
    const at = this.reserve(4 + count * itemBytes + spare, itemBytes >= 8 ? 8 : 4, 4);
    this.bytes.writeUInt32LE(count, at);
    return at;
  }
}

/** The result's length is a multiple of `alignment`. */
export function flatBuffer(root: FlatObject, alignment: number): Uint8Array {
  const out = new FlatWriter();
  out.point(out.reserve(4, 4), root);
  out.reserve(0, alignment);
  return out.bytes.subarray(0, out.end);
}

export function table(...slots: (number | FlatObject | undefined)[]): FlatObject {
  return (out) => {
    const vtable = out.reserve(4 + slots.length * 2, 2);
    const at = out.reserve(4 + slots.length * 8, 8, 4);
    out.bytes.writeUInt16LE(4 + slots.length * 2, vtable);
    out.bytes.writeUInt16LE(4 + slots.length * 8, vtable + 2);
    out.bytes.writeInt32LE(at - vtable, at);
    for (const [position, slot] of slots.entries()) {
      if (slot === undefined) continue;
      out.bytes.writeUInt16LE(4 + position * 8, vtable + 4 + position * 2);
      if (typeof slot === "number") out.int64(at + 4 + position * 8, slot);
      else out.point(at + 4 + position * 8, slot);
    }
    return at;
  };
}

/** A vector of structs, each of `wordsEach` 64-bit integers. */
export function structs(words: readonly number[], wordsEach: number): FlatObject {
  return (out) => {
    const at = out.counted(words.length / wordsEach, wordsEach * 8);
    for (let word = 0; word < words.length; word++) out.int64(at + 4 + word * 8, words[word]!);
    return at;
  };
}

export function tables(items: readonly FlatObject[]): FlatObject {
  return (out) => {
    const at = out.counted(items.length, 4);
    for (const [position, item] of items.entries()) out.point(at + 4 + position * 4, item);
    return at;
  };
}

export function text(value: string): FlatObject {
  return (out) => {
    const at = out.counted(Buffer.byteLength(value), 1, 1);
    out.bytes.write(value, at + 4);
    return at;
  };
}

/** A table inside another FlatBuffer. Offsets are relative, so they survive the copy. */
export function embedded(buffer: Uint8Array, tableAt: number): FlatObject {
  return (out) => {
    const at = out.reserve(buffer.length, 8);
    out.bytes.set(buffer, at);
    return at + tableAt;
  };
}
