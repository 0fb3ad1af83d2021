// What each call that makes a version does to the table. It uploads new segments, and publishes nothing.
import type { Schema } from "apache-arrow";
import { FirnError, hasCode, invalid } from "../../base/errors.ts";
import { option, say } from "../../base/hints.ts";
import { TableSchema } from "../../rows/codec/table-schema.ts";
import type { FilterNode } from "../../rows/compute/syntax.ts";
import { type Alteration, altered } from "../../rows/splice/alter.ts";
import { deleteWhere } from "../../rows/splice/delete-where.ts";
import { KeyedUpsert } from "../../rows/splice/keyed-upsert.ts";
import { confirmWidening } from "../../rows/splice/reconcile.ts";
import { matchingOf } from "../../rows/splice/row-keys.ts";
import { appendRows, checkFollows, extentOfRows, type NewRows, replaceRange } from "../../rows/splice/splice.ts";
import { readSegments, TableWriter } from "../../rows/splice/table-writer.ts";
import { Upsert } from "../../rows/splice/upsert.ts";
import type { Node, Root } from "../../rows/table/nodes.ts";
import { covers, isBounded, type KeyRange, type Range, resolveRange } from "../../rows/table/range.ts";
import { showKey, type TableShape } from "../../rows/table/row-index.ts";
import { allSegments, countRows } from "../../rows/table/tree.ts";
import type { Gathered } from "../feed/writer/gathered.ts";
import type { Intake } from "../input/intake.ts";
import type { SymbolCall } from "../library-call.ts";
import { noSuchSymbol } from "../read/find-version.ts";
import type { Moment } from "../read/types.ts";
import { finalize } from "../staging/finalize.ts";
import { restore } from "./restore.ts";
import { type NewTable, offerForReuse, type StartingPoint } from "./starting-point.ts";
import type { FinalizeOptions, UpdateOptions, UpsertOptions } from "./types.ts";

/** Each kind of edit has only some of these. */
export interface EditOptions extends UpdateOptions, UpsertOptions, FinalizeOptions {
  /** For an index that is only the numbers which pandas has left on filtered rows. */
  readonly mayDropIndex?: boolean | undefined;
  /** For a frame without rows or columns: a call that changes neither rows nor metadata makes no version. */
  readonly skipsEmpty?: boolean | undefined;
  /** For rows that a client has fitted to the table as it remembers it. Unless that has rows and this shape, it is `E_SCHEMA`. */
  readonly ifShape?: { readonly schema: Schema; readonly index: string | null } | undefined;
}

/** A public call that makes a version, as a value. The kind is also the `operation` of that version. */
export type TableEdit = { readonly options: EditOptions } & (
  | { readonly kind: "write" | "append" | "update" | "upsert"; readonly intake: Intake }
  | { readonly kind: "append"; readonly gathered: Gathered }
  | { readonly kind: "alter"; readonly alteration: Alteration }
  | { readonly kind: "deleteWhere"; readonly where: FilterNode }
  | { readonly kind: "deleteRange"; readonly range: Range }
  | { readonly kind: "restore"; readonly asOf: Moment | number }
  | { readonly kind: "writeMetadata" | "finalize" }
);

/** `undefined` means that nothing would change. */
export async function newTable(call: SymbolCall, start: StartingPoint, edit: TableEdit): Promise<NewTable | undefined> {
  checkIfShape(edit.options.ifShape, start.stored);
  const table = await edited(call, start, edit);
  if ("intake" in edit) edit.intake.confirmUnchanged();
  const { stored } = start;
  const isSame = stored && table && countRows(table.children) === countRows(stored.children);
  return edit.options.skipsEmpty && isSame && keepsMetadata(start, stored) ? undefined : table;
}

async function edited(call: SymbolCall, start: StartingPoint, edit: TableEdit): Promise<NewTable | undefined> {
  switch (edit.kind) {
    case "write":
      return write(call, start, edit.intake);
    case "append":
      if ("gathered" in edit) return edit.gathered.appendTo(call, start);
      return (edit.options.mayDropIndex ? appendInAnyOrder : append)(call, start, edit.intake);
    case "update":
      return update(call, start, edit.intake, edit.options);
    case "upsert":
      return upsert(call, start, edit.intake, edit.options);
    case "alter":
      return alter(start, edit.alteration);
    case "deleteWhere":
      return deleteMatches(call, start, edit.where);
    case "deleteRange":
      return deleteRange(call, start, edit.range);
    case "writeMetadata":
      return { ...existing(start), rowsAdded: 0 };
    case "restore":
      return restore(call, start, edit.asOf);
    case "finalize":
      return finalize(call, start, edit.options);
  }
}

/** Whether the change needs nothing of the latest version, so that it can replace one whose index is damaged. */
export function toleratesDamagedBase(edit: TableEdit): boolean {
  return edit.kind === "restore" || (edit.kind === "write" && edit.intake.namesIndex);
}

async function write(call: SymbolCall, start: StartingPoint, intake: Intake): Promise<NewTable> {
  await offerForReuse(call, start);
  const rows = await intake.store({ mode: "replace", stored: start.stored }, start.sink);
  return tableOf(rows, await appendRows(call, start.sink, [], rows));
}

async function append(call: SymbolCall, { stored, sink }: StartingPoint, intake: Intake): Promise<NewTable> {
  const nodes = stored?.children ?? [];
  const rows = await intake.store({ mode: "extend", stored }, sink, (all) =>
    checkFollows(all, nodes, extentOfRows(all)?.first),
  );
  if (stored) await confirmWidening(call, stored, rows.schema);
  return tableOf(rows, await appendRows(call, sink, nodes, rows));
}

/** Rows that are out of order cost the table its index. Its rows are then written again, since segments record their keys. */
async function appendInAnyOrder(call: SymbolCall, start: StartingPoint, intake: Intake): Promise<NewTable> {
  const { stored, sink, uploads } = start;
  try {
    return await append(call, start, intake);
  } catch (error) {
    if (!stored || !hasCode(error, "E_UNSORTED")) throw error;
  }
  uploads.markWaste();
  const shape = { schema: stored.schema, index: null };
  const writer = new TableWriter(call, sink, shape, "even");
  await writer.addAll(readSegments(call, await allSegments(call, stored.children), shape));
  const children = await writer.finish();
  await sink.durable();
  return append(call, { ...start, stored: { ...stored, ...shape, children } }, intake);
}

async function update(
  call: SymbolCall,
  { stored, sink }: StartingPoint,
  intake: Intake,
  options: UpdateOptions,
): Promise<NewTable> {
  if (!stored && !options.create) throw noSuchSymbol();
  const rows = await intake.store({ mode: "extend", stored }, sink, (all) => replacedRange(all, options.range));
  const range = replacedRange(rows, options.range);
  if (stored) await confirmWidening(call, stored, rows.schema);
  return tableOf(rows, await replaceRange(call, sink, stored?.children ?? [], range, rows));
}

async function upsert(
  call: SymbolCall,
  start: StartingPoint,
  intake: Intake,
  { on = [], partial, create }: UpsertOptions,
): Promise<NewTable | undefined> {
  const { stored, sink } = start;
  if (!stored && !create) throw noSuchSymbol();
  if (stored?.children.length) requireKey(stored, on);
  const { schema, index, batches } = await intake.read({ mode: "extend", stored }, sink);
  // A stream is uploaded only to be read back.
  if (intake.isReadOnce) start.uploads.markWaste();
  const shape = { schema, index };
  requireKey(shape, on);
  if (stored) await confirmWidening(call, stored, schema);
  const matching = matchingOf(shape, on, partial ? intake.given : undefined);
  const nodes = stored?.children ?? [];
  const merged = await (index === null
    ? (await KeyedUpsert.of(call, schema, matching, batches)).run(sink, nodes)
    : new Upsert(call, sink, shape, matching, nodes).run(batches));
  if (merged) return { ...shape, ...merged };
  const isSame = stored && keepsMetadata(start, stored) && schema.equals(stored.schema);
  return isSame ? undefined : { ...shape, children: nodes, rowsAdded: 0 };
}

function alter(start: StartingPoint, alteration: Alteration): NewTable {
  const stored = existing(start);
  return { ...altered(stored, alteration), rowsAdded: 0, defaultMetadata: stored.metadata };
}

async function deleteMatches(call: SymbolCall, start: StartingPoint, where: FilterNode): Promise<NewTable | undefined> {
  const stored = existing(start);
  const children = await deleteWhere(call, start.sink, stored, where);
  if (!children && keepsMetadata(start, stored)) return undefined;
  return { ...stored, children: children ?? stored.children, rowsAdded: 0, defaultMetadata: stored.metadata };
}

async function deleteRange(call: SymbolCall, start: StartingPoint, range: Range): Promise<NewTable> {
  const stored = existing(start);
  const nothing = { ...stored, segments: [], rest: [] };
  const children = await replaceRange(call, start.sink, stored.children, resolveRange(stored, range), nothing);
  return { ...tableOf(nothing, children), defaultMetadata: stored.metadata };
}

function checkIfShape(expected: EditOptions["ifShape"], stored: Root | undefined): void {
  if (!expected) return;
  if (
    !stored?.children.length ||
    stored.index !== expected.index ||
    !stored.schema.equals(new TableSchema(expected.schema))
  )
    throw new FirnError("E_SCHEMA", "Its columns have changed.");
}

function tableOf({ schema, index, segments, rest }: NewRows, children: readonly Node[]): NewTable {
  return { schema, index, children, rowsAdded: countRows(segments) + countRows(rest) };
}

function existing({ stored }: StartingPoint): Root {
  if (!stored) throw noSuchSymbol();
  return stored;
}

function keepsMetadata({ metadata }: StartingPoint, stored: Root): boolean {
  return (metadata ?? stored.metadata) === stored.metadata;
}

function requireKey({ index }: TableShape, on: readonly string[]): void {
  if (index === null && on.length === 0)
    throw invalid(
      say`It has no index, by which upsert could find rows. Name its key in ${option("on")}, or write it with ${option("index")}.`,
    );
}

function replacedRange(rows: NewRows, asked: Range | undefined): KeyRange {
  if (rows.index === null)
    throw invalid(say`It has no index, by which update could find rows. Write it with ${option("index")}.`);
  const extent = extentOfRows(rows);
  if (!isBounded(asked)) return extent ? { min: extent.first, max: extent.last } : { min: 1n, max: 0n };
  const range = resolveRange(rows, asked);
  if (!extent || covers(range, extent)) return range;
  const outside = showKey(rows, extent.first < range.min ? extent.first : extent.last);
  throw invalid(
    `The data has a row at ${outside}, outside the range that it replaces. Widen the range, or drop the row.`,
  );
}
