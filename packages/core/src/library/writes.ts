// The calls that change a symbol's rows. Each is one commit.
import type { SymbolCall } from "../call.ts";
import { invalid } from "../errors.ts";
import type { Intake } from "../input/intake.ts";
import { isStream } from "../input/source.ts";
import type { Root } from "../table/nodes.ts";
import { covers, isBounded, type KeyRange, type Range, resolveRange } from "../table/range.ts";
import { confirmWidening } from "../table/reconcile.ts";
import { showKey, type TableShape } from "../table/row-index.ts";
import { appendRows, checkFollows, extentOfRows, type NewRows, replaceRange } from "../table/splice.ts";
import { countRows } from "../table/tree.ts";
import { Upsert } from "../table/upsert.ts";
import { commitVersion, type Edited, type Editing, offerForReuse, type VersionPlan } from "./commit-version.ts";
import { noSuchSymbol } from "./find-version.ts";
import { metadataText } from "./metadata.ts";
import type { Commit, CommitOptions, DataOptions, Metadata, UpdateOptions, UpsertOptions } from "./types.ts";
import { withIntake } from "./with-intake.ts";

export function write(call: SymbolCall, data: unknown, options: DataOptions): Promise<Commit> {
  return commitData(
    call,
    "write",
    data,
    { ...options, standsAlone: options.index !== undefined },
    async (intake, editing) => {
      await offerForReuse(call, editing);
      const rows = await intake.store({ mode: "replace", stored: editing.stored }, editing.sink);
      return edited(rows, await appendRows(call, editing.sink, [], rows));
    },
  );
}

export function append(call: SymbolCall, data: unknown, options: DataOptions): Promise<Commit> {
  return commitData(call, "append", data, options, async (intake, { stored, sink }) => {
    const nodes = stored?.children ?? [];
    const rows = await intake.store({ mode: "extend", stored }, sink, (all) =>
      checkFollows(all, nodes, extentOfRows(all)?.first),
    );
    if (stored) await confirmWidening(call, stored, rows.schema);
    return edited(rows, await appendRows(call, sink, nodes, rows));
  });
}

export function update(call: SymbolCall, data: unknown, options: UpdateOptions): Promise<Commit> {
  return commitData(call, "update", data, options, async (intake, { stored, sink }) => {
    if (!stored && !options.create) throw noSuchSymbol();
    const rows = await intake.store({ mode: "extend", stored }, sink, (all) => replacedRange(all, options.range));
    const range = replacedRange(rows, options.range);
    if (stored) await confirmWidening(call, stored, rows.schema);
    return edited(rows, await replaceRange(call, sink, stored?.children ?? [], range, rows));
  });
}

export function upsert(call: SymbolCall, data: unknown, options: UpsertOptions): Promise<Commit> {
  return commitData(call, "upsert", data, options, async (intake, editing) => {
    const stored = existing(editing);
    requireIndex(stored, "upsert");
    const { schema, index, batches } = await intake.read({ mode: "extend", stored }, editing.sink);
    if (isStream(data)) editing.uploads.markWaste();
    await confirmWidening(call, stored, schema);
    const on = (options.on ?? []).filter((name) => name !== index);
    const merged = await new Upsert(call, editing.sink, { schema, index }, on, stored.children).run(batches);
    if (merged) return { schema, index, ...merged };
    const sameMetadata = options.metadata === undefined || metadataText(options.metadata) === stored.metadata;
    return sameMetadata && schema.equals(stored.schema)
      ? undefined
      : { schema, index, children: stored.children, rowsAdded: 0 };
  });
}

export function deleteRange(call: SymbolCall, range: Range, options: CommitOptions): Promise<Commit> {
  if (!isBounded(range)) throw invalid("The range needs at least one bound. To delete everything, use deleteSymbol.");
  return commitVersion(call, "deleteRange", options, async (editing) => {
    const stored = existing(editing);
    const nothing = { ...stored, segments: [], rest: [] };
    const children = await replaceRange(call, editing.sink, stored.children, resolveRange(stored, range), nothing);
    return { ...edited(nothing, children), defaultMetadata: stored.metadata };
  });
}

export function writeMetadata(call: SymbolCall, metadata: Metadata, options: CommitOptions): Promise<Commit> {
  if (metadata === undefined) throw invalid("The metadata is undefined. Pass null to clear it.");
  if (options.metadata !== undefined) throw invalid("The metadata is given twice: as the argument, and as an option.");
  return commitVersion(call, "writeMetadata", { ...options, metadata }, async (editing) => ({
    ...existing(editing),
    rowsAdded: 0,
  }));
}

function commitData(
  call: SymbolCall,
  operation: string,
  data: unknown,
  options: DataOptions & VersionPlan,
  edit: (intake: Intake, editing: Editing) => Promise<Edited | undefined>,
): Promise<Commit> {
  return withIntake(call, data, options, (intake) =>
    commitVersion(call, operation, options, (editing) => edit(intake, editing)),
  );
}

function edited({ schema, index, segments, rest }: NewRows, children: Edited["children"]): Edited {
  return { schema, index, children, rowsAdded: countRows(segments) + countRows(rest) };
}

function existing({ stored }: Editing): Root {
  if (!stored) throw noSuchSymbol();
  return stored;
}

function requireIndex({ index }: TableShape, operation: string): void {
  if (index === null) throw invalid(`It has no index, by which ${operation} could find rows. Write it with \`index\`.`);
}

function replacedRange(rows: NewRows, asked: Range | undefined): KeyRange {
  requireIndex(rows, "update");
  const extent = extentOfRows(rows);
  if (!isBounded(asked)) return extent ? { min: extent.first, max: extent.last } : { min: 1n, max: 0n };
  const range = resolveRange(rows, asked);
  if (!extent || covers(range, extent)) return range;
  const outside = showKey(rows, extent.first < range.min ? extent.first : extent.last);
  throw invalid(
    `The data has a row at ${outside}, outside the range that it replaces. Widen the range, or drop the row.`,
  );
}
