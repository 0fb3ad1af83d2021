// Checks callers' options. A misspelt one is an error: ignoring `asof` would answer another question than was asked.
import { isDate } from "node:util/types";
import { isRecord } from "../columns/build.ts";
import { invalid } from "../errors.ts";
import { isSchemaLike } from "../input/arrow-objects.ts";
import { checkLimit } from "../limits.ts";
import { nodeOf } from "../query/filter.ts";
import { FUNCTIONS } from "../query/reducers.ts";
import { checkName } from "../storage/names.ts";
import { quote, show, suggest } from "../wording.ts";

/** Throws if the value will not do. */
export type Check = (value: unknown, name: string) => void;
export type OptionChecks = Readonly<Record<string, Check>>;

export function must(expected: string, test: (value: unknown) => boolean): Check {
  return (value, name) => {
    if (!test(value))
      throw invalid(
        `\`${name}\` must be ${expected}, but it is ${Array.isArray(value) ? `[${value.slice(0, 8).map(show).join(", ")}]` : show(value)}.`,
      );
  };
}

const isCount = (value: unknown): boolean => Number.isSafeInteger(value) && (value as number) >= 0;
const isTime = (value: unknown): boolean => isDate(value) && !Number.isNaN(value.getTime());
const isString = (value: unknown): value is string => typeof value === "string";

export const aBoolean = must("true or false", (value) => typeof value === "boolean");
export const aString = must("a string", isString);
export const aCount = must("a whole number, 0 or more", isCount);
const aFunction = must("a function", (value) => typeof value === "function");
export const strings = must(
  "an array of strings",
  (value) => Array.isArray(value) && Array.from(value).every(isString),
);
export const versionNumbers = must(
  "an array of version numbers, each 0 or more",
  (value) => Array.isArray(value) && Array.from(value).every(isCount),
);
const anInteger = must("a whole number", Number.isSafeInteger);
const aDate = must("a valid Date", isTime);
const aBound = must(
  "a Date, a string, a bigint or a number",
  (value) => isDate(value) || ["string", "bigint", "number"].includes(typeof value),
);
const anything: Check = () => {};

export function oneOf(...choices: readonly string[]): Check {
  return must(`one of ${choices.map(quote).join(", ")}`, (value) => choices.includes(value as string));
}

function anObject(checks: OptionChecks, required: readonly string[] = []): Check {
  return (value, name) => {
    if (!isRecord(value)) throw invalid(`\`${name}\` must be an object, but it is ${show(value)}.`);
    const path = (key: string): string => (name === "options" ? key : `${name}.${key}`);
    for (const key of new Set([...Object.keys(value), ...required])) {
      if (value[key] === undefined && !required.includes(key)) continue;
      if (!Object.hasOwn(checks, key))
        throw invalid(`There is no option ${quote(path(key))}.${suggest(key, Object.keys(checks))}`);
      checks[key]!(value[key], path(key));
    }
  };
}

export const aRange = anObject({ from: aBound, to: aBound, before: aBound });

export const anAsOf: Check = (value, name) => {
  if (Number.isSafeInteger(value) || isTime(value)) return;
  const single = isRecord(value) && Object.values(value).filter((part) => part !== undefined).length === 1;
  must("a version number, a valid Date, { knownAt } or { snapshot }", () => single)(value, name);
  anObject({ knownAt: aDate, snapshot: (snapshot) => checkName("snapshot", snapshot) })(value, name);
};

const EVERY_CALL: OptionChecks = {
  signal: must("an AbortSignal", (value) => typeof (value as AbortSignal | null)?.addEventListener === "function"),
  onProgress: aFunction,
};

export function checkOptions(options: unknown, checks: OptionChecks = {}): void {
  if (options !== undefined) anObject({ ...checks, ...EVERY_CALL })(options, "options");
}

export const OPEN_OPTIONS: OptionChecks = {
  application: (value) => checkName("application", value),
  readOnly: aBoolean,
  concurrency: must("a whole number, 1 or more", (value) => isCount(value) && value !== 0),
  threads: aCount,
  logger: must("an object with debug and warn methods", (value) =>
    ["debug", "warn"].every((level) => typeof (value as Record<string, unknown> | null)?.[level] === "function"),
  ),
};

export const anEncoding = oneOf("plain", "packed");

export const LIBRARY_OPTIONS: OptionChecks = {
  dynamicSchema: aBoolean,
  dedup: aBoolean,
  rowsPerSegment: must(
    "a whole number from 1 to 2^31 - 1",
    (value) => isCount(value) && value !== 0 && (value as number) < 2 ** 31,
  ),
  compression: oneOf("lz4", "zstd", "none"),
  encoding: anEncoding,
  format: must("1 or 2", (value) => value === 1 || value === 2),
};

export const COMMIT_OPTIONS: OptionChecks = {
  message(value, name) {
    must("well-formed text", () => isString(value) && value.isWellFormed())(value, name);
    checkLimit(
      "messageBytes",
      Buffer.byteLength(value as string),
      "bytes in the message",
      "Put long text in `metadata`.",
    );
  },
  // It is checked as it is turned into JSON.
  metadata: anything,
  prunePrevious: aBoolean,
  knownAt: aDate,
  ifVersion: must("a version number or null", (value) => value === null || isCount(value)),
  once: anObject({ writer: (value) => checkName("writer", value), sequence: anInteger }, ["writer", "sequence"]),
};

export const INPUT_OPTIONS: OptionChecks = {
  index: must("a column's name or null", (value) => value === null || isString(value)),
  schema: must("an Arrow Schema", isSchemaLike),
  sort: aBoolean,
};

export const DATA_OPTIONS: OptionChecks = { ...COMMIT_OPTIONS, ...INPUT_OPTIONS };
export const VERSION_OPTIONS: OptionChecks = { asOf: anAsOf };

export const READ_OPTIONS: OptionChecks = {
  ...VERSION_OPTIONS,
  range: aRange,
  rows: anObject({ start: anInteger, end: anInteger }),
  columns: strings,
  where: (value) => void nodeOf(value),
  includeStaged: aBoolean,
};

export const AGGREGATE_OPTIONS: OptionChecks = {
  ...READ_OPTIONS,
  by: strings,
  every: aString,
  timeZone: aString,
  values: anything,
};

export const aggregateValues: Check = (values, name) => {
  must('an object such as { total: ["size", "sum"] }', isRecord)(values, name);
  for (const [key, pair] of Object.entries(values as object)) {
    must("a column and a function", () => Array.isArray(pair) && pair.length === 2 && isString(pair[0]))(
      pair,
      `${name}.${key}`,
    );
    oneOf(...FUNCTIONS)(pair[1], `${name}.${key}[1]`);
  }
};

export const WATCH_OPTIONS: OptionChecks = {
  after: must(
    "a version, -1 or an event",
    (value) => value === -1 || isCount(isRecord(value) ? value.sequence : value),
  ),
  intervalMs: must("a number of milliseconds", (value) => typeof value === "number" && value >= 0 && value < 2 ** 31),
};

export const SNAPSHOT_OPTIONS: OptionChecks = { symbols: strings, metadata: anything };
