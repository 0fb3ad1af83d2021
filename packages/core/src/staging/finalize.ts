// Turns staged chunks into one version: read the ref, THEN list, commit, and delete the chunks LAST.
import type { SymbolCall } from "../call.ts";
import type { Batch } from "../columns/column.ts";
import { FirnError } from "../errors.ts";
import { commitVersion, type Editing, offerForReuse } from "../library/commit-version.ts";
import type { Commit, FinalizeOptions } from "../library/types.ts";
import { compare, sum } from "../lists.ts";
import { mergeRuns } from "../table/merge-runs.ts";
import type { Segment } from "../table/nodes.ts";
import { confirmWidening } from "../table/reconcile.ts";
import { showKey, type TableShape } from "../table/row-index.ts";
import { dataFile } from "../table/segment-file.ts";
import { checkFollows } from "../table/splice.ts";
import { TableWriter } from "../table/table-writer.ts";
import { countRows } from "../table/tree.ts";
import { quote } from "../wording.ts";
import { type ListedChunk, listChunks, readChunks, removeChunks } from "./chunk.ts";
import { byIndex, rowsOf, runOf, type Stretch, shapeOf, stretchesOf } from "./stretches.ts";

export async function finalize(call: SymbolCall, options: FinalizeOptions): Promise<Commit> {
  const replaces = options.mode === "write";
  let spent: ListedChunk[] = [];
  const committed = await commitVersion(call, "finalize", options, async (editing) => {
    const { stored, sink } = editing;
    // The listing follows the ref, so a chunk that this ref does not call consumed is still to be taken.
    const listed = await listChunks(call);
    const consumed = await editing.map.consumedAmong(
      editing.base,
      listed.map(({ id }) => id),
    );
    const ids = await chooseChunks(call, listed, consumed, options.ids);
    const taken = new Set(ids);
    spent = listed.filter(({ id }) => taken.has(id) || consumed.has(id));

    const chunks = await readChunks(call, ids);
    const shape = shapeOf(call, chunks, { mode: replaces ? "replace" : "extend", stored });
    const stretches = await stretchesOf(call, shape, chunks);
    const kept = replaces ? [] : (stored?.children ?? []);
    const ordered = byIndex(stretches);
    const disorder = disorderIn(shape, ordered);
    if (disorder && !options.sort) throw new FirnError("E_UNSORTED", `${disorder} Finalize with \`sort\`.`);
    checkFollows(shape, kept, ordered[0]?.first);
    if (replaces) await offerForReuse(call, editing);
    else if (stored) await confirmWidening(call, stored, shape.schema);

    const rowsAdded = sum(chunks, ({ segments }) => countRows(segments));
    call.advance({ totalRows: rowsAdded });
    const writer = new TableWriter(call, sink, shape, "full");
    await writer.keep(kept);
    await writer.addAll(
      disorder
        ? await sorted(call, editing, shape, stretches)
        : rowsOf(call, shape, ordered, call.tuning.bytesInFlight),
    );
    return { ...shape, children: await writer.finish(), rowsAdded, consumed: ids };
  });
  if (!committed.applied) return committed;
  // INVARIANT: only after the ref. A crash before this leaves chunks that the log calls consumed, never lost rows.
  await removeChunks(call, spent);
  call.logger.debug(
    `Finalized ${committed.rowsAdded} staged rows of ${quote(call.symbol)} as version ${committed.version}.`,
  );
  return committed;
}

async function chooseChunks(
  call: SymbolCall,
  listed: readonly ListedChunk[],
  consumed: ReadonlySet<string>,
  asked: readonly string[] | undefined,
): Promise<string[]> {
  const staged = new Set(listed.filter(({ id, hasHead }) => hasHead && !consumed.has(id)).map(({ id }) => id));
  const ids = [...new Set(asked ?? staged)];
  const absent = ids.find((id) => !staged.has(id));
  if (ids.length > 0 && absent === undefined) return ids;
  // This is how the second run of a finalize that died after its commit ends, so it finishes that one's last step.
  await removeChunks(
    call,
    listed.filter(({ id }) => consumed.has(id)),
  );
  const problem =
    absent === undefined
      ? "No chunk is staged."
      : `Chunk ${quote(absent)} is not staged: it was finalized or deleted, or never was.`;
  throw new FirnError(
    "E_NO_STAGED_DATA",
    `${asked?.length === 0 ? "`ids` is empty." : problem} Nothing was published.`,
  );
}

/** Why the stretches, in this order, do not make sorted rows. They may touch. */
function disorderIn(shape: TableShape, ordered: readonly Stretch[]): string | undefined {
  if (shape.index === null) return undefined;
  for (const [at, { chunkId, first, unsorted }] of ordered.entries()) {
    if (unsorted) return `The rows of chunk ${chunkId} are not in the order of the index ${quote(shape.index)}.`;
    const before = ordered[at - 1];
    if (before && first < before.last) {
      return `Chunks overlap: ${chunkId} starts at ${showKey(shape, first)}, before ${before.chunkId} ends at ${showKey(shape, before.last)}.`;
    }
  }
  return undefined;
}

/** A merge holds a part of every stretch that overlaps. While those would not fit, groups are merged into storage first. */
async function sorted(
  call: SymbolCall,
  { sink, uploads }: Editing,
  shape: TableShape,
  all: readonly Stretch[],
): Promise<AsyncIterable<Batch>> {
  const budget = call.tuning.bytesInFlight;
  const merge = (group: readonly Stretch[]): AsyncIterable<Batch> =>
    mergeRuns(
      shape,
      group.map((stretch) => runOf(call, shape, stretch)),
      call.pace,
    );
  let stretches = all;
  while (stretches.length > 2 && peakBytes(stretches) > budget) {
    const merged: Stretch[] = [];
    for (const group of groupsWithin(stretches, budget)) {
      if (group.length === 1) {
        merged.push(group[0]!);
        continue;
      }
      const writer = new TableWriter(call, sink, shape, "full");
      await writer.addAll(merge(group));
      const segments = (await writer.finish()) as Segment[];
      const parts = segments.map((segment) => ({ segment, file: dataFile(call, segment.name) }));
      merged.push({
        chunkId: group[0]!.chunkId,
        parts,
        first: segments[0]!.first,
        last: segments.at(-1)!.last,
        unsorted: false,
      });
    }
    uploads.markWaste();
    await sink.durable();
    stretches = merged;
  }
  return merge(stretches);
}

function heldBytes({ parts }: Stretch): number {
  return parts.reduce((most, { segment }) => Math.max(most, segment.rawBytes), 0);
}

function peakBytes(stretches: readonly Stretch[]): number {
  const changes = stretches.flatMap((stretch) => [
    { key: stretch.first, bytes: heldBytes(stretch) },
    { key: stretch.last + 1n, bytes: -heldBytes(stretch) },
  ]);
  let [held, peak] = [0, 0];
  for (const { bytes } of changes.sort((a, b) => compare(a.key, b.key) || a.bytes - b.bytes)) {
    held += bytes;
    peak = Math.max(peak, held);
  }
  return peak;
}

/** Neighbours stay together, so that ties keep their order. A group has at least two, so that each pass makes progress. */
function groupsWithin(stretches: readonly Stretch[], budget: number): Stretch[][] {
  const groups: Stretch[][] = [[]];
  let held = 0;
  for (const stretch of stretches) {
    if (groups.at(-1)!.length >= 2 && held + heldBytes(stretch) > budget) {
      groups.push([]);
      held = 0;
    }
    groups.at(-1)!.push(stretch);
    held += heldBytes(stretch);
  }
  return groups;
}
