import { groupBy } from "../../base/lists.ts";
import { inherited, isInherited } from "../../storage/keys.ts";
import type { Compression } from "../codec/compression/compression.ts";
import type { Encoding } from "../codec/packed/layout.ts";
import { decoding, type Places, RecordKind } from "../codec/record/record.ts";
import {
  binary,
  float64s,
  int,
  list,
  nullable,
  oneOf,
  type Shaped,
  type Struct,
  since,
  struct,
  text,
  uint32s,
  wideInt,
} from "../codec/record/shapes.ts";
import type { SchemaCache } from "../codec/schema-cache.ts";
import type { TableSchema } from "../codec/table-schema.ts";
import { expect } from "../columns/buffers.ts";
import type { TableContext } from "./context.ts";
import { remapped } from "./mapping.ts";
import { BUFFERS_EACH, isSegment, type Node, type Root, type Segment, segmentCount } from "./nodes.ts";
import { piecesOf } from "./segment-file.ts";

const SEGMENT = struct({
  /** A position in the page's `schemas`. */
  schema: int,
  rawBytes: int,
  pieceEnds: uint32s,
  checksums: uint32s,
  nulls: uint32s,
  nans: uint32s,
  min: float64s,
  max: float64s,
  digest: nullable(text),
});

/** The columns that an index page and a staged chunk's head have in common. */
export const NODE_LIST = {
  /** Arrow schema messages. In a root page or a chunk, the first is that of the whole table. */
  schemas: list(binary),
  children: list(
    struct({
      name: text,
      height: int,
      segments: int,
      rows: int,
      bytes: int,
      first: wideInt,
      last: wideInt,
      segment: nullable(SEGMENT),
    }),
  ),
};
/** The last column of both, from format 2 on: one item for each child. */
export const LAYOUTS = {
  layouts: since(
    2,
    list(
      nullable(
        struct({
          encoding: oneOf<Encoding>("plain", "packed"),
          compression: oneOf<Compression>("lz4", "zstd", "none"),
          packed: uint32s,
          buffers: uint32s,
        }),
      ),
    ),
    [],
  ),
};
type NodeList = Struct<typeof NODE_LIST & typeof LAYOUTS>;

const RULE = struct({ kind: oneOf("key", "notNull", "check"), columns: list(text), name: text, condition: text });

const ROOT = struct({
  index: nullable(text),
  metadata: text,
  lineage: since(2, list(struct({ name: text, origin: text })), []),
  rules: since(3, list(RULE), []),
});

/** Each mapping once, with the positions of the children that have it. */
const MAPPINGS = list(struct({ children: list(int), mapping: list(struct({ from: text, to: nullable(text) })) }));

const PAGE = new RecordKind(
  "index page",
  struct({ ...NODE_LIST, root: nullable(ROOT), ...LAYOUTS, mappings: since(2, MAPPINGS, []) }),
);

export function packNodes(nodes: readonly Node[], tableSchema?: TableSchema): NodeList {
  const schemas = tableSchema ? [tableSchema] : [];
  const positionOf = (schema: TableSchema): number => {
    const known = schemas.findIndex((other) => other.equals(schema));
    return known >= 0 ? known : schemas.push(schema) - 1;
  };
  const children = nodes.map((node) => ({
    ...node,
    segments: segmentCount(node),
    segment: isSegment(node) ? { ...node, schema: positionOf(node.schema) } : null,
  }));
  const layouts = nodes.map((node) => (isSegment(node) ? node.layout : null));
  return { children, schemas: schemas.map(({ bytes }) => bytes), layouts };
}

/** Throws `Malformed`. */
export function unpackNodes(stored: NodeList, cache: SchemaCache): { schemas: TableSchema[]; nodes: Node[] } {
  const schemas = stored.schemas.map((bytes) => cache.decode(bytes));
  const nodes = stored.children.map(({ segment, ...link }, position): Node => {
    const hasItsHeight = segment ? link.height === 0 : link.height > 0;
    expect(link.rows > 0 && hasItsHeight, "a node is empty or has an impossible height");
    if (!segment) return link;
    const schema = schemas[segment.schema];
    expect(schema, "a segment has no schema");
    const perColumn = [segment.nulls, segment.nans, segment.min, segment.max];
    const fits = perColumn.every(({ length }) => length === schema.fields.length);
    expect(fits, "a segment's statistics do not fit its schema");
    const node = { ...link, ...segment, height: 0 as const, schema, layout: stored.layouts[position] ?? null };
    checkPieces(node);
    return node;
  });
  return { schemas, nodes };
}

function checkPieces(segment: Segment): void {
  const { pieceEnds, checksums, layout } = segment;
  const columns = segment.schema.fields.length;
  expect(
    !layout || (layout.buffers.length === columns * BUFFERS_EACH && layout.packed.every((at) => at < columns)),
    "a segment's layout does not fit its schema",
  );
  const addsUp = pieceEnds.at(-1) === segment.bytes && checksums.length === pieceEnds.length;
  expect(addsUp, "a segment's pieces do not add up");
  expect(pieceEnds.length === piecesOf(segment).headerPiece + columns + 2, "a segment's pieces do not fit its schema");
}

export function encodePage(
  call: TableContext,
  name: string,
  children: readonly Node[],
  root?: Omit<Root, "children">,
): Uint8Array {
  return PAGE.encode(call.files.places, call.files.keyOf("index", name), {
    ...packNodes(children, root?.schema),
    root: root ? { ...root, lineage: root.lineage ?? [] } : null,
    mappings: packMappings(children),
  });
}

function packMappings(nodes: readonly Node[]): Shaped<typeof MAPPINGS> {
  const mapped = [...nodes.keys()].filter((at) => nodes[at]!.mapping);
  const groups = groupBy(mapped, (at) => JSON.stringify(nodes[at]!.mapping));
  return [...groups.values()].map((children) => ({ children, mapping: nodes[children[0]!]!.mapping! }));
}

function withMappings(nodes: Node[], mappings: Shaped<typeof MAPPINGS>): Node[] {
  for (const { children, mapping } of mappings) {
    for (const at of children) {
      expect(nodes[at], "a mapping is of no child");
      nodes[at] = { ...nodes[at], mapping };
    }
  }
  return nodes;
}

/** Throws unless the bytes are a page that belongs under the key. */
export function checkPage(places: Places, key: string, bytes: Uint8Array): void {
  PAGE.decode(places, key, bytes);
}

/** The children of a page below the root, with the link's mapping applied to their own. */
export async function readPage(
  call: TableContext,
  link: Pick<Node, "name" | "height" | "mapping">,
): Promise<readonly Node[]> {
  const page = call.pages?.get(link.name) ?? fetchPage(call, link);
  call.pages?.set(link.name, page);
  return remapped(await page, link.mapping);
}

async function fetchPage(call: TableContext, link: Pick<Node, "name" | "height">): Promise<Node[]> {
  const key = call.files.keyOf("index", link.name);
  const page = await loadPage(call, key);
  return decoding(key, () => {
    const { nodes } = unpackNodes(page, call.schemas);
    const isLower = nodes.every(({ height }) => height < link.height);
    expect(isLower, "a page is no lower than its parent");
    return asChildrenOf(link.name, withMappings(nodes, page.mappings));
  });
}

/** The cache gets only a page that has passed its checks. */
async function loadPage({ cache, files }: TableContext, key: string): Promise<ReturnType<typeof PAGE.decode>> {
  const entry = { kind: "summary", name: files.places.place(key) } as const;
  const kept = cache && (await cache.get(entry));
  const bytes = kept ?? (await files.read(key));
  const page = PAGE.decode(files.places, key, bytes);
  if (cache && !kept) await cache.put(entry, bytes);
  return page;
}

/** `copy` is the ref's copy of the page, if it has one. */
export async function readRoot(call: TableContext, name: string, copy?: Uint8Array | null): Promise<Root> {
  const key = call.files.keyOf("index", name);
  const page = copy ? PAGE.decode(call.files.places, key, copy) : await loadPage(call, key);
  return decoding(key, () => {
    const { schemas, nodes } = unpackNodes(page, call.schemas);
    expect(page.root && schemas[0], "it is not a root page");
    expect(page.root.index === null || schemas[0].field(page.root.index), "its index is not a column");
    return { ...page.root, schema: schemas[0], children: asChildrenOf(name, withMappings(nodes, page.mappings)) };
  });
}

/** All that lies below an inherited page is the main line's too. */
function asChildrenOf(page: string, nodes: Node[]): Node[] {
  return isInherited(page) ? nodes.map((node) => ({ ...node, name: inherited(node.name) })) : nodes;
}
