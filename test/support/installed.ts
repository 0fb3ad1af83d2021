// The package as users get it, in a project outside the checkout.
import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { newFolder } from "./places.ts";
import { start } from "./processes.ts";
import { ROOT } from "./tools.ts";

/** Gives the output of a program that must succeed. It sees nothing of the npm script that runs the tests. */
export async function run(cwd, command, ...args) {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local)/.test(name)),
  );
  const { code, stdout, stderr } = await start(command, args, { cwd, env }).done;
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

export async function tarball() {
  const folder = newFolder();
  await run(ROOT, "npm", "pack", "--pack-destination", folder);
  return join(folder, readdirSync(folder)[0]);
}

export async function install(project, source) {
  writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  await run(project, "npm", "install", "--prefer-offline", "--no-audit", source);
}

/** One project for all the tests that ask, with DuckDB beside the package. The first to come installs it. */
export async function sharedProject() {
  const project = join(process.env.FIRN_TEST_SCRATCH, "project");
  const last = join(project, "node_modules/@duckdb");
  if (mkdirSync(project, { recursive: true }) !== undefined) {
    await install(project, await tarball());
    symlinkSync(join(ROOT, "node_modules/@duckdb"), last);
  }
  await vi.waitUntil(() => existsSync(last), { timeout: 240_000 });
  return project;
}
