// Arrow's types: how each is laid out, named and compared.
import { DataType, DateUnit, type Field, IntervalUnit, Precision, Type, UnionMode } from "apache-arrow";

/** How a `Column` holds a type's values. Large and view types are held as the plain type of the same values. */
export type Layout = "null" | "bits" | "fixed" | "bytes" | "list" | "fixedList" | "struct" | "union" | "dictionary";

const LAYOUTS: readonly (Layout | undefined)[] = Object.assign([], {
  [Type.Null]: "null",
  [Type.Bool]: "bits",
  [Type.Utf8]: "bytes",
  [Type.LargeUtf8]: "bytes",
  [Type.Utf8View]: "bytes",
  [Type.Binary]: "bytes",
  [Type.LargeBinary]: "bytes",
  [Type.BinaryView]: "bytes",
  [Type.List]: "list",
  [Type.LargeList]: "list",
  [Type.Map]: "list",
  [Type.FixedSizeList]: "fixedList",
  [Type.Struct]: "struct",
  [Type.Union]: "union",
});

export function layoutOf({ typeId }: DataType): Layout {
  // A dictionary's id is the one that is negative.
  return typeId < 0 ? "dictionary" : (LAYOUTS[typeId] ?? "fixed");
}

/** The bytes of one value of a fixed layout, or of one index of a dictionary. */
export function widthOf(type: DataType): number {
  if (DataType.isDictionary(type)) return widthOf(type.indices);
  if (DataType.isInt(type) || DataType.isDecimal(type) || DataType.isTime(type)) return type.bitWidth / 8;
  if (DataType.isFloat(type))
    return type.precision === Precision.HALF ? 2 : type.precision === Precision.SINGLE ? 4 : 8;
  if (DataType.isDate(type)) return type.unit === DateUnit.DAY ? 4 : 8;
  if (DataType.isInterval(type))
    return type.unit === IntervalUnit.YEAR_MONTH ? 4 : type.unit === IntervalUnit.DAY_TIME ? 8 : 16;
  return DataType.isFixedSizeBinary(type) ? type.byteWidth : 8;
}

export function listSizeOf(type: DataType): number {
  return DataType.isFixedSizeList(type) ? type.listSize : 1;
}

export function childFields(type: DataType): readonly Field[] {
  return DataType.isDictionary(type) ? [] : (type.children ?? []);
}

/** The types of a column's children: for a dictionary, that of its values. */
export function childTypes(type: DataType): DataType[] {
  return DataType.isDictionary(type) ? [type.dictionary] : childFields(type).map((field) => field.type);
}

/** The type that a column's values have, once any dictionary is looked up. */
export function valueType(type: DataType): DataType {
  return DataType.isDictionary(type) ? valueType(type.dictionary) : type;
}

export function containsType(type: DataType, id: Type): boolean {
  return type.typeId === id || childTypes(type).some((child) => containsType(child, id));
}

export function isText({ typeId }: DataType): boolean {
  return typeId === Type.Utf8 || typeId === Type.LargeUtf8 || typeId === Type.Utf8View;
}

/** Text or binary, of any length or of a fixed one. */
export function holdsBytes(type: DataType): boolean {
  return layoutOf(type) === "bytes" || DataType.isFixedSizeBinary(type);
}

export function isView({ typeId }: DataType): boolean {
  return typeId === Type.Utf8View || typeId === Type.BinaryView;
}

export function hasLargeOffsets({ typeId }: DataType): boolean {
  return typeId === Type.LargeUtf8 || typeId === Type.LargeBinary || typeId === Type.LargeList;
}

export function isDense(type: DataType): boolean {
  return DataType.isUnion(type) && type.mode === UnionMode.Dense;
}

/** For a union, the child that each type id selects. */
export function childByTypeId(type: DataType): Readonly<Record<number, number | undefined>> {
  return DataType.isUnion(type) ? type.typeIdToChildIndex : {};
}

const UNITS = ["s", "ms", "us", "ns"];

/** A type in words. Two types with one name hold the same values in the same bytes. */
export function typeName(type: DataType): string {
  const members = (): string =>
    childFields(type)
      .map((field) => `${JSON.stringify(field.name)}: ${typeName(field.type)}`)
      .join(", ");
  const item = (): string => typeName(childTypes(type)[0]!);
  if (DataType.isInt(type)) return `${type.isSigned ? "Int" : "Uint"}${type.bitWidth}`;
  if (DataType.isFloat(type)) return `Float${widthOf(type) * 8}`;
  if (DataType.isDecimal(type)) return `Decimal${type.bitWidth}(${type.precision}, ${type.scale})`;
  if (DataType.isDate(type)) return `Date${widthOf(type) * 8}`;
  if (DataType.isTime(type)) return `Time${type.bitWidth}(${UNITS[type.unit]})`;
  if (DataType.isTimestamp(type)) return `Timestamp(${UNITS[type.unit]}${type.timezone ? `, ${type.timezone}` : ""})`;
  if (DataType.isDuration(type)) return `Duration(${UNITS[type.unit]})`;
  if (DataType.isInterval(type)) return `Interval(${IntervalUnit[type.unit]?.toLowerCase()})`;
  if (DataType.isFixedSizeBinary(type)) return `FixedSizeBinary(${type.byteWidth})`;
  if (DataType.isFixedSizeList(type)) return `FixedSizeList<${item()}, ${type.listSize}>`;
  if (DataType.isStruct(type)) return `Struct<${members()}>`;
  if (DataType.isUnion(type)) return `${isDense(type) ? "Dense" : "Sparse"}Union(${type.typeIds.join()})<${members()}>`;
  if (DataType.isMap(type)) return `Map<${childTypes(childTypes(type)[0]!).map(typeName).join(", ")}>`;
  if (DataType.isDictionary(type))
    return `Dictionary<${typeName(type.indices)}, ${item()}${type.isOrdered ? ", ordered" : ""}>`;
  return layoutOf(type) === "list" ? `${Type[type.typeId]}<${item()}>` : `${Type[type.typeId]}`;
}

/** Leaves out what does not change a value: nullability, metadata, and the name of a list's item. */
export function sameType(a: DataType, b: DataType): boolean {
  return a === b || (a.typeId === b.typeId && typeName(a) === typeName(b));
}
