// Merges rows by key into a table without an index. A replaced row keeps its place, and new rows go to the end.

import { prefetch } from "../../base/async/fan-out.ts";
import { checkLimit } from "../../base/limits.ts";
import { firstWhere } from "../../base/lists.ts";
import { COST } from "../../base/pace.ts";
import type { TableSchema } from "../codec/table-schema.ts";
import { rowKeys } from "../columns/cell-key.ts";
import type { Batch } from "../columns/column.ts";
import { concatInSteps } from "../columns/gather.ts";
import { readSegment } from "../scan/read-segment.ts";
import type { TableContext } from "../table/context.ts";
import type { Node, Segment } from "../table/nodes.ts";
import { WHOLE_READ_BYTES } from "../table/segment-file.ts";
import { countRows, findSegments, type PlacedSegment } from "../table/tree.ts";
import { MergedRows } from "./merged-rows.ts";
import { type Rewritten, rewrite } from "./rewrite.ts";
import { ambiguousKey, type Matching, repeatedKey, type Upserted } from "./row-keys.ts";
import type { SegmentSink } from "./segment-sink.ts";
import { mayHoldKeys } from "./sought-values.ts";
import { TableWriter } from "./table-writer.ts";

export class KeyedUpsert {
  readonly #call: TableContext;
  readonly #schema: TableSchema;
  readonly #matching: Matching;
  readonly #keySchema: TableSchema;
  readonly #incoming: readonly Batch[];
  /** The new rows are numbered through all their batches. */
  readonly #starts: number[] = [];
  readonly #rowsByKey = new Map<string, number>();
  readonly #isMatched: Uint8Array;
  #rowsAdded = 0;

  private constructor(call: TableContext, schema: TableSchema, matching: Matching, incoming: readonly Batch[]) {
    this.#call = { ...call, pages: new Map() };
    this.#schema = schema;
    this.#matching = matching;
    this.#keySchema = schema.withFields(matching.on.map((at) => schema.fields[at]!));
    this.#incoming = incoming;
    this.#isMatched = new Uint8Array(countRows(incoming));
  }

  /** Any stored row may have any key, so all the new rows are held in memory. */
  static async of(
    call: TableContext,
    schema: TableSchema,
    matching: Matching,
    batches: Iterable<Batch> | AsyncIterable<Batch>,
  ): Promise<KeyedUpsert> {
    const held: Batch[] = [];
    let rows = 0;
    for await (const batch of batches) {
      rows += batch.rows;
      checkLimit("keyedRows", rows, "or more rows in an upsert without an index", "Send them in parts.");
      held.push(batch);
    }
    const upsert = new KeyedUpsert(call, schema, matching, await concatInSteps(held, call.pace));
    await upsert.#noteKeys();
    return upsert;
  }

  /** `undefined` if every row was there already. */
  async run(sink: SegmentSink, stored: readonly Node[]): Promise<Upserted | undefined> {
    const writer = new TableWriter(this.#call, sink, { schema: this.#schema, index: null }, "even");
    const isRewritten = await rewrite(this.#call, writer, stored, this.#replacements(stored));
    const unmatched = new MergedRows(this.#incoming);
    for (const [source, { rows }] of this.#incoming.entries()) {
      await this.#eachRow(rows, COST.row, (row) => {
        if (!this.#isMatched[this.#starts[source]! + row]) unmatched.insert(source, row);
      });
    }
    const rowsAdded = this.#rowsAdded + unmatched.rowsAdded;
    if (rowsAdded === 0 && !isRewritten) return undefined;
    await writer.addAll(
      unmatched.rowsAdded === this.#isMatched.length ? this.#incoming : await unmatched.batches(this.#call.pace),
    );
    return { children: await writer.finish(), rowsAdded };
  }

  async #noteKeys(): Promise<void> {
    const keys = this.#rowsByKey;
    for (const batch of this.#incoming) {
      this.#starts.push(keys.size);
      const keyOf = this.#keysOf(batch);
      await this.#eachRow(batch.rows, COST.value, (row) => {
        const number = keys.size;
        if (keys.set(keyOf(row), number).size === number)
          throw repeatedKey({ schema: this.#schema, index: null }, this.#matching.on, batch, row);
      });
    }
  }

  async *#replacements(stored: readonly Node[]): AsyncGenerator<Rewritten> {
    const call = this.#call;
    const { on, deletesMissing } = this.#matching;
    const keys = this.#incoming.map(({ rows, columns }) => ({ rows, columns: on.map((at) => columns[at]!) }));
    const mayHold = await mayHoldKeys(this.#keySchema.fields, keys, call.pace);
    const load = async ({ segment, firstRow }: PlacedSegment): Promise<[number, Batch | undefined]> => {
      const isWorthReading =
        mayHold(segment) && (deletesMissing || segment.bytes <= WHOLE_READ_BYTES || (await this.#hasMatch(segment)));
      return [firstRow, isWorthReading ? await readSegment(call, segment, this.#schema) : undefined];
    };
    const segments = await findSegments(call, stored, () => true);
    const loaded = prefetch(segments, call.tuning.bytesInFlight, ({ segment }) => segment.rawBytes, load);
    for await (const [firstRow, batch] of loaded) {
      if (!batch && deletesMissing) yield { firstRow, batches: [] };
      const merged = batch && (await this.#merge(batch));
      if (!merged?.isChanged) continue;
      this.#rowsAdded += merged.rowsAdded;
      yield { firstRow, batches: await merged.batches(call.pace) };
    }
  }

  /** Fetches only the columns of the key. */
  async #hasMatch(segment: Segment): Promise<boolean> {
    const { columns, rows } = await readSegment(this.#call, segment, this.#keySchema);
    const keyOf = rowKeys(columns);
    let isFound = false;
    await this.#eachRow(rows, COST.value, (row) => {
      isFound ||= this.#rowsByKey.has(keyOf(row));
    });
    return isFound;
  }

  async #merge(stored: Batch): Promise<MergedRows> {
    const [starts, isMatched] = [this.#starts, this.#isMatched];
    const merged = new MergedRows([...this.#incoming, stored], this.#matching.kept);
    const keyOf = this.#keysOf(stored);
    await this.#eachRow(stored.rows, COST.value + stored.columns.length * COST.cell, (row) => {
      const number = this.#rowsByKey.get(keyOf(row));
      if (this.#matching.deletesMissing && (number === undefined || isMatched[number])) return merged.drop();
      if (number === undefined) return merged.keep(starts.length, row);
      const source = firstWhere(starts.length, (at) => starts[at]! > number) - 1;
      if (isMatched[number]) throw ambiguousKey({ schema: this.#schema, index: null }, this.#matching.on, stored, row);
      isMatched[number] = 1;
      merged.replace(starts.length, row, source, number - starts[source]!);
    });
    return merged;
  }

  #keysOf({ columns }: Batch): (row: number) => string {
    return rowKeys(this.#matching.on.map((at) => columns[at]!));
  }

  async #eachRow(rows: number, cost: number, visit: (row: number) => void): Promise<void> {
    await this.#call.pace.inParts(rows, cost * this.#matching.on.length, (start, end) => {
      for (let row = start; row < end; row++) visit(row);
    });
  }
}
