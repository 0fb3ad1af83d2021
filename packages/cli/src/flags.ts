// Parsers of flags' values. What they throw makes a wrong call.
import { readFileSync } from "node:fs";
import { messageOf } from "@firn/core/base";
import { parseTime } from "@firn/core/time";
import type { Moment } from "@firn/firndb";
import { InvalidArgumentError } from "commander";

function timeIn(text: string, end: "start" | "end"): Date {
  const time = parseTime(text, end);
  if (!time) throw new InvalidArgumentError("Give an ISO 8601 time, such as 2024-03-01 or 2024-03-01T09:30Z.");
  return time;
}

export function startTime(text: string): Date {
  return timeIn(text, "start");
}

export function endTime(text: string): Date {
  return timeIn(text, "end");
}

/** For a time whose meaning the library decides. */
export function timeText(text: string): string {
  endTime(text);
  return text;
}

export function versionOrTime(text: string): Moment | number {
  return /^-?\d{1,15}$/.test(text) ? Number(text) : endTime(text);
}

export function count(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("Give a whole number, 0 or more.");
  return Number(text);
}

export function versionNumbers(text: string): number[] {
  return text.split(",").map(count);
}

/** A name with a comma stands in double quotes, as in CSV. */
export function names(text: string): string[] {
  return [...`${text},`.matchAll(/(?:"((?:[^"]|"")*)"|([^,]*)),/gy)].map(
    ([, quoted, plain]) => quoted?.replaceAll('""', '"') ?? plain!,
  );
}

/** The groups of each item of a list. `pattern` must have the flags g and y, and its matches must cover the text. */
export function itemsIn(text: string, pattern: RegExp, advice: string): string[][] {
  const matches = [...text.matchAll(pattern)];
  if (text === "" || matches.map(([whole]) => whole).join("") !== text) throw new InvalidArgumentError(advice);
  return matches.map((match) => match.slice(1));
}

/** For a value that may be too long for a command line, and that never starts with @ itself. */
export function orFile(text: string): string {
  try {
    return text.startsWith("@") ? readFileSync(text.slice(1), "utf8").trim() : text;
  } catch (error) {
    throw new InvalidArgumentError(`That file cannot be read: ${messageOf(error)}`);
  }
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Only 0 may go without a unit. */
export function duration(text: string): number {
  const [, amount, unit] = /^(\d{1,9}(?:\.\d+)?)(ms|s|m|h|d)$/.exec(text === "0" ? "0s" : text) ?? [];
  if (!unit) throw new InvalidArgumentError("Give a time with its unit, such as 90s, 30m, 24h or 7d.");
  return Number(amount) * UNIT_MS[unit]!;
}

/** `undefined` unless it is a size such as 500MB or 2GiB. A number alone counts bytes. */
export function bytesIn(text: string): number | undefined {
  const [, amount, prefix = "", binary] = /^(\d{1,15}(?:\.\d+)?) ?(?:([kmgt])(i)?)?b?$/i.exec(text) ?? [];
  const bytes = Math.floor(
    Number(amount) * (binary ? 1024 : 1000) ** ["", "k", "m", "g", "t"].indexOf(prefix.toLowerCase()),
  );
  return Number.isSafeInteger(bytes) && bytes > 0 ? bytes : undefined;
}

export const gatherers = new WeakSet<object>();

/** Marks the parser of a flag that may be given many times. */
export function gathering<Parser extends object>(parser: Parser): Parser {
  gatherers.add(parser);
  return parser;
}
