import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { read, zipOf } from "../support/files.ts";
import { fails, upTo } from "../support/helpers.ts";

const CSV = "a,b\n1,x\n";
const TABLE = `Int64 Utf8\n${CSV}`;

describe("a zip archive", () => {
  test("gives its one file, whatever a system has put beside it", async () => {
    const litter = { "__MACOSX/data/._a.csv": "x", "data/.DS_Store": "x" };
    expect(await read(await zipOf({ ...litter, "data/a.csv": CSV }))).toBe(TABLE);
    expect(await read(await zipOf({ "a.csv.gz": gzipSync(CSV) }, { level: 0, zip64: true }))).toBe(TABLE);
  });

  test("of several files needs a choice, and lists them", async () => {
    const zip = await zipOf({ "eod/ä.csv": CSV, "notes.txt": "x" });
    await fails(read(zip), "E_INVALID_ARGUMENT", '"eod/ä.csv"', '"notes.txt"', "`member`");
    for (const member of ["eod/ä.csv", "ä.csv"]) expect(await read(zip, { member })).toBe(TABLE);
    await fails(read(zip, { member: "b" }), "E_INVALID_ARGUMENT", "no file");
    await fails(read(CSV, { member: "b" }), "E_INVALID_ARGUMENT", "no zip");
  });

  test("that is damaged, cut short, locked or nested is refused for that", async () => {
    const zip = await zipOf({ "a.csv": CSV }, { level: 0 });
    await fails(
      read(Buffer.from(zip.toString("latin1").replace("1,x", "2,x"), "latin1")),
      "E_INVALID_ARGUMENT",
      "damaged",
    );
    await fails(read(zip.subarray(0, -30)), "E_INVALID_ARGUMENT", "cut short");
    await fails(read(await zipOf({ "a.csv": CSV }, { password: "p" })), "E_INVALID_ARGUMENT", "password");
    await fails(read(await zipOf({ "a.zip": zip })), "E_INVALID_ARGUMENT", "within another");
    await fails(read(await zipOf({})), "E_INVALID_ARGUMENT", "without a file");
  });

  test("that expands past the size that it states is refused", async () => {
    const zip = await zipOf({ "a.csv": `a\n${"1\n".repeat(500_000)}` }, { zip64: false });
    zip.writeUInt32LE(100, zip.indexOf("PK\x01\x02") + 24);
    await fails(read(zip), "E_INVALID_ARGUMENT", "damaged");
  });
});

/** A cell is a string, a number, a boolean, or `[value, style or type]`. Style 1 is a date, 2 has a time, 3 is a time alone, and 4 and 5 are durations. */
function workbook(sheets, properties = "") {
  const strings = [];
  function cellOf(cell, at, row) {
    const [value, kind] = Array.isArray(cell)
      ? cell
      : typeof cell === "string"
        ? [strings.push(cell) - 1, "s"]
        : [Number(cell), typeof cell === "boolean" ? "b" : "n"];
    return cell === null
      ? ""
      : `<c r="${"ABCDEFG"[at]}${row + 1}" ${typeof kind === "number" ? "s" : "t"}="${kind}"><v>${value}</v></c>`;
  }
  const names = Object.keys(sheets);
  const rowOf = (cells, row) => `<row r="${row + 1}">${cells.map((cell, at) => cellOf(cell, at, row)).join("")}</row>`;
  const relation = (type, id, target) =>
    `<Relationship Id="${id}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/${type}" Target="${target}"/>`;
  const parts = Object.fromEntries(
    names.map((name, n) => [
      `xl/worksheets/sheet${n}.xml`,
      `<worksheet><sheetData>${sheets[name].map(rowOf).join("")}</sheetData></worksheet>`,
    ]),
  );
  return zipOf({
    ...parts,
    "xl/workbook.xml": `<workbook xmlns:r="r"><workbookPr ${properties}/><sheets>${names.map((name, n) => `<sheet name="${name}" sheetId="${n + 1}" r:id="r${n}"/>`).join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${names.map((_, n) => relation("worksheet", `r${n}`, `worksheets/sheet${n}.xml`)).join("")}${relation("styles", "s", "styles.xml")}${relation("sharedStrings", "t", "sharedStrings.xml")}</Relationships>`,
    "xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[h]:mm"/></numFmts><cellXfs>${[0, 14, 22, 21, 46, 164].map((id) => `<xf numFmtId="${id}"/>`).join("")}</cellXfs></styleSheet>`,
    "xl/sharedStrings.xml": `<sst>${strings.map((text) => `<si><t xml:space="preserve">${text}</t></si>`).join("")}</sst>`,
  });
}

describe("a workbook", () => {
  test("keeps its cells' types, below a title", async () => {
    const rows = [
      ["Preise, März"],
      [],
      ["Tag", "PLZ", "Preis", "Menge", "ok", "Ort"],
      [[45293, 1], "80331", ["1.2339999999999999", "n"], 5, true, ' Zürich, "CH"\n'],
      [[45294, 1], "10115", ["#N/A", "e"], null, false, "1,5"],
    ];
    expect(await read(await workbook({ Blatt: rows, Leer: [] }))).toBe(
      'Date32 Utf8 Float64 Int64 Bool Utf8\nTag,PLZ,Preis,Menge,ok,Ort\n2024-01-02,80331,1.234,5,true," Zürich, ""CH""\n"\n2024-01-03,10115,,,false,"1,5"\n',
    );
  });

  test("of many rows keeps each text with its row, across empty stretches and beside a shorter sheet", async () => {
    const rows = upTo(13_000).map((n) => (n > 3000 && n < 8500 ? [] : [n, `text ${n % 777}`]));
    const book = await workbook({ short: [["a"], ["b"]], long: [["n", "t"], ...rows] });
    const lines = rows.filter((cells) => cells.length > 0).map((cells) => `${cells.join()}\n`);
    expect(await read(book, { sheet: "long" })).toBe(`Int64 Utf8\nn,t\n${lines.join("")}`);
    await fails(read(book, { sheet: "long", types: { t: "int" }, skip: 0 }), "E_SCHEMA", "line 2,");
  });

  test.for([60_000, 1001])("gives times that are %i ms apart to the millisecond", async (step) => {
    const times = upTo(500).map((n) => Date.UTC(2024, 0, 2) + n * step);
    const rows = times.map((ms) => [[(ms / 864e5 + 25_569).toPrecision(15), 2], 1]);
    const text = await read(await workbook({ s: [["ts", "v"], ...rows] }));
    expect(text.match(/^2[^,]*/gm).map((iso) => Date.parse(`${iso}Z`))).toEqual(times);
  });

  test("reads days counted from 1904, ISO cells, and a time in a column of its own", async () => {
    const old = await workbook(
      {
        s: [
          ["d", "v"],
          [[43831, 1], 1],
        ],
      },
      'date1904="1"',
    );
    expect(await read(old)).toContain("2024-01-02,1");
    expect(
      await read(
        await workbook({
          s: [
            ["d", "v"],
            [["2024-01-02T09:30:00", "d"], 1],
          ],
        }),
      ),
    ).toContain("2024-01-02T09:30:00,1");
    const apart = await workbook({
      s: [
        ["d", "t"],
        [
          [45293, 1],
          [0.395833333333333, 3],
        ],
      ],
    });
    expect(await read(apart, { time: { ts: ["d", "t"] } })).toContain("\n2024-01-02T09:30:00\n");
  });

  test("of several sheets needs a choice, and lists them", async () => {
    const book = await workbook({
      Notes: [["x"]],
      Data: [
        ["a", "b"],
        [1, "x"],
      ],
    });
    await fails(read(book), "E_INVALID_ARGUMENT", '"Notes"', '"Data"', "`sheet`");
    await fails(read(book, { sheet: "data" }), "E_INVALID_ARGUMENT", '"Data"');
    expect(await read(await zipOf({ "book.xlsx": book }), { sheet: "Data" })).toBe(TABLE);
  });

  test("with an error among its numbers is refused", async () => {
    const rows = [
      ["v", "w"],
      [1.5, 1],
      [["#DIV/0!", "e"], 1],
      [2.5, 1],
    ];
    await fails(read(await workbook({ s: rows })), "E_SCHEMA", "line 3", "#DIV/0!");
  });
});

test("a duration in a workbook is text with all its hours, and no date", async () => {
  const rows = [0.0625, 1.0625, 100.5, -0.5].map((days) => [
    [45352, 1],
    [days, 4],
    [days, 5],
  ]);
  const lines = ["01:30:00", "25:30:00", "2412:00:00", "-12:00:00"].map((text) => `2024-03-01,${text},${text}\n`);
  expect(await read(await workbook({ S: [["day", "a", "b"], ...rows] }))).toBe(
    `Date32 Utf8 Utf8\nday,a,b\n${lines.join("")}`,
  );
});

/** Of a sheet with one column, `v`. */
const columnOf = async (cells, options, properties) =>
  (await read(await workbook({ s: [["n", "v"], ...cells.map((cell) => [1, cell])] }, properties), options))
    .trimEnd()
    .replace(/^Int64 (.*)\nn,v\n1,/, "$1: ")
    .replaceAll("\n1,", "|");

test.for([
  [[1.234, "1.200", "2,5"], {}, "Float64: 1.234|1200|2.5"],
  [[1.234, "1,200", "2.5"], {}, "Float64: 1.234|1200|2.5"],
  [[1.234, "1.200"], { decimal: "," }, "Float64: 1.234|1200"],
  [[1.234, 2.5], { decimal: "," }, "Float64: 1.234|2.5"],
  [[7, "1.200"], { types: { v: "text" } }, "Utf8: 7|1.200"],
])("the cells %j with %j are %s", async ([cells, options, expected]) => {
  expect(await columnOf(cells, options)).toBe(expected);
});

test.for([[7, "1.200"], [7.5, "1,200"], [7.5, "1.200 €"], ["1.200"]])("nothing settles the text in %j", (cells) =>
  fails(columnOf(cells, { types: { v: "float" } }), "E_SCHEMA", "ambiguous", "`decimal`"),
);

test.for([
  ["a\r\nb\rc", '"a\nb\nc"'],
  ["a&#13;&#10;b_x000D_c", '"a\r\nb\rc"'],
  ["a<![CDATA[ <b> &amp; ]]>c<!-- x -->d", "a <b> &amp; cd"],
  ["&#x1F600;&#128512;&#20013;&amp;#128512;", "😀😀中&#128512;"],
  ["'=1", "'=1"],
])("the XML %j is the text %j", async ([xml, text]) => {
  expect(await columnOf([xml])).toBe(`Utf8: ${text}`);
});

test.for(["", 'date1904="false"', 'date1904="1"', 'date1904="true"'])(
  "with %j, clocks and days are as shown",
  async (epoch) => {
    const shown = (style, days, options) =>
      columnOf(
        days.map((each) => [each, style]),
        options,
        epoch,
      );
    for (const style of [3, 4, 5])
      expect(await shown(style, [0, 0.395833333333333, 1, 1.0625, -0.0625])).toBe(
        "Utf8: 00:00:00|09:30:00|24:00:00|25:30:00|-01:30:00",
      );
    const is1904 = /"(1|true)"/.test(epoch);
    expect(await shown(1, [is1904 ? 0 : -1, 1, 45293])).toBe(
      is1904 ? "Date32: 1904-01-01|1904-01-02|2028-01-03" : "Date32: 1899-12-29|1900-01-01|2024-01-02",
    );
    expect(await shown(0, [45293], { types: { v: "excel-date" } })).toBe(
      `Date32: ${is1904 ? "2028-01-03" : "2024-01-02"}`,
    );
  },
);

test("a formula whose value was not saved is its text, and not null", async () => {
  const book = await zipOf({
    "xl/workbook.xml": '<workbook xmlns:r="r"><sheets><sheet name="s" sheetId="1" r:id="r"/></sheets></workbook>',
    "xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="r" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet" Target="worksheets/s.xml"/></Relationships>`,
    "xl/worksheets/s.xml": `<worksheet><sheetData><row><c t="str"><v>a</v></c><c t="str"><v>b</v></c></row><row><c><f>1+1</f><v>2</v></c><c><f>A2*2</f><v /></c></row></sheetData></worksheet>`,
  });
  expect(await read(book)).toBe("Int64 Utf8\na,b\n2,=A2*2\n");
});

test("a header of two rows is noticed above a single row, below a title too", async () => {
  const sheet = await workbook({ s: [["Readings"], ["n", "mass", "speed"], ["no.", "kg", "m/s"], [1, 2.5, 3]] });
  await fails(read(sheet), "E_SCHEMA", "`skip` 3 `names` n,mass,speed");
});
