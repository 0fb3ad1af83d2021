// Builds the Python package, installs it outside the checkout, and runs its own tests on that copy.
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { s3Url } from "../support/minio.ts";
import { ENDPOINT, longTest, newFolder, PYTHON, sized } from "../support/places.ts";
import { start } from "../support/processes.ts";
import { findSpark, ROOT } from "../support/tools.ts";

const NEXT_PYTHON = process.env.FIRN_TEST_NEXT_PYTHON;

describe.skipIf(!PYTHON)("the installed wheel", { timeout: sized(400_000, 1_800_000) }, () => {
  const cwd = newFolder();
  const env = {
    ...process.env,
    PYTHONPATH: join(cwd, "site"),
    FIRN_TEST_S3: ENDPOINT ? s3Url(ENDPOINT, "python") : "",
  };
  async function run(python, ...args) {
    const { code, stdout, stderr } = await start(python, ["-m", ...args], { cwd, env }).done;
    expect(code, stdout + stderr).toBe(0);
    return stdout;
  }
  const passed = async (python, ...args) => Number(/(\d+) passed/.exec(await run(python, "pytest", "-q", ...args))[1]);

  beforeAll(async () => {
    await run(PYTHON, "build", "--wheel", "--no-isolation", "--outdir", cwd, join(ROOT, "python"));
    const [wheel] = readdirSync(cwd);
    const offline = ["--no-index", "--no-deps", "--disable-pip-version-check"];
    await run(PYTHON, "pip", "install", ...offline, "--target", "site", wheel);
    cpSync(join(ROOT, "python/tests"), join(cwd, "tests"), { recursive: true });
  });

  test("passes its tests under pandas 2", async () => {
    expect(readdirSync(join(cwd, "site/firndb"))).toContain("py.typed");
    expect(await passed(PYTHON, "tests")).toBeGreaterThan(50);
  });

  test.skipIf(!NEXT_PYTHON)("passes those of frames under pandas 3, and those of Polars", async () => {
    const files = ["frames", "random_frames", "writing", "reading", "rules", "dask", "polars"].map(
      (name) => `tests/test_${name}.py`,
    );
    expect(await passed(NEXT_PYTHON, ...files)).toBeGreaterThan(30);
  });

  longTest("is a source for Spark", async () => {
    expect(await passed(findSpark(), "tests/test_spark.py")).toBe(4);
  });
});
