import { all, DamagedObject } from "@firn/core/base";
import type { SymbolCall } from "@firn/core/calls";
import { readChunks, symbolKey } from "@firn/core/stored";
import {
  dataFile,
  isInOrder,
  isSegment,
  type Node,
  readPage,
  readRoot,
  readSegmentFile,
  type Segment,
  type SegmentFile,
} from "@firn/core/table";
import { checkValues } from "./check-values.ts";

/** For `catch`. Any other failure is thrown: it says nothing about the object. */
export function asDamage(error: unknown): DamagedObject {
  if (error instanceof DamagedObject) return error;
  throw error;
}

/** Reads and checks every byte that some versions reach. Versions share most objects, and each is read once. */
export class Checker {
  objects = 0;
  bytes = 0;
  readonly #call: SymbolCall;
  readonly #isDeep: boolean;
  readonly #checked = new Map<string, Promise<readonly DamagedObject[]>>();

  /** With `isDeep`, it also holds each segment's values against what the index says of them. */
  constructor(call: SymbolCall, isDeep = false) {
    this.#call = call;
    this.#isDeep = isDeep;
  }

  /** Reads the stored root page, and not the ref's copy of it. */
  root(name: string): Promise<readonly DamagedObject[]> {
    return this.#once(name, async () => {
      const { children, index } = await readRoot(this.#call, name);
      return this.#nodes(name, children, index);
    });
  }

  async chunk(id: string): Promise<readonly DamagedObject[]> {
    const chunk = await readChunks(this.#call, [id]).then(([only]) => only!, asDamage);
    if (chunk instanceof DamagedObject) return [chunk];
    return (await all(chunk.segments.map((each) => this.#segment(each, chunk.fileOf(each), chunk.index)))).flat();
  }

  #segment(segment: Segment, file: SegmentFile, index: string | null): Promise<readonly DamagedObject[]> {
    const call = this.#call;
    return this.#once(file.key, async () => {
      await call.byteBudget.holding(this.#isDeep ? segment.rawBytes : segment.bytes, call.signal, () =>
        this.#isDeep
          ? checkValues(call, segment, file, index)
          : readSegmentFile(file, segment, call.pace).then(() => {}),
      );
      this.bytes += segment.bytes;
      call.advance({ bytes: segment.bytes });
      return [];
    });
  }

  async #nodes(page: string, nodes: readonly Node[], index: string | null): Promise<DamagedObject[]> {
    const call = this.#call;
    const checks = nodes.map((node) =>
      isSegment(node)
        ? this.#segment(node, dataFile(call, node.name), index)
        : this.#once(node.name, async () => this.#nodes(node.name, await readPage(call, node), index)),
    );
    const damaged = (await all(checks)).flat();
    if (this.#isDeep && index !== null && !isInOrder(nodes))
      damaged.push(new DamagedObject(symbolKey("index", call.symbol, page), "has segments that are out of order"));
    return damaged;
  }

  #once(id: string, check: () => Promise<readonly DamagedObject[]>): Promise<readonly DamagedObject[]> {
    if (!this.#checked.has(id)) {
      this.objects++;
      const damaged = check().catch((error: unknown) => [asDamage(error)]);
      this.#checked.set(id, damaged);
    }
    return this.#checked.get(id)!;
  }
}
