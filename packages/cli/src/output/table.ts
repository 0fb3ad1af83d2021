// Rows as an aligned table.
import { greatest, printable } from "@firn/core/base";
import { readArrow, readableCells } from "@firn/core/columns";
import { cellText, isNumeric, type Rows } from "@firn/output";
import { paint } from "./colour.ts";
import { counted, cutTo, padded } from "./print.ts";
import { stringWidth } from "./width.ts";

/** A table that is cut to fit a screen. */
export interface Preview {
  readonly width: number;
  readonly cutsRows: boolean;
}

export interface TableOptions {
  readonly toTerminal: boolean;
  readonly preview?: Preview | undefined;
}

/** So many rows set the columns' widths, which grow if later ones need more. */
const ROWS_AT_ONCE = 2000;
const ROWS_AT_EACH_END = 20;
const WIDEST_CELL = 40;
const GAP = "  ";
const CUT = "…";

export async function* tableLines(rows: Rows, { toTerminal, preview }: TableOptions): AsyncGenerator<string> {
  const grid = new Grid(rows, toTerminal, preview?.width);
  const held: string[][] = [];
  let count = 0;
  for await (const recordBatch of rows.batches) {
    for (const batch of readArrow(recordBatch)!.batches) {
      const readers = batch.columns.map(readableCells);
      for (let row = 0; row < batch.rows; row++, count++) {
        if (preview?.cutsRows && count >= ROWS_AT_EACH_END && row < batch.rows - ROWS_AT_EACH_END) continue;
        held.push(readers.map((read) => printable(cellText(read(row)))));
        if (preview?.cutsRows && held.length > 2 * ROWS_AT_EACH_END) held.splice(ROWS_AT_EACH_END, 1);
        if (held.length === ROWS_AT_ONCE) yield grid.lines(held.splice(0));
      }
    }
  }
  const isCut = preview?.cutsRows && count > held.length;
  const text = grid.lines(isCut ? held.toSpliced(ROWS_AT_EACH_END, 0, []) : held);
  if (!preview) return yield text;
  const columns = rows.schema.fields.length;
  const parts = [counted(count, "row") + (isCut ? ` (${held.length} shown)` : "")];
  if (grid.shown < columns) parts.push(`${counted(columns, "column")} (${grid.shown} shown)`);
  const advice = isCut || grid.isCut ? ". --format table shows all" : "";
  yield `${text}${paint("dim", parts.join(", ") + advice)}\n`;
}

class Grid {
  /** The number of columns that fit. */
  shown = 0;
  isCut = false;
  readonly #names: string[];
  readonly #isNumeric: boolean[];
  readonly #isStyled: boolean;
  readonly #screen: number | undefined;
  #widths: number[];
  /** The most characters from a number's point to its end. */
  readonly #fractions: number[];
  #hasHeader = false;

  constructor({ schema }: Rows, isStyled: boolean, screen: number | undefined) {
    this.#names = schema.fields.map(({ name }) => printable(name));
    this.#isNumeric = schema.fields.map(({ type }) => isNumeric(type));
    this.#isStyled = isStyled;
    this.#screen = screen;
    this.#widths = this.#names.map(() => 0);
    this.#fractions = this.#names.map(() => 0);
  }

  /** An empty row stands for those that are left out. */
  lines(rows: readonly (readonly string[])[]): string {
    const fraction = (cell: string): number => (cell.includes(".") ? cell.length - cell.indexOf(".") : 0);
    for (const at of this.#names.keys())
      for (const row of this.#isNumeric[at] ? rows : [])
        this.#fractions[at] = Math.max(this.#fractions[at]!, fraction(row[at] ?? ""));
    const cells = [this.#names, ...rows].map((row, position) =>
      row.map((cell, at) =>
        this.#isNumeric[at] && position > 0 ? cell + " ".repeat(this.#fractions[at]! - fraction(cell)) : cell,
      ),
    );
    const measured = cells.map((row) => row.map(stringWidth));
    this.#widths = this.#widths.map((width, at) =>
      Math.max(
        width,
        greatest(measured, (row) => row[at] ?? 0),
      ),
    );
    const widths = this.#fitted();
    const more = this.shown < this.#names.length ? GAP + CUT : "";
    const [header, ...lines] = cells.map((row, position) => {
      const parts = widths.map((width, at) => {
        const own = measured[position]![at] ?? Number.POSITIVE_INFINITY;
        const toRight = this.#isNumeric[at]!;
        return own <= width
          ? padded(row[at]!, width, toRight, own)
          : padded(cutTo(row[at] ?? "·", width), width, toRight);
      });
      return (parts.join(GAP) + more).trimEnd();
    });
    if (!this.#hasHeader) lines.unshift(this.#isStyled ? paint("bold", header!) : header!);
    this.#hasHeader = true;
    return lines.map((line) => `${line}\n`).join("");
  }

  /** If the screen is too narrow, long text is cut first, and then the last columns. Numbers are never cut. */
  #fitted(): number[] {
    const screen = this.#screen ?? Number.POSITIVE_INFINITY;
    const total = (widths: readonly number[]): number =>
      widths.reduce((sum, width) => sum + width + GAP.length, -GAP.length);
    let widths = this.#widths;
    if (total(widths) > screen) {
      this.isCut = true;
      widths = widths.map((width, at) => (this.#isNumeric[at] ? width : Math.min(width, WIDEST_CELL)));
    }
    if (total(widths) > screen) {
      let used = CUT.length;
      widths = widths.filter((width, at) => {
        used += width + GAP.length;
        return at === 0 || used <= screen;
      });
    }
    this.shown = widths.length;
    return widths;
  }
}
