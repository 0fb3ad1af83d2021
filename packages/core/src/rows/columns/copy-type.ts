// Rebuilds fields from their properties alone, so that the copy shares nothing with the original,
// and belongs to this copy of apache-arrow whichever one made the original.
import * as arrow from "apache-arrow";
import { type DataType, Field, Type } from "apache-arrow";
import { FirnError } from "../../base/errors.ts";
import { checkLimit } from "../../base/limits.ts";
import { firstRepeat } from "../../base/lists.ts";
import { quote } from "../../base/wording.ts";
import { childFields } from "./types.ts";

/** The properties of all of Arrow's types. */
export interface TypeLike {
  readonly typeId: number;
  readonly children?: readonly FieldLike[] | null | undefined;
  readonly isSigned?: boolean;
  readonly bitWidth?: number;
  readonly precision?: number;
  readonly scale?: number;
  readonly unit?: number;
  readonly timezone?: string | null | undefined;
  readonly byteWidth?: number;
  readonly listSize?: number;
  readonly keysSorted?: boolean;
  readonly mode?: number;
  readonly typeIds?: ArrayLike<number>;
  readonly dictionary?: TypeLike;
  readonly indices?: TypeLike;
  readonly isOrdered?: boolean;
  readonly id?: number;
}

export interface FieldLike {
  readonly name: string;
  readonly type: TypeLike;
  readonly nullable: boolean;
  readonly metadata?: ReadonlyMap<string, string> | null | undefined;
}

/** Chooses a copied dictionary's id; `undefined` draws one that no other in the process has. */
export type DictionaryIds = (original: TypeLike) => number | undefined;

const UNREADABLE: Record<number, string> = { 22: "RunEndEncoded", 25: "ListView", 26: "LargeListView" };

export function copyMetadata(metadata: FieldLike["metadata"]): Map<string, string> {
  return new Map([...(metadata ?? [])].map(([key, value]) => [String(key), String(value)]));
}

/** Refuses what Firn cannot store. A dictionary takes its id after any that its values hold. */
export function copyFields(fields: readonly FieldLike[], ids: DictionaryIds = () => undefined): Field[] {
  let count = 0;
  const copyField = (field: FieldLike, column: string, depth: number): Field => {
    checkLimit("columns", ++count, "or more fields in the schema");
    checkLimit("nestingDepth", depth, "or more levels of nesting in a column");
    const name = String(field.name ?? "");
    if (!name.isWellFormed()) throw new FirnError("E_SCHEMA", `The name ${quote(name)} has half of a surrogate pair.`);
    return new Field(name, copyType(field.type, column, depth), Boolean(field.nullable), copyMetadata(field.metadata));
  };
  const copyType = (type: TypeLike, column: string, depth: number): DataType => {
    if (type.typeId === Type.Dictionary && type.dictionary && type.indices?.typeId === Type.Int) {
      const values = copyType(type.dictionary, column, depth);
      const indices = copyType(type.indices, column, depth) as arrow.Int32;
      if (values.typeId !== Type.Dictionary) return new arrow.Dictionary(values, indices, ids(type), type.isOrdered);
    }
    const children = (type.children ?? []).map((child) => copyField(child, column, depth + 1));
    if (type.typeId === Type.Struct) refuseRepeats(children, `Column ${quote(column)} has two fields`);
    const copy = construct(type, children);
    if (copy) return copy;
    const name = UNREADABLE[type.typeId] ?? `an unknown or malformed type (${Type[type.typeId] ?? type.typeId})`;
    throw new FirnError("E_SCHEMA", `Column ${quote(column)} holds ${name}, which Firn cannot store. Cast it first.`);
  };
  const copies = fields.map((field) => copyField(field, String(field.name ?? ""), 0));
  refuseRepeats(copies, "There are two columns");
  return copies;
}

/** A nested type like `type`, over other children. */
export function withChildren(type: DataType, children: Field[]): DataType {
  return construct(type, children)!;
}

function refuseRepeats(fields: readonly Field[], subject: string): void {
  const name = firstRepeat(fields.map((field) => field.name));
  if (name !== undefined) throw new FirnError("E_SCHEMA", `${subject} named ${quote(name)}. Rename one.`);
}

const PLAIN: Record<number, new () => DataType> = {
  [Type.Null]: arrow.Null,
  [Type.Bool]: arrow.Bool,
  [Type.Utf8]: arrow.Utf8,
  [Type.LargeUtf8]: arrow.LargeUtf8,
  [Type.Utf8View]: arrow.Utf8View,
  [Type.Binary]: arrow.Binary,
  [Type.LargeBinary]: arrow.LargeBinary,
  [Type.BinaryView]: arrow.BinaryView,
};

// apache-arrow reads these as their base classes, but programs test for the named ones.
const INTS: Record<string, new () => DataType> = {
  true8: arrow.Int8,
  true16: arrow.Int16,
  true32: arrow.Int32,
  true64: arrow.Int64,
  false8: arrow.Uint8,
  false16: arrow.Uint16,
  false32: arrow.Uint32,
  false64: arrow.Uint64,
};
const FLOATS = [arrow.Float16, arrow.Float32, arrow.Float64];
const DATES = [arrow.DateDay, arrow.DateMillisecond];
const TIMES = [arrow.TimeSecond, arrow.TimeMillisecond, arrow.TimeMicrosecond, arrow.TimeNanosecond];
const TIMESTAMPS = [
  arrow.TimestampSecond,
  arrow.TimestampMillisecond,
  arrow.TimestampMicrosecond,
  arrow.TimestampNanosecond,
];
const DURATIONS = [
  arrow.DurationSecond,
  arrow.DurationMillisecond,
  arrow.DurationMicrosecond,
  arrow.DurationNanosecond,
];
const INTERVALS = [arrow.IntervalYearMonth, arrow.IntervalDayTime, arrow.IntervalMonthDayNano];
const DECIMAL_DIGITS: Record<number, number> = { 32: 9, 64: 18, 128: 38, 256: 76 };

function construct(type: TypeLike, children: Field[]): DataType | undefined {
  const { unit = -1, bitWidth = 128, precision = -1, scale = 0, byteWidth = -1, listSize = -1 } = type;
  const make = (Class: (new () => DataType) | undefined): DataType | undefined => Class && new Class();
  const only = children.length === 1 ? children[0] : undefined;
  switch (type.typeId) {
    case Type.Int:
      return make(INTS[`${type.isSigned}${bitWidth}`]);
    case Type.Float:
      return make(FLOATS[precision]);
    case Type.Date:
      return make(DATES[unit]);
    case Type.Time:
      return bitWidth === (unit < 2 ? 32 : 64) ? make(TIMES[unit]) : undefined;
    case Type.Duration:
      return make(DURATIONS[unit]);
    case Type.Interval:
      return make(INTERVALS[unit]);
    case Type.Timestamp: {
      const Class = TIMESTAMPS[unit];
      return Class && new Class(type.timezone || null);
    }
    case Type.Decimal: {
      const fits = precision >= 1 && precision <= (DECIMAL_DIGITS[bitWidth] ?? 0) && Math.abs(scale) <= 1000;
      return fits ? new arrow.Decimal(scale, precision, bitWidth) : undefined;
    }
    case Type.FixedSizeBinary:
      return byteWidth >= 0 ? new arrow.FixedSizeBinary(byteWidth) : undefined;
    case Type.List:
      return only && new arrow.List(only);
    case Type.LargeList:
      return only && new arrow.LargeList(only);
    case Type.FixedSizeList:
      return only && listSize >= 0 ? new arrow.FixedSizeList(listSize, only) : undefined;
    case Type.Map: {
      if (only?.typeId !== Type.Struct || only.type.children.length !== 2) return undefined;
      // The format forbids null entries and keys, and pyarrow holds a file to it.
      const [key, value] = only.type.children as [Field, Field];
      const entries = new arrow.Struct([key.clone({ nullable: false }), value.clone({})]);
      return new arrow.Map_(new Field("entries", entries, false, only.metadata), Boolean(type.keysSorted));
    }
    case Type.Struct:
      return new arrow.Struct(children);
    case Type.Union: {
      const typeIds = Array.from(type.typeIds ?? []);
      const distinct = new Set(typeIds.filter((id) => id >= 0 && id < 128)).size;
      if (distinct !== children.length || distinct !== typeIds.length) return undefined;
      return new (type.mode === arrow.UnionMode.Dense ? arrow.DenseUnion : arrow.SparseUnion)(typeIds, children);
    }
    default:
      return make(PLAIN[type.typeId]);
  }
}

/** The types without children that lie within a type, depth first. A dictionary is one of them. */
export function leavesOf(type: DataType): DataType[] {
  const fields = childFields(type);
  return fields.length === 0 ? [type] : fields.flatMap((field) => leavesOf(field.type));
}

/** The type with each of those replaced. `position` counts them. */
export function withLeaves(type: DataType, replace: (leaf: DataType, position: number) => DataType): DataType {
  let position = 0;
  const visit = (each: DataType): DataType => {
    const fields = childFields(each);
    if (fields.length === 0) return replace(each, position++);
    return withChildren(
      each,
      fields.map((field) => field.clone({ type: visit(field.type) })),
    );
  };
  return visit(type);
}
