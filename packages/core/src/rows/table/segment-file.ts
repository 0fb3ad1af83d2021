// A segment's file: its pieces, which of them some columns need, and their checksums, which tie each to its place.
import { type DataType, Type } from "apache-arrow";
import { DamagedObject } from "../../base/errors.ts";
import type { Allocate } from "../../base/memory.ts";
import { COST, type Pace } from "../../base/pace.ts";
import type { ByteRange } from "../../storage/object-store.ts";
import { checksum } from "../codec/checksum.ts";
import type { TableSchema } from "../codec/table-schema.ts";
import { containsType, isView, layoutOf } from "../columns/types.ts";
import type { TableContext, TableFiles } from "./context.ts";
import { positionIn } from "./mapping.ts";
import type { Segment } from "./nodes.ts";

/** A segment up to this size is always fetched whole. */
export const WHOLE_READ_BYTES = 32 * 1024;
const MAX_REQUESTS = 8;

/** Where a segment's bytes are. */
export interface SegmentFile {
  readonly key: string;
  read(range: ByteRange, into?: Uint8Array): Promise<Uint8Array>;
}

/** What it takes to decode a segment. */
export type StoredSegment = Pick<
  Segment,
  "schema" | "mapping" | "rows" | "bytes" | "rawBytes" | "first" | "last" | "pieceEnds" | "checksums" | "layout"
>;

export interface Pieces {
  /** By column. */
  readonly dictionaryPieces: ReadonlyMap<number, number>;
  /** The columns follow it. */
  readonly headerPiece: number;
}

const dictionaryColumns = new WeakMap<TableSchema, readonly number[]>();

export function dataFile({ files }: TableContext, name: string): SegmentFile {
  return fileAt(files, files.keyOf("data", name));
}

export function fileAt(files: TableFiles, key: string): SegmentFile {
  return { key, read: (range, into) => files.read(key, range, into) };
}

/** The whole file, checked. */
export async function readSegmentFile(
  file: SegmentFile,
  segment: Segment,
  pace: Pace,
  allocate?: Allocate,
): Promise<Uint8Array> {
  const range = wholeRange(segment);
  const bytes = await file.read(range, allocate?.(range.length));
  await checkWhole(file.key, segment, bytes, pace);
  return bytes;
}

export async function checkWhole(key: string, segment: StoredSegment, bytes: Uint8Array, pace: Pace): Promise<void> {
  if (bytes.length !== segment.bytes)
    throw new DamagedObject(key, `is not the ${segment.bytes} bytes long that it should be`);
  for (const piece of segment.pieceEnds.keys()) {
    if (isPaced(segment)) await pace.before(pieceCost(segment, piece));
    checkedPiece(key, segment, piece, bytes, 0);
  }
}

/** Whether the event loop should turn between its pieces. A small file is done sooner than it could be paced. */
export function isPaced({ bytes }: StoredSegment): boolean {
  return bytes > WHOLE_READ_BYTES;
}

export function pieceCost({ pieceEnds }: StoredSegment, piece: number): number {
  return (pieceEnds[piece]! - (pieceEnds[piece - 1] ?? 0)) * COST.byte + 4 * COST.value;
}

/** `bytes` are those of the file from `offset` on. */
export function checkedPiece(
  key: string,
  { pieceEnds, checksums }: StoredSegment,
  piece: number,
  bytes: Uint8Array,
  offset: number,
): Uint8Array {
  const end = pieceEnds[piece]! - offset;
  if (end > bytes.length) throw new DamagedObject(key, "is cut short");
  const part = bytes.subarray((pieceEnds[piece - 1] ?? 0) - offset, end);
  if (checksum(part) !== checksums[piece]) throw new DamagedObject(key, "fails its checksum");
  return part;
}

export function isPacked({ layout }: Pick<Segment, "layout">, position: number): boolean {
  return layout?.packed.includes(position) ?? false;
}

/** Whether a column of this type is one array: a bitmap, perhaps offsets, and values. */
export function isFlat(type: DataType): boolean {
  const layout = layoutOf(type);
  return layout === "fixed" || (layout === "bytes" && !isView(type));
}

export function piecesOf(segment: Pick<Segment, "schema" | "layout">): Pieces {
  const { schema } = segment;
  if (!dictionaryColumns.has(schema)) {
    const positions = [...schema.fields.keys()].filter((at) => containsType(schema.fields[at]!.type, Type.Dictionary));
    dictionaryColumns.set(schema, positions);
  }
  const withPiece = dictionaryColumns.get(schema)!.filter((position) => !isPacked(segment, position));
  return {
    dictionaryPieces: new Map(withPiece.map((position, at) => [position, 1 + at])),
    headerPiece: 1 + withPiece.length,
  };
}

/** The requests that fetch some columns, less the pieces within `held`. A gap of up to `requestBytes` is fetched too. */
export function rangesFor(
  segment: Segment,
  names: readonly string[],
  requestBytes: number,
  held: readonly ByteRange[] = [],
): ByteRange[] {
  const { schema, pieceEnds } = segment;
  const positions = positionsOf(segment, names);
  if (positions.length === 0) return [];
  if (held.length === 0 && (positions.length === schema.fields.length || segment.bytes <= WHOLE_READ_BYTES))
    return [wholeRange(segment)];
  const ranges = piecesFor(segment, names)
    .map((piece) => ({ offset: startOf(segment, piece), length: pieceEnds[piece]! - startOf(segment, piece) }))
    .filter((range) => range.length > 0 && !held.some((other) => contains(other, range)));
  return joinNear(ranges, requestBytes);
}

/** The pieces that some columns are decoded from, ascending. */
export function piecesFor(segment: Segment, names: readonly string[]): number[] {
  const { schema } = segment;
  const positions = positionsOf(segment, names);
  const { dictionaryPieces, headerPiece } = piecesOf(segment);
  const needsHeader = positions.some(
    (at) => !segment.layout || !(isFlat(schema.fields[at]!.type) || isPacked(segment, at)),
  );
  const pieces = [
    ...positions.flatMap((position) => dictionaryPieces.get(position) ?? []),
    ...(needsHeader ? [headerPiece] : []),
    ...positions.map((position) => headerPiece + 1 + position),
  ];
  return pieces.sort((a, b) => a - b);
}

function positionsOf(segment: Segment, names: readonly string[]): number[] {
  return [...new Set(names.flatMap((name) => positionIn(segment, name) ?? []))];
}

export function startOf({ pieceEnds }: StoredSegment, piece: number): number {
  return pieceEnds[piece - 1] ?? 0;
}

function contains(outer: ByteRange, inner: ByteRange): boolean {
  return outer.offset <= inner.offset && endOf(inner) <= endOf(outer);
}

/** Asking for a byte too many shows whether the file has grown. */
function wholeRange({ bytes }: StoredSegment): ByteRange {
  return { offset: 0, length: bytes + 1 };
}

export function endOf({ offset, length }: ByteRange): number {
  return offset + length;
}

/** Joins ascending ranges into a few requests, which it separates only at the widest gaps. */
export function joinNear(ranges: readonly ByteRange[], requestBytes: number): ByteRange[] {
  if (ranges.length === 0) return [];
  const gapBefore = (at: number): number => ranges[at]!.offset - endOf(ranges[at - 1]!);
  const cuts = [...ranges.keys()]
    .filter((at) => at > 0 && gapBefore(at) > requestBytes)
    .sort((a, b) => gapBefore(b) - gapBefore(a))
    .slice(0, MAX_REQUESTS - 1)
    .sort((a, b) => a - b);
  return [0, ...cuts].map((start, at) => {
    const { offset } = ranges[start]!;
    return { offset, length: endOf(ranges[(cuts[at] ?? ranges.length) - 1]!) - offset };
  });
}
