// Merges sorted rows into a table by key. It walks both from left to right, and reads only segments that could match.

import { assert } from "../../base/errors.ts";
import { COST, type Pace } from "../../base/pace.ts";
import { rowKeys } from "../columns/cell-key.ts";
import { type Batch, sliceBatch } from "../columns/column.ts";
import type { BigInts } from "../columns/numbers.ts";
import type { TableContext } from "../table/context.ts";
import { isSegment, type Node, type Segment } from "../table/nodes.ts";
import { readPage } from "../table/page.ts";
import { countBelow, keysOf, type TableShape } from "../table/row-index.ts";
import { findSegments } from "../table/tree.ts";
import { MergedRows } from "./merged-rows.ts";
import { ambiguousKey, type Matching, type Upserted, withoutRepeats } from "./row-keys.ts";
import type { SegmentSink } from "./segment-sink.ts";
import { readSegments, TableWriter } from "./table-writer.ts";

/** As many new rows as can be merged without holding up the event loop. */
const MERGED_AT_ONCE = 16_384;

/** Rows in memory, with their index values. */
interface Keyed {
  readonly batch: Batch;
  readonly keys: BigInts;
}

/** Stored rows that have been read. `segment` is set while they are still exactly that segment. */
interface Loaded extends Keyed {
  readonly first: bigint;
  readonly last: bigint;
  readonly segment?: Segment | undefined;
}

/** A row's key is its index value and its cells in the columns `on`. Without `matching`, every new row is inserted. */
export class Upsert {
  readonly #call: TableContext;
  readonly #shape: TableShape;
  readonly #matching: Matching | undefined;
  readonly #writer: TableWriter;
  /** The stored rows that are not yet written out, last first. */
  readonly #ahead: (Node | Loaded)[];
  /** The segments that the rows at hand will open, last first. They are fetched side by side. */
  #fetching: { segments: Segment[]; batches: AsyncGenerator<Batch> } | undefined;
  #rowsAdded = 0;

  constructor(
    call: TableContext,
    sink: SegmentSink,
    shape: TableShape,
    matching: Matching | undefined,
    stored: readonly Node[],
  ) {
    this.#call = { ...call, pages: new Map() };
    this.#shape = shape;
    this.#matching = matching;
    this.#writer = new TableWriter(call, sink, shape, "even");
    this.#ahead = stored.toReversed();
  }

  /** `undefined` if every row was there already. */
  async run(batches: Iterable<Batch> | AsyncIterable<Batch>): Promise<Upserted | undefined> {
    // Rows of one index value must be merged together, so the last value of each batch waits for the next.
    let held: Keyed[] = [];
    const checked = this.#matching ? withoutRepeats(this.#call.pace, this.#shape, this.#matching, batches) : batches;
    for await (const batch of this.#inParts(checked)) {
      const rows = this.#keyed(batch);
      const [settled, waiting] = splitAt([...held, rows], rows.keys.at(-1)!);
      await this.#mergeAll(settled);
      held = waiting;
    }
    await this.#mergeAll(held);
    if (this.#rowsAdded === 0) return undefined;
    await this.#passWhile(() => true);
    return { children: await this.#writer.finish(), rowsAdded: this.#rowsAdded };
  }

  async *#inParts(batches: Iterable<Batch> | AsyncIterable<Batch>): AsyncGenerator<Batch> {
    for await (const batch of batches) {
      for (let start = 0; start < batch.rows; start += MERGED_AT_ONCE) {
        const part = sliceBatch(batch, start, Math.min(start + MERGED_AT_ONCE, batch.rows));
        await this.#call.pace.before(part.rows * COST.value);
        yield part;
      }
    }
  }

  async #mergeAll(rows: readonly Keyed[]): Promise<void> {
    const segments = await this.#segmentsAround(rows);
    const batches = readSegments(this.#call, segments, this.#shape);
    this.#fetching = { segments: segments.toReversed(), batches };
    try {
      await this.#mergeStretches(rows);
    } finally {
      await batches.return(undefined);
    }
  }

  /** The stored segments among whose rows some of these fall. */
  async #segmentsAround(rows: readonly Keyed[]): Promise<Segment[]> {
    const end = rows.at(-1)?.keys.at(-1);
    if (end === undefined) return [];
    const near = this.#ahead.slice(this.#ahead.findLastIndex(({ first }) => first > end) + 1).reverse();
    const hasRow = ({ first, last }: Node): boolean =>
      rows.some(({ keys }) => countBelow(keys, first) < countBelow(keys, last + 1n));
    const nodes = near.filter((piece) => "height" in piece);
    return (await findSegments(this.#call, nodes, hasRow)).map(({ segment }) => segment);
  }

  async #mergeStretches(all: readonly Keyed[]): Promise<void> {
    for (let rows = all; rows.length > 0; ) {
      const first = rows[0]!.keys[0]!;
      await this.#passWhile((piece) => piece.last < first);
      const next = this.#ahead.at(-1);
      if (next && next.first <= first && "height" in next && !isSegment(next)) {
        await this.#open();
        continue;
      }
      // Either a stretch that lies before the next stored rows, or one that lies among them.
      const inserts = !next || first < next.first;
      const [now, later] = next ? splitAt(rows, inserts ? next.first : next.last + 1n) : [rows, []];
      await this.#merge(inserts ? [] : await this.#takeThrough(now.at(-1)!.keys.at(-1)!), now);
      rows = later;
    }
  }

  /** Writes out stored rows as they are. */
  async #passWhile(test: (piece: Node | Loaded) => boolean): Promise<void> {
    while (this.#ahead.length > 0 && test(this.#ahead.at(-1)!)) {
      const piece = this.#ahead.pop()!;
      const node = "height" in piece ? piece : piece.segment;
      await (node ? this.#writer.keep([node]) : this.#writer.add((piece as Loaded).batch));
    }
  }

  /** Replaces the next node by its children, or by its rows. */
  async #open(): Promise<void> {
    const node = this.#ahead.pop() as Node;
    if (!isSegment(node)) return void this.#ahead.push(...(await readPage(this.#call, node)).toReversed());
    const { segments, batches } = this.#fetching!;
    assert(segments.pop()?.name === node.name, "an upsert opens the segments that it has fetched, in their order");
    this.#ahead.push(this.#loaded((await batches.next()).value, node));
  }

  async #takeThrough(key: bigint): Promise<Loaded[]> {
    const taken: Loaded[] = [];
    for (let next = this.#ahead.at(-1); next && next.first <= key; next = this.#ahead.at(-1)) {
      if ("height" in next) await this.#open();
      else taken.push(this.#ahead.pop() as Loaded);
    }
    return taken;
  }

  async #merge(stored: readonly Loaded[], rows: readonly Keyed[]): Promise<void> {
    const { pace } = this.#call;
    const stretch = await mergeRows(this.#shape, [...stored, ...rows], stored.length, this.#matching, pace);
    this.#rowsAdded += stretch.rowsAdded;
    if (!stretch.isChanged) {
      this.#ahead.push(...stored.toReversed());
      return;
    }
    const merged = stored.length === 0 ? rows.map(({ batch }) => batch) : await stretch.batches(pace);
    // Later input may still fall among the stored rows after the last new one.
    const keyed = merged.map((batch) => this.#keyed(batch));
    const [done, open] = splitAt(keyed, rows.at(-1)!.keys.at(-1)! + 1n);
    await this.#writer.addAll(done.map(({ batch }) => batch));
    this.#ahead.push(...open.map(({ batch }) => this.#loaded(batch)).reverse());
  }

  #keyed(batch: Batch): Keyed {
    return { batch, keys: keysOf(this.#shape, batch) };
  }

  #loaded(batch: Batch, segment?: Segment): Loaded {
    const { keys } = this.#keyed(batch);
    return { batch, keys, first: keys[0]!, last: keys.at(-1)!, segment };
  }
}

/** The rows below `key`, and the others. Neither list has an empty batch. */
function splitAt(parts: readonly Keyed[], key: bigint): [Keyed[], Keyed[]] {
  const below: Keyed[] = [];
  const others: Keyed[] = [];
  for (const { batch, keys } of parts) {
    const count = countBelow(keys, key);
    if (count > 0) below.push({ batch: sliceBatch(batch, 0, count), keys: keys.subarray(0, count) });
    if (count < batch.rows) others.push({ batch: sliceBatch(batch, count), keys: keys.subarray(count) });
  }
  return [below, others];
}

/** Walks the rows of some sources in turn. */
class Cursor {
  source: number;
  row = 0;
  readonly #sources: readonly Keyed[];
  readonly #end: number;

  constructor(sources: readonly Keyed[], start: number, end: number) {
    this.#sources = sources;
    this.source = start;
    this.#end = end;
  }

  get key(): bigint | undefined {
    return this.source < this.#end ? this.#sources[this.source]!.keys[this.row] : undefined;
  }

  advance(): void {
    if (++this.row < this.#sources[this.source]!.batch.rows) return;
    this.source++;
    this.row = 0;
  }
}

/** The first `storedCount` sources are stored rows. A replaced row keeps its place, and a new one follows its ties. */
async function mergeRows(
  shape: TableShape,
  sources: readonly Keyed[],
  storedCount: number,
  matching: Matching | undefined,
  pace: Pace,
): Promise<MergedRows> {
  const batches = sources.map(({ batch }) => batch);
  const keyOf = batches.map(({ columns }) => rowKeys((matching?.on ?? []).map((position) => columns[position]!)));
  const merged = new MergedRows(batches, matching?.kept);
  const old = new Cursor(sources, 0, storedCount);
  const incoming = new Cursor(sources, storedCount, sources.length);
  const ties = new Map<string | number, { source: number; row: number; isMatched: boolean }>();
  const passing = pace.counter(2 * COST.row);
  const comparing = pace.counter(COST.value + batches[0]!.columns.length * COST.cell);
  for (let key = incoming.key; ; key = incoming.key) {
    for (; old.key !== undefined && (key === undefined || old.key < key); old.advance()) {
      if (passing.isDue()) await passing.pause();
      merged.keep(old.source, old.row);
    }
    if (key === undefined) return merged;
    ties.clear();
    for (; incoming.key === key; incoming.advance()) {
      if (passing.isDue()) await passing.pause();
      const { source, row } = incoming;
      ties.set(matching ? keyOf[source]!(row) : ties.size, { source, row, isMatched: false });
    }
    for (; old.key === key; old.advance()) {
      if (comparing.isDue()) await comparing.pause();
      const tie = ties.get(keyOf[old.source]!(old.row));
      if (!tie) {
        merged.keep(old.source, old.row);
        continue;
      }
      if (tie.isMatched) throw ambiguousKey(shape, matching!.on, batches[tie.source]!, tie.row);
      tie.isMatched = true;
      merged.replace(old.source, old.row, tie.source, tie.row);
    }
    for (const { source, row, isMatched } of ties.values()) if (!isMatched) merged.insert(source, row);
  }
}
