// How DuckDB's vectors lie in memory. `layout.ts` tests this once in each process.
import { layoutOf, widthOf } from "@firn/core/columns";
import { DataType } from "apache-arrow";

/** The most rows of a vector. */
export const VECTOR_ROWS = 2048;

/**
 * Text and bytes have a slot of four words for each row. The first is the length. The other three are the bytes, filled
 * with zeros, or for a longer value its first four bytes and its address.
 */
export const SLOT_WORDS = 4;
export const SLOT_BYTES = 16;
export const INLINE_BYTES = 12;

/** A bitmap of valid rows is Arrow's, in whole words of 64 bits. */
export function validityBytes(rows: number): number {
  return 8 * Math.ceil(rows / 64);
}

/** For each row of a vector that maps to this flat type. */
export function bytesEach(type: DataType): number {
  if (layoutOf(type) === "bytes") return SLOT_BYTES;
  if (!DataType.isDecimal(type)) return DataType.isBool(type) ? 1 : widthOf(type);
  const { precision } = type;
  return precision <= 4 ? 2 : precision <= 9 ? 4 : precision <= 18 ? 8 : 16;
}
