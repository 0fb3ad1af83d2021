// Compiled against the built package, and never run. Each line under an expected error must fail to compile.
import * as arrow from "apache-arrow";
import { type ColumnFilters, col, type Filter, type Json, type Library, lit, type TypedSymbol, toRows } from "firndb";

declare const lib: Library;
declare const anyName: string;
type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
const gives =
  <Expected>() =>
  <Found>(rows: Promise<Found[]>, ..._: Same<Found, Expected> extends true ? [] : ["another type"]) =>
    rows;

const columns = {
  ts: new arrow.TimestampMillisecond("UTC"),
  close: new arrow.Float64(),
  size: new arrow.Int64(),
  lots: new arrow.Int16(),
  fee: new arrow.Decimal(2, 12, 128),
  venue: new arrow.Dictionary(new arrow.Utf8(), new arrow.Int8()),
  tags: new arrow.List(new arrow.Field("item", new arrow.Bool())),
};
const aapl: TypedSymbol<typeof columns, "ts"> = lib.symbol("AAPL", columns, { index: "ts" });
const row = { ts: new Date(), close: 1, size: 2, lots: null, fee: "0.10", venue: "X", tags: [true] };

// @ts-expect-error
lib.symbol("AAPL", columns, { index: "time" });
// @ts-expect-error
lib.symbol("AAPL", columns, { index: "close" });

aapl.append([row], { message: "m" });
aapl.upsert([row], { on: ["venue"] });
aapl.upsert([{ ts: row.ts, venue: row.venue }], { on: ["venue"], partial: true });
// @ts-expect-error
aapl.upsert([{ ts: row.ts, venue: row.venue }], { on: ["venue"] });
lib.symbol("plain", { v: new arrow.Float64() }).write({ v: Float64Array.of(1) });
// @ts-expect-error
aapl.append([{ ...row, close: "1" }]);
// @ts-expect-error
aapl.append([{ ...row, clos: 1 }]);
// @ts-expect-error
aapl.append([{ ts: new Date(), close: 1 }]);
// @ts-expect-error
aapl.write([{ ...row, ts: null }]);
// @ts-expect-error
aapl.write([row], { index: "size" });
// @ts-expect-error
aapl.upsert([row], { on: ["place"] });

gives<{ ts: Date; close: number | null }>()(aapl.rows({ columns: ["close"] }));
gives<{
  ts: Date;
  close: number | null;
  size: bigint | null;
  lots: number | null;
  fee: string | null;
  venue: string | null;
  tags: (boolean | null)[] | null;
}>()(aapl.rows());
gives<{ ns: bigint | null }>()(lib.symbol("s", { ns: new arrow.TimestampNanosecond() }).rows());
// @ts-expect-error The helper itself can fail.
gives<{ ts: Date; close: number }>()(aapl.rows({ columns: ["close"] }));
// @ts-expect-error
aapl.rows({ columns: ["clos"] });
// @ts-expect-error
aapl.read({ columns: ["clos"] });
// @ts-expect-error
aapl.scan({ columns: ["clos"] });
// @ts-expect-error
aapl.tail(1, { asof: 1 });

aapl.read({
  where: col("close")
    .gt(1)
    .and(col("venue").isIn(["X", null]), col("ts").ge("2024"))
    .not(),
});
aapl.read({ where: col("close").mul(col("size")).between(0, col("fee")).or(col("venue").matches(/X/)) });
aapl.read({ where: col("fee").eq("0.10").and(col("tags").isNull(), col(anyName).eq(true)) });
// @ts-expect-error
aapl.read({ where: col("clos").gt(1) });
// @ts-expect-error
aapl.rows({ where: col("close").gt(1).and(col("size").lt(3), col("venu").isNull()).not() });
// @ts-expect-error
aapl.head(1, { where: col("close").gt("1") });
// @ts-expect-error
aapl.read({ where: col("ts").gt(5) });
// @ts-expect-error
aapl.read({ where: col("size").matches(/1/) });
// @ts-expect-error
aapl.read({ where: col("venue").isIn([1]) });
// @ts-expect-error
aapl.read({ where: col("close").gt(col("venue")) });
// @ts-expect-error
aapl.read({ where: col("close").gt(col("opn")) });
// @ts-expect-error
aapl.read({ where: col("venue").add(1).gt(0) });

const compute = {
  notional: col("close").mul(col("size")),
  shares: col("size").mul(col("lots")),
  each: lit(1).div(col("shares")),
  fees: col("fee").mul(col("lots")),
  half: col("size").mul(0.5),
};
gives<{
  ts: Date;
  notional: number | null;
  shares: bigint | null;
  each: number | null;
  fees: string | null;
  half: number | bigint | null;
}>()(aapl.rows({ compute, columns: ["notional", "shares", "each", "fees", "half"], where: col("each").gt(1) }));
// @ts-expect-error
aapl.rows({ compute: { x: col("clos").abs() } });
// @ts-expect-error
aapl.rows({ compute: { x: col("venue").neg() } });
// @ts-expect-error
aapl.rows({ compute: { close: col("size").neg() } });

gives<{ ts: Date; venue: string | null; n: bigint; lots: bigint | null; vwap: number | null; top: number | null }>()(
  aapl.aggregateRows({
    every: "1d",
    by: ["venue"],
    compute,
    values: {
      n: ["tags", "count"],
      lots: ["lots", "sum"],
      vwap: ["close", "weightedMean", "size"],
      top: ["notional", "max"],
    },
  }),
);
gives<{ q: number | null }>()(aapl.aggregateRows({ values: { q: ["fee", "quantile", 0.9] } }));
const kept = { by: ["venue"], values: { top: ["close", "max"] } } as const;
gives<{ venue: string | null; top: number | null }>()(aapl.aggregateRows(kept));
aapl.aggregate({ compute, by: ["shares"], values: { x: ["notional", "median"] } });
// @ts-expect-error
aapl.aggregate({ values: { x: ["clos", "sum"] } });
// @ts-expect-error
aapl.aggregate({ values: { x: ["venue", "sum"] } });
// @ts-expect-error
aapl.aggregateRows({ values: { x: ["close", "weightedMean", "venue"] } });
// @ts-expect-error
aapl.aggregateRows({ values: { x: ["close", "quantile"] } });
// @ts-expect-error
aapl.aggregate({ by: ["place"], values: {} });
// @ts-expect-error
aapl.aggregateRows({ by: ["tags"], values: {} });

// Filters that were written before they had type parameters still compile, and a typed symbol takes them on trust.
let grown = col("close").gt(1);
grown = grown.and(col("venue").eq("X"));
let start = col("close");
start = col("size");
start = start.add(1);
const joined: Filter = [col("a").eq(1), col("b").eq("x")].reduce((a, b) => a.or(b));
const starts: ColumnFilters[] = [col("a"), col(anyName)];
const picked = (op: "lt" | "gt") => col("a")[op](1);
aapl.read({ where: joined });
lib.read("s", { where: grown.and(...starts.map((start) => start.isNull()), picked("lt")) });
export const plain = async (): Promise<Record<string, Json>[]> => toRows((await aapl.read()).table, { json: true });
export const all = async () => (await lib.read("s")).table.batches.flatMap(toRows);
