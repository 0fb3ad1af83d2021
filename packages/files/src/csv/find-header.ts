// Which record is the header. One is passed over only on evidence, so that a short header is an error and not a title.
import { greatest, say, type Text } from "@firn/core/base";
import { withValue } from "../reading.ts";
import { countLineBreaks } from "../text/decode.ts";
import type { CsvRecord } from "./records.ts";
import { filled, isComment, isSpacedComment, isTyped, kindOf, type Sample } from "./sample.ts";

const MAX_EXTRA_HEADER_ROWS = 3;

/** Gives a position among the sample's records. */
export function findHeader(sample: Sample): number {
  const { records } = sample;
  const widest = greatest(records, filled);
  const isAbove = (record: CsvRecord, at: number): boolean => {
    const next = records[at + 1];
    if (!next) return false;
    if (isComment(record)) return !isMarkedHeader(sample, record, next);
    if (filled(record) === 1 && record.fields[0] !== null && widest > 1) {
      // Below a lone name, "Smith, John" is a value.
      if (sample.typed.length === 0 && record.fields.length === 1 && sample.readsAsProse(next)) return false;
      if (!sample.mayBeRow(next) || filled(next) > 2) return true;
    }
    return hasBetterHeaderBelow(sample, at, widest);
  };
  const found = records.findIndex((record, at) => !isAbove(record, at));
  return Math.max(found, 0);
}

/** "#,name" and "# time,value" are headers if the rows start below them. */
function isMarkedHeader(sample: Sample, record: CsvRecord, next: CsvRecord): boolean {
  if (filled(record) !== sample.width || sample.width < 2) return false;
  return sample.typed.length > 0
    ? sample.mayBeRow(next) && !sample.mayBeHeader(next)
    : !isSpacedComment(record) && !isComment(next);
}

function hasBetterHeaderBelow(sample: Sample, at: number, widest: number): boolean {
  const { records } = sample;
  const record = records[at]!;
  const isFullRow = (each: CsvRecord): boolean =>
    sample.mayBeRow(each) && filled(each) >= widest - 1 && each.fields.length > 2;
  const later = records.findIndex((each, position) => position > at && (sample.mayBeHeader(each) || isFullRow(each)));
  const header = records[later];
  if (!header || !sample.mayBeHeader(header) || records.slice(at, later).some((each) => sample.surelyHoldsData(each)))
    return false;
  const above = records[later - 1]!;
  const followsGap = header.line > above.line + 1 + countLineBreaks(above.fields.join());
  const isOtherShape = filled(record) < filled(header) || record.fields.length !== header.fields.length;
  return (
    followsGap ||
    isOtherShape ||
    !sample.mayBeHeader(record) ||
    (sample.readsAsProse(record) && !sample.readsAsProse(header))
  );
}

/** Whether a first record is like the rows below it. Rising whole numbers, such as years, can be names beside a word. */
export function isHeaderless(sample: Sample, first: CsvRecord): boolean {
  const values = sample.typed.map((at) => first.fields[at]);
  const isAlike = sample.typed.every((at) => sample.fits(first, at) || kindOf(first.fields[at]) === "null");
  const areCounted = values.every(
    (value, at) => /^\d+$/.test(value ?? "") && (at === 0 || Number(value) > Number(values[at - 1])),
  );
  const areNames = areCounted && (values.length < first.fields.length || values[0] === "0");
  return isAlike && values.some((value) => isTyped(kindOf(value))) && !areNames;
}

/** The line of what looks like the true header, if the record that was taken for one does not. */
export function laterHeaderLine(sample: Sample, at: number): number | undefined {
  const [taken, ...below] = sample.records.slice(at);
  if (!taken || sample.mayBeHeader(taken)) return undefined;
  return below.find((record) => sample.mayBeHeader(record))?.line;
}

export function skipping(headerLine: number | undefined): Text | undefined {
  if (headerLine === undefined) return undefined;
  return say`If line ${headerLine} is the header, pass ${withValue("skip", headerLine - 1)}`;
}

/** How many records below the header are more of it, such as a row of units. One word above one whole number may be a code. */
export function extraHeaderRows(sample: Sample, at: number): number {
  const below = sample.records.slice(at + 1);
  const count = below.findIndex(({ fields }) => fields.some((field) => isTyped(kindOf(field))));
  if (count < 1 || count > MAX_EXTRA_HEADER_ROWS || !sample.mayBeRow(below[count]!)) return 0;
  const [second, row] = [below[0]!.fields, below[count]!.fields];
  const covered = sample.typed.filter((position) => kindOf(second[position]) === "word");
  const isTelling = (position: number): boolean =>
    !second[0] || covered.length > 1 || !/^\d+$/.test(row[position] ?? "");
  return covered.some(isTelling) ? count : 0;
}

/** For a header of several rows, such as pandas writes for columns of two levels. A last one with only a first field names that column. */
export function headerAdvice(sample: Sample, headerAt: number): Text | undefined {
  const { width } = sample;
  const records = sample.records.slice(headerAt);
  const firstRow = records.findIndex((record) => sample.surelyHoldsData(record));
  const [top, ...others] = records.slice(0, Math.max(firstRow, 0)).filter(({ fields }) => fields.length === width);
  if (!top || others.length === 0 || filled(top) < width - 1) return undefined;
  const last = others.at(-1)!;
  const levels = [top, ...others.filter((record) => filled(record) > 1)];
  const isRepeated = new Set(top.fields).size < width;
  const names = top.fields.map((name, at) =>
    isRepeated ? levels.flatMap(({ fields }) => fields[at] ?? []).join("_") : name,
  );
  if (width > 1 && filled(last) === 1 && last.fields[0]) names[0] = last.fields[0];
  const flags = say`${withValue("skip", records[firstRow]!.line - 1)} ${withValue("names", names.map((name, at) => name || `column${at + 1}`).join())}`;
  return say`If its header has several rows, pass ${flags}`;
}
