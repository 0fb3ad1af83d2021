// Whatever happens to a stored object, a read gives the same answer as before or E_CORRUPT.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Dictionary, Float64, Int32, Int64, Utf8 } from "apache-arrow";
import { backend, compact, FirnError, open, sweep, toRows, verify } from "firndb";
import { expect, test } from "vitest";
import { fails, INDEX, libraryOn, tableOf, upTo } from "../../support/helpers.ts";
import { newFolder, PYTHON, python, sized } from "../../support/places.ts";
import { intercept, keysOf, kindOf } from "../../support/spy.ts";

const rows = (start, count) =>
  tableOf({
    ts: [new Int64(), upTo(count, start).map(BigInt)],
    noise: [new Float64(), upTo(count, start).map(Math.sin)],
    v: [new Float64(), upTo(count, start).map((n) => (n % 7 === 0 ? null : n % 3))],
    tag: [new Dictionary(new Utf8(), new Int32()), upTo(count, start).map((n) => `tag ${n % 5}`)],
  });

/** Every kind of object, with a segment that is large enough to be compressed and read in ranges. */
async function everyKind(shared, encoding) {
  const library = await libraryOn(shared, {
    rowsPerSegment: 5000,
    compression: "zstd",
    encoding,
    tuning: { pageFanOut: 2, mergeFanIn: 3 },
  });
  await library.write("other", rows(0, 1));
  await library.write("s", rows(0, 10_002), { ...INDEX, metadata: { n: 1 } });
  await library.createSnapshot("snap");
  for (const start of [20_000, 20_001]) await library.append("s", rows(start, 1));
  await compact(library);
  await sweep(library, { graceMs: 0 });
  await library.deleteVersions("s", [1]);
  await library.stage("s", rows(30_000, 2), INDEX);
  await library.stage("s", rows(40_000, 5001), INDEX);
  return library;
}

const digest = ({ version, metadata, table }) =>
  JSON.stringify(
    [
      version,
      metadata,
      table.numRows,
      toRows(table.slice(-3)),
      ...table.batches.map((batch) =>
        batch.data.children.map(({ values }) =>
          Buffer.from(values.buffer, values.byteOffset, values.byteLength).toString("latin1"),
        ),
      ),
    ],
    (_, value) => (typeof value === "bigint" ? String(value) : value),
  );

const READS = [
  (library) => library.read("s").then(digest),
  (library) => library.read("s", { asOf: 0, columns: ["v", "tag"] }).then(digest),
  (library) => library.tail("s", 3, { asOf: { snapshot: "snap" } }).then(digest),
  (library) => library.read("s", { includeStaged: true, range: { from: 20_000 } }).then(digest),
  (library) => library.listVersions("s").then(JSON.stringify),
  (library) => library.listSymbols().then(JSON.stringify),
  (library) => library.listSnapshots().then(JSON.stringify),
  // It takes the whole log to say what became of a deleted version.
  (library) =>
    library.read("s", { asOf: 1 }).catch((error) => (error.code === "E_NO_SUCH_VERSION" ? error.message : error)),
];

async function answers(shared) {
  const attempt = (read) =>
    open(shared)
      .then((store) => store.library("lib"))
      .then(read)
      .catch((error) => error);
  return Promise.all(READS.map(attempt));
}

test.for(sized(["packed"], ["plain", "packed"]))(
  "a flipped bit, a cut, a removal or an exchange never gives another value: %s",
  async (encoding) => {
    const shared = backend("memory:");
    await everyKind(shared, encoding);
    const expected = await answers(shared);
    expect(expected.filter((answer) => typeof answer !== "string")).toEqual([]);
    const keys = (await keysOf(shared)).filter((key) => kindOf(key) !== "queue");
    const stored = new Map(await Promise.all(keys.map(async (key) => [key, (await shared.get(key)).bytes])));
    let noticed = 0;

    for (const [key, bytes] of stored) {
      const flip = (share) =>
        bytes.with(Math.floor((bytes.length - 1) * share), bytes[Math.floor((bytes.length - 1) * share)] ^ 16);
      const relatives = keys.filter((other) => other !== key && kindOf(other) === kindOf(key)).slice(0, 2);
      // A removed config, snapshot or chunk cannot be told from one that never was.
      const removable =
        !["config", "snapshot"].includes(kindOf(key)) && !(kindOf(key) === "append" && !key.includes("."));
      const harms = [
        ...[0, 0.02, 0.3, 0.5, 0.8, 0.99, 1].map(flip),
        ...[0, 7, bytes.length >> 1, bytes.length - 1].map((length) => bytes.subarray(0, length)),
        Buffer.concat([bytes, Buffer.alloc(8)]),
        ...[...relatives, keys.at(keys.indexOf(key) - 1)].map((other) => stored.get(other)),
        ...(removable ? [undefined] : []),
      ];
      for (const harmed of harms) {
        await (harmed ? shared.put(key, harmed) : shared.delete([key]));
        const before = noticed;
        for (const [at, answer] of (await answers(shared)).entries()) {
          // A listing cannot show a ref that is not there.
          if (answer === expected[at] || (!harmed && kindOf(key) === "ref" && at === 5)) continue;
          expect(
            answer instanceof FirnError && answer.code,
            `read ${at} after harm ${harms.indexOf(harmed)} to ${key}`,
          ).toBe("E_CORRUPT");
          noticed++;
        }
        if (noticed > before && kindOf(key) !== "config" && harms.indexOf(harmed) % 4 === 3)
          expect((await verify(await libraryOn(shared))).problems.map((problem) => problem.key)).toContain(key);
      }
      await shared.put(key, bytes);
    }
    expect(noticed).toBeGreaterThan(500);
  },
);

test("another library's config is noticed", async () => {
  const shared = backend("memory:");
  await (await libraryOn(shared)).write("s", [{ v: 1 }]);
  await (await open(shared)).createLibrary("other");
  await shared.put("default/lib/config", (await shared.get("default/other/config")).bytes);
  await fails(libraryOn(shared), "E_CORRUPT", "another library");
});

test("a correction that meets a damaged segment names it, and publishes nothing", async () => {
  const shared = backend("memory:");
  const library = await libraryOn(shared);
  await library.write("s", rows(0, 9), INDEX);
  const [key] = await keysOf(shared, "data");
  await shared.put(key, (await shared.get(key)).bytes.reverse());
  await fails(library.update("s", rows(3, 1)), "E_CORRUPT", '"s"', key.split("/").at(-1), "checksum");
  expect(await library.listVersions("s")).toHaveLength(1);
});

test.skipIf(!PYTHON)("pyarrow opens every object that is ever stored, and a folder holds nothing else", async () => {
  const [folder, written] = [newFolder(), []];
  const keeping = intercept(backend(folder), ({ verb, args }, proceed) => {
    if (verb === "put") written.push([args[0], Buffer.from(args[1]).toString("base64")]);
    return proceed();
  });
  await everyKind(keeping, "packed");
  const script = `
import base64
def kind(key, content):
    file = pa.ipc.open_file(base64.b64decode(content))
    file.read_all().validate(full=True)
    return (file.metadata or {}).get(b"firn.kind", b"segment").decode()
print(json.dumps(sorted({kind(*each) for each in input})))`;
  expect(python(script, written)).toEqual([
    "assigner",
    "bucket",
    "chunk",
    "config",
    "index page",
    "note",
    "probe",
    "ref",
    "segment",
    "snapshot",
    "version key",
  ]);
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files.map((entry) => join(entry.parentPath, entry.name).slice(folder.length + 1)).sort()).toEqual(
    await keysOf(keeping),
  );
});
