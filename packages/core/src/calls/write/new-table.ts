// What each call that makes a version does to the table. It uploads new segments, and publishes nothing.

import type { Schema } from "apache-arrow";
import { FirnError, hasCode, invalid } from "../../base/errors.ts";
import { option, say } from "../../base/hints.ts";
import { TableSchema } from "../../rows/codec/table-schema.ts";
import type { FilterNode } from "../../rows/compute/syntax.ts";
import type { Ruled, Rules } from "../../rows/rules/rules.ts";
import { renamedRules, requireFit, takeRules } from "../../rows/rules/rules.ts";
import { type Alteration, altered, widened } from "../../rows/splice/alter.ts";
import { deleteWhere } from "../../rows/splice/delete-where.ts";
import { confirmWidening } from "../../rows/splice/reconcile.ts";
import { appendRows, checkFollows, extentOfRows, type NewRows, replaceRange } from "../../rows/splice/splice.ts";
import { readSegments, TableWriter } from "../../rows/splice/table-writer.ts";
import type { Node, Root } from "../../rows/table/nodes.ts";
import { covers, isBounded, type KeyRange, type Range, resolveRange } from "../../rows/table/range.ts";
import { showKey } from "../../rows/table/row-index.ts";
import { allSegments, countRows } from "../../rows/table/tree.ts";
import type { Gathered } from "../feed/writer/gathered.ts";
import type { Intake } from "../input/intake.ts";
import type { SymbolCall } from "../library-call.ts";
import { noSuchSymbol } from "../read/find-version.ts";
import type { Moment } from "../read/types.ts";
import { finalize } from "../staging/finalize.ts";
import { restore } from "./restore.ts";
import { keepsMetadata, type NewTable, offerForReuse, type StartingPoint } from "./starting-point.ts";
import type { FinalizeOptions, UpdateOptions, UpsertOptions } from "./types.ts";
import { upsert } from "./upsert.ts";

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
  | { readonly kind: "setRules"; readonly rules: Rules | null }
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
  return edit.options.skipsEmpty &&
    isSame &&
    keepsMetadata(start, stored) &&
    table.rules?.length === stored.rules.length
    ? undefined
    : table;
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
      return alter(call, start, edit.alteration);
    case "setRules":
      return setRules(start, edit.rules);
    case "deleteWhere":
      return deleteMatches(call, start, edit.where);
    case "deleteRange":
      return deleteRange(call, start, edit.range);
    case "writeMetadata":
      return withoutNewRows(existing(start));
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
  await rows.check.confirmNewTo(call, nodes);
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
  requireFit(stored, shape);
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

async function alter(call: SymbolCall, start: StartingPoint, alteration: Alteration): Promise<NewTable> {
  const stored = existing(start);
  const dropped = new Set(alteration.drop);
  requireFit(stored, {
    ...stored,
    schema: stored.schema.withFields(stored.schema.fields.filter(({ name }) => !dropped.has(name))),
  });
  const renamed = { ...altered(stored, alteration), rules: renamedRules(stored, alteration.rename) };
  const schema = widened(renamed, alteration);
  await confirmWidening(call, renamed, schema);
  return { ...withoutNewRows(renamed), schema, vouchers: [renamed], defaultMetadata: stored.metadata };
}

function setRules(start: StartingPoint, given: Rules | null): NewTable {
  const stored = existing(start);
  return { ...stored, rules: takeRules(given, stored), rowsAdded: 0, defaultMetadata: stored.metadata };
}

async function deleteMatches(call: SymbolCall, start: StartingPoint, where: FilterNode): Promise<NewTable | undefined> {
  const stored = existing(start);
  const children = await deleteWhere(call, start.sink, stored, where);
  if (!children && keepsMetadata(start, stored)) return undefined;
  return { ...withoutNewRows(stored), children: children ?? stored.children, defaultMetadata: stored.metadata };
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

function tableOf({ schema, index, rules, segments, rest }: NewRows & Ruled, children: readonly Node[]): NewTable {
  return { schema, index, rules, upheld: rules, children, rowsAdded: countRows(segments) + countRows(rest) };
}

/** For a change that brings no row, and so can break no rule. */
function withoutNewRows(root: Root): NewTable {
  return { ...root, upheld: root.rules, rowsAdded: 0 };
}

function existing({ stored }: StartingPoint): Root {
  if (!stored) throw noSuchSymbol();
  return stored;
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
