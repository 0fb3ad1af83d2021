// Fetches each task's bytes, and hands it to a thread.
import { type Ahead, all, prefetch } from "../../base/async/fan-out.ts";
import { sum } from "../../base/lists.ts";
import type { ByteRange } from "../../storage/object-store.ts";
import { batchBytes } from "../columns/column.ts";
import { buffersUnder } from "../columns/held-memory.ts";
import { countOf, type Rows } from "../columns/rows.ts";
import { layoutOf, widthOf } from "../columns/types.ts";
import { pooledColumnsOf } from "../compute/aggregation.ts";
import { CachedPieces } from "../table/cached-pieces.ts";
import { hasCache, type TableContext } from "../table/context.ts";
import { isBarelySmaller } from "../table/nodes.ts";
import { dataFile, type SegmentFile } from "../table/segment-file.ts";
import { cachedPartial, isWholeAggregate } from "./cached-partials.ts";
import { isCut, type SegmentTask } from "./plan.ts";
import { runTask, type TaskInput, type TaskOutput } from "./run-task.ts";
import { bind, type Scan } from "./scan.ts";
import type { Fetched } from "./segment-reader.ts";
import { runJob } from "./threads.ts";

export interface Execution {
  /** For a segment that is none of the table's own files, and so is never cached. */
  readonly file?: SegmentFile;
  /** It is its scan's only task, so another thread would only add a detour. */
  readonly isAlone?: boolean;
}

/** The tasks' outputs in their order, whichever threads ran them. It works ahead of the consumer. */
export function runScan(
  call: TableContext,
  scan: Scan,
  tasks: readonly SegmentTask[],
  ahead: Ahead,
): AsyncGenerator<TaskOutput> {
  return prefetch(
    tasks,
    ahead,
    (task) => heldBy(scan, task),
    async (task) => {
      const output = await execute(call, scan, task, { isAlone: tasks.length === 1 });
      const { batch, partial } = output;
      if (batch) call.advance({ rows: batch.rows, bytes: batchBytes(batch) });
      if (partial)
        call.advance({ rows: partial.rows, bytes: Math.round((task.rawBytes * partial.rows) / task.segment.rows) });
      return output;
    },
  );
}

/** All the reads of a store share one bound on the memory of their running tasks. */
export function execute(call: TableContext, scan: Scan, task: SegmentTask, execution: Execution): Promise<TaskOutput> {
  const own = execution.file ? { ...call, cache: undefined } : call;
  const run = (): Promise<TaskOutput> =>
    call.readBudget.holding(heldBy(scan, task), call.signal, () => fetchAndRun(own, scan, task, execution));
  return hasCache(own) && isWholeAggregate(scan, task) ? cachedPartial(own, scan, task, run) : run();
}

function heldBy({ grouping }: Scan, { firstRanges, laterRanges, rawBytes }: SegmentTask): number {
  const fetched = sum([...firstRanges, ...laterRanges], ({ length }) => length);
  return Math.ceil(Math.max(grouping ? rawBytes / 4 : rawBytes, fetched));
}

async function fetchAndRun(
  call: TableContext,
  scan: Scan,
  task: SegmentTask,
  { file = dataFile(call, task.segment.name), isAlone }: Execution,
): Promise<TaskOutput> {
  const { schema, mapping, rows, bytes, rawBytes, first, last, pieceEnds, checksums, layout } = task.segment;
  const segment = { schema, mapping, rows, bytes, rawBytes, first, last, pieceEnds, checksums, layout };
  const lease = call.pool.lease();
  const cached = hasCache(call) && new CachedPieces(call, file, task.segment, task.columns);
  const read = (range: ByteRange): Promise<Uint8Array> =>
    cached ? cached.read(range, lease.allocate) : file.read(range, lease.allocate(range.length));
  const fetchRanges = (ranges: readonly ByteRange[]): Promise<Fetched[]> =>
    all(ranges.map(async (range) => ({ ...range, bytes: await read(range) })));
  const run = (step: Pick<TaskInput, "steps" | "rows" | "fetched">): Promise<TaskOutput> => {
    const knowsRows = !scan.grouping && (step.steps === "finish" || (!scan.where && !isCut(scan, segment)));
    const outputSizes = (): number[] => (knowsRows ? bufferSizes(scan, task, step.rows) : []);
    const isLight = (): boolean => !scan.grouping && !scan.where && isBarelySmaller(segment);
    const input = { scan, key: file.key, segment, ...step };
    return runJob(call, { name: "scan", run: runTask }, input, {
      lease,
      bytes: task.rawBytes,
      columns: scan.columns.length,
      isAlone,
      isLight,
      outputSizes,
    });
  };

  let output = await run({
    steps: task.laterRanges.length > 0 ? "match" : "all",
    rows: { start: task.start, end: task.end },
    fetched: await fetchRanges(task.firstRanges),
  });
  if (output.matched) {
    const fetched = [...output.matched.fetched, ...(await fetchRanges(task.laterRanges))];
    output = await run({ steps: "finish", rows: output.matched.rows, fetched });
  }
  lease.release(
    new Set(buffersUnder(output.partial ? pooledColumnsOf(output.partial) : (output.batch?.columns ?? [])).keys()),
  );
  return output;
}

/** A guess at the buffers of a task's rows. The columns of text are taken to be of one size. */
function bufferSizes(scan: Scan, { segment }: SegmentTask, rows: Rows): number[] {
  const { schema } = bind(scan).terms;
  const count = countOf(rows);
  const { types } = segment.schema;
  const textColumns = types.filter((type) => layoutOf(type) === "bytes").length;
  const fixedBytes = sum(types, (type) => (layoutOf(type) === "bytes" ? 4 : widthOf(type)));
  const textBytes = Math.ceil((count * Math.max(segment.rawBytes / segment.rows - fixedBytes, 0)) / textColumns) || 0;
  return scan.columns.flatMap((name) => {
    const { type } = schema.field(name)!;
    return layoutOf(type) === "bytes" ? [4 * (count + 1), textBytes] : [count * widthOf(type)];
  });
}
