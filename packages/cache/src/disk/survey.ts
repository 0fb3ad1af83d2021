// Finds what a cache's directory holds, and deletes the least recently used of it.
import * as fs from "node:fs";
import { opendir, rm } from "node:fs/promises";
import { join } from "node:path";
import { COST, type Pace, sum } from "@firn/core/base";
import TinyQueue from "tinyqueue";
import { type Kind, kindToEvict } from "../eviction.ts";
import { codeOf, type Directory, kindOfEntry, parseTemporary } from "./directory.ts";
import { blocksOf } from "./ledger.ts";

/** No write takes this long, so its process id has passed to another program. */
const ABANDONED_MS = 10 * 60_000;

export interface Entry {
  readonly path: string;
  readonly kind: Kind;
  readonly bytes: number;
  readonly usedAtMs: number;
}

/** Deletes what killed processes were writing, and gives the blocks that the others' files will take. */
export function clearLeftovers({ temporaries }: Directory): number {
  return sum(fs.readdirSync(temporaries), (name) => {
    const [path, writer] = [join(temporaries, name), parseTemporary(name)];
    const stats = writer && fs.lstatSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) return 0;
    // A writer in another container may be taken for dead. It then loses one entry.
    if (isRunning(writer!.pid) && Date.now() - stats.mtimeMs < ABANDONED_MS) return writer!.blocks;
    fs.rmSync(path, { force: true });
    return 0;
  });
}

export async function* entriesIn({ entries }: Directory, pace: Pace): AsyncGenerator<Entry> {
  for await (const { name } of await opendir(entries, { bufferSize: 256 })) {
    await pace.before(10 * COST.value);
    const [path, kind] = [join(entries, name), kindOfEntry(name)];
    const stats = kind && fs.lstatSync(path, { throwIfNoEntry: false });
    if (stats?.isFile()) yield { path, kind: kind!, bytes: stats.size, usedAtMs: stats.mtimeMs };
  }
}

/** Deletes entries until at most `maxBlocks` are in use, or none is left. Gives the blocks that are then in use. */
export async function trim(directory: Directory, maxBlocks: number, pace: Pace): Promise<number> {
  // Temporary files come first. The other way round, one that is moved into place in between would be missed.
  const reserved = clearLeftovers(directory);
  const oldestFirst = (): TinyQueue<Entry> => new TinyQueue<Entry>([], (a, b) => a.usedAtMs - b.usedAtMs);
  const queues = { rows: oldestFirst(), summary: oldestFirst() };
  const blocks = { rows: 0, summary: 0 };
  for await (const entry of entriesIn(directory, pace)) {
    queues[entry.kind].push(entry);
    blocks[entry.kind] += blocksOf(entry.bytes);
  }
  while (blocks.rows + blocks.summary > Math.max(maxBlocks - reserved, 0)) {
    const { path, kind, bytes } = queues[kindToEvict(blocks, maxBlocks)].pop()!;
    await rm(path, { force: true });
    blocks[kind] -= blocksOf(bytes);
  }
  return reserved + blocks.rows + blocks.summary;
}

function isRunning(pid: number): boolean {
  try {
    // Signal 0 only asks.
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}
