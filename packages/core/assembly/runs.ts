// Finds one row in each run of rows with the same group in `CODES`. Each puts those into `ROWS`, and gives their number.
import { CODES, INPUT, ROWS } from "./memory";

export function endsOfRuns(rows: i32, isLast: bool): i32 {
  let runs = 0;
  for (let row = 0, end = 0; row < rows; row = end) {
    end = inline.always(endOfRun(row, rows));
    store<i32>(runs++ << 2, isLast ? end - 1 : row, ROWS);
  }
  return runs;
}

/** The earliest row with the greatest of the doubles in `INPUT` times `direction`. NaN beats all. */
export function greatestDoubleOfRuns(rows: i32, direction: f64): i32 {
  let runs = 0;
  for (let row = 0; row < rows; ) {
    let best = row;
    let greatest = -Infinity;
    for (const end = inline.always(endOfRun(row, rows)); row < end; row++) {
      const value = load<f64>(row << 3, INPUT) * direction;
      if (value <= greatest) continue;
      if (F64.isNaN(greatest) && !F64.isNaN(value)) continue;
      greatest = value;
      best = row;
    }
    store<i32>(runs++ << 2, best, ROWS);
  }
  return runs;
}

/** The earliest row with the greatest of the 64-bit integers in `INPUT`, once the bits of `flipped` are. */
export function greatestIntegerOfRuns(rows: i32, flipped: i64): i32 {
  let runs = 0;
  for (let row = 0; row < rows; ) {
    let best = row;
    let greatest = i64.MIN_VALUE;
    for (const end = inline.always(endOfRun(row, rows)); row < end; row++) {
      const value = load<i64>(row << 3, INPUT) ^ flipped;
      if (value <= greatest) continue;
      greatest = value;
      best = row;
    }
    store<i32>(runs++ << 2, best, ROWS);
  }
  return runs;
}

function endOfRun(row: i32, rows: i32): i32 {
  const groups = v128.load32_splat(row << 2, CODES);
  let end = row;
  while (end < rows && i32x4.all_true(i32x4.eq(v128.load(end << 2, CODES), groups))) end += 4;
  return min(end + ctz<i32>(~i32x4.bitmask(i32x4.eq(v128.load(end << 2, CODES), groups))), rows);
}
