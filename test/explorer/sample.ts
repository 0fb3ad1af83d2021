// A small store with one of everything that the explorer shows.
import { Decimal, Int64, makeData, makeVector, Table, TimestampNanosecond, Utf8, vectorFromArray } from "apache-arrow";
import { open } from "firndb";
import { day, upTo } from "../support/helpers.ts";

export const price = (n, ticker, close) => ({ ts: day(n), ticker, close });
export const iso = (n) => day(n).toISOString().replace(".000", "");

const exact = () =>
  new Table({
    ts: makeVector(
      makeData({
        type: new TimestampNanosecond("America/New_York"),
        data: BigInt64Array.of(1_704_205_800_000_000_001n, 1_704_205_800_000_000_002n),
      }),
    ),
    id: vectorFromArray([2n ** 63n - 1n, -(2n ** 53n) - 1n], new Int64()),
    amount: makeVector(
      makeData({ type: new Decimal(4, 38, 128), length: 2, data: Uint32Array.of(1, 0, 1, 0, 50, 0, 0, 0) }),
    ),
    note: vectorFromArray(["", null], new Utf8()),
  });

/** `px` has the versions 0 to 3, and a branch has a version 3 of its own. */
export async function fillSample(url) {
  const [feed, desk, other] = await Promise.all(
    [{ author: "feed" }, { author: "desk" }, { application: "risk" }].map((options) => open(url, options)),
  );
  const [lib, asDesk] = [await feed.library("default", { create: true }), await desk.library("default")];
  const rules = { key: ["ticker"], notNull: ["close"], checks: { positive: "close > 0" } };
  const first = upTo(100).flatMap((n) => [price(n + 1, "A", 100 + n), price(n + 1, "B", 500 + n)]);
  await lib.write("px", first, { index: "ts", rules, message: "first load", knownAt: "2024-04-10" });
  await lib.write("names", [{ ticker: "A", name: "Alpha" }], { rules: { key: ["ticker"] } });
  await lib.write("exact", exact(), { index: "ts", metadata: { source: "a vendor" } });
  await lib.createSnapshot("early");
  await lib.upsert("px", [price(2, "A", 9000)], { message: "a bad tick", knownAt: "2024-05-01" });
  await asDesk.transaction(
    async (tx) => {
      await tx.upsert("px", [price(2, "A", 101.5), price(101, "C", 7)]);
      await tx.upsert("names", [{ ticker: "C", name: "Gamma" }]);
    },
    { message: "mend the tick, and list C" },
  );
  const branch = await lib.createBranch("trial");
  await branch.upsert("px", [price(3, "A", 1), price(4, "B", 2)], { message: "on trial" });
  await branch.deleteSymbol("exact");
  await branch.write("draft", [{ v: 1 }]);
  await asDesk.upsert("px", [price(3, "A", 3)], { message: "on the main line" });
  await (await feed.createLibrary("second")).write("other", [{ v: 1 }]);
  await feed.createLibrary("vacant");
  await (await other.createLibrary("limits")).write("desks", [{ v: 1 }]);
  await Promise.all([feed, desk, other].map((store) => store.close()));
  return url;
}
