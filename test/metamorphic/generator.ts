// Makes a seeded sequence of calls across the whole API. Most are eligible, and some are meant to fail.
import { Dice } from "../support/dice.ts";
import { KeyManager } from "./key-manager.ts";
import { CHANGES, DELETES, Model } from "./model.ts";

export const SYMBOLS = ["a", "a/B"];
const SNAPSHOTS = ["x", "y", "z"];
const STEPS = 90;

export const WEIGHTS = {
  ...{
    write: 7,
    append: 12,
    update: 5,
    upsert: 6,
    deleteRange: 3,
    deleteWhere: 2,
    alter: 2,
    writeMetadata: 2,
    restore: 5,
    stage: 7,
    finalize: 5,
  },
  ...{ deleteStaged: 1, deleteSymbol: 3, deleteVersions: 3, prunePrevious: 3, createSnapshot: 4, deleteSnapshot: 2 },
  ...{ read: 12, head: 2, tail: 2, scan: 2, readMetadata: 1, describe: 2, plan: 1, hasSymbol: 1, listVersions: 2 },
  ...{ seal: 2, audit: 3, transaction: 8, log: 1 },
  ...{ aggregate: 2, diff: 2, revisions: 1, watch: 1, sql: 0.15 },
  ...{
    listSymbols: 1,
    stagedSymbols: 1,
    listSnapshots: 1,
    compact: 2,
    sweep: 4,
    maintain: 0.5,
    verify: 0.5,
    usage: 0.5,
    repair: 0.5,
  },
};

export function generate(seed) {
  const dice = new Dice(seed);
  const dynamic = dice.chance(0.4);
  const [keys, model, steps] = [new KeyManager(SYMBOLS), new Model(dynamic), []];
  while (steps.length < STEPS) {
    const op = dice.weighted(WEIGHTS);
    const step =
      op === "transaction"
        ? transactionOf(steps, dice, keys, model, dynamic)
        : stepOf(op, steps.length, dice, keys, model, dynamic);
    if (!step) continue;
    // Through JSON, as a saved script would be.
    steps.push(JSON.parse(JSON.stringify(varied(step))));
    keys.record(steps.at(-1), model.apply(steps.at(-1)));
  }
  return { seed, dynamic, steps };
}

export const PANEL_CALLS = { read: "readMany", scan: "scanMany", aggregate: "aggregateMany" };

/** Every third read becomes one of a panel, and every other write goes through a typed symbol. */
function varied(step) {
  const { op, at, asOf, includeStaged } = step;
  if (!PANEL_CALLS[op] || includeStaged || at % 3 > 0) return { ...step, typed: op === "write" && at % 2 === 0 };
  const byPrefix = at % 2 === 0 && (asOf === undefined || asOf.snapshot);
  return { ...step, op: PANEL_CALLS[op], ...(byPrefix ? { prefix: step.symbol } : { symbols: SYMBOLS }) };
}

const READS = [
  "read",
  "head",
  "scan",
  "aggregate",
  "describe",
  "plan",
  "hasSymbol",
  "listVersions",
  "listSymbols",
  "diff",
  "revisions",
];
const IN_TRANSACTION = Object.fromEntries([...CHANGES, ...READS].map((op) => [op, WEIGHTS[op]]));

/** It ends with the first change that fails, since which of two failures comes to light first is not promised. */
function transactionOf(earlier, dice, keys, model, dynamic) {
  const at = earlier.length;
  const fails = (step) => {
    const trial = new Model(dynamic);
    for (const each of earlier) trial.apply(each);
    return trial.apply(step).error !== undefined;
  };
  const step = { op: "transaction", at, steps: [] };
  for (let left = dice.between(2, 6); left > 0; left--) {
    const inner = stepOf(dice.weighted(IN_TRANSACTION), at, dice, keys, model, dynamic);
    if (inner) step.steps.push({ ...inner, knownAt: undefined, once: undefined });
    // Most are meant to commit.
    if (fails(step) && dice.chance(0.85)) step.steps.pop();
    if (fails(step)) return step;
  }
  const isSimple = !JSON.stringify(step).includes("snapshot") && !step.steps.some(({ op }) => DELETES.includes(op));
  const extra = dice.pick([{}, {}, { throws: true }, { once: Math.max(1, at - dice.below(30)) }, { knownAt: at }]);
  return isSimple || extra.throws ? { ...step, ...extra } : step;
}

/** `undefined` if nothing is eligible. */
function stepOf(op, at, dice, keys, model, dynamic) {
  const wild = () => dice.chance(0.06);
  const maybe = (share, value) => (dice.chance(share) ? value : undefined);
  const needsSymbol = [
    "update",
    "upsert",
    "deleteRange",
    "deleteWhere",
    "alter",
    "writeMetadata",
    "deleteVersions",
    "prunePrevious",
    "repair",
  ].includes(op);
  const eligible = op === "finalize" ? keys.finalizable() : needsSymbol ? keys.readable() : keys.writable();
  const symbol = dice.pick(wild() && op !== "repair" ? keys.writable() : eligible);
  if (!symbol) return undefined;

  const top = keys.appendableFrom(symbol);
  const hasExtra = model.symbols.get(symbol)?.live.at(-1)?.extra ?? false;
  function data(from, unique = false) {
    const extra = dynamic ? dice.chance(0.3) : hasExtra !== dice.chance(0.03);
    let ts = from;
    const rows = Array.from({ length: dice.pick([1, 1, 2, 3, 8]) }, () => {
      ts += dice.between(unique ? 1 : 0, 2);
      return [ts, dice.pick(["p", "q"]), dice.pick([1, 2, null]), extra ? dice.pick(["é", null]) : null];
    });
    return { rows: wild() ? rows.reverse() : rows, extra };
  }
  function range() {
    const from = dice.between(-1, top + 1);
    return { from: maybe(0.8, from), [dice.pick(["to", "before"])]: from + dice.between(wild() ? -3 : 0, 8) };
  }
  const asOf = () =>
    dice.chance(0.6)
      ? (dice.pick(keys.restorable(symbol)) ?? 0)
      : dice.pick([
          dice.between(-3, 6),
          { at: dice.below(at) + 0.5 },
          { knownAt: dice.below(at) + 0.5 },
          { snapshot: dice.pick(SNAPSHOTS) },
        ]);
  const commit = () => ({
    op,
    at,
    symbol,
    prune: maybe(0.15, true),
    metadata: maybe(0.3, { n: dice.below(2) }),
    knownAt: maybe(0.15, Math.max(0, at - dice.below(4))),
    once: maybe(0.12, Math.max(1, at - dice.below(30))),
    ifVersion: maybe(0.1, dice.chance(0.7) ? (keys.deletable(symbol).at(-1) ?? null) : dice.pick([0, null])),
  });

  switch (op) {
    case "write":
      return { ...commit(), ...data(0) };
    case "append":
      return { ...commit(), ...data(wild() ? 0 : top) };
    case "update": {
      const input = data(dice.below(top + 2));
      const times = input.rows.map(([ts]) => ts);
      return {
        ...commit(),
        ...input,
        create: maybe(0.3, true),
        range: maybe(0.5, {
          from: Math.min(...times) - dice.between(wild() ? -1 : 0, 3),
          to: Math.max(...times) + dice.between(1, 3),
        }),
      };
    }
    case "upsert":
      return {
        ...commit(),
        ...data(dice.below(top + 2), dice.chance(0.7)),
        on: dice.chance(0.6),
        ...dice.pick([{}, {}, { create: true }, { partial: true }]),
      };
    case "deleteWhere":
      return { ...commit(), above: dice.below(3) };
    case "alter": {
      const drop = hasExtra !== wild();
      return { ...commit(), drop, add: !drop || dice.chance(0.4) };
    }
    case "deleteRange":
      return { ...commit(), range: range() };
    case "writeMetadata":
      return { ...commit(), metadata: at };
    case "restore":
      return { ...commit(), asOf: asOf() };
    case "stage":
      return { op, at, symbol, ...data(dice.chance(0.7) ? top : Math.max(0, top - 3)) };
    case "finalize": {
      const ids = maybe(0.3, wild() ? [-1] : keys.chunks(symbol).filter(() => dice.chance(0.6)));
      return { ...commit(), ids, mode: dice.pick(["append", "write"]), sort: dice.chance(0.5) };
    }
    case "deleteVersions":
      return {
        op,
        at,
        symbol,
        versions: wild() ? [dice.below(9)] : keys.deletable(symbol).filter(() => dice.chance(0.4)),
      };
    case "createSnapshot":
      return { op, at, name: dice.pick(SNAPSHOTS), symbols: maybe(0.2, [symbol]) };
    case "seal":
    case "audit":
    case "deleteSnapshot":
      return { op, at, name: dice.pick(wild() ? SNAPSHOTS : keys.snapshots()) ?? "x" };
    case "listSymbols":
      return { op, at, name: maybe(0.4, dice.pick(SNAPSHOTS)) };
    case "read":
    case "head":
    case "tail":
    case "aggregate":
    case "scan": {
      const which = dice.pick([{}, { includeStaged: true }, { asOf: asOf() }, { asOf: asOf() }]);
      const window = maybe(0.3, { start: maybe(0.7, dice.between(-5, 5)), end: maybe(0.7, dice.between(-5, 12)) });
      return {
        op,
        at,
        symbol,
        ...which,
        range: maybe(0.4, range()),
        window,
        above: maybe(0.3, dice.below(3)),
        columns: maybe(op === "aggregate" ? 0 : 0.2, [wild() ? "typo" : "v"]),
        n: dice.between(1, 5),
      };
    }
    case "diff":
      return { op, at, symbol, asOf: asOf(), until: asOf() };
    case "revisions":
      return { op, at, symbol, range: range() };
    case "watch":
      return keys.readable().includes(symbol) && { op, at, symbol };
    case "sql":
    case "readMetadata":
    case "describe":
    case "plan":
      return { op, at, symbol, asOf: maybe(0.6, asOf()) };
    default:
      return { op, at, symbol };
  }
}
