import { type RecordBatch, type Schema, Table, type Vector } from "apache-arrow";
import type { BufferPool } from "../../base/memory.ts";
import { COST, type Pace } from "../../base/pace.ts";
import type { Batch, Column } from "../../rows/columns/column.ts";
import { buffersUnder } from "../../rows/columns/held-memory.ts";
import { tableBatches, toRecordBatch } from "../../rows/columns/to-arrow.ts";

/** Turns batches into Arrow's objects, and remembers their buffers, which the caller may give back. */
export class ResultMemory {
  readonly #pool: BufferPool;
  readonly #buffers = new Set<ArrayBufferLike>();

  constructor(pool: BufferPool) {
    this.#pool = pool;
  }

  async toTable(schema: Schema, batches: readonly Batch[], pace: Pace, sharesDictionaries = true): Promise<Table> {
    const vectors = new Map<Column, Vector>();
    const converted: RecordBatch[] = [];
    for (const batch of sharesDictionaries || batches.length === 0 ? tableBatches(schema, batches) : batches) {
      await pace.before(batch.rows * COST.key + batch.columns.length * 4 * COST.value);
      converted.push(this.toRecordBatch(schema, batch, vectors));
    }
    return new Table(schema, converted);
  }

  toRecordBatch(schema: Schema, batch: Batch, vectors?: Map<Column, Vector>): RecordBatch {
    const lease = this.#pool.lease();
    const converted = toRecordBatch(schema, batch, lease.allocate, vectors);
    for (const buffer of [...lease.buffers, ...buffersUnder(batch.columns).keys()]) this.#buffers.add(buffer);
    lease.release(this.#buffers);
    return converted;
  }

  /** Adds `release`. That is not enumerable, so that a result compares, prints and spreads as plain data. */
  releasing<T extends object>(result: T): T & { release(): void } {
    return Object.defineProperty(result, "release", { value: this.release }) as T & { release(): void };
  }

  readonly release = (): void => {
    this.#pool.reclaim(this.#buffers);
    this.#buffers.clear();
  };
}
