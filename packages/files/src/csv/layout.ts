// Finds the delimiter and the header from the start of a file.
import { invalid, option, say, type Text } from "@firn/core/base";
import { parseNumeral } from "../text/numbers.ts";
import type { FileOptions } from "../types.ts";
import { extraHeaderRows, findHeader, headerAdvice, isHeaderless, laterHeaderLine, skipping } from "./find-header.ts";
import { afterLines } from "./records.ts";
import { isSpacedComment, isTyped, kindOf, Sample } from "./sample.ts";

export interface Layout {
  readonly delimiter: string;
  /** Where the header is, or else the first row. */
  readonly firstLine: number;
  /** The first line above it that was taken for a title. */
  readonly title: string | undefined;
  readonly headerAdvice: Text | undefined;
  readonly extraHeaderRows: number;
  /** Of a record further down that looks more like a header. */
  readonly laterHeaderLine: number | undefined;
}

/** In the order that settles a tie: the later ones are likelier to be part of a value. */
const DELIMITERS = ["\t", ";", "|", ","];
const SAMPLE_LINES = 400;

export function findLayout(start: string, { skip, names, comment, delimiter }: FileOptions): Layout {
  const declared = /^"?sep=(.)"?[,;\t]*(\r|\n|$)/i.exec(start)?.[1];
  const given = delimiter ?? declared;
  const skipped = skip ?? (declared ? 1 : 0);
  const body = afterLines(start, skipped);
  const text = body.slice(0, body.length - afterLines(body, SAMPLE_LINES).length);
  const candidates = (given ? [given] : DELIMITERS).map((each) => {
    const sample = new Sample(text, each, skipped + 1, comment);
    const firstRow = sample.records.findIndex((record) => !isSpacedComment(record));
    const at = skip !== undefined ? 0 : names ? Math.max(firstRow, 0) : findHeader(sample);
    return { sample, at, score: scoreOf(sample, at) };
  });
  // With one column, a comma in a later row is an error, and other marks are text.
  const { sample, at, score } =
    candidates.toSorted((a, b) => b.score - a.score).find((each) => each.score > 0) ?? candidates.at(-1)!;

  const first = sample.records[at];
  const later = names ? undefined : laterHeaderLine(sample, at);
  if (first && skip === undefined && !names && isHeaderless(sample, first)) {
    const advice = later
      ? say`Pass ${option("names")} if it has none. ${skipping(later)!}`
      : say`Pass ${option("names")}, or ${option("skip")} ${first.line - 1} if it is the header.`;
    throw invalid(say`Line ${first.line} holds values, where a header should name the columns. ${advice}`);
  }
  const title = sample.records.slice(0, at).find((record) => !isSpacedComment(record) || record.fields.length > 1);
  // Lists such as "red;green" below a name are as likely as a table of words below a title.
  const mayBeOneColumn = !given && !names && sample.typed.length === 0 && ";|".includes(sample.delimiter);
  if (mayBeOneColumn && at === 1 && title?.fields.length === 1 && first!.line === title.line + 1)
    throw invalid(
      say`Line ${title.line} could be a title, or the name of the only column. Pass ${option("skip")} ${title.line} for a title, or ${option("delimiter")} , for one column.`,
    );
  const lines = sample.records.slice(at).map((record) => sample.textOf(record).trim());
  return {
    delimiter: given || score > 0 ? sample.delimiter : delimiterOfOneColumn(lines),
    firstLine: first?.line ?? skipped + 1,
    title: title && sample.textOf(title),
    headerAdvice: names
      ? undefined
      : ((first && isTyped(kindOf(first.fields[0])) ? skipping(later) : undefined) ?? headerAdvice(sample, at)),
    extraHeaderRows: names ? 0 : extraHeaderRows(sample, at),
    laterHeaderLine: later,
  };
}

/** 0 if the header is not split. Rows that agree with it count most, then columns that are typed, then their number. */
function scoreOf({ records, typed, width }: Sample, headerAt: number): number {
  const rows = records.slice(headerAt);
  const names = rows[0]?.fields.length ?? 0;
  if (names < 2) return 0;
  const agreeing = rows.filter(({ fields }) => fields.length === names).length / rows.length;
  return 10 * Math.round(4 * agreeing) + (5 * typed.length) / Math.max(width, 1) + 1 - 1 / names;
}

function delimiterOfOneColumn(lines: readonly string[]): string {
  if (lines.length < 2) return ",";
  if (lines.every((line) => /^(-?\d[\d.e+-]*\s+){2}/i.test(`${line} `) && !parseNumeral(line, ".")))
    throw invalid(
      say`Its numbers are separated by spaces. Pass ${option("delimiter")} " ", and ${option("names")} if it has no header.`,
    );
  // Numbers with decimal commas have no semicolon to show for themselves.
  return lines.slice(1).every((line) => parseNumeral(line, ",")) && lines.some((line) => line.includes(","))
    ? ";"
    : ",";
}
