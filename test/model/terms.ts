// Turns the parts of a step into Firn's arguments, and Firn's results into the model's terms.
import { Dictionary, Field, Float32, Float64, Int8, Int64, Schema, TimestampMillisecond, Utf8 } from "apache-arrow";
import { col, FirnError, toRows } from "firndb";

export const STEP_MS = 240_000;
const START_MS = Date.UTC(2020, 0, 1);

export const timeOf = (at) => (at === undefined ? undefined : new Date(START_MS + at * STEP_MS));

/** A step's commits come a few milliseconds after its start. */
export function stepAt(date) {
  const at = (date.getTime() - START_MS) / STEP_MS;
  return Number.isInteger(at) ? at : Math.floor(at) + 0.1;
}

/** In an index of times, the model's values count the hours from a midnight. */
const HOUR_MS = 3_600_000;
const FIRST_HOUR_MS = Date.UTC(2019, 0, 1);
export const hourOf = (key) => (key === undefined ? undefined : new Date(FIRST_HOUR_MS + key * HOUR_MS));

export function rangeOf(range) {
  if (!range?.isTimed) return range;
  return { from: hourOf(range.from), to: hourOf(range.to), before: hourOf(range.before) };
}

export function asOfOf(asOf) {
  if (typeof asOf !== "object") return asOf;
  return "knownAt" in asOf ? { knownAt: timeOf(asOf.knownAt) } : (timeOf(asOf.at) ?? asOf);
}

export const typeOf = (type) =>
  ({
    int: new Int64(),
    time: new TimestampMillisecond("UTC"),
    code: new Dictionary(new Utf8(), new Int8()),
    float: new Float64(),
    small: new Float32(),
    text: new Utf8(),
  })[type];

export const typesOf = (columns) =>
  Object.fromEntries(Object.entries(columns).map(([name, type]) => [name, typeOf(type)]));
export const filterOf = (where) => where && col(where.name)[where.test](where.value);
export const onceOf = (sequence) => sequence && { writer: "job", sequence };
export const choiceOf = ({ symbols, prefix }) => ({ symbols, prefix });

export function rulesOf(rules) {
  const ofKind = (kind) => rules.filter((rule) => rule.kind === kind);
  return (
    rules && {
      key: ofKind("key")[0]?.columns,
      notNull: ofKind("notNull").flatMap(({ columns }) => columns),
      checks: Object.fromEntries(
        ofKind("check").map(({ name, columns, test, value }) => [name, `${columns[0]} ${test} ${value}`]),
      ),
    }
  );
}

/** In the terms of `demandsOf`. */
export function demandsIn({ rules, index }) {
  const { key, notNull = [], checks = {} } = rules ?? {};
  return Object.fromEntries([
    ...(key ? [["key ", `${index} ${[...new Set([index ?? [], key].flat())].sort()}`]] : []),
    ...notNull.map((name) => [`notNull ${name}`, ""]),
    ...Object.entries(checks).map(([name, condition]) => [`check ${name}`, condition]),
  ]);
}

export const commitOptions = ({ prune, metadata, ifVersion, knownAt, once, message }) => ({
  ...{ prunePrevious: prune, metadata, ifVersion, message },
  ...{ knownAt: timeOf(knownAt), once: onceOf(once) },
});

export const readOptions = ({ asOf, range, where, window, columns, includeStaged }) => ({
  ...{ asOf: asOfOf(asOf), where: filterOf(where), rows: window },
  ...{ range: rangeOf(range), columns, includeStaged },
});

export const inputOptions = ({ columns, isIndexed }) => ({
  index: isIndexed ? Object.keys(columns)[0] : null,
  schema: new Schema(Object.entries(typesOf(columns)).map(([name, type]) => new Field(name, type, true))),
});

/** `form` is "rows", "columns" or "stream". */
export function inputOf({ columns, rows: given }, form) {
  const names = Object.keys(columns);
  const rows = columns[names[0]] === "time" ? given.map((row) => row.with(0, hourOf(Number(row[0])))) : given;
  if (form === "columns") return Object.fromEntries(names.map((name, at) => [name, rows.map((row) => row[at])]));
  const objects = rows.map((row) => Object.fromEntries(names.map((name, at) => [name, row[at]])));
  return form === "rows" ? objects : new Set(objects.map((row) => [row])).values();
}

export function plain(cell) {
  if (cell instanceof Date) return (cell - FIRST_HOUR_MS) / HOUR_MS;
  return typeof cell === "bigint" ? Number(cell) : cell;
}

export const cellsOf = (table) => toRows(table).map((row) => Object.values(row).map(plain));

/** In a transaction, a change has no result of its own. */
export const commitOf = ({ applied, version, rows } = {}) => (applied ? { applied, version, rows } : { applied });

export const publishedOf = ({ applied, commits, deleted }) => ({
  applied,
  commits: commits.map(({ symbol, version, rows }) => [symbol, version, rows]),
  deleted,
});

export const infoOf = ({ version, rows, committedAt, knownAt, operation, author = null, message, merged = [] }) => ({
  ...{ version, rows, at: stepAt(committedAt), knownAt: stepAt(knownAt) },
  ...{ op: operation, author, message, merged },
});

/** What a call gives, or `{ error }`. Damage and bugs are never an answer. */
export async function answerOf(call) {
  try {
    return (await call()) ?? {};
  } catch (error) {
    if (error instanceof FirnError && !["E_CORRUPT", "E_INTERNAL"].includes(error.code))
      return Object.defineProperty({ error: error.code }, "said", { value: error.message });
    throw error;
  }
}
