// Reports on standard output.
import { greatest, printable } from "@firn/core/base";
import { stringWidth } from "./width.ts";

export function print(line: string): void {
  process.stdout.write(`${line}\n`);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

export function size(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  return power === 0 ? `${bytes} B` : `${(bytes / 1000 ** power).toFixed(1)} ${["", "kB", "MB", "GB", "TB"][power]}`;
}

export function aligned(rows: readonly (readonly string[])[], rightAligned: readonly boolean[] = []): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths = (cells[0] ?? []).map((_, column) => greatest(cells, (row) => stringWidth(row[column]!)));
  return cells.map((row) =>
    row
      .map((cell, at) => padded(cell, widths[at]!, rightAligned[at] ?? false))
      .join("  ")
      .trimEnd(),
  );
}

export function padded(text: string, width: number, toRight: boolean, own = stringWidth(text)): string {
  const space = " ".repeat(Math.max(width - own, 0));
  return toRight ? space + text : text + space;
}

export function cutTo(text: string, width: number): string {
  if (stringWidth(text) <= width) return text;
  const kept = [...text.slice(0, 2 * width)].slice(0, width - 1);
  while (stringWidth(kept.join("")) >= width) kept.pop();
  return `${kept.join("")}…`;
}

export function firstLine(text: string | null | undefined): string {
  return text?.split(/\r?\n/)[0] ?? "";
}

export function toSeconds(time: Date): string {
  return `${time.toISOString().slice(0, -5)}Z`;
}
