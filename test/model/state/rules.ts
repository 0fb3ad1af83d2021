// A table's `rules` are a list. Each is `{ kind, columns }`, and a check also has a `name`, a `test` and a `value`.

import { isDeepStrictEqual } from "node:util";
import { leaveOut } from "../left-out.ts";
import { need } from "../outcomes.ts";
import { columnOf, indexOf, namedLike, namesOf, positionOf, sameContent, typesFit } from "./table.ts";

export const placeOf = ({ kind, name = "", columns }) => `${kind} ${kind === "notNull" ? columns[0] : name}`;

/** With the index, if there is one. */
export function keyOf(table) {
  const key = table?.rules.find(({ kind }) => kind === "key");
  return key && [...new Set([indexOf(table) ?? [], key.columns].flat())];
}

export function demandsOf(table) {
  const demandOf = ({ kind, columns, test, value }) =>
    kind === "key"
      ? `${indexOf(table)} ${keyOf(table).sort()}`
      : kind === "check"
        ? `${columns[0]} ${test} ${value}`
        : "";
  return Object.fromEntries(table.rules.map((rule) => [placeOf(rule), demandOf(rule)]));
}

export const sameRules = (a, b) => isDeepStrictEqual(demandsOf(a), demandsOf(b));
export const sameTable = (a, b) => sameContent(a, b) && sameRules(a, b);

/** A column that the table lacks is null. */
export function breakingRows(table) {
  const cell = (row, name) => row[namesOf(table).indexOf(name)] ?? null;
  const keys = table.rows.map((row) => JSON.stringify(keyOf(table)?.map((name) => cell(row, name))));
  const breaks = (row, at, { kind, columns, test, value }) => {
    const own = cell(row, columns[0]);
    if (kind === "key") return keys.indexOf(keys[at]) < at;
    return own === null ? kind === "notNull" : kind === "check" && (test === "<" ? own >= value : own === value);
  };
  return table.rows.filter((row, at) => table.rules.some((rule) => breaks(row, at, rule)));
}

export function obeying(table) {
  need(breakingRows(table).length === 0, "E_RULE");
  return table;
}

/** Whether these rules of `owner` mean the same in another table. */
export const fitIn = (table, owner, rules = owner.rules) =>
  rules.every(
    ({ kind, columns }) =>
      columns.every((name) => columnOf(table, name)) && (kind !== "key" || indexOf(owner) === indexOf(table)),
  );

export function withGiven(table, given) {
  for (const { kind, columns } of given ?? []) {
    for (const name of columns) positionOf(table, name);
    need(kind !== "key" || columns.length > 0 || table.isIndexed, "E_SCHEMA");
  }
  return { ...table, rules: given ?? [] };
}

/** A table that follows `latest`, with its rules and those that are given. */
export function inheriting(latest, table, given) {
  need(!latest || fitIn(table, latest), "E_RULE");
  const kept = { ...table, rules: latest?.rules ?? [] };
  const [held, asked] = [kept, withGiven(table, given)].map(demandsOf);
  need(
    Object.keys(asked).every((place) => (held[place] ?? asked[place]) === asked[place]),
    "E_SCHEMA",
  );
  return { ...table, rules: [...kept.rules, ...(given ?? []).filter((rule) => !(placeOf(rule) in held))] };
}

/** `table` and its rules, with the names that its columns have in `other`. */
export function ruledLike(other, table) {
  const ruled = table.rules.flatMap(({ columns }) => columns).map((name) => columnOf(table, name));
  const strangers = ruled.filter(({ id }) => !other.columns.some((column) => column.id === id));
  leaveOut(
    strangers.some((column) => !typesFit(column, columnOf(other, column.name))),
    "another type",
  );
  leaveOut(
    [table.columns[0], ...ruled].some((a) =>
      other.columns.some((b) => a.id !== b.id && a.firstName === b.firstName && a.name !== b.name),
    ),
    "column added again",
  );
  return namedLike(other, table);
}

/** A table that comes back keeps the rules of the latest one, if there is that. */
export const underRulesOf = (latest, table) => (latest ? obeying(inheriting(ruledLike(table, latest), table)) : table);

/** Each rule is as the side that changed it has left it. Gives `undefined` if both did, and there is no winner. */
export function mergedRules(table, base, own, other, winner) {
  const sides = { main: ruledLike(table, own), branch: ruledLike(table, other) };
  const [before, ours, theirs] = [base ? ruledLike(table, base) : { rules: [] }, sides.main, sides.branch].map(
    demandsOf,
  );
  const sideOf = (place) =>
    theirs[place] === before[place] || theirs[place] === ours[place]
      ? "main"
      : ours[place] === before[place]
        ? "branch"
        : winner;
  if (!Object.keys({ ...ours, ...theirs }).every(sideOf)) return undefined;
  return Object.entries(sides).flatMap(([name, side]) => {
    const taken = side.rules.filter((rule) => sideOf(placeOf(rule)) === name);
    need(fitIn(table, side, taken), "E_RULE");
    return taken;
  });
}
