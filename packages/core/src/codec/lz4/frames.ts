// LZ4 frames, as Arrow holds them. Firn writes one kind: independent blocks of 1 MiB, with no checksums of their own.
import { all } from "../../async/fan-out.ts";
import { undecodable } from "../../columns/buffers.ts";
import { asBuffer } from "../../columns/column.ts";
import type { Allocate } from "../../memory.ts";
import { BLOCK_BYTES, copyBytes, hasKernels, type Kernel, run, runHere } from "./kernels.ts";

export type Packer = Exclude<Kernel, "unpack">;

const HEADER = Buffer.from([0x04, 0x22, 0x4d, 0x18, 0x60, 0x60, 0x51]);
/** Marks a block that is stored as it is. */
const PLAIN = 2 ** 31;

/** For at most one block. Without the kernels nothing shrinks, so it is stored plain. */
export function packedLength(packer: Packer, sample: Uint8Array): number {
  return hasKernels() ? runHere(packer, sample, (output) => output!.length) : sample.length;
}

export async function packFrame(packer: Packer, bytes: Uint8Array, allocate: Allocate): Promise<Uint8Array> {
  const blocks = blocksOf(bytes);
  // Each block is first put where it would lie if none had shrunk, so that they can be packed side by side.
  const startOf = (position: number): number => HEADER.length + position * (4 + BLOCK_BYTES);
  const frame = asBuffer(allocate(HEADER.length + 4 * blocks.length + bytes.length + 4));
  const lengths = await all(
    blocks.map(async (block, position) => {
      const place = (packed: Uint8Array | undefined): number => {
        const kept = packed!.length < block.length ? packed! : block;
        frame.writeUInt32LE(kept.length + (kept === block ? PLAIN : 0), startOf(position));
        copyBytes(frame.subarray(startOf(position) + 4), kept);
        return 4 + kept.length;
      };
      return run(packer, block, block.length, place);
    }),
  );
  let end = HEADER.copy(frame);
  for (const [position, length] of lengths.entries()) {
    if (position > 0) frame.copyWithin(end, startOf(position), startOf(position) + length);
    end += length;
  }
  return frame.subarray(0, frame.writeUInt32LE(0, end));
}

/** Takes any frames. The result has another length than `length` if they do. */
export async function unpackFrame(frame: Uint8Array, length: number, allocate: Allocate): Promise<Uint8Array> {
  const stored = storedBlocks(asBuffer(frame));
  if (hasKernels() && stored?.length === Math.ceil(length / BLOCK_BYTES)) {
    const bytes = allocate(length);
    const fitted = blocksOf(bytes).map((target, position) => {
      const place = (plain: Uint8Array | undefined): boolean => {
        if (plain?.length === target.length) copyBytes(target, plain);
        return plain?.length === target.length;
      };
      const { block, isPlain } = stored[position]!;
      return isPlain ? place(block) : run("unpack", block, target.length, place);
    });
    if ((await all(fitted)).every(Boolean)) return bytes;
  }
  // Other writers' frames may have linked blocks, or checksums.
  return (await import("lz4-napi")).decompressFrame(asBuffer(frame)).catch(undecodable);
}

function blocksOf(bytes: Uint8Array): Uint8Array[] {
  return Array.from({ length: Math.ceil(bytes.length / BLOCK_BYTES) }, (_, position) =>
    bytes.subarray(position * BLOCK_BYTES, (position + 1) * BLOCK_BYTES),
  );
}

/** `undefined` unless the bytes are exactly one frame of Firn's kind. */
function storedBlocks(frame: Buffer): { block: Uint8Array; isPlain: boolean }[] | undefined {
  if (!HEADER.equals(frame.subarray(0, HEADER.length))) return undefined;
  const blocks = [];
  for (let at = HEADER.length; at + 4 <= frame.length; ) {
    const word = frame.readUInt32LE(at);
    if (word === 0) return at + 4 === frame.length ? blocks : undefined;
    const [start, length] = [at + 4, word % PLAIN];
    if (length > BLOCK_BYTES) return undefined;
    blocks.push({ block: frame.subarray(start, start + length), isPlain: word >= PLAIN });
    at = start + length;
  }
  return undefined;
}
