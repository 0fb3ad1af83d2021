import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { requireAll, runSeeds, tallyText } from "./shrink.ts";
import { ROOT } from "./tools.ts";

/** A fixed set of seeds, and each script that a failure once shrank to. */
export function seededTests(suite, seeds, first = 0) {
  test(`${seeds} seeds from ${first}`, { timeout: 400_000 }, async () => {
    const tally = await runSeeds(suite, first, seeds);
    console.log(`${suite.name}: ${tallyText(tally)}`);
    requireAll(tally, suite.required);
  });

  const folder = join(ROOT, suite.regressions);
  for (const file of existsSync(folder) ? readdirSync(folder) : []) {
    test(file, () => suite.run(JSON.parse(readFileSync(join(folder, file), "utf8")), {}));
  }
}
