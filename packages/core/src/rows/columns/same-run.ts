// Versions of a table mostly have the very same bytes, and comparing those is far quicker than comparing cells.
import { type Batch, sliceColumn } from "./column.ts";
import { sameBytes } from "./dictionaries.ts";

export const RUN_ROWS = 2048;

/** How many rows from these two on have the same bytes: the next `RUN_ROWS` or all that one batch has left, or else 0. */
export function sameRun(a: Batch, startA: number, b: Batch, startB: number): number {
  const rows = Math.min(RUN_ROWS, a.rows - startA, b.rows - startB);
  const isSame = a.columns.every((column, at) =>
    sameBytes(sliceColumn(column, startA, startA + rows), sliceColumn(b.columns[at]!, startB, startB + rows)),
  );
  return isSame ? rows : 0;
}
