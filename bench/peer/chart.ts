// The headline ratios as bars on a logarithmic scale, with a panel for each place.
import { rounded } from "../measure.ts";

const [LABELS, PANEL, ROW, BAR, TOP] = [140, 210, 34, 13, 66];
const [LEAST, MOST] = [0.25, 20];
const ENCODINGS = [
  ["plain", "#9db7cc"],
  ["packed", "#1f6aa5"],
];

const text = (x, y, content, anchor = "start") => `<text x="${x}" y="${y}" text-anchor="${anchor}">${content}</text>`;
const rect = (x, y, width, fill) => `<rect x="${x}" y="${y}" width="${width}" height="${BAR}" fill="${fill}"/>`;

/** `ratios[place][workload]` has one ratio for each encoding. */
export function chart(ratios) {
  const names = Object.keys(Object.values(ratios)[0]);
  const [width, height] = [LABELS + PANEL * Math.max(Object.keys(ratios).length, 3), TOP + ROW * names.length + 24];
  const panels = Object.entries(ratios).flatMap(([place, byName], panel) => {
    const x = (ratio) => {
      const share = Math.log(Math.min(Math.max(ratio, LEAST), MOST) / LEAST) / Math.log(MOST / LEAST);
      return Math.round(LABELS + panel * PANEL + 10 + share * (PANEL - 30));
    };
    const grid = [0.5, 1, 2, 4, 8].flatMap((ratio) => [
      `<path d="M${x(ratio)} ${TOP}v${ROW * names.length}" stroke="${ratio === 1 ? "#555" : "#e4e4e4"}"/>`,
      text(x(ratio), height - 8, ratio, "middle"),
    ]);
    const bars = names.flatMap((name, row) =>
      ENCODINGS.flatMap(([, colour], side) => {
        const [ratio, y] = [byName[name]?.[side], TOP + row * ROW + 3 + side * (BAR + 1)];
        if (ratio === undefined) return [];
        const [from, to] = [x(1), x(ratio)].sort((a, b) => a - b);
        return [rect(from, y, to - from, colour), text(to + 4, y + 11, rounded(ratio))];
      }),
    );
    return [...grid, `<g font-weight="bold">${text(x(1), TOP - 10, place, "middle")}</g>`, ...bars];
  });
  const legend = ENCODINGS.flatMap(([name, colour], side) => [
    rect(width - 160 + side * 75, 9, BAR, colour),
    text(width - 142 + side * 75, 20, name),
  ]);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="12">`,
    "<title>Firn beside ArcticDB</title>",
    `<rect width="${width}" height="${height}" fill="#fff"/>`,
    text(10, 20, "ArcticDB's time over Firn's. To the right of 1, Firn is quicker."),
    ...legend,
    ...names.map((name, row) => text(LABELS - 4, TOP + row * ROW + 21, name, "end")),
    ...panels,
    "</svg>\n",
  ].join("\n");
}
