// The library's messages name its options and calls. At the command line those are flags and commands.
import { FILE_OPTIONS } from "./files/options.ts";

const OPTIONS = new Set([
  ...Object.keys(FILE_OPTIONS),
  "sort",
  "index",
  "allowEmpty",
  "knownAt",
  "on",
  "create",
  "ids",
  "witness",
]);
OPTIONS.delete("schema");

const PHRASES: Record<string, string> = {
  "Cannot describe": "Cannot read",
  "Use `rows`, or write it": "Write it",
  "`dynamicSchema`": "--dynamic-schema",
  "with a point or a comma": "point or --decimal comma",
  "See listVersions": "See `firn log`",
  "See listSymbols": "See `firn ls`",
  "See listSnapshots": "See `firn snapshot ls`",
  ", or call upgrade(library)": "",
  "Leave out `format`": "Leave out --format",
  "use deleteSymbol": "use `firn rm`",
};

export function flagFor(option: string): string {
  return `--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** Quoted text is the user's, and stays as it is. */
export function inCommandTerms(message: string): string {
  const translated = (text: string): string =>
    Object.entries(PHRASES)
      .reduce((result, [phrase, replacement]) => result.replace(phrase, replacement), text)
      .replace(/`(\w+)`/g, (whole, name: string) => (OPTIONS.has(name) ? flagFor(name) : whole));
  return message.replace(/"(?:[^"\\]|\\.)*"|[^"]+/g, (part) => (part.startsWith('"') ? part : translated(part)));
}
