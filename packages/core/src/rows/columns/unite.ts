// Which type a stored column has once it takes in values of another.
import { DataType, Decimal, type Field, Float64, Int, Timestamp, Type } from "apache-arrow";
import { hasUnit, nsPerTick, zoneNameOf } from "../../base/time/iso.ts";
import { withChildren } from "./copy-type.ts";
import { childFields, isText, layoutOf, listSizeOf, sameType, valueType, widthOf } from "./types.ts";

/**
 * `static`: the stored type stays, and the incoming one must widen to it. `dynamic`: the stored type may widen too.
 * `by-value`: the stored type stays, and each incoming value is left to fit or fail.
 * In every mode a stored Null, which only says that no value has been seen yet, becomes the incoming type.
 */
export type Uniting = "static" | "dynamic" | "by-value";

/** `undefined` if the types clash. */
export function uniteTypes(stored: DataType, incoming: DataType, mode: Uniting): DataType | undefined {
  if (incoming.typeId === Type.Null) return stored;
  if (stored.typeId === Type.Null) return incoming;
  if (childFields(stored).length > 0 || DataType.isStruct(stored))
    return uniteNested(stored, valueType(incoming), mode) ?? (mode === "by-value" ? stored : undefined);
  const a = valueType(stored);
  const b = valueType(incoming);
  if (mode === "by-value" || widens(b, a)) return stored;
  // A time in a finer unit is taken if each of its values is whole in the stored one.
  if (mode === "static") return hasUnit(a) && widens(a, b) ? stored : undefined;
  if (widens(a, b)) return DataType.isTimestamp(b) ? new Timestamp(b.unit, zoneNameOf(a)) : b;
  if (DataType.isInt(a) && DataType.isInt(b)) {
    // One is unsigned. Where even Int64 is too narrow for it, its values are checked.
    const bits = Math.min(64, Math.max(...[a, b].map((type) => type.bitWidth * (type.isSigned ? 1 : 2))));
    return new Int(true, bits as 64);
  }
  if (DataType.isDecimal(a) && DataType.isDecimal(b)) {
    // Where the widest that the bits allow is too narrow for both, the values are checked.
    const [scale, bits] = [Math.max(a.scale, b.scale), Math.max(a.bitWidth, b.bitWidth, 128)];
    const digits = Math.max(a.precision - a.scale, b.precision - b.scale) + scale;
    return new Decimal(scale, Math.min(digits, bits === 128 ? 38 : 76), bits);
  }
  return [a, b].every((type) => DataType.isInt(type) || DataType.isFloat(type)) ? new Float64() : undefined;
}

/** Whether every value of `from` is certain to convert, so that stored ones need no second look. */
export function alwaysFits(from: DataType, to: DataType): boolean {
  if (from.typeId === Type.Null || sameType(from, to)) return true;
  const fields = childFields(from);
  if (fields.length === 0) {
    const a = valueType(from);
    const b = valueType(to);
    const rescales = (DataType.isTimestamp(a) || DataType.isDuration(a)) && nsPerTick(a) !== nsPerTick(b);
    return widens(a, b) && !rescales;
  }
  return fields.every((field, position) => alwaysFits(field.type, counterpart(from, position, to)!.type));
}

/** Finer units count as wider, though a time far from 1970 can overflow them. */
function widens(from: DataType, to: DataType): boolean {
  if (sameType(from, to)) return true;
  if (DataType.isInt(from) && DataType.isInt(to)) return to.bitWidth > from.bitWidth && (to.isSigned || !from.isSigned);
  if ((DataType.isInt(from) || DataType.isFloat(from)) && DataType.isFloat(to)) return widthOf(to) > widthOf(from);
  if (DataType.isDecimal(from) && DataType.isDecimal(to))
    return to.scale >= from.scale && to.precision - to.scale >= from.precision - from.scale;
  if (layoutOf(from) === "bytes" && layoutOf(to) === "bytes") return isText(from) === isText(to);
  if (from.typeId !== to.typeId || !hasUnit(from)) return false;
  // A timestamp with a zone is an instant, in whichever zone. One without is a clock's reading.
  return nsPerTick(to) <= nsPerTick(from) && (zoneNameOf(from) === undefined) === (zoneNameOf(to) === undefined);
}

function uniteNested(stored: DataType, incoming: DataType, mode: Uniting): DataType | undefined {
  const layout = layoutOf(stored);
  const sameShape =
    layout === layoutOf(incoming) &&
    DataType.isMap(stored) === DataType.isMap(incoming) &&
    listSizeOf(stored) === listSizeOf(incoming);
  if (!sameShape || (layout === "union" && !sameType(stored, incoming))) return undefined;
  const grows = (fields: readonly unknown[]): boolean => fields.length > 0 && mode === "static";
  const added = childFields(incoming).filter((_, position) => !counterpart(incoming, position, stored));
  const absent = childFields(stored).filter((_, position) => !counterpart(stored, position, incoming));
  if (grows(added) || grows(absent) || (added.length > 0 && mode === "by-value")) return undefined;
  const children: Field[] = [];
  for (const [position, field] of childFields(stored).entries()) {
    const other = counterpart(stored, position, incoming);
    const type = other ? uniteTypes(field.type, other.type, mode) : field.type;
    if (!type) return undefined;
    // Inferred fields are always nullable, which says nothing about their values.
    children.push(
      field.clone({ type, nullable: field.nullable || (mode !== "by-value" && (other?.nullable ?? true)) }),
    );
  }
  return withChildren(stored, [...children, ...added.map((field) => field.clone({ nullable: true }))]);
}

/** The field of `other` that stands for a field of `type`: by name in a struct, and otherwise by position. */
function counterpart(type: DataType, position: number, other: DataType): Field | undefined {
  const { name } = childFields(type)[position]!;
  return DataType.isStruct(type)
    ? childFields(other).find((field) => field.name === name)
    : childFields(other)[position];
}
