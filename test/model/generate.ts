// Makes a seeded sequence of steps from the pool. After each, it asks about a past moment.
import { Dice } from "../support/dice.ts";
import { drawAsking } from "./calls/ways-in.ts";
import { Draws } from "./draws.ts";
import { Model } from "./model.ts";
import { POOL } from "./pool.ts";
import { linesOf } from "./state/world.ts";

const STEPS = 60;
const NAMES = ["a", "a/B", "c", "a/d"];
const AUTHORS = [undefined, "ann", "bob"];

/** Calls that meet in deep cases, with how much more often a sequence of that theme draws them, and the `rest`. */
const THEMES = [
  {},
  {
    createBranch: 5,
    merge: 2,
    upsert: 6,
    update: 4,
    append: 2,
    write: 0.5,
    deleteSymbol: 0.2,
    renameSymbol: 0.2,
    deleteRange: 2,
    writeMetadata: 2,
  },
  { createBranch: 5, merge: 2, alter: 6, upsert: 2, diff: 3, revisions: 2, renameSymbol: 2.5 },
  { renameSymbol: 5, copySymbol: 3, deleteSymbol: 2, undelete: 3, restoreAll: 3, copyLibrary: 2 },
  { createSnapshot: 4, restore: 5, sweep: 3, prunePrevious: 4, deleteSymbol: 2, seal: 2 },
  { copyLibrary: 5, saveFiles: 12, putFilesBack: 20, append: 3, write: 2 },
  { createBranch: 1, merge: 1.5, renameSymbol: 4, write: 1.5, append: 0.7, deleteSymbol: 0.5, rest: 0.1, tables: 3 },
  { createBranch: 3, merge: 2, upsert: 4, setRules: 3, revert: 2, restore: 1, blame: 2, rest: 0.3, ruling: 0.9 },
  { revert: 5, transaction: 2, upsert: 3, update: 2, alter: 1.5, blame: 3, createBranch: 0.5, rest: 0.4 },
  {
    erase: 6,
    createSnapshot: 4,
    copyLibrary: 3,
    renameSymbol: 1.5,
    undelete: 2,
    createBranch: 0.2,
    seal: 0.2,
    rest: 0.6,
  },
  {
    erase: 3,
    copyLibrary: 2,
    createSnapshot: 0.5,
    write: 1,
    append: 1,
    deleteVersions: 2,
    deleteSymbol: 1,
    undelete: 3,
    rest: 0.03,
    tables: 2,
  },
];

/** Each sequence favours some calls and options, so that it goes deeper into them than an even mix would. */
function habitsOf({ pick, between }, seed) {
  const theme = THEMES[seed % THEMES.length];
  const weights = Object.entries(POOL).map(([op, { weight }]) => [
    op,
    weight * (theme[op] ?? pick([0.2, 0.5, 1, 1.5]) * (theme.rest ?? 1)),
  ]);
  return {
    weights: Object.fromEntries(weights),
    names: NAMES.slice(0, theme.tables ?? between(2, theme.putFilesBack || theme.merge ? 2 : 4)),
    ...{ unindexed: pick([0, 0, 0, 0.3, 1]), spares: pick([0, 0.3, 0.8]), text: pick([0, 0, 0.4]) },
    ...{ pruning: pick([0, 0.05, 0.15]), dating: pick([0.1, 0.4]), numbering: pick([0.1, 0.4]) },
    ...{ ruling: theme.ruling ?? pick([0, 0, 0.3, 0.8]), narrow: pick([0, 0.4]) },
    isTimed: seed % 3 === 1 || undefined,
    values: 10,
  };
}

function drawLine(dice, world, kinds) {
  const kind = dice.pick(
    ["main", "main", "main", "branch", "branch", "branch", "copy"].filter((each) => kinds.includes(each)),
  );
  return (kind === "copy" ? linesOf(world, kind).at(-1) : dice.pick(linesOf(world, kind))) ?? "main";
}

export function generate(seed) {
  const dice = new Dice(seed);
  const [dynamic, habits] = [dice.chance(0.4), habitsOf(dice, seed)];
  const [model, steps] = [new Model(dynamic), []];
  const drawsOn = (line, at) => new Draws(dice, habits, model.world, model.world.lines[line], at);
  let last;
  for (let at = 0; at < STEPS; ) {
    const op = dice.weighted(habits.weights);
    const { draw = () => ({}), isQuestion, on = ["main", "branch", ...(isQuestion ? ["copy"] : [])] } = POOL[op];
    const line = drawLine(dice, model.world, on);
    // Both sides of a merge sometimes make the same change.
    const isEcho = (last?.rows || last?.drop) && last.line !== line && !POOL[op].on && !isQuestion && dice.chance(0.2);
    const drawn = isEcho ? last : draw(drawsOn(line, at));
    if (!drawn) continue;
    // Through JSON, as a saved script would be.
    const step = JSON.parse(JSON.stringify({ op, ...drawn, at, line, author: dice.pick(AUTHORS) }));
    if (model.apply(step).leftOut) continue;
    last = step;
    const isHere = model.world.lines[step.to ?? line]?.kind === "copy" || (model.world.lines[line] && dice.chance(0.7));
    const asked = isHere
      ? model.world.lines[step.to]?.kind === "copy"
        ? step.to
        : line
      : drawLine(dice, model.world, ["main", "branch", "copy"]);
    steps.push(step, JSON.parse(JSON.stringify({ op: "ask", at, line: asked, ...drawAsking(drawsOn(asked, ++at)) })));
  }
  return { seed, dynamic, steps };
}
