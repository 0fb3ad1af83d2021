// The package as users get it: from a tarball and from git, into a project outside the checkout.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { install, run, tarball } from "../support/installed.ts";
import { s3Url } from "../support/minio.ts";
import { ENDPOINT, IS_LONG, newFolder, PYTHON, python, READ_PARQUET } from "../support/places.ts";
import { ROOT } from "../support/tools.ts";

const PROGRAM = `
import { type Commit, FirnError, open, type ReadOptions, toRows } from "firndb";
import { importFile } from "firndb/files";
import { S3Store } from "firndb/s3";

interface Tick { ts: Date; close: number }
const ticks: Tick[] = [{ ts: new Date(0), close: 1.5 }];
const lib = await (await open("./data")).library("x", { create: true, compression: "zstd" });
const commit: Commit = await lib.write("s", ticks, { index: "ts" });
const version: number = (await lib.read("s", { asOf: commit.version })).version;
// @ts-expect-error With staged rows there may be no version.
const staged: number = (await lib.read("s", { includeStaged: true })).version;
let shared = false;
try {
  // @ts-expect-error It needs a client.
  new S3Store({ bucket: "b" });
} catch (error) {
  shared = error instanceof FirnError;
}
export const misspelt = () => [
  // @ts-expect-error
  lib.read("s", { columns: ["close"], asof: 3 }),
  // @ts-expect-error
  lib.tail("s", 1, { columns: ["close"], asof: 3 }),
  // @ts-expect-error
  lib.aggregate("s", { values: {}, asof: 3 }),
  // @ts-expect-error
  lib.readBatch(["s", { symbol: "s", asof: 3 }]),
];
export const generic = async <O extends ReadOptions>(options: O) => (await lib.read("s", options)).table;
export const explicit = async (): Promise<number> => (await lib.read<false>("s", { asOf: 0 })).version;
export const plain = async (): Promise<number> => (await lib.aggregate("s", { values: {} })).version;
const [first] = await lib.readBatch(["s", { symbol: "s", asOf: 0 }]);
export const ofBatch: number = first?.status === "fulfilled" ? first.value.version : 0;
const loaded: Commit = await importFile(lib, "f", new TextEncoder().encode("v\\n1,5\\n"), { delimiter: ";" });
console.log(JSON.stringify([loaded.rows, version, staged, shared, toRows((await lib.tail("s", 1)).table)]));
`;

/** A repository of the files as they are now, committed or not. */
async function repository() {
  const folder = newFolder();
  const files = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: ROOT,
    encoding: "utf8",
  });
  for (const file of files.split("\0").filter((name) => name && existsSync(join(ROOT, name))))
    cpSync(join(ROOT, file), join(folder, file));
  const git = (...args) => run(folder, "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", ...args);
  for (const args of [["init"], ["add", "."], ["commit", "-m", "test"]]) await git(...args);
  return `git+file://${folder}`;
}

const FLIGHTS = join(ROOT, "node_modules/vega-datasets/data/flights-3m.parquet");

const ASKING_FIRN = `
import { col, open, toRows } from "firndb";
const store = await open(process.argv[1]);
const lib = await store.library("packed");
const values = { n: ["delay", "count"], worst: ["delay", "max"], miles: ["distance", "sum"], mean: ["delay", "mean"] };
const results = [
  await lib.read("flights", { where: col("delay").gt(400).and(col("origin").isIn(["ORD", "DFW"])) }),
  await lib.aggregate("flights", { by: ["origin"], values }),
  await lib.aggregate("flights", { every: "1d", values }),
];
const cell = (value) => (typeof value === "string" ? value : Number(value));
console.log(JSON.stringify(results.map(({ table }) => toRows(table).map((row) => Object.values(row).map(cell)))));
await store.close();
`;

const ASKING_PANDAS = `
import pandas as pd
${READ_PARQUET}
flights = read_parquet(input)
values = dict(n=("delay", "count"), worst=("delay", "max"), miles=("distance", "sum"), mean=("delay", "mean"))
results = [
    flights[(flights.delay > 400) & flights.origin.isin(["ORD", "DFW"])],
    flights.groupby("origin").agg(**values).reset_index(),
    flights.groupby(flights.date.dt.floor("D")).agg(**values).reset_index(),
]
cell = lambda value: value.value // 1000 if isinstance(value, pd.Timestamp) else value
print(json.dumps([[list(map(cell, row)) for row in result.itertuples(index=False)] for result in results]))`;

/** Three million real flights go into a packed library on MinIO, and give pandas' answers. */
async function expectFlights(project) {
  const store = s3Url(ENDPOINT, "flights");
  const firn = (...args) => run(project, join(project, "node_modules/.bin/firn"), ...args, "--store", store);
  await firn("library", "create", "packed", "--encoding", "packed");
  await firn("write", "flights", FLIGHTS, "--index", "date", "--library", "packed");
  const answers = JSON.parse(await run(project, process.execPath, "--input-type=module", "-e", ASKING_FIRN, store));
  expect(answers).toHaveLength(3);
  for (const answer of answers) expect(answer.length).toBeGreaterThan(30);
  expect(answers).toEqual(python(ASKING_PANDAS, FLIGHTS));
}

test.for((IS_LONG ? [tarball, repository] : [tarball]).map((make) => [make.name, make]))(
  "installed from a %s, the library and the command work",
  { timeout: 400_000 },
  async ([, make]) => {
    const project = newFolder();
    await install(project, await make());
    expect(
      readdirSync(join(project, "node_modules/firndb")).filter((name) => /^(test|packages|bench)$/.test(name)),
    ).toEqual([]);

    writeFileSync(join(project, "main.ts"), PROGRAM);
    await run(
      project,
      join(ROOT, "node_modules/.bin/tsc"),
      "--strict",
      "--module",
      "nodenext",
      "--target",
      "es2022",
      "--skipLibCheck",
      "main.ts",
    );
    if (IS_LONG)
      await run(
        project,
        join(ROOT, "node_modules/.bin/tsc"),
        ..."--strict --module preserve --moduleResolution bundler --target es2022 --noEmit --skipLibCheck main.ts".split(
          " ",
        ),
      );
    expect(await run(project, process.execPath, "main.js")).toBe(
      '[1,0,0,true,[{"ts":"1970-01-01T00:00:00.000Z","close":1.5}]]\n',
    );
    expect(
      await run(
        project,
        process.execPath,
        "--input-type=commonjs",
        "--print",
        'require("firndb/files"), require("firndb/azure"), require("firndb/s3"), require("firndb/sql"), typeof require("firndb").open',
      ),
    ).toBe("function\n");

    const withoutDuckDB =
      'Promise.all([import("firndb"), import("firndb/sql")]).then(async ([{ open }, { sql }]) => sql(await (await open("memory:")).createLibrary("x"), "select 1")).catch((error) => console.log(error.message))';
    expect(await run(project, process.execPath, "--eval", withoutDuckDB)).toMatch("npm install @duckdb/node-api");

    const withoutAzure =
      'require("firndb").open("az://c").then((store) => store.listLibraries()).catch((error) => console.log(error.message))';
    expect(await run(project, process.execPath, "--input-type=commonjs", "--eval", withoutAzure)).toMatch(
      "npm install @azure/storage-blob",
    );

    writeFileSync(join(project, "wti.csv"), "Date,Price\r\n2020-04-17,18.31\r\n2020-04-20,-36.98\r\n");
    for (const store of ENDPOINT && IS_LONG ? [[], ["--store", s3Url(ENDPOINT, make.name)]] : [[]]) {
      const firn = (line) => run(project, join(project, "node_modules/.bin/firn"), ...line.split(" "), ...store);
      await firn("write wti wti.csv --index Date");
      await firn("read wti --output wti.parquet");
      await firn("write wti wti.parquet");
      expect(await firn("read wti --from 2020-04-20 --to 2020-04-20 --format csv")).toBe(
        "Date,Price\n2020-04-20,-36.98\n",
      );
    }
    if (IS_LONG && make === tarball && ENDPOINT && PYTHON) await expectFlights(project);
  },
);
