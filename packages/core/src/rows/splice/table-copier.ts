import { createHash } from "node:crypto";
import { all, awaitedLater, prefetch } from "../../base/async/fan-out.ts";
import { idOf } from "../../storage/keys.ts";
import type { Batch } from "../columns/column.ts";
import { readSegment } from "../scan/read-segment.ts";
import type { TableContext, TableUploads } from "../table/context.ts";
import { hasDroppedColumn, keptIn, unmapped } from "../table/mapping.ts";
import { encodingOf, isSegment, type Node, type Segment } from "../table/nodes.ts";
import { readPage } from "../table/page.ts";
import { dataFile, readSegmentFile } from "../table/segment-file.ts";
import { allSegments, writePage } from "../table/tree.ts";
import { type Destination, SegmentSink } from "./segment-sink.ts";

/** The names of the segments that a call has copied, by their ids. It outlives an attempt, and a copier does not. */
export type Sent = Map<string, string>;

/** Copies tables from one place to another. It sends each segment once, and none that the target is known to hold. */
export class TableCopier {
  #from: TableContext;
  readonly #to: TableContext;
  readonly #uploads: TableUploads;
  readonly #sink: SegmentSink;
  readonly #sent: Sent;
  /** The target's segments by their ids, and its pages by their children. */
  readonly #segments = new Map<string, string>();
  readonly #pages = new Map<string, string>();
  /** The target's name for each of the source's. */
  readonly #copies = new Map<string, Promise<string>>();
  #nameOf: (name: string) => string | undefined = () => undefined;
  #leavesOutDropped = false;

  constructor(from: TableContext, to: TableContext, uploads: TableUploads, sent: Sent = new Map()) {
    this.#from = from;
    this.#to = to;
    this.#uploads = uploads;
    this.#sink = new SegmentSink(to, uploads);
    this.#sent = sent;
  }

  /** Lets the copies share all that lies below some of the target's nodes, which must be safe from a sweep. */
  async offer(nodes: readonly Node[]): Promise<void> {
    const visit = async (node: Node): Promise<void> => {
      if (isSegment(node)) return this.offerSegment(node.name);
      const children = await readPage(this.#to, unmapped(node));
      this.#pages.set(signatureOf(children), node.name);
      await this.offer(children);
    };
    await all(nodes.map(visit));
  }

  offerSegment(name: string): void {
    if (!this.#segments.has(idOf(name))) this.#segments.set(idOf(name), name);
  }

  /** `nameOf` gives the target's name for a node of the source, if it holds that with all below it. */
  offerWhere(nameOf: (name: string) => string | undefined): void {
    this.#nameOf = nameOf;
  }

  /** For a copy without history, in which no version needs the bytes of dropped columns. */
  leaveOutDropped(): this {
    this.#leavesOutDropped = true;
    this.#from = { ...this.#from, pages: new Map() };
    return this;
  }

  /** The target's nodes for a root page's children. Their uploads may still be under way. */
  async copy(nodes: readonly Node[]): Promise<Node[]> {
    const segments = this.#leavesOutDropped ? await allSegments(this.#from, nodes) : [];
    if (!segments.some(hasDroppedColumn)) return this.#copyAsStored(nodes);
    const read = async (segment: Segment): Promise<[Segment, Batch | undefined]> => [
      segment,
      hasDroppedColumn(segment) ? await readSegment(this.#from, unmapped(segment), keptIn(segment)) : undefined,
    ];
    const copies: Promise<Node[]>[] = [];
    const loaded = prefetch(segments, this.#from.tuning.bytesInFlight, ({ rawBytes }) => rawBytes, read);
    for await (const [segment, kept] of loaded)
      copies.push(awaitedLater(kept ? (await this.#rewrite(segment, kept)).nodes : this.#copyAsStored([segment])));
    return (await all(copies)).flat();
  }

  /** Waits for room in the budget. The kept columns have the names that they had in the file, so its mapping still holds. */
  async #rewrite(segment: Segment, kept: Batch): Promise<{ nodes: Promise<Node[]> }> {
    const config = { ...this.#to.config, encoding: encodingOf(segment), dedup: false };
    const sink = new SegmentSink({ ...this.#to, config }, this.#uploads, this.#byContent);
    const written = await sink.write({ schema: keptIn(segment), index: null }, kept);
    const { first, last } = segment;
    const mapping = segment.mapping!.filter(({ to }) => to !== null);
    return { nodes: written.segment.then((copy) => [{ ...copy, first, last, mapping }]) };
  }

  /** The id is a hash of the bytes. So equal ids still mean equal bytes, and a later copy finds what this one has sent. */
  readonly #byContent: Destination = (bytes) => {
    const id = idOf(createHash("sha256").update(bytes).digest("hex"));
    const held = this.#held(id);
    if (held) return { name: held };
    const name = this.#uploads.newName(id);
    this.#sent.set(id, name);
    return { name, stored: this.#uploads.put(this.#to.files.keyOf("data", name), bytes) };
  };

  #held(id: string): string | undefined {
    const earlier = this.#sent.get(id);
    return this.#segments.get(id) ?? (earlier && this.#uploads.isSafe(earlier) ? earlier : undefined);
  }

  #copyAsStored(nodes: readonly Node[]): Promise<Node[]> {
    return all(
      nodes.map(async (node) => {
        const name = this.#nameOf(node.name);
        if (name !== undefined) return { ...node, name };
        if (!this.#copies.has(node.name))
          this.#copies.set(node.name, isSegment(node) ? this.#copySegment(node) : this.#copyPage(node));
        return { ...node, name: await this.#copies.get(node.name)! };
      }),
    );
  }

  async #copySegment(segment: Segment): Promise<string> {
    const id = idOf(segment.name);
    const held = this.#held(id);
    if (held) return held;
    const copy = await this.#sink.copy(segment, () =>
      readSegmentFile(dataFile(this.#from, segment.name), segment, this.#from.pace),
    );
    this.#sent.set(id, copy.name);
    return copy.name;
  }

  /** The page is copied as it is stored, since versions with different mappings may share it. */
  async #copyPage(link: Node): Promise<string> {
    const children = await this.#copyAsStored(await readPage(this.#from, unmapped(link)));
    return this.#pages.get(signatureOf(children)) ?? writePage(this.#to, this.#uploads, children, link.height).name;
  }
}

function signatureOf(nodes: readonly Node[]): string {
  return JSON.stringify(nodes.map(({ name, mapping }) => [name, mapping]));
}
