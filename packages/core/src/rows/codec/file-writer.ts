// Writes an Arrow IPC file of one record batch, or a stream. apache-arrow's own writer gets the length of a compressed buffer wrong,
// truncates columns that overlap in memory, and compresses on the event loop.

import { DataType } from "apache-arrow";
import { all } from "../../base/async/fan-out.ts";
import { checkLimit } from "../../base/limits.ts";
import { type Allocate, fresh, type Workspace } from "../../base/memory.ts";
import { padded, toBuffers } from "../columns/buffers.ts";
import { asBuffer, type Batch, bytesOf, type Column, NO_BYTES } from "../columns/column.ts";
import { hasLargeOffsets, isView, layoutOf, widthOf } from "../columns/types.ts";
import { type Codec, compress } from "./compression/compression.ts";
import { encodeFooter, encodeHeader } from "./ipc-metadata.ts";
import { framed, MAGIC, withPadding } from "./messages.ts";
import { PACKED_STORAGE } from "./packed/storage.ts";

const NOT_COMPRESSED = int64(-1);

interface Body {
  readonly rows: number;
  /** The length and null count of each array. */
  readonly nodes: number[];
  readonly buffers: Uint8Array[];
  /** The positions of the buffers whose values are made of 8-byte words. */
  readonly ofWords: Set<number>;
  readonly variadicCounts: number[];
  /** The compressed form of the buffers that have one. */
  readonly compressed: Map<number, Uint8Array>;
  codec?: Codec;
  /** Of a dictionary. */
  entries?: Column;
}

/** A batch taken apart into buffers, still sharing their memory. */
export interface FileContent {
  readonly batch: Body;
  /** In the order of their ids. */
  readonly dictionaries: readonly Body[];
  /** For each column, how many buffers and how many dictionaries it and those before it have. */
  readonly columnEnds: readonly { buffers: number; dictionaries: number }[];
}

export interface WrittenFile {
  readonly bytes: Uint8Array;
  /**
   * Where each piece ends: the magic and schema; the dictionaries of each column that has some;
   * the batch's header; each column; the footer.
   */
  readonly pieceEnds: number[];
  /** The stored length of each of the batch's buffers. */
  readonly bufferLengths: readonly number[];
}

export function takeApart({ rows, columns }: Batch, allocate: Allocate = fresh): FileContent {
  const dictionaries: Body[] = [];
  const newBody = (length: number): Body => ({
    rows: length,
    nodes: [],
    buffers: [],
    ofWords: new Set(),
    variadicCounts: [],
    compressed: new Map(),
  });
  const add = (body: Body, column: Column): void => {
    body.nodes.push(column.length, column.nullCount);
    const buffers = column.type === PACKED_STORAGE ? [] : toBuffers(column, allocate);
    body.buffers.push(...buffers);
    if (layoutOf(column.type) === "fixed" && widthOf(column.type) % 8 === 0) body.ofWords.add(body.buffers.length - 1);
    if (hasLargeOffsets(column.type)) body.ofWords.add(body.buffers.length - buffers.length + 1);
    if (isView(column.type)) body.variadicCounts.push(buffers.length - 2);
    const own = DataType.isDictionary(column.type) ? newBody(column.children[0]!.length) : body;
    for (const child of column.children) add(own, child);
    if (own !== body) dictionaries.push({ ...own, entries: column.children[0]! });
  };
  const batch = newBody(rows);
  const columnEnds = columns.map((column) => {
    add(batch, column);
    return { buffers: batch.buffers.length, dictionaries: dictionaries.length };
  });
  return { batch, dictionaries, columnEnds };
}

/** Compresses each buffer where a sample shows that it pays. A message with no such buffer stays plain. */
export async function compressContent(
  content: FileContent,
  codec: Codec,
  minBytes: number,
  workspace: Workspace,
): Promise<void> {
  const work = [...content.dictionaries, content.batch].flatMap((body) =>
    [...body.buffers.entries()]
      .filter(([, buffer]) => buffer.length >= minBytes)
      .map(async ([position, buffer]) => {
        const compressed = await compress(codec, buffer, body.ofWords.has(position), workspace);
        if (!compressed) return;
        body.compressed.set(position, compressed);
        body.codec = codec;
      }),
  );
  await all(work);
}

export interface FileOptions {
  readonly allocate?: Allocate;
  /** Takes over copying the large buffers into the file, which is not whole until they are. */
  defer?(buffer: Uint8Array, offset: number): void;
  /** It goes last in the footer. It can ask how long the file would be with an answer. */
  metadata?(lengthWith: (pairs: [string, string][]) => number): [string, string][];
}

export function writeFile(
  schema: Uint8Array,
  content: FileContent,
  { allocate = fresh, defer, metadata = () => [] }: FileOptions,
): WrittenFile {
  const messages = [...content.dictionaries, content.batch].map((body, id) => {
    const regions = placeBuffers(body);
    return { body, regions, header: headerOf(body, regions, body === content.batch ? undefined : id) };
  });
  const schemaEnd = 8 + 8 + padded(schema.length);
  let end = schemaEnd;
  const blocks = messages.map(({ header, regions }) => {
    const block = [end, 8 + header.length, regions.bytes] as const;
    end += block[1] + block[2];
    return block;
  });
  const footerWith = (pairs: [string, string][]): Uint8Array => encodeFooter(schema, blocks, pairs);
  const lengthOf = (footer: Uint8Array): number => end + 8 + footer.length + 4 + MAGIC.length;
  const footer = footerWith(metadata((pairs) => lengthOf(footerWith(pairs))));
  checkLimit("columnBytes", lengthOf(footer), "bytes in one segment", "Store smaller values.");

  // The memory may hold anything, so the padding is written too.
  const bytes = asBuffer(allocate(lengthOf(footer)));
  let at = 0;
  const put = (parts: readonly Uint8Array[], later?: typeof defer): void => {
    for (const part of parts) {
      if (part.length === 0) continue;
      if (later) later(part, at);
      else bytes.set(part, at);
      at += part.length;
    }
  };
  put([...withPadding(MAGIC), ...framed(schema)]);
  for (const { header, body } of messages) {
    put(framed(header));
    for (const [position, buffer] of body.buffers.entries()) {
      const compressed = body.compressed.get(position);
      // The length and the padding of a large buffer wait with it, as each is the first touch of a page of memory.
      const later = (compressed ?? buffer).length > 4096 ? defer : undefined;
      if (body.codec && buffer.length > 0) put([compressed ? int64(buffer.length) : NOT_COMPRESSED], later);
      put(withPadding(compressed ?? buffer), later);
    }
  }
  put([...framed(NO_BYTES), footer]);
  bytes.set(MAGIC, bytes.writeInt32LE(footer.length, at));

  const [batchStart, headerBytes] = blocks.at(-1)!;
  const { starts, lengths } = messages.at(-1)!.regions;
  const dictionaryEnds = new Set(content.columnEnds.map(({ dictionaries }) => blocks[dictionaries]![0]));
  dictionaryEnds.delete(schemaEnd);
  const columnEnds = content.columnEnds.map(({ buffers }) => batchStart + headerBytes + starts[buffers]!);
  return {
    bytes,
    pieceEnds: [schemaEnd, ...dictionaryEnds, batchStart + headerBytes, ...columnEnds, bytes.length],
    bufferLengths: lengths,
  };
}

/** An IPC stream, in pieces that share the batches' memory. A dictionary is sent again only where it changes. */
export function streamPieces(schema: Uint8Array, batches: readonly Batch[]): Uint8Array[] {
  const pieces = [framed(schema)];
  const sent: Column[] = [];
  const add = (body: Body, id?: number): void =>
    void pieces.push(framed(headerOf(body, placeBuffers(body), id)), body.buffers.flatMap(withPadding));
  for (const each of batches) {
    const { batch, dictionaries } = takeApart(each);
    for (const [id, body] of dictionaries.entries()) {
      if (sent[id] !== body.entries) add(body, id);
      sent[id] = body.entries!;
    }
    add(batch);
  }
  return [...pieces.flat(), ...framed(NO_BYTES)].filter(({ length }) => length > 0);
}

function int64(value: number): Uint8Array {
  return bytesOf(BigInt64Array.of(BigInt(value)));
}

interface Placement {
  /** One more than there are buffers. */
  readonly starts: number[];
  readonly lengths: number[];
  readonly bytes: number;
}

function placeBuffers({ buffers, compressed, codec }: Body): Placement {
  const lengths = buffers.map(
    (buffer, position) => (codec && buffer.length > 0 ? 8 : 0) + (compressed.get(position) ?? buffer).length,
  );
  const starts = [0];
  for (const length of lengths) starts.push(starts.at(-1)! + padded(length));
  return { starts, lengths, bytes: starts.at(-1)! };
}

function headerOf(body: Body, { starts, lengths, bytes }: Placement, dictionaryId: number | undefined): Uint8Array {
  const regions = lengths.flatMap((length, position) => [starts[position]!, length]);
  return encodeHeader({ ...body, regions, codecId: body.codec?.id, bodyBytes: bytes, dictionaryId });
}
