// What a merge makes of one symbol.
import { isDeepStrictEqual } from "node:util";
import { leaveOut } from "../left-out.ts";
import { need } from "../outcomes.ts";
import { checkKnownAt } from "./commit.ts";
import { canHold, changedIn, mergeRows } from "./merge-rows.ts";
import { goBack, spend, standingOf } from "./once.ts";
import { keyOf, mergedRules, obeying, sameRules, sameTable } from "./rules.ts";
import { namedLike, rowsUnder, sameRows, sameShape } from "./table.ts";
import { addVersion, announce, bring, deleteSymbol, knownAtOf, versionNumbered } from "./versions.ts";
import { clone, commitTime, symbolOf } from "./world.ts";

/** A verdict is one of these, or has the `table` that both sides make together. */
const [TAKE, KEEP, CONFLICT] = [{ takes: true }, {}, { isConflict: true }];

/** Both sides of a symbol, and the verdict on them. `undefined` if the branch has nothing new. */
function judged(main, branch, name, step) {
  const [ours, theirs, pin] = [symbolOf(main, name), symbolOf(branch, name), branch.pins[name]];
  const [own, other, last] = [ours.versions.at(-1), theirs.versions.at(-1), ours.merges[branch.at]];
  const baseNumber = last ? last.base : pin?.number;
  if (other?.number === baseNumber) return undefined;

  const tableAt = (number) => (number === pin?.number ? pin : versionNumbered(theirs, number))?.table;
  const isUntouched = last ? (last.base === undefined ? !own : own && own.number === last.into) : own?.id === pin?.id;
  const verdict = isUntouched ? TAKE : verdictOn(tableAt(baseNumber), own?.table, other?.table, step.onConflict);
  return { name, ours, theirs, pin, own, other, last, baseNumber, tableAt, verdict };
}

/**
 * A table of the main line that lies under another name on the branch `moves` there. Each of its two names is `disputed`
 * unless the branch's state simply replaces the main line's. A main line that keeps the new name keeps the old one too.
 */
export function renamesOn(main, branch, names, step) {
  const news = names.flatMap((name) => judged(main, branch, name, step) ?? []);
  const moves = news.flatMap((old) => {
    const { theirs, own, last, baseNumber } = old;
    const era = theirs.eras.findLast(({ states }) => states.some(({ at, isOwn }) => isOwn && at <= last?.at));
    const { left } = era ?? theirs.eras[0];
    const home = left && news.find(({ other, theirs }) => other && theirs.eras.at(-1).moves.includes(left.id));
    if (!own || baseNumber === undefined || !home || home === old) return [];
    if ([old, home].every(({ verdict }) => !verdict.takes && !verdict.isConflict && !verdict.table)) return [];
    return {
      id: `${step.at} ${old.name}`,
      from: old.name,
      to: home.name,
      source: clone(old.ours),
      into: intoOf(old),
      base: old.tableAt(baseNumber),
    };
  });
  const isEnd = (name) => moves.some(({ from, to }) => name === from || name === to);
  const disputed = new Set(news.flatMap(({ name, verdict }) => (isEnd(name) && !verdict.takes ? name : [])));
  if (step.onConflict !== "main") return { moves, disputed };
  for (const name of disputed) for (const { from, to } of moves) if (to === name) disputed.add(from);
  return { moves: moves.filter(({ from }) => !disputed.has(from)), disputed };
}

const intoOf = ({ last, pin }) => last?.into ?? pin?.number ?? -1;

/** It gives a note if the two sides' rows were put together. */
export function mergeSymbol(main, branch, name, step, { moves, disputed }) {
  const sides = judged(main, branch, name, step);
  if (!sides) return false;
  const { ours, theirs, other, baseNumber, tableAt } = sides;
  const verdict = disputed.has(name) ? CONFLICT : sides.verdict;
  need(!verdict.isConflict || step.onConflict, "E_CONFLICT");
  const takes = verdict.takes || (verdict.isConflict && step.onConflict === "branch");
  if (takes && verdict.isConflict) goBack(ours, intoOf(sides));

  const [leaving, arrival] = ["from", "to"].map((end) => moves.find((each) => each[end] === name));
  const moved = arrival?.source.versions.at(-1);
  if (leaving || arrival) deleteSymbol(ours, step, leaving && { id: leaving.id, to: leaving.to });
  const renumber = arrival && bring(ours, arrival.source, moved.number, arrival.id);
  if (arrival && disputed.has(arrival.from)) goBack(ours, renumber(arrival.into + 1) - 1);
  const after = arrival ? theirs.versions.findLast(({ at }) => at <= moved.at)?.number : baseNumber;
  const loads = theirs.versions.filter(({ number }) => number > (after ?? -1));
  const winning = takes && verdict.isConflict ? overruling(sides, leaving, arrival) : other?.table;
  const isOnlyRenamed = arrival && loads.length === 0 && sameTable(moved.table, winning);
  const arriving = verdict.takes ? loads.filter(({ isDated }) => isDated) : [];
  const table = isOnlyRenamed ? undefined : takes ? winning : verdict.table;
  const first = ours.issued;
  const earlier = arriving.filter((load) => load !== other);
  if (table)
    publish(ours, { ...step, symbol: name }, theirs, {
      table: obeying(table),
      loads,
      arriving,
    });
  else if (isOnlyRenamed) announce(ours, step);
  else if (takes) deleteSymbol(ours, step);
  const into = takes && winning === other?.table ? ours.versions.at(-1)?.number : undefined;
  ours.merges[branch.at] = { base: other?.number, into, at: commitTime(step) };

  const isMerged = ({ version }) =>
    takes ||
    (!verdict.isConflict &&
      (version < 0 || version > (baseNumber ?? -1)) &&
      !(verdict.lost?.length && isTurnedDown(version, loads, tableAt(baseNumber), verdict)));
  for (const each of theirs.numbers) {
    if (each.undoneAt !== undefined || standingOf(ours, each.sequence) === "spent" || !isMerged(each)) continue;
    const place = each.version < 0 ? -1 : first + earlier.filter(({ number }) => number < each.version).length;
    spend(ours, each.sequence, table ? place : undefined);
  }
  return verdict.lost !== undefined && table !== undefined && (keyOf(table) ? "merged by key" : "merged by index");
}

/** The table that wins a conflict keeps the rules that the main line has given the one that it replaces. */
function overruling({ own, other, tableAt, baseNumber }, leaving, arrival) {
  const [base, replaced] = arrival
    ? [arrival.base, arrival.source.versions.at(-1)]
    : [tableAt(baseNumber), !leaving && own];
  if (!replaced || !other) return other?.table;
  const table = { ...other.table, rules: mergedRules(other.table, base, replaced.table, other.table, "branch") };
  return sameRules(table, other.table) ? other.table : table;
}

/** Loads that are `arriving` become versions of their own. The last version names the authors and messages of the others. */
function publish(ours, step, theirs, { table, loads, arriving }) {
  const asLoad = (load) => ({
    author: load.author,
    message: load.message ?? (load === latest ? step.message : null) ?? null,
    knownAt: knownAtOf(theirs, load),
  });
  const latest = theirs.versions.at(-1);
  if (!arriving.includes(latest)) checkKnownAt(ours, step);
  for (const load of arriving) if (load !== latest) addVersion(ours, step, load.table, asLoad(load));
  const credits = loads
    .filter((load) => !arriving.includes(load) && (load.author ?? load.message))
    .map(({ author, message }) => ({ author, message }));
  const merged = [...new Map(credits.map((credit) => [JSON.stringify(credit), credit])).values()];
  addVersion(ours, step, table, { merged, ...(arriving.includes(latest) && asLoad(latest)) });
}

/** Any of the three tables may be missing. */
function verdictOn(base, own, other, winner) {
  if (!own && !other) return KEEP;
  if (!own || !other) return base && sameTable(base, own ?? other) ? (own ? TAKE : KEEP) : CONFLICT;
  const isGiven = other.metadata !== null && !isDeepStrictEqual(other.metadata, base?.metadata);
  const { metadata } = isGiven ? other : own;
  const hasAll = (side, rest) => base && sameRows(base, rest) && side;
  const whole = sameRows(own, other) ? own : hasAll(own, other) || hasAll(other, own);
  const mayGoByRows =
    base && (own.isIndexed || (!whole && keyOf(own) !== undefined) || (!whole && keyOf(other) !== undefined));
  const byRows = mayGoByRows && haveSameColumns(base, own, other);
  const rules = (byRows || whole) && mergedRules(byRows ? own : whole, base, own, other, winner);
  if (!rules) return CONFLICT;
  if (!byRows) {
    const table = { ...whole, metadata, rules };
    return !sameTable(table, whole) ? { table } : whole === own ? KEEP : TAKE;
  }
  const shape = { ...own, metadata, rules };
  if (!shape.isIndexed && !keyOf(shape)) return CONFLICT;
  const { rows, disputed } = mergeRows(shape, rowsUnder(own, namedLike(own, base)), own.rows, other.rows, winner);
  if (disputed.length > 0 && !winner) return CONFLICT;
  const table = { ...shape, rows };
  return { table: sameTable(table, own) ? undefined : table, lost: winner === "main" ? disputed : [], shape };
}

/** Two columns of one name must have one past, unless each side has added its own. */
function haveSameColumns(base, own, other) {
  if (!sameShape(own, other)) return false;
  const isOld = ({ id }) => base.columns.some((column) => column.id === id);
  const all = [base, own, other].flatMap(({ columns }) => columns);
  const isNamesake = (a, b) => a.id !== b.id && a.firstName === b.firstName && (isOld(a) || a.name !== b.name);
  const isOnePast = (a, b) => a.id === b.id || (!isOld(a) && !isOld(b));
  leaveOut(
    all.some((a) => all.some((b) => isNamesake(a, b))),
    "column added again",
  );
  return own.columns.every((column, at) => isOnePast(column, other.columns[at])) && canHold(own, namedLike(own, base));
}

/** Whether the load that made a version changed rows, and only those that the branch has lost. */
function isTurnedDown(version, loads, base, { lost, shape, table }) {
  const at = loads.findIndex(({ number }) => number >= version);
  const tables = [at - 1, at].map((each) => namedLike(shape, loads[each]?.table ?? base));
  if (!tables.every((each) => canHold(shape, each))) return !table;
  const [before, after] = tables.map((each) => rowsUnder(shape, each));
  const changed = changedIn(shape, before, after);
  return changed.length > 0 && changed.every((key) => lost.includes(key));
}
