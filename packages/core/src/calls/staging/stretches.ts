// Staged chunks as sorted stretches of rows under one schema, ready to be put in order.
import { mapLimited, prefetch } from "../../base/async/fan-out.ts";
import { FirnError } from "../../base/errors.ts";
import { say } from "../../base/hints.ts";
import { compare } from "../../base/lists.ts";
import { quote } from "../../base/wording.ts";
import type { Batch } from "../../rows/columns/column.ts";
import { sameType } from "../../rows/columns/types.ts";
import { project } from "../../rows/compute/query.ts";
import { readSegment } from "../../rows/scan/read-segment.ts";
import type { SortedRun } from "../../rows/splice/merge-runs.ts";
import { reconcile } from "../../rows/splice/reconcile.ts";
import { sortBatches } from "../../rows/splice/sort.ts";
import type { Segment } from "../../rows/table/nodes.ts";
import {
  checkIndexColumn,
  firstDescent,
  indexType,
  keysOf,
  refuseNullKeys,
  type TableShape,
} from "../../rows/table/row-index.ts";
import type { SegmentFile } from "../../rows/table/segment-file.ts";
import { chooseIndex, extendedBy, type Target } from "../input/intake.ts";
import type { SymbolCall } from "../library-call.ts";
import type { Chunk } from "./chunk.ts";

export interface ChunkPart {
  readonly segment: Segment;
  readonly file: SegmentFile;
}

/** Parts whose rows ascend, once each is sorted if it says so. */
export interface Stretch {
  /** Names it in messages. */
  readonly chunkId: string;
  readonly parts: readonly ChunkPart[];
  /** The least and greatest index value. */
  readonly first: bigint;
  readonly last: bigint;
  /** Set for a part of a chunk whose rows are out of order. */
  readonly unsorted: boolean;
}

/** The schema and index that the chunks have together, on top of the stored table or in its place. */
export function shapeOf(call: SymbolCall, all: readonly Chunk[], { mode, stored }: Target): TableShape {
  const chunks = all.filter(({ schema }) => schema.fields.length > 0);
  // Types that a caller chose come before types that were inferred.
  const model = chunks.find(({ inferred }) => !inferred) ?? chunks[0] ?? all[0]!;
  const declared = [...new Set(chunks.flatMap(({ index }) => index ?? []))];
  if (declared.length > 1)
    throw new FirnError("E_SCHEMA", `Its chunks have different indexes: ${declared.map(quote).join(" and ")}.`);
  const extended = extendedBy({ mode, stored }, model.schema, declared[0]);
  const index = chooseIndex(declared[0], model.schema, stored, Boolean(extended));
  let schema = extended?.schema ?? model.schema;
  for (const chunk of chunks) {
    schema = inChunk(chunk.id, () =>
      reconcile({ schema, index }, chunk.schema, { dynamic: call.config.dynamicSchema, inferred: chunk.inferred }),
    );
  }
  if (index !== null) checkIndexColumn(schema, index);
  return { schema, index };
}

/** One stretch for each chunk, in the same order; or one for each part of a chunk whose rows are out of order. */
export async function stretchesOf(call: SymbolCall, shape: TableShape, chunks: readonly Chunk[]): Promise<Stretch[]> {
  const stretches = await mapLimited(chunks, 8, async (chunk): Promise<Stretch[]> => {
    const parts: Stretch[] = [];
    for (const segment of chunk.segments)
      parts.push(await survey(call, shape, chunk, { segment, file: chunk.fileOf(segment) }));
    if (parts.length === 0) return [];
    if (parts.some(({ unsorted, first }, at) => unsorted || first < (parts[at - 1]?.last ?? first)))
      return parts.map((part) => ({ ...part, unsorted: true }));
    return [{ ...parts[0]!, last: parts.at(-1)!.last, parts: parts.flatMap((part) => part.parts) }];
  });
  return stretches.flat();
}

export function byIndex(stretches: readonly Stretch[]): Stretch[] {
  return stretches.toSorted((a, b) => compare(a.first, b.first) || compare(a.last, b.last));
}

/** The rows of stretches, one after another. It fetches up to `maxBytes` ahead. */
export async function* rowsOf(
  call: SymbolCall,
  shape: TableShape,
  stretches: readonly Stretch[],
  maxBytes: number,
): AsyncGenerator<Batch> {
  const parts = stretches.flatMap(({ parts, unsorted }) => parts.map((part) => ({ ...part, unsorted })));
  const read = async ({ segment, file, unsorted }: (typeof parts)[number]): Promise<Batch[]> => {
    const batch = await readSegment(call, segment, shape.schema, { file });
    return unsorted ? sortBatches(shape, [batch], call.pace) : [batch];
  };
  for await (const batches of prefetch(parts, maxBytes, ({ segment }) => segment.rawBytes, read)) yield* batches;
}

export function runOf(call: SymbolCall, shape: TableShape, stretch: Stretch): SortedRun {
  return { first: stretch.first, open: () => rowsOf(call, shape, [stretch], 0) };
}

/** A chunk that was staged without the index, or with it in another unit, must be read to learn where its rows lie. */
async function survey(call: SymbolCall, shape: TableShape, chunk: Chunk, part: ChunkPart): Promise<Stretch> {
  const known = {
    chunkId: chunk.id,
    parts: [part],
    first: part.segment.first,
    last: part.segment.last,
    unsorted: false,
  };
  if (shape.index === null || (chunk.index === shape.index && sameType(indexType(chunk), indexType(shape))))
    return known;
  const indexOnly = { schema: project(shape, []), index: shape.index };
  const batch = await readSegment(call, part.segment, indexOnly.schema, { file: part.file });
  inChunk(chunk.id, () => refuseNullKeys(indexOnly.index, batch.columns[0]!));
  const keys = keysOf(indexOnly, batch);
  const unsorted = firstDescent(keys) >= 0;
  const sorted = unsorted ? keys.slice().sort() : keys;
  return { ...known, first: sorted[0]!, last: sorted.at(-1)!, unsorted };
}

function inChunk<T>(id: string, check: () => T): T {
  try {
    return check();
  } catch (error) {
    if (!(error instanceof FirnError)) throw error;
    throw error.withMessage(say`Chunk ${id} does not fit. ${error.phrase} The chunks stay staged.`);
  }
}
