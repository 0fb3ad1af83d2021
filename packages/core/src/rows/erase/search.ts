// Finds where some tables hold the rows that pass a filter, or what is left of them: in a column that a table has dropped,
// or among a dictionary's unused entries. It reads a segment once, however many tables have it.

import { DataType } from "apache-arrow";
import { mapLimited } from "../../base/async/fan-out.ts";
import { fresh } from "../../base/memory.ts";
import type { Pace } from "../../base/pace.ts";
import { COST } from "../../base/pace.ts";
import { idOf } from "../../storage/keys.ts";
import { checksum } from "../codec/checksum.ts";
import type { TableSchema } from "../codec/table-schema.ts";
import { castColumn } from "../columns/cast.ts";
import { cellKeys } from "../columns/cell-key.ts";
import type { Batch, Column } from "../columns/column.ts";
import { bytesOf, nullColumn, sliceBatch } from "../columns/column.ts";
import { gather } from "../columns/gather.ts";
import { takeAt } from "../columns/rows.ts";
import { Selection } from "../columns/selection.ts";
import { sameType, typeName, valueType } from "../columns/types.ts";
import { Predicate } from "../compute/predicate.ts";
import type { FilterNode } from "../compute/syntax.ts";
import { inputsOfBatch, Terms } from "../compute/terms.ts";
import { readSegment } from "../scan/read-segment.ts";
import type { TableContext } from "../table/context.ts";
import { droppedIn, hasDroppedColumn, identityOf, positionIn, unmapped } from "../table/mapping.ts";
import type { Root, Segment } from "../table/nodes.ts";
import type { SegmentFile } from "../table/segment-file.ts";
import { dataFile } from "../table/segment-file.ts";
import { allSegments } from "../table/tree.ts";
import type { Entries } from "./entries.ts";
import { eachEntry, hasDictionary } from "./entries.ts";

const WIDTH = 8;
const NO_ROWS = new Int32Array(0);

/** A segment as some tables see it. Under other names or types, the same file may have other rows that pass. */
export interface Sighting {
  readonly call: TableContext;
  /** Its mapping leads to the names that the filter uses. */
  readonly segment: Segment;
  readonly file: SegmentFile;
  /** The rows that pass. */
  readonly picks: Int32Array;
}

/** What must go from a segment besides its `picks`. */
export interface Traces {
  /** Set if its dropped columns have a row that passes, and that the table cannot see to be one. */
  readonly isInDropped: boolean;
  readonly entries: Entries;
}

/** Which of the suspect entries the rows that stay use, and which a dictionary has without that. */
interface EntryUse {
  readonly suspects: number;
  readonly used: Entries;
  readonly spare: Entries;
}

export class Search {
  readonly #where: FilterNode;
  /** The columns that the filter reads, as the newest table that has each has it. */
  readonly #columns: TableSchema;
  readonly #sightings = new Map<string, Promise<Sighting>>();
  /** For each file, the rows that pass in any table. */
  readonly #passing = new Map<string, Set<Int32Array>>();
  /** The entries that a passing row uses, or that pass by themselves. */
  readonly #suspects: Entries = new Set();
  readonly #uses = new WeakMap<Sighting, EntryUse>();
  /** The suspects that no other row uses. */
  #dead: Entries = new Set();

  /** Throws `E_SCHEMA` unless the filter fits `known`, which has the columns of all the tables. */
  constructor(where: FilterNode, known: TableSchema) {
    const { columns } = new Predicate(where, new Terms(known));
    this.#where = where;
    this.#columns = known.withFields(known.fields.filter(({ name }) => columns.includes(name)));
  }

  /** One for each of the table's segments. A column that the table lacks is null. */
  async sightingsOf(
    call: TableContext,
    { schema, children }: Pick<Root, "schema" | "children">,
    fileOf = (segment: Segment): SegmentFile => dataFile(call, segment.name),
  ): Promise<Sighting[]> {
    const tested = this.#columns.withFields(this.#columns.fields.map((field) => schema.field(field.name) ?? field));
    const predicate = new Predicate(this.#where, new Terms(tested));
    const types = tested.types.map(typeName).join();
    return mapLimited(await allSegments(call, children), WIDTH, (segment) => {
      const id = `${fileIdOf(segment)} ${identityOf(segment, "")} ${types}`;
      if (!this.#sightings.has(id))
        this.#sightings.set(id, this.#sight({ call, segment, file: fileOf(segment) }, tested, predicate));
      return this.#sightings.get(id)!;
    });
  }

  /** Settles which entries must go, given the segments of every table that there is. */
  async weigh(sightings: readonly Sighting[]): Promise<void> {
    const dead = new Set(this.#suspects);
    for (const { used } of await mapLimited(sightings, WIDTH, (each) => this.#useIn(each)))
      for (const key of used) dead.delete(key);
    this.#dead = dead;
  }

  async hasTraces(sightings: readonly Sighting[]): Promise<boolean> {
    for (const sighting of sightings) if (await this.tracesIn(sighting)) return true;
    return false;
  }

  /** `undefined` if the segment can stay as it is. */
  async tracesIn(sighting: Sighting): Promise<Traces | undefined> {
    const { segment, picks } = sighting;
    const own = hasDroppedColumn(segment) ? new Set(picks) : undefined;
    const isInDropped =
      own !== undefined &&
      [...(this.#passing.get(fileIdOf(segment)) ?? [])].some((rows) => rows.some((row) => !own.has(row)));
    const entries = new Set([...(await this.#useIn(sighting)).spare].filter((key) => this.#dead.has(key)));
    return picks.length > 0 || isInDropped || entries.size > 0 ? { isInDropped, entries } : undefined;
  }

  async #sight(place: Omit<Sighting, "picks">, tested: TableSchema, predicate: Predicate): Promise<Sighting> {
    const { call, segment, file } = place;
    const picksIn = async (seen: Segment): Promise<Int32Array> =>
      predicate.mayMatch(seen)
        ? passing(call.pace, predicate, tested, await readSegment(call, seen, tested, { file }))
        : NO_ROWS;
    const picks = await picksIn(segment);
    // A column that was dropped and then added again still has its old values in the file, under the same name.
    const isShadowed = droppedIn(segment).some(
      (name) => tested.field(name) && sameType(tested.field(name)!.type, segment.schema.field(name)!.type),
    );
    const found = [picks, isShadowed ? await picksIn(withDroppedBack(segment, tested)) : NO_ROWS].filter(
      ({ length }) => length > 0,
    );
    const id = fileIdOf(segment);
    if (found.length > 0) this.#passing.set(id, new Set([...(this.#passing.get(id) ?? []), ...found]));
    await this.#noteSuspects(place, found, tested, predicate);
    return { ...place, picks };
  }

  async #noteSuspects(
    place: Omit<Sighting, "picks">,
    found: readonly Int32Array[],
    tested: TableSchema,
    predicate: Predicate,
  ): Promise<void> {
    const { call, segment } = place;
    const testedAs = new Map(
      tested.fields.map((field) => [segment.schema.names[positionIn(segment, field.name) ?? -1], field]),
    );
    for (const [name, column] of await dictionaryColumns(place, (name) => found.length > 0 || testedAs.has(name))) {
      for (const rows of found)
        eachEntry(takeAt(column, rows, fresh), (key, isUsed) => isUsed && this.#suspects.add(key));
      const field = testedAs.get(name);
      if (!field || !DataType.isDictionary(column.type)) continue;
      const entries = column.children[0]!;
      const columns = tested.fields.map((each) =>
        each === field ? castColumn(entries, valueType(each.type)) : nullColumn(each.type, entries.length),
      );
      const keyOf = cellKeys(entries);
      for (const entry of await passing(call.pace, predicate, tested, { rows: entries.length, columns }))
        this.#suspects.add(keyOf(entry));
    }
  }

  async #useIn(sighting: Sighting): Promise<EntryUse> {
    const known = this.#uses.get(sighting);
    if (known?.suspects === this.#suspects.size) return known;
    const use: EntryUse = { suspects: this.#suspects.size, used: new Set(), spare: new Set() };
    const dropped = new Set(droppedIn(sighting.segment));
    for (const [name, column] of await dictionaryColumns(sighting, () => use.suspects > 0)) {
      await sighting.call.pace.before(column.length * COST.row);
      eachEntry(withoutRows(column, sighting.picks), (key, isUsed) => {
        if (this.#suspects.has(key) && !(isUsed && dropped.has(name))) use[isUsed ? "used" : "spare"].add(key);
      });
    }
    this.#uses.set(sighting, use);
    return use;
  }
}

/** Equal for a segment and its copies. */
export function fileIdOf({ name, checksums }: Segment): string {
  // The parts of a chunk have no random digits of their own.
  return `${idOf(name)} ${checksum(bytesOf(checksums))}`;
}

/** A dictionary stays as it is. */
export function withoutRows(column: Column, rows: Int32Array): Column {
  if (rows.length === 0) return column;
  const rest = new Selection();
  for (const [at, row] of [...rows, column.length].entries())
    rest.add(0, (rows[at - 1] ?? -1) + 1, row - (rows[at - 1] ?? -1) - 1);
  return gather([column], rest);
}

function withDroppedBack(segment: Segment, tested: TableSchema): Segment {
  const back = new Set(droppedIn(segment).filter((name) => tested.field(name)));
  return {
    ...segment,
    mapping: segment.mapping!.flatMap(({ from, to }) =>
      back.has(from) ? [] : { from, to: back.has(to!) ? null : to },
    ),
  };
}

/** By their names in the file. */
async function dictionaryColumns(
  { call, segment, file }: Omit<Sighting, "picks">,
  isWanted: (name: string) => boolean,
): Promise<[string, Column][]> {
  const fields = segment.schema.fields.filter((field) => hasDictionary(field) && isWanted(field.name));
  if (fields.length === 0) return [];
  const { columns } = await readSegment(call, unmapped(segment), segment.schema.withFields(fields), { file });
  return fields.map(({ name }, at) => [name, columns[at]!]);
}

async function passing(pace: Pace, predicate: Predicate, schema: TableSchema, batch: Batch): Promise<Int32Array> {
  const picks = new Int32Array(batch.rows);
  let count = 0;
  await pace.inParts(batch.rows, predicate.costPerRow + COST.key, (start, end) => {
    count += predicate.pick(inputsOfBatch(schema, sliceBatch(batch, start, end)), start, picks.subarray(count));
  });
  return picks.slice(0, count);
}
