// Prints the files of a symbol's latest version, for read_plan.py. A snapshot keeps them until it is deleted.
import { open } from "firndb";

const [url, symbol] = process.argv.slice(2);
const store = await open(url);
const library = await store.library("default");

const { name: snapshot } = await library.createSnapshot(`job-${Date.now()}`, { symbols: [symbol] });
const { segments } = await library.plan(symbol, { asOf: { snapshot }, mapped: true });
console.log(JSON.stringify({ snapshot, segments }));
await store.close();
