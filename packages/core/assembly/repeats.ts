// Looks for repeated keys among rows that share an index value. The rows' 8-byte index values are in `INPUT`, and ascend.
import { INPUT, OUTPUT, WINDOW_BYTES } from "./memory";

/** A slot has the number of a row, plus one. There is room for two slots for each of 65,536 rows. */
const SLOTS: usize = OUTPUT + WINDOW_BYTES / 2;
const MAX_SLOTS: i32 = 0x20000;

export function hasTies(rows: i32): bool {
  for (let row = 1; row < rows; row++) if (load<i64>(row << 3, INPUT) === load<i64>((row - 1) << 3, INPUT)) return true;
  return false;
}

/** Whether two rows of one index value have the same 32-bit hash in `OUTPUT`. */
export function hasRepeatedHash(rows: i32): bool {
  let cleared = 0;
  for (let start = 0, end = 1; start < rows; start = end++) {
    const value = load<i64>(start << 3, INPUT);
    while (end < rows && load<i64>(end << 3, INPUT) === value) end++;
    // A taken slot costs a wrong guess of the processor's, so there are many more slots than rows.
    const slots = min(16 << (32 - clz<i32>(end - start - 1)), MAX_SLOTS);
    if (slots > cleared) memory.fill(SLOTS + (cleared << 2), 0, (slots - cleared) << 2);
    cleared = max(cleared, slots);
    const shift = clz<i32>(slots - 1);
    for (let row = start; row < end; row++) {
      const hash = load<u32>(row << 2, OUTPUT);
      let slot = i32(hash >>> shift);
      // The rows of earlier index values have lower numbers, so their slots count as free.
      for (let held = load<i32>(slot << 2, SLOTS); held > start; held = load<i32>(slot << 2, SLOTS)) {
        if (load<u32>((held - 1) << 2, OUTPUT) === hash) return true;
        slot = (slot + 1) & (slots - 1);
      }
      store<i32>(slot << 2, row + 1, SLOTS);
    }
  }
  return false;
}
