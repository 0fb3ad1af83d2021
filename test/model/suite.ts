// Runs a sequence under settings that must not matter, and holds every answer against the model.
import { isDeepStrictEqual } from "node:util";
import { Dice } from "../support/dice.ts";
import { count } from "../support/shrink.ts";
import { waysIn } from "./calls/ways-in.ts";
import { Driver, LIBRARY } from "./driver.ts";
import { generate } from "./generate.ts";
import { Model } from "./model.ts";
import { POOL } from "./pool.ts";
import { settingsOf } from "./settings.ts";
import { answerOf } from "./terms.ts";

const ERRORS = [
  ...["NO_SUCH_SYMBOL", "NO_SUCH_VERSION", "NO_SUCH_SNAPSHOT", "NO_SUCH_LIBRARY", "NO_SYMBOL_DATA", "NO_STAGED_DATA"],
  ...["ALREADY_EXISTS", "UNSORTED", "SCHEMA", "RULE", "INVALID_ARGUMENT", "CONFLICT"],
].map((code) => `E_${code}`);
const NOTES = [
  "not applied",
  "merged by index",
  "merged by key",
  "later commits kept",
  "bar carried forward",
  "transaction reverted",
  "erased from a snapshot",
  "erasure copied",
  "rename merged",
  "rename merged onto a table",
  "rename disputed",
  "rename undone",
  "copy of a source that was put back",
  "restore of a swept version",
];

/** `urlsFor(seed)` gives an empty place for each set of settings that the sequence runs under. */
export function modelSuite(urlsFor, Way = Driver) {
  return {
    name: "model",
    regressions: "test/model/regressions",
    required: [...Object.keys(POOL), ...ERRORS, ...NOTES],
    scriptOf: generate,
    async run(script, tally) {
      const dice = new Dice(~script.seed);
      const cases = casesOf(script, tally);
      for (const url of urlsFor(script.seed)) await runUnder(dice.fork(), Way, url, script, cases, tally);
    },
  };
}

/** Each step with its right answers. At the end, all that is left of each line is listed and verified. */
function casesOf({ dynamic, steps }, tally) {
  const model = new Model(dynamic);
  const caseOf = (step) => {
    const { answers, notes = [], leftOut } = model.apply(step);
    for (const note of leftOut ? [`left out (${leftOut})`] : notes) count(tally, note);
    return leftOut ? [] : { step, answers };
  };
  const cases = steps.flatMap((step) => (step.op === "ask" ? waysIn(step) : step)).flatMap(caseOf);
  const closing = Object.entries(model.world.lines).flatMap(([line, { symbols }]) =>
    [
      ...Object.keys(symbols).flatMap((symbol) => [
        { op: "listVersions", symbol },
        { op: "read", symbol },
        { op: "describe", symbol },
      ]),
      ...["listSymbols", "stagedSymbols", "listSnapshots", "verify"].map((op) => ({ op })),
    ].map((step) => ({ ...step, line, at: (steps.at(-1)?.at ?? 0) + 1 })),
  );
  return [...cases, ...closing.flatMap(caseOf)];
}

async function runUnder(dice, Way, url, { dynamic }, cases, tally) {
  const settings = settingsOf(dice);
  const [driver, upkeepSeed] = [new Way(url, settings, dice), dice.below(2 ** 30)];

  async function check(step, answers) {
    const answer = await answerOf(async () => POOL[step.op].run(step, await driver.library(step), driver));
    if (answers.some((right) => isDeepStrictEqual(answer, right))) return answer;
    const [asked, given, under] = [step, answer, settings].map((each) => JSON.stringify(each));
    const wanted = answers.map((each) => JSON.stringify(each)).join(" or ");
    throw new Error(`Wrong answer: ${asked}\n  gave ${given} ${answer.said ?? ""}\n  not  ${wanted}\n  under ${under}`);
  }

  try {
    await driver.store().createLibrary(LIBRARY, { ...settings.options, dynamicSchema: dynamic });
    for (const { step, answers } of cases) {
      driver.moveTo(step.at);
      const { error, applied } = await check(step, answers);
      count(tally, error ?? (applied === false && !POOL[step.op].isQuestion ? "not applied" : step.op));
      // It depends on the step alone, so that shrinking does not move it.
      const { chance, pick } = new Dice(upkeepSeed + step.at);
      if (!POOL[step.op].isQuestion && chance(settings.upkeep))
        await check({ op: "compact", line: step.line, encoding: pick([undefined, "plain", "packed"]) }, [{}]);
    }
  } finally {
    await driver.close();
  }
}
