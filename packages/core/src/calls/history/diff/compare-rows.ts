// The rows that one list of segments has and another has not. Pages and segments that both have are never read.

import { all, collect } from "../../../base/async/fan-out.ts";
import { FirnError, hasCode } from "../../../base/errors.ts";
import { firstWhere, greatest, lacking } from "../../../base/lists.ts";
import type { Pace } from "../../../base/pace.ts";
import { printable, quote } from "../../../base/wording.ts";
import type { TableSchema } from "../../../rows/codec/table-schema.ts";
import type { Batch } from "../../../rows/columns/column.ts";
import { gatherInSteps } from "../../../rows/columns/gather.ts";
import { numbered } from "../../../rows/columns/rows.ts";
import { Selection } from "../../../rows/columns/selection.ts";
import { typeName, valueType } from "../../../rows/columns/types.ts";
import { uniteTypes } from "../../../rows/columns/unite.ts";
import { project } from "../../../rows/compute/query.ts";
import type { FilterNode } from "../../../rows/compute/syntax.ts";
import { keyOf } from "../../../rows/rules/rules.ts";
import type { Scan } from "../../../rows/scan/scan.ts";
import { bind, newScan } from "../../../rows/scan/scan.ts";
import { conformAll, reconcile } from "../../../rows/splice/reconcile.ts";
import { readSegments } from "../../../rows/splice/table-writer.ts";
import { identityOf } from "../../../rows/table/mapping.ts";
import type { Node, Root, Segment } from "../../../rows/table/nodes.ts";
import { isSegment } from "../../../rows/table/nodes.ts";
import { readPage } from "../../../rows/table/page.ts";
import {
  ALL_KEYS,
  isBounded,
  type KeyRange,
  overlaps,
  type Range,
  rangesBetween,
  resolveRange,
  withinRange,
} from "../../../rows/table/range.ts";
import { haveSameIndex, keysOf, type TableShape } from "../../../rows/table/row-index.ts";
import type { SymbolCall } from "../../library-call.ts";
import { unmatchedRows } from "./unmatched-rows.ts";

const COMPARED_AT_ONCE = 32_768;

/** The part of a version that is compared. */
export interface Compared extends TableShape {
  readonly range: KeyRange;
  readonly nodes: readonly Node[];
  /** If set, only the rows that pass its filter count. It gives the columns of `schema`. */
  readonly scan?: Scan | undefined;
}

/** Gives the rows of segments under a side's schema. */
export type SegmentSource = (segments: readonly Segment[], side: Compared) => Promise<Batch[]>;

/** Those that a caller has named, after the columns of the key, without which nobody could tell whose values they are. */
export function withKey(root: Root, columns: readonly string[] | undefined): readonly string[] | undefined {
  return columns && [...(keyOf(root) ?? []).filter((name) => !columns.includes(name)), ...columns];
}

/** `schema` has all the side's columns, and those that the filter reads. */
export function filtered(side: Compared, schema: TableSchema, where: FilterNode): Compared {
  const scan = newScan({ schema, index: null, where, columns: side.schema.names });
  bind(scan);
  return { ...side, scan };
}

/** Columns that the version lacks are left out. */
export function sideOf(root: Root, asked: Range | undefined, columns: readonly string[] | undefined): Compared {
  const range = isBounded(asked) ? resolveRange(root, asked) : ALL_KEYS;
  const present = columns?.filter((name) => root.schema.field(name));
  const schema = project(root, present);
  return { schema, index: root.index, range, nodes: root.children };
}

/** Rows count as often as they occur. Each result has the schema of its own side. */
export async function changesBetween(
  call: SymbolCall,
  from: Compared,
  to: Compared,
  source: SegmentSource = (segments, side) => collect(readSegments(call, segments, side)),
): Promise<{ added: Batch[]; removed: Batch[] }> {
  const rowsOf = async (segments: readonly Segment[], side: Compared): Promise<Batch[]> =>
    (await source(segments, side)).map((batch) => withinRange(side, batch, side.range)).filter(({ rows }) => rows > 0);
  const [onlyFrom, onlyTo] = await unsharedSegments(call, from, to);
  const [before, after] = await all([rowsOf(onlyFrom, from), rowsOf(onlyTo, to)]);
  return changedRows(call, from, before, to, after);
}

/** The same for rows in memory. No batch is empty. */
export async function changedRows(
  call: SymbolCall,
  from: TableShape,
  before: Batch[],
  to: TableShape,
  after: Batch[],
): Promise<{ added: Batch[]; removed: Batch[] }> {
  try {
    if (before.length === 0 || after.length === 0) return { added: after, removed: before };
    const shape = {
      schema: plainly(unitedVersions({ schema: to.schema, index: null }, from.schema)),
      index: haveSameIndex(from, to) ? to.index : null,
    };
    const added: Batch[] = [];
    const removed: Batch[] = [];
    for (const range of shape.index === null ? [ALL_KEYS] : stretches([from, before], [to, after])) {
      const old = rowsIn(from, before, range);
      const fresh = rowsIn(to, after, range);
      const oldRows = await conformAll(old, from.schema, shape.schema, call.pace);
      const freshRows = await conformAll(fresh, to.schema, shape.schema, call.pace);
      const [onlyOld, onlyFresh] = await unmatchedRows(oldRows, freshRows, call.pace);
      removed.push(...(await pick(old, onlyOld, call.pace)));
      added.push(...(await pick(fresh, onlyFresh, call.pace)));
    }
    return { added, removed };
  } catch (error) {
    // Rows whose types have nothing in common are all different.
    if (hasCode(error, "E_SCHEMA")) return { added: after, removed: before };
    throw error;
  }
}

/** A schema that holds the rows of two versions. */
export function unitedVersions(shape: TableShape, other: TableSchema): TableSchema {
  for (const { name, type } of other.fields) {
    const own = shape.schema.field(name)?.type;
    if (!own || uniteTypes(own, type, "dynamic")) continue;
    const types = [own, type].map((each) => printable(typeName(each))).join(" in one version and ");
    throw new FirnError(
      "E_SCHEMA",
      `Column ${quote(name)} is ${types} in another, so one table cannot hold both. Ask for other columns.`,
    );
  }
  return reconcile(shape, other, { dynamic: true });
}

/** Goes down both trees from their highest pages, and leaves out whatever they share. */
async function unsharedSegments(call: SymbolCall, from: Compared, to: Compared): Promise<[Segment[], Segment[]]> {
  const within = (nodes: readonly Node[], { range }: Compared): Node[] => nodes.filter((node) => overlaps(node, range));
  // With another unit of the index, a shared page may have other segments within the range.
  const sameRange = from.range.min === to.range.min && from.range.max === to.range.max;
  const without = (own: readonly Node[], other: readonly Node[]): Node[] =>
    lacking(own, sameRange ? other : other.filter(isSegment), identityOf);
  let before = within(from.nodes, from);
  let after = within(to.nodes, to);
  for (;;) {
    [before, after] = [without(before, after), without(after, before)];
    const height = greatest([...before, ...after], (node) => node.height);
    if (height === 0) return [before as Segment[], after as Segment[]];
    const open = async (nodes: readonly Node[], side: Compared): Promise<Node[]> =>
      within((await all(nodes.map((node) => (node.height === height ? readPage(call, node) : [node])))).flat(), side);
    [before, after] = await all([open(before, from), open(after, to)]);
  }
}

/** Cuts the index into ranges that hold few rows, so that only those near a change are hashed. */
function stretches(...sides: [TableShape, readonly Batch[]][]): KeyRange[] {
  const cuts: bigint[] = [];
  for (const [shape, batches] of sides) {
    for (const keys of batches.map((batch) => keysOf(shape, batch)))
      for (let row = 0; row < keys.length; row += COMPARED_AT_ONCE) cuts.push(keys[row]!);
  }
  return rangesBetween(cuts);
}

/** The batches are in order, and none is empty. */
function rowsIn(shape: TableShape, batches: readonly Batch[], range: KeyRange): readonly Batch[] {
  if (range === ALL_KEYS) return batches;
  const start = firstWhere(batches.length, (at) => keysOf(shape, batches[at]!).at(-1)! >= range.min);
  const end = firstWhere(batches.length, (at) => keysOf(shape, batches[at]!)[0]! > range.max);
  return batches.slice(start, end).map((batch) => withinRange(shape, batch, range));
}

/** Without dictionaries, so that equal values have equal bytes. */
export function plainly(schema: TableSchema): TableSchema {
  return schema.withFields(
    schema.fields.map((field) =>
      valueType(field.type) === field.type ? field : field.clone({ type: valueType(field.type) }),
    ),
  );
}

/** `rows` count through all the batches. */
function pick(batches: readonly Batch[], rows: readonly number[], pace: Pace): Promise<Batch[]> {
  const { starts, batchOf } = numbered(batches);
  const selection = new Selection();
  for (const row of rows) {
    const source = batchOf(row);
    selection.add(source, row - starts[source]!);
  }
  return gatherInSteps(batches, selection, pace);
}
