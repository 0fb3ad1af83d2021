// Splits a CSV file into a header and columns of text.
import { isUtf8 } from "node:buffer";
import { invalid, messageOf } from "@firn/core/errors";
import { quote } from "@firn/core/wording";
import { parse } from "csv-parse/sync";

/** An empty field is null; a quoted one is the empty string. */
export type Cell = string | null;

export interface TextTable {
  readonly names: readonly string[];
  readonly columns: readonly (readonly Cell[])[];
  /** The line on which each row ends. */
  readonly lines: readonly number[];
}

const DELIMITERS = [",", ";", "\t", "|"];

export function parseCsv(bytes: Uint8Array): TextTable {
  const text = decode(bytes);
  const delimiter = delimiterOf(text);
  let names: string[] | undefined;
  let width = 0;
  const [columns, lines]: [Cell[][], number[]] = [[], []];
  const onRecord = (fields: string[], line: number, raw: string): void => {
    if (fields.every((field) => field === "") && (fields.length > 1 || !raw.includes('"'))) return;
    if (!names) {
      // A separator at the end of each line adds no column.
      names = checkHeader(fields.slice(0, fields.findLastIndex((field) => field !== "") + 1), line);
      width = fields.length;
      columns.push(...names.map((): Cell[] => []));
      return;
    }
    const count = fields.length;
    if (count !== width || fields.splice(names.length).some((field) => field !== "")) {
      throw invalid(
        `Line ${line} has ${count} fields, but the header has ${names.length} names. The header must be the first line.`,
      );
    }
    const quoted = raw.includes('""') ? quotedEmpties(raw, delimiter) : undefined;
    for (const [at, field] of fields.entries()) columns[at]!.push(field === "" && !quoted?.[at] ? null : field);
    lines.push(line);
  };
  try {
    parse(text, {
      delimiter,
      record_delimiter: ["\r\n", "\n", "\r"],
      relax_column_count: true,
      relax_quotes: true,
      trim: true,
      raw: true,
      on_record(record: unknown, { lines: line }) {
        const { record: fields, raw } = record as { record: string[]; raw: string };
        onRecord(fields, line, raw);
        return null;
      },
    });
  } catch (error) {
    throw "code" in (error as object) && String((error as { code: unknown }).code).startsWith("E_")
      ? error
      : invalid(`It is not valid CSV: ${messageOf(error)}`, error);
  }
  if (!names) throw invalid("It is empty.");
  return { names, columns, lines };
}

function decode(bytes: Uint8Array): string {
  const utf16 =
    bytes[0] === 0xff && bytes[1] === 0xfe
      ? "utf-16le"
      : bytes[0] === 0xfe && bytes[1] === 0xff
        ? "utf-16be"
        : undefined;
  if (!utf16 && (!isUtf8(bytes) || bytes.includes(0)))
    throw invalid("It is neither Arrow, nor CSV in UTF-8 or UTF-16. Save it as UTF-8.");
  return new TextDecoder(utf16 ?? "utf-8").decode(bytes);
}

/** The one that parts the header most often. */
function delimiterOf(text: string): string {
  const header = /\S[^\r\n]*/.exec(text.slice(0, 2 ** 20).replace(/"[^"]*"/g, "q"))?.[0] ?? "";
  return DELIMITERS.reduce((best, next) => (header.split(next).length > header.split(best).length ? next : best));
}

function quotedEmpties(raw: string, delimiter: string): boolean[] {
  return raw
    .replace(/"(?:[^"]|"")*"/g, "q")
    .split(delimiter)
    .map((field) => field.trim() !== "");
}

function checkHeader(names: string[], line: number): string[] {
  for (const [at, name] of names.entries()) {
    if (name === "")
      throw invalid(
        `On line ${line}, column ${at + 1} has no name. The header must be the first line, and name every column.`,
      );
    if (names.indexOf(name) < at) throw invalid(`On line ${line}, two columns are named ${quote(name)}. Rename one.`);
  }
  return names;
}
