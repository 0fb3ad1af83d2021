// The benchmark's tables, from a fixed seed.
import {
  Field,
  Float64,
  Int64,
  makeData,
  RecordBatch,
  Schema,
  Struct,
  Table,
  TimestampNanosecond,
  Utf8,
} from "apache-arrow";
import { Dice } from "../test/support/dice.ts";

const seeded = (seed) => new Dice(seed).fraction;

function tableOf(length, columns) {
  const fields = Object.entries(columns).map(([name, { type }]) => new Field(name, type, true));
  const children = Object.values(columns).map((column) => makeData({ ...column, length }));
  return new Table(new RecordBatch(new Schema(fields), makeData({ type: new Struct(fields), length, children })));
}

export const START_NS = 1_704_067_200_000_000_000n;
/** Row n lies within the n-th step after the start. */
export const STEP_NS = 5_000_000;

const times = (rows, first, random) => ({
  type: new TimestampNanosecond(),
  data: BigInt64Array.from(
    { length: rows },
    (_, row) => START_NS + BigInt((first + row) * STEP_NS + Math.floor(random() * STEP_NS)),
  ),
});

/** A timestamp in nanoseconds, four prices in whole cents, a size, and one of 500 tickers as plain text. */
export function ticks(rows, first = 0) {
  const random = seeded(first + 1);
  const draw = (count) => Math.floor(random() * count);
  const prices = [0, 1, 2, 3].map(() => new Float64Array(rows));
  const [size, offsets, text] = [new BigInt64Array(rows), new Int32Array(rows + 1), Buffer.alloc(rows * 4)];
  const tickers = Array.from({ length: 500 }, (_, n) =>
    ((n * 7919 + 17_576) % 456_976)
      .toString(26)
      .replace(/./g, (digit) => String.fromCharCode(65 + Number.parseInt(digit, 26))),
  );
  for (let [row, cents] = [0, 10_000]; row < rows; row++) {
    cents = Math.max(100, cents + draw(5) - 2);
    [prices[0][row], prices[1][row], prices[2][row], prices[3][row]] = [
      cents,
      cents + draw(10),
      cents - draw(10),
      cents + draw(9) - 4,
    ].map((value) => value / 100);
    size[row] = BigInt(1 + draw(1000));
    offsets[row + 1] = offsets[row] + text.latin1Write(tickers[draw(500)], offsets[row]);
  }
  const [open, high, low, close] = prices.map((data) => ({ type: new Float64(), data }));
  const ticker = { type: new Utf8(), valueOffsets: offsets, data: new Uint8Array(text.subarray(0, offsets[rows])) };
  return tableOf(rows, {
    ts: times(rows, first, random),
    open,
    high,
    low,
    close,
    size: { type: new Int64(), data: size },
    ticker,
  });
}

/** Columns `c0`, `c1` and so on of random floats. */
export function wide(rows, columns) {
  const random = seeded(7);
  const floats = Array.from({ length: columns }, (_, n) => [
    `c${n}`,
    { type: new Float64(), data: new Float64Array(rows).map(random) },
  ]);
  return tableOf(rows, { ts: times(rows, 0, random), ...Object.fromEntries(floats) });
}
