// Very many groups and long lists, beside DuckDB on a Parquet file of the same orders.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { tableToIPC } from "apache-arrow";
import { col, open } from "firndb";
import { Table, WriterPropertiesBuilder, writeParquet } from "parquet-wasm";
import { markdown, median, rounded, timed, withFolder } from "./measure.ts";
import { orders } from "./tables.ts";

const RUNS = 7;
const PRODUCTS = Array.from({ length: 1000 }, (_, n) => n * 97);

/** DuckDB's results stay in its own vectors. It sorts its groups, as Firn does. */
const WORKLOADS = {
  "group by about a million texts": {
    firn: (lib) =>
      lib.aggregate("orders", { by: ["user"], values: { spent: ["amount", "sum"], n: ["product", "count"] } }),
    sql: 'select "user", sum(amount), count(product) from orders group by 1 order by 1',
  },
  "`countDistinct` of them": {
    firn: (lib) => lib.aggregate("orders", { values: { users: ["user", "countDistinct"] } }),
    sql: 'select count(distinct "user") from orders',
    isOneNumber: true,
  },
  "`isIn` of 1,000 integers": {
    firn: (lib) => lib.read("orders", { where: col("product").isIn(PRODUCTS), columns: ["product", "amount"] }),
    sql: `select ts, product, amount from orders where product in (${PRODUCTS})`,
  },
};

async function duckWith(table, folder) {
  const [first, path] = ["first", "orders"].map((name) => join(folder, `${name}.parquet`));
  writeFileSync(first, writeParquet(Table.fromIPCStream(tableToIPC(table)), new WriterPropertiesBuilder().build()));
  const duck = await (await DuckDBInstance.create()).connect();
  // It reads a file that it has written with its own defaults.
  await duck.run(`copy (from '${first}') to '${path}'; create view orders as from '${path}'`);
  return duck;
}

export default function run() {
  return withFolder(async (folder) => {
    const [table, store] = [orders(2_000_000), await open(join(folder, "store"))];
    const library = await store.createLibrary("bench");
    await library.write("orders", table, { index: "ts" });
    const duck = await duckWith(table, folder);
    const rows = [];
    for (const [name, { firn, sql, isOneNumber }] of Object.entries(WORKLOADS)) {
      const [ours, theirs] = [[], []];
      for (let n = 0; n < RUNS; n++) {
        const [own, other] = [await timed(() => firn(library)), await timed(() => duck.run(sql))];
        const answers = isOneNumber
          ? [own.result.table.getChildAt(0).get(0), (await other.result.getRows())[0][0]]
          : [own.result.table.numRows, other.result.rowCount];
        if (answers[0] !== answers[1]) throw new Error(`${name}: the answers differ: ${answers}`);
        ours.push(own.ms);
        theirs.push(other.ms);
      }
      rows.push([name, ...[median(theirs), median(ours), median(theirs) / median(ours)].map(rounded)]);
    }
    await store.close();
    console.log(markdown(["2 million orders", "DuckDB, ms", "Firn, ms", "Ratio"], rows));
  });
}
