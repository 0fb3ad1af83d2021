import { createRequire } from "node:module";

let measure: ((text: string) => number) | undefined;

/** The columns that it takes in a terminal. The library is slow to load, so it waits for text that needs it. */
export function stringWidth(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  measure ??= (createRequire(import.meta.url)("string-width") as typeof import("string-width")).default;
  return measure(text);
}
