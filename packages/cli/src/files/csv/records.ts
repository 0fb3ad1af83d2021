// Splits delimited text into records, and keeps count of lines.
import { invalid } from "@firn/core/errors";
import { checkLimit, LIMITS } from "@firn/core/limits";
import { parse } from "csv-parse/sync";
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

/** The text is whole lines. Records without a value are left out. */
export function splitRecords(text: string, delimiter: string, firstLine: number): Split {
  const records: CsvRecord[] = [];
  const rows = text.split(text.includes("\r") ? /\r\n?|\n/ : "\n");
  if (rows.at(-1) === "") rows.pop();
  for (let at = 0; at < rows.length; at++) {
    const fields = splitSimple(rows[at]!, delimiter);
    if (!fields) return parseRecords(afterLines(text, at), delimiter, firstLine + at, records);
    if (fields.some(Boolean)) records.push({ fields, line: firstLine + at });
  }
  return { records, nextLine: firstLine + rows.length, rest: "" };
}

/**
 * Most lines are a whole record, with no quotes but around whole fields. Cutting those is several times quicker than
 * parsing them. Any other line gives `undefined`.
 */
function splitSimple(row: string, delimiter: string): Cell[] | undefined {
  if (delimiter === " " && !row.includes('"')) return row.trim().split(/ +/);
  const fields: Cell[] = [];
  let [hasBare, hasEmpty] = [false, false];
  for (let start = 0, quote = row.indexOf('"'); start <= row.length; start += delimiter.length) {
    if (start === quote) {
      const end = row.indexOf('"', start + 1);
      if (end < 0 || (end + 1 < row.length && !row.startsWith(delimiter, end + 1))) return undefined;
      hasEmpty ||= end === start + 1;
      fields.push(row.slice(start + 1, end));
      start = end + 1;
      quote = row.indexOf('"', start);
    } else {
      const found = row.indexOf(delimiter, start);
      const end = found < 0 ? row.length : found;
      if (quote >= 0 && quote < end) return undefined;
      hasBare = true;
      fields.push(row.slice(start, end).trim() || null);
      start = end;
    }
  }
  return hasEmpty && !hasBare ? (fields.length > 1 ? fields.map((field) => field || null) : undefined) : fields;
}

function parseRecords(text: string, delimiter: string, firstLine: number, records: CsvRecord[]): Split {
  let line = firstLine;
  // Keeping the raw text halves the parser's speed, and only an empty quoted field needs it.
  const isRaw = /(?<![^\s\p{P}\p{S}]|")""(?![^\s\p{P}\p{S}]|")/u.test(text);
  let failure: { code: string; records: number } | undefined;
  const parsed = parse(text, {
    delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_column_count: true,
    relax_quotes: true,
    trim: true,
    raw: isRaw,
    skip_records_with_error: true,
    on_skip(error) {
      failure ??= error as never;
    },
  }) as unknown as (string[] | { record: string[]; raw: string })[];
  for (const item of parsed.slice(0, failure?.records)) {
    const { record, raw } = Array.isArray(item) ? { record: item, raw: "" } : item;
    const empties = raw.includes('""') && record.includes("") ? quotedEmpties(raw, delimiter) : undefined;
    const fields = record.map((field, at) => (empties?.[at] && field === "" ? "" : field || null));
    // A lone "" is how a row with one null is written.
    if (fields.some((field) => field) || (fields.length === 1 && raw.includes('"'))) records.push({ fields, line });
    line += 1 + record.reduce((breaks, field) => breaks + (/[\r\n]/.test(field) ? countLineBreaks(field) : 0), 0);
  }
  if (failure && failure.code !== "CSV_QUOTE_NOT_CLOSED")
    throw invalid(
      `On line ${line}, text follows a closing quote. A quote within a quoted field must be doubled; or pass \`delimiter\`.`,
    );
  return { records, nextLine: line, rest: failure ? afterLines(text, line - firstLine) : "" };
}

/** Which fields are quoted, unless all are: a writer that quotes everything has no other way to write null. */
function quotedEmpties(raw: string, delimiter: string): boolean[] | undefined {
  const quoted = raw
    .replace(/"[^"]*"/g, '"')
    .split(delimiter)
    .map((field) => field.trimStart().startsWith('"'));
  return quoted.includes(false) ? quoted : undefined;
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
  let [pending, line] = ["", 1];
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
      const length = fields.reduce((total, field) => total + (field?.length ?? 0), 0);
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
