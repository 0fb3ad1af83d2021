// Turns a scan into one task for each segment that may hold its rows. It fetches nothing.
import { sum } from "../../base/lists.ts";
import type { ByteRange } from "../../storage/object-store.ts";
import type { Segment } from "../table/nodes.ts";
import { covers } from "../table/range.ts";
import { rangesFor } from "../table/segment-file.ts";
import type { PlacedSegment } from "../table/tree.ts";
import { bind, type Scan } from "./scan.ts";

export interface SegmentTask {
  readonly segment: Segment;
  /** The segment's rows [start, end), to which the scan's range and filter then apply. */
  readonly start: number;
  readonly end: number;
  /** The table's stored columns that it decodes. */
  readonly columns: readonly string[];
  /** The bytes to fetch at once, and those to fetch only if a row passes the filter. */
  readonly firstRanges: readonly ByteRange[];
  readonly laterRanges: readonly ByteRange[];
  /** Roughly what its columns take once decoded. */
  readonly rawBytes: number;
}

/** `[from, to)` are the table's rows to look at. Fetching `requestBytes` takes as long as one more request. */
export function planScan(
  scan: Scan,
  segments: readonly PlacedSegment[],
  [from, to]: readonly [number, number],
  requestBytes: number,
): SegmentTask[] {
  const { predicate } = bind(scan);
  return segments
    .filter(({ segment }) => predicate?.mayMatch(segment) ?? true)
    .map(({ segment, firstRow }) => ({
      segment,
      start: Math.max(from - firstRow, 0),
      end: Math.min(to - firstRow, segment.rows),
      ...planRequests(scan, segment, requestBytes),
    }));
}

/** Whether the index column is needed to find where the scan's range starts or ends in a segment. */
export function isCut({ range }: Scan, segment: Pick<Segment, "first" | "last">): boolean {
  return range !== undefined && !covers(range, segment);
}

/** Whether all of a segment's rows fall into one time bar, so that its index column is not needed. */
export function liesInOneBar(scan: Scan, segment: Pick<Segment, "first" | "last">): boolean {
  const bars = bind(scan).aggregation?.bars;
  return bars !== undefined && !scan.where && !isCut(scan, segment) && segment.last < bars.barOf(segment.first).end;
}

function planRequests(
  scan: Scan,
  segment: Segment,
  requestBytes: number,
): Pick<SegmentTask, "columns" | "firstRanges" | "laterRanges" | "rawBytes"> {
  const { terms, predicate, aggregation } = bind(scan);
  const tested = [...(isCut(scan, segment) ? [scan.index!] : []), ...(predicate?.columns ?? [])];
  const barred = aggregation?.bars && !liesInOneBar(scan, segment) ? [scan.index!] : [];
  const needed = [...new Set([...tested, ...barred, ...terms.sourcesOf(aggregation?.columns ?? scan.columns)])];
  const rawBytes = segment.rawBytes * Math.min(needed.length / segment.schema.fields.length || 0, 1);
  const together = rangesFor(segment, needed, requestBytes);
  const atOnce = { columns: needed, firstRanges: together, laterRanges: [], rawBytes };
  if (!predicate || (!isCut(scan, segment) && predicate.mustMatch(segment))) return atOnce;

  const first = rangesFor(segment, tested, requestBytes);
  const costOf = (ranges: readonly ByteRange[]): number => sum(ranges, ({ length }) => length + requestBytes);
  // Even if no row passes, fetching everything would then waste less than a second round costs when one does.
  if (costOf(together) - costOf(first) <= requestBytes) return atOnce;
  return { ...atOnce, firstRanges: first, laterRanges: rangesFor(segment, needed, requestBytes, first) };
}
