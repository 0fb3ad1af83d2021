// The types that Delta and Iceberg both have, and which of them holds each of Arrow's.
import { FirnError, quote } from "@firn/core/base";
import { childFields, isText, layoutOf, typeName, valueType, widthOf } from "@firn/core/columns";
import { DataType, type Field, TimeUnit } from "apache-arrow";

export type Nanoseconds = "exact" | "truncate" | "integer";

/** By Iceberg's names. A `timestamp` has no zone. */
export type Kind =
  | "boolean"
  | "int"
  | "long"
  | "float"
  | "double"
  | "decimal"
  | "date"
  | "timestamp"
  | "timestamptz"
  | "string"
  | "binary"
  | "list"
  | "map"
  | "struct";

export interface LakeField {
  /** Iceberg finds a column in a file by this, and Delta by its name. So a field keeps it only while its name and type stay. */
  readonly id: number;
  readonly name: string;
  readonly kind: Kind;
  readonly precision?: number;
  readonly scale?: number;
  /** A list's element, a map's key and value, or a struct's members. */
  readonly children: readonly LakeField[];
}

const MAX_PRECISION = 38;

/** Their ids are 0. Fails with `E_SCHEMA` for a column that the formats cannot hold. */
export function lakeFieldsOf(fields: readonly Field[], nanoseconds: Nanoseconds): LakeField[] {
  checkNames(fields, "The columns");
  return fields.map((column) => {
    const fieldOf = (name: string, given: DataType): LakeField => {
      const type = valueType(given);
      const kind = kindOf(type, nanoseconds) ?? refuse(column, type);
      const members = childFields(kind === "map" ? childFields(type)[0]!.type : type);
      if (kind === "struct") checkNames(members, `In the column ${quote(column.name)}, the members`);
      const names = kind === "struct" ? [] : kind === "map" ? ["key", "value"] : ["element"];
      const children = members.map((member, at) => fieldOf(names[at] ?? member.name, member.type));
      return {
        id: 0,
        name,
        kind,
        ...(DataType.isDecimal(type) && { precision: type.precision, scale: type.scale }),
        children,
      };
    };
    return fieldOf(column.name, column.type);
  });
}

function kindOf(type: DataType, nanoseconds: Nanoseconds): Kind | undefined {
  if (DataType.isBool(type)) return "boolean";
  if (DataType.isInt(type)) {
    const bits = type.bitWidth + (type.isSigned ? 0 : 1);
    return bits <= 32 ? "int" : bits <= 64 ? "long" : undefined;
  }
  if (DataType.isFloat(type)) return widthOf(type) === 8 ? "double" : "float";
  if (DataType.isDecimal(type))
    return type.precision <= MAX_PRECISION && type.scale >= 0 && type.scale <= type.precision ? "decimal" : undefined;
  if (DataType.isDate(type)) return "date";
  if (DataType.isTimestamp(type) && type.unit === TimeUnit.NANOSECOND && nanoseconds === "integer") return "long";
  if (DataType.isTimestamp(type)) return type.timezone ? "timestamptz" : "timestamp";
  if (layoutOf(type) === "bytes" || DataType.isFixedSizeBinary(type)) return isText(type) ? "string" : "binary";
  if (DataType.isStruct(type)) return type.children.length > 0 ? "struct" : undefined;
  if (DataType.isMap(type)) return "map";
  return ["list", "fixedList"].includes(layoutOf(type)) ? "list" : undefined;
}

function refuse({ name }: Field, type: DataType): never {
  const lacking = DataType.isTime(type) ? "Delta has no" : "Delta and Iceberg have no";
  const advice = DataType.isNull(type)
    ? "It has only ever held nulls: give it a type with alter's widen, or drop it."
    : "Store it as another type, or leave the symbol out.";
  throw new FirnError(
    "E_SCHEMA",
    `The column ${quote(name)} cannot be exported, since ${lacking} type for ${typeName(type)}. ${advice}`,
  );
}

function checkNames(fields: readonly Field[], subject: string): void {
  const seen = new Map<string, string>();
  for (const { name } of fields) {
    const other = seen.get(name.toLowerCase());
    if (name === "") throw new FirnError("E_SCHEMA", `${subject} must all have names, which Iceberg needs.`);
    if (other !== undefined)
      throw new FirnError(
        "E_SCHEMA",
        `${subject} ${quote(other)} and ${quote(name)} differ only in case, which Delta ignores. Rename one.`,
      );
    seen.set(name.toLowerCase(), name);
  }
}

/** Gives each field the ids that it had, or new ones above `lastId`. */
export function numbered(
  fields: readonly LakeField[],
  before: readonly LakeField[],
  lastId: number,
): { fields: LakeField[]; lastId: number } {
  const shapeOf = (field: LakeField): string =>
    JSON.stringify(field, (key, value) => (key === "id" ? undefined : value));
  const known = new Map(before.map((field) => [shapeOf(field), field]));
  let id = lastId;
  const fresh = (field: LakeField): LakeField => ({ ...field, id: ++id, children: field.children.map(fresh) });
  return { fields: fields.map((field) => known.get(shapeOf(field)) ?? fresh(field)), lastId: id };
}

export function hasKind(fields: readonly LakeField[], kind: Kind): boolean {
  return fields.some((field) => field.kind === kind || hasKind(field.children, kind));
}
