/**
 * Drops steps from a failing script for as long as it still fails. `failing` gives a script that fails, which may differ
 * from the one that it was given in more than its steps, or `undefined`.
 */
export async function shrink(script, failing, maxTries = 400) {
  let [best, tries] = [script, 0];
  for (let size = script.steps.length >> 1; size >= 1; size >>= 1) {
    for (let start = 0; start < best.steps.length && tries++ < maxTries; ) {
      const shorter = await failing({ ...best, steps: best.steps.toSpliced(start, size) });
      if (shorter) best = shorter;
      else start += size;
    }
  }
  return best;
}

/** One step on each line, ready to be saved among the regressions. */
export function scriptText({ steps, ...rest }) {
  return `${JSON.stringify(rest).slice(0, -1)},"steps":[\n${steps.map((step) => `  ${JSON.stringify(step)}`).join(",\n")}\n]}`;
}

export function count(tally, name) {
  tally[name] = (tally[name] ?? 0) + 1;
}

/** Runs seeds, and on a failure says how to replay it, with the shortest script that it could find. */
export async function runSeeds(
  { name, regressions, scriptOf, run, variants = (script) => [script] },
  first,
  total,
  tally = {},
) {
  const failureOf = (script) =>
    run(script, {}).then(
      () => undefined,
      (error) => error,
    );
  async function failing(script) {
    for (const variant of variants(script)) if (await failureOf(variant)) return variant;
  }
  for (let seed = first; seed < first + total; seed++) {
    const script = scriptOf(seed);
    await run(script, tally).catch(async (cause) => {
      const short = process.env.FIRN_TEST_NO_SHRINKING ? script : await shrink(script, failing);
      throw new Error(
        `Seed ${seed} fails: ${cause.message}\nReplay it: npm run test:long -- ${name} --seed ${seed}\n` +
          `This script fails too. To keep it as a test, save it in ${regressions}/ as a .json file:\n${scriptText(short)}\n` +
          `It fails with: ${(await failureOf(short))?.message}`,
        { cause },
      );
    });
  }
  return tally;
}

/** A run that never did something has not tested it. */
export function requireAll(tally, names) {
  const never = names.filter((name) => !tally[name]);
  if (never.length > 0)
    throw new Error(`These never occurred: ${never.join(", ")}. The run had ${JSON.stringify(tally)}`);
}

export const tallyText = (tally) =>
  Object.keys(tally)
    .sort()
    .map((name) => `${name} ${tally[name]}`)
    .join(", ");
