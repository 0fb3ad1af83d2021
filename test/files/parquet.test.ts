// Parquet in and out. pyarrow's reading is the right answer.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DateMillisecond, Field, List, Null, Schema, tableToIPC, Utf8View } from "apache-arrow";
import { toRows } from "firndb";
import { importFile } from "firndb/files";
import { describe, expect, test } from "vitest";
import { render } from "../../packages/cli/src/output/formats.ts";
import { encodeFile, readFooter } from "../../packages/files/src/parquet/footer.ts";
import { fails, libraryOn } from "../support/helpers.ts";
import { longTest, newFolder, PYTHON, publicData, python, sized } from "../support/places.ts";

/** By values, since a dictionary's indices, a list's name for its items, and NaN all make `equals` too strict. */
const SAME = `
import pyarrow.parquet as pq
def bare(kind):
    if pa.types.is_dictionary(kind): return bare(kind.value_type)
    if pa.types.is_timestamp(kind): return pa.timestamp("ns" if kind.unit == "ns" else "us", kind.tz)
    return kind
def values(table):
    return [(name, repr(column.cast(bare(column.type)).to_pylist())) for name, column in zip(table.column_names, table.columns)]
def arrow(path):
    return pa.ipc.open_stream(open(path, "rb").read()).read_all()
`;

async function saved(library, path) {
  writeFileSync(path, tableToIPC((await library.read("s")).table));
  return path;
}

test("a slice of a table, or none of its rows, goes out as Parquet and comes back", async () => {
  const library = await libraryOn();
  const types = {
    day: new DateMillisecond(),
    text: new Utf8View(),
    nothing: new List(new Field("item", new Null(), true)),
  };
  const schema = new Schema(Object.entries(types).map(([name, type]) => new Field(name, type, true)));
  const rows = [1, 2, 3].map((n) => ({
    day: new Date(Date.UTC(2024, 0, n)),
    text: `${n}`.repeat(20),
    nothing: [null],
  }));
  await library.write("s", rows, { schema });
  const { table } = await library.read("s");
  await importFile(library, "some", render("parquet", table.slice(1), {}));
  expect(toRows((await library.read("some")).table)).toEqual(toRows(table).slice(1));
  await importFile(library, "none", render("parquet", { schema, batches: [] }, {}));
  expect((await library.read("none")).table.schema.names).toEqual(schema.names);
});

describe.skipIf(!PYTHON)("Parquet", () => {
  longTest("each of Apache's test files is what pyarrow reads, or is refused for its true cause", async (context) => {
    const [folder, scratch, library] = [publicData(context, "parquet-testing"), newFolder(), await libraryOn()];
    const REFUSED = {
      "datapage_v1-corrupt-checksum.parquet": ["E_INVALID_ARGUMENT", "checksum"],
      "rle-dict-uncompressed-corrupt-checksum.parquet": ["E_INVALID_ARGUMENT", "checksum"],
      "large_string_map.brotli.parquet": ["E_LIMIT", "average value"],
      "uniform_encryption.parquet.encrypted": ["E_INVALID_ARGUMENT", "encrypted"],
    };
    const cases = [];
    for (const name of readdirSync(folder)) {
      await library.deleteSymbol("s");
      const loading = importFile(library, "s", join(folder, name));
      if (REFUSED[name]) await fails(loading, ...REFUSED[name]);
      else cases.push([name, join(folder, name), await loading.then(() => saved(library, join(scratch, name)))]);
    }
    const script = `${SAME}
def differs(name, original, ours):
    if name == "incorrect_map_schema.parquet":
        return arrow(ours).num_rows != 1
    if name == "int96_from_spark.parquet":
        numbers = lambda table: table.column(0).cast(pa.int64()).to_pylist()[:5]
        return numbers(arrow(ours)) != numbers(pq.read_table(original, coerce_int96_timestamp_unit="us"))
    theirs = pq.read_table(original)
    if arrow(ours).equals(theirs): return False
    return values(arrow(ours).cast(theirs.schema) if name == "map_no_value.parquet" else arrow(ours)) != values(theirs)
print(json.dumps([case[0] for case in input if differs(*case)]))`;
    expect(cases.length).toBeGreaterThan(0);
    expect(python(script, cases)).toEqual([]);
  });

  test("a column that is said to have huge values is refused before any of it is read", async () => {
    const path = join(newFolder(), "small");
    python(`import pyarrow.parquet as pq\npq.write_table(pa.table({"n": [1], "text": ["a"]}), input)\nprint(0)`, path);
    const bytes = readFileSync(path);
    const footer = await readFooter({ size: bytes.length, read: async (at, size) => bytes.subarray(at, at + size) });
    footer.groups[0].columns[1][0].meta.field_6 = 2n ** 30n;
    const claiming = encodeFile(footer, footer.groups[0], []).stream();
    await fails(importFile(await libraryOn(), "s", claiming), "E_LIMIT", 'average value of "text"');
  });

  longTest("a row group that is read a few columns at a time is the same table", async () => {
    const folder = newFolder();
    const make = `import numpy, pyarrow.parquet as pq
table = pa.table({f"c.{n}": numpy.arange(300_000, dtype="float64") + n for n in range(60)})
pq.write_table(table, input, compression="none", use_dictionary=False)
print(0)`;
    python(make, join(folder, "wide"));
    const library = await libraryOn();
    await importFile(library, "s", join(folder, "wide"));
    const { table } = await library.read("s");
    const isRight = (_, n) =>
      table
        .getChild(`c.${n}`)
        .toArray()
        .every((value, row) => value === row + n);
    expect([table.numRows, table.numCols, table.schema.fields.every(isRight)]).toEqual([300_000, 60, true]);
  });

  longTest("whatever is exported, pyarrow and Firn read back equal", async () => {
    const folder = newFolder();
    const make = `
import datetime, decimal, random
rng = random.Random(1)
whole = lambda bits, signed: lambda: rng.choice([0, 2 ** (bits - signed) - 1, -signed * 2 ** (bits - 1), rng.randrange(100)])
floats = lambda: rng.choice([0.5, -0.0, float("nan"), float("inf"), float(rng.randrange(999))])
words = lambda: rng.choice(["", "é", "a longer text than twelve bytes", str(rng.randrange(300))])
raw = lambda: words().encode()
digits = lambda precision: lambda: decimal.Decimal(f"{rng.randrange(1 - 10 ** precision, 10 ** precision)}e-2")
FLAT = [(pa.null(), lambda: None), (pa.bool_(), lambda: rng.random() < 0.5), (pa.float16(), floats), (pa.float32(), floats), (pa.float64(), floats)]
FLAT += [(getattr(pa, f"{'u' * (1 - signed)}int{bits}")(), whole(bits, signed)) for bits in (8, 16, 32, 64) for signed in (0, 1)]
FLAT += [(kind(), words) for kind in (pa.string, pa.large_string, pa.string_view)] + [(kind(), raw) for kind in (pa.binary, pa.large_binary, pa.binary_view)]
FLAT += [(pa.binary(3), lambda: rng.randbytes(3)), (pa.date32(), lambda: rng.randrange(-9999, 99999)), (pa.date64(), lambda: 86400000 * rng.randrange(-9999, 99999))]
FLAT += [(kind(precision, 2), digits(precision)) for kind, precision in [(pa.decimal32, 9), (pa.decimal64, 18), (pa.decimal128, 5), (pa.decimal128, 38), (pa.decimal256, 70)]]
for power, unit in enumerate(["s", "ms", "us", "ns"]):
    FLAT += [(pa.timestamp(unit, zone), lambda power=power: rng.randrange(-10 ** 9, 4 * 10 ** 9) * 1000 ** power + power) for zone in (None, "UTC", "Asia/Tokyo")]
    FLAT += [(pa.duration(unit), lambda: rng.randrange(-10 ** 9, 10 ** 9)), ((pa.time32 if power < 2 else pa.time64)(unit), lambda power=power: rng.randrange(86400 * 1000 ** min(power, 2)) * (1000 if power == 3 else 1))]
maybe = lambda make: lambda: None if rng.random() < 0.2 else make()
several = lambda make, count=None: lambda: [maybe(make)() for _ in range(count or rng.randrange(3))]
WRAPS = [
    lambda kind, make: (pa.list_(kind), several(make)),
    lambda kind, make: (pa.large_list(kind), several(make)),
    lambda kind, make: (pa.list_(kind, 2), several(make, 2)),
    lambda kind, make: (pa.struct([("a", kind), ("b.c", pa.int8())]), lambda: {"a": maybe(make)(), "b.c": 1}),
    lambda kind, make: (pa.map_(pa.string(), kind), lambda: [(str(at), each) for at, each in enumerate(several(make)())]),
]
kinds = FLAT + [(pa.dictionary(index, kind), make) for index in (pa.int8(), pa.uint16()) for kind, make in [(pa.string(), words), (pa.binary(), raw), (pa.int64(), whole(64, 1)), (pa.float64(), lambda: 0.5), (pa.bool_(), lambda: True)] if kind != pa.bool_()]
kinds += [wrap(*FLAT[0]) for wrap in WRAPS]
for _ in range(input["nested"]):
    kinds.append(rng.choice(WRAPS)(*rng.choice(kinds)))
for at, (kind, make) in enumerate(kinds):
    with pa.ipc.new_stream(f"{input['folder']}/{at}", pa.schema([("v", kind)])) as writer:
        for rows in (40, 0, 33):
            array = pa.array([maybe(make)() for _ in range(rows)], kind)
            writer.write_batch(pa.record_batch({"v": array if array.type == kind else array.cast(kind)}))
print(json.dumps([str(kind) for kind, _ in kinds]))`;
    const kinds = python(make, { folder, nested: sized(5, 300) });
    const library = await libraryOn(undefined, { rowsPerSegment: 40 });
    const failures = [];
    const cases = [];
    for (const [at, kind] of kinds.entries()) {
      const path = join(folder, String(at));
      try {
        await library.write("s", readFileSync(path));
        const chunks = [];
        const rows = { schema: (await library.describe("s")).schema, batches: library.scan("s") };
        for await (const chunk of render("parquet", rows, {})) chunks.push(chunk);
        writeFileSync(`${path}.parquet`, Buffer.concat(chunks));
        await library.deleteSymbol("s");
        await importFile(library, "s", `${path}.parquet`);
        cases.push([kind, path, await saved(library, `${path}.back`)]);
      } catch (error) {
        failures.push(`${kind}: ${error.message}`);
      }
    }
    const compare = `${SAME}
def problem(kind, path, back):
    for reader, read in [("pyarrow", lambda: pq.read_table(path + ".parquet")), ("Firn", lambda: arrow(back))]:
        try:
            if repr(read().to_pylist()) != repr(arrow(path).to_pylist()): return f"{kind}: {reader} reads other values, as {read().schema.types[0]}"
        except Exception as error:
            return f"{kind}: {reader}: {error}"
print(json.dumps([found for found in (problem(*case) for case in input) if found]))`;
    expect([...failures, ...python(compare, cases)]).toEqual([]);
  });
});
