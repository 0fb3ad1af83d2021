// Steps on values of which some are null.
import { INPUT, VALIDITY } from "./memory";

/** Sets each value whose bit is clear in `bitmap` to the low bytes of `bits`, and gives their number. */
export function setNulls(values: usize, bitmap: usize, count: i32, size: i32, bits: i64): i32 {
  let found = 0;
  for (let first = 0; first < count; first += 64) {
    let nulls = ~load<u64>(bitmap + (first >> 3));
    if (count - first < 64) nulls &= (u64(1) << (count - first)) - 1;
    found += i32(popcnt(nulls));
    for (; nulls !== 0; nulls &= nulls - 1)
      inline.always(storeAs(size, values + (first + i32(ctz(nulls))) * size, bits));
  }
  return found;
}

export function storeAs(size: i32, at: usize, bits: i64): void {
  if (size === 8) store<i64>(at, bits);
  else if (size === 4) store<i32>(at, i32(bits));
  else if (size === 2) store<i16>(at, i16(bits));
  else store<i8>(at, i8(bits));
}

/** Keeps the rows that are set in `VALIDITY`, of the values of 4 or 8 bytes in `INPUT`, and gives their number. */
export function dropNulls(rows: i32, size: i32): i32 {
  return size === 8 ? dropNullsOf<i64>(rows) : dropNullsOf<i32>(rows);
}

function dropNullsOf<T>(rows: i32): i32 {
  let kept: usize = 0;
  for (let first = 0; first < rows; first += 64) {
    let valid = load<u64>(first >> 3, VALIDITY);
    if (rows - first < 64) valid &= (u64(1) << (rows - first)) - 1;
    for (; valid !== 0; valid &= valid - 1, kept++) {
      const row = usize(first) + usize(ctz(valid));
      store<T>(kept << alignof<T>(), load<T>(row << alignof<T>(), INPUT), INPUT);
    }
  }
  return i32(kept);
}
