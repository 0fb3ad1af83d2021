import { DataType, MetadataVersion } from "apache-arrow";
import { all } from "../../base/async/fan-out.ts";
import type { Workspace } from "../../base/memory.ts";
import { bufferCount, expect, fromBuffers } from "../columns/buffers.ts";
import { type Column, NO_BYTES, nullColumn } from "../columns/column.ts";
import { dataViewOf } from "../columns/numbers.ts";
import { childFields, childTypes, isView } from "../columns/types.ts";
import { type Codec, codecWithId } from "./compression/compression.ts";
import type { FlatTable, FlatVector } from "./flat-reader.ts";
import { PACKED_STORAGE } from "./packed/storage.ts";

/** Bytes of a message's body, from `offset` on. */
export interface BodyPart {
  readonly bytes: Uint8Array;
  readonly offset: number;
}

export interface DecodeOptions {
  readonly dictionaries?: ReadonlyMap<number, Column>;
  /** Sees every array, children first. */
  readonly check?: (column: Column) => Column;
}

interface Cursor {
  node: number;
  buffer: number;
  view: number;
}

/** Without views, where columns start follows from their types alone. Finding that again would slow a wide table. */
const startsByTypes = new WeakMap<readonly DataType[], Cursor[]>();

/** A buffer as stored: `length` is what it decompresses to, if it is compressed. */
export type StoredBuffer =
  | { readonly bytes: Uint8Array; readonly length?: undefined }
  | { readonly bytes: Uint8Array; readonly length: number; readonly codec: Codec };

/** Decodes any of a record batch's columns, each from no more of the body than is its own. */
export class BatchDecoder {
  readonly rows: number;
  readonly #types: readonly DataType[];
  readonly #nodes: FlatVector;
  readonly #buffers: FlatVector;
  readonly #variadicCounts: FlatVector;
  readonly #codec: Codec | undefined;
  readonly #unionsHaveValidity: boolean;
  /** Where each column starts, and where the last one ends. */
  readonly #starts: Cursor[];

  constructor(header: FlatTable, types: readonly DataType[], version: MetadataVersion) {
    this.rows = header.int(0, 8);
    expect(this.rows >= 0 && this.rows < 2 ** 31, "a record batch has an impossible length");
    this.#types = types;
    this.#nodes = header.vector(1, 16);
    this.#buffers = header.vector(2, 16);
    this.#variadicCounts = header.vector(4, 8);
    const compression = header.table(3);
    this.#codec = compression && codecWithId(compression.int(0, 1));
    this.#unionsHaveValidity = version < MetadataVersion.V5;
    const isUsual = this.#variadicCounts.length === 0 && !this.#unionsHaveValidity;
    this.#starts = (isUsual && startsByTypes.get(types)) || [{ node: 0, buffer: 0, view: 0 }];
    if (isUsual) startsByTypes.set(types, this.#starts);
  }

  buffers(position: number, body: BodyPart): StoredBuffer[] {
    const buffers: StoredBuffer[] = [];
    expect(this.#start(position + 1).buffer <= this.#buffers.length, "a record batch does not fit its schema");
    for (let at = this.#start(position).buffer, end = this.#start(position + 1).buffer; at < end; at++) {
      const start = this.#buffers.int64(at * 2) - body.offset;
      const length = this.#buffers.int64(at * 2 + 1);
      const isInside = start >= 0 && length > 0 && start + length <= body.bytes.length;
      expect(length === 0 || isInside, "a buffer lies outside its message");
      const bytes = length === 0 ? NO_BYTES : body.bytes.subarray(start, start + length);
      buffers.push(storedBuffer(bytes, this.#codec));
    }
    return buffers;
  }

  /** For a record: a batch of one row that has no compressed buffer. */
  plainColumn(position: number, body: BodyPart): Column {
    expect(!this.#codec, "a record is compressed");
    // A large struct that is mostly null, such as a ref's intent, would take most of the time.
    const type = this.#types[position]!;
    this.#start(position + 1);
    if (DataType.isStruct(type) && this.#nodes.int64(this.#start(position).node * 2 + 1) === 1) return oneNull(type);
    const buffers = this.buffers(position, body).map(({ bytes }) => bytes);
    return this.#assemble(position, buffers, {});
  }

  /** The result shares the memory of the buffers that are not compressed. */
  async column(position: number, body: BodyPart, workspace: Workspace, options: DecodeOptions): Promise<Column> {
    const stored = this.buffers(position, body);
    return this.#assemble(position, await all(stored.map((buffer) => contentOf(buffer, workspace))), options);
  }

  #assemble(position: number, buffers: readonly Uint8Array[], { dictionaries, check }: DecodeOptions): Column {
    const cursor = { ...this.#start(position) };
    const firstBuffer = cursor.buffer;
    const next = (type: DataType): Column => {
      const { node, buffer } = cursor;
      this.#step(cursor, type);
      const own = buffers.slice(buffer - firstBuffer, cursor.buffer - firstBuffer);
      if (DataType.isUnion(type)) own.splice(0, this.#unionsHaveValidity ? 1 : 0);
      else if (this.#nodes.int64(node * 2 + 1) === 0) own[0] = NO_BYTES;
      else expect(DataType.isNull(type) || own[0]!.length > 0, "a column has nulls and no bitmap");
      const children = DataType.isDictionary(type)
        ? [dictionaries?.get(type.id) ?? nullColumn(type.dictionary, 0)]
        : childFields(type).map((field) => next(field.type));
      const column = fromBuffers(type, this.#nodes.int64(node * 2), own, children);
      return check ? check(column) : column;
    };
    const column = next(this.#types[position]!);
    expect(column.length === this.rows, "a column has another length than its record batch");
    return column;
  }

  #start(position: number): Cursor {
    const skip = (cursor: Cursor, type: DataType): void => {
      this.#step(cursor, type);
      for (const field of childFields(type)) skip(cursor, field.type);
    };
    while (this.#starts.length <= position) {
      const cursor = { ...this.#starts.at(-1)! };
      skip(cursor, this.#types[this.#starts.length - 1]!);
      this.#starts.push(cursor);
    }
    return this.#starts[position]!;
  }

  /** Moves past one array, but not its children. */
  #step(cursor: Cursor, type: DataType): void {
    cursor.node++;
    if (type !== PACKED_STORAGE)
      cursor.buffer += bufferCount(type) + (this.#unionsHaveValidity && DataType.isUnion(type) ? 1 : 0);
    if (isView(type)) {
      const count = cursor.view < this.#variadicCounts.length ? this.#variadicCounts.int64(cursor.view++) : -1;
      expect(count >= 0, "a view column has no count of its buffers");
      cursor.buffer += count;
    }
    const fits = cursor.node <= this.#nodes.length && cursor.buffer <= this.#buffers.length;
    expect(fits, "a record batch does not fit its schema");
  }
}

const nulls = new WeakMap<DataType, Column>();

function oneNull(type: DataType): Column {
  if (!nulls.has(type)) nulls.set(type, nullColumn(type, 1));
  return nulls.get(type)!;
}

/** In a batch that has a codec, a buffer starts with its true length, or with -1 if it is not compressed after all. */
export function storedBuffer(stored: Uint8Array, codec: Codec | undefined): StoredBuffer {
  if (!codec || stored.length === 0) return { bytes: stored };
  expect(stored.length >= 8, "a compressed buffer is cut short");
  const length = Number(dataViewOf(stored).getBigInt64(0, true));
  expect(length >= -1, "a compressed buffer has an impossible length");
  const bytes = stored.subarray(8, length === 0 ? 8 : undefined);
  return length <= 0 ? { bytes } : { bytes, length, codec };
}

/** The bytes [from, to) of what a buffer holds; by default, all. */
export function contentOf(
  buffer: StoredBuffer,
  workspace: Workspace,
  from = 0,
  to = buffer.length ?? buffer.bytes.length,
): Uint8Array | Promise<Uint8Array> {
  const { bytes, length } = buffer;
  expect(from >= 0 && from <= to && to <= (length ?? bytes.length), "a buffer is shorter than its column needs");
  if (buffer.length === undefined) return bytes.subarray(from, to);
  return buffer.codec.decompress(bytes, { length: buffer.length, from, to }, workspace);
}

/** The value types of the dictionaries within some types, by id. */
export function dictionaryTypes(
  types: readonly DataType[],
  found = new Map<number, DataType>(),
): Map<number, DataType> {
  for (const type of types) {
    if (DataType.isDictionary(type)) found.set(type.id, type.dictionary);
    dictionaryTypes(childTypes(type), found);
  }
  return found;
}

/** Opens a dictionary batch, which holds a record batch of one column. */
export function openDictionary(
  header: FlatTable,
  types: ReadonlyMap<number, DataType>,
  version: MetadataVersion,
): { id: number; isDelta: boolean; decoder: BatchDecoder } {
  const id = header.int(0, 8);
  const batch = header.table(1);
  const type = types.get(id);
  expect(type && batch, "a dictionary belongs to no column");
  return { id, isDelta: header.int(2, 1) !== 0, decoder: new BatchDecoder(batch, [type], version) };
}
