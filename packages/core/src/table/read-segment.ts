// Whole segments, for the calls that change or compare a table.
import type { SymbolCall } from "../call.ts";
import type { TableSchema } from "../codec/table-schema.ts";
import type { Batch } from "../columns/column.ts";
import { planScan } from "../engine/plan.ts";
import { execute } from "../engine/run-scan.ts";
import { newScan } from "../engine/scan.ts";
import type { Segment } from "./nodes.ts";
import { dataFile, type SegmentFile } from "./segment-file.ts";

/** The segment's rows under `schema`: its columns, in its order and with its types. */
export async function readSegment(
  call: SymbolCall,
  segment: Segment,
  schema: TableSchema,
  { file = dataFile(call, segment.name) }: { readonly file?: SegmentFile } = {},
): Promise<Batch> {
  const scan = newScan({ schema, index: null, columns: schema.names });
  const [task] = planScan(scan, [{ segment, firstRow: 0 }], [0, segment.rows], call.objects.requestBytes);
  return (await execute(call, scan, task!, { file })).batch!;
}
