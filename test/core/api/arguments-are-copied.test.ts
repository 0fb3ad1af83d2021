// A call takes its arguments as they are when it is made.
import { getEventListeners } from "node:events";
import { inspect } from "node:util";
import { Table, Utf8, vectorFromArray } from "apache-arrow";
import * as firndb from "firndb";
import { backend, maintain, open, toRows, verify } from "firndb";
import { describe, expect, test } from "vitest";
import { CALLS, furnish, methodsOf, prepared } from "../../support/calls.ts";
import { counting, day, fails, fakeClock, INDEX, libraryOn, rowsOf, upTo, valuesOf } from "../../support/helpers.ts";
import { tableOfData } from "../../support/packable.ts";
import { before, intercept, kindOf } from "../../support/spy.ts";

/** `lend` wraps a value so that, after `recall`, any look at it or into it throws or sees nonsense. */
function loans() {
  const undo = [];
  function lend(value) {
    if (value instanceof Date) undo.push(() => value.setTime(Number.NaN));
    if (!Array.isArray(value) && value?.constructor !== Object) return value;
    const copy = Array.isArray(value)
      ? value.map(lend)
      : Object.fromEntries(Object.entries(value).map(([key, item]) => [key, lend(item)]));
    const { proxy, revoke } = Proxy.revocable(copy, {});
    undo.push(revoke);
    return proxy;
  }
  return { lend, recall: () => undo.map((step) => step()) };
}

const shown = (result) =>
  inspect(result instanceof Table ? toRows(result) : result, { depth: 12, maxArrayLength: 1000 }).replace(
    /\d{15}-?[0-9a-f]{16}/g,
    "an id",
  );

test("the list of calls leaves none out", async () => {
  const methods = methodsOf(await libraryOn());
  const others = "format options backend col lit open toRows maintain clearCache FirnError LIMITS".split(" ");
  const names = [...methods, ...Object.keys(firndb), "sql", "importFile", "exportTables"].filter(
    (name) => !others.includes(name),
  );
  expect(Object.keys(CALLS).sort()).toEqual(names.sort());
});

test.for(Object.keys(CALLS))("%s never looks at its arguments once it has returned its promise", async (name) => {
  const outcomes = [];
  for (const isRecalled of [false, true]) {
    const library = await libraryOn(undefined, { clock: fakeClock() });
    const call = await prepared(name, library, await furnish(library));
    const { lend, recall } = loans();
    const result = call(lend);
    if (isRecalled) recall();
    outcomes.push(shown(await result), await rowsOf(library, "s"));
  }
  expect(outcomes.slice(2)).toEqual(outcomes.slice(0, 2));
});

test("nor do the calls on a store", async () => {
  const shared = backend("memory:");
  const recalled = (call, options) => {
    const { lend, recall } = loans();
    const result = call(lend(options));
    recall();
    return result;
  };
  const store = await recalled((options) => open(shared, options), { application: "a" });
  const created = await recalled((options) => store.createLibrary("x", options), { dedup: true });
  const opened = await recalled((options) => store.library("y", options), { create: true, rowsPerSegment: 7 });
  expect([created.options.dedup, opened.options.rowsPerSegment]).toEqual([true, 7]);
  expect((await recalled((options) => maintain(shared, options), { application: "a" })).libraries).toHaveLength(2);
});

test("a buffer of rows, one row object, and the values inside it can be used again at once", async () => {
  const library = await libraryOn();
  const row = { ts: day(1), tags: ["a"], bytes: Buffer.of(1), at: { n: 1 }, map: new Map([["k", [1]]]) };
  const buffer = [];
  const pending = upTo(40, 1).map((n) => {
    row.ts.setTime(day(n));
    [row.tags[0], row.bytes[0], row.at.n, row.map.get("k")[0]] = [`t${n}`, n, n, n];
    buffer.push(row);
    const appended = n % 2 ? library.append("s", buffer, INDEX) : library.appendBatch([{ symbol: "b", data: buffer }]);
    buffer.length = 0;
    return appended;
  });
  await Promise.all(pending);
  const expected = (n) => ({
    ts: day(n),
    tags: [`t${n}`],
    bytes: Uint8Array.of(n),
    at: { n },
    map: new Map([["k", [n]]]),
  });
  expect(await rowsOf(library, "s")).toEqual(upTo(20).map((n) => expected(2 * n + 1)));
  expect(await rowsOf(library, "b")).toEqual(upTo(20).map((n) => expected(2 * n + 2)));
});

test("an option that is inherited is checked and taken, and an instance of a class and a row that contains itself are refused", async () => {
  const library = await libraryOn();
  await library.write("s", counting(0, 5), Object.create(INDEX));
  expect(await valuesOf(library, "s", Object.create({ range: { to: 1 } }))).toEqual([0, 1]);
  await fails(library.read("s", Object.create({ asOf: "soon" })), "E_INVALID_ARGUMENT", "asOf");
  await fails(
    library.write("s", [
      {
        price: new (class Money {
          cents = 1;
        })(),
      },
    ]),
    "E_SCHEMA",
    "no Arrow type",
  );
  const row = {};
  Object.assign(row, { a: row, b: row });
  await fails(library.write("s", [row]), "E_LIMIT", "nesting");
});

describe.for(["plain", "packed"])("a borrowed array that changes during a %s write", (encoding) => {
  const CHANGES = {
    "is reversed": ({ ts }) => ts.reverse(),
    "moves back, and stays in order": ({ ts }) => ts.set(ts.map((value) => value - 10n ** 6n)),
    "gets other values": ({ v }) => v.fill(-1),
    "is transferred": ({ v }) => structuredClone(v.buffer, { transfer: [v.buffer] }),
  };

  test.for(Object.keys(CHANGES))("fails the call: it %s", async (name) => {
    const codes = new Set();
    for (const method of ["write", "stage"]) {
      const data = counting(0, 600_000);
      const isRows = ({ verb, key }) => verb === "put" && ["data", "append"].includes(kindOf(key));
      const changing = before(backend("memory:"), isRows, () => CHANGES[name](data));
      const library = await libraryOn(changing, {
        encoding,
        dedup: true,
        rowsPerSegment: 50_000,
        tuning: { bytesInFlight: 1 },
      });
      const error = await library[method]("s", data, INDEX).then(
        () => undefined,
        (reason) => reason,
      );
      codes.add(error && `${error.code} ${/changed while/.test(error.message)}`);
      expect((await verify(library, { deep: true })).problems).toEqual([]);
    }
    expect([...codes]).toEqual(["E_INVALID_ARGUMENT true"]);
  });

  test("never stores text that is not valid", async () => {
    const text = vectorFromArray(
      upTo(20_000).map((n) => `é${n % 9}`.padEnd(500)),
      new Utf8(),
    ).data[0];
    const changing = before(
      backend("memory:"),
      ({ key }) => kindOf(key) === "data",
      () => text.values.fill(0xff),
    );
    const library = await libraryOn(changing, { encoding, rowsPerSegment: 5000, tuning: { bytesInFlight: 1 } });
    await fails(library.write("s", tableOfData({ text })), "E_INVALID_ARGUMENT", "changed while");
  });
});

test("a batch reports the totals of its requests, each of which still reports its own", async () => {
  const library = await libraryOn();
  const [ofBatch, ofFirst] = [[], []];
  const requests = upTo(40).map((n) => ({
    symbol: `s${n}`,
    data: counting(0, 10),
    onProgress: n ? undefined : (now) => ofFirst.push(now),
  }));
  await library.writeBatch([...requests, null], { onProgress: (now) => ofBatch.push(now) });
  expect([ofBatch.at(-1), ofFirst.at(-1)]).toMatchObject([{ rows: 400, symbols: 41, totalSymbols: 41 }, { rows: 10 }]);
  await library.readBatch(["s0", "s1"], { onProgress: (now) => ofBatch.push(now) });
  expect(ofBatch.at(-1)).toMatchObject({ rows: 20, symbols: 2, totalSymbols: 2 });
});

test("a signal gets one listener, however many calls share it, and none stays behind", async () => {
  const { signal } = new AbortController();
  let most = 0;
  const counted = intercept(backend("memory:"), (_, proceed) => {
    most = Math.max(most, getEventListeners(signal, "abort").length);
    return proceed();
  });
  const library = await libraryOn(counted);
  const symbols = upTo(20).map(String);
  await library.writeBatch(
    symbols.map((symbol) => ({ symbol, data: [{ v: 1 }] })),
    { signal },
  );
  await Promise.all(symbols.map((symbol) => library.read(symbol, { signal })));
  expect([most, getEventListeners(signal, "abort")]).toEqual([1, []]);
});
