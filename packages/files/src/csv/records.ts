// Splits delimited text into records, and keeps count of lines.
import { checkLimit, invalid, LIMITS, option, say, sum } from "@firn/core/base";
import Papa from "papaparse";
import type { Cell } from "../text/cells.ts";
import { countLineBreaks } from "../text/decode.ts";

export interface CsvRecord {
  readonly fields: Cell[];
  /** Where it starts. */
  readonly line: number;
}

export interface Split {
  readonly records: CsvRecord[];
  /** The line after the last whole record. */
  readonly nextLine: number;
  /** From that line on, if a quote is still open at the end. */
  readonly rest: string;
}

/** The parser does not tell which fields were in quotes. No text holds this character, so it can mark them. */
const QUOTED = "\0";
const isQuoted = (field: string): boolean => field.charCodeAt(0) === 0;

/**
 * Gives the rows above the first malformed one. They come through `step`, since a parser that gathers them itself keeps
 * them alive until a full collection, and a load then takes much longer.
 */
function parse(
  text: string,
  delimiter: string,
  quoteChar = '"',
): { rows: string[][]; failure?: Papa.ParseError | undefined } {
  const rows: string[][] = [];
  let failure: Papa.ParseError | undefined;
  const step = ({ data, errors }: Papa.ParseStepResult<string[]>): void => {
    failure ??= errors[0];
    if (!failure) rows.push(data);
  };
  Papa.parse(text, { delimiter, quoteChar, newline: "\n", fastMode: false, step });
  // After the last line break comes one empty row.
  if (!failure) rows.pop();
  // The parser still refers to `rows`, so that array is left empty.
  return { rows: rows.splice(0), failure };
}

/** The text is whole lines. Records without a value are left out. */
export function splitRecords(text: string, delimiter: string, firstLine: number): Split {
  const lines = text === "" || /[\r\n]/.test(text.slice(-1)) ? text : `${text}\n`;
  // The parser takes three times as long over a field in quotes, so where it can, it takes them as part of the delimiter.
  const { rows, failure } = isQuotedThroughout(lines, delimiter)
    ? parse(lines.slice(1).replace(/"\r?\n"?/g, "\n"), `"${delimiter}"`, QUOTED)
    : parse(normalized(lines, delimiter), delimiter);
  const hasLongRecords = text.includes('"') && rows.length !== countLineBreaks(lines);
  const records: CsvRecord[] = [];
  let line = firstLine;
  for (const row of rows) {
    const fields = isBare(row) ? row : cellsOf(row, delimiter);
    // A lone "" is how a row with one null is written.
    if (fields[0] || fields.some(Boolean) || (row.length === 1 && row[0] === QUOTED)) records.push({ fields, line });
    line += hasLongRecords ? 1 + countLineBreaks(fields.join()) : 1;
  }
  if (failure && failure.code !== "MissingQuotes")
    throw invalid(
      say`On line ${line}, text follows a closing quote. A quote within a quoted field must be doubled; or pass ${option("delimiter")}.`,
    );
  return { records, nextLine: line, rest: failure ? afterLines(text, line - firstLine) : "" };
}

/** Whether each line has several fields, all in quotes, and none has a quote, a line break or spaces around it. */
function isQuotedThroughout(lines: string, delimiter: string): boolean {
  // The pattern's stack grows with the text. Between spaces, an empty field would be taken for padding.
  if (!lines.startsWith('"') || lines.length > 2 ** 20 || delimiter === " ") return false;
  const field = `"(?!\\s)[^"\\r\\n]*(?<!\\s)"`;
  return new RegExp(`^(?:${field}(?:${escaped(delimiter)}${field})+\\r?\\n)+$`, "u").test(lines);
}

const escaped = (character: string): string => `\\u{${character.codePointAt(0)!.toString(16)}}`;

/** Gives every line one ending, drops the spaces before an opening quote, and marks the quoted fields. */
function normalized(text: string, delimiter: string): string {
  // None of that changes a value unless a line ends in CR alone, or a quote has a space or another quote beside it.
  const hasLoneCr = text.includes("\r") && /\r(?!\n)/.test(text);
  if (!hasLoneCr && !(text.includes('"') && /"(?:"|[^\S\r\n]|(?<=[^\S\r\n]"))/.test(text))) return text;
  const ends = `\\r\\n${escaped(delimiter)}`;
  const quotedOrBreak = new RegExp(`(?<![^${ends}])[^\\S${ends}]*"([^"]*(?:""[^"]*)*"?)|\\r\\n?`, "gu");
  return text.replace(quotedOrBreak, (_, rest?: string) => (rest === undefined ? "\n" : `"${QUOTED}${rest}`));
}

/** Whether its fields are cells as they stand: none is empty or marked, or starts or ends with what may be a space. */
function isBare(row: readonly string[]): boolean {
  for (const field of row) {
    const first = field.charCodeAt(0);
    const last = field.charCodeAt(field.length - 1);
    if (!(first > 32 && first < 127 && last > 32 && last < 127)) return false;
  }
  return true;
}

function cellsOf(fields: readonly string[], delimiter: string): Cell[] {
  // Columns that are aligned with spaces have many between them.
  const row = delimiter === " " ? fields.filter((field) => field.trim() !== "" || field.includes("\n")) : fields;
  const cells = row.map((field) => {
    if (isQuoted(field)) return field.slice(1);
    const trimmed = field.trim();
    // A field with a line break was in quotes, marked or not.
    return trimmed !== field && field.includes("\n") ? field : trimmed || null;
  });
  // A writer that quotes every field has no other way to write null.
  return row.every(isQuoted) ? cells.map((cell) => cell || null) : cells;
}

export function afterLines(text: string, count: number): string {
  const breaks = /\r\n?|\n/g;
  for (let left = count; left > 0; left--) if (!breaks.test(text)) return "";
  return text.slice(breaks.lastIndex);
}

/** The text up to its last line break. A final CR may be half of one. */
function wholeLines(text: string): string {
  const end = text.lastIndexOf("\n") + 1;
  return text.slice(0, end + text.slice(end, -1).lastIndexOf("\r") + 1);
}

/** The records of a stream, from `firstLine` on. */
export async function* streamRecords(
  chunks: AsyncIterable<string>,
  delimiter: string,
  firstLine: number,
): AsyncGenerator<CsvRecord[]> {
  let pending = "";
  let line = 1;
  /** A long record is tried again only once the text has doubled. */
  let tried = 0;
  const take = (whole: string): CsvRecord[] => {
    const skipped = Math.min(
      firstLine - line,
      line < firstLine ? countLineBreaks(whole) + Number(!/[\r\n]$|^$/.test(whole)) : 0,
    );
    const text = skipped > 0 ? afterLines(whole, skipped) : whole;
    const { records, nextLine, rest } = splitRecords(text, delimiter, line + Math.max(skipped, 0));
    [pending, line] = [rest + pending.slice(whole.length), nextLine];
    for (const { fields, line } of text.length > LIMITS.rowCharacters ? records : []) {
      const length = sum(fields, (field) => field?.length ?? 0);
      checkLimit("rowCharacters", length, `characters in the row that starts on line ${line}`);
    }
    return records;
  };
  for await (const chunk of chunks) {
    pending += chunk;
    if (pending.length < 2 * tried) continue;
    yield take(wholeLines(pending));
    tried = pending.length;
    checkLimit(
      "rowCharacters",
      tried,
      `or more characters in the row that starts on line ${line}`,
      "A quote may be left open there.",
    );
  }
  // DOS marks the end of a file with Ctrl-Z.
  if (pending.endsWith("\x1a")) pending = pending.slice(0, -1);
  yield take(pending);
  if (pending !== "") throw invalid(`A quote that opens in the row on line ${line} is never closed.`);
}
