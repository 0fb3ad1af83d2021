import { createHash } from "node:crypto";
import { all } from "../async/fan-out.ts";
import { COST } from "../async/pace.ts";
import type { LibraryCall } from "../call.ts";
import { checksum } from "../codec/checksum.ts";
import { CODECS } from "../codec/compression.ts";
import { compressContent, type FileContent, takeApart, writeFile } from "../codec/file-writer.ts";
import type { TableSchema } from "../codec/table-schema.ts";
import { type Batch, batchBytes, sliceColumn } from "../columns/column.ts";
import { trimColumn } from "../columns/dictionaries.ts";
import type { Config } from "../library/config.ts";
import type { Allocate } from "../memory.ts";
import type { Segment } from "./nodes.ts";
import { keysIn, type TableShape } from "./row-index.ts";
import { statisticsOf } from "./statistics.ts";

/** Rows on their way to becoming a segment. They still share the memory of the batch. */
export class SegmentDraft {
  /** Equal for equal rows, whatever their compression. */
  readonly digest: string | null;
  readonly #config: Config;
  readonly #schema: TableSchema;
  readonly #batch: Batch;
  readonly #content: FileContent;
  readonly #ends: [bigint, bigint];
  readonly #indexAt: number | undefined;

  constructor(config: Config, { schema, index }: TableShape, { rows, columns }: Batch) {
    // A dynamic schema reads an absent column as nulls, so sparse tables cost only the columns that they fill.
    const kept = [...columns.keys()].filter((at) => !config.dynamicSchema || columns[at]!.nullCount < rows);
    const fields = kept.map((at) => {
      const field = schema.fields[at]!;
      return field.nullable || columns[at]!.nullCount === 0 ? field : field.clone({ nullable: true });
    });
    const keyAt = (row: number): bigint =>
      index === null ? 0n : keysIn(sliceColumn(columns[schema.position(index)]!, row, row + 1))[0]!;
    this.#config = config;
    this.#schema = schema.withFields(fields);
    this.#batch = { rows, columns: kept.map((at) => trimColumn(columns[at]!)) };
    this.#content = takeApart(this.#batch);
    this.#indexAt = index === null ? undefined : this.#schema.find(index);
    this.#ends = [keyAt(0), keyAt(rows - 1)];
    this.digest = config.dedup ? digestOf(this.#schema, index, this.#content) : null;
  }

  /** The bytes share no memory with the batch. */
  async encode(
    { tuning, pool, pace }: LibraryCall,
    allocate: Allocate,
  ): Promise<{ bytes: Uint8Array; segment: Omit<Segment, "name"> }> {
    const [codec, packed, rawBytes] = [CODECS[this.#config.compression], pool.lease(), batchBytes(this.#batch)];
    await pace.before(rawBytes * COST.byte);
    const compressing = codec && compressContent(this.#content, codec, tuning.minCompressedBytes, packed.allocate);
    const [statistics] = await all([statisticsOf(this.#batch.columns, this.#indexAt, pace), compressing]);
    // For a wide table, each of the next two steps is a turn's work.
    const headerCost = this.#schema.fields.length * 20 * COST.value;
    await pace.before(headerCost);
    const schemaBytes = this.#schema.bytes;
    await pace.before(headerCost);
    const large: [Uint8Array, number][] = [];
    const { bytes, pieceEnds } = writeFile(schemaBytes, this.#content, {
      allocate,
      defer: (...copy) => large.push(copy),
    });
    for (const [buffer, offset] of large)
      await pace.inParts(buffer.length, COST.byte, (start, end) =>
        bytes.set(buffer.subarray(start, end), offset + start),
      );
    packed.release();
    const segment = {
      ...statistics,
      height: 0 as const,
      schema: this.#schema,
      rows: this.#batch.rows,
      bytes: bytes.length,
      rawBytes,
      first: this.#ends[0],
      last: this.#ends[1],
      pieceEnds: Uint32Array.from(pieceEnds),
      checksums: Uint32Array.from(
        pieceEnds.map((end, piece) => checksum(bytes.subarray(pieceEnds[piece - 1] ?? 0, end))),
      ),
      digest: this.digest,
    };
    return { bytes, segment };
  }
}

function digestOf(schema: TableSchema, index: string | null, { dictionaries, batch }: FileContent): string {
  const hash = createHash("sha256").update(schema.bytes);
  for (const { rows, nodes, buffers } of [...dictionaries, batch]) {
    hash.update(JSON.stringify([index, rows, nodes, buffers.map(({ length }) => length)]));
    for (const buffer of buffers) hash.update(buffer);
  }
  return hash.digest("base64url");
}
