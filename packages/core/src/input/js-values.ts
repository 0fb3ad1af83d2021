// Takes in rows and plain columns.
import { type DataType, Field, Type } from "apache-arrow";
import type { Frame } from "../codec/ipc-reader.ts";
import { TableSchema } from "../codec/table-schema.ts";
import { buildColumn, inColumn, isRecord, ownValue, tryBuild, Unfit } from "../columns/build.ts";
import { bytesOf, type Column, makeColumn } from "../columns/column.ts";
import { inferType, namesIn, typedArrayType } from "../columns/infer.ts";
import { containsType, sameType } from "../columns/types.ts";
import { uniteTypes } from "../columns/unite.ts";
import { FirnError, invalid } from "../errors.ts";
import { checkLimit } from "../limits.ts";
import { quote, show } from "../wording.ts";

/** The types that values should take, where a schema has their column. */
export interface TypeHints {
  readonly schema: TableSchema;
  /** Whether values that do not fit are an error, or keep their own type. */
  readonly binding: boolean;
}

export type PlainColumns = ReadonlyMap<string, ArrayLike<unknown>>;

/** `undefined` if `data` is neither rows nor columns. */
export function plainColumnsOf(data: unknown): { rows: number; columns: PlainColumns } | undefined {
  if (Array.isArray(data)) {
    const stray = data.findIndex((row) => !isRecord(row));
    if (stray >= 0)
      throw invalid(
        `Row ${stray} is ${show(data[stray])}, but a row must be a plain object. Pass an Arrow table whole.`,
      );
    const names = namesIn(data);
    if (names.length === 0 && data.length > 0) throw invalid("The rows have no properties.");
    return { rows: data.length, columns: new Map(names.map((name) => [name, data.map((row) => ownValue(row, name))])) };
  }
  if (!isRecord(data)) return undefined;
  const entries = Object.entries(data);
  checkLimit("columns", entries.length, "columns");
  const columns = new Map<string, ArrayLike<unknown>>();
  for (const [name, cells] of entries) {
    if (!isArrayLike(cells)) {
      throw invalid(
        `Column ${quote(name)} is ${show(cells)}, but must be an array. Put a single row in an array, and Arrow vectors in a Table.`,
      );
    }
    const [firstName, { length }] = entries[0] as [string, ArrayLike<unknown>];
    if (cells.length !== length) {
      throw new FirnError(
        "E_SCHEMA",
        `Column ${quote(name)} has ${cells.length} values, but ${quote(firstName)} has ${length}.`,
      );
    }
    columns.set(name, cells);
  }
  return { rows: columns.values().next().value?.length ?? 0, columns };
}

/** A typed array that keeps its type shares its memory with the result. */
export function convertColumns(rows: number, plain: PlainColumns, hints: TypeHints | undefined, firstRow = 0): Frame {
  if (plain.size === 0) return { schema: hints?.schema ?? new TableSchema({ fields: [] }), batches: [] };
  const converted = [...plain].map(([name, cells]) => {
    const hint = hints?.schema.field(name);
    const column = inColumn(
      name,
      () => (hint && toHint(cells, hint.type, hints!.binding)) ?? toType(cells, inferType(cells)),
      firstRow,
    );
    return { column, field: hint && column.type === hint.type ? hint : new Field(name, column.type, true) };
  });
  const fields = converted.map(({ field }) => field);
  const schema =
    hints && fields.every((field) => hints.schema.field(field.name) === field)
      ? hints.schema.withFields(fields)
      : new TableSchema({ fields });
  return { schema, batches: [{ rows, columns: converted.map(({ column }) => column) }] };
}

function toHint(cells: ArrayLike<unknown>, hint: DataType, binding: boolean): Column | undefined {
  if (containsType(hint, Type.Null)) {
    const fitting = tryBuild(hint, cells);
    return fitting ?? toHintAsItIs(cells, uniteTypes(hint, inferType(cells), "by-value") ?? hint, binding);
  }
  return toHintAsItIs(cells, hint, binding);
}

function toHintAsItIs(cells: ArrayLike<unknown>, type: DataType, binding: boolean): Column | undefined {
  try {
    return toType(cells, type);
  } catch (error) {
    if (binding || !(error instanceof Unfit)) throw error;
    return undefined;
  }
}

function toType(cells: ArrayLike<unknown>, type: DataType): Column {
  const own = typedArrayType(cells);
  if (!own || !sameType(own, type)) return buildColumn(type, cells);
  return makeColumn(type, cells.length, { values: bytesOf(cells as unknown as ArrayBufferView) });
}

/** An Arrow vector has a length, but its items are not its properties. */
function isArrayLike(value: unknown): value is ArrayLike<unknown> {
  if (Array.isArray(value) || typedArrayType(value)) return true;
  return isRecord(value) && Number.isSafeInteger(value.length) && (value.length === 0 || 0 in value);
}
