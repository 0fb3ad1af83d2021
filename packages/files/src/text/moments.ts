// Dates and times as people and locales write them, to the nanosecond.
import { DAY_MS, wallDay } from "@firn/core/time";
import { DATE_ORDERS, type DateOrder } from "../types.ts";
import { isFiller, monthNamed } from "./month-names.ts";

/** Text that has the shape of a date. Whether it is a real one is for `wallMsOf` to say. */
export interface Moment {
  /** Year, month and day, or the three numbers as they were written. */
  readonly parts: readonly [number, number, number];
  /** Whether the parts are as written, so that their order is open. */
  readonly isOpen: boolean;
  /** Where the middle part is a month that was named, the orders that can apply. They only say where the year is. */
  readonly orders?: readonly DateOrder[];
  readonly hasShortYear: boolean;
  readonly clock: Clock | undefined;
}

export interface Clock {
  /** Since midnight. NaN if no clock shows it. */
  readonly seconds: number;
  /** The digits after the point. */
  readonly fraction: string;
  readonly offsetMs: number | undefined;
  /** Such as "EST", which more than one zone may go by. */
  readonly abbreviation: string | undefined;
}

const MAX_LENGTH = 80;
const COMMON = /^(\d{1,4}[./-]\d\d?[./-]\d{1,4})(?:[T ](\d\d?):(\d\d)(?::(\d\d)(?:\.(\d+))?)?(Z)?)?$/;
const DATE_AND_CLOCK =
  /^(.*?[\d.日])(?:T|,? +(?:at )?|, ?)(\d\d?(?::\d\d|\.\d\d\.\d\d| ?[ap]\.?m\b).*?)( \d{4})?(?: \([\w ]+\))?$/i;
const CLOCK =
  /^(?<hour>\d\d?)(?:[:.](?<minute>\d\d)(?:[:.](?<second>\d\d)(?:[.,](?<fraction>\d+))?)?)?(?: ?(?<half>[ap])\.? ?m\.?)? ?(?<utc>z|utc|gmt)?(?:(?<sign>[+-])(?<offsetHours>\d\d?)(?::?(?<offsetMinutes>\d\d))?)?(?: ?(?<abbreviation>[a-z]{2,5})|\[[\w/+-]+\])?$/i;
const NUMERIC = /^(\d{4}|\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d?)\.?$/;
const MONTH = /^(\d{4})[-/](0[1-9]|1[0-2])$|^(0?[1-9]|1[0-2])\/(\d{4})$/;
const EASTERN = /^(\d{4}) ?[年년] ?(\d\d?) ?[月월](?: ?(\d\d?) ?[日일])?$/;
const COMPACT = /^(\d{4})(\d\d)(\d\d)(?:[T ]?(\d\d)(\d\d)(\d\d)(.*))?$/;

/** Rows that follow each other tend to be of one day. */
let lastDate: { text: string; date?: Omit<Moment, "clock"> } = { text: "" };

/** `20240301` is a number too, so it counts only if `isKnown` says that a date is expected. */
export function parseMoment(text: string, isKnown = false): Moment | undefined {
  const common = COMMON.exec(text);
  const date = common && (common[1] === lastDate.text ? lastDate.date : parseDate(common[1]!));
  if (date) {
    lastDate = { text: common[1]!, date };
    const clock =
      common[2] === undefined
        ? undefined
        : {
            seconds: secondsOf(Number(common[2]), Number(common[3]), Number(common[4] ?? 0)),
            fraction: common[5] ?? "",
            offsetMs: common[6] ? 0 : undefined,
            abbreviation: undefined,
          };
    return { parts: date.parts, isOpen: date.isOpen, hasShortYear: date.hasShortYear, clock };
  }
  return parseAny(text, isKnown);
}

/** Whether two texts differ only in digits that lie in [from, to). Most times are so like the one above them. */
export function isAlike(text: string, other: string, from: number, to: number): boolean {
  if (text.length !== other.length) return false;
  // Comparing whole strings is much quicker than comparing their characters.
  if (text.slice(0, from) !== other.slice(0, from)) return false;
  for (let at = from; at < text.length; at++) {
    const own = text.charCodeAt(at);
    const theirs = other.charCodeAt(at);
    if (own !== theirs && (at >= to || (own ^ 48) > 9 || (theirs ^ 48) > 9)) return false;
  }
  return true;
}

function parseAny(text: string, isKnown: boolean): Moment | undefined {
  if (text.length > MAX_LENGTH || !/\d\d/.test(text)) return undefined;
  let usual = text.replace(/\s+/g, " ");
  if (isKnown || /^\d{8}T/.test(usual))
    usual = usual.replace(
      COMPACT,
      (_, y, m, d, hour, minute, second, rest) => `${y}-${m}-${d}${hour ? ` ${hour}:${minute}:${second}${rest}` : ""}`,
    );
  const [, dateText, clockText, lateYear = ""] = DATE_AND_CLOCK.exec(usual) ?? [];
  const date = parseDate(dateText === undefined ? usual : dateText + lateYear);
  const clock = date && clockText !== undefined ? parseClock(clockText) : undefined;
  return date && (clock || clockText === undefined) ? { ...date, clock } : undefined;
}

/** The wall time in whole seconds, or NaN if there is no such day or time. */
export function wallMsOf(moment: Moment, given: DateOrder, firstYear: number): number {
  const { parts, isOpen, orders, hasShortYear, clock } = moment;
  if (orders ? !orders.includes(given) : isOpen && given === "ymd" && !hasShortYear) return Number.NaN;
  const order = orders && given === "mdy" ? "dmy" : given;
  const isYearFirst = !isOpen || order === "ymd";
  const written = parts[isYearFirst ? 0 : 2];
  const month = parts[!isYearFirst && order === "mdy" ? 0 : 1];
  const day = parts[isYearFirst ? 2 : order === "mdy" ? 1 : 0];
  const year = hasShortYear ? firstYear + ((((written - firstYear) % 100) + 100) % 100) : written;
  const start = year < 100 ? wallDay(year, month, day) : Date.UTC(year, month - 1, day);
  const isReal = month >= 1 && month <= 12 && day >= 1 && (day <= 28 || start + DAY_MS <= wallDay(year, month + 1, 1));
  return isReal ? start + (clock?.seconds ?? 0) * 1000 : Number.NaN;
}

function parseDate(text: string): Omit<Moment, "clock"> | undefined {
  const [, first, , middle, last] = NUMERIC.exec(text) ?? [];
  if (first && middle && last) {
    if (first.length === 4) return last.length === 4 ? undefined : fixed(first, middle, last);
    if (last.length === 1) return undefined;
    return { parts: [Number(first), Number(middle), Number(last)], isOpen: true, hasShortYear: last.length === 2 };
  }
  const month = MONTH.exec(text);
  if (month) return fixed((month[1] ?? month[4])!, (month[2] ?? month[3])!);
  const eastern = EASTERN.exec(text);
  if (eastern) return fixed(eastern[1]!, eastern[2]!, eastern[3]);
  return parseNamed(text.toLowerCase());
}

function fixed(year: string, month: string | number, day = "1"): Omit<Moment, "clock"> {
  return { parts: [Number(year), Number(month), Number(day)], isOpen: false, hasShortYear: year.length === 2 };
}

/** A date whose month is a word. */
function parseNamed(text: string): Omit<Moment, "clock"> | undefined {
  const tokens: string[] = text.match(/['’]\d\d\b|\d+(?:(?:st|nd|rd|th|er)\b)?|[\p{L}\p{M}]+|[^ ,./'-]/gu) ?? [];
  const written = tokens.filter((token) => /\d/.test(token));
  const numbers = written.map((token) => token.replace(/\D/g, ""));
  if (tokens.length > 6 || numbers.length > 2 || !numbers.every((number) => /^(\d{4}|\d\d?)$/.test(number)))
    return undefined;
  const words = tokens.filter((token) => !written.includes(token) && !isFiller(token));
  const month = words.length === 1 && monthNamed(words[0]!);
  if (!month || numbers.length === 0) return undefined;
  const [year, day] = numbers[0]!.length === 4 ? numbers : numbers.toReversed();
  if (year!.length === 4) return day?.length === 4 ? undefined : fixed(year!, month, day);

  // "2" and "22nd" can only be days, and "'24" only a year. No order has the month last, or the year in the middle.
  const [first, last] = written as [string, string?];
  const before = tokens.slice(0, tokens.indexOf(words[0]!)).filter((token) => written.includes(token)).length;
  const mayBe = (year: string, day = ""): boolean => /^\D?\d\d$/.test(year) && !/^\D/.test(day);
  if (before === 0 && last === undefined) return mayBe(first) ? fixed(year!, month) : undefined;
  const orders = DATE_ORDERS.filter((order) =>
    order === "ymd" ? before === 1 && mayBe(first, last) : before < 2 && last !== undefined && mayBe(last, first),
  );
  const parts = [Number(numbers[0]), month, Number(numbers[1] ?? 1)] as const;
  return orders.length > 0 ? { parts, isOpen: true, orders, hasShortYear: true } : undefined;
}

function parseClock(text: string): Clock | undefined {
  const parts = CLOCK.exec(text)?.groups;
  if (!parts) return undefined;
  const { minute = 0, second = 0, fraction = "", half } = parts;
  const { utc, sign, offsetHours = 0, offsetMinutes = 0, abbreviation } = parts;
  let hour = Number(parts.hour);
  if (half) hour = hour > 12 ? Number.NaN : (hour % 12) + (half.toLowerCase() === "p" ? 12 : 0);
  if (Number(offsetHours) > 23 || Number(offsetMinutes) > 59) hour = Number.NaN;
  const offsetMs =
    sign || utc ? (sign === "-" ? -60_000 : 60_000) * (Number(offsetHours) * 60 + Number(offsetMinutes)) : undefined;
  return {
    seconds: secondsOf(hour, Number(minute), Number(second)),
    fraction,
    offsetMs,
    abbreviation: offsetMs === undefined ? abbreviation : undefined,
  };
}

/** 24:00 is the end of a day. */
function secondsOf(hour: number, minute: number, second: number): number {
  const seconds = (hour * 60 + minute) * 60 + second;
  return minute < 60 && second < 60 && seconds <= 86_400 ? seconds : Number.NaN;
}
