// Upkeep finds no problem. It changes no answer, except that a sweep makes deletes final.
import { maintain, open } from "firndb";
import { LIBRARY } from "../driver.ts";
import { compact, repair, sweep, upgrade, usage, verify } from "../functions.ts";
import { need } from "../outcomes.ts";
import { STEP_MS } from "../terms.ts";

const upkeep = (weight, call, draw) => ({
  weight,
  on: ["main", "branch", "copy"],
  draw,
  model() {},
  async run(step, library, driver) {
    const { problems = [] } = await call(library, step, driver);
    return problems.length > 0 ? { problems } : {};
  },
});

export const UPKEEP_CALLS = {
  sweep: {
    ...upkeep(
      4,
      async (library, { graceSteps, full }) => {
        const report = await sweep(library, { graceMs: graceSteps * STEP_MS, full });
        // With a grace period, a routine sweep may leave a delete to the next run, so a full one follows.
        const isDone = full || graceSteps === 0 || report.problems.length > 0;
        return isDone ? report : sweep(library, { graceMs: graceSteps * STEP_MS, full: true });
      },
      ({ pick, chance }) => ({ graceSteps: pick([0, 0, 2.5, 8.5]), full: chance(0.5) }),
    ),
    model({ at, graceSteps }, { line }) {
      line.sweptTo = Math.max(line.sweptTo, at - graceSteps);
    },
  },
  compact: upkeep(
    2,
    (library, { encoding }) => compact(library, { encoding }),
    ({ pick }) => ({ encoding: pick([undefined, "plain", "packed"]) }),
  ),
  upgrade: { ...upkeep(0.2, (library) => upgrade(library)), on: ["main"] },
  verify: upkeep(0.5, (library) => verify(library, { deep: true })),
  usage: upkeep(0.4, (library) => usage(library)),
  // It has a store of its own, on the real clock, so only a dry run leaves the sequence's times alone.
  maintain: upkeep(0.3, (_library, _step, { backend }) =>
    maintain(backend, { allApplications: true, graceMs: 0, dryRun: true }),
  ),

  repair: {
    weight: 0.5,
    draw(draws) {
      const symbol = draws.anyName();
      return draws.line.symbols[symbol]?.issued > 0 && { symbol };
    },
    model: (_, { symbol }) => void need(symbol.issued > 0, "E_NO_SUCH_SYMBOL"),
    run: ({ symbol }, library) => repair(library, symbol).then(({ fault }) => (fault ? { fault } : {})),
  },

  setLibraryOptions: {
    weight: 0.7,
    on: ["main"],
    draw: ({ pick, chance }) => ({
      options: {
        ...{ dynamicSchema: chance(0.5), dedup: chance(0.5) },
        ...{ compression: pick(["lz4", "zstd", "none"]), encoding: pick(["plain", "packed"]) },
      },
    }),
    model({ options }, { world }) {
      world.isDynamic = options.dynamicSchema;
    },
    run: async ({ options }, _, { backend }) => void (await (await open(backend)).setLibraryOptions(LIBRARY, options)),
  },
};
