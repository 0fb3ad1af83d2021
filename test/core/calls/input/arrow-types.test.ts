// Apache Arrow's own test files hold every type. pyarrow's reading of them is the right answer.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { tableFromIPC, tableToIPC } from "apache-arrow";
import { backend, toRows } from "firndb";
import { expect, test } from "vitest";
import { fails, libraryOn } from "../../../support/helpers.ts";
import { longTest, newFolder, PYTHON, publicData, python } from "../../../support/places.ts";

const REFUSED = {
  generated_duplicate_fieldnames: /named ""|"ints"/,
  generated_list_view: /"lv".*ListView/,
  generated_run_end_encoded: /"ree16_int32".*RunEndEncoded/,
};

const COMPARE = `
def read(path):
    with open(path, "rb") as file:
        data = file.read()
    table = (pa.ipc.open_file if data[:6] == b"ARROW1" else pa.ipc.open_stream)(data).read_all()
    table.validate(full=True)
    return table

def differs(case):
    expected = read(case["original"])
    segments = [read(path) for path in case["segments"]]
    for name, actual in [("result", read(case["result"]))] + ([("segments", pa.concat_tables(segments))] if segments else []):
        if not actual.equals(expected):
            return name + " has other values"
        if (actual.schema.metadata or {}) != (expected.schema.metadata or {}):
            return name + " has other metadata"
        if [field.metadata or {} for field in actual.schema] != [field.metadata or {} for field in expected.schema]:
            return name + " has other field metadata"

print(json.dumps({case["name"]: differs(case) for case in input if differs(case)}))
`;

function filesIn(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => /\.(stream|arrow_file)$/.test(name));
  return names.map((name) => ({ name, path: join(folder, name), refusal: REFUSED[/generated_\w+/.exec(name)[0]] }));
}

test.skipIf(!PYTHON).for([
  { rowsPerSegment: 100_000, as: "bytes" },
  { rowsPerSegment: 5, as: "bytes" },
  { rowsPerSegment: 5, as: "a table" },
])(
  "33 of the 36 cases come out equal, given as $as, with $rowsPerSegment rows a segment",
  async ({ rowsPerSegment, as }, context) => {
    const files = filesIn(publicData(context, "arrow-integration"));
    const [folder, results] = [newFolder(), newFolder()];
    const library = await libraryOn(backend(folder), { encoding: "plain", rowsPerSegment });
    const cases = [];
    for (const [at, { name, path, refusal }] of files.entries()) {
      const bytes = readFileSync(path);
      if (refusal) {
        await fails(library.write(name, bytes), "E_SCHEMA", refusal);
        continue;
      }
      // apache-arrow cannot read compressed files by itself.
      await library.write(name, as === "bytes" || name.includes("compression") ? bytes : tableFromIPC(bytes));
      const result = join(results, String(at));
      writeFileSync(result, tableToIPC((await library.read(name)).table, "file"));
      cases.push({
        name,
        original: path,
        result,
        segments: (await library.plan(name)).segments.map(({ url }) => fileURLToPath(url)),
      });
    }
    expect(cases).toHaveLength(66);
    expect(python(COMPARE, cases)).toEqual({});
  },
);

longTest("every type survives merges, and a trip through toRows", async (context) => {
  const library = await libraryOn(undefined, { rowsPerSegment: 1000, tuning: { mergeFanIn: 2 } });
  for (const { name, path } of filesIn(publicData(context, "arrow-integration")).filter(({ refusal }) => !refusal)) {
    await library.write(name, readFileSync(path));
    const { table } = await library.read(name);
    const rows = toRows(table);
    await library.append(name, table);
    await library.append(name, table.slice(1));
    await library.append(name, rows);
    expect(toRows((await library.read(name)).table), name).toEqual([...rows, ...rows, ...rows.slice(1), ...rows]);
  }
});
