// Looks into the tables that a survey has listed. It remembers each by its root page, so a later pass reads only new ones.

import { all, mapLimited } from "../../../base/async/fan-out.ts";
import { hasCode } from "../../../base/errors.ts";
import { say } from "../../../base/hints.ts";
import { groupBy, lacking, sum } from "../../../base/lists.ts";
import { fresh } from "../../../base/memory.ts";
import { quote } from "../../../base/wording.ts";
import { TableSchema } from "../../../rows/codec/table-schema.ts";
import type { Batch } from "../../../rows/columns/column.ts";
import { takeAt } from "../../../rows/columns/rows.ts";
import type { FilterNode } from "../../../rows/compute/syntax.ts";
import type { Search, Sighting } from "../../../rows/erase/search.ts";
import { readSegment } from "../../../rows/scan/read-segment.ts";
import type { Root } from "../../../rows/table/nodes.ts";
import { countRows } from "../../../rows/table/tree.ts";
import { BRANCHES } from "../../../versions/pins/branch.ts";
import { SNAPSHOTS } from "../../../versions/pins/snapshot.ts";
import { versionId } from "../../../versions/version-map/log.ts";
import type { SymbolCall } from "../../library-call.ts";
import { noSuchSymbol } from "../../read/find-version.ts";
import { changedRows } from "../diff/compare-rows.ts";
import type { Located } from "../diff/same-table.ts";
import { Naming } from "./naming.ts";
import type { Holder, Staged, Survey } from "./survey.ts";

const WIDTH = 8;

/** What a pass has found. Each list has only those that hold something which must go. */
export interface Findings {
  readonly versions: readonly Located[];
  /** Complete ones, with only such pins. */
  readonly snapshots: readonly Holder[];
  readonly branches: readonly Holder[];
  /** Those that are being made, of a table that is not known to be clean. */
  readonly pending: readonly Holder[];
  readonly chunks: readonly Staged[];
}

export class Inspector {
  readonly search: Search;
  readonly #naming: Naming;
  readonly #tables = new Map<string, Promise<Sighting[]>>();
  readonly #pages = new Map<string, NonNullable<SymbolCall["pages"]>>();

  private constructor(search: Search, naming: Naming) {
    this.search = search;
    this.#naming = naming;
  }

  static async of(where: FilterNode, found: Survey): Promise<Inspector> {
    const { ref, symbol } = found.homes[0]!.base;
    const latest = found.versions.filter(
      ({ call, version }) => call.symbol === symbol && version.version === ref.latest?.version,
    );
    const tables = [...latest, ...inOrder(completeIn(found)).reverse()];
    const chunks = [found, ...found.holders].flatMap((each) => each.chunks.map(({ chunk }) => chunk));
    if (tables.length + chunks.length === 0) throw noSuchSymbol();
    const naming = await Naming.of(tables, chunks);
    return new Inspector(naming.searchFor(where), naming);
  }

  async inspect(found: Survey): Promise<Findings> {
    const complete = found.holders.filter(({ snapshot }) => snapshot.state === "complete");
    const chunks = [found, ...complete].flatMap((each) => each.chunks);
    const tables = completeIn(found);
    const lists = await mapLimited<Located | Staged, Sighting[]>([...tables, ...chunks], WIDTH, (each) =>
      this.sightingsOf(each),
    );
    const distinct = new Set<Sighting>();
    for (const list of lists) for (const sighting of list) distinct.add(sighting);
    await this.search.weigh([...distinct]);
    const marked = new Set<Sighting>();
    for (const sighting of distinct) if (await this.search.tracesIn(sighting)) marked.add(sighting);
    const dirty = new Set([...tables, ...chunks].filter((_, at) => lists[at]!.some((each) => marked.has(each))));
    const isDirty = (each: Located | Staged): boolean => dirty.has(each);
    const clean = new Set(tables.filter((each) => !isDirty(each)).map(placeOf));
    const holding = complete.filter(({ pins, own, chunks }) => [...pins, ...own, ...chunks].some(isDirty));
    return {
      versions: found.versions.filter(isDirty),
      snapshots: holding.flatMap((each) =>
        each.shelf === SNAPSHOTS ? { ...each, pins: each.pins.filter(isDirty) } : [],
      ),
      branches: holding.filter(({ shelf }) => shelf === BRANCHES),
      pending: found.holders.filter(
        ({ snapshot, pins }) => snapshot.state === "pending" && !pins.every((pin) => clean.has(placeOf(pin))),
      ),
      chunks: found.chunks.filter(isDirty),
    };
  }

  /** One for each segment of a version or a chunk. */
  sightingsOf(place: Located | Staged): Promise<Sighting[]> {
    const id = "chunk" in place ? `${place.call.objects.place(place.chunk.id)} ${place.chunk.tag}` : placeOf(place);
    if (!this.#tables.has(id)) this.#tables.set(id, this.#sight(place));
    return this.#tables.get(id)!;
  }

  /** With the names that the filter uses. */
  async tableOf(place: Located | Staged): Promise<Root> {
    return "version" in place ? this.#naming.ofVersion(place) : this.#naming.ofChunk(place.chunk);
  }

  async #sight(place: Located | Staged): Promise<Sighting[]> {
    const folder = place.call.objects.place(place.call.symbol);
    if (!this.#pages.has(folder)) this.#pages.set(folder, new Map());
    const call = { ...place.call, pages: this.#pages.get(folder)! };
    try {
      return await this.search.sightingsOf(
        call,
        await this.tableOf(place),
        "chunk" in place ? place.chunk.fileOf : undefined,
      );
    } catch (error) {
      if (!hasCode(error, "E_SCHEMA")) throw error;
      const what =
        "chunk" in place ? `the chunk ${place.chunk.id}` : `version ${place.version.version} of ${quote(call.symbol)}`;
      throw error.withMessage(
        say`The filter does not fit ${what}. ${error.phrase} A filter as text takes each value as its column's type.`,
      );
    }
  }
}

/** The rows that pass, counted as `EraseResult` says. */
export async function countPassing(
  inspector: Inspector,
  tables: readonly Located[],
  chunks: readonly Staged[],
): Promise<number> {
  const staged = await mapLimited(chunks, WIDTH, (each) => inspector.sightingsOf(each));
  let rows = sum(staged.flat(), ({ picks }) => picks.length);
  let before: { schema: TableSchema; sightings: readonly Sighting[] } = {
    schema: new TableSchema({ fields: [] }),
    sightings: [],
  };
  for (const table of inOrder(tables)) {
    const sightings = (await inspector.sightingsOf(table)).filter(({ picks }) => picks.length > 0);
    if (sightings.length === 0) continue;
    const [gone, come] = [lacking(before.sightings, sightings), lacking(sightings, before.sightings)];
    const { schema } = await inspector.tableOf(table);
    if (gone.length === 0) rows += sum(come, ({ picks }) => picks.length);
    else if (come.length > 0) {
      // A row that has only lost a column is no other row.
      const shared = before.schema.withFields(before.schema.fields.filter(({ name }) => schema.field(name)));
      const [old, fresh] = await all([rowsOf(gone, shared), rowsOf(come, schema)]);
      rows += countRows(
        (await changedRows(table.call, { schema: shared, index: null }, old, { schema, index: null }, fresh)).added,
      );
    }
    before = { schema, sightings };
  }
  return rows;
}

function rowsOf(sightings: readonly Sighting[], schema: TableSchema): Promise<Batch[]> {
  return mapLimited(sightings, WIDTH, async ({ call, segment, file, picks }) => {
    const { columns } = await readSegment(call, segment, schema, { file });
    return { rows: picks.length, columns: columns.map((column) => takeAt(column, picks, fresh)) };
  });
}

function completeIn({ versions, holders }: Survey): Located[] {
  return [
    ...versions,
    ...holders.flatMap(({ snapshot, pins, own }) => (snapshot.state === "complete" ? [...pins, ...own] : [])),
  ];
}

/** Oldest first. */
function inOrder(tables: readonly Located[]): Located[] {
  const sorted = tables.toSorted(
    ({ version: a }, { version: b }) => a.committedAtMs - b.committedAtMs || a.version - b.version,
  );
  // A version may lie under several names, and under other numbers there.
  return [...groupBy(sorted, ({ version }) => versionId(version)).values()].flat();
}

function placeOf({ call, version }: Located): string {
  return call.objects.place(call.files.keyOf("index", version.rootPage));
}
