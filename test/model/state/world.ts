// All that the model knows, as plain data. Time is counted in steps, and a step's commit comes just after its start.
// A _line_ is the main line, a branch or a copy. What is frozen is shared between clones.
import { need } from "../outcomes.ts";

export const newLine = (kind) => ({ kind, symbols: {}, snapshots: {}, sweptTo: -1, deeds: {} });
export const newWorld = (isDynamic) => ({ isDynamic, lines: { main: newLine("main") }, saved: undefined });
export const commitTime = ({ at }) => at + 0.1;

export function clone(value) {
  if (typeof value !== "object" || value === null || Object.isFrozen(value)) return value;
  if (Array.isArray(value)) return value.map(clone);
  const copy = {};
  for (const key in value) copy[key] = clone(value[key]);
  return copy;
}

export function symbolOf(line, name) {
  line.symbols[name] ??= {
    /** The live ones, oldest first. */
    versions: [],
    issued: 0,
    /** What it has held, and when: see `past.ts`. */
    eras: [{ states: [], moves: [] }],
    /** Each delete of the whole symbol, with the versions that it took. */
    deletes: [],
    /** By number, when each deleted version went. */
    goneAt: {},
    /** Those of `once`. */
    numbers: [],
    chunks: [],
    /** Of every version that has been here. */
    ids: [],
    erasures: 0,
    /** By branch, how far that has been merged. */
    merges: {},
  };
  return line.symbols[name];
}

export const latestOf = (line, name) => line.symbols[name]?.versions.at(-1);
export const snapshotOf = (line, name) => need(line.snapshots[name], "E_NO_SUCH_SNAPSHOT");
export const linesOf = (world, kind) => Object.keys(world.lines).filter((name) => world.lines[name].kind === kind);
export const branchOf = (world, name) => need(world.lines[name], "E_NO_SUCH_LIBRARY");

export const isChosen = ({ symbols, prefix = "" }, name) => symbols?.includes(name) ?? name.startsWith(prefix);

/** Sorted. A prefix chooses the names that have ever had a version. */
export function chosenNames(line, choice = {}) {
  const known = Object.keys(line.symbols).filter((name) => line.symbols[name].issued > 0);
  return (choice.symbols ?? known.filter((name) => isChosen(choice, name))).toSorted();
}

export const liveNames = (line, choice) => chosenNames(line, choice).filter((name) => latestOf(line, name));
