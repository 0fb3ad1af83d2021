// What calls on many symbols cost in requests, and that the ways of saving some change no answer.
import { backend, toRows } from "firndb";
import { beforeAll, describe, expect, test } from "vitest";
import { day, fakeClock, libraryOn, untimed, upTo } from "../../support/helpers.ts";
import { before, intercept, kindOf, listAll, recording } from "../../support/spy.ts";

const SYMBOLS = upTo(70).map((n) => `p/${n}`);
const EACH = SYMBOLS.length;
const prefix = "p/";

const load = (library, v, { atomic, ...options }) =>
  library.writeBatch(
    SYMBOLS.map((symbol) => ({ symbol, data: [{ v }], ...(!atomic && options) })),
    atomic ? { atomic, ...options } : {},
  );
const valuesIn = ({ table }) => [...new Set(toRows(table).map(({ v }) => v))];

/** How many objects of each kind the call reads, and how many listings it makes. */
async function readsOf(shared, call) {
  const { backend: recorded, during } = recording(shared);
  const library = await libraryOn(recorded);
  const reads = {};
  for (const { verb, kind } of await during(() => call(library))) {
    const name =
      verb === "list" ? "listings" : verb === "get" && ["ref", "version", "index", "data"].includes(kind) && kind;
    if (name) reads[name] = (reads[name] ?? 0) + 1;
  }
  return reads;
}

describe.for([false, true])("after 12 loads (in transactions: %s)", (atomic) => {
  const shared = backend("memory:");
  const times = [];
  /** A cut lists the refs and the logs, and the refs again if one has had a transaction. */
  const cut = { listings: atomic ? 3 : 2, ref: EACH };

  beforeAll(async () => {
    const clock = fakeClock(day(100).getTime());
    const library = await libraryOn(shared, { clock });
    for (const v of upTo(12)) {
      await load(library, v, { atomic, knownAt: day(v) });
      times.push(new Date(clock.now()));
      clock.advance(1000);
    }
  });

  test.for([
    ["the latest", 11, {}],
    ["one of the last eight", 4, { index: EACH }],
    ["an older one", 3, { index: EACH, version: EACH }],
  ])("a panel of %s", async ([, v, more]) => {
    for (const asOf of [times[v], { knownAt: day(v) }]) {
      const read = async (library) => expect(valuesIn(await library.readMany({ prefix, asOf }))).toEqual([v]);
      expect(await readsOf(shared, read)).toEqual({ ...cut, data: EACH, ...more });
    }
  });

  test("a batch reads each ref once", async () => {
    const reads = await readsOf(shared, (library) => library.readBatch(SYMBOLS));
    expect(reads).toEqual({ ref: EACH, data: EACH, ...(atomic && { listings: 1 }) });
  });

  test("a listing of the recent past reads only the refs", async () => {
    expect(await readsOf(shared, (library) => library.listSymbols({ asOf: times[5] }))).toEqual(cut);
  });

  test("so does the end of the log, and a longer one is the start of the whole", async () => {
    expect(await readsOf(shared, (library) => library.log({ limit: 1 }))).toEqual(cut);
    const library = await libraryOn(shared);
    const whole = await library.log();
    expect(whole).toHaveLength(atomic ? 12 : 12 * EACH);
    for (const limit of [1, 7, 8, 9, 11, 20, 8 * EACH + 1])
      expect(await library.log({ limit })).toEqual(whole.slice(0, limit));
  });

  test.for(["createSnapshot", "createBranch"])("%s checks its pins by one listing", async (verb) => {
    for (const asOf of [undefined, times[5]]) {
      const reads = await readsOf(shared, (library) => library[verb](asOf ? "then" : "now", { asOf }));
      expect(reads).toEqual({ ...cut, listings: cut.listings + 1 });
    }
  });
});

test.for([
  ["createSnapshot", 7],
  ["createBranch", 9],
])("%s takes %i round trips", async ([verb, rounds]) => {
  const shared = backend("memory:");
  await (await libraryOn(shared)).write("s", [{ v: 1 }]);
  const { backend: recorded, during } = recording(shared);
  const library = await libraryOn(recorded, untimed());
  expect((await during(() => library[verb]("name"))).at(-1).round).toBe(rounds);
});

const withoutTags = (inner) =>
  intercept(inner, async ({ verb, args }, proceed) =>
    verb === "list" ? (await listAll(inner, ...args)).map(({ key, size }) => ({ key, size })) : proceed(),
  );

describe.for([
  ["with", (inner) => inner],
  ["without", withoutTags],
])("%s tags in listings", ([, wrap]) => {
  test.for([{ prefix }, { symbols: SYMBOLS }])(
    "a transaction that commits during a cut is seen whole",
    async (choice) => {
      const shared = backend("memory:");
      const writer = await libraryOn(shared);
      await load(writer, 0, { atomic: true });
      let refs = 0;
      const isHalfway = ({ verb, key }) => verb === "get" && kindOf(key) === "ref" && ++refs === EACH / 2;
      const reader = await libraryOn(before(wrap(shared), isHalfway, () => load(writer, 1, { atomic: true })));
      expect(valuesIn(await reader.readMany(choice))).toEqual([1]);
    },
  );
});

test("a transaction that is decided during a cut is seen whole, though it has changed no ref since", async () => {
  const shared = backend("memory:");
  await load(await libraryOn(shared), 0, { atomic: true });
  let decide;
  const dying = (onPrepared) =>
    intercept(shared, ({ verb, key }, proceed) => {
      if (verb !== "put" || kindOf(key) !== "transaction") return proceed();
      decide = proceed;
      onPrepared();
      return new Promise(() => {});
    });
  await new Promise((resolve) => libraryOn(dying(resolve)).then((writer) => load(writer, 1, { atomic: true })));
  let refs = 0;
  // A reader reads a ref twice if its intent is undecided. So most have been seen without the transaction by then.
  const isNearEnd = ({ verb, key }) => verb === "get" && kindOf(key) === "ref" && ++refs === EACH + 30;
  const reader = await libraryOn(before(shared, isNearEnd, decide), { open: { concurrency: 1 } });
  expect(valuesIn(await reader.readMany({ prefix }))).toEqual([1]);
});
