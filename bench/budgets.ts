// Costs that must not grow with history or size. Arguments pick parts: `budgets race`.
import { readFileSync } from "node:fs";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { col, open } from "firndb";
import { s3Url } from "../test/support/minio.ts";
import { answerOf, race, startChild } from "./children.ts";
import { chosen, markdown, median, rounded, timed, withFolder, withMinio } from "./measure.ts";
import { orders, ticks, wide } from "./tables.ts";

const INDEX = { index: "ts" };

/** The library exists already, in the encoding that is being measured. */
async function inLibrary(url, use) {
  const store = await open(url);
  return use(await store.library("bench")).finally(() => store.close());
}

/** The longest that this thread ran on a core between two turns of the event loop, until `stop`. Linux only. */
function watchWork() {
  const ranMs = () => Number.parseInt(readFileSync("/proc/thread-self/schedstat", "utf8"), 10) / 1e6;
  let [last, longest] = [ranMs(), 0];
  const timer = setInterval(() => {
    const now = ranMs();
    [last, longest] = [now, Math.max(longest, now - last)];
  }, 1);
  return { stop: () => clearInterval(timer) ?? longest };
}

/** Each part gives rows of a name and its figures. */
const PARTS = {
  /** The two are timed in turn, on two symbols, so that the machine's moods fall on both. */
  history: (url) =>
    inLibrary(url, async (library) => {
      const append = (symbol, n) => library.append(symbol, ticks(100, n * 100), INDEX);
      for (let n = 0; n < 9950; n++) await append("long", n);
      for (let n = 0; n < 50; n++) await append("short", n);
      let [short, long] = [0, 0];
      for (let n = 0; n < 100; n++) {
        short += (await timed(() => append("short", 50 + n))).ms;
        long += (await timed(() => append("long", 9950 + n))).ms;
      }
      return [["The 10,000th append's time over the 100th's", rounded(long / short)]];
    }),

  async memory(url) {
    const answer = (role) => answerOf(startChild(role, url));
    const [streamed, scanned, grouped] = [await answer("stream"), await answer("scan"), await answer("sql")];
    return [
      ["Peak MB while they stream in", streamed],
      ["Peak MB while they are scanned out", scanned],
      ["Peak MB while SQL groups them", grouped.mb],
      ["Seconds that SQL takes to group them", grouped.seconds],
    ];
  },

  scaling: (url) =>
    inLibrary(url, async (library) => {
      const small = ticks(100);
      const CASES = {
        rows: (scale) => [{ symbol: "rows", data: ticks(500_000 * scale) }],
        columns: (scale) => [{ symbol: "columns", data: wide(2000, 400 * scale) }],
        symbols: (scale) => Array.from({ length: 100 * scale }, (_, n) => ({ symbol: `s${n}`, data: small })),
      };
      const rows = [];
      for (const [name, make] of Object.entries(CASES)) {
        const [requests, times] = [
          [make(1), make(10)],
          [[], [], [], []],
        ];
        for (let n = 0; n < 5; n++) {
          for (const [at, writes] of requests.entries()) {
            const written = await timed(() => library.writeBatch(writes.map((write) => ({ ...write, ...INDEX }))));
            const read = await timed(() => library.readBatch(writes.map(({ symbol }) => symbol)));
            const failed = [...written.result, ...read.result].find(({ reason }) => reason);
            if (failed) throw failed.reason;
            times[at].push(written.ms);
            times[2 + at].push(read.ms);
          }
        }
        const growth = [0, 2].map((at) => rounded(median(times[at + 1]) / median(times[at])));
        rows.push([name, ...growth]);
      }
      return rows;
    }),

  async race(url) {
    await inLibrary(url, (library) => library.write("raced", [{ v: 0 }]));
    const { commits, rate, leastShare, longestMs } = await race([0, 1, 2, 3].map(() => startChild("race", url)));
    const { rows } = await inLibrary(url, (library) => library.describe("raced"));
    if (rows !== commits + 1) throw new Error(`${commits} commits left ${rows} rows.`);
    return [
      ["Commits a second, by four racing processes together", rate],
      ["The slowest process's share of those commits", leastShare],
      ["The longest wait for one of those commits, ms", longestMs],
    ];
  },

  loop: (url) =>
    inLibrary(url, async (library) => {
      const [long, broad, correction] = [ticks(5_000_000), wide(20_000, 1000), ticks(1_000_000, 2_000_000)];
      const values = { close: ["close", "mean"] };
      await library.write("orders", orders(2_000_000), INDEX);
      const ofOrders = { spent: ["amount", "sum"], last: ["product", "last"] };
      const CALLS = {
        write: () => library.write("ticks", long, INDEX),
        read: () => library.read("ticks"),
        filter: () => library.read("ticks", { where: col("size").gt(500) }),
        "group by": () => library.aggregate("ticks", { by: ["ticker"], values }),
        resample: () => library.aggregate("ticks", { every: "1m", values }),
        "a million groups": () => library.aggregate("orders", { by: ["user"], values: ofOrders }),
        "a million distinct": () => library.aggregate("orders", { values: { users: ["user", "countDistinct"] } }),
        update: () => library.update("ticks", correction),
        "wide write": () => library.write("wide", broad, INDEX),
        "wide read": () => library.read("wide"),
      };
      const rows = [];
      for (const [name, call] of Object.entries(CALLS)) {
        const delay = monitorEventLoopDelay({ resolution: 1 });
        delay.enable();
        const work = watchWork();
        await library.hasSymbol("ticks");
        await call();
        await library.hasSymbol("ticks");
        delay.disable();
        rows.push([name, Math.round(delay.max / 1e6), Math.round(work.stop())]);
      }
      return rows;
    }),
};

/** The tables of docs/performance.md. Each figure has a column for each encoding. */
const tablesFor = (place) => [
  { parts: ["memory"], header: [`Memory on ${place}, with 50 million ticks`, "Plain", "Packed"] },
  { parts: ["scaling"], header: ["Ten times the", "Write, plain", "Write, packed", "Read, plain", "Read, packed"] },
  // These have too few rows in a commit for the encoding to matter.
  { parts: ["history", "race"], header: [`Commits to one symbol on ${place}`, "Plain"], encodings: ["plain"] },
  {
    parts: ["loop"],
    header: ["Call", "Pause, plain", "Pause, packed", "Without the wait, plain", "Without the wait, packed"],
  },
];

async function measure(part, encoding, url) {
  const store = await open(url);
  await store.createLibrary("bench", { encoding }).finally(() => store.close());
  return PARTS[part](url);
}

export default async function run(filters) {
  const onFolder = filters.includes("Folder");
  const inPlace = (use) => (onFolder ? withFolder(use) : withMinio((endpoint) => use(s3Url(endpoint, "budgets"))));
  const wanted = chosen(Object.keys(PARTS), filters);
  for (const { parts, header, encodings = ["plain", "packed"] } of tablesFor(onFolder ? "a folder" : "MinIO")) {
    const rows = [];
    for (const part of parts.filter((each) => wanted.includes(each))) {
      const sides = [];
      for (const encoding of encodings) sides.push(await inPlace((url) => measure(part, encoding, url)));
      for (const [row, [name, ...figures]] of sides[0].entries())
        rows.push([name, ...figures.flatMap((_, at) => sides.map((side) => side[row][at + 1]))]);
    }
    if (rows.length > 0) console.log(markdown(header, rows));
  }
}
