// Builds the Python package, installs it outside the checkout, and runs its own tests on that copy.
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { s3Url } from "../support/minio.ts";
import { ENDPOINT, newFolder, PYTHON, sized } from "../support/places.ts";
import { start } from "../support/processes.ts";
import { ROOT } from "../support/tools.ts";

describe.skipIf(!PYTHON)("the installed wheel", () => {
  const cwd = newFolder();
  const env = {
    ...process.env,
    PYTHONPATH: join(cwd, "site"),
    FIRN_TEST_S3: ENDPOINT ? s3Url(ENDPOINT, "python") : "",
  };
  async function run(...args) {
    const { code, stdout, stderr } = await start(PYTHON, ["-m", ...args], { cwd, env }).done;
    expect(code, stdout + stderr).toBe(0);
    return stdout;
  }

  beforeAll(async () => {
    await run("build", "--wheel", "--no-isolation", "--outdir", cwd, join(ROOT, "python"));
    const [wheel] = readdirSync(cwd);
    await run("pip", "install", "--no-index", "--no-deps", "--disable-pip-version-check", "--target", "site", wheel);
    cpSync(join(ROOT, "python/tests"), join(cwd, "tests"), { recursive: true });
  });

  test("passes its tests", { timeout: sized(400_000, 1_200_000) }, async () => {
    expect(readdirSync(join(cwd, "site/firndb"))).toContain("py.typed");
    expect(await run("pytest", "-q", "tests")).toMatch(/\d+ passed/);
  });
});
