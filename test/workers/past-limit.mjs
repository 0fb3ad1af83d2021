// Goes just past each limit, and prints what came of it. Its test caps this process's memory and time.
import { TextReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js";
import { Binary, Field, makeData, RecordBatch, Schema, Struct } from "apache-arrow";
import { backend, col, LIMITS, open } from "firndb";
import { openFile } from "firndb/files";
import { ByteWriter, ParquetWriter } from "hyparquet-writer";

const upTo = (count) => Array.from({ length: count }, (_, n) => n);
const nested = (depth) => upTo(depth).reduce((inner) => [inner], 1);
const ROW = [{ v: 1 }];
const shared = backend("memory:");
const store = await open(shared);
const library = await store.createLibrary("lib", { compression: "zstd", encoding: "plain" });

/** The listing shows copies of the one chunk that there is. */
async function withChunks(count, call) {
  await library.stage("chunks", ROW);
  async function* list(prefix, options) {
    for await (const { key, size } of shared.list(prefix, options))
      for (const n of upTo(prefix.includes("/append/") ? count : 1))
        yield { key: n ? key.slice(0, -8) + String(n).padStart(8, "0") : key, size };
  }
  const many = await open({ get: shared.get.bind(shared), put: shared.put.bind(shared), delete() {}, list });
  return call(await many.library("lib"));
}

/** A small Arrow file that says that its one buffer is this long. */
async function claiming(length) {
  await library.write("bomb", { v: new Float64Array(12_345) });
  const bytes = Buffer.from((await shared.get((await library.plan("bomb")).segments[0].key)).bytes);
  bytes.writeBigInt64LE(BigInt(length), bytes.indexOf(Buffer.from(BigInt64Array.of(12_345n * 8n).buffer)));
  return bytes;
}

/** Its pages are never touched, so it takes no memory. */
function hugeColumn(length) {
  const fields = [new Field("v", new Binary(), true)];
  const child = { ...makeData({ type: new Binary(), length: 1 }), length: 1, values: new Uint8Array(length) };
  const type = { ...child.type, typeId: 19 };
  Object.assign(child, { type, valueOffsets: BigInt64Array.of(0n, BigInt(length)), nullCount: 0 });
  const batch = new RecordBatch(new Schema(fields), makeData({ type: new Struct(fields), length: 0 }));
  return Object.assign(batch, {
    schema: { fields: [{ name: "v", type, nullable: true }] },
    data: { length: 1, children: [child] },
  });
}

/** A small archive whose directory says that its one file is this long. */
async function zipClaiming(name, uncompressedSize) {
  const writer = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false });
  await writer.add(name, new TextReader("x"), {
    passThrough: true,
    compressionMethod: 8,
    uncompressedSize,
    signature: 0,
  });
  return writer.close();
}

/** A Parquet file of one value, with other sizes in its footer. */
function parquetClaiming(sizes) {
  const writer = new ByteWriter();
  const file = new ParquetWriter({
    writer,
    schema: [
      { name: "root", num_children: 1 },
      { name: "v", type: "INT32", repetition_type: "REQUIRED" },
    ],
  });
  file.write({ columnData: [{ name: "v", data: [1] }] });
  Object.assign(file.row_groups[0].columns[0].meta_data, sizes);
  file.finish();
  return new Uint8Array(writer.getBuffer());
}

const TRIES = {
  nameBytes: (over) => [
    () => library.write("x".repeat(over), ROW),
    () => library.createSnapshot("x".repeat(over)),
    () => open(shared, { author: "x".repeat(over) }),
    () => library.write("s", ROW, { once: { writer: "x".repeat(over), sequence: 1 } }),
  ],
  libraryNameBytes: (over) => [
    () => store.createLibrary("x".repeat(over)),
    () => open(shared, { application: "x".repeat(over) }),
  ],
  metadataBytes: (over) => [
    () => library.write("s", ROW, { metadata: "x".repeat(over - 2) }),
    () => library.createSnapshot("s", { metadata: Array(over >> 1).fill(0) }),
  ],
  messageBytes: (over) => [() => library.write("s", ROW, { message: "x".repeat(over) })],
  columns: (over) => [
    () => library.write("s", Object.fromEntries(upTo(over).map((n) => [`c${n}`, [1]]))),
    () => library.write("s", [Object.fromEntries(upTo(over).map((n) => [`c${n}`, 1]))]),
    () =>
      library.write(
        "s",
        upTo(over).map((n) => ({ [`c${n}`]: 1 })),
      ),
    () =>
      library.write(
        "s",
        upTo(over - 1).map((n) => ({ v: { [`c${n}`]: 1 } })),
      ),
    () => openFile(Buffer.from(`${upTo(over).map((n) => `c${n}`)}\n${upTo(over)}\n`)),
  ],
  nestingDepth: (over) => [
    () => library.write("s", [{ v: nested(over) }]),
    () => library.writeMetadata("s", nested(over)),
    () => upTo(over).reduce((filter) => filter.not(), col("v").isNull()),
  ],
  expressionTerms: (over) => [
    () => upTo(over - 1).reduce((expression) => expression.neg(), col("v")),
    async () => {
      const twice = (n) => [`v${n}`, col(n ? `v${n - 1}` : "v").add(col(n ? `v${n - 1}` : "v"))];
      await library.write("doubling", ROW);
      await library.read("doubling", { compute: Object.fromEntries(upTo(60).map(twice)) });
    },
  ],
  emptyBars: (over) => [
    async () => {
      await library.write("gap", { ts: [new Date(0), new Date(over + 1)] }, { index: "ts" });
      await library.aggregate("gap", { every: "1ms", empty: "keep", values: {} });
    },
  ],
  keyedRows: (over) => [() => library.upsert("keyed", { v: new Int32Array(over) }, { on: ["v"], create: true })],
  heldKeys: (over) => [
    () => library.write("held", { v: new Int32Array(over).map((_, row) => row) }, { rules: { key: ["v"] } }),
  ],
  rules: (over) => [() => library.write("s", ROW, { rules: { notNull: upTo(over).map(String) } })],
  checkBytes: (over) => [() => library.write("s", ROW, { rules: { checks: { long: "v > 0".padEnd(over) } } })],
  stagedChunks: (over) => [
    () => withChunks(over, (many) => many.finalize("chunks")),
    () => withChunks(over, (many) => many.read("chunks", { includeStaged: true })),
  ],
  transactionSymbols: (over) => [
    () =>
      library.writeBatch(
        upTo(over).map((n) => ({ symbol: `s${n}`, data: ROW })),
        { atomic: true },
      ),
  ],
  inputBytes: (over) => [async () => library.write("s", await claiming(over))],
  columnBytes: (over) => [
    () => library.write("s", hugeColumn(over)),
    () =>
      library.write(
        "s",
        [{ v: "x".repeat(2 ** 28) }].flatMap((row) => Array(over / 2 ** 28).fill(row)),
      ),
  ],
  zipMemberBytes: (over) => [async () => openFile(await zipClaiming("a.csv", over))],
  workbookBytes: (over) => [async () => openFile(await zipClaiming("xl/workbook.xml", over))],
  sheetCells: (over) => [
    async () => {
      const writer = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false });
      await writer.add("xl/workbook.xml", new TextReader("<workbook/>"));
      await writer.add(
        "xl/worksheets/a.xml",
        new TextReader(`<sheetData><row><c r="XFD${Math.ceil(over / 16_384)}"><v>1</v></c></row></sheetData>`),
      );
      return openFile(await writer.close());
    },
  ],
  parquetChunkBytes: (over) => [() => openFile(parquetClaiming({ total_compressed_size: BigInt(over) }))],
  parquetValueBytes: (over) => [() => openFile(parquetClaiming({ total_uncompressed_size: BigInt(over) }))],
  rowCharacters: (over) => [
    () => openFile(Buffer.from(`a,b\n1,${"x".repeat(over)}\n`)),
    () => openFile(Buffer.from(`{"a":"${"x".repeat(over)}"}\n{"a":""}\n`)),
  ],
};

const outcomes = {};
for (const [limit, triesOf] of Object.entries(TRIES)) {
  outcomes[limit] = [];
  for (const attempt of triesOf(LIMITS[limit] + 1)) {
    const [{ reason }] = await Promise.allSettled([(async () => attempt())()]);
    outcomes[limit].push(reason?.code === "E_LIMIT" ? reason.code : String(reason?.message));
  }
}
console.log(JSON.stringify(outcomes));
