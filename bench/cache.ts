// What the cache saves, on MinIO. Each figure is a ratio of two times from this run.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { open } from "firndb";
import { s3Url } from "../test/support/minio.ts";
import { markdown, median, timed, withFolder, withMinio } from "./measure.ts";
import { startSlowProxy } from "./peer/slow-proxy.ts";
import { ticks } from "./tables.ts";

const [ROWS, APPENDED_ROWS, ROUNDS, LATENCY_MS] = [5_000_000, 1000, 5, 20];
const BARS = { every: "1m", values: { open: ["open", "first"], close: ["close", "last"], size: ["size", "sum"] } };

async function inLibrary({ url, name }, options, use) {
  const store = await open(url, options);
  return use(await store.library(name)).finally(() => store.close());
}

async function medianMs(work, before = async () => {}) {
  const times = [];
  for (let n = 0; n < ROUNDS; n++) {
    await before();
    times.push((await timed(work)).ms);
  }
  return median(times);
}

/** The time of the first read and of a repeated one, each over that of a read without a cache. */
async function reads(place, newCache) {
  const read = async (library) => (await library.read("ticks")).release();
  const without = await inLibrary(place, {}, (library) => medianMs(() => read(library)));
  return inLibrary(place, { cache: newCache() }, async (library) => [
    (await timed(() => read(library))).ms / without,
    (await medianMs(() => read(library))) / without,
  ]);
}

/** The time of repeated bars over that of the first call. The code is warm for both. */
async function bars(place, newCache, append) {
  await inLibrary(place, {}, (library) => medianMs(() => library.aggregate("ticks", BARS)));
  return inLibrary(place, { cache: newCache() }, async (library) => {
    const first = await timed(() => library.aggregate("ticks", BARS));
    return (await medianMs(() => library.aggregate("ticks", BARS), append)) / first.ms;
  });
}

async function measure(endpoint, slowEndpoint, folder, encoding) {
  const [near, far] = [endpoint, slowEndpoint].map((each) => ({ url: s3Url(each, "cache"), name: encoding }));
  const store = await open(near.url);
  const library = await store.createLibrary(encoding, { encoding });
  let { rows } = await library.write("ticks", ticks(ROWS), { index: "ts" });
  const append = async () => ({ rows } = await library.append("ticks", ticks(APPENDED_ROWS, rows)));
  const caches = { memory: () => ({}), disk: () => ({ dir: join(folder, randomUUID()) }) };
  const lines = [];
  for (const [kind, newCache] of Object.entries(caches)) {
    const ratios = [
      ...(await reads(far, newCache)),
      await bars(near, newCache, append),
      await bars(far, newCache, append),
    ];
    lines.push([`${encoding}, ${kind}`, ...ratios.map((ratio) => ratio.toFixed(2))]);
  }
  await store.close();
  return lines;
}

export default async function run() {
  const rows = [];
  await withMinio(async (endpoint) => {
    const proxy = await startSlowProxy(endpoint, LATENCY_MS);
    try {
      for (const encoding of ["plain", "packed"])
        rows.push(...(await withFolder((folder) => measure(endpoint, proxy.endpoint, folder, encoding))));
    } finally {
      proxy.stop();
    }
  });
  const header = [
    "5 million ticks",
    `First read over one without a cache, ${LATENCY_MS} ms`,
    `Repeated read over one without a cache, ${LATENCY_MS} ms`,
    "Bars after an append over the first bars",
    `The same, ${LATENCY_MS} ms`,
  ];
  console.log(markdown(header, rows));
}
