// Strings or bytes as the offsets and values of a column.
import { checkLimit } from "../../base/limits.ts";
import { asBuffer } from "./column.ts";

type Cells = ArrayLike<string | Uint8Array | null | undefined>;

/** Encoding has a high price for each call, so ASCII is encoded in runs of this many cells, and at most this long. */
const RUN_CELLS = 256;
const RUN_CHARACTERS = 2 ** 16;

export function joinCells(cells: Cells): { offsets: Int32Array; values: Uint8Array } {
  const offsets = new Int32Array(cells.length + 1);
  const runs: (string | undefined)[] = [];
  for (let start = 0, total = 0; start < cells.length; start += RUN_CELLS) {
    const end = Math.min(start + RUN_CELLS, cells.length);
    const ascii = asciiOf(cells, start, end);
    runs.push(ascii);
    for (let row = start; row < end; row++) {
      total += ascii === undefined ? Buffer.byteLength(cells[row] ?? "") : (cells[row]?.length ?? 0);
      offsets[row + 1] = total;
    }
    checkLimit("columnBytes", total, "or more bytes in one column", "Stream the rows in smaller batches.");
  }
  const values = new Uint8Array(offsets[cells.length]!);
  const target = asBuffer(values);
  for (const [run, ascii] of runs.entries()) {
    const start = run * RUN_CELLS;
    if (ascii) target.write(ascii, offsets[start]!, "latin1");
    for (let row = start; ascii === undefined && row < Math.min(start + RUN_CELLS, cells.length); row++) {
      const cell = cells[row];
      if (typeof cell === "string") target.write(cell, offsets[row]!);
      else if (cell) target.set(cell, offsets[row]);
    }
  }
  return { offsets, values };
}

function asciiOf(cells: Cells, start: number, end: number): string | undefined {
  let text = "";
  for (let row = start; row < end; row++) {
    const cell = cells[row] ?? "";
    if (typeof cell !== "string" || text.length + cell.length > RUN_CHARACTERS) return undefined;
    text += cell;
  }
  return Buffer.byteLength(text) === text.length ? text : undefined;
}
