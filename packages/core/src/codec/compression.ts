// Arrow's two codecs. Neither touches apache-arrow's global registry, which is the user's.
import { Decoder, Encoder } from "@toondepauw/node-zstd";
import { expect, undecodable } from "../columns/buffers.ts";
import { asBuffer } from "../columns/column.ts";
import type { Allocate } from "../memory.ts";
import { type Packer, packedLength, packFrame, unpackFrame } from "./lz4/frames.ts";

export type Compression = "lz4" | "zstd" | "none";

type Compress = (bytes: Uint8Array, allocate: Allocate) => Promise<Uint8Array>;

export interface Codec {
  /** Arrow's `CompressionType`. */
  readonly id: number;
  /** How to compress bytes like the sample, and what that makes of the sample. `ofWords`: the values are 8 bytes wide. */
  trial(sample: Uint8Array, ofWords: boolean): { length: number; compress: Compress };
  decompress(packed: Uint8Array, length: number, allocate: Allocate): Promise<Uint8Array>;
}

const ZSTD_LEVEL = 1;
/** Compression pays if it leaves no more than this share: otherwise every read would pay for very little. */
const WORTHWHILE = 0.85;

const LZ4: Codec = {
  id: 0,
  trial(sample, ofWords) {
    const attempt = (packer: Packer): ReturnType<Codec["trial"]> => ({
      length: packedLength(packer, sample),
      compress: (bytes, allocate) => packFrame(packer, bytes, allocate),
    });
    if (!ofWords) return attempt("packBytes");
    const [quick, thorough] = [attempt("packNeighbours"), attempt("packRepeats")];
    return thorough.length < 0.97 * quick.length ? thorough : quick;
  },
  decompress: unpackFrame,
};

const ZSTD: Codec = {
  id: 1,
  trial: (sample) => ({
    length: new Encoder(ZSTD_LEVEL).encodeSync(asBuffer(sample)).length,
    compress: (bytes) => new Encoder(ZSTD_LEVEL).encode(asBuffer(bytes)),
  }),
  decompress: (packed) => new Decoder().decode(asBuffer(packed)).catch(undecodable),
};

export const CODECS: Readonly<Record<Compression, Codec | undefined>> = { lz4: LZ4, zstd: ZSTD, none: undefined };

export function codecWithId(id: number): Codec {
  expect(id === LZ4.id || id === ZSTD.id, "the compression codec is unknown");
  return id === LZ4.id ? LZ4 : ZSTD;
}

/** Gives nothing, at once or later, if a sample or the whole shows that it saves too little. */
export function compress(
  codec: Codec,
  bytes: Uint8Array,
  ofWords: boolean,
  allocate: Allocate,
): Promise<Uint8Array | undefined> | undefined {
  const size = Math.min(Math.max(bytes.length >>> 5, 1024), 16384, bytes.length) & ~7;
  const start = ((bytes.length - size) >>> 1) & ~7;
  const trial = codec.trial(bytes.subarray(start, start + size), ofWords);
  // A sample has fewer earlier bytes to repeat than the whole has.
  if (trial.length > size * (WORTHWHILE + 0.1)) return undefined;
  return trial
    .compress(bytes, allocate)
    .then((packed) => (packed.length <= bytes.length * WORTHWHILE ? packed : undefined));
}

export async function decompress(
  codec: Codec,
  packed: Uint8Array,
  length: number,
  allocate: Allocate,
): Promise<Uint8Array> {
  const bytes = await codec.decompress(packed, length, allocate);
  expect(bytes.length === length, "a compressed buffer has another length than it states");
  return bytes;
}
