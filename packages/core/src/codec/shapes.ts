// Describes Firn's own structures once, for both their Arrow type and their TypeScript type.
import * as arrow from "apache-arrow";
import { type DataType, Field } from "apache-arrow";
import { bitmapBytes, setBit } from "../columns/bits.ts";
import { expect } from "../columns/buffers.ts";
import { type ArrayClass, asBuffer, bytesOf, type Column, isValid, makeColumn, viewAs } from "../columns/column.ts";
import { dataViewOf, readWide, writeWide } from "../columns/numbers.ts";

export interface Shape<T> {
  readonly storedName?: string;
  readonly type: DataType;
  readonly nullable?: boolean;
  /** The same without the fields that format 2 has added, at any depth. */
  readonly inFormat1?: Shape<T> | undefined;
  /** Set on such a field: what stands in for it in a record of format 1. */
  readonly absent?: { readonly value: T };
  /** A slot under a null holds `undefined`. */
  encode(values: readonly (T | undefined)[]): Column;
  decode(column: Column): (row: number) => T;
}

export type Shaped<S> = S extends Shape<infer T> ? T : never;

type Fields = Record<string, Shape<unknown>>;
export type Struct<F extends Fields> = { readonly [K in keyof F]: Shaped<F[K]> };

function fixed<T>(
  type: DataType,
  width: number,
  write: (view: DataView, at: number, value: T) => void,
  read: (view: DataView, at: number) => T,
): Shape<T> {
  return {
    type,
    encode(values) {
      const bytes = new Uint8Array(values.length * width);
      const view = dataViewOf(bytes);
      for (let row = 0; row < values.length; row++)
        if (values[row] !== undefined) write(view, row * width, values[row]!);
      return makeColumn(type, values.length, { values: bytes });
    },
    decode(column) {
      const view = dataViewOf(column.values);
      return (row) => read(view, row * width);
    },
  };
}

/** An Int64 that a JavaScript number holds exactly. */
export const int: Shape<number> = fixed(
  new arrow.Int64(),
  8,
  (view, at, value) => {
    view.setUint32(at, value >>> 0, true);
    view.setInt32(at + 4, Math.floor(value / 2 ** 32), true);
  },
  (view, at) => {
    const value = view.getInt32(at + 4, true) * 2 ** 32 + view.getUint32(at, true);
    expect(Number.isSafeInteger(value), "a number is out of range");
    return value;
  },
);

/** Any signed or unsigned 64-bit integer. */
export const wideInt: Shape<bigint> = fixed(
  new arrow.Decimal(0, 20, 128),
  16,
  (view, at, value) => writeWide(view, at, 16, value),
  (view, at) => readWide(view, at, 16),
);

export const flag: Shape<boolean> = fixed(
  new arrow.Uint8(),
  1,
  (view, at, value) => view.setUint8(at, Number(value)),
  (view, at) => view.getUint8(at) !== 0,
);

function offsetsOf<T>(values: readonly (T | undefined)[], size: (value: T) => number): Int32Array {
  const offsets = new Int32Array(values.length + 1);
  for (let row = 0; row < values.length; row++)
    offsets[row + 1] = offsets[row]! + (values[row] === undefined ? 0 : size(values[row]!));
  return offsets;
}

function join(parts: readonly (ArrayBufferView | undefined)[], offsets: Int32Array, width: number): Uint8Array {
  const bytes = new Uint8Array(offsets[parts.length]! * width);
  for (const [row, part] of parts.entries()) if (part) bytes.set(bytesOf(part), offsets[row]! * width);
  return bytes;
}

export const text: Shape<string> = {
  type: new arrow.Utf8(),
  encode: (values) =>
    makeColumn(text.type, values.length, {
      offsets: offsetsOf(values, Buffer.byteLength),
      values: Buffer.from(values.join("")),
    }),
  decode({ values, offsets }) {
    const bytes = asBuffer(values);
    return (row) => bytes.toString("utf8", offsets[row], offsets[row + 1]);
  },
};

/** Decodes to a view of the stored bytes. */
export const binary: Shape<Uint8Array> = {
  type: new arrow.Binary(),
  encode(values) {
    const offsets = offsetsOf(values, (value) => value.length);
    return makeColumn(binary.type, values.length, { offsets, values: join(values, offsets, 1) });
  },
  decode:
    ({ values, offsets }) =>
    (row) =>
      values.subarray(offsets[row], offsets[row + 1]),
};

/** Text from a closed set. Anything else fails, so that an unknown state is never read as another. */
export function oneOf<const T extends string>(...names: T[]): Shape<T> {
  return {
    type: text.type,
    encode: text.encode,
    decode(column) {
      const read = text.decode(column);
      return (row) => {
        const name = read(row) as T;
        expect(names.includes(name), `${JSON.stringify(name)} is none of ${names.join(", ")}`);
        return name;
      };
    },
  };
}

export function nullable<T>(shape: Shape<T>): Shape<T | null> {
  return {
    type: shape.type,
    nullable: true,
    inFormat1: shape.inFormat1 && nullable(shape.inFormat1),
    encode(values) {
      const validity = new Uint8Array(bitmapBytes(values.length));
      for (let row = 0; row < values.length; row++)
        if (values[row] !== null && values[row] !== undefined) setBit(validity, row);
      const present = shape.encode(values.map((value) => value ?? undefined));
      return makeColumn(shape.type, values.length, { ...present, validity });
    },
    decode(column) {
      if (column.nullCount === column.length) return () => null;
      const read = shape.decode(column);
      return (row) => (isValid(column, row) ? read(row) : null);
    },
  };
}

export function list<T>(item: Shape<T>): Shape<readonly T[]> {
  const type = new arrow.List(new Field("item", item.type, item.nullable));
  return {
    type,
    inFormat1: item.inFormat1 && list(item.inFormat1),
    encode: (values) =>
      makeColumn(type, values.length, {
        offsets: offsetsOf(values, (value) => value.length),
        children: [item.encode(values.length === 1 ? (values[0] ?? []) : values.flatMap((value) => value ?? []))],
      }),
    decode({ offsets, children }) {
      const read = item.decode(children[0]!);
      return (row) => {
        expect(offsets[row]! >= 0 && offsets[row + 1]! <= children[0]!.length, "a list lies outside its items");
        const items: T[] = [];
        for (let at = offsets[row]!; at < offsets[row + 1]!; at++) items.push(read(at));
        return items;
      };
    },
  };
}

/** A list that decodes to a view of the stored bytes, at no cost for each item. */
function numbers<T extends Uint32Array | Float64Array>(Class: ArrayClass<T>, itemType: DataType): Shape<T> {
  const type = new arrow.List(new Field("item", itemType));
  return {
    type,
    encode(values) {
      const offsets = offsetsOf(values, (value) => value.length);
      const bytes = join(values, offsets, Class.BYTES_PER_ELEMENT);
      const items = makeColumn(itemType, offsets[values.length]!, { values: bytes });
      return makeColumn(type, values.length, { offsets, children: [items] });
    },
    decode({ offsets, children }) {
      const items = viewAs(Class, children[0]!.values);
      return (row) => items.subarray(offsets[row], offsets[row + 1]) as T;
    },
  };
}

export const uint32s: Shape<Uint32Array> = numbers<Uint32Array>(Uint32Array, new arrow.Uint32());
export const float64s: Shape<Float64Array> = numbers<Float64Array>(Float64Array, new arrow.Float64());

/** A field of a struct whose stored name differs from its name in code. */
export function storedAs<T>(storedName: string, shape: Shape<T>): Shape<T> {
  return { ...shape, storedName };
}

/** A field of a struct that a record of format 1 lacks. It reads as `value` there. */
export function sinceFormat2<T>(shape: Shape<T>, value: NoInfer<T>): Shape<T> {
  return { ...shape, absent: { value } };
}

/** The order of the fields is part of the format. */
export function struct<F extends Fields>(fields: F): Shape<Struct<F>> {
  const entries = Object.entries(fields);
  const old = entries.flatMap(([name, shape]): typeof entries =>
    shape.absent ? [] : [[name, { ...shape, ...shape.inFormat1 }]],
  );
  const absent = entries.flatMap(([name, { absent }]) => (absent ? [[name, absent.value]] : []));
  return { ...structOf<Struct<F>>(entries, {}), inFormat1: structOf(old, Object.fromEntries(absent)) };
}

function structOf<T extends Record<string, unknown>>(entries: [string, Shape<unknown>][], absent: object): Shape<T> {
  const children = entries.map(([name, shape]) => new Field(shape.storedName ?? name, shape.type, shape.nullable));
  const type = new arrow.Struct(children);
  return {
    type,
    encode: (values) =>
      makeColumn(type, values.length, {
        children: entries.map(([name, shape]) => shape.encode(values.map((value) => value?.[name]))),
      }),
    decode({ children }) {
      const readers = entries.map(([, shape], position) => shape.decode(children[position]!));
      return (row) => {
        const value: Record<string, unknown> = {};
        for (let position = 0; position < entries.length; position++)
          value[entries[position]![0]] = readers[position]!(row);
        return Object.assign(value, absent) as T;
      };
    },
  };
}
