// Appends or stages `count` rows, one at a time, once it is told to go. Prints each acknowledged one.
import { once } from "node:events";
import { open } from "firndb";

const { url, call, writer, count } = JSON.parse(process.argv[2]);
const store = await open(url);
const library = await store.library("lib", { create: true });
console.log("ready");
await once(process.stdin.resume(), "end");
for (let n = 0; n < count; n++) console.log(JSON.stringify(await library[call]("s", [{ v: writer * count + n }])));
await store.close();
