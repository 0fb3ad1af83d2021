// Tells every process how full the cache is, with no lock and no listing.
//
// A writer appends one byte for each block that it is about to use. Appends are atomic, so the file's length is a counter
// that only rises. Its header holds a correction: the blocks that a survey found, less the length before that survey began.
// Length plus correction is never less than the blocks in use, whichever of several surveys wrote it last and whoever is killed.
// For that, a writer must make its temporary file BEFORE it appends. A survey then sees that file, or else the length counts it.
import * as fs from "node:fs";
import { crc32 } from "@node-rs/crc32";
import { FILE_MODE } from "./directory.ts";

/** Files take whole blocks of the disk. */
export const BLOCK_BYTES = 4096;

/** The correction as a Float64, and its CRC-32. */
const HEADER_BYTES = 12;
const { O_APPEND, O_CREAT, O_NOFOLLOW, O_RDWR } = fs.constants;

export function blocksOf(bytes: number): number {
  return Math.ceil(bytes / BLOCK_BYTES);
}

export class Ledger {
  readonly #path: string;

  constructor(path: string) {
    this.#path = path;
  }

  /** Gives no less than the blocks in use, with these. It is infinite until a survey has been made, and after damage. */
  add(blocks: number): number {
    const fd = this.#open(O_APPEND);
    try {
      fs.appendFileSync(fd, Buffer.alloc(blocks));
      const header = Buffer.alloc(HEADER_BYTES);
      fs.readSync(fd, header, 0, HEADER_BYTES, 0);
      const { size } = fs.fstatSync(fd);
      const correction = header.readDoubleLE();
      return header.equals(headerOf(correction)) ? size + correction + blocksOf(size) : Number.POSITIVE_INFINITY;
    } finally {
      fs.closeSync(fd);
    }
  }

  /** `survey` gives the blocks that are in use when it ends. A ledger that is longer than `maxLength` starts afresh. */
  async correct(maxLength: number, survey: () => Promise<number>): Promise<number> {
    const length = fs.lstatSync(this.#path, { throwIfNoEntry: false })?.size ?? 0;
    if (length > maxLength) this.remove();
    // Writing the header must not lengthen the file.
    if (length > maxLength || length < HEADER_BYTES) this.add(HEADER_BYTES);
    // If another process starts afresh meanwhile, the correction goes to the file that it belongs to, which is gone.
    const fd = this.#open(0);
    try {
      const { size } = fs.fstatSync(fd);
      const blocks = await survey();
      fs.writeSync(fd, headerOf(blocks - size), 0, HEADER_BYTES, 0);
      return blocks + blocksOf(size);
    } finally {
      fs.closeSync(fd);
    }
  }

  remove(): void {
    fs.rmSync(this.#path, { force: true });
  }

  #open(flags: number): number {
    return fs.openSync(this.#path, O_RDWR | O_CREAT | O_NOFOLLOW | flags, FILE_MODE);
  }
}

function headerOf(correction: number): Buffer {
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeDoubleLE(correction);
  header.writeUInt32LE(crc32(header.subarray(0, 8)), 8);
  return header;
}
