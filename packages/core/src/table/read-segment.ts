// Fetches and decodes some columns of a segment. Every byte that is used has passed a checksum from the index,
// which ties it to its place.
import { type DataType, Type } from "apache-arrow";
import { all } from "../async/fan-out.ts";
import { COST } from "../async/pace.ts";
import type { SymbolCall } from "../call.ts";
import { BatchDecoder, dictionaryTypes, openDictionary } from "../codec/batch-decoder.ts";
import { checksum } from "../codec/checksum.ts";
import { bodyOf, readBatchMessage, readMessage } from "../codec/messages.ts";
import { asDamage } from "../codec/record.ts";
import type { TableSchema } from "../codec/table-schema.ts";
import { expect } from "../columns/buffers.ts";
import { inColumn } from "../columns/build.ts";
import { castColumn } from "../columns/cast.ts";
import { type Batch, type Column, nullColumn } from "../columns/column.ts";
import { containsType } from "../columns/types.ts";
import { DamagedObject } from "../errors.ts";
import { type Allocate, fresh, type Lease } from "../memory.ts";
import { symbolKey } from "../storage/keys.ts";
import type { ByteRange } from "../storage/object-store.ts";
import type { Segment } from "./nodes.ts";

/** Fetching a gap this small costs less than another request. */
const JOINED_GAP_BYTES = 32 * 1024;
/** A segment up to this size is always fetched whole. */
export const WHOLE_READ_BYTES = JOINED_GAP_BYTES;
const MAX_REQUESTS = 8;

/** Where a segment's bytes are. */
export interface SegmentFile {
  readonly key: string;
  read(range: ByteRange, into?: Uint8Array): Promise<Uint8Array>;
}

export function dataFile(
  { objects, symbol }: SymbolCall,
  name: string,
  folder: "data" | "append" = "data",
): SegmentFile {
  const key = symbolKey(folder, symbol, name);
  return { key, read: (range, into) => objects.require(key, range, into) };
}

export interface SegmentOptions {
  readonly file?: SegmentFile;
  /** The rows lie in its memory, and last only until it is released. Dictionaries never do. */
  readonly lease?: Lease | undefined;
}

/** The segment's rows under `schema`: its columns, in its order and with its types. */
export async function readSegment(
  call: SymbolCall,
  segment: Segment,
  schema: TableSchema,
  { file = dataFile(call, segment.name), lease }: SegmentOptions = {},
): Promise<Batch> {
  const positions = schema.names.map((name) => segment.schema.find(name));
  const stored = await readColumns(
    call,
    file,
    segment,
    positions.filter((position) => position !== undefined),
    lease,
  );
  const columns = schema.fields.map(({ name, type }, at) => {
    const column = stored.get(positions[at] ?? -1);
    return column ? inColumn(name, () => castColumn(column, type)) : nullColumn(type, segment.rows);
  });
  return { rows: segment.rows, columns };
}

/** The whole file, checked. */
export async function readSegmentFile(file: SegmentFile, segment: Segment, allocate?: Allocate): Promise<Uint8Array> {
  // Asking for a byte too many shows whether the file has grown.
  const bytes = await file.read({ offset: 0, length: segment.bytes + 1 }, allocate?.(segment.bytes + 1));
  if (bytes.length !== segment.bytes)
    throw new DamagedObject(file.key, `is not the ${segment.bytes} bytes long that it should be`);
  for (const piece of segment.pieceEnds.keys()) checkedPiece(file, segment, piece, bytes, 0);
  return bytes;
}

async function readColumns(
  { pool, pace }: SymbolCall,
  file: SegmentFile,
  segment: Segment,
  positions: readonly number[],
  lease: Lease | undefined,
): Promise<Map<number, Column>> {
  if (positions.length === 0) return new Map();
  const { types, dictionaryPieces, headerPiece } = piecesOf(segment.schema);
  const dictionaries = positions.flatMap((position) => dictionaryPieces.get(position) ?? []);
  const wanted = [...dictionaries, headerPiece, ...positions.map((position) => headerPiece + 1 + position)];
  try {
    expect(segment.pieceEnds.length === headerPiece + types.length + 2, "its pieces do not fit its schema");
    // With a lease, everything lies in its memory. Without one the result is the caller's: plain bytes can be that as they
    // arrive, but a compressed segment is fetched into scratch memory, from which even its plain buffers must be copied.
    const scratch = lease === undefined && segment.bytes < segment.rawBytes ? pool.lease() : undefined;
    const isWhole = positions.length === types.length;
    const piece = await fetchPieces(file, segment, isWhole ? undefined : wanted, (lease ?? scratch)?.allocate);
    await pace.before((segment.rawBytes * COST.byte * positions.length) / types.length);
    const options = {
      dictionaries: await readDictionaries(dictionaries.map(piece), types),
      allocate: lease?.allocate ?? fresh,
      copies: scratch !== undefined,
    };
    const { header, version } = readBatchMessage(piece(headerPiece), 0);
    const decoder = new BatchDecoder(header, types, version);
    expect(decoder.rows === segment.rows, "it has another number of rows than its index says");
    const columns = await all(
      positions.map((position) => {
        const offset = segment.pieceEnds[headerPiece + position]! - segment.pieceEnds[headerPiece]!;
        return decoder.column(position, { bytes: piece(headerPiece + 1 + position), offset }, options);
      }),
    );
    scratch?.release();
    return new Map(positions.map((position, at) => [position, columns[at]!]));
  } catch (error) {
    throw asDamage(file.key, error);
  }
}

async function readDictionaries(
  pieces: readonly Uint8Array[],
  types: readonly DataType[],
): Promise<Map<number, Column>> {
  const dictionaries = new Map<number, Column>();
  if (pieces.length === 0) return dictionaries;
  const valueTypes = dictionaryTypes(types);
  for (const bytes of pieces) {
    for (let at = 0; at < bytes.length; ) {
      const message = readMessage(bytes, at);
      expect(message, "a dictionary is not where it should be");
      const { id, decoder } = openDictionary(message.header, valueTypes, message.version);
      dictionaries.set(
        id,
        await decoder.column(0, { bytes: bodyOf(bytes, message), offset: 0 }, { dictionaries, copies: true }),
      );
      at = message.end;
    }
  }
  return dictionaries;
}

interface Pieces {
  readonly types: readonly DataType[];
  /** By column. */
  readonly dictionaryPieces: ReadonlyMap<number, number>;
  /** The columns follow it. */
  readonly headerPiece: number;
}

const piecesBySchema = new WeakMap<TableSchema, Pieces>();

function piecesOf(schema: TableSchema): Pieces {
  if (!piecesBySchema.has(schema)) {
    const types = schema.fields.map((field) => field.type);
    const withDictionaries = [...types.keys()].filter((position) => containsType(types[position]!, Type.Dictionary));
    const dictionaryPieces = new Map(withDictionaries.map((position, at) => [position, 1 + at]));
    piecesBySchema.set(schema, { types, dictionaryPieces, headerPiece: 1 + dictionaryPieces.size });
  }
  return piecesBySchema.get(schema)!;
}

/** With no list of pieces, fetches them all. */
async function fetchPieces(
  file: SegmentFile,
  segment: Segment,
  wanted: readonly number[] | undefined,
  allocate: Allocate | undefined,
): Promise<(piece: number) => Uint8Array> {
  const { pieceEnds } = segment;
  if (!wanted || segment.bytes <= WHOLE_READ_BYTES) {
    const bytes = await readSegmentFile(file, segment, allocate);
    return (piece) => bytes.subarray(pieceEnds[piece - 1], pieceEnds[piece]);
  }
  const filled = wanted.filter((piece) => pieceEnds[piece]! > pieceEnds[piece - 1]!).sort((a, b) => a - b);
  const fetched = new Map<number, Uint8Array>();
  await all(
    joinNear(filled, pieceEnds).map(async (group) => {
      const offset = pieceEnds[group[0]! - 1]!;
      const length = pieceEnds[group.at(-1)!]! - offset;
      const bytes = await file.read({ offset, length }, allocate?.(length));
      for (const piece of group) fetched.set(piece, checkedPiece(file, segment, piece, bytes, offset));
    }),
  );
  return (piece) => fetched.get(piece) ?? new Uint8Array(0);
}

/** Groups ascending pieces into requests, parting them only at the widest gaps. */
function joinNear(pieces: readonly number[], pieceEnds: Uint32Array): number[][] {
  const gapBefore = (at: number): number => pieceEnds[pieces[at]! - 1]! - pieceEnds[pieces[at - 1]!]!;
  const cuts = [...pieces.keys()]
    .filter((at) => at > 0 && gapBefore(at) > JOINED_GAP_BYTES)
    .sort((a, b) => gapBefore(b) - gapBefore(a))
    .slice(0, MAX_REQUESTS - 1)
    .sort((a, b) => a - b);
  return [0, ...cuts].map((start, at) => pieces.slice(start, cuts[at]));
}

function checkedPiece(
  file: SegmentFile,
  { pieceEnds, checksums }: Segment,
  piece: number,
  bytes: Uint8Array,
  offset: number,
): Uint8Array {
  const [start, end] = [(pieceEnds[piece - 1] ?? 0) - offset, pieceEnds[piece]! - offset];
  if (end > bytes.length) throw new DamagedObject(file.key, "is cut short");
  const part = bytes.subarray(start, end);
  if (checksum(part) !== checksums[piece]) throw new DamagedObject(file.key, "fails its checksum");
  return part;
}
