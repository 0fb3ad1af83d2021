// The long form of the tests that hunt for broken promises.
//
//   npm run test:long                               all of it
//   npm run test:long -- simulation --count 500     one part, of those in PARTS below
//   npm run test:long -- simulation --seed 123      one seed; with --count, that many from there
//   npm run test:long -- planted --only merge       the planted faults whose names have this word

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { withMinio } from "../bench/measure.ts";
import { modelSuite } from "./model/suite.ts";
import { plantFaults } from "./planted-faults.ts";
import { branchSimulation } from "./simulation/branch-simulation.ts";
import { eraseSimulation } from "./simulation/erase-simulation.ts";
import { exportSimulation } from "./simulation/export-simulation.ts";
import { simulation } from "./simulation/simulation.ts";
import { transactionSimulation } from "./simulation/transaction-simulation.ts";
import { runBank } from "./support/bank.ts";
import { killAtRandom } from "./support/kills.ts";
import { s3Url } from "./support/minio.ts";
import { requireAll, runSeeds, tallyText } from "./support/shrink.ts";

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { seed: { type: "string" }, count: { type: "string" }, only: { type: "string" } },
});
const first = Number(values.seed ?? 0);
const countOr = (usual) => Number(values.count ?? (values.seed === undefined ? usual : 1));
const scratch = mkdtempSync(join(tmpdir(), "firn-long-"));
let places = 0;

async function seeds(suite, usual) {
  const tally = await runSeeds(suite, first, countOr(usual));
  if (countOr(usual) >= usual / 10) requireAll(tally, suite.required);
  return `${countOr(usual)} seeds from ${first} passed, with ${tallyText(tally)}`;
}

const isOnMinio = (seed) => seed % 100 === 99;

/** Each sequence runs in memory, and some also in a folder or on MinIO, under other settings. */
const urlsOn = (endpoint) => (seed) => [
  "memory:",
  ...(seed % 20 === 10 ? [join(scratch, `m${places++}`)] : isOnMinio(seed) ? [s3Url(endpoint, `m${places++}`)] : []),
];

const PARTS = {
  suite() {
    execFileSync("npx", ["vitest", "run"], { env: { ...process.env, FIRN_TEST_LONG: "1" }, stdio: "inherit" });
    return "every test passed at its full size";
  },
  simulation: () => seeds(simulation, 10_000),
  transactions: () => seeds(transactionSimulation, 3000),
  branches: () => seeds(branchSimulation, 1000),
  erase: () => seeds(eraseSimulation, 1000),
  export: () => seeds(exportSimulation, 500),
  model() {
    const run = (endpoint) => seeds(modelSuite(urlsOn(endpoint)), 500);
    return Array.from({ length: countOr(500) }, (_, at) => first + at).some(isOnMinio) ? withMinio(run) : run();
  },
  kills: () =>
    withMinio(async (endpoint) => {
      const each = Math.ceil(countOr(200) / 2);
      const rows =
        (await killAtRandom(join(scratch, "kills"), each, first)) +
        (await killAtRandom(s3Url(endpoint, "kills"), each, first));
      return `${each} in a folder and ${each} on MinIO, and all ${rows} acknowledged rows are there once`;
    }),
  bank: () =>
    withMinio(async (endpoint) => {
      const kills = Math.ceil(countOr(100) / 2);
      const tallies = [];
      for (const url of [join(scratch, "bank"), s3Url(endpoint, "bank")])
        tallies.push(tallyText(await runBank(url, { kills, each: 20, seed: first })));
      return `the total held through ${kills} kills in a folder (${tallies[0]}) and ${kills} on MinIO (${tallies[1]})`;
    }),
  planted: () => plantFaults(scratch, values.only),
};

try {
  for (const part of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
    if (!Object.hasOwn(PARTS, part)) throw new Error(`The parts are ${Object.keys(PARTS).join(", ")}.`);
    console.log(`${part}: ${await PARTS[part]()}`);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
