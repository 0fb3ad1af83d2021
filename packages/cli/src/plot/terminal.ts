// A chart in Braille patterns, which give each character two dots across and four down.
import { printable } from "@firn/core/base";
import type { Chart } from "@firn/output";
import { digitsFor, heightOf, indexTicks, valueLabel, valueTicks } from "@firn/output/axes";
import { hasColour, paint } from "../output/colour.ts";

const COLOURS = ["cyan", "yellow", "magenta", "green", "red", "blue"] as const;
/** Without colour, they tell the lines apart. The last line keeps the dots. */
const MARKS = ["x", "+", "o", "*", "#"];
/** The bit of each dot, by column and row. */
const DOTS = [
  [1, 2, 4, 64],
  [8, 16, 32, 128],
];

export function drawText(chart: Chart, width: number, height: number, toScreen: boolean): string {
  const isColoured = toScreen && hasColour();
  const rows = height - 4;
  const rowOf = (share: number): number => Math.round((1 - share) * (rows * 4 - 1));
  const labels = new Map(valueTicks(chart, Math.max(rows >> 2, 2)).map(({ at, label }) => [rowOf(at) >> 2, label]));
  for (const value of [chart.least, chart.most])
    labels.set(rowOf(heightOf(chart, value)) >> 2, valueLabel(value, digitsFor(chart) + 2));
  const margin = Math.max(...[...labels.values()].map((label) => label.length));
  const columns = Math.max(width - margin - 3, 10);

  // Where lines share a character, the last one has it.
  const cells = Array.from({ length: rows }, () => Array.from({ length: columns }, () => ({ dots: 0, line: 0 })));
  for (const [line, { points }] of chart.lines.entries()) {
    const dots = points.map(({ x, y }) => [Math.round(x * (columns * 2 - 1)), rowOf(heightOf(chart, y))] as const);
    for (const [at, [x, y]] of dots.entries()) {
      const [fromX, fromY] = dots[at - 1] ?? [x, y];
      const steps = Math.max(Math.abs(x - fromX), Math.abs(y - fromY), 1);
      for (let step = 1; step <= steps; step++) {
        const dotX = Math.round(fromX + ((x - fromX) * step) / steps);
        const dotY = Math.round(fromY + ((y - fromY) * step) / steps);
        const cell = cells[dotY >> 2]![dotX >> 1]!;
        Object.assign(cell, { dots: (cell.line === line ? cell.dots : 0) | DOTS[dotX & 1]![dotY & 3]!, line });
      }
    }
  }
  const glyph = (dots: number, line: number): string => {
    const pattern = String.fromCharCode(0x2800 + dots);
    return isColoured ? paint(COLOURS[line]!, pattern) : line === chart.lines.length - 1 ? pattern : MARKS[line]!;
  };

  const axis = Array<string>(columns).fill("─");
  const captions = Array<string>(margin + 2 + columns).fill(" ");
  for (const { at, label } of indexTicks(chart.extent, columns)) {
    const column = Math.round(at * (columns * 2 - 1)) >> 1;
    const start = Math.max(Math.min(margin + 2 + column - (label.length >> 1), captions.length - label.length), 0);
    axis[column] = "┬";
    if (captions.slice(Math.max(start - 1, 0)).every((each) => each === " "))
      captions.splice(start, label.length, ...label);
  }
  const indent = " ".repeat(margin + 2);
  return [
    indent + (isColoured ? paint("bold", printable(chart.title)) : printable(chart.title)),
    ...cells.map(
      (row, at) =>
        `${(labels.get(at) ?? "").padStart(margin)} ${labels.has(at) ? "┤" : "│"}${row.map(({ dots, line }) => (dots ? glyph(dots, line) : " ")).join("")}`,
    ),
    `${" ".repeat(margin)} └${axis.join("")}`,
    captions.join(""),
    indent + chart.lines.map(({ label }, line) => `${glyph(0x36, line).repeat(2)} ${printable(label)}`).join("   "),
  ]
    .map((line) => `${line.trimEnd()}\n`)
    .join("");
}
