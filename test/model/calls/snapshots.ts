// Snapshots and their seals.

import { SNAPSHOTS } from "../draws.ts";
import { audit, seal } from "../functions.ts";
import { need } from "../outcomes.ts";
import { versionsAt } from "../state/past.ts";
import { alone } from "../state/versions.ts";
import { snapshotOf } from "../state/world.ts";
import { asOfOf, choiceOf } from "../terms.ts";

const NO_WITNESS = `firn1-${"0".repeat(64)}`;

function drawSnapshot(draws) {
  return (Object.keys(draws.line.snapshots).length > 0 || draws.isWild()) && { name: draws.snapshot() };
}

/** Each version is known when it was among those before it, whatever becomes of them. */
export function pinsAt(world, line, asOf, choice) {
  const pinned = (version) => {
    const lists = Object.values(line.symbols).flatMap((symbol) => [symbol, ...symbol.deletes]);
    const home = !asOf?.snapshot && lists.find(({ versions }) => versions.includes(version));
    return home ? alone(home, version) : version;
  };
  return Object.fromEntries(
    Object.entries(versionsAt(world, line, asOf, choice)).map(([name, each]) => [name, pinned(each)]),
  );
}

/** `covers` is the prefix under which a symbol that the snapshot lacks did not exist. */
export function snapshotAt(world, line, step) {
  const { at, asOf, symbols, prefix = "" } = step;
  const pins = pinsAt(world, line, asOf, step);
  need(Object.keys(pins).length > 0 && (symbols ?? []).every((name) => pins[name]), "E_NO_SUCH_SYMBOL");
  const isOfPart = asOf?.snapshot && line.snapshots[asOf.snapshot].covers !== "";
  return { at, pins, covers: symbols || isOfPart ? undefined : prefix };
}

const witnessKey = async ({ line, name }, library) =>
  `${line} ${name} ${(await library.listSnapshots()).find((each) => each.name === name)?.createdAt.getTime()}`;

export const SNAPSHOT_CALLS = {
  createSnapshot: {
    weight: 3,
    draw: (draws) => ({
      name: draws.among(
        SNAPSHOTS.filter((name) => !draws.line.snapshots[name]),
        SNAPSHOTS,
      ),
      asOf: draws.maybe(0.3, draws.moment()),
      ...draws.maybe(0.3, draws.choice()),
    }),
    model(step, { world, line }) {
      if (step.asOf?.snapshot) snapshotOf(line, step.asOf.snapshot);
      need(!line.snapshots[step.name], "E_ALREADY_EXISTS");
      line.snapshots[step.name] = snapshotAt(world, line, step);
    },
    run: async (step, library) =>
      void (await library.createSnapshot(step.name, { ...choiceOf(step), asOf: asOfOf(step.asOf) })),
  },

  deleteSnapshot: {
    weight: 1.5,
    draw: drawSnapshot,
    model({ name }, { line }) {
      snapshotOf(line, name);
      delete line.snapshots[name];
    },
    run: ({ name }, library) => library.deleteSnapshot(name),
  },

  listSnapshots: {
    weight: 0.5,
    isQuestion: true,
    model: (_, { line }) => Object.keys(line.snapshots).sort(),
    run: async (_, library) => (await library.listSnapshots()).map(({ name }) => name),
  },

  seal: {
    weight: 1.5,
    draw: drawSnapshot,
    model({ name }, { line }) {
      snapshotOf(line, name).isSealed = true;
    },
    async run(step, library, { witnesses }) {
      const [key, { witness }] = [await witnessKey(step, library), await seal(library, step.name)];
      const earlier = witnesses.get(key) ?? witness;
      witnesses.set(key, witness);
      return witness === earlier ? {} : { earlier, witness };
    },
  },

  audit: {
    weight: 2,
    isQuestion: true,
    on: ["main", "branch"],
    draw: drawSnapshot,
    model: ({ name }, { line }) => ({ ok: snapshotOf(line, name).isSealed ?? false }),
    async run(step, library, { witnesses }) {
      const witness = witnesses.get(await witnessKey(step, library)) ?? NO_WITNESS;
      return { ok: (await audit(library, step.name, { witness })).ok };
    },
  },
};
