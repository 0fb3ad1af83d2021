// The questions about the rows of several symbols, and SQL.
import { col } from "firndb";
import { sql } from "../functions.ts";
import { leaveOut } from "../left-out.ts";
import { need, sideBySide } from "../outcomes.ts";
import { checkBranchPast, heldAmong, versionRead } from "../state/past.ts";
import { indexOf, namesOf, passing, rowsUnder, selected, tablesFit, widened } from "../state/table.ts";
import { chosenNames, isChosen, latestOf, liveNames, snapshotOf, symbolOf } from "../state/world.ts";
import { asOfOf, cellsOf, choiceOf, readOptions } from "../terms.ts";
import { drawQuery, drawVersion, question } from "./reads.ts";

/** `undefined` if the symbol is left out. */
function memberOf(line, name, step) {
  const { asOf, symbols, missing = symbols ? "fail" : "skip" } = step;
  const [latest, { issued }] = [latestOf(line, name), symbolOf(line, name)];
  // A prefix does not ask for a symbol that exists neither then nor now.
  const mayLack = missing === "skip" || (!symbols && !latest);
  if (typeof asOf !== "object") {
    if (mayLack && (!latest || asOf >= issued || asOf < -issued)) return undefined;
  } else if (asOf.snapshot) {
    if (missing === "skip" && !snapshotOf(line, asOf.snapshot).pins[name]) return undefined;
  } else {
    const held = heldAmong(line, name, asOf, step);
    if (!held && mayLack) return undefined;
    if (held && !symbols) return need(held.version, "E_NO_SUCH_VERSION");
  }
  return versionRead(line, name, asOf);
}

function candidates(line, step) {
  if (step.symbols || !step.asOf?.snapshot) return chosenNames(line, step);
  const pinned = Object.keys(snapshotOf(line, step.asOf.snapshot).pins).filter((name) => isChosen(step, name));
  return [...new Set([...pinned, ...(step.missing === "fail" ? liveNames(line, step) : [])])].sort();
}

/** Each member's name, version and rows. */
export function panel(step, { world, line }) {
  if (typeof step.asOf === "object") checkBranchPast(world, line, step.asOf, step);
  const members = sideBySide(candidates(line, step), (name) => [name, memberOf(line, name, step)]).filter(
    ([, each]) => each,
  );
  if (members.length === 0) return [];
  const tables = members.map(([, { table }]) => table);
  need(new Set(tables.map(indexOf)).size === 1, "E_SCHEMA");
  const isUsed = ({ name }) => !step.columns || [...step.columns, step.where?.name].includes(name);
  const used = tables.map(({ columns }) => ({ columns: columns.filter(isUsed) }));
  need(
    used.every((a) => used.every((b) => tablesFit(a, b))),
    "E_SCHEMA",
  );
  const shape = tables.reduce(widened);
  return members.map(([name, { number, table }]) => ({
    name,
    number,
    table: selected({ ...shape, rows: rowsUnder(shape, table) }, step),
  }));
}

const rowsIn = (members) => members.flatMap(({ name, table }) => table.rows.map((row) => [name, ...row]));
export const panelOptions = (step) => ({ ...readOptions(step), ...choiceOf(step), missing: step.missing });

export function drawPanel(draws) {
  const { symbol, asOf } = drawVersion(draws);
  return { ...draws.choice(), asOf, missing: draws.pick([undefined, "skip", "fail"]), ...drawQuery(draws, symbol) };
}

export const onPanel = (...parts) => ({ ...question(...parts), inTransaction: false });

export const PANEL_CALLS = {
  readMany: onPanel(
    2,
    drawPanel,
    (step, scene) => {
      const members = panel(step, scene);
      return { versions: members.map(({ name, number }) => [name, number]), rows: rowsIn(members) };
    },
    async (step, library) => {
      const { table, versions } = await library.readMany(panelOptions(step));
      return { versions: Object.entries(versions), rows: cellsOf(table) };
    },
  ),

  scanMany: onPanel(
    1,
    drawPanel,
    (step, scene) => rowsIn(panel(step, scene)),
    async (step, library, { settings }) => {
      const rows = [];
      for await (const batch of library.scanMany({ ...panelOptions(step), reuse: settings.releases }))
        rows.push(...cellsOf(batch));
      return rows;
    },
  ),

  aggregateMany: onPanel(
    1,
    (draws) => ({ ...drawPanel(draws), columns: undefined }),
    (step, scene) =>
      panel({ ...step, columns: ["v"] }, scene)
        .filter(({ table }) => table.rows.length > 0)
        .map(({ name, table }) => [
          name,
          table.rows
            .flatMap((row) => row.at(-1) ?? [])
            .map((v) => 2 * v)
            .at(-1) ?? null,
        ]),
    async (step, library) => {
      const grouping = { compute: { twice: col("v").mul(2) }, by: ["symbol"], values: { last: ["twice", "last"] } };
      return cellsOf((await library.aggregateMany({ ...panelOptions(step), ...grouping })).table);
    },
  ),

  /** Counts and sums `v`, in a symbol or a panel. */
  sql: onPanel(
    0.3,
    (draws) => {
      const step = drawVersion(draws);
      return { ...step, where: draws.where(step.symbol) };
    },
    (step, scene) => {
      const tables = step.symbol
        ? [versionRead(scene.line, step.symbol, step.asOf).table]
        : panel({ ...step, columns: ["v"] }, scene).map(({ table }) => table);
      const values = tables.flatMap((table) => {
        leaveOut(step.where && !namesOf(table).includes(step.where.name), "SQL without its column");
        return table.rows.filter(passing(table, step.where)).flatMap((row) => row[namesOf(table).indexOf("v")] ?? []);
      });
      leaveOut(tables.length === 0, "SQL without its column");
      return [[values.length, values.reduce((sum, v) => sum + v, 0)]];
    },
    async ({ symbol, asOf, where, ...step }, library) => {
      const test = where && { gt: "> ?", ne: "<> ?", isNull: "is null and ? is not null" }[where.test];
      const query = `select count(v), coalesce(sum(v), 0) from "${symbol ?? "panel"}" where ${where ? `"${where.name}" ${test}` : true}`;
      const tables = symbol ? undefined : { panel: choiceOf(step) };
      return cellsOf(await sql(library, query, { asOf: asOfOf(asOf), tables, params: where && [where.value] }));
    },
  ),
};
