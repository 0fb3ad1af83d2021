// Checks callers' options, and copies them, since the caller may change them as soon as the call has returned its promise.
// A misspelt one is an error: ignoring `asof` would answer another question than was asked.

import { isDate } from "node:util/types";
import { invalid } from "../base/errors.ts";
import { option, say } from "../base/hints.ts";
import { checkLimit } from "../base/limits.ts";
import { parseTime } from "../base/time/iso.ts";
import { checkOffset } from "../base/time/zones.ts";
import { quote, show, suggest } from "../base/wording.ts";
import { isSchemaLike } from "../calls/input/arrow-objects.ts";
import { metadataText } from "../calls/input/metadata.ts";
import { isRecord } from "../rows/columns/build.ts";
import { expressionNodeOf } from "../rows/compute/expression.ts";
import { nodeOf } from "../rows/compute/filter.ts";
import { parseFilter } from "../rows/compute/filter-text.ts";
import { FUNCTIONS } from "../rows/compute/reducers.ts";
import { inCheck } from "../rows/rules/checks.ts";
import type { Rules } from "../rows/rules/rules.ts";
import { checkName, type NameKind } from "../storage/names.ts";

/** Throws if the value will not do. It gives the value, or a copy of one that could change. */
export type Check = <T>(value: T, name: string) => T;
export type OptionChecks = Readonly<Record<string, Check>>;

export function must(expected: string, test: (value: unknown) => boolean): Check {
  return (value, name) => {
    if (!test(value)) {
      const shown = Array.isArray(value) ? `[${value.slice(0, 8).map(show).join(", ")}]` : show(value);
      throw invalid(say`${option(name)} must be ${expected}, but it is ${shown}.`);
    }
    return (Array.isArray(value) ? [...value] : isDate(value) ? new Date(value.getTime()) : value) as typeof value;
  };
}

/** For a value that cannot change, and that a function of its own checks. */
function checkedBy(check: (value: unknown) => unknown): Check {
  return (value) => {
    check(value);
    return value;
  };
}

const isCount = (value: unknown): boolean => Number.isSafeInteger(value) && (value as number) >= 0;
const isTime = (value: unknown): boolean => isDate(value) && !Number.isNaN(value.getTime());
const isString = (value: unknown): value is string => typeof value === "string";

export const aBoolean = must("true or false", (value) => typeof value === "boolean");
export const aString = must("a string", isString);
export const aCount = must("a whole number, 0 or more", isCount);
const aPositiveCount = must("a whole number, 1 or more", (value) => isCount(value) && value !== 0);
export const aDuration = must(
  "a number of milliseconds, 0 or more",
  (value) => Number.isFinite(value) && (value as number) >= 0 && (value as number) < 2 ** 52,
);
export const aFunction = must("a function", (value) => typeof value === "function");
export const strings = must(
  "an array of strings",
  (value) => Array.isArray(value) && Array.from(value).every(isString),
);
export const versionNumbers = must(
  "an array of version numbers, each 0 or more",
  (value) => Array.isArray(value) && Array.from(value).every(isCount),
);
export const aTimeZone: Check = (value, name) => {
  checkOffset(aString(value, name) as string);
  return value;
};
const anInteger = must("a whole number", Number.isSafeInteger);
const aDate = must("a valid Date", isTime);
const aBound = must(
  "a Date, a string, a bigint or a number",
  (value) => isDate(value) || ["string", "bigint", "number"].includes(typeof value),
);
export const someMetadata: Check = (value) => JSON.parse(metadataText(value));

export function oneOf(...choices: readonly string[]): Check {
  return must(`one of ${choices.map(quote).join(", ")}`, (value) => choices.includes(value as string));
}

export function anObject(checks: OptionChecks, required: readonly string[] = []): Check {
  return (value, name) => {
    if (!isRecord(value)) throw invalid(`\`${name}\` must be an object, but it is ${show(value)}.`);
    const path = (key: string): string => (name === "options" ? key : `${name}.${key}`);
    const copy: Record<string, unknown> = {};
    // An option may be inherited, as from a class.
    for (const key of new Set([...Object.keys(value), ...Object.keys(checks)])) {
      const given = value[key];
      if (given === undefined && !required.includes(key)) continue;
      if (!Object.hasOwn(checks, key))
        throw invalid(`There is no option ${quote(path(key))}.${suggest(key, Object.keys(checks))}`);
      copy[key] = checks[key]!(given, path(key));
    }
    return copy as typeof value;
  };
}

export const aRange = anObject({ from: aBound, to: aBound, before: aBound });

/** It turns a string into a `Date`. A day, a month or a year stands for one of its ends. */
export function timeAt(end: "start" | "end"): Check {
  return (value, name) => {
    const time = isString(value) ? parseTime(value, end) : value;
    must('a valid Date, or an ISO 8601 time such as "2024-03-01T09:30Z"', () => isTime(time))(value, name);
    return aDate(time, name) as typeof value;
  };
}

export const aTime = timeAt("end");

/** A time, or an object with exactly one of some properties. */
function timeOr(checks: OptionChecks, others: string): Check {
  return (value, name) => {
    if (isString(value) || isDate(value)) return aTime(value, name);
    const single = isRecord(value) && Object.values(value).filter((part) => part !== undefined).length === 1;
    must(
      `${others}a valid Date, ${Object.keys(checks)
        .map((key) => `{ ${key} }`)
        .join(" or ")}`,
      () => single,
    )(value, name);
    return anObject(checks)(value, name);
  };
}

export const nameOf = (kind: NameKind): Check => checkedBy((name) => checkName(kind, name));
const MOMENTS = { knownAt: aTime, snapshot: nameOf("snapshot") };

export const aMoment = timeOr(MOMENTS, "");
export const anAsOf: Check = (value, name) =>
  Number.isSafeInteger(value) ? value : timeOr(MOMENTS, "a version number, ")(value, name);
export const aSide: Check = (value, name) =>
  value === "latest" ? value : timeOr({ ...MOMENTS, branch: nameOf("branch") }, '"latest", ')(value, name);

const EVERY_CALL: OptionChecks = {
  signal: must("an AbortSignal", (value) => typeof (value as AbortSignal | null)?.addEventListener === "function"),
  onProgress: aFunction,
};

/** A checked copy. */
export function takeOptions<T extends object>(options: T | undefined, checks: OptionChecks = {}): T {
  return options === undefined ? ({} as T) : anObject({ ...checks, ...EVERY_CALL })(options, "options");
}

export const aCacheDirectory: Check = (value, name) => {
  must("the path of a directory", (path) => isString(path) && path.trim() !== "" && !path.includes("\0"))(value, name);
  // The value is not shown, since a URL may hold a secret.
  if (/[^/\\]{2}:\/\//.test(value as string))
    throw invalid(say`${option(name)} must be the path of a directory on this machine, but it is a URL.`);
  if (/^~([/\\]|$)/.test(value as string))
    throw invalid(say`${option(name)} begins with a ~ that no shell has expanded. Give the full path.`);
  return value;
};

export const OPEN_OPTIONS: OptionChecks = {
  application: nameOf("application"),
  author: nameOf("author"),
  readOnly: aBoolean,
  concurrency: aPositiveCount,
  threads: aCount,
  cache: anObject({ dir: aCacheDirectory, maxBytes: aPositiveCount }),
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
    return value;
  },
  metadata: someMetadata,
  prunePrevious: aBoolean,
  // Text stays text, since a day that has not ended stands for the commit's own time.
  knownAt: (value, name) => (isString(value) ? checkedBy(() => aTime(value, name)) : aDate)(value, name),
  ifVersion: must("a version number or null", (value) => value === null || isCount(value)),
  once: anObject({ writer: nameOf("writer"), sequence: anInteger }, ["writer", "sequence"]),
};

export const { message, knownAt, once } = COMMIT_OPTIONS as Record<"message" | "knownAt" | "once", Check>;
export const BATCH_OPTIONS: OptionChecks = { atomic: aBoolean, message, knownAt, once };
export const TRANSACTION_OPTIONS: OptionChecks = { message, knownAt, once, retries: aCount };

export const INPUT_OPTIONS: OptionChecks = {
  index: must("a column's name or null", (value) => value === null || isString(value)),
  schema: must("an Arrow Schema", isSchemaLike),
  sort: aBoolean,
};

const RULES = anObject({
  key: strings,
  notNull: strings,
  checks: namedItems('{ positive: "price > 0" }', must('the text of a filter, such as "price > 0"', isString)),
});

export const someRules: Check = (value, name) => {
  if (value === null) return value;
  const rules = RULES(value, name);
  const { notNull = [], checks = {} } = rules as Rules;
  checkLimit("rules", notNull.length + Object.keys(checks).length, "rules");
  for (const [label, condition] of Object.entries(checks)) {
    checkName("check", label);
    checkLimit("checkBytes", Buffer.byteLength(condition), `bytes in the check ${quote(label)}`);
    inCheck(label, () => parseFilter(condition));
  }
  return rules;
};

export const DATA_OPTIONS: OptionChecks = { ...COMMIT_OPTIONS, ...INPUT_OPTIONS, rules: someRules };
export const VERSION_OPTIONS: OptionChecks = { asOf: anAsOf };

/** An object whose keys are the caller's own names. */
export function namedItems(example: string, item: Check): Check {
  return (value, name) => {
    must(`an object such as ${example}`, isRecord)(value, name);
    return Object.fromEntries(
      Object.entries(value as object).map(([key, given]) => [key, item(given, `${name}.${key}`)]),
    ) as typeof value;
  };
}

export const aFilter = checkedBy(nodeOf);

export const columnTypes = namedItems(
  "{ close: new Float64() }",
  must(
    "an Arrow type such as new Float64()",
    (value) => typeof value === "object" && typeof (value as { typeId?: unknown } | null)?.typeId === "number",
  ),
);

export const columnChanges = anObject({
  add: columnTypes,
  rename: namedItems('{ px: "price" }', aString),
  drop: strings,
  widen: columnTypes,
});

const ROW_OPTIONS: OptionChecks = {
  ...VERSION_OPTIONS,
  range: aRange,
  rows: anObject({ start: anInteger, end: anInteger }),
  columns: strings,
  compute: namedItems('{ spread: col("ask").sub(col("bid")) }', checkedBy(expressionNodeOf)),
  where: aFilter,
};

export const READ_OPTIONS: OptionChecks = {
  ...ROW_OPTIONS,
  includeStaged: aBoolean,
  stored: anObject({ start: anInteger, end: anInteger, of: aCount }),
  keepsCodes: aBoolean,
};

/** For each function that has one, the check of its third item. */
const ARGUMENTS: OptionChecks = {
  quantile: must("a number from 0 to 1", (value) => typeof value === "number" && value >= 0 && value <= 1),
  weightedMean: must("the name of the column of weights", isString),
};

export const anAggregate: Check = (value, name) => {
  const hasArgument = Array.isArray(value) && Object.hasOwn(ARGUMENTS, value[1]);
  const isList = (list: unknown): boolean =>
    Array.isArray(list) && isString(list[0]) && (list.length === 2 || (hasArgument && list.length === 3));
  const list = must("a column and a function", isList)(value, name) as unknown[];
  oneOf(...FUNCTIONS, ...Object.keys(ARGUMENTS))(list[1], `${name}[1]`);
  if (hasArgument) ARGUMENTS[list[1] as string]!(list[2], `${name}[2]`);
  return list as typeof value;
};

export const aggregateValues = namedItems('{ total: ["size", "sum"] }', anAggregate);

export const GROUPING: OptionChecks = {
  by: strings,
  every: aString,
  timeZone: aTimeZone,
  offset: aString,
  label: oneOf("start", "end"),
  closed: oneOf("start", "end"),
  empty: oneOf("skip", "keep", "previous"),
  values: aggregateValues,
};

export const SYMBOL_CHOICE: OptionChecks = { symbols: strings, prefix: aString };

export const PANEL_CHOICE: OptionChecks = {
  ...SYMBOL_CHOICE,
  symbolColumn: aString,
  missing: oneOf("fail", "skip"),
};
export const PANEL_OPTIONS: OptionChecks = { ...PANEL_CHOICE, ...ROW_OPTIONS };

const aStartingPoint = must(
  "a version, -1 or an event",
  (value) => value === -1 || (isRecord(value) ? isCount(value.sequence) && isCount(value.part ?? 0) : isCount(value)),
);
export const anEventOrVersion: Check = (value, name) => {
  if (!isRecord(value)) return aStartingPoint(value, name);
  const { symbol, sequence, part } = value;
  // An event may have been saved as JSON.
  const committedAt = value.committedAt === undefined ? undefined : aTime(value.committedAt, `${name}.committedAt`);
  return aStartingPoint({ symbol, sequence, part, committedAt } as unknown as typeof value, name);
};
export const anInterval = must(
  "a number of milliseconds",
  (value) => typeof value === "number" && value >= 0 && value < 2 ** 31,
);

export const WRITER_OPTIONS: OptionChecks = {
  index: INPUT_OPTIONS.index!,
  schema: INPUT_OPTIONS.schema!,
  flushMs: anInterval,
  maxBytes: aPositiveCount,
  late: oneOf("fail", "merge"),
  message,
};

export const WRITER_APPEND_OPTIONS = anObject({ once });

export const RETENTION: OptionChecks = { keepMs: aDuration, keepVersions: aPositiveCount };

export const aRevertTarget: Check = (value, name) => {
  must("{ symbol, version } or { transaction }", isRecord)(value, name);
  return (value as { transaction?: unknown }).transaction === undefined
    ? anObject({ symbol: nameOf("symbol"), version: anInteger }, ["symbol", "version"])(value, name)
    : anObject({ transaction: aString })(value, name);
};
