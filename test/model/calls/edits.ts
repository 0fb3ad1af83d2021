// The calls that make a version of one symbol.
import { SPARE_COLUMNS } from "../draws.ts";
import { commit } from "../state/commit.ts";
import { EDITS } from "../state/edits.ts";
import { goBack } from "../state/once.ts";
import { versionRead } from "../state/past.ts";
import { keyOf, underRulesOf } from "../state/rules.ts";
import { namesOf } from "../state/table.ts";
import {
  asOfOf,
  commitOf,
  commitOptions,
  filterOf,
  inputOf,
  inputOptions,
  rangeOf,
  rulesOf,
  typesOf,
} from "../terms.ts";

/** `draw` is given a symbol, which is mostly a live one unless the call `creates`. */
const edit = (weight, draw, call, { creates = false } = {}) => ({
  weight,
  inTransaction: true,
  draw(draws) {
    const symbol = creates ? draws.anyName() : draws.liveName();
    const own = symbol && draw(draws, symbol);
    return own && { ...draws.committing(symbol), ...own };
  },
  model: (step, { world, symbol }) => commit(symbol, step, (latest) => EDITS[step.op](step, latest, world.isDynamic)),
  run: async (step, library, driver) => commitOf(await call(step, library, driver)),
});

function send(step, library, driver) {
  const { op, symbol, range, create, on, partial, deleteMissing } = step;
  const rules = rulesOf(step.rules);
  const [data, input] = [inputOf(step, driver.settings.input), inputOptions(step)];
  if (step.isTyped && library.symbol)
    return library
      .symbol(symbol, typesOf(step.columns), { index: input.index })
      .write(data, { ...commitOptions(step), rules });
  const options = {
    ...commitOptions(step),
    ...input,
    range: rangeOf(range),
    create,
    on,
    rules,
    ...(partial && { partial }),
    ...(deleteMissing && { deleteMissing }),
  };
  return driver.maybeBatched(library, op, { symbol, data, ...options });
}

function drawUpdate(draws, symbol) {
  const data = draws.data(symbol, draws.below(draws.topOf(symbol) + 2));
  const keys = data.rows.map(([key]) => key);
  const from = Math.min(...keys) - draws.between(draws.isWild() ? -1 : 0, 3);
  const range = draws.maybe(0.5, { from, to: Math.max(...keys) + draws.between(1, 3), isTimed: draws.habits.isTimed });
  return (data.isIndexed || draws.isWild()) && { ...data, range, create: draws.maybe(0.3, true) };
}

function drawUpsert(draws, symbol) {
  const data = draws.data(symbol, draws.below(draws.topOf(symbol) + 2) - 1, { gap: draws.chance(0.8) ? 1 : 0 });
  const names = Object.keys(data.columns);
  const on = [...(data.isIndexed || draws.isWild() ? [] : [names[0]]), ...draws.some(["key"], 0.6)];
  const table = draws.tableOf(symbol);
  const isByKey = on.length === 0 || (keyOf(table) && draws.chance(0.8));
  const step = { ...data, on: isByKey ? undefined : on, deleteMissing: draws.maybe(0.1, true) };
  if (table?.rows.length && String(namesOf(table)) === String(names) && draws.chance(0.15)) {
    const changed = (row) => (draws.chance(0.3) ? row.with(2, ++draws.habits.values) : row);
    return {
      ...step,
      deleteMissing: true,
      rows: [table.rows[0], ...draws.some(table.rows.slice(1), 0.8)].map(changed),
    };
  }
  if (table?.rows.length && String(namesOf(table)) === String(names) && draws.chance(0.15))
    return { ...step, rows: [draws.pick(table.rows)] };
  if (draws.chance(0.7)) return { ...step, create: draws.maybe(0.3, true) };
  const isGiven = names.map((_, at) => at < 2 || draws.chance(0.5));
  const given = (cells) => cells.filter((_, at) => isGiven[at]);
  const columns = Object.fromEntries(given(Object.entries(data.columns)));
  return { ...step, partial: true, columns, rows: data.rows.map(given) };
}

function drawAlter(draws, symbol) {
  const [first = "ts", , , ...spares] = namesOf(draws.tableOf(symbol) ?? { columns: [] });
  const drop = draws.isWild() ? ["typo"] : draws.some(spares, 0.25);
  const leaving = draws.some(spares, 0.4).filter((name) => !drop.includes(name));
  const isFree = (name) => !spares.includes(name) || [...drop, ...leaving].includes(name) || draws.chance(0.03);
  const free = SPARE_COLUMNS.filter(isFree);
  const take = () => free.splice(draws.below(free.length), 1)[0];
  const rename = Object.fromEntries(leaving.map((name) => [name, take()]));
  if (draws.chance(draws.habits.unindexed / 3 + 0.03)) rename[first] = draws.pick(["ts", "t"]);
  const add = free.length > 0 && draws.chance(0.6) ? { [take()]: draws.type() } : {};
  const narrow = (draws.tableOf(symbol)?.columns ?? []).filter(
    ({ name, type }) => spares.includes(name) && !drop.includes(name) && (type === "small" || draws.chance(0.1)),
  );
  const widen = Object.fromEntries(draws.some(narrow, 0.7).map(({ name }) => [name, "float"]));
  return Object.keys({ ...add, ...rename, ...widen }).length + drop.length > 0 && { add, rename, drop, widen };
}

/** A snapshot that has a version which the symbol's log has forgotten. That is rare, so a restore takes it when it can. */
function sweptPinOf({ snapshots, symbols, sweptTo }, symbol) {
  const isSwept = (name) => symbols[symbol]?.goneAt[snapshots[name].pins[symbol]?.number] <= sweptTo;
  const snapshot = Object.keys(snapshots).find(isSwept);
  return snapshot && { snapshot };
}

export const EDIT_CALLS = {
  write: edit(
    6,
    (draws, symbol) => {
      const data = draws.data(symbol, 0, { replaces: true });
      return { ...data, isTyped: draws.maybe(data.isIndexed ? 0.4 : 0, true) };
    },
    send,
    { creates: true },
  ),
  append: edit(12, (draws, symbol) => draws.data(symbol, draws.isWild() ? 0 : draws.topOf(symbol)), send, {
    creates: true,
  }),
  update: edit(4, drawUpdate, send),
  upsert: edit(9, drawUpsert, send),
  deleteRange: edit(
    2,
    (draws, symbol) => {
      const range = draws.range(symbol);
      return range && { range };
    },
    (step, library) => library.deleteRange(step.symbol, rangeOf(step.range), commitOptions(step)),
  ),
  deleteWhere: edit(
    2,
    (draws, symbol) => ({ where: draws.where(symbol) }),
    (step, library) => library.deleteWhere(step.symbol, filterOf(step.where), commitOptions(step)),
  ),
  alter: edit(4, drawAlter, ({ add, rename, drop, widen = {}, ...step }, library) =>
    library.alter(step.symbol, { add: typesOf(add), rename, drop, widen: typesOf(widen) }, commitOptions(step)),
  ),
  setRules: edit(
    3,
    (draws, symbol) =>
      draws.tableOf(symbol) && { rules: draws.chance(0.15) ? null : draws.rules(draws.tableOf(symbol)) },
    (step, library) => library.setRules(step.symbol, rulesOf(step.rules), commitOptions(step)),
  ),
  writeMetadata: edit(
    2,
    (draws) => ({ metadata: draws.at }),
    ({ metadata, ...step }, library) => library.writeMetadata(step.symbol, metadata, commitOptions(step)),
  ),
  restore: {
    ...edit(
      4,
      (draws, symbol) => ({
        asOf: sweptPinOf(draws.line, symbol) ?? draws.maybe(0.3, draws.snapshotOf(symbol)) ?? draws.asOf(symbol),
      }),
      (step, library) => library.restore(step.symbol, asOfOf(step.asOf), commitOptions(step)),
      { creates: true },
    ),
    model: (step, { line, symbol, note }) =>
      commit(symbol, step, (latest) => {
        const { table, number } = versionRead(line, step.symbol, step.asOf);
        if (symbol.goneAt[number] <= line.sweptTo) note("restore of a swept version");
        goBack(symbol, number);
        return { ...underRulesOf(latest, table), metadata: null };
      }),
  },
};
