// Settles a repeated hour by the order of a file's rows, where that order can mean nothing else.
import { type CellSpool, cellsOf } from "../text/cell-spool.ts";
import type { Cell } from "../text/cells.ts";
import type { InstantParser } from "./instants.ts";
import { type Passes, type Turn, TurnFinder } from "./repeated-hour.ts";

/** The rows in which a column has one value. */
interface Extent {
  first: number;
  last: number;
  count: number;
}

/** `position` is that of the times. `isTrusted`: the user has said that the rows are in order. */
export async function passesIn(
  spool: CellSpool,
  position: number,
  instants: InstantParser,
  isTrusted: boolean,
): Promise<Passes> {
  const finder = new TurnFinder();
  const repeatedRows = new Map<number, Cell[]>();
  for await (const { columns, firstRow } of spool.chunks()) {
    let others: (readonly Cell[])[] | undefined;
    for (const [row, cell] of cellsOf(columns[position] ?? []).entries()) {
      const wall = instants.wallOf(cell?.trim() ?? "");
      if (!Number.isNaN(wall.ms)) finder.add({ ...wall, row: firstRow + row });
      if (!wall.isRepeated || isTrusted) continue;
      others ??= columns.map((column, at) => (at === position ? [] : cellsOf(column)));
      repeatedRows.set(
        firstRow + row,
        others.map((cells) => cells[row] ?? null),
      );
    }
  }
  const turns = finder.turns().filter(({ isBorneOut }) => isBorneOut || isTrusted);
  const settled = isTrusted ? turns : await withoutChangesOfKey(turns, repeatedRows, spool);
  return new Map(
    settled.flatMap(({ passes }) => passes.flatMap((rows, pass) => rows.map((row) => [row, pass] as const))),
  );
}

/**
 * Times also step back where one ticker's rows end and another's begin. A column shows that if it has one value in
 * each pass, and each of the two fills one block of the file's rows.
 */
async function withoutChangesOfKey(
  turns: readonly Turn[],
  cells: ReadonlyMap<number, Cell[]>,
  spool: CellSpool,
): Promise<Turn[]> {
  const extents = new Map<number, Map<Cell, Extent>>();
  const extentOf = (at: number, value: Cell): Extent => {
    const byValue = extents.get(at) ?? new Map<Cell, Extent>();
    const extent = byValue.get(value) ?? { first: 0, last: 0, count: 0 };
    extents.set(at, byValue.set(value, extent));
    return extent;
  };
  const changes = turns.map(({ passes }) =>
    cells.get(passes[0][0]!)!.flatMap((_, at) => {
      const values = passes.flatMap((rows) => [...new Set(rows.map((row) => cells.get(row)![at] ?? null))]);
      if (values.length > 2 || values[0] === values[1]) return [];
      return {
        isWord: values.some((value) => /^[^\d-]/.test(value ?? "")),
        sides: values.map((value) => extentOf(at, value)),
      };
    }),
  );
  for await (const { columns, firstRow } of extents.size > 0 ? spool.chunks() : []) {
    for (const [at, byValue] of extents) {
      for (const [row, cell] of cellsOf(columns[at] ?? []).entries()) {
        const extent = byValue.get(cell);
        if (!extent) continue;
        if (extent.count++ === 0) extent.first = firstRow + row;
        extent.last = firstRow + row;
      }
    }
  }
  // A measurement may well come twice in a row, so a number needs a block on both sides to count as a key.
  const isKey = ({ isWord, sides }: (typeof changes)[number][number]): boolean =>
    sides.every(({ first, last, count }) => count === last - first + 1) &&
    sides.filter(({ count }) => count > 1).length >= (isWord ? 1 : 2);
  return turns.filter((_, at) => !changes[at]!.some(isKey));
}
