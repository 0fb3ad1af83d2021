// A filter given as text, as `--where` and Python give it.
import { Field, Float32, Int64, Schema, Utf8 } from "apache-arrow";
import { expect, test } from "vitest";
import { libraryOn, rowsOf } from "../../../support/helpers.ts";

const schema = new Schema([
  new Field("n", new Int64()),
  new Field("zip code", new Utf8(), true),
  new Field("f", new Float32()),
]);

async function matching(where) {
  const library = await libraryOn();
  const columns = { n: [1, 2, 3], "zip code": ["01234", "it's and", null], f: Float32Array.of(0.1, 0, 0) };
  await library.write("s", columns, { schema });
  return (await rowsOf(library, "s", { where })).map(({ n }) => Number(n));
}

test.for([
  ["n>1", [2, 3]],
  ["n != 2 AND not n = 1", [3]],
  ["n = 1 or n = 2 and n = 3", [1]],
  ["(n = 1 or n = 2) and n between 2 and 3", [2]],
  ["zip code = 01234", [1]],
  [`"zip code" in ('it''s and', x)`, [2]],
  ["zip code is null", [3]],
  ["zip code ~ ^0", [1]],
  ["n not in (1, 2)", [3]],
  ["f = 0.1", [1]],
  ["f < n and n > `f`", [1, 2, 3]],
  ["n = f", []],
  ["zip code != n", [1, 2]],
  ["zip code = `zip code`", [1, 2]],
])("%s", async ([text, expected]) => {
  expect(await matching(text)).toEqual(expected);
});

test.for(["", "n", "n >", "n = 1 )", "(n = 1", "n = 'x", "n = null", "m = 1", "n = `m`", "(".repeat(9999)])(
  "text %# is refused",
  async (text) => {
    await expect(matching(text)).rejects.toThrow(/expected|cannot read|is null|Did you mean|nested/);
  },
);
