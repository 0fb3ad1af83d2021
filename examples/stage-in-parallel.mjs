// Four worker processes stage one table of four million rows, and one finalize makes it a version.
import { fork } from "node:child_process";
import { once } from "node:events";
import { open } from "firndb";

const [url = ".firn", part] = process.argv.slice(2);
const [WORKERS, BATCHES_EACH, BATCH_ROWS] = [4, 10, 100_000];

const store = await open(url);
const library = await store.library("default", { create: true });

/** One worker's share, made batch by batch so that it is never all in memory. */
async function* readings(worker) {
  for (let batch = 0; batch < BATCHES_EACH; batch++) {
    const first = (worker * BATCHES_EACH + batch) * BATCH_ROWS;
    yield {
      tick: new BigInt64Array(BATCH_ROWS).map((_, row) => BigInt(first + row)),
      celsius: new Float64Array(BATCH_ROWS).map((_, row) => Math.round(200 + 50 * Math.sin((first + row) / 9000)) / 10),
    };
  }
}

async function runWorker(worker) {
  const child = fork(new URL(import.meta.url), [url, String(worker)]);
  let id;
  child.on("message", (message) => (id = message));
  await once(child, "close");
  if (id === undefined) throw new Error(`Worker ${worker} failed.`);
  return id;
}

if (part !== undefined) {
  const { id } = await library.stage("sensor", readings(Number(part)), { index: "tick" });
  process.send(id, () => process.disconnect());
} else {
  const ids = await Promise.all(Array.from({ length: WORKERS }, (_, worker) => runWorker(worker)));
  // Naming the ids leaves out whatever an earlier run, or a worker that was retried, has staged.
  const { version, rows } = await library.finalize("sensor", { mode: "write", ids });
  await library.deleteStaged("sensor");
  console.log(`Version ${version} has ${rows} rows.`);
}
await store.close();
