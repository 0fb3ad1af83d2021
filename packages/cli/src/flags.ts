// Parsers of flags' values. What they throw makes a wrong call.
import { floorDiv, NS_PER_MS, parseIso, zoneNamed } from "@firn/core/time";
import type { AsOf } from "@firn/firndb";
import { InvalidArgumentError } from "commander";

/** A time without an offset is in UTC. A day stands for its start or its end. */
function parseTime(text: string, end: "start" | "end"): Date {
  const parsed = parseIso(text, zoneNamed("UTC"));
  if (!parsed) throw new InvalidArgumentError("Give an ISO 8601 time, such as 2024-03-01 or 2024-03-01T09:30Z.");
  const ns =
    parsed.kind === "instants" ? parsed.instants[0]! : end === "start" ? parsed.start : parsed.endExclusive - 1n;
  return new Date(Number(floorDiv(ns, NS_PER_MS)));
}

export function startTime(text: string): Date {
  return parseTime(text, "start");
}

export function endTime(text: string): Date {
  return parseTime(text, "end");
}

export function versionOrTime(text: string): AsOf {
  return /^-?\d{1,15}$/.test(text) ? Number(text) : endTime(text);
}

export function count(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("Give a whole number, 0 or more.");
  return Number(text);
}

export function versionNumbers(text: string): number[] {
  return text.split(",").map(count);
}

export function names(text: string): string[] {
  return text.split(",");
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Only 0 may go without a unit. */
export function duration(text: string): number {
  const [, amount, unit] = /^(\d{1,9}(?:\.\d+)?)(ms|s|m|h|d)$/.exec(text === "0" ? "0s" : text) ?? [];
  if (!unit) throw new InvalidArgumentError("Give a time with its unit, such as 90s, 30m, 24h or 7d.");
  return Number(amount) * UNIT_MS[unit]!;
}
