// Firn beside ArcticDB, on the same data, in turn. Arguments narrow it: `peer MinIO ticks`.
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { tableToIPC } from "apache-arrow";
import { open } from "firndb";
import { BUCKET, CREDENTIALS, s3Url } from "../test/support/minio.ts";
import { findArcticdb, ROOT } from "../test/support/tools.ts";
import { markdown, median, needs, spread, timed, withMinio } from "./measure.ts";
import { TABLES, WORKLOADS } from "./workloads.ts";

function startPeer(python) {
  // These two variables hold OpenBLAS back on some machines.
  const { OPENBLAS_CORETYPE: _, OPENBLAS_L2_SIZE: __, ...env } = process.env;
  const child = spawn(python, [join(ROOT, "bench/peer.py")], {
    stdio: ["pipe", "pipe", "inherit"],
    env: { ...env, ARCTICDB_all_loglevel: "ERROR" },
  });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    async ask(request) {
      child.stdin.write(`${JSON.stringify(request)}\n`);
      for (let line = await lines.next(); !line.done; line = await lines.next()) {
        if (line.value.startsWith("answer ")) return JSON.parse(line.value.slice(7));
      }
      throw new Error("ArcticDB failed");
    },
    stop: () => child.stdin.end(),
  };
}

function summary(result, column) {
  if (column === null) return [result.length, 0];
  return [
    result.numRows,
    result
      .getChild(column)
      .toArray()
      .reduce((sum, value) => sum + Number(value), 0),
  ];
}

async function compare(workload, library, tables, peer) {
  const { column, runs, prepare } = workload;
  const formats = workload.peer.includes("fmt") ? ["pyarrow", "pandas"] : [null];
  const [ours, theirs] = [[], formats.map(() => [])];
  for (let n = 0; n < runs; n++) {
    const checked = column !== undefined && n === 0;
    const { ms, result } = await timed(() => workload.firn(library, tables, n));
    ours.push(ms);
    for (const [at, fmt] of formats.entries()) {
      const { ms, answer } = await peer.ask({
        do: "run",
        code: workload.peer,
        names: { n, fmt },
        prepare,
        checked,
        column,
      });
      theirs[at].push(ms);
      const mine = checked && summary(result, column);
      if (checked && (mine[0] !== answer[0] || Math.abs(mine[1] - answer[1]) > 1e-9 * Math.abs(answer[1]))) {
        throw new Error(`${workload.name}: Firn answered ${mine}, and ArcticDB ${answer}`);
      }
    }
  }
  return { ours, theirs: theirs.sort((a, b) => median(a) - median(b))[0] };
}

export default async function run(filters) {
  const peer = startPeer(needs(findArcticdb(), "ArcticDB"));
  const scratch = mkdtempSync(join(tmpdir(), "firn-bench-"));
  const chosen = (names) =>
    names.some((name) => filters.some((text) => name.includes(text)))
      ? (name) => filters.some((text) => name.includes(text))
      : () => true;
  try {
    const tables = Object.fromEntries(Object.entries(TABLES).map(([name, make]) => [name, make()]));
    for (const [name, table] of Object.entries(tables)) {
      writeFileSync(join(scratch, name), tableToIPC(table, "file"));
      await peer.ask({ do: "load", name, path: join(scratch, name) });
      rmSync(join(scratch, name));
    }
    await withMinio(async (endpoint) => {
      const access = `access=${CREDENTIALS.accessKeyId}&secret=${CREDENTIALS.secretAccessKey}&region=us-east-1`;
      const places = {
        MinIO: [
          s3Url(endpoint, "firn"),
          `s3://127.0.0.1:${BUCKET}?port=${new URL(endpoint).port}&${access}&path_prefix=arctic`,
        ],
        Folder: [join(scratch, "firn"), `lmdb://${join(scratch, "lmdb")}?map_size=20GB`],
      };
      const [isPlace, isWorkload] = [chosen(Object.keys(places)), chosen(WORKLOADS.map(({ name }) => name))];
      for (const [place, [url, uri]] of Object.entries(places).filter(([name]) => isPlace(name))) {
        const store = await open(url);
        const library = await store.createLibrary("bench");
        await peer.ask({ do: "connect", uri });
        const rows = [];
        for (const workload of WORKLOADS.filter(({ name }) => isWorkload(name))) {
          const { ours, theirs } = await compare(workload, library, tables, peer);
          rows.push([workload.name, spread(theirs), spread(ours), (median(theirs) / median(ours)).toFixed(2)]);
        }
        console.log(markdown([place, "ArcticDB, ms", "Firn, ms", "Ratio"], rows));
        await store.close();
      }
    });
  } finally {
    peer.stop();
    rmSync(scratch, { recursive: true, force: true });
  }
}
