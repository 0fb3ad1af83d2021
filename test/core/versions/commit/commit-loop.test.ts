// The commit loop: races, lost replies, conditions, retried jobs and aborts.
import { backend } from "firndb";
import { describe, expect, test } from "vitest";
import {
  counting,
  fails,
  fakeClock,
  INDEX,
  libraryOn,
  series,
  streamOf,
  upTo,
  valuesOf,
  versionsOf,
} from "../../../support/helpers.ts";
import { onBackends } from "../../../support/places.ts";
import { before, bytesOf, intercept, isSwapOfRef, keysOf, kindOf, recording } from "../../../support/spy.ts";

/** The first swap of a ref lands, `between` runs, and then its reply is replaced. */
function losingReply(inner, reply, between = async () => {}) {
  let lost = false;
  return intercept(inner, async (call, proceed) => {
    const result = await proceed();
    if (lost || !isSwapOfRef(call)) return result;
    lost = true;
    await between();
    return reply();
  });
}

const dropped = () => Promise.reject(new Error("socket hang up"));
const refused = () => ({ written: false });

onBackends((newUrl) => {
  test.for([
    ["dropped", dropped, 0],
    ["dropped", dropped, 1],
    ["refused, as after a blind retry", refused, 1],
    ["dropped", dropped, 20],
  ])(
    "a swap lands and its reply is %s, with $2 commits in between: one row, one version",
    async ([, reply, others]) => {
      const shared = backend(newUrl());
      const other = await libraryOn(shared);
      const rival = async () => {
        for (const n of upTo(others)) await other.append("s", [{ v: n + 1 }]);
      };
      const library = await libraryOn(losingReply(shared, reply, rival));
      expect(await library.append("s", [{ v: 0 }])).toMatchObject({ version: 0, applied: true, rows: 1 });
      expect(await valuesOf(other, "s")).toEqual(upTo(others + 1));
      expect(await versionsOf(other, "s")).toHaveLength(others + 1);
    },
  );

  test("a handle is never stale", async () => {
    const shared = backend(newUrl());
    const [a, b] = [await libraryOn(shared), await libraryOn(shared)];
    await a.write("s", series("d1:1"), INDEX);
    expect(await valuesOf(a, "s")).toEqual([1]);
    await b.append("s", series("d2:2"));
    expect(await valuesOf(a, "s")).toEqual([1, 2]);
    await fails(a.append("s", series("d3:3"), { ifVersion: 0 }), "E_CONFLICT", "version 0", "version 1");
    expect(await a.append("s", series("d3:3"), { ifVersion: 1 })).toMatchObject({ version: 2 });
  });

  test("a ref that is lost is not taken for one that was never written", async () => {
    const shared = backend(newUrl());
    const library = await libraryOn(shared);
    for (const n of [1, 2]) await library.append("s", [{ v: n }]);
    await shared.delete(await keysOf(shared, "ref"));
    const again = await libraryOn(shared);
    for (const call of [again.read("s"), again.hasSymbol("s"), again.append("s", [{ v: 3 }])].map((work) =>
      fails(work, "E_CORRUPT", "firn repair"),
    ))
      await call;
    expect(await keysOf(shared, "ref")).toEqual([]);
  });
});

describe("a swap that goes unanswered", () => {
  test("is sent again if it did not land, and a late copy of it then changes nothing", async () => {
    const shared = backend("memory:");
    let late;
    const delaying = intercept(shared, (call, proceed) => {
      if (late || !isSwapOfRef(call)) return proceed();
      late = proceed;
      return dropped();
    });
    const library = await libraryOn(delaying);
    await library.append("s", [{ v: 1 }]);
    expect(await late()).toEqual({ written: false });
    expect(await valuesOf(library, "s")).toEqual([1]);
  });

  test("is E_COMMIT_UNKNOWN if storage stays silent", async () => {
    let down = false;
    const failing = intercept(backend("memory:"), (call, proceed) => {
      down ||= isSwapOfRef(call);
      return down ? dropped() : proceed();
    });
    const error = await fails(
      (await libraryOn(failing, { clock: fakeClock() })).append("s", [{ v: 1 }]),
      "E_COMMIT_UNKNOWN",
      '"s"',
      "socket hang up",
    );
    expect(error.cause).toBeDefined();
  });

  test("is E_COMMIT_UNKNOWN if the caller aborts, but an abort before it is E_ABORTED", async () => {
    for (const [kind, code] of [
      ["data", "E_ABORTED"],
      ["ref", "E_COMMIT_UNKNOWN"],
    ]) {
      const [shared, controller] = [backend("memory:"), new AbortController()];
      const hanging = intercept(shared, (call, proceed) => {
        if (call.verb !== "put" || kindOf(call.key) !== kind) return proceed();
        controller.abort();
        return new Promise(() => {});
      });
      await fails((await libraryOn(hanging)).append("s", [{ v: 1 }], { signal: controller.signal }), code);
      expect(await keysOf(shared, "ref")).toEqual([]);
    }
  });
});

describe("after a lost race", () => {
  async function racing(rival, options = {}) {
    const shared = backend("memory:");
    const other = await libraryOn(shared, options);
    const { backend: recorded, during } = recording(before(shared, isSwapOfRef, () => rival(other)));
    return { other, during, library: await libraryOn(recorded) };
  }

  test.for([
    ["in memory", (data) => data],
    ["a stream", streamOf],
  ])("the uploads are kept: %s", async ([, wrap]) => {
    const { other, library, during } = await racing((rival) => rival.append("s", counting(1, 1)), {
      rowsPerSegment: 10,
    });
    await other.write("s", counting(0, 1), INDEX);
    const calls = await during(() => library.append("s", wrap(counting(2, 25))));
    expect(calls.filter(isSwapOfRef)).toHaveLength(2);
    expect(calls.filter(({ verb, kind }) => verb === "put" && kind === "data")).toHaveLength(3);
    expect(await valuesOf(other, "s")).toEqual(upTo(27));
  });

  test("a spent stream is converted again if the rival set another schema", async () => {
    const { other, library } = await racing(
      (rival) => rival.write("s", { v: Float64Array.of(0), ts: BigInt64Array.of(0n) }, INDEX),
      { rowsPerSegment: 2 },
    );
    await library.append("s", streamOf({ ts: Int32Array.of(1, 2, 3), v: Int8Array.of(1, 2, 3) }), INDEX);
    expect(await valuesOf(other, "s")).toEqual([0, 1, 2, 3]);
    expect((await other.describe("s")).range).toEqual({ from: 0n, to: 3n });
  });

  test("the rows are checked against the rival's", async () => {
    const { other, library } = await racing((rival) => rival.append("s", series("d5:5")));
    await other.write("s", series("d1:1"), INDEX);
    await fails(library.append("s", series("d2:2")), "E_UNSORTED", "2024-01-05");
    expect(await valuesOf(other, "s")).toEqual([1, 5]);
  });

  test("ifVersion: null lets only one of two creators through", async () => {
    const { other, library } = await racing((rival) => rival.write("s", [{ v: 1 }], { ifVersion: null }));
    await fails(library.write("s", [{ v: 2 }], { ifVersion: null }), "E_CONFLICT", "not to exist");
    expect(await valuesOf(other, "s")).toEqual([1]);
  });
});

describe("one store", () => {
  test("queues its commits on a symbol in the order of the calls", async () => {
    const { backend: recorded, during } = recording(backend("memory:"));
    const library = await libraryOn(recorded);
    const calls = await during(() => Promise.all(upTo(30).map((n) => library.append("s", counting(n, 1), INDEX))));
    expect(calls.filter(isSwapOfRef)).toHaveLength(30);
    expect(await valuesOf(library, "s")).toEqual(upTo(30));
  });

  test("reads, and aborts a queued commit, while another commit is stuck", async () => {
    const shared = backend("memory:");
    await (await libraryOn(shared)).write("s", [{ v: 1 }]);
    const library = await libraryOn(
      before(shared, isSwapOfRef, async () => {
        expect(await valuesOf(library, "s")).toEqual([1]);
        await fails(library.append("s", [{ v: 9 }], { signal: AbortSignal.timeout(5) }), "E_ABORTED");
      }),
    );
    await library.append("s", [{ v: 2 }]);
    expect(await valuesOf(library, "s")).toEqual([1, 2]);
  });

  test("keeps to its concurrency, and to its bytes in flight", async () => {
    const inFlight = (calls, amount) =>
      Math.max(
        ...calls.map(({ start }) =>
          calls.filter((call) => call.start <= start && start < call.end).reduce((sum, call) => sum + amount(call), 0),
        ),
      );
    const { backend: recorded, during } = recording(backend("memory:"));
    const few = await libraryOn(recorded, {
      open: { concurrency: 3 },
      encoding: "plain",
      rowsPerSegment: 10_000,
      compression: "none",
    });
    expect(inFlight(await during(() => few.write("s", counting(0, 200_000)).then(() => few.read("s"))), () => 1)).toBe(
      3,
    );
    const small = await libraryOn(recorded, { tuning: { bytesInFlight: 500_000 } });
    const calls = await during(() => small.write("s", counting(0, 200_000)));
    expect(bytesOf(calls, "put", "data")).toBeGreaterThan(3_200_000);
    expect(inFlight(calls, ({ kind, bytes }) => (kind === "data" ? bytes : 0))).toBeLessThan(500_000);
  });

  test("publishes nothing if an upload fails", async () => {
    const shared = backend("memory:");
    const library = await libraryOn(
      intercept(shared, ({ verb, key }, proceed) => (verb === "put" && kindOf(key) === "data" ? dropped() : proceed())),
    );
    await fails(library.write("s", [{ v: 1 }]), "E_STORAGE", '"s"', "socket hang up");
    expect(await library.hasSymbol("s")).toBe(false);
  });
});

describe("once", () => {
  const once = (sequence, writer = "job") => ({ once: { writer, sequence } });

  test("applies a writer's sequence once, also after a prune or a delete", async () => {
    const library = await libraryOn();
    expect(await library.append("s", [{ v: 1 }], { ...once(1), ifVersion: null })).toMatchObject({ applied: true });
    expect(await library.append("s", [{ v: 1 }], { ...once(1), ifVersion: null })).toMatchObject({
      applied: false,
      version: 0,
      rows: 1,
      rowsAdded: 0,
    });
    await library.append("s", [{ v: 2 }], { ...once(5), prunePrevious: true });
    for (const sequence of [1, 5]) expect((await library.append("s", [{ v: 9 }], once(sequence))).applied).toBe(false);
    await library.append("s", [{ v: 3 }], once(1, "another job"));
    expect(await valuesOf(library, "s")).toEqual([1, 2, 3]);
    await library.deleteSymbol("s");
    expect((await library.append("s", [{ v: 9 }], once(5))).applied).toBe(false);
    expect(await library.hasSymbol("s")).toBe(false);
  });

  test("makes a call safe to repeat after E_COMMIT_UNKNOWN", async () => {
    const [shared, controller] = [backend("memory:"), new AbortController()];
    const library = await libraryOn(losingReply(shared, dropped, async () => controller.abort()));
    await fails(library.append("s", [{ v: 1 }], { ...once(1), signal: controller.signal }), "E_COMMIT_UNKNOWN");
    expect((await library.append("s", [{ v: 1 }], once(1))).applied).toBe(false);
    expect(await valuesOf(library, "s")).toEqual([1]);
  });

  test("is recorded by an upsert that changes nothing", async () => {
    const library = await libraryOn();
    await library.write("s", series("d1:1"), INDEX);
    await library.upsert("s", series("d1:1"), once(1));
    await library.upsert("s", series("d1:2"));
    await library.upsert("s", series("d1:1"), once(1));
    expect([await valuesOf(library, "s"), await versionsOf(library, "s")]).toEqual([[2], [1, 0]]);
  });
});
