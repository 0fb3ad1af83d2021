// Finds time bars of one length among the ascending 64-bit index values in `INPUT`.
import { INPUT, OUTPUT, ROWS } from "./memory";

/**
 * A bar starts at `origin` and after each `length`, up to the value `last`. For each that has a row, it puts the start
 * into `OUTPUT` and the first row into `ROWS`. It gives the number of those bars.
 */
export function findBars(rows: i32, origin: i64, length: u64, last: i64): i32 {
  let bars = 0;
  let start = origin;
  for (let row = 0; row < rows; row++) {
    const key = load<i64>(row << 3, INPUT);
    if (key > last) break;
    const distance = u64(key - start);
    if (distance < length && bars > 0) continue;
    start += distance - (distance % length);
    store<i64>(bars << 3, start, OUTPUT);
    store<i32>(bars++ << 2, row, ROWS);
  }
  return bars;
}
