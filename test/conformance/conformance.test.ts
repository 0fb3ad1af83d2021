// corpus.jsonl holds what ArcticDB 6.11.1 answered to 120 random sequences of calls, under Firn's names.
import { readFileSync } from "node:fs";
import { Field, Float64, Int64, Schema, TimestampMillisecond, Utf8 } from "apache-arrow";
import { FirnError, open, toRows } from "firndb";
import { test } from "vitest";
import { IS_LONG, onBackends } from "../support/places.ts";

const scenarios = readFileSync(new URL("corpus.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

const TYPES = { timestamp: TimestampMillisecond, float64: Float64, int64: Int64, utf8: Utf8 };
const ERRORS = {
  E_UNSORTED: "unsorted",
  E_SCHEMA: "schema",
  E_ALREADY_EXISTS: "exists",
  E_NO_STAGED_DATA: "no-staged-data",
};

function dataOf({ columns, rows }) {
  const schema = new Schema(columns.map(([name, type]) => new Field(name, new TYPES[type](), true)));
  const data = Object.fromEntries(
    columns.map(([name], at) => [name, rows.map((row) => (at === 0 ? new Date(row[0]) : row[at]))]),
  );
  return [data, { schema, index: "ts" }];
}

/** Under a dynamic schema an absent column equals an all-null one. */
function comparable(names, rows, dynamic) {
  const kept = names.filter((name) => !dynamic || rows.some((row) => row[name] !== null)).sort();
  const plain = (value) => (typeof value === "bigint" || value instanceof Date ? Number(value) : value);
  return { names: kept, rows: rows.map((row) => kept.map((name) => plain(row[name]))) };
}

async function perform(library, { op, symbol, frame, name, n, versions, expect: _, ...options }) {
  if (options.range)
    options.range = Object.fromEntries(
      Object.entries(options.range).map(([end, ms]) => [end, ms === null ? undefined : new Date(ms)]),
    );
  const version = async (commit) => ({ version: (await commit).version });
  const nothing = (work) => work.then(() => ({}));
  const rows = async (reading) => {
    const { version, metadata, table } = await reading;
    return { version, metadata, frame: comparable(table.schema.names, toRows(table), library.options.dynamicSchema) };
  };
  const [data, input] = frame ? dataOf(frame) : [];
  switch (op) {
    case "write":
    case "append":
    case "update":
      return version(library[op](symbol, data, { ...input, ...options }));
    case "stage":
      return nothing(library.stage(symbol, data, input));
    case "finalize":
      return version(library.finalize(symbol, options));
    case "deleteRange":
      return version(library.deleteRange(symbol, options.range));
    case "writeMetadata":
      return version(library.writeMetadata(symbol, options.metadata));
    case "read":
      return rows(library.read(symbol, options));
    case "head":
    case "tail":
      return rows(library[op](symbol, n));
    case "readMetadata":
      return library.readMetadata(symbol, options).then(({ version, metadata }) => ({ version, metadata }));
    case "hasSymbol":
      return { value: await library.hasSymbol(symbol) };
    case "listSymbols":
    case "stagedSymbols":
      return { symbols: await library[op](options) };
    case "listVersions":
      return { versions: (await library.listVersions(symbol)).map(({ version }) => version) };
    case "listSnapshots":
      return { snapshots: (await library.listSnapshots()).map(({ name }) => name) };
    case "deleteVersions":
      return nothing(library.deleteVersions(symbol, versions));
    default:
      return nothing(library[op](symbol ?? name));
  }
}

onBackends((newUrl, name) => {
  const chosen = scenarios.filter((_, at) => IS_LONG || at % (name === "memory" ? 3 : 60) === 0);
  test.concurrent.for(chosen)("scenario $seed", async ({ options, steps }, { expect }) => {
    const store = await open(newUrl());
    const library = await store.createLibrary("lib", options);
    for (const [at, step] of steps.entries()) {
      const expected = { ...step.expect };
      if (expected.frame) {
        const names = expected.frame.columns.map(([name]) => name);
        const rows = expected.frame.rows.map((row) =>
          Object.fromEntries(names.map((name, column) => [name, row[column]])),
        );
        expected.frame = comparable(names, rows, options.dynamicSchema);
      }
      const actual = await perform(library, step).catch((error) => {
        if (!(error instanceof FirnError)) throw error;
        return { error: error.code.startsWith("E_NO_SUCH_") ? "not-found" : (ERRORS[error.code] ?? error.message) };
      });
      expect(actual, `step ${at}: ${JSON.stringify({ ...step, expect: undefined })}`).toEqual(expected);
    }
    await store.close();
  });
});
