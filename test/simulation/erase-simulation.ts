// An erase beside writers, restores, snapshots, branches and sweeps, under a seeded scheduler that does its worst.
//
// The rows to erase are all there at the start. No client writes new ones, but many copy them from one place to another.

import { deepStrictEqual, fail, ok } from "node:assert";
import { backend, col, compact, sweep, toRows, verify } from "firndb";
import { Dice } from "../support/dice.ts";
import { keysOf, kindOf } from "../support/spy.ts";
import { Clients, isUnsure, nameOf } from "./clients.ts";
import { FAULTS, Network, PAUSES } from "./network.ts";

const SECRET = "secret-name";
const INDEX = { index: "id" };
const WRITERS = {
  append: 2,
  upsert: 2,
  restore: 4,
  restoreAll: 2,
  rewrite: 1.5,
  stage: 1,
  finalize: 1,
  compact: 1,
  deleteSymbol: 0.4,
  undelete: 0.8,
};
const PINNERS = { snapshot: 4, snapshotOfSnapshot: 3, snapshotOfPast: 1, dropSnapshot: 1, branch: 2 };

/** What each may fail with on a sound network, besides meeting the symbol while it is deleted. */
const EXPECTED = {
  erase: ["E_CONFLICT"],
  finalize: ["E_NO_STAGED_DATA"],
  restore: ["E_NO_SUCH_SNAPSHOT"],
  undelete: ["E_NO_SUCH_VERSION"],
  snapshotOfPast: ["E_NO_SUCH_VERSION"],
  dropSnapshot: ["E_NO_SUCH_SNAPSHOT"],
};

export const eraseSimulation = {
  name: "erase",
  regressions: "test/simulation/erase-regressions",
  required: [...Object.keys({ ...WRITERS, ...PINNERS }), ...FAULTS, "erase", "sweep", "lost race", "E_CONFLICT"],
  scriptOf,
  variants: (script) => [0, 1, 2, 3].map((offset) => ({ ...script, seed: script.seed + offset })),
  run: simulate,
};

function scriptOf(seed) {
  const dice = new Dice(seed);
  const { pick, chance, below } = dice;
  const steps = [];
  const add = (client, step) => steps.push({ client, id: steps.length + 10, ...step });
  for (let n = 0; n < 2; n++) add(0, { op: "erase", delayMs: below(300) });
  // Each run favours one call of each kind, so that it meets the erase at many of its steps.
  const [writers, pinners] = [WRITERS, PINNERS].map((weights) => ({ ...weights, [dice.weighted(weights)]: 15 }));
  for (let n = 0; n < 8; n++) add(1 + (n % 2), { op: dice.weighted(writers), prune: chance(0.5) });
  for (let n = 0; n < 6; n++) {
    const op = dice.weighted(pinners);
    const name = op === "dropSnapshot" ? pick(steps.flatMap((step) => step.name ?? "spare")) : `n${n}`;
    add(3 + (n % 2), { op, name, from: chance(0.5) ? "old" : undefined, staysMs: below(400) });
  }
  for (let n = 0; n < 6; n++) add(5, { op: "sweep", full: chance(0.5), delayMs: below(200) });
  const rates = Object.fromEntries(FAULTS.filter(() => chance(0.4)).map((name) => [name, pick([0.0005, 0.002])]));
  return {
    seed,
    rates: { ...rates, pause: pick([0.003, 0.008]) },
    skewsMs: Array.from({ length: 6 }, () => pick([0, 0, 0, -150, 150])),
    options: { rowsPerSegment: pick([2, 100]), compression: "none", encoding: "plain" },
    tuning: { mergeFanIn: pick([3, 8]), pageFanOut: pick([2, 64]), recentCommits: pick([1, 16]) },
    hasChunk: chance(0.5),
    steps,
  };
}

const row = (id, who = "other") => ({ id: BigInt(id), who });
const erase = (library) => library.erase("s", col("who").eq(SECRET));

async function perform(library, step, _call, clock) {
  const { op, id, name, prune: prunePrevious } = step;
  const wait = async (ms = 0) => {
    for (let left = ms; left > 0; left -= 50) await clock.sleep(50);
  };
  await wait(step.delayMs);
  const calls = {
    erase: () => erase(library),
    append: () => library.upsert("s", [row(id)], { prunePrevious }),
    upsert: () => library.upsert("s", [row(1, `other ${id}`), row(id)], { prunePrevious }),
    restore: () => library.restore("s", { snapshot: "old" }, { prunePrevious }),
    restoreAll: () => library.restoreAll({ snapshot: "old" }),
    rewrite: () =>
      library.transaction(async (tx) => tx.write("s", (await tx.read("s")).table, { ...INDEX, prunePrevious })),
    stage: () => library.stage("s", [row(id)], INDEX),
    finalize: () => library.finalize("s", { mode: "write", sort: true }),
    compact: () => compact(library),
    deleteSymbol: () => library.deleteSymbol("s"),
    undelete: () => library.undelete("s"),
    snapshot: () => library.createSnapshot(name),
    snapshotOfSnapshot: () => library.createSnapshot(name, { asOf: { snapshot: "old" } }),
    snapshotOfPast: () => library.createSnapshot(name, { asOf: new Date(clock.now() - 100) }),
    dropSnapshot: () => library.deleteSnapshot(name),
    async branch() {
      await library.createBranch(name, { snapshot: step.from });
      await wait(step.staysMs);
      await library.deleteBranch(name);
    },
    sweep: () => sweep(library, { graceMs: 0, full: step.full }),
  };
  return calls[op]();
}

/** A pin is held up on its way to being stored and completed, and a commit before its swap. */
function weightOf(verb, key, fault) {
  if (verb !== "swap") return 1;
  return kindOf(key) === "ref" ? 8 : fault === "pause" || fault === "crash" ? 30 : 8;
}

async function simulate({ seed, rates, skewsMs, options, tuning, hasChunk, steps }, tally) {
  const [dice, storage] = [new Dice(seed ^ 0x5eed), backend("memory:")];
  const clients = new Clients(dice, tuning, tally, perform);
  const main = await clients.createLibrary(storage, options);
  await main.write("s", [row(1), row(2, SECRET), row(3)], INDEX);
  await main.createSnapshot("old");
  await main.write("s", [row(1), row(4, SECRET), row(5), row(6)], { prunePrevious: true });
  await main.createSnapshot("spare");
  if (hasChunk) await main.stage("s", [row(7), row(8, SECRET), row(9)], INDEX);

  const observer = new Observer(main, clients.calls);
  const network = new Network(storage, dice.fork(), rates, tally, {
    onWrite: (key) => ["ref", "transaction", "snapshot", "branches"].includes(kindOf(key)) && observer.look(),
    onDelete: () => observer.look(),
    weightOf,
    pausesOf: (verb) => (verb === "swap" ? [100, 400, 1500] : PAUSES),
  });
  await observer.look();
  await clients.run(
    network,
    skewsMs.map((_, n) => steps.filter((step) => step.client === n)),
    skewsMs,
  );
  await observer.look();

  clients.clock.now = () => Date.UTC(2100, 0, 1);
  for (const { name } of await main.listBranches()) await main.deleteBranch(name);
  const swept = async () =>
    deepStrictEqual((await sweep(main, { graceMs: 0, full: true })).problems, [], "Promise 4: a sweep found damage.");
  await swept();
  if (!observer.isErased) await erase(main);
  for (const _ of [1, 2]) await swept();
  await observer.look(true);
  deepStrictEqual(
    (await verify(main, { deep: true })).problems,
    [],
    "Promise 4: a live or snapshotted version is damaged.",
  );
  await checkCalls(clients.calls, observer, main);
  for (const key of await keysOf(storage))
    ok(
      !Buffer.from((await storage.get(key)).bytes).includes(SECRET),
      `Erased rows are still in ${kindOf(key)}: ${key}.`,
    );
}

/** Looks at the store between events, with nothing in its way. */
class Observer {
  /** The ids of all the rows that it has seen. */
  seen = new Set();
  #main;
  #calls;
  /** By a version's number or a snapshot's name, its other rows. */
  #others = new Map();

  constructor(main, calls) {
    [this.#main, this.#calls] = [main, calls];
  }

  get isErased() {
    return this.#calls.some(({ step, result }) => step.op === "erase" && result);
  }

  async look(isErased = this.isErased) {
    const main = this.#main;
    try {
      const tables = [];
      for (const { version } of await main.listVersions("s"))
        tables.push([`version ${version}`, main, { asOf: version }]);
      for (const { name } of await main.listSnapshots())
        tables.push([`snapshot ${name}`, main, { asOf: { snapshot: name } }]);
      for (const { name } of await main.listBranches()) {
        const branch = await main.branch(name);
        if (await branch.hasSymbol("s")) tables.push([`branch ${name}`, branch]);
      }
      if ((await main.stagedSymbols()).length > 0) tables.push([undefined, main, { includeStaged: true }]);
      for (const [name, line, options] of tables)
        this.#check(name, toRows((await line.read("s", options)).table), isErased);
    } catch (error) {
      if (error.code === "ERR_ASSERTION") throw error;
      fail(`Promise 4: a live version cannot be read. ${error.message}`);
    }
  }

  #check(name, rows, isErased) {
    const others = rows.filter(({ who }) => who !== SECRET);
    ok(!isErased || others.length === rows.length, `Erased rows are in ${name ?? "a chunk"}.`);
    for (const { id } of others) this.seen.add(Number(id));
    if (name && !this.#others.has(name)) this.#others.set(name, others);
    if (name) deepStrictEqual(others, this.#others.get(name), `Promise 4: other rows of ${name} have changed.`);
  }
}

async function checkCalls(calls, { seen }, main) {
  const standing = (await main.listSnapshots()).map(({ name }) => name);
  const isDropped = (name) => calls.some(({ step }) => step.op === "dropSnapshot" && step.name === name);
  for (const name of ["old", "spare"])
    ok(standing.includes(name) || isDropped(name), `Promise 3: the snapshot ${name} is lost.`);
  for (const call of calls) {
    const { step, error } = call;
    const allowed = [
      ...(EXPECTED[step.op] ?? []),
      "E_NO_SUCH_SYMBOL",
      "E_COMMIT_UNKNOWN",
      call.failed && "E_STORAGE",
      call.garbled && "E_CORRUPT",
    ];
    ok(!error || allowed.includes(error.code), `Promise 3: ${nameOf(call)} failed. ${error?.stack}`);
    if (error || isUnsure(call)) continue;
    if (["append", "upsert", "stage"].includes(step.op))
      ok(seen.has(step.id), `Promise 1: the row of ${nameOf(call)} is lost.`);
    if (step.op.startsWith("snapshot"))
      ok(standing.includes(step.name) || isDropped(step.name), `Promise 3: ${nameOf(call)} is lost.`);
    if (step.op === "dropSnapshot") ok(!standing.includes(step.name), `Promise 1: ${nameOf(call)} deleted nothing.`);
  }
}
