import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { backend, open, toRows } from "firndb";
import { describe, expect } from "vitest";
import { openCache } from "../../packages/cache/src/index.ts";
import { createStore } from "../../packages/core/src/api/store.ts";
import { DEFAULT_RUNTIME } from "../../packages/core/src/base/runtime.ts";
import { Dice } from "./dice.ts";
import { newFolder } from "./places.ts";
import { recording } from "./spy.ts";

/** Defines the same tests for both caches and both encodings. `setUp` takes what `cachedLibrary` does. */
export function onCaches(define) {
  for (const [kind, newCache] of Object.entries({ memory: () => ({}), disk: () => ({ dir: newFolder() }) }))
    for (const encoding of ["plain", "packed"])
      describe(`${kind}, ${encoding}`, () =>
        define(({ maxBytes, ...rest } = {}) => cachedLibrary({ ...newCache(), maxBytes }, { encoding, ...rest })));
}

/** One library twice: `cached` through a cache, and `direct` through none. */
export async function cachedLibrary(cache, { tuning, objects = backend("memory:"), ...options } = {}) {
  const runtime = { ...DEFAULT_RUNTIME, tuning: { ...DEFAULT_RUNTIME.tuning, ...tuning } };
  const [spy, logged] = [recording(objects), { debug: [], warn: [] }];
  const logger = { debug: (line) => logged.debug.push(line), warn: (line) => logged.warn.push(line) };
  const direct = await createStore(objects, {}, { runtime }).library("lib", { create: true, ...options });
  const store = createStore(spy.backend, { cache, logger }, { runtime, openCache });
  /** The requests for segments and index pages that `work` sends through `cached`. */
  const fetchedBy = async (work) =>
    (await spy.during(work)).filter(({ verb, key }) => verb === "get" && /\/(data|index)\//.test(key));
  return { objects, store, direct, cached: await store.library("lib"), fetchedBy, logged };
}

export const libraryWith = async (target, cache, logger = undefined) =>
  (await open(target, { cache, logger })).library("lib", { create: true });

export const MINUTE_MS = 60_000;
export const minute = (n) => new Date(Date.UTC(2024, 0, 1) + n * MINUTE_MS);

/** A row each minute. The floats do not shrink, and their sums depend on their order. */
export function trades(first, count) {
  const { fraction } = new Dice(first + 1);
  const floats = () => Float64Array.from({ length: count }, () => (fraction() - 0.5) * 10 ** (fraction() * 9));
  return {
    ts: Array.from({ length: count }, (_, at) => minute(first + at)),
    a: floats(),
    b: floats(),
    c: floats(),
    venue: Array.from({ length: count }, () => (fraction() < 0.1 ? null : "XYZ"[Math.floor(fraction() * 3)])),
  };
}

/** Every value, with every bit of the floats, and the columns' names and types. */
export function expectSameTable(table, other) {
  expect(table.schema.fields.map(String)).toEqual(other.schema.fields.map(String));
  const [rows, expected] = [table, other].map((each) => toRows(each));
  if (!isDeepStrictEqual(rows, expected)) expect(rows).toStrictEqual(expected);
}

export const filesIn = (dir) =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));

export const entriesIn = (dir) => filesIn(dir).filter((path) => /\.(rows|summary)$/.test(path));

export const bytesIn = (dir) => filesIn(dir).reduce((sum, path) => sum + statSync(path).size, 0);
