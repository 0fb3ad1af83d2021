// The model's sequences give the same answers through Python as through Node.
import { test } from "vitest";
import { modelSuite } from "../model/suite.ts";
import { IS_LONG, PYTHON, sized } from "../support/places.ts";
import { requireAll, runSeeds } from "../support/shrink.ts";
import { PythonDriver } from "./driver.ts";

test.skipIf(!PYTHON)("the model, through Python", { timeout: sized(120_000, 1_800_000) }, async () => {
  const suite = modelSuite(() => ["memory:"], PythonDriver);
  const tally = await runSeeds(suite, 0, sized(2, 100));
  requireAll(tally, IS_LONG ? suite.required : ["append", "read", "transaction", "watch"]);
});
