// Platforms and services that these tests do not run on, as their rules would show.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Utf8View } from "apache-arrow";
import { backend, compact, open, sweep, verify } from "firndb";
import { describe, expect, test } from "vitest";
import { readBatchMessage, readFooter } from "../../packages/core/src/rows/codec/messages.ts";
import { fails, libraryOn, rowsOf, tableOf, untimed, upTo, valuesOf } from "../support/helpers.ts";
import { s3Url } from "../support/minio.ts";
import { ENDPOINT, longTest, newFolder } from "../support/places.ts";
import { start, startWorker } from "../support/processes.ts";
import { intercept, keysOf, recording } from "../support/spy.ts";
import { ROOT } from "../support/tools.ts";

const asModule = (source) => `data:text/javascript,${encodeURIComponent(source)}`;

/** Runs a script in which `attempt` prints a call's outcome. `prelude` runs before Firn is loaded. */
async function outputOf(prelude, script) {
  const whole = `import { open } from "firndb";
    const attempt = (call) => call.then(() => console.log("ok"), ({ code, message }) => console.log(code, message));
    ${script}`;
  const args = ["--input-type=module", `--import=${asModule(prelude)}`, "-e", whole];
  const { stdout, stderr } = await start(process.execPath, args, { cwd: ROOT }).done;
  expect(stderr).toBe("");
  return stdout.trim().split("\n");
}

/** A prelude under which a package is this source instead. */
function replacing(name, source) {
  const hooks = `export const resolve = (specifier, context, next) =>
    specifier === ${JSON.stringify(name)} ? { url: ${JSON.stringify(asModule(source))}, shortCircuit: true } : next(specifier, context);`;
  return `import { register } from "node:module"; register(${JSON.stringify(asModule(hooks))});`;
}

const NO_BUILD = 'throw new Error("Cannot find addon");';

test("under Windows' rule for renames, racing writers wait for readers, and lose nothing", async () => {
  expect(await startWorker("like-windows", { url: newFolder() }).done).toMatchObject({
    stderr: "",
    stdout: '{"rows":41,"hasWaited":true}\n',
  });
});

test("without the lock library, as on Alpine, a folder is read, and a write fails before it has stored anything", async () => {
  const folder = newFolder();
  await (await libraryOn(backend(folder))).write("s", [{ v: 1 }]);
  const files = readdirSync(folder, { recursive: true });
  const script = `const store = await open(${JSON.stringify(folder)});
    const library = await store.library("lib", { create: true });
    await attempt(library.read("s"));
    for (const call of [library.append("s", [{ v: 2 }]), library.stage("s", [{ v: 2 }]), store.createLibrary("new")]) attempt(call);`;
  const refusal = expect.stringMatching(/^E_UNSUPPORTED_STORE .*Alpine.*glibc/);
  expect(await outputOf(replacing("fs-native-extensions", NO_BUILD), script)).toEqual([
    "ok",
    refusal,
    refusal,
    refusal,
  ]);
  expect(readdirSync(folder, { recursive: true })).toEqual(files);
});

test.for(["@toondepauw/node-zstd", "lz4-napi"])("without %s, only what needs it fails, and says so", async (name) => {
  const folder = newFolder();
  await (await libraryOn(backend(folder), { encoding: "plain", compression: "zstd" })).write("s", {
    v: new Float64Array(5000),
  });
  const script = `const store = await open(${JSON.stringify(folder)});
    const usual = await store.createLibrary("usual", { encoding: "plain" });
    await attempt(usual.write("s", { v: new Float64Array(5000) }).then(() => usual.read("s")));
    await attempt((await store.library("lib")).read("s"));`;
  const ofZstd = name === "lz4-napi" ? "ok" : expect.stringMatching(/^E_UNSUPPORTED_STORE .*zstd.*did not load/);
  expect(await outputOf(replacing(name, NO_BUILD), script)).toEqual(["ok", ofZstd]);
});

test.for([
  ["EINVAL", "ok"],
  ["EBADF", "ok"],
  ["EIO", /^E_(STORAGE|COMMIT_UNKNOWN).*EIO/],
])("where syncing a folder gives %s, a write gives %s", async ([code, outcome]) => {
  const prelude = `import fs from "node:fs"; import { syncBuiltinESMExports } from "node:module";
    const { fsync } = fs;
    fs.fsync = (fd, done) => fs.fstatSync(fd).isDirectory() ? done(Object.assign(new Error("${code}"), { code: "${code}" })) : fsync(fd, done);
    syncBuiltinESMExports();`;
  const script = `await attempt((await open(${JSON.stringify(newFolder())})).createLibrary("lib").then((library) => library.write("s", [{ v: 1 }])));`;
  expect((await outputOf(prelude, script))[0]).toMatch(outcome);
});

test("DuckDB 1 is named as too old", async () => {
  const script = `const { sql } = await import("firndb/sql");
    await attempt(sql(await (await open("memory:")).createLibrary("lib"), "select 1"));`;
  expect(
    (
      await outputOf(
        replacing("@duckdb/node-api", 'export class DuckDBTableFunction {} export const version = () => "v1.5.6";'),
        script,
      )
    )[0],
  ).toMatch(/^E_INVALID_ARGUMENT .*needs DuckDB 2, and v1\.5\.6 is installed/);
});

longTest("a program that is bundled as the manual says runs, also where it would start a worker", async () => {
  const project = newFolder();
  symlinkSync(join(ROOT, "node_modules"), join(project, "node_modules"));
  mkdirSync(join(project, "src/node_modules"), { recursive: true });
  symlinkSync(ROOT, join(project, "src/node_modules/firndb"));
  const stores = [join(project, "data"), ...(ENDPOINT ? [s3Url(ENDPOINT, "bundled")] : [])];
  writeFileSync(
    join(project, "src/app.js"),
    `import { open } from "firndb";
    import { importFile } from "firndb/files";
    import { sql } from "firndb/sql";
    for (const url of ${JSON.stringify(stores)}) {
      const store = await open(url, { threads: 1 });
      const library = await store.createLibrary("lib", { compression: "zstd", encoding: "packed" });
      await importFile(library, "s", Buffer.from("v\\n1\\n2\\n"));
      await library.write("large", { v: new Float64Array(10_000_000) });
      console.log((await library.read("large")).table.numRows, (await sql(library, "select * from s")).numRows);
      await store.close();
    }`,
  );
  const [command] = /^esbuild .*?[^\\]$/ms.exec(readFileSync(join(ROOT, "docs/platforms.md"), "utf8"));
  execFileSync("bash", ["-c", `node_modules/.bin/${command}`], { cwd: project, stdio: "pipe" });
  expect(await start(process.execPath, ["app.mjs"], { cwd: project }).done).toMatchObject({
    stderr: "",
    stdout: "10000000 2\n".repeat(stores.length),
  });
});

test.for([
  ["short", 0],
  ["longer than twelve bytes", 1],
])("a view column of text that is %s declares %s data buffers", async ([text, buffers]) => {
  const shared = backend("memory:");
  const library = await libraryOn(shared, { encoding: "plain" });
  await library.write("s", tableOf({ v: [new Utf8View(), upTo(1000).map(() => text)] }));
  const { bytes } = await shared.get((await keysOf(shared, "data"))[0]);
  // Polars panics on a compressed one that is empty.
  expect(readBatchMessage(bytes, readFooter(bytes).batches[0]).header.vector(4, 8).int64(0)).toBe(buffers);
  expect((await rowsOf(library, "s")).at(-1)).toEqual({ v: text });
});

describe.for(["if-absent", "if-match"])("a library that is copied to a service that ignores %s", (kind) => {
  test.for([{}, { create: true }])("is read, but takes no change, when it is opened with %j", async (options) => {
    const shared = backend("memory:");
    await (await libraryOn(shared)).write("s", [{ v: 1 }]);
    const keys = await keysOf(shared);
    const careless = intercept(shared, ({ verb, args }, proceed) =>
      verb === "put" && args[2].condition?.kind === kind ? shared.put(args[0], args[1]) : proceed(),
    );
    const library = await (await open(careless)).library("lib", options);
    const changes = [
      () => library.append("s", [{ v: 2 }]),
      () => library.createSnapshot("x"),
      () => compact(library),
      () => sweep(library),
    ];
    await Promise.all(changes.map((change) => fails(change(), "E_UNSUPPORTED_STORE", kind)));
    expect([await valuesOf(library, "s"), await keysOf(shared)]).toEqual([[1], keys]);
    expect((await verify(library)).problems).toMatchObject([{ problem: expect.stringContaining(kind) }]);
  });
});

test("on a sound service that trial adds one round trip to the first commit, and is made once", async () => {
  const { backend: recorded, during } = recording(backend("memory:"));
  await (await libraryOn(recorded)).write("s", [{ v: 1 }]);
  const library = await libraryOn(recorded, { ...untimed(), create: false });
  const reads = await during(() => library.read("s"));
  const [first, second] = [
    await during(() => library.append("s", [{ v: 2 }])),
    await during(() => library.append("s", [{ v: 3 }])),
  ];
  expect([reads.length, first.length, second.length]).toEqual([2, 8, 6]);
  expect(Math.max(...first.map(({ round }) => round))).toBe(4);
});

test("that trial does not bring back a library whose files were removed", async () => {
  const shared = backend("memory:");
  await libraryOn(shared);
  const library = await (await open(shared)).library("lib");
  await shared.delete(await keysOf(shared));
  await fails(library.write("s", [{ v: 1 }]), "E_NO_SUCH_LIBRARY");
  expect(await keysOf(shared)).toEqual([]);
});
