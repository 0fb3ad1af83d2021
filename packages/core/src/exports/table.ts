// A table's segments and index pages, and how they are read and written.
export { SegmentSink } from "../edit/segment-sink.ts";
export { readSegments, TableWriter } from "../edit/table-writer.ts";
export { readSegment } from "../engine/read-segment.ts";
export { identityOf, positionIn, unmapped } from "../table/mapping.ts";
export { isSegment, isSmall, type Node, ROWS_PER_SEGMENT, type Root, type Segment, smallTail } from "../table/nodes.ts";
export { checkPage, readPage, readRoot } from "../table/page.ts";
export { dataFile, readSegmentFile, type SegmentFile } from "../table/segment-file.ts";
export { statisticsOf } from "../table/statistics.ts";
export { allSegments, countRows, isInOrder, writeTree } from "../table/tree.ts";
