// What the clients of a simulated run set out to do, and how each step is performed.
// Every step's rows carry its own id, so that the checker can tell who wrote what.
import { compact, sweep, toRows, upgrade } from "firndb";
import { Dice } from "../support/dice.ts";
import { FAULTS } from "./network.ts";

export const SYMBOLS = ["s", "t"];

export const WEIGHTS = {
  ...{ append: 8, write: 3, upsert: 2, restore: 1.5, stage: 4, finalize: 3, deleteSymbol: 0.7, prunePrevious: 1.5 },
  ...{ read: 4, readStaged: 2, createSnapshot: 3, readSnapshot: 1.5, deleteSnapshot: 1 },
};

export function scriptOf(seed) {
  const dice = new Dice(seed);
  const { pick, chance } = dice;
  const steps = [];
  const add = (client, step) => steps.push({ client, id: steps.length + 1, ...step });
  for (let n = 0; n < 21; n++) {
    const op = dice.weighted(WEIGHTS);
    const options = {
      rows: pick([1, 1, 3]),
      prune: chance(0.4),
      stream: chance(0.2),
      once: op === "append" && chance(0.25),
    };
    add(n % 3, { op, symbol: chance(0.9) ? "s" : "t", snapshot: pick(["x", "y", "z"]), ...options });
  }
  const format = pick([1, 2]);
  add(3, { op: "compact" });
  if (format === 1) add(3, { op: "upgrade" });
  add(3, { op: "compact", encoding: pick([undefined, "plain", "packed"]) });
  for (const client of [4, 4, 4, 5, 5]) add(client, { op: "sweep", graceMs: pick([0, 0, 0, 100]), full: chance(0.5) });
  // Each run has only some of the faults, so that none drowns out the others.
  const rates = Object.fromEntries(FAULTS.filter(() => chance(0.5)).map((name) => [name, pick([0.002, 0.008])]));
  return {
    seed,
    rates: { ...rates, pause: pick([0.005, 0.02]) },
    skewsMs: [0, 1, 2, 3, 4, 5].map(() => pick([0, 0, 0, -150, 150, -1e9, 1e9])),
    options: {
      rowsPerSegment: pick([1, 2, 100]),
      dedup: chance(0.3),
      compression: "none",
      format,
      encoding: format === 1 ? "plain" : pick(["plain", "packed"]),
    },
    tuning: {
      mergeFanIn: pick([2, 3, 8]),
      pageFanOut: pick([2, 64]),
      recentCommits: pick([1, 16]),
      minCompressedBytes: 1,
      maxPackedShare: 1e6,
    },
    steps,
  };
}

/** A row is written as "key=id". A write's first row is always the same, which gives deduplication something to find. */
export function rowsOfStep({ op, id, rows }) {
  const own = Array.from({ length: rows }, (_, n) => `${id}.${n}=${id}`);
  return op === "upsert" ? [`hot=${id}`, ...own] : op === "write" ? ["first=0", ...own] : own;
}

export async function readState(library, symbol, options) {
  const { version, metadata, table } = await library.read(symbol, options);
  return { version, by: metadata, rows: toRows(table).map(({ key, id }) => `${key}=${id}`) };
}

export function perform(library, step) {
  const { op, id, symbol, snapshot } = step;
  const commit = {
    metadata: id,
    prunePrevious: step.prune,
    once: step.once ? { writer: `job ${id}`, sequence: 1 } : undefined,
  };
  const rows = rowsOfStep(step).map((row) => ({ ts: 0n, key: row.split("=")[0], id: Number(row.split("=")[1]) }));
  const data = step.stream ? [rows].values() : rows;
  switch (op) {
    case "append":
    case "write":
      return library[op](symbol, data, { ...commit, index: "ts" });
    case "upsert":
      return library.upsert(symbol, data, { ...commit, on: ["key"] });
    case "restore":
      return library.restore(symbol, { snapshot }, commit);
    case "stage":
      return library.stage(symbol, data, { index: "ts" });
    case "finalize":
      return library.finalize(symbol, commit);
    case "read":
      return readState(library, symbol);
    case "readStaged":
      return readState(library, symbol, { includeStaged: true });
    case "readSnapshot":
      return readState(library, symbol, { asOf: { snapshot } });
    case "createSnapshot":
    case "deleteSnapshot":
      return library[op](snapshot);
    case "compact":
      return compact(library, { encoding: step.encoding });
    case "upgrade":
      return upgrade(library);
    case "sweep":
      return sweep(library, { graceMs: step.graceMs, full: step.full });
    default:
      return library[op](symbol);
  }
}
