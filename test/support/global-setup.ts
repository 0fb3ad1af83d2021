import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startMinio, useTestCredentials } from "./minio.ts";
import { findChromium, findMinio, findNextPython, findPython, ROOT } from "./tools.ts";

function missing(what, how, otherwise = ", or install micromamba, mamba or conda and the tests will fetch it") {
  const advice = `${what} was not found. ${how}${otherwise}.`;
  if (process.env.CI) throw new Error(advice);
  console.warn(`\nSKIPPING the tests that need ${what}.\n${advice}\n`);
}

export default async function setup() {
  useTestCredentials();
  const [program, python] = [findMinio(), findPython()];
  if (!program) missing("MinIO", "Put `minio` on the PATH");
  if (!python) missing("Python", "Run `pip install -e 'python[test]'`");
  const nextPython = python && findNextPython();
  if (python && !nextPython) missing("pandas 3 and Polars", "Install them for the `python3` on the PATH");
  if (!findChromium()) missing("Chromium", "Put `chromium` on the PATH", ", or its path in FIRN_TEST_CHROMIUM");
  const minio = program && (await startMinio(program));
  const scratch = mkdtempSync(join(tmpdir(), "firn-test-"));
  Object.assign(process.env, {
    FIRN_TEST_MINIO: program ?? "",
    FIRN_TEST_ENDPOINT: minio?.endpoint ?? "",
    FIRN_TEST_PYTHON: python ?? "",
    FIRN_TEST_NEXT_PYTHON: nextPython ?? "",
    FIRN_TEST_SCRATCH: scratch,
    PYTHONPATH: join(ROOT, "python/src"),
  });
  return async () => {
    // Vitest gives its last worker ten seconds to end, by a timer in this process. Deleting the tests' many files
    // synchronously would hold up the news that it has ended, so nothing here may block.
    await minio?.stop();
    await rm(scratch, { recursive: true, force: true });
  };
}
