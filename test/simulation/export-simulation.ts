// Three exports of one table at once, beside its writer, under a seeded scheduler that does its worst to their target.
import { deepStrictEqual, fail, ok } from "node:assert";
import { isDeepStrictEqual } from "node:util";
import { backend, sweep, toRows } from "firndb";
import { createStore } from "../../packages/core/src/api/store.ts";
import { Pace } from "../../packages/core/src/base/pace.ts";
import { DEFAULT_RUNTIME } from "../../packages/core/src/base/runtime.ts";
import { exportTables } from "../../packages/firndb/src/lake.ts";
import { asTarget, everyByte, readDelta, readIceberg, sortedRows } from "../lake/mirror-reader.ts";
import { Dice } from "../support/dice.ts";
import { count } from "../support/shrink.ts";
import { listAll } from "../support/spy.ts";
import { FAULTS, Network } from "./network.ts";

/** The least value of its column, so that statistics have it too. */
const SECRET = -987_654_321_987n;
const CHANGES = { append: 3, upsert: 2, restore: 2, erase: 1, rename: 1, sweep: 1 };
/** Other programs' files have no checksums, so the target must not garble them. */
const OWN_FAULTS = FAULTS.filter((name) => name !== "garble");

export const exportSimulation = {
  name: "export",
  regressions: "test/simulation/export-regressions",
  required: [...Object.keys(CHANGES), ...OWN_FAULTS, "export"],
  scriptOf,
  variants: (script) => [0, 1, 2, 3].map((offset) => ({ ...script, seed: script.seed + offset })),
  run: simulate,
};

function scriptOf(seed) {
  const dice = new Dice(seed);
  const { pick, chance, below } = dice;
  // Where changes are rare, many runs have nothing to write.
  const [changeGap, exportCount] = pick([
    [150, 9],
    [700, 30],
  ]);
  const changes = Array.from({ length: 8 }, (_, n) => ({
    client: 0,
    op: dice.weighted(CHANGES),
    id: 10 + n,
    delayMs: below(changeGap),
  }));
  const exports = Array.from({ length: exportCount }, (_, n) => ({
    client: 1 + (n % 3),
    op: "export",
    graceMs: pick([0, 0, 200]),
    delayMs: below(150),
  }));
  const rates = Object.fromEntries(OWN_FAULTS.filter(() => chance(0.5)).map((name) => [name, pick([0.001, 0.004])]));
  return { seed, rates: { ...rates, pause: pick([0.003, 0.01]) }, steps: [...changes, ...exports] };
}

const row = (id, v = id) => ({ id: BigInt(id), v: BigInt(v) });

function change(library, { op, id }, names) {
  const own = (each) => ({ id: each.id, [names[1]]: each.v });
  return {
    append: () => library.append("s", [own(row(id))]),
    upsert: () => library.upsert("s", [own(row(1, id))]),
    restore: () => library.restore("s", { snapshot: "first" }),
    erase: () => library.erase("s", "id = 2"),
    rename: () => library.alter("s", { rename: { [names[1]]: `v${id}` } }),
    sweep: () => library.prunePrevious("s").then(() => sweep(library, { graceMs: 0 })),
  }[op]();
}

/** A run is held up between finding its version and listing the folder, and before it swaps the state. */
function weightOf(verb, key, fault) {
  const isTurningPoint = verb === "list" ? key === "s/" : verb === "swap" && key.endsWith("state.json");
  return fault === "pause" && isTurningPoint ? 50 : 4;
}

async function simulate({ seed, rates, steps }, tally) {
  const [dice, source, lake] = [new Dice(seed ^ 0x5eed), backend("memory:"), backend("memory:")];
  const open = (clock) => {
    const runtime = {
      ...DEFAULT_RUNTIME,
      clock,
      random: dice.fork(),
      pace: new Pace({ ms: Infinity, cost: Infinity }),
    };
    return createStore(source, {}, { runtime }).library("lib", { create: true, rowsPerSegment: 2 });
  };
  let ticks = Date.UTC(2030, 0, 1);
  const main = await open({ now: () => ticks++, sleep: async () => {}, waitPast: async () => {} });
  await main.write("s", [row(1), row(2, SECRET), row(3), row(4)], { index: "id" });
  await main.createSnapshot("first");
  // The scheduler would not wait for the encoder to load.
  await exportTables(main, asTarget(backend("memory:")));

  const readers = new Readers(lake);
  await readers.note(main);
  const look = () => readers.look();
  const network = new Network(lake, dice.fork(), rates, tally, { onWrite: look, onDelete: look, weightOf });
  const failures = [];
  let finished = 0;

  /** After a crash, the client's next life goes on with its next step. */
  async function live(own) {
    const life = network.connect(0, () => void live(own).catch((error) => failures.push(error)));
    const library = await open(life.clock);
    for (let step = own.shift(); step; step = own.shift()) {
      for (let left = step.delayMs; left >= 0; left -= 50) await life.clock.sleep(50);
      count(tally, step.op);
      if (step.op !== "export") {
        await change(main, step, readers.tables.at(-1).names);
        await readers.note(main);
        continue;
      }
      const [atLeast, failed] = [readers.tables.length - 1, life.failed];
      await exportTables(library, asTarget(life.backend), { graceMs: step.graceMs }).then(
        () => readers.require(atLeast),
        (error) =>
          ok(
            life.failed > failed && /^E_(STORAGE|COMMIT_UNKNOWN)$/.test(error.code),
            `Promise 3: an export failed. ${error.stack}`,
          ),
      );
    }
    finished++;
  }
  for (const client of [0, 1, 2, 3]) {
    const own = steps.filter((step) => step.client === client);
    void live(own).catch((error) => failures.push(error));
  }
  await network.run();
  if (failures.length > 0) throw failures[0];
  ok(finished === 4, "The scheduler stopped before the clients did.");

  const last = await open({ ...DEFAULT_RUNTIME.clock, now: () => Date.UTC(2100, 0, 1) });
  await main.erase("s", "id = 2");
  await readers.note(main);
  await exportTables(last, asTarget(lake), { graceMs: 0 });
  await readers.require(readers.tables.length - 1);
  ok(!(await everyByte(lake)).includes(String(SECRET)), "Erased rows are still in the target.");
  const files = await listAll(lake, "s/data/");
  deepStrictEqual(files.length, (await main.describe("s")).segments, "Promise 5: garbage is left in the target.");
}

/** Looks at the target between events, as each format's reader would. */
class Readers {
  /** Each that the symbol has held, in turn. */
  tables = [];
  #lake;
  /** For each format, the first of `tables` that it may still show. */
  #floors = [0, 0];
  #shown = [];

  constructor(lake) {
    this.#lake = lake;
  }

  async note(library) {
    const { table } = await library.read("s");
    this.tables.push({ names: table.schema.names, rows: sortedRows(toRows(table).map(Object.values)) });
  }

  async look() {
    for (const [format, read] of [readDelta, readIceberg].entries()) {
      const found = await read(this.#lake, "s").catch((error) => fail(`Promise 4: ${error.message}`));
      ok(found || !this.#shown[format], "Promise 4: the table has gone.");
      if (!found) continue;
      this.#shown[format] = { names: found.names, rows: found.rows };
      this.#floors[format] = this.#find(
        format,
        this.#floors[format],
        "Promise 2: a reader sees an older table than before, or half of one",
      );
    }
  }

  async require(atLeast) {
    await this.look();
    for (const format of [0, 1]) this.#find(format, atLeast, "Promise 1: an export has ended without its version");
  }

  #find(format, from, problem) {
    const at = this.tables.findIndex((table, at) => at >= from && isDeepStrictEqual(table, this.#shown[format]));
    ok(at >= 0, `${problem}: ${JSON.stringify(this.#shown[format])}.`);
    return at;
  }
}
