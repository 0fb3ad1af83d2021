import { holdsIntegers, keysIn, readArrow } from "@firn/core/columns";
import type { RecordBatch } from "apache-arrow";

/** Finds out whether a file has its newest rows first. It stops looking at the first index value that rises. */
export class Descent {
  hasTies = false;
  #hasRisen = false;
  #hasFallen = false;
  #last: bigint | undefined;

  get isDescending(): boolean {
    return this.#hasFallen && !this.#hasRisen;
  }

  add(batch: RecordBatch, index: string | null): void {
    if (index === null || this.#hasRisen) return;
    const { schema, batches } = readArrow(batch)!;
    const column = batches[0]?.columns[schema.find(index) ?? -1];
    for (const key of column && holdsIntegers(column.type) ? keysIn(column) : []) {
      this.#hasRisen ||= key > (this.#last ?? key);
      this.#hasFallen ||= key < (this.#last ?? key);
      this.hasTies ||= key === this.#last;
      this.#last = key;
    }
  }
}
