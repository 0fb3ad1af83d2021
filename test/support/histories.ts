// What the tests of branches, undoing and copies share.
import { backend, compact, sweep, verify } from "firndb";
import { expect } from "vitest";
import { fakeClock, INDEX, libraryOn, series, valuesOf } from "./helpers.ts";

export const HOUR = 3_600_000;

/** A library whose symbols "a" and "b" each hold 1, 2 and 3, on a clock that `later` moves on. That gives the time before. */
export async function smallLibrary(options = {}, shared = backend("memory:")) {
  const clock = fakeClock();
  const library = await libraryOn(shared, { clock, ...options });
  for (const symbol of ["a", "b"]) await library.write(symbol, series("d1:1 d2:2 d3:3"), INDEX);
  const later = (ms = HOUR) => {
    clock.advance(10);
    const before = new Date(clock.now());
    clock.advance(ms);
    return before;
  };
  later();
  return { shared, library, clock, later };
}

/** Each symbol's values. */
export async function contentsOf(library, asOf = undefined) {
  const symbols = await library.listSymbols({ asOf });
  return Object.fromEntries(
    await Promise.all(symbols.map(async (symbol) => [symbol, await valuesOf(library, symbol, { asOf })])),
  );
}

/** Compacts and sweeps with no grace, and expects that to leave nothing damaged. */
export async function cleanUp(library) {
  expect((await compact(library)).problems).toEqual([]);
  expect((await sweep(library, { graceMs: 0, full: true })).problems).toEqual([]);
  expect((await verify(library, { deep: true })).problems).toEqual([]);
}
