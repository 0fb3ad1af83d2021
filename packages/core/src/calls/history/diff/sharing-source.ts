import { mapLimited } from "../../../base/async/fan-out.ts";
import type { Batch } from "../../../rows/columns/column.ts";
import { readSegment, scanSegment } from "../../../rows/scan/read-segment.ts";
import { identityOf } from "../../../rows/table/mapping.ts";
import type { Segment } from "../../../rows/table/nodes.ts";
import type { SymbolCall } from "../../library-call.ts";
import type { Compared, SegmentSource } from "./compare-rows.ts";

const SEGMENTS_AT_ONCE = 8;

/** Along a history, a segment is compared twice: when a version brings it, and when a later one replaces it. Those of late are kept for that. */
export function sharingSource(call: SymbolCall): SegmentSource {
  const kept = new Map<string, { side: Compared; bytes: number; rows: Promise<Batch | undefined> }>();
  let keptBytes = 0;
  function rowsOf(segment: Segment, side: Compared): Promise<Batch | undefined> {
    const id = identityOf(segment);
    const earlier = kept.get(id);
    if (earlier) {
      kept.delete(id);
      keptBytes -= earlier.bytes;
      if (earlier.side.schema.equals(side.schema) && !earlier.side.scan === !side.scan) return earlier.rows;
    }
    const rows = side.scan ? scanSegment(call, side.scan, segment) : readSegment(call, segment, side.schema);
    kept.set(id, { side, bytes: segment.rawBytes, rows });
    keptBytes += segment.rawBytes;
    for (const [name, { bytes }] of kept) {
      if (keptBytes <= call.tuning.bytesInFlight) break;
      kept.delete(name);
      keptBytes -= bytes;
    }
    return rows;
  }
  return async (segments, side) =>
    (await mapLimited(segments, SEGMENTS_AT_ONCE, (segment) => rowsOf(segment, side))).filter(
      (batch) => batch !== undefined,
    );
}
