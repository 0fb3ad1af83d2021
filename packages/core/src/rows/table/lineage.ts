// Tells which columns of two versions are the same, though they have been renamed in between.
import type { TableSchema } from "../codec/table-schema.ts";
import { uniteTypes } from "../columns/unite.ts";
import { mappingOf, remapped } from "./mapping.ts";
import type { Lineage, Root } from "./nodes.ts";

type Columns = Pick<Root, "schema" | "lineage">;

/** The lineage of a table that follows `before`. A new column gets an origin that no column of `before` has, or had until it was dropped. */
export function lineageAfter(
  before: Columns | undefined,
  schema: TableSchema,
  renamed: ReadonlyMap<string, string | null> = new Map(),
): Lineage {
  if (!before || (renamed.size === 0 && !before.lineage?.length)) return [];
  const earlier = originsOf(before);
  // A column that a write leaves out is known by its name if it comes back. So its origin is kept only if that differs.
  const isGone = (name: string, origin: string): boolean =>
    renamed.has(name) ? renamed.get(name) === null : name !== origin && !schema.field(name);
  const dropped = [
    ...(before.lineage ?? []).filter(isDropped),
    ...[...earlier].flatMap(([name, origin]) => (isGone(name, origin) ? { name: origin, origin } : [])),
  ];
  const taken = new Set([...earlier.values(), ...dropped.map(({ origin }) => origin)]);
  const kept = new Map([...earlier].map(([name, origin]) => [renamed.has(name) ? renamed.get(name) : name, origin]));
  const moved = schema.names.flatMap((name) => {
    const origin = kept.get(name) ?? takeFreeName(name, taken);
    return origin === name ? [] : { name, origin };
  });
  return [...moved, ...dropped];
}

/** A column whose origin is its name is never listed, so such an item is free to stand for a dropped one. */
function isDropped({ name, origin }: Lineage[number]): boolean {
  return name === origin;
}

/** For each column of `root`, its name in `other`. One that `other` lacks gets a name that is not used there. */
export function namesIn(other: Columns, root: Columns): Map<string, string> {
  const byOrigin = new Map([...originsOf(other)].map(([name, origin]) => [origin, name]));
  const relatives = new Map([...originsOf(root)].map(([name, origin]) => [name, byOrigin.get(origin)]));
  const paired = new Set(relatives.values());
  const taken = new Set([...other.schema.names, ...root.schema.names]);
  const isStranger = (name: string): boolean => {
    const namesake = other.schema.field(name);
    return (
      paired.has(name) ||
      (namesake !== undefined && !uniteTypes(namesake.type, root.schema.field(name)!.type, "dynamic"))
    );
  };
  return new Map(
    [...relatives].map(([name, relative]) => [name, relative ?? (isStranger(name) ? takeFreeName(name, taken) : name)]),
  );
}

/** The same table, with the names that its columns have in `other`. */
export function namedLike(other: Columns, root: Root): Root {
  if (!other.lineage?.length && !root.lineage?.length) return root;
  const renamed = new Map([...namesIn(other, root)].filter(([from, to]) => from !== to));
  return renamed.size === 0 ? root : withColumns(root, renamed);
}

/** Renames and drops columns, and adds those of `added` at the end. It changes no file. */
export function withColumns(root: Root, renamed: ReadonlyMap<string, string | null>, added?: TableSchema): Root {
  const kept = root.schema.fields.flatMap((field) => {
    const name = renamed.get(field.name);
    return name === null ? [] : name === undefined ? field : field.clone({ name });
  });
  const schema = root.schema.withFields([...kept, ...(added?.fields ?? [])]);
  return {
    ...root,
    schema,
    index: root.index === null ? null : (renamed.get(root.index) ?? root.index),
    lineage: lineageAfter(root, schema, renamed),
    children: remapped(root.children, mappingOf(renamed, added?.names)),
  };
}

export function originsOf({ schema, lineage = [] }: Columns): Map<string, string> {
  const listed = new Map(lineage.filter((each) => !isDropped(each)).map(({ name, origin }) => [name, origin]));
  return new Map(schema.names.map((name) => [name, listed.get(name) ?? name]));
}

function takeFreeName(name: string, taken: Set<string>): string {
  if (taken.has(name)) return takeFreeName(`_${name}`, taken);
  taken.add(name);
  return name;
}
