// Three million real flights, from vega-datasets, against pandas.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { backend, col, toRows } from "firndb";
import { sql } from "firndb/sql";
import { beforeAll, describe, expect, test } from "vitest";
import { libraryOn } from "../support/helpers.ts";
import { longTest, newFolder, PYTHON, python } from "../support/places.ts";
import { bytesOf, recording } from "../support/spy.ts";
import { ROOT } from "../support/tools.ts";

const SCRIPT = `
import pandas as pd, pyarrow.parquet as pq
table = pq.read_table(input["from"]).sort_by("date")
flights = table.to_pandas()
def save(name, part):
    with pa.ipc.new_file(input["to"] + "/" + name, part.schema) as writer:
        writer.write_table(part)
save("all", table)
origins = flights.groupby("origin")
whole = table.drop_columns("origin").combine_chunks()
for origin, rows in origins.indices.items():
    save("from " + origin, whole.take(rows))

late = flights[(flights.delay > 60) & flights.origin.isin(["ORD", "SFO"])]
local = flights.delay.set_axis(flights.date.dt.tz_localize("UTC").dt.tz_convert("America/Chicago"))
def bars(groups, start=lambda label: label):
    found = groups.agg(["count", "sum", "max"])
    return [[int(start(label).timestamp()), *map(int, row)] for label, row in found.iterrows() if row["count"]]
# pandas counts an offset in elapsed time, so the days are cut on the clock's readings.
gas_days = local.tz_localize(None).sort_index().resample("24h", offset="6h")
weighted = (flights.delay * flights.distance).groupby(flights.origin).sum() / origins.distance.sum()
panel = flights[flights.delay > 400].sort_values("origin", kind="stable")
print(json.dumps({
    "late": [len(late), int(late.distance.sum())],
    "means": list(origins.delay.mean().items()),
    "1d": bars(local.resample("D")),
    "1mo": bars(local.resample("MS")),
    "panel": [[row.origin, row.date.value // 1000, row.delay, row.destination] for row in panel.itertuples()],
    "byOrigin": list(zip(weighted.index, weighted, origins.delay.median(), origins.delay.quantile(0.95), origins.destination.nunique())),
    "gasDays": bars(gas_days, lambda label: label.tz_localize("America/Chicago")),
}))`;

const BAR_VALUES = Object.fromEntries(["count", "sum", "max"].map((fn) => [fn, ["delay", fn]]));
const cells = ({ table }) =>
  toRows(table).map((row) => Object.values(row).map((value) => (typeof value === "bigint" ? Number(value) : value)));
const barsIn = (result) => cells(result).map(([start, ...values]) => [start / 1e6, ...values]);

describe.skipIf(!PYTHON)("the flights", () => {
  const { backend: recorded, during } = recording(backend("memory:"));
  let [library, expected] = [];

  beforeAll(async () => {
    const folder = newFolder();
    expected = python(SCRIPT, { from: join(ROOT, "node_modules/vega-datasets/data/flights-3m.parquet"), to: folder });
    library = await libraryOn(recorded);
    for (const name of readdirSync(folder))
      await library.write(name, readFileSync(join(folder, name)), { index: "date" });
    expect((await library.describe("all")).rows).toBe(3_000_000);
    return () => {
      library = undefined;
    };
  });

  test("as one symbol give a filter, a mean by origin and bars in Chicago", async () => {
    const where = col("delay")
      .gt(60)
      .and(col("origin").isIn(["ORD", "SFO"]));
    const late = toRows((await library.read("all", { where })).table);
    expect([late.length, late.reduce((sum, { distance }) => sum + Number(distance), 0)]).toEqual(expected.late);
    expect(cells(await library.aggregate("all", { by: ["origin"], values: { delay: ["delay", "mean"] } }))).toEqual(
      expected.means.map(([origin, mean]) => [origin, expect.closeTo(mean, 10)]),
    );
    for (const every of ["1d", "1mo"])
      expect(
        barsIn(await library.aggregate("all", { every, timeZone: "America/Chicago", values: BAR_VALUES })),
      ).toEqual(expected[every]);
  });

  longTest(
    "as one symbol for each origin give a panel, weighted means, medians and days from 06:00 in Chicago",
    async () => {
      const prefix = "from ";
      const named = (rows) => rows.map(([origin, ...rest]) => [prefix + origin, ...rest]);
      const panel = await library.readMany({ prefix, columns: ["delay", "destination"], where: col("delay").gt(400) });
      expect([Object.keys(panel.versions).length, expected.panel.length > 100]).toEqual([expected.means.length, true]);
      expect(cells(panel)).toEqual(named(expected.panel));
      const values = {
        w: ["delay", "weightedMean", "distance"],
        m: ["delay", "median"],
        q: ["delay", "quantile", 0.95],
        n: ["destination", "countDistinct"],
      };
      expect(cells(await library.aggregateMany({ prefix, by: ["symbol"], values }))).toEqual(
        named(
          expected.byOrigin.map(([origin, w, m, q, n]) => [origin, expect.closeTo(w, 10), m, expect.closeTo(q, 9), n]),
        ),
      );
      const days = { every: "1d", offset: "6h", timeZone: "America/Chicago", values: BAR_VALUES };
      expect(barsIn(await library.aggregateMany({ prefix, ...days }))).toEqual(expected.gasDays);
    },
  );

  test("in SQL, one day takes no more bytes than in a read, and `limit 5` one segment", async () => {
    const counts = [];
    const fetched = (ask) => during(async () => counts.push((await ask()).numRows));
    const read = await fetched(
      async () => (await library.read("all", { range: { from: "2001-03-05", to: "2001-03-05" } })).table,
    );
    const day = await fetched(() =>
      sql(library, `select * from "all" where date >= '2001-03-05' and date < '2001-03-06'`),
    );
    const first = await fetched(() => sql(library, 'select * from "all" limit 5'));
    expect([counts[0] > 10_000, ...counts.slice(1)]).toEqual([true, counts[0], 5]);
    expect(bytesOf(day, "get")).toBeLessThanOrEqual(bytesOf(read, "get"));
    expect(first.filter(({ kind }) => kind === "data")).toHaveLength(1);
  });
});
