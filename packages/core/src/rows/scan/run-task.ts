// Runs one segment task on bytes that have been fetched. It does no I/O, and gives the same answer on any thread.
import { all } from "../../base/async/fan-out.ts";
import type { Workspace } from "../../base/memory.ts";
import { COST } from "../../base/pace.ts";
import { asDamage } from "../codec/record/record.ts";
import { Malformed } from "../columns/buffers.ts";
import { type Batch, type Column, viewAs } from "../columns/column.ts";
import { withOwnMemory } from "../columns/held-memory.ts";
import { countOf, type Rows } from "../columns/rows.ts";
import type { PartialAggregate } from "../compute/aggregation.ts";
import type { Predicate } from "../compute/predicate.ts";
import type { StoredSegment } from "../table/segment-file.ts";
import { aggregateRows } from "./aggregate-rows.ts";
import { inputsOf, type OpenColumn, openAll, sortedKeys } from "./column-reader.ts";
import { computedReader } from "./computed-reader.ts";
import { eachStripe } from "./each-stripe.ts";
import { isCut, liesInOneBar } from "./plan.ts";
import { bind, type Scan } from "./scan.ts";
import { type Fetched, SegmentReader } from "./segment-reader.ts";

export interface TaskInput {
  readonly scan: Scan;
  /** Names the segment in errors. */
  readonly key: string;
  readonly segment: StoredSegment;
  readonly fetched: readonly Fetched[];
  readonly rows: Rows;
  /** `match` stops after the filter, as the other columns are not there yet. `finish` goes on from the rows that it found. */
  readonly steps: "all" | "match" | "finish";
}

/** It has none of these if no row is wanted. */
export interface TaskOutput {
  readonly batch?: Batch;
  readonly partial?: PartialAggregate;
  /** What `finish` needs. */
  readonly matched?: Pick<TaskInput, "rows" | "fetched">;
}

/** Columns that are decoded side by side, for a codec that runs off the event loop. */
const COLUMNS_AT_ONCE = 8;

export async function runTask(input: TaskInput, workspace: Workspace): Promise<TaskOutput> {
  try {
    return await run(input, workspace);
  } catch (error) {
    throw error instanceof Malformed ? asDamage(input.key, error) : error;
  }
}

async function run(input: TaskInput, workspace: Workspace): Promise<TaskOutput> {
  const { scan, segment, fetched, steps } = input;
  const { terms, predicate, aggregation } = bind(scan);
  const reader = await SegmentReader.of(input.key, segment, fetched, workspace);
  const open: OpenColumn = (name, rows) =>
    terms.isComputed(name)
      ? computedReader(terms.named(name), open, rows, workspace)
      : reader.open(scan.schema.field(name)!, rows);
  let { rows } = input;
  if (steps !== "finish") {
    if (isCut(scan, segment)) rows = await rowsInRange(scan, open, rows, workspace);
    if (predicate && countOf(rows) > 0) rows = await matching(predicate, open, rows, workspace);
  }
  if (countOf(rows) === 0) return {};
  if (steps === "match") return { matched: { rows, fetched } };
  if (!aggregation) return { batch: await takeColumns(scan, open, rows, workspace) };
  const onlyKey = liesInOneBar(scan, segment) ? segment.first : undefined;
  return { partial: await aggregateRows(aggregation, open, rows, workspace, onlyKey) };
}

async function rowsInRange({ index, range }: Scan, open: OpenColumn, rows: Rows, workspace: Workspace): Promise<Rows> {
  const keys = sortedKeys(await open(index!, rows), rows, workspace.allocate);
  const start = keys.firstReaching(range!.min);
  return { start, end: Math.max(start, keys.firstReaching(range!.max + 1n)) };
}

async function matching(predicate: Predicate, open: OpenColumn, rows: Rows, workspace: Workspace): Promise<Rows> {
  const readers = await openAll(predicate.columns, open, rows);
  const picks = viewAs(Int32Array, workspace.allocate(4 * countOf(rows)));
  let count = 0;
  await eachStripe(rows, predicate.costPerRow, workspace, (stripe, room) => {
    count += predicate.pick(inputsOf(readers, stripe, room), stripe.start, picks.subarray(count));
  });
  if (count === 0) return { start: 0, end: 0 };
  const start = picks[0]!;
  const end = picks[count - 1]! + 1;
  return count === end - start ? { start, end } : { start, end, picks: picks.subarray(0, count) };
}

async function takeColumns(
  { columns: names, keepsCodes }: Scan,
  open: OpenColumn,
  rows: Rows,
  { allocate, pace }: Workspace,
): Promise<Batch> {
  const columns: Column[] = [];
  for (let first = 0; first < names.length; first += COLUMNS_AT_ONCE) {
    for (const reader of await all(names.slice(first, first + COLUMNS_AT_ONCE).map((name) => open(name, rows)))) {
      if (reader.packed || rows.picks) await pace.before(countOf(rows) * COST.key);
      columns.push(reader[keepsCodes ? "readAsStored" : "read"](rows, allocate));
    }
  }
  return { rows: countOf(rows), columns: withOwnMemory(columns, allocate) };
}
