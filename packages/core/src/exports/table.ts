// A table's segments and index pages, and how they are read and written.

export { RowCheck } from "../rows/rules/row-check.ts";
export { rulesAfter, takeRules } from "../rows/rules/rules.ts";
export { readSegment } from "../rows/scan/read-segment.ts";
export { rowsBelow } from "../rows/scan/select.ts";
export { SegmentSink } from "../rows/splice/segment-sink.ts";
export { readSegments, TableWriter } from "../rows/splice/table-writer.ts";
export { hasDroppedColumn, identityOf, positionIn, unmapped } from "../rows/table/mapping.ts";
export {
  encodingOf,
  isSegment,
  isSmall,
  type Node,
  ROWS_PER_SEGMENT,
  type Root,
  type Segment,
  smallTail,
} from "../rows/table/nodes.ts";
export { checkPage, readPage, readRoot } from "../rows/table/page.ts";
export { resolveRange } from "../rows/table/range.ts";
export { dataFile, readSegmentFile, type SegmentFile } from "../rows/table/segment-file.ts";
export { statisticsOf } from "../rows/table/statistics.ts";
export { allSegments, countRows, isInOrder, writeTree } from "../rows/table/tree.ts";
