// The kernels against the specification, on blocks of every form. The packer makes only some of these.
import { Float32, Float64, Int8, Int16, Int32, Int64 } from "apache-arrow";
import { expect, test } from "vitest";
import { fresh } from "../../../../packages/core/src/base/memory.ts";
import { PackedColumn } from "../../../../packages/core/src/rows/codec/packed/unpack.ts";
import { isValid } from "../../../../packages/core/src/rows/columns/column.ts";
import { Dice } from "../../../support/dice.ts";
import { upTo } from "../../../support/helpers.ts";

const TYPES = [
  [new Int8(), 1],
  [new Int16(), 2],
  [new Int32(), 4],
  [new Int64(), 8],
  [new Float32(), 4],
  [new Float64(), 8],
];
const padded = (bytes) => Buffer.concat([bytes], Math.ceil(bytes.length / 8) * 8);
const bitsOf = (dice, count) => BigInt.asUintN(count, BigInt(`0x${dice.id()}`));

function plane(numbers, bits) {
  const words = new Uint32Array(4 * Math.ceil((Math.ceil(numbers.length / 4) * bits) / 32) + 8);
  for (const [row, number] of numbers.entries()) {
    const start = (row >> 2) * bits;
    const [word, moved] = [4 * (start >> 5) + (row % 4), BigInt.asUintN(bits, number) << BigInt(start % 32)];
    words[word] |= Number(BigInt.asUintN(32, moved));
    words[word + 4] |= Number(moved >> 32n);
  }
  return Buffer.from(words.buffer, 0, words.byteLength - 32);
}

/** Its bytes, and each row's value as hexadecimal bytes, or null. */
function block(dice, [type, size], rows, width) {
  const isDelta = dice.chance(0.5);
  // The integers of decimals stay below 2^51.
  const exponent = type instanceof Float32 || type instanceof Float64 ? (width <= 36 ? dice.below(23) : 255) : 255;
  const most = exponent === 255 ? 64 : 36;
  const signed = (bits) => BigInt.asIntN(bits, bitsOf(dice, bits));
  const [first, base] = [signed(most), dice.pick([signed(most), signed(20), signed(21), 2n ** 19n - 1n, -(2n ** 19n)])];
  const step = dice.pick([1n, 1n, 7n, exponent === 255 ? bitsOf(dice, 64) : 2n]);
  const isFull = dice.chance(0.2);
  const numbers = upTo(rows).map(() => (isFull ? BigInt.asUintN(width, -1n) : bitsOf(dice, width)));
  const nulls = dice.pick([0, 0, 1, 1, 2]);
  const isThere = upTo(rows).map(() => nulls === 0 || (nulls === 1 && dice.chance(0.7)));
  const exceptions = exponent !== 255 && dice.chance(0.3) ? upTo(rows).filter(() => dice.chance(0.02)) : [];
  const odd = exceptions.map(() => bitsOf(dice, 64));

  let integer = first;
  const values = numbers.map((number, row) => {
    integer = BigInt.asIntN(64, isDelta && row === 0 ? first : (isDelta ? integer : 0n) + base + number * step);
    const bytes = Buffer.alloc(8);
    if (exceptions.includes(row)) bytes.writeBigUInt64LE(odd[exceptions.indexOf(row)]);
    else if (exponent === 255) bytes.writeBigInt64LE(integer);
    else bytes[size === 4 ? "writeFloatLE" : "writeDoubleLE"](Number(integer) / Number(`1e${exponent}`));
    return isThere[row] ? bytes.toString("hex", 0, size) : null;
  });

  const bitmap = Buffer.alloc(nulls === 1 ? Math.ceil(rows / 8) : 0);
  for (const row of upTo(rows)) bitmap[row >> 3] |= isThere[row] << (row % 8);
  const parts = [
    Buffer.from(BigInt64Array.of(first, base, step).buffer),
    Buffer.of(width, Number(isDelta), exponent, nulls, exceptions.length % 256, exceptions.length >> 8, 0, 0),
    padded(bitmap),
    plane(numbers, Math.min(width, 32)),
    plane(
      numbers.map((number) => number >> 32n),
      Math.max(width - 32, 0),
    ),
    Buffer.from(BigUint64Array.from(odd).buffer),
    padded(Buffer.from(Uint16Array.from(exceptions).buffer)),
  ];
  return { bytes: Buffer.concat(parts), values };
}

test.for(TYPES.map((each, seed) => [String(each[0]), each, seed]))(
  "%s is unpacked as specified, at every width: whole, in a window, and where few or many rows are picked",
  ([, kind, seed]) => {
    const [dice, [type, size]] = [new Dice(seed), kind];
    for (const width of upTo(65)) {
      const blocks = [1024, 1024, 1024, dice.between(1, 1023)].map((rows) => block(dice, kind, rows, width));
      const values = blocks.flatMap((each) => each.values);
      const bytes = new Uint8Array(Buffer.concat(blocks.map((each) => each.bytes)));
      const packed = new PackedColumn(type, values.length, bytes, 0);
      const [start, end] = [dice.below(1500), values.length - dice.below(1500)];
      const picked = (share) => Int32Array.from(upTo(end - start, start).filter(() => dice.chance(share)));
      for (const rows of [
        { start: 0, end: values.length },
        ...[undefined, picked(0.02), picked(0.5)].map((picks) => ({ start, end, picks })),
      ]) {
        const column = packed.read(rows, fresh);
        const cell = (row) => Buffer.from(column.values.subarray(row * size, (row + 1) * size)).toString("hex");
        // Under a null lies zero.
        const read = upTo(column.length).map((row) =>
          isValid(column, row) || /[^0]/.test(cell(row)) ? cell(row) : null,
        );
        const wanted = rows.picks ? Array.from(rows.picks, (row) => values[row]) : values.slice(rows.start, rows.end);
        expect(read.join(), `width ${width}`).toBe(wanted.join());
      }
    }
  },
);
