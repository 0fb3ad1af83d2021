import { deserialize, serialize } from "node:v8";
import { firstWhere, prefetch } from "@firn/core/base";
import { Spool } from "../random-access.ts";
import type { Reading } from "../reading.ts";
import type { Cell } from "./cells.ts";
import { type JoinedCells, joined, separated } from "./joined-cells.ts";
import { type PlainNumbers, spelledOut } from "./plain-numbers.ts";

export type Spooled = readonly Cell[] | JoinedCells | PlainNumbers;

export interface SpooledChunk {
  readonly columns: readonly Spooled[];
  readonly firstRow: number;
  readonly rows: number;
}

/** The cells of a text file, by chunk and column, and the line of each row. */
export class CellSpool {
  rows = 0;
  readonly #spool: Spool;
  readonly #chunks: { offset: number; length: number; firstRow: number; rows: number }[] = [];
  /** Each row that does not start on the line after the row before it, and its line. */
  readonly #jumps: [rows: number[], lines: number[]] = [[], []];

  constructor(reading: Reading) {
    this.#spool = new Spool(reading);
  }

  async add(columns: readonly (readonly Cell[] | PlainNumbers)[], lines: readonly number[]): Promise<void> {
    for (let at = 0; at < lines.length; at++) {
      if (at > 0 && lines[at] === lines[at - 1]! + 1) continue;
      this.#jumps[0].push(this.rows + at);
      this.#jumps[1].push(lines[at]!);
    }
    const bytes = serialize(columns.map((cells) => ("scales" in cells ? cells : joined(cells))));
    this.#chunks.push({ offset: this.#spool.size, length: bytes.length, firstRow: this.rows, rows: lines.length });
    this.rows += lines.length;
    await this.#spool.append(bytes);
  }

  lineOf(row: number): number {
    const [rows, lines] = this.#jumps;
    const jump = Math.max(firstWhere(rows.length, (at) => rows[at]! > row) - 1, 0);
    return (lines[jump] ?? 1) + row - (rows[jump] ?? 0);
  }

  async *chunks(isBackwards = false): AsyncGenerator<SpooledChunk> {
    const chunks = isBackwards ? this.#chunks.toReversed() : this.#chunks;
    const read = async (chunk: (typeof chunks)[number]) => ({
      ...chunk,
      bytes: await this.#spool.read(chunk.offset, chunk.length),
    });
    for await (const { bytes, firstRow, rows } of prefetch(chunks, 2 ** 20, ({ length }) => length, read))
      yield { columns: deserialize(bytes), firstRow, rows };
  }
}

export function cellsOf(column: Spooled): readonly Cell[] {
  return "scales" in column ? spelledOut(column) : "offsets" in column ? separated(column) : column;
}
