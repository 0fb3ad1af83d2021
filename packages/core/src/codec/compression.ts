// Arrow's two codecs. Both run on libuv's threads, and neither touches apache-arrow's global registry.
import { Decoder, Encoder } from "@toondepauw/node-zstd";
import { compressFrame, compressFrameSync, decompressFrame } from "lz4-napi";
import { expect, Malformed } from "../columns/buffers.ts";
import { asBuffer } from "../columns/column.ts";

export type Compression = "lz4" | "zstd" | "none";

export interface Codec {
  /** Arrow's `CompressionType`. */
  readonly id: number;
  compress(bytes: Buffer): Promise<Uint8Array>;
  compressSample(bytes: Buffer): Uint8Array;
  decompress(bytes: Buffer): Promise<Uint8Array>;
}

const ZSTD_LEVEL = 1;

const LZ4: Codec = {
  id: 0,
  compress: (bytes) => compressFrame(bytes),
  compressSample: (bytes) => compressFrameSync(bytes),
  decompress: (bytes) => decompressFrame(bytes),
};

const ZSTD: Codec = {
  id: 1,
  compress: (bytes) => new Encoder(ZSTD_LEVEL).encode(bytes),
  compressSample: (bytes) => new Encoder(ZSTD_LEVEL).encodeSync(bytes),
  decompress: (bytes) => new Decoder().decode(bytes),
};

export const CODECS: Readonly<Record<Compression, Codec | undefined>> = { lz4: LZ4, zstd: ZSTD, none: undefined };

export function codecWithId(id: number): Codec {
  expect(id === LZ4.id || id === ZSTD.id, "the compression codec is unknown");
  return id === LZ4.id ? LZ4 : ZSTD;
}

/** Compression pays if it leaves no more than this share: otherwise every read would pay for very little. */
const WORTHWHILE = 0.75;

export function worthCompressing(codec: Codec, bytes: Uint8Array): boolean {
  const size = Math.min(Math.max(bytes.length >>> 5, 2048), 16384, bytes.length) & ~7;
  const start = ((bytes.length - size) >>> 1) & ~7;
  return codec.compressSample(asBuffer(bytes).subarray(start, start + size)).length <= size * WORTHWHILE;
}

/** The compressed bytes, unless they save too little after all. */
export async function compress(codec: Codec, bytes: Uint8Array): Promise<Uint8Array | undefined> {
  const packed = await codec.compress(asBuffer(bytes));
  return packed.length <= bytes.length * WORTHWHILE ? packed : undefined;
}

export async function decompress(codec: Codec, packed: Uint8Array, length: number): Promise<Uint8Array> {
  const bytes = await codec.decompress(asBuffer(packed)).catch((cause: unknown) => {
    throw new Malformed("a compressed buffer does not decompress", { cause });
  });
  expect(bytes.length === length, "a compressed buffer has another length than it states");
  return bytes;
}
