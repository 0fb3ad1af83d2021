// Delimited text as a table of cells. Every row must fit the header.
import { invalid, option, quote, say } from "@firn/core/base";
import type { Reading } from "../reading.ts";
import type { Cell, TextChunk, TextColumn, TextTable } from "../text/cells.ts";
import { Header } from "./header.ts";
import { findLayout } from "./layout.ts";
import { type CsvRecord, streamRecords } from "./records.ts";
import { kindOf } from "./sample.ts";

/** `known` is the delimiter of text that was made from cells. */
export function readCsv(start: string, text: AsyncIterable<string>, reading: Reading, known?: string): TextTable {
  const { names, comment, skipLast = 0 } = reading.options;
  const layout = findLayout(start, { ...reading.options, delimiter: known ?? reading.options.delimiter });
  const { delimiter, firstLine, title, headerAdvice, extraHeaderRows } = layout;
  const isGuarded = !known && !reading.options.exactText;
  if (!known) reading.guess("delimiter", `The delimiter is ${quote(delimiter)}.`);
  reading.guess(
    "skip",
    `The ${names ? "first row" : "header"} is on line ${firstLine}${title === undefined ? "" : `, below ${quote(title.slice(0, 60))}`}.`,
    title !== undefined,
  );
  const columns: TextColumn[] = [];

  async function* chunks(): AsyncGenerator<TextChunk> {
    let header = names && new Header({ fields: [...names], line: 0 }, columns);
    let held: CsvRecord[] = [];
    let last: CsvRecord[] = [];
    const parts = streamRecords(text, delimiter, firstLine);
    const uncommented = (all: CsvRecord[]): CsvRecord[] =>
      comment ? all.filter(({ fields }) => !fields[0]?.startsWith(comment)) : all;
    for await (const all of parts) {
      const records = uncommented(all);
      if (!header && records.length > 0) header = new Header(records.shift()!, columns, layout, isGuarded);
      const given = held.length > 0 ? [...held, ...records] : records;
      held = given.splice(Math.max(given.length - skipLast, 0));
      const odd = given.findIndex((row) => !header!.fits(row));
      if (odd >= 0) {
        let below = given.length + held.length - odd;
        for await (const later of parts) below += uncommented(later).length;
        throw header!.refusal(given[odd]!, below);
      }
      const rows = given.filter((row) => !isRule(row, reading));
      last = [...last, ...rows.slice(-2)].slice(-2);
      if (rows.length > 0)
        yield { columns: columns.map((_, at) => columnOf(rows, at)), lines: rows.map(({ line }) => line) };
    }
    if (!header) throw invalid("It has no header.");
    if (reading.options.skipLast === undefined) checkTotals(last[0], last[1]);
  }
  return {
    chunks: chunks(),
    columns,
    delimiter: known ? undefined : delimiter,
    headerAdvice,
    extraHeaderRows,
    dialect: { isGuarded },
  };
}

/** A row of dashes only sets others apart. In a file of one column, a dash is a missing value. */
function isRule({ fields, line }: CsvRecord, reading: Reading): boolean {
  const isDashes = (field: Cell): boolean =>
    !field || (!(field.charCodeAt(0) >= 48 && field.charCodeAt(0) < 127) && /^[-–—]+$/.test(field));
  if (fields.length < 2 || !fields.every(isDashes) || reading.options.nulls) return false;
  if (!reading.guesses.some(({ text }) => text.endsWith(RULES)))
    reading.guess("nulls", `Line ${line} has only dashes. ${RULES}`, true);
  return true;
}

const RULES = "Such rows are left out.";

function columnOf(rows: readonly CsvRecord[], position: number): Cell[] {
  const cells = new Array<Cell>(rows.length);
  for (let row = 0; row < rows.length; row++) cells[row] = rows[row]!.fields[position] ?? null;
  return cells;
}

/** A last row that says "Total" is refused if it has a number, or leaves out a value that the row above it has. */
function checkTotals(above: CsvRecord | undefined, last: CsvRecord | undefined): void {
  if (!above || !last || !/^(grand )?(totals?|sum|summe|gesamt):?$/i.test(last.fields.find(Boolean) ?? "")) return;
  if (above.fields.some((field, at) => (last.fields[at] ? kindOf(last.fields[at]) === "number" : field)))
    throw invalid(
      say`Line ${last.line} looks like a row of totals. Pass ${option("skipLast")} 1 to drop it, or 0 to keep it.`,
    );
}
