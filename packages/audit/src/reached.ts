// The objects that a pinned version reaches, and their hashes.
import { createHash } from "node:crypto";
import { type Allocate, all, COST, compare, DamagedObject } from "@firn/core/base";
import type { LibraryCall, SymbolCall } from "@firn/core/calls";
import { symbolKey } from "@firn/core/stored";
import { checkPage, isSegment, type Node, readPage, readRoot, readSegmentFile, type Segment } from "@firn/core/table";

/** What a page is taken to weigh, since nothing states its length. */
const PAGE_BYTES = 2 ** 20;

export interface Reached {
  readonly key: string;
  /** Absent for a page. */
  readonly segment?: Segment | undefined;
}

/** In the order of their keys. With `onDamage`, it goes on past a page that it cannot read. */
export async function reachedBy(
  call: SymbolCall,
  root: string,
  onDamage?: (damage: DamagedObject) => void,
): Promise<Reached[]> {
  const found = new Map<string, Reached>();
  async function visit(name: string, read: () => Promise<readonly Node[]>): Promise<void> {
    const key = symbolKey("index", call.symbol, name);
    if (found.has(key)) return;
    found.set(key, { key });
    const children: readonly Node[] = await read().catch((error: unknown) => {
      if (!onDamage || !(error instanceof DamagedObject)) throw error;
      onDamage(error);
      return [];
    });
    for (const segment of children.filter(isSegment)) {
      const key = symbolKey("data", call.symbol, segment.name);
      found.set(key, { key, segment });
    }
    await all(children.filter((node) => !isSegment(node)).map((link) => visit(link.name, () => readPage(call, link))));
  }
  await visit(root, async () => (await readRoot(call, root)).children);
  return [...found.values()].sort((a, b) => compare(a.key, b.key));
}

/** The hash of the very bytes that passed their checksums. */
export function checkedHash(call: LibraryCall, { key, segment }: Reached): Promise<string> {
  return hashed(call, segment, async (allocate) => {
    if (segment)
      return readSegmentFile(
        { key, read: (range, into) => call.objects.require(key, range, into) },
        segment,
        call.pace,
        allocate,
      );
    const bytes = await call.objects.require(key);
    checkPage(call.objects, key, bytes);
    return bytes;
  });
}

/** The hash of whatever is stored. The segment only hints at its length. */
export function storedHash(call: LibraryCall, { key, segment }: Reached): Promise<string> {
  const length = segment && Math.min(segment.bytes, call.tuning.bytesInFlight) + 1;
  return hashed(call, segment, async (allocate) => {
    const bytes = length ? await call.objects.require(key, { offset: 0, length }, allocate(length)) : undefined;
    return bytes && bytes.length < length! ? bytes : call.objects.require(key);
  });
}

async function hashed(
  call: LibraryCall,
  segment: Segment | undefined,
  read: (allocate: Allocate) => Promise<Uint8Array>,
): Promise<string> {
  const weight = segment?.bytes ?? PAGE_BYTES;
  const lease = call.pool.lease();
  const hash = createHash("sha256");
  return call.byteBudget.holding(weight, call.signal, async () => {
    const bytes = await read(lease.allocate);
    await call.pace.inParts(bytes.length, COST.byte, (start, end) => hash.update(bytes.subarray(start, end)));
    lease.release();
    call.advance({ bytes: bytes.length });
    return hash.digest("hex");
  });
}
