// The time columns that the options `time` and `timeFormat` make of other columns. Their cells come out as text
// that reads as a time without any option.
import { FirnError, invalid, option, quote, say, suggest, type Text } from "@firn/core/base";
import { fold, type Reading, withValue } from "../reading.ts";
import { type Cell, nullTest, refusal } from "../text/cells.ts";
import { parseMoment } from "../text/moments.ts";
import { monthNamed } from "../text/month-names.ts";
import { digits, formatReader } from "./format.ts";

/** Columns that may follow a year, and whose numbers could pass for months. */
const NOT_MONTHS: readonly [RegExp, string | undefined][] = [
  [/^(doy|yday|j(ulian)?.?day|day.?of.?year)$/, "%Y %j"],
  [/^(quarter|qtr|q|quartal)$/, "%Y %q"],
  [/^(day|dd?|tag)$/, "%Y %d %m"],
  [/^((iso.?)?week.*|wk|woy|kw)$/, undefined],
];

export class DerivedTime {
  readonly name: string;
  readonly #sources: readonly string[];
  readonly #isNull: (text: string) => boolean;
  readonly #format: string | undefined;
  readonly #read: ((text: string) => string | undefined) | undefined;
  readonly #misnamed: (typeof NOT_MONTHS)[number] | undefined;
  /** Of the clocks so far that are digits alone. */
  #clockPairs: number | undefined;

  private constructor(name: string, sources: readonly string[], format: string | undefined, reading: Reading) {
    const { firstYear } = reading.options;
    this.name = name;
    this.#sources = sources;
    this.#isNull = nullTest(reading.options);
    this.#format = format;
    this.#misnamed = NOT_MONTHS.find(([pattern]) => pattern.test(fold(sources[1] ?? "")));
    this.#read = format === undefined ? undefined : formatReader(format, firstYear);
    if (/%[yD]/.test(format ?? "") && firstYear === undefined)
      throw new FirnError(
        "E_SCHEMA",
        say`${option("timeFormat")} has a year of two digits, which could be in any century. Pass ${option("firstYear")}: with 1950, 49 is 2049.`,
      );
  }

  static allOf(reading: Reading): DerivedTime[] {
    const { time = {}, timeFormat, index } = reading.options;
    const made = Object.entries(time);
    if (timeFormat !== undefined && typeof index === "string" && !made.some(([name]) => fold(name) === fold(index)))
      made.unshift([index, [index]]);
    if (timeFormat !== undefined && made.length === 0)
      throw invalid(
        say`${option("timeFormat")} needs ${option("index")} or ${option("time")}, to say which column it is for.`,
      );
    const formatOf = (name: string): string | undefined =>
      fold(name) === fold(index ?? name) ? timeFormat : undefined;
    return made.map(([name, sources]) => new DerivedTime(name, sources, formatOf(name), reading));
  }

  /** Of its sources among a file's columns. */
  positionsIn(names: readonly string[]): number[] {
    return this.#sources.map((source) => {
      const at = names.includes(source) ? names.indexOf(source) : names.map(fold).indexOf(fold(source));
      if (at >= 0) return at;
      throw new FirnError(
        "E_SCHEMA",
        `There is no column ${quote(source)} to make a time of.${suggest(source, names)}`,
      );
    });
  }

  /** A row in which all the sources are null gives null. */
  cellsOf(sources: readonly (readonly Cell[] | undefined)[], rows: number, lineOf: (row: number) => number): Cell[] {
    return Array.from({ length: rows }, (_, row) => {
      const parts = sources.map((cells) => cells?.[row]?.trim() ?? "");
      if (parts.every(this.#isNull)) return null;
      const text = parts.join(" ");
      const iso = parts.some(this.#isNull) ? undefined : this.#read ? this.#read(text) : this.#joined(parts);
      if (iso !== undefined && (row > 0 || parseMoment(iso))) return iso;
      throw refusal(this.name, { line: lineOf(row), text }, this.#problemOf(parts));
    });
  }

  #problemOf(parts: readonly string[]): Text {
    if (parts.some(this.#isNull)) return "lacks a part of its time.";
    if (this.#format !== undefined) return say`does not have the form of ${withValue("timeFormat", this.#format)}.`;
    if (this.#misnamed && /^\d{4}(\.0)?$/.test(parts[0]!)) {
      const [, format] = this.#misnamed;
      const advice = format ? say` Say what it is, as in ${withValue("timeFormat", format)}` : "";
      return say`has ${quote(this.#sources[1]!)} where a month would be.${advice}`;
    }
    return say`is no time that reads in one way only. Say how it is spelled, with ${option("timeFormat")}.`;
  }

  /** A date, or a year with its month and perhaps its day. Then a clock, or an hour with its minute and second. */
  #joined(parts: readonly string[]): string | undefined {
    const whole = parts.map((part) => part.replace(/^(\d+)\.0$/, "$1"));
    const [year, month, day = "1"] = whole;
    const isInParts = /^\d{4}$/.test(year!) && month !== undefined;
    if (isInParts && this.#misnamed) return undefined;
    const date = isInParts
      ? `${year}-${digits(/^\d/.test(month) ? month : monthNamed(month.toLowerCase()))}-${digits(day)}`
      : year!.replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3").replace(/[T ]00:00:00$/, parts.length > 1 ? "" : "$&");
    const rest = whole.slice(isInParts ? 3 : 1);
    const clock = rest.length > 0 ? this.#clockOf(rest) : "";
    return clock === undefined ? undefined : `${date} ${clock}`.trimEnd();
  }

  #clockOf(parts: readonly string[]): string | undefined {
    if (!parts.every((part) => /^[\d.]+$/.test(part))) return parts.join(" ");
    if (parts.length > 1) return parts.map((part) => part.replace(/^\d(?!\d)/, "0$&")).join(":");
    const [clock] = parts as [string];
    if (clock.includes(".")) return /^\d\d?\.\d\d\.\d\d$/.test(clock) ? clock : undefined;
    // Beside 1700, a 5 could be five o'clock or five past midnight.
    const pairs = Math.ceil(clock.length / 2);
    this.#clockPairs ??= pairs;
    if (pairs !== this.#clockPairs || pairs > 3) return undefined;
    return digits(clock, 2 * pairs)
      .padEnd(4, "0")
      .match(/../g)!
      .join(":");
  }
}

/** The columns, with each derived one in the place of its first source, and no source. */
export function withDerived<T>(
  columns: readonly T[],
  names: readonly string[],
  derived: readonly DerivedTime[],
  columnOf: (time: DerivedTime, at: number) => T,
): T[] {
  const positions = derived.map((time) => time.positionsIn(names));
  const spent = new Set(positions.flat());
  const clash = derived.find(({ name }) => names.some((other, at) => other === name && !spent.has(at)));
  if (clash)
    throw new FirnError(
      "E_SCHEMA",
      say`It has a column ${quote(clash.name)} already. Give ${option("time")} another name.`,
    );
  return columns.flatMap((column, position) => [
    ...derived.flatMap((time, at) => (positions[at]![0] === position ? [columnOf(time, at)] : [])),
    ...(spent.has(position) ? [] : [column]),
  ]);
}
