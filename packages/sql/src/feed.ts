// DuckDB asks for rows synchronously. A feed fetches them in the background, and hands over those that have come.
import { type Batch, batchBytes, sliceBatch } from "@firn/core/columns";
import { VECTOR_ROWS } from "./vectors/slots.ts";

const AHEAD_ROWS = 2 ** 16;

export class Feed {
  /** Set once fetching has failed. */
  failure: { readonly error: unknown } | undefined;
  /** All its batches so far, unless they are too large to keep. */
  kept: Batch[] | undefined = [];
  /** Whether the last batch has come. */
  isComplete = false;
  readonly #source: AsyncIterator<Batch> | undefined;
  readonly #mayStopEarly: boolean;
  #waiting: Batch[] = [];
  /** The first of those, and its first row, that have not been handed over. */
  #next = { batch: 0, row: 0 };
  #rows = { come: 0, taken: 0 };
  #keptBytes: number;
  #fetching: Promise<void> | undefined;
  #isClosed = false;

  constructor(rows: AsyncIterable<Batch> | readonly Batch[], { mayStopEarly = false, keptBytes = 0 } = {}) {
    this.#mayStopEarly = mayStopEarly;
    this.#keptBytes = keptBytes;
    if (Symbol.asyncIterator in rows) this.#source = rows[Symbol.asyncIterator]();
    else [this.#waiting, this.isComplete] = [[...rows], true];
  }

  get rows(): number {
    return this.#rows.come;
  }

  /** Whether no more than a few chunks are left to hand over. */
  get isNearItsEnd(): boolean {
    return this.isComplete && this.#rows.come - this.#rows.taken < AHEAD_ROWS;
  }

  /** As many rows as DuckDB takes at once, or fewer. `undefined` if none has come, whether or not more will. */
  take(): Batch | undefined {
    const { batch: at, row } = this.#next;
    const batch = this.#waiting[at];
    const part = batch && sliceBatch(batch, row, Math.min(row + VECTOR_ROWS, batch.rows));
    if (part) {
      this.#rows.taken += part.rows;
      this.#next = row + part.rows < batch.rows ? { batch: at, row: row + part.rows } : { batch: at + 1, row: 0 };
    }
    if (this.#isShort()) {
      this.#waiting.splice(0, this.#next.batch);
      this.#next = { ...this.#next, batch: 0 };
      this.#fetching ??= this.#fetch().finally(() => {
        this.#fetching = undefined;
      });
    }
    return part;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#fetching;
    await this.#source?.return?.();
  }

  /** If the query may stop early, it gets ahead by no more rows than have been taken. */
  #isShort(): boolean {
    const { come, taken } = this.#rows;
    const wanted = this.#mayStopEarly ? Math.min(taken + 1, AHEAD_ROWS) : AHEAD_ROWS;
    return !(this.isComplete || this.failure || this.#isClosed) && come - taken < wanted;
  }

  async #fetch(): Promise<void> {
    try {
      while (this.#isShort()) {
        const next = await this.#source!.next();
        if (next.done) this.isComplete = true;
        else this.#add(next.value);
      }
    } catch (error) {
      this.failure = { error };
    }
  }

  #add(batch: Batch): void {
    this.#waiting.push(batch);
    this.#rows.come += batch.rows;
    this.#keptBytes -= batchBytes(batch);
    if (this.#keptBytes < 0) this.kept = undefined;
    this.kept?.push(batch);
  }
}
