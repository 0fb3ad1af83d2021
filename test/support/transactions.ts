// Ways to stop a transaction halfway, and to look at what it has left.
import { backend } from "firndb";
import { fakeClock, INDEX, libraryOn, series, valuesOf } from "./helpers.ts";
import { intercept, isSwapOfRef, kindOf } from "./spy.ts";

export const isDecision = ({ verb, key }) => verb === "put" && kindOf(key) === "transaction";

/** A store with the symbols "a" and "b", which each hold the value 1, and a client whose waits take no time. */
export async function twoSymbols(shared = backend("memory:")) {
  const clock = fakeClock(Date.now());
  const library = await libraryOn(shared, { clock });
  for (const symbol of ["a", "b"]) await library.write(symbol, series("d1:1"), INDEX);
  // Each write moves the fake clock on, and what other clients then commit by the real one must come later.
  while (Date.now() <= clock.now()) await new Promise(setImmediate);
  return { shared, library };
}

export async function appendToBoth(tx) {
  for (const symbol of ["a", "b"]) await tx.append(symbol, series("d2:2"));
}

export async function valuesOfBoth(library, options) {
  return [await valuesOf(library, "a", options), await valuesOf(library, "b", options)];
}

/**
 * Runs a transaction through a client of its own, and holds it up just before its decision, or with `isDecided`
 * just after. `resume` lets it go on, and gives its outcome.
 */
export async function heldTransaction(shared, body, { isDecided = false, ...options } = {}) {
  let [hasDecided, onHold, release] = [false];
  const [held, released] = [
    new Promise((resolve) => (onHold = resolve)),
    new Promise((resolve) => (release = resolve)),
  ];
  const holding = intercept(shared, async (call, proceed) => {
    if (isDecided ? hasDecided && call.verb === "put" : isDecision(call)) {
      onHold();
      await released;
    }
    hasDecided ||= isDecision(call);
    return proceed();
  });
  const outcome = (await libraryOn(holding)).transaction(body, options);
  await Promise.race([held, outcome]);
  return {
    resume() {
      release();
      return outcome;
    },
  };
}

/** A backend that fails every swap of a symbol's ref once the transaction is decided. */
export function neverSettling(shared, symbol) {
  let hasDecided = false;
  return intercept(shared, async (call, proceed) => {
    if (hasDecided && isSwapOfRef(call) && call.key.endsWith(`/${symbol}`)) throw new Error("cut off");
    hasDecided ||= isDecision(call);
    return proceed();
  });
}
