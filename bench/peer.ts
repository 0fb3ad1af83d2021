// Firn beside ArcticDB, on the same data, in turn. Arguments narrow it: `peer MinIO ticks: flights:`.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tableToIPC } from "apache-arrow";
import { makeCertificate, useTestCredentials } from "../test/support/minio.ts";
import { ROOT } from "../test/support/tools.ts";
import { chosen, median, withFolder } from "./measure.ts";
import { chart } from "./peer/chart.ts";
import { PLACES } from "./peer/places.ts";
import { bytesTable, headlinesOf, headlineTable, timesTable } from "./peer/report.ts";
import { askAll, withSides } from "./peer/sides.ts";
import { MAIN_TABLES, TABLES, WORKLOADS } from "./peer/workloads.ts";

const FLIGHTS = join(ROOT, "node_modules/vega-datasets/data/flights-3m.parquet");
const SLOW_RUNS = 21;
/** Behind the proxy ArcticDB takes 20 seconds for some of these, and they vary little. */
const SLOW_LONG_RUNS = 3;
/** The tables whose workloads run in every place. The others run only on MinIO and in a folder. */
const EVERYWHERE = [...MAIN_TABLES, "wide", "history", "small", "feed"];

const writerOf = ({ needs, ...workload }) => WORKLOADS.find(({ name }) => name === needs) ?? workload;
const connect = (sides, uriOf) => askAll(sides, (name) => ({ do: "connect", uri: uriOf(name) }));

/** Makes the table's file once, and has the sides hold it while `use` runs. */
async function holding({ sides, folder }, table, use) {
  if (!table) return use();
  const path = join(folder, table);
  if (!existsSync(path) && TABLES[table]) writeFileSync(path, tableToIPC(TABLES[table](), "file"));
  if (!existsSync(path)) await sides[0].ask({ do: "flights", source: FLIGHTS, path });
  await askAll(sides, { do: "load", name: table, path });
  const result = await use();
  await askAll(sides, { do: "forget", name: table });
  return result;
}

/** For each side, the times in its fastest format, and the numbers of requests. */
async function compare(sides, workload, { runs = workload.runs, suffix = "", proxy } = {}) {
  const series = sides.flatMap((side) => side.formats(workload).map((fmt) => ({ side, fmt, times: [], requests: [] })));
  for (let n = 0; n < runs; n++) {
    const answers = [];
    for (const { side, fmt, times, requests } of series) {
      const before = proxy?.requests;
      const { ms, answer } = await side.run(workload, { n, fmt, suffix }, workload.column !== undefined && n === 0);
      times.push(ms);
      requests.push(proxy?.requests - before);
      if (answer) answers.push(answer);
    }
    if (
      answers.some(([rows, sum]) => rows !== answers[0][0] || !(Math.abs(sum - answers[0][1]) <= 1e-9 * Math.abs(sum)))
    )
      throw new Error(`${workload.name}: the answers differ: ${JSON.stringify(answers)}`);
  }
  series.sort((a, b) => median(a.times) - median(b.times));
  return sides.map((side) => series.find((each) => each.side === side));
}

/** Each side runs the workload once in a new process, which holds no table but the one that it writes. */
function peakMemory({ folder, certificate }, { uriOf }, workload, fmt) {
  return withSides(certificate, (sides) =>
    holding({ sides, folder }, workload.table, async () => {
      await connect(sides, uriOf);
      for (const side of sides) await side.run(workload, { n: 0, fmt, suffix: "-memory" });
      return sides.map((side) => side.peakMb());
    }),
  );
}

async function measure(bench, place, workload) {
  const { sides } = bench;
  const { proxy, bytesOf } = place;
  const { name, runs, table } = workload;
  const stored = () => Promise.all(sides.map((side) => bytesOf(side.name)));
  const before = bytesOf && name.endsWith(": write") && (await stored());
  const slowly = { runs: runs < SLOW_RUNS ? SLOW_LONG_RUNS : SLOW_RUNS, suffix: "-slow", proxy };
  const series = await holding(bench, table, () => compare(sides, workload, proxy ? slowly : {}));
  const bytes = before && (await stored()).map((size, at) => (size - before[at]) / runs);
  const extras = proxy ? { Requests: series.map(({ requests }) => median(requests)) } : {};
  return { name, table, series, bytes, extras };
}

async function runIn(bench, place, workloads, showsMemory) {
  const { sides } = bench;
  await connect(sides, place.setUpAt ?? place.uriOf);
  for (const writer of WORKLOADS.filter(({ name }) => workloads.some(({ needs }) => needs === name))) {
    if (workloads.includes(writer) && !place.setUpAt) continue;
    const runs = writer.name.endsWith(": write") ? 1 : writer.runs;
    await holding(bench, writer.table, () => compare(sides, writer, { runs }));
  }
  await connect(sides, place.uriOf);
  const results = [];
  for (const workload of workloads) results.push(await measure(bench, place, workload));
  for (const [at, { name, series, extras }] of showsMemory ? results.entries() : []) {
    const isShown = /^(ticks|wide):/.test(name);
    extras["Peak MB"] = isShown ? await peakMemory(bench, place, workloads[at], series[0].fmt) : undefined;
  }
  return results;
}

async function runAll(bench, filters) {
  const wanted = chosen(
    WORKLOADS.map(({ name }) => name),
    filters,
  );
  const headlines = {};
  for (const name of chosen(Object.keys(PLACES), filters)) {
    const isMain = name === "MinIO" || name === "Folder";
    const fits = (workload) => isMain || (workload.runs > 1 && EVERYWHERE.includes(writerOf(workload).table));
    const workloads = WORKLOADS.filter((workload) => wanted.includes(workload.name) && fits(workload));
    if (workloads.length === 0) continue;
    const showsMemory = name === "MinIO" && (filters.length === 0 || filters.includes("memory"));
    const results = await PLACES[name]((place) => runIn(bench, place, workloads, showsMemory), bench.certificate);
    console.log(timesTable(name, results));
    if (results.some(({ bytes }) => bytes)) console.log(bytesTable(results));
    if (Object.keys(headlinesOf(results)).length > 0) headlines[name] = headlinesOf(results);
  }
  return headlines;
}

export default function run(filters) {
  return withFolder(async (folder) => {
    const { certificate } = makeCertificate(folder);
    useTestCredentials();
    const headlines = await withSides(certificate, (sides) => runAll({ sides, folder, certificate }, filters));
    if (Object.keys(headlines).length === 0) return;
    console.log(headlineTable(headlines));
    mkdirSync(join(ROOT, ".tools"), { recursive: true });
    writeFileSync(join(ROOT, ".tools/performance.svg"), chart(headlines));
    console.log("The chart is in .tools/performance.svg.\n");
  });
}
