// Turns staged chunks into one version: the ref is read first, then the chunks are listed, and they are deleted only after the commit.

import { FirnError } from "../../base/errors.ts";
import { option, say, see } from "../../base/hints.ts";
import { compare, greatest, sum } from "../../base/lists.ts";
import { quote, quoteAll } from "../../base/wording.ts";
import type { Batch } from "../../rows/columns/column.ts";
import { RowCheck } from "../../rows/rules/row-check.ts";
import { rulesAfter } from "../../rows/rules/rules.ts";
import { mergeRuns } from "../../rows/splice/merge-runs.ts";
import { confirmWidening } from "../../rows/splice/reconcile.ts";
import { checkFollows } from "../../rows/splice/splice.ts";
import { TableWriter } from "../../rows/splice/table-writer.ts";
import type { Segment } from "../../rows/table/nodes.ts";
import { showKey, type TableShape } from "../../rows/table/row-index.ts";
import { dataFile } from "../../rows/table/segment-file.ts";
import { countRows } from "../../rows/table/tree.ts";
import type { SymbolCall } from "../library-call.ts";
import { type NewTable, offerForReuse, type StartingPoint } from "../write/starting-point.ts";
import type { FinalizeOptions } from "../write/types.ts";
import { type ListedChunk, listChunks, readChunks, removeChunks } from "./chunk.ts";
import { byIndex, rowsOf, runOf, type Stretch, shapeOf, stretchesOf } from "./stretches.ts";

export async function finalize(call: SymbolCall, start: StartingPoint, options: FinalizeOptions): Promise<NewTable> {
  const replaces = options.mode === "write";
  const { stored, sink } = start;
  // The listing follows the ref, so a chunk that this ref does not call consumed is still to be taken.
  const takenBefore = new Set(start.taken);
  const listed = (await listChunks(call)).filter(({ id }) => !takenBefore.has(id));
  const listedIds = listed.map(({ id }) => id);
  const consumed = await start.log.consumedAmong(start.base, listedIds);
  const ids = await chooseChunks(call, listed, consumed, options.ids);
  const taken = new Set(ids);
  const spentChunks = listed.filter(({ id }) => taken.has(id) || consumed.has(id));

  const chunks = await readChunks(call, ids);
  const shape = shapeOf(call, chunks, { mode: replaces ? "replace" : "extend", stored });
  const rules = rulesAfter(stored, shape, undefined, "replace");
  const check = new RowCheck(call.pace, { ...shape, rules }, { isSorted: true });
  const stretches = await stretchesOf(call, shape, chunks);
  const kept = replaces ? [] : (stored?.children ?? []);
  const ordered = byIndex(stretches);
  const disorder = disorderIn(shape, ordered);
  if (disorder && !options.sort) throw new FirnError("E_UNSORTED", say`${disorder} Finalize with ${option("sort")}.`);
  checkFollows(shape, kept, ordered[0]?.first);
  if (replaces) await offerForReuse(call, start);
  else if (stored) await confirmWidening(call, stored, shape.schema);

  const rowsAdded = sum(chunks, ({ segments }) => countRows(segments));
  call.advance({ totalRows: rowsAdded });
  const writer = new TableWriter(call, sink, shape, "full");
  await writer.keep(kept);
  const rows = disorder
    ? await sorted(call, start, shape, stretches)
    : rowsOf(call, shape, ordered, call.tuning.bytesInFlight);
  await writer.addAll(check.through(rows));
  await check.confirmNewTo(call, kept);
  return { ...shape, rules, upheld: rules, children: await writer.finish(), rowsAdded, consumed: ids, spentChunks };
}

async function chooseChunks(
  call: SymbolCall,
  listed: readonly ListedChunk[],
  consumed: ReadonlySet<string>,
  asked: readonly string[] | undefined,
): Promise<string[]> {
  const staged = new Set(listed.filter(({ id, hasHead }) => hasHead && !consumed.has(id)).map(({ id }) => id));
  const suspects = asked ? [] : listed.filter(({ id, isSuspect }) => isSuspect && staged.has(id)).map(({ id }) => id);
  if (suspects.length > 0) {
    const problem = `A finalize that \`once\` skipped has seen ${quoteAll(suspects)}, so the rows there may be stored already.`;
    const discard = see("deleteStaged", "Or discard them with deleteStaged.");
    throw new FirnError(
      "E_CONFLICT",
      say`${problem} Nothing was published. Name the chunks to take in ${option("ids")}. ${discard}`,
    );
  }
  const ids = [...new Set(asked ?? staged)];
  const absent = ids.find((id) => !staged.has(id));
  if (ids.length > 0 && absent === undefined) return ids;
  // This is how the second run of a finalize that died after its commit ends, so it finishes that one's last step.
  const spent = listed.filter(({ id }) => consumed.has(id));
  await removeChunks(call, spent);
  const problem =
    absent === undefined
      ? "No chunk is staged."
      : `Chunk ${quote(absent)} is not staged: it was finalized or deleted, or never was.`;
  throw new FirnError(
    "E_NO_STAGED_DATA",
    say`${asked?.length === 0 ? say`${option("ids")} is empty.` : problem} Nothing was published.`,
  );
}

/** Why the stretches, in this order, do not make sorted rows. They may touch. */
function disorderIn(shape: TableShape, ordered: readonly Stretch[]): string | undefined {
  if (shape.index === null) return undefined;
  for (const [at, { chunkId, first, unsorted }] of ordered.entries()) {
    if (unsorted) return `The rows of chunk ${chunkId} are not in the order of the index ${quote(shape.index)}.`;
    const before = ordered[at - 1];
    if (before && first < before.last)
      return `Chunks overlap: ${chunkId} starts at ${showKey(shape, first)}, before ${before.chunkId} ends at ${showKey(shape, before.last)}.`;
  }
  return undefined;
}

/** A merge holds a part of every stretch that overlaps. While those would not fit, groups are merged into storage first. */
async function sorted(
  call: SymbolCall,
  { sink, uploads }: StartingPoint,
  shape: TableShape,
  all: readonly Stretch[],
): Promise<AsyncIterable<Batch>> {
  const budget = call.tuning.bytesInFlight;
  const asRun = (stretch: Stretch): ReturnType<typeof runOf> => runOf(call, shape, stretch);
  const merge = (group: readonly Stretch[]): AsyncIterable<Batch> => mergeRuns(shape, group.map(asRun), call.pace);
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
      const ends = { first: segments[0]!.first, last: segments.at(-1)!.last };
      merged.push({ chunkId: group[0]!.chunkId, parts, ...ends, unsorted: false });
    }
    uploads.markWaste();
    await sink.durable();
    stretches = merged;
  }
  return merge(stretches);
}

function heldBytes({ parts }: Stretch): number {
  return greatest(parts, ({ segment }) => segment.rawBytes);
}

function peakBytes(stretches: readonly Stretch[]): number {
  const changes = stretches.flatMap((stretch) => [
    { key: stretch.first, bytes: heldBytes(stretch) },
    { key: stretch.last + 1n, bytes: -heldBytes(stretch) },
  ]);
  let held = 0;
  let peak = 0;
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
