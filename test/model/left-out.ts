// The cases on which the model has no opinion. A step that meets one is not made, and the tally counts it.

const REASONS = {
  "no such line": "The step is for a branch or a copy that shrinking has taken away.",
  "watch after a deleted version": "A watch goes on from a version that is no longer live.",
  "SQL without its column": "A query names a column that its table lacks, which DuckDB judges.",
  "another index": "Rows meet a table with another index, or a partial upsert meets no table.",
  "another type": "One name stands for text in one place and for numbers in another.",
  "column added again": "A merge meets a column that was dropped, and one that a later version added under its name.",
};

export class LeftOut extends Error {}

export function leaveOut(condition, reason) {
  if (!REASONS[reason]) throw new Error(`There is no reason "${reason}".`);
  if (condition) throw new LeftOut(reason);
}
