// The kernels' memory. It is scratch space: JavaScript copies a piece of a column in, calls a kernel, and copies the
// answer out. Kernels may read and write a little past a region's contents, so each region has spare room at its end.
// The first page is the compiler's.

/** The most bytes that a kernel takes in `INPUT` or gives in `OUTPUT`. */
export const WINDOW_BYTES: usize = 0x100000;
/**
 * It also moves each region to another place within a page. Large buffers start near a page's start, and some processors
 * copy six times slower between addresses that lie close modulo the page size.
 */
const SPARE: usize = 0x10000 + 0x140;

export const LZ4_TABLES: usize = 0x10000;
export const INPUT: usize = 0x30000 + 0x400;
export const OUTPUT: usize = INPUT + WINDOW_BYTES + SPARE;

/** One 32-bit number for each row of a stripe: row numbers, offsets or codes. */
export const ROWS: usize = OUTPUT + WINDOW_BYTES + SPARE;
export const CODES: usize = ROWS + SPARE;
/** One bit for each row of a stripe, set unless the row is null. */
export const VALIDITY: usize = CODES + SPARE;
/** Three doubles: the least and the greatest of some values, and how many were NaN. */
export const SUMMARY: usize = VALIDITY + 0xfc0;
/** Room for the stages of one block. */
export const BLOCK_SCRATCH: usize = SUMMARY + 0x40;

export const MAX_ENTRIES: i32 = 0x20000;
export const MAX_ENTRY_BYTES: i32 = 0x10000;
export const MAX_DICTIONARY_BYTES: i32 = 0x800000;
/** These two have room for more than a dictionary: for a column of 2^20 rows and 16 MiB, whose rows are to be picked. */
export const DICTIONARY_OFFSETS: usize = BLOCK_SCRATCH + SPARE;
export const DICTIONARY_BYTES: usize = DICTIONARY_OFFSETS + 0x400000 + SPARE;
export const HASH_TABLE: usize = DICTIONARY_BYTES + 0x1000000 + SPARE;

export function isValid(row: i32): bool {
  return ((load<u8>(row >> 3, VALIDITY) >> u8(row & 7)) & 1) !== 0;
}

/** It may write up to 15 bytes more. */
export function copyOver(to: usize, from: usize, bytes: usize): void {
  for (let done: usize = 0; done < bytes; done += 16) v128.store(to + done, v128.load(from + done));
}
