// Runs Firn for the benchmark, as arcticdb_side.py runs ArcticDB. Each line of input is a request.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { tableFromIPC } from "apache-arrow";
import { timed } from "../measure.ts";
import { WORKLOADS } from "./workloads.ts";

const [encoding, entry] = process.argv.slice(2);
const { col, open } = await import(entry);
const tables = {};
let [store, library] = [];

/** The number of rows or items, and the sum of one column. */
function summary(result, column) {
  if (column === null) return [result.length, 0];
  let [rows, sum] = [0, 0];
  for (const { table } of [result].flat()) {
    rows += table.numRows;
    for (const data of table.getChild(column).data)
      for (let row = 0; row < data.length; row++) if (data.getValid(row)) sum += Number(data.values[row]);
  }
  return [rows, sum];
}

const REQUESTS = {
  load({ name, path }) {
    tables[name] = tableFromIPC(readFileSync(path));
  },
  forget({ name }) {
    delete tables[name];
  },
  async connect({ uri }) {
    await store?.close();
    store = await open(uri);
    library = await store.library("bench", { create: true, ...(encoding === "plain" && { encoding }) });
  },
  async run({ name, names, checked, column }) {
    const { firn, releases } = WORKLOADS.find((workload) => workload.name === name);
    const { ms, result } = await timed(() => firn(library, { tables, col, ...names }));
    const answer = checked ? summary(result, column) : null;
    return { ms: ms + (releases ? (await timed(() => result.release?.())).ms : 0), answer };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  console.log(`answer ${JSON.stringify((await REQUESTS[request.do](request)) ?? null)}`);
}
await store?.close();
