import { all } from "@firn/core/async/fan-out";
import type { SymbolCall } from "@firn/core/call";
import { DamagedObject } from "@firn/core/errors";
import { isSegment, type Node, type Segment } from "@firn/core/table/nodes";
import { readPage, readRoot } from "@firn/core/table/page";
import { dataFile, readSegmentFile, type SegmentFile } from "@firn/core/table/segment-file";

/** What `work` finds damaged. Any other failure is thrown: it says nothing about the object. */
export async function damageIn(work: () => Promise<readonly DamagedObject[]>): Promise<readonly DamagedObject[]> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof DamagedObject) return [error];
    throw error;
  }
}

/** Reads and checks every byte that some versions reach. Versions share most objects, and each is read once. */
export class Checker {
  objects = 0;
  bytes = 0;
  readonly #call: SymbolCall;
  readonly #checked = new Map<string, Promise<readonly DamagedObject[]>>();

  constructor(call: SymbolCall) {
    this.#call = call;
  }

  /** Reads the stored root page, and not the ref's copy of it. */
  root(name: string): Promise<readonly DamagedObject[]> {
    return this.#once(name, async () => this.#nodes((await readRoot(this.#call, name)).children));
  }

  segment(segment: Segment, file: SegmentFile): Promise<readonly DamagedObject[]> {
    return this.#once(file.key, async () => {
      await this.#call.byteBudget.holding(segment.bytes, this.#call.signal, () => readSegmentFile(file, segment));
      this.bytes += segment.bytes;
      this.#call.advance({ bytes: segment.bytes });
      return [];
    });
  }

  async #nodes(nodes: readonly Node[]): Promise<DamagedObject[]> {
    const checks = nodes.map((node) =>
      isSegment(node)
        ? this.segment(node, dataFile(this.#call, node.name))
        : this.#once(node.name, async () => this.#nodes(await readPage(this.#call, node))),
    );
    return (await all(checks)).flat();
  }

  #once(id: string, check: () => Promise<readonly DamagedObject[]>): Promise<readonly DamagedObject[]> {
    if (!this.#checked.has(id)) {
      this.objects++;
      this.#checked.set(id, damageIn(check));
    }
    return this.#checked.get(id)!;
  }
}
