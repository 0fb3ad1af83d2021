// Delimited text as a table of cells. Every row must fit the header.
import { checkLimit, invalid, option, quote, say } from "@firn/core/base";
import type { Reading } from "../reading.ts";
import type { Cell, TextChunk, TextColumn, TextTable } from "../text/cells.ts";
import { findLayout } from "./layout.ts";
import { type CsvRecord, streamRecords } from "./records.ts";

export function readCsv(start: string, text: AsyncIterable<string>, reading: Reading): TextTable {
  const { names, comment, skipLast = 0 } = reading.options;
  const { delimiter, firstLine, title } = findLayout(start, reading.options);
  reading.guess("delimiter", `The delimiter is ${quote(delimiter)}.`);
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
    for await (const all of streamRecords(text, delimiter, firstLine)) {
      const records = comment ? all.filter(({ fields }) => !fields[0]?.startsWith(comment)) : all;
      if (!header && records.length > 0) header = new Header(records.shift()!, columns);
      held = held.concat(records);
      const rows = held.splice(0, held.length - skipLast);
      for (const row of rows) header!.check(row);
      last = [...last, ...rows.slice(-2)].slice(-2);
      if (rows.length > 0)
        yield { columns: columns.map((_, at) => columnOf(rows, at)), lines: rows.map(({ line }) => line) };
    }
    if (!header) throw invalid("It has no header.");
    if (reading.options.skipLast === undefined) checkTotals(last[0], last[1], reading);
  }
  return { chunks: chunks(), columns, delimiter };
}

function columnOf(rows: readonly CsvRecord[], position: number): Cell[] {
  const cells = new Array<Cell>(rows.length);
  for (let row = 0; row < rows.length; row++) cells[row] = rows[row]!.fields[position] ?? null;
  return cells;
}

/** A last row that says "Total" is refused if it also leaves out a value that the row above it has. */
function checkTotals(above: CsvRecord | undefined, last: CsvRecord | undefined, reading: Reading): void {
  if (!above || !last || !/^(grand )?(totals?|sum|summe|gesamt):?$/i.test(last.fields.find(Boolean) ?? "")) return;
  const text = `Line ${last.line} looks like a row of totals`;
  if (above.fields.some((field, at) => field && !last.fields[at]))
    throw invalid(say`${text}. Pass ${option("skipLast")} 1 to drop it, or 0 to keep it.`);
  reading.guess("skipLast", `${text}, and is kept.`, true);
}

class Header {
  readonly #record: CsvRecord;
  readonly #named: number;
  /** A delimiter at the end of each line adds no column, whether or not the header has one too. */
  #firstWidth: number | undefined;

  /** Adds its columns to the list. */
  constructor(record: CsvRecord, columns: TextColumn[]) {
    this.#record = record;
    this.#named = record.fields.findLastIndex((field) => field?.trim()) + 1;
    checkLimit("columns", this.#named, "columns");
    const seen = new Map<string, number>();
    for (const [at, field] of record.fields.slice(0, this.#named).entries()) {
      const name = (at === 0 ? field?.replace(/^# +(?=\S)/, "") : field)?.trim();
      if (name && seen.has(name)) {
        const where = record.line > 0 ? `On line ${record.line}` : say`In ${option("names")}`;
        throw invalid(
          say`${where}, columns ${seen.get(name)!} and ${at + 1} are both named ${quote(name)}. Rename one.`,
        );
      }
      seen.set(name ?? "", at + 1);
      columns.push(name ? { name } : { name: `column${at + 1}`, isUnnamed: true });
    }
  }

  check({ fields, line }: CsvRecord): void {
    const names = this.#record.fields;
    const named = this.#named;
    this.#firstWidth ??= fields.length;
    if (fields.length !== named) {
      const isPadded =
        fields.length > named &&
        [names.length, this.#firstWidth].includes(fields.length) &&
        !fields.slice(named).some(Boolean);
      if (!isPadded) {
        const problem =
          fields.length > named
            ? `Column ${named + 1} has no name`
            : `Column ${fields.length + 1}, ${quote(names[fields.length] ?? "")}, is missing`;
        const advice = fields[0]?.startsWith("#")
          ? option("comment")
          : fields.length > named
            ? say`${option("names")} and ${option("skip")} to replace the header`
            : say`${option("skipLast")} if it is a footer`;
        throw invalid(
          say`Line ${line} has ${fields.length} field${fields.length === 1 ? "" : "s"}, but the header has ${named} name${named === 1 ? "" : "s"}. ${problem}. Mend it, or pass ${advice}.`,
        );
      }
    }
    if (fields[0] === names[0] && named > 1 && names.every((name, at) => name === (fields[at] ?? null)))
      throw invalid(`Line ${line} repeats the header. Remove it${this.#record.line > 0 ? "" : ", or pass `skip`"}.`);
  }
}
