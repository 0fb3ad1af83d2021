// The cases on which the model has no opinion. A step that meets one is not made, and the tally counts it.

const REASONS = {
  "no such line": "The step is for a branch or a copy that shrinking has taken away.",
  "watch after a deleted version": "A watch goes on from a version that is no longer live.",
  "SQL without its column": "A query names a column that its table lacks, which DuckDB judges.",
  "another index": "Rows meet a table with another index, or a partial upsert meets no table.",
  "another type": "One name stands for text in one place and for numbers in another.",
  "filter on a former column":
    "An erase tests a spare column that the latest table lacks, or meets chunks, which have no lineage.",
  "traces in what cannot change":
    "A branch, a seal or a copy's snapshot has no row to erase, but its files may have a trace of one.",
  "forgotten transaction":
    "A revert is for a transaction that a sweep has passed, or whose symbols have been renamed or deleted.",
  "first version from elsewhere":
    "A revert is for a table's first version, which a rename, a copy or a branch has renumbered or cut off.",
  "two tables of one past": "An undelete has taken a rename back, and an erase or a past read meets both tables.",
  "name of a table that left": "An erase is for a name whose table was renamed, and whose next table is gone too.",
  "known out of order": "An undelete puts versions before a renamed table's, which were known earlier than they.",
  "watch on a copy": "The latest version of a copy came by a rename whose own version the copy never had.",
  "repeat that reads a snapshot":
    "A transaction comes again with more changes than it had, and reads a symbol that it has spent from a snapshot.",
  "column added again":
    "A merge, a revert, an erase or a rule meets a column that was dropped, and one that a later version added under its name.",
};

export class LeftOut extends Error {}

export function leaveOut(condition, reason) {
  if (!REASONS[reason]) throw new Error(`There is no reason "${reason}".`);
  if (condition) throw new LeftOut(reason);
}
