// Costs that must not grow with history or size. Arguments pick parts: `budgets race`.
import { readFileSync } from "node:fs";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { col, open } from "firndb";
import { s3Url } from "../test/support/minio.ts";
import { answerOf, startChild } from "./children.ts";
import { chosen, markdown, median, rounded, timed, withFolder, withMinio } from "./measure.ts";
import { ticks, wide } from "./tables.ts";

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
      return [["The 10,000th append's time over the 100th's", rounded(long / short), "2"]];
    }),

  memory: async (url) => [
    ["Peak MB while 50 million ticks stream in", await answerOf(startChild("stream", url)), "512"],
    ["Peak MB while they are scanned out", await answerOf(startChild("scan", url)), "512"],
    ["Peak MB while SQL groups them", await answerOf(startChild("sql", url)), "1,000"],
  ],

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
        rows.push([`Ten times the ${name}: time to write; to read`, growth.join("; "), "about 12"]);
      }
      return rows;
    }),

  async race(url) {
    await inLibrary(url, (library) => library.write("raced", [{ v: 0 }]));
    const racers = [0, 1, 2, 3].map(() => startChild("race", url));
    await Promise.all(racers.map(({ line }) => line("ready")));
    const answers = await Promise.all(racers.map(answerOf));
    const commits = answers.reduce((sum, answer) => sum + answer.commits, 0);
    const { rows } = await inLibrary(url, (library) => library.describe("raced"));
    if (rows !== commits + 1) throw new Error(`${commits} commits left ${rows} rows.`);
    const most = (field) => Math.max(...answers.map((answer) => answer[field]));
    const least = Math.min(...answers.map((answer) => answer.commits));
    return [
      ["Commits a second, by four processes on one symbol", rounded(commits / most("seconds")), "30 or more"],
      ["The least share of those commits", `${Math.round((100 * least) / commits)}%`, ""],
      ["The longest wait for one of them, ms", rounded(most("longestMs")), ""],
    ];
  },

  loop: (url) =>
    inLibrary(url, async (library) => {
      const [long, broad, correction] = [ticks(5_000_000), wide(20_000, 1000), ticks(1_000_000, 2_000_000)];
      const values = { close: ["close", "mean"] };
      const CALLS = {
        write: () => library.write("ticks", long, INDEX),
        read: () => library.read("ticks"),
        filter: () => library.read("ticks", { where: col("size").gt(500) }),
        "group by": () => library.aggregate("ticks", { by: ["ticker"], values }),
        resample: () => library.aggregate("ticks", { every: "1m", values }),
        update: () => library.update("ticks", correction),
        "wide write": () => library.write("wide", broad, INDEX),
        "wide read": () => library.read("wide"),
      };
      const [pauses, works] = [[], []];
      for (const [name, call] of Object.entries(CALLS)) {
        const delay = monitorEventLoopDelay({ resolution: 1 });
        delay.enable();
        const work = watchWork();
        await library.hasSymbol("ticks");
        await call();
        await library.hasSymbol("ticks");
        delay.disable();
        works.push(`${name} ${Math.round(work.stop())}`);
        pauses.push(`${name} ${Math.round(delay.max / 1e6)}`);
      }
      return [
        ["The event loop's longest pause, ms", pauses.join(", "), "50"],
        ["The same, less the time that the thread waited for a core", works.join(", "), ""],
      ];
    }),
};

async function measure(part, encoding, url) {
  const store = await open(url);
  await store.createLibrary("bench", { encoding }).finally(() => store.close());
  return PARTS[part](url);
}

export default async function run(filters) {
  const onFolder = filters.includes("Folder");
  const inPlace = (use) => (onFolder ? withFolder(use) : withMinio((endpoint) => use(s3Url(endpoint, "budgets"))));
  const rows = [];
  for (const part of chosen(Object.keys(PARTS), filters)) {
    const plain = await inPlace((url) => measure(part, "plain", url));
    // The other parts have too few rows in a commit for the encoding to matter.
    const packed = ["memory", "scaling", "loop"].includes(part)
      ? await inPlace((url) => measure(part, "packed", url))
      : [];
    rows.push(...plain.map(([name, measured, budget], at) => [name, measured, packed[at]?.[1] ?? "", budget]));
  }
  console.log(markdown([onFolder ? "Folder" : "MinIO", "Plain", "Packed", "Budget"], rows));
}
