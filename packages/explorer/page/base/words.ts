// Numbers, times and users' text, as the page shows them.

export const grouped = (count: number): string => count.toLocaleString("en-US");

export const counted = (count: number, noun: string): string => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

export function sizeText(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  return `${(bytes / 1000 ** power).toFixed(power === 0 ? 0 : 1)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

/** In UTC, as the command shows it. */
export const timeText = (time: Date): string => `${time.toISOString().slice(0, 19).replace("T", " ")}Z`;

/** "deleteSymbol" is "delete symbol". */
export const spaced = (name: string): string => name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);

const ESCAPES: Record<string, string> = { "\n": "↵", "\t": "⇥", "\r": "␍" };

/** On one line. Characters that would hide or reorder others are spelled out. */
export function visible(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Bidi_Control}\u200b\u2028\u2029\ufeff]/gu,
    (mark) => ESCAPES[mark] ?? `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
