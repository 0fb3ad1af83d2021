// Loads twenty years of S&P 500 prices into a folder, appends to them, and reads the past back.
// The prices come from Yahoo Finance, through the npm package vega-datasets.
import { readFile } from "node:fs/promises";
import { open, toRows } from "firndb";

const csv = await readFile(new URL("../data/sp500-2000.csv", import.meta.resolve("vega-datasets")), "utf8");
const days = csv
  .trim()
  .split("\n")
  .slice(1)
  .map((line) => {
    const [date, , high, low, close, , volume] = line.split(",");
    return { date: new Date(date), high: Number(high), low: Number(low), close: Number(close), volume: BigInt(volume) };
  });
const newYear = new Date("2020-01-01");

const store = await open(".firn");
const prices = await store.library("default", { create: true });

const history = days.filter((day) => day.date < newYear);
const first = await prices.write("sp500", history, { index: "date", message: "2000 to 2019" });
console.log(`Wrote version ${first.version}: ${first.rows} rows.`);

const second = await prices.append("sp500", days.slice(history.length), { message: "2020 so far" });
console.log(`Appended ${second.rowsAdded} rows as version ${second.version}.`);

console.log("\nThe last closes now:");
console.table(toRows((await prices.tail("sp500", 3, { columns: ["close"] })).table));

console.log(`The last closes as of version ${first.version}:`);
console.table(toRows((await prices.tail("sp500", 3, { columns: ["close"], asOf: first.version })).table));

await store.close();
console.log("The data is in ./.firn. Try: node dist/firn.js log sp500");
