// How versions come, go and move between names. A version has an `id` for life, and a `number` under each name.
import { deepStrictEqual } from "node:assert";
import { goBack, takeIn } from "./once.ts";
import { breakingRows } from "./rules.ts";
import { commitTime } from "./world.ts";

/** Stands for the number of a version that did not come along with its table. */
export const LOST = -1;

export const versionNumbered = ({ versions }, number) => versions.find((each) => each.number === number);

/** A version is known no earlier than a live one before it. */
export const knownAtOf = ({ versions }, { number }) =>
  Math.max(...versions.filter((each) => each.number <= number).map(({ knownAt }) => knownAt));

/** A version as it is away from those before it. */
export const alone = (symbol, version) => Object.freeze({ ...version, knownAt: knownAtOf(symbol, version) });

/** Notes that the symbol holds its latest version from this step on. */
export function noteState(symbol, step, more) {
  const at = commitTime(step);
  const state = { at, knownAt: step.knownAt ?? at, number: symbol.versions.at(-1)?.number, isOwn: true, ...more };
  symbol.eras.at(-1).states.push(Object.freeze(state));
}

export function addVersion(symbol, step, table, more) {
  const { op, author = null, message = null, knownAt = commitTime(step) } = step;
  deepStrictEqual(breakingRows(table), [], "No version may break its own rules.");
  const number = symbol.issued++;
  // It also follows a table that has left the name in the same commit.
  const left = symbol.deletes.findLast(({ at, move }) => move && at === commitTime(step));
  const follows = (symbol.versions.at(-1) ?? left?.versions.at(-1))?.id;
  const version = Object.freeze({
    ...{ id: `${step.at} ${step.to ?? step.symbol} ${number}`, number, table: Object.freeze(table) },
    ...{ at: commitTime(step), knownAt, isDated: step.knownAt !== undefined, op, author, message, merged: [] },
    ...{ isOwn: true, isAnnounced: true, follows, ...more },
  });
  symbol.versions.push(version);
  symbol.ids.push(version.id);
  noteState(symbol, step, { knownAt: version.knownAt, makes: number });
  return version;
}

export function keepOnly(symbol, step, kept) {
  const going = symbol.versions.filter((version) => !kept.includes(version));
  for (const { number } of going) symbol.goneAt[number] = commitTime(step);
  const latest = symbol.versions.at(-1);
  symbol.versions = kept;
  if (going.length > 0) noteState(symbol, step);
  return latest !== kept.at(-1);
}

export function deleteVersions(symbol, step, numbers) {
  const kept = symbol.versions.filter(({ number }) => !numbers.includes(number));
  if (keepOnly(symbol, step, kept)) goBack(symbol, kept.at(-1)?.number ?? -1);
}

/** With `move`, which is `{ id, to }`, the table leaves for another name. */
export function deleteSymbol(symbol, step, move) {
  const { versions, eras } = symbol;
  if (versions.length === 0) return;
  symbol.deletes.push({ at: commitTime(step), versions: [...versions], move, issued: symbol.issued });
  if (move) {
    eras.at(-1).left = move;
    eras.push({ states: [], moves: [] });
  }
  keepOnly(symbol, step, []);
}

/** If the delete was part of a rename, the name has its past again, and the new name keeps a copy. */
export function undelete(symbol, step) {
  const { eras } = symbol;
  const last = symbol.deletes.at(-1);
  Object.assign(last, { isUndone: true, undoneAt: step.at });
  symbol.versions = [...last.versions, ...symbol.versions];
  for (const { number } of last.versions) delete symbol.goneAt[number];
  const at = last.move ? eras.findIndex(({ left }) => left?.id === last.move.id) : -1;
  if (at >= 0)
    eras.splice(at, 2, { ...eras[at], left: undefined, states: [...eras[at].states, ...eras[at + 1].states] });
  announce(symbol, step);
}

/**
 * Gives `target` the versions of `source` up to a number, with their past. A rename has a `moveId`, and takes the `once`
 * numbers along. It gives the function from old numbers to new.
 */
export function bring(target, source, through, moveId) {
  const first = target.issued;
  const coming = source.versions.filter(({ number }) => number <= through);
  const renumber = (number) => (first === 0 ? number : first + coming.filter((each) => each.number < number).length);
  const brought = (number) =>
    coming.some((each) => each.number === number) ? renumber(number) : number >= 0 ? LOST : number;

  const [era, ...earlier] = source.eras.toReversed();
  // An undelete may have given the table versions from before its era. They come along, and their past does not.
  const strays = earlier.toReversed().flatMap(({ states }) => states.filter(({ makes }) => brought(makes) >= 0));
  const past = era.states.slice(0, era.states.findLastIndex(({ number }) => number === through) + 1);
  const states = [...strays.map((state) => ({ ...state, number: undefined })), ...past].map((state) =>
    Object.freeze({ ...state, number: brought(state.number), makes: brought(state.makes), isOwn: false }),
  );
  target.eras.push({ states, moves: moveId ? [...era.moves, moveId] : [] });
  target.versions = coming.map((each) =>
    Object.freeze({ ...each, number: renumber(each.number), isOwn: false, isAnnounced: false }),
  );
  target.ids.push(...coming.map(({ id }) => id));
  const isWhole = first === 0 && through === source.versions.at(-1).number;
  target.issued = isWhole ? source.issued : renumber(through) + 1;
  if (moveId) takeIn(target, source.numbers, renumber, renumber(through));
  return renumber;
}

/** Old versions have become live, and a watch hears of the latest. */
export function announce(symbol, step) {
  symbol.versions.push(Object.freeze({ ...symbol.versions.pop(), isAnnounced: true }));
  noteState(symbol, step);
}
