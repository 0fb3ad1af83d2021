// Each workload, for Firn and as a Python expression for ArcticDB. `n` counts the runs, from 0.
// `fmt` is an output format: ArcticDB reads in each of its formats, and its fastest counts.
import { col } from "firndb";
import { START_NS, STEP_NS, ticks, wide } from "./tables.ts";

export const TABLES = {
  ticks: () => ticks(5_000_000),
  wide: () => wide(20_000, 1000),
  small: () => ticks(100),
  feed: () => ticks(100_000, 100),
};

const INDEX = { index: "ts" };
const [from, to] = [2_470_000, 2_520_000].map((row) => START_NS + BigInt(row * STEP_NS));
const piece = (tables, n) => tables.feed.slice(n * 100, n * 100 + 100);
const PIECE = "piece = frames['feed'].iloc[n * 100 : n * 100 + 100]";

const write = (table, runs) => ({
  name: `${table}: write`,
  runs,
  firn: (lib, tables) => lib.write(table, tables[table], INDEX),
  peer: `lib.write('${table}', frames['${table}'])`,
});

/** Both sides must give the same number of rows, and the same sum of `column`. */
const read = (name, symbol, options, peerOptions, column, runs) => ({
  name,
  runs,
  column,
  firn: async (lib) => (await lib.read(symbol, options)).table,
  peer: `lib.read('${symbol}', output_format=fmt, ${peerOptions})`,
});

const aggregate = (name, grouping, peerGrouping) => ({
  ...read(
    name,
    "ticks",
    {},
    `query_builder=QueryBuilder().${peerGrouping}.agg({'close': 'mean', 'size': 'sum'})`,
    "close",
    5,
  ),
  firn: async (lib) =>
    (await lib.aggregate("ticks", { ...grouping, values: { close: ["close", "mean"], size: ["size", "sum"] } })).table,
});

export const WORKLOADS = [
  write("ticks", 5),
  read("ticks: read all", "ticks", {}, "", "close", 7),
  read(
    "ticks: a 1% range",
    "ticks",
    { range: { from, to } },
    `date_range=(pd.Timestamp(${from}), pd.Timestamp(${to}))`,
    "close",
    21,
  ),
  read("ticks: one column", "ticks", { columns: ["close"] }, "columns=['close']", "close", 9),
  read(
    "ticks: filter",
    "ticks",
    { where: col("size").gt(990) },
    "query_builder=(q := QueryBuilder())[q['size'] > 990]",
    "close",
    5,
  ),
  aggregate("ticks: group by", { by: ["ticker"] }, "groupby('ticker')"),
  aggregate("ticks: resample", { every: "1m" }, "resample('1min')"),
  write("wide", 5),
  read("wide: read all", "wide", {}, "", "c7", 7),
  read("wide: 3 columns", "wide", { columns: ["c7", "c500", "c999"] }, "columns=['c7', 'c500', 'c999']", "c500", 21),
  write("small", 101),
  read("small: read", "small", {}, "", "close", 101),
  {
    name: "small: append",
    runs: 1000,
    prepare: PIECE,
    firn: (lib, tables, n) => lib.append("feed", piece(tables, n), INDEX),
    peer: "lib.append('feed', piece)",
  },
  read("read after 1,000 appends", "feed", {}, "", "close", 7),
  read("version 0 behind 1,000", "feed", { asOf: 0 }, "as_of=0", "close", 5),
  {
    name: "list 1,000 versions",
    runs: 5,
    column: null,
    firn: (lib) => lib.listVersions("feed"),
    peer: "lib.list_versions('feed')",
  },
];
