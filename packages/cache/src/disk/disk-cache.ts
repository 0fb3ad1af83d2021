// A cache in a directory, which any number of one user's processes share.
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { type Cache, type CacheKey, COST, FirnError, messageOf, quote, type Runtime } from "@firn/core/base";
import pLimit from "p-limit";
import { codeOf, Directory, entryName } from "./directory.ts";
import { CHECKSUM_BYTES, createEmpty, readEntry, writeEntry } from "./entry-file.ts";
import { BLOCK_BYTES, blocksOf, Ledger } from "./ledger.ts";
import { clearLeftovers, trim } from "./survey.ts";

/** A trim looks at every file, so it makes room for many entries. */
const SHARE_AFTER_TRIM = 0.9;
/** These bound the open files. */
const READS_AT_ONCE = 16;
const WRITES_AT_ONCE = 2;

export class DiskCache implements Cache {
  readonly #directory: Directory;
  readonly #ledger: Ledger;
  readonly #maxBlocks: number;
  readonly #blocksAfterTrim: number;
  readonly #runtime: Pick<Runtime, "logger" | "pace">;
  readonly #reads = pLimit(READS_AT_ONCE);
  readonly #writes = pLimit(WRITES_AT_ONCE);
  readonly #trims = pLimit(1);
  #hasWarned = false;

  /** It lists no entries, so it takes no longer for a full cache than for an empty one. */
  constructor(dir: string, maxBytes: number, runtime: Pick<Runtime, "logger" | "pace">) {
    this.#directory = new Directory(dir);
    this.#ledger = new Ledger(this.#directory.ledger);
    this.#maxBlocks = Math.floor(maxBytes / BLOCK_BYTES);
    this.#blocksAfterTrim = Math.floor(this.#maxBlocks * SHARE_AFTER_TRIM);
    this.#runtime = runtime;
    try {
      this.#directory.make();
      clearLeftovers(this.#directory);
    } catch (error) {
      if (error instanceof FirnError) throw error;
      this.#warn(error);
      return;
    }
    // The last process may have had a higher bound.
    this.#makeRoom().catch((error: unknown) => this.#warn(error));
  }

  get(key: CacheKey, into?: Uint8Array): Promise<Uint8Array | undefined> {
    return this.#reads(async () => {
      await this.#runtime.pace.before(COST.request + (into?.length ?? 0) * COST.byte);
      return readEntry(this.#pathOf(key), into).catch(() => undefined);
    });
  }

  /** It is done when it resolves, so a process may exit as soon as its read has returned. */
  async put(key: CacheKey, bytes: Uint8Array): Promise<void> {
    const blocks = blocksOf(bytes.length + CHECKSUM_BYTES);
    if (blocks > this.#blocksAfterTrim) return;
    await this.#writes(async () => {
      await this.#runtime.pace.before(COST.request + bytes.length * COST.byte);
      const temporary = this.#directory.newTemporary(blocks);
      try {
        // The directory may have gone, or passed to someone else.
        this.#directory.make();
        createEmpty(temporary);
        const hasRoom = this.#ledger.add(blocks) <= this.#maxBlocks || (await this.#makeRoom());
        if (hasRoom) return await writeEntry(temporary, this.#pathOf(key), bytes);
      } catch (error) {
        // Something that was removed meanwhile is made again by the next write.
        if (codeOf(error) !== "ENOENT") this.#warn(error);
      }
      await rm(temporary, { force: true }).catch(() => {});
    });
  }

  close(): Promise<void> {
    return this.#trims(() => {});
  }

  /** Whether the cache is then within its bound, with all that is being written. */
  #makeRoom(): Promise<boolean> {
    const survey = (): Promise<number> => trim(this.#directory, this.#blocksAfterTrim, this.#runtime.pace);
    return this.#trims(
      async () =>
        this.#ledger.add(0) <= this.#maxBlocks ||
        (await this.#ledger.correct(Math.max(this.#maxBlocks, BLOCK_BYTES / 2), survey)) <= this.#maxBlocks,
    );
  }

  #pathOf(key: CacheKey): string {
    return join(this.#directory.entries, entryName(key));
  }

  #warn(error: unknown): void {
    if (this.#hasWarned) return;
    this.#hasWarned = true;
    const place = quote(this.#directory.path);
    this.#runtime.logger.warn(`The cache in ${place} cannot be written, so reads go to the store: ${messageOf(error)}`);
  }
}
