// Takes in apache-arrow's tables and record batches. `instanceof` would miss those of another copy of the package,
// and apache-arrow's own writer turns them into zero rows.
import { invalid } from "../../base/errors.ts";
import { COST, type Pace } from "../../base/pace.ts";
import { quote } from "../../base/wording.ts";
import type { Frame } from "../../rows/codec/ipc-reader.ts";
import type { SchemaLike } from "../../rows/codec/schema-decoder.ts";
import { TableSchema } from "../../rows/codec/table-schema.ts";
import { expect, Malformed } from "../../rows/columns/buffers.ts";
import type { Batch, Column } from "../../rows/columns/column.ts";
import type { TypeLike } from "../../rows/columns/copy-type.ts";
import { type DataLike, fromData, type SeenDictionaries, type Taking } from "../../rows/columns/from-arrow.ts";
import { Validation, validate } from "../../rows/columns/validate.ts";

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
export function readArrow(value: unknown, check: Taking["check"] = validate): Frame | undefined {
  if (!isArrow(value)) return undefined;
  const schema = new TableSchema(value.schema);
  const taking = { seen: new WeakMap(), check };
  const batches = dataOf(value).map((data) => ({
    rows: data.length,
    columns: schema.fields.map((_, position) => columnOf(schema, data, position, taking)),
  }));
  return { schema, batches };
}

/** As `readArrow`, but the event loop turns meanwhile. The result has `known` as its schema, if that is the same. */
export async function takeArrow(
  value: { schema: SchemaLike },
  known: TableSchema | undefined,
  seen: SeenDictionaries,
  pace: Pace,
): Promise<Frame> {
  const schema = known?.matches(value.schema) ? known : new TableSchema(value.schema);
  const validation = new Validation();
  const batches: Batch[] = [];
  for (const data of dataOf(value)) {
    const columns: Column[] = [];
    for (const [position, { name }] of schema.fields.entries()) {
      if (position % 64 === 0) await pace.before(Math.min(schema.fields.length, 64) * 20 * COST.value);
      columns.push(columnOf(schema, data, position, { seen, check: validation.check }));
      if (validation.isDone) continue;
      await validation.finish(pace).catch((error: unknown) => {
        throw explained(name, error);
      });
    }
    batches.push({ rows: data.length, columns });
  }
  return { schema, batches };
}

export function dataOf(value: object): BatchLike["data"][] {
  const batches = ("batches" in value ? value.batches : [value]) as readonly Partial<BatchLike>[];
  if (!Array.isArray(batches) || "chunks" in value || !batches.every((batch) => Array.isArray(batch.data?.children))) {
    throw invalid(
      "The table comes from a version of apache-arrow that Firn cannot read. Use version 7 or later, or pass its IPC bytes.",
    );
  }
  return (batches as readonly BatchLike[]).map(({ data }) => data);
}

function columnOf(schema: TableSchema, data: BatchLike["data"], position: number, taking: Taking): Column {
  const { name, type } = schema.fields[position]!;
  const child = data.children[position];
  try {
    expect(child?.length === data.length, "it has another length than its record batch");
    expect(sameKind(child.type, type), "its data has another type than the schema says");
    return fromData(type, child, taking);
  } catch (error) {
    throw explained(name, error);
  }
}

function explained(name: string, error: unknown): unknown {
  return error instanceof Malformed
    ? invalid(`Column ${quote(name)} is not valid Arrow data: ${error.message}.`, error)
    : error;
}

/** apache-arrow lets a schema say one type over the data of another, whose bytes would be misread. */
function sameKind(a: TypeLike, b: TypeLike): boolean {
  const properties = ["typeId", "isSigned", "precision", "unit", "byteWidth", "listSize"] as const;
  return properties.every((property) => a[property] === b[property]) && (a.bitWidth ?? b.bitWidth) === b.bitWidth;
}
