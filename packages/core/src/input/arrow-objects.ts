// Takes in apache-arrow's tables and record batches. `instanceof` would miss those of another copy of the package,
// and apache-arrow's own writer turns them into zero rows.
import type { Frame } from "../codec/ipc-reader.ts";
import type { SchemaLike } from "../codec/schema-decoder.ts";
import { TableSchema } from "../codec/table-schema.ts";
import { expect, Malformed } from "../columns/buffers.ts";
import type { TypeLike } from "../columns/copy-type.ts";
import { type DataLike, fromData, type SeenDictionaries } from "../columns/from-arrow.ts";
import { invalid } from "../errors.ts";
import { quote } from "../wording.ts";

interface BatchLike {
  readonly schema: SchemaLike;
  readonly data: DataLike & { readonly children: readonly { readonly type: TypeLike }[] };
}

export function isSchemaLike(value: unknown): value is SchemaLike {
  const fields = (value as Partial<SchemaLike> | null | undefined)?.fields;
  return Array.isArray(fields) && fields.every((field) => typeof field?.type?.typeId === "number");
}

export function isArrow(value: unknown): value is { schema: SchemaLike } {
  return (
    typeof value === "object" &&
    value !== null &&
    "schema" in value &&
    isSchemaLike(value.schema) &&
    "getChildAt" in value
  );
}

/** Shares the memory of `value`. `undefined` if it is neither a table nor a record batch. */
export function readArrow(value: unknown, seen: SeenDictionaries = new WeakMap()): Frame | undefined {
  if (!isArrow(value)) return undefined;
  const batches = ("batches" in value ? value.batches : [value]) as readonly Partial<BatchLike>[];
  if (!Array.isArray(batches) || "chunks" in value || !batches.every((batch) => Array.isArray(batch.data?.children))) {
    throw invalid(
      "The table comes from a version of apache-arrow that Firn cannot read. Use version 7 or later, or pass its IPC bytes.",
    );
  }
  const schema = new TableSchema(value.schema);
  return {
    schema,
    batches: (batches as readonly BatchLike[]).map(({ data }) => ({
      rows: data.length,
      columns: columnsOf(schema, data, seen),
    })),
  };
}

function columnsOf(
  schema: TableSchema,
  data: BatchLike["data"],
  seen: SeenDictionaries,
): Frame["batches"][number]["columns"] {
  return schema.fields.map(({ name, type }, position) => {
    try {
      const child = data.children[position];
      expect(child?.length === data.length, "it has another length than its record batch");
      expect(sameKind(child.type, type), "its data has another type than the schema says");
      return fromData(type, child, seen);
    } catch (error) {
      throw error instanceof Malformed
        ? invalid(`Column ${quote(name)} is not valid Arrow data: ${error.message}.`, error)
        : error;
    }
  });
}

/** apache-arrow lets a schema say one type over the data of another, whose bytes would be misread. */
function sameKind(a: TypeLike, b: TypeLike): boolean {
  const properties = ["typeId", "isSigned", "precision", "unit", "byteWidth", "listSize"] as const;
  return properties.every((property) => a[property] === b[property]) && (a.bitWidth ?? b.bitWidth) === b.bitWidth;
}
