// Arrow's types and values as DuckDB's.
import type { DuckDBType, DuckDBValue } from "@duckdb/node-api";
import {
  type CellReader,
  type Column,
  cellReader,
  childFields,
  childTypes,
  integersOf,
  isText,
  layoutOf,
  unscaledOf,
  type Value,
  valueType,
  widthOf,
} from "@firn/core/columns";
import { DataType, DateDay, TimeMicrosecond, TimeUnit } from "apache-arrow";
import type { Duck } from "./duck.ts";
import { ticksIn } from "./vectors/plain-form.ts";

export interface Dialect {
  readonly duck: Duck;
  /** DuckDB's time functions take no zoned nanoseconds. So those are plain UTC, unless the query could tell. */
  readonly usesZones: boolean;
}

/** `undefined` if DuckDB has no type that holds the values exactly. */
export function duckTypeOf(dialect: Dialect, arrowType: DataType): DuckDBType | undefined {
  const { duck, usesZones } = dialect;
  const type = valueType(arrowType);
  if (DataType.isInt(type)) {
    const types = type.isSigned
      ? [duck.TINYINT, duck.SMALLINT, duck.INTEGER, duck.BIGINT]
      : [duck.UTINYINT, duck.USMALLINT, duck.UINTEGER, duck.UBIGINT];
    return types[Math.log2(widthOf(type))];
  }
  if (DataType.isFloat(type)) return widthOf(type) === 8 ? duck.DOUBLE : duck.FLOAT;
  if (DataType.isBool(type)) return duck.BOOLEAN;
  if (DataType.isNull(type)) return duck.INTEGER;
  if (isText(type)) return duck.VARCHAR;
  if (layoutOf(type) === "bytes" || DataType.isFixedSizeBinary(type)) return duck.BLOB;
  if (DataType.isDecimal(type))
    return type.precision <= 38 && type.scale >= 0 && type.scale <= type.precision
      ? duck.DECIMAL(type.precision, type.scale)
      : undefined;
  if (DataType.isDate(type)) return duck.DATE;
  if (DataType.isDuration(type)) return duck.BIGINT;
  if (DataType.isTime(type)) return type.unit === TimeUnit.NANOSECOND ? duck.TIME_NS : duck.TIME;
  if (DataType.isTimestamp(type)) {
    if (type.unit !== TimeUnit.NANOSECOND) return type.timezone ? duck.TIMESTAMPTZ : duck.TIMESTAMP;
    return type.timezone && usesZones ? duck.TIMESTAMPTZ_NS : duck.TIMESTAMP_NS;
  }
  const children = childTypes(DataType.isMap(type) ? childTypes(type)[0]! : type).map((child) =>
    duckTypeOf(dialect, child),
  );
  if (children.length === 0 || DataType.isUnion(type) || !children.every((child) => child !== undefined))
    return undefined;
  if (DataType.isMap(type)) return duck.MAP(children[0]!, children[1]!);
  return DataType.isStruct(type)
    ? duck.STRUCT(Object.fromEntries(childFields(type).map(({ name }, at) => [name, children[at]!])))
    : duck.LIST(children[0]!);
}

/** For the nested types, whose values cross one at a time. */
export function duckReader(dialect: Dialect, column: Column): (row: number) => DuckDBValue {
  const override = (part: Column): CellReader | undefined =>
    ownReader(dialect, part, override) as CellReader | undefined;
  return cellReader(column, override) as (row: number) => DuckDBValue;
}

function ownReader(
  { duck, usesZones }: Dialect,
  column: Column,
  override: (part: Column) => CellReader | undefined,
): ((row: number) => DuckDBValue) | undefined {
  const { type } = column;
  const inUnits = (unit: DataType, make: (count: bigint) => DuckDBValue): ((row: number) => DuckDBValue) => {
    const ticks = integersOf(column);
    return (row) => make(ticksIn(unit, type, BigInt(ticks[row]!)));
  };
  const wrapped = <T extends Value>(wrap: (value: T) => DuckDBValue): ((row: number) => DuckDBValue) => {
    const read = cellReader(column, (part) => (part === column ? undefined : override(part)));
    return (row) => wrap(read(row) as T);
  };
  if (DataType.isDate(type)) return inUnits(new DateDay(), (days) => duck.dateValue(Number(days)));
  if (DataType.isTime(type))
    return type.unit === TimeUnit.NANOSECOND
      ? inUnits(type, duck.timeNSValue)
      : inUnits(new TimeMicrosecond(), duck.timeValue);
  if (DataType.isTimestamp(type)) {
    return type.unit === TimeUnit.NANOSECOND
      ? inUnits(type, type.timezone && usesZones ? duck.timestampTZNanosValue : duck.timestampNanosValue)
      : inUnits(new TimeMicrosecond(), type.timezone ? duck.timestampTZValue : duck.timestampValue);
  }
  if (DataType.isDecimal(type)) {
    const unscaled = unscaledOf(column);
    return (row) => duck.decimalValue(unscaled(row), type.precision, type.scale);
  }
  const layout = layoutOf(type);
  if ((layout === "bytes" && !isText(type)) || DataType.isFixedSizeBinary(type))
    return wrapped<Uint8Array>(duck.blobValue);
  if (DataType.isMap(type))
    return wrapped<Map<Value, Value>>((map) =>
      duck.mapValue([...map].map(([key, value]) => ({ key: key as DuckDBValue, value: value as DuckDBValue }))),
    );
  if (layout === "list" || layout === "fixedList")
    return wrapped<Value[]>((items) => duck.listValue(items as DuckDBValue[]));
  return layout === "struct"
    ? wrapped<Record<string, Value>>((fields) => duck.structValue(fields as Record<string, DuckDBValue>))
    : undefined;
}
