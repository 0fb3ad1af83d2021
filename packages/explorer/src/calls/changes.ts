// What differs between two versions of a table, a page at a time, and what a merge would make of it.
import { COST, compare, invalid, quote, throwIfAborted } from "@firn/core/base";
import { handleOf, type SymbolCall, VERSION_OPTIONS, withVersion } from "@firn/core/calls";
import { type Batch, keysOf } from "@firn/core/columns";
import {
  changesInWindows,
  columnDifferences,
  disputesOf,
  haveSameIndex,
  namedLike,
  namesIn,
  previewMerge,
  type StoredTable,
  type Window,
  wholeKeyOf,
} from "@firn/core/history";
import { type Cells, columnNote, paired } from "@firn/output";
import type { Cell, Change, Changes, Side } from "../wire.ts";
import { type Answer, type Ask, type Context, cellReaders, columnInfo, libraryOf } from "./context.ts";

const PAGE_CELLS = 100_000;
const [MIN_PAGE_ROWS, MAX_PAGE_ROWS] = [20, 1000];

type Table = StoredTable<SymbolCall>;

/** A row of one side. */
interface Row {
  readonly batch: Batch;
  readonly row: number;
  /** Its index value, or 0. */
  readonly order: bigint;
  cell(name: string): Cell;
}

/** Rows that agree in the key. */
interface Group {
  readonly order: bigint;
  readonly removed: Row[];
  readonly added: Row[];
}

export async function preview({ library, main, signal }: Context): Promise<Answer<"preview">> {
  if (!library.branchName) throw invalid("Only a branch can be merged.");
  const spec = { name: "merge", verb: "preview the merge", caches: true };
  const line = handleOf(await main());
  return handleOf(library).run(spec, { signal }, (branch) =>
    line.run(spec, { signal }, (call) => previewMerge(call, branch)),
  );
}

/** A side that is null has no table. */
export function changes(context: Context, ask: Ask<"changes">): Promise<Changes> {
  const withTable = async (
    side: Side | null,
    use: (table: Table | undefined) => Promise<Changes>,
  ): Promise<Changes> => {
    if (!side) return use(undefined);
    const spec = { name: "diff", verb: "compare", caches: true, options: VERSION_OPTIONS };
    return handleOf(await libraryOf(context, side)).runOn(
      ask.symbol,
      spec,
      { asOf: side.asOf, signal: context.signal },
      (call, { asOf }) => withVersion(call, asOf, ({ root }) => use({ call, root })),
    );
  };
  const emptied = (table: Table | undefined): Table => {
    if (!table) throw invalid("Name a version to compare.");
    return { ...table, root: { ...table.root, children: [] } };
  };
  return withTable(ask.from, (from) =>
    withTable(ask.to, async (to) => {
      const isMerge = from && to && ask.from?.isMain && ask.to?.asOf === undefined && context.library.branchName;
      return pageOf(
        from ?? emptied(to),
        to ?? emptied(from),
        ask.after,
        isMerge ? await disputesOf(from.call, to.call) : undefined,
      );
    }),
  );
}

/** `after` is the start of a window and the number of its groups that earlier pages had. */
async function pageOf(
  own: Table,
  to: Table,
  after: string | undefined,
  isDisputed?: (batch: Batch, row: number) => boolean,
): Promise<Changes> {
  const from = { ...own, root: namedLike(to.root, own.root) };
  const fields = [
    ...to.root.schema.fields,
    ...from.root.schema.fields.filter(({ name }) => !to.root.schema.field(name)),
  ];
  const hasIndex = haveSameIndex(from.root, to.root);
  const key = wholeKeyOf(to.root) ?? (hasIndex ? [to.root.index!] : []);
  const notes = columnDifferences(own.root.schema, to.root.schema, namesIn(to.root, own.root)).map(columnNote);
  const size = Math.min(Math.max(Math.floor(PAGE_CELLS / fields.length), MIN_PAGE_ROWS), MAX_PAGE_ROWS);
  const [, start, passed = "0"] =
    after === undefined ? [] : (/^(-?\d{1,30}):(\d{1,15})$/.exec(after) ?? noSuchPage(after));

  const page = { columns: fields.map(columnInfo), key, notes, changes: [] as Change[] };
  const cellsOf = ({ cell }: Row): Cells => fields.map(({ name }) => cell(name));
  for await (const window of changesInWindows(from, to, start === undefined ? undefined : BigInt(start))) {
    const groups = await groupsIn(window, from, to, key, hasIndex);
    for (let at = String(window.min) === start ? Number(passed) : 0; at < groups.length; at++) {
      if (page.changes.length >= size) return { ...page, next: `${window.min}:${at}` };
      const { removed, added } = groups[at]!;
      const { batch, row } = (removed[0] ?? added[0])!;
      const isConflict = isDisputed?.(batch, row) ?? false;
      for (const { before = null, after = null } of paired(removed.map(cellsOf), added.map(cellsOf)))
        page.changes.push({ before, after, isConflict });
    }
  }
  return { ...page, next: null };
}

function noSuchPage(after: string): never {
  throw invalid(`${quote(after)} is no page of these changes.`);
}

/** In the order of the index. Without a key, each row is alone. No group has more rows of one side than a page has. */
async function groupsIn(
  window: Window,
  from: Table,
  to: Table,
  key: readonly string[],
  hasIndex: boolean,
): Promise<Group[]> {
  const byKey = new Map<string, Group[]>();
  const groups: Group[] = [];
  for (const [side, table] of [
    ["removed", from],
    ["added", to],
  ] as const) {
    const counts = new Map<string, number>();
    for await (const each of rowsIn(window[side], table, hasIndex)) {
      const id = key.length > 0 ? JSON.stringify(key.map(each.cell)) : String(groups.length);
      const [place, own] = [counts.get(id) ?? 0, byKey.get(id) ?? []];
      counts.set(id, place + 1);
      byKey.set(id, own);
      const part = Math.floor(place / MAX_PAGE_ROWS);
      if (!own[part]) groups.push(own[own.push({ order: each.order, removed: [], added: [] }) - 1]!);
      own[part]![side].push(each);
    }
  }
  return groups.sort((a, b) => compare(a.order, b.order));
}

async function* rowsIn(batches: readonly Batch[], { root, call }: Table, hasIndex: boolean): AsyncGenerator<Row> {
  for (const batch of batches) {
    const readers = new Map(cellReaders(batch).map((read, at) => [root.schema.names[at]!, read]));
    const keys = hasIndex ? keysOf(root, batch) : [];
    for (let row = 0; row < batch.rows; row++) {
      if (row % 1024 === 0) await call.pace.before(1024 * COST.value).then(() => throwIfAborted(call.signal));
      yield { batch, row, order: keys[row] ?? 0n, cell: (name) => readers.get(name)?.(row) ?? null };
    }
  }
}
