// What each edit makes of a table. It is given the step, the latest table if there is one, and whether the schema is
// dynamic. It gives the new table, or `undefined` if nothing would change.
import { isDeepStrictEqual } from "node:util";
import { leaveOut } from "../left-out.ts";
import { need, sideBySide } from "../outcomes.ts";
import { fitIn, inheriting, keyOf, obeying, withGiven } from "./rules.ts";
import {
  columnOf,
  holds,
  inOrder,
  inRange,
  isInOrder,
  joining,
  namesOf,
  newColumn,
  passing,
  positionOf,
  readyFor,
  renamed,
  rowsUnder,
  sameRows,
} from "./table.ts";

const existing = (table) => need(table, "E_NO_SUCH_SYMBOL");
const keepsMetadata = ({ metadata }, table) => metadata === undefined || isDeepStrictEqual(metadata, table.metadata);

/** The table that a step brings. */
export function dataOf({ at, columns, isIndexed, rows }) {
  return {
    columns: Object.entries(columns).map(([name, type]) => newColumn(name, type, at)),
    isIndexed,
    rows,
    rules: [],
  };
}

export function sorted(table) {
  need(isInOrder(table, table.rows), "E_UNSORTED");
  return table;
}

/** A column of the stored table's name stays that column. */
export function replacing(latest, data) {
  const heir = (column) => ({ ...(columnOf(latest, column.name) ?? joining(latest, column)), type: column.type });
  return { ...data, columns: data.columns.map(heir), metadata: null };
}

/** The table in its new shape, and the new rows in that shape. */
export function meeting(latest, data, fitting) {
  const table = { ...(latest ? readyFor(latest, data, fitting) : { ...data, rows: [] }), metadata: null };
  return [table, rowsUnder(table, data)];
}

/**
 * An edit that brings rows. `combine` gives the table's new rows. If the data has several faults, it is not promised which
 * comes to light.
 */
const loading = (combine) => (step, latest, isDynamic) => {
  const { op, partial, rules } = step;
  need(latest || step.create || op === "append", "E_NO_SUCH_SYMBOL");
  leaveOut(partial && !latest, "another index");
  const on = step.on ?? keyOf({ ...(latest ?? dataOf(step)), rules: [...(rules ?? []), ...(latest?.rules ?? [])] });
  const isKeyless = op === "upsert" && !(latest ?? step).isIndexed && !on?.length;
  const [, [table, rows]] = sideBySide(
    [
      () => need(!isKeyless, "E_INVALID_ARGUMENT"),
      () => {
        const [shape, rows] = meeting(latest, dataOf(step), { isDynamic, partial });
        return [inheriting(latest, shape, rules), rows];
      },
    ],
    (work) => work(),
  );
  const isGiven = ({ columns }) => !partial || columns.every((name) => name in step.columns);
  const [combined] = sideBySide(
    [
      () => combine(table, rows, { ...step, on }),
      () => sorted({ ...table, rows }),
      () => obeying({ ...table, rows, rules: table.rules.filter(isGiven) }),
    ],
    (work) => work(),
  );
  const [next] = sideBySide([sorted, obeying], (check) => check({ ...table, rows: combined }));
  const isSame =
    latest && sameRows(next, latest) && keepsMetadata(step, latest) && next.rules.length === latest.rules.length;
  return op === "upsert" && isSame ? undefined : next;
};

export const EDITS = {
  write(step, latest) {
    const data = replacing(latest, dataOf(step));
    const table = step.rules === undefined ? inheriting(latest, data) : withGiven(data, step.rules);
    return sideBySide([sorted, obeying], (check) => check(table))[0];
  },

  append: loading((table, rows) => [...table.rows, ...rows]),

  update: loading((table, rows, { range }) => {
    const isReplaced = inRange(table, range ?? { from: rows[0][0], to: rows.at(-1)[0] });
    need(rows.every(isReplaced), "E_INVALID_ARGUMENT");
    return inOrder(table, [...table.rows.filter((row) => !isReplaced(row)), ...rows]);
  }),

  upsert: loading((table, rows, { on = [], partial, deleteMissing, columns }) => {
    const keyIn = (row) => String([table.isIndexed && row[0], on.map((name) => row[positionOf(table, name)])]);
    const fresh = new Map(rows.map((row) => [keyIn(row), row]));
    need(fresh.size === rows.length, "E_INVALID_ARGUMENT");
    const keys = table.rows.map(keyIn);
    const kept = table.rows.filter((_, at) => !deleteMissing || (fresh.has(keys[at]) && keys.indexOf(keys[at]) === at));
    const matched = kept.map(keyIn).filter((key) => fresh.has(key));
    need(new Set(matched).size === matched.length, "E_INVALID_ARGUMENT");

    const isGiven = namesOf(table).map((name) => !partial || name in columns);
    const replaced = kept.map((old) => fresh.get(keyIn(old))?.map((cell, at) => (isGiven[at] ? cell : old[at])) ?? old);
    return inOrder(table, [...replaced, ...rows.filter((row) => !matched.includes(keyIn(row)))]);
  }),

  deleteRange(step, latest) {
    const isDeleted = inRange(existing(latest), step.range);
    return { ...latest, rows: latest.rows.filter((row) => !isDeleted(row)) };
  },

  deleteWhere(step, latest) {
    const isDeleted = passing(existing(latest), step.where);
    const rows = latest.rows.filter((row) => !isDeleted(row));
    return rows.length === latest.rows.length && keepsMetadata(step, latest) ? undefined : { ...latest, rows };
  },

  alter({ at, add, rename, drop, widen = {} }, latest) {
    const kept = { ...latest, columns: existing(latest).columns.filter(({ name }) => !drop.includes(name)) };
    need(fitIn(kept, latest), "E_RULE");
    for (const name of [...Object.keys({ ...rename, ...widen }), ...drop]) positionOf(latest, name);
    need(
      kept.columns.every(({ name, type }) => holds(widen[name] ?? type, type)),
      "E_SCHEMA",
    );
    const wider = {
      ...kept,
      columns: kept.columns.map((column) => ({ ...column, type: widen[column.name] ?? column.type })),
    };
    const table = renamed(
      wider,
      namesOf(kept).map((name) => rename[name] ?? name),
    );
    const added = Object.entries(add).map(([name, type]) => joining(latest, newColumn(name, type, at)));
    const columns = [...table.columns, ...added];
    need(new Set(namesOf({ columns })).size === columns.length, "E_SCHEMA");
    return { ...table, columns, rows: rowsUnder(kept, latest).map((row) => [...row, ...added.map(() => null)]) };
  },

  setRules: ({ rules }, latest) => obeying(withGiven(existing(latest), rules)),

  writeMetadata: (_, latest) => existing(latest),
};
