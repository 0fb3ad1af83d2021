// Shows that the tests can fail. Each fault is planted in a copy of the source, and the simulation must catch it.
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { USUAL_SEEDS } from "./simulation/simulation.ts";
import { ROOT } from "./support/tools.ts";

const FAULTS = [
  {
    name: "the ref is written before a version key",
    file: "core/src/version-map/log-writer.ts",
    from: /\.\.\.writes,/,
    to: "void writes.map((write) => write.catch(() => {})),",
  },
  {
    name: "a prune swaps the ref before the new version does",
    file: "core/src/version-map/version-map.ts",
    from: /const \{ latest, nextVersion \} = attempt\.base\.ref;/,
    to: `if (prunePrevious && attempt.base.ref.latest) {
      const { ref, reply } = await this.deleteThrough(attempt, attempt.base.ref.latest.version);
      if (reply.written === true) attempt = { ...attempt, base: { ...attempt.base, ref, tag: reply.tag } };
    }
    $&`,
  },
  {
    name: "the swap is unconditional",
    file: "core/src/storage/objects.ts",
    from: /\{ condition, signal \}/,
    to: '{ condition: key.startsWith("ref/") ? undefined : condition, signal }',
  },
  {
    name: "a lost reply is taken for a lost race",
    file: "core/src/commit/commit.ts",
    from: /await settleSwap\(/,
    to: "(swap.reply.written === true) ?? settleSwap(",
  },
  {
    name: "append-data is deleted before the ref is written",
    file: "core/src/write/finalize.ts",
    from: /return \{ \.\.\.shape, children: await writer\.finish\(\)/,
    to: "await removeChunks(call, spentChunks); $&",
  },
  {
    name: "a sweep reads the snapshots before it raises the fence",
    file: "maintenance/src/sweep.ts",
    from: /each\.remove\(pins\)/,
    to: "each.remove(earlierPins)",
  },
  {
    name: "a writer ignores the fence",
    file: "core/src/commit/uploads.ts",
    from: / && stampOf\(name\) >= this\.#fence/,
    to: "",
  },
];

export function plantFaults(scratch) {
  const copy = join(scratch, "copy");
  for (const name of ["package.json", "tsconfig.base.json", "packages", "scripts", "test", "bench"]) {
    cpSync(join(ROOT, name), join(copy, name), { recursive: true, verbatimSymlinks: true });
  }
  symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"));
  const simulate = () =>
    spawnSync(process.execPath, ["scripts/long-run.mjs", "simulation", "--count", String(USUAL_SEEDS)], {
      cwd: copy,
      env: { ...process.env, FIRN_TEST_NO_SHRINKING: "1" },
      encoding: "utf8",
    });

  const control = simulate();
  if (control.status !== 0) throw new Error(`The copy fails with no fault in it:\n${control.stderr}`);
  const missed = FAULTS.filter(({ name, file, from, to }) => {
    const path = join(copy, "packages", file);
    const source = readFileSync(path, "utf8");
    if (!from.test(source)) throw new Error(`${file} no longer has ${from}, so this cannot be planted: ${name}.`);
    writeFileSync(path, source.replace(from, to));
    // Only a broken promise counts, and not a copy that fails to build.
    const caught = /Seed \d+ fails: Promise \d.{0,110}/.exec(simulate().stderr)?.[0];
    writeFileSync(path, source);
    console.log(`${caught ? "caught" : "MISSED"}: ${name}${caught ? `\n  ${caught}` : ""}`);
    return !caught;
  });
  if (missed.length > 0) throw new Error(`${missed.length} planted faults were missed.`);
  return `all ${FAULTS.length} were caught`;
}
