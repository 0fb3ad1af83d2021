// What an erase makes of the main line. A _home_ is a name under which the table has lain, with a test of which versions
// there are the table's.

import { leaveOut } from "../left-out.ts";
import { need } from "../outcomes.ts";
import { columnOf, passing } from "./table.ts";
import { linesOf, symbolOf } from "./world.ts";

const everything = () => true;

function homesOf(line, name) {
  const own = symbolOf(line, name);
  const arrivals = own.eras.flatMap(({ moves }) => moves);
  const former = Object.entries(line.symbols).flatMap(([other, symbol]) => {
    const moves = symbol.deletes.filter(({ move, isUndone }) => move && !isUndone);
    const ends = [-1, ...moves.map(({ versions }) => versions.at(-1).number)];
    const isOurs = ({ number }) =>
      moves.some(({ move }, at) => arrivals.includes(move.id) && number > ends[at] && number <= ends[at + 1]);
    const last = ends[moves.findLastIndex(({ move }) => arrivals.includes(move.id)) + 1];
    const has = (version) => isOurs(version) || (own.ids.includes(version.id) && version.number <= last);
    const hasLeft = other !== name && moves.some(({ move }) => arrivals.includes(move.id));
    return hasLeft ? { name: other, has, hasChunks: symbol.versions.length === 0 } : [];
  });
  return [{ name, has: everything, hasChunks: true }, ...former];
}

/** These names, and all to which a branch has renamed their tables. */
function homesOn(branch, names) {
  const all = new Set(names);
  for (const name of all) for (const { move } of symbolOf(branch, name).deletes) if (move) all.add(move.to);
  return [...all].map((name) => ({ name, has: everything, hasChunks: true }));
}

/** The live versions, and those that an undelete could bring back. */
function versionsIn(line, { name, has }) {
  const { versions, deletes } = symbolOf(line, name);
  return [...deletes.flatMap((each) => (each.at > line.sweptTo ? each.versions : [])), ...versions].filter(has);
}

const pinsIn = ({ pins }, homes) => homes.flatMap(({ name, has }) => (pins[name] && has(pins[name]) ? pins[name] : []));
const chunksIn = (line, { name, hasChunks }) => (hasChunks ? symbolOf(line, name).chunks : []);

const heldIn = (line, homes) => [
  ...homes.flatMap((home) => [...versionsIn(line, home), ...chunksIn(line, home)]),
  ...Object.values(line.snapshots).flatMap((snapshot) => pinsIn(snapshot, homes)),
];

function heldBy(branch, homes) {
  const names = homes.filter((home, at) => at === 0 || pinsIn(branch, [home]).length > 0).map(({ name }) => name);
  return [...pinsIn(branch, homes), ...heldIn(branch, homesOn(branch, names))];
}

export function erase(world, line, { symbol: name, where }) {
  const [symbol, homes] = [symbolOf(line, name), homesOf(line, name)];
  const [latest, last] = [symbol.versions.at(-1)?.table, symbol.deletes.at(-1)];
  const move = symbol.deletes.findLast((each) => each.move && !each.isUndone);
  leaveOut(!latest && move && (move !== last || symbol.issued > move.issued), "name of a table that left");
  need(latest || !move, "E_NO_SUCH_SYMBOL");
  const isTakenBack = ({ move, isUndone, versions }) =>
    move && isUndone && versions.some(({ id }) => symbol.ids.includes(id));
  leaveOut(
    Object.values(line.symbols).some(({ deletes }) => deletes.some(isTakenBack)),
    "two tables of one past",
  );
  const onBranches = linesOf(world, "branch").flatMap((branch) => heldBy(world.lines[branch], homes));
  const own = heldIn(line, homes);
  need(own.length + onBranches.length > 0, "E_NO_SUCH_SYMBOL");

  const isSpare = where.name !== "v";
  const column = columnOf(latest, where.name);
  leaveOut(
    isSpare && (!column || column.type === "null" || homes.some((home) => chunksIn(line, home).length > 0)),
    "filter on a former column",
  );
  const isAmbiguous = ({ table }) =>
    table.columns.some(
      ({ id, name, firstName }) =>
        id !== column.id && [name, firstName].some((each) => [column.name, column.firstName].includes(each)),
    );
  leaveOut(isSpare && [...own, ...onBranches].some(isAmbiguous), "column added again");
  const going = ({ table }) => {
    const like = isSpare ? table.columns.find(({ id }) => id === column.id) : { name: "v" };
    return table.rows.filter(like ? passing(table, { ...where, name: like.name }) : () => where.test === "isNull");
  };
  const hasRow = (holder) => going(holder).length > 0;
  const fixed = [
    ...onBranches,
    ...Object.values(line.snapshots).flatMap((each) => (each.isSealed ? pinsIn(each, homes) : [])),
  ];
  need(!fixed.some(hasRow), "E_CONFLICT");
  const keysLeft = [...own, ...fixed].flatMap((each) =>
    each.table.rows.filter((row) => !going(each).includes(row)).map((row) => row[1]),
  );
  leaveOut(
    fixed.length > 0 && (isSpare || own.flatMap(going).some((row) => !keysLeft.includes(row[1]))),
    "traces in what cannot change",
  );

  const answer = {
    hasRows: own.some(hasRow),
    versions: [
      ...new Set(
        versionsIn(line, homes[0])
          .filter(hasRow)
          .map(({ number }) => number),
      ),
    ].sort((a, b) => a - b),
    snapshots: Object.keys(line.snapshots)
      .filter((each) => pinsIn(line.snapshots[each], homes).some(hasRow))
      .sort(),
  };
  const without = (each) => ({
    ...each,
    table: Object.freeze({ ...each.table, rows: each.table.rows.filter((row) => !going(each).includes(row)) }),
  });
  const heirs = new Map(
    own.filter(hasRow).map((each) => [each, each.id ? Object.freeze(without(each)) : without(each)]),
  );
  const heirOf = (each) => heirs.get(each) ?? each;
  for (const home of homes) {
    const there = symbolOf(line, home.name);
    for (const list of [there, ...there.deletes]) list.versions = list.versions.map(heirOf);
    there.chunks = there.chunks.map(heirOf);
    there.erasures++;
    for (const { pins } of Object.values(line.snapshots))
      if (pins[home.name]) pins[home.name] = heirOf(pins[home.name]);
  }
  return answer;
}
