// SQL beside DuckDB on Parquet files, and the command's files beside Polars. Arguments narrow it: `ways-in SQL join`.
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { open } from "firndb";
import { importFile } from "firndb/files";
import { sql } from "firndb/sql";
import { start } from "../test/support/processes.ts";
import { findNextPython, ROOT } from "../test/support/tools.ts";
import { chosen, markdown, median, needs, rounded, timed, withFolder } from "./measure.ts";

const pick = (salt, count) => `(hash(n, ${salt}) % ${count})::bigint`;
const time = (stepMs) => `make_timestamp(1704067200000000 + n * ${stepMs * 1000} + ${pick(0, 1000)})`;
const TABLES = {
  orders: `select ${time(50)} as ts, 'u' || md5(${pick(1, 500_000)}::text)[:11] as customer, 'C' || ${pick(2, 200)} as country,
    ${pick(3, 100_000)} as product, if(${pick(4, 20)} = 0, null, ${pick(5, 100_000)} / 100) as amount,
    if(${pick(6, 10)} = 0, null, 'https://shop.example/items/' || md5(n::text) || '?ref=' || ${pick(7, 1000)}) as url
    from range(2000000) t(n)`,
  products: `select n as product, 'kind ' || ${pick(1, 50)} as kind from range(100000) t(n)`,
  quotes: `select ${time(50)} as ts, 'T' || ${pick(1, 500)} as ticker, ${pick(2, 100_000)} / 100 as bid from range(2000000) t(n)`,
  trades: `select ${time(500)} as ts, 'T' || ${pick(3, 500)} as ticker, ${pick(4, 1000)} as size from range(200000) t(n)`,
  few: `select ${time(50)} as ts, ${pick(1, 1000)} / 10 as price from range(100) t(n)`,
};

const ASOF = "select sum(size * bid) from trades t asof join quotes q on t.ticker = q.ticker and t.ts >= q.ts";
const QUERIES = {
  "group by, with a sum of floats": "select country, sum(amount), count(*) from orders group by 1",
  "group by, with counts and a maximum": "select country, max(amount), count(*) from orders group by 1",
  "group by 500,000 texts": "select customer, sum(amount) from orders group by 1",
  "a filter": "select ts, amount from orders where amount > 990",
  "`select *`": "select * from orders",
  "a join": "select kind, sum(amount) from orders join products using (product) group by 1",
  "a window": "select ts, sum(amount) over (partition by country order by ts) from orders",
  "an ASOF join": ASOF,
  "an ASOF join of one hour": `${ASOF} where t.ts >= '2024-01-01 20:00' and t.ts < '2024-01-01 21:00'`,
  "100 rows": "select max(price) from few",
};

const READ = "pl.read_parquet(parquet)";
/** The command's words, Polars' program, and how DuckDB reads what both make. */
const FILES = {
  "write CSV": [["write", "copy", "orders.csv"], "pl.read_csv('orders.csv', try_parse_dates=True).write_parquet(out)"],
  "write Parquet": [["write", "copy", "orders.parquet"], `${READ}.write_parquet(out)`],
  "read to CSV": [["read", "orders", "--format", "csv"], `${READ}.write_csv(out)`, "read_csv"],
  "read to JSON Lines": [["read", "orders", "--format", "jsonl"], `${READ}.write_ndjson(out)`, "read_json"],
  "read to Parquet": [["read", "orders", "--format", "parquet"], `${READ}.write_parquet(out)`, "read_parquet"],
  "read --tail 1": [
    ["read", "orders", "--tail", "1"],
    "pl.scan_parquet(parquet).tail(1).collect().write_csv(out)",
    "read_csv",
  ],
};
const DIGEST = "select count(*), sum(hash(ts::timestamp, customer, country, product::bigint, amount, url))::text from";

const sumOf = (values) =>
  values.reduce((sum, value) => sum + (typeof value === "string" ? value.length : Number(value)), 0);

/** Both sides take turns. `check` gets their last results. */
async function compare(name, runs, ours, theirs, check) {
  const [own, other] = [[], []];
  for (let n = 0; n < runs; n++) {
    own.push(await timed(ours));
    other.push(await timed(theirs));
    if (n < runs - 1) own[n].result = other[n].result = undefined;
  }
  if (!(await check(own.at(-1).result, other.at(-1).result))) throw new Error(`${name}: the answers differ.`);
  const [ourMs, theirMs] = [own, other].map((series) => median(series.map(({ ms }) => ms)));
  return [name, ...[theirMs, ourMs, theirMs / ourMs].map(rounded)];
}

/** DuckDB's results stay in its own vectors. The answers must have as many rows, and the same sum of their last column. */
function compareQuery({ library, duck }, name) {
  const query = QUERIES[name];
  return compare(
    `SQL: ${name}`,
    5,
    () => sql(library, query),
    () => duck.run(query),
    async (table, result) => {
      const last = table.numCols - 1;
      const [own, other] = [[...table.getChildAt(last)], (await result.getColumns())[last]].map(sumOf);
      return table.numRows === result.rowCount && Math.abs(own - other) <= 1e-9 * own;
    },
  );
}

async function succeeded(program, args, cwd) {
  const { code, stderr } = await start(program, args, { cwd }).done;
  if (code !== 0) throw new Error(stderr);
}

async function compareCommand({ folder, duck }, name) {
  const [words, program, reader] = FILES[name];
  const firn = (...args) =>
    succeeded(process.execPath, [join(ROOT, "dist/firn.js"), ...args, "--store", "store"], folder);
  const python = ["-c", `import polars as pl; parquet, out = 'orders.parquet', 'theirs'; ${program}`];
  const polars = needs(findNextPython(), "Polars");
  const digest = async (file) =>
    String((await duck.runAndReadAll(`${DIGEST} ${reader ?? "read_parquet"}('${join(folder, file)}')`)).getRows());
  return compare(
    `\`firn\` ${name}`,
    3,
    () => firn(...words, ...(reader ? ["-o", "ours"] : ["--index", "ts"])),
    () => succeeded(polars, python, folder),
    async () => {
      if (!reader) await firn("read", "copy", "--format", "parquet", "-o", "ours");
      return (await digest("ours")) === (await digest("theirs"));
    },
  );
}

export default function run(filters) {
  return withFolder(async (folder) => {
    const store = await open(join(folder, "store"));
    const [library, duck] = [await store.createLibrary("default"), await (await DuckDBInstance.create()).connect()];
    for (const [name, query] of Object.entries(TABLES)) {
      const path = join(folder, `${name}.parquet`);
      await duck.run(`copy (${query}) to '${path}'; create view ${name} as from '${path}'`);
      await importFile(library, name, path, { index: name === "products" ? null : "ts" });
    }
    await duck.run(`copy orders to '${join(folder, "orders.csv")}'`);
    const all = [
      ...Object.keys(QUERIES).map((name) => `SQL ${name}`),
      ...Object.keys(FILES).map((name) => `firn ${name}`),
    ];
    const rows = [];
    for (const name of chosen(all, filters))
      rows.push(
        await (name.startsWith("SQL") ? compareQuery : compareCommand)(
          { folder, library, duck },
          name.replace(/\S+ /, ""),
        ),
      );
    await store.close();
    console.log(markdown(["2 million orders", "The peer, ms", "Firn, ms", "Ratio"], rows));
  });
}
