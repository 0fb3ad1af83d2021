// Branches and merges.
import { need, sideBySide } from "../outcomes.ts";
import { checkLead, published } from "../state/commit.ts";
import { mergeSymbol, renamesOn } from "../state/merge.ts";
import { numbersAt } from "../state/once.ts";
import { branchOf, chosenNames, clone, latestOf, linesOf, liveNames, newLine, symbolOf } from "../state/world.ts";
import { asOfOf, timeOf } from "../terms.ts";
import { rehearsed } from "./moves.ts";
import { pinsAt } from "./snapshots.ts";

const BRANCHES = ["u", "w"];

function drawBranch(draws) {
  const name = draws.isWild() ? draws.pick(BRANCHES) : draws.pick(linesOf(draws.world, "branch"));
  return name && { name };
}

export const BRANCH_CALLS = {
  createBranch: {
    weight: 4,
    on: ["main"],
    draw(draws) {
      const name = draws.pick(BRANCHES);
      return (
        (!draws.world.lines[name] || draws.isWild()) &&
        liveNames(draws.line).length > draws.below(2) && { name, asOf: draws.maybe(0.25, draws.moment()) }
      );
    },
    model({ name, asOf, at }, { world, line }) {
      need(!world.lines[name], "E_ALREADY_EXISTS");
      const branch = { ...newLine("branch"), at, pins: pinsAt(world, line, asOf) };
      for (const [symbol, pin] of Object.entries(branch.pins)) {
        const { number, knownAt } = pin;
        const source = symbolOf(line, symbol);
        Object.assign(symbolOf(branch, symbol), {
          versions: [Object.freeze({ ...pin, isOwn: false })],
          issued: number + 1,
          eras: [{ states: [Object.freeze({ at: pin.at, knownAt, number, makes: number, isOwn: true })], moves: [] }],
          numbers: latestOf(line, symbol)?.id === pin.id ? clone(source.numbers) : numbersAt(source, number),
        });
      }
      world.lines[name] = branch;
    },
    run: async ({ name, asOf }, library) => void (await library.createBranch(name, { asOf: asOfOf(asOf) })),
  },

  deleteBranch: {
    weight: 0.7,
    on: ["main"],
    draw: drawBranch,
    model({ name }, { world }) {
      branchOf(world, name);
      delete world.lines[name];
    },
    async run({ name }, library, driver) {
      await library.deleteBranch(name);
      driver.forget(name);
    },
  },

  listBranches: {
    weight: 0.3,
    isQuestion: true,
    on: ["main"],
    model: (_, { world }) => linesOf(world, "branch").sort(),
    run: async (_, library) => (await library.listBranches()).map(({ name }) => name),
  },

  merge: {
    weight: 8,
    on: ["main"],
    draw(draws) {
      const { maybe } = draws;
      const branch = drawBranch(draws);
      const { symbols = {}, pins, at } = draws.world.lines[branch?.name] ?? {};
      const baseOf = (name) => (symbolOf(draws.line, name).merges[at] ?? { base: pins[name]?.number }).base;
      const hasNews = Object.keys(symbols).some((name) => symbols[name].versions.at(-1)?.number !== baseOf(name));
      if (!hasNews && draws.chance(0.85)) return undefined;
      const onConflict = maybe(0.65, draws.pick(["branch", "main"]));
      return branch && { ...branch, onConflict, message: draws.message(), knownAt: maybe(0.1, draws.knownAt()) };
    },
    model(step, { world, line, note }) {
      const [branch, before] = [branchOf(world, step.name), clone(line)];
      checkLead(step);
      const renames = renamesOn(line, branch, chosenNames(branch), step);
      const notes = sideBySide(chosenNames(branch), (name) => mergeSymbol(line, branch, name, step, renames));
      if (renames.moves.length > 0) note("rename merged");
      if (renames.moves.some(({ to }) => symbolOf(before, to).versions.length > 0)) note("rename merged onto a table");
      if (renames.disputed.size > 0) note("rename disputed");
      for (const text of notes.filter(Boolean)) note(text);
      return published(before, line);
    },
    run: ({ name, onConflict, message, knownAt }, library) =>
      rehearsed((dryRun) => library.merge(name, { onConflict, message, knownAt: timeOf(knownAt), dryRun })),
  },
};
