// Which schema a table has once it takes in rows of another, and how those rows are brought to it.

import { DataType, Dictionary, type Field, Int32 } from "apache-arrow";
import { mapLimited } from "../../base/async/fan-out.ts";
import { FirnError, hasCode } from "../../base/errors.ts";
import { option, say, type Text } from "../../base/hints.ts";
import { fresh } from "../../base/memory.ts";
import { COST, type Pace } from "../../base/pace.ts";
import { printable, quote, quoteAll, suggest } from "../../base/wording.ts";
import type { TableSchema } from "../codec/table-schema.ts";
import { inColumn } from "../columns/build.ts";
import { castColumn } from "../columns/cast.ts";
import { codesOf } from "../columns/codes.ts";
import { type Batch, nullColumn, sliceBatch } from "../columns/column.ts";
import { integerRange } from "../columns/numbers.ts";
import { childFields, sameType, typeName } from "../columns/types.ts";
import { alwaysFits, uniteTypes } from "../columns/unite.ts";
import { readSegment } from "../scan/read-segment.ts";
import type { TableContext } from "../table/context.ts";
import { nullsIn, positionIn } from "../table/mapping.ts";
import { isSegment, type Node, type Root, type Segment } from "../table/nodes.ts";
import type { TableShape } from "../table/row-index.ts";
import { allSegments } from "../table/tree.ts";

const NOT_DYNAMIC = say`Only a library with ${option("dynamicSchema")} takes other columns.`;

/**
 * In a field's metadata, it says that the type is only as wide as its values happened to be, so that others may widen it.
 * With the value "both", new rows say that of the stored field too.
 */
const INFERRED = "firn.inferred";

export interface Fitting {
  readonly dynamic: boolean;
  /** The incoming rows may lack columns. */
  readonly partial?: boolean | undefined;
  /** The incoming types were inferred from JavaScript values, so the values decide whether they fit. */
  readonly inferred?: boolean;
}

/** The stored columns keep their order, and the index keeps its type. Throws `E_SCHEMA`. */
export function reconcile({ schema: stored, index }: TableShape, incoming: TableSchema, rules: Fitting): TableSchema {
  if (stored === incoming) return stored;
  if (!rules.dynamic) checkSameNames(stored.names, incoming.names, NOT_DYNAMIC, rules.partial);
  if (index !== null) incoming.position(index);
  const fields = stored.fields.map((field) => {
    const other = incoming.field(field.name);
    if (!other) return field;
    checkSameMeaning(field, other);
    const mark = other.metadata.get(INFERRED);
    const mayWiden = mark === "both" || (mark !== undefined && field.metadata.has(INFERRED));
    const type = uniteField(field, other.type, mayWiden ? { ...rules, dynamic: true } : rules, field.name === index);
    // What the values mean, such as an extension type, arrives with the first of them.
    if (DataType.isNull(field.type) && !DataType.isNull(type))
      return field.clone({ type, metadata: new Map([...field.metadata, ...other.metadata]) });
    // A nested type may differ in nullability alone.
    return type === field.type || (sameType(type, field.type) && sameNullability(type, field.type))
      ? field
      : field.clone({ type });
  });
  const added = incoming.fields.filter(({ name }) => !stored.field(name));
  return stored.withFields([...fields, ...added.map((field) => field.clone({ nullable: true }))]);
}

/** Gives a dictionary wider indices if one of some incoming batches has more values than its own can number. */
export function withRoomFor(schema: TableSchema, incoming: TableSchema, sample: readonly Batch[]): TableSchema {
  const fields = schema.fields.map((field) => {
    const [{ type }, at] = [field, incoming.find(field.name)];
    if (!DataType.isDictionary(type) || type.indices.bitWidth >= 32 || at === undefined) return field;
    const isCrowded = ({ columns }: Batch): boolean =>
      !sameType(columns[at]!.type, type) && codesOf(columns[at]!, fresh).dictionary.length - 1 > integerRange(type)[1];
    return sample.some(isCrowded)
      ? field.clone({ type: new Dictionary(type.dictionary, new Int32(), type.id, type.isOrdered) })
      : field;
  });
  return schema.withFields(fields);
}

export function checkSameNames(
  expected: readonly string[],
  given: readonly string[],
  advice: Text,
  mayLack = false,
): void {
  const wanted = new Set(expected);
  const present = new Set(given);
  const absent = expected.filter((name) => !present.has(name));
  const extra = given.filter((name) => !wanted.has(name));
  const problems = [
    absent.length > 0 && !mayLack && `lacks ${quoteAll(absent)}`,
    extra.length > 0 && `has ${quoteAll(extra)}, which the schema does not`,
  ].filter(Boolean);
  if (problems.length === 0) return;
  const hint = extra[0] === undefined ? "" : suggest(extra[0], absent);
  throw new FirnError("E_SCHEMA", say`The data ${problems.join(", and ")}. ${hint.trim() || advice}`);
}

/** Reorders and casts a batch's columns, and fills those that it lacks with nulls. */
export function conform(batch: Batch, from: TableSchema, to: TableSchema, firstRow = 0): Batch {
  if (from === to) return batch;
  const columns = to.fields.map(({ name, type }) => {
    const column = batch.columns[from.find(name) ?? -1];
    return column ? inColumn(name, () => castColumn(column, type), firstRow) : nullColumn(type, batch.rows);
  });
  return { rows: batch.rows, columns };
}

/** Casts go a part of a batch at a time, so that the event loop can turn. */
export async function conformAll(
  batches: readonly Batch[],
  from: TableSchema,
  to: TableSchema,
  pace: Pace,
  firstRow = 0,
): Promise<readonly Batch[]> {
  if (from === to) return batches;
  const casts = to.fields.filter(({ name, type }) => !sameType(from.field(name)?.type ?? type, type)).length;
  const parts: Batch[][] = [];
  let next = firstRow;
  for (const batch of batches) {
    const part = (start: number, end: number): Batch => conform(sliceBatch(batch, start, end), from, to, next + start);
    parts.push(casts === 0 ? [part(0, batch.rows)] : await pace.inParts(batch.rows, casts * COST.value, part));
    next += batch.rows;
  }
  return parts.flat();
}

/** apache-arrow marks any column without nulls as not nullable, so the mark follows the data instead of refusing it. */
export function allowNullsOf(schema: TableSchema, nodes: readonly Node[]): TableSchema {
  const others = nodes.filter(isSegment).filter((segment) => segment.schema !== schema);
  const hasNulls = ({ name }: Field): boolean => others.some((segment) => nullsIn(segment, name) > 0);
  return schema.withFields(
    schema.fields.map((field) => (field.nullable || !hasNulls(field) ? field : field.clone({ nullable: true }))),
  );
}

/** Stored segments are cast as they are read, so a type may widen only if all their values survive it. */
export async function confirmWidening(call: TableContext, root: Root, schema: TableSchema): Promise<void> {
  if (schema === root.schema) return;
  const doubtful = schema.fields.filter(({ name, type }) => !alwaysFits(root.schema.field(name)?.type ?? type, type));
  if (doubtful.length === 0) return;
  const certain = (segment: Segment, { name, type }: Field): boolean => {
    const at = positionIn(segment, name);
    if (at === undefined) return true;
    const { type: from } = segment.schema.fields[at]!;
    return (
      alwaysFits(from, type) || (DataType.isInt(from) && segment.min[at]! > -(2 ** 53) && segment.max[at]! < 2 ** 53)
    );
  };
  const suspects = (await allSegments(call, root.children)).filter(
    (segment) => !doubtful.every((field) => certain(segment, field)),
  );
  const columns = schema.withFields(doubtful);
  try {
    await mapLimited(suspects, 4, async (segment) => void (await readSegment(call, segment, columns)));
  } catch (error) {
    if (!hasCode(error, "E_SCHEMA")) throw error;
    throw new FirnError("E_SCHEMA", `A column would widen, but a stored value does not survive that. ${error.message}`);
  }
}

/** Two extension types may store their values alike and mean other things by them, as periods of months and of days do. */
function checkSameMeaning(stored: Field, incoming: Field): void {
  const [own, other] = [stored, incoming].map(({ metadata }) => {
    const name = metadata.get("ARROW:extension:name");
    return name && `${name} ${metadata.get("ARROW:extension:metadata") ?? ""}`.trim();
  });
  if (!own || !other || own === other) return;
  const problem = `Column ${quote(stored.name)} is ${printable(own)}, but the data has ${printable(other)}.`;
  throw new FirnError("E_SCHEMA", `${problem} Convert the data, or replace the table with write.`);
}

function uniteField(
  { name, type: stored }: Field,
  incoming: DataType,
  { dynamic, inferred }: Fitting,
  isIndex: boolean,
): DataType {
  const united = uniteTypes(stored, incoming, dynamic ? "dynamic" : inferred ? "by-value" : "static");
  const type = united ?? (inferred ? uniteTypes(stored, incoming, "by-value") : undefined);
  if (type) return isIndex && !DataType.isNull(stored) ? stored : type;
  const zones =
    DataType.isTimestamp(stored) && DataType.isTimestamp(incoming) && !stored.timezone !== !incoming.timezone;
  throw new FirnError(
    "E_SCHEMA",
    `Column ${quote(name)} is ${printable(typeName(stored))}, but the data has ${printable(typeName(incoming))}. ` +
      (zones
        ? "A timestamp with a zone and one without do not mix."
        : "Convert the data, or replace the table with write."),
  );
}

function sameNullability(a: DataType, b: DataType): boolean {
  return childFields(a).every((field, at) => {
    const other = childFields(b)[at]!;
    return field.nullable === other.nullable && sameNullability(field.type, other.type);
  });
}

/** `schema`, followed by the columns that only `other` has. */
export function withColumnsOf(other: TableSchema, schema: TableSchema): TableSchema {
  return schema.withFields([...schema.fields, ...other.fields.filter(({ name }) => !schema.field(name))]);
}
