// How a packed column lies in an Arrow file. A column must have as many rows as its batch, and a run-end encoded one
// can do that in a few bytes: its first row holds the packed bytes, and one run of empty values covers the others.

import { Binary, type DataType, Field, Int32, Struct } from "apache-arrow";
import { bytesOf, type Column, makeColumn } from "../../columns/column.ts";
import { typeName } from "../../columns/types.ts";
import { FlatTable } from "../flat-reader.ts";
import { framed } from "../messages.ts";
import { TableSchema } from "../table-schema.ts";

const RUN_END_ENCODED = 22;
const RUN_ENDS = new Field("run_ends", new Int32(), false);
const VALUES = new Field("values", new Binary(), true);

/** Stands in for Arrow's run-end encoded type, which apache-arrow lacks. That has the same children, and no buffer. */
export const PACKED_STORAGE: DataType = new Struct([RUN_ENDS, VALUES]);

/** What a file with packed columns says that it holds. */
export interface FileSchema {
  /** Arrow's schema message. */
  readonly bytes: Uint8Array;
  readonly types: readonly DataType[];
}

/** The segments of a table mostly pack the same columns, and encoding a schema is slow. */
const latestOf = new WeakMap<TableSchema, FileSchema & { readonly packed: string }>();

export function storageColumn(rows: number, packed: Uint8Array): Column {
  const runs = Math.min(rows, 2);
  const ends = Int32Array.of(1, rows).subarray(0, runs);
  const offsets = Int32Array.of(0, packed.length, packed.length).subarray(0, runs + 1);
  return makeColumn(PACKED_STORAGE, rows, {
    children: [
      makeColumn(RUN_ENDS.type, runs, { values: bytesOf(ends) }),
      makeColumn(VALUES.type, runs, { offsets, values: packed }),
    ],
  });
}

/** `packed` has the positions of the packed columns. */
export function fileSchemaOf(schema: TableSchema, packed: Uint32Array): FileSchema {
  const latest = latestOf.get(schema);
  if (latest?.packed === packed.join()) return latest;
  const positions = new Set(packed);
  const descriptions = new Map<string, Map<string, string>>();
  const fields = schema.fields.map((field, position) => {
    if (!positions.has(position)) return field;
    const name = typeName(field.type);
    if (!descriptions.has(name)) descriptions.set(name, extensionFor(field.type));
    return new Field(field.name, PACKED_STORAGE, field.nullable, descriptions.get(name));
  });
  const stored = schema.withFields(fields);
  const bytes = stored.bytes.slice();
  const storedFields = FlatTable.root(bytes).table(2)!.tables(1);
  for (const position of packed) bytes[storedFields[position]!.offsetOf(2)!] = RUN_END_ENCODED;
  const types = stored.fields.map(({ type }, position) => (positions.has(position) ? PACKED_STORAGE : type));
  latestOf.set(schema, { packed: packed.join(), bytes, types });
  return { bytes, types };
}

/** The metadata is the column's true type: a schema of one field, as it starts an Arrow stream, in base 64. */
function extensionFor(type: DataType): Map<string, string> {
  const { bytes } = new TableSchema({ fields: [new Field("", type, true)] });
  return new Map([
    ["ARROW:extension:name", "firn.packed"],
    ["ARROW:extension:metadata", Buffer.concat(framed(bytes)).toString("base64")],
  ]);
}
