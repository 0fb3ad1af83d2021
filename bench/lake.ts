// An export beside pyarrow's writer of Parquet, which is given the table in memory, and what later runs cost.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { tableToIPC } from "apache-arrow";
import { open } from "firndb";
import { importFile } from "firndb/files";
import { exportTables } from "firndb/lake";
import { findPython, ROOT } from "../test/support/tools.ts";
import { markdown, median, needs, rounded, timed, withFolder } from "./measure.ts";
import { ticks } from "./tables.ts";

const RUNS = [0, 1, 2];
const OPTIONS = { nanoseconds: "truncate" };
const PEER = `
import json, sys, time
import pyarrow as pa
import pyarrow.parquet
table = pa.ipc.open_stream(sys.argv[1]).read_all()
micros = lambda field: field.with_type(pa.timestamp("us")) if pa.types.is_timestamp(field.type) else field
table = table.cast(pa.schema(map(micros, table.schema)), safe=False)
times = []
for run in range(3):
    start = time.perf_counter()
    pa.parquet.write_table(table, f"{sys.argv[1]}-{run}", compression="zstd")
    times.append(1000 * (time.perf_counter() - start))
print(json.dumps(times))`;

const megabytes = (folder) => rounded(Number.parseInt(execFileSync("du", ["-sb", folder]), 10) / 1e6);

async function beside(folder, library, symbol) {
  const [file, times] = [join(folder, `${symbol}.arrows`), []];
  const target = (run) => join(folder, `${symbol}-${run}`);
  const exporting = async (run) =>
    (await timed(() => exportTables(library, target(run), { ...OPTIONS, symbols: [symbol] }))).ms;
  for (const run of RUNS) times.push(await exporting(run));
  const { table } = await library.read(symbol);
  writeFileSync(file, tableToIPC(table));
  const peer = median(JSON.parse(execFileSync(needs(findPython(), "Python"), ["-c", PEER, file])));
  const sizes = [target(0), `${file}-0`].map(megabytes);
  await library.append(symbol, table.slice(-1));
  const later = [await exporting(0), await exporting(0)];
  return [
    symbol,
    rounded(median(times)),
    rounded(peer),
    rounded(peer / median(times)),
    ...sizes,
    ...later.map(rounded),
  ];
}

export default function run() {
  return withFolder(async (folder) => {
    const store = await open(join(folder, "store"));
    const library = await store.createLibrary("bench");
    await library.write("ticks", ticks(5_000_000), { index: "ts" });
    await importFile(library, "flights", join(ROOT, "node_modules/vega-datasets/data/flights-3m.parquet"), {
      index: "date",
    });
    const rows = [await beside(folder, library, "ticks"), await beside(folder, library, "flights")];
    const header = [
      "Table, folder",
      "Firn, ms",
      "pyarrow, ms",
      "Ratio",
      "Firn, MB",
      "pyarrow, MB",
      "After an append, ms",
      "With no change, ms",
    ];
    console.log(markdown(header, rows));

    const many = await store.createLibrary("many");
    await many.writeBatch(
      Array.from({ length: 1000 }, (_, n) => ({ symbol: `t${n}`, data: ticks(100, 100 * n), index: "ts" })),
    );
    const again = async () => rounded((await timed(() => exportTables(many, join(folder, "many"), OPTIONS))).ms);
    console.log(
      markdown(
        ["Tables, folder", "First run, ms", "With no change, ms"],
        [["1,000 of 100 rows", await again(), await again()]],
      ),
    );
    await store.close();
  });
}
