import { audit, compact, repair, seal, sweep, toRows, usage, verify } from "firndb";
import { sql } from "firndb/sql";
import { describe, expect, test } from "vitest";
import { fails, fakeClock, libraryOn, series, upTo, valuesOf, versionsOf } from "../../../support/helpers.ts";
import { longTest, sized } from "../../../support/places.ts";
import { before, dyingAfter, intercept, isSwapOfRef, keysOf, kindOf, recording } from "../../../support/spy.ts";
import {
  appendToBoth,
  heldTransaction,
  isDecision,
  neverSettling,
  twoSymbols,
  valuesOfBoth,
} from "../../../support/transactions.ts";

const once = { writer: "job", sequence: 1 };
const OLD = [[1], [1]];
const NEW = [
  [1, 2],
  [1, 2],
];
const isReadOf =
  (symbol) =>
  ({ verb, key }) =>
    verb === "get" && key.endsWith(`/ref/${symbol}`);

/** It appends to "a", finalizes "b", deletes "gone" and makes "new". */
async function mixed(tx) {
  await tx.read("only read");
  await tx.append("a", series("d2:2"), { prunePrevious: true });
  await tx.finalize("b");
  await tx.deleteSymbol("gone");
  await tx.write("new", series("d1:1"));
}

/** Gives each state that `mixed` leaves if its client dies after some number of storage calls. */
async function* afterEachCall() {
  for (let calls = 1, wasCut = true; wasCut; calls++) {
    const { shared, library } = await twoSymbols();
    for (const symbol of ["gone", "only read"]) await library.write(symbol, series("d1:1"));
    await library.stage("b", series("d2:2"));
    const dying = dyingAfter(shared, calls);
    const doomed = await libraryOn(dying.backend);
    wasCut = await dying.cutsShort(() => doomed.transaction(mixed, { once }));
    await new Promise(setImmediate);
    yield { shared, library };
  }
}

async function isApplied(library) {
  const state = [
    await valuesOfBoth(library),
    await library.listSymbols(),
    await library.stagedSymbols(),
    await versionsOf(library, "a"),
  ];
  const [none, all] = [
    [OLD, ["a", "b", "gone", "only read"], ["b"], [0]],
    [NEW, ["a", "b", "new", "only read"], [], [1]],
  ];
  expect([none, all]).toContainEqual(state);
  return state[0][0].length === 2;
}

test("a client that dies after any storage call leaves all of it or none, and a repeat applies it once", async () => {
  const outcomes = [];
  for await (const { shared, library } of afterEachCall()) {
    const clock = { ...fakeClock(), sleep: () => expect.unreachable("a reader waited") };
    const wasApplied = await isApplied(await libraryOn(shared, { clock, open: { readOnly: true } }));
    outcomes.push(Number(wasApplied));
    expect((await library.transaction(mixed, { once })).applied).toBe(!wasApplied);
    expect(await isApplied(library)).toBe(true);
    await sweep(library, { graceMs: 0, full: true });
    expect((await verify(library)).problems).toEqual([]);
    expect((await usage(library)).symbols.filter(({ reclaimable, staged }) => reclaimable + staged > 0)).toEqual([]);
  }
  expect(outcomes.join("")).toMatch(/^0{20,}1{10,}$/);
});

longTest.for(sized(["gone", "new"], ["a", "b", "gone", "new"]))(
  "so it is if the ref of %s is then lost, and repaired after a sweep",
  async (symbol) => {
    for await (const { shared, library } of afterEachCall()) {
      const wasApplied = await isApplied(library);
      const lost = (await keysOf(shared, "ref")).filter((key) => key.endsWith(`/${symbol}`));
      if (lost.length === 0) continue;
      await shared.delete(lost);
      await sweep(library, { graceMs: 0 });
      await repair(library, symbol);
      expect(await isApplied(library)).toBe(wasApplied);
      expect((await library.transaction(mixed, { once })).applied).toBe(!wasApplied);
      expect(await isApplied(library)).toBe(true);
    }
  },
);

describe("repair", () => {
  const loseRef = async (shared) => shared.delete((await keysOf(shared, "ref")).filter((key) => key.endsWith("/a")));

  test("puts an intent back, so that its owner can still commit", async () => {
    const { shared, library } = await twoSymbols();
    const { resume } = await heldTransaction(shared, appendToBoth);
    await loseRef(shared);
    expect(await repair(library, "a")).toMatchObject({
      latest: 0,
      choices: [expect.stringMatching(/^Put back the intent/)],
    });
    expect(await valuesOfBoth(library)).toEqual(OLD);
    await resume();
    expect(await valuesOfBoth(library)).toEqual(NEW);
    expect((await library.append("a", series("d3:3"))).version).toBe(2);
  });

  test.for([false, true])(
    "goes by the record where a plain commit raced with the intent (decided: %s)",
    async (isDecided) => {
      const { shared, library } = await twoSymbols();
      let held;
      const loser = intercept(shared, async (call, proceed) => {
        if (!isSwapOfRef(call)) return proceed();
        held = await heldTransaction(shared, appendToBoth, { isDecided });
        await loseRef(shared);
        await repair(library, "a");
        throw new Error("cut off");
      });
      const signal = new AbortController();
      const racing = await libraryOn(
        intercept(loser, (call, proceed) => proceed().finally(() => isSwapOfRef(call) && signal.abort())),
      );
      await fails(racing.append("a", series("d2:9"), { signal: signal.signal }), "E_COMMIT_UNKNOWN");
      expect(await valuesOfBoth(library)).toEqual(isDecided ? NEW : [[1, 9], [1]]);
      await held.resume();
      expect(await valuesOfBoth(library)).toEqual(
        isDecided
          ? NEW
          : [
              [1, 9, 2],
              [1, 2],
            ],
      );
    },
  );

  test("keeps the intent of a sound ref whose log has lost a key", async () => {
    const { shared, library } = await twoSymbols();
    await (await libraryOn(neverSettling(shared, "a"))).transaction(appendToBoth);
    await shared.delete((await keysOf(shared, "version")).slice(0, 1));
    expect((await repair(library, "a")).repaired).toBe(true);
    expect(await valuesOfBoth(library)).toEqual(NEW);
  });
});

describe("another writer", () => {
  const WRITERS = {
    append: (library) => library.append("a", series("d2:9")),
    transaction: (library) => library.transaction((tx) => tx.append("a", series("d2:9"))),
    compaction: compact,
    sweep: (library) => sweep(library, { graceMs: 0, full: true }),
  };

  test.for(Object.keys(WRITERS))(
    "as a %s, goes on after at most five seconds, and the slow owner then commits once",
    async (name) => {
      const { shared } = await twoSymbols();
      const clock = fakeClock(Date.now());
      const other = await libraryOn(shared, { clock });
      const { resume } = await heldTransaction(shared, appendToBoth, { once });
      const began = clock.now();
      await WRITERS[name](other);
      expect(clock.now() - began).toSatisfy((ms) => ms >= 2000 && ms <= 5000);
      await sweep(other, { graceMs: 0, full: true });
      expect(await valuesOf(other, "b")).toEqual([1]);
      expect((await resume()).applied).toBe(true);
      expect(await valuesOfBoth(other)).toEqual([name in { append: 1, transaction: 1 } ? [1, 9, 2] : [1, 2], [1, 2]]);
    },
  );

  test("does not wait for one that is decided", async () => {
    const { shared } = await twoSymbols();
    await heldTransaction(shared, appendToBoth, { isDecided: true });
    const other = await libraryOn(shared, { clock: { ...fakeClock(), sleep: () => expect.unreachable() } });
    await other.append("a", series("d3:3"));
    expect(await valuesOf(other, "a")).toEqual([1, 2, 3]);
  });

  test("that changes a symbol which a transaction has only read waits for it too", async () => {
    const { shared, library } = await twoSymbols();
    const { resume } = await heldTransaction(shared, async (tx) => tx.write("b", (await tx.read("a")).table));
    await library.write("a", series("d1:7"));
    await resume();
    expect(await valuesOfBoth(library)).toEqual([[7], [7]]);
  });
});

describe("an owner whose decision got no answer", () => {
  /** Meanwhile it is settled and its record is swept, and a slow writer puts "aborted" there. */
  async function overtaken(meanwhile) {
    const { shared, library } = await twoSymbols();
    let [isFirst, letThrough, onLate] = [true];
    const [through, late] = [
      new Promise((resolve) => (letThrough = resolve)),
      new Promise((resolve) => (onLate = resolve)),
    ];
    const slow = await libraryOn(
      before(shared, isDecision, () => {
        onLate();
        return through;
      }),
      { clock: fakeClock() },
    );
    const lossy = intercept(shared, async (call, proceed) => {
      if (!isDecision(call) || !isFirst) return proceed();
      isFirst = false;
      const waiting = slow.writeMetadata("a", 1);
      await late;
      await proceed();
      await sweep(library, { graceMs: 0 });
      expect(await keysOf(shared, "transaction")).toEqual([]);
      letThrough();
      await waiting;
      expect(await keysOf(shared, "transaction")).toHaveLength(1);
      await meanwhile?.(library);
      throw new Error("The reply was lost.");
    });
    const [outcome] = await Promise.allSettled([(await libraryOn(lossy)).transaction(appendToBoth)]);
    expect(await valuesOfBoth(library)).toEqual(NEW);
    return outcome.value?.applied ?? outcome.reason.code;
  }

  test("believes the log, and not that word", async () => {
    expect(await overtaken()).toBe(true);
  });

  test("does not know, once every log has forgotten", async () => {
    const forget = async (library) => {
      for (const symbol of ["a", "b"]) await library.writeMetadata(symbol, 2, { prunePrevious: true });
      await sweep(library, { graceMs: 0 });
    };
    expect(await overtaken(forget)).toBe("E_COMMIT_UNKNOWN");
  });
});

test("a failure before the decision is never E_COMMIT_UNKNOWN, and leaves nobody waiting", async () => {
  const { shared } = await twoSymbols();
  const failing = intercept(shared, (call, proceed) =>
    isSwapOfRef(call) && call.key.endsWith("/b") ? Promise.reject(new Error("down")) : proceed(),
  );
  await fails(
    (await libraryOn(failing, { clock: fakeClock() })).transaction(appendToBoth),
    "E_STORAGE",
    "Nothing was published",
  );
  const other = await libraryOn(shared, { clock: { ...fakeClock(), sleep: () => expect.unreachable() } });
  await other.transaction(appendToBoth);
  expect(await valuesOfBoth(other)).toEqual(NEW);
});

test("a reader whose intent is settled and swept before it reads the record sees the new version", async () => {
  const { shared, library } = await twoSymbols();
  await heldTransaction(shared, appendToBoth, { isDecided: true });
  const slow = before(
    shared,
    ({ key }) => kindOf(key) === "transaction",
    () => sweep(library, { graceMs: 0 }),
  );
  expect(await valuesOf(await libraryOn(slow), "a")).toEqual([1, 2]);
  expect(await keysOf(shared, "transaction")).toEqual([]);
});

describe.for(
  Object.entries({
    "a batch": async (library) => (await library.readBatch(["a", "b"])).map(({ value }) => value.table.numRows),
    "a batch with staged rows": async (library) =>
      (await library.readBatch(["a", { symbol: "b", includeStaged: true }])).map(({ value }) => value.table.numRows),
    "a batch as of a time": async (library) =>
      (await library.readBatch(["a", "b"].map((symbol) => ({ symbol, asOf: new Date(2200, 0) })))).map(
        ({ value }) => value.table.numRows,
      ),
    SQL: async (library) =>
      Object.values(toRows(await sql(library, "select (from a select count(v)), (from b select count(v))"))[0]).map(
        Number,
      ),
    "a snapshot": async (library) => {
      await library.createSnapshot("s");
      return (await valuesOfBoth(library, { asOf: { snapshot: "s" } })).map((values) => values.length);
    },
  }),
)("%s", ([, rowCounts]) => {
  const pruning = async (tx) => {
    for (const symbol of ["a", "b"]) await tx.append(symbol, series("d2:2"), { prunePrevious: true });
  };

  test.for([false, true])(
    "never shows half of one that commits before any of its requests (swept: %s)",
    async (sweeps) => {
      const seen = new Set();
      for (let at = 1, requests = at; at <= requests; at++) {
        const { shared, library } = await twoSymbols();
        await library.transaction(appendToBoth);
        let turn = Promise.resolve();
        requests = 0;
        const stepped = intercept(shared, (_, proceed) => {
          const isNow = ++requests === at + 1;
          if (isNow)
            turn = turn.then(() => library.transaction(pruning)).then(() => sweeps && sweep(library, { graceMs: 0 }));
          turn = turn.then(proceed);
          return turn;
        });
        seen.add(String(await rowCounts(await libraryOn(stepped, { create: false }))));
      }
      expect([...seen].sort()).toEqual(["2,2", "3,3"]);
    },
  );
});

test("a batch that holds a transaction on one symbol takes in the earlier ones that it builds on, and no later one", async () => {
  const { shared, library } = await twoSymbols();
  await library.write("c", series("d1:1"));
  const on = (symbols, v) =>
    library.appendBatch(
      symbols.map((symbol) => ({ symbol, data: series(`d2:${v}`) })),
      { atomic: true },
    );
  let reads = 0;
  const stepped = intercept(shared, async (call, proceed) => {
    if (!isReadOf("c")(call) || ++reads > 1) return proceed();
    await new Promise(setImmediate);
    await on(["a", "b"], 2);
    await on(["b", "c"], 3);
    const found = await proceed();
    await on(["a", "b", "c"], 4);
    return found;
  });
  const results = await (await libraryOn(stepped)).readBatch(["a", "b", "c"]);
  expect(results.map(({ value }) => toRows(value.table).map(({ v }) => v))).toEqual([
    [1, 2],
    [1, 2, 3],
    [1, 3],
  ]);
});

describe("an intent that its owner has left", () => {
  const moving = async (tx) => {
    await tx.write("c", series("d1:1 d2:2"));
    await tx.deleteSymbol("a");
  };

  test.for([false, true])(
    "counts in listings, watches, logs, seals, du and verify only if it is decided (%s)",
    async (isDecided) => {
      const { shared, library } = await twoSymbols();
      const { resume } = await heldTransaction(shared, moving, { isDecided });
      const { backend: recorded, during } = recording(shared);
      const reader = await libraryOn(recorded, { open: { readOnly: true } });
      const calls = await during(async () => {
        expect(await reader.listSymbols()).toEqual(isDecided ? ["b", "c"] : ["a", "b"]);
        expect(await reader.log()).toHaveLength(isDecided ? 3 : 2);
        const { symbols, transactions } = await usage(reader);
        expect([symbols[2].staged > 0, symbols[2].reclaimable, transactions?.committed > 0]).toEqual([
          !isDecided,
          0,
          isDecided,
        ]);
        expect((await verify(reader)).problems).toEqual([]);
        expect(
          (await sweep(reader, { graceMs: 0, full: true, dryRun: true })).swept.map(({ symbol }) => symbol),
        ).toEqual(isDecided ? ["a"] : []);
      });
      expect(calls.filter(({ verb }) => verb === "put")).toEqual([]);
      await library.createSnapshot("s");
      const { witness } = await seal(library, "s");

      const events = (await libraryOn(shared)).watch("c", { after: -1, intervalMs: 1 });
      if (!isDecided) await resume();
      expect((await events.next()).value).toMatchObject({
        kind: "version",
        version: 0,
        transaction: (await library.log())[0].transaction,
      });
      await resume();
      await library.writeMetadata("c", 1);
      expect((await events.next()).value).toMatchObject({ version: 1 });
      await events.return();
      await sweep(library, { graceMs: 0, full: true });
      expect(await audit(library, "s", { witness })).toMatchObject({ ok: true });
    },
  );

  test("with a damaged record is an error, which verify names and a sweep leaves alone", async () => {
    const { shared, library } = await twoSymbols();
    await (await libraryOn(neverSettling(shared, "a"))).transaction(appendToBoth);
    const [key] = await keysOf(shared, "transaction");
    const { bytes } = await shared.get(key);
    await shared.put(key, bytes.with(100, bytes[100] ^ 1));
    await fails(library.read("a"), "E_CORRUPT");
    await fails(library.append("a", series("d3:3")), "E_CORRUPT");
    expect((await verify(library)).problems.map((problem) => problem.key)).toContain(key);
    expect((await sweep(library, { graceMs: 0, full: true })).ok).toBe(false);
    await shared.put(key, bytes);
    expect(await valuesOfBoth(library)).toEqual(NEW);
  });
});

test("a sweep keeps a committed record for the grace period, and an aborted one for good", async () => {
  const { shared } = await twoSymbols();
  const clock = fakeClock(Date.now());
  const library = await libraryOn(shared, { clock });
  await heldTransaction(shared, appendToBoth);
  await library.transaction(appendToBoth);
  expect((await sweep(library, { graceMs: 60_000 })).transactions).toBeUndefined();
  clock.advance(60_000);
  expect((await sweep(library, { graceMs: 60_000 })).transactions).toMatchObject({ objects: 1 });
  await sweep(library, { graceMs: 0, full: true });
  expect((await usage(library)).transactions).toEqual({
    committed: 0,
    aborted: expect.toSatisfy((bytes) => bytes > 0),
  });
});

test("after many transactions, pruning and a sweep leave as many objects as after 20", async () => {
  const counts = [];
  for (const count of [20, sized(80, 200)]) {
    const { shared, library } = await twoSymbols();
    await library.write("only read", [{ v: 1 }]);
    for (const v of upTo(count))
      await library.transaction(async (tx) => {
        await tx.read("only read");
        for (const symbol of ["a", "b"]) await tx.write(symbol, [{ v }]);
      });
    for (const symbol of ["a", "b"]) await library.prunePrevious(symbol);
    await sweep(library, { graceMs: 0, full: true });
    counts.push((await keysOf(shared)).filter((key) => kindOf(key) !== "queue").length);
  }
  expect(counts[1]).toBe(counts[0]);
});
