// Puts the rows of two sides together. All three lists of rows have the columns of `table`.

import { isDeepStrictEqual } from "node:util";
import { keyOf } from "./rules.ts";
import { columnOf, holds, indexOf, inOrder, lacking, positionOf } from "./table.ts";

/** Whether the rows of `table` can be read in `shape`, but for the columns that this lacks. */
export const canHold = (shape, table) =>
  indexOf(table) === indexOf(shape) &&
  table.columns.every(({ name, type }) => holds(columnOf(shape, name)?.type ?? type, type));

const rowsAt = (rows, value) => rows.filter(([own]) => own === value);
const valuesIn = (...lists) => [...new Set(lists.flat().map(([value]) => value))];
const differAt = (a, b, value) => !isDeepStrictEqual(rowsAt(a, value), rowsAt(b, value));
const goesByKey = (table) => keyOf(table)?.length > Number(table.isIndexed);
const keyIn = (table, row) => String(keyOf(table).map((name) => row[positionOf(table, name)]));

/** The keys, or else the index values, at which two lists of rows differ. */
export function changedIn(table, a, b) {
  if (goesByKey(table)) return [...lacking(a, b), ...lacking(b, a)].map((row) => keyIn(table, row));
  return valuesIn(a, b).filter((value) => differAt(a, b, value));
}

/** Gives the `rows`, and what is `disputed` in the terms of `changedIn`. */
export function mergeRows(table, base, own, other, winner) {
  if (!table.isIndexed) return byKey(table, base, own, other, winner);
  const parts = valuesIn(base, own, other).map((value) => {
    const sides = [base, own, other].map((rows) => rowsAt(rows, value));
    if (!differAt(base, other, value) || !differAt(own, other, value)) return { rows: sides[1], disputed: [] };
    if (!differAt(base, own, value)) return { rows: sides[2], disputed: [] };
    return goesByKey(table)
      ? byKey(table, ...sides, winner)
      : { rows: sides[winner === "main" ? 1 : 2], disputed: [value] };
  });
  return {
    rows: inOrder(
      table,
      parts.flatMap(({ rows }) => rows),
    ),
    disputed: parts.flatMap(({ disputed }) => disputed),
  };
}

/** A replaced row keeps its place, and new ones go to the end. */
function byKey(table, base, own, other, winner) {
  const [ours, theirs] = [own, other].map((side) => changedIn(table, base, side));
  const brought = changedIn(table, own, other).filter((key) => theirs.includes(key));
  const disputed = brought.filter((key) => ours.includes(key));
  const isTaken = (row) =>
    brought.includes(keyIn(table, row)) && !(winner === "main" && disputed.includes(keyIn(table, row)));
  const [going, coming] = [lacking(own, other), lacking(other, own)].map((rows) => rows.filter(isTaken));
  const successorsOf = (row) => {
    const at = coming.findIndex((each) => keyIn(table, each) === keyIn(table, row));
    return at < 0 ? [] : coming.splice(at, 1);
  };
  return { rows: [...own.flatMap((row) => (going.includes(row) ? successorsOf(row) : [row])), ...coming], disputed };
}
