// Four processes of test/workers/bank.mjs move amounts between accounts, beside others that read, snapshot, write and
// sweep without grace. Some are killed with -9 at random moments.
import { deepStrictEqual, ok } from "node:assert";
import { setTimeout } from "node:timers/promises";
import { open, toRows, verify } from "firndb";
import { Dice } from "./dice.ts";
import { startRole } from "./processes.ts";
import { upTo } from "./rows.ts";

const ACCOUNTS = upTo(20).map((n) => `account${n}`);
const OPENING = 100;
const TOTAL = ACCOUNTS.length * OPENING;
const ROLES = ["teller", "teller", "teller", "teller", "clerk", "auditor"];
const JOBS = ["transfer", "note", "sweep", "batch", "sql", "snapshot"];

/** It runs until there have been that many kills, and `each` of every job. It gives how many of each there were. */
export async function runBank(url, { kills, each, seed }) {
  const [store, dice, events] = [await open(url), new Dice(seed), []];
  const library = await store.createLibrary("lib");
  await library.writeBatch(
    ACCOUNTS.map((symbol) => ({ symbol, data: [{ key: -1, amount: OPENING }] })),
    { atomic: true },
  );
  let id = 0;
  const start = (role) => startRole("bank", { url, role, id: ++id, accounts: ACCOUNTS }, events);
  const of = (job) => events.filter((event) => job in event).map((event) => event[job]);

  const workers = ROLES.map(start);
  try {
    await Promise.all(workers.map(({ ready }) => ready));
    for (const _ of upTo(kills)) {
      await setTimeout(dice.between(100, 900));
      const at = dice.chance(0.85) ? dice.below(4) : dice.between(4, 5);
      await workers[at].kill();
      workers[at] = start(ROLES[at]);
      await workers[at].ready;
    }
    for (let waits = 0; JOBS.some((job) => of(job).length < each) && waits < 1500; waits++) await setTimeout(100);
  } finally {
    await Promise.all(workers.map(({ stop }) => stop()));
  }

  // With no grace, a sweep may make a log forget a commit before its writer has looked.
  deepStrictEqual(
    events.filter(({ error }) => error && error !== "E_COMMIT_UNKNOWN"),
    [],
  );
  deepStrictEqual(
    JOBS.filter((job) => of(job).length < each),
    [],
    "every job got its turns",
  );
  for (const job of ["batch", "sql", "snapshot"])
    deepStrictEqual(new Set(of(job)), new Set([TOTAL]), `each ${job} saw the total`);
  await checkLedgers(library, of("transfer"), of("note"));
  deepStrictEqual((await verify(library)).problems, []);
  await store.close();
  return Object.fromEntries(JOBS.map((job) => [job, of(job).length]));
}

async function checkLedgers(library, transfers, notes) {
  const ledgersAt = async (asOf) =>
    (await library.readBatch(ACCOUNTS.map((symbol) => ({ symbol, asOf })))).map(({ value }) => toRows(value.table));
  const sumOf = (rows) => rows.reduce((sum, { amount }) => sum + amount, 0);
  const ledgers = await ledgersAt();
  const rows = ledgers.flat();
  const timesOf = (key) => rows.filter((row) => row.key === key).length;
  deepStrictEqual(sumOf(rows), TOTAL);
  deepStrictEqual(
    transfers.filter((key) => timesOf(key) !== 2),
    [],
    "each acknowledged transfer is there once",
  );
  deepStrictEqual(
    notes.filter((key) => timesOf(key) !== 1),
    [],
    "each acknowledged append is there once",
  );
  for (const ledger of ledgers)
    ok(
      ledger.every((_, at) => sumOf(ledger.slice(0, at + 1)) >= 0),
      "no account was ever overdrawn",
    );
  for (const { name } of await library.listSnapshots())
    deepStrictEqual(sumOf((await ledgersAt({ snapshot: name })).flat()), TOTAL);
}
