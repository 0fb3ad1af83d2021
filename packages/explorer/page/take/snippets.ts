// The call that reads what a view shows, in each of the ways in. Users' text is quoted for each language.
import type { Moment, Place, Query, Selection } from "../../src/wire.ts";

export const LANGUAGES = ["TypeScript", "Python", "Command"] as const;

export interface Reading {
  readonly store: string;
  readonly place: Place;
  readonly what: Selection | Query;
  readonly hasIntegerIndex: boolean;
}

/** Characters that a terminal or an editor would not show as they are. */
const HIDDEN = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;
const escaped = (mark: string): string => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** JSON's strings are those of Python too. */
const text = (value: string): string => JSON.stringify(value).replace(HIDDEN, escaped);
const list = (items: readonly string[]): string => `[${items.map(text).join(", ")}]`;

function word(value: string): string {
  if (/^[\w@%+:,./][\w@%+=:,./-]*$/.test(value)) return value;
  if (value.search(HIDDEN) < 0) return `'${value.replaceAll("'", "'\\''")}'`;
  const bytes = (mark: string): string =>
    [...new TextEncoder().encode(mark)].map((byte) => `\\x${byte.toString(16).padStart(2, "0")}`).join("");
  return `$'${value.replace(/['\\]/g, "\\$&").replace(HIDDEN, bytes)}'`;
}

/** Only the pairs whose value is there. */
function given(pairs: Record<string, string | false | undefined>): [string, string][] {
  return Object.entries(pairs).filter((pair): pair is [string, string] => typeof pair[1] === "string");
}

/** By the names of Python's keywords, which are also the command's flags. */
function momentPair(
  asOf: Moment | number | undefined,
  quoted: (value: string) => string,
): Record<string, string | undefined> {
  if (typeof asOf !== "object") return { as_of: typeof asOf === "string" ? quoted(asOf) : asOf?.toString() };
  return "snapshot" in asOf ? { snapshot: quoted(asOf.snapshot) } : { known_at: quoted(asOf.knownAt) };
}

function typeScript({ store, place, what, hasIntegerIndex }: Reading): string {
  const object = (pairs: Parameters<typeof given>[0]): string =>
    `{ ${given(pairs)
      .map((pair) => pair.join(": "))
      .join(", ")} }`;
  const last = (pairs: Parameters<typeof given>[0]): string => (given(pairs).length > 0 ? `, ${object(pairs)}` : "");
  const { as_of, snapshot, known_at } = momentPair(what.asOf, text);
  const asOf = as_of ?? ((snapshot ?? known_at) && object({ snapshot, knownAt: known_at }));
  const library = `await store.library(${text(place.library!.name)})`;
  const bound = (value: string): string => (hasIntegerIndex ? `${value}n` : text(value));
  const read =
    "query" in what
      ? `const table = await sql(lib, ${text(what.query)}${last({ asOf })});`
      : `const { table } = await lib.read(${text(what.symbol)}${last({
          asOf,
          range: what.range && object({ from: bound(what.range.from), to: bound(what.range.to) }),
          where: what.where && text(what.where),
          rows: what.rows && object({ start: String(what.rows.start), end: String(what.rows.end) }),
          columns: what.columns && list(what.columns),
        })});`;
  return [
    'import { open } from "firndb";',
    ...("query" in what ? ['import { sql } from "firndb/sql";'] : []),
    "",
    `const store = await open(${text(store)}${last({ application: place.application !== "default" && text(place.application) })});`,
    `const lib = ${place.branch ? `await (${library}).branch(${text(place.branch.name)})` : library};`,
    read,
  ].join("\n");
}

function python({ store, place, what, hasIntegerIndex }: Reading): string {
  const keywords = (pairs: Parameters<typeof given>[0]): string =>
    given(pairs)
      .map((pair) => `, ${pair.join("=")}`)
      .join("");
  const moment = momentPair(what.asOf, text);
  const bound = (value: string | undefined): string | undefined => value && (hasIntegerIndex ? value : text(value));
  const read =
    "query" in what
      ? `lib.sql(${text(what.query)}${keywords(moment)}).to_pandas()`
      : `lib.read_pandas(${text(what.symbol)}${keywords({
          ...moment,
          start: bound(what.range?.from),
          end: bound(what.range?.to),
          where: what.where && text(what.where),
          rows: what.rows && `range(${what.rows.start}, ${what.rows.end})`,
          columns: what.columns && list(what.columns),
        })})`;
  const opened = `firndb.open(${text(store)}${keywords({ application: place.application !== "default" && text(place.application) })})`;
  const branch = place.branch ? `.branch(${text(place.branch.name)})` : "";
  return [
    "import firndb",
    "",
    `lib = ${opened}.library(${text(place.library!.name)})${branch}`,
    `frame = ${read}`,
  ].join("\n");
}

function command({ store, place, what }: Reading): string {
  const named = (name: string | undefined): string | false => name !== undefined && name !== "default" && word(name);
  const inList = (name: string): string =>
    /^[^\s",]([^",]*[^\s",])?$/.test(name) ? name : `"${name.replaceAll('"', '""')}"`;
  const own =
    "query" in what
      ? {}
      : {
          from: what.range && word(what.range.from),
          to: what.range && word(what.range.to),
          where: what.where && word(what.where),
          rows: what.rows && `${what.rows.start}:${what.rows.end}`,
          columns: what.columns && word(what.columns.map(inList).join(",")),
        };
  const flags = given({
    store: word(store),
    app: named(place.application),
    library: named(place.library!.name),
    branch: place.branch && word(place.branch.name),
    ...momentPair(what.asOf, word),
    ...own,
  })
    .map(([name, value]) => `--${name.replace("_", "-")} ${value}`)
    .join(" ");
  const [verb, subject] = "query" in what ? ["sql", what.query] : ["read", what.symbol];
  return subject.startsWith("-")
    ? `firn ${verb} ${flags} -- ${word(subject)}`
    : `firn ${verb} ${word(subject)} ${flags}`;
}

export function snippetOf(language: (typeof LANGUAGES)[number], reading: Reading): string {
  return { TypeScript: typeScript, Python: python, Command: command }[language](reading);
}
