// The peer benchmark's tables. A result has a workload's name, and for each side its times, with ArcticDB's first.
import { markdown, median, rounded } from "../measure.ts";
import { MAIN_TABLES } from "./workloads.ts";

/** The sides that have a ratio, in their order. A run has a baseline only if it was given one. */
const FIRN_SIDES = ["plain", "packed", "baseline"];

const geometricMean = (values) => Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

/** ArcticDB's time over that of each other side. */
export const ratiosOf = ({ series }) => series.slice(1).map(({ times }) => median(series[0].times) / median(times));

export function timesTable(place, results) {
  const names = results[0].series.map(({ side }) => side.name);
  const extras = Object.keys(results[0].extras);
  return markdown(
    [
      place,
      ...names.map((name) => `${name}, ms`),
      ...names.slice(1).map((name) => `Ratio, ${name}`),
      ...extras.flatMap((extra) => names.map((name) => `${extra}, ${name}`)),
    ],
    results.map((result) => [
      result.name,
      ...result.series.map(({ times }) => rounded(median(times))),
      ...ratiosOf(result).map(rounded),
      ...extras.flatMap((extra) => result.extras[extra] ?? names.map(() => "")),
    ]),
  );
}

export function bytesTable(results) {
  const written = results.filter(({ bytes }) => bytes);
  const names = results[0].series.map(({ side }) => side.name);
  const shares = ({ bytes }) => bytes.slice(1).map((size) => size / bytes[0]);
  const main = written.filter(({ table }) => MAIN_TABLES.includes(table)).map(shares);
  const rows = written.map((result) => [
    result.table,
    ...result.bytes.map((size) => (size / 1e6).toFixed(1)),
    ...shares(result).map(rounded),
  ]);
  if (main.length > 1)
    rows.push(["geometric mean of the first four", ...names.map(() => ""), ...meansOf(main).map(rounded)]);
  return markdown(
    ["Table", ...names.map((name) => `${name}, MB`), ...names.slice(1).map((name) => `Share, ${name}`)],
    rows,
  );
}

/** For each kind of bulk workload, each side's ratio as a geometric mean over the main tables. */
export function headlinesOf(results) {
  const main = results.filter(({ name }) => MAIN_TABLES.includes(name.split(": ")[0]));
  const kinds = new Set(main.map(({ name }) => name.split(": ")[1]));
  return Object.fromEntries(
    [...kinds].map((kind) => [kind, meansOf(main.filter(({ name }) => name.endsWith(`: ${kind}`)).map(ratiosOf))]),
  );
}

/** `headlines[place][kind]` */
export function headlineTable(headlines) {
  const places = Object.keys(headlines);
  const kinds = Object.keys(headlines[places[0]]);
  const sides = FIRN_SIDES.slice(0, headlines[places[0]][kinds[0]].length);
  return markdown(
    ["Workload", ...places.flatMap((place) => sides.map((side) => `${place}, ${side}`))],
    kinds.map((kind) => [
      kind,
      ...places.flatMap((place) => headlines[place][kind]?.map(rounded) ?? sides.map(() => "")),
    ]),
  );
}

function meansOf(rows) {
  return rows[0].map((_, side) => geometricMean(rows.map((row) => row[side])));
}
