import { printable } from "@firn/core/base";
import type { Chart } from "@firn/output";
import { heightOf, indexTicks, valueTicks } from "@firn/output/axes";
import { stringWidth } from "../output/width.ts";

export const SVG_SIZE = { width: 960, height: 480 };

/** Okabe and Ito's, which the colour-blind can tell apart. */
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
const CHARACTER_PX = 7;

export function drawSvg(chart: Chart, width: number, height: number): string {
  const values = valueTicks(chart, Math.floor(height / 50));
  const left = 20 + CHARACTER_PX * Math.max(...values.map(({ label }) => label.length));
  let keyX = left;
  let keyY = 44;
  const legend = chart.lines.map(({ label }, at) => {
    const length = 40 + CHARACTER_PX * stringWidth(printable(label));
    if (keyX > left && keyX + length > width) [keyX, keyY] = [left, keyY + 18];
    keyX += length;
    return `<path d="M${keyX - length} ${keyY - 4}h16" stroke="${COLOURS[at]}" stroke-width="3"/>${text(keyX - length + 22, keyY, label)}`;
  });
  const top = keyY + 20;
  const right = width - 24;
  const bottom = height - 32;
  const x = (share: number): number => Number((left + share * (right - left)).toFixed(1));
  const y = (share: number): number => Number((bottom - 8 - share * (bottom - 8 - top)).toFixed(1));
  const lines = chart.lines.map(({ points }, at) => {
    const path = points.map((point) => `${x(point.x)} ${y(heightOf(chart, point.y))}`);
    return `<path d="${path.length > 0 ? `M${path.join(" ")}h0` : ""}" stroke="${COLOURS[at]}" stroke-width="${path.length === 1 ? 6 : 1.3}"/>`;
  });
  const labels = indexTicks(chart.extent, (right - left) / CHARACTER_PX).map(({ at, label }) => {
    const half = (CHARACTER_PX * label.length) / 2;
    return `<path d="M${x(at)} ${bottom}v5" stroke="#777"/>${text(Math.min(Math.max(x(at), half), width - half), bottom + 19, label, "middle")}`;
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="12" fill="#222">`,
    `<title>${escaped(chart.title)}</title>`,
    `<rect width="${width}" height="${height}" fill="#fff"/>`,
    `<g font-size="15" font-weight="bold">${text(left, 22, chart.title)}</g>`,
    ...legend,
    ...values.map(
      ({ at, label }) =>
        `<path d="M${left} ${y(at)}H${right}" stroke="#e4e4e4"/>${text(left - 8, y(at) + 4, label, "end")}`,
    ),
    `<path d="M${left} ${bottom}H${right}" stroke="#777"/>`,
    ...labels,
    '<g fill="none" stroke-linejoin="round" stroke-linecap="round">',
    ...lines,
    "</g>",
    "</svg>\n",
  ].join("\n");
}

function text(x: number, y: number, content: string, anchor = "start"): string {
  return `<text x="${x}" y="${y}" text-anchor="${anchor}">${escaped(content)}</text>`;
}

function escaped(content: string): string {
  return printable(content)
    .replace(/[\ufffe\uffff]/g, "\ufffd")
    .replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}
