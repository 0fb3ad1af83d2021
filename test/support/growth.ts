// Libraries that grow in one direction each, and the calls whose cost is compared between two sizes.
import { compact, sweep, usage, verify } from "firndb";
import { sql } from "firndb/sql";
import { CALLS, furnish, prepared } from "./calls.ts";
import { counting, INDEX, upTo } from "./rows.ts";

const START = 1000;
const row = (n, cells) => [{ ts: BigInt(START + n), v: n, ...cells }];

async function each(count, step) {
  for (const n of upTo(count)) await step(n);
}

/** Each adds to the symbol "s", or to its library. `size` is 1 for the smallest. */
export const DIRECTIONS = {
  rows: { grow: (lib, size) => lib.append("s", counting(START, 20_000 * size)) },
  segments: { options: { rowsPerSegment: 10 }, grow: (lib, size) => lib.append("s", counting(START, 300 * size)) },
  versions: { grow: (lib, size) => each(20 * size, (n) => lib.upsert("s", row(n % 7, { v: n }))) },
  "versions of many segments": {
    options: { rowsPerSegment: 10 },
    async grow(lib, size) {
      await lib.append("s", counting(START, 1500));
      await each(8 * size, (n) => lib.upsert("s", row((n * 131) % 1500, { v: -n })));
    },
  },
  symbols: { grow: (lib, size) => each(10 * size, (n) => lib.write(`other ${n}`, row(n), INDEX)) },
  snapshots: { grow: (lib, size) => each(10 * size, (n) => lib.createSnapshot(`other ${n}`)) },
  chunks: { grow: (lib, size) => each(10 * size, (n) => lib.stage("s", [...row(n), ...row(10 ** 6 - n)], INDEX)) },
  "list values": { grow: (lib, size) => lib.append("s", row(0, { list: upTo(10_000 * size) })) },
  "new columns": {
    grow: (lib, size) => lib.append("s", row(0, Object.fromEntries(upTo(30 * size).map((n) => [`c${n}`, n])))),
  },
  "long strings": { grow: (lib, size) => lib.append("s", row(0, { text: upTo(10_000 * size).join() })) },
  metadata: { grow: (lib, size) => lib.writeMetadata("s", upTo(10_000 * size)) },
};

/** Calls that take in all that has grown. */
const WHOLE = {
  "read all": (lib) => lib.read("s", { includeStaged: true }),
  "all revisions": (lib) => lib.revisions("s", {}),
  "diff from the start": (lib) => lib.diff("s", 0, -1),
  "snapshot of all": (lib) => lib.createSnapshot("all"),
  "batch through it": async (lib) =>
    lib.readBatch((await lib.listSymbols()).map((symbol) => ({ symbol, asOf: { snapshot: "all" } }))),
  "atomic batch on all": async (lib) =>
    lib.appendBatch(
      (await lib.listSymbols({ prefix: "other" })).map((symbol) => ({ symbol, data: row(10 ** 6) })),
      { atomic: true },
    ),
  "batch of all": async (lib) => lib.readBatch(await lib.listSymbols()),
  "panel of all": (lib) => lib.readMany({ prefix: "" }),
  "whole log": (lib) => lib.log(),
  "sql on all rows": (lib) => sql(lib, "select sum(v) from s"),
  "verify all": (lib) => verify(lib, { deep: true }),
  "usage of all": usage,
  "sorting finalize": (lib) => lib.stage("s", row(10 ** 7), INDEX).then(() => lib.finalize("s", { sort: true })),
  "scattered upsert": async (lib) =>
    lib.upsert(
      "s",
      upTo(Math.min((await lib.describe("s")).rows, 30_000) >> 3).flatMap((n) => row(8 * n, { v: 0.5 })),
    ),
  "compact all": compact,
};

/** These take away what has grown, so they come last. */
const LAST = ["restore", "prunePrevious"];

/** Builds a library of a size, and gives what `measure` says of the building and of each call. */
export async function costsOf(open, direction, size, measure) {
  const { options, grow } = DIRECTIONS[direction];
  const library = await open({ dynamicSchema: true, ...options });
  const context = await furnish(library);
  const costs = { building: await measure(() => grow(library, size)) };
  for (const [name, call] of Object.entries(WHOLE)) costs[name] = await measure(() => call(library));
  for (const name of [...Object.keys(CALLS).filter((other) => !LAST.includes(other)), ...LAST])
    costs[name] = await measure(await prepared(name, library, context));
  costs["sweep of it all"] = await measure(() => sweep(library, { graceMs: 0, full: true }));
  return costs;
}
