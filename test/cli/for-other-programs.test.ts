// What scripts and the Python package lean on.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { PRICES, shell } from "../support/shell.ts";

test("plan lists a version's files, and those that need care only if asked", async () => {
  const { ok, refused } = shell();
  await ok("write s - --index Date", PRICES);
  await ok("alter s --rename Price=Close --add Note=text");
  expect(existsSync(fileURLToPath((await ok("plan s --as-of 0")).trim()))).toBe(true);
  expect(await refused("plan s")).toContain("--mapped");
  expect(await refused("plan s --mapped", "", 2)).toContain("--json");
  expect(JSON.parse(await ok("plan s --mapped --json"))).toMatchObject({
    version: 1,
    index: "Date",
    schema: [{ name: "Date" }, { name: "Close", type: "Float64" }, { name: "Note" }],
    segments: [{ rows: 3, columns: { Date: "Date", Close: "Price", Note: null } }],
  });
});

test("a job's chunks are removed, and no other's", async () => {
  const { ok, refused, cwd } = shell();
  const { id } = JSON.parse(await ok("stage s - --job a --json", "v\n1\n"));
  for (const [v, job] of [
    [2, " --job a"],
    [3, " --job b"],
    [4, ""],
  ])
    await ok(`stage s -${job}`, `v\n${v}\n`);
  writeFileSync(join(cwd, "ids"), `${id}\n`);
  await ok("finalize s --ids @ids");
  for (const job of ["a", "never"]) await ok(`rm s --staged --job ${job}`);
  expect(await refused("rm s --job a --yes", "", 2)).toContain("--staged");
  await ok("finalize s");
  expect(await ok("read s")).toBe("v\n1\n3\n4\n");
});

test("a write can drop the index, and metadata can come from a file", async () => {
  const { ok, refused, cwd } = shell();
  writeFileSync(join(cwd, "m.json"), '\ufeff{"a": 1}\r\n');
  await ok("write s - --index Date", PRICES);
  await ok("write s - --no-index --metadata @m.json", "Date\n2024-01-02\n2024-01-01\n");
  expect(JSON.parse(await ok("describe s --json"))).toMatchObject({ index: null, metadata: { a: 1 } });
  expect(await refused("snapshot create x --metadata @none.json", "", 2)).toContain("none.json");
});

test("library set changes what later writes may do", async () => {
  const { ok, refused } = shell();
  await ok("write p/a -", "v\n1\n");
  await refused("append p/a -", "v,w\n2,3\n");
  expect(await ok("library set default --dynamic-schema")).toMatch(/dynamic-schema +true/);
  await ok("append p/a -", "v,w\n2,3\n");
  expect(await ok("read p/a")).toBe("v,w\n1,\n2,3\n");
});
