// Deleting, pruning and undeleting.
import { leaveOut } from "../left-out.ts";
import { need } from "../outcomes.ts";
import { committed } from "../state/commit.ts";
import { isForgotten, statesBy } from "../state/past.ts";
import { ruledLike, sameRules } from "../state/rules.ts";
import { deleteSymbol, deleteVersions, keepOnly, undelete, versionNumbered } from "../state/versions.ts";
import { liveNames } from "../state/world.ts";
import { commitOf, STEP_MS } from "../terms.ts";

function onLiveSymbol(draws) {
  const symbol = draws.liveName();
  return symbol && { symbol };
}

/** The oldest version that was the latest in the period, by either clock. */
function oldestSince(line, symbol, time) {
  const states = symbol.eras.flatMap((era) => era.states);
  const starts = [{ at: time }, { knownAt: time }].map((each) => states.indexOf(statesBy(symbol, each).at(-1)));
  const numbers = states.slice(Math.max(Math.min(...starts), 0)).flatMap(({ number }) => number ?? []);
  return Math.min(...numbers.filter((number) => !isForgotten(line, symbol, number)));
}

export const DELETING_CALLS = {
  deleteSymbol: {
    weight: 4,
    inTransaction: true,
    draw: onLiveSymbol,
    model: (step, { symbol }) => deleteSymbol(symbol, step),
    run: async ({ symbol }, library) => void (await library.deleteSymbol(symbol)),
  },

  deleteVersions: {
    weight: 2,
    inTransaction: true,
    draw(draws) {
      const symbol = draws.liveName();
      return (
        symbol && { symbol, versions: draws.isWild() ? [draws.below(9)] : draws.some(draws.numbersOf(symbol), 0.4) }
      );
    },
    model(step, { symbol }) {
      need(symbol.versions.length > 0, "E_NO_SUCH_SYMBOL");
      for (const number of step.versions) need(versionNumbered(symbol, number), "E_NO_SUCH_VERSION");
      const { table } = symbol.versions.at(-1);
      deleteVersions(symbol, step, step.versions);
      const exposed = symbol.versions.at(-1)?.table;
      need(!exposed || sameRules(ruledLike(exposed, table), exposed), "E_RULE");
    },
    run: async ({ symbol, versions }, library) => void (await library.deleteVersions(symbol, versions)),
  },

  prunePrevious: {
    weight: 1.5,
    inTransaction: true,
    draw: onLiveSymbol,
    model: (step, { symbol }) => void keepOnly(symbol, step, [need(symbol.versions.at(-1), "E_NO_SUCH_SYMBOL")]),
    run: async ({ symbol }, library) => void (await library.prunePrevious(symbol)),
  },

  prune: {
    weight: 1.5,
    draw: ({ pick, between, below }) =>
      pick([{ keepVersions: between(1, 3) }, { keepSteps: below(20) + 0.5 }, { keepSteps: 5.5, keepVersions: 2 }]),
    model(step, { line }) {
      const pruned = liveNames(line).map((name) => {
        const symbol = line.symbols[name];
        const byAge = step.keepSteps ? oldestSince(line, symbol, step.at - step.keepSteps) : Infinity;
        const oldest = Math.min(symbol.versions.at(-(step.keepVersions ?? 1))?.number ?? 0, byAge);
        const going = symbol.versions.map(({ number }) => number).filter((number) => number < oldest);
        keepOnly(symbol, step, symbol.versions.slice(going.length));
        return [name, going];
      });
      return pruned.filter(([, going]) => going.length > 0);
    },
    async run({ keepSteps, keepVersions }, library) {
      const { pruned } = await library.prune({ keepMs: keepSteps && keepSteps * STEP_MS, keepVersions });
      return pruned.map(({ symbol, versions }) => [symbol, versions]);
    },
  },

  undelete: {
    weight: 4,
    on: ["main", "branch", "copy"],
    draw(draws) {
      const { symbols } = draws.line;
      const deleted = Object.keys(symbols).filter((name) => symbols[name].deletes.some(({ isUndone }) => !isUndone));
      const symbol = draws.isWild() ? draws.anyName() : draws.pick(deleted);
      return symbol && { symbol };
    },
    model(step, { line, symbol }) {
      const last = symbol.deletes.at(-1);
      need(last?.versions.length && !last.isUndone && last.at > line.sweptTo, "E_NO_SUCH_VERSION");
      leaveOut(
        symbol.versions.some(({ isOwn, knownAt }) => !isOwn && last.versions.some((each) => each.knownAt > knownAt)),
        "known out of order",
      );
      undelete(symbol, step);
      symbol.isChanged = line.kind === "copy";
      return committed(symbol.versions.at(-1));
    },
    run: async ({ symbol }, library) => commitOf(await library.undelete(symbol)),
  },
};
