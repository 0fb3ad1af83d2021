// Closes a store after calls that succeeded, were aborted and were left unfinished, and prints what is still alive.
import { setTimeout } from "node:timers/promises";
import { open } from "firndb";

const store = await open(JSON.parse(process.argv[2]).url);
const library = await store.library("lib", { create: true, compression: "none", rowsPerSegment: 20_000 });
const data = { v: new Float64Array(400_000) };
await library.write("s", data);
await library.scan("s").next();
for (const ms of [1, 10, 30])
  await Promise.allSettled([
    library.write("t", data, { signal: AbortSignal.timeout(ms) }),
    library.read("s", { signal: AbortSignal.timeout(ms) }),
  ]);
await store.close();
// Sockets take a turn of the event loop to go.
await setTimeout(200);
console.log(JSON.stringify(process.getActiveResourcesInfo().filter((kind) => kind !== "PipeWrap")));
