// One Parquet file for each segment: which of those that are there still serve, and writing the others.
import { createHash } from "node:crypto";
import { type ByteBudget, groupBy, mapLimited } from "@firn/core/base";
import type { SymbolCall } from "@firn/core/calls";
import { childTypes } from "@firn/core/columns";
import { idOf } from "@firn/core/stored";
import { allSegments, positionIn, type Root, readSegment, type Segment } from "@firn/core/table";
import { DataType, TimeUnit } from "apache-arrow";
import { type LakeField, lakeFieldsOf, type Nanoseconds, numbered } from "./fields.ts";
import type { TableFolder } from "./folder.ts";
import { dataFileOf } from "./parquet.ts";
import type { Contents, Layout, LiveFile, State } from "./state.ts";
import { columnsWithNan, statisticsFor } from "./statistics.ts";

const WIDTH = 8;
const DATA_FILE = /^data\/(\d+)-[0-9a-f]{24}\.parquet$/;

export interface Source {
  readonly call: SymbolCall;
  readonly root: Root;
  readonly nanoseconds: Nanoseconds;
  /** Shared by all the tables of a run. */
  readonly budget: ByteBudget;
}

/** `NaN` for a file that Firn did not write. */
export const epochOf = (path: string): number => Number(DATA_FILE.exec(path)?.[1]);

/** Writes the files that the table lacks. */
export async function contentsOf(source: Source, folder: TableFolder, state: State): Promise<Contents> {
  const { call, root, nanoseconds, budget } = source;
  const { fields, lastId } = numbered(lakeFieldsOf(root.schema.fields, nanoseconds), state.fields, state.lastFieldId);
  const spare = groupBy(
    state.files.filter(({ path }) => folder.has(path)),
    ({ segment }) => segment,
  );
  const [layouts, copies] = [new Map<string, number>(), new Map<string, number>()];
  const positionOf = (layout: Layout): number => {
    const text = JSON.stringify(layout);
    return layouts.get(text) ?? layouts.set(text, layouts.size).size - 1;
  };
  const fieldsText = JSON.stringify(fields);

  // The tasks start in order, and each chooses its file before it waits for anything.
  const files = await mapLimited(await allSegments(call, root.children), WIDTH, async (segment): Promise<LiveFile> => {
    const [id, wanted] = [idOf(segment.name), layoutOf(segment, fields, nanoseconds)];
    const kept = spare.get(id)?.pop();
    if (kept && serves(state.layouts[kept.layout]!, wanted))
      return { ...kept, layout: positionOf(state.layouts[kept.layout]!) };
    // A library that deduplicates can have one segment twice, but a table cannot have one file twice.
    const copy = copies.set(id, (copies.get(id) ?? 0) + 1).get(id);
    // The name follows from the contents, so a run finds the files of one that was killed.
    const hash = createHash("sha256")
      .update(fieldsText)
      .update(JSON.stringify([id, copy, wanted]))
      .digest("hex");
    const path = `data/${state.epoch + 1}-${hash.slice(0, 24)}.parquet`;
    return budget.holding(segment.rawBytes, call.signal, async () => {
      const bytes = await folder.ensure(path, () => bytesOf(source, segment, fields));
      const statistics = await statisticsFor(call, root, segment, fields);
      return { path, rows: segment.rows, bytes, segment: id, layout: positionOf(wanted), statistics };
    });
  });
  return {
    location: folder.location,
    fields,
    lastFieldId: lastId,
    layouts: [...layouts.keys()].map((text) => JSON.parse(text)),
    files,
  };
}

function layoutOf(segment: Segment, fields: readonly LakeField[], nanoseconds: Nanoseconds): Layout {
  const columns = fields.map(
    ({ id, name }) => [id, name, segment.schema.names[positionIn(segment, name) ?? -1] ?? null] as const,
  );
  return { columns, nanoseconds: segment.schema.fields.some(({ type }) => hasNanoseconds(type)) ? nanoseconds : null };
}

function hasNanoseconds(type: DataType): boolean {
  return DataType.isTimestamp(type) ? type.unit === TimeUnit.NANOSECOND : childTypes(type).some(hasNanoseconds);
}

/** Both formats read a column that a file lacks as null, and pass over one that the table has dropped. */
function serves(held: Layout, wanted: Layout): boolean {
  const byName = new Map(held.columns.map((column) => [column[1].toLowerCase(), column]));
  const hasColumn = ([id, name, source]: Layout["columns"][number]): boolean => {
    const found = byName.get(name.toLowerCase());
    return found ? found[0] === id && found[2] === source : source === null;
  };
  const hasTimes =
    held.nanoseconds === wanted.nanoseconds || (held.nanoseconds === "exact" && wanted.nanoseconds === "truncate");
  return hasTimes && wanted.columns.every(hasColumn);
}

async function bytesOf(
  { call, root, nanoseconds }: Source,
  segment: Segment,
  fields: readonly LakeField[],
): Promise<Uint8Array> {
  const hints = { index: root.index, unbounded: columnsWithNan(segment, fields) };
  const bytes = await dataFileOf(await readSegment(call, segment, root.schema), fields, nanoseconds, hints);
  call.advance({ rows: segment.rows, bytes: bytes.length });
  return bytes;
}
