// Staged chunks. The model knows a chunk by the step that staged it.

import { leaveOut } from "../left-out.ts";
import { need } from "../outcomes.ts";
import { commit } from "../state/commit.ts";
import { dataOf, replacing, sorted } from "../state/edits.ts";
import { standingOf } from "../state/once.ts";
import { inheriting, obeying } from "../state/rules.ts";
import { inOrder, isInOrder, readyFor, rowsUnder } from "../state/table.ts";
import { symbolOf } from "../state/world.ts";
import { commitOf, commitOptions, inputOf, inputOptions } from "../terms.ts";

const stagedNames = ({ symbols }) =>
  Object.keys(symbols)
    .filter((name) => symbols[name].chunks.length > 0)
    .sort();
const idsOf = ({ ids }, driver) => ids?.map((at) => driver.chunkIds.get(at) ?? "unknown");
const drawIds = (draws, symbol) =>
  draws.maybe(0.3, draws.isWild() ? [-1] : draws.some(symbolOf(draws.line, symbol).chunks, 0.6).map(({ at }) => at));

function discard(symbol, ids) {
  symbol.chunks = symbol.chunks.filter(({ at }) => ids && !ids.includes(at));
}

/** The stored table, or an empty one, in the shape that also holds the chunks. */
export function shapedFor(stored, chunks, isDynamic) {
  const start = stored ?? { ...chunks[0].table, rows: [] };
  return chunks.reduce((table, chunk) => readyFor(table, chunk.table, { isDynamic }), start);
}

function finalized(step, symbol, latest, isDynamic) {
  const chunkAt = (at) =>
    need(
      symbol.chunks.find((chunk) => chunk.at === at),
      "E_NO_STAGED_DATA",
    );
  const chunks = step.ids?.map(chunkAt) ?? symbol.chunks;
  need(step.ids || !chunks.some(({ isSuspect }) => isSuspect), "E_CONFLICT");
  need(chunks.length > 0, "E_NO_STAGED_DATA");
  const replaces = step.mode === "write";
  leaveOut(replaces && latest?.isIndexed && !chunks[0].table.isIndexed, "another index");
  const table = inheriting(latest, shapedFor(replaces ? undefined : latest, chunks, isDynamic));
  const parts = chunks.map((chunk) => rowsUnder(table, chunk.table));
  const byEnds = (a, b) => a[0][0] - b[0][0] || a.at(-1)[0] - b.at(-1)[0];
  const joined = (table.isIndexed ? parts.filter(({ length }) => length > 0).sort(byEnds) : parts).flat();
  need(isInOrder(table, joined) || step.sort, "E_UNSORTED");
  const rows = [...table.rows, ...(isInOrder(table, joined) ? joined : inOrder(table, parts.flat()))];
  discard(symbol, step.ids);
  return obeying(sorted(replacing(latest, { ...table, rows })));
}

export const STAGING_CALLS = {
  stage: {
    weight: 5,
    draw(draws) {
      const symbol = draws.anyName();
      return { symbol, ...draws.data(symbol, Math.max(0, draws.topOf(symbol) - draws.pick([0, 0, 3]))) };
    },
    model: (step, { symbol }) => void symbol.chunks.push({ at: step.at, table: Object.freeze(sorted(dataOf(step))) }),
    async run(step, library, driver) {
      const { id } = await library.stage(step.symbol, inputOf(step, driver.settings.input), inputOptions(step));
      driver.chunkIds.set(step.at, id);
    },
  },

  finalize: {
    weight: 5,
    inTransaction: true,
    draw(draws) {
      const symbol = draws.isWild() ? draws.anyName() : draws.pick(stagedNames(draws.line));
      const how = { mode: draws.pick(["append", "write"]), sort: draws.chance(0.5) };
      return symbol && { ...draws.committing(symbol), ...how, ids: drawIds(draws, symbol) };
    },
    model(step, { world, symbol }) {
      if (standingOf(symbol, step.once) === "spent") skipFinalize(symbol, step);
      return commit(symbol, step, (latest) => finalized(step, symbol, latest, world.isDynamic));
    },
    async run(step, library, driver) {
      const options = { ...commitOptions(step), ids: idsOf(step, driver), mode: step.mode, sort: step.sort };
      return commitOf(await library.finalize(step.symbol, options));
    },
  },

  deleteStaged: {
    weight: 1,
    inTransaction: true,
    draw(draws) {
      const symbol = draws.among(stagedNames(draws.line), draws.habits.names);
      return { symbol, ids: drawIds(draws, symbol) };
    },
    model: ({ ids }, { symbol }) => discard(symbol, ids),
    run: async (step, library, driver) => void (await library.deleteStaged(step.symbol, { ids: idsOf(step, driver) })),
  },

  stagedSymbols: {
    weight: 0.5,
    isQuestion: true,
    model: (_, { line }) => stagedNames(line),
    run: (_, library) => library.stagedSymbols(),
  },
};

/** A finalize that `once` skips discards the chunks that it names. Any others may be another job's, so it marks them. */
export function skipFinalize(symbol, { ids }) {
  if (ids) discard(symbol, ids);
  else for (const chunk of symbol.chunks) chunk.isSuspect = true;
}
