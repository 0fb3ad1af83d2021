// Parsers of flags' values. What they throw makes a wrong call.
import { floorDiv, NS_PER_MS, parseIso } from "@firn/core/time/iso";
import { zoneNamed } from "@firn/core/time/zones";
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

export function names(text: string): string[] {
  return text.split(",");
}
