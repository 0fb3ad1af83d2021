// Times as vendors write them.
import {
  DateDay,
  Field,
  Float64,
  Int32,
  Int64,
  List,
  Schema,
  TimeMillisecond,
  TimestampMillisecond,
  TimestampNanosecond,
  tableToIPC,
  Utf8,
} from "apache-arrow";
import fc from "fast-check";
import { importFile, openFile } from "firndb/files";
import { expect, test } from "vitest";
import { bytes, read, readColumn } from "../support/files.ts";
import { fails, libraryOn, rowsOf, tableOf, upTo } from "../support/helpers.ts";
import { longTest } from "../support/places.ts";

const as = (word, more) => ({ types: { v: word }, ...more });
const spelled = (timeFormat, more) => ({ index: "v", timeFormat, ...more });
const VIENNA = { timeZone: "Europe/Vienna" };
const valuesIn = async (values, options) => (await readColumn(values, options)).replace(/^.*?: /, "");

test.for([
  ["1704205800||-1", as("epoch-s"), "2024-01-02T14:30:00Z||1969-12-31T23:59:59Z"],
  ["1704205800.000001", as("epoch-s"), "2024-01-02T14:30:00.000001Z"],
  ["1704205800,25", as("epoch-s"), "2024-01-02T14:30:00.250Z"],
  ["1.7042058e12", as("epoch-ms", VIENNA), "2024-01-02T15:30:00+01:00"],
  ["1704205800000001", as("epoch-us"), "2024-01-02T14:30:00.000001Z"],
  ["1704205800000000001", as("epoch-ns"), "2024-01-02T14:30:00.000000001Z"],
  ["45293|59|61", as("excel-date"), "2024-01-02|1900-02-28|1900-03-01"],
  ["45293.395833333336|45293", as("excel-date", VIENNA), "2024-01-02T09:30:00+01:00|2024-01-02T00:00:00+01:00"],
  ["20240102 170000123", spelled("%Y%m%d %H%M%S%f"), "2024-01-02T17:00:00.123"],
  ["20240102 930|20240102 5", spelled("%Y%m%d %H%M"), "2024-01-02T09:30:00|2024-01-02T00:05:00"],
  ["02/Jan/2024:17:00:00 -0500", spelled("%d/%b/%Y:%T %z"), "2024-01-02T22:00:00Z"],
  ["2.1.24 12h05 am", spelled("%-d.%-m.%y %Ih%M %p", { firstYear: 1950 }), "2024-01-02T00:05:00"],
  ["2024-366|N/A", spelled("%Y-%j"), "2024-12-31|"],
  ["2024M03", spelled("%YM%m"), "2024-03-01"],
  ["1926", spelled("%Y"), "1926-01-01"],
])("%s with %j", async ([values, options, expected]) => {
  expect(await valuesIn(values, options)).toBe(expected);
});

test.for([
  ["1704205800000", as("epoch-s"), "E_SCHEMA", "epoch-ms"],
  ["1.0000000001", as("epoch-s"), "E_SCHEMA", "without loss"],
  ["60", as("excel-date"), "E_SCHEMA", "no day"],
  ["20240102|2024-01-03", spelled("%Y%m%d"), "E_SCHEMA", /line 3.*form of/],
  ["20241301", spelled("%Y%m%d"), "E_SCHEMA", "no real date"],
  ["2023-366", spelled("%Y-%j"), "E_SCHEMA", "form of"],
  ["680102", spelled("%y%m%d"), "E_SCHEMA", "`firstYear`"],
  ["1", spelled("%Y %Q"), "E_INVALID_ARGUMENT", '"%Q"'],
  ["1", spelled("%H:%M"), "E_INVALID_ARGUMENT", "no year"],
  ["1", { timeFormat: "%Y" }, "E_INVALID_ARGUMENT", "which column"],
  ["1", { time: { t: ["V2"] } }, "E_SCHEMA", '"V2"'],
  ["2024-01-02", { time: { n: ["v"] } }, "E_SCHEMA", "already"],
])("%s with %j is refused", async ([values, options, code, text]) => {
  await fails(readColumn(values, options), code, text);
});

async function joined(rows, options) {
  const names = rows[0].split(",").map((_, at) => `p${at}`);
  const text = await read([`x,${names}`, ...rows.map((row) => `1,${row}`)].join("\n"), {
    time: { t: names },
    ...options,
  });
  return text
    .trimEnd()
    .split("\n")
    .slice(2)
    .map((line) => line.slice(2));
}

test.for([
  [
    ["31/01/2024,5:00 PM", "01/02/2024,24:00"],
    ["2024-01-31T17:00:00", "2024-02-02T00:00:00"],
  ],
  [
    ["20240102,093000", "20240102,93001"],
    ["2024-01-02T09:30:00", "2024-01-02T09:30:01"],
  ],
  [
    ["2024-01-02,7", ","],
    ["2024-01-02T07:00:00", ""],
  ],
  [["2024,Mar"], ["2024-03-01"]],
  [["2024.0,1.0,2.0"], ["2024-01-02"]],
  [["2024,1,2,3,4,5.25"], ["2024-01-02T03:04:05.250"]],
])("the parts %j make one time", async ([rows, expected]) => {
  expect(await joined(rows)).toEqual(expected);
});

test("parts that leave a doubt are refused, until a format settles it", async () => {
  const rows = ["20240102,5", "20240102,1700"];
  await fails(joined(rows), "E_SCHEMA", "line 3", "timeFormat");
  expect(await joined(rows, { timeFormat: "%Y%m%d %H%M" })).toEqual(["2024-01-02T00:05:00", "2024-01-02T17:00:00"]);
  await fails(joined(["2024-01-02,10:00", "2024-01-03,"]), "E_SCHEMA", "lacks a part");
});

const offsetsOf = async (clocks, options) =>
  (await valuesIn(clocks.replace(/\d\d:\d\d/g, "2024-10-27 $&"), { ...VIENNA, ...options }))
    .match(/(?<=\+0)\d/g)
    .join("");

test.for([
  ["01:00|02:00|02:00|03:00", "2211"],
  ["03:00|02:30|02:00|02:30|02:00|01:30", "111222"],
  ["02:00|02:00|02:30|02:30|02:00|02:00|02:30|03:00", "22221111"],
  ["01:30|02:00|02:30|02:00|03:00|01:30|02:15|02:00", "22211221"],
  ["02:30 CET|02:30 CEST", "12"],
  ["02:30 MESZ", "2"],
])("the repeated hour in %s", async ([clocks, offsets]) => {
  expect(await offsetsOf(clocks)).toBe(offsets);
});

test.for([
  "02:00|02:30|02:00|02:30",
  "04:00|05:00|02:10|02:40",
  "05:00|01:00|02:40|02:10|03:00|00:30|04:00|00:10",
  "01:30|02:30|03:00",
  "01:00|01:00|02:00|02:00|03:00",
  "02:30|02:00|02:20|02:10",
  "02:30 XYZ",
])("nothing settles the repeated hour in %s", (clocks) => fails(offsetsOf(clocks), "E_SCHEMA", "show twice"));

test.for([
  ["earlier", "2222"],
  ["later", "1111"],
  ["in-order", "2211"],
])("the repeated hour is settled by the option %s", async ([repeatedHour, offsets]) => {
  expect(await offsetsOf("02:00|02:30|02:00|02:30", { repeatedHour })).toBe(offsets);
  await fails(offsetsOf("02:30", { repeatedHour: "in-order" }), "E_SCHEMA", "`repeatedHour` earlier or later.");
  await fails(readColumn("2024-03-31 02:30", { ...VIENNA, repeatedHour }), "E_SCHEMA", "skip");
});

const keyed = (rows) => read(`ts,k\n${rows.replace(/\d\d:\d\d/g, "2024-10-27 $&").replaceAll("|", "\n")}`, VIENNA);

test.for([
  "01:30,A|02:10,A|02:40,A|02:10,B|02:40,B",
  "02:10,A|02:40,A|02:10,B|02:40,B|03:10,B",
  "01:30,7|02:40,7|02:10,8|03:10,8",
  "03:10,A|02:10,A|02:40,B|01:30,B",
  "01:00,A|02:00,A|02:00,B",
])("a step back where another key's rows begin settles nothing: %s", (rows) =>
  fails(keyed(rows), "E_SCHEMA", "`repeatedHour`"),
);

test.for(["01:30,A|02:40,A|02:10,A|03:00,A", "01:30,A|02:40,B|02:10,A|03:00,B", "01:00,5|02:00,5|02:00,6|03:00,7"])(
  "other columns that are no such key leave the step back to the clocks: %s",
  async (rows) => {
    expect((await keyed(rows)).match(/(?<=\+0)\d/g).join("")).toBe("2211");
  },
);

test.for([
  ["Parquet or Arrow", (value) => tableToIPC(tableOf({ t: [new Int64(), [BigInt(value)]] }))],
  ["floats", (value) => tableToIPC(tableOf({ t: [new Float64(), [value]] }))],
  ["JSON", (value) => bytes(`{"t": ${value}}`)],
])("numbers in %s join a column of times only with their unit", async ([, fileOf]) => {
  for (const type of [
    new TimestampNanosecond("UTC"),
    new TimestampMillisecond("UTC"),
    new DateDay(),
    new TimeMillisecond(),
  ]) {
    const library = await libraryOn();
    await library.write("s", tableOf({ t: [type, [null]] }));
    await fails(importFile(library, "s", fileOf(172_800), { mode: "append" }), "E_SCHEMA", '"t"');
    if (type instanceof TimeMillisecond) continue;
    await importFile(library, "s", fileOf(172_800), { mode: "append", types: { t: "epoch-s" } });
    expect(await read(tableToIPC((await library.read("s")).table))).toContain("1970-01-03");
  }
});

test("a typed file's times do not join a column of numbers, and its days begin in the column's zone", async () => {
  const library = await libraryOn();
  const append = (type, value) =>
    importFile(library, "s", tableToIPC(tableOf({ t: [type, [value]] })), { mode: "append" });
  await importFile(library, "s", bytes("t\n1\n"));
  await fails(append(new TimeMillisecond(), 5), "E_SCHEMA", "Int64");
  await importFile(library, "s", bytes("t\n2024-01-01 00:00\n"), { timeZone: "America/New_York" });
  await append(new DateDay(), new Date("2024-01-02"));
  await append(new Utf8(), "2024-01-03 00:00");
  expect((await rowsOf(library, "s")).map(({ t }) => t.toISOString().slice(8, 13))).toEqual([
    "01T05",
    "02T05",
    "03T05",
  ]);
});

longTest("the repeated hour is settled across chunks, in a file that is reversed too", async () => {
  const start = Date.parse("2024-10-26T23:00Z");
  const instants = upTo(28_800).map((n) => start + n * 500);
  const wall = (ms) => new Date(ms + (ms < start + 7_200_000 ? 7_200_000 : 3_600_000)).toISOString().slice(0, -1);
  const library = await libraryOn();
  for (const reverse of [false, true]) {
    const lines = (reverse ? instants.toReversed() : instants).map(wall);
    await importFile(library, "s", bytes(["ts", ...lines].join("\n")), { ...VIENNA, index: "ts", reverse });
    expect((await rowsOf(library, "s")).map(({ ts }) => ts.getTime())).toEqual(instants);
  }
});

test("a time is the same whichever one comes before it", async () => {
  const near = fc.tuple(
    fc.integer({ min: 0, max: 1 }),
    fc.integer({ min: 0, max: 7_200_000 }),
    fc.constantFrom("Z", "+01:00", "+01:30", ""),
  );
  const texts = fc.array(
    near.map(([day, ms, zone]) => new Date(Date.UTC(2024, 0, 2 + day) + ms).toISOString().replace("Z", zone)),
    { minLength: 2, maxLength: 30 },
  );
  const property = fc.asyncProperty(texts, async (values) => {
    const expected = values.map((text) => Date.parse(/[Z+]/.test(text) ? text : `${text}+01:00`));
    expect((await valuesIn(values.join("|"), VIENNA)).split("|").map(Date.parse)).toEqual(expected);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
  await fails(readColumn("2024-01-02 10:59:00|2024-01-02 10:60:00"), "E_SCHEMA", "no real time");
});

test("the same options work on a file that has types of its own, and on the next day's file", async () => {
  const table = tableOf({
    day: [new Int32(), [20240102]],
    clock: [new TimeMillisecond(), [34_200_500]],
    sent: [new Int64(), [1704205800000n]],
    seen: [new Float64(), [1704205800.5]],
    note: [new Utf8(), ["x"]],
  });
  const options = { time: { ts: ["day", "clock"] }, types: { sent: "epoch-ms", seen: "epoch-s" } };
  expect((await read(tableToIPC(table), options)).split("\n").slice(1, 3)).toEqual([
    "ts,sent,seen,note",
    "2024-01-02T09:30:00.500,2024-01-02T14:30:00Z,2024-01-02T14:30:00.500Z,x",
  ]);
  const library = await libraryOn();
  await importFile(library, "s", bytes("t,v\n1704205800,1\n"), { index: "t", types: { t: "epoch-s" } });
  await fails(importFile(library, "s", bytes("t,v\n1704205801,2\n"), { mode: "append" }), "E_SCHEMA", "t=epoch-s");
  await importFile(library, "s", bytes("t,v\n1704205801,2\n"), { mode: "append", types: { t: "epoch-s" } });
  await importFile(library, "s", bytes("t,v\n240103,3\n"), { mode: "append", timeFormat: "%y%m%d", firstYear: 2000 });
  expect((await rowsOf(library, "s")).map(({ t }) => t.toISOString().slice(8, 19))).toEqual([
    "02T14:30:00",
    "02T14:30:01",
    "03T00:00:00",
  ]);
});

test("numbers that only look like times get no advice", async () => {
  const file = await openFile(bytes("id,volume,zip\n1704205800,20240102,45293\n"));
  expect(file.guesses.filter(({ value }) => value)).toEqual([]);
  await file.close();
});

test.for([
  ["24-Jan-02", "ymd", "2024-01-02"],
  ["24-Jan-02", "dmy", "2002-01-24"],
  ["24-Jan-02", "mdy", "2002-01-24"],
  ["24JAN02|Tue, 24 janvier 02", "ymd", "2024-01-02|2024-01-02"],
  ["24-Jan-02|99-Dec-31", undefined, "2024-01-02|1999-12-31"],
  ["24-Jan-02|31-Dec-99", undefined, "2002-01-24|1999-12-31"],
  ["24-Jan-02|24-Jan-3", undefined, "2024-01-02|2024-01-03"],
  ["2-Jan-24|Jan 02, 24|22nd Jan 24|02 Jan '24", undefined, "2024-01-02|2024-01-02|2024-01-22|2024-01-02"],
  ["'24 Jan 02|24 Jan 22nd", undefined, "2024-01-02|2024-01-22"],
  ["24-Jan-24", undefined, "2024-01-24"],
  ["02 Jan 2024|Jan-24", "ymd", "2024-01-02|2024-01-01"],
])("%s in the order %s is %s", async ([values, dateOrder, expected]) => {
  expect(await readColumn(values, { dateOrder, firstYear: 1950 })).toBe(`Date32: ${expected}`);
});

test.for([
  ["24-Jan-02", undefined, /day and year could be exchanged.*`dateOrder` dmy or ymd/],
  ["02JAN24 10:00|03JAN24 10:00", undefined, /`dateOrder` dmy or ymd/],
  ["99-Dec-31|31-Dec-99", undefined, /line 3.*in the order of "99-Dec-31"/],
  ["Jan-02-24", "ymd", /no real date with `dateOrder` ymd/],
  ["2-Jan-24", "ymd", /no real date with `dateOrder` ymd/],
  ["99-Dec-31", "dmy", /no real date with `dateOrder` dmy/],
  ["24-Jan", "dmy", /no real date with `dateOrder` dmy/],
])("%s in the order %s is refused", ([values, dateOrder, cause]) =>
  fails(readColumn(values, { dateOrder, firstYear: 1950 }), "E_SCHEMA", cause),
);

test("two short numbers before a month's name are no date", async () => {
  expect(await readColumn("24 02 Jan", { firstYear: 1950 })).toBe("Utf8: 24 02 Jan");
});

test.for(["24-Jan-02", "24/01/02"])(
  "the order of %s is not guessed in a typed file, or within a list",
  async (text) => {
    const typed = tableToIPC(tableOf({ v: [new Utf8(), [text]] }));
    const options = { types: { v: "date" }, firstYear: 1950 };
    await fails(read(typed, options), "E_SCHEMA", "ambiguous", "`dateOrder`");
    expect(await read(typed, { ...options, dateOrder: "ymd" })).toBe("Date32\nv\n2024-01-02\n");

    const schema = new Schema([new Field("v", new List(new Field("item", new DateDay(), true)), true)]);
    const nested = JSON.stringify({ v: [text] });
    await fails(read(nested, { schema, format: "jsonl", firstYear: 1950 }), "E_SCHEMA", "`dateOrder`");
    expect(await read(nested, { schema, format: "jsonl", firstYear: 1950, dateOrder: "ymd" })).toMatch("2024-01-02");
  },
);
