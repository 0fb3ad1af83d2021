// A fixed-width column's bytes, seen as numbers.
import { DataType } from "apache-arrow";
import { convert, loadKernels } from "../../base/kernels/kernels.ts";
import type { Allocate } from "../../base/memory.ts";
import { fresh } from "../../base/memory.ts";
import { type ArrayClass, type Column, viewAs } from "./column.ts";
import { widthOf } from "./types.ts";

export type SmallInts = Int8Array | Int16Array | Int32Array | Uint8Array | Uint16Array | Uint32Array;
export type BigInts = BigInt64Array | BigUint64Array;

const SIGNED = { 1: Int8Array, 2: Int16Array, 4: Int32Array, 8: BigInt64Array };
const UNSIGNED = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array, 8: BigUint64Array };

export function isUnsigned(type: DataType): boolean {
  return DataType.isDictionary(type) ? isUnsigned(type.indices) : DataType.isInt(type) && !type.isSigned;
}

/** Whether the type's values are plain integers of some unit. */
export function holdsIntegers(type: DataType): boolean {
  return [DataType.isInt, DataType.isTimestamp, DataType.isDate, DataType.isTime, DataType.isDuration].some((is) =>
    is(type),
  );
}

/** For a type that holds integers, or a dictionary's indices. */
export function integersOf({ type, values }: Pick<Column, "type" | "values">): SmallInts | BigInts {
  const Class: ArrayClass<SmallInts | BigInts> = (isUnsigned(type) ? UNSIGNED : SIGNED)[widthOf(type) as 1 | 2 | 4 | 8];
  return viewAs(Class, values);
}

export function isBig(integers: SmallInts | BigInts): integers is BigInts {
  return integers.BYTES_PER_ELEMENT === 8;
}

/** Integers of any width as 64-bit ones: each is two words, the low one first. */
export function wordsOf(column: Column, allocate: Allocate = fresh): Int32Array {
  const integers = integersOf(column);
  if (isBig(integers)) return viewAs(Int32Array, column.values);
  const bytes = allocate(8 * integers.length);
  const isSigned = !isUnsigned(column.type);
  convert(integers, viewAs(BigInt64Array, bytes), (rows) =>
    loadKernels().widenIntegers(rows, integers.BYTES_PER_ELEMENT, isSigned),
  );
  return viewAs(Int32Array, bytes);
}

/** A dictionary's indices. Those of null rows mean nothing. */
export function indicesOf(column: Column): SmallInts | Float64Array {
  const integers = integersOf(column);
  return isBig(integers) ? Float64Array.from(integers, Number) : integers;
}

/** The least and the greatest value of a type that holds integers. */
export function integerRange(type: DataType): [bigint, bigint] {
  const bits = BigInt(widthOf(type) * 8);
  return isUnsigned(type) ? [0n, (1n << bits) - 1n] : [-(1n << (bits - 1n)), (1n << (bits - 1n)) - 1n];
}

/** Reads a little-endian two's complement integer whose width is a multiple of 4 bytes. */
export function readWide(view: DataView, at: number, width: number): bigint {
  let value = BigInt(view.getInt32(at + width - 4, true));
  for (let word = width - 8; word >= 0; word -= 4) value = (value << 32n) | BigInt(view.getUint32(at + word, true));
  return value;
}

export function writeWide(view: DataView, at: number, width: number, value: bigint): void {
  for (let word = 0; word < width; word += 4)
    view.setUint32(at + word, Number(BigInt.asUintN(32, value >> BigInt(word * 8))), true);
}

export function dataViewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}
