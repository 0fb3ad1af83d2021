// The kernels that print CSV and JSON Lines must spell each cell as the format's own function does.
import * as arrow from "apache-arrow";
import { expect, test } from "vitest";
import { buildColumn } from "../../packages/core/src/rows/columns/build.ts";
import { bytesOf, makeColumn } from "../../packages/core/src/rows/columns/column.ts";
import { LineWriter } from "../../packages/core/src/rows/columns/line-writer.ts";
import { csvLines, jsonLines } from "../../packages/output/src/line-formats.ts";
import { Dice } from "../support/dice.ts";
import { upTo } from "../support/helpers.ts";

const ROWS = 3000;
const bits = (dice, count) => BigInt.asIntN(count, BigInt(`0x${dice.id()}${dice.id()}`));
const anySize = (dice, most) => bits(dice, dice.between(1, most));
const EDGES = [0, -0, NaN, Infinity, 1e-7, 1e-6, 1e-4, 1e7, 1e11, 1e15, 1e21, 999999999999999.9, 5e-324, 0.3, 2 ** 24];
const float = (dice) =>
  dice.pick([1, -1]) *
  dice.pick([
    dice.pick(EDGES),
    Number(`${anySize(dice, 58)}e${dice.between(-22, 3)}`),
    dice.fraction() * 10 ** dice.between(-8, 17),
    dice.below(2 ** 24) / 2 ** dice.below(30),
  ]);
const PIECES = [..."ab1 ,;\"'=+-@\\\t\r\n\0\x7f\x85\xa0é€東あ\u1680\u2003\u2028\u202e\u3000\ufeff😀", "x".repeat(15)];
const text = (dice) =>
  upTo(dice.below(5))
    .map(() => (dice.chance(0.6) ? "word" : dice.pick(PIECES)))
    .join("");
/** From before the year 0 to after 9999, with fractions of every length. */
const ticks = (unit) => (dice) => {
  const second = dice.pick([dice.between(-2e9, 2e9), dice.between(-700, 2600) * 1e8, -62167219200, 253402300799]);
  const step = 1000n ** BigInt(dice.between(0, unit));
  const perSecond = 1000n ** BigInt(unit);
  const time = BigInt(second) * perSecond + ((bits(dice, 40) % perSecond) / step) * step;
  return dice.chance(0.05) ? anySize(dice, 64) : BigInt.asIntN(64, time);
};

const fixed = (type, Values, draw) => (dice) =>
  makeColumn(type, ROWS, { values: bytesOf(Values.from(upTo(ROWS), () => draw(dice))) });
const built = (type, draw) => (dice) =>
  buildColumn(
    type,
    upTo(ROWS).map(() => draw(dice)),
  );
const anyBytes = (type, width) => (dice) =>
  makeColumn(type, ROWS, {
    values: new Uint8Array(ROWS * width).map(() => dice.pick([0, 0, 255, 128, dice.below(256)])),
  });
const decimal = (scale, width) => (dice) => {
  const words = upTo(ROWS).flatMap(() => {
    const value = anySize(dice, Math.min(width, 80));
    return upTo(width / 32).map((at) => Number(BigInt.asIntN(32, value >> BigInt(32 * at))));
  });
  return makeColumn(new arrow.Decimal(scale, 38, width), ROWS, { values: bytesOf(Int32Array.from(words)) });
};
/** Cells that are cut anywhere, also within a character. */
const cut = (content) => (dice) => {
  const offsets = new Int32Array(ROWS + 1);
  for (const row of upTo(ROWS)) offsets[row + 1] = offsets[row] + dice.below(7);
  const end = offsets[ROWS];
  return makeColumn(new arrow.Utf8(), ROWS, {
    offsets,
    values: Buffer.alloc(end, "a").fill(content, 0, end - (end % 5)),
  });
};

const KERNELS_TAKE = [
  ...[8, 16, 32, 64].flatMap((size) => [true, false].map((sign) => anyBytes(new arrow.Int(sign, size), size / 8))),
  anyBytes(new arrow.DurationSecond(), 8),
  built(new arrow.Bool(), (dice) => dice.chance(0.5)),
  fixed(new arrow.Float64(), Float64Array, float),
  fixed(new arrow.Float32(), Float32Array, float),
  ...[decimal(0, 32), decimal(2, 64), decimal(4, 128), decimal(38, 128)],
  fixed(new arrow.DateDay(), Int32Array, (dice) => dice.between(-800_000, 3_000_000)),
  ...[undefined, "UTC", "America/New_York", "-03:30"].map((zone, unit) =>
    fixed(new arrow.Timestamp(unit, zone), BigInt64Array, ticks(unit)),
  ),
  fixed(new arrow.Timestamp(3, "Asia/Kolkata"), BigInt64Array, ticks(3)),
  built(new arrow.Utf8(), text),
  built(new arrow.Dictionary(new arrow.Utf8(), new arrow.Int32()), text),
];
const OTHERS = [
  ...[decimal(-2, 128), decimal(3, 256), cut("é東"), cut(Buffer.of(97, 98, 99, 255, 100))],
  anyBytes(new arrow.Float16(), 2),
  anyBytes(new arrow.DateMillisecond(), 8),
  built(new arrow.Binary(), (dice) => Buffer.from(text(dice))),
  built(new arrow.List(new arrow.Field("item", new arrow.Utf8(), true)), (dice) => [text(dice)]),
];

const FORMATS = {
  JSON: jsonLines,
  CSV: (names) => csvLines(names, { exactText: false, toTerminal: false }),
  "CSV for a terminal": (names) => csvLines(names, { exactText: true, toTerminal: true }),
};

const withNulls = (dice, column) =>
  makeColumn(column.type, ROWS, { ...column, validity: new Uint8Array(ROWS / 8).map(() => ~(1 << dice.below(16))) });

/** Also gives the number of cells that the kernels left. */
function printed(format, columns) {
  let left = 0;
  const cellsOf = (column) => {
    const spell = format.cellsOf(column);
    return (row) => {
      left++;
      return spell(row);
    };
  };
  const chunks = [...new LineWriter({ ...format, cellsOf }).chunksOf({ rows: columns[0].length, columns })];
  return { lines: Buffer.concat(chunks).toString("latin1").split("\n"), left };
}

function cellByCell({ joints, cellsOf }, columns) {
  const spellers = columns.map(cellsOf);
  const line = (row) => spellers.map((spell, at) => joints[at] + spell(row)).join("") + joints.at(-1);
  return Buffer.from(upTo(columns[0].length).map(line).join("")).toString("latin1").split("\n");
}

test.for(Object.keys(FORMATS))("%s is the same a column at a time as a cell at a time", (name) => {
  const dice = new Dice(name.length);
  const columns = [...KERNELS_TAKE, ...OTHERS].map((make) => make(dice));
  for (const [at, column] of columns.entries()) {
    const format = FORMATS[name](["a"]);
    const { lines, left } = printed(format, [column]);
    expect(lines, String(column.type)).toEqual(cellByCell(format, [column]));
    if (at < KERNELS_TAKE.length) expect(left, String(column.type)).toBeLessThan(0.7 * ROWS);
  }
  const all = columns.map((column) => withNulls(dice, column));
  for (const some of [all, all.slice(0, 1)]) {
    const format = FORMATS[name](some.map((_, at) => `"é ${at}`));
    expect(printed(format, some).lines).toEqual(cellByCell(format, some));
  }
});

test("long cells come in chunks of bounded size", () => {
  const column = buildColumn(
    new arrow.Utf8(),
    upTo(40).map((row) => `${row}`.padEnd(2 ** 20, "x")),
  );
  const format = FORMATS.CSV(["a"]);
  const chunks = [...new LineWriter(format).chunksOf({ rows: 40, columns: [column] })];
  expect(Math.max(...chunks.map(({ length }) => length))).toBeLessThan(9 * 2 ** 20);
  expect(Buffer.concat(chunks).toString() === cellByCell(format, [column]).join("\n")).toBe(true);
});

test("a Float32 never needs more than nine digits", () => {
  const column = buildColumn(new arrow.Float32(), [10.0000105, 1.00000075e-36].map(Math.fround));
  for (const line of printed(FORMATS.CSV(["a"]), [column]).lines)
    expect(line.replace(/e.*|\./g, "").length).toBeLessThan(10);
});
