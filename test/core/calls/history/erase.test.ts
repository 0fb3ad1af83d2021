import { Dictionary, Field, Float64, Int32, Int64, List, Utf8 } from "apache-arrow";
import { backend, col, compact, copyLibrary, repair, seal, sweep, toRows, verify } from "firndb";
import { describe, expect, test } from "vitest";
import { fails, fakeClock, INDEX, libraryOn, rowsOf, tableOf, versionsOf } from "../../../support/helpers.ts";
import { HOUR } from "../../../support/histories.ts";
import { IS_LONG, newFolder, PYTHON, python } from "../../../support/places.ts";
import { ALWAYS_PACKED, packedNames, segmentsOf } from "../../../support/segments.ts";
import { before, dyingAfter, isSwapOfRef, keysOf, kindOf } from "../../../support/spy.ts";
import { ROOT } from "../../../support/tools.ts";

/** The name sorts last, and the amount is the greatest, so both are bounds in the statistics. */
const [NAME, AMOUNT] = ["zelda-secret", 987654.25];
const HERS = col("who").eq(NAME);
const row = (ts, who) => ({ ts: BigInt(ts), who, v: who === NAME ? AMOUNT : ts });

/** The name, the amount, and the bound that statistics keep of the name. */
const NEEDLES = [
  Buffer.from(NAME),
  ...[AMOUNT, Buffer.from(NAME).readUIntBE(0, 6)].map((n) => Buffer.from(Float64Array.of(n).buffer)),
];

async function holders(storage) {
  const found = [];
  for (const key of await keysOf(storage)) {
    const bytes = Buffer.from((await storage.get(key)).bytes);
    if (NEEDLES.some((needle) => bytes.includes(needle))) found.push(kindOf(key));
  }
  return [...new Set(found)];
}

const whoIn = async (library, symbol = "s", options = undefined) =>
  (await rowsOf(library, symbol, options)).map(({ who }) => who).join(" ");

async function swept(library, clock) {
  clock.advance(HOUR);
  expect((await sweep(library, { graceMs: 0, full: true })).problems).toEqual([]);
  expect((await verify(library, { deep: true })).problems).toEqual([]);
}

async function plainLibrary(storage = backend("memory:")) {
  const clock = fakeClock();
  const library = await libraryOn(storage, { clock, rowsPerSegment: 3, encoding: "plain", compression: "none" });
  await library.write("s", [row(1, "ann"), row(2, NAME), row(3, "bob"), row(4, "cy")], { ...INDEX, message: "load" });
  await library.append("s", [row(5, NAME)]);
  return { library, storage, clock };
}

/** Puts her rows in every place that erase must reach. `as` makes the data of some rows. */
async function scatter(library, as = (rows) => rows) {
  await library.write("old", as([row(1, "ann"), row(2, NAME), row(3, "bob"), row(4, "cy")]), INDEX);
  await library.createSnapshot("pinned only");
  await library.append("old", as([row(5, NAME)]), { prunePrevious: true });
  await library.createSnapshot("under the old name");
  await library.stage("old", as([row(20, NAME)]), INDEX);
  await library.renameSymbol("old", "s");
  await library.deleteSymbol("s");
  await library.write("s", as([row(6, "di"), row(7, NAME)]), INDEX);
  await library.stage("s", as([row(8, NAME), row(9, "ed")]), INDEX);
  await library.stage("s", as([10, 11, 12, 13].map((ts) => row(ts, ts === 12 ? NAME : "flo"))), INDEX);
}

async function expectOthersKept(library) {
  expect(await whoIn(library, "old", { asOf: { snapshot: "pinned only" } })).toBe("ann bob cy");
  expect(await whoIn(library, "old", { asOf: { snapshot: "under the old name" } })).toBe("ann bob cy");
  expect(await whoIn(library, "s", { includeStaged: true })).toBe("di ed flo flo flo");
}

test("the rows go from every version, which keeps its number, times and message", async () => {
  const { library } = await plainLibrary();
  await library.createSnapshot("march");
  const [versions, stored] = [await library.listVersions("s"), await segmentsOf(library, "s")];
  const result = { rows: 2, versions: [0, 1], snapshots: ["march"] };
  expect(await library.erase("s", HERS, { dryRun: true })).toEqual(result);
  expect(await library.listVersions("s")).toEqual(versions);

  expect(await library.erase("s", HERS, { message: "request 17" })).toEqual(result);
  expect(await library.listVersions("s")).toEqual(versions.map((each) => ({ ...each, rows: 3 })));
  for (const asOf of [0, 1, { snapshot: "march" }, versions[1].committedAt])
    expect(await whoIn(library, "s", { asOf })).toBe("ann bob cy");
  expect((await segmentsOf(library, "s")).map(({ name }) => name)).toContain(stored[1].name);
  expect(await library.erase("s", HERS)).toEqual({ rows: 0, versions: [], snapshots: [] });
});

test("versions that shared a segment share the one that takes its place", async () => {
  const { library, storage, clock } = await plainLibrary();
  for (let n = 0; n < 5; n++) await library.writeMetadata("s", n);
  await library.erase("s", HERS);
  await swept(library, clock);
  expect(await keysOf(storage, "data")).toHaveLength(2);
});

test("the log and a watch say who erased how many rows, for good, and never the filter", async () => {
  const { storage, clock } = await plainLibrary();
  const library = await libraryOn(storage, { clock, open: { author: "officer" } });
  await library.erase("s", HERS, { message: "request 17" });
  expect((await library.watch("s", { after: 1 }).next()).value).toMatchObject({ rowsErased: 2, latest: 1 });
  await swept(library, clock);
  const changes = [{ symbol: "s", operation: "erase", version: null, rowsErased: 2 }];
  expect((await library.log())[0]).toMatchObject({ author: "officer", message: "request 17", changes });
  expect(await holders(storage)).toEqual([]);
});

test("what an undelete brings back is clean", async () => {
  const { library } = await plainLibrary();
  await library.deleteSymbol("s");
  expect((await library.erase("s", HERS)).versions).toEqual([0, 1]);
  await library.undelete("s");
  expect([await whoIn(library), await whoIn(library, "s", { asOf: 0 })]).toEqual(["ann bob cy", "ann bob cy"]);
});

test("a table that has left the name keeps its rows, even if it has gone back to one of its former names", async () => {
  const { library } = await plainLibrary();
  await library.renameSymbol("s", "t");
  await library.renameSymbol("t", "s");
  await library.createSnapshot("back");
  await library.write("t", [row(1, NAME), row(2, "di")], INDEX);
  await library.erase("t", HERS);
  expect(await whoIn(library, "t")).toBe("di");
  for (const asOf of [undefined, { snapshot: "back" }])
    expect(await whoIn(library, "s", { asOf })).toBe(`ann ${NAME} bob cy ${NAME}`);
});

test("a routine sweep removes the bytes, and a repair does not bring them back before that", async () => {
  const { library, storage, clock } = await plainLibrary();
  await library.erase("s", HERS);
  await storage.delete(await keysOf(storage, "ref"));
  await repair(library, "s");
  expect(await whoIn(library, "s", { asOf: 0 })).toBe("ann bob cy");
  for (const _ of [1, 2]) {
    clock.advance(25 * HOUR);
    await sweep(library);
  }
  expect(await holders(storage)).toEqual([]);
});

test("it follows a column's renames, and finds the rows after it has been dropped", async () => {
  const { library, storage, clock } = await plainLibrary();
  await library.alter("s", { rename: { who: "name" } });
  await library.alter("s", { drop: ["name"] });
  expect((await library.erase("s", col("name").eq(NAME))).versions).toEqual([0, 1, 2]);
  await swept(library, clock);
  expect(await whoIn(library, "s", { asOf: 0 })).toBe("ann bob cy");
  // The last version cannot tell her rows from the others, so it loses only the dropped column's bytes.
  expect((await rowsOf(library, "s")).length).toBe(5);
  for (const key of await keysOf(storage))
    expect(Buffer.from((await storage.get(key)).bytes).includes(NAME)).toBe(false);
});

test.for([
  ["dropped", (library) => library.alter("s", { drop: ["name"] })],
  ["left out", (library) => library.write("s", [{ ts: 1n, v: 1 }])],
  ["deleted with its table", (library) => library.deleteSymbol("s")],
])("it follows a renamed column that was %s, and has come back", async ([, remove]) => {
  const { library } = await plainLibrary();
  await library.alter("s", { rename: { who: "name" } });
  await remove(library);
  await library.write("s", [{ ts: 1n, v: 1, name: "al" }]);
  expect((await library.erase("s", col("name").eq(NAME))).versions).toEqual([0, 1, 2]);
});

describe("it refuses, and changes nothing", () => {
  test("while a branch or a sealed snapshot has such a row", async () => {
    const { library } = await plainLibrary();
    await library.createSnapshot("audited");
    await seal(library, "audited");
    const branch = await library.createBranch("trial");
    for (const dryRun of [true, false])
      await fails(
        library.erase("s", HERS, { dryRun }),
        "E_CONFLICT",
        'branch "trial"',
        'sealed snapshot "audited"',
        "Nothing was erased",
      );
    await fails(branch.erase("s", HERS), "E_INVALID_ARGUMENT", "main line");
    expect(await whoIn(library)).toContain(NAME);

    await branch.append("s", [row(6, "only here")]);
    await fails(library.erase("s", "who = 'only here'"), "E_CONFLICT", 'branch "trial"');
    await library.append("s", [row(6, "later")]);
    expect((await library.erase("s", "who = later")).rows).toBe(1);
  });

  test("a filter that does not fit, and a name that has no table", async () => {
    const { library } = await plainLibrary();
    await fails(library.erase("s", "whom = x"), "E_SCHEMA", '"whom"');
    await fails(library.erase("s", col("v").eq("x")), "E_SCHEMA");
    await fails(library.erase("s"), "E_INVALID_ARGUMENT");
    await fails(library.erase("none", HERS), "E_NO_SUCH_SYMBOL");
    await library.renameSymbol("s", "t");
    await fails(library.erase("s", HERS), "E_NO_SUCH_SYMBOL", 'renamed to "t"');
    expect(await versionsOf(library, "t")).toEqual([1, 0]);
  });
});

describe("a call that has read the rows before an erase does not bring them back", () => {
  const isPin = ({ verb, key }) => verb === "put" && ["snapshot", "branches"].includes(kindOf(key));
  test.for([
    ["an upsert", (library) => library.upsert("s", [row(1, "al")]), isSwapOfRef],
    ["a restore", (library) => library.restore("s", { snapshot: "march" }), isSwapOfRef],
    ["restoreAll", (library) => library.restoreAll({ snapshot: "march" }), isSwapOfRef],
    [
      "a transaction",
      (library) => library.transaction(async (tx) => tx.write("t", (await tx.read("s")).table)),
      isSwapOfRef,
    ],
    ["a compaction", (library) => compact(library, { encoding: "packed" }), isSwapOfRef],
    ["a rename", (library) => library.renameSymbol("s", "t"), isSwapOfRef],
    ["a finalize", (library) => library.finalize("s"), isSwapOfRef],
    ["a snapshot", (library) => library.createSnapshot("late"), isPin],
    ["a snapshot of a snapshot", (library) => library.createSnapshot("late", { asOf: { snapshot: "march" } }), isPin],
    ["a branch", (library) => library.createBranch("late"), isPin],
    ["a branch of a snapshot", (library) => library.createBranch("late", { asOf: { snapshot: "march" } }), isPin],
  ])("%s", async ([, call, isLast]) => {
    const { library, storage, clock } = await plainLibrary();
    await library.createSnapshot("march");
    await library.append("s", [row(6, "di")], { prunePrevious: true });
    await library.stage("s", [row(7, NAME), row(8, "ed")], INDEX);
    let erasing;
    const slow = await libraryOn(
      before(storage, isLast, () => {
        erasing = library.erase("s", HERS);
        return erasing;
      }),
      { clock },
    );
    await call(slow);
    expect((await erasing).rows).toBe(3);
    await swept(library, clock);
    await swept(library, clock);
    expect(await holders(storage)).toEqual([]);
  });
});

describe("the next copy", () => {
  async function copied() {
    const [{ library, clock }, storage] = [await plainLibrary(), backend("memory:")];
    const backup = await libraryOn(storage, { clock });
    await library.createSnapshot("march");
    await copyLibrary(library, backup);
    return { library, backup, storage, clock };
  }

  test("replaces the versions and snapshots, and what it had deleted cannot come back", async () => {
    const { library, backup, storage, clock } = await copied();
    await library.deleteSymbol("s");
    await copyLibrary(library, backup);
    await library.erase("s", HERS);
    expect(await copyLibrary(library, backup)).toMatchObject({ snapshots: ["march"] });
    await fails(backup.undelete("s"), "E_NO_SUCH_VERSION");
    expect(await whoIn(backup, "s", { asOf: { snapshot: "march" } })).toBe("ann bob cy");
    await swept(backup, clock);
    expect(await holders(storage)).toEqual([]);
    expect((await copyLibrary(library, backup)).bytes).toBe(0);
  });

  test("tells the backup's followers and its log", async () => {
    const { library, backup } = await copied();
    await library.erase("s", HERS, { message: "request 17" });
    await library.append("s", [row(6, "di")]);
    await copyLibrary(library, backup);
    const events = backup.watch("s", { after: 1 });
    expect((await events.next()).value).toMatchObject({ rowsErased: 2, message: "request 17" });
    await events.return();
    expect((await backup.log())[1].changes).toMatchObject([{ operation: "erase", rowsErased: 2 }]);
  });

  test.for([
    ["snapshot", "createSnapshot", "deleteSnapshot"],
    ["branch", "createBranch", "deleteBranch"],
  ])("fails while a %s of its own has the rows", async ([kind, create, remove]) => {
    const { library, backup } = await copied();
    await backup[create]("own");
    await library.erase("s", HERS);
    await fails(copyLibrary(library, backup), "E_CONFLICT", `the ${kind} "own"`);
    await backup[remove]("own");
    await copyLibrary(library, backup);
    expect(await backup.listVersions("s")).toEqual(await library.listVersions("s"));
    expect(await whoIn(backup, "s", { asOf: 0 })).toBe("ann bob cy");
  });
});

test("killed after any storage call, it damages nothing, and a second run finishes it", async () => {
  const start = backend("memory:");
  await scatter(
    await libraryOn(start, { clock: fakeClock(), rowsPerSegment: 3, encoding: "plain", compression: "none" }),
  );
  expect((await holders(start)).sort()).toEqual(["append", "data", "index", "ref"]);
  let kills = 0;
  for (let calls = 1, hasDied = true; hasDied; calls++) {
    const [storage, clock] = [backend("memory:"), fakeClock(Date.UTC(2031, 0, 1))];
    for (const key of await keysOf(start)) await storage.put(key, (await start.get(key)).bytes);
    const dying = dyingAfter(storage, calls, ({ verb }) => IS_LONG || verb === "put" || verb === "delete");
    const [library, doomed] = [
      await libraryOn(storage, { clock }),
      await libraryOn(dying.backend, { clock: fakeClock(clock.now()) }),
    ];
    hasDied = await dying.cutsShort(() => doomed.erase("s", HERS));
    kills += hasDied;
    if (calls % 2 === 0) await swept(library, clock);
    expect((await verify(library)).problems, `after ${calls} calls`).toEqual([]);
    await library.erase("s", HERS);
    await expectOthersKept(library);
    await swept(library, clock);
    await swept(library, clock);
    expect(await holders(storage), `after ${calls} calls`).toEqual([]);
  }
  expect(kills).toBeGreaterThan(20);
});

/** It opens every file with pyarrow and the example decoder, and any Arrow file inside one too. It looks at whole buffers. */
const SEARCH = `import pathlib
sys.path.insert(0, input["examples"])
from unpack import read_segment
needles = [bytes.fromhex(each) for each in input["needles"]]
def buffers(array):
    yield from (each.to_pybytes() for each in array.buffers() if each)
    if pa.types.is_dictionary(array.type): yield from buffers(array.dictionary)
    if pa.types.is_list(array.type): yield from buffers(array.values)
def decoded(data):
    yield data
    for column in read_segment(pa.BufferReader(data)).columns:
        for each in (each for chunk in column.chunks for each in buffers(chunk)):
            inner = each[each.find(b"ARROW1") : each.rfind(b"ARROW1") + 6]
            yield from decoded(inner) if len(inner) > 6 and b"firn.checksum" not in inner else [each]
files = [path for path in pathlib.Path(input["folder"]).rglob("*") if path.is_file() and path.name[0] != "."]
print(json.dumps(sum(any(needle in each for each in decoded(path.read_bytes()) for needle in needles) for path in files)))`;

const CODES = new Dictionary(new Utf8(), new Int32());
const typed = (type) => (rows) =>
  tableOf({
    ts: [new Int64(), rows.map(({ ts }) => ts)],
    who: [type, rows.map(({ who }) => who)],
    v: [new Float64(), rows.map(({ v }) => v)],
    tags: [new List(new Field("item", type, true)), rows.map(({ who }) => [who])],
  });

test.skipIf(!PYTHON).for([
  ["plain, compressed", { encoding: "plain", compression: "zstd", tuning: { minCompressedBytes: 1 } }, new Utf8()],
  ["packed", ALWAYS_PACKED, new Utf8()],
  ["dictionary", { encoding: "plain" }, CODES],
  ["packed dictionary", ALWAYS_PACKED, CODES],
])(
  "after a sweep, no byte of the store or of its next copy has the value, even decoded: %s",
  async ([, options, type]) => {
    const [folders, clock] = [[newFolder(), newFolder()], fakeClock()];
    const [library, backup] = await Promise.all(
      folders.map((folder) => libraryOn(backend(folder), { clock, rowsPerSegment: 3, ...options })),
    );
    const needles = NEEDLES.map((needle) => needle.toString("hex"));
    const search = (folder) => python(SEARCH, { folder, needles, examples: `${ROOT}/examples` });
    await scatter(library, typed(type));
    await copyLibrary(library, backup);
    expect((await packedNames(library, "s")).flat().includes("who")).toBe(options === ALWAYS_PACKED);
    expect(search(folders[1])).toBeGreaterThan(3);

    await library.erase("s", HERS);
    await copyLibrary(library, backup);
    await expectOthersKept(library);
    for (const line of [library, backup]) await swept(line, clock);
    expect(folders.map(search)).toEqual([0, 0]);
    expect(toRows((await backup.read("s")).table)).toMatchObject([{ who: "di", tags: ["di"] }]);
  },
);
