// The benchmark's tables, from a fixed seed.
import {
  Field,
  Float32,
  Float64,
  Int32,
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

const TICKERS = Array.from({ length: 500 }, (_, n) =>
  ((n * 7919 + 17_576) % 456_976)
    .toString(26)
    .replace(/./g, (digit) => String.fromCharCode(65 + Number.parseInt(digit, 26))),
);

/** Plain text, from the value of each row. */
function textOf(rows, maxLength, valueAt) {
  const [offsets, text] = [new Int32Array(rows + 1), Buffer.alloc(rows * maxLength)];
  for (let row = 0; row < rows; row++) offsets[row + 1] = offsets[row] + text.latin1Write(valueAt(row), offsets[row]);
  return { type: new Utf8(), valueOffsets: offsets, data: new Uint8Array(text.subarray(0, offsets[rows])) };
}

/** A timestamp in nanoseconds, four prices in whole cents, a size, and one of 500 tickers. `walkOf` gives a ticker's price. */
function trades(rows, first, walkOf) {
  const random = seeded(first + 1);
  const draw = (count) => Math.floor(random() * count);
  const prices = [0, 1, 2, 3].map(() => new Float64Array(rows));
  const size = new BigInt64Array(rows);
  const nextPrice = walkOf(draw);
  const ticker = textOf(rows, 4, (row) => {
    const { cents, pickTicker } = nextPrice();
    [prices[0][row], prices[1][row], prices[2][row], prices[3][row]] = [
      cents,
      cents + draw(10),
      cents - draw(10),
      cents + draw(9) - 4,
    ].map((value) => value / 100);
    size[row] = BigInt(1 + draw(1000));
    return TICKERS[pickTicker()];
  });
  const [open, high, low, close] = prices.map((data) => ({ type: new Float64(), data }));
  const ts = times(rows, first, random);
  return tableOf(rows, { ts, open, high, low, close, size: { type: new Int64(), data: size }, ticker });
}

/** The prices are those of one instrument, whatever the ticker. */
export function ticks(rows, first = 0) {
  return trades(rows, first, (draw) => {
    let cents = 10_000;
    const pickTicker = () => draw(500);
    return () => {
      cents = Math.max(100, cents + draw(5) - 2);
      return { cents, pickTicker };
    };
  });
}

/** Each ticker has a price of its own, from 2 to 5,000. */
export function interleaved(rows) {
  return trades(rows, 0, (draw) => {
    const cents = TICKERS.map((_, n) => Math.round(200 * 2500 ** (n / 499)));
    return () => {
      const ticker = draw(500);
      cents[ticker] = Math.max(100, cents[ticker] + draw(5) - 2);
      return { cents: cents[ticker], pickTicker: () => ticker };
    };
  });
}

/** Ticks whose prices are normally distributed doubles, with every bit in use. */
export function randomFloats(rows) {
  const random = seeded(11);
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const floats = ["open", "high", "low", "close"].map((name) => [
    name,
    { type: new Float64(), data: new Float64Array(rows).map(normal) },
  ]);
  return tableOf(rows, { ts: times(rows, 0, random), ...Object.fromEntries(floats) });
}

/** A price, a size, and in `ticker` whatever text `nameOf` draws. */
function named(rows, nameOf) {
  const dice = new Dice(13);
  return tableOf(rows, {
    ts: times(rows, 0, dice.fraction),
    close: { type: new Float64(), data: new Float64Array(rows).map(() => dice.below(100_000) / 100) },
    size: { type: new Int64(), data: new BigInt64Array(rows).map(() => BigInt(dice.between(1, 1000))) },
    ticker: textOf(rows, 48, () => nameOf(dice)),
  });
}

export const uniqueText = (rows) => named(rows, (dice) => dice.id() + dice.id());

export function longNames(rows) {
  const names = Array.from({ length: 5000 }, (_, n) => `plant-${n % 7}/hall-${n % 40}/temperature-sensor-${n}`);
  return named(rows, (dice) => dice.pick(names));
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

/** Each of 2,000 sensors with long names reports once in ten seconds, in no order. A tenth of the temperatures are null. */
export function sensors(rows) {
  const dice = new Dice(17);
  const names = Array.from({ length: 2000 }, (_, n) => `site-${n % 11}/line-${n % 37}/sensor-${n}`);
  const levels = names.map(() => dice.between(500, 9000));
  const ids = new Int32Array(rows).map(() => dice.below(names.length));
  const nullBitmap = new Uint8Array(Math.ceil(rows / 8));
  for (let row = 0; row < rows; row++) nullBitmap[row >> 3] |= dice.chance(0.9) << (row & 7);
  const timeOf = (_, row) => START_NS + BigInt(Math.floor(row / names.length)) * 10n ** 10n;
  return tableOf(rows, {
    ts: { type: new TimestampNanosecond(), data: BigInt64Array.from({ length: rows }, timeOf) },
    sensor: textOf(rows, 32, (row) => names[ids[row]]),
    temperature: {
      type: new Float32(),
      nullBitmap,
      data: Float32Array.from(ids, (id) => (levels[id] + dice.below(200)) / 100),
    },
    vibration: { type: new Float32(), data: new Float32Array(rows).map(dice.fraction) },
    battery: { type: new Int32(), data: new Int32Array(rows).map(() => dice.between(1, 100)) },
  });
}

/** `user` is one of 1.2 million addresses, and `product` one of 100,000 numbers. A twentieth of the amounts are null. */
export function orders(rows) {
  const dice = new Dice(19);
  const users = Array.from({ length: 1_200_000 }, () => `${dice.id().slice(0, dice.between(8, 14))}@example.org`);
  const nullBitmap = new Uint8Array(Math.ceil(rows / 8));
  for (let row = 0; row < rows; row++) nullBitmap[row >> 3] |= dice.chance(0.95) << (row & 7);
  return tableOf(rows, {
    ts: times(rows, 0, dice.fraction),
    user: textOf(rows, 26, () => dice.pick(users)),
    product: { type: new Int64(), data: new BigInt64Array(rows).map(() => BigInt(dice.below(100_000))) },
    amount: { type: new Float64(), nullBitmap, data: new Float64Array(rows).map(() => dice.below(100_000) / 100) },
  });
}
