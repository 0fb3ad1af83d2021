// The offsets of text and lists. A column has them as 32-bit numbers that start at 0, whatever Arrow's type has.

import { convert, loadKernels, STRIPE_ROWS } from "../../base/kernels/kernels.ts";
import { type Allocate, fresh } from "../../base/memory.ts";

export function fromZero(offsets: Int32Array, allocate: Allocate = fresh): Int32Array {
  const first = offsets[0]!;
  if (first === 0) return offsets;
  const shifted = int32sFrom(allocate, offsets.length);
  convert(offsets, shifted, (count) => loadKernels().shiftOffsets(count, first));
  return shifted;
}

/** `undefined` if an offset lies before the first, or 2 GiB after it. */
export function narrowed(large: BigInt64Array, allocate: Allocate): Int32Array | undefined {
  const offsets = int32sFrom(allocate, large.length);
  let fits = true;
  convert(large, offsets, (count) => {
    fits &&= loadKernels().narrowOffsets(count, large[0]!) === 1;
  });
  return fits ? offsets : undefined;
}

export function widened(offsets: Int32Array, allocate: Allocate): BigInt64Array {
  const { buffer, byteOffset } = allocate(8 * offsets.length);
  const large = new BigInt64Array(buffer, byteOffset, offsets.length);
  convert(offsets, large, (rows) => loadKernels().widenIntegers(rows, 4, false));
  return large;
}

/** Whether no number is less than the one before it. */
export function ascends(numbers: Int32Array | BigInt64Array): boolean {
  const kernels = loadKernels();
  for (let start = 0; start < numbers.length; start += STRIPE_ROWS) {
    const part = numbers.subarray(start, start + STRIPE_ROWS + 1);
    kernels.put(kernels.INPUT, part);
    if (!kernels.ascends(part.length, part.BYTES_PER_ELEMENT)) return false;
  }
  return true;
}

function int32sFrom(allocate: Allocate, length: number): Int32Array {
  const { buffer, byteOffset } = allocate(4 * length);
  return new Int32Array(buffer, byteOffset, length);
}
