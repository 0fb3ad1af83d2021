// Makes a seeded sequence of calls on the main line and on branches. No two rows that it makes are alike.
import { Dice } from "../support/dice.ts";
import { HistoryModel } from "./history-model.ts";

export const SYMBOLS = ["a", "a/B", "c"];
const BRANCHES = ["u", "w"];
const SNAPSHOTS = ["x", "y"];
const STEPS = 110;

const ON_MAIN = { createBranch: 5, deleteBranch: 1, merge: 8, compare: 3, listBranches: 0.5, copyLibrary: 2 };
const ON_ANY_LINE = {
  ...{ write: 3, append: 10, upsert: 10, update: 3, deleteRange: 2, restore: 1, transaction: 3 },
  ...{ deleteWhere: 2, alter: 3 },
  ...{ deleteSymbol: 3, deleteVersions: 1, undelete: 4, renameSymbol: 3, copySymbol: 2, prune: 3, restoreAll: 3 },
  ...{
    createSnapshot: 3,
    deleteSnapshot: 1,
    sweep: 4,
    compact: 3,
    verify: 1,
    usage: 0.5,
    repair: 0.5,
    seal: 2,
    audit: 1,
  },
  ...{ read: 12, listVersions: 3, listSymbols: 3, diff: 1, revisions: 1 },
};
export const WEIGHTS = { ...ON_MAIN, ...ON_ANY_LINE };

export function generate(seed) {
  const dice = new Dice(seed);
  const dynamic = dice.chance(0.3);
  const [model, steps] = [new HistoryModel(dynamic), []];
  while (steps.length < STEPS) {
    const [op, at, last] = [dice.weighted(WEIGHTS), steps.length, steps.at(-1)];
    const line = op in ON_ANY_LINE && dice.chance(0.45) ? dice.pick([...model.branches.keys()]) : undefined;
    // Both sides sometimes make the same change.
    const isEcho = last?.rows && last.line !== line && op in ON_ANY_LINE && dice.chance(0.15);
    const step = isEcho ? last : stepOf(op, at, dice, model, model.branches.get(line) ?? model, dynamic);
    if (!step) continue;
    steps.push(JSON.parse(JSON.stringify({ op, ...step, at, line })));
    model.apply(steps.at(-1));
  }
  return { seed, dynamic, steps };
}

/** `undefined` if nothing is eligible. */
function stepOf(op, at, dice, model, line, dynamic) {
  const { pick, chance, below, between } = dice;
  const maybe = (share, value) => (chance(share) ? value : undefined);
  const among = (eligible, all) => pick(chance(0.06) ? all : eligible);
  const live = SYMBOLS.filter((name) => line.latest(name));
  const absent = SYMBOLS.filter((name) => !line.latest(name));
  const symbol = among(["write", "append"].includes(op) ? SYMBOLS : op === "undelete" ? absent : live, SYMBOLS);
  const branch = among([...model.branches.keys()], BRANCHES);
  const time = at - below(Math.min(at, 25)) - 0.5;
  const moment = () => (chance(0.3) ? { snapshot: among([...line.snapshots.keys()], SNAPSHOTS) ?? "x" } : { at: time });
  const version = () => pick(line.symbolNamed(symbol).live)?.version ?? 0;
  const topOf = (name) => line.latest(name)?.rows.at(-1)?.[0] ?? 0;
  function data(name, from, least = 0) {
    const extra = dynamic ? chance(0.1) : (line.latest(name)?.extra ?? false);
    let ts = from;
    const rows = Array.from({ length: pick([1, 1, 2, 6]) }, (_, n) => {
      ts += between(least, 3);
      return [ts, pick(["p", "q"]), at * 10 + n, extra ? "é" : null];
    });
    return { symbol: name, rows, extra, prune: maybe(0.1, true), metadata: maybe(0.2, at) };
  }

  if (
    op in ON_MAIN ||
    ["createSnapshot", "deleteSnapshot", "seal", "audit", "restoreAll", "prune", "sweep"].includes(op)
  ) {
    const point = () => pick(["latest", { branch: branch ?? "u" }, { at: time }]);
    return {
      createBranch: { name: pick(BRANCHES), snapshot: maybe(0.25, pick([...model.snapshots.keys()])) },
      deleteBranch: branch && { name: branch },
      merge: branch && { name: branch, onConflict: maybe(0.3, pick(["branch", "main"])) },
      compare: {
        from: pick(["latest", moment()]),
        to: pick(["latest", ...(model.branches.has(branch) ? [point()] : [])]),
      },
      listBranches: {},
      copyLibrary: {},
      createSnapshot: { name: pick(SNAPSHOTS), ...pick([{}, {}, { time }, { symbols: live.slice(0, 1) }]) },
      deleteSnapshot: { name: pick(SNAPSHOTS) },
      seal: { name: pick(SNAPSHOTS) },
      audit: { name: pick(SNAPSHOTS) },
      restoreAll: { asOf: moment() },
      prune: pick([
        { keepVersions: between(1, 3) },
        { keepSteps: below(20) + 0.5 },
        { keepSteps: 5.5, keepVersions: 2 },
      ]),
      sweep: { graceSteps: pick([0, 0, 2.5, 8.5]) },
    }[op];
  }
  if (op === "listSymbols") return pick([{}, { deleted: true }, { time }, { time }]);
  if (op === "transaction")
    return { steps: SYMBOLS.slice(below(2)).map((name) => ({ op: "append", ...data(name, topOf(name)) })) };
  if (!symbol) return undefined;
  const once = maybe(0.1, Math.max(1, at - below(30)));
  const to = among(absent, SYMBOLS);
  const from = below(topOf(symbol) + 2);
  switch (op) {
    case "write":
      return data(symbol, 0);
    case "append":
      return { ...data(symbol, topOf(symbol)), once };
    case "update":
      return data(symbol, from);
    case "upsert":
      return { ...data(symbol, from, 1), on: chance(0.5) };
    case "deleteWhere":
      return { symbol, above: (at - below(30)) * 10 };
    case "alter": {
      const drop = line.latest(symbol)?.extra ?? false;
      return { symbol, drop, add: !drop || chance(0.4) };
    }
    case "deleteRange":
    case "revisions":
      return { symbol, range: { from, to: from + below(4) } };
    case "deleteVersions":
      return { symbol, versions: [version()] };
    case "renameSymbol":
      return to && to !== symbol && { symbol, to };
    case "copySymbol":
      return to && to !== symbol && { symbol, to, asOf: maybe(0.4, version()), history: chance(0.5) };
    case "restore":
    case "read":
      return { symbol, asOf: op === "read" && chance(0.4) ? undefined : pick([version(), moment()]) };
    case "diff":
      return { symbol, asOf: version(), until: version() };
    default:
      return { symbol };
  }
}
