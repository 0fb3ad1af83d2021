// Whole vectors, to DuckDB and back. DuckDB's own text for each value shows that both sides mean the same by the bytes.
import * as arrow from "apache-arrow";
import { toRows } from "firndb";
import { sql } from "firndb/sql";
import { expect, test } from "vitest";
import { loadDuck } from "../../packages/sql/src/duck.ts";
import { checkLayout } from "../../packages/sql/src/vectors/layout.ts";
import { Dice } from "../support/dice.ts";
import { fails, libraryOn, upTo } from "../support/helpers.ts";

const LENGTHS = [1, 7, 63, 64, 65, 2047, 2048, 2049, 4097];
const bits = (count) => (dice) => BigInt.asIntN(count, BigInt(`0x${dice.id()}${dice.id()}`));
const unsigned = (count) => (dice) => BigInt.asUintN(count, bits(count)(dice));
const small = (draw) => (dice) => Number(draw(dice));
const text = (dice) =>
  dice.pick(["", "\uFEFFa", "é\0", "x".repeat(dice.between(9, 14)), `東京 ${dice.id()}`.repeat(dice.between(1, 3))]);
const few = (dice) => dice.pick(["", "twelve bytes", "more than twelve bytes", "é"]);
const bytes = (length) => (dice) => Uint8Array.from({ length: length ?? dice.below(20) }, () => dice.below(256));
const decimal = (digits) => (dice) => {
  const whole = bits(128)(dice) % 10n ** BigInt(digits - 1);
  return `${whole}.${dice.between(1, 9)}`;
};
const hex = (value) => Buffer.from(value).toString("hex").toUpperCase();
const date = (unitMs) => (dice) =>
  new Date(dice.between(-70_000, 170_000) * 86_400_000 + unitMs * dice.below(86_400_000 / unitMs));
const ms = [(x) => `epoch_ms(${x})::varchar`, (value) => String(value.getTime())];
const same = [(x) => `${x}::varchar`, String];

/** A type, how a value is drawn, SQL for a value's text, and that text. */
const TYPES = [
  [new arrow.Bool(), (dice) => dice.chance(0.5), ...same],
  ...[8, 16, 32].flatMap((count) => [
    [new arrow.Int(true, count), small(bits(count)), ...same],
    [new arrow.Int(false, count), small(unsigned(count)), ...same],
  ]),
  [new arrow.Int64(), bits(64), ...same],
  [new arrow.Uint64(), unsigned(64), ...same],
  ...[new arrow.Float16(), new arrow.Float32(), new arrow.Float64()].map((type) => [
    type,
    (dice) => dice.between(-500, 500) + 0.5,
    ...same,
  ]),
  ...[
    [4, 128],
    [9, 32],
    [18, 64],
    [18, 128],
    [38, 128],
    [20, 256],
  ].map(([digits, width]) => [new arrow.Decimal(1, digits, width), decimal(digits), ...same]),
  ...[new arrow.Utf8(), new arrow.LargeUtf8(), new arrow.Utf8View()].map((type) => [
    type,
    text,
    (x) => `hex(${x})`,
    hex,
  ]),
  ...[new arrow.Utf8(), new arrow.Dictionary(new arrow.Utf8(), new arrow.Int8())].map((type) => [
    type,
    few,
    (x) => `hex(${x})`,
    hex,
  ]),
  [new arrow.Dictionary(new arrow.Int64(), new arrow.Int16()), bits(3), ...same],
  [new arrow.Binary(), bytes(), (x) => `hex(${x})`, hex],
  [new arrow.FixedSizeBinary(13), bytes(13), (x) => `hex(${x})`, hex],
  ...[new arrow.DateDay(), new arrow.DateMillisecond()].map((type) => [type, date(86_400_000), ...ms]),
  [new arrow.TimestampSecond(), date(1000), ...ms],
  [new arrow.TimestampMillisecond("Asia/Tokyo"), date(1), ...ms],
  [new arrow.TimestampMicrosecond(), date(1), ...ms],
  [
    new arrow.TimestampNanosecond("UTC"),
    (dice) => 2n ** 60n + bits(59)(dice),
    (x) => `epoch_ns(${x})::varchar`,
    String,
  ],
  ...[
    [new arrow.TimeSecond(), 86_400, 10n ** 9n],
    [new arrow.TimeMillisecond(), 86_400e3, 10n ** 6n],
    [new arrow.TimeMicrosecond(), 86_400e6, 1000n],
    [new arrow.TimeNanosecond(), 86_400e9, 1n],
  ].map(([type, most, ns]) => [
    type,
    (dice) => BigInt(dice.below(most)),
    (x) => `epoch_ns(${x})::varchar`,
    (value) => String(value * ns),
  ]),
  [new arrow.DurationMillisecond(), bits(64), ...same],
  [new arrow.Null(), () => null, ...same],
];

test.for(["plain", "packed"])(
  "every flat type goes there and back, at every length around a vector's edge (%s)",
  async (encoding) => {
    const [library, dice] = [await libraryOn(undefined, { encoding }), new Dice(1)];
    const names = TYPES.map((_, at) => `c${at}`);
    const schema = new arrow.Schema(TYPES.map(([type], at) => new arrow.Field(names[at], type, true)));
    for (const length of LENGTHS) {
      const columns = TYPES.map(([, draw]) => {
        const nulls = dice.pick([0, 0.02, 0.5]);
        return upTo(length).map(() => (dice.chance(nulls) ? null : draw(dice)));
      });
      await library.write("s", Object.fromEntries(names.map((name, at) => [name, columns[at]])), { schema });
      const spelled = (table) =>
        `select ${TYPES.map(([, , spell], at) => `${spell(names[at])} as ${names[at]}`)} from ${table}`;
      // A subquery keeps Firn from answering by itself.
      await library.write("back", await sql(library, "select * from (select * from s)"));
      for (const table of ["s", "back"]) {
        const result = await sql(library, spelled(table));
        for (const [at, [type, , , textOf]] of TYPES.entries()) {
          const wanted = columns[at].map((value) => (value === null ? null : textOf(value)));
          expect(JSON.stringify([...result.getChildAt(at)]), `${length} of ${type} in ${table}`).toBe(
            JSON.stringify(wanted),
          );
        }
      }
    }
  },
);

test("text is equal to itself in DuckDB, and under a null lies nothing", async () => {
  const [library, dice] = [await libraryOn(), new Dice(2)];
  const values = upTo(9000).map(() => few(dice));
  await library.write("s", { packed: values, plain: values.map((value, at) => (at % 2 ? value : `${value} ${at}`)) });
  const query = `select count(*) filter (packed = plain) as same, count(*) filter (packed in ('é', 'twelve bytes')) as listed from s`;
  const listed = BigInt(values.filter((value) => ["é", "twelve bytes"].includes(value)).length);
  expect(toRows(await sql(library, query))).toEqual([{ same: 4500n, listed }]);
  const { data } = (await sql(library, "select nullif(range + 5, range + 5 - range % 2) from range(4)")).getChildAt(0);
  expect([...data[0].values]).toEqual([0n, 6n, 0n, 8n]);
});

test("an integer of 39 digits, and a decimal with more digits than its type, are refused", async () => {
  const library = await libraryOn();
  await fails(sql(library, `select ${10n ** 38n}::hugeint as big`), "E_SCHEMA", '"big"');
  expect(toRows(await sql(library, `select ${10n ** 38n - 1n}::hugeint as big`))).toEqual([{ big: "9".repeat(38) }]);
  const data = arrow.makeData({ type: new arrow.Decimal(0, 4, 128), length: 1, data: Uint32Array.of(70_000, 0, 0, 0) });
  await library.write("s", new arrow.Table({ d: arrow.makeVector(data) }));
  await fails(sql(library, "select d + 1 from s"), "E_SCHEMA", '"d"');
});

test("a DuckDB whose vectors lie in another way is refused", async () => {
  const { duck, bindings } = await loadDuck();
  const connection = await (await duck.DuckDBInstance.create()).connect();
  await checkLayout({ duck, bindings }, connection);
  for (const changed of [
    { vector_size: () => 1024 },
    { vector_get_data: (vector, length) => bindings.vector_get_data(vector, length).toReversed() },
    { vector_get_validity: () => Uint8Array.of(2) },
    { get_data_from_pointer: () => Uint8Array.of(1) },
  ])
    await fails(
      checkLayout({ duck, bindings: new Proxy({}, { get: (_, name) => changed[name] ?? bindings[name] }) }, connection),
      "E_UNSUPPORTED_STORE",
      "in memory",
    );
  connection.closeSync();
});
