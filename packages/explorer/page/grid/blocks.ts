// The cells near a grid's view, fetched in blocks. It keeps a bounded number of them, and fetches one at a time, so that
// two never ask for the same segment together.
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Window } from "../../src/wire.ts";

export const BLOCK_ROWS = 100;
const BLOCK_COLUMNS = 32;
const MAX_BLOCKS = 120;
/** A request for rows that are this far from the view is cancelled. A nearer one likely warms the cache. */
const FAR_ROWS = 200_000;

export interface View {
  readonly rows: Window;
  readonly columns: Window;
}

export type Fetch<T> = (block: View, signal: AbortSignal) => Promise<readonly (readonly T[])[]>;

export class Blocks<T> {
  error: Error | undefined;
  readonly #fetch: Fetch<T>;
  readonly #onChange: () => void;
  readonly #held = new Map<string, Awaited<ReturnType<Fetch<T>>>>();
  /** The most urgent first. */
  #wanted: (readonly [row: number, column: number])[] = [];
  #running: { readonly row: number; readonly stop: AbortController } | undefined;

  constructor(fetch: Fetch<T>, onChange: () => void) {
    this.#fetch = fetch;
    this.#onChange = onChange;
  }

  /** `undefined` until it has come. */
  at(row: number, column: number): T | undefined {
    const block = this.#held.get(String([row - (row % BLOCK_ROWS), column - (column % BLOCK_COLUMNS)]));
    return block?.[row % BLOCK_ROWS]?.[column % BLOCK_COLUMNS];
  }

  /** The first column is always in view. The blocks above and below come last. */
  want({ rows, columns }: View, total: number): void {
    const [own, across] = [startsIn(rows, BLOCK_ROWS), [...new Set([...startsIn(columns, BLOCK_COLUMNS), 0])]];
    const down = [...own, own.at(-1)! + BLOCK_ROWS, own[0]! - BLOCK_ROWS].filter((row) => row >= 0 && row < total);
    this.#wanted = down.flatMap((row) => across.map((column) => [row, column] as const));
    if (this.#running && Math.abs(this.#running.row - rows.start) > FAR_ROWS) this.#running.stop.abort();
    void this.#run();
  }

  retry(): void {
    this.error = undefined;
    this.#onChange();
    void this.#run();
  }

  stop(): void {
    this.#wanted = [];
    this.#running?.stop.abort();
  }

  async #run(): Promise<void> {
    for (let next = this.#next(); next && !this.#running && !this.error; next = this.#next()) {
      const [[row, column], stop] = [next, new AbortController()];
      this.#running = { row, stop };
      try {
        const block = {
          rows: { start: row, end: row + BLOCK_ROWS },
          columns: { start: column, end: column + BLOCK_COLUMNS },
        };
        this.#held.set(String(next), await this.#fetch(block, stop.signal));
      } catch (error) {
        if (!stop.signal.aborted) this.error = error as Error;
      }
      this.#running = undefined;
      const wanted = new Set(this.#wanted.map(String));
      for (const id of [...this.#held.keys()].slice(0, -MAX_BLOCKS)) if (!wanted.has(id)) this.#held.delete(id);
      this.#onChange();
    }
  }

  #next(): readonly [row: number, column: number] | undefined {
    return this.#wanted.find((block) => !this.#held.has(String(block)));
  }
}

function startsIn({ start, end }: Window, size: number): number[] {
  const [first, last] = [start, Math.max(end - 1, start)].map((at) => Math.floor(at / size)) as [number, number];
  return Array.from({ length: last - first + 1 }, (_, at) => (first + at) * size);
}

/** It starts afresh whenever `question` changes as JSON. */
export function useBlocks<T>(question: unknown, fetch: Fetch<T>): Blocks<T> {
  const [, setChanges] = useState(0);
  const blocks = useMemo(() => new Blocks(fetch, () => setChanges((count) => count + 1)), [JSON.stringify(question)]);
  useEffect(() => () => blocks.stop(), [blocks]);
  return blocks;
}
