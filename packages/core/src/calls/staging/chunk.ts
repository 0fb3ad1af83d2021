// Append-data: a staged chunk is a head, `append/<symbol>/<id>`, which makes it visible, and parts `<id>.<n>` beside it.

import { mapLimited } from "../../base/async/fan-out.ts";
import { MissingObject, messageOf } from "../../base/errors.ts";
import { option, say } from "../../base/hints.ts";
import { checkLimit } from "../../base/limits.ts";
import type { Random } from "../../base/runtime.ts";
import { decoding, RecordKind } from "../../rows/codec/record/record.ts";
import { binary, flag, int, nullable, since, struct, text } from "../../rows/codec/record/shapes.ts";
import { expect } from "../../rows/columns/buffers.ts";
import { isSegment, type Segment } from "../../rows/table/nodes.ts";
import { LAYOUTS, NODE_LIST, packNodes, unpackNodes } from "../../rows/table/page.ts";
import type { TableShape } from "../../rows/table/row-index.ts";
import { fileAt, type SegmentFile } from "../../rows/table/segment-file.ts";
import type { SwappedKey } from "../../storage/keys.ts";
import { splitSymbolKey, symbolKey, symbolPrefix } from "../../storage/keys.ts";
import type { ListedObject } from "../../storage/object-store.ts";
import type { Objects } from "../../storage/objects.ts";
import { swapKey } from "../../storage/swap.ts";
import type { SymbolCall } from "../library-call.ts";

/** `inline` holds the only segment of a small chunk, which then has no parts. `generation` counts how often `erase` has replaced the head. */
const FIELDS = {
  ...NODE_LIST,
  index: nullable(text),
  inferred: flag,
  inline: nullable(binary),
  ...LAYOUTS,
  generation: since(3, int, 0),
};
const HEAD = new RecordKind("chunk", struct(FIELDS));

const MARK = new RecordKind("suspect", struct({ id: text }));

export interface ChunkHead extends TableShape {
  /** Whether its types were inferred from JavaScript values, with no symbol to take them from. */
  readonly inferred: boolean;
  readonly segments: readonly Segment[];
}

export interface Chunk extends ChunkHead {
  readonly id: string;
  /** Those of its head. */
  readonly tag: string;
  readonly generation: number;
  readonly isInline: boolean;
  fileOf(segment: Segment): SegmentFile;
}

/** The objects of one chunk. Without a head, they are of a stage call that is under way, or that died. */
export interface ListedChunk {
  readonly id: string;
  readonly hasHead: boolean;
  /** Whether a `finalize` that `once` skipped has seen it, so that its rows may be stored already. */
  readonly isSuspect: boolean;
  readonly objects: readonly ListedObject[];
}

export function groupChunks(listed: readonly ListedObject[]): ListedChunk[] {
  const chunks = new Map<string, { id: string; hasHead: boolean; isSuspect: boolean; objects: ListedObject[] }>();
  for (const object of listed) {
    const [, id, part] =
      /^(\d{15}-[0-9a-f]{16})(\.\d+(?:-[0-9a-f]{16})?|\.suspect)?$/.exec(splitSymbolKey(object.key).name) ?? [];
    if (id === undefined) continue;
    const chunk = chunks.get(id) ?? { id, hasHead: false, isSuspect: false, objects: [] };
    chunk.hasHead ||= part === undefined;
    chunk.isSuspect ||= part === ".suspect";
    chunk.objects.push(object);
    chunks.set(id, chunk);
  }
  return [...chunks.keys()].sort().map((id) => chunks.get(id)!);
}

/** In the order that they were staged. */
export async function listChunks({ objects, symbol }: SymbolCall): Promise<ListedChunk[]> {
  return groupChunks(await objects.list(symbolPrefix("append", symbol)));
}

export function writeHead(
  { objects, symbol }: SymbolCall,
  id: string,
  head: ChunkHead,
  inline: Uint8Array | null,
): Promise<void> {
  const key = symbolKey("append", symbol, id);
  return objects.create(key, encodeHead(objects, key, head, inline, 0));
}

/** For `erase`. Gives whether the head was still as it had been read. */
export async function replaceHead(
  call: SymbolCall,
  old: Chunk,
  segments: readonly Segment[],
  inline: Uint8Array | null,
): Promise<boolean> {
  const key: string = symbolKey("append", call.symbol, old.id);
  const bytes = encodeHead(call.objects, key, { ...old, segments }, inline, old.generation + 1);
  return (await swapKey(call, key as SwappedKey, bytes, old.tag)) !== undefined;
}

/** The name of a part for the head that is to replace this one. */
export function nextPartName({ id, generation }: Chunk, random: Random): string {
  return `${id}.${generation + 1}-${random.id()}`;
}

/** The parts that no head will name again: those of this generation or an earlier one, which this head does not name. */
export function spentParts({ id, generation, segments }: Chunk, { objects }: ListedChunk): string[] {
  const named = new Set(segments.map(({ name }) => name));
  return objects.flatMap(({ key }) => {
    const { name } = splitSymbolKey(key);
    const [, number, random] = /^\.(\d+)(-.*)?$/.exec(name.slice(id.length)) ?? [];
    return number !== undefined && (!random || Number(number) <= generation) && !named.has(name) ? key : [];
  });
}

function encodeHead(
  objects: Objects,
  key: string,
  head: ChunkHead,
  inline: Uint8Array | null,
  generation: number,
): Uint8Array {
  const { segments, schema, index, inferred } = head;
  return HEAD.encode(objects, key, { ...packNodes(segments, schema), index, inferred, inline, generation });
}

/** The mark lies beside the chunk, and goes with it. It takes no commit, so it leaves an older library in its format. */
export function markSuspect({ objects, symbol }: SymbolCall, id: string): Promise<void> {
  const key = symbolKey("append", symbol, `${id}.suspect`);
  return objects.create(key, MARK.encode(objects, key, { id }));
}

export async function readChunks(call: SymbolCall, ids: readonly string[]): Promise<Chunk[]> {
  checkLimit("stagedChunks", ids.length, "staged chunks", say`Finalize them in turns, with ${option("ids")}.`);
  // Inline rows come with their head. They are kept while there is room, and fetched again if not.
  let room = call.tuning.bytesInFlight / 2;
  return mapLimited(ids, 32, async (id) => {
    const key = symbolKey("append", call.symbol, id);
    const fetchHead = async (expected?: string) => {
      const found = await call.objects.get(key);
      if (!found || found.tag !== (expected ?? found.tag)) throw new MissingObject(key);
      return { ...HEAD.decode(call.objects, key, found.bytes), tag: found.tag };
    };
    const head = await fetchHead();
    const { tag, generation } = head;
    const { schemas, nodes } = decoding(key, () => {
      const unpacked = unpackNodes(head, call.schemas);
      expect(unpacked.schemas[0] && unpacked.nodes.every(isSegment), "it does not list segments");
      return unpacked;
    });
    room -= head.inline?.length ?? 0;
    const isInline = head.inline !== null;
    const kept = room >= 0 ? head.inline : null;
    const inlineFile: SegmentFile = {
      key,
      read: async ({ offset, length }) =>
        (kept ?? (await fetchHead(tag)).inline ?? new Uint8Array(0)).subarray(offset, offset + length),
    };
    const fileOf = (segment: Segment): SegmentFile =>
      isInline ? inlineFile : fileAt(call.files, symbolKey("append", call.symbol, segment.name));
    return {
      id,
      tag,
      generation,
      isInline,
      schema: schemas[0]!,
      index: head.index,
      inferred: head.inferred,
      segments: (nodes as Segment[]).map(detach),
      fileOf,
    };
  });
}

/** Call it only once the log records the chunks as consumed. So a failure loses nothing, and a sweep finishes the job. */
export async function removeChunks(
  { objects, logger, symbol }: SymbolCall,
  chunks: readonly ListedChunk[],
): Promise<void> {
  await objects.delete(chunks.flatMap((chunk) => chunk.objects.map(({ key }) => key))).catch((error: unknown) => {
    logger.warn(`Consumed chunks of ${JSON.stringify(symbol)} are left for a sweep to remove: ${messageOf(error)}`);
  });
}

/** Its arrays are views, which would keep the whole head in memory. */
function detach(segment: Segment): Segment {
  const { pieceEnds, checksums, nulls, nans, min, max, layout } = segment;
  return {
    ...segment,
    pieceEnds: pieceEnds.slice(),
    checksums: checksums.slice(),
    nulls: nulls.slice(),
    nans: nans.slice(),
    min: min.slice(),
    max: max.slice(),
    layout: layout && { ...layout, packed: layout.packed.slice(), buffers: layout.buffers.slice() },
  };
}
