// What a transaction means to its caller. transaction-protocol.test.ts has crashes and races.
import { Table, tableToIPC, Utf8, vectorFromArray } from "apache-arrow";
import { backend, compact, open, sweep, toRows, usage } from "firndb";
import { describe, expect, test } from "vitest";
import { methodsOf } from "../../../support/calls.ts";
import {
  counting,
  day,
  fails,
  INDEX,
  libraryOn,
  rowsOf,
  series,
  streamOf,
  upTo,
  valuesOf,
  versionsOf,
} from "../../../support/helpers.ts";
import { onBackends } from "../../../support/places.ts";
import { keysOf, recording } from "../../../support/spy.ts";
import { appendToBoth, twoSymbols, valuesOfBoth } from "../../../support/transactions.ts";

onBackends((newUrl) => {
  test("it changes several symbols at one time, and gives one commit for each", async () => {
    const { library } = await twoSymbols(backend(newUrl()));
    const result = await library.transaction(
      async (tx) => {
        await tx.write("new", series("d1:5"), INDEX);
        await tx.append("b", series("d2:2"));
        await tx.upsert("b", series("d1:0 d3:3"));
        await tx.deleteSymbol("a");
        return valuesOf(tx, "b");
      },
      { message: "load" },
    );
    const { committedAt } = result;
    expect(result).toEqual({
      value: [0, 2, 3],
      applied: true,
      committedAt,
      commits: [
        { symbol: "b", version: 1, committedAt, applied: true, rows: 3, rowsAdded: 3, rowsRemoved: 1 },
        { symbol: "new", version: 0, committedAt, applied: true, rows: 1, rowsAdded: 1, rowsRemoved: 0 },
      ],
    });
    expect(await library.listSymbols()).toEqual(["b", "new"]);
    const times = { committedAt, knownAt: committedAt, message: "load" };
    expect(await library.describe("b")).toMatchObject({ ...times, operation: "transaction" });
    expect(await library.describe("new")).toMatchObject({ ...times, operation: "write" });
    expect(await valuesOf(library, "b", { asOf: new Date(committedAt - 1) })).toEqual([1]);
  });
});

test("tx has every call of the library that reads or changes a symbol", async () => {
  const library = await libraryOn();
  const { value } = await library.transaction(methodsOf);
  const onWholeHistories = [
    "compare",
    "copySymbol",
    "erase",
    "prune",
    "renameSymbol",
    "restoreAll",
    "revert",
    "undelete",
  ];
  const onBranches = ["branch", "createBranch", "deleteBranch", "listBranches", "merge"];
  const onSnapshots = ["createSnapshot", "deleteSnapshot", "listSnapshots"];
  const others = [
    "format",
    "log",
    "options",
    "stage",
    "stagedSymbols",
    "symbol",
    "transaction",
    "watch",
    "watchMany",
    "writer",
  ];
  expect(methodsOf(library).filter((name) => !value.includes(name))).toEqual(
    [...onWholeHistories, ...onBranches, ...onSnapshots, ...others].sort(),
  );
});

describe("nothing is published", () => {
  test("if the callback throws, whose error comes out as it is", async () => {
    const { library } = await twoSymbols();
    const error = new RangeError("no");
    const failing = library.transaction(async (tx) => {
      await tx.append("a", streamOf(counting(0, 0), series("d2:2")));
      await tx.read("a");
      throw error;
    });
    await expect(failing).rejects.toBe(error);
    expect(await valuesOfBoth(library)).toEqual([[1], [1]]);
    await sweep(library, { graceMs: 0 });
    expect((await usage(library)).symbols.map(({ reclaimable }) => reclaimable)).toEqual([0, 0]);
  });

  test.for([
    ["rows that are out of order", (tx) => tx.append("b", series("d0:0")), "E_UNSORTED"],
    ["a stream that is out of order", (tx) => tx.append("b", streamOf(series("d0:0"))), "E_UNSORTED"],
    ["a misspelt option", (tx) => tx.append("b", series("d2:2"), { mesage: "" }), "E_INVALID_ARGUMENT"],
    ["a version that is not the latest", (tx) => tx.append("b", series("d2:2"), { ifVersion: 7 }), "E_CONFLICT"],
    ["a batch with one bad request", (tx) => tx.writeBatch([{ symbol: "b", data: 1 }]), "E_INVALID_ARGUMENT"],
  ])("if a change fails for %s, even when that is caught or not awaited", async ([, change, code]) => {
    const { library } = await twoSymbols();
    for (const after of [(done) => done.catch(() => {}), () => {}]) {
      const body = async (tx) => {
        await tx.append("a", series("d2:2"));
        await after(change(tx));
      };
      await fails(library.transaction(body), code, /^Cannot (append to|write) "b"/);
    }
    expect(await valuesOfBoth(library)).toEqual([[1], [1]]);
  });

  test("if a long batch outlives the callback", async () => {
    const library = await libraryOn();
    const requests = upTo(100).map((n) => ({ symbol: `s${n}`, data: [{ v: n }] }));
    await fails(
      library.transaction((tx) => void tx.writeBatch(requests)),
      "E_INVALID_ARGUMENT",
      "await each call",
    );
    expect(await library.listSymbols()).toEqual([]);
  });

  test.for(["its own", "a change's"])("if %s signal aborts while the callback is stuck", async (whose) => {
    const { library } = await twoSymbols();
    const signal = AbortSignal.timeout(5);
    const stuck = async (tx) => {
      await tx.append("a", series("d2:2"), whose === "its own" ? {} : { signal });
      await new Promise(() => {});
    };
    await fails(library.transaction(stuck, whose === "its own" ? { signal } : {}), "E_ABORTED");
    expect(await valuesOf(library, "a")).toEqual([1]);
  });
});

test("a tx that is used after its callback has ended is an error", async () => {
  const { library } = await twoSymbols();
  const { value: late } = await library.transaction((tx) => ({ tx, rows: tx.scan("a") }));
  for (const call of [
    late.tx.append("a", series("d2:2")),
    late.tx.read("a"),
    late.tx.listSymbols(),
    late.tx.readBatch(["a"]),
    late.rows.next(),
  ].map((each) => each.catch((error) => error)))
    await fails(
      call.then((error) => Promise.reject(error)),
      "E_INVALID_ARGUMENT",
      "transaction has ended",
    );
  expect(await versionsOf(library, "a")).toEqual([0]);
});

describe("the callback runs again", () => {
  /** `disturb` runs after the callback's first `times` runs. */
  async function runsOf(read, disturb, { times = 1, ...options } = {}) {
    const { library } = await twoSymbols();
    let runs = 0;
    await library.transaction(async (tx) => {
      await read(tx);
      if (++runs <= times) await disturb(library, runs);
      await tx.append("b", series("d2:2"));
    }, options);
    expect(await valuesOf(library, "b")).toEqual([1, 2]);
    return runs;
  }
  const change = (library) => library.writeMetadata("a", 1);

  test("if a symbol that it read has changed, come or gone", async () => {
    expect(await runsOf((tx) => tx.describe("a"), change)).toBe(2);
    expect(
      await runsOf(
        (tx) => tx.hasSymbol("a"),
        (library) => library.deleteSymbol("a"),
      ),
    ).toBe(2);
    expect(
      await runsOf(
        (tx) => tx.hasSymbol("c"),
        (library) => library.write("c", [{ v: 1 }]),
      ),
    ).toBe(2);
    expect(
      await runsOf(
        (tx) => tx.listSymbols(),
        (library) => library.write("c", [{ v: 1 }]),
      ),
    ).toBe(2);
  });

  test("and not for a symbol that it only changes, nor for upkeep, nor for another's read", async () => {
    expect(
      await runsOf(
        () => {},
        (library) => library.writeMetadata("b", 1),
      ),
    ).toBe(1);
    expect(
      await runsOf(
        (tx) => tx.listSymbols({ prefix: "a" }),
        (library) => library.write("c", [{ v: 1 }]),
      ),
    ).toBe(1);
    const upkeep = async (library) => {
      await library.transaction(async (tx) => tx.write("c", (await tx.read("a")).table));
      await compact(library);
      await sweep(library, { graceMs: 0, full: true });
    };
    expect(await runsOf((tx) => tx.read("a"), upkeep)).toBe(1);
  });

  test("no more often than `retries` allows", async () => {
    expect(await runsOf((tx) => tx.read("a"), change, { times: 2, retries: 2 })).toBe(3);
    await fails(
      runsOf((tx) => tx.read("a"), change, { times: 3, retries: 2 }),
      "E_CONFLICT",
      '"a"',
      "3 times",
    );
  });

  test("if it threw after reads of different moments", async () => {
    const { library } = await twoSymbols();
    let runs = 0;
    const { value, applied } = await library.transaction(async (tx) => {
      const a = await valuesOf(tx, "a");
      if (++runs === 1) await library.transaction(appendToBoth);
      if (String(a) !== String(await valuesOf(tx, "b"))) throw new Error("The two differ.");
      return a;
    });
    expect([value, applied, runs]).toEqual([[1, 2], false, 2]);
  });

  test("and a stream from outside it still gives all its rows", async () => {
    const stream = streamOf(counting(0, 5), counting(5, 5));
    const library = await libraryOn(undefined, { rowsPerSegment: 3 });
    await library.write("a", [{ v: 1 }]);
    let runs = 0;
    await library.transaction(async (tx) => {
      await tx.read("a");
      await tx.write("copy", stream, INDEX);
      if (++runs === 1) await change(library);
    });
    expect([runs, await valuesOf(library, "copy")]).toEqual([2, upTo(10)]);

    const other = streamOf(counting(0, 5));
    const moving = library.transaction(async (tx) => {
      const { version } = await tx.describe("a");
      await tx.write(`copy of ${version}`, other);
      if (version === 1) await change(library);
    });
    await fails(moving, "E_INVALID_ARGUMENT", "Open it inside the callback");
  });

  test("and a source that can be read again gives the rows that it has then", async () => {
    const library = await libraryOn();
    await library.write("a", [{ v: 1 }]);
    let runs = 0;
    const source = { [Symbol.asyncIterator]: () => streamOf([{ v: runs }]) };
    await library.transaction(async (tx) => {
      await tx.read("a");
      runs++;
      await tx.write("copy", source);
      if (runs === 1) await change(library);
    });
    expect(await valuesOf(library, "copy")).toEqual([2]);
  });
});

test("a stream that two changes share is refused, and not taken for empty by the second", async () => {
  const library = await libraryOn();
  const data = streamOf(series("d1:1"));
  const requests = ["a", "b"].map((symbol) => ({ symbol, data }));
  await fails(library.writeBatch(requests, { atomic: true }), "E_INVALID_ARGUMENT", "uses it up");
  expect(await library.listSymbols()).toEqual([]);
});

test("a job that has run is skipped, even if its callback now throws", async () => {
  const { library } = await twoSymbols();
  const job = async (tx) => {
    if ((await tx.describe("a")).rows > 1) throw new Error("It is there already.");
    await tx.append("a", series("d2:2"));
  };
  const once = { writer: "job", sequence: 1 };
  expect((await library.transaction(job, { once })).applied).toBe(true);
  expect(await library.transaction(job, { once })).toMatchObject({ applied: false, value: undefined });
});

test("the log does not call it an append if the symbol was deleted first", async () => {
  const { library } = await twoSymbols();
  await library.transaction(async (tx) => {
    await tx.deleteSymbol("a");
    await tx.append("a", series("d2:2"));
  });
  expect(await library.listVersions("a")).toMatchObject([{ version: 1, operation: "transaction" }]);
});

test("write skew cannot happen", async () => {
  const { shared, library } = await twoSymbols();
  let [arrived, meet] = [0];
  const bothHaveRead = new Promise((resolve) => (meet = resolve));
  const leave = async (own) =>
    (await libraryOn(shared)).transaction(async (tx) => {
      const onCall = (await valuesOfBoth(tx)).flat().filter(Boolean).length;
      if (++arrived === 2) meet();
      await bothHaveRead;
      if (onCall === 2) await tx.write(own, series("d1:0"));
    });
  const outcomes = await Promise.all(["a", "b"].map(leave));
  expect(outcomes.map(({ applied }) => applied).sort()).toEqual([false, true]);
  expect((await valuesOfBoth(library)).flat().sort()).toEqual([0, 1]);
});

test("many transactions of one store on one symbol all get through", async () => {
  const { library } = await twoSymbols();
  await Promise.all(
    upTo(30).map(() => library.transaction(async (tx) => tx.write("a", [{ v: (await valuesOf(tx, "a"))[0] + 1 }]))),
  );
  expect(await valuesOf(library, "a")).toEqual([31]);
});

describe("data", () => {
  test.for([2 ** 26, 50])(
    "can be used again once its call has settled, with room for %i bytes",
    async (bytesInFlight) => {
      const library = await libraryOn(undefined, { rowsPerSegment: 4, tuning: { bytesInFlight } });
      const v = new Float64Array(6);
      const text = vectorFromArray([..."abcdef"], new Utf8());
      const table = new Table({ text });
      const bytes = tableToIPC(table);
      await library.transaction(async (tx) => {
        for (const n of [1, 2]) await tx.append("columns", { v: v.fill(n) });
        await tx.write("table", table);
        await tx.write("batches", table.batches);
        await tx.write("bytes", bytes);
        for (const array of [v, text.data[0].values, bytes]) array.fill(120);
      });
      expect((await valuesOf(library, "columns")).join("")).toBe("111111222222");
      for (const symbol of ["table", "batches", "bytes"])
        expect((await rowsOf(library, symbol)).map((row) => row.text).join("")).toBe("abcdef");
    },
  );

  test("that is a stream, or does not fit, is uploaded as it comes", async () => {
    const { backend: recorded, during } = recording(backend("memory:"));
    const library = await libraryOn(recorded, { tuning: { bytesInFlight: 100_000 } });
    const uploaded = [];
    await library.transaction(async (tx) => {
      for (const n of upTo(6)) {
        const calls = await during(() => tx.write(`s${n}`, n % 2 ? streamOf(counting(0, 1000)) : counting(0, 1000)));
        uploaded.push(calls.some(({ kind }) => kind === "data"));
      }
    });
    expect(uploaded).toEqual([false, true, false, true, true, true]);
    expect(await valuesOf(library, "s5")).toEqual(upTo(1000));
  });

  test("can stream from a symbol back into it", async () => {
    const library = await libraryOn(undefined, { rowsPerSegment: 3 });
    await library.write("s", counting(0, 10), INDEX);
    await library.transaction(async (tx) => {
      async function* doubled() {
        for await (const batch of tx.scan("s")) yield toRows(batch).map(({ ts, v }) => ({ ts, v: 2 * v }));
      }
      await tx.append("s", counting(10, 1));
      await tx.write("s", doubled());
    });
    expect([await versionsOf(library, "s"), await valuesOf(library, "s")]).toEqual([
      [1, 0],
      upTo(11).map((n) => 2 * n),
    ]);
  });
});

describe("staged chunks", () => {
  test("stay staged if the transaction fails, even after a second finalize in it", async () => {
    const { library } = await twoSymbols();
    await library.stage("a", series("d2:2"));
    const twice = async (tx) => {
      await tx.finalize("a");
      expect(await valuesOf(tx, "a", { includeStaged: true })).toEqual([1, 2]);
      await tx.finalize("a");
    };
    await fails(library.transaction(twice), "E_NO_STAGED_DATA");
    expect(await valuesOf(library, "a", { includeStaged: true })).toEqual([1, 2]);
  });

  test("that came after the callback had read its own finalize make it run again", async () => {
    const { shared, library } = await twoSymbols();
    await library.stage("a", series("d2:2"));
    let runs = 0;
    const { value } = await library.transaction(async (tx) => {
      await tx.finalize("a");
      const values = await valuesOf(tx, "a");
      if (++runs === 1) await library.stage("a", series("d3:3"));
      if (runs === 1) await library.transaction(async (other) => other.write("b", (await other.read("a")).table));
      return values;
    });
    expect([value, await valuesOf(library, "a"), await keysOf(shared, "append")]).toEqual([[1, 2, 3], [1, 2, 3], []]);
  });
});

describe("once", () => {
  const once = { writer: "job", sequence: 5 };

  test("skips a repeat, whose rows would no longer fit", async () => {
    const { library } = await twoSymbols();
    const load = async (tx) => {
      await tx.append("a", series("d2:2 d3:3"));
      await tx.append("b", streamOf(series("d2:2 d3:3")));
      return valuesOf(tx, "a");
    };
    expect(await library.transaction(load, { once })).toMatchObject({ applied: true });
    expect(await library.transaction(load, { once })).toEqual({
      applied: false,
      value: [1, 2, 3],
      commits: [],
      committedAt: null,
    });
  });

  test("refuses all of it if one symbol has passed the number over", async () => {
    const { library } = await twoSymbols();
    await library.writeMetadata("b", 1, { once: { ...once, sequence: 6 } });
    await fails(library.transaction(appendToBoth, { once }), "E_CONFLICT", '"b", but never that one');
    expect((await library.append("a", series("d2:2"), { once })).applied).toBe(true);
  });
});

test("all its versions are known at one time, which follows the latest of each symbol", async () => {
  const library = await libraryOn();
  const knownTimes = async () =>
    Promise.all(["a", "b"].map(async (symbol) => (await library.describe(symbol)).knownAt));
  await library.transaction(appendToBoth, { knownAt: day(5) });
  expect(await knownTimes()).toEqual([day(5), day(5)]);
  await fails(library.transaction(appendToBoth, { knownAt: day(4) }), "E_INVALID_ARGUMENT", "never goes back");
  await fails(
    library.transaction((tx) => tx.writeMetadata("a", 1, { knownAt: day(7) }), { knownAt: day(6) }),
    "E_INVALID_ARGUMENT",
    "the same",
  );
  const soon = new Date(Date.now() + 600_000);
  await library.writeMetadata("a", 1, { knownAt: soon });
  await library.transaction(appendToBoth);
  expect(await knownTimes()).toEqual([soon, soon]);
});

describe("an atomic batch", () => {
  const requests = (text) => [
    { symbol: "a", data: series("d2:2") },
    { symbol: "b", data: series(text) },
  ];

  test("rejects as a whole", async () => {
    const { library } = await twoSymbols();
    await fails(library.appendBatch(requests("d0:0"), { atomic: true }), "E_UNSORTED", 'append to "b"');
    await fails(
      library.appendBatch([...requests("d2:2"), { symbol: "", data: [] }], { atomic: true }),
      "E_INVALID_ARGUMENT",
    );
    await fails(
      library.appendBatch(requests("d2:2"), { message: "m" }),
      "E_INVALID_ARGUMENT",
      "`message` needs `atomic`",
    );
    expect(await valuesOfBoth(library)).toEqual([[1], [1]]);
  });

  test("gives each request its symbol's commit, also where nothing changed", async () => {
    const { library } = await twoSymbols();
    const options = { atomic: true, once: { writer: "job", sequence: 1 } };
    const shown = async (results) =>
      (await results).map(({ status, value }) => [status, value.symbol, value.version, value.applied].join(" "));
    expect(await shown(library.upsertBatch(requests("d1:1"), options))).toEqual([
      "fulfilled a 1 true",
      "fulfilled b 0 false",
    ]);
    expect(await shown(library.upsertBatch(requests("d1:9"), options))).toEqual([
      "fulfilled a 1 false",
      "fulfilled b 0 false",
    ]);
    expect(await library.upsertBatch([], options)).toEqual([]);
  });
});

test("a read-only store can read in one, and closing a store waits for one", async () => {
  const { shared } = await twoSymbols();
  const reader = await libraryOn(shared, { open: { readOnly: true } });
  expect((await reader.transaction(valuesOfBoth)).value).toEqual([[1], [1]]);
  await fails(reader.transaction(appendToBoth), "E_PERMISSION");

  const store = await open(shared);
  const running = (await store.library("lib")).transaction(appendToBoth);
  await store.close();
  expect([await valuesOfBoth(reader), (await running).applied]).toEqual([
    [
      [1, 2],
      [1, 2],
    ],
    true,
  ]);
});
