// One past moment, asked about through every way in. Calls that would change something are tried and taken back.
import { published } from "../state/commit.ts";
import { versionRead } from "../state/past.ts";
import { restoreAll } from "../state/restore-all.ts";
import { underRulesOf } from "../state/rules.ts";
import { clone, latestOf } from "../state/world.ts";
import { asOfOf, cellsOf, choiceOf, publishedOf, stepAt } from "../terms.ts";
import { drawBars } from "./bars.ts";
import { restoreAllWith } from "./moves.ts";
import { snapshotAt } from "./snapshots.ts";

/** A query takes as long as all the other ways together. */
const SQL_SHARE = 0.02;

export function drawAsking(draws) {
  const symbol = draws.anyName();
  return {
    symbol,
    asOf: draws.moment(),
    choice: draws.choice(),
    missing: draws.pick([undefined, undefined, "skip", "fail"]),
    after: draws.pick(draws.numbersOf(symbol)),
    knownAt: draws.maybe(0.05, draws.knownAt() - 1),
    sql: draws.maybe(SQL_SHARE, draws.pick(["symbol", "panel"])),
    bars: drawBars(draws, { isPast: draws.chance(0.3) }, ["key"]),
  };
}

export function waysIn({ at, line, symbol, asOf, choice, missing, after, sql, bars, knownAt }) {
  const ways = [
    { op: "read", symbol, asOf, isBatched: false },
    { op: "read", symbol, asOf, isBatched: true },
    { op: "readMany", ...choice, asOf, missing, columns: ["v"] },
    sql && { op: "sql", asOf, ...(sql === "symbol" ? { symbol } : choice) },
    bars && { op: "bars", ...bars, symbol, asOf: bars.isPast ? asOf : undefined },
    { op: "listSymbols", prefix: choice.prefix, asOf },
    { op: "listVersions", symbol },
    { op: "describe", symbol },
    { op: "trySnapshot", ...choice, asOf },
    { op: "tryRestore", symbol, asOf },
    { op: "tryRestoreAll", ...choice, asOf, knownAt },
    { op: "compare", ...choice, from: asOf, to: "latest" },
    after !== undefined && { op: "watch", symbol, after },
  ];
  return ways.filter(Boolean).map((way) => ({ ...way, at, line }));
}

const trial = (model, run) => ({ weight: 0, isQuestion: true, model, run });

export const TRIAL_CALLS = {
  trySnapshot: trial(
    (step, { world, line }) =>
      Object.entries(snapshotAt(world, line, step).pins)
        .map(([name, { at, table }]) => [name, at, table.rows.length])
        .sort(([a], [b]) => (a < b ? -1 : 1)),
    async (step, library) => {
      const asOf = { snapshot: "trial" };
      await library.createSnapshot("trial", { ...choiceOf(step), asOf: asOfOf(step.asOf) });
      const pinned = [];
      for (const name of await library.listSymbols({ asOf })) {
        const { committedAt, rows } = await library.describe(name, { asOf });
        pinned.push([name, stepAt(committedAt), rows]);
      }
      await library.deleteSnapshot("trial");
      return pinned;
    },
  ),

  tryRestore: trial(
    ({ symbol, asOf }, { line }) =>
      underRulesOf(latestOf(line, symbol)?.table, versionRead(line, symbol, asOf).table).rows,
    ({ symbol, asOf }, library) =>
      library
        .transaction(async (tx) => {
          await tx.restore(symbol, asOfOf(asOf));
          throw Object.assign(new Error("Only a trial."), { restored: cellsOf((await tx.read(symbol)).table) });
        })
        .catch((error) => error.restored ?? Promise.reject(error)),
  ),

  tryRestoreAll: trial(
    (step, { world, line }) => {
      const after = clone(line);
      restoreAll(world, after, step);
      return { ...published(line, after), applied: false };
    },
    async (step, library) => publishedOf(await restoreAllWith(step, library)(true)),
  ),
};
