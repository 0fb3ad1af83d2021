// Cells as JavaScript values, with nothing lost. `buildColumn` takes each of them back.
import { DataType, IntervalUnit, Type, util } from "apache-arrow";
import { convert, loadKernels } from "../../base/kernels/kernels.ts";
import { type Allocate, fresh } from "../../base/memory.ts";
import { isInstant, NS_PER_MS, nsPerTick } from "../../base/time/iso.ts";
import { getBit } from "./bits.ts";
import { starts } from "./cell-key.ts";
import { asBuffer, type Column, isValid, viewAs } from "./column.ts";
import { formatDecimal } from "./decimals.ts";
import { dataViewOf, holdsIntegers, indicesOf, integersOf, readWide } from "./numbers.ts";
import { childByTypeId, childFields, isDense, isText, layoutOf, widthOf } from "./types.ts";

export type Value =
  | null
  | boolean
  | number
  | bigint
  | string
  | Date
  | Uint8Array
  | Value[]
  | Map<Value, Value>
  | { [field: string]: Value };

export type CellReader = (row: number) => Value;

/** Reads some types in its own way; `undefined` leaves a type to the usual one. It is never asked for a null. */
export type ReaderOverride = (column: Column) => CellReader | undefined;

export function cellReader(column: Column, override?: ReaderOverride): CellReader {
  const read = override?.(column) ?? validReader(column, override);
  return column.nullCount === 0 ? read : (row) => (isValid(column, row) ? read(row) : null);
}

/** A dictionary's value, or a union's member, may be the null. `undefined` if the column's own bitmap shows every null. */
export function hiddenNullTest(column: Column): ((row: number) => boolean) | undefined {
  const isPlain = ({ type }: Column): boolean => type.typeId !== Type.Union && type.typeId !== Type.Dictionary;
  const entries = DataType.isDictionary(column.type) ? column.children[0]! : undefined;
  if (isPlain(column) || (entries?.nullCount === 0 && isPlain(entries))) return undefined;
  const read = cellReader(column, (each) => (isPlain(each) ? () => true : undefined));
  return (row) => read(row) === null;
}

export function objectReader(
  names: readonly string[],
  readers: readonly CellReader[],
): (row: number) => Record<string, Value> {
  // Assigning to `__proto__` would drop the value.
  if (names.includes("__proto__"))
    return (row) => Object.fromEntries(names.map((name, at) => [name, readers[at]!(row)]));
  return (row) => {
    const object: Record<string, Value> = {};
    for (let at = 0; at < names.length; at++) object[names[at]!] = readers[at]!(row);
    return object;
  };
}

/** A `Date` where one is exact for the whole type, and otherwise the stored integer. */
export function integerValue(ticks: bigint, type: DataType): Date | bigint | number {
  if (!isInstant(type)) return widthOf(type) === 8 ? ticks : Number(ticks);
  const msPerTick = nsPerTick(type) / NS_PER_MS;
  const ms = Number(ticks * msPerTick);
  return msPerTick > 0n && Math.abs(ms) <= 8.64e15 ? new Date(ms) : ticks;
}

export function floatsOf({ type, values }: Pick<Column, "type" | "values">): Float32Array | Float64Array {
  if (widthOf(type) === 2) return Float32Array.from(viewAs(Uint16Array, values), util.uint16ToFloat64);
  return widthOf(type) === 4 ? viewAs(Float32Array, values) : viewAs(Float64Array, values);
}

export function doublesOf(column: Column, allocate: Allocate = fresh): Float64Array {
  const floats = floatsOf(column);
  if (floats instanceof Float64Array) return floats;
  const doubles = viewAs(Float64Array, allocate(8 * floats.length));
  convert(floats, doubles, loadKernels().widenFloats);
  return doubles;
}

function validReader(column: Column, override: ReaderOverride | undefined): CellReader {
  const { type, values, offsets } = column;
  const start = starts(column);
  const readers = (parent: Column): CellReader[] => parent.children.map((child) => cellReader(child, override));
  const items = <T>(row: number, read: (item: number) => T): T[] =>
    Array.from({ length: start(row + 1) - start(row) }, (_, item) => read(start(row) + item));
  if (type.typeId === Type.Map) {
    const [key, value] = readers(column.children[0]!);
    return (row) => new Map(items(row, (item): [Value, Value] => [key!(item), value!(item)]));
  }
  const children = readers(column);
  switch (layoutOf(type)) {
    case "null":
      return () => null;
    case "bits":
      return (row) => getBit(values, row);
    case "fixed":
    case "bytes": {
      const bytes = asBuffer(values);
      if (isText(type)) return (row) => bytes.toString("utf8", offsets[row], offsets[row + 1]);
      return numberReader(column) ?? ((row) => new Uint8Array(bytes.subarray(start(row), start(row + 1))));
    }
    case "list":
    case "fixedList":
      return (row) => items(row, children[0]!);
    case "struct":
      return objectReader(
        childFields(type).map(({ name }) => name),
        children,
      );
    case "union": {
      const childOf = childByTypeId(type);
      return (row) => children[childOf[values[row]!]!]!(isDense(type) ? offsets[row]! : row);
    }
    case "dictionary": {
      const indices = indicesOf(column);
      return (row) => children[0]!(indices[row]!);
    }
  }
}

function numberReader(column: Column): CellReader | undefined {
  const { type } = column;
  if (holdsIntegers(type) || DataType.isFloat(type)) {
    const numbers = DataType.isFloat(type) ? floatsOf(column) : integersOf(column);
    return isInstant(type) ? (row) => integerValue(BigInt(numbers[row]!), type) : (row) => numbers[row]!;
  }
  const view = dataViewOf(column.values);
  const width = widthOf(type);
  if (DataType.isDecimal(type)) return (row) => formatDecimal(readWide(view, row * width, width), type.scale);
  if (!DataType.isInterval(type)) return undefined;
  const word = (row: number, at: number): number => view.getInt32(row * width + at * 4, true);
  if (type.unit === IntervalUnit.YEAR_MONTH) return (row) => ({ months: word(row, 0) });
  if (type.unit === IntervalUnit.DAY_TIME) return (row) => ({ days: word(row, 0), milliseconds: word(row, 1) });
  return (row) => ({ months: word(row, 0), days: word(row, 1), nanoseconds: view.getBigInt64(row * width + 8, true) });
}
