import { Field, RecordBatch, Schema, Table, vectorFromArray } from "apache-arrow";
import { backend, FirnError, toRows } from "firndb";
import { expect } from "vitest";
import { createStore } from "../../packages/core/src/api/store.ts";
import { Pace } from "../../packages/core/src/base/pace.ts";
import { DEFAULT_RUNTIME } from "../../packages/core/src/base/runtime.ts";

export const day = (n) => new Date(Date.UTC(2024, 0, n));

/** `series("d1:1 d2:null")` is a row on day 1 with value 1, and one on day 2 with none. */
export const series = (text) =>
  [...text.matchAll(/d(\d+):(\S+)/g)].map(([, n, value]) => ({ ts: day(Number(n)), v: JSON.parse(value) }));

export { counting, INDEX, upTo } from "./rows.ts";

/** A library through a store of its own, as another process would have it. `tuning`, `clock`, `random` and `pace` replace the usual ones. */
export function libraryOn(target = backend("memory:"), { tuning, clock, random, pace, open, ...options } = {}) {
  const runtime = {
    ...DEFAULT_RUNTIME,
    ...(clock && { clock }),
    ...(random && { random }),
    ...(pace && { pace }),
    tuning: { ...DEFAULT_RUNTIME.tuning, ...tuning },
  };
  return createStore(target, open, { runtime }).library("lib", { create: true, ...options });
}

/**
 * Options for a library whose round trips are counted. Storage in memory answers within a millisecond, so a commit's
 * wait for the clock, or a timed pause for the event loop, would make the requests after it look like a later round.
 */
export const untimed = () => ({
  clock: { ...DEFAULT_RUNTIME.clock, waitPast: async () => {} },
  pace: new Pace({ ms: Infinity }),
});

/** A clock that moves only when it is told to, or slept on. */
export function fakeClock(start = Date.UTC(2030, 0, 1)) {
  let now = start;
  const advance = (ms) => {
    now += ms;
  };
  return {
    now: () => now,
    advance,
    sleep: async (ms) => advance(ms),
    waitPast: async (ms) => advance(now === ms ? 1 : 0),
  };
}

export const rowsOf = async (library, symbol, options = undefined) =>
  toRows((await library.read(symbol, options)).table);
export const valuesOf = async (library, symbol, options = undefined) =>
  (await rowsOf(library, symbol, options)).map(({ v }) => v);
export const versionsOf = async (library, symbol) => (await library.listVersions(symbol)).map(({ version }) => version);

/** `tableOf({ a: [new Int32(), [1, 2]] })`, built by apache-arrow itself. */
export function tableOf(columns) {
  const entries = Object.entries(columns);
  const schema = new Schema(entries.map(([name, [type]]) => new Field(name, type, true)));
  const { data } = new RecordBatch(
    Object.fromEntries(entries.map(([name, [type, values]]) => [name, vectorFromArray(values, type).data[0]])),
  );
  return new Table(new RecordBatch(schema, data));
}

export async function* streamOf(...items) {
  yield* items;
}

/** Expects a `FirnError` with this code, whose message has each of the texts. */
export async function fails(work, code, ...texts) {
  const error = await Promise.resolve(work).then(
    () => undefined,
    (reason) => reason,
  );
  expect(error, `expected ${code}`).toBeInstanceOf(FirnError);
  expect(error.code, error.message).toBe(code);
  for (const text of texts) expect(error.message).toMatch(text);
  return error;
}
