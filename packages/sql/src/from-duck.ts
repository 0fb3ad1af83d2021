// DuckDB's types and values as Arrow's.
import type * as DuckDB from "@duckdb/node-api";
import { Ticks } from "@firn/core/columns";
import { isInstant } from "@firn/core/time";
import * as arrow from "apache-arrow";
import { type DataType, Field } from "apache-arrow";
import type { Duck } from "./duck.ts";

/** An Arrow type, and how a value that is not null becomes one that `buildColumn` takes. */
export interface Mapping {
  readonly type: DataType;
  convert(value: DuckDB.DuckDBValue): unknown;
}

export function converted({ convert }: Mapping, value: DuckDB.DuckDBValue): unknown {
  return value === null ? null : convert(value);
}

const plain = (type: DataType): Mapping => ({ type, convert: (value) => value });
const from = <V>(type: DataType, convert: (value: V) => unknown): Mapping => ({
  type,
  convert: isInstant(type) ? (value) => new Ticks(convert(value as V) as bigint) : (value) => convert(value as V),
});

/** A type that Arrow lacks, such as a UUID, becomes its text. */
export function mappingOf(duck: Duck, type: DuckDB.DuckDBType): Mapping {
  const Id = duck.DuckDBTypeId;
  const field = (name: string, mapping: Mapping, nullable = true): Field => new Field(name, mapping.type, nullable);
  const NUMBERS: Partial<Record<number, new () => DataType>> = {
    [Id.BOOLEAN]: arrow.Bool,
    [Id.TINYINT]: arrow.Int8,
    [Id.SMALLINT]: arrow.Int16,
    [Id.INTEGER]: arrow.Int32,
    [Id.BIGINT]: arrow.Int64,
    [Id.UTINYINT]: arrow.Uint8,
    [Id.USMALLINT]: arrow.Uint16,
    [Id.UINTEGER]: arrow.Uint32,
    [Id.UBIGINT]: arrow.Uint64,
    [Id.FLOAT]: arrow.Float32,
    [Id.DOUBLE]: arrow.Float64,
    [Id.SQLNULL]: arrow.Null,
  };
  switch (type.typeId) {
    case Id.HUGEINT:
    case Id.UHUGEINT:
      return plain(new arrow.Decimal(0, 38, 128));
    case Id.DECIMAL:
      return from(
        new arrow.Decimal(type.scale, type.width, 128),
        ({ value }: DuckDB.DuckDBDecimalValue) => `${value}e-${type.scale}`,
      );
    case Id.DATE:
      return from(new arrow.DateDay(), ({ days }: DuckDB.DuckDBDateValue) => BigInt(days));
    case Id.TIME:
      return from(new arrow.TimeMicrosecond(), ({ micros }: DuckDB.DuckDBTimeValue) => micros);
    case Id.TIME_NS:
      return from(new arrow.TimeNanosecond(), ({ nanos }: DuckDB.DuckDBTimeNSValue) => nanos);
    case Id.TIMESTAMP_S:
      return from(new arrow.TimestampSecond(), ({ seconds }: DuckDB.DuckDBTimestampSecondsValue) => seconds);
    case Id.TIMESTAMP_MS:
      return from(new arrow.TimestampMillisecond(), ({ millis }: DuckDB.DuckDBTimestampMillisecondsValue) => millis);
    case Id.TIMESTAMP:
    case Id.TIMESTAMP_TZ:
      return from(
        new arrow.TimestampMicrosecond(type.typeId === Id.TIMESTAMP ? null : "UTC"),
        ({ micros }: DuckDB.DuckDBTimestampValue) => micros,
      );
    case Id.TIMESTAMP_NS:
    case Id.TIMESTAMP_TZ_NS:
      return from(
        new arrow.TimestampNanosecond(type.typeId === Id.TIMESTAMP_NS ? null : "UTC"),
        ({ nanos }: DuckDB.DuckDBTimestampNanosecondsValue) => nanos,
      );
    case Id.INTERVAL:
      return from(new arrow.IntervalMonthDayNano(), ({ months, days, micros }: DuckDB.DuckDBIntervalValue) => ({
        months,
        days,
        nanoseconds: micros * 1000n,
      }));
    case Id.BLOB:
      return from(new arrow.Binary(), ({ bytes }: DuckDB.DuckDBBlobValue) => bytes);
    case Id.LIST:
    case Id.ARRAY: {
      const item = mappingOf(duck, type.valueType);
      return from(new arrow.List(field("item", item)), ({ items }: DuckDB.DuckDBListValue) =>
        items.map((each) => converted(item, each)),
      );
    }
    case Id.MAP: {
      const key = mappingOf(duck, type.keyType);
      const value = mappingOf(duck, type.valueType);
      const entries = new arrow.Struct<{ key: DataType; value: DataType }>([
        field("key", key, false),
        field("value", value),
      ]);
      const toMap = (map: DuckDB.DuckDBMapValue): unknown =>
        new Map(map.entries.map((entry) => [converted(key, entry.key), converted(value, entry.value)]));
      return from(new arrow.Map_(new Field("entries", entries)), toMap);
    }
    case Id.STRUCT: {
      if (type.entryNames.includes("")) return from(new arrow.Utf8(), String);
      const members = type.entryNames.map((name, at) => ({ name, mapping: mappingOf(duck, type.entryTypes[at]!) }));
      const toObject = ({ entries }: DuckDB.DuckDBStructValue): unknown =>
        Object.fromEntries(members.map(({ name, mapping }) => [name, converted(mapping, entries[name] ?? null)]));
      return from(new arrow.Struct(members.map(({ name, mapping }) => field(name, mapping))), toObject);
    }
    default: {
      const Class = NUMBERS[type.typeId];
      return Class ? plain(new Class()) : from(new arrow.Utf8(), String);
    }
  }
}
