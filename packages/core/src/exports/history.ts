// Comparing tables and previewing a merge, for the explorer.

export { columnDifferences } from "../calls/history/diff/diff.ts";
export { changesInWindows, type Window } from "../calls/history/diff/in-windows.ts";
export { disputesOf, previewMerge } from "../calls/history/merge/preview.ts";
export { wholeKeyOf } from "../rows/rules/rules.ts";
export { namedLike, namesIn } from "../rows/table/lineage.ts";
export { haveSameIndex } from "../rows/table/row-index.ts";
export type { StoredTable } from "../rows/table/tree.ts";
