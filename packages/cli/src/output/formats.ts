// Rows in each of the formats of `firn read`.
import type { Batch } from "@firn/core/columns/column";
import { isText, valueType } from "@firn/core/columns/types";
import { readArrow } from "@firn/core/input/arrow-objects";
import { printable } from "@firn/core/wording";
import { type RecordBatch, type Schema, Table, tableToIPC } from "apache-arrow";
import { cellJson, cellText, isNumeric, readableCells } from "./cells.ts";
import { aligned, jsonText } from "./print.ts";

export const FORMATS = ["table", "csv", "jsonl", "arrow"] as const;
export type Format = (typeof FORMATS)[number];

export interface Rows {
  readonly schema: Schema;
  readonly batches: AsyncIterable<RecordBatch> | Iterable<RecordBatch>;
}

export interface TextOptions {
  /** Leaves text as it is where a spreadsheet would run it as a formula. */
  readonly exactText: boolean;
  readonly toTerminal: boolean;
}

const LINES_AT_ONCE = 2000;

export async function* render(
  format: Format,
  { schema, batches }: Rows,
  options: TextOptions,
): AsyncGenerator<string | Uint8Array> {
  if (format === "arrow") {
    const all: RecordBatch[] = [];
    for await (const batch of batches) all.push(batch);
    // A file has one dictionary for each column. Values that outgrow their indices need several, which only a stream has.
    const shared = all.every(({ dictionaries }) =>
      [...dictionaries].every(([id, values]) => all[0]!.dictionaries.get(id) === values),
    );
    yield tableToIPC(new Table(schema, all), shared ? "file" : "stream");
    return;
  }
  const names = schema.fields.map(({ name }) => name);
  const table: string[][] = [names];
  if (format === "csv") yield `${names.map((name) => csvText(name, options)).join(",")}\n`;
  for await (const recordBatch of batches) {
    for (const batch of readArrow(recordBatch)!.batches) {
      if (format !== "table")
        yield* inChunks(batch.rows, format === "csv" ? csvLine(batch, options) : jsonLine(batch, names));
      else {
        const readers = batch.columns.map(readableCells);
        for (let row = 0; row < batch.rows; row++) table.push(readers.map((read) => cellText(read(row))));
      }
    }
  }
  if (format !== "table") return;
  const lines = aligned(
    table,
    schema.fields.map(({ type }) => isNumeric(type)),
  );
  yield* inChunks(lines.length, (row) => lines[row]!);
}

function* inChunks(count: number, line: (row: number) => string): Generator<string> {
  for (let start = 0; start < count; start += LINES_AT_ONCE) {
    let chunk = "";
    for (let row = start; row < Math.min(start + LINES_AT_ONCE, count); row++) chunk += `${line(row)}\n`;
    yield chunk;
  }
}

function jsonLine({ columns }: Batch, names: readonly string[]): (row: number) => string {
  const [readers, keys] = [columns.map(readableCells), names.map((name) => jsonText(name))];
  return (row) => `{${readers.map((read, at) => `${keys[at]}:${cellJson(read(row))}`).join(",")}}`;
}

function csvLine({ columns }: Batch, options: TextOptions): (row: number) => string {
  const writers = columns.map((column) => {
    const read = readableCells(column);
    const mayBeText = isText(valueType(column.type)) || column.children.length > 0;
    return (row: number): string => {
      const value = read(row);
      return mayBeText && value !== null && typeof value !== "number"
        ? csvText(cellText(value), options)
        : cellText(value);
    };
  });
  // A lone null would be a blank line, which readers skip.
  return (row) => writers.map((write) => write(row)).join(",") || '""';
}

/** An empty string is quoted, which tells it from null. */
function csvText(text: string, { exactText, toTerminal }: TextOptions): string {
  const isFormula = /^\s*[=+\-@]|^[\t\r]/.test(text) && !/^[+-]?\d+(\.\d+)?$/.test(text);
  const inert = isFormula && !exactText ? `'${text}` : text;
  const shown = toTerminal ? printable(inert) : inert;
  return shown === "" || /[",\r\n]|^\s|\s$/.test(shown) ? `"${shown.replaceAll('"', '""')}"` : shown;
}
