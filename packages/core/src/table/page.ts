// An index page as it is stored.
import type { LibraryCall, SymbolCall } from "../call.ts";
import { decoding, RecordKind } from "../codec/record.ts";
import type { SchemaCache } from "../codec/schema-cache.ts";
import { binary, float64s, int, list, nullable, type Shaped, struct, text, uint32s, wideInt } from "../codec/shapes.ts";
import type { TableSchema } from "../codec/table-schema.ts";
import { expect } from "../columns/buffers.ts";
import { symbolKey } from "../storage/keys.ts";
import { isSegment, type Node, type Root, segmentCount } from "./nodes.ts";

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
type NodeList = { [K in keyof typeof NODE_LIST]: Shaped<(typeof NODE_LIST)[K]> };

const PAGE = new RecordKind(
  "index page",
  struct({ ...NODE_LIST, root: nullable(struct({ index: nullable(text), metadata: text })) }),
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
  return { children, schemas: schemas.map(({ bytes }) => bytes) };
}

/** Throws `Malformed`. */
export function unpackNodes(stored: NodeList, cache: SchemaCache): { schemas: TableSchema[]; nodes: Node[] } {
  const schemas = stored.schemas.map((bytes) => cache.decode(bytes));
  const nodes = stored.children.map(({ segment, ...link }): Node => {
    expect(
      link.rows > 0 && (segment ? link.height === 0 : link.height > 0),
      "a node is empty or has an impossible height",
    );
    if (!segment) return link;
    const schema = schemas[segment.schema];
    expect(schema, "a segment has no schema");
    const perColumn = [segment.nulls, segment.nans, segment.min, segment.max];
    expect(
      perColumn.every(({ length }) => length === schema.fields.length),
      "a segment's statistics do not fit its schema",
    );
    expect(
      segment.pieceEnds.at(-1) === link.bytes && segment.checksums.length === segment.pieceEnds.length,
      "a segment's pieces do not add up",
    );
    return { ...link, ...segment, height: 0, schema };
  });
  return { schemas, nodes };
}

export function encodePage(
  call: SymbolCall,
  name: string,
  children: readonly Node[],
  root?: Omit<Root, "children">,
): Uint8Array {
  return PAGE.encode(call.objects, symbolKey("index", call.symbol, name), {
    ...packNodes(children, root?.schema),
    root: root ?? null,
  });
}

/** Throws unless the bytes are a page that belongs under the key. */
export function checkPage({ objects }: LibraryCall, key: string, bytes: Uint8Array): void {
  PAGE.decode(objects, key, bytes);
}

/** The children of a page below the root. */
export async function readPage(call: SymbolCall, link: Pick<Node, "name" | "height">): Promise<Node[]> {
  const key = symbolKey("index", call.symbol, link.name);
  const page = PAGE.decode(call.objects, key, await call.objects.require(key));
  return decoding(key, () => {
    const { nodes } = unpackNodes(page, call.schemas);
    expect(
      nodes.every(({ height }) => height < link.height),
      "a page is no lower than its parent",
    );
    return nodes;
  });
}

/** `copy` is the ref's copy of the page, if it has one. */
export async function readRoot(call: SymbolCall, name: string, copy?: Uint8Array | null): Promise<Root> {
  const key = symbolKey("index", call.symbol, name);
  const page = PAGE.decode(call.objects, key, copy ?? (await call.objects.require(key)));
  return decoding(key, () => {
    const { schemas, nodes } = unpackNodes(page, call.schemas);
    expect(page.root && schemas[0], "it is not a root page");
    expect(page.root.index === null || schemas[0].field(page.root.index), "its index is not a column");
    return { ...page.root, schema: schemas[0], children: nodes };
  });
}
