// Firn beside ArcticDB, on the same data, in turn. Arguments narrow it: `peer MinIO ticks`.
import { randomBytes } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tableToIPC } from "apache-arrow";
import { backend } from "firndb";
import { BUCKET, CREDENTIALS, s3Url } from "../test/support/minio.ts";
import { listAll } from "../test/support/spy.ts";
import { ROOT } from "../test/support/tools.ts";
import { chosen, markdown, median, rounded, spread, timed, withFolder, withMinio } from "./measure.ts";
import { chart } from "./peer/chart.ts";
import { connect, withSides } from "./peer/sides.ts";
import { startSlowProxy } from "./peer/slow-proxy.ts";
import { PLACES, TABLES, TARGETS, WORKLOADS } from "./peer/workloads.ts";

const PREFIXES = ["arctic", "firn"];
const SLOW_RUNS = 21;
/** Behind the proxy ArcticDB takes 20 seconds for some of these, and they vary little. */
const SLOW_LONG_RUNS = 3;

function s3Uris(endpoint) {
  const access = `access=${CREDENTIALS.accessKeyId}&secret=${CREDENTIALS.secretAccessKey}&region=us-east-1`;
  return [
    `s3://127.0.0.1:${BUCKET}?port=${new URL(endpoint).port}&${access}&path_prefix=arctic`,
    s3Url(endpoint, "firn"),
  ];
}

/** For each side, the times in its fastest format, and the median number of requests. */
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
function peakMemory(workload, files, uris, fmt) {
  return withSides(workload.table ? { [workload.table]: files[workload.table] } : {}, async (sides) => {
    await connect(sides, uris);
    for (const side of sides) await side.run(workload, { n: 0, fmt, suffix: "-memory" });
    return sides.map((side) => side.peakMb());
  });
}

async function storedBytes(endpoint) {
  const bucket = backend(s3Url(endpoint, ""));
  const lists = await Promise.all(PREFIXES.map((prefix) => listAll(bucket, `${prefix}/`)));
  await bucket.close();
  return lists.map((list) => list.reduce((sum, { size }) => sum + size, 0));
}

/** Milliseconds to put and to get as many bytes in pieces of 4 MiB, eight at a time, with nothing else to do. */
async function bareTransfer(endpoint, bytes) {
  const [bucket, piece] = [backend(s3Url(endpoint, "bare")), randomBytes(4 * 2 ** 20)];
  const memory = Array.from({ length: 8 }, () => new Uint8Array(piece.length));
  const pass = async (request) => {
    const lane = async (into, first) => {
      for (let at = first * piece.length; at < bytes; at += 8 * piece.length) await request(`k${at}`, bytes - at, into);
    };
    const times = [];
    for (let n = 0; n < 5; n++) times.push((await timed(() => Promise.all(memory.map(lane)))).ms);
    return median(times);
  };
  const put = await pass((key, left) => bucket.put(key, piece.subarray(0, left)));
  const get = await pass((key, _, into) => bucket.get(key, { into }));
  await bucket.close();
  return [put, get];
}

async function bulkTable(endpoint, bytes, results) {
  const rows = [];
  for (const table of ["ticks", "wide"].filter((name) => results[`${name}: write`] && results[`${name}: read all`])) {
    const bare = await bareTransfer(endpoint, bytes[table][1]);
    const shares = ["write", "read all"].map((verb, at) => bare[at] / median(results[`${table}: ${verb}`][1].times));
    rows.push([
      table,
      ...bytes[table].map((size) => (size / 1e6).toFixed(1)),
      ...shares.map((share) => `${Math.round(100 * share)}%`),
    ]);
  }
  return markdown(["Table", "ArcticDB, MB", "Firn, MB", "Firn's write, of bare PUT", "Firn's read, of bare GET"], rows);
}

async function runAll({ sides, files, folder, endpoint, proxy }, filters) {
  const wanted = chosen(
    WORKLOADS.map(({ name }) => name),
    filters,
  );
  const workloads = WORKLOADS.filter(({ name }) => wanted.includes(name));
  const direct = {
    MinIO: s3Uris(endpoint),
    Folder: [`lmdb://${join(folder, "lmdb")}?map_size=20GB`, join(folder, "firn")],
  };
  const [done, bytes, ratios] = [new Set(), {}, {}];

  for (const place of chosen(PLACES, filters)) {
    const isSlow = !direct[place];
    const home = isSlow ? "MinIO" : place;
    const results = {};
    await connect(sides, direct[home]);
    // Behind the proxy, both read what they wrote without it.
    const needed = WORKLOADS.filter(
      ({ name }) => workloads.some(({ needs }) => needs === name) && !done.has(home + name),
    );
    for (const workload of needed.filter((each) => isSlow || !workloads.includes(each))) await compare(sides, workload);
    if (isSlow) await connect(sides, s3Uris(proxy.endpoint));

    const rows = [];
    for (const workload of workloads.filter(({ runs }) => !isSlow || runs > 1)) {
      const { name, runs, table } = workload;
      const before = place === "MinIO" && table && (await storedBytes(endpoint));
      const slowly = { runs: runs < SLOW_RUNS ? SLOW_LONG_RUNS : SLOW_RUNS, suffix: "-slow", proxy };
      results[name] = await compare(sides, workload, isSlow ? slowly : {});
      if (before) bytes[table] = (await storedBytes(endpoint)).map((size, at) => (size - before[at]) / runs);
      done.add(home + name);
      const [theirs, ours] = results[name].map(({ times }) => times);
      ratios[place] = { ...ratios[place], [name]: median(theirs) / median(ours) };
      const [ratio, target] = [ratios[place][name], TARGETS[name]?.[PLACES.indexOf(place)]];
      rows.push([
        name,
        spread(theirs),
        spread(ours),
        rounded(ratio),
        target ? `${target}${ratio < target ? ", missed" : ""}` : "",
      ]);
      if (isSlow) rows.at(-1).push(results[name].map(({ requests }) => median(requests)).join("; "));
    }
    const hasMemory = place === "MinIO";
    for (const [at, workload] of hasMemory ? workloads.entries() : []) {
      const { fmt } = results[workload.name][0];
      rows[at].push(workload.runs > 1 ? (await peakMemory(workload, files, direct.MinIO, fmt)).join("; ") : "");
    }
    const last = isSlow ? ["Requests"] : hasMemory ? ["Peak MB"] : [];
    console.log(markdown([place, "ArcticDB, ms", "Firn, ms", "Ratio", "Target", ...last], rows));
    if (hasMemory && Object.keys(bytes).length > 0) console.log(await bulkTable(endpoint, bytes, results));
  }
  return ratios;
}

export default function run(filters) {
  return withFolder(async (folder) => {
    const files = Object.fromEntries(Object.keys(TABLES).map((name) => [name, join(folder, name)]));
    for (const [name, make] of Object.entries(TABLES)) writeFileSync(files[name], tableToIPC(make(), "file"));
    const ratios = await withMinio(async (endpoint) => {
      const proxy = await startSlowProxy(endpoint, 20);
      return withSides(files, (sides) => runAll({ sides, files, folder, endpoint, proxy }, filters)).finally(
        proxy.stop,
      );
    });
    mkdirSync(join(ROOT, ".tools"), { recursive: true });
    writeFileSync(join(ROOT, ".tools/performance.svg"), chart(ratios));
    console.log("The chart is in .tools/performance.svg.\n");
  });
}
