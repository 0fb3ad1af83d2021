// What rules cost a load, and the calls that go through a table's history beside reading it once.
import { backend, open } from "firndb";
import { s3Url } from "../test/support/minio.ts";
import { intercept, kindOf } from "../test/support/spy.ts";
import { markdown, median, rounded, timed, withFolder, withMinio } from "./measure.ts";
import { interleaved, ticks } from "./tables.ts";

const ROWS = 10_000_000;
/** Of each kind, after one to warm up. Single runs differ by more than the rules cost. */
const RUNS = 15;
const CHECKS = { positive: "low > 0", span: "high >= low", lots: "size between 1 and 1000000" };
const RULES = { key: ["ticker"], notNull: ["close"], checks: CHECKS };

/** Every 500 rows share an index value, so the key has work to do. */
function daily(rows) {
  const [table, tickers] = [interleaved(rows), Array.from({ length: 500 }, (_, n) => `T${n}`)];
  const column = (name) => table.getChild(name).data[0].values;
  const prices = Object.fromEntries(["open", "high", "low", "close", "size"].map((name) => [name, column(name)]));
  const ts = BigInt64Array.from({ length: rows }, (_, row) => BigInt(Math.floor(row / 500)));
  return { ts, ...prices, ticker: Array.from({ length: rows }, (_, row) => tickers[row % 500]) };
}

async function asArrow(columns) {
  const library = await (await open("memory:")).createLibrary("staging");
  await library.write("s", columns);
  return (await library.read("s")).table;
}

async function loads(url, tables) {
  const [segments, objects] = [new Set(), backend(url)];
  const counting = intercept(objects, ({ verb, key }, proceed) => {
    if (verb === "get" && kindOf(key) === "data") segments.add(key);
    return proceed();
  });
  const [store, counted] = [await open(url), await open(counting)];
  const rows = [];
  for (const [name, table] of Object.entries(tables)) {
    const times = [[], []];
    for (let run = 0; run < 2 + 2 * RUNS; run++) {
      if (run > 0) await store.deleteLibrary("bench");
      const library = await store.createLibrary("bench");
      const { ms } = await timed(() => library.write("s", table, { index: "ts", rules: run % 2 ? RULES : null }));
      if (run > 1) times[run % 2].push(ms);
    }
    const last = table.slice(-1).get(0).toJSON();
    const next = { ...last, ts: table.getChild("ts").data.at(-1).values.at(-1), ticker: "NEW" };
    segments.clear();
    await (await counted.library("bench")).append("s", [next]);
    await store.deleteLibrary("bench");
    const [plain, ruled] = times.map(median);
    rows.push([name, rounded(plain), rounded(ruled), (ruled / plain).toFixed(2), segments.size]);
  }
  await Promise.all([store.close(), counted.close(), objects.close?.()]);
  return rows;
}

async function history(url, table) {
  const store = await open(url);
  const library = await store.createLibrary("history");
  await library.write("s", table, { index: "ts", rules: RULES });
  const fix = (n) => ({ ts: BigInt(n * 37), ticker: "T7", close: 1e6 + n });
  for (let n = 0; n < 100; n++) await library.upsert("s", [fix(n)], { partial: true });
  await library.read("s");
  const calls = {
    "read it all": () => library.read("s"),
    "blame one day": () => library.blame("s", { range: { from: 370, to: 370 } }),
    "blame by a filter": () => library.blame("s", { where: "close > 1e6" }),
    "blame it all": () => library.blame("s"),
    "revisions by a filter": () => library.revisions("s", {}, { where: "close > 1e6" }),
    "revert one version": () => library.revert({ symbol: "s", version: 50 }),
    "erase one row": () => library.erase("s", "ts = 3 and ticker = T9"),
    "upsert the first table, with deleteMissing": () => library.upsert("s", table, { deleteMissing: true }),
    "erase one ticker, in every segment": () => library.erase("s", "ticker = T9"),
  };
  const rows = [];
  for (const [name, call] of Object.entries(calls)) rows.push([name, (await timed(call)).ms]);
  await store.close();
  return rows.map(([name, ms]) => [name, rounded(ms), rounded(ms / rows[0][1])]);
}

export default async function run() {
  const tables = { ticks: ticks(ROWS), "500 rows a day": await asArrow(daily(ROWS)) };
  const on = (place, rows) => rows.map(([name, ...figures]) => [`${name}, ${place}`, ...figures]);
  const rows = [
    ...on("MinIO", await withMinio((endpoint) => loads(s3Url(endpoint, "rules"), tables))),
    ...on("folder", await withFolder((folder) => loads(folder, tables))),
  ];
  console.log(
    markdown(["10 million rows", "Write, ms", "With rules, ms", "Ratio", "Segments that an append reads"], rows),
  );
  const small = await asArrow(daily(ROWS / 5));
  const header = ["2 million rows in 101 versions, folder", "ms", "Times a read"];
  console.log(markdown(header, await withFolder((folder) => history(folder, small))));
}
