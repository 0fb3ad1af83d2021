// Where tests keep their data, and what they find on this machine.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, test } from "vitest";
import { s3Url } from "./minio.ts";
import { ROOT } from "./tools.ts";

export const ENDPOINT = process.env.FIRN_TEST_ENDPOINT;
export const PYTHON = process.env.FIRN_TEST_PYTHON;

/** Set in the long form of the tests. */
export const IS_LONG = process.env.FIRN_TEST_LONG === "1";

/** A test that only the long form runs. */
export const longTest = test.runIf(IS_LONG);

/** A test of very many requests, which the short form runs on the other backends alone. */
export const longOnMinio = (place) => (place === "MinIO" ? longTest : test);

/** A count of runs, rows or kills, which is larger in the long form. */
export const sized = (usual, long) => (IS_LONG ? long : usual);

export const newFolder = () => mkdtempSync(join(process.env.FIRN_TEST_SCRATCH ?? tmpdir(), "t-"));

const PLACES = { memory: () => "memory:", folder: newFolder, MinIO: () => s3Url(ENDPOINT, randomUUID()) };

/** Defines the same tests for each backend. `newUrl` gives an empty place. */
export function onBackends(define, names = Object.keys(PLACES)) {
  for (const name of names)
    describe.skipIf(name === "MinIO" && !ENDPOINT)(`on ${name}`, () => define(PLACES[name], name));
}

/** Those that several processes can share. */
export const onSharedBackends = (define) => onBackends(define, ["folder", "MinIO"]);

const DATA = process.env.FIRN_TEST_DATA ?? join(ROOT, "..", "shared", "data");

/** A path among public data sets that the repository does not hold. Without them, the test is skipped and says so. */
export function publicData(context, path) {
  context.skip(!existsSync(join(DATA, path)), `needs the public data set ${path}: set FIRN_TEST_DATA`);
  return join(DATA, path);
}

/**
 * Python that defines `read_parquet(path)`, which is pandas' reader on Arrow's own file system. Left to itself, pandas
 * hands Arrow a Python file, and an Arrow thread that releases that file while the interpreter exits aborts the process.
 */
export const READ_PARQUET = `import pandas, pyarrow.fs
read_parquet = lambda path: pandas.read_parquet(path, filesystem=pyarrow.fs.LocalFileSystem())`;

/** Runs a script with `input` bound to the given value, and gives back what it prints as JSON. */
export function python(script, input) {
  const program = `import json, sys\nimport pyarrow as pa\ninput = json.load(sys.stdin)\n${script}`;
  return JSON.parse(
    execFileSync(PYTHON, ["-c", program], {
      input: JSON.stringify(input ?? null),
      encoding: "utf8",
      maxBuffer: 2 ** 28,
    }),
  );
}
