// Keeps the partial aggregates of whole segments in the cache. They are kept as bytes, so no merge can change one.
import type { CacheKey } from "../../base/cache.ts";
import { throwIfAborted } from "../../base/errors.ts";
import { COST } from "../../base/pace.ts";
import type { CachingContext } from "../table/context.ts";
import { partialKey } from "./partial-key.ts";
import { isCut, type SegmentTask } from "./plan.ts";
import type { TaskOutput } from "./run-task.ts";
import type { Scan } from "./scan.ts";
import { fromWire, toWire, type Wired } from "./wire.ts";

/** A partial is serialized in one step, so one that costs more would pause the event loop. It saves little work anyway. */
const MAX_COST = 16_000_000;

export function isWholeAggregate(scan: Scan, { segment, start, end }: SegmentTask): boolean {
  return scan.grouping !== undefined && start === 0 && end === segment.rows && !isCut(scan, segment);
}

/** What `run` gives for a task that aggregates a whole segment. That no row passes is worth keeping too. */
export async function cachedPartial(
  call: CachingContext,
  scan: Scan,
  task: SegmentTask,
  run: () => Promise<TaskOutput>,
): Promise<TaskOutput> {
  const { cache, files, pace } = call;
  // Loading this module would slow every start.
  const { Deserializer, Serializer } = process.getBuiltinModule("node:v8");
  const place = files.places.place(files.keyOf("data", task.segment.name));
  const key: CacheKey = { kind: "summary", name: partialKey(scan, task, place) };
  const kept = await cache.get(key);
  throwIfAborted(call.signal);
  if (kept) {
    await pace.before(kept.length * COST.key);
    const reader = new Deserializer(kept);
    reader.readHeader();
    return fromWire(reader.readValue() as Wired, call.schemas) as TaskOutput;
  }

  const output = await run();
  const cost = costOf(output, MAX_COST);
  if (cost > MAX_COST) return output;
  await pace.before(cost);
  const writer = new Serializer();
  writer.writeHeader();
  // The padding between arrays is stored too, so it must not hold what the process had there before.
  writer.writeValue(toWire(output, call.pool.lease(), (length) => new Uint8Array(length)).wired);
  await cache.put(key, writer.releaseBuffer());
  return output;
}

/** Of serializing any data that can be cloned. It stops counting once it is over `limit`. */
function costOf(value: unknown, limit: number): number {
  if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) return COST.value + value.byteLength * COST.byte * 2;
  if (typeof value === "string") return COST.cell + value.length * COST.byte;
  if (typeof value !== "object" || value === null) return COST.cell;
  let cost: number = COST.value;
  for (const item of Symbol.iterator in value ? (value as Iterable<unknown>) : Object.values(value)) {
    cost += costOf(item, limit - cost);
    if (cost > limit) break;
  }
  return cost;
}
