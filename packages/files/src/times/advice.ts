// Notices times that need an option, from the first rows of a file, and says which.
import { quote, quoteAll } from "@firn/core/base";
import { isInstant } from "@firn/core/time";
import { fold, type Reading, type Wanted } from "../reading.ts";
import { parseMoment, wallMsOf } from "../text/moments.ts";
import { epochWordOf } from "./counts.ts";
import { formatReader } from "./format.ts";

/** A column, with its first values that are not null. */
export interface Glimpse extends Wanted {
  readonly values: readonly string[];
}

const TIME_NAME = /time|date|datum|day|month|epoch|period|zeit|^(ts?|dt|index|column1)$|(^|_)(ts|at)$/i;
const PART_NAMES = [
  /^(year|yyyy|yr?|jahr)$/,
  /^(month|mm?|mon?|monat)$/,
  /^(day|dd?|dy|tag)$/,
  /^(hour|hh?|hr)$/,
  /^(minute|min?|mm|mn)$/,
  /^(second|ss?|sec)$/,
];
const FORMATS = [
  "%Y%m",
  "%Y%m%d%H",
  "%Y%m%d%H%M",
  "%Y%m%d%H%M%S",
  "%Y%m%d %H%M%S",
  "%Y%m%d %H%M%S%f",
  "%Y%m%d %H:%M:%S",
  "%Y%m%d-%H:%M:%S",
  "%Y%m%d-%H:%M:%S.%f",
  "%Y-%m-%d-%H.%M.%S.%f",
  "%Y-%m-%d_%H-%M-%S",
  "%Y-%m-%d %H",
  "%Y%m%d;%H%M%S",
  "%YM%m",
  "%Y-Q%q",
  "%YQ%q",
  "%Y-%j",
  "%d%b%Y:%H:%M:%S",
  "%d/%b/%Y:%H:%M:%S %z",
];

export function suggestTimes(columns: readonly Glimpse[], reading: Reading): void {
  const { index, time, timeFormat } = reading.options;
  for (const { name, word, values } of columns.filter(
    (each) => each.word?.startsWith("epoch") && each.values.length > 0,
  )) {
    const likely = wordOf(values);
    if (likely?.startsWith("epoch") && likely !== word)
      reading.suggest(
        "types",
        `${name}=${likely}`,
        `${quote(name)} is read in ${word}, but looks like ${likely}.`,
        true,
      );
  }
  if (time !== undefined || timeFormat !== undefined) return;
  // A symbol that has taken a column as it is needs no advice on it.
  const isOpen = ({ word, stored, values }: Glimpse): boolean =>
    !word && values.length > 0 && (!stored || isInstant(stored) || reading.target?.rule === "replace");
  const isIndex = ({ name }: Glimpse): boolean => fold(name) === fold(index ?? "");
  const open = columns.filter(isOpen);

  const parts = dateAndClock(open) ?? dateInParts(open);
  if (parts) {
    const names = parts.map(({ name }) => name);
    const isFree = (name: string): boolean => columns.every((other) => other.name !== name || parts.includes(other));
    const name =
      [index ?? "", "time", "ts", "datetime"].find((each) => each !== "" && isFree(each) && !names.includes(each)) ??
      names[0]!;
    const text = `${quoteAll(names)} look like the parts of one time, which could be the index ${quote(name)}.`;
    reading.suggest("time", `${name}=${names.join()}`, text, parts.some(isIndex));
  }
  for (const column of open.filter((each) => !parts?.includes(each) && (isIndex(each) || TIME_NAME.test(each.name)))) {
    const { name, values } = column;
    if (column.stored && isInstant(column.stored) && reading.target?.rule !== "replace" && values.every(isReal))
      continue;
    const format = FORMATS.find((each) => values.every(isTimeIn(each)));
    const word = wordOf(values);
    if (word && !(format && word.startsWith("epoch"))) {
      const what = word === "date" ? "dates" : word === "excel-date" ? "a spreadsheet's days" : "times since 1970";
      const isSure = word === "excel-date" ? /^(date|day|month|time(stamp)?)$/i.test(name) : isIndex(column);
      reading.suggest("types", `${name}=${word}`, `${quote(name)} holds numbers that look like ${what}.`, isSure);
    } else if (format)
      reading.suggest(
        "timeFormat",
        format,
        `${quote(name)} looks like a time, and as the index it could be read as one.`,
        isIndex(column),
      );
  }
}

function isTimeIn(format: string): (text: string) => boolean {
  const read = formatReader(format);
  return (text) => {
    const iso = read(text);
    return iso !== undefined && /^(1[89]|2[01])/.test(iso) && isReal(iso);
  };
}

function isReal(text: string): boolean {
  const moment = parseMoment(text, true);
  return moment !== undefined && !Number.isNaN(wallMsOf(moment, "dmy", 2000));
}

function wordOf(values: readonly string[]): string | undefined {
  if (values.every((text) => /^(1[89]|2[01])\d{6}$/.test(text) && isReal(text))) return "date";
  if (values.every((text) => /^[1-6]\d{4}([.,]\d+)?$/.test(text))) return "excel-date";
  const word = epochWordOf(values[0]!);
  return values.every((text) => epochWordOf(text) === word) ? word : undefined;
}

function dateAndClock(columns: readonly Glimpse[]): Glimpse[] | undefined {
  const isDate = ({ values }: Glimpse): boolean =>
    values.every((text) => {
      const moment = parseMoment(text, true);
      return moment && !moment.clock;
    });
  const isClock = ({ name, values }: Glimpse): boolean =>
    values.every(
      (text) => /^\d\d?:\d\d/.test(text) || (/^\d{1,6}$/.test(text) && /^<?(time|hour|zeit)>?$/i.test(name)),
    );
  const at = columns.findIndex(
    (column, position) => columns[position + 1] && isDate(column) && isClock(columns[position + 1]!),
  );
  return at < 0 ? undefined : columns.slice(at, at + 2);
}

function dateInParts(columns: readonly Glimpse[]): Glimpse[] | undefined {
  const parts: Glimpse[] = [];
  for (const pattern of PART_NAMES) {
    const part = columns.find((column) => pattern.test(fold(column.name).replace(/^#/, "")) && !parts.includes(column));
    if (!part) break;
    parts.push(part);
  }
  return parts.length > 1 && parts[0]!.values.every((text) => /^\d{4}$/.test(text)) ? parts : undefined;
}
