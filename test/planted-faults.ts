// Shows that the tests can fail. Each fault is planted in a copy of the source, and a simulation or the model must catch it.
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BAR_FAULTS, ERASE_FAULTS, ERASED_COPY_FAULTS, EXPORT_FAULTS, HISTORY_FAULTS } from "./planted/answers.ts";
import { BRANCH_FAULTS, COMMIT_FAULTS, TRANSACTION_FAULTS } from "./planted/commits.ts";
import { USUAL_SEEDS } from "./simulation/simulation.ts";
import { ROOT } from "./support/tools.ts";

/** A run ends at its first failing seed, so only the run without a fault takes them all. */
const SUITES = [
  { part: "simulation", seeds: USUAL_SEEDS, faults: COMMIT_FAULTS },
  { part: "transactions", seeds: 1000, faults: TRANSACTION_FAULTS },
  { part: "branches", seeds: 300, faults: BRANCH_FAULTS },
  { part: "erase", seeds: 300, faults: ERASE_FAULTS },
  { part: "export", seeds: 500, faults: EXPORT_FAULTS },
  { part: "model", seeds: 220, faults: [...HISTORY_FAULTS, ...ERASED_COPY_FAULTS, ...BAR_FAULTS] },
];

export function plantFaults(scratch, only = "") {
  const suites = SUITES.map((suite) => ({
    ...suite,
    faults: suite.faults.filter(({ name }) => `${suite.part}: ${name}`.includes(only)),
  }));
  const copy = join(scratch, "copy");
  for (const name of ["package.json", "tsconfig.base.json", "packages", "scripts", "test", "bench"]) {
    cpSync(join(ROOT, name), join(copy, name), { recursive: true, verbatimSymlinks: true });
  }
  symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"));
  const missed = suites.flatMap((suite) => (suite.faults.length > 0 ? missedBy(copy, suite) : []));
  if (missed.length > 0) throw new Error(`${missed.length} planted faults were missed.`);
  return `all ${suites.flatMap(({ faults }) => faults).length} were caught`;
}

function missedBy(copy, { part, seeds, faults }) {
  const simulate = () =>
    spawnSync(process.execPath, ["scripts/long-run.mjs", part, "--count", String(seeds)], {
      cwd: copy,
      env: { ...process.env, FIRN_TEST_NO_SHRINKING: "1" },
      encoding: "utf8",
    });

  const control = simulate();
  if (control.status !== 0) throw new Error(`The copy fails with no fault in it:\n${control.stderr}`);
  return faults.filter(({ name, file, from, to }) => {
    const path = join(copy, "packages", file);
    const source = readFileSync(path, "utf8");
    if (!from.test(source)) throw new Error(`${file} no longer has ${from}, so this cannot be planted: ${name}.`);
    writeFileSync(path, source.replace(from, to));
    // Only a broken promise or a wrong answer counts, and not a copy that fails to build.
    const caught = /Seed \d+ fails: (Promise \d|Wrong answer|Erased rows).{0,110}/.exec(simulate().stderr)?.[0];
    writeFileSync(path, source);
    console.log(`${caught ? "caught" : "MISSED"}: ${name}${caught ? `\n  ${caught}` : ""}`);
    return !caught;
  });
}
