// Adds, renames, drops and widens columns. It reads and writes no segment.

import { DataType } from "apache-arrow";
import { FirnError, invalid } from "../../base/errors.ts";
import { firstRepeat } from "../../base/lists.ts";
import { printable, quote } from "../../base/wording.ts";
import type { TableSchema } from "../codec/table-schema.ts";
import { sameType, typeName } from "../columns/types.ts";
import { uniteTypes } from "../columns/unite.ts";
import { withColumns } from "../table/lineage.ts";
import type { Root } from "../table/nodes.ts";

/** `rename`, `drop` and `widen` name the columns as they are before it. */
export interface Alteration {
  readonly add: TableSchema;
  readonly rename: ReadonlyMap<string, string>;
  readonly drop: readonly string[];
  readonly widen: TableSchema;
}

/** All but the widening. It leaves the rules as they are. */
export function altered(root: Root, { add, rename, drop, widen }: Alteration): Root {
  for (const name of [...rename.keys(), ...drop, ...widen.names]) root.schema.position(name);
  const both = drop.find((name) => rename.has(name) || widen.field(name));
  if (both !== undefined)
    throw invalid(`Column ${quote(both)} is both ${rename.has(both) ? "renamed" : "widened"} and dropped.`);
  if (root.index !== null && drop.includes(root.index))
    throw new FirnError("E_SCHEMA", `${quote(root.index)} is the index, which only write can take away.`);

  const dropped = new Set(drop);
  const kept = root.schema.names.filter((name) => !dropped.has(name)).map((name) => rename.get(name) ?? name);
  const names = [...kept, ...add.names];
  const repeated = firstRepeat(names);
  if (repeated !== undefined)
    throw new FirnError("E_SCHEMA", `It would have two columns named ${quote(repeated)}. Drop or rename one of them.`);
  if (names.length === 0) throw new FirnError("E_SCHEMA", "It would have no column left. Delete the symbol instead.");
  return withColumns(
    root,
    new Map<string, string | null>([...rename, ...drop.map((name) => [name, null] as const)]),
    add,
  );
}

/** The schema of a table that `altered` has given, with its wider types. Stored segments are cast as they are read. */
export function widened({ schema, index }: Root, { rename, widen }: Alteration): TableSchema {
  const types = new Map(widen.fields.map(({ name, type }) => [rename.get(name) ?? name, type]));
  const fields = schema.fields.map((field) => {
    const type = types.get(field.name);
    if (!type || sameType(type, field.type)) return field;
    const [from, to] = [field.type, type].map((each) => printable(typeName(each)));
    const united = uniteTypes(field.type, type, "dynamic");
    // Segments record their index values in the unit that they were written in.
    const problem =
      !united || !sameType(united, type)
        ? `Column ${quote(field.name)} is ${from}, and ${to} is not a wider type of its kind.`
        : field.name === index &&
          !DataType.isInt(type) &&
          `${quote(index)} is the index, which can only widen to another integer.`;
    if (problem) throw new FirnError("E_SCHEMA", `${problem} To convert it, replace the table with write.`);
    return field.clone({ type });
  });
  return schema.withFields(fields);
}
