// Each workload, for Firn and as a Python expression for ArcticDB. `n` counts the runs, from 0.
// `needs` is the workload whose data it reads, and `table` the table that it writes.
// `fmt` is an output format: ArcticDB reads in each of its formats, and its fastest counts.
import {
  interleaved,
  longNames,
  randomFloats,
  START_NS,
  STEP_NS,
  sensors,
  ticks,
  uniqueText,
  wide,
} from "../tables.ts";

/** `flights` is read from vega-datasets. */
export const TABLES = {
  ticks: () => ticks(5_000_000),
  tickers: () => interleaved(5_000_000),
  flights: undefined,
  sensors: () => sensors(5_000_000),
  floats: () => randomFloats(4_000_000),
  "unique text": () => uniqueText(2_000_000),
  "long names": () => longNames(3_000_000),
  wide: () => wide(20_000, 1000),
  history: () => ticks(2500),
  small: () => ticks(100),
  feed: () => ticks(100_000, 100),
};

const INDEX = { index: "ts" };
const piece = (tables, n) => tables.feed.slice(n * 100, n * 100 + 100);
const PIECE = "piece = frames['feed'].iloc[n * 100 : n * 100 + 100]";

const write = (table, runs) => ({
  name: `${table}: write`,
  table,
  runs,
  firn: (lib, { tables }) => lib.write(table, tables[table], INDEX),
  peer: `lib.write('${table}', frames['${table}'])`,
});

/** Both sides must give the same number of rows, and the same sum of `column`. */
const read = (name, symbol, options, peerOptions, column, runs) => ({
  name,
  runs,
  column,
  needs: symbol === "feed" ? "small: append" : `${symbol}: write`,
  firn: (lib, { col }) => lib.read(symbol, typeof options === "function" ? options(col) : options),
  peer: `lib.read('${symbol}', output_format=fmt, ${peerOptions})`,
});

/** What the bulk workloads ask of a table. The range has 1% of its rows, and about 1% pass the filter. */
const TRADES = {
  mean: "close",
  sum: "size",
  key: "ticker",
  above: ["size", 990],
  every: ["1m", "1min"],
  range: [2_470_000, 2_520_000].map((row) => START_NS + BigInt(row * STEP_NS)),
};
const FLIGHTS = {
  mean: "delay",
  sum: "distance",
  key: "origin",
  above: ["delay", 135],
  every: ["1d", "1D"],
  range: ["2001-04-01T00:00Z", "2001-04-02T20:00Z"].map((time) => BigInt(Date.parse(time)) * 1_000_000n),
};

const SENSORS = {
  mean: "temperature",
  sum: "battery",
  key: "sensor",
  above: ["battery", 99],
  every: ["1h", "1h"],
  range: [12_300n, 12_540n].map((seconds) => START_NS + seconds * 10n ** 9n),
};

function bulk(table, { mean, sum, key, above, every, range }, kinds = undefined) {
  const reading = (kind, options, peerOptions, runs) =>
    read(`${table}: ${kind}`, table, options, peerOptions, mean, runs);
  const aggregating = (kind, grouping, peerGrouping) => ({
    ...reading(kind, {}, `query_builder=QueryBuilder().${peerGrouping}.agg({'${mean}': 'mean', '${sum}': 'sum'})`, 9),
    firn: (lib) => lib.aggregate(table, { ...grouping, values: { [mean]: [mean, "mean"], [sum]: [sum, "sum"] } }),
  });
  const [from, to] = range.map((ns) => new Date(Number(ns / 1_000_000n)));
  const workloads = [
    write(table, 5),
    reading("read all", {}, "", 9),
    { ...reading("read all, with release", {}, "", 9), releases: true },
    reading(
      "a 1% range",
      { range: { from, to } },
      `date_range=(pd.Timestamp(${range[0]}), pd.Timestamp(${range[1]}))`,
      21,
    ),
    reading("one column", { columns: [mean] }, `columns=['${mean}']`, 9),
    reading(
      "filter",
      (col) => ({ where: col(above[0]).gt(above[1]) }),
      `query_builder=(q := QueryBuilder())[q['${above[0]}'] > ${above[1]}]`,
      9,
    ),
    aggregating("group by", { by: [key] }, `groupby('${key}')`),
    aggregating("resample", { every: every[0] }, `resample('${every[1]}')`),
  ];
  return workloads.filter(({ name }) => kinds?.includes(name.split(": ")[1]) ?? true);
}

const SYMBOLS = Array.from({ length: 2000 }, (_, n) => `s${n}`);
const listing = (name, runs) => ({
  name,
  runs,
  column: null,
  needs: "write 2,000 symbols",
  firn: (lib) => lib.listSymbols(),
  peer: "lib.list_symbols()",
});

const UNIVERSE = SYMBOLS.slice(0, 500).map((symbol) => `u/${symbol}`);
const panel = (name, columns) => ({
  name,
  runs: 7,
  column: "close",
  needs: "write 500 histories",
  firn: (lib) => lib.readMany({ symbols: UNIVERSE, columns }),
  prepare: `requests = [ReadRequest(f'u/s{k}', columns=${JSON.stringify(columns) ?? "None"}) for k in range(500)]`,
  peer: "lib.read_batch_and_join(requests, QueryBuilder().concat('outer'), output_format=fmt)",
});

const VWAP = [
  "q = QueryBuilder()",
  "q = q.apply('notional', q['close'] * q['size']).resample('1min').agg({'notional': 'sum', 'size': 'sum'})",
  "q = q.apply('vwap', q['notional'] / q['size'])",
].join("\n");

export const WORKLOADS = [
  ...bulk("ticks", TRADES),
  ...bulk("tickers", TRADES),
  ...bulk("flights", FLIGHTS),
  ...bulk("sensors", SENSORS),
  ...bulk("floats", TRADES, ["write", "read all", "one column"]),
  ...bulk("unique text", TRADES, ["write", "read all", "filter"]),
  ...bulk("long names", TRADES, ["write", "read all", "group by"]),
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
    firn: (lib, { tables, n, suffix }) => lib.append(`feed${suffix}`, piece(tables, n), INDEX),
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
    firn: (lib, { tables }) => lib.writeBatch(SYMBOLS.map((symbol) => ({ symbol, data: tables.small, ...INDEX }))),
    peer: "lib.write_batch([WritePayload(f's{k}', frames['small']) for k in range(2000)])",
  },
  listing("list 2,000 symbols: first", 1),
  listing("list 2,000 symbols: later", 5),
  {
    name: "batch read of 500",
    runs: 5,
    column: "close",
    needs: "write 2,000 symbols",
    firn: async (lib) => (await lib.readBatch(SYMBOLS.slice(0, 500))).map(({ value }) => value),
    peer: "lib.read_batch([f's{k}' for k in range(500)], output_format=fmt)",
  },
  {
    name: "write 500 histories",
    runs: 1,
    table: "history",
    firn: (lib, { tables }) => lib.writeBatch(UNIVERSE.map((symbol) => ({ symbol, data: tables.history, ...INDEX }))),
    peer: "lib.write_batch([WritePayload(f'u/s{k}', frames['history']) for k in range(500)])",
  },
  panel("panel of 500: all columns", undefined),
  panel("panel of 500: one column", ["close"]),
  {
    ...read("VWAP bars", "ticks", {}, "query_builder=q", "vwap", 9),
    prepare: VWAP,
    firn: (lib) => lib.aggregate("ticks", { every: "1m", values: { vwap: ["close", "weightedMean", "size"] } }),
  },
];

/** The headline figures are geometric means over these. */
export const MAIN_TABLES = ["ticks", "tickers", "flights", "sensors"];
