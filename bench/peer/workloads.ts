// Each workload, for Firn and as a Python expression for ArcticDB. `n` counts the runs, from 0.
// `needs` is the workload whose data it reads, and `table` the table that it writes.
// `fmt` is an output format: ArcticDB reads in each of its formats, and its fastest counts.
import { col } from "firndb";
import { START_NS, STEP_NS, ticks, wide } from "../tables.ts";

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
  table,
  runs,
  firn: (lib, tables) => lib.write(table, tables[table], INDEX),
  peer: `lib.write('${table}', frames['${table}'])`,
});

/** Both sides must give the same number of rows, and the same sum of `column`. */
const read = (name, symbol, options, peerOptions, column, runs) => ({
  name,
  runs,
  column,
  needs: symbol === "feed" ? "small: append" : `${symbol}: write`,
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

const SYMBOLS = Array.from({ length: 2000 }, (_, n) => `s${n}`);
const listing = (name, runs) => ({
  name,
  runs,
  column: null,
  needs: "write 2,000 symbols",
  firn: (lib) => lib.listSymbols(),
  peer: "lib.list_symbols()",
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
    table: "feed",
    // Runs that come after the thousand must leave that symbol as it is.
    firn: (lib, tables, n, suffix) => lib.append(`feed${suffix}`, piece(tables, n), INDEX),
    peer: "lib.append('feed' + suffix, piece)",
  },
  read("read after 1,000 appends", "feed", {}, "", "close", 7),
  read("version 0 behind 1,000", "feed", { asOf: 0 }, "as_of=0", "close", 5),
  {
    name: "list 1,000 versions",
    runs: 5,
    column: null,
    firn: (lib) => lib.listVersions("feed"),
    peer: "lib.list_versions('feed')",
    needs: "small: append",
  },
  {
    name: "write 2,000 symbols",
    runs: 1,
    table: "small",
    firn: (lib, tables) => lib.writeBatch(SYMBOLS.map((symbol) => ({ symbol, data: tables.small, ...INDEX }))),
    peer: "lib.write_batch([WritePayload(f's{k}', frames['small']) for k in range(2000)])",
  },
  listing("list 2,000 symbols: first", 1),
  listing("list 2,000 symbols: later", 5),
  {
    name: "batch read of 500",
    runs: 5,
    column: "close",
    needs: "write 2,000 symbols",
    firn: async (lib) => (await lib.readBatch(SYMBOLS.slice(0, 500))).map(({ value }) => value.table),
    peer: "lib.read_batch([f's{k}' for k in range(500)], output_format=fmt)",
  },
];

export const PLACES = ["MinIO", "Folder", "MinIO + 20 ms"];

/** The ratio that each workload should reach, by place. */
export const TARGETS = {
  "ticks: write": [1.2, 1.3],
  "ticks: read all": [1, 0.7],
  "ticks: a 1% range": [1, 0.7],
  "ticks: one column": [1, 0.7],
  "ticks: filter": [1.2, 1.5],
  "ticks: group by": [2, 3],
  "ticks: resample": [1.2, 1.5],
  "wide: write": [2, 2],
  "wide: 3 columns": [3, 2],
  "small: write": [1.5, 0.8, 2.2],
  "small: read": [1.5, 1, 1.3],
  "small: append": [1.5, 0.8, 2.2],
  "read after 1,000 appends": [20, 2, 5],
  "version 0 behind 1,000": [50, 3, 100],
  "list 1,000 versions": [50, 3, 100],
};
