// `alter` rewrites no file. Instead, a node says what has become of the column names that are used below it.

import { compare } from "../../base/lists.ts";
import { idOf } from "../../storage/keys.ts";
import type { TableSchema } from "../codec/table-schema.ts";
import type { Mapping, Node, Segment } from "./nodes.ts";

type Mapped = Pick<Segment, "schema" | "mapping">;

/** For each name that a mapping mentions, the name below it that leads there, or null if none does. */
const inverses = new WeakMap<Mapping, Map<string, string | null>>();

/** Where a segment's file has a column of the table. `undefined` means that the column is null in all its rows. */
export function positionIn({ schema, mapping }: Mapped, name: string): number | undefined {
  if (!mapping) return schema.find(name);
  if (!inverses.has(mapping)) {
    const inverse = new Map<string, string | null>(mapping.map(({ from }) => [from, null]));
    for (const { from, to } of mapping) if (to !== null) inverse.set(to, from);
    inverses.set(mapping, inverse);
  }
  const source = inverses.get(mapping)!.get(name);
  return source === null ? undefined : schema.find(source ?? name);
}

/** How many of a segment's rows are null in a column of the table. */
export function nullsIn(segment: Segment, name: string): number {
  return segment.nulls[positionIn(segment, name) ?? -1] ?? segment.rows;
}

/**
 * The mapping of one change. `renamed` gives each old name its new one, or null if the column is dropped.
 * A name that comes into use is cut off from whatever a file may still hold under it.
 */
export function mappingOf(renamed: ReadonlyMap<string, string | null>, added: readonly string[] = []): Mapping {
  const arriving = [...added, ...renamed.values()].flatMap((name) => (name === null ? [] : [[name, null] as const]));
  return sorted(new Map<string, string | null>([...arriving, ...renamed]));
}

/** The nodes as they are after one more mapping. */
export function remapped(nodes: readonly Node[], later: Mapping | undefined): readonly Node[] {
  if (!later) return nodes;
  const next = new Map(later.map(({ from, to }) => [from, to]));
  return nodes.map((node) => {
    const targets = new Map(next);
    for (const { from, to } of node.mapping ?? []) targets.set(from, to !== null && next.has(to) ? next.get(to)! : to);
    const mapping = sorted(targets);
    // A segment keeps an empty list, which says that the table's columns have been altered since it was written.
    return { ...node, mapping: "schema" in node ? mapping.filter(({ from }) => node.schema.field(from)) : mapping };
  });
}

/** The columns that a segment's file still holds, though the table has dropped them, by their names in the file. */
export function droppedIn({ mapping = [] }: Mapped): string[] {
  return mapping.flatMap(({ from, to }) => (to === null ? from : []));
}

/** The schema of a segment's file, without the columns that the table has dropped. */
export function keptIn(segment: Mapped): TableSchema {
  const dropped = new Set(droppedIn(segment));
  return segment.schema.withFields(segment.schema.fields.filter(({ name }) => !dropped.has(name)));
}

export function hasDroppedColumn(segment: Mapped): boolean {
  return droppedIn(segment).length > 0;
}

export function unmapped<N extends Node>(node: N): N {
  return node.mapping ? { ...node, mapping: undefined } : node;
}

/** Two nodes hold the same rows if this is equal. `name` may be one that copies of the file share. */
export function identityOf(node: Node, name = node.name): string {
  return node.mapping?.length ? name + JSON.stringify(node.mapping) : name;
}

/** Equal for a segment and its copies, unless their columns have been altered differently. */
export function contentOf(segment: Segment): string {
  return identityOf(segment, idOf(segment.name));
}

function sorted(targets: ReadonlyMap<string, string | null>): Mapping {
  return [...targets]
    .flatMap(([from, to]) => (from === to ? [] : { from, to }))
    .sort((a, b) => compare(a.from, b.from));
}
