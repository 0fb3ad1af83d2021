// Who changed what: authors, the messages of deletes, and the library's log.
import { audit, backend, compact, seal, sweep } from "firndb";
import { expect, test } from "vitest";
import { fails, fakeClock, INDEX, libraryOn, series, upTo } from "../../../support/helpers.ts";
import { recording } from "../../../support/spy.ts";

async function history() {
  const [shared, clock] = [backend("memory:"), fakeClock()];
  const [ann, bob, nobody] = await Promise.all(
    ["ann", "bob", undefined].map((author) => libraryOn(shared, { clock, open: { author } })),
  );
  await nobody.write("fx/eur", series("d1:1"), INDEX);
  const load = async (tx) => {
    await tx.read("only read").catch(() => {});
    await tx.append("fx/eur", series("d2:2"), { message: "its own" });
    await tx.write("rates", series("d1:1"));
  };
  await ann.transaction(load, { message: "load" });
  await compact(ann);
  await bob.append("fx/eur", series("d3:3"), { message: "late" });
  await bob.deleteVersions("fx/eur", [1], { message: "wrong" });
  await ann.prunePrevious("fx/eur");
  await bob.transaction((tx) => tx.deleteSymbol("rates", { message: "moved" }));
  return nobody;
}

const shown = (entries) =>
  entries.map(({ author, message, transaction, changes }) =>
    [
      author,
      message,
      transaction && "tx",
      changes.map(({ symbol, operation, version }) => `${operation} ${symbol} ${version}`),
    ].join("|"),
  );

const ALL = [
  "bob|moved|tx|deleteSymbol rates null",
  "ann|||prunePrevious fx/eur null",
  "bob|wrong||deleteVersions fx/eur null",
  "bob|late||append fx/eur 2",
  "ann|load|tx|append fx/eur 1,write rates 0",
  "|||write fx/eur 0",
];

test("the log has each commit, a transaction as one entry, and no upkeep", async () => {
  const library = await history();
  const log = await library.log();
  expect(shown(log)).toEqual(ALL);
  expect(shown(await library.log({ author: "ann" }))).toEqual([ALL[1], ALL[4]]);
  expect(shown(await library.log({ prefix: "r" }))).toEqual([ALL[0], "ann|load|tx|write rates 0"]);
  expect(shown(await library.log({ since: log[4].committedAt, until: log[2].committedAt }))).toEqual(ALL.slice(2, 5));
  for (const limit of upTo(8)) expect(shown(await library.log({ limit }))).toEqual(ALL.slice(0, limit));
  await fails(library.log({ since: "last week" }), "E_INVALID_ARGUMENT", "since");
});

test("after a sweep it still has the commits of live versions", async () => {
  const library = await history();
  await sweep(library, { graceMs: 0 });
  expect(shown(await library.log())).toEqual([ALL[3]]);
});

test("versions and events have their author", async () => {
  const library = await history();
  expect(await library.listVersions("fx/eur")).toMatchObject([{ author: "bob" }]);
  const events = library.watch("fx/eur", { after: -1 });
  const seen = [];
  for await (const { kind, author, message } of events) if (seen.push([kind, author, message].join("|")) === 4) break;
  expect(seen).toEqual(["version||", "version|ann|its own", "version|bob|late", "delete|bob|wrong"]);
});

test("a seal covers the author", async () => {
  const witnesses = [];
  for (const author of ["ann", "bob"]) {
    const random = { id: () => "0123456789abcdef", fraction: () => 0 };
    const library = await libraryOn(undefined, { clock: fakeClock(), random, open: { author } });
    await library.write("s", [{ v: 1 }]);
    await library.createSnapshot("snap");
    witnesses.push((await seal(library, "snap")).witness);
    expect((await audit(library, "snap", { witness: witnesses.at(-1) })).ok).toBe(true);
  }
  expect(witnesses[1]).not.toBe(witnesses[0]);
});

// A ref has no copy of an entry with a long message.
test.for([
  [1, [0, 0]],
  [5000, [32, 1]],
])("with messages of %i bytes, the newest entries are found without reading every log", async ([bytes, keys]) => {
  const { backend: recorded, during } = recording(backend("memory:"));
  const library = await libraryOn(recorded, { clock: fakeClock() });
  for (const n of upTo(100)) await library.write(`s${n}`, [{ v: n }], { message: "m".repeat(bytes) });
  const [{ committedAt }] = await library.log({ limit: 1 });
  const keysRead = async (options) =>
    (await during(() => library.log(options))).filter(({ verb, kind }) => verb === "get" && kind === "version").length;
  expect([await keysRead({ limit: 3 }), await keysRead({ since: committedAt })]).toEqual(keys);
});

test("a day as text includes all of it, at either end", async () => {
  const library = await libraryOn();
  const today = (await library.write("s", [{ v: 1 }])).committedAt.toISOString().slice(0, 10);
  expect(await library.log({ since: today, until: today })).toHaveLength(1);
  expect(await library.log({ until: "2000" })).toEqual([]);
});
