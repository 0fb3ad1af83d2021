// A filter's text means what `col` means, in every call that takes a filter.
import { Float64, Utf8 } from "apache-arrow";
import { col, toRows } from "firndb";
import { sql } from "firndb/sql";
import { beforeAll, expect, test } from "vitest";
import { day, fails, libraryOn, valuesOf } from "../../../support/helpers.ts";

const ROWS = [
  { ts: day(1), v: 1, venue: "A", code: "007", live: true },
  { ts: day(2), v: 2, venue: "it's", code: "7", live: false },
  { ts: day(3), v: 3, venue: null, code: "and", live: true },
];
let library;
beforeAll(async () => {
  library = await libraryOn();
  await library.write("s", ROWS, { index: "ts" });
});

test.for([
  ["v > 1 and live = true", [3]],
  ["venue in (A, 'it''s')", [1, 2]],
  ["not venue = A", [2]],
  ["venue is null or code = 007", [1, 3]],
  ["code = 7", [2]],
  ["code = 'and'", [3]],
  ["ts between 2024-01-02 and 2024-01", [2, 3]],
])("%s", async ([where, expected]) => {
  expect(await valuesOf(library, "s", { where })).toEqual(expected);
});

test("panels, aggregates, SQL's tables, typed symbols, other filters and deletes take it", async () => {
  const where = "v >= 2";
  const { table } = await library.aggregate("s", { where, values: { total: ["v", "sum"] } });
  expect(toRows(table)).toEqual([{ total: 5 }]);
  expect((await library.readMany({ symbols: ["s"], where })).table.numRows).toBe(2);
  expect((await sql(library, "from t", { tables: { t: { symbol: "s", where } } })).numRows).toBe(2);
  expect(await valuesOf(library, "s", { where: col("live").eq(true).and(where) })).toEqual([3]);
  const typed = library.symbol("typed", { v: new Float64(), venue: new Utf8() });
  await typed.write(ROWS.map(({ v, venue }) => ({ v, venue })));
  expect((await typed.deleteWhere(where)).rowsRemoved).toBe(2);
});

test.for([
  ...["", " ", "v >", "(v > 1", "v > 1 and"].map((where) => [where, "E_INVALID_ARGUMENT"]),
  ...["v > 1 venue", "v = one", "live = maybe"].map((where) => [where, "E_SCHEMA"]),
])("%j is refused", async ([where, code]) => {
  await fails(library.deleteWhere("s", where), code);
  await fails(library.read("s", { where }), code);
});
