// Puts users' names and values into messages, safely and briefly.
import { distance } from "fastest-levenshtein";

const MAX_SHOWN = 300;

/** Escapes the characters that a terminal would act on, or that reorder the text around them. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function quote(text: string): string {
  return printable(JSON.stringify(text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text));
}

export function quoteAll(names: readonly string[]): string {
  const shown = names.slice(0, 8).map(quote).join(", ");
  return names.length > 8 ? `${shown} and ${names.length - 8} more` : shown;
}

export function show(value: unknown): string {
  if (typeof value === "string") return quote(value);
  if (typeof value === "bigint") return `${value}n`;
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? "an invalid Date" : value.toISOString();
  if (Array.isArray(value)) return "an array";
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return printable(String(value));
  const kind = value.constructor?.name;
  return kind && kind !== "Object" ? `an instance of ${printable(String(kind))}` : "an object";
}

/** A sentence that offers the nearest of `names`, with a leading space; empty if none is near. */
export function suggest(typed: string, names: Iterable<string>): string {
  const wanted = typed.trim().toLowerCase();
  let nearest: string | undefined;
  let least = Math.max(2, Math.ceil(wanted.length / 3)) + 1;
  for (const name of names) {
    const edits = distance(wanted, name.trim().toLowerCase());
    if (edits < least) [nearest, least] = [name, edits];
  }
  return nearest === undefined ? "" : ` Did you mean ${quote(nearest)}?`;
}
