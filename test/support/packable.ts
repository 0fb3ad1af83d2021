// Columns of every type that packs, with values that take every path through the packer. They are built from bits,
// since JavaScript's numbers would lose a NaN's payload.
import * as arrow from "apache-arrow";
import { upTo } from "./helpers.ts";

const { Dictionary, Utf8, Binary } = arrow;

export const PACKABLE_TYPES = [
  new arrow.Int8(),
  new arrow.Int16(),
  new arrow.Int32(),
  new arrow.Int64(),
  new arrow.Uint8(),
  new arrow.Uint16(),
  new arrow.Uint32(),
  new arrow.Uint64(),
  new arrow.Float32(),
  new arrow.Float64(),
  new arrow.DateDay(),
  new arrow.DateMillisecond(),
  new arrow.TimeSecond(),
  new arrow.TimeNanosecond(),
  new arrow.TimestampSecond(),
  new arrow.DurationMicrosecond(),
  new arrow.Utf8(),
  new arrow.LargeUtf8(),
  new arrow.Utf8View(),
  new arrow.Binary(),
  new arrow.LargeBinary(),
  new arrow.BinaryView(),
  new arrow.TimestampNanosecond("Asia/Tokyo"),
  new Dictionary(new Utf8(), new arrow.Int8()),
  new Dictionary(new Utf8(), new arrow.Uint16()),
  new Dictionary(new Binary(), new arrow.Int32()),
];

/** Around the edges of a group of lanes, of a block and of a stripe. */
export const EDGE_LENGTHS = [1, 2, 3, 4, 5, 63, 64, 65, 1023, 1024, 1025, 2047, 2048, 2049, 8191, 8192, 8193, 9217];

const bitsOf = (dice, count) => BigInt.asUintN(count, BigInt(`0x${dice.id()}`));

/** Each gives a function from the row to an integer, which wraps at the type's width. */
const INTEGERS = [
  (dice, bits) => {
    const [base, width, step] = [bitsOf(dice, bits), dice.between(0, bits), dice.pick([1n, 1n, 6n, 60_000_000n])];
    return () => base + bitsOf(dice, width) * step;
  },
  (dice, bits) => {
    const [width, step] = [dice.between(0, bits - 4), dice.pick([1n, -1n, 1000n, 2n ** 40n])];
    let value = bitsOf(dice, bits);
    return () => (value += bitsOf(dice, width) * step);
  },
  (dice, bits) => {
    const top = 1n << BigInt(bits - 1);
    return () => dice.pick([top, top - 1n, top + 1n, -1n, 0n, 1n]);
  },
];

function floats(dice, bits) {
  const [Float, Bits] = bits === 64 ? [Float64Array, BigUint64Array] : [Float32Array, Uint32Array];
  const bitsOfFloat = (value) => BigInt(new Bits(Float.of(value).buffer)[0]);
  const infinity = bitsOfFloat(Infinity);
  const odd = () =>
    dice.pick([
      ...[-0, -Infinity, Infinity, Number.MIN_VALUE, Number.MAX_VALUE, 2 ** 51, -(2 ** 53), Math.PI].map(bitsOfFloat),
      infinity + 1n + bitsOf(dice, 20),
      -1n,
    ]);
  const [unit, span, oddShare] = [
    10 ** dice.between(0, 22),
    2 ** dice.between(0, 53),
    dice.pick([0, 0.002, 0.05, 0.9]),
  ];
  const walks = dice.chance(0.4);
  let whole = 0;
  return () => {
    whole = walks ? whole + dice.between(-2, 3) : dice.below(span) - Math.floor(span / 2);
    return dice.chance(oddShare) ? odd() : bitsOfFloat(whole / unit);
  };
}

/** Whether each row has a value. Long runs give whole blocks with and without nulls. */
function presence(dice, length) {
  const share = dice.pick([1, 1, 0.99, 0.5, 0.01]);
  const run = dice.pick([1, 1, 1024, 1500]);
  const runs = upTo(Math.ceil(length / run)).map(() => dice.chance(share));
  return upTo(length).map((row) => runs[Math.floor(row / run)]);
}

/** `cells` has what `cellsOf` must give for it. */
export function packableColumn(dice, type, length) {
  const present = presence(dice, length);
  const valueType = type.dictionary ?? type;
  if (/Utf8|Binary/.test(String(valueType))) {
    const words = upTo(dice.pick([1, 2, 100, type.dictionary ? 120 : 3000])).map(
      (n) => "é\0".repeat(n % 9) + (n === 0 ? "" : n.toString(36)),
    );
    const cells = present.map((has) => (has ? dice.pick(words) : null));
    const values = /Binary/.test(String(valueType))
      ? cells.map((cell) => (cell === null ? null : Buffer.from(cell)))
      : cells;
    if (!type.dictionary) return { cells, data: arrow.vectorFromArray(values, type).data[0] };
    const entries = /Binary/.test(String(valueType)) ? words.map((word) => Buffer.from(word)) : words;
    const data = type.indices.ArrayType.from(cells, (cell) => Math.max(words.indexOf(cell), 0));
    const dictionary = arrow.vectorFromArray(entries, valueType);
    return { cells, data: arrow.makeData({ type, length, data, dictionary, ...bitmapOf(present) }) };
  }
  const width = widthOf(type);
  const next = (arrow.DataType.isFloat(type) && dice.chance(0.8) ? floats : dice.pick(INTEGERS))(dice, 8 * width);
  const bytes = Buffer.alloc(width * length + 8);
  const cells = present.map((has, row) => {
    bytes.writeBigUInt64LE(BigInt.asUintN(64, next()), row * width);
    return has ? bytes.toString("hex", row * width, (row + 1) * width) : null;
  });
  const data = new type.ArrayType(new Uint8Array(bytes.subarray(0, width * length)).buffer);
  return { cells, data: arrow.makeData({ type, length, data, ...bitmapOf(present) }) };
}

/** Text as it is, and the bytes of a number in hex. */
export function cellsOf(vector) {
  if (/Utf8|Binary/.test(String(vector.type)))
    return [...vector].map((value) => (value === null ? null : Buffer.from(value).toString()));
  const width = widthOf(vector.type);
  return vector.data.flatMap((data) => {
    const bytes = Buffer.from(data.values.buffer, data.values.byteOffset, data.values.byteLength);
    return upTo(data.length).map((row) =>
      data.getValid(row) ? bytes.toString("hex", row * width, (row + 1) * width) : null,
    );
  });
}

/** Columns of `{ data }` as a table. */
export function tableOfData(columns) {
  const fields = Object.entries(columns).map(([name, data]) => new arrow.Field(name, data.type, true));
  const children = Object.values(columns);
  const data = arrow.makeData({ type: new arrow.Struct(fields), length: children[0].length, children });
  return new arrow.Table(new arrow.RecordBatch(new arrow.Schema(fields), data));
}

function widthOf(type) {
  return type.ArrayType.BYTES_PER_ELEMENT * arrow.makeData({ type }).stride;
}

function bitmapOf(present) {
  const nullBitmap = new Uint8Array(Math.ceil(present.length / 8));
  for (const [row, has] of present.entries()) nullBitmap[row >> 3] |= has << (row & 7);
  return { nullBitmap, nullCount: present.filter((has) => !has).length };
}
