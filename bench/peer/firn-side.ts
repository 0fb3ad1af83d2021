// Runs Firn for the benchmark, as arcticdb_side.py runs ArcticDB. Each line of input is a request.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { tableFromIPC } from "apache-arrow";
import { open } from "firndb";
import { timed } from "../measure.ts";
import { WORKLOADS } from "./workloads.ts";

const tables = {};
let [store, library] = [];

/** The number of rows or items, and the sum of one column. */
function summary(result, column) {
  if (column === null) return [result.length, 0];
  let [rows, sum] = [0, 0];
  for (const table of [result].flat()) {
    rows += table.numRows;
    for (const { values, length } of table.getChild(column).data)
      for (let row = 0; row < length; row++) sum += values[row];
  }
  return [rows, sum];
}

const REQUESTS = {
  load({ name, path }) {
    tables[name] = tableFromIPC(readFileSync(path));
  },
  async connect({ uri }) {
    await store?.close();
    store = await open(uri);
    library = await store.library("bench", { create: true });
  },
  async run({ name, names, checked, column }) {
    const { firn } = WORKLOADS.find((workload) => workload.name === name);
    const { ms, result } = await timed(() => firn(library, tables, names.n, names.suffix));
    return { ms, answer: checked ? summary(result, column) : null };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  console.log(`answer ${JSON.stringify((await REQUESTS[request.do](request)) ?? null)}`);
}
await store?.close();
