// Fills ./.firn with public data and a history that is worth exploring: loads, a bad one that is undone, a transaction, a
// snapshot, and a branch that is in conflict. The data comes from Yahoo Finance, NOAA and the Scripps Institution of
// Oceanography, through the npm package vega-datasets. The mistakes and corrections are made up.
import { readFile } from "node:fs/promises";
import { open } from "firndb";

async function rowsOf(file) {
  const text = await readFile(new URL(`../data/${file}`, import.meta.resolve("vega-datasets")), "utf8");
  return text
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => line.split(","));
}

const stores = await Promise.all(["price-feed", "data-quality", "research"].map((author) => open(".firn", { author })));
const [feed, quality, research] = await Promise.all(stores.map((store) => store.library("default", { create: true })));

async function loadIndex() {
  const days = (await rowsOf("sp500-2000.csv")).map(([date, ...figures]) => {
    const [open, high, low, close, , volume] = figures.map((text) => Number(Number(text).toFixed(2)));
    return { date: new Date(date), open, high, low, close, volume: BigInt(volume) };
  });
  const within = (from, to) => days.filter(({ date }) => date >= new Date(from) && date < new Date(to));
  const options = {
    index: "date",
    rules: { key: [], notNull: ["close"], checks: { span: "high >= low", positive: "low > 0" } },
  };
  const load = (from, knownAt, message) =>
    feed.append("index/sp500", within(from, knownAt), {
      ...options,
      knownAt,
      message,
      metadata: { source: "Yahoo Finance" },
    });
  await load("2000", "2018-01-01", "backfill, 2000 to 2017");
  await load("2018", "2019-01-01", "prices of 2018");
  const halved = within("2018-06-04", "2018-06-09").map((day) => ({ ...day, close: day.close / 2 }));
  const bad = await feed.upsert("index/sp500", halved, {
    knownAt: "2019-03-01",
    message: "vendor's restatement of June 2018",
  });
  await load("2019", "2020-01-01", "prices of 2019");
  await quality.revert(
    { symbol: "index/sp500", version: bad.version },
    { knownAt: "2020-01-15", message: "undo the restatement: it had applied a split to an index" },
  );
  await load("2020", "2020-04-18", "prices up to 17 April 2020");
}

async function loadStocks() {
  const rows = (await rowsOf("stocks.csv")).map(([ticker, date, price]) => ({
    date: new Date(`${date} UTC`),
    ticker,
    price: Number(price),
  }));
  await feed.write("stocks/monthly", rows, {
    index: "date",
    sort: true,
    rules: { key: ["ticker"] },
    message: "five stocks, by month",
  });
  const names = { AAPL: "Apple", AMZN: "Amazon", GOOG: "Google", IBM: "IBM", MSFT: "Microsoft" };
  const companies = Object.entries(names).map(([ticker, name]) => ({ ticker, name, splits: 0 }));
  await feed.write("stocks/companies", companies, { rules: { key: ["ticker"] }, message: "reference data" });
  await feed.createSnapshot("before-the-split");
  const adjusted = rows
    .filter(({ ticker }) => ticker === "AAPL")
    .map((row) => ({ ...row, price: Number((row.price / 7).toFixed(2)) }));
  const split = async (tx) => {
    await tx.upsert("stocks/monthly", adjusted);
    await tx.upsert("stocks/companies", [{ ticker: "AAPL", splits: 1 }], { partial: true });
  };
  await quality.transaction(split, { message: "adjust AAPL for its split of 7 for 1" });
}

async function loadClimate() {
  const weather = (await rowsOf("seattle-weather.csv")).map(([date, rain, high, low, wind, sky]) => ({
    date: new Date(date),
    rain: Number(rain),
    high: Number(high),
    low: Number(low),
    wind: Number(wind),
    sky,
  }));
  await feed.write("climate/seattle", weather, {
    index: "date",
    message: "daily readings",
    metadata: { source: "NOAA" },
  });
  const co2 = (await rowsOf("co2-concentration.csv")).map(([date, ppm]) => ({
    date: new Date(date),
    ppm: Number(ppm),
  }));
  await feed.write("climate/co2", co2, {
    index: "date",
    message: "Mauna Loa, by month",
    metadata: { source: "Scripps" },
  });
}

async function branchOff() {
  const branch = await research.createBranch("second-vendor");
  const price = (ticker, month, price) => ({ date: new Date(`2010-${month}-01`), ticker, price });
  await branch.upsert(
    "stocks/monthly",
    [price("IBM", "02", 127.2), price("MSFT", "03", 29.29), price("IBM", "04", 129)],
    { message: "a second vendor's prices" },
  );
  await quality.upsert("stocks/monthly", [price("MSFT", "03", 28.85)], { message: "correct MSFT in March 2010" });
}

if (!(await feed.hasSymbol("index/sp500")))
  for (const step of [loadIndex, loadStocks, loadClimate, branchOff]) await step();
for (const store of stores) await store.close();
console.log("\nThere are more tables there, with a history. To explore them in a browser: node dist/firn.js ui");
