// Staging never touches the ref, so any number of processes can stage at once without racing.
import { mapLimited } from "../async/fan-out.ts";
import type { LibraryCall, SymbolCall } from "../call.ts";
import { commit } from "../commit/commit-loop.ts";
import { Uploads } from "../commit/uploads.ts";
import { restarting } from "../library/find-version.ts";
import { unlessDeleted } from "../library/inspect.ts";
import type { InputOptions } from "../library/types.ts";
import { withIntake } from "../library/with-intake.ts";
import { groupBySymbol, symbolKey, timedId } from "../storage/keys.ts";
import type { Segment } from "../table/nodes.ts";
import { type Destination, SegmentSink } from "../table/segment-sink.ts";
import { appendRows } from "../table/splice.ts";
import { checkOrder } from "../table/tree.ts";
import { VersionMap } from "../version-map/version-map.ts";
import { groupChunks, listChunks, removeChunks, writeHead } from "./chunk.ts";

const MAX_INLINE_BYTES = 1024 * 1024;

export async function stage(call: SymbolCall, data: unknown, options: InputOptions): Promise<{ id: string }> {
  const { clock, symbol } = call;
  const calledAtMs = clock.now();
  await call.confirmWritable();
  // So that chunks that were staged one after another sort in that order.
  await clock.leave(calledAtMs);
  const id = timedId(clock.now(), call.random);

  const uploads = new Uploads(call);
  let [parts, mayInline] = [0, false];
  let inline: Uint8Array | null = null;
  const destination: Destination = (bytes) => {
    if (mayInline && bytes.length <= MAX_INLINE_BYTES) {
      inline = bytes;
      return { name: id, stored: Promise.resolve() };
    }
    const name = `${id}.${parts++}`;
    return { name, stored: uploads.put(symbolKey("append", symbol, name), bytes) };
  };
  const sink = new SegmentSink(call, uploads, destination);
  try {
    await withIntake(call, data, options, async (intake) => {
      const rows = await intake.store({ mode: "replace", stored: undefined }, sink);
      mayInline = rows.segments.length === 0 && rows.rest.length === 1;
      const rest = await appendRows(call, sink, [], { ...rows, segments: [] });
      const segments = [...rows.segments, ...(rest as Segment[])];
      if (rows.index !== null) checkOrder(segments);
      // INVARIANT: the parts are durable before the head makes them visible.
      await uploads.durable();
      await writeHead(call, id, { ...rows, segments }, inline);
    });
  } finally {
    await uploads.idle();
  }
  return { id };
}

/** Parts without a head are consumed too: if their head still arrives, it must not name parts that are gone. */
export async function deleteStaged(call: SymbolCall): Promise<void> {
  const chunks = await commit(call, call.symbol, async ({ map, base, beginAttempt }) => {
    const listed = await listChunks(call);
    const ids = listed.map(({ id }) => id);
    const spent = await map.consumedAmong(base, ids);
    const consumed = ids.filter((id) => !spent.has(id));
    return {
      swap: consumed.length > 0 ? await map.markSpent(await beginAttempt(), { consumed }) : undefined,
      result: listed,
    };
  });
  await removeChunks(call, chunks);
}

export async function stagedSymbols(call: LibraryCall): Promise<string[]> {
  const bySymbol = [...groupBySymbol(await call.objects.list("append/"))];
  const map = new VersionMap(call);
  const staged = await mapLimited(bySymbol, 16, async ([symbol, objects]) => {
    const ids = groupChunks(objects)
      .filter(({ hasHead }) => hasHead)
      .map(({ id }) => id);
    const consumed = await restarting(
      () => map.load(symbol),
      (base) => map.consumedAmong(base, ids),
    );
    return consumed.size < ids.length ? [symbol] : [];
  });
  return unlessDeleted(call, staged.flat().sort());
}
