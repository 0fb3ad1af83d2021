import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { IS_LONG } from "./places.ts";
import { requireAll, runSeeds, tallyText } from "./shrink.ts";
import { ROOT } from "./tools.ts";

/** A fixed set of seeds, and each script that a failure once shrank to. Only the long form has enough to meet every call and error. */
export function seededTests(suite, seeds) {
  test(`${seeds} seeds`, { timeout: 400_000 }, async () => {
    const tally = await runSeeds(suite, 0, seeds);
    console.log(`${suite.name}: ${tallyText(tally)}`);
    if (IS_LONG) requireAll(tally, suite.required);
  });

  const folder = join(ROOT, suite.regressions);
  for (const file of existsSync(folder) ? readdirSync(folder) : []) {
    test(file, () => suite.run(JSON.parse(readFileSync(join(folder, file), "utf8")), {}));
  }
}
