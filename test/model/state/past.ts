// What a name held at a moment, which is `{ at }`, `{ knownAt }` or `{ snapshot }`.
//
// A name's past is a list of _eras_, and a rename into or out of it begins a new one. An era is a list of _states_, each
// of which says which version was held from a time on. A state is the name's own, or was brought in with the table.
import { leaveOut } from "../left-out.ts";
import { need, sideBySide } from "../outcomes.ts";
import { LOST, versionNumbered } from "./versions.ts";
import { chosenNames, isChosen, latestOf, liveNames, snapshotOf, symbolOf } from "./world.ts";

/** The states that had come about, or were known, by then. Nothing is known before a live version that came earlier. */
export function statesBy({ eras, versions }, { at, knownAt }) {
  const states = eras.flatMap((era) => era.states);
  if (at !== undefined) return states.filter((state) => state.at <= at);
  const unknown = versions.find((version) => version.knownAt > knownAt);
  const end = unknown ? states.findIndex(({ makes }) => makes === unknown.number) : states.length;
  return states.slice(0, end).filter((state) => state.knownAt <= knownAt);
}

const stateIn = (symbol, era, time) => statesBy(symbol, time).findLast((state) => era.states.includes(state));

/** The name's own table comes first. Only if it had none, or that has come back, does its present table's past count. */
function answerOf(symbol, time) {
  const own = statesBy(symbol, time).findLast(({ isOwn }) => isOwn);
  const present = symbol.eras.at(-1);
  const left = symbol.eras.find(({ states }) => states.includes(own))?.left;
  if (own?.number === undefined || present.moves.includes(left?.id)) return { state: stateIn(symbol, present, time) };
  const twin =
    !left && !versionNumbered(symbol, own.number) && hasComeBack(symbol, own) && stateIn(symbol, present, time);
  const gone =
    !twin &&
    !left &&
    !versionNumbered(symbol, own.number) &&
    symbol.deletes.find(({ move, isUndone }) => move && isUndone);
  leaveOut(gone && gone.at < own.at && present.moves.includes(gone.move.id), "two tables of one past");
  return twin && versionNumbered(symbol, twin.number) ? { state: twin } : { state: own, left };
}

/** Whether the table left after this state and has come back, or a copy of it has, though an undelete has taken that rename back. */
function hasComeBack({ eras, deletes, sourceDeletes = [] }, state) {
  const later = eras.flatMap(({ states }) => states).filter(({ at, isOwn }) => isOwn && at > state.at);
  const departure = [...sourceDeletes, ...deletes].find(
    ({ at }) => at === later.find(({ number }) => number === undefined)?.at,
  );
  const { states } = eras.at(-1);
  const isArrival = ({ at, isOwn, makes, number }) =>
    !isOwn && at === departure.at && makes === undefined && number !== undefined;
  return departure?.move && !states.includes(state) && states.some(isArrival);
}

/** `version` is set if it is live, and `usable` also if it went with its whole symbol, and no sweep has passed that. */
function heldIn(line, name, state) {
  if (state?.number === undefined) return undefined;
  const symbol = symbolOf(line, name);
  const version = versionNumbered(symbol, state.number);
  const unswept = symbol.deletes.filter(({ at }) => at > line.sweptTo).flatMap(({ versions }) => versions);
  const usable = version ?? versionNumbered({ versions: unswept }, state.number);
  return { name, version, usable, isForgotten: isForgotten(line, symbol, state.number) };
}

export const isForgotten = (line, symbol, number) =>
  number === LOST || (!versionNumbered(symbol, number) && !(symbol.goneAt[number] > line.sweptTo));

/** `undefined` if it held nothing. `left` is set if the table has gone to another name since. */
export function heldAt(line, name, time) {
  const symbol = symbolOf(line, name);
  if (line.pins?.[name]?.number > 0 && statesBy(symbol, time).length === 0) return { name, isBeforeBranch: true };
  const { state, left } = answerOf(symbol, time);
  const held = heldIn(line, name, state);
  return held && { ...held, left: held.version ? undefined : left };
}

/** What a table that has made a move held then, under the name where it ended up. */
export function followed(line, move, time, choice) {
  const symbol = symbolOf(line, move.to);
  const era = symbol.eras.findLast(({ moves }) => moves.includes(move.id));
  const state = stateIn(symbol, era, time);
  const isChosenHere = isChosen(choice, move.to);
  // A load under a passing name can be known earlier than the rename, and the table is then that name's to give.
  if (era.left) return state?.isOwn && isChosenHere ? {} : followed(line, era.left, time, choice);
  return {
    held: heldIn(line, move.to, state),
    isReadThere: isChosenHere && answerOf(symbol, time).state === state,
    liveAs: isChosenHere && era === symbol.eras.at(-1) && symbol.versions.length > 0 ? move.to : undefined,
  };
}

/** The old name may still be able to bring back a version that the new one has lost. */
export const betterOf = (there, here) => (there && !there.usable && here.usable ? here : there);

/** For a call on several symbols, which has each table once. */
export function heldAmong(line, name, time, choice) {
  const here = heldAt(line, name, time);
  if (!here?.left) return here;
  const { held, isReadThere } = followed(line, here.left, time, choice);
  return isReadThere ? undefined : betterOf(held, here);
}

/** A branch cannot tell which symbols there were before it began, if one of them had gone by then. */
export function checkBranchPast({ lines: { main } }, line, time, choice) {
  if (line.kind !== "branch" || choice.symbols || !((time.at ?? time.knownAt) < line.at)) return;
  const hasGone = (name) => !line.pins[name] && heldAt(main, name, time) && !heldAt(main, name, { at: line.at });
  need(!chosenNames(main, choice).some(hasGone), "E_NO_SUCH_VERSION");
}

/** Pairs of a name and what it held. */
export function allHeldAt(world, line, time, choice) {
  checkBranchPast(world, line, time, choice);
  return chosenNames(line, choice)
    .map((name) => [name, heldAmong(line, name, time, choice)])
    .filter(([, held]) => held);
}

/** By name, the versions that a snapshot, a branch or a comparison takes for a moment, or without one for now. */
export function versionsAt(world, line, asOf, choice = {}) {
  const pairs = !asOf
    ? liveNames(line, choice).map((name) => [name, latestOf(line, name)])
    : asOf.snapshot
      ? Object.entries(snapshotOf(line, asOf.snapshot).pins).filter(([name]) => isChosen(choice, name))
      : sideBySide(allHeldAt(world, line, asOf, choice), ([name, held]) => [
          name,
          need(held.usable, "E_NO_SUCH_VERSION"),
        ]);
  return Object.fromEntries(pairs);
}

/** The version that a read gives. `asOf` may also be a number. */
export function versionRead(line, name, asOf) {
  const symbol = symbolOf(line, name);
  if (asOf?.snapshot) return need(snapshotOf(line, asOf.snapshot).pins[name], "E_NO_SUCH_SYMBOL");
  if (asOf === undefined) return need(symbol.versions.at(-1), "E_NO_SUCH_SYMBOL");
  need(symbol.issued > 0, "E_NO_SUCH_SYMBOL");
  if (typeof asOf === "object") return need(heldAt(line, name, asOf)?.version, "E_NO_SUCH_VERSION");
  return need(versionNumbered(symbol, asOf < 0 ? symbol.issued + asOf : asOf), "E_NO_SUCH_VERSION");
}
