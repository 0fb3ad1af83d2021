// Files as people save them.
import { createReadStream, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { Field, Float32, Int8, Schema, Table, TimestampSecond, tableFromArrays, tableToIPC } from "apache-arrow";
import fc from "fast-check";
import { importFile, openFile } from "firndb/files";
import { describe, expect, test } from "vitest";
import { render } from "../../packages/cli/src/output/formats.ts";
import { parseMoment, wallMsOf } from "../../packages/files/src/text/moments.ts";
import { parseNumeral } from "../../packages/files/src/text/numbers.ts";
import { bytes, read, readColumn } from "../support/files.ts";
import { fails, libraryOn, rowsOf, streamOf, upTo, versionsOf } from "../support/helpers.ts";
import { IS_LONG, longTest, newFolder, PYTHON, publicData, python, sized } from "../support/places.ts";

const CLEAN =
  'day,place,price,volume\n2024-01-31,Zürich €,1234.5,1000000\n2024-02-01,"a, ""b""\nc",-0.25,\n2024-02-02,,7,12\n';
const body = (rows) =>
  `day;place;price;volume\n${rows.map(([day, price, volume], at) => `${day};${["Zürich €", '"a, ""b""\nc"', ""][at]};${price};${volume}\n`).join("")}`;
const SEMICOLONS = body([
  ["2024-01-31", "1234.5", "1000000"],
  ["2024-02-01", "-0.25", ""],
  ["2024-02-02", "7", "12"],
]);
const OBJECTS = [
  { day: "2024-01-31", place: "Zürich €", price: 1234.5, volume: 1000000 },
  { day: "2024-02-01", place: 'a, "b"\nc', price: -0.25, volume: null },
  { day: "2024-02-02", price: 7, volume: 12 },
];
const endings = (text, ending) => text.replace(/(?<!"")\n/g, ending);

const VARIANTS = {
  semicolons: SEMICOLONS,
  tabs: SEMICOLONS.replaceAll(";", "\t"),
  pipes: SEMICOLONS.replaceAll(";", "|"),
  CRLF: endings(CLEAN, "\r\n"),
  CR: endings(CLEAN, "\r"),
  "doubled CR": endings(CLEAN, "\r\r\n"),
  "no last line break": CLEAN.trimEnd(),
  "Ctrl-Z": `${CLEAN}\x1a`,
  "sep=": `sep=^\r\n${SEMICOLONS.replaceAll(";", "^")}`,
  "a byte-order mark": `\ufeff${CLEAN}`,
  "UTF-16": Buffer.from(`\ufeff${CLEAN}`, "utf16le"),
  "UTF-16, big-endian": Buffer.from(`\ufeff${CLEAN}`, "utf16le").swap16(),
  "Windows-1252": Buffer.from(CLEAN.replace("€", "\x80"), "latin1"),
  gzip: gzipSync(CLEAN),
  "a title": `Prices of 2024\n${CLEAN}`,
  "a padded title": `Prices,,,\n,,,\nSource: us,2024,,\n${CLEAN}`,
  "a title with commas": `Prices, daily, all places, final\n${SEMICOLONS}`,
  "a title as wide as the table": `Prices, daily, all places, final\n${CLEAN}`,
  comments: `# a 5" screen\n# day, place, and so on, too\n${CLEAN}`,
  "a header in a comment": `# saved today\n# ${CLEAN}`,
  "blank rows": `\n${endings(CLEAN, "\n\n,,,\n  \n")}`,
  "a delimiter at each end of line": endings(SEMICOLONS, ";\n"),
  "a delimiter at the end of each row": endings(SEMICOLONS, ";\n").replace(";\n", "\n"),
  spaces: endings(SEMICOLONS.replaceAll(";", " ; "), " \n"),
  "quotes everywhere":
    '"day","place","price","volume"\n"2024-01-31","Zürich €","1234.5","1000000"\n"2024-02-01","a, ""b""\nc","-0.25",""\n"2024-02-02","","7","12"\n',
  German: body([
    ["31.01.2024", "1.234,5", "1.000.000"],
    ["01.02.2024", "-0,25", "-"],
    ["02.02.2024", "7", "12"],
  ]),
  French: body([
    ["31 janv. 2024", "1\u202f234,50 €", "1 000 000"],
    ["1er février 2024", "\u22120,25 €", "NA"],
    ["2 févr. 2024", "7,00 €", "12"],
  ]),
  American: body([
    ["1/31/2024", "$1,234.50", "1,000,000"],
    ["2/1/2024", "($0.25)", "#N/A"],
    ["2/2/2024", "$7.00", "12"],
  ]),
  JSON: JSON.stringify(OBJECTS, null, 2),
  "JSON Lines": OBJECTS.map((row) => JSON.stringify(row)).join("\r\n\r\n"),
  "JSON from Python": JSON.stringify(OBJECTS).replace("null", "NaN"),
  "JSON in an envelope": JSON.stringify({ count: 3, data: OBJECTS }),
  "JSON by column": JSON.stringify(
    Object.fromEntries(Object.keys(OBJECTS[0]).map((name) => [name, OBJECTS.map((row) => row[name] ?? null)])),
  ),
};

test.for(Object.keys(VARIANTS))("the same table with: %s", async (name) => {
  expect(await read(VARIANTS[name])).toBe(`Date32 Utf8 Float64 Int64\n${CLEAN}`);
});

test.for([
  ["1|-2|+3|-04", "Int64: 1|-2|3|-4"],
  ["1|2.5e3|-inf|NaN", "Float64: 1|2500|-Infinity|"],
  ["1.5|NaN", "Float64: 1.5|NaN", { nulls: ["NA"] }],
  ["1|-999", "Int64: 1|", { nulls: ["-999"] }],
  ["9007199254740993|-9223372036854775808", "Int64: 9007199254740993|-9223372036854775808"],
  ["9223372036854775808|1", "Decimal128(38, 0): 9223372036854775808|1"],
  ["9007199254740993|0.5", "Decimal128(38, 1): 9007199254740993.0|0.5"],
  ["12|007|NA", "Utf8: 12|007|NA"],
  ["+4917012345678|+15551234567", "Utf8: +4917012345678|+15551234567"],
  ["100|200|A12", "Utf8: 100|200|A12"],
  ["12|007", "Int64: 12|7", { types: { v: "int" } }],
  ["12%|0.5%", "Float64: 0.12|0.005", { types: { v: "float" } }],
  ["1,234|5,5", "Float64: 1.234|5.5"],
  ["1,234|1,234,567|12,34,567", "Int64: 1234|1234567|1234567"],
  ["1'234.5|3.5-", "Float64: 1234.5|-3.5"],
  ["1,234", "Int64: 1234", { decimal: "." }],
  ["1.234", "Int64: 1234", { decimal: "," }],
  ["$  5.50|$  -", "Float64: 5.5|0"],
  ["TRUE|false|n/a", "Bool: true|false|"],
  ["1958-03|2024/12", "Date32: 1958-03-01|2024-12-01"],
  ["01/02/2024|13/02/2024", "Date32: 2024-02-01|2024-02-13"],
  ["01.02.2024|02.13.2024", "Date32: 2024-01-02|2024-02-13"],
  ["01/01/2024|02/02/2024", "Date32: 2024-01-01|2024-02-02"],
  ["01/02/2024", "Date32: 2024-01-02", { dateOrder: "mdy" }],
  ["1/31/58|02-Jan-24", "Date32: 1958-01-31|2024-01-02", { firstYear: 1950 }],
  ["20240229", "Date32: 2024-02-29", { types: { v: "date" } }],
  [
    "March 2nd, 2024|2 Mar 2024|02MAR2024|Sat, 2. März 2024|Sept 2024|2024年3月2日",
    "Date32: 2024-03-02|2024-03-02|2024-03-02|2024-03-02|2024-09-01|2024-03-02",
  ],
  [
    "1/13/2024 12:05 AM|1/13/2024 12:05:09 p.m.|2024-01-13 24:00",
    "Timestamp(ms): 2024-01-13T00:05:00|2024-01-13T12:05:09|2024-01-14T00:00:00",
  ],
  [
    "1969-12-31T23:59:59.999999999Z|2024-03-01 09:30:00,5+0530",
    "Timestamp(ns, UTC): 1969-12-31T23:59:59.999999999Z|2024-03-01T04:00:00.500Z",
  ],
  [
    "Tue, 02 Jan 2024 10:00:00 GMT|Tue Jan 02 2024 10:00:00 GMT-0500 (Eastern Standard Time)",
    "Timestamp(ms, UTC): 2024-01-02T10:00:00Z|2024-01-02T15:00:00Z",
  ],
  [
    "2024-07-01 12:00|2024-07-01T12:00Z",
    "Timestamp(ms, Europe/Paris): 2024-07-01T12:00:00+02:00|2024-07-01T14:00:00+02:00",
    { timeZone: "Europe/Paris" },
  ],
])("%s is %s", async ([values, expected, options]) => {
  expect(await readColumn(values, options)).toBe(expected);
});

test.for([
  ["01/02/2024|03/04/2024", 2, "exchanged.*`dateOrder` dmy or mdy"],
  ["13/02/2024|02/13/2024", 3, "order"],
  ["1/31/24", 2, "`firstYear`"],
  ["2024-02-29|2023-02-29", 3, "no real date"],
  ["2024-01-01 10:00|2024-01-01 25:00", 3, "no real time"],
  ["2024-01-01|2024-01-02|soon", 4, "no date"],
  ["2024-01-01T10:00Z|2024-01-01T11:00", 3, "`timeZone`"],
  ["2024-01-01 10:00 IST", 2, "`timeZone`"],
  ["2024-07-01 10:00 EDT|2024-07-01 10:00 PDT", 3, "another zone", { timeZone: "America/New_York" }],
  ["2024-10-27 02:30", 2, "twice", { timeZone: "Europe/Paris" }],
  ["2024-01-01T00:00:00.0000000001", 2, "without loss"],
  ["2300-01-01T00:00:00.000000001", 2, "without loss"],
  ["12|1,234", 3, "`decimal`"],
  ["1.234", 2, "`decimal`"],
  ["1.5|2,5", 3, "another decimal mark"],
  ["$5|€5", 3, "currency"],
  ["12%", 2, "hundredth"],
  ["1.5|2.5|#DIV/0!", 4, "no number"],
  ["1e3|9007199254740993", 3, "digits"],
])("%s is refused on line %i", async ([values, line, cause, options]) => {
  await fails(readColumn(values, options), "E_SCHEMA", `line ${line}, in column "v"`, new RegExp(cause));
});

test.for([
  ['a,b\n"x\ny",1\n\n3\n', "Line 5 has 1 field.*Column 2"],
  ["a,b\n1,2,3\n4,5,6\n", "Line 2 has 3 fields"],
  ["a,b\nx,y,z\nu,v,w\n", "Line 2 has 3 fields"],
  ["a,b\nx,y\nSmith, John,\n", "Line 3 has 3 fields"],
  ["Title\na,b,a\n1,2,3\n", 'line 2, columns 1 and 3 are both named "a"'],
  ['a,b\n1,2\n3,"x\n4,5\n', "line 3 is never closed"],
  ['a,b\n1,2\n3,"x" y\n', "line 3, text follows"],
  ["a,b\nx,y\na,b\n", "Line 3 repeats the header"],
  ["d,v\n2024-01-17,2\n2024-01-18,2.5\n\nd,v\n2024-01-19,3\n", "Line 5 repeats the header"],
  ["2024-01-14,2\n2024-01-15,2.5\nd,v\n2024-01-16,3\n2024-01-17,3\n", "`names`"],
  ["d,v\n2024-01-17,2\n\nk,a,b\nx,1,2\ny,3,4\nz,5,6\n", "Line 4 has 3 fields"],
  ["name\nSmith, John\nDoe, Jane\n", "Line 2 has 2 fields"],
  ["1.0e+00 2.0e+00\n3.0e+00 4.0e+00\n", "spaces"],
  [Buffer.concat([Buffer.from("a\nKöln\n"), Buffer.from("Zürich\n", "latin1")]), "partly"],
  ["2024-01-01,1.5\n2024-01-02,2.5\n", "`names`"],
  ["a,b,c\nx,y,1\nTotal,,1\n", "Line 3 .* totals"],
  ["item,n\na,1\nTotal,1\n", "Line 3 .* totals"],
  ["tags\nred;green\nblue;pink\n", "`skip` 1 for a title, or `delimiter` , for one column"],
  ["2023-12-31,8.5\nday,v\n2024-01-01,1\n2024-01-02,2\n2024-01-03,3\n", "If line 2 is the header, pass `skip` 1$"],
  ["7,x,1,1\nday,v\n2024-01-01,1\n2024-01-02,2\n2024-01-03,3\n", "If line 2 is the header, pass `skip` 1$"],
  [" \n", "empty"],
  ['{"a":1}\n{"a":1,"a":2}', 'line 2.*"a" is repeated'],
  ['[\n{"a":1},\n{"a":', "line 3.*not valid JSON"],
  ["[[1,2]]", "array of 2 values"],
  ["<!DOCTYPE html><p>", "HTML"],
  [Buffer.from("PK\x03\x04", "latin1"), "zip"],
  [Buffer.from("a\n\xcf\xf0\xe8\xe2\xe5\xf2\n", "latin1"), "`encoding`"],
  [gzipSync(CLEAN).subarray(0, 40), "cut short"],
  [Buffer.from("PAR1\x15\x04 and no more"), "cut short"],
])("a malformed file names its fault: %j", async ([content, cause]) => {
  await fails(read(content), "E_INVALID_ARGUMENT", new RegExp(cause));
});

test.for([
  ["name,2019,2020\nx,1,2\n", {}, "Utf8 Int64 Int64\nname,2019,2020\nx,1,2\n"],
  [",v\n0,1.5\n1,2.5\n", {}, "Int64 Float64\ncolumn1,v\n0,1.5\n1,2.5\n"],
  ["#,name\n1,x\n2,y\n", {}, "Int64 Utf8\n#,name\n1,x\n2,y\n"],
  ["a,b\nx,NA\ny,1\n", {}, "Utf8 Int64\na,b\nx,\ny,1\n"],
  ['a,b\n"",x`y\n, "" \n"""",\n', {}, 'Utf8 Utf8\na,b\n"",x`y\n"""",\n'],
  ["AAPL,\nMSFT,1.5\n", { names: ["t", "p"] }, "Utf8 Float64\nt,p\nAAPL,\nMSFT,1.5\n"],
  ["#CHROM\tID\nchr1\trs1\n", {}, "Utf8 Utf8\n#CHROM,ID\nchr1,rs1\n"],
  ["Preis\n1,5\n2,75\n", {}, "Float64\nPreis\n1.5\n2.75\n"],
  [
    "Station,Oslo\nRows,2\n\nday,t\n2024-01-01,1\n2024-01-02,2\n",
    {},
    "Date32 Int64\nday,t\n2024-01-01,1\n2024-01-02,2\n",
  ],
  ['{"a":{"0":1,"1":2},"b":{"0":"x","1":"y"}}', {}, "Int64 Utf8\na,b\n1,x\n2,y\n"],
  ['{"items":[{"s":1}]}', { format: "jsonl" }, 'List<Struct<"s": Int64>>\nitems\n"[{""s"":1}]"\n'],
  ["v\n1.234\n", {}, "Float64\nv\n1.234\n"],
  ["a;b\n1,5;1.234\n", {}, "Float64 Int64\na,b\n1.5,1234\n"],
  ["1,2\n# note\n3,4\nend\n", { names: ["a", "b"], comment: "#", skipLast: 1 }, "Int64 Int64\na,b\n1,2\n3,4\n"],
  ["x\ny\n1 2\n", { names: ["a", "b"], skip: 2, delimiter: " " }, "Int64 Int64\na,b\n1,2\n"],
  [
    '{"2":"NaN, :NaN","1":9007199254740993,"__proto__":1.0}',
    {},
    'Utf8 Int64 Float64\n2,1,__proto__\n"NaN, :NaN",9007199254740993,1\n',
  ],
  [
    '{"a":{"n":[1]}}\n{"a":{"n":[2.5],"s":"x"},"b":true}',
    {},
    'Struct<"n": List<Float64>, "s": Utf8> Bool\na,b\n"{""n"":[1],""s"":null}",\n"{""n"":[2.5],""s"":""x""}",true\n',
  ],
])("%j with %j", async ([content, options, expected]) => {
  expect(await read(content, options)).toBe(expected);
});

test.for([
  ["Tags\n\nred;green\nblue;pink\n", 'below "Tags"'],
  [Buffer.from("a\nZ\xfcrich\n", "latin1"), "Windows-1252"],
  ["n\n1\n2\n3O\n", "no number"],
  ["w\n1.5 kg\n", "units"],
  ["p\n1.5\n05.25\n", "code"],
  ["d\n2024-01-01\nsoon\n", "no date"],
])("the user hears of the doubt in %j", async ([content, text]) => {
  expect((await openFile(bytes(content))).guesses.filter(({ doubtful }) => doubtful)).toMatchObject([
    { text: expect.stringContaining(text) },
  ]);
});

test.for([
  ["a\tv\nx\t1.234\n", "1234"],
  ["a|v\nx|35.000\n", "35000"],
  ["a,v\nx,980\nx,1.200\n", "1200"],
  ['{"v":1.234}\n{"v":"1.200"}', "1.234\n1200"],
  ['{"v":7}\n{"v":"1,200"}', "7\n1.2"],
])("a mark that could separate thousands is refused until it is named: %j", async ([content, end]) => {
  await fails(read(content), "E_SCHEMA", "ambiguous", "`decimal`");
  expect(await read(content, { decimal: "," })).toMatch(new RegExp(`[,\\n]${end}\\n$`));
});

test("the symbol's type says whether a point is in doubt", async () => {
  const library = await libraryOn();
  await importFile(library, "s", bytes("n,px\n1,1.5\n"));
  await importFile(library, "s", bytes("n\tpx\n2\t1.234\n"), { mode: "append" });
  await fails(importFile(library, "s", bytes("n,px\n35.000,1\n"), { mode: "append" }), "E_SCHEMA", "`decimal`");
  expect((await rowsOf(library, "s")).map(({ px }) => px)).toEqual([1.5, 1.234]);
});

test("a point between tabs is not trusted beside dotted dates", async () => {
  await fails(read("Tag\tMenge\n31.01.2024\t1.234\n"), "E_SCHEMA", "`decimal`");
});

longTest("types come from the whole column, across chunks that cut characters, quotes and line ends", async () => {
  const rows = upTo(300_000).map((n) => `${n},${n % 5000 === 0 ? `"é\r\n${"ü".repeat(n % 7)}"` : "é"},1/2/2024\r\n`);
  const text = `v,s,day\r\n${rows.join("")}0.5,x,1/13/2024\r\n`;
  const library = await libraryOn();
  const whole = Buffer.from(text);
  const pieces = upTo(Math.ceil(whole.length / 30_001)).map((at) => whole.subarray(at * 30_001, (at + 1) * 30_001));
  expect(await importFile(library, "s", streamOf(...pieces))).toMatchObject({ rows: 300_001 });
  expect(await rowsOf(library, "s", { rows: { start: 295_000, end: 295_001 } })).toEqual([
    { v: 295_000, s: "é\r\nüüüüüü", day: new Date("2024-01-02") },
  ]);
  await fails(importFile(library, "s", bytes(text), { index: "v", types: { v: "int" } }), "E_SCHEMA", "line 300062");
  await fails(
    importFile(library, "s", bytes(text.replace("0.5,x", "7,x")), { index: "v" }),
    "E_UNSORTED",
    "row 300001 (line 300062)",
  );
  expect(await versionsOf(library, "s")).toEqual([0]);
});

test.for(["a,b\n1,", `a,b\n1${" ".repeat(300_000)}`, "x,".repeat(60_000), 'a,b\n1,"\n', '[{"a":"', "x"])(
  "an endless row is a limit: %#",
  async (start) => {
    let sent = 0;
    async function* endless() {
      yield start;
      for (; ; sent += 65_536) yield "x".repeat(65_536);
    }
    await fails(openFile(endless()), "E_LIMIT", "line");
    expect(sent).toBeLessThan(20 * 2 ** 20);
  },
);

describe("a file that joins a symbol", () => {
  const schema = new Schema([
    new Field("ts", new TimestampSecond("Asia/Tokyo")),
    new Field("Size", new Int8()),
    new Field("f", new Float32()),
  ]);
  const append = (library, content, options) =>
    importFile(library, "s", bytes(content), { mode: "append", ...options });
  async function stored(options) {
    const library = await libraryOn(undefined, options);
    await importFile(library, "s", bytes("ts,Size,f\n2024-01-01 09:00,1,0.1\n"), { schema, index: "ts" });
    return library;
  }

  test("takes its types and its names", async () => {
    const library = await stored();
    await append(library, 'F," size ",TS\n2,007,2024-01-02\n');
    await append(
      library,
      tableToIPC(tableFromArrays({ TS: ["2024-01-03T00:00Z"], size: Float64Array.of(3), f: Int32Array.of(4) })),
    );
    expect(await rowsOf(library, "s")).toEqual([
      { ts: new Date("2024-01-01T00:00Z"), Size: 1, f: Math.fround(0.1) },
      { ts: new Date("2024-01-01T15:00Z"), Size: 7, f: 2 },
      { ts: new Date("2024-01-03T00:00Z"), Size: 3, f: 4 },
    ]);
  });

  test("is refused if a value or a name does not fit", async () => {
    const library = await stored();
    for (const size of ["128", "1.5", "x"])
      await fails(append(library, `ts,Size,f\n2025-01-01,${size},1\n`), "E_SCHEMA", 'line 2, in column "Size"');
    await fails(append(library, "ts,size,SIZE,f\n2025-01-01,1,1,1\n"), "E_SCHEMA", "More than one");
    await fails(append(library, "ts,Size,f\n"), "E_INVALID_ARGUMENT", "`allowEmpty`");
    await fails(append(library, "ts\n", { delimeter: ";" }), "E_INVALID_ARGUMENT", 'Did you mean "delimiter"');
    expect(await versionsOf(library, "s")).toEqual([0]);
  });

  test("widens a dynamic schema", async () => {
    const library = await stored({ dynamicSchema: true });
    await append(library, "ts,size,note\n2025-01-01,1.5,x\n");
    expect((await rowsOf(library, "s"))[1]).toMatchObject({ Size: 1.5, f: null, note: "x" });
  });
});

test.skipIf(!IS_LONG || !PYTHON)(
  "Parquet and Arrow from pyarrow give the same table, from a file or a pipe, and go back to it",
  async () => {
    const folder = newFolder();
    const make = `
import decimal, pyarrow.parquet as pq, pyarrow.feather as feather
table = pa.table({
  "ts": pa.array([1700000000000000001 + n for n in range(3000)], pa.timestamp("ns", "UTC")),
  "big": [2**63 - 1 - n for n in range(3000)],
  "money": pa.array([decimal.Decimal(n) / 100 if n % 7 else None for n in range(3000)], pa.decimal128(20, 2)),
  "key": pa.array([f"k{n // 500}" for n in range(3000)]).dictionary_encode(),
  "items": [[{"a": n}] for n in range(3000)],
})
`;
    python(
      `${make}
pq.write_table(table, input + "/a.parquet", row_group_size=700)
feather.write_feather(table, input + "/a.feather", chunksize=700)
with pa.ipc.new_stream(input + "/a.arrows", table.schema) as writer: writer.write_table(table, 700)
print(0)`,
      folder,
    );
    const library = await libraryOn(undefined, { rowsPerSegment: 1000 });
    const texts = [];
    for (const path of readdirSync(folder).map((name) => join(folder, name))) {
      for (const source of [path, createReadStream(path), gzipSync(readFileSync(path))]) {
        await importFile(library, "s", source, { index: "ts" });
        texts.push(await rowsOf(library, "s"));
      }
      await fails(importFile(library, "s", readFileSync(path).subarray(0, -100)), "E_INVALID_ARGUMENT", "cut short");
    }
    expect(texts).toEqual(upTo(9).map(() => texts[0]));
    const { table } = await library.read("s");
    for (const [format, rows] of [
      ["parquet", { schema: table.schema, batches: library.scan("s") }],
      ["arrow", table],
    ]) {
      const chunks = [];
      for await (const chunk of render(format, rows, {})) chunks.push(chunk);
      writeFileSync(join(folder, format), Buffer.concat(chunks));
    }
    const same = `${make}
plain = lambda t: t.set_column(3, "key", t["key"].cast(pa.string()))
print(json.dumps([plain(t).equals(plain(table)) for t in (pq.read_table(input + "/parquet"), feather.read_table(input + "/arrow"))]))`;
    expect(python(same, folder)).toEqual([true, true]);
  },
);

longTest("every public file loads, or is refused for its true cause", async (context) => {
  const library = await libraryOn();
  for (const folder of ["csv", "vintages/co2-mm-mlo"].map((path) => publicData(context, path))) {
    for (const name of readdirSync(folder)) {
      const [header, ...lines] = readFileSync(join(folder, name), "utf8")
        .trim()
        .split(/\r?\n/)
        .map((line) => line.split(","));
      const loading = importFile(library, name, join(folder, name));
      if (lines[0]?.length > header.length)
        await fails(loading, "E_INVALID_ARGUMENT", "Line 2 has 7 fields, but the header has 6");
      else {
        const expected = (text) =>
          /^\d{4}-/.test(text)
            ? Date.parse(`${text.replace(" ", "T")}${text.includes(":") ? "Z" : ""}`)
            : /^[a-z]/i.test(text)
              ? text
              : Number(text);
        const actual = (value) => (typeof value === "string" ? value : Number(value));
        await loading;
        expect((await rowsOf(library, name)).map((row) => Object.values(row).map(actual))).toEqual(
          lines.map((line) => line.map(expected)),
        );
      }
    }
  }
});

describe("fuzzing", () => {
  const PIECES = [
    ..."0123456789,.-+/: 'eETZ()%$€\u2212\u00a0",
    "2024",
    "12",
    "000",
    "Jan",
    "mai",
    "PM",
    "UTC",
    "inf",
    "nan",
    "年",
  ];
  const soup = fc.array(fc.constantFrom(...PIECES), { maxLength: 14 }).map((pieces) => pieces.join(""));

  test("the parsers take any text, of any length", () => {
    const property = fc.property(soup, fc.constantFrom(1, 1, 1, 5, 30, 20_000), (part, times) => {
      const text = part.repeat(times);
      for (const mark of [".", ","])
        expect(Number.isNaN(Number(parseNumeral(text, mark)?.plain ?? 0))).toBe(/^[+\u2212-]?nan$/.test(text));
      const moment = parseMoment(text, true);
      if (moment) expect(Math.abs(wallMsOf(moment, "dmy", 1950) % 1000) || 0).toBe(0);
    });
    fc.assert(property, { seed: 1, numRuns: sized(2000, 5000) });
  });

  test("numbers and times that a locale prints are read back", () => {
    const locales = fc.constantFrom(
      "en-US",
      "en-GB",
      "en-IN",
      "de-DE",
      "de-CH",
      "fr-FR",
      "es-ES",
      "it-IT",
      "pt-BR",
      "nl-NL",
      "sv-SE",
    );
    const seconds = fc.integer({ min: -2e9, max: 4e9 });
    const property = fc.property(
      locales,
      seconds,
      fc.constantFrom("numeric", "short", "long"),
      (locale, count, month) => {
        const mark = (0.5).toLocaleString(locale)[1];
        expect(Number(parseNumeral((count / 100).toLocaleString(locale), mark).plain)).toBe(count / 100);
        const date = new Date(count * 1000);
        const text = `${date.toLocaleDateString(locale, { timeZone: "UTC", year: "numeric", month, day: "numeric" })} ${date.toLocaleTimeString(locale, { timeZone: "UTC" })}`;
        expect([text, wallMsOf(parseMoment(text), locale === "en-US" ? "mdy" : "dmy", 0)]).toEqual([
          text,
          count * 1000,
        ]);
      },
    );
    fc.assert(property, { seed: 2, numRuns: sized(600, 1500) });
  });

  test("a damaged file is read or refused, and never a crash", async () => {
    const parquet = [];
    const table = new Table(tableFromArrays({ a: Int32Array.of(1, 2, 3), b: ["x", "y", "x"] }));
    for await (const chunk of render("parquet", table, {})) parquet.push(chunk);
    const files = [...Object.values(VARIANTS), tableToIPC(table, "file"), tableToIPC(table), Buffer.concat(parquet)];
    const edits = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(255), fc.constantFrom(10, 13, 34, 44))), {
      minLength: 1,
      maxLength: 3,
    });
    const property = fc.asyncProperty(
      fc.oneof({ arbitrary: fc.constantFrom(...files), weight: 6 }, fc.constantFrom(...files.slice(-3))),
      edits,
      async (file, changes) => {
        const content = Buffer.from(file);
        for (const [at, value] of changes) content[at % content.length] = value;
        const code = await read(content).then(
          () => "read",
          (error) => error.code,
        );
        expect(["read", "E_INVALID_ARGUMENT", "E_SCHEMA", "E_LIMIT"]).toContain(code);
      },
    );
    await fc.assert(property, { seed: 3, numRuns: sized(150, 800) });
  });
});

test.for([
  ["Date,Close,Volume\n,USD,shares\n", "2024-01-02,1.5,100\n", 2, "Date,Close,Volume"],
  ["Price,Close,Volume\nTicker,AAPL,AAPL\nDate,,\n", "2024-01-02,1.5,100\n", 3, "Date,Close,Volume"],
  ["a,b\nx,y\nu,v\n", "1,2\n", 3, "a,b"],
  ["Scales,\nname,weight\n,kg\n", "x,71\n", 3, "name,weight"],
  ["t\nsec\n", "1.5\n", 2, "t"],
])("the header %j gets the same advice above any number of rows", async ([header, row, skip, names]) => {
  for (const rows of [1, 2, 9])
    await fails(read(header + row.repeat(rows)), "E_SCHEMA", new RegExp(`\`skip\` ${skip} \`names\` ${names}$`));
  expect(await read(header + row, { skip, names: names.split(",") })).toContain(`\n${names}\n${row}`);
});

test.for(["item,size\nshirt,XL\nshoe,41\n", "item,size,n\nshirt,XL,1\nshoe,9.5,2\n", "ticker,px\nAAPL,NA\n7203,1.5\n"])(
  "the first row of %j is no part of its header",
  async (content) => {
    expect(await read(content)).toContain(`\n${content.replace("NA", "")}`);
  },
);
