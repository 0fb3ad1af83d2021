// Bitmaps, least significant bit first, as Arrow has them.

/** For fewer, a loop is quicker than making a view to copy from. */
const MIN_COPIED_BITS = 512;

export function bitmapBytes(bits: number): number {
  return Math.ceil(bits / 8);
}

export function getBit(bitmap: Uint8Array, position: number): boolean {
  return ((bitmap[position >> 3]! >> (position & 7)) & 1) === 1;
}

export function setBit(bitmap: Uint8Array, position: number): void {
  bitmap[position >> 3]! |= 1 << (position & 7);
}

/** Copies into a stretch of `target` that is still zero. With no `source`, sets every bit. */
export function copyBits(
  target: Uint8Array,
  at: number,
  source: Uint8Array | undefined,
  start: number,
  count: number,
): void {
  let done = 0;
  for (; done < count && ((at + done) & 7) !== 0; done++) {
    if (!source || getBit(source, start + done)) setBit(target, at + done);
  }
  const shift = (start + done) & 7;
  if (source && shift === 0 && count - done >= MIN_COPIED_BITS) {
    const [from, bytes] = [(start + done) >> 3, (count - done) >> 3];
    target.set(source.subarray(from, from + bytes), (at + done) >> 3);
    done += 8 * bytes;
  }
  for (; done + 8 <= count; done += 8) {
    const from = (start + done) >> 3;
    target[(at + done) >> 3] = source
      ? (source[from]! >> shift) | (shift ? source[from + 1]! << (8 - shift) : 0)
      : 0xff;
  }
  for (; done < count; done++) if (!source || getBit(source, start + done)) setBit(target, at + done);
}

/** A new bitmap, with its spare bits zero. */
export function sliceBits(source: Uint8Array, start: number, count: number): Uint8Array {
  const target = new Uint8Array(bitmapBytes(count));
  copyBits(target, 0, source, start, count);
  return target;
}

/** The spare bits of `bitmap` must be zero. */
export function countSetBits(bitmap: Uint8Array): number {
  let count = 0;
  for (let at = 0; at < bitmap.length; at++) {
    const pairs = bitmap[at]! - ((bitmap[at]! >> 1) & 0x55);
    const nibbles = (pairs & 0x33) + ((pairs >> 2) & 0x33);
    count += (nibbles + (nibbles >> 4)) & 0x0f;
  }
  return count;
}
