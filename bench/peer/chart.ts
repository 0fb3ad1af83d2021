// The ratios as bars on a logarithmic scale, with a panel for each place.
import { rounded } from "../measure.ts";
import { PLACES, TARGETS } from "./workloads.ts";

const [LABELS, PANEL, ROW, TOP] = [180, 260, 20, 62];
const [LEAST, MOST] = [0.02, 2000];

/** `ratios[place][workload]` */
export function chart(ratios) {
  const names = Object.keys(Object.values(ratios)[0]);
  const [width, height] = [LABELS + PANEL * Object.keys(ratios).length, TOP + ROW * names.length + 24];
  const text = (x, y, content, anchor = "start") => `<text x="${x}" y="${y}" text-anchor="${anchor}">${content}</text>`;
  const panels = Object.entries(ratios).flatMap(([place, byName], panel) => {
    const x = (ratio) => {
      const share = Math.log(Math.min(Math.max(ratio, LEAST), MOST) / LEAST) / Math.log(MOST / LEAST);
      return Math.round(LABELS + panel * PANEL + 10 + share * (PANEL - 30));
    };
    const grid = [0.1, 1, 10, 100].flatMap((ratio) => [
      `<path d="M${x(ratio)} ${TOP}v${ROW * names.length}" stroke="${ratio === 1 ? "#555" : "#ddd"}"/>`,
      text(x(ratio), height - 8, ratio, "middle"),
    ]);
    const bars = names.flatMap((name, row) => {
      const [ratio, target, y] = [byName[name], TARGETS[name]?.[PLACES.indexOf(place)], TOP + row * ROW];
      if (ratio === undefined) return [];
      const [from, to] = [x(1), x(ratio)].sort((a, b) => a - b);
      return [
        `<rect x="${from}" y="${y + 3}" width="${to - from}" height="${ROW - 6}" fill="${ratio < 1 ? "#d9822b" : "#3b82b8"}"/>`,
        target ? `<path d="M${x(target)} ${y + 1}v${ROW - 2}" stroke="#111" stroke-width="2"/>` : "",
        text(Math.max(to, x(target ?? 1)) + 6, y + 14, rounded(ratio)),
      ];
    });
    return [...grid, `<g font-weight="bold">${text(x(1), TOP - 10, place, "middle")}</g>`, ...bars];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="12">`,
    "<title>Firn beside ArcticDB</title>",
    `<rect width="${width}" height="${height}" fill="#fff"/>`,
    text(10, 20, "ArcticDB's time over Firn's: right of 1, Firn is quicker. A black mark is the target."),
    ...names.map((name, row) => text(LABELS - 4, TOP + row * ROW + 14, name, "end")),
    ...panels.filter(Boolean),
    "</svg>\n",
  ].join("\n");
}
