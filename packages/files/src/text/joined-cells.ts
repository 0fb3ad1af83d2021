// One long string is kept, read back and encoded several times quicker than many short ones.
import { type Column, makeColumn } from "@firn/core/columns";
import type { DataType } from "apache-arrow";
import type { Cell } from "./cells.ts";

export interface JoinedCells {
  readonly text: string;
  /** Where each cell starts in the text, and where the last one ends. */
  readonly offsets: Int32Array;
  readonly validity: Uint8Array;
}

export function joined(cells: readonly Cell[]): JoinedCells {
  const offsets = new Int32Array(cells.length + 1);
  const validity = new Uint8Array((cells.length + 7) >> 3);
  for (let row = 0; row < cells.length; row++) {
    const cell = cells[row] ?? null;
    offsets[row + 1] = offsets[row]! + (cell === null ? 0 : cell.length);
    if (cell !== null) validity[row >> 3]! |= 1 << (row & 7);
  }
  return { text: cells.join(""), offsets, validity };
}

export function separated({ text, offsets, validity }: JoinedCells): Cell[] {
  const cells = new Array<Cell>(offsets.length - 1);
  for (let row = 0; row < cells.length; row++)
    cells[row] = validity[row >> 3]! & (1 << (row & 7)) ? text.slice(offsets[row], offsets[row + 1]) : null;
  return cells;
}

/** In ASCII, a text's length is that of its bytes. `undefined` for other text. */
export function asciiColumn(type: DataType, { text, offsets, validity }: JoinedCells): Column | undefined {
  const values = new TextEncoder().encode(text);
  if (values.length !== text.length) return undefined;
  return makeColumn(type, offsets.length - 1, { values, offsets: offsets.slice(), validity: new Uint8Array(validity) });
}
