// Makes a table with an index equal to some sorted rows. A segment stays as it is if it holds just the rows for its stretch.

import { collect } from "../../base/async/fan-out.ts";
import type { Pace } from "../../base/pace.ts";
import { COST } from "../../base/pace.ts";
import type { Batch } from "../columns/column.ts";
import { sliceBatch, sliceColumn } from "../columns/column.ts";
import { sameBytes } from "../columns/dictionaries.ts";
import { gatherInSteps } from "../columns/gather.ts";
import { KeySet } from "../columns/key-set.ts";
import { Selection } from "../columns/selection.ts";
import type { TableContext } from "../table/context.ts";
import type { Node } from "../table/nodes.ts";
import { ALL_KEYS } from "../table/range.ts";
import type { TableShape } from "../table/row-index.ts";
import { countBelow, keysOf } from "../table/row-index.ts";
import { allSegments } from "../table/tree.ts";
import { MergedRows } from "./merged-rows.ts";
import type { Matching, Upserted } from "./row-keys.ts";
import { withoutRepeats } from "./row-keys.ts";
import type { SegmentSink } from "./segment-sink.ts";
import { sortBatches } from "./sort.ts";
import { readSegments, TableWriter } from "./table-writer.ts";

/** `undefined` if it is equal already. A replaced row keeps its place, and a new one follows its ties. */
export async function mirror(
  call: TableContext,
  sink: SegmentSink,
  shape: TableShape,
  matching: Matching,
  stored: readonly Node[],
  batches: Iterable<Batch> | AsyncIterable<Batch>,
): Promise<Upserted | undefined> {
  const segments = await allSegments(call, stored);
  const writer = new TableWriter(call, sink, shape, "even");
  const incoming = new SortedRows(shape, withoutRepeats(call.pace, shape, matching, batches));
  let [at, rowsAdded, isChanged] = [0, 0, false];
  const insertBelow = async (key: bigint): Promise<void> => {
    for await (const batch of incoming.below(key)) {
      rowsAdded += batch.rows;
      await writer.add(batch);
    }
  };
  for await (const old of readSegments(call, segments, shape)) {
    const segment = segments[at++]!;
    await insertBelow(segment.first);
    const rows = await collect(incoming.below(segment.last + 1n));
    const goesOn = segments[at]?.first === segment.last;
    const { merged, later } = await matched(call.pace, shape, matching, old, rows, goesOn ? segment.last : undefined);
    incoming.putBack(later);
    if (!merged?.isChanged) await writer.keep([segment]);
    else {
      [rowsAdded, isChanged] = [rowsAdded + merged.rowsAdded, true];
      const result = await merged.batches(call.pace);
      await writer.addAll(result.length === 0 ? [] : await sortBatches(shape, result, call.pace));
    }
  }
  await insertBelow(ALL_KEYS.max);
  return isChanged || rowsAdded > 0 ? { children: await writer.finish(), rowsAdded } : undefined;
}

/**
 * What a segment becomes, or no `merged` if it stays. New rows at the index value `shared` that match none of its rows are
 * left for `later`, since the next segment has rows there too.
 */
async function matched(
  pace: Pace,
  shape: TableShape,
  matching: Matching,
  old: Batch,
  rows: readonly Batch[],
  shared: bigint | undefined,
): Promise<{ merged?: MergedRows; later: Batch[] }> {
  const rest = await restAfter(pace, old, rows, matching.kept);
  if (rest?.every((batch) => keysOf(shape, batch)[0] === shared)) return { later: rest };
  const keysIn = ({ rows, columns }: Batch): Batch => ({
    rows,
    columns: [shape.schema.position(shape.index!), ...matching.on].map((at) => columns[at]!),
  });
  const known = new KeySet(pace);
  await known.add(keysIn(old), () => {});
  const [sources, places] = [new Int32Array(old.rows).fill(-1), new Int32Array(old.rows)];
  const isMatched = rows.map((batch) => new Uint8Array(batch.rows));
  for (const [source, batch] of rows.entries()) {
    await known.find(keysIn(batch), (row, stored) => {
      [sources[stored], places[stored], isMatched[source]![row]] = [source, row, 1];
    });
  }
  const merged = new MergedRows([...rows, old], matching.kept);
  await pace.inParts(old.rows, old.columns.length * COST.cell, (start, end) => {
    for (let row = start; row < end; row++) {
      if (sources[row]! < 0) merged.drop();
      else merged.replace(rows.length, row, sources[row]!, places[row]!);
    }
  });
  const later = new Selection();
  for (const [source, batch] of rows.entries()) {
    const [keys, flags] = [keysOf(shape, batch), isMatched[source]!];
    await pace.before(batch.rows * COST.key);
    for (let row = flags.indexOf(0); row >= 0; row = flags.indexOf(0, row + 1)) {
      if (keys[row] === shared) later.add(source, row);
      else merged.insert(source, row);
    }
  }
  return { merged, later: await gatherInSteps(rows, later, pace) };
}

/** The rows that follow, if `rows` begin with the very bytes of the stored ones. That is far quicker than matching them. */
async function restAfter(
  pace: Pace,
  old: Batch,
  rows: readonly Batch[],
  kept: ReadonlySet<number>,
): Promise<Batch[] | undefined> {
  const rest: Batch[] = [];
  let passed = 0;
  for (const batch of rows) {
    const count = Math.min(batch.rows, old.rows - passed);
    for (const [at, column] of count > 0 ? batch.columns.entries() : []) {
      await pace.before(count * COST.key);
      const isSame =
        kept.has(at) || sameBytes(sliceColumn(column, 0, count), sliceColumn(old.columns[at]!, passed, passed + count));
      if (!isSame) return undefined;
    }
    passed += count;
    if (count < batch.rows) rest.push(sliceBatch(batch, count));
  }
  return passed === old.rows ? rest : undefined;
}

/** Hands out sorted rows from the left. */
class SortedRows {
  readonly #shape: TableShape;
  readonly #source: AsyncIterator<Batch>;
  readonly #ahead: Batch[] = [];

  constructor(shape: TableShape, source: AsyncIterator<Batch>) {
    this.#shape = shape;
    this.#source = source;
  }

  async *below(key: bigint): AsyncGenerator<Batch> {
    for (;;) {
      const batch: Batch | undefined = this.#ahead.shift() ?? (await this.#source.next()).value;
      if (!batch) return;
      const count = countBelow(keysOf(this.#shape, batch), key);
      if (count > 0) yield sliceBatch(batch, 0, count);
      if (count < batch.rows) return this.putBack([sliceBatch(batch, count)]);
    }
  }

  putBack(batches: readonly Batch[]): void {
    this.#ahead.unshift(...batches);
  }
}
