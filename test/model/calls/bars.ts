// Time bars of one symbol and of a panel. Only a sequence whose indexes are times draws them.
import { need } from "../outcomes.ts";
import { cellsOf, readOptions } from "../terms.ts";
import { drawPanel, onPanel, panel, panelOptions } from "./panels.ts";
import { drawRead, question, read } from "./reads.ts";

const VALUES = { n: ["v", "count"], total: ["v", "sum"], top: ["v", "max"], last: ["v", "last"] };

/** The lengths divide a day, and the model's index values count hours. */
export const drawBars = (draws, step, groupings) =>
  draws.habits.isTimed && {
    ...step,
    columns: undefined,
    hours: draws.pick([1, 1, 2, 3]),
    empty: draws.pick(["previous", "previous", "previous", "keep", "skip"]),
    by: draws.some(groupings, 0.5),
  };

const groupingOf = ({ hours, empty, by }) => ({ every: `${hours}h`, empty, by, values: VALUES });

function valuesOf(rows) {
  const values = rows.flatMap(({ v }) => v ?? []);
  if (values.length === 0) return [0, null, null, null];
  return [values.length, values.reduce((sum, v) => sum + v), Math.max(...values), values.at(-1)];
}

/** `rows` are objects, in the order of their `time`. */
function barsOf(rows, { hours, empty, by }, note) {
  const groupOf = (row) => by.map((name) => row[name]);
  const startOf = ({ time }) => Math.floor(time / hours) * hours;
  const bars = [];
  for (const name of [...new Set(rows.map((row) => String(groupOf(row))))].sort()) {
    const own = rows.filter((row) => String(groupOf(row)) === name);
    for (let start = startOf(own[0]); start <= startOf(own.at(-1)); start += hours) {
      const [label, inside] = [[start, ...groupOf(own[0])], own.filter((row) => startOf(row) === start)];
      if (inside.length > 0 || empty === "keep") bars.push([...label, ...valuesOf(inside)]);
      else if (empty === "previous") {
        note("bar carried forward");
        bars.push([...label, 0, 0, ...bars.at(-1).slice(-2)]);
      }
    }
  }
  return bars.sort((a, b) => a[0] - b[0]);
}

export const BAR_CALLS = {
  bars: question(
    6,
    (draws) => drawBars(draws, drawRead(draws), ["key"]),
    (step, scene) => {
      const { names, rows } = read({ ...step, columns: ["key", "v"] }, scene);
      need(names.length === 3, "E_INVALID_ARGUMENT");
      return barsOf(
        rows.map(([time, key, v]) => ({ time, key, v })),
        step,
        scene.note,
      );
    },
    async (step, library) =>
      cellsOf((await library.aggregate(step.symbol, { ...readOptions(step), ...groupingOf(step) })).table),
  ),

  barsMany: onPanel(
    5,
    (draws) => drawBars(draws, drawPanel(draws), ["symbol", "key"]),
    (step, scene) => {
      const members = panel({ ...step, columns: ["key", "v"] }, scene);
      need(
        members.every(({ table }) => table.isIndexed),
        "E_INVALID_ARGUMENT",
      );
      const rows = members.flatMap(({ name, table }) =>
        table.rows.map(([time, key, v]) => ({ time, symbol: name, key, v })),
      );
      return barsOf(
        rows.sort((a, b) => a.time - b.time),
        step,
        scene.note,
      );
    },
    async (step, library) =>
      cellsOf((await library.aggregateMany({ ...panelOptions(step), ...groupingOf(step) })).table),
  ),
};
