// The cache on disk, among other files, other users and other processes.
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { clearCache, open } from "firndb";
import { beforeAll, expect, test } from "vitest";
import { Directory } from "../../packages/cache/src/disk/directory.ts";
import { bytesIn, cachedLibrary, entriesIn, expectSameTable, filesIn, libraryWith, trades } from "../support/caches.ts";
import { fails, INDEX, upTo } from "../support/helpers.ts";
import { newFolder, PYTHON } from "../support/places.ts";
import { firn, start, startWorker } from "../support/processes.ts";
import { shell } from "../support/shell.ts";
import { ROOT } from "../support/tools.ts";

/** Each has four segments of 160 kB. */
const SYMBOLS = upTo(6).map((n) => `secret${n}`);
const url = newFolder();

beforeAll(async () => {
  const library = await (await open(url)).createLibrary("lib", { rowsPerSegment: 20_000, encoding: "plain" });
  for (const [at, symbol] of SYMBOLS.entries()) await library.write(symbol, { a: trades(at, 80_000).a });
});

const reader = (settings) => startWorker("cached-reader", { url, symbols: SYMBOLS, ...settings });

async function reportOf({ done }) {
  const { code, stdout, stderr } = await done;
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  return JSON.parse(stdout.trim().split("\n").at(-1));
}

async function fill(cache) {
  const store = await open(url, { cache });
  await (await store.library("lib")).readBatch(SYMBOLS);
  await store.close();
}

test("its files are private, and their names say nothing", async () => {
  const dir = join(newFolder(), "new", "cache");
  await fill({ dir });
  expect(entriesIn(dir)).toHaveLength(24 * 3);
  for (const name of ["", ...fs.readdirSync(dir, { recursive: true })]) {
    const stats = fs.statSync(join(dir, name));
    expect(stats.mode & 0o777).toBe(stats.isDirectory() ? 0o700 : 0o600);
    expect(name).not.toContain("secret");
  }
});

test.for([0o777, 0o1777, 0o775])("a directory of mode %i is refused, and left as it is", async (mode) => {
  const dir = newFolder();
  fs.chmodSync(dir, mode);
  await fails(open(url, { cache: { dir } }), "E_PERMISSION", "Cannot open the store", "can be written by other users");
  await fails(clearCache(dir), "E_PERMISSION", "can be written by other users");
  expect(fs.readdirSync(dir)).toEqual([]);
});

test.runIf(process.geteuid?.() === 0)(
  "another user's directory is refused, and another user's entry is a miss",
  async () => {
    const dir = newFolder();
    const { direct, cached, fetchedBy } = await cachedLibrary({ dir });
    await direct.write("s", [{ v: 1 }]);
    await cached.read("s");
    for (const path of entriesIn(dir)) fs.chownSync(path, 12_345, 12_345);
    expect(await fetchedBy(() => cached.read("s"))).toHaveLength(1);
    for (const path of [new Directory(dir).entries, dir]) {
      fs.chownSync(path, 12_345, 12_345);
      await fails(open(url, { cache: { dir } }), "E_PERMISSION", `"${path}" belongs to another user`);
    }
  },
);

test("bad options are refused", async () => {
  const [file, linked] = [join(newFolder(), "file"), newFolder()];
  fs.writeFileSync(file, "");
  fs.symlinkSync(newFolder(), join(new Directory(linked).entries, ".."));
  const cases = [
    [true, "`cache` must be an object"],
    [{ directory: "x" }, 'no option "cache.directory"'],
    [{ dir: "" }, "`cache.dir` must be the path of a directory"],
    [{ dir: "~/cache" }, "no shell has expanded"],
    [{ dir: "s3://key:secret@bucket" }, /it is a URL\.$/],
    ...[0, -1, 1.5, "1GB", Infinity].map((maxBytes) => [{ maxBytes }, "`cache.maxBytes` must be a whole number"]),
    ...[file, join(file, "below"), linked].map((dir) => [{ dir }, "a file or a link is in the way"]),
  ];
  for (const [cache, text] of cases) await fails(open(url, { cache }), "E_INVALID_ARGUMENT", text);
});

test("the options are taken before `open` returns", async () => {
  const [dir, other] = [newFolder(), newFolder()];
  const options = { cache: { dir } };
  const opening = open(url, options);
  options.cache.dir = other;
  await (await opening).close();
  expect([dir, other].map((each) => fs.readdirSync(each).length)).toEqual([1, 0]);
});

test("a program without a cache loads none of its modules", async () => {
  const hook = `export const resolve = (name, context, next) => next(name === "lru-cache" ? "absent" : name, context)`;
  const script = `(await import("node:module")).register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});
    const { open } = await import("firndb");
    for (const cache of [undefined, {}]) console.log(await open("memory:", { cache }).then(() => "opened", ({ code }) => code));`;
  const { stdout } = await start(process.execPath, ["--input-type=module", "-e", script], { cwd: ROOT }).done;
  expect(stdout).toBe("opened\nERR_MODULE_NOT_FOUND\n");
});

test.skipIf(!PYTHON)("Python pays no heed to FIRN_CACHE", async () => {
  const script = `import firndb, pyarrow
lib = firndb.open("store").library("lib", create=True)
lib.write("s", pyarrow.table({"v": [1, 2]}))
print(lib.read("s").num_rows)`;
  const env = { ...process.env, FIRN_CACHE: "~/refused" };
  expect(await start(PYTHON, ["-c", script], { cwd: newFolder(), env }).done).toMatchObject({
    stdout: "2\n",
    stderr: "",
  });
});

test("other files are neither counted nor deleted", async () => {
  const dir = newFolder();
  fs.chmodSync(dir, 0o755);
  await fill({ dir });
  const own = new Directory(dir);
  const others = [dir, own.entries, own.temporaries].map((folder) => join(folder, "notes.tmp"));
  others.push(join(dir, `${"a".repeat(40)}.rows`));
  for (const path of others) fs.writeFileSync(path, Buffer.alloc(2_000_000));
  await fill({ dir, maxBytes: 1_000_000 });
  const kept = bytesIn(dir) - 8_000_000;
  expect(kept).toBeGreaterThan(500_000);
  expect(kept).toBeLessThanOrEqual(1_000_000);
  expect((await clearCache(dir)).bytes).toBeGreaterThan(500_000);
  expect(filesIn(dir).sort()).toEqual(others.sort());
  expect(fs.statSync(dir).mode & 0o777).toBe(0o755);
});

test.for([
  ["a flipped byte", (bytes) => bytes.map((byte, at) => (at === bytes.length >> 1 ? ~byte : byte))],
  ["its end cut off", (bytes) => bytes.subarray(0, -5)],
  ["no bytes", () => Buffer.alloc(0)],
  ["zeros", (bytes) => Buffer.alloc(bytes.length)],
  ["another's content", (_, others) => others[0]],
])("an entry with %s is fetched again", async ([, damage]) => {
  const dir = newFolder();
  const { direct, cached, fetchedBy } = await cachedLibrary({ dir }, { rowsPerSegment: 50, tuning: { pageFanOut: 2 } });
  await direct.write("s", trades(0, 400), INDEX);
  const asks = [(lib) => lib.aggregate("s", { values: { x: ["a", "sum"] } }), (lib) => lib.read("s")];
  const askAll = async () => {
    for (const ask of asks) expectSameTable((await ask(cached)).table, (await ask(direct)).table);
  };
  const first = await fetchedBy(askAll);
  const files = filesIn(dir).map((path) => [path, fs.readFileSync(path)]);
  for (const [at, [path, bytes]] of files.entries())
    fs.writeFileSync(path, damage(bytes, [files[(at + 1) % files.length][1]]));
  expect(await fetchedBy(askAll)).toHaveLength(first.length);
  expect(await fetchedBy(askAll)).toEqual([]);
});

test("a directory that vanishes, or is cleared, fills again", async () => {
  const dir = join(newFolder(), "cache");
  const { direct, cached, fetchedBy, logged } = await cachedLibrary({ dir });
  await direct.write("s", [{ v: 1 }]);
  await cached.read("s");
  for (const lose of [() => fs.rmSync(dir, { recursive: true }), () => clearCache(dir)]) {
    await lose();
    expect(await fetchedBy(() => cached.read("s"))).toHaveLength(1);
    expect(await fetchedBy(() => cached.read("s"))).toEqual([]);
  }
  expect([fs.statSync(dir).mode & 0o777, logged.warn]).toEqual([0o700, []]);
});

/** Runs a reader after some mounts that only it sees. */
function afterMounts(context, mounts, settings) {
  const args = (...command) => ["-rm", "sh", "-c", `${mounts} && exec "$@"`, "sh", ...command];
  context.skip(spawnSync("unshare", args("true")).status !== 0, "needs `unshare`, and the right to mount");
  const script = join(ROOT, "test/workers/cached-reader.mjs");
  return reportOf(
    start("unshare", args(process.execPath, script, JSON.stringify({ url, symbols: SYMBOLS, ...settings }))),
  );
}

test.for([5_000_000, 6 * 2 ** 20])(
  "a disk with %i of 6 MiB taken only misses, until there is room",
  async (bytes, context) => {
    const dir = newFolder();
    const ballast = { path: join(dir, "ballast"), bytes, untilRound: 2 };
    const mount = `mount -t tmpfs -o size=6m,mode=700 tmpfs ${dir}`;
    const { fetched, warnings } = await afterMounts(context, mount, { cache: { dir }, ballast, rounds: 4 });
    expect(fetched[1]).toBeGreaterThan(10);
    expect(fetched[3]).toBe(0);
    expect(warnings).toEqual([expect.stringMatching(/cannot be written.*no space/)]);
  },
);

test("a read-only directory gives what it has, and misses the rest", async (context) => {
  const dir = newFolder();
  await (await libraryWith(url, { dir })).read(SYMBOLS[0]);
  const mount = `mount --bind ${dir} ${dir} && mount -o remount,ro,bind ${dir}`;
  const warnings = [expect.stringContaining("cannot be written")];
  expect(await afterMounts(context, mount, { cache: { dir }, rounds: 2 })).toEqual({ fetched: [20, 20], warnings });
  expect(await afterMounts(context, mount, { cache: { dir: join(dir, "new") } })).toEqual({ fetched: [24], warnings });
});

test("a process that exits at once has stored what it read", async () => {
  const cache = { dir: newFolder() };
  expect(await reportOf(reader({ cache }))).toEqual({ fetched: [24], warnings: [] });
  expect(await reportOf(reader({ cache }))).toEqual({ fetched: [0], warnings: [] });
});

test("processes side by side, and killed ones, keep to one bound", async () => {
  const cache = { dir: newFolder(), maxBytes: 1_500_000 };
  const readers = upTo(4).map((n) => reader({ cache, symbols: SYMBOLS.slice(n, n + 3), rounds: 1e9 }));
  try {
    await Promise.all(readers.map(({ line }) => line("ready")));
    // They are stopped for each look, so that it sees the files of one moment.
    for (let look = 0; look < 20; look++) {
      for (const { child } of readers) child.kill("SIGSTOP");
      await expect.poll(() => bytesIn(cache.dir), { interval: 5, timeout: 5000 }).toBeLessThanOrEqual(cache.maxBytes);
      for (const { child } of readers) child.kill("SIGCONT");
      await new Promise((resolve) => setTimeout(resolve, 25));
    }
  } finally {
    for (const { child } of readers) child.kill("SIGKILL");
  }
  for (const { done } of readers) expect(await done).toMatchObject({ signal: "SIGKILL", stderr: "" });
  const { temporaries } = new Directory(cache.dir);
  fs.writeFileSync(join(temporaries, `${readers[0].child.pid}-1-${crypto.randomUUID()}.tmp`), "half an entry");
  const live = `${process.pid}-1-${crypto.randomUUID()}.tmp`;
  fs.writeFileSync(join(temporaries, live), "half an entry");

  const last = await reportOf(reader({ cache, symbols: SYMBOLS.slice(0, 1), rounds: 3 }));
  expect([last.fetched.at(-1), last.warnings]).toEqual([0, []]);
  expect(fs.readdirSync(temporaries)).toEqual([live]);
  expect(bytesIn(cache.dir)).toBeLessThanOrEqual(cache.maxBytes);
});

test("the bound holds over many short lives, after a lower one is given, and without the ledger", async () => {
  const dir = newFolder();
  for (const symbol of SYMBOLS) {
    const store = await open(url, { cache: { dir, maxBytes: 1_000_000 } });
    await (await store.library("lib")).read(symbol);
    await store.close();
    expect(bytesIn(dir)).toBeLessThanOrEqual(1_000_000);
  }
  await (await open(url, { cache: { dir, maxBytes: 500_000 } })).close();
  expect(bytesIn(dir)).toBeLessThanOrEqual(500_000);
  fs.rmSync(new Directory(dir).ledger);
  await (await open(url, { cache: { dir, maxBytes: 200_000 } })).close();
  expect(bytesIn(dir)).toBeLessThanOrEqual(200_000);
});

test("a start does not list the entries", async () => {
  const dir = newFolder();
  await fill({ dir });
  // Only a listing could find this file, which is over the bound.
  const unlisted = join(new Directory(dir).entries, `${"0".repeat(40)}.rows`);
  fs.writeFileSync(unlisted, Buffer.alloc(9_000_000));
  await fill({ dir, maxBytes: 8_000_000 });
  expect(fs.existsSync(unlisted)).toBe(true);
});

test("the command takes a cache from its flags or the environment, and clears it", async () => {
  const dir = newFolder();
  const read = ["read", SYMBOLS[0], "--tail", "1", "--store", url, "--library", "lib"];
  const plain = await firn(read);
  expect(await firn([...read, "--cache", dir])).toEqual(plain);
  expect(entriesIn(dir)).toHaveLength(3);

  const { ok, refused } = shell({ FIRN_CACHE: dir });
  await ok(["read", SYMBOLS[1], "--store", url, "--library", "lib", "--cache-size", "0.5MB", "--output", "out.arrow"]);
  expect(bytesIn(dir)).toBeLessThanOrEqual(500_000);
  const entries = entriesIn(dir).length;
  expect(JSON.parse(await ok("cache clear --json"))).toMatchObject({ entries });
  expect(await ok("cache clear")).toBe("Deleted 0 files of the cache, with 0 B.\n");
  expect(await refused([...read, "--cache-size", "lots"], "", 2)).toContain("such as 500MB");
  expect(await refused([...read, "--cache", "~/x"])).toContain("--cache begins with a ~");
  expect(await shell().refused("cache clear", "", 2)).toContain("--cache or FIRN_CACHE");
});
