// The nodes of a version's index: segments of rows, and links to pages of further nodes.
import type { Tuning } from "../../base/runtime.ts";
import type { Compression } from "../codec/compression/compression.ts";
import type { Encoding } from "../codec/packed/layout.ts";
import type { TableSchema } from "../codec/table-schema.ts";
import type { TableShape } from "./row-index.ts";
import type { Statistics } from "./statistics.ts";

/** Sorted by `from`, a name that is used below a node. `to` is that column's name above it, or null if it has none. */
export type Mapping = readonly { readonly from: string; readonly to: string | null }[];

/** A column's `origin` stays the same when it is renamed. Only those that differ from the name are listed. */
export type Lineage = readonly { readonly name: string; readonly origin: string }[];

interface Extent {
  readonly name: string;
  /** Never 0. */
  readonly rows: number;
  /** Of the segments as they are stored. */
  readonly bytes: number;
  /** The first and last index value; 0 where there is no index. */
  readonly first: bigint;
  readonly last: bigint;
  /** Set if the table's columns have been altered since the node was written. Names that it leaves out are unchanged. */
  readonly mapping?: Mapping | undefined;
}

export interface Segment extends Extent, Statistics {
  readonly height: 0;
  /** The file's. It may lack columns of the version, or have narrower types, so find them with `positionIn`. */
  readonly schema: TableSchema;
  /** The memory that its rows take once decoded. */
  readonly rawBytes: number;
  /** The file is cut into pieces that can be fetched and checked alone: see `WrittenFile`. */
  readonly pieceEnds: Uint32Array;
  readonly checksums: Uint32Array;
  /** Of its rows, in a library that deduplicates. */
  readonly digest: string | null;
  /** Null in format 1, and for a small plain segment. */
  readonly layout: SegmentLayout | null;
}

/** What the file's own header says, so that a read of some columns need not fetch that. */
export interface SegmentLayout {
  /** That which it was written in. Even under `packed`, no column may have gained. */
  readonly encoding: Encoding;
  /** `none` unless a buffer of its record batch is compressed. */
  readonly compression: Compression;
  /** The positions of the packed columns, ascending. */
  readonly packed: Uint32Array;
  /** For each column, the stored lengths of its bitmap, its offsets and its values; zeros if it has other buffers. */
  readonly buffers: Uint32Array;
}

export const BUFFERS_EACH = 3;

/** By default. Packed rows are small, and larger segments take fewer requests. */
export const ROWS_PER_SEGMENT: Readonly<Record<Encoding, number>> = { plain: 100_000, packed: 262_144 };

export interface PageLink extends Extent {
  /** One more than its children's. */
  readonly height: number;
  readonly segments: number;
}

export type Node = Segment | PageLink;

/** What no row of a table may break. */
export interface Rule {
  readonly kind: "key" | "notNull" | "check";
  /** Those that it reads. A key also has the index, whether it names it or not. */
  readonly columns: readonly string[];
  /** These two are empty unless it is a check. */
  readonly name: string;
  readonly condition: string;
}

/** The top page of a version's index. Its children may have any heights. */
export interface Root extends TableShape {
  /** As JSON. */
  readonly metadata: string;
  readonly lineage?: Lineage | undefined;
  /** INVARIANT: every row below the page keeps them. */
  readonly rules: readonly Rule[];
  readonly children: readonly Node[];
}

export function isSegment(node: Node): node is Segment {
  return node.height === 0;
}

export function encodingOf({ layout }: Segment): Encoding {
  return layout?.encoding ?? "plain";
}

export function hasPackedColumn({ layout }: Segment): boolean {
  return layout !== null && layout.packed.length > 0;
}

export function segmentCount(node: Node): number {
  return isSegment(node) ? 1 : node.segments;
}

interface SegmentLimits {
  readonly config: { readonly rowsPerSegment: number };
  readonly tuning: Tuning;
}

/** A segment is small until it reaches half of either limit. Only small segments are merged. */
export function isSmall(node: Pick<Segment, "rows" | "rawBytes">, { config, tuning }: SegmentLimits): boolean {
  return node.rows * 2 < config.rowsPerSegment && node.rawBytes * 2 < tuning.segmentBytes;
}

/** The small segments at the end of a list. */
export function smallTail(nodes: readonly Node[], call: SegmentLimits): Segment[] {
  return nodes.slice(nodes.findLastIndex((node) => !isSegment(node) || !isSmall(node, call)) + 1) as Segment[];
}

/**
 * Whether most of its bytes are stored as they are. Packing leaves less of a column than compression does, so the same
 * raw columns make a smaller file there. A file under 1 MiB may be large for its rows because of its headers.
 */
export function isBarelySmaller({ bytes, rawBytes, layout }: Pick<Segment, "bytes" | "rawBytes" | "layout">): boolean {
  return bytes >= (layout?.encoding === "packed" ? 0.65 : 0.8) * rawBytes && bytes > 2 ** 20;
}
