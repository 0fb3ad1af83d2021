import { cpSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as arrow from "apache-arrow";
import { col, toRows } from "firndb";
import { expect, test } from "vitest";
import { day, fails, INDEX, libraryOn, streamOf, tableOf } from "../support/helpers.ts";
import { newFolder } from "../support/places.ts";
import { start } from "../support/processes.ts";
import { ROOT } from "../support/tools.ts";

const COLUMNS = { ts: new arrow.TimestampMillisecond("UTC"), close: new arrow.Float64(), size: new arrow.Int64() };
const bar = (n, close, size = 1n) => ({ ts: day(n), close, size });

test("the compiler takes the right calls, and refuses each wrong one", async () => {
  const cwd = newFolder();
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(ROOT, join(cwd, "node_modules/firndb"));
  symlinkSync(join(ROOT, "node_modules/apache-arrow"), join(cwd, "node_modules/apache-arrow"));
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  cpSync(join(ROOT, "test/firndb/typed/program.ts"), join(cwd, "program.ts"));
  const args = "--strict --module nodenext --target es2022 --noEmit --skipLibCheck program.ts".split(" ");
  expect(await start(join(ROOT, "node_modules/.bin/tsc"), args, { cwd }).done).toMatchObject({ code: 0, stdout: "" });
});

test("its calls are the library's, with the declared types and index", async () => {
  const library = await libraryOn();
  const aapl = library.symbol("AAPL", COLUMNS, INDEX);
  expect(await aapl.exists()).toBe(false);
  await aapl.append([bar(1, null, 5)]);
  await aapl.append(streamOf({ ts: [day(2)], close: [2], size: [7] }), { message: "m" });
  await aapl.upsert([bar(1, 1, 5n)]);
  await aapl.stage([bar(3, 3)]);
  expect(await aapl.rows({ includeStaged: true, rows: { start: -1 } })).toEqual([bar(3, 3)]);
  await aapl.finalize();
  await aapl.update([bar(3, 4)]);
  await aapl.deleteRange({ from: day(3) });
  expect(await aapl.rows({ columns: ["size"], where: col("close").gt(1) })).toEqual([{ ts: day(2), size: 7n }]);
  expect(await aapl.aggregateRows({ values: { vwap: ["close", "weightedMean", "size"] } })).toEqual([
    { vwap: 19 / 12 },
  ]);
  await aapl.restore(4);
  expect([toRows((await aapl.tail(1)).table), toRows((await aapl.diff(3, 4)).added)]).toEqual([
    [bar(3, 4)],
    [bar(3, 4)],
  ]);
  const { schema, index } = await library.describe("AAPL");
  expect([index, ...schema.fields.map(({ type }) => String(type))]).toEqual([
    "ts",
    ...Object.values(COLUMNS).map(String),
  ]);
  await fails(aapl.append([bar(9, 1)], { mesage: "m" }), "E_INVALID_ARGUMENT", '"message"');
  await fails(aapl.append([bar(9, 1, 0.5)]), "E_SCHEMA", '"size"');
  await fails(aapl.append([{ ...bar(9, 1), open: 1 }]), "E_SCHEMA", '"open"');
});

test.for([
  [{ ...COLUMNS, size: new arrow.Int32() }, INDEX, '"size" is Int32, not Int64'],
  [{ ...COLUMNS, open: new arrow.Float64() }, INDEX, 'also has "open"'],
  [{ ts: COLUMNS.ts, size: COLUMNS.size }, INDEX, 'lacks "close"'],
  [COLUMNS, {}, 'index is none, not "ts"'],
])("a stored table that differs is refused, and only `write` replaces it: %#", async ([types, options, problem]) => {
  const library = await libraryOn(undefined, { dynamicSchema: true });
  const other = tableOf(Object.fromEntries(Object.entries(types).map(([name, type]) => [name, [type, []]])));
  await library.write("s", other, options);
  const typed = library.symbol("s", COLUMNS, INDEX);
  const calls = [
    typed.rows(),
    typed.scan().next(),
    typed.aggregate({ values: { n: ["ts", "count"] } }),
    typed.rows({ includeStaged: true }),
    typed.append([bar(1, 1)]),
    typed.writeMetadata(1),
  ];
  await Promise.all(calls.map((call) => fails(call, "E_SCHEMA", problem)));
  expect((await typed.describe()).version).toBe(0);
  await typed.write([bar(1, 1)]);
  expect(await typed.rows()).toEqual([bar(1, 1)]);
  await fails(typed.rows({ asOf: 0 }), "E_SCHEMA", problem);
  await fails(typed.restore(0), "E_SCHEMA", problem);
  expect(await typed.listVersions()).toHaveLength(2);
});

test("a declaration that will not do fails at once", async () => {
  const library = await libraryOn();
  expect(() => library.symbol("s", { v: arrow.Float64 })).toThrow("new Float64()");
  expect(() => library.symbol("s", COLUMNS, { index: "close" })).toThrow('"close"');
  expect(() => library.symbol("", COLUMNS)).toThrow("name");
});
