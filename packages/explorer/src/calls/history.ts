// How one row came to be: each version that changed it, with its values before and after.
import { groupBy, invalid } from "@firn/core/base";
import { lookUp } from "@firn/core/calls";
import { valueType } from "@firn/core/columns";
import { namesIn, wholeKeyOf } from "@firn/core/history";
import type { Root } from "@firn/core/table";
import { type Cells, paired } from "@firn/output";
import { DataType } from "apache-arrow";
import { CELL_CHARACTERS, type Cell, type History, type Pin } from "../wire.ts";
import { type Ask, boundOf, type Context, cellsOf, rootOf } from "./context.ts";

const MAX_ENTRIES = 200;
const MAX_CELLS = 2_000_000;
/** The columns that `revisions` adds: version, committedAt, knownAt, author, message and change. */
const STAMPS = 6;

type Entry = History["entries"][number];

export async function history(context: Context, ask: Ask<"history">): Promise<History> {
  const { library, signal } = context;
  const { latest, cells } = await inLatestNames(context, ask);
  const key = wholeKeyOf(latest);
  const identity = (key ?? (latest.index === null ? latest.schema.names : [latest.index])).filter((name) =>
    cells.has(name),
  );
  const at = latest.index === null ? undefined : cells.get(latest.index);
  const bound = at ? boundOf(await lookUp(library, ask.symbol, { signal }), at) : undefined;
  const where =
    identity
      .flatMap((name) => conditionOf(latest, name, cells.get(name)!))
      .slice(0, 8)
      .join(" and ") || undefined;
  if (where === undefined && bound === undefined)
    throw invalid("The row has no value by which it could be found in other versions.");
  const table = await library.revisions(ask.symbol, { from: bound, to: bound }, { where, removed: true, signal });
  if (table.numRows * table.numCols > MAX_CELLS)
    throw invalid("Too many rows are like this one. A key would tell them apart.");

  const names = (table.schema.names as string[]).slice(0, -STAMPS);
  const agreesIn =
    (some: readonly string[]) =>
    (row: Cells | null): boolean =>
      row !== null && some.every((name) => row[names.indexOf(name)] === cells.get(name));
  const entries = entriesOf(cellsOf(table).filter(agreesIn(identity)), names.length);
  const hasTies = !key && new Set(entries.map(({ version }) => version)).size < entries.length;
  const own =
    hasTies && latest.index !== null ? chainOf(entries, agreesIn(names.filter((name) => cells.has(name)))) : entries;
  const by = key ? "key" : latest.index === null ? "values" : hasTies ? "likeness" : "index";
  return { names, by, entries: own.slice(-MAX_ENTRIES).reverse(), omitted: Math.max(own.length - MAX_ENTRIES, 0) };
}

/** `revisions` gives every row under the names that the columns have now. */
async function inLatestNames(
  context: Context,
  ask: Ask<"history">,
): Promise<{ latest: Root; cells: Map<string, Cell> }> {
  const rootAt = (asOf?: Pin): Promise<Root> => rootOf(context, context.library, ask.symbol, asOf);
  const [then, latest] = await Promise.all([rootAt(ask.asOf), rootAt()]);
  const later = namesIn(latest, then);
  const cells = ask.names.flatMap((name, at) =>
    later.has(name) ? [[later.get(name)!, ask.cells[at] ?? null] as const] : [],
  );
  return { latest, cells: new Map(cells) };
}

/** None where a cell's text is no value that a filter takes. The rows are compared by their text afterwards. */
function conditionOf({ schema }: Root, name: string, cell: Cell): string[] {
  const type = valueType(schema.field(name)!.type);
  const column = `\`${name.replaceAll("`", "``")}\``;
  if (cell === null) return [`${column} is null`];
  const isPlain = [
    DataType.isUtf8,
    DataType.isLargeUtf8,
    DataType.isInt,
    DataType.isDecimal,
    DataType.isTimestamp,
    DataType.isDate,
    DataType.isBool,
  ].some((is) => is(type));
  const isUsable =
    cell.length <= CELL_CHARACTERS && (isPlain || (DataType.isFloat(type) && Number.isFinite(Number(cell))));
  return isUsable ? [`${column} in ('${cell.replaceAll("'", "''")}')`] : [];
}

/** The oldest first. */
function entriesOf(rows: readonly Cell[][], width: number): Entry[] {
  const versions = [...groupBy(rows, (row) => Number(row[width]))].sort(([a], [b]) => a - b);
  return versions.flatMap(([version, own]) => {
    const [, committedAt, , author = null, message = null] = own[0]!.slice(width);
    const sideOf = (change: string): Cells[] =>
      own.filter((row) => row.at(-1) === change).map((row) => row.slice(0, width));
    const stamp = { version, committedAt: new Date(committedAt!), author, message };
    return paired(sideOf("removed"), sideOf("added")).map(({ before = null, after = null }) => ({
      ...stamp,
      before,
      after,
    }));
  });
}

/** Among the changes to all the rows of one index value, those that lead to one row and on from it. */
function chainOf(entries: readonly Entry[], isRow: (cells: Cells | null) => boolean): readonly Entry[] {
  const found = entries.find(({ before, after }) => isRow(after) || isRow(before));
  if (!found) return entries;
  const same = (a: Cells | null, b: Cells | null): boolean => a !== null && JSON.stringify(a) === JSON.stringify(b);
  const chain = [found];
  for (const each of entries.toReversed())
    if (each.version < chain[0]!.version && same(each.after, chain[0]!.before)) chain.unshift(each);
  for (const each of entries)
    if (each.version > chain.at(-1)!.version && same(each.before, chain.at(-1)!.after)) chain.push(each);
  return chain;
}
