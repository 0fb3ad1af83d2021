// Reads symbols through a cache, checks their rows, and prints what happened. It exits without closing its store.
import { rmSync, writeFileSync } from "node:fs";
import { backend, open } from "firndb";

const { url, cache, symbols, rounds = 1, ballast } = JSON.parse(process.argv[2]);
const [objects, warnings, fetched] = [backend(url), [], []];
const counted = {
  ...Object.fromEntries(["put", "list", "delete"].map((verb) => [verb, objects[verb].bind(objects)])),
  get(key, options) {
    if (key.includes("/data/")) fetched[fetched.length - 1]++;
    return objects.get(key, options);
  },
};
if (ballast) writeFileSync(ballast.path, Buffer.alloc(ballast.bytes));
const logger = { debug() {}, warn: (message) => warnings.push(message) };
const [library, direct] = [
  await (await open(counted, { cache, logger })).library("lib"),
  await (await open(url)).library("lib"),
];
const bytesOf = async (from, symbol) =>
  Buffer.from((await from.read(symbol)).table.getChild("a").toArray().slice().buffer);
const expected = await Promise.all(symbols.map((symbol) => bytesOf(direct, symbol)));

for (let round = 0; round < rounds; round++) {
  if (round === ballast?.untilRound) rmSync(ballast.path);
  fetched.push(0);
  for (const [at, symbol] of symbols.entries())
    if (!expected[at].equals(await bytesOf(library, symbol))) throw new Error(`Wrong rows in ${symbol}.`);
  if (round === 0) console.log("ready");
}
console.log(JSON.stringify({ fetched, warnings }));
process.exit(0);
