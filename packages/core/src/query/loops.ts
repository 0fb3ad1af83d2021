// The aggregates' inner loops. Each sees one kind of array, which lets the compiler make it several times quicker.
// `cells` holds three numbers for each group, of which the first counts its values.
import { getBit } from "../columns/bits.ts";

type Validity = Uint8Array | undefined;

/** The other two are the sum and what rounding has taken from it, so that the order of the rows hardly matters. */
export function addDoubles(cells: Float64Array, groups: Int32Array, values: Float64Array, validity: Validity): void {
  for (let row = 0, rows = values.length; row < rows; row++) {
    if (validity !== undefined && !getBit(validity, row)) continue;
    const at = Math.imul(groups[row]!, 3);
    const value = values[row]!;
    const sum = cells[at + 1]!;
    const next = sum + value;
    const added = next - sum;
    cells[at + 2]! += sum - (next - added) + (value - added);
    cells[at + 1] = next;
    cells[at]!++;
  }
}

/**
 * The other two are the sums of the high and the low halves of 64-bit integers. It stops after a row that takes one near
 * to losing a bit, and gives that row; or else the number of rows.
 */
export function addHalves(
  cells: Float64Array,
  groups: Int32Array,
  words: Int32Array,
  unsigned: boolean,
  validity: Validity,
  from: number,
): number {
  for (let row = from, rows = groups.length; row < rows; row++) {
    if (validity !== undefined && !getBit(validity, row)) continue;
    const at = Math.imul(groups[row]!, 3);
    const top = words[(row << 1) + 1]!;
    const low = cells[at + 2]! + (words[row << 1]! >>> 0);
    cells[at + 2] = low;
    cells[at]!++;
    if (top !== 0) {
      cells[at + 1]! += unsigned ? top >>> 0 : top;
      if (Math.abs(cells[at + 1]!) >= 2 ** 52) return row;
    }
    if (low >= 2 ** 52) return row;
  }
  return groups.length;
}

/** Sets `best` to the row, plus one, of each group's greatest or least value. NaN beats all. It gives the groups that have one. */
export function bestDoubles(
  best: Int32Array,
  groups: Int32Array,
  values: Float64Array,
  direction: 1 | -1,
  validity: Validity,
): number[] {
  const seen: number[] = [];
  for (let row = 0; row < values.length; row++) {
    if (validity !== undefined && !getBit(validity, row)) continue;
    const group = groups[row]!;
    const value = values[row]!;
    if (best[group] === 0) seen.push(group);
    else if (!((value - values[best[group]! - 1]!) * direction > 0 || Number.isNaN(value))) continue;
    best[group] = row + 1;
  }
  return seen;
}
